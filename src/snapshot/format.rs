//! What the two ends of the codec must agree on.

use super::delta::{Cadence, Group, Layout};
use crate::error::Result;
use crate::schema::{Schema, Scope};
use crate::wire::bits::{BitReader, BitWriter, bit_length};
use std::sync::Arc;

/// How far ahead of its baseline an entity's motion is predicted.
const TREND_S: f64 = 1.0;
/// The round trip that a baseline has room for before it grows.
const USUAL_ROUND_TRIP_S: f64 = 0.25;

/// Finds a layout with less arithmetic than its type and audience do. The default finds none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct LayoutIndex(u32);

impl LayoutIndex {
    pub fn of(entity_type: usize, audience: Scope) -> Self {
        Self((entity_type * Scope::AUDIENCES.len() + audience as usize) as u32)
    }
}

impl Default for LayoutIndex {
    fn default() -> Self {
        Self(u32::MAX)
    }
}

/// Every type's layouts, and the codec's limits.
#[derive(Clone)]
pub struct Format {
    /// For each type: the lanes that each audience receives.
    layouts: Vec<[Layout; 3]>,
    /// Ticks from one snapshot to the next.
    pub(super) send_interval: i64,
    pub(super) max_slots: usize,
    /// The room in a packet for the lanes of one record, and the longest parcel of a type that can outgrow that.
    pub(super) max_lane_bits: usize,
    pub(super) max_parcel_bytes: usize,
    /// A baseline that is older than this is no guide to an entity's motion.
    pub(super) trend_ticks: u32,
    usual_records_in_flight: usize,
    /// The groups of lanes in the widest type, and in all types together.
    pub(super) most_groups: usize,
    pub(super) total_groups: usize,
    /// The most groups in one packet's records, where its length does not bound those.
    pub(super) max_packet_groups: usize,
    /// Full records tell each life's generation.
    pub has_generations: bool,
}

impl Format {
    pub fn new(tick_rate: f64, send_interval: i64, max_slots: usize, max_lane_bytes: usize) -> Self {
        let ticks = |seconds: f64| ((seconds * tick_rate).round() as i64).max(send_interval);
        Self {
            layouts: Vec::new(),
            send_interval,
            max_slots,
            max_lane_bits: 8 * max_lane_bytes,
            max_parcel_bytes: 0,
            trend_ticks: ticks(TREND_S) as u32,
            usual_records_in_flight: (ticks(USUAL_ROUND_TRIP_S) / send_interval) as usize + 2,
            most_groups: 0,
            total_groups: 0,
            max_packet_groups: usize::MAX,
            has_generations: false,
        }
    }

    /// For a reader that gets every packet, of any length, before the next is written. Rests are counted in ticks.
    pub fn lossless(tick_rate: f64, max_slots: usize, max_packet_groups: usize) -> Self {
        let usual = Self::new(tick_rate, 1, max_slots, usize::MAX / 8);
        Self { usual_records_in_flight: 1, max_packet_groups, has_generations: true, ..usual }
    }

    pub fn type_count(&self) -> usize {
        self.layouts.len()
    }

    /// The most bytes that the lanes of one record of this schema can take, while its strings and lists are empty.
    pub fn max_lane_bytes(schema: &Arc<Schema>) -> usize {
        Layout::new(schema.clone(), Scope::Owner, 0, 0, Cadence::default()).max_bits(Some(schema.neutral())).div_ceil(8)
    }

    /// Types are numbered in the order that they are added.
    pub fn add_type(&mut self, schema: &Arc<Schema>) {
        let cadence =
            Cadence { interval: self.send_interval as u32, usual_records_in_flight: self.usual_records_in_flight };
        let layout = |audience| {
            Layout::new(schema.clone(), audience, self.layouts.len(), self.total_groups, cadence)
                .within(self.max_lane_bits)
        };
        let [everyone, team, owner] = Scope::AUDIENCES.map(layout);
        self.most_groups = self.most_groups.max(owner.groups());
        self.total_groups += owner.groups();
        if owner.can_outgrow() {
            self.max_parcel_bytes = self.max_parcel_bytes.max(owner.max_parcel_bytes());
        }
        self.layouts.push([everyone, team, owner]);
    }

    /// Whether any type's strings and lists can be too long for a record.
    pub fn has_parcels(&self) -> bool {
        self.max_parcel_bytes > 0
    }

    #[inline]
    pub fn layout(&self, entity_type: usize, audience: Scope) -> &Layout {
        &self.layouts[entity_type][audience as usize]
    }

    #[inline]
    pub(super) fn layout_at(&self, index: LayoutIndex) -> Option<&Layout> {
        self.layouts.as_flattened().get(index.0 as usize)
    }

    /// A buffer that fits the lanes of any type.
    pub fn room_for_lanes(&self) -> Vec<Group> {
        vec![Group::default(); self.most_groups]
    }

    pub(super) fn has_team_fields(&self, entity_type: usize) -> bool {
        self.layout(entity_type, Scope::Team).schema().has_fields_for(Scope::Team)
    }

    fn type_bits(&self) -> u32 {
        bit_length(self.layouts.len().saturating_sub(1) as u64)
    }

    pub(super) fn write_type(&self, writer: &mut BitWriter, entity_type: usize) {
        writer.bits(entity_type as u64, self.type_bits());
    }

    pub(super) fn read_type(&self, reader: &mut BitReader) -> Result<usize> {
        let entity_type = reader.bits(self.type_bits())? as usize;
        ensure!(
            entity_type < self.layouts.len(),
            BadPacket,
            "the packet names type {entity_type}, which is not declared"
        );
        Ok(entity_type)
    }
}
