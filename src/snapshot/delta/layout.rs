//! One type's lanes, in groups of eight, and the forms that a record's lanes take while they are coded.

use super::stamp::Stamp;
use super::vector::{GROUP_LANES, Group, Portable, Vector};
use crate::error::Result;
use crate::schema::{Contents, Lane, LaneFormat, Schema, Scope, UnitLanes};
use crate::wire::state::{check_lane, max_contents_bits};
use std::array::from_fn;
use std::sync::Arc;

/// The most that a miss takes beyond the bits of its size, with either coder.
pub const MAX_EXTRA_BITS: usize = 14;

/// What kinds of lane a group has. A mask has a bit for each lane, or as a vector all the bits of each lane.
#[derive(Clone)]
pub(super) struct GroupMasks {
    /// Adding `shift` takes each lane's least value to `i32::MIN`, so that one comparison checks both bounds.
    shift: Group,
    shifted_max: Group,
    pub used: Group,
    pub continuous: Group,
    /// These two leave out the lanes of strings and lists.
    pub used_bits: u8,
    pub discrete_bits: u8,
    /// The lanes that name the component which a quaternion or direction leaves out.
    pub unit_bits: u8,
    /// In a record of several groups that is not calm, each says whether it is, unless it has only strings and lists.
    pub has_calm_flag: bool,
}

impl GroupMasks {
    /// A bit for each lane that is outside its bounds.
    #[inline(always)]
    pub fn outside<V: Vector>(&self, values: V) -> u8 {
        values.add_ints(V::from_ints(self.shift)).exceeds_ints(V::from_ints(self.shifted_max)).bits()
    }
}

impl Draft {
    /// Takes the lanes that have been read. Gives a bit for each that `end_read` must look at: one that is outside its
    /// bounds, or that says which component a quaternion or direction leaves out, and has changed.
    #[inline(always)]
    pub(super) fn take_read<V: Vector>(&mut self, masks: &GroupMasks, values: V, misses: V) -> u8 {
        (self.misses, self.coded.values) = (misses.ints(), values.ints());
        masks.outside(values) | masks.unit_bits & misses.differences(V::splat_int(0))
    }
}

/// How often records come.
#[derive(Clone, Copy, Default)]
pub struct Cadence {
    /// Ticks from one snapshot to the next.
    pub interval: u32,
    /// How many records a baseline has room for before it grows.
    pub usual_records_in_flight: usize,
}

/// One type's lanes, as one audience receives them.
#[derive(Clone)]
pub struct Layout {
    schema: Arc<Schema>,
    pub entity_type: usize,
    pub audience: Scope,
    /// Where its groups start, if those of all types are counted in a row.
    pub(in crate::snapshot) first_group: usize,
    pub(super) cadence: Cadence,
    pub(in crate::snapshot) lanes: Vec<Lane>,
    pub(super) has_contents: bool,
    /// The bits that a record has for its strings and lists, if they can take more than that.
    pub(super) contents_room: Option<usize>,
    /// At least one, even for no lanes.
    pub(super) masks: Vec<GroupMasks>,
    /// How many those are. A short number spares the checks for overflow wherever it is multiplied.
    groups: u16,
    pub(super) units: Vec<UnitLanes>,
    /// The groups up to the last in which one of those begins.
    pub(super) unit_groups: usize,
}

/// What a baseline takes from one group of a record: its lanes, and for the fast coder the sizes of their misses.
#[derive(Clone, Copy, Default)]
pub struct CodedGroup {
    pub values: Group,
    pub(super) sizes: [u8; GROUP_LANES],
}

/// The bits that each lane of a group took.
pub type Costs = [u8; GROUP_LANES];

/// One group of a record that is being coded.
#[derive(Clone, Copy, Default)]
pub struct Draft {
    pub coded: CodedGroup,
    pub costs: Costs,
    pub(super) misses: Group,
}

/// One group of a record that a baseline holds. Only the first of each record has its stamp.
#[derive(Clone, Copy, Default)]
pub struct RingEntry {
    pub stamp: Stamp,
    pub coded: CodedGroup,
}

/// The lowest lane in a mask that is not empty.
#[inline(always)]
pub(super) fn lowest(lanes: u32) -> usize {
    lanes.trailing_zeros() as usize % GROUP_LANES
}

