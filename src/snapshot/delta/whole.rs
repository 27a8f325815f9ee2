//! A record's lanes on the wire, with no reference to earlier ones.

use super::contents::ReceivedParcel;
use super::layout::{Draft, Layout};
use super::vector::{GROUP_LANES, Group};
use crate::error::Result;
use crate::wire::bits::{BitReader, BitWriter};
use crate::wire::state::{read_lane, write_lane};

impl Layout {
    /// Writes `values` with no reference to earlier ones, but for the lanes of any `parcel`.
    pub(in crate::snapshot) fn write_full(
        &self,
        writer: &mut BitWriter,
        values: &[Group],
        parcel: &[Group],
        drafts: &mut [Draft],
    ) {
        drafts[..self.groups()].fill(Draft::default());
        for (i, lane) in self.lanes.iter().enumerate() {
            let (start, value, draft) = (writer.position(), values.as_flattened()[i], &mut drafts[i / GROUP_LANES]);
            write_lane(writer, lane, value);
            (draft.coded.values[i % GROUP_LANES], draft.costs[i % GROUP_LANES]) =
                (value, (writer.position() - start) as u8);
        }
        self.write_whole_contents(writer, parcel, drafts);
    }

    pub(in crate::snapshot) fn read_full(
        &self,
        reader: &mut BitReader,
        parcel: ReceivedParcel,
        drafts: &mut [Draft],
    ) -> Result {
        drafts[..self.groups()].fill(Draft::default());
        for (i, lane) in self.plain_lanes() {
            let (start, value, draft) = (reader.position(), read_lane(reader, lane)?, &mut drafts[i / GROUP_LANES]);
            (draft.coded.values[i % GROUP_LANES], draft.costs[i % GROUP_LANES]) =
                (value, (reader.position() - start) as u8);
        }
        self.read_whole_contents(reader, parcel, drafts)?;
        self.check_each(drafts)
    }
}
