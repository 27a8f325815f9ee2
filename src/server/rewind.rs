//! Lag compensation: where each entity was in the frame that a player was looking at.
//!
//! An entity that the client interpolates or dead-reckons is drawn again from what it was sent. One that it steps itself
//! comes from the server's own states, tick by tick. Any other, such as one that it cannot see, is where it really was.
//! A child is composed with its parent as that was seen, which may be from another source and another moment.
//! A query is about the entity that has an id now, but a parent is the life that its child named, even if that has ended.

use super::drawn::{Drawing, Pose, Redrawer, SentLife};
use super::lives::Life;
use super::pasts::{Pasts, no_history};
use super::riders::Shortlist;
use super::view::View;
use super::world::World;
use crate::error::Result;
use crate::input::sight::Sight;
use crate::manifest::Manifest;
use crate::rewind::aabb::Aabb;
use crate::rewind::history::History;
use crate::rewind::history::query::{Hit, Search};
use crate::rewind::transform::Transform;
use crate::schema::{Element, Reference, Scope};
use crate::snapshot::{Group, Mode};
use glam::DVec3;

/// How a client's frames come about.
#[derive(Clone, Copy)]
pub enum Watcher {
    /// It is of revision 1, which tells too little to rebuild its drawing.
    Released,
    /// It is in the server's process, and draws everything between the last two ticks.
    Host,
    Remote(Drawing),
}

/// Whose frame a query is in.
pub struct Viewpoint<'a> {
    pub sight: Sight,
    pub watcher: Watcher,
    pub view: &'a mut View,
}

/// What is known of an entity as it was seen.
#[derive(Clone, Copy)]
pub struct Sighting {
    pub entity_type: usize,
    pub moment: f64,
    pub has_teleported: bool,
    pub has_despawned: bool,
}

/// Working room that is kept from one query to the next.
pub struct Rooms {
    /// Each fits any state: for a drawing, for a parent's true past, and for a parent as it was seen.
    states: [Vec<u8>; 3],
    riders: Shortlist,
}

impl Rooms {
    pub fn new(manifest: &Manifest) -> Self {
        Self { states: [(); 3].map(|()| manifest.room_for_state()), riders: Shortlist::default() }
    }
}

pub struct Rewind<'a> {
    pub world: &'a World,
    pub pasts: &'a Pasts,
    pub redrawer: &'a mut Redrawer,
    pub rooms: &'a mut Rooms,
    /// With none, entities are where the last snapshot had them.
    pub from: Option<Viewpoint<'a>>,
}

/// Where an entity's state is to be found.
#[derive(Clone, Copy)]
enum Source<'a> {
    Snapshots(Pose),
    EachTick(Pose),
    Sent(&'a SentLife, Drawing, Sight),
}

/// What is being looked for.
#[derive(Clone, Copy)]
struct Subject {
    id: u32,
    entity_type: usize,
    /// With none, the id is free, and any life that it had will do.
    life: Option<Life>,
}

impl Subject {
    fn by_id(world: &World, id: u32, entity_type: usize) -> Self {
        Self { id, entity_type, life: Life::current(world, id) }
    }

    fn of(life: Life) -> Self {
        Self { id: life.id, entity_type: life.entity_type, life: Some(life) }
    }

    /// Its index in the world, if it is alive.
    fn entity(&self) -> Option<u32> {
        self.life?.entity()
    }

    /// Whether a history has another life under its id at a moment, if it has any.
    fn is_outside(&self, history: &History, moment: f64) -> bool {
        self.life.is_some_and(|life| moment < life.born as f64 || life.has_ended_by(history.kept(moment).0))
    }

    /// Writes its fields as they really were, if it was there then.
    fn true_state(&self, pasts: &Pasts, moment: f64, state: &mut [u8]) -> bool {
        !self.life.is_some_and(|life| pasts.is_before(&life, moment))
            && pasts
                .at_snapshots(self.entity_type)
                .is_some_and(|history| !self.is_outside(history, moment) && history.state_at(self.id, moment, state))
    }
}

/// An entity as it was seen, before it is composed with its parent.
#[derive(Clone, Copy)]
struct Seen {
    pose: Pose,
    /// It is the server's reference, even to a life that has ended.
    parent: Option<Reference>,
    /// It was drawn again from what the client was sent.
    is_redrawn: bool,
}

fn pose_at(moment: f64, interval: i64) -> Pose {
    let tick = moment.floor() as i64 - (moment.floor() as i64).rem_euclid(interval);
    Pose { moment, tick, state_tick: tick }
}

