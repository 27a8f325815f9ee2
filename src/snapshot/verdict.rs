//! What the server says of the spawns that a client may have predicted: which it has made, and how far it has looked.
//!
//! This travels apart from the entities' records, which may wait for bytes. Every packet repeats the verdicts that have
//! not been acknowledged, as far as they fit, and an entity's record is never sent ahead of its verdict.

use super::format::Format;
use super::place::read_age;
use crate::error::Result;
use crate::wire::MAX_AGE;
use crate::wire::bits::{BitReader, BitWriter, gamma_bits};

/// The most spawns that either end keeps track of for one client.
pub const MAX_SPAWNS: usize = 1024;
/// The ids from here up are for the entities that a client has spawned and the server has yet to name.
pub const FIRST_PROVISIONAL_ID: u32 = 0xff00_0000;

/// What both ends know a spawn by, before it has an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpawnKey {
    /// The tick that the input which caused it was made for. That is not the server's if the input came late.
    pub tick: i64,
    pub entity_type: usize,
    /// How many of its type that input had already caused.
    pub ordinal: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The spawn is the entity of this generation.
    Made(SpawnKey, u16),
    /// That entity has gone, and no more records of it will come.
    Over(u16),
}

impl Verdict {
    /// The next of a volley.
    fn successor(self) -> Self {
        match self {
            Self::Made(key, generation) => {
                Self::Made(SpawnKey { ordinal: key.ordinal.wrapping_add(1), ..key }, generation.wrapping_add(1))
            }
            Self::Over(generation) => Self::Over(generation.wrapping_add(1)),
        }
    }

    fn write(self, writer: &mut BitWriter, format: &Format, origin: i64) {
        let (Self::Made(_, generation) | Self::Over(generation)) = self;
        writer.bits(generation.into(), u16::BITS);
        writer.flag(matches!(self, Self::Made(..)));
        if let Self::Made(key, _) = self {
            writer.gamma(age(origin, key.tick));
            format.write_type(writer, key.entity_type);
            writer.gamma(key.ordinal.into());
        }
    }

    fn read(reader: &mut BitReader, format: &Format, origin: i64) -> Result<Self> {
        let generation = reader.bits(u16::BITS)? as u16;
        if !reader.flag()? {
            return Ok(Self::Over(generation));
        }
        let (tick, entity_type) = (origin - read_age(reader)?, format.read_type(reader)?);
        Ok(Self::Made(SpawnKey { tick, entity_type, ordinal: reader.gamma()? as u32 }, generation))
    }
}

fn age(origin: i64, tick: i64) -> u64 {
    origin.saturating_sub(tick).clamp(0, MAX_AGE) as u64
}

/// Verdicts in the order of their serial numbers.
#[derive(Clone, Copy)]
pub struct Verdicts<I> {
    pub first_serial: u16,
    pub list: I,
    /// The inputs up to this tick have caused no spawn but those that have a verdict, and never will.
    pub judged_tick: i64,
}

impl<I: Iterator<Item = Verdict> + Clone> Verdicts<I> {
    /// Writes as many as end by bit `limit`, and gives their number. Ticks count back from `origin`, which is the
    /// packet's input tick. It takes one bit if nothing fits.
    pub fn write(self, writer: &mut BitWriter, format: &Format, origin: i64, limit: usize) -> usize {
        let tail_bits = 1 + gamma_bits(MAX_AGE as u64) as usize;
        let has_room = writer.position() + tail_bits < limit;
        writer.flag(has_room);
        if !has_room {
            return 0;
        }
        let (mut count, mut expected) = (0, None);
        for verdict in self.list.clone() {
            let start = writer.position();
            writer.flag(true);
            match expected.replace(verdict.successor()) {
                None => {
                    writer.bits(self.first_serial.into(), u16::BITS);
                    verdict.write(writer, format, origin);
                }
                Some(expected) if expected == verdict => writer.flag(false),
                Some(_) => {
                    writer.flag(true);
                    verdict.write(writer, format, origin);
                }
            }
            if writer.position() + tail_bits > limit {
                writer.rewind(start);
                break;
            }
            count += 1;
        }
        writer.flag(false);
        // A spawn that found no room must not look refused.
        let before_unwritten = self.list.skip(count).filter_map(|verdict| match verdict {
            Verdict::Made(key, _) => Some(key.tick - 1),
            Verdict::Over(_) => None,
        });
        writer.gamma(age(origin, before_unwritten.fold(self.judged_tick, i64::min)));
        count
    }
}

impl Verdicts<()> {
    /// Reads what `write` wrote, and gives `take` each verdict with its serial number. Gives the judged tick, if the
    /// packet had room for it.
    pub fn read(
        reader: &mut BitReader,
        format: &Format,
        origin: i64,
        mut take: impl FnMut(u16, Verdict),
    ) -> Result<Option<i64>> {
        if !reader.flag()? {
            return Ok(None);
        }
        let (mut expected, mut count): (Option<(u16, Verdict)>, _) = (None, 0);
        while reader.flag()? {
            ensure!(count < MAX_SPAWNS, BadPacket, "the packet has more than {MAX_SPAWNS} verdicts on spawns");
            let (serial, verdict) = match expected {
                None => (reader.bits(u16::BITS)? as u16, Verdict::read(reader, format, origin)?),
                Some((serial, _)) if reader.flag()? => (serial, Verdict::read(reader, format, origin)?),
                Some(expected) => expected,
            };
            take(serial, verdict);
            (expected, count) = (Some((serial.wrapping_add(1), verdict.successor())), count + 1);
        }
        Ok(Some(origin - read_age(reader)?))
    }
}
