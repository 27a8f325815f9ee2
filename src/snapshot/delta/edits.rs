//! One string or list as bits: whole, or as the edits that turn an earlier one into it.
//!
//! A row is a record's lanes, by index. An item's own strings count their lanes from the item's first, which is `base`.

use super::splice::{Likeness, Splice};
use crate::error::Result;
use crate::schema::{Contents, Items, Lane, MAX_STATE_BYTES, Scope};
use crate::wire::bits::{BitReader, BitWriter, gamma_bits, unzigzag, zigzag};
use crate::wire::contents::{read_length, read_text, write_length, write_text};
use crate::wire::state::{check_item_lane, lane_bits, read_lane, write_lane};

/// A lane this narrow is shorter whole than as a flag and a difference.
const NARROW_LANE_BITS: u32 = 4;

pub trait Row: Fn(usize) -> i32 {}
impl<T: Fn(usize) -> i32> Row for T {}

/// Sets the lanes of a row that is being read.
pub trait RowWriter: FnMut(usize, i32) {}
impl<T: FnMut(usize, i32)> RowWriter for T {}

/// The bits that `write` would write.
pub fn measure(write: impl FnOnce(&mut BitWriter)) -> usize {
    let mut counter = BitWriter::new(&mut []);
    write(&mut counter);
    counter.position()
}

fn first_lane(list: &Contents, items: &Items, index: usize) -> usize {
    list.lanes.start + 1 + index * items.lanes().len()
}

fn length_in(list: &Contents, row: &impl Row) -> usize {
    (row(list.lanes.start) as usize).min(list.capacity)
}

fn byte_at(string: &Contents, base: usize, row: &impl Row, index: usize) -> u8 {
    row(base + string.lanes.start + index / 4).to_le_bytes()[index % 4]
}

fn text_in(string: &Contents, base: usize, row: &impl Row) -> impl Iterator<Item = u8> + Clone {
    (0..string.capacity).map(move |index| byte_at(string, base, row, index)).take_while(|&byte| byte != 0)
}

fn set_text(string: &Contents, base: usize, mut text: impl Iterator<Item = u8>, set: &mut impl RowWriter) {
    for lane in string.lanes.clone() {
        set(base + lane, i32::from_le_bytes(std::array::from_fn(|_| text.next().unwrap_or(0))));
    }
}

fn texts(items: &Items) -> &[Contents] {
    items.quantiser.contents(Scope::Everyone)
}

/// The lanes of an item's numbers, which come before those of its strings.
fn numbers(items: &Items) -> &[Lane] {
    &items.lanes()[..texts(items).first().map_or(items.lanes().len(), |text| text.lanes.start)]
}

fn takes_differences(lane: &Lane) -> bool {
    lane.continuous && lane.width() > NARROW_LANE_BITS
}

pub fn write_whole(writer: &mut BitWriter, contents: &Contents, base: usize, row: &impl Row) {
    let Some(items) = &contents.items else {
        return write_text(writer, contents, text_in(contents, base, row));
    };
    let length = length_in(contents, row);
    write_length(writer, contents, length);
    (0..length).for_each(|index| write_item(writer, items, first_lane(contents, items, index), row));
}

pub fn read_whole(reader: &mut BitReader, contents: &Contents, base: usize, set: &mut impl RowWriter) -> Result {
    let Some(items) = &contents.items else {
        return read_text(reader, contents).map(|text| set_text(contents, base, text, set));
    };
    let length = read_length(reader, contents)?;
    set_length(contents, items, length, set);
    (0..length).try_for_each(|index| read_item(reader, items, first_lane(contents, items, index), set))
}

fn set_length(list: &Contents, items: &Items, length: usize, set: &mut impl RowWriter) {
    set(list.lanes.start, length as i32);
    (first_lane(list, items, length)..list.lanes.end).for_each(|lane| set(lane, 0));
}

fn write_item(writer: &mut BitWriter, items: &Items, base: usize, row: &impl Row) {
    (base..).zip(numbers(items)).for_each(|(index, lane)| write_lane(writer, lane, row(index)));
    texts(items).iter().for_each(|text| write_whole(writer, text, base, row));
}

