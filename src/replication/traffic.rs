//! Where one connection's bytes went.

use super::manifest::{EntityType, Manifest};
use crate::error::Result;
use crate::schema::Scope;
use crate::wire::residual::COST_PARTS;

#[derive(Clone, Copy, Default)]
pub struct Flow {
    pub packets: u64,
    pub bytes: u64,
}

impl Flow {
    pub fn count(&mut self, bytes: usize) {
        self.packets += 1;
        self.bytes += bytes as u64;
    }
}

pub struct Traffic {
    pub sent: Flow,
    pub received: Flow,
    /// Packets that were older than one already taken, or repeats.
    pub late: u64,
    /// Whole records, heads included, by type.
    record_bits: Vec<u64>,
    /// For every lane of every type, in `COST_PARTS`.
    lane_costs: Vec<u64>,
}

impl Traffic {
    pub fn new(manifest: &Manifest) -> Self {
        let (record_bits, lane_costs) = (vec![0; manifest.types.len()], vec![0; manifest.total_lanes()]);
        Self { sent: Flow::default(), received: Flow::default(), late: 0, record_bits, lane_costs }
    }

    #[inline]
    pub fn count_record(&mut self, entity_type: &EntityType, bits: usize, costs: &[u16]) {
        self.record_bits[entity_type.index] += bits as u64;
        let totals = &mut self.lane_costs[entity_type.first_lane..];
        totals.iter_mut().zip(costs).for_each(|(total, &cost)| *total += u64::from(cost));
    }

    /// The bytes of one field, or with `None` of the type's whole records.
    pub fn entity_bytes(&self, entity_type: &EntityType, field: Option<usize>) -> Result<f64> {
        let Some(field) = field else { return Ok(self.record_bits[entity_type.index] as f64 / 8.0) };
        let fields = entity_type.schema.fields().len();
        ensure!(field < fields, NotFound, "field is {field}, and '{}' has {fields} fields", entity_type.name());
        let lanes = entity_type.layout(Scope::Owner).lanes.iter().zip(&self.lane_costs[entity_type.first_lane..]);
        let cost: u64 = lanes.filter(|(lane, _)| lane.field == field).map(|(_, cost)| cost).sum();
        Ok(cost as f64 / (8 * COST_PARTS) as f64)
    }
}
