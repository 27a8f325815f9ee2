//! Which entities with parents a query may meet. Their own positions say nothing of where they are in the world.
//!
//! However its parents are turned, and whichever moments they are seen at, a rider is no further from the topmost than
//! the lengths of the positions below that. So it has a box about that one's trail. That holds only once it has had the same
//! parents for as far back as a query goes. Until then it is loose, and every query tests it.

use super::world::World;
use crate::memory::{Grow, has_headroom};
use crate::rewind::aabb::Aabb;
use crate::rewind::history::query::Search;
use crate::rewind::transform::MAX_DEPTH;
use crate::rewind::tree::Tree;
use crate::schema::Kind;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// An entity and then its ancestors, by their ids.
#[derive(Clone, Copy, Default, PartialEq)]
struct Lineage {
    members: [u32; MAX_DEPTH + 1],
    length: usize,
    /// The world's serial at the latest of their spawns, which changes if an id is used again.
    serial: u64,
}

impl Lineage {
    fn of(world: &World, entity: u32) -> Self {
        let mut lineage = Self::default();
        for member in [entity].into_iter().chain(world.family.ancestors(entity)) {
            lineage.members[lineage.length] = id_of(world, member);
            lineage.length += 1;
            lineage.serial = lineage.serial.max(world.births.origin(member).serial);
        }
        lineage
    }

    fn members(&self) -> &[u32] {
        &self.members[..self.length]
    }
}

/// What a settled rider's boxes are made from.
#[derive(Clone, Copy)]
struct Tether {
    /// The rider's index in the world.
    entity: u32,
    /// The trail of the topmost member, and the longest position of each of the others.
    anchors: [Aabb; 2],
    arms: [f32; MAX_DEPTH],
    reach: f64,
    /// Those that the rider's position has. It is at zero along any other axis, wherever its parent is.
    components: u8,
}

impl Tether {
    /// It is `None` unless every member has a history.
    fn new(world: &World, extents: &impl Extents, lineage: &Lineage) -> Option<Self> {
        let (&topmost, below) = lineage.members().split_last()?;
        let trail = |id| extents.trail(world.type_of(world.index_of(id)?).index, id);
        let (entity, mut arms) = (world.index_of(below[0])?, [0.0; MAX_DEPTH]);
        for (arm, &member) in arms.iter_mut().zip(below) {
            *arm = trail(member)?.into_iter().map(Aabb::farthest).fold(0.0, f32::max);
        }
        let entity_type = world.type_of(entity);
        let Kind::Vector(_, components) = entity_type.position.as_ref()?.kind else { return None };
        Some(Self {
            entity,
            anchors: trail(topmost)?,
            arms,
            reach: extents.reach(entity_type.index, below[0]),
            components,
        })
    }

    /// Boxes that hold the rider's shapes. `drawn` gives where else each member may be seen.
    fn bounds(&self, lineage: &Lineage, drawn: impl Fn(u32) -> Aabb) -> [Aabb; 2] {
        let (&topmost, below) = lineage.members().split_last().expect("a settled rider has a parent");
        let arms = self.arms.iter().zip(below).map(|(arm, &member)| f64::from(arm.max(drawn(member).farthest())));
        let length = arms.sum();
        [self.anchors[0].union(drawn(topmost)), self.anchors[1]].map(|anchor| {
            let mut bounds = anchor.grown(length);
            for axis in usize::from(self.components)..3 {
                (bounds.low[axis], bounds.high[axis]) = (0.0, 0.0);
            }
            bounds.grown(self.reach)
        })
    }

    /// Its items in the tree, each with the index of its box.
    fn items(&self) -> impl Iterator<Item = (u32, usize)> {
        (2 * self.entity..).zip(0..if self.anchors[1].is_empty() { 1 } else { 2 })
    }
}

struct Rider {
    /// It is empty for one that has no parent now.
    lineage: Lineage,
    /// The last ticks at which it had a parent, and at which its lineage changed.
    rode_at: i64,
    changed_at: i64,
    /// It has one once it has settled.
    tether: Option<Tether>,
}

/// What the histories know of the world's entities.
pub trait Extents {
    /// As `History::trail_of`, or `None` if nothing is kept.
    fn trail(&self, entity_type: usize, id: u32) -> Option<[Aabb; 2]>;
    /// How far its shapes reach.
    fn reach(&self, entity_type: usize, id: u32) -> f64;
}

/// Working room for one query.
#[derive(Default)]
pub struct Shortlist {
    /// Where the client may have drawn the members of settled lineages.
    drawn: FxHashMap<u32, Aabb>,
    pub ids: Vec<u32>,
}

