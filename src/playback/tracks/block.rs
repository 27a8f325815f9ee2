//! Where eight tracks are in their samples, in the form that vector instructions read.

use crate::playback::floats::{COLUMNS, Floats, Word, columns, equal_to};
use crate::playback::store::{JOINED, Store};

/// The segments of eight tracks. A mask has a bit for each.
#[derive(Clone)]
pub struct Block {
    /// The segment's ends, in the track's own time.
    pub start: [f64; COLUMNS],
    pub end: [f64; COLUMNS],
    /// `start` on the shared timeline, which is later by the track's lag.
    pub shown_start: [f64; COLUMNS],
    /// The length in ticks of a segment that moves, and infinite for one that holds.
    pub span: Word,
    pub ids: [u32; COLUMNS],
    /// The bucket of the newest sample that has been reached, or of the first if none has.
    pub current: [u8; COLUMNS],
    pub from: [u8; COLUMNS],
    pub to: [u8; COLUMNS],
    pub live: u8,
    /// Playback has reached the first sample.
    pub started: u8,
    pub hidden: u8,
    pub easing: u8,
    /// Needs looking at every frame, and not only at the end of its segment.
    pub busy: u8,
    /// The tracks whose states are in `Tracks::rows`. A change to any of the block's empties it.
    pub in_rows: u8,
}

impl Block {
    pub const VACANT: Self = Self {
        start: [0.0; COLUMNS],
        end: [f64::INFINITY; COLUMNS],
        shown_start: [0.0; COLUMNS],
        span: Word([f32::INFINITY.to_bits(); COLUMNS]),
        ids: [0; COLUMNS],
        current: [0; COLUMNS],
        from: [0; COLUMNS],
        to: [0; COLUMNS],
        live: 0,
        started: 0,
        hidden: 0,
        easing: 0,
        busy: 0,
        in_rows: 0,
    };

    #[inline]
    pub fn shown(&self) -> u8 {
        self.started & !self.hidden
    }

    pub fn occupy(&mut self, column: usize, id: u32, bucket: u8) {
        (self.ids[column], self.current[column]) = (id, bucket);
        self.live |= 1 << column;
    }

    pub fn vacate(&mut self, bit: u8) {
        for mask in [&mut self.live, &mut self.started, &mut self.hidden, &mut self.easing, &mut self.busy] {
            *mask &= !bit;
        }
    }

    /// Moves each `due` track to its next segment, if that is a plain curve. Gives the mask of those that need
    /// `Tracks::play`.
    #[inline(always)]
    pub fn step<F: Floats>(&mut self, store: &Store, block: usize, due: u8, moment: f64) -> u8 {
        if due == u8::MAX && self.step_together::<F>(store, block, moment) {
            return 0;
        }
        let mut left = 0;
        for column in columns(due) {
            let reached = self.to[column];
            let cell = store.cell(block, reached);
            if cell.flags[column] & JOINED != 0 && reached != self.from[column] {
                let (start, next) = (cell.tick[column], cell.next[column]);
                let end = store.cell(block, next).tick[column];
                if moment < end {
                    (self.current[column], self.from[column], self.to[column]) = (reached, reached, next);
                    (self.start[column], self.shown_start[column], self.end[column]) = (start, start, end);
                    self.span.0[column] = ((end - start) as f32).to_bits();
                    continue;
                }
            }
            left |= 1 << column;
        }
        left
    }

    /// `step` for a full block whose columns share their buckets.
    #[inline(always)]
    fn step_together<F: Floats>(&mut self, store: &Store, block: usize, moment: f64) -> bool {
        let (reached, cell) = (self.to[0], store.cell(block, self.to[0]));
        let joined = u64::from_le_bytes([JOINED; COLUMNS]);
        let together = self.to == [reached; COLUMNS] && cell.next == [cell.next[0]; COLUMNS];
        if !together || u64::from_le_bytes(cell.flags) & joined != joined || equal_to(self.from, reached) != 0 {
            return false;
        }
        let end = &store.cell(block, cell.next[0]).tick;
        if F::reached(moment, end) != 0 {
            return false;
        }
        (self.current, self.from, self.to) = (self.to, self.to, cell.next);
        (self.start, self.shown_start, self.end) = (cell.tick, cell.tick, *end);
        for (column, span) in self.span.0.iter_mut().enumerate() {
            *span = ((end[column] - cell.tick[column]) as f32).to_bits();
        }
        true
    }
}
