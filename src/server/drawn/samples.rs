//! The records of one entity that one client was sent, packed. There is such a list for each entity in each view, so
//! these are much of a large server's memory.
//!
//! The bytes begin with the newest sample's lanes. An entry for each sample follows, of about 9 bytes:
//!
//! | Bytes | Hold |
//! | --- | --- |
//! | 1 | Flags |
//! | 1 | The low bits of its packet's sequence number |
//! | 1, or 9 | The ticks since the sample before |
//! | 0, or 5 | Its kind, unless it is the usual delta |
//! | 0, or 1 | Its count of teleports |
//! | 2 to 34 for each group | The sizes of the lanes' changes since the sample before, and then those |
//! | 0, 4 or 8 | Its lateness for playback; and for dead reckoning, if that is its mode |

use crate::cpu::prefetch;
use crate::memory::{ask, drop_if_oversized, note_shortage};
use crate::snapshot::{GROUP_LANES, Group, Mode};

const FATE: u8 = 3;
const MODE_SHIFT: u8 = 2;
const RESTING: u8 = 1 << 4;
const HAS_KIND: u8 = 1 << 5;
const HAS_TELEPORTS: u8 = 1 << 6;
const IS_LATE: u8 = 1 << 7;
/// In place of a step of ticks that does not fit a byte, which then follows.
const LONG_STEP: u8 = u8::MAX;
const KIND_BYTES: usize = 5;
const USUAL_KIND: SentKind = SentKind::Delta { woke_intervals: 1 };
/// The bytes of a lane's change, by its two bits among the sizes; and those of the four lanes in a byte of sizes.
const LANE_BYTES: [usize; 4] = [0, 1, 2, 4];
const FOUR_LANES_BYTES: [u8; 256] = {
    let (mut table, mut sizes) = ([0; 256], 1);
    while sizes < 256 {
        table[sizes] = table[sizes >> 2] + LANE_BYTES[sizes & 3] as u8;
        sizes += 1;
    }
    table
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SentKind {
    Full {
        /// In ticks before the record's.
        teleport_age: u32,
    },
    FollowUp,
    Delta {
        woke_intervals: u32,
    },
    /// If it `is_whole`, it has the entity's spawn too.
    Leave {
        has_last: bool,
        is_whole: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    InFlight,
    Lost,
    Arrived,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub tick: i64,
    pub kind: SentKind,
    pub fate: Fate,
    /// How far playback and dead reckoning were past its tick when it came, if it was late for them.
    pub lateness: [Option<f32>; 2],
    pub mode: Mode,
    pub teleports: u8,
    pub resting: bool,
}

/// Where one sample's parts are among the bytes.
#[derive(Clone, Copy)]
pub struct Entry {
    pub tick: i64,
    flags: u8,
    start: usize,
    kind: usize,
    lanes: usize,
    end: usize,
}

/// The room that each list of one kind is given. They all grow together, and then seldom again. A list that is longer than
/// expected grows alone, so that one entity's stall does not cost memory for all.
#[derive(Clone, Copy, Default)]
pub struct Width {
    bytes: usize,
    /// The most samples that a list is expected to hold.
    pub samples: usize,
    /// Some lists have yet to be given the latest room.
    pub has_grown: bool,
}

#[derive(Default)]
pub struct Samples {
    bytes: Vec<u8>,
    first_tick: i64,
    last_tick: i64,
    /// The bytes at the end whose entries are in flight.
    in_flight: u32,
    groups: u16,
    len: u8,
    /// The last sample to be settled did not arrive.
    has_lost_last: bool,
}

impl SentKind {
    pub fn tells_of_birth(self) -> bool {
        matches!(self, Self::Full { .. } | Self::Leave { is_whole: true, .. })
    }

    fn pack(self) -> (u8, u32) {
        match self {
            Self::Full { teleport_age } => (0, teleport_age),
            Self::FollowUp => (1, 0),
            Self::Delta { woke_intervals } => (2, woke_intervals),
            Self::Leave { has_last, is_whole } => (3, u32::from(has_last) | u32::from(is_whole) << 1),
        }
    }

    fn unpack(tag: u8, value: u32) -> Self {
        match tag {
            0 => Self::Full { teleport_age: value },
            1 => Self::FollowUp,
            2 => Self::Delta { woke_intervals: value },
            _ => Self::Leave { has_last: value & 1 != 0, is_whole: value & 2 != 0 },
        }
    }
}

impl Entry {
    #[inline]
    pub fn fate(&self) -> Fate {
        [Fate::InFlight, Fate::Lost, Fate::Arrived, Fate::Arrived][usize::from(self.flags & FATE)]
    }
}

#[inline]
fn mode_in(flags: u8) -> Mode {
    Mode::ALL[usize::from(flags >> MODE_SHIFT) & 3]
}

/// How many of a late sample's two latenesses can matter, and so are kept.
#[inline]
fn lateness_count(flags: u8) -> usize {
    1 + usize::from(mode_in(flags) == Mode::Reckoned)
}

#[inline]
fn array<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    *bytes[at..].first_chunk().expect("an entry is whole")
}

impl Samples {
    pub fn len(&self) -> usize {
        self.len.into()
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn first_tick(&self) -> i64 {
        self.first_tick
    }

    pub fn last_tick(&self) -> i64 {
        self.last_tick
    }

    pub fn has_any_in_flight(&self) -> bool {
        self.in_flight > 0
    }

    pub fn prefetch(&self) {
        prefetch(&self.bytes[..]);
    }

    /// Those that are in flight stay so for good.
    pub fn stop_settling(&mut self) {
        self.in_flight = 0;
    }

    /// Empties it, for samples with so many groups of lanes.
    pub fn reset(&mut self, groups: usize) {
        self.bytes.clear();
        (self.len, self.in_flight, self.groups, self.has_lost_last) = (0, 0, groups as u16, false);
    }

    /// The bytes of one sample's lanes, unpacked.
    #[inline]
    fn row(&self) -> usize {
        usize::from(self.groups) * size_of::<Group>()
    }

    /// The entry at `start`, with the tick that it has if the one before it has `previous`.
    #[inline]
    fn entry(&self, start: usize, previous: i64) -> Entry {
        let [flags, _, step] = array(&self.bytes, start);
        let (step, kind) = match step {
            LONG_STEP => (i64::from_le_bytes(array(&self.bytes, start + 3)), start + 11),
            _ => (step.into(), start + 3),
        };
        let has = |flag: u8| usize::from(flags & flag != 0);
        let lanes = kind + KIND_BYTES * has(HAS_KIND) + has(HAS_TELEPORTS);
        let end = (0..self.groups).fold(lanes, |at, _| {
            let [low, high] = array(&self.bytes, at);
            at + 2 + usize::from(FOUR_LANES_BYTES[usize::from(low)] + FOUR_LANES_BYTES[usize::from(high)])
        });
        Entry {
            tick: previous + step,
            flags,
            start,
            kind,
            lanes,
            end: if flags & IS_LATE == 0 { end } else { end + 4 * lateness_count(flags) },
        }
    }

    /// The oldest first.
    #[inline]
    pub fn entries(&self) -> impl Iterator<Item = Entry> + Clone {
        let first = (self.len > 0).then(|| Entry { tick: self.first_tick, ..self.entry(self.row(), 0) });
        std::iter::successors(first, |last| (last.end < self.bytes.len()).then(|| self.entry(last.end, last.tick)))
    }

    #[inline]
    fn kind(&self, entry: &Entry) -> SentKind {
        match entry.flags & HAS_KIND {
            0 => USUAL_KIND,
            _ => SentKind::unpack(self.bytes[entry.kind], u32::from_le_bytes(array(&self.bytes, entry.kind + 1))),
        }
    }

    #[inline]
    pub fn sample(&self, entry: &Entry) -> Sample {
        let count = if entry.flags & IS_LATE == 0 { 0 } else { lateness_count(entry.flags) };
        let late = |line: usize| {
            let ticks = (line < count).then(|| f32::from_le_bytes(array(&self.bytes, entry.end - 4 * (count - line))));
            ticks.filter(|ticks| !ticks.is_nan())
        };
        Sample {
            tick: entry.tick,
            kind: self.kind(entry),
            fate: entry.fate(),
            lateness: [late(0), late(1)],
            mode: mode_in(entry.flags),
            teleports: if entry.flags & HAS_TELEPORTS == 0 { 0 } else { self.bytes[entry.lanes - 1] },
            resting: entry.flags & RESTING != 0,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Sample> + Clone {
        self.entries().map(|entry| self.sample(&entry))
    }

    /// Writes the lanes that came before the oldest sample, by undoing every change.
    pub fn rewind_lanes(&self, lanes: &mut [Group]) {
        let (lanes, (newest, _)) = (lanes.as_flattened_mut(), self.bytes[..self.row()].as_chunks());
        lanes.iter_mut().zip(newest).for_each(|(lane, &bytes)| *lane = i32::from_ne_bytes(bytes));
        for entry in self.entries() {
            self.each_change(&entry, |lane, change| lanes[lane] = lanes[lane].wrapping_sub(change));
        }
    }

    /// Turns `lanes` from those before an entry into its own.
    #[inline]
    pub fn advance_lanes(&self, entry: &Entry, lanes: &mut [Group]) {
        let lanes = lanes.as_flattened_mut();
        self.each_change(entry, |lane, change| lanes[lane] = lanes[lane].wrapping_add(change));
    }

    /// Whether an entry only says again that the entity rests where the one before had it. The last group may be
    /// filled up with private lanes, so only the first `public_lanes` count.
    pub fn repeats_rest(&self, entry: &Entry, public_lanes: usize) -> bool {
        let mut is_repeat = entry.flags & RESTING != 0;
        self.each_change(entry, |lane, _| is_repeat &= lane >= public_lanes);
        is_repeat
    }

    /// Gives `add` each lane that an entry has changed, and by how much.
    #[inline]
    fn each_change(&self, entry: &Entry, mut add: impl FnMut(usize, i32)) {
        let mut at = entry.lanes;
        for group in 0..usize::from(self.groups) {
            let mut sizes = u16::from_le_bytes(array(&self.bytes, at));
            at += 2;
            while sizes != 0 {
                let lane = sizes.trailing_zeros() as usize / 2;
                let size = LANE_BYTES[usize::from(sizes >> (2 * lane)) & 3];
                let change = match size {
                    1 => (self.bytes[at] as i8).into(),
                    2 => i16::from_le_bytes(array(&self.bytes, at)).into(),
                    _ => i32::from_le_bytes(array(&self.bytes, at)),
                };
                add(group * GROUP_LANES + lane, change);
                (at, sizes) = (at + size, sizes & !(3 << (2 * lane)));
            }
        }
    }

    /// Makes room for `total` bytes, and for all of its `width`. A refusal ends the attempt.
    #[inline]
    fn need(&mut self, total: usize, width: &mut Width) -> bool {
        if total > width.bytes && self.len() <= width.samples {
            // A list that is most of the way there shows what a full one takes.
            let is_telling = 3 * self.len() > 2 * width.samples;
            let full = if is_telling { self.row() + (total - self.row()) * width.samples / self.len() } else { 0 };
            (width.bytes, width.has_grown) = (full.max(total + total / 8), true);
        }
        let is_granted = total.max(width.bytes) <= self.bytes.capacity() || {
            let room = if total > width.bytes { total + total / 4 } else { width.bytes };
            ask(|| self.bytes.try_reserve_exact(room - self.bytes.len()))
        };
        if !is_granted {
            note_shortage();
        }
        is_granted
    }

    /// Call on an empty list that is to be of this `width`, and may have been of a much wider one.
    pub fn narrow(&mut self, width: &Width) {
        drop_if_oversized(&mut self.bytes, width.bytes);
    }

    /// Gives a list that has ever been used all of its `width`.
    pub fn widen(&mut self, width: &mut Width) {
        if self.bytes.capacity() > 0 {
            self.need(0, width);
        }
    }

    /// The bytes that `push` needs of its `room`.
    pub fn most_entry_bytes(&self) -> usize {
        12 + KIND_BYTES + 2 * usize::from(self.groups) + self.row()
    }

    /// Adds a sample that is in flight, if there is memory. Any lanes that are missing are 0.
    pub fn push(&mut self, sample: &Sample, sequence: i64, lanes: &[Group], room: &mut [u8], width: &mut Width) {
        let (row, is_first) = (self.row(), self.is_empty());
        if is_first {
            if !self.need(row, width) {
                return;
            }
            self.bytes.clear();
            self.bytes.resize(row, 0);
            (self.first_tick, self.last_tick) = (sample.tick, sample.tick);
        }
        let mut length = self.write_head(sample, sequence, room);
        for (group, newest) in self.bytes[..row].chunks_exact_mut(size_of::<Group>()).enumerate() {
            let (sizes_at, mut sizes) = (length, 0u16);
            length += 2;
            let values = lanes.get(group).copied().unwrap_or_default();
            for (lane, (old, value)) in newest.as_chunks_mut().0.iter_mut().zip(values).enumerate() {
                let change = value.wrapping_sub(i32::from_ne_bytes(std::mem::replace(old, value.to_ne_bytes())));
                if change != 0 && !is_first {
                    let size =
                        1 + usize::from(i8::try_from(change).is_err()) + usize::from(i16::try_from(change).is_err());
                    room[length..][..4].copy_from_slice(&change.to_le_bytes());
                    (length, sizes) = (length + LANE_BYTES[size], sizes | (size as u16) << (2 * lane));
                }
            }
            room[sizes_at..][..2].copy_from_slice(&sizes.to_le_bytes());
        }
        // The newest lanes are wrong after a refusal, but the client is then dropped.
        if self.need(self.bytes.len() + length, width) {
            self.bytes.extend_from_slice(&room[..length]);
            (self.len, self.last_tick, self.in_flight) = (self.len + 1, sample.tick, self.in_flight + length as u32);
        }
    }

    /// Writes what comes before an entry's lanes, and gives its length.
    #[inline]
    fn write_head(&self, sample: &Sample, sequence: i64, room: &mut [u8]) -> usize {
        let mut flags = (sample.mode as u8) << MODE_SHIFT | if sample.resting { RESTING } else { 0 };
        let (step, mut length) = (sample.tick - self.last_tick, 3);
        let short_step = u8::try_from(step).unwrap_or(LONG_STEP);
        let mut append = |bytes: &[u8]| {
            room[length..][..bytes.len()].copy_from_slice(bytes);
            length += bytes.len();
        };
        if short_step == LONG_STEP {
            append(&step.to_le_bytes());
        }
        if sample.kind != USUAL_KIND {
            let (tag, value) = sample.kind.pack();
            append(&[tag]);
            append(&value.to_le_bytes());
            flags |= HAS_KIND;
        }
        if sample.teleports != 0 {
            append(&[sample.teleports]);
            flags |= HAS_TELEPORTS;
        }
        room[..3].copy_from_slice(&[flags, sequence as u8, short_step]);
        length
    }

    /// Forgets the samples before this one, which has `index` before it.
    pub fn drop_before(&mut self, index: usize, first: Entry) {
        self.bytes.drain(self.row()..first.start);
        (self.len, self.first_tick) = (self.len - index as u8, first.tick);
        self.in_flight = self.in_flight.min((self.bytes.len() - self.row()) as u32);
    }

    /// The low bits of the sequence number of the oldest sample that is in flight.
    #[inline]
    pub fn next_in_flight(&self) -> Option<u8> {
        self.has_any_in_flight().then(|| self.bytes[self.bytes.len() - self.in_flight as usize + 1])
    }

    /// Gives that sample its fate. `late_for` has the moments that had been drawn when it came. Gives its tick if it was late.
    #[inline]
    pub fn settle_next(
        &mut self,
        has_arrived: bool,
        late_for: Option<[Option<f64>; 2]>,
        width: &mut Width,
    ) -> Option<i64> {
        let entry = self.entry(self.bytes.len() - self.in_flight as usize, 0);
        self.has_lost_last = !has_arrived || (self.has_lost_last && self.kind(&entry) == SentKind::FollowUp);
        self.bytes[entry.start] |= if self.has_lost_last { Fate::Lost } else { Fate::Arrived } as u8;
        self.in_flight -= (entry.end - entry.start) as u32;
        self.note_lateness(entry, late_for?, width)
    }

    fn note_lateness(&mut self, entry: Entry, moments: [Option<f64>; 2], width: &mut Width) -> Option<i64> {
        let count = lateness_count(entry.flags);
        moments[..count].iter().any(Option::is_some).then_some(())?;
        let tick = self.entries().find(|each| each.start == entry.start)?.tick;
        let lateness =
            moments.map(|moment| moment.map_or(f32::NAN, |moment| (moment - tick as f64) as f32).to_le_bytes());
        self.need(self.bytes.len() + 4 * count, width).then_some(())?;
        self.bytes.extend_from_slice(lateness[..count].as_flattened());
        self.bytes[entry.end..].rotate_right(4 * count);
        self.bytes[entry.start] |= IS_LATE;
        Some(tick)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::VecDeque;

    fn sample() -> impl Strategy<Value = Sample> {
        let kind =
            prop_oneof![Just(USUAL_KIND), (0..4u8, 0..4u32).prop_map(|(tag, value)| SentKind::unpack(tag, value))];
        let tick = prop_oneof![0..300i64, -(1i64 << 47)..1 << 47];
        (tick, kind, 0..4usize, 0..3u8, any::<bool>()).prop_map(|(tick, kind, mode, teleports, resting)| Sample {
            tick,
            kind,
            fate: Fate::InFlight,
            lateness: [None; 2],
            mode: Mode::ALL[mode],
            teleports,
            resting,
        })
    }

    fn lanes() -> impl Strategy<Value = [Group; 2]> {
        prop::array::uniform2(prop::array::uniform8(prop_oneof![Just(0), -200..200, -40_000..40_000, any::<i32>()]))
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(100))]

        #[test]
        fn what_is_packed_comes_back(steps in prop::collection::vec((sample(), lanes(), 0..6, any::<bool>()), 1..40)) {
            let (mut samples, mut model, mut room) = (Samples::default(), VecDeque::new(), [0; 100]);
            samples.reset(2);
            for (sample, lanes, action, is_late) in steps {
                samples.push(&sample, 0, &lanes, &mut room[..samples.most_entry_bytes()], &mut Width::default());
                model.push_back((sample, lanes));
                if action == 0 && model.len() > 2 {
                    let third = samples.entries().nth(2).unwrap();
                    samples.drop_before(2, third);
                    model.drain(..2);
                } else if action > 2 && let Some((next, _)) = model.iter_mut().find(|each| each.0.fate == Fate::InFlight) {
                    let late_tick = samples.settle_next(true, is_late.then_some([1.5, 2.5].map(|late| Some(next.tick as f64 + late))), &mut Width::default());
                    prop_assert_eq!(late_tick, is_late.then_some(next.tick));
                    (next.fate, next.lateness) = (Fate::Arrived, [is_late.then_some(1.5), (is_late && next.mode == Mode::Reckoned).then_some(2.5)]);
                }
                let mut lanes = [Group::default(); 2];
                samples.rewind_lanes(&mut lanes);
                let unpacked = samples.entries().map(|entry| {
                    samples.advance_lanes(&entry, &mut lanes);
                    (samples.sample(&entry), lanes)
                });
                prop_assert_eq!(&unpacked.collect::<VecDeque<_>>(), &model);
            }
        }
    }
}
