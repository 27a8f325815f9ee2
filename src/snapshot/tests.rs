//! The writer against the reader, over a link that loses what it is told to.

use super::*;
use crate::error::Result;
use crate::schema::Scope;
use crate::testing::{floats, seeded};
use crate::wire::FIRST_SEQUENCE;
use crate::wire::bits::{BitReader, BitWriter};
use proptest::prelude::*;

/// Both ends of the codec, for one entity in slot 3.
struct Codec {
    format: Format,
    workspace: Workspace,
    baseline: Baseline,
    reader: RecordReader,
    /// Whether each packet so far arrived.
    arrived: Vec<bool>,
    follows_up: bool,
    /// The reader has the last record.
    took_last: bool,
}

const SLOT: usize = 3;
const CODERS: [Coder; 2] = [Coder::Fast, Coder::Compact];

impl Codec {
    fn new(coder: Coder, lanes: usize) -> Self {
        let (mut format, mut baseline) = (Format::new(60.0, 3, 8, 1000), Baseline::default());
        format.add_type(&floats(lanes));
        baseline.reset(format.layout(0, Scope::Everyone));
        let (workspace, mut reader) = (Workspace::new(&format, coder), RecordReader::new(&format));
        reader.set_coder(coder);
        Self { format, workspace, baseline, reader, arrived: Vec::new(), follows_up: false, took_last: false }
    }

    /// The sequence number, base and tick of the next packet, when `in_flight` before it are unacknowledged.
    fn next_packet(&self, in_flight: usize) -> (i64, i64, i64) {
        let sent = self.arrived.len();
        let acknowledged = self.arrived[..sent.saturating_sub(in_flight)].iter().rposition(|&arrived| arrived);
        (FIRST_SEQUENCE + sent as i64, FIRST_SEQUENCE + acknowledged.map_or(-1, |index| index as i64), 3 * sent as i64)
    }

    fn write(
        &mut self,
        lanes: &[Group],
        in_flight: usize,
        limit: usize,
    ) -> (Vec<u8>, std::result::Result<u32, NoRoom>) {
        let ((sequence, base, tick), layout) = (self.next_packet(in_flight), self.format.layout(0, Scope::Everyone));
        self.baseline.settle(layout, base, |low| self.arrived[low.wrapping_sub(FIRST_SEQUENCE as u32) as usize]);
        let mut bytes = vec![0; 400];
        let mut writer = BitWriter::new(&mut bytes);
        let mut records = RecordWriter::new(&mut writer, &self.format, &mut self.workspace, sequence, tick, limit);
        let bits = if self.baseline.is_set() {
            records.write_delta(SLOT, layout, &mut self.baseline, lanes, false, || 0)
        } else if self.follows_up
            && let Some(bits) = records.write_follow_up(SLOT, layout, &mut self.baseline, lanes, false)
        {
            bits
        } else {
            let identity = Identity { id: 77, ..Identity::default() };
            records.write_full(
                SLOT,
                layout,
                &mut self.baseline,
                FullState { identity, lanes, resting: false, teleport_tick: 0 },
            )
        };
        records.finish(true);
        let length = writer.finish().unwrap();
        (bytes[..length].to_vec(), bits)
    }

    /// The lanes of the packet's record, if it has one.
    fn read(&mut self, bytes: &[u8], in_flight: usize) -> Result<Option<Vec<Group>>> {
        let ((sequence, base, tick), mut read) = (self.next_packet(in_flight), None);
        assert!(self.reader.decode(&mut BitReader::new(bytes), &self.format, sequence, base, tick)?);
        self.reader.commit(&self.format, |slot, record| match (slot, record) {
            (SLOT, Record::Delta(Delta { lanes, .. }) | Record::Full { state: FullState { lanes, .. }, .. }) => {
                read = Some(lanes.to_vec())
            }
            _ => panic!("no such record was written"),
        });
        Ok(read)
    }

    /// Sends a record, and gives the bits that it took.
    fn send(&mut self, lanes: &[Group], in_flight: usize, arrives: bool) -> u32 {
        let (bytes, bits) = self.write(lanes, in_flight, usize::MAX);
        if arrives {
            let follows = self.baseline.latest().next().is_some_and(|record| record.stamp.follows);
            let is_void = follows && !self.took_last;
            assert_eq!(self.read(&bytes, in_flight).unwrap().as_deref(), (!is_void).then_some(lanes));
            self.took_last = !is_void;
        } else {
            self.took_last = false;
        }
        self.arrived.push(arrives);
        bits.unwrap()
    }
}

