//! `Easing::apply` for the vectors and quaternions of eight tracks at once.

use super::doubles::{Doubles, Vectors};
use super::easing::Easing;
use super::floats::{Word, columns};
use super::plan::{Plan, Vector};

/// The easings of a block's tracks, the columns that are eased, and how much is left of each.
struct Fade<'a> {
    easings: &'a [Easing],
    eased: u8,
    weights: Doubles,
}

impl Fade<'_> {
    #[inline(always)]
    fn offsets<const N: usize>(&self, element: usize) -> Vectors<N> {
        let mut offsets = Vectors::<N>::ZERO;
        for column in columns(self.eased) {
            let offset = self.easings[column].offset(element);
            for (i, component) in offsets.0.iter_mut().enumerate() {
                component.0[column] = offset[i];
            }
        }
        offsets
    }

    #[inline(always)]
    fn shift<const N: usize>(&self, vector: &Vector, drawn: &mut [Word]) {
        let (offsets, words) = (self.offsets::<N>(vector.element), &mut drawn[vector.word..]);
        let is_off = !offsets.equals(Vectors::ZERO);
        if !is_off.is_empty() {
            let value = Vectors::load(words);
            is_off.choose_vectors(value.moved_within(offsets * self.weights, vector.range), value).store(words);
        }
    }

    #[inline(always)]
    fn turn(&self, element: usize, words: &mut [Word]) {
        let offsets = self.offsets::<3>(element);
        let is_off = !offsets.equals(Vectors::ZERO);
        if !is_off.is_empty() {
            let value = Vectors::load(words);
            is_off.choose_vectors(value.to_rotation().turned(offsets * self.weights, self.eased), value).store(words);
        }
    }
}

/// Adds what is left of the `eased` columns' offsets to a block's words.
#[inline(always)]
pub fn add_offsets(plan: &Plan, easings: &[Easing], eased: u8, drawn: &mut [Word]) {
    let mut fade = Fade { easings, eased, weights: Doubles::ZERO };
    for column in columns(eased) {
        fade.weights.0[column] = easings[column].weight();
    }
    for vector in &plan.vectors {
        match vector.components {
            1 => fade.shift::<1>(vector, drawn),
            2 => fade.shift::<2>(vector, drawn),
            3 => fade.shift::<3>(vector, drawn),
            _ => fade.shift::<4>(vector, drawn),
        }
    }
    for quaternion in &plan.quaternions {
        fade.turn(quaternion.element, &mut drawn[quaternion.word..]);
    }
}