/// Whether a life that was sent is the one that has its id now, or nothing has that id.
fn is_current(world: &World, life: &SentLife) -> bool {
    world.index_of(life.id).is_none_or(|entity| world.births.origin(entity).serial == life.serial)
}

/// The life of an id that a client's frame is of. An entity that has left the view and come back has one for each stay, and
/// an id that is free may have had several types.
fn stay<'a>(world: &World, view: &'a View, id: u32, meant: Option<Life>, sight: Sight) -> Option<&'a SentLife> {
    let has_begun = |life: &&SentLife| Redrawer::has_begun(life, sight, &world.manifest);
    let stays =
        || view.sent.iter().filter(|life| life.id == id && meant.is_none_or(|meant| meant.serial == life.serial));
    let latest = meant.and_then(|meant| view.sent.of_slot(view.slot_index(meant.entity()?)?));
    latest.filter(has_begun).or_else(|| {
        let last = stays().last()?;
        stays().filter(has_begun).max_by_key(|life| life.samples.first_tick()).or(latest).or(Some(last))
    })
}

fn source<'a>(world: &World, pasts: &Pasts, from: Option<&'a Viewpoint>, subject: Subject) -> Source<'a> {
    let (Subject { id, entity_type, .. }, now) = (subject, pose_at(world.tick as f64, 1));
    let Some(&Viewpoint { sight, watcher, ref view }) = from else { return Source::Snapshots(now) };
    let (manifest, index) = (&*world.manifest, subject.entity().and_then(|entity| view.slot_index(entity)));
    let (mut mode, past) =
        (index.map(|index| view.slots[index as usize].identity.mode), pose_at(sight.playback, manifest.send_interval));
    let stepped = |moment: f64| {
        pasts.at_each_tick(entity_type).existed_at(id, moment).then(|| Source::EachTick(pose_at(moment, 1)))
    };
    let drawing = match watcher {
        Watcher::Released => {
            return Source::Snapshots(if mode.is_none_or(|mode| mode == Mode::Interpolated) { past } else { now });
        }
        Watcher::Host => return stepped(sight.playback).unwrap_or(Source::Snapshots(past)),
        Watcher::Remote(drawing) => drawing,
    };
    if let Some(life) = stay(world, view, id, subject.life, sight)
        && let Some(told) = Redrawer::mode(life, sight, manifest)
    {
        mode = Some(told);
        if !told.is_simulated() {
            return Source::Sent(life, drawing, sight);
        }
    }
    match mode {
        Some(mode) if mode.is_simulated() => stepped(sight.predicted).unwrap_or(Source::Snapshots(now)),
        _ => Source::Snapshots(past),
    }
}

/// Where an entity is found if its stay in the view was not on the screen, as just after it was hidden or shown. One that has
/// despawned had vanished from there, and is not found.
fn unseen_pose(world: &World, subject: Subject, sight: Sight) -> Option<Pose> {
    subject.entity().map(|_| pose_at(sight.playback, world.manifest.send_interval))
}

fn has_teleported(world: &World, id: u32, pose: Pose) -> bool {
    let since = |entity: u32| {
        world.entities[entity as usize].teleport_tick > pose.state_tick.max(world.births.origin(entity).tick)
    };
    world.index_of(id).is_some_and(since)
}

/// A life's local transform and its parent, as they really were at a moment. `room` fits any state.
fn true_link(
    pasts: &Pasts,
    world: &World,
    life: Life,
    moment: f64,
    room: &mut [u8],
) -> Option<(Transform, Option<Reference>)> {
    let entity_type = &world.manifest.types[life.entity_type];
    let state = &mut room[..entity_type.schema.size()];
    Subject::of(life).true_state(pasts, moment, state).then(|| entity_type.link_in(state))
}

/// Where a parent really was at a moment, by the server's reference to it. `room` fits any state.
fn true_transform(
    pasts: &Pasts,
    world: &World,
    parent: Option<Reference>,
    moment: f64,
    room: &mut [u8],
) -> Option<Transform> {
    Transform::of_parent(parent, |parent| {
        let life = pasts.late_parents().resolve(world, parent)?;
        // A child's way off a parent that despawns ends at the next snapshot, when the history no longer has that parent.
        let last = || pasts.late_parents().last_place(&life).filter(|_| life.has_ended_by(moment));
        true_link(pasts, world, life, moment, room).or_else(|| Some((last()?, None)))
    })
}

