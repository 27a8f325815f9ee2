//! The strings and lists of a record, which follow its other lanes. They have no trend: each is as it was, or is sent.

use super::edits::{Row, measure, read_change, read_whole, write_change, write_whole};
use super::layout::{Draft, Layout};
use super::trend::Trend;
use super::vector::{GROUP_LANES, Group};
use crate::error::Result;
use crate::schema::Contents;
use crate::wire::bits::{BitReader, BitWriter};
use crate::wire::state::blame;

/// A slot's parcel as its reader has it, with room for its lanes. Few records look into it, so it is not even sliced.
pub struct ReceivedParcel<'a> {
    pub bytes: &'a Vec<u8>,
    pub lanes: &'a mut Vec<Group>,
}

fn row(groups: &[Group]) -> impl Row {
    |lane: usize| groups.as_flattened()[lane]
}

fn values(drafts: &[Draft]) -> impl Row {
    |lane: usize| drafts[lane / GROUP_LANES].coded.values[lane % GROUP_LANES]
}

fn acknowledged(trends: &[Trend]) -> impl Row {
    |lane: usize| trends[lane / GROUP_LANES].values[lane % GROUP_LANES]
}

fn set_value(drafts: &mut [Draft], lane: usize, value: i32) {
    drafts[lane / GROUP_LANES].coded.values[lane % GROUP_LANES] = value;
}

fn has_misses(contents: &Contents, drafts: &[Draft]) -> bool {
    contents.lanes.clone().any(|lane| drafts[lane / GROUP_LANES].misses[lane % GROUP_LANES] != 0)
}

/// Spreads a field's bits over its lanes, since each lane's cost is only a byte.
fn note_cost(contents: &Contents, mut bits: usize, drafts: &mut [Draft]) {
    for lane in contents.lanes.clone().take(bits.div_ceil(u8::MAX.into())) {
        let cost = bits.min(u8::MAX.into());
        drafts[lane / GROUP_LANES].costs[lane % GROUP_LANES] = cost as u8;
        bits -= cost;
    }
}

fn write_if_changed(writer: &mut BitWriter, contents: &Contents, old: &impl Row, new: &impl Row) {
    let has_changed = contents.lanes.clone().any(|lane| old(lane) != new(lane));
    writer.flag(has_changed);
    if has_changed {
        write_change(writer, contents, old, new);
    }
}

impl Layout {
    /// Whether the strings and lists of `lanes` fit a record with no parcel: a delta against `trends`, or else a full one.
    pub fn fits(&self, trends: Option<&[Trend]>, lanes: &[Group]) -> bool {
        self.has_room_for(|writer, contents| match trends {
            Some(trends) => write_if_changed(writer, contents, &acknowledged(trends), &row(lanes)),
            None => {
                // These two bits stand for the flags of a last state that goes as a delta.
                writer.bits(0, 2);
                write_whole(writer, contents, 0, &row(lanes));
            }
        })
    }

    pub fn fits_with_parcel(&self, parcel: &[Group], lanes: &[Group]) -> bool {
        self.has_room_for(|writer, contents| write_if_changed(writer, contents, &row(parcel), &row(lanes)))
    }

    fn has_room_for(&self, write: impl Fn(&mut BitWriter, &Contents)) -> bool {
        let bits = || measure(|writer| self.contents().iter().for_each(|contents| write(writer, contents)));
        self.contents_room.is_none_or(|room| bits() <= room)
    }

    /// Writes the strings and lists of `lanes` whole, and gives their length in bytes.
    pub(in crate::snapshot) fn write_parcel(&self, lanes: &[Group], bytes: &mut [u8]) -> usize {
        let mut writer = BitWriter::new(bytes);
        self.contents().iter().for_each(|contents| write_whole(&mut writer, contents, 0, &row(lanes)));
        writer.byte_length()
    }

    /// Writes them against a parcel's lanes, unless there are none, and says whether it did.
    fn write_from_parcel(&self, writer: &mut BitWriter, parcel: &[Group], drafts: &mut [Draft]) -> bool {
        if self.can_outgrow() {
            writer.flag(!parcel.is_empty());
        }
        if !parcel.is_empty() {
            self.write_each(writer, drafts, |writer, contents, drafts| {
                write_if_changed(writer, contents, &row(parcel), &values(drafts));
            });
        }
        !parcel.is_empty()
    }

