//! Every track's samples, laid out for drawing eight tracks at once.
//!
//! A track has a fixed number of buckets, and its samples are a list through them in order of tick. Memory goes by
//! bucket, then block of eight tracks, then word of the state, then column. A snapshot puts all its samples in the same
//! bucket where it can, so a block usually reads its two ends straight from here, in order.

use super::floats::{COLUMNS, Word};
use crate::error::{Result, try_vec};

/// Stands for no bucket, at either end of a list.
pub const NONE: u8 = u8::MAX;

/// The entity stays exactly so until its next sample.
pub const RESTING: u8 = 1;
/// The entity jumped here.
pub const TELEPORTED: u8 = 2;
/// Copied from another sample, and replaced if the real one comes.
pub const STAND_IN: u8 = 4;
/// A curve leads from here to the next sample. Kept by `Store::link`.
pub const JOINED: u8 = 8;
/// A stand-in that keeps a guess, and so tells nothing of how the entity moves.
pub const GUESSED: u8 = 16;

/// One bucket of one block.
#[derive(Clone)]
pub struct Cell {
    pub tick: [f64; COLUMNS],
    pub teleports: [u32; COLUMNS],
    pub next: [u8; COLUMNS],
    pub previous: [u8; COLUMNS],
    pub flags: [u8; COLUMNS],
}

const UNUSED: f64 = f64::NEG_INFINITY;
const EMPTY: Cell = Cell {
    tick: [UNUSED; COLUMNS],
    teleports: [0; COLUMNS],
    next: [NONE; COLUMNS],
    previous: [NONE; COLUMNS],
    flags: [0; COLUMNS],
};

#[derive(Clone, Copy)]
pub struct Sample {
    pub tick: f64,
    pub teleports: u32,
    pub flags: u8,
    pub next: u8,
    pub previous: u8,
}

impl Sample {
    #[inline]
    pub fn new(tick: f64, teleports: u32, flags: u8) -> Self {
        Self { tick, teleports, flags, next: NONE, previous: NONE }
    }

    #[inline]
    pub fn is(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Whether a rate can be measured from here to the next sample.
    #[inline]
    pub fn shows_motion(&self) -> bool {
        self.flags & (JOINED | GUESSED) == JOINED
    }

    /// Whether the entity jumped between the sample before and this one.
    #[inline]
    pub fn jumps_from(&self, earlier: &Self) -> bool {
        self.is(TELEPORTED) || self.teleports != earlier.teleports
    }
}

pub struct Store {
    cells: Vec<Cell>,
    words: Vec<Word>,
    width: usize,
    blocks: usize,
    buckets: u8,
    thinned: u64,
}

impl Store {
    pub fn new(state_size: usize, buckets: u8) -> Self {
        Self { cells: Vec::new(), words: Vec::new(), width: state_size.div_ceil(4), blocks: 0, buckets, thinned: 0 }
    }

    pub fn buckets(&self) -> u8 {
        self.buckets
    }

    /// The words in a state.
    pub fn width(&self) -> usize {
        self.width
    }

    pub fn thinned(&self) -> u64 {
        self.thinned
    }

    /// Two more buckets, in no list, for the ends of a segment that is extrapolated. Resting tracks share the first.
    pub fn spares(&self) -> [u8; 2] {
        [self.buckets, self.buckets + 1]
    }

    pub fn grow(&mut self, blocks: usize) -> Result {
        let cell_count = blocks.saturating_mul(usize::from(self.buckets) + 2);
        let mut cells = try_vec(EMPTY, cell_count)?;
        let mut words = try_vec(Word::default(), cell_count.saturating_mul(self.width))?;
        if self.blocks > 0 {
            for (new, old) in cells.chunks_mut(blocks).zip(self.cells.chunks(self.blocks)) {
                new[..old.len()].clone_from_slice(old);
            }
            for (new, old) in words.chunks_mut(blocks * self.width).zip(self.words.chunks(self.blocks * self.width)) {
                new[..old.len()].copy_from_slice(old);
            }
        }
        (self.cells, self.words, self.blocks) = (cells, words, blocks);
        Ok(())
    }

    #[inline]
    fn position(&self, block: usize, bucket: u8) -> usize {
        usize::from(bucket) * self.blocks + block
    }

    #[inline]
    pub fn cell(&self, block: usize, bucket: u8) -> &Cell {
        &self.cells[self.position(block, bucket)]
    }

    #[inline]
    fn cell_mut(&mut self, track: usize, bucket: u8) -> (&mut Cell, usize) {
        let position = self.position(track / COLUMNS, bucket);
        (&mut self.cells[position], track % COLUMNS)
    }

