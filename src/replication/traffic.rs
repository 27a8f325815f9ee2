//! Where one connection's bytes went.

use super::manifest::{EntityType, Manifest};
use crate::error::Result;
use crate::schema::Scope;
use crate::wire::delta::{Draft, GROUP_LANES};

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
    /// For every lane of every type.
    lane_bits: Vec<[u64; GROUP_LANES]>,
}

impl Traffic {
    pub fn new(manifest: &Manifest) -> Self {
        let (record_bits, lane_bits) = (vec![0; manifest.types.len()], vec![[0; GROUP_LANES]; manifest.total_groups()]);
        Self { sent: Flow::default(), received: Flow::default(), late: 0, record_bits, lane_bits }
    }

    #[inline(always)]
    pub fn count_record(&mut self, entity_type: &EntityType, bits: u32, drafts: &[Draft]) {
        self.record_bits[entity_type.index] += u64::from(bits);
        for (group, draft) in drafts.iter().enumerate() {
            let totals = &mut self.lane_bits[entity_type.first_group + group];
            *totals = std::array::from_fn(|lane| totals[lane] + u64::from(draft.costs[lane]));
        }
    }

    /// The bytes of one field, or with `None` of the type's whole records.
    pub fn entity_bytes(&self, entity_type: &EntityType, field: Option<usize>) -> Result<f64> {
        let Some(field) = field else { return Ok(self.record_bits[entity_type.index] as f64 / 8.0) };
        let fields = entity_type.schema.fields().len();
        ensure!(field < fields, NotFound, "field is {field}, and '{}' has {fields} fields", entity_type.name());
        let lanes =
            entity_type.layout(Scope::Owner).lanes.iter().zip(self.lane_bits[entity_type.first_group..].as_flattened());
        let cost: u64 = lanes.filter(|(lane, _)| lane.field == field).map(|(_, cost)| cost).sum();
        Ok(cost as f64 / 8.0)
    }
}