    /// Says whether the record had them against the parcel.
    fn read_from_parcel(&self, reader: &mut BitReader, parcel: ReceivedParcel, drafts: &mut [Draft]) -> Result<bool> {
        if !self.can_outgrow() || !reader.flag()? {
            return Ok(false);
        }
        let (mut packed, lanes) = (BitReader::new(parcel.bytes), parcel.lanes);
        for contents in self.contents() {
            let set = &mut |lane: usize, value| {
                lanes.as_flattened_mut()[lane] = value;
                set_value(drafts, lane, value);
            };
            read_whole(&mut packed, contents, 0, set).map_err(|error| blame(self.schema(), contents, error))?;
        }
        self.read_changes(reader, &row(lanes), drafts).map(|()| true)
    }

    /// The drafts start with the `old` values.
    fn read_changes(&self, reader: &mut BitReader, old: &impl Row, drafts: &mut [Draft]) -> Result {
        self.read_each(reader, drafts, |reader, contents, drafts| {
            let set = &mut |lane, value| set_value(drafts, lane, value);
            if reader.flag()? { read_change(reader, contents, old, set) } else { Ok(()) }
        })
    }

    fn write_each(
        &self,
        writer: &mut BitWriter,
        drafts: &mut [Draft],
        write: impl Fn(&mut BitWriter, &Contents, &[Draft]),
    ) {
        for contents in self.contents() {
            let start = writer.position();
            write(writer, contents, drafts);
            note_cost(contents, writer.position() - start, drafts);
        }
    }

    fn read_each(
        &self,
        reader: &mut BitReader,
        drafts: &mut [Draft],
        read: impl Fn(&mut BitReader, &Contents, &mut [Draft]) -> Result,
    ) -> Result {
        for contents in self.contents() {
            let start = reader.position();
            read(reader, contents, drafts).map_err(|error| blame(self.schema(), contents, error))?;
            note_cost(contents, reader.position() - start, drafts);
        }
        Ok(())
    }

    pub(super) fn write_whole_contents(&self, writer: &mut BitWriter, parcel: &[Group], drafts: &mut [Draft]) {
        if !self.write_from_parcel(writer, parcel, drafts) {
            self.write_each(writer, drafts, |writer, each, drafts| write_whole(writer, each, 0, &values(drafts)));
        }
    }

    pub(super) fn read_whole_contents(
        &self,
        reader: &mut BitReader,
        parcel: ReceivedParcel,
        drafts: &mut [Draft],
    ) -> Result {
        if self.read_from_parcel(reader, parcel, drafts)? {
            return Ok(());
        }
        self.read_each(reader, drafts, |reader, contents, drafts| {
            read_whole(reader, contents, 0, &mut |lane, value| set_value(drafts, lane, value))
        })
    }

    /// Writes those that are not as in the trends.
    #[inline(never)]
    pub(super) fn write_changed_contents(
        &self,
        writer: &mut BitWriter,
        trends: &[Trend],
        parcel: &[Group],
        drafts: &mut [Draft],
    ) {
        if !self.write_from_parcel(writer, parcel, drafts) {
            self.write_each(writer, drafts, |writer, contents, drafts| {
                write_if_changed(writer, contents, &acknowledged(trends), &values(drafts));
            });
        }
    }

    /// The drafts start with the trends' values.
    #[inline(never)]
    pub(super) fn read_changed_contents(
        &self,
        reader: &mut BitReader,
        trends: &[Trend],
        parcel: ReceivedParcel,
        drafts: &mut [Draft],
    ) -> Result {
        if self.read_from_parcel(reader, parcel, drafts)? {
            return Ok(());
        }
        self.read_changes(reader, &acknowledged(trends), drafts)
    }

    /// Writes those of a follow-up that have misses. They go whole, so that a reader without the last record can pass them.
    pub(super) fn write_replaced_contents(&self, writer: &mut BitWriter, drafts: &mut [Draft]) {
        self.write_each(writer, drafts, |writer, contents, drafts| {
            let has_changed = has_misses(contents, drafts);
            writer.flag(has_changed);
            if has_changed {
                write_whole(writer, contents, 0, &values(drafts));
            }
        });
    }

    /// The drafts start with the last record's values.
    pub(super) fn read_replaced_contents(&self, reader: &mut BitReader, drafts: &mut [Draft]) -> Result {
        self.read_each(reader, drafts, |reader, contents, drafts| {
            let set = &mut |lane, value| set_value(drafts, lane, value);
            if reader.flag()? { read_whole(reader, contents, 0, set) } else { Ok(()) }
        })
    }

    /// The bits that they take in a follow-up, and that they take whole.
    pub(super) fn measure_contents(&self, drafts: &mut [Draft]) -> (usize, usize) {
        let whole =
            measure(|writer| self.contents().iter().for_each(|each| write_whole(writer, each, 0, &values(drafts))));
        (measure(|writer| self.write_replaced_contents(writer, drafts)), whole)
    }
}
