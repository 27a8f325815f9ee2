//! The true past of the world's entities, in a `History` for each type.

use super::lives::{LateParents, Life};
use super::riders::{Extents, Riders};
use super::world::World;
use crate::error::{Error, ErrorKind, Result, try_reserve};
use crate::manifest::{EntityType, Manifest};
use crate::memory::Grow;
use crate::rewind::aabb::Aabb;
use crate::rewind::history::{History, HistoryConfig};
use crate::rewind::shape::Shape;
use crate::schema::Scope;
use rustc_hash::FxHashMap;

/// A client may go on drawing an entity under its last parent for this long, if it hears nothing more of it.
const LONGEST_SILENCE_S: f64 = 3.0;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Motion {
    #[default]
    None,
    Moved,
    Jumped,
}

/// An entity that is recorded in every tick, and when it last was.
#[derive(Clone, Copy)]
struct Stepped {
    tick: i64,
    revision: u32,
    id: u32,
    entity_type: usize,
}

/// The histories of one type.
struct Histories {
    at_snapshots: Option<History>,
    /// It has the entities that are recorded in every tick.
    each_tick: History,
}

impl Extents for Vec<Histories> {
    fn trail(&self, entity_type: usize, id: u32) -> Option<[Aabb; 2]> {
        let Histories { at_snapshots, each_tick } = &self[entity_type];
        let (sparse, dense) = (at_snapshots.as_ref()?.trail_of(id), each_tick.trail_of(id));
        (!sparse[0].is_empty()).then(|| [0, 1].map(|part| sparse[part].union(dense[part])))
    }

    fn reach(&self, entity_type: usize, id: u32) -> f64 {
        self[entity_type].at_snapshots.as_ref().map_or(0.0, |history| history.reach_of(id))
    }
}

pub struct Pasts {
    histories: Vec<Histories>,
    /// How each entity has moved since the last record, and the list of those that have.
    changes: Vec<Motion>,
    changed: Vec<u32>,
    /// The entities that are recorded in every tick, by their indices.
    stepped: FxHashMap<u32, Stepped>,
    recorded_tick: Option<i64>,
    riders: Riders,
    late_parents: LateParents,
    /// How long after a ride a query may still find the rider on its parent.
    riding_ticks: i64,
}

pub fn no_history(entity_type: &EntityType) -> Error {
    let name = entity_type.name();
    Error::new(
        ErrorKind::InvalidState,
        format_args!("type '{name}' keeps no history: give it shapes, or set keep_history"),
    )
}

impl Pasts {
    pub fn new(manifest: &Manifest, max_rewind_s: f64) -> Result<Self> {
        let duration_s = (max_rewind_s + manifest.send_interval_s()).min(60.0);
        let mut histories = Vec::new();
        for entity_type in &manifest.types {
            let config = HistoryConfig {
                tick_rate: manifest.settings.tick_rate,
                duration_s,
                placement: entity_type.placement(),
                skips_children: true,
            };
            let history = || {
                let mut history = History::new(entity_type.schema.clone(), config)?;
                history.set_default_shapes(&entity_type.shapes).map(|()| history)
            };
            histories.push(Histories {
                at_snapshots: entity_type.keep_history.then(history).transpose()?,
                each_tick: history()?,
            });
        }
        let riding_ticks = manifest.ticks(duration_s + LONGEST_SILENCE_S);
        Ok(Self {
            histories,
            changes: Vec::new(),
            changed: Vec::new(),
            stepped: FxHashMap::default(),
            recorded_tick: None,
            riders: Riders::new(manifest.ticks(duration_s) + 2 * manifest.send_interval, riding_ticks),
            late_parents: LateParents::default(),
            riding_ticks,
        })
    }

    /// Makes room to note changes to this many entities.
    pub fn reserve(&mut self, entities: usize) -> Result {
        let [more, more_changed] = [self.changes.len(), self.changed.len()].map(|held| entities.saturating_sub(held));
        try_reserve(&mut self.changes, more)?;
        try_reserve(&mut self.changed, more_changed)
    }

    #[inline]
    fn note(&mut self, entity: u32, change: Motion) {
        self.changes.resize(self.changes.len().max(entity as usize + 1), Motion::None);
        let noted = &mut self.changes[entity as usize];
        if *noted == Motion::None {
            self.changed.push(entity);
        }
        *noted = change.max(*noted);
    }

    /// Whether what the histories at snapshots hold for a life's id at a moment is from before that life.
    pub fn is_before(&self, life: &Life, moment: f64) -> bool {
        self.recorded_tick.map_or(moment, |newest| moment.min(newest as f64)) < life.born as f64
    }

    pub fn late_parents(&self) -> &LateParents {
        &self.late_parents
    }

    /// Call at the end of each tick, and before any later record. Nothing may be recorded if it fails.
    pub fn note_riders(&mut self, world: &World) -> Result {
        self.late_parents.forget_until(world.tick - self.riding_ticks);
        let has_room = self.riders.review(world, &self.histories);
        validate!(self.riders);
        ensure!(has_room, OutOfMemory, "could not allocate room for the history of a rider");
        Ok(())
    }

    /// The entities that a query cannot find by their own positions.
    pub fn riders(&self) -> &Riders {
        &self.riders
    }

    pub fn note_jump(&mut self, world: &World, entity: u32) {
        if world.type_of(entity).keep_history {
            self.note(entity, Motion::Jumped);
        }
    }

