//! The heads of the records in a snapshot: which slot each is for, and what kind of news follows.

use super::delta::Coder;
use super::format::Format;
use super::identity::{Departure, Identity, Mode, NO_CLIENT};
use super::place::{Place, PlaceCoder, read_age};
use crate::error::Result;
use crate::schema::Scope;
use crate::wire::bits::{BitReader, BitWriter, unzigzag_wide, zigzag_wide};
use crate::wire::range::{RangeReader, RangeWriter};

/// The most that a record adds to its lanes, with the end of the list.
pub const MAX_HEAD_BYTES: usize = 48;
/// What the plain end of the list of records takes.
pub const END_BITS: usize = 5;

/// The head of a record whose lanes follow in full. Ages count ticks before the snapshot's.
#[derive(Clone, Copy)]
pub struct FullHead {
    pub identity: Identity,
    pub resting: bool,
    pub teleport_age: i64,
}

/// The head of a full record that tells of its entity's spawn, and perhaps of its end too.
#[derive(Clone, Copy)]
pub struct BirthHead {
    pub full: FullHead,
    pub birth: Place,
    /// The whole lanes are those of the spawn's tick, and the present or last ones follow them up.
    pub has_first: bool,
    pub end: Option<Place>,
}

/// The head of a record that gives its slot up.
#[derive(Clone, Copy)]
pub struct LeaveHead {
    pub place: Place,
    /// The type and audience of the entity's last state, if that follows.
    pub last: Option<(usize, Scope)>,
    pub cause: Departure,
}

/// The head of a record that gives its slot up, with the last state as a delta.
#[derive(Clone, Copy)]
pub struct LastDeltaHead {
    pub place: Place,
    /// The state was set before the tick in which the entity went, so it is predicted for a tick less.
    pub is_older: bool,
    pub calm: bool,
}

impl LastDeltaHead {
    /// The tick that the state is predicted for.
    pub fn state_tick(&self) -> i64 {
        self.place.tick - i64::from(self.is_older)
    }
}

/// What a follow-up follows: the slot's record of this many ticks ago, which has this layout.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Lineage {
    pub ticks: u32,
    pub entity_type: usize,
    pub audience: Scope,
}

/// How a head begins.
#[derive(Clone, Copy)]
pub enum Lead {
    /// Lanes against the baseline follow. In a `calm` record, every lane that usually moves as predicted has.
    Delta { resting: bool, calm: bool },
    /// The rest of a `Head` of this kind follows.
    Other(u64),
    /// No record follows. `confirms` is set if every entity that the client predicts is in this packet or unchanged.
    End { confirms: bool },
}

/// The head of any record but a delta.
#[derive(Clone, Copy)]
pub enum Head {
    Full(FullHead),
    Leave(LeaveHead),
    /// Only revision 2 has these four.
    Birth(BirthHead),
    FollowUp {
        lineage: Lineage,
        resting: bool,
    },
    LastDelta(LastDeltaHead),
    /// This many bytes of the slot's parcel follow, from the start of this piece.
    Pieces {
        first: u32,
        length: u32,
    },
}

/// A head starts with one of these many zeros, and then a one unless it is the last. The first three are the deltas
/// of moving entities: calm and not calm in the next slot, and further on. With the compact coder the first zero, or the one of
/// `CALM`, is a flag of the range coder's, since a bit is far more than the usual head is worth.
const CALM: u32 = 0;
const NOT_CALM: u32 = 1;
const SKIP: u32 = 2;
const OTHER: u32 = 3;
const END: u32 = 4;

/// The kinds of record that follow `OTHER`.
const DELTA: u64 = 0;
const FULL: u64 = 1;
const LEAVE: u64 = 2;
const FOLLOW_UP: u64 = 3;
const LAST_DELTA: u64 = 4;
const BIRTH: u64 = 5;
const PLACED_LEAVE: u64 = 6;
const PIECES: u64 = 7;

