//! One entity's records between one server and one client. Each end keeps the records that are in flight, and
//! folds those that arrived into a baseline once the base passes them. The two baselines are always equal.

use crate::wire::delta::{self, Layout, Trend};

/// What a record says of itself. Counters keep their low bits, since only differences are used.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub sequence: u32,
    pub tick: u32,
    /// Coded with no baseline, so it starts a new one.
    pub full: bool,
    pub resting: bool,
}

const STAMP_BYTES: usize = 9;

impl Stamp {
    #[inline]
    fn store(&self, bytes: &mut [u8; STAMP_BYTES]) {
        bytes[..4].copy_from_slice(&self.sequence.to_ne_bytes());
        bytes[4..8].copy_from_slice(&self.tick.to_ne_bytes());
        bytes[8] = u8::from(self.full) | u8::from(self.resting) << 1;
    }

    #[inline]
    fn load(&[s0, s1, s2, s3, t0, t1, t2, t3, flags]: &[u8; STAMP_BYTES]) -> Self {
        let (sequence, tick) = (u32::from_ne_bytes([s0, s1, s2, s3]), u32::from_ne_bytes([t0, t1, t2, t3]));
        Self { sequence, tick, full: flags & 1 != 0, resting: flags & 2 != 0 }
    }

    #[inline]
    fn is_after(&self, base: i64) -> bool {
        self.sequence.wrapping_sub(base as u32) as i32 > 0
    }

    /// How many ticks to predict over for a record of `tick`. A trend older than `horizon` is no guide.
    #[inline]
    pub fn ticks_until(&self, tick: i64, horizon: u32) -> u32 {
        let ticks = (tick as u32).wrapping_sub(self.tick);
        if ticks <= horizon { ticks } else { 0 }
    }
}

/// The records in flight: a ring in which each is a stamp, then four bytes and one byte for each lane.
/// It grows as far as the window needs, and no further.
#[derive(Default)]
pub struct InFlight {
    ring: Vec<u8>,
    lanes: u32,
    /// Both in bytes.
    head: u32,
    used: u32,
}

impl InFlight {
    /// Forgets every record, and makes room for `records` of this many lanes.
    pub fn reset(&mut self, lanes: usize, records: usize) {
        (self.lanes, self.head, self.used) = (lanes as u32, 0, 0);
        let records = records.max(self.ring.len() / self.record_bytes());
        let length = records * self.record_bytes();
        self.ring.reserve_exact(length.saturating_sub(self.ring.len()));
        self.ring.resize(length, 0);
    }

    #[inline]
    fn record_bytes(&self) -> usize {
        STAMP_BYTES + 5 * self.lanes as usize
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.used == 0
    }

    #[inline]
    fn wrap(&self, offset: usize) -> usize {
        if offset >= self.ring.len() { offset - self.ring.len() } else { offset }
    }

    /// Adds a record. `values` may stop short of the lanes that the receiver cannot see.
    #[inline]
    pub fn push(&mut self, stamp: Stamp, values: &[i32], sizes: &[u8]) {
        if self.used as usize == self.ring.len() {
            self.grow();
        }
        let (at, size) = (self.wrap((self.head + self.used) as usize), self.record_bytes());
        let (head, rest) = self.ring[at..at + size].split_first_chunk_mut().expect("a record starts with its stamp");
        let (value_bytes, size_bytes) = rest.split_at_mut(4 * self.lanes as usize);
        stamp.store(head);
        let targets = value_bytes.as_chunks_mut().0.iter_mut().zip(size_bytes);
        for ((value_bytes, size_byte), (value, &size)) in targets.zip(values.iter().zip(sizes)) {
            (*value_bytes, *size_byte) = (value.to_ne_bytes(), size);
        }
        self.used += size as u32;
    }

    #[cold]
    fn grow(&mut self) {
        self.ring.rotate_left(self.head as usize);
        self.head = 0;
        self.ring.resize(self.ring.len() * 2, 0);
    }

    /// Folds the records up to `base` that `arrived` into a baseline: its `stamp` and `trends`. Returns a count for
    /// `discard`, and keeps the records until then, so a packet can be decoded before it is believed.
    #[inline]
    pub fn fold(
        &self,
        base: i64,
        arrived: impl Fn(u32) -> bool,
        layout: Layout,
        baseline: &mut Option<Stamp>,
        trends: &mut [Trend],
    ) -> u32 {
        let (size, mut folded) = (self.record_bytes(), 0);
        while folded < self.used {
            let at = self.wrap((self.head + folded) as usize);
            let (stamp, rest) = self.ring[at..at + size].split_first_chunk().expect("a record starts with its stamp");
            let stamp = Stamp::load(stamp);
            if stamp.is_after(base) {
                break;
            }
            folded += size as u32;
            if arrived(stamp.sequence) {
                let (values, sizes) = rest.split_at(4 * self.lanes as usize);
                let values = &values.as_chunks().0[..layout.lanes.len()];
                match baseline.replace(stamp) {
                    Some(before) if !stamp.full => {
                        delta::advance(
                            trends,
                            layout,
                            values,
                            sizes,
                            stamp.tick.wrapping_sub(before.tick),
                            stamp.resting,
                        );
                    }
                    _ => delta::restart(trends, layout, values),
                }
            }
        }
        folded
    }

    #[inline]
    pub fn discard(&mut self, folded: u32) {
        self.head = self.wrap((self.head + folded) as usize) as u32;
        self.used -= folded;
    }
}

#[derive(Default)]
pub struct Ledger {
    /// The newest record that both ends know to have arrived.
    pub baseline: Option<Stamp>,
    pub trends: Vec<Trend>,
    pub in_flight: InFlight,
}

impl Ledger {
    /// Starts again, as both ends do when an entity's identity changes. Keeps its memory.
    pub fn reset(&mut self, lanes: usize, records: usize) {
        self.baseline = None;
        self.trends.clear();
        self.trends.resize(lanes, Trend::default());
        self.in_flight.reset(lanes, records);
    }
}
