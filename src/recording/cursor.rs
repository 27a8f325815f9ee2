//! A place in one stream of entities, over chunks that follow each other.

use super::change::{Batch, BatchKind, Change, Known, Leave, State};
use super::chunk::{Chunk, Damage, Stream};
use super::description::Description;
use super::entity_reader::EntityReader;
use super::sightings::{Life, Look, Sighting, SightingKind, read_sightings};
use super::tape::Budget;
use crate::schema::Scope;
use crate::snapshot::{Departure, Identity, Place};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::sync::Arc;

/// Shows a server's recording as one player was shown it.
#[derive(Clone, Copy)]
pub struct Lens {
    pub player: u32,
    /// The entities that the player could not see are shown too, as interpolated and with their public fields.
    pub shows_unseen: bool,
    pub reveal: Reveal,
}

/// How much of what the player was shown.
#[derive(Clone, Copy)]
pub enum Reveal {
    /// What is for everyone, and what is for this team.
    ToTeam(Option<u32>),
    UpTo(Scope),
}

impl Lens {
    /// What it lets through of a look, if anything.
    fn narrow(&self, look: Look) -> Option<Look> {
        let most = match self.reveal {
            Reveal::ToTeam(team) if team.is_some() && team == look.team => Scope::Team,
            Reveal::ToTeam(_) => Scope::Everyone,
            Reveal::UpTo(most) => most,
        };
        (most > Scope::Everyone || !look.is_team_only).then_some(Look { audience: look.audience.min(most), ..look })
    }
}

/// What a lens has in view.
struct Sight {
    lens: Lens,
    stream: Stream,
    seen: FxHashMap<Life, Look>,
    coming: VecDeque<Sighting>,
    /// The tick of the last snapshot that has been read. What rested then may have moved since.
    snapshot_tick: i64,
}

pub struct Cursor {
    reader: EntityReader,
    budget: Budget,
    /// The chunks after the one that is being read.
    chunks: VecDeque<Arc<Chunk>>,
    sight: Option<Sight>,
}

impl Sight {
    /// An identity as the player had it, if it did. A player has every tick only of what it steps.
    fn identity(&self, identity: Identity) -> Option<Identity> {
        let look = self.seen.get(&identity.into()).and_then(|&look| self.lens.narrow(look));
        let look = look.or(self.lens.shows_unseen.then(Look::default))?;
        let granted: Scope = look.audience.min(identity.granted);
        (self.stream == Stream::World || look.mode.is_simulated()).then_some(Identity {
            mode: look.mode,
            granted,
            ..identity
        })
    }

    fn filter<'a>(&self, change: Change<'a>) -> Option<Change<'a>> {
        Some(match change {
            Change::State(state) => Change::State(State { identity: self.identity(state.identity)?, ..state }),
            Change::Leave(identity, leave) => Change::Leave(self.identity(identity)?, leave),
        })
    }

    /// Takes a sighting in, and gives the change that it makes to its entity, with the tick of that.
    fn apply<'a>(&mut self, sighting: Sighting, known: Option<&'a Known>) -> Option<(i64, Change<'a>)> {
        let before = known.and_then(|known| self.identity(known.identity));
        let mut left_at = sighting.after;
        match sighting.kind {
            SightingKind::Seen(look) => drop(self.seen.insert(sighting.life, look)),
            SightingKind::Gone(tick) => (_, left_at) = (self.seen.remove(&sighting.life), tick),
        }
        let known = known?;
        match (before, self.identity(known.identity)) {
            (before, after) if before == after => None,
            (_, Some(identity)) => {
                // The recorder makes sure only of a state that the player gains.
                let is_gain = before.is_none_or(|before| before.granted < identity.granted);
                let rested_until = if is_gain { sighting.after } else { sighting.after.min(self.snapshot_tick) };
                let tick = if known.resting { known.tick.max(rested_until) } else { known.tick };
                Some((tick, Change::State(State { identity, ..known.state() })))
            }
            (before, None) => {
                let leave = Leave { place: Place::at(left_at), cause: Departure::OutOfView, last: None };
                Some((left_at, Change::Leave(before?, leave)))
            }
        }
    }
}

/// Is given each change, with its tick and its slot.
pub trait Take: FnMut(i64, usize, Change) {}
impl<T: FnMut(i64, usize, Change)> Take for T {}

