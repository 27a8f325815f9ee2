//! `Schema::curve` for eight tracks at once.
//!
//! Single-precision vectors and quaternions are worked out a lane each, in plain arithmetic that the compiler turns
//! into vector instructions. None is fused or approximate, so every instruction set gives the same bits.

use super::store::{LANES, Store, Word, read_lane};
use crate::schema::{Element, Kind, Real, Schema};
use std::array::from_fn;

type Floats = [f32; LANES];

/// Where each of a block's tracks is: a fraction `t` of the way between two slots that are `span_s` apart.
pub struct Positions {
    pub from: [u8; LANES],
    pub to: [u8; LANES],
    pub t: Floats,
    pub span_s: Floats,
}

struct Vector {
    word: usize,
    components: usize,
    /// The first word of its rate, and what turns that into units a second.
    rate: Option<(usize, f32)>,
    min: f32,
    max: f32,
    snap_squared: Option<f32>,
}

/// What to do for each part of a schema.
#[derive(Default)]
struct Plan {
    vectors: Vec<Vector>,
    quaternions: Vec<usize>,
    /// Words that keep their earlier value, at least until `others` are worked out.
    kept: Vec<usize>,
    /// The smooth elements that lanes do not cover.
    others: Vec<usize>,
    /// The fields' bytes, as the first words of runs of four, then single words, then single bytes.
    quads: Vec<usize>,
    singles: Vec<usize>,
    bytes: Vec<usize>,
}

impl Plan {
    fn new(schema: &Schema) -> Self {
        let mut plan = Self::default();
        let width = schema.size().div_ceil(4);
        let (mut covered, mut computed) = (vec![false; width * 4], vec![false; width]);
        for (index, element) in schema.elements().iter().enumerate() {
            covered[element.bytes()].fill(true);
            if element.smooth && plan.add_to_lanes(schema, element) {
                computed[element.offset / 4..][..element.size / 4].fill(true);
            } else if element.smooth {
                plan.others.push(index);
            }
        }
        plan.kept = (0..width).filter(|&word| !computed[word]).collect();
        let is_covered = |word: usize, count: usize| {
            covered.get(word * 4..(word + count) * 4).is_some_and(|run| !run.contains(&false))
        };
        let mut word = 0;
        while word < width {
            // The end of a long run overlaps the four words before it.
            let quad = (word.saturating_sub(3)..=word).rev().find(|&first| is_covered(first, 4));
            match quad {
                Some(first) => plan.quads.push(first),
                None if is_covered(word, 1) => plan.singles.push(word),
                None => plan.bytes.extend((word * 4..word * 4 + 4).filter(|&byte| covered[byte])),
            }
            word = quad.map_or(word + 1, |first| first + 4);
        }
        plan
    }

    fn add_to_lanes(&mut self, schema: &Schema, element: &Element) -> bool {
        let in_words = |element: &Element| {
            element.offset.is_multiple_of(4) && matches!(element.kind.reals(), Some((Real::F32, _)))
        };
        let rate = element.rate.map(|rate| (&schema.elements()[rate.element], rate.per_second as f32));
        let snaps = element.snap_distance.is_finite();
        if !in_words(element) || rate.is_some_and(|(rate, _)| !in_words(rate)) {
            return false;
        }
        match element.kind {
            Kind::Vector(_, components) => {
                let range = element.range.filter(|_| rate.is_some());
                let (min, max) = range.map_or((f32::MIN, f32::MAX), |(min, max)| (min as f32, max as f32));
                self.vectors.push(Vector {
                    word: element.offset / 4,
                    components: components.into(),
                    rate: rate.map(|(rate, per_second)| (rate.offset / 4, per_second)),
                    min,
                    max,
                    snap_squared: snaps.then_some((element.snap_distance * element.snap_distance) as f32),
                });
            }
            Kind::Quaternion(_) if rate.is_none() && !snaps => self.quaternions.push(element.offset / 4),
            _ => return false,
        }
        true
    }
}

#[inline(always)]
fn floats(word: &Word) -> Floats {
    from_fn(|lane| f32::from_bits(word.0[lane]))
}

