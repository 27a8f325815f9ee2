//! `Schema::curve` for a batch of blocks, one part of the schema at a time.
//!
//! Single-precision vectors and quaternions are worked out for eight tracks at once. Other kinds go one by one through
//! the schema.

use super::easing::Easing;
use super::fading::add_offsets;
use super::floats::{COLUMNS, Floats, Word, columns, equal_to};
use super::merge::{first_of, merge};
use super::plan::{Other, Plan, Vector};
use super::store::{Store, read_column};
use crate::schema::Schema;
use std::ops::Range;

/// A batch has enough blocks to spread the cost of reading the plan, and few enough to stay in the fastest cache.
pub const MAX_BATCH: usize = 16;
const BATCH_WORDS: usize = 256;

/// Where each of a block's tracks is: a fraction `t` of the way between two buckets that are `span_s` apart.
#[derive(Clone, Copy, Default)]
pub struct Positions {
    pub t: Word,
    pub span_s: Word,
    pub from: [u8; COLUMNS],
    pub to: [u8; COLUMNS],
    /// The columns to draw, and the index in the output of the first.
    pub wanted: u8,
    pub row: usize,
    /// Those of them that may have an easing to add.
    pub eased: u8,
}

impl Positions {
    /// The wanted columns whose later end matters.
    #[inline(always)]
    fn moving(&self) -> u8 {
        self.wanted & !equal_to((u64::from_le_bytes(self.from) ^ u64::from_le_bytes(self.to)).to_le_bytes(), 0)
    }
}

/// The words of a batch, `width` to a block.
struct Batch<'a> {
    positions: &'a [Positions],
    from: &'a [Word],
    to: &'a [Word],
    drawn: &'a mut [Word],
    width: usize,
}

impl Batch<'_> {
    #[inline(always)]
    fn blocks(&mut self) -> impl Iterator<Item = (&Positions, (&[Word], &[Word]), &mut [Word])> {
        // Zipped chunks would each begin with a division, which costs as much as the work does for a type with few entities.
        let (width, mut from, mut to, mut drawn) = (self.width, self.from, self.to, &mut *self.drawn);
        self.positions.iter().map_while(move |positions| {
            Some((positions, (from.split_off(..width)?, to.split_off(..width)?), drawn.split_off_mut(..width)?))
        })
    }

    #[inline(always)]
    fn curve<F: Floats, const N: usize>(&mut self, vector: &Vector) {
        // Clamping also makes a number of whatever overflowed.
        let (min, max, first) = (F::splat(vector.min), F::splat(vector.max), vector.word);
        let (snap_squared, rate) = (vector.snap_squared, vector.rate);
        for (positions, (from, to), drawn) in self.blocks() {
            let (a, b, drawn) = (&from[first..][..N], &to[first..][..N], &mut drawn[first..][..N]);
            let mut t = F::load(&positions.t);
            if let Some(snap_squared) = snap_squared {
                let mut squared = F::splat(0.0);
                for i in 0..N {
                    let change = F::load(&b[i]) - F::load(&a[i]);
                    squared = squared + change * change;
                }
                t = squared.above(F::splat(snap_squared), F::splat(0.0), t);
            }
            let Some((rate, per_second)) = rate else {
                for i in 0..N {
                    let (a, b) = (F::load(&a[i]), F::load(&b[i]));
                    drawn[i] = once_moving(t, (a + (b - a) * t).clamp(min, max), a);
                }
                continue;
            };
            let (rest, span) = (F::splat(1.0) - t, F::load(&positions.span_s) * F::splat(per_second));
            let (zero, starts, ends) = (F::splat(0.0), &from[rate..][..N], &to[rate..][..N]);
            // This is `travel`, in `schema/curve.rs`, which explains the limits.
            let (mut changes, mut leaving, mut arriving, mut squares) = ([zero; N], [zero; N], [zero; N], [zero; 2]);
            for i in 0..N {
                changes[i] = F::load(&b[i]) - F::load(&a[i]);
                leaving[i] = F::load(&starts[i]) * span - changes[i];
                arriving[i] = changes[i] - F::load(&ends[i]) * span;
                squares = [squares[0] + leaving[i] * leaving[i], squares[1] + arriving[i] * arriving[i]];
            }
            let [leaving_share, arriving_share] = bend_shares(squares);
            let (leaving_weight, arriving_weight) = (t * rest * rest * leaving_share, t * rest * t * arriving_share);
            for i in 0..N {
                let (a, change) = (F::load(&a[i]), changes[i]);
                let moved = change * t + (leaving[i] * leaving_weight + arriving[i] * arriving_weight);
                let between = moved.clamp(change.min(zero), change.max(zero));
                let moved = zero.above(F::load(&starts[i]) * F::load(&ends[i]), moved, between);
                drawn[i] = once_moving(t, (a + moved).clamp(min, max), a);
            }
        }
    }

    #[inline(always)]
    fn nlerp<F: Floats>(&mut self, first: usize) {
        let (zero, one) = (F::splat(0.0), F::splat(1.0));
        for (positions, (from, to), drawn) in self.blocks() {
            let (a, b, t) = (load_four::<F>(&from[first..][..4]), load_four(&to[first..][..4]), F::load(&positions.t));
            let (rest, toward, mut mixed) = (one - t, zero.above(dot(a, b), zero - t, t), a);
            for i in 0..4 {
                mixed[i] = a[i] * rest + b[i] * toward;
            }
            let (scale, drawn) = (one / dot(mixed, mixed).sqrt(), &mut drawn[first..][..4]);
            for i in 0..4 {
                drawn[i] = once_moving(t, mixed[i] * scale, a[i]);
            }
        }
    }

    /// Turns columns into the caller's structs.
    #[inline(always)]
    fn write<F: Floats>(&mut self, plan: &Plan, out: &mut [u8], stride: usize) {
        for (positions, _, drawn) in self.blocks().filter(|(positions, ..)| positions.wanted != 0) {
            F::transpose(drawn, &plan.quads, positions.wanted, &mut out[positions.row * stride..], stride);
        }
        if plan.singles.is_empty() && plan.bytes.is_empty() {
            return;
        }
        for (positions, _, drawn) in self.blocks() {
            for (row, column) in (positions.row..).zip(columns(positions.wanted)) {
                let out = &mut out[row * stride..];
                for &word in &plan.singles {
                    out[word * 4..][..4].copy_from_slice(&drawn[word].0[column].to_le_bytes());
                }
                for &byte in &plan.bytes {
                    out[byte] = drawn[byte / 4].0[column].to_le_bytes()[byte % 4];
                }
            }
        }
    }
}