/// The server's reference to the parent that a client was sent in a state of `tick`, even if that has despawned.
fn sent_parent(pasts: &Pasts, world: &World, view: &View, parent: Reference, tick: i64) -> Reference {
    let is_meant = |life: &&SentLife| life.id == parent.id && u32::from(life.generation) == parent.generation;
    let latest = world.index_of(parent.id).and_then(|entity| view.sent.of_slot(view.slot_index(entity)?));
    match latest.filter(is_meant).or_else(|| view.sent.iter().find(is_meant)) {
        Some(life) => World::reference_by_serial(life.id, life.serial),
        // Its own records have yet to be sent, or are no longer kept.
        None => {
            let life = pasts.late_parents().find(world, parent.id, |life| life.born <= tick);
            life.map_or(parent.dangling(), |life| life.reference())
        }
    }
}

/// Writes the fields that everyone receives as they were drawn, over the rest as they really were. Their references are
/// the client's. `find_parent` gives where one of those was at a tick.
fn redraw(
    world: &World,
    history: &History,
    redrawer: &mut Redrawer,
    (life, drawing, sight): (&SentLife, Drawing, Sight),
    find_parent: impl FnMut(Option<Reference>, f64) -> Option<Transform>,
    room: &mut [u8],
    state: &mut [u8],
) -> Option<Pose> {
    let (schema, drawn) = (history.schema(), &mut room[..state.len()]);
    let mut pose = redrawer.draw(&world.manifest, drawing, life, sight, find_parent, drawn)?;
    // A rest may have ended with nothing sent yet.
    let entity = world.index_of(life.id).filter(|_| is_current(world, life));
    let woke_tick = entity.map(|entity| world.entities[entity as usize].woke_tick(Scope::Everyone));
    pose.tick = woke_tick.filter(|&woke| woke >= pose.state_tick).map_or(pose.tick, |woke| woke.min(pose.tick));
    if !history.state_at(life.id, pose.moment, state) {
        schema.copy_fields(schema.neutral(), state);
    }
    schema.copy_sent(drawn, Scope::Everyone, state);
    Some(pose)
}

/// The centre and the radius of a sphere that holds wherever a client may have drawn a life. `room` fits any lanes.
fn drawn_sphere(
    manifest: &Manifest,
    (life, drawing, sight): (&mut SentLife, Drawing, Sight),
    room: &mut [Group],
) -> (DVec3, f64) {
    // Its latest mode may be one that the client has yet to hear of, so it is taken to be drawn as late as any is.
    life.bounds(manifest, drawing.eases(), room).sphere(sight.present.max(sight.playback))
}