/// The slot, the id and the lineage that the next head is expected to have.
#[derive(Clone, Copy)]
pub struct HeadCoder {
    tick: i64,
    places: PlaceCoder,
    next_slot: usize,
    next_id: u32,
    next_generation: u16,
    lineage: Lineage,
}

/// Both parts of a packet's records.
pub struct Output<'a, 'b> {
    pub writer: &'a mut BitWriter<'b>,
    pub classes: RangeWriter<'a>,
    pub coder: Coder,
}

impl Output<'_, '_> {
    #[inline(always)]
    fn write_lead(&mut self, coder: Coder, zeros: u32) {
        let (bits, count) = (1 << zeros, (zeros + 1).min(END));
        if coder == Coder::Fast {
            return self.writer.bits(bits, count);
        }
        self.classes.flag(zeros == CALM);
        if zeros != CALM {
            self.writer.bits(bits >> 1, count - 1);
        }
    }
}

impl HeadCoder {
    /// For a packet of the snapshot of `tick`.
    pub fn new(tick: i64) -> Self {
        Self {
            tick,
            places: PlaceCoder::new(tick),
            next_slot: 0,
            next_id: 0,
            next_generation: 0,
            lineage: Lineage::default(),
        }
    }

    /// Writes the head of a delta. Most are of a moving entity in the next slot, and take a bit or two. `coder` is the
    /// output's, as a constant.
    #[inline(always)]
    pub fn write_delta(&mut self, out: &mut Output, coder: Coder, slot: usize, resting: bool, calm: bool) {
        match self.step_to(slot) {
            0 if !resting => out.write_lead(coder, if calm { CALM } else { NOT_CALM }),
            step => write_long_delta(out, step, resting, calm),
        }
    }

    /// How far a slot is from the one that was expected.
    #[inline]
    fn step_to(&mut self, slot: usize) -> i64 {
        slot as i64 - std::mem::replace(&mut self.next_slot, slot + 1) as i64
    }

    pub fn write_full(&mut self, out: &mut Output, format: &Format, slot: usize, head: FullHead) {
        write_other(out, self.step_to(slot), FULL);
        self.write_identity(out.writer, format, head);
    }

    pub fn write_birth(&mut self, out: &mut Output, format: &Format, slot: usize, head: BirthHead) {
        write_other(out, self.step_to(slot), BIRTH);
        self.write_identity(out.writer, format, head.full);
        self.places.write(out.writer, head.birth);
        out.writer.flag(head.has_first);
        out.writer.flag(head.end.is_some());
        head.end.into_iter().for_each(|end| self.places.write(out.writer, end));
    }

    fn write_identity(&mut self, writer: &mut BitWriter, format: &Format, head: FullHead) {
        let FullHead { identity, resting, teleport_age } = head;
        writer.flag(resting);
        writer.gamma(zigzag_wide((identity.id.wrapping_sub(self.next_id) as i32).into()));
        self.next_id = identity.id.wrapping_add(1);
        format.write_type(writer, identity.entity_type);
        writer.gamma(identity.owner.wrapping_sub(NO_CLIENT).into());
        writer.bits(identity.mode as u64, 2);
        writer.gamma((identity.granted as u64) << u8::BITS | u64::from(identity.epoch));
        writer.gamma(identity.teleports.into());
        writer.gamma(teleport_age as u64);
        if format.has_generations {
            let expected = std::mem::replace(&mut self.next_generation, identity.generation.wrapping_add(1));
            writer.flag(identity.generation != expected);
            if identity.generation != expected {
                writer.bits(identity.generation.into(), u16::BITS);
            }
        }
    }

    /// Unless it `is_placed`, it says only the tick of its place, as revision 1 does.
    pub fn write_leave(&mut self, out: &mut Output, format: &Format, slot: usize, head: LeaveHead, is_placed: bool) {
        write_other(out, self.step_to(slot), if is_placed { PLACED_LEAVE } else { LEAVE });
        if is_placed {
            self.places.write(out.writer, head.place);
        } else {
            out.writer.gamma((self.tick - head.place.tick) as u64);
        }
        out.writer.flag(head.last.is_some());
        if let Some((entity_type, audience)) = head.last {
            write_layout(out.writer, format, entity_type, audience);
        } else if is_placed {
            out.writer.flag(head.cause == Departure::Despawned);
        }
    }