/// From the squared lengths of a curve's two bends, the share of each that leaves it at most twice the other.
#[inline(always)]
fn bend_shares<F: Floats>([first, second]: [F; 2]) -> [F; 2] {
    let one = F::splat(1.0);
    let share = (F::splat(4.0) * first.min(second) / first.max(second)).min(one).sqrt();
    [first.above(second, share, one), first.above(second, one, share)]
}

/// `value` where `t` is above 0. Elsewhere `from`, bit for bit.
#[inline(always)]
fn once_moving<F: Floats>(t: F, value: F, from: F) -> Word {
    t.above(F::splat(0.0), value, from).store()
}

#[inline(always)]
fn load_four<F: Floats>(words: &[Word]) -> [F; 4] {
    [F::load(&words[0]), F::load(&words[1]), F::load(&words[2]), F::load(&words[3])]
}

#[inline(always)]
fn dot<F: Floats>(a: [F; 4], b: [F; 4]) -> F {
    (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
}

/// One end of the segments, from the buckets and columns that `end` gives. Words are copied only if the buckets differ.
#[inline(always)]
fn gather<'a, F: Floats>(
    store: &'a Store,
    first_block: usize,
    positions: &[Positions],
    end: impl Fn(&Positions) -> ([u8; COLUMNS], u8),
    merged: &'a mut [Word],
) -> &'a [Word] {
    let common = positions
        .iter()
        .map(&end)
        .find(|&(_, columns)| columns != 0)
        .map_or(0, |(buckets, columns)| first_of(buckets, columns));
    let shares = |(buckets, columns): ([u8; COLUMNS], u8)| {
        buckets == [common; COLUMNS] || columns & !equal_to(buckets, common) == 0
    };
    if positions.iter().map(&end).all(shares) {
        return store.run(first_block, positions.len(), common);
    }
    for ((block, positions), merged) in (first_block..).zip(positions).zip(merged.chunks_exact_mut(store.width())) {
        let (buckets, wanted) = end(positions);
        merge::<F>(store, block, buckets, wanted, merged);
    }
    merged
}

/// Whether an element's curve is known to give just its earlier value, in all the columns of a mask.
#[inline(always)]
fn holds_still(other: &Other, (from, to): (&[Word], &[Word]), moving: &Word) -> bool {
    let Some(words) = other.words.clone() else { return false };
    let mut changes = 0;
    for (a, b) in from[words.clone()].iter().zip(&to[words]) {
        for ((&a, &b), &moving) in a.0.iter().zip(&b.0).zip(&moving.0) {
            changes |= moving & u32::from((a != b) | (a == other.altered[0]) | (a == other.altered[1]));
        }
    }
    changes == 0
}