impl Layout {
    pub(in crate::snapshot) fn new(
        schema: Arc<Schema>,
        audience: Scope,
        entity_type: usize,
        first_group: usize,
        cadence: Cadence,
    ) -> Self {
        let quantiser = schema.quantiser();
        let lanes = quantiser.lanes(audience).to_vec();
        let units: Vec<_> = quantiser.units().iter().filter(|unit| unit.first < lanes.len()).copied().collect();
        let masks_of = |first: usize| {
            let gather = |value: fn(&Lane) -> i32| from_fn(|i| lanes.get(first + i).map_or(0, value));
            let bits_of = |mask: Group| Portable::from_ints(mask).bits();
            let (used, continuous) = (gather(|_| -1), gather(|lane| -i32::from(lane.continuous)));
            let contents_bits = bits_of(gather(|lane| -i32::from(lane.format == LaneFormat::Contents)));
            let used_bits = bits_of(used) & !contents_bits;
            GroupMasks {
                shift: gather(|lane| i32::MIN.wrapping_sub(lane.min)),
                shifted_max: gather(|lane| i32::MIN.wrapping_sub(lane.min).wrapping_add(lane.max)),
                used,
                continuous,
                used_bits,
                has_calm_flag: lanes.len() > GROUP_LANES && used_bits != 0,
                discrete_bits: used_bits & !bits_of(continuous),
                unit_bits: bits_of(from_fn(|i| -i32::from(units.iter().any(|unit| unit.first == first + i)))),
            }
        };
        let masks: Vec<_> = (0..lanes.len().max(1)).step_by(GROUP_LANES).map(masks_of).collect();
        let has_contents = !quantiser.contents(audience).is_empty();
        Self {
            groups: masks.len() as u16,
            masks,
            unit_groups: units.last().map_or(0, |unit| unit.first / GROUP_LANES + 1),
            units,
            lanes,
            has_contents,
            contents_room: None,
            schema,
            entity_type,
            audience,
            first_group,
            cadence,
        }
    }

    /// For records whose lanes may take `bits`.
    pub(in crate::snapshot) fn within(self, bits: usize) -> Self {
        let can_outgrow = self.has_contents && self.max_bits(None) > bits;
        Self { contents_room: can_outgrow.then(|| bits.saturating_sub(self.max_plain_bits())), ..self }
    }

    /// Whether its strings and lists can be too long for a record.
    pub fn can_outgrow(&self) -> bool {
        self.contents_room.is_some()
    }

    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    pub fn lane_count(&self) -> usize {
        self.lanes.len()
    }

    pub(super) fn contents(&self) -> &[Contents] {
        self.schema.quantiser().contents(self.audience)
    }

    /// The lanes that are not a string's or a list's, with their indices.
    pub(super) fn plain_lanes(&self) -> impl Iterator<Item = (usize, &Lane)> {
        self.lanes.iter().enumerate().filter(|(_, lane)| lane.format != LaneFormat::Contents)
    }

    /// Writes the fields that this audience receives.
    #[inline]
    pub fn dequantise(&self, lanes: &[Group], state: &mut [u8]) {
        self.schema.quantiser().dequantise(lanes.as_flattened(), self.audience, state);
    }

    #[inline(always)]
    pub fn groups(&self) -> usize {
        self.groups.into()
    }

    /// The most bits that a record's lanes can take, with strings and lists as long as in `state`, or else full.
    pub fn max_bits(&self, state: Option<&[u8]>) -> usize {
        let contents = max_contents_bits(self.schema.quantiser(), self.audience, state);
        self.max_plain_bits() + 2 * self.contents().len() + contents
    }

    /// The same for the other lanes, with the groups' flags and the one for a parcel.
    fn max_plain_bits(&self) -> usize {
        let size = |lane: &Lane| if lane.continuous { 32 } else { lane.width() as usize };
        let flags = self.masks.iter().filter(|masks| masks.used_bits != 0).count() + usize::from(self.has_contents);
        let plain: usize = self.plain_lanes().map(|(_, lane)| size(lane) + MAX_EXTRA_BITS).sum();
        flags + plain
    }

    pub fn max_parcel_bytes(&self) -> usize {
        max_contents_bits(self.schema.quantiser(), self.audience, None).div_ceil(8)
    }

    /// Refuses a decoded record with a lane outside its bounds.
    pub(super) fn check(&self, drafts: &[Draft]) -> Result {
        let is_outside =
            |(masks, draft): (&GroupMasks, &Draft)| masks.outside(Portable::from_ints(draft.coded.values)) != 0;
        if self.masks.iter().zip(drafts).any(is_outside) { self.check_each(drafts) } else { Ok(()) }
    }

    /// As `check`, a lane at a time, so that the error can name the field.
    #[inline(never)]
    pub(super) fn check_each(&self, drafts: &[Draft]) -> Result {
        let values = drafts.iter().flat_map(|draft| draft.coded.values);
        self.lanes.iter().zip(values).try_for_each(|(lane, value)| check_lane(&self.schema, lane, value))
    }
}
