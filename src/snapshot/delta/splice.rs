//! Which items of an earlier list are kept in a later one, and the search for them. A string's items are its bytes.

use crate::error::Result;
use crate::wire::bits::{BitReader, BitWriter};
use std::ops::Range;

/// The search for a slide stops at about this many comparisons for each item, since a list of mostly equal items would
/// make it quadratic.
const COMPARISONS_PER_ITEM: usize = 16;
/// A slide is given up once its misses are over this and half its matches, so a wrong one costs a few comparisons.
const FREE_MISSES: usize = 2;

/// Whether the item at an old place is the same as the one at a new place.
pub trait Likeness: Fn((usize, usize)) -> bool {}
impl<T: Fn((usize, usize)) -> bool> Likeness for T {}

/// Items in a row that only one of the two lists has.
#[derive(Clone, Copy)]
struct Run {
    /// How many kept items come before it.
    start: usize,
    length: usize,
}

impl Run {
    fn place_of(self, kept_index: usize) -> usize {
        if kept_index < self.start { kept_index } else { kept_index + self.length }
    }

    fn write(self, writer: &mut BitWriter, kept: usize) {
        writer.gamma(self.length as u64);
        if self.length > 0 {
            writer.gamma((kept - self.start) as u64);
        }
    }

    fn read_place(reader: &mut BitReader, length: usize, kept: usize) -> Result<Self> {
        let after = if length > 0 { reader.gamma()? } else { 0 };
        ensure!(after <= kept as u64, BadPacket, "the packet adds or removes items outside the list");
        Ok(Self { start: kept - after as usize, length })
    }
}

/// One run of items taken out of a list, and one put in. The others are kept, though they may have changed.
#[derive(Clone, Copy)]
pub struct Splice {
    pub kept: usize,
    removed: Run,
    added: Run,
}

impl Splice {
    /// `starts` are how many kept items come before the removed run, and before the added one.
    fn new((old_length, new_length): (usize, usize), kept: usize, starts: (usize, usize)) -> Self {
        let removed = Run { start: starts.0, length: old_length - kept };
        Self { kept, removed, added: Run { start: starts.1, length: new_length - kept } }
    }

    pub fn new_length(self) -> usize {
        self.kept + self.added.length
    }

    /// The places that a kept item had and has.
    pub fn places(self, kept_index: usize) -> (usize, usize) {
        (self.removed.place_of(kept_index), self.added.place_of(kept_index))
    }

    /// The places of the items that were put in.
    pub fn added(self) -> Range<usize> {
        self.added.start..self.added.start + self.added.length
    }

    pub fn write(self, writer: &mut BitWriter) {
        self.removed.write(writer, self.kept);
        self.added.write(writer, self.kept);
    }

    /// Every place of the result is within `old_length` and `capacity`, if the one is within the other.
    pub fn read(reader: &mut BitReader, old_length: usize, capacity: usize) -> Result<Self> {
        let lost = reader.gamma()?;
        ensure!(lost <= old_length as u64, BadPacket, "the packet removes {lost} items from a list of {old_length}");
        let kept = old_length - lost as usize;
        let removed = Run::read_place(reader, lost as usize, kept)?;
        let length = kept as u64 + reader.gamma()?;
        ensure!(
            length <= capacity as u64,
            BadPacket,
            "the packet has a length of {length}, and there is room for {capacity}"
        );
        Ok(Self { kept, removed, added: Run::read_place(reader, length as usize - kept, kept)? })
    }

    /// The splice with at most one run that leaves the most items the same. Its run is as late as it can be.
    pub fn with_one_run(lengths: (usize, usize), is_same: &impl Likeness) -> Self {
        let kept = lengths.0.min(lengths.1);
        let mut start = kept;
        if lengths.0 != lengths.1 {
            // Moving the run back past one item pairs that item from the list's end, and no longer from its start.
            let (shifted, mut gain, mut best_gain) = (Self::new(lengths, kept, (0, 0)), 0, 0);
            for index in (0..kept).rev() {
                gain += i32::from(is_same(shifted.places(index))) - i32::from(is_same((index, index)));
                if gain > best_gain {
                    (start, best_gain) = (index, gain);
                }
            }
        }
        Self::new(lengths, kept, (start, start))
    }

    /// Looks for a splice with two runs that leaves more items the same than this one. Between the ends that the lists
    /// share, it tries ever longer slides toward the front and toward the back.
    pub fn better_slide(self, is_same: &impl Likeness) -> Option<Self> {
        let lengths = (self.kept + self.removed.length, self.new_length());
        let head = (0..self.kept).take_while(|&index| is_same((index, index))).count();
        let tail = (1..=self.kept - head).take_while(|&back| is_same((lengths.0 - back, lengths.1 - back))).count();
        let between = self.kept - head - tail;
        let mut most_matches = (head..head + between).filter(|&index| is_same(self.places(index))).count();
        let (mut best, mut budget) = (None, COMPARISONS_PER_ITEM * between);
        for overlap in (1..between).rev() {
            if overlap <= most_matches || budget == 0 {
                break;
            }
            let end = head + overlap;
            for starts in [(head, end), (end, head)] {
                let slide = Self::new(lengths, end + tail, starts);
                let (matches, compared) = slide.count_matches(head..end, most_matches, is_same);
                budget = budget.saturating_sub(compared);
                if matches > most_matches {
                    (best, most_matches) = (Some(slide), matches);
                }
            }
        }
        best
    }

    /// Gives how many of these kept items were found the same, and how many were compared. It stops once there cannot
    /// be more than `to_beat`.
    fn count_matches(self, indices: Range<usize>, to_beat: usize, is_same: &impl Likeness) -> (usize, usize) {
        let (mut matches, mut misses) = (0, 0);
        for offset in scattered(indices.len()) {
            *(if is_same(self.places(indices.start + offset)) { &mut matches } else { &mut misses }) += 1;
            if misses > FREE_MISSES + matches / 2 || indices.len() - misses <= to_beat {
                break;
            }
        }
        (matches, matches + misses)
    }
}

/// Each number below `length` once, in an order whose every beginning is spread evenly. Items that change are often
/// neighbours, and would end a search that met them in a row.
fn scattered(length: usize) -> impl Iterator<Item = usize> {
    let period = length.next_power_of_two();
    // An odd stride reaches every place, and one at the golden section does so most evenly.
    let stride = (period * 618 / 1000) | 1;
    (0..period).map(move |step| (length / 2 + step * stride) & (period - 1)).filter(move |&offset| offset < length)
}