pub struct Riders {
    /// By id: those whose histories may be relative to a parent.
    riders: FxHashMap<u32, Rider>,
    /// Those with no tether. It has room for every rider, so that a despawn needs no memory.
    loose: Vec<u32>,
    /// Each member of a settled lineage, with its rider; and those members alone, which are quicker to look up.
    links: BTreeSet<(u32, u32)>,
    members: FxHashSet<u32>,
    /// The settled riders' boxes.
    tree: Tree,
    settling_ticks: i64,
    riding_ticks: i64,
}

fn id_of(world: &World, entity: u32) -> u32 {
    world.entities[entity as usize].id
}

impl Riders {
    /// A rider settles after `settling_ticks`, and is forgotten `riding_ticks` after it last had a parent.
    pub fn new(settling_ticks: i64, riding_ticks: i64) -> Self {
        let (riders, loose, links, members, tree) = Default::default();
        Self { riders, loose, links, members, tree, settling_ticks, riding_ticks }
    }

    pub fn contains(&self, id: u32) -> bool {
        self.riders.contains_key(&id)
    }

    fn carried_by(&self, member: u32) -> impl Iterator<Item = u32> {
        self.links.range((member, 0)..=(member, u32::MAX)).map(|&(_, id)| id)
    }

    /// Adds a loose rider, and says whether there was memory for it.
    fn add(&mut self, id: u32, lineage: Lineage, tick: i64) -> bool {
        let has_room = self.riders.grow(1) && self.loose.grow_to(self.riders.len() + 1);
        if has_room {
            self.riders.insert(id, Rider { lineage, rode_at: tick, changed_at: tick, tether: None });
            self.loose.push(id);
        }
        has_room
    }

    /// Makes a rider loose, with this lineage from now on.
    fn change(&mut self, id: u32, lineage: Lineage, tick: i64) {
        self.loosen(id);
        let rider = self.riders.get_mut(&id).expect("only a rider changes");
        (rider.lineage, rider.changed_at) = (lineage, tick);
    }

    fn loosen(&mut self, id: u32) {
        if self.untie(id) {
            self.loose.push(id);
        }
    }

    /// Takes away a rider's boxes and links, and says whether it had any.
    fn untie(&mut self, id: u32) -> bool {
        let rider = self.riders.get_mut(&id).expect("only a rider is made loose");
        let (lineage, Some(tether)) = (rider.lineage, rider.tether.take()) else { return false };
        tether.items().for_each(|(item, _)| self.tree.remove(item));
        for &member in lineage.members() {
            self.links.remove(&(member, id));
            if self.carried_by(member).next().is_none() {
                self.members.remove(&member);
            }
        }
        true
    }

    /// Catches up with who rides what, and says whether there was memory for all. Call it before any states are recorded.
    pub fn review(&mut self, world: &World, extents: &impl Extents) -> bool {
        let (tick, mut has_room) = (world.tick, true);
        for entity in world.family.riders().filter(|&entity| world.type_of(entity).keep_history) {
            let (id, lineage) = (id_of(world, entity), Lineage::of(world, entity));
            match self.riders.get_mut(&id) {
                Some(rider) if rider.lineage == lineage => rider.rode_at = tick,
                Some(rider) => {
                    rider.rode_at = tick;
                    self.change(id, lineage, tick);
                }
                None => has_room = has_room && self.add(id, lineage, tick),
            }
        }
        let has_left = |rider: &Rider| rider.rode_at < tick && rider.lineage.length > 0;
        let mut loose = std::mem::take(&mut self.loose);
        let settled = self.riders.iter().filter(|(_, rider)| rider.tether.is_some());
        loose.extend(settled.filter(|(_, rider)| has_left(rider)).map(|(&id, _)| id));
        loose.retain(|&id| {
            let rider = &self.riders[&id];
            if has_left(rider) {
                // It is in the list already.
                self.untie(id);
                self.change(id, Lineage::default(), tick);
            } else if tick - rider.rode_at > self.riding_ticks {
                return self.riders.remove(&id).is_none();
            } else if rider.lineage.length > 0 && tick - rider.changed_at > self.settling_ticks {
                return self.settle(world, extents, id).is_none();
            }
            true
        });
        self.loose = loose;
        has_room
    }

