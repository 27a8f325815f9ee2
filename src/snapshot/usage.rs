//! Which types and fields the bits of one connection's records went to.

use super::delta::{Costs, Draft, GROUP_LANES, Layout};
use super::format::Format;
use crate::error::Result;
use crate::schema::Scope;
use wide::bytemuck::cast;
use wide::u16x8;

#[derive(Clone, Default)]
struct GroupUsage {
    lane_bits: [u64; GROUP_LANES],
    /// What is yet to be added to those, and how many records it is of. Short numbers are far quicker to add.
    recent_bits: u16x8,
    recent_records: u8,
    /// The bits of the type's whole records, heads included. Only its first group counts them.
    record_bits: u64,
}

impl GroupUsage {
    #[inline(always)]
    fn add(&mut self, costs: Costs) {
        self.recent_bits += u16x8::from_u8x16_low(cast([u64::from_ne_bytes(costs), 0]));
        self.recent_records = self.recent_records.wrapping_add(1);
        if self.recent_records == 0 {
            self.add_recent();
        }
    }

    #[cold]
    fn add_recent(&mut self) {
        (self.lane_bits, self.recent_bits) = (self.totals(), u16x8::ZERO);
    }

    fn totals(&self) -> [u64; GROUP_LANES] {
        std::array::from_fn(|lane| self.lane_bits[lane] + u64::from(self.recent_bits.as_array()[lane]))
    }
}

/// It has an entry for every group of lanes of every type.
pub struct Usage(Vec<GroupUsage>);

impl Usage {
    pub fn new(format: &Format) -> Self {
        Self(vec![GroupUsage::default(); format.total_groups])
    }

    /// Counts the bits of a record, and gives what counts those of the lanes in each of its `groups`.
    #[inline(always)]
    pub(super) fn count_record(
        &mut self,
        layout: &Layout,
        bits: u32,
        groups: usize,
    ) -> impl FnMut(usize, &Draft) + use<'_> {
        let usage = &mut self.0[layout.first_group..][..groups];
        usage[0].record_bits += u64::from(bits);
        #[inline(always)]
        move |group, draft| {
            if draft.costs != Costs::default() {
                usage[group].add(draft.costs);
            }
        }
    }

    /// The bytes of one field, or with `None` of the type's whole records.
    pub fn bytes(&self, format: &Format, entity_type: usize, field: Option<usize>) -> Result<f64> {
        let layout = format.layout(entity_type, Scope::Owner);
        let groups = &self.0[layout.first_group..];
        let Some(field) = field else { return Ok(groups[0].record_bits as f64 / 8.0) };
        let (name, fields) = (layout.schema().name(), layout.schema().fields().len());
        ensure!(field < fields, NotFound, "field is {field}, and '{name}' has {fields} fields");
        let lanes = layout.lanes.iter().zip(groups.iter().flat_map(GroupUsage::totals));
        let bits: u64 = lanes.filter(|(lane, _)| lane.field == field).map(|(_, bits)| bits).sum();
        Ok(bits as f64 / 8.0)
    }
}