    pub fn write_follow_up(&mut self, out: &mut Output, format: &Format, slot: usize, lineage: Lineage, resting: bool) {
        write_other(out, self.step_to(slot), FOLLOW_UP);
        out.writer.flag(resting);
        out.writer.flag(lineage != self.lineage);
        if std::mem::replace(&mut self.lineage, lineage) != lineage {
            out.writer.gamma(lineage.ticks.into());
            write_layout(out.writer, format, lineage.entity_type, lineage.audience);
        }
    }

    pub fn write_last_delta(&mut self, out: &mut Output, slot: usize, head: LastDeltaHead) {
        write_other(out, self.step_to(slot), LAST_DELTA);
        self.places.write(out.writer, head.place);
        out.writer.flag(head.is_older);
        out.writer.flag(head.calm);
    }

    pub fn write_pieces(&mut self, out: &mut Output, slot: usize, first: usize, length: usize) {
        write_other(out, self.step_to(slot), PIECES);
        out.writer.gamma(first as u64);
        out.writer.gamma(length as u64);
    }

    pub fn write_end(out: &mut Output, confirms: bool) {
        out.write_lead(out.coder, END);
        out.writer.flag(confirms);
    }

    /// Reads how a head begins, and gives its slot, which may be beyond the last.
    #[inline(always)]
    pub fn read_lead(
        &mut self,
        reader: &mut BitReader,
        classes: &mut RangeReader,
        coder: Coder,
    ) -> Result<(usize, Lead)> {
        let calm = match coder {
            Coder::Fast => reader.flag()?,
            Coder::Compact => classes.flag(),
        };
        if calm || reader.flag()? {
            self.next_slot += 1;
            return Ok((self.next_slot - 1, Lead::Delta { resting: false, calm }));
        }
        self.read_unusual_lead(reader)
    }

    /// Goes on from the first `SKIP` zeros.
    #[inline(never)]
    fn read_unusual_lead(&mut self, reader: &mut BitReader) -> Result<(usize, Lead)> {
        let zeros = (SKIP + reader.peek().trailing_zeros()).min(END);
        reader.skip(((zeros + 1).min(END) - SKIP) as usize)?;
        let (step, lead) = match zeros {
            SKIP => (reader.gamma()? as i64 + 1, Lead::Delta { resting: false, calm: reader.flag()? }),
            END => (0, Lead::End { confirms: reader.flag()? }),
            _ => match (-unzigzag_wide(reader.gamma()?), reader.gamma()?) {
                (step, DELTA) => (step, Lead::Delta { resting: reader.flag()?, calm: reader.flag()? }),
                (step, kind) => (step, Lead::Other(kind)),
            },
        };
        let slot = (self.next_slot as i64).saturating_add(step);
        ensure!((0..1 << 30).contains(&slot), BadPacket, "the packet names slot {slot}");
        self.next_slot = slot as usize + 1;
        Ok((slot as usize, lead))
    }

    fn read_identity(&mut self, reader: &mut BitReader, format: &Format) -> Result<FullHead> {
        let resting = reader.flag()?;
        let id = self.next_id.wrapping_add(unzigzag_wide(reader.gamma()?) as u32);
        let (entity_type, owner) = (format.read_type(reader)?, (reader.gamma()? as u32).wrapping_add(NO_CLIENT));
        let (mode, epoch, teleports) = (Mode::ALL[reader.bits(2)? as usize], reader.gamma()?, reader.gamma()? as u8);
        let granted = match Scope::AUDIENCES.get((epoch >> u8::BITS) as usize) {
            Some(&granted) if granted != Scope::Team || format.has_team_fields(entity_type) => granted,
            _ => bail!(BadPacket, "the packet grants fields that entity {id} does not have"),
        };
        let (teleport_age, mut generation) = (read_age(reader)?, 0);
        if format.has_generations {
            generation = if reader.flag()? { reader.bits(u16::BITS)? as u16 } else { self.next_generation };
            ensure!(generation != 0, BadPacket, "the packet gives entity {id} no generation");
        }
        let identity = Identity { id, entity_type, owner, mode, granted, epoch: epoch as u8, teleports, generation };
        (self.next_id, self.next_generation) = (id.wrapping_add(1), generation.wrapping_add(1));
        Ok(FullHead { identity, resting, teleport_age })
    }