    /// Gives a function to call with each entity of one type that moves.
    #[inline]
    pub fn note_moves(&mut self, entity_type: usize) -> impl FnMut(u32) {
        let is_kept = self.histories.get(entity_type).is_some_and(|histories| histories.at_snapshots.is_some());
        move |entity| {
            if is_kept {
                self.note(entity, Motion::Moved);
            }
        }
    }

    pub fn note_despawn(&mut self, world: &World, entity: u32) {
        self.late_parents.note_despawn(world, entity);
        self.riders.note_despawn(world.entities[entity as usize].id, world.tick);
        if let Some(Stepped { id, entity_type, .. }) = self.stepped.remove(&entity) {
            self.histories[entity_type].each_tick.despawn_or_defer(world.tick, id);
        }
        if let Some(history) = &mut self.histories[world.type_of(entity).index].at_snapshots {
            history.despawn_or_defer(world.tick, world.entities[entity as usize].id);
        }
    }

    pub fn set_shapes(&mut self, world: &World, entity: u32, shapes: &[Shape]) -> Result {
        let (entity_type, id) = (world.type_of(entity), world.entities[entity as usize].id);
        let Histories { at_snapshots, each_tick } = &mut self.histories[entity_type.index];
        let history = at_snapshots.as_mut().ok_or_else(|| no_history(entity_type))?;
        history.finish_despawns()?;
        let reach = history.reach_of(id);
        history.set_shapes(world.tick, id, shapes)?;
        if history.reach_of(id) > reach {
            each_tick.allow_reach(id, history.reach_of(id));
            self.riders.note_growth(world, &self.histories, id);
        }
        Ok(())
    }

    /// Records the states as those of `tick`. `room` fits any state.
    pub fn record(&mut self, world: &World, tick: i64, room: &mut [u8]) -> Result {
        if self.recorded_tick.replace(tick) == Some(tick) {
            return Ok(());
        }
        for history in self.histories.iter_mut().flat_map(|each| &mut each.at_snapshots) {
            history.finish_despawns()?;
            history.advance(tick)?;
        }
        let mut outcome = Ok(());
        // A change stays noted until it has been recorded, since the entity may never change again.
        self.changed.retain(|&index| {
            // A pause records its last tick late. What has spawned since waits, since its id may have despawned in the next.
            if outcome.is_err() || world.births.origin(index).tick > tick {
                return true;
            }
            let (entity, entity_type) = (&world.entities[index as usize], world.type_of(index));
            let jumped = self.changes[index as usize] == Motion::Jumped;
            if let Some(history) = self.histories[entity_type.index].at_snapshots.as_mut().filter(|_| entity.is_alive) {
                match history.record(tick, entity.id, world.state_in(index, room), jumped) {
                    Ok(true) => self.riders.note_growth(world, &self.histories, entity.id),
                    Ok(false) => {}
                    Err(error) => {
                        outcome = Err(error);
                        return true;
                    }
                }
            }
            self.changes[index as usize] = Motion::None;
            false
        });
        outcome
    }

    /// Records the `stepped` entities as those of `tick`, and ends the records of any others. It may name one twice.
    pub fn record_stepped(
        &mut self,
        world: &World,
        tick: i64,
        stepped: impl Iterator<Item = u32>,
        room: &mut [u8],
    ) -> Result {
        self.histories.iter_mut().try_for_each(|each| each.each_tick.finish_despawns())?;
        for index in stepped.filter(|&index| world.entities[index as usize].is_alive) {
            let (entity, entity_type, revision) =
                (&world.entities[index as usize], world.type_of(index), world.activity(index, Scope::Owner).revision);
            let (Histories { at_snapshots, each_tick: history }, now) = (
                &mut self.histories[entity_type.index],
                Stepped { tick, revision, id: entity.id, entity_type: entity_type.index },
            );
            history.advance(tick)?;
            ensure!(self.stepped.grow(1), OutOfMemory, "could not allocate room for entity {}'s history", entity.id);
            let before = self.stepped.get(&index).copied();
            // It may have jumped in an earlier tick, whose record found no memory.
            let jumped = before.is_none_or(|before| entity.teleport_tick > before.tick);
            // A change of reference leaves the revision as it is.
            if jumped || entity_type.schema.has_references() || before.is_some_and(|before| before.revision != revision)
            {
                let has_grown = history.record(tick, entity.id, world.state_in(index, room), jumped)?;
                if let Some(shaped) = at_snapshots.as_ref().filter(|_| before.is_none()) {
                    history.allow_reach(entity.id, shaped.reach_of(entity.id));
                }
                if has_grown {
                    self.riders.note_growth(world, &self.histories, entity.id);
                }
            }
            self.stepped.insert(index, now);
        }
        for (_, Stepped { id, entity_type, .. }) in self.stepped.extract_if(|_, stepped| stepped.tick < tick) {
            self.histories[entity_type].each_tick.despawn_or_defer(tick, id);
        }
        Ok(())
    }

    /// The history of a type at its snapshots, if it keeps one.
    pub fn at_snapshots(&self, entity_type: usize) -> Option<&History> {
        self.histories[entity_type].at_snapshots.as_ref()
    }

    /// The history, at every tick, of those of a type that some client draws between one tick and the next.
    pub fn at_each_tick(&self, entity_type: usize) -> &History {
        &self.histories[entity_type].each_tick
    }
}
