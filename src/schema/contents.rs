//! Turning strings and lists into lanes and back. What lies past a terminator or a length is never read, and is written
//! as zeros.

use super::coded::{store_word, word};
use super::element::{load_length, text_in};
use super::field::{LENGTH_BYTES, Scope};
use super::lane::Lane;
use super::quantise::{Contents, Items, Quantiser};
use std::ops::Range;

impl Items {
    /// The lanes of one item.
    pub fn lanes(&self) -> &[Lane] {
        self.quantiser.lanes(Scope::Everyone)
    }

    pub(super) fn length_bytes(&self) -> Range<usize> {
        self.length_offset..self.length_offset + LENGTH_BYTES
    }
}

impl Contents {
    /// A string's bytes, with the room for its terminator.
    pub fn text_bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.capacity + 1
    }

    /// A string without its terminator, cut to the capacity if the state has not been checked.
    pub fn text<'a>(&self, state: &'a [u8]) -> &'a [u8] {
        text_in(&state[self.offset..][..self.capacity])
    }

    /// The bytes of a list's first `length` items, or of as many as it has room for.
    fn item_bytes(&self, items: &Items, length: usize) -> Range<usize> {
        self.offset..self.offset + length.min(self.capacity) * items.size
    }

    /// The items that a list is using.
    pub fn items_in<'a>(&self, items: &Items, state: &'a [u8]) -> impl ExactSizeIterator<Item = &'a [u8]> + use<'a> {
        state[self.item_bytes(items, load_length(state, items.length_offset))].chunks_exact(items.size)
    }

    /// Sets a list's length, clears the items past it, and gives the others.
    pub fn resize<'a>(
        &self,
        items: &Items,
        state: &'a mut [u8],
        length: usize,
    ) -> impl Iterator<Item = &'a mut [u8]> + use<'a> {
        let used = self.item_bytes(items, length);
        state[items.length_bytes()].copy_from_slice(&((used.len() / items.size) as u32).to_ne_bytes());
        let unused = &mut state[used.end..self.item_bytes(items, self.capacity).end];
        match &items.spans[..] {
            [span] if span.len() == items.size => unused.fill(0),
            spans => {
                for item in unused.chunks_exact_mut(items.size) {
                    spans.iter().for_each(|span| item[span.clone()].fill(0));
                }
            }
        }
        state[used].chunks_exact_mut(items.size)
    }

    /// Fills its lanes among a state's.
    pub(super) fn quantise(&self, state: &[u8], lanes: &mut [i32]) {
        let lanes = &mut lanes[self.lanes.clone()];
        lanes.fill(0);
        let Some(items) = &self.items else {
            return lanes.iter_mut().zip(self.text(state).chunks(4)).for_each(|(lane, bytes)| *lane = word(bytes));
        };
        let used = self.items_in(items, state);
        lanes[0] = used.len() as i32;
        for (item, lanes) in used.zip(lanes[1..].chunks_exact_mut(items.lanes().len())) {
            items.quantiser.quantise(item, Scope::Everyone, lanes);
        }
    }

    pub(super) fn dequantise(&self, lanes: &[i32], state: &mut [u8]) {
        let lanes = &lanes[self.lanes.clone()];
        let Some(items) = &self.items else {
            let (text, terminator) = state[self.text_bytes()].split_at_mut(self.capacity);
            lanes.iter().zip(text.chunks_mut(4)).for_each(|(&lane, bytes)| store_word(bytes, lane));
            return terminator.fill(0);
        };
        let used = self.resize(items, state, lanes[0] as usize);
        for (item, lanes) in used.zip(lanes[1..].chunks_exact(items.lanes().len())) {
            items.quantiser.dequantise(lanes, Scope::Everyone, item);
        }
    }
}

impl Quantiser {
    /// The strings and lists that `audience` receives.
    pub fn contents(&self, audience: Scope) -> &[Contents] {
        let lanes = self.lanes(audience).len();
        &self.contents[..self.contents.partition_point(|contents| contents.lanes.start < lanes)]
    }

    #[inline(never)]
    pub(super) fn quantise_contents(&self, state: &[u8], audience: Scope, lanes: &mut [i32]) {
        self.contents(audience).iter().for_each(|contents| contents.quantise(state, lanes));
    }

    #[inline(never)]
    pub(super) fn dequantise_contents(&self, lanes: &[i32], audience: Scope, state: &mut [u8]) {
        self.contents(audience).iter().for_each(|contents| contents.dequantise(lanes, state));
    }

    /// Clears what the strings and lists that are sent are not using, and gives `round` each item that is in use.
    pub(super) fn round_contents(&self, state: &mut [u8], round: impl Fn(&Self, &mut [u8])) {
        for contents in &self.contents {
            let Some(items) = &contents.items else {
                let length = contents.text(state).len();
                state[contents.text_bytes()][length..].fill(0);
                continue;
            };
            let length = load_length(state, items.length_offset);
            contents.resize(items, state, length).for_each(|item| round(&items.quantiser, item));
        }
    }
}