/// `value` where `t` is above 0. Elsewhere `from`, bit for bit.
#[inline(always)]
fn once_moving(t: &Floats, value: Floats, from: &Word) -> Word {
    Word(from_fn(|lane| if t[lane] > 0.0 { value[lane].to_bits() } else { from.0[lane] }))
}

impl Vector {
    #[inline(always)]
    fn curve(&self, from: &[Word], to: &[Word], positions: &Positions, out: &mut [Word]) {
        let words = self.word..self.word + self.components;
        let (a, b, out) = (&from[words.clone()], &to[words.clone()], &mut out[words]);
        let mut t = positions.t;
        if let Some(snap_squared) = self.snap_squared {
            let mut squared = [0.0; LANES];
            for (a, b) in a.iter().zip(b) {
                let (a, b) = (floats(a), floats(b));
                squared = from_fn(|i| squared[i] + (b[i] - a[i]) * (b[i] - a[i]));
            }
            t = from_fn(|i| if squared[i] > snap_squared { 0.0 } else { t[i] });
        }
        // In this form it also makes a number of whatever overflowed.
        let clamp = |value: f32| {
            let value = if value > self.min { value } else { self.min };
            if value < self.max { value } else { self.max }
        };
        let Some((rate, per_second)) = self.rate else {
            for ((out, from), to) in out.iter_mut().zip(a).zip(b) {
                let (a, b) = (floats(from), floats(to));
                *out = once_moving(&t, from_fn(|i| clamp(a[i] + (b[i] - a[i]) * t[i])), from);
            }
            return;
        };
        let along: Floats = from_fn(|i| t[i] * t[i] * (3.0 - 2.0 * t[i]));
        let bulge: Floats = from_fn(|i| t[i] * (1.0 - t[i]) * (positions.span_s[i] * per_second));
        let (leaving, arriving): (Floats, Floats) =
            (from_fn(|i| bulge[i] * (1.0 - t[i])), from_fn(|i| bulge[i] * t[i]));
        let rates = from[rate..][..self.components].iter().zip(&to[rate..][..self.components]);
        for (((out, from), to), (start, end)) in out.iter_mut().zip(a).zip(b).zip(rates) {
            let (a, b, start, end) = (floats(from), floats(to), floats(start), floats(end));
            let value = |i: usize| a[i] + ((b[i] - a[i]) * along[i] + (start[i] * leaving[i] - end[i] * arriving[i]));
            *out = once_moving(&t, from_fn(|i| clamp(value(i))), from);
        }
    }
}

#[inline(always)]
fn nlerp(from: &[Word], to: &[Word], t: &Floats, out: &mut [Word]) {
    let a = [floats(&from[0]), floats(&from[1]), floats(&from[2]), floats(&from[3])];
    let b = [floats(&to[0]), floats(&to[1]), floats(&to[2]), floats(&to[3])];
    let dot = |a: &[Floats; 4], b: &[Floats; 4], i: usize| {
        (a[0][i] * b[0][i] + a[1][i] * b[1][i]) + (a[2][i] * b[2][i] + a[3][i] * b[3][i])
    };
    let toward: Floats = from_fn(|i| if dot(&a, &b, i) < 0.0 { -t[i] } else { t[i] });
    let mix = |c: usize| -> Floats { from_fn(|i| a[c][i] * (1.0 - t[i]) + b[c][i] * toward[i]) };
    let mixed = [mix(0), mix(1), mix(2), mix(3)];
    let scale: Floats = from_fn(|i| 1.0 / dot(&mixed, &mixed, i).sqrt());
    for c in 0..4 {
        out[c] = once_moving(t, from_fn(|i| mixed[c][i] * scale[i]), &from[c]);
    }
}

/// The lanes that are set in a mask, in order.
#[inline(always)]
pub fn lanes(mut mask: u8) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES);
        mask &= mask.wrapping_sub(1);
        lane
    })
}

/// The mask of the lanes for which something holds.
#[inline(always)]
pub fn mask(holds: impl Fn(usize) -> bool) -> u8 {
    (0..LANES).fold(0, |mask, lane| mask | u8::from(holds(lane)) << lane)
}

