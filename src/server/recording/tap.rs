//! Feeds a recorder from the server's world, as if to a client that loses nothing and sees everything.

use super::sights::{Sights, generation_of};
use crate::memory::Grow;
use crate::recording::{Batch, BatchKind, EntityWriter, Leave, Note, Recorder, Source, State, Subject};
use crate::schema::{Reference, Scope};
use crate::server::peer::{Peers, unlocked};
use crate::server::world::World;
use crate::snapshot::{Departure, Group, Identity, Place};
use rustc_hash::FxHashMap;

pub struct Tap {
    pub recorder: Recorder,
    max_message_bytes: usize,
    last_snapshot: Option<i64>,
    /// The place that the next spawn, despawn or message has, if it is of this tick.
    next_place: Place,
    /// The entities that have spawned in this tick. Their first states are those at its end.
    newborn: FxHashMap<u32, Place>,
    sights: Sights,
    /// The entities that any player steps, in rising order: in this tick, and in the last.
    stepped: Vec<u32>,
    were_stepped: Vec<u32>,
    /// Working room.
    births: Vec<(u32, Place)>,
    lanes: Vec<Group>,
}

/// A reference as a recording has it. One to an entity that has gone is null, as it is for a client.
pub fn recorded(world: &World, reference: Reference) -> Option<Reference> {
    let generation = generation_of(world.births.origin(world.resolve(reference)?).serial);
    Some(Reference { generation: generation.into(), ..reference })
}

/// An entity as it is now. `room` is for its lanes, if it has references.
fn state_of<'a>(world: &'a World, index: u32, room: &'a mut Vec<Group>) -> State<'a> {
    let entity = &world.entities[index as usize];
    let layout = world.manifest.format.layout(entity.entity_type.into(), Scope::Owner);
    let mut lanes = &world.lanes_from(entity)[..layout.groups()];
    if layout.schema().has_references() {
        lanes.clone_into(room);
        layout.schema().quantiser().translate(room.as_flattened_mut(), Scope::Owner, |to| recorded(world, to));
        lanes = room;
    }
    let identity = Identity {
        id: entity.id,
        entity_type: layout.entity_type,
        owner: entity.owner,
        granted: Scope::Owner,
        teleports: entity.teleports,
        generation: generation_of(world.births.origin(index).serial),
        ..Identity::default()
    };
    State { identity, lanes, resting: false, birth: None, rested_until: None, teleport_tick: entity.teleport_tick }
}

/// Writes an entity into a snapshot with the rests and jumps that a client would be told of, so that both draw one path.
/// `previous` is the tick of the snapshot before.
fn write_in_snapshot(
    writer: &mut EntityWriter,
    world: &World,
    (batch, previous): (Batch, i64),
    index: u32,
    state: State,
) {
    let (slot, tick, interval) = (index as usize, batch.tick, world.manifest.send_interval);
    let known = writer.known(slot);
    // A change of reference is not among an entity's activity.
    let is_as_known = known.is_none_or(|known| known.lanes == state.lanes);
    let woke_tick = world.entities[slot].woke_tick(Scope::Owner);
    let state = State {
        resting: is_as_known && world.activity(index, Scope::Owner).is_resting(&world.manifest, tick),
        rested_until: Some(previous.max(tick - interval * (1 + (tick - woke_tick - 1).max(0) / interval))),
        teleport_tick: state.teleport_tick + (-state.teleport_tick).rem_euclid(interval),
        ..state
    };
    if known.is_none_or(|known| known.tick < tick) && !writer.has_resting(slot, state) {
        writer.write(batch, slot, state);
    }
}

impl Tap {
    /// Gives `None` if there is no memory for it.
    pub fn new(world: &World, level: Option<u32>, max_message_bytes: usize) -> Option<Self> {
        Some(Self {
            recorder: Recorder::new(&world.manifest, Source::Server, world.tick, level)?,
            max_message_bytes: max_message_bytes.max(world.manifest.datagram_message_bytes()),
            last_snapshot: None,
            next_place: Place::at(world.tick - 1),
            newborn: FxHashMap::default(),
            sights: Sights::default(),
            stepped: Vec::new(),
            were_stepped: Vec::new(),
            births: Vec::new(),
            lanes: world.manifest.format.room_for_lanes(),
        })
    }

    pub fn place(&mut self, world: &World) -> Place {
        if self.next_place.tick != world.tick {
            self.next_place = Place::at(world.tick);
        }
        self.next_place
    }

    fn take_place(&mut self, world: &World) -> Place {
        let place = self.place(world);
        self.next_place.rank = place.rank.saturating_add(1);
        place
    }

    pub fn add_note(&mut self, world: &World, subject: Subject, bytes: &[u8]) {
        if bytes.len() > self.max_message_bytes {
            return self.recorder.dropped_messages += 1;
        }
        let Place { tick, messages: index, .. } = self.place(world);
        self.next_place.messages = index.saturating_add(1);
        self.recorder.add_note(Note { tick, index, subject }, bytes);
    }

    pub fn note_level(&mut self, world: &World, peers: &mut Peers, level: u32) {
        self.sights.note_level(&mut self.recorder, world, peers);
        self.add_note(world, Subject::Level(level), &[]);
    }

    pub fn note_spawn(&mut self, world: &World, entity: u32) {
        let place = self.take_place(world);
        let has_room = self.newborn.grow(1) && self.births.grow_to(self.newborn.len() + 1);
        if !self.recorder.fail_if(!has_room) {
            self.newborn.insert(entity, place);
        }
    }