fn read_item(reader: &mut BitReader, items: &Items, base: usize, set: &mut impl RowWriter) -> Result {
    for (index, lane) in (base..).zip(numbers(items)) {
        set(index, check_item_lane(lane, read_lane(reader, lane)?)?);
    }
    texts(items).iter().try_for_each(|text| read_whole(reader, text, base, set))
}

/// Writes a string or a list that is not as it was in `old`. That takes at most one bit more than writing it whole.
pub fn write_change(writer: &mut BitWriter, contents: &Contents, old: &impl Row, new: &impl Row) {
    let whole = |writer: &mut BitWriter| write_whole(writer, contents, 0, new);
    let Some(items) = &contents.items else {
        let lengths = (text_in(contents, 0, old).count(), text_in(contents, 0, new).count());
        let is_same = |(from, to)| byte_at(contents, 0, old, from) == byte_at(contents, 0, new, to);
        let byte = |writer: &mut BitWriter, index| writer.bits(byte_at(contents, 0, new, index).into(), 8);
        return write_shortest(writer, lengths, &is_same, whole, |writer, splice| {
            write_edits(writer, splice, &is_same, |writer, (_, to)| byte(writer, to), byte);
        });
    };
    let base = |index| first_lane(contents, items, index);
    let is_same = |(from, to)| {
        let (from, to) = (base(from), base(to));
        (0..items.lanes().len()).all(|lane| old(from + lane) == new(to + lane))
    };
    let change = |writer: &mut BitWriter, (from, to)| {
        let (from, to) = (base(from), base(to));
        write_item_change(writer, items, &|lane| old(from + lane), &|lane| new(to + lane));
    };
    write_shortest(writer, (length_in(contents, old), length_in(contents, new)), &is_same, whole, |writer, splice| {
        write_edits(writer, splice, &is_same, change, |writer, index| write_item(writer, items, base(index), new));
    });
}

pub fn read_change(reader: &mut BitReader, contents: &Contents, old: &impl Row, set: &mut impl RowWriter) -> Result {
    match (reader.flag()?, &contents.items) {
        (true, Some(items)) => read_list_edits(reader, contents, items, old, set),
        (true, None) => read_text_edits(reader, contents, old, set),
        (false, _) => read_whole(reader, contents, 0, set),
    }
}

fn write_shortest(
    writer: &mut BitWriter,
    lengths: (usize, usize),
    is_same: &impl Likeness,
    whole: impl Fn(&mut BitWriter),
    edits: impl Fn(&mut BitWriter, Splice),
) {
    let plain = Splice::with_one_run(lengths, is_same);
    let (mut best, mut fewest_bits) = (None, measure(&whole));
    // A slide that matches more items can still be longer, since a small change costs less than a new item.
    for splice in std::iter::once(plain).chain(plain.better_slide(is_same)) {
        let bits = measure(|writer| edits(writer, splice));
        if bits < fewest_bits {
            (best, fewest_bits) = (Some(splice), bits);
        }
    }
    writer.flag(best.is_some());
    match best {
        Some(splice) => edits(writer, splice),
        None => whole(writer),
    }
}

fn write_edits(
    writer: &mut BitWriter,
    splice: Splice,
    is_same: &impl Likeness,
    write_changed: impl Fn(&mut BitWriter, (usize, usize)),
    write_added: impl Fn(&mut BitWriter, usize),
) {
    splice.write(writer);
    let mut next = 0;
    for index in (0..splice.kept).filter(|&index| !is_same(splice.places(index))) {
        writer.gamma((1 + index - next) as u64);
        write_changed(writer, splice.places(index));
        next = index + 1;
    }
    writer.gamma(0);
    splice.added().for_each(|index| write_added(writer, index));
}

