//! How the kernel treats each part of a schema, worked out once.

use crate::schema::{Element, Kind, Real, Schema};
use std::ops::Range;

const NEGATIVE_ZERO: u32 = 1 << 31;
/// With a rate whose period is within this factor of a second, no guess from singles overflows a double.
const USUAL_RATE: f64 = 1e20;

pub struct Vector {
    pub element: usize,
    pub word: usize,
    pub components: usize,
    /// The first word of its rate, and what turns that into units a second.
    pub rate: Option<(usize, f32)>,
    pub min: f32,
    pub max: f32,
    pub snap_squared: Option<f32>,
    /// Easing and guessing take these in double precision. The range's ends are as the field stores them.
    pub per_second: f64,
    pub range: Option<(f64, f64)>,
    pub snap_distance: f64,
}

pub struct Quaternion {
    pub element: usize,
    pub word: usize,
}

/// A smooth element that has no vector path.
pub struct Other {
    pub element: usize,
    /// If these words are the same at both ends, and none is in `altered`, the curve gives them back bit for bit. It is
    /// `None` for a kind whose curve may not.
    pub words: Option<Range<usize>>,
    pub altered: [u32; 2],
}

impl Other {
    fn new(index: usize, element: &Element) -> Self {
        // An angle of one whole turn is drawn as 0.
        let turn = match element.kind {
            _ if element.rate.is_some() || !element.offset.is_multiple_of(element.size.min(4)) => None,
            Kind::Angle(Real::F32) => Some((element.period as f32).to_bits()),
            Kind::Angle(Real::F64) => Some((element.period.to_bits() >> 32) as u32),
            Kind::Vector(..) | Kind::Integer { bytes: ..=4, .. } => Some(NEGATIVE_ZERO),
            _ => None,
        };
        let words = turn.map(|_| element.offset / 4..element.bytes().end.div_ceil(4));
        Self { element: index, words, altered: [NEGATIVE_ZERO, turn.unwrap_or_default()] }
    }
}

#[derive(Default)]
pub struct Plan {
    pub vectors: Vec<Vector>,
    pub quaternions: Vec<Quaternion>,
    /// Words that keep their earlier value, at least until `others` are worked out.
    pub kept: Vec<usize>,
    pub others: Vec<Other>,
    /// The indices in `vectors` of those that are guessed in columns, each with its rate. So are all the quaternions.
    pub guessed_vectors: Vec<(usize, Option<usize>)>,
    /// The other smooth elements.
    pub guessed_alone: Vec<usize>,
    /// The fields' bytes, as the first words of runs of four, then single words, then single bytes.
    pub quads: Vec<usize>,
    pub singles: Vec<usize>,
    pub bytes: Vec<usize>,
}

impl Plan {
    pub fn new(schema: &Schema) -> Self {
        let mut plan = Self::default();
        let width = schema.size().div_ceil(4);
        let (mut covered, mut computed) = (vec![false; width * 4], vec![false; width]);
        for (index, element) in schema.elements().iter().enumerate() {
            covered[element.bytes()].fill(true);
            if element.smooth && plan.add_to_columns(schema, index, element) {
                computed[element.offset / 4..][..element.size / 4].fill(true);
            } else if element.smooth {
                plan.others.push(Other::new(index, element));
            }
        }
        plan.divide_guesses(schema);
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

    /// An element and its rate are guessed together, so both must be in columns, and not in a longer chain of rates.
    fn divide_guesses(&mut self, schema: &Schema) {
        let elements = schema.elements();
        let (mut is_rate, mut is_in_columns) = (vec![false; elements.len()], vec![false; elements.len()]);
        elements.iter().filter_map(|element| element.rate).for_each(|rate| is_rate[rate.element] = true);
        self.quaternions.iter().for_each(|quaternion| is_in_columns[quaternion.element] = true);
        for (index, vector) in self.vectors.iter().enumerate().filter(|(_, vector)| !is_rate[vector.element]) {
            let link = elements[vector.element].rate;
            let rate = link.and_then(|link| self.vectors.binary_search_by_key(&link.element, |rate| rate.element).ok());
            let is_plain = |rate: &Vector| rate.rate.is_none() && rate.components == vector.components;
            let is_usual = (1.0 / USUAL_RATE..USUAL_RATE).contains(&vector.per_second.abs());
            if link.is_none() || (is_usual && rate.is_some_and(|rate| is_plain(&self.vectors[rate]))) {
                self.guessed_vectors.push((index, rate));
                rate.into_iter().chain([index]).for_each(|each| is_in_columns[self.vectors[each].element] = true);
            }
        }
        self.guessed_alone =
            (0..elements.len()).filter(|&index| elements[index].smooth && !is_in_columns[index]).collect();
    }

    fn add_to_columns(&mut self, schema: &Schema, index: usize, element: &Element) -> bool {
        let in_words = |element: &Element| {
            element.offset.is_multiple_of(4) && matches!(element.kind.reals(), Some((Real::F32, _)))
        };
        let rate = element.rate.map(|rate| (&schema.elements()[rate.element], rate.per_second as f32));
        let snaps = element.snap_distance.is_finite();
        if element.length_offset.is_some() || !in_words(element) || rate.is_some_and(|(rate, _)| !in_words(rate)) {
            return false;
        }
        match element.kind {
            Kind::Vector(_, components) => {
                let range = element.range.filter(|_| rate.is_some());
                let (min, max) = range.map_or((f32::MIN, f32::MAX), |(min, max)| (min as f32, max as f32));
                self.vectors.push(Vector {
                    element: index,
                    per_second: element.rate.map_or(1.0, |rate| rate.per_second),
                    range: element.range.map(|(min, max)| (Real::F32.narrow(min), Real::F32.narrow(max))),
                    snap_distance: element.snap_distance,
                    word: element.offset / 4,
                    components: components.into(),
                    rate: rate.map(|(rate, per_second)| (rate.offset / 4, per_second)),
                    min,
                    max,
                    snap_squared: snaps.then_some((element.snap_distance * element.snap_distance) as f32),
                });
            }
            Kind::Quaternion(_) if rate.is_none() && !snaps => {
                self.quaternions.push(Quaternion { element: index, word: element.offset / 4 })
            }
            _ => return false,
        }
        true
    }
}