    #[inline]
    pub fn words(&self, block: usize, bucket: u8) -> &[Word] {
        &self.words[self.position(block, bucket) * self.width..][..self.width]
    }

    #[inline]
    pub fn words_mut(&mut self, block: usize, bucket: u8) -> &mut [Word] {
        let position = self.position(block, bucket);
        &mut self.words[position * self.width..][..self.width]
    }

    /// The words of `count` blocks in a row.
    #[inline]
    pub fn run(&self, first_block: usize, count: usize, bucket: u8) -> &[Word] {
        &self.words[self.position(first_block, bucket) * self.width..][..count * self.width]
    }

    #[inline]
    pub fn sample(&self, track: usize, bucket: u8) -> Sample {
        let (cell, column) = (self.cell(track / COLUMNS, bucket), track % COLUMNS);
        let (tick, teleports, flags) = (cell.tick[column], cell.teleports[column], cell.flags[column]);
        Sample { tick, teleports, flags, next: cell.next[column], previous: cell.previous[column] }
    }

    #[inline]
    pub fn set_sample(&mut self, track: usize, bucket: u8, sample: Sample) {
        let (cell, column) = self.cell_mut(track, bucket);
        (cell.tick[column], cell.teleports[column], cell.flags[column]) = (sample.tick, sample.teleports, sample.flags);
        (cell.next[column], cell.previous[column]) = (sample.next, sample.previous);
    }

    pub fn add_flags(&mut self, track: usize, bucket: u8, flags: u8) {
        let (cell, column) = self.cell_mut(track, bucket);
        cell.flags[column] |= flags;
    }

    pub fn release(&mut self, track: usize, bucket: u8) {
        self.set_sample(track, bucket, Sample::new(UNUSED, 0, 0));
    }

    pub fn release_all(&mut self, track: usize) {
        (0..self.buckets).for_each(|bucket| self.release(track, bucket));
    }

    #[inline(always)]
    pub fn write(&mut self, track: usize, bucket: u8, state: &[u8]) {
        let position = self.position(track / COLUMNS, bucket);
        write_column(&mut self.words[position * self.width..], track % COLUMNS, state);
    }

    #[inline]
    pub fn read(&self, track: usize, bucket: u8, state: &mut [u8]) {
        read_column(self.words(track / COLUMNS, bucket), track % COLUMNS, state);
    }

    /// Makes `later` the sample after `earlier`. Either may be `NONE`.
    #[inline]
    pub fn link(&mut self, track: usize, earlier: u8, later: u8) {
        let mut joined = false;
        if earlier != NONE && later != NONE {
            let (from, to) = (self.sample(track, earlier), self.sample(track, later));
            joined = !(to.jumps_from(&from) || (from.is(RESTING) && self.same_state(track, earlier, later)));
        }
        if earlier != NONE {
            let (cell, column) = self.cell_mut(track, earlier);
            cell.next[column] = later;
            cell.flags[column] = cell.flags[column] & !JOINED | if joined { JOINED } else { 0 };
        }
        if later != NONE {
            let (cell, column) = self.cell_mut(track, later);
            cell.previous[column] = earlier;
        }
    }

    /// Adds a sample that follows on from the newest, which is moving and whose tick `suits`, if `bucket` holds only a
    /// sample that is no longer needed. Gives false, and adds nothing, if any of that is not so. `reusable_before`
    /// remembers `oldest_needed`.
    #[inline(always)]
    pub fn append(
        &mut self,
        track: usize,
        [current, newest, bucket]: [u8; 3],
        suits: impl Fn(f64) -> bool,
        reusable_before: &mut f64,
        sample: Sample,
        state: &[u8],
    ) -> bool {
        let (positions, column) =
            ([newest, bucket].map(|bucket| self.position(track / COLUMNS, bucket)), track % COLUMNS);
        let Ok([mut last, mut cell]) = self.cells.get_disjoint_mut(positions) else { return false };
        if !suits(last.tick[column]) {
            return false;
        }
        if cell.tick[column] >= *reusable_before {
            *reusable_before = self.oldest_needed(track, current);
            match self.cells.get_disjoint_mut(positions) {
                Ok(cells) if cells[1].tick[column] < *reusable_before => [last, cell] = cells,
                _ => return false,
            }
        }
        if sample.tick <= last.tick[column]
            || sample.teleports != last.teleports[column]
            || last.flags[column] & RESTING != 0
        {
            return false;
        }
        (last.next[column], last.flags[column]) = (bucket, last.flags[column] | JOINED);
        (cell.tick[column], cell.teleports[column], cell.flags[column]) = (sample.tick, sample.teleports, sample.flags);
        (cell.next[column], cell.previous[column]) = (NONE, newest);
        write_column(&mut self.words[positions[1] * self.width..], column, state);
        true
    }