/// The words of the `wanted` lanes, each from its own slot. They are copied only if the slots differ.
#[inline(always)]
fn gather<'a>(store: &'a Store, block: usize, slots: [u8; LANES], wanted: u8, merged: &'a mut [Word]) -> &'a [Word] {
    let first_of = |lanes: u8| slots[lanes.trailing_zeros() as usize % LANES];
    let first = first_of(wanted);
    let words = store.words(block, first);
    if slots == [first; LANES] {
        return words;
    }
    let (mut left, mut base) = (wanted & !mask(|lane| slots[lane] == first), Some(words));
    if left == 0 {
        return words;
    }
    while left != 0 {
        let slot = first_of(left);
        let chosen: [u32; LANES] = from_fn(|lane| if slots[lane] == slot { u32::MAX } else { 0 });
        let pick = |new: &Word, old: &Word| Word(from_fn(|i| new.0[i] & chosen[i] | old.0[i] & !chosen[i]));
        let words = merged.iter_mut().zip(store.words(block, slot));
        match base.take() {
            Some(base) => words.zip(base).for_each(|((merged, new), old)| *merged = pick(new, old)),
            None => words.for_each(|(merged, new)| *merged = pick(new, merged)),
        }
        left &= !mask(|lane| slots[lane] == slot);
    }
    merged
}

pub struct Kernel {
    plan: Plan,
    merged: [Vec<Word>; 2],
    drawn: Vec<Word>,
    ends: [Vec<u8>; 2],
}

impl Kernel {
    pub fn new(schema: &Schema) -> Self {
        let words = || vec![Word::default(); schema.size().div_ceil(4)];
        let ends = [vec![0; schema.size()], vec![0; schema.size()]];
        Self { plan: Plan::new(schema), merged: [words(), words()], drawn: words(), ends }
    }

    /// Writes the fields of the `wanted` lanes, of which there is at least one, `stride` bytes apart.
    #[inline(always)]
    pub fn draw(
        &mut self,
        schema: &Schema,
        store: &Store,
        block: usize,
        positions: &Positions,
        wanted: u8,
        out: &mut [u8],
        stride: usize,
    ) {
        let Self { plan, merged: [merged_from, merged_to], drawn, ends: [a, b] } = self;
        let from = gather(store, block, positions.from, wanted, merged_from);
        let to = gather(store, block, positions.to, wanted, merged_to);
        for vector in &plan.vectors {
            vector.curve(from, to, positions, drawn);
        }
        for &word in &plan.quaternions {
            nlerp(&from[word..][..4], &to[word..][..4], &positions.t, &mut drawn[word..][..4]);
        }
        for &word in &plan.kept {
            drawn[word] = from[word];
        }
        for &word in &plan.quads {
            let words = &drawn[word..][..4];
            for (row, lane) in lanes(wanted).enumerate() {
                let quad: [[u8; 4]; 4] = from_fn(|i| words[i].0[lane].to_le_bytes());
                out[row * stride + word * 4..][..16].copy_from_slice(quad.as_flattened());
            }
        }
        for &word in &plan.singles {
            for (row, lane) in lanes(wanted).enumerate() {
                out[row * stride + word * 4..][..4].copy_from_slice(&drawn[word].0[lane].to_le_bytes());
            }
        }
        for &byte in &plan.bytes {
            for (row, lane) in lanes(wanted).enumerate() {
                out[row * stride + byte] = drawn[byte / 4].0[lane].to_le_bytes()[byte % 4];
            }
        }
        if plan.others.is_empty() {
            return;
        }
        for (row, lane) in lanes(wanted).enumerate().filter(|&(_, lane)| positions.t[lane] > 0.0) {
            read_lane(from, lane, a);
            read_lane(to, lane, b);
            let (span_s, t) = (positions.span_s[lane].into(), positions.t[lane].into());
            for &index in &plan.others {
                let element = &schema.elements()[index];
                element.store(&mut out[row * stride..], schema.curve_value(element, a, b, span_s, t));
            }
        }
    }
}