impl Rewind<'_> {
    /// Calls `found` for every shape that the query meets. `state` fits any state.
    pub fn each_hit(&mut self, search: &Search, state: &mut [u8], found: &mut dyn FnMut(Hit)) {
        let (world, pasts) = (self.world, self.pasts);
        let mut found =
            |hit: Hit, pose: Pose| found(Hit { has_teleported: has_teleported(world, hit.id, pose), ..hit });
        let mut unless_rider = |hit: Hit, pose: Pose| {
            if !pasts.riders().contains(hit.id) {
                found(hit, pose);
            }
        };
        self.each_drawn_hit(search, state, &mut unless_rider);
        self.each_true_hit(search, state, &mut unless_rider);
        // These cost most, so they come when the others may have shortened the ray.
        self.each_rider_hit(search, state, &mut found);
    }

    /// The hits on entities that were seen where they really were.
    fn each_true_hit(&mut self, search: &Search, state: &mut [u8], found: &mut impl FnMut(Hit, Pose)) {
        let (world, pasts) = (self.world, self.pasts);
        let from = self.from.as_ref();
        let sight = from.map(|from| from.sight);
        for (entity_type, history) in
            (0..world.manifest.types.len()).filter_map(|index| Some((index, pasts.at_snapshots(index)?)))
        {
            let past = sight
                .map(|sight| pose_at(sight.playback, world.manifest.send_interval))
                .filter(|past| past.moment < world.tick as f64);
            for pose in past.into_iter().chain([pose_at(world.tick as f64, 1)]) {
                history.each_hit_posed(pose.moment, pose.tick, search, |hit| {
                    let is_this_pose = |its: Pose| its.moment == pose.moment;
                    let subject = Subject::by_id(world, hit.id, entity_type);
                    let is_its_source = match source(world, pasts, from, subject) {
                        Source::Snapshots(its) => is_this_pose(its),
                        Source::EachTick(_) => false,
                        Source::Sent(life, drawing, sight) => {
                            unseen_pose(world, subject, sight).is_some_and(is_this_pose)
                                && !self.redrawer.is_drawn(&world.manifest, drawing, life, sight)
                        }
                    };
                    if is_its_source && !subject.life.is_some_and(|life| pasts.is_before(&life, pose.moment)) {
                        found(hit, pose);
                    }
                });
            }
            let moment = from
                .map(|from| if let Watcher::Host = from.watcher { from.sight.playback } else { from.sight.predicted });
            let (stepped, state) = (pasts.at_each_tick(entity_type), &mut state[..history.schema().size()]);
            let Some(moment) = moment else { continue };
            stepped.each_near(moment, search, |id| {
                let subject = Subject::by_id(world, id, entity_type);
                if stepped.existed_at(id, moment)
                    && let Source::EachTick(pose) = source(world, pasts, from, subject)
                    && !subject.is_outside(stepped, pose.moment)
                    && stepped.state_at(id, pose.moment, state)
                {
                    history.each_hit_on((id, state), pose.tick, search, |hit| found(hit, pose));
                }
            });
        }
    }

    fn each_rider_hit(&mut self, search: &Search, state: &mut [u8], found: &mut impl FnMut(Hit, Pose)) {
        let (world, pasts, mut list) = (self.world, self.pasts, std::mem::take(&mut self.rooms.riders));
        if let Some(Viewpoint { sight, watcher: Watcher::Remote(drawing), view }) = &mut self.from {
            for life in view.sent.iter_mut().filter(|life| pasts.riders().is_member(life.id)) {
                let (centre, radius) =
                    drawn_sphere(&world.manifest, (life, *drawing, *sight), &mut self.redrawer.lanes);
                let bounds = Aabb::around(centre - radius, centre + radius);
                pasts.riders().note_drawn(life.id, life.samples.first_tick(), bounds, &mut list);
            }
        }
        pasts.riders().shortlist(world, search, &mut list);
        for &id in list.ids.iter().filter(|&&id| search.filter.ignored != Some(id)) {
            let Some(entity_type) = self.type_of(id) else { continue };
            let Some(history) = pasts.at_snapshots(entity_type).filter(|history| history.reach_of(id) > 0.0) else {
                continue;
            };
            let state = &mut state[..history.schema().size()];
            if let Ok(Some(pose)) = self.state_in_world(id, entity_type, state) {
                history.each_hit_on((id, state), pose.tick, search, |hit| found(hit, pose));
            }
        }
        self.rooms.riders = list;
    }

    fn each_drawn_hit(&mut self, search: &Search, state: &mut [u8], found: &mut impl FnMut(Hit, Pose)) {
        let Some(Viewpoint { sight, watcher: Watcher::Remote(drawing), view }) = &mut self.from else { return };
        let (world, manifest, sight) = (self.world, &*self.world.manifest, *sight);
        for life in view.sent.iter_mut().filter(|life| search.filter.ignored != Some(life.id)) {
            let (entity_type, Some(history)) =
                (&manifest.types[life.entity_type], self.pasts.at_snapshots(life.entity_type))
            else {
                continue;
            };
            let (centre, radius) = drawn_sphere(manifest, (life, *drawing, sight), &mut self.redrawer.lanes);
            let is_near = |reach: f64| !radius.is_finite() || search.query.comes_within(radius + reach, centre);
            if (search.culls && !(is_near(history.longest_reach()) && is_near(history.reach_of(life.id))))
                || !is_current(world, life)
                || Redrawer::mode(life, sight, manifest).is_none_or(Mode::is_simulated)
            {
                continue;
            }
            let state = &mut state[..entity_type.schema.size()];
            // One that changes its parent is a rider, whose hits are found apart.
            let room = &mut self.rooms.states[0];
            let pose = redraw(world, history, self.redrawer, (life, *drawing, sight), |_, _| None, room, state);
            let is_within = |position: &Element| position.load(state).truncate().distance(centre) <= radius;
            debug_assert!(pose.is_none() || entity_type.position.iter().all(is_within), "{} left its sphere", life.id);
            if let Some(pose) = pose.filter(|_| entity_type.schema.parent_in(state).is_none()) {
                history.each_hit_on((life.id, state), pose.tick, search, |hit| found(hit, pose));
            }
        }
    }

    /// The type of an entity that is alive, or lately was.
    pub fn type_of(&self, id: u32) -> Option<usize> {
        let sent =
            || self.from.as_ref().and_then(|from| Some(stay(self.world, from.view, id, None, from.sight)?.entity_type));
        let moment = self.from.as_ref().map_or(self.world.tick as f64, |from| from.sight.playback);
        let existed =
            |&index: &usize| self.pasts.at_snapshots(index).is_some_and(|history| history.existed_at(id, moment));
        let living = self.world.index_of(id).map(|entity| self.world.type_of(entity).index);
        living.or_else(sent).or_else(|| (0..self.world.manifest.types.len()).find(existed))
    }

    /// Writes an entity's fields as they were seen, if it was there then. Its pose is in the world.
    pub fn sighting(&mut self, id: u32, entity_type: usize, state: &mut [u8]) -> Result<Option<Sighting>> {
        let world = self.world;
        Ok(self.state_in_world(id, entity_type, state)?.map(|pose| Sighting {
            entity_type,
            moment: pose.moment,
            has_teleported: has_teleported(world, id, pose),
            has_despawned: world.index_of(id).is_none(),
        }))
    }

    fn state_in_world(&mut self, id: u32, entity_type: usize, state: &mut [u8]) -> Result<Option<Pose>> {
        let declared = &self.world.manifest.types[entity_type];
        let Some(seen) = self.local_state(Subject::by_id(self.world, id, entity_type), state)? else { return Ok(None) };
        if seen.parent.is_some() {
            let Some(carrier) = self.carrier(seen) else { return Ok(None) };
            declared.set_transform(state, carrier.carry(declared.transform_in(state)));
        }
        Ok(Some(seen.pose))
    }

    /// Where a child's parent was seen, in the world.
    fn carrier(&mut self, child: Seen) -> Option<Transform> {
        let (world, pasts, late_parents) = (self.world, self.pasts, self.pasts.late_parents());
        let (mut room, mut below) = (std::mem::take(&mut self.rooms.states[2]), child);
        let carrier = Transform::of_parent(child.parent, |parent| {
            let life = late_parents.resolve(world, parent)?;
            let declared = &world.manifest.types[life.entity_type];
            let state = &mut room[..declared.schema.size()];
            if let Ok(Some(seen)) = self.local_state(Subject::of(life), state) {
                below = seen;
                return Some((declared.transform_in(state), seen.parent));
            }
            // A client keeps a child where it was when the parent vanished.
            let last = late_parents.last_place(&life).map(|last| (last, None));
            last.filter(|_| below.is_redrawn)
                .or_else(|| true_link(pasts, world, life, below.pose.moment, state))
                .or(last)
        });
        // Two entities that are seen at different moments can each seem to be the other's parent.
        let carrier = carrier.or_else(|| true_transform(pasts, world, child.parent, child.pose.moment, &mut room));
        self.rooms.states[2] = room;
        carrier
    }

    fn local_state(&mut self, subject: Subject, state: &mut [u8]) -> Result<Option<Seen>> {
        let (world, pasts, declared) = (self.world, self.pasts, &self.world.manifest.types[subject.entity_type]);
        declared.schema.check_size("state", state.len())?;
        let history = || pasts.at_snapshots(subject.entity_type).ok_or_else(|| no_history(declared));
        let pose = match source(world, pasts, self.from.as_ref(), subject) {
            Source::Sent(life, drawing, sight) => {
                let view = &*self.from.as_ref().expect("only a client is sent anything").view;
                let [room, parent_room, _] = &mut self.rooms.states;
                let for_server = |parent: Option<Reference>, tick: i64| {
                    parent.map(|parent| sent_parent(pasts, world, view, parent, tick.min(life.samples.last_tick())))
                };
                let find_parent = |parent, tick: f64| {
                    true_transform(pasts, world, for_server(parent, tick as i64), tick, parent_room)
                };
                let sent = (life, drawing, sight);
                if let Some(pose) = redraw(world, history()?, self.redrawer, sent, find_parent, room, state) {
                    let parent = for_server(declared.schema.parent_in(state), pose.tick);
                    declared.schema.translate(state, Scope::Everyone, |to| view.for_server(world, to));
                    return Ok(Some(Seen { pose, parent, is_redrawn: true }));
                }
                unseen_pose(world, subject, sight).filter(|pose| subject.true_state(pasts, pose.moment, state))
            }
            Source::EachTick(pose) => {
                let stepped = pasts.at_each_tick(subject.entity_type);
                (!subject.is_outside(stepped, pose.moment) && stepped.state_at(subject.id, pose.moment, state))
                    .then_some(pose)
            }
            Source::Snapshots(pose) => {
                history().map(|_| subject.true_state(pasts, pose.moment, state).then_some(pose))?
            }
        };
        Ok(pose.map(|pose| Seen { pose, parent: declared.schema.parent_in(state), is_redrawn: false }))
    }
}