    /// Panics unless a track's samples lead from `current` to `newest`, in order of tick and linked both ways.
    pub fn validate(&self, track: usize, current: u8, newest: u8) {
        let (mut bucket, mut sample) = (current, self.sample(track, current));
        while sample.next != NONE {
            let later = self.sample(track, sample.next);
            assert!(later.tick > sample.tick && later.previous == bucket);
            (bucket, sample) = (sample.next, later);
        }
        assert_eq!(bucket, newest);
    }

    fn same_state(&self, track: usize, a: u8, b: u8) -> bool {
        let (block, column) = (track / COLUMNS, track % COLUMNS);
        self.words(block, a).iter().zip(self.words(block, b)).all(|(a, b)| a.0[column] == b.0[column])
    }

    /// The tick of the oldest sample that a track needs: two before the one in `current`, to tell a trend by.
    #[cold]
    pub fn oldest_needed(&self, track: usize, current: u8) -> f64 {
        let back = |sample: Sample| if sample.previous == NONE { sample } else { self.sample(track, sample.previous) };
        back(back(self.sample(track, current))).tick
    }

    /// A bucket that a track no longer needs, `preferred` if possible.
    pub fn vacant_bucket(&mut self, track: usize, current: u8, preferred: u8) -> u8 {
        let oldest = self.oldest_needed(track, current);
        let is_vacant = |bucket: u8| self.cell(track / COLUMNS, bucket).tick[track % COLUMNS] < oldest;
        if is_vacant(preferred) {
            return preferred;
        }
        // The bucket before the preferred one is the last that later snapshots will want.
        let vacant = (0..preferred).rev().chain((preferred..self.buckets).rev()).find(|&bucket| is_vacant(bucket));
        vacant.unwrap_or_else(|| self.thin(track, current))
    }

    /// Frees the bucket of the waiting sample that will be missed least, and gives it.
    #[cold]
    fn thin(&mut self, track: usize, current: u8) -> u8 {
        let mut earlier = self.sample(track, self.sample(track, current).next);
        let (mut victim, mut least) = (earlier.next, (true, f64::INFINITY));
        let mut sample = self.sample(track, earlier.next);
        while sample.next != NONE {
            let later = self.sample(track, sample.next);
            let loss = (!earlier.is(JOINED) || !sample.is(JOINED), later.tick - earlier.tick);
            if loss < least {
                (victim, least) = (earlier.next, loss);
            }
            (earlier, sample) = (sample, later);
        }
        let Sample { previous, next, flags, .. } = self.sample(track, victim);
        self.add_flags(track, next, flags & TELEPORTED);
        self.link(track, previous, next);
        self.thinned += 1;
        victim
    }
}

#[inline(always)]
fn write_words(words: &mut [Word], column: usize, values: &[[u8; 4]]) {
    for i in 0..values.len() {
        words[i].0[column] = u32::from_le_bytes(values[i]);
    }
}

#[inline(always)]
pub fn write_column(words: &mut [Word], column: usize, state: &[u8]) {
    let (whole, rest) = state.as_chunks();
    let count = whole.len();
    let words_of_whole = &mut words[..count];
    if (4..=16).contains(&count) {
        // Four words at a time need no loop. The last four may overlap those before.
        write_words(&mut words_of_whole[count - 4..], column, &whole[count - 4..]);
        for first in [0, 4, 8] {
            if first + 4 < count {
                write_words(&mut words_of_whole[first..first + 4], column, &whole[first..first + 4]);
            }
        }
    } else {
        write_words(words_of_whole, column, whole);
    }
    if !rest.is_empty() {
        words[whole.len()].0[column] = rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    }
}

#[inline]
pub fn read_column(words: &[Word], column: usize, state: &mut [u8]) {
    let (whole, rest) = state.as_chunks_mut();
    for (bytes, word) in whole.iter_mut().zip(words) {
        *bytes = word.0[column].to_le_bytes();
    }
    if !rest.is_empty() {
        rest.copy_from_slice(&words[whole.len()].0[column].to_le_bytes()[..rest.len()]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_of_any_size_is_read_as_written_and_touches_nothing_else() {
        for size in 1..=80usize {
            let (state, mut read) = ((1..=size as u8).collect::<Vec<_>>(), vec![0; size]);
            let mut words = vec![Word::default(); size.div_ceil(4) + 1];
            write_column(&mut words, 3, &state);
            read_column(&words, 3, &mut read);
            assert_eq!(read, state);
            assert_eq!(words.iter().flat_map(|word| word.0).filter(|&bits| bits != 0).count(), size.div_ceil(4));
        }
    }
}