    /// Call it just before the world forgets an entity.
    pub fn note_despawn(&mut self, world: &World, peers: &mut Peers, entity: u32, cause: Departure) {
        self.sights.note_despawn(&mut self.recorder, world, peers, entity);
        let (place, slot) = (self.take_place(world), entity as usize);
        let state = state_of(world, entity, &mut self.lanes);
        // No client sees a life that a change of level ends in its first tick.
        if let Some(birth) = self.newborn.remove(&entity).filter(|_| cause == Departure::Despawned) {
            let batch = Batch { tick: place.tick, kind: BatchKind::Lives };
            self.recorder.world.write(batch, slot, State { birth: Some(birth), ..state });
        }
        for writer in [&mut self.recorder.world, &mut self.recorder.steps] {
            // A last state would be drawn as a slide if a teleport came before it.
            let is_on_path =
                writer.known(slot).is_some_and(|known| known.identity.teleports == state.identity.teleports);
            let last =
                (is_on_path && !writer.has_resting(slot, State { resting: true, ..state })).then_some(state.lanes);
            writer.leave(place.tick, slot, Leave { place, cause, last });
        }
    }

    /// Records a tick that has ended. If it `may_be_sent`, it is the one that clients get of a snapshot that is due.
    pub fn end_tick(&mut self, world: &World, peers: &mut Peers, tick: i64, may_be_sent: bool) {
        let interval = world.manifest.send_interval;
        let is_snapshot = self.last_snapshot.is_none_or(|last| {
            tick.div_euclid(interval) > last.div_euclid(interval) && (may_be_sent || (tick + 1) % interval == 0)
        });
        self.write_world(world, tick, is_snapshot);
        self.write_steps(world, peers, tick);
        self.sights.write_views(&mut self.recorder, world, peers, tick);
    }

    fn write_world(&mut self, world: &World, tick: i64, is_snapshot: bool) {
        let batch =
            if is_snapshot { self.recorder.begin_snapshot(tick) } else { Batch { tick, kind: BatchKind::Lives } };
        self.births.extend(self.newborn.drain());
        self.births.sort_unstable_by_key(|&(entity, place)| (place.rank, entity));
        for (entity, birth) in self.births.drain(..) {
            let state = State { birth: Some(birth), ..state_of(world, entity, &mut self.lanes) };
            self.recorder.world.write(batch, entity as usize, state);
        }
        if is_snapshot {
            let previous = self.last_snapshot.replace(tick).unwrap_or(tick - 1);
            self.sights.note_snapshot(tick);
            for (index, _) in (0..).zip(&world.entities).filter(|(_, entity)| entity.is_alive) {
                write_in_snapshot(
                    &mut self.recorder.world,
                    world,
                    (batch, previous),
                    index,
                    state_of(world, index, &mut self.lanes),
                );
            }
        }
    }

    fn write_steps(&mut self, world: &World, peers: &mut Peers, tick: i64) {
        std::mem::swap(&mut self.stepped, &mut self.were_stepped);
        self.stepped.clear();
        for view in peers.values_mut().map(|peer| &unlocked(peer).view) {
            // What a player has just spawned is in no view yet.
            let owned = world.by_owner.get(&view.interest.client).into_iter().flatten();
            let is_stepped = |&entity: &u32| {
                world.entities[entity as usize].is_alive && view.interest.mode(world, entity).is_simulated()
            };
            let most = self.stepped.len() + view.stepped.len() + owned.clone().count();
            if self.recorder.fail_if(!self.stepped.grow_to(most)) {
                return;
            }
            self.stepped.extend(view.stepped.iter().chain(owned).copied().filter(is_stepped));
        }
        self.stepped.sort_unstable();
        self.stepped.dedup();
        let (writer, batch) = (&mut self.recorder.steps, Batch { tick, kind: BatchKind::Snapshot });
        for &entity in self.were_stepped.iter().filter(|entity| self.stepped.binary_search(entity).is_err()) {
            writer.leave(
                tick,
                entity as usize,
                Leave { place: Place::at(tick), cause: Departure::OutOfView, last: None },
            );
        }
        for &entity in &self.stepped {
            let (slot, state) = (entity as usize, state_of(world, entity, &mut self.lanes));
            let birth = (world.births.origin(entity).tick == tick).then(|| Place::at(tick));
            let state = State { resting: writer.has(slot, state), birth, rested_until: Some(tick - 1), ..state };
            writer.begin(batch);
            if !writer.has_resting(slot, state) {
                writer.write(batch, slot, state);
            }
        }
    }

    pub fn follow_sights(&mut self, world: &World, peers: &mut Peers) {
        self.sights.follow(&mut self.recorder, world, peers, |writer, entity| {
            let slot = entity as usize;
            writer.known(slot).is_some() && !writer.has(slot, state_of(world, entity, &mut self.lanes))
        });
    }

    /// A chunk ends just after a snapshot, so that the next can begin with that one.
    pub fn can_end_chunk(&self, world: &World, chunk_s: f64) -> bool {
        self.last_snapshot == Some(world.tick - 1) && self.recorder.is_full(world.manifest.ticks(chunk_s))
    }

    pub fn end_chunk(&mut self, bytes: &mut Vec<u8>) -> bool {
        let is_written = self.recorder.end_chunk(bytes);
        self.sights.repeat(&mut self.recorder);
        is_written
    }

    /// Records the world as it stands, which is at `tick` unless the game has changed it since that ended.
    pub fn finish(&mut self, world: &World, peers: &mut Peers, tick: i64) {
        self.follow_sights(world, peers);
        let tick = tick.max(self.next_place.tick).max(self.recorder.first_tick());
        if self.last_snapshot != Some(tick) {
            self.write_world(world, tick, true);
        }
    }
}