/// Calls `read` with the places of each kept item that has a change.
fn read_changed_items(
    reader: &mut BitReader,
    splice: Splice,
    mut read: impl FnMut(&mut BitReader, (usize, usize)) -> Result,
) -> Result {
    let mut next = 0;
    while let Some(skipped) = reader.gamma()?.checked_sub(1) {
        ensure!(skipped < (splice.kept - next) as u64, BadPacket, "the packet changes an item outside the list");
        let index = next + skipped as usize;
        read(reader, splice.places(index))?;
        next = index + 1;
    }
    Ok(())
}

fn read_list_edits(
    reader: &mut BitReader,
    list: &Contents,
    items: &Items,
    old: &impl Row,
    set: &mut impl RowWriter,
) -> Result {
    let splice = Splice::read(reader, length_in(list, old), list.capacity)?;
    let bases = |(from, to)| (first_lane(list, items, from), first_lane(list, items, to));
    set_length(list, items, splice.new_length(), set);
    for (from, to) in (0..splice.kept).map(|index| bases(splice.places(index))) {
        (0..items.lanes().len()).for_each(|lane| set(to + lane, old(from + lane)));
    }
    read_changed_items(reader, splice, |reader, places| {
        let (from, to) = bases(places);
        read_item_change(reader, items, &|lane| old(from + lane), &mut |lane, value| set(to + lane, value))
    })?;
    splice.added().try_for_each(|index| read_item(reader, items, first_lane(list, items, index), set))
}

/// Edits can cut a character, so the string is put together and then checked. Not inlined, to keep its room off the
/// stack of other records.
#[inline(never)]
fn read_text_edits(reader: &mut BitReader, string: &Contents, old: &impl Row, set: &mut impl RowWriter) -> Result {
    let splice = Splice::read(reader, text_in(string, 0, old).count(), string.capacity)?;
    let text = &mut [0; MAX_STATE_BYTES][..splice.new_length()];
    for (from, to) in (0..splice.kept).map(|index| splice.places(index)) {
        text[to] = byte_at(string, 0, old, from);
    }
    let mut read_byte = |reader: &mut BitReader, index: usize| reader.bits(8).map(|byte| text[index] = byte as u8);
    read_changed_items(reader, splice, |reader, (_, to)| read_byte(reader, to))?;
    splice.added().try_for_each(|index| read_byte(reader, index))?;
    ensure!(std::str::from_utf8(text).is_ok(), BadPacket, "a string in the packet is not UTF-8");
    ensure!(!text.contains(&0), BadPacket, "a string in the packet holds a zero byte");
    set_text(string, 0, text.iter().copied(), set);
    Ok(())
}

/// The rows start at the item's first lane, here and in `read_item_change`.
fn write_item_change(writer: &mut BitWriter, items: &Items, old: &impl Row, new: &impl Row) {
    for (index, lane) in numbers(items).iter().enumerate() {
        let (value, folded) = (new(index), u64::from(zigzag(new(index).wrapping_sub(old(index)))));
        writer.flag(folded != 0);
        let Some(difference) = folded.checked_sub(1) else { continue };
        let is_difference = takes_differences(lane) && gamma_bits(difference) < lane_bits(lane, value);
        if takes_differences(lane) {
            writer.flag(is_difference);
        }
        if is_difference { writer.gamma(difference) } else { write_lane(writer, lane, value) }
    }
    for text in texts(items) {
        let has_changed = text.lanes.clone().any(|lane| old(lane) != new(lane));
        writer.flag(has_changed);
        if has_changed {
            write_whole(writer, text, 0, new);
        }
    }
}

fn read_item_change(reader: &mut BitReader, items: &Items, old: &impl Row, set: &mut impl RowWriter) -> Result {
    for (index, lane) in numbers(items).iter().enumerate() {
        if reader.flag()? {
            let value = match takes_differences(lane) && reader.flag()? {
                true => old(index).wrapping_add(unzigzag((reader.gamma()? + 1) as u32)),
                false => read_lane(reader, lane)?,
            };
            set(index, check_item_lane(lane, value)?);
        }
    }
    for text in texts(items) {
        if reader.flag()? {
            read_whole(reader, text, 0, set)?;
        }
    }
    Ok(())
}
