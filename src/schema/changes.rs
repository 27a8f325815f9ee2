//! Turning only the fields that have changed into lanes, and back. A wide state changes in few, and comparing is far
//! cheaper than converting.

use super::Schema;
use super::change_index::{WINDOW_LANES, changed_lanes};
use super::field::Scope;
use super::quantise::{Contents, Quantiser};
use crate::error::Result;

impl Contents {
    /// It reads nothing that `before` is not using.
    fn is_unchanged(&self, before: &[u8], state: &[u8]) -> bool {
        let is_equal = |bytes: std::ops::Range<usize>| before[bytes.clone()] == state[bytes];
        let Some(items) = &self.items else { return is_equal(self.offset..self.offset + self.text(before).len() + 1) };
        if !is_equal(items.length_bytes()) {
            return false;
        }
        let used = self.offset..self.offset + self.items_in(items, before).len() * items.size;
        let Quantiser { coded, contents, .. } = &items.quantiser;
        if contents.is_empty() && items.spans.first().is_some_and(|span| span.len() == items.size) {
            return is_equal(used);
        }
        self.items_in(items, before).zip(self.items_in(items, state)).all(|(old, new)| {
            coded.iter().all(|coded| old[coded.element.bytes()] == new[coded.element.bytes()])
                && contents.iter().all(|contents| contents.is_unchanged(old, new))
        })
    }
}

impl Schema {
    /// Whether it pays to keep the last state, or the last lanes, for the two methods below.
    #[inline]
    pub fn is_wide(&self) -> bool {
        !self.changes.by_lane.is_empty()
    }

    /// As `check_and_quantise` for one wide state, where `lanes` hold those of the valid state `before`.
    #[inline(never)]
    pub fn check_and_quantise_changes(&self, id: u32, before: &[u8], state: &[u8], lanes: &mut [i32]) -> Result {
        if state.len() != self.size {
            return self.check_closely(id, state);
        }
        let (index, before, mut is_valid) = (&self.changes, &before[..self.size], !self.checker.has_unquantised());
        // The bytes before this are of elements that have been converted. One of raw bytes may reach over many stretches.
        let mut done = 0u32;
        for stretch in &index.stretches {
            let mut changed = stretch.changes(before, state);
            if done > stretch.start {
                changed &= u64::MAX.unbounded_shl(done - stretch.start);
            }
            while changed != 0 {
                let byte = stretch.start as usize + changed.trailing_zeros() as usize;
                let coded = &self.quantiser.coded[usize::from(index.by_byte[byte])];
                is_valid &= coded.quantise(state, lanes) || self.check_element("state", &coded.element, state).is_ok();
                done = coded.element.bytes().end as u32;
                changed &= u64::MAX.unbounded_shl(done - stretch.start);
            }
        }
        for contents in self.quantiser.contents.iter().filter(|contents| !contents.is_unchanged(before, state)) {
            contents.quantise(state, lanes);
            is_valid = false;
        }
        if is_valid { Ok(()) } else { self.check_closely(id, state) }
    }

    /// As `Quantiser::dequantise` for a wide state that was written from the lanes `before`, which then become `lanes`.
    /// Both are padded to whole windows.
    pub fn dequantise_changes(&self, before: &mut [i32], lanes: &[i32], audience: Scope, state: &mut [u8]) {
        let by_lane = &self.changes.by_lane[..self.quantiser.lanes(audience).len()];
        let mut done = 0;
        for (window, (old, new)) in before.as_chunks_mut().0.iter_mut().zip(lanes.as_chunks().0).enumerate() {
            let mut changed = u32::from(changed_lanes(old, new));
            if changed != 0 {
                *old = *new;
            }
            while changed != 0 {
                let lane = window * WINDOW_LANES + changed.trailing_zeros() as usize;
                if let Some(&number) = by_lane.get(lane).filter(|_| lane >= done) {
                    done = self.quantiser.dequantise_one(number.into(), lanes, state);
                }
                changed &= changed - 1;
            }
        }
    }
}

impl Quantiser {
    /// Writes the element that a `ChangeIndex` has this number for, and gives the end of its lanes.
    #[inline(always)]
    fn dequantise_one(&self, number: usize, lanes: &[i32], state: &mut [u8]) -> usize {
        if let Some(coded) = self.coded.get(number) {
            coded.dequantise(lanes, state);
            return coded.lanes().end;
        }
        let contents = &self.contents[number - self.coded.len()];
        contents.dequantise(lanes, state);
        contents.lanes.end
    }
}