    /// Reads what follows `Lead::Other`.
    pub fn read_other(&mut self, reader: &mut BitReader, format: &Format, kind: u64) -> Result<Head> {
        Ok(match kind {
            FULL => Head::Full(self.read_identity(reader, format)?),
            BIRTH => {
                let (full, birth, has_first) =
                    (self.read_identity(reader, format)?, self.places.read(reader)?, reader.flag()?);
                let end = reader.flag()?.then(|| self.places.read(reader)).transpose()?;
                let until = end.map_or(self.tick, |end| end.tick);
                ensure!(
                    birth.tick + i64::from(has_first) <= until,
                    BadPacket,
                    "the packet has a spawn after its next state"
                );
                Head::Birth(BirthHead { full, birth, has_first, end })
            }
            kind @ (LEAVE | PLACED_LEAVE) => {
                let place =
                    if kind == LEAVE { Place::at(self.tick - read_age(reader)?) } else { self.places.read(reader)? };
                let last = reader.flag()?.then(|| read_layout(reader, format)).transpose()?;
                // Only a despawn has a last state.
                let cause = match kind {
                    _ if last.is_some() => Departure::Despawned,
                    LEAVE => Departure::Unknown,
                    _ if reader.flag()? => Departure::Despawned,
                    _ => Departure::OutOfView,
                };
                Head::Leave(LeaveHead { place, last, cause })
            }
            FOLLOW_UP => {
                let resting = reader.flag()?;
                if reader.flag()? {
                    let (ticks, (entity_type, audience)) = (reader.gamma()? as u32, read_layout(reader, format)?);
                    self.lineage = Lineage { ticks, entity_type, audience };
                }
                ensure!(self.lineage.ticks > 0, BadPacket, "the packet has a follow-up to no earlier record");
                Head::FollowUp { lineage: self.lineage, resting }
            }
            LAST_DELTA => Head::LastDelta(LastDeltaHead {
                place: self.places.read(reader)?,
                is_older: reader.flag()?,
                calm: reader.flag()?,
            }),
            PIECES => {
                let mut number = || reader.gamma().map(|number| number.min(u32::MAX.into()) as u32);
                Head::Pieces { first: number()?, length: number()? }
            }
            kind => bail!(BadPacket, "the packet has a record of the unknown kind {kind}"),
        })
    }
}

fn write_layout(writer: &mut BitWriter, format: &Format, entity_type: usize, audience: Scope) {
    format.write_type(writer, entity_type);
    writer.flag(audience == Scope::Owner);
    if audience != Scope::Owner && format.has_team_fields(entity_type) {
        writer.flag(audience == Scope::Team);
    }
}

fn read_layout(reader: &mut BitReader, format: &Format) -> Result<(usize, Scope)> {
    let (entity_type, is_owner) = (format.read_type(reader)?, reader.flag()?);
    let is_team = !is_owner && format.has_team_fields(entity_type) && reader.flag()?;
    Ok((entity_type, Scope::AUDIENCES[2 * usize::from(is_owner) + usize::from(is_team)]))
}

fn write_long_delta(out: &mut Output, step: i64, resting: bool, calm: bool) {
    if step > 0 && !resting {
        out.write_lead(out.coder, SKIP);
        out.writer.gamma(step as u64 - 1);
    } else {
        write_other(out, step, DELTA);
        out.writer.flag(resting);
    }
    out.writer.flag(calm);
}

fn write_other(out: &mut Output, step: i64, kind: u64) {
    out.write_lead(out.coder, OTHER);
    out.writer.gamma(zigzag_wide(-step));
    out.writer.gamma(kind);
}