    /// Gives a rider its boxes anew. One that cannot have any, even for lack of memory, is only tested more often.
    fn tie(&mut self, world: &World, extents: &impl Extents, id: u32) -> Option<Lineage> {
        let rider = self.riders.get_mut(&id)?;
        self.tree.reserve(2, 2 * world.entities.len()).ok()?;
        let tether = Tether::new(world, extents, &rider.lineage)?;
        rider.tether.replace(tether).iter().flat_map(Tether::items).for_each(|(item, _)| self.tree.remove(item));
        let boxes = tether.bounds(&rider.lineage, |_| Aabb::EMPTY);
        tether.items().for_each(|(item, part)| self.tree.insert(item, boxes[part]));
        Some(rider.lineage)
    }

    fn settle(&mut self, world: &World, extents: &impl Extents, id: u32) -> Option<()> {
        (self.members.grow(MAX_DEPTH + 1) && has_headroom()).then_some(())?;
        let lineage = self.tie(world, extents, id)?;
        self.links.extend(lineage.members().iter().map(|&member| (member, id)));
        self.members.extend(lineage.members());
        Some(())
    }

    /// Call when an entity's trail or its reach has grown.
    pub fn note_growth(&mut self, world: &World, extents: &impl Extents, member: u32) {
        let mut next = self.is_member(member).then(|| self.carried_by(member).next()).flatten();
        while let Some(id) = next {
            next = self.links.range((member, id)..=(member, u32::MAX)).nth(1).map(|&(_, id)| id);
            if self.tie(world, extents, id).is_none() {
                self.loosen(id);
            }
        }
    }

    /// Call before an entity despawns.
    pub fn note_despawn(&mut self, member: u32, tick: i64) {
        while let Some(id) = { self.carried_by(member).next() } {
            self.change(id, Lineage::default(), tick);
        }
    }

    /// Whether an id is that of a settled rider, or of one of its ancestors.
    pub fn is_member(&self, id: u32) -> bool {
        self.members.contains(&id)
    }

    /// Notes where a client may have drawn such a one, from samples that go back to `oldest_tick`.
    pub fn note_drawn(&self, id: u32, oldest_tick: i64, bounds: Aabb, list: &mut Shortlist) {
        let is_of_one_parent = self.riders.get(&id).is_none_or(|rider| rider.changed_at <= oldest_tick);
        let drawn = list.drawn.entry(id).or_default();
        *drawn = drawn.union(if is_of_one_parent { bounds } else { Aabb::EVERYWHERE });
    }

    /// Lists the riders that a search may meet, each once, and forgets what was drawn.
    pub fn shortlist(&self, world: &World, search: &Search, Shortlist { drawn, ids }: &mut Shortlist) {
        ids.clear();
        // This is only so that no later query allocates.
        _ = ids.grow(2 * self.riders.len());
        if search.culls {
            let sweep = search.sweep(0.0);
            let first_drawn = |rider: &Rider| rider.lineage.members().iter().copied().find(|id| drawn.contains_key(id));
            let is_met = |Rider { tether, lineage, .. }: &Rider| {
                let drawn = |member| drawn.get(&member).copied().unwrap_or_default();
                let mut boxes = tether.iter().flat_map(|tether| tether.bounds(lineage, drawn));
                boxes.any(|bounds| sweep.meets(bounds, search.distance.get()))
            };
            ids.extend(&self.loose);
            self.tree.search(&sweep, &search.distance, |item| {
                ids.extend(Some(id_of(world, item / 2)).filter(|id| first_drawn(&self.riders[id]).is_none()));
            });
            for &member in drawn.keys() {
                let riders = self.carried_by(member).map(|id| (id, &self.riders[&id]));
                ids.extend(
                    riders.filter(|(_, rider)| first_drawn(rider) == Some(member) && is_met(rider)).map(|(id, _)| id),
                );
            }
        } else {
            ids.extend(self.riders.keys());
        }
        ids.sort_unstable();
        ids.dedup();
        drawn.clear();
    }

    pub fn validate(&self) {
        let loose: FxHashSet<_> = self.loose.iter().collect();
        assert!(loose.len() == self.loose.len() && self.loose.capacity() >= self.riders.len());
        let settled = self.riders.iter().filter(|(id, _)| !loose.contains(id));
        let links = settled.flat_map(|(&id, rider)| rider.lineage.members().iter().map(move |&member| (member, id)));
        assert_eq!(links.collect::<BTreeSet<_>>(), self.links);
        assert_eq!(self.links.iter().map(|&(member, _)| member).collect::<FxHashSet<_>>(), self.members);
        assert!(self.riders.iter().all(|(id, rider)| rider.tether.is_none() == loose.contains(id)));
        assert_eq!(
            self.riders.values().flat_map(|rider| &rider.tether).flat_map(Tether::items).count(),
            self.tree.validate()
        );
    }
}