impl Cursor {
    pub fn new(description: &Description, stream: Stream, lens: Option<Lens>) -> Self {
        Self {
            reader: EntityReader::new(description, stream),
            budget: description.budget,
            chunks: VecDeque::new(),
            sight: lens.map(|lens| Sight {
                lens,
                stream,
                seen: FxHashMap::default(),
                coming: VecDeque::new(),
                snapshot_tick: i64::MIN,
            }),
        }
    }

    pub fn append(&mut self, chunk: &Arc<Chunk>) -> Result<(), Damage> {
        if let Some(sight) = &mut self.sight {
            let held = (sight.seen.len() + sight.coming.len()) * 2 * size_of::<Sighting>();
            let ([_, bytes], budget) = (chunk.player(sight.lens.player), Budget(self.budget.0.saturating_sub(held)));
            let sightings = read_sightings(bytes, chunk.summary.origin_tick, budget);
            sight.coming.extend(sightings.map_err(|error| chunk.blame(error))?);
            // Those that follow a player's last snapshot in one chunk are known only in the next.
            sight.coming.make_contiguous().sort_by_key(|sighting| sighting.after);
        }
        self.chunks.push_back(chunk.clone());
        Ok(())
    }

    /// The lives that the player sees at some time in the chunks that have been appended and not yet read, each time with
    /// whether the lens shows it.
    pub fn coming_lives(&self) -> impl Iterator<Item = (Life, bool)> {
        self.sight.iter().flat_map(|Sight { lens, coming, .. }| {
            coming.iter().filter_map(|sighting| match sighting.kind {
                SightingKind::Seen(look) => Some((sighting.life, lens.shows_unseen || lens.narrow(look).is_some())),
                SightingKind::Gone(_) => None,
            })
        })
    }

    /// The next batch, if the chunks that have been appended have one.
    pub fn peek(&mut self) -> Result<Option<Batch>, Damage> {
        while self.reader.peek().is_none() {
            let Some(chunk) = self.chunks.pop_front() else { break };
            self.reader.open(chunk.clone()).map_err(|error| chunk.blame(error))?;
        }
        Ok(self.reader.peek())
    }

    /// Reads the batch that `peek` gives.
    pub fn read(&mut self, take: &mut impl Take) -> Result<(), Damage> {
        let (Some(Batch { tick, kind }), Some(chunk)) = (self.peek()?, self.reader.chunk().cloned()) else {
            return Ok(());
        };
        self.see_through(tick - 1, take);
        let sight = self.sight.as_ref();
        let outcome = self.reader.read(|slot, change| {
            let shown = sight.map_or(Some(change), |sight| sight.filter(change));
            shown.into_iter().for_each(|change| take(tick, slot, change));
        });
        outcome.map_err(|error| chunk.blame(error))?;
        if let Some(sight) = self.sight.as_mut().filter(|_| kind == BatchKind::Snapshot) {
            sight.snapshot_tick = tick;
        }
        if self.peek()?.is_none_or(|next| next.tick > tick) {
            self.see_through(tick, take);
        }
        Ok(())
    }

    /// Takes in the sightings that hold after `tick` or an earlier one.
    fn see_through(&mut self, tick: i64, take: &mut impl Take) {
        let Some(sight) = &mut self.sight else { return };
        while let Some(sighting) = sight.coming.front().copied().filter(|sighting| sighting.after <= tick) {
            sight.coming.pop_front();
            let found = self.reader.entities.find(sighting.life.id);
            let found = found.filter(|(_, known)| Life::from(known.identity) == sighting.life);
            if let Some(((tick, change), (slot, _))) = sight.apply(sighting, found.map(|(_, known)| known)).zip(found) {
                take(tick, slot, change);
            }
        }
    }

    /// Passes over all up to `tick`, and then gives the latest state of each entity that is there. It also gives the tick of
    /// the last batch that it passed.
    pub fn start_at(&mut self, tick: i64, take: &mut impl Take) -> Result<Option<i64>, Damage> {
        let (mut newest, ignore) = (None, &mut |_: i64, _: usize, _: Change| {});
        while let Some(batch) = self.peek()?.filter(|batch| batch.tick <= tick) {
            newest = newest.max(Some(batch.tick));
            self.read(ignore)?;
        }
        self.see_through(tick, ignore);
        for (slot, known) in self.reader.entities.iter() {
            let (state, sight) = (Change::State(known.state()), self.sight.as_ref());
            let tick = if known.resting { known.tick.max(newest.unwrap_or(known.tick)) } else { known.tick };
            sight
                .map_or(Some(state), |sight| sight.filter(state))
                .into_iter()
                .for_each(|state| take(tick, slot, state));
        }
        Ok(newest)
    }
}