pub struct Kernel {
    /// Where the blocks that are to be drawn are. A batch has no more than fit here.
    pub positions: Vec<Positions>,
    plan: Plan,
    merged: [Vec<Word>; 2],
    drawn: Vec<Word>,
    ends: [Vec<u8>; 2],
    /// The elements with no vector path that change in the block that is being drawn.
    changed: Vec<usize>,
}

impl Kernel {
    pub fn new(schema: &Schema) -> Self {
        let width = schema.size().div_ceil(4);
        let batch = (BATCH_WORDS / width).clamp(1, MAX_BATCH);
        let (words, state) = (|| vec![Word::default(); batch * width], || vec![0; schema.size()]);
        let plan = Plan::new(schema);
        Self {
            changed: Vec::with_capacity(plan.others.len()),
            plan,
            positions: vec![Positions::default(); batch],
            merged: [words(), words()],
            drawn: words(),
            ends: [state(), state()],
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Writes the fields of the wanted columns of neighboring blocks, `stride` bytes apart. `easings` has every track's.
    #[inline(always)]
    pub fn draw<F: Floats>(
        &mut self,
        schema: &Schema,
        (store, easings): (&Store, &[Easing]),
        blocks: Range<usize>,
        out: &mut [u8],
        stride: usize,
    ) {
        let Self { positions, plan, merged: [merged_from, merged_to], drawn, ends: [a, b], changed } = self;
        let (first_block, positions) = (blocks.start, &positions[..blocks.len()]);
        let from = gather::<F>(store, first_block, positions, |block| (block.from, block.wanted), merged_from);
        let to = gather::<F>(store, first_block, positions, |block| (block.to, block.moving()), merged_to);
        let mut batch = Batch { positions, from, to, drawn, width: store.width() };
        for vector in &plan.vectors {
            match vector.components {
                1 => batch.curve::<F, 1>(vector),
                2 => batch.curve::<F, 2>(vector),
                3 => batch.curve::<F, 3>(vector),
                _ => batch.curve::<F, 4>(vector),
            }
        }
        for quaternion in &plan.quaternions {
            batch.nlerp::<F>(quaternion.word);
        }
        for &word in &plan.kept {
            batch.blocks().for_each(|(_, (from, _), drawn)| drawn[word] = from[word]);
        }
        let easings_of = |block: usize| &easings[(first_block + block) * COLUMNS..];
        let mut eased = [0; MAX_BATCH];
        for (block, positions) in positions.iter().enumerate().filter(|(_, positions)| positions.eased != 0) {
            let words = block * batch.width..(block + 1) * batch.width;
            for column in columns(positions.eased) {
                let parent = schema.parent().and_then(|_| {
                    read_column(&from[words.clone()], column, a);
                    schema.parent_in(a)
                });
                eased[block] |= u8::from(easings_of(block)[column].shows_under(parent)) << column;
            }
            add_offsets(plan, easings_of(block), eased[block], &mut batch.drawn[words]);
        }
        batch.write::<F>(plan, out, stride);
        if plan.others.is_empty() {
            return;
        }
        for (block, (positions, (from, to), _)) in batch.blocks().enumerate() {
            let mut moving = Word::default();
            for column in columns(positions.wanted) {
                moving.0[column] = u32::from(f32::from_bits(positions.t.0[column]) > 0.0);
            }
            changed.clear();
            for other in &plan.others {
                if !holds_still(other, (from, to), &moving) {
                    changed.push(other.element);
                }
            }
            for (row, column) in (positions.row..).zip(columns(positions.wanted)) {
                let out = &mut out[row * stride..];
                if moving.0[column] != 0 && !changed.is_empty() {
                    let [t, span_s] =
                        [positions.t, positions.span_s].map(|word| f64::from(f32::from_bits(word.0[column])));
                    read_column(from, column, a);
                    read_column(to, column, b);
                    for element in
                        changed.iter().map(|&index| &schema.elements()[index]).filter(|element| element.is_in(a))
                    {
                        element.store(out, schema.curve_value(element, a, b, span_s, t));
                    }
                }
                if eased[block] & 1 << column != 0 {
                    easings_of(block)[column].apply_only(schema, plan.others.iter().map(|other| other.element), out);
                }
            }
        }
    }
}