fn groups(values: &[i32]) -> Vec<Group> {
    values.chunks(8).map(|chunk| std::array::from_fn(|lane| chunk.get(lane).copied().unwrap_or(0))).collect()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn every_record_that_arrives_with_those_that_it_follows_is_read_as_written(
        coder in prop::sample::select(&CODERS),
        lanes in 2..20usize,
        in_flight in 0..12usize,
        follows_up: bool,
        packets in prop::collection::vec((any::<[i16; 20]>(), 0..16, prop::bool::weighted(0.7)), 1..40),
    ) {
        let (mut codec, mut values) = (Codec { follows_up, ..Codec::new(coder, lanes) }, vec![0; lanes]);
        for (steps, shift, arrives) in packets {
            values.iter_mut().zip(steps).for_each(|(value, step)| *value += i32::from(step) / (1 << shift));
            codec.send(&groups(&values), in_flight, arrives);
        }
    }
}

#[test]
fn steady_motion_costs_only_its_head() {
    let mut codec = Codec::new(Coder::Fast, 3);
    let bits: Vec<_> = (0..12).map(|step| codec.send(&groups(&[300 * step, -6 * step, 5]), 0, true)).collect();
    // The head skips three slots: its lead, the step, and the calm flag.
    assert_eq!(bits[8..], [3 + 3 + 1; 4]);
}

#[test]
fn a_record_that_does_not_fit_leaves_no_trace() {
    for coder in CODERS {
        let mut codec = Codec::new(coder, 3);
        codec.send(&groups(&[1, 2, 3]), 0, true);
        let counted = |codec: &Codec| codec.workspace.usage().bytes(&codec.format, 0, None).unwrap();
        let before = counted(&codec);
        let (bytes, bits) = codec.write(&groups(&[9000, 9000, 9000]), 0, 40);
        assert!(bits.unwrap_err().0 > 40);
        assert_eq!((codec.read(&bytes, 0).unwrap(), counted(&codec)), (None, before));
        codec.arrived.push(true);
        codec.send(&groups(&[4, 5, 6]), 0, true);
    }
}

#[test]
fn a_packet_that_is_cut_short_changes_no_baseline() {
    for coder in CODERS {
        let mut codec = Codec::new(coder, 12);
        codec.send(&groups(&[7; 12]), 0, true);
        let (bytes, _) = codec.write(&groups(&[5000; 12]), 0, usize::MAX);
        assert!(codec.read(&bytes[..bytes.len() - 2], 0).unwrap_err().message().contains("short"));
        codec.arrived.push(false);
        codec.send(&groups(&[8; 12]), 0, true);
    }
}

#[test]
fn a_delta_for_a_slot_that_has_had_no_full_record_is_refused() {
    let mut codec = Codec::new(Coder::Fast, 2);
    codec.send(&groups(&[1, 1]), 0, true);
    codec.reader = RecordReader::new(&codec.format);
    let (bytes, _) = codec.write(&groups(&[2, 2]), 0, usize::MAX);
    assert!(codec.read(&bytes, 0).unwrap_err().message().contains("it is empty"));
}

#[test]
fn the_compact_coder_spends_less_than_a_bit_on_a_lane_that_moves_between_steps() {
    let bits_a_lane = |coder| {
        let mut codec = Codec::new(coder, 8);
        let at = |step: i32| {
            groups(&[3.3, -7.1, 0.6, 11.8, 2.4, -0.3, 5.7, 40.2].map(|speed| (speed * f64::from(step)).round() as i32))
        };
        let bits: Vec<_> = (0..300).map(|step| codec.send(&at(step), 0, true)).collect();
        // Seven bits of each record are its head.
        f64::from(bits[100..].iter().sum::<u32>() - 7 * 200) / (200.0 * 8.0)
    };
    assert!(bits_a_lane(Coder::Compact) < 0.5 && bits_a_lane(Coder::Fast) > 2.0);
}

#[test]
fn the_wildest_lanes_are_read_as_written_within_their_bound() {
    for coder in CODERS {
        let mut codec = Codec::new(coder, 9);
        let most = codec.format.layout(0, Scope::Everyone).lanes[0].max;
        let bound = codec.format.layout(0, Scope::Everyone).max_bits(None) + 8 * MAX_HEAD_BYTES;
        for step in 0..600i32 {
            // Long losses and short ones, so that a trend is stretched both ways.
            let lanes: Vec<_> = (1..=9).map(|period| if step / period % 2 == 0 { most } else { -most }).collect();
            assert!(codec.send(&groups(&lanes), 1, step % 50 > 30 || step < 5) as usize <= bound);
        }
    }
}
