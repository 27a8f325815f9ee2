//! When each entity came into one player's view and left it, and how that player was shown it.

use super::tape::{
    Budget, MAX_NUMBER_BYTES, Tape, has_item, read_choice, read_signed, read_tick, read_u32, write_signed,
};
use crate::error::Result;
use crate::schema::{Reference, Scope};
use crate::snapshot::{Identity, Mode};
use crate::wire::bits::BitReader;

/// One life of an id.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Life {
    pub id: u32,
    pub generation: u16,
}

impl From<Identity> for Life {
    fn from(Identity { id, generation, .. }: Identity) -> Self {
        Self { id, generation }
    }
}

impl From<Reference> for Life {
    fn from(Reference { id, generation }: Reference) -> Self {
        Self { id, generation: generation as u16 }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Look {
    pub mode: Mode,
    pub audience: Scope,
    /// The entity's team, if its type has fields or a visibility for that.
    pub team: Option<u32>,
    /// The player saw it only for being on that team.
    pub is_team_only: bool,
}

#[derive(Clone, Copy)]
pub enum SightingKind {
    Seen(Look),
    /// The player stopped drawing it at this tick.
    Gone(i64),
}

#[derive(Clone, Copy)]
pub struct Sighting {
    /// It holds for what is recorded after this tick. The life need not have begun by then.
    pub after: i64,
    pub life: Life,
    pub kind: SightingKind,
}

/// What each sighting is coded against.
#[derive(Clone, Copy, Default)]
struct Context {
    after: i64,
    life: Life,
    look: Look,
}

pub struct SightingWriter {
    pub tape: Tape,
    last: Context,
}

impl SightingWriter {
    pub fn new(origin_tick: i64) -> Self {
        Self { tape: Tape::default(), last: Context { after: origin_tick, ..Context::default() } }
    }

    pub fn write(&mut self, Sighting { after, life, kind }: Sighting) {
        let last = &mut self.last;
        self.tape.write_item(6 * MAX_NUMBER_BYTES, |writer| {
            write_signed(writer, after - last.after);
            write_signed(writer, (life.id.wrapping_sub(last.life.id).wrapping_sub(1) as i32).into());
            write_signed(writer, (life.generation.wrapping_sub(last.life.generation).wrapping_sub(1) as i16).into());
            (last.after, last.life) = (after, life);
            writer.flag(matches!(kind, SightingKind::Gone(_)));
            match kind {
                SightingKind::Gone(tick) => write_signed(writer, tick - after),
                SightingKind::Seen(look) => {
                    writer.flag(look != last.look);
                    if std::mem::replace(&mut last.look, look) != look {
                        writer.gamma(look.mode as u64);
                        writer.gamma(look.audience as u64);
                        writer.flag(look.team.is_some());
                        look.team.into_iter().for_each(|team| writer.gamma(team.into()));
                        writer.flag(look.is_team_only);
                    }
                }
            }
        });
    }
}

pub fn read_sightings(bytes: &[u8], origin_tick: i64, mut budget: Budget) -> Result<Vec<Sighting>> {
    let (mut reader, mut sightings) = (BitReader::new(bytes), Vec::new());
    let Context { mut after, mut life, mut look } = Context { after: origin_tick, ..Context::default() };
    while has_item(&mut reader)? {
        after = read_tick(&mut reader, after)?;
        life.id = life.id.wrapping_add(read_signed(&mut reader)? as u32).wrapping_add(1);
        life.generation = life.generation.wrapping_add(read_signed(&mut reader)? as u16).wrapping_add(1);
        let kind = if reader.flag()? {
            SightingKind::Gone(read_tick(&mut reader, after)?)
        } else {
            if reader.flag()? {
                look.mode = read_choice(&mut reader, "a mode", &Mode::ALL)?;
                look.audience = read_choice(&mut reader, "an audience", &Scope::AUDIENCES)?;
                look.team = reader.flag()?.then(|| read_u32(&mut reader, "a team")).transpose()?;
                look.is_team_only = reader.flag()?;
            }
            SightingKind::Seen(look)
        };
        budget.spend(4 * size_of::<Sighting>(), "what a player saw")?;
        sightings.push(Sighting { after, life, kind });
    }
    Ok(sightings)
}
