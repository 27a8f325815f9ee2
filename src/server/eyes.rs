//! What the game has set for one client's sight. A spectator has a copy of its player's.

use crate::error::Result;
use crate::manifest::{ALL_CLIENTS, NO_TEAM, Visibility};
use crate::memory::Grow;
use crate::snapshot::Mode;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

pub const MAX_VIEWS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub struct Sphere {
    pub centre: DVec3,
    pub radius: f64,
}

/// What the game has set for one entity and one client, in place of the type's settings.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Override {
    pub visibility: Option<Visibility>,
    pub mode: Option<Mode>,
    pub priority: Option<f32>,
}

/// One client that sees what another does.
#[derive(Clone, Copy)]
pub struct Spectator {
    pub client: u32,
    pub player: u32,
}

pub struct Eyes {
    /// The client whose entities count as owned.
    pub client: u32,
    pub team: u32,
    /// Each has the game's number for it. With none, distance hides nothing.
    spheres: Vec<(usize, Sphere)>,
    /// Whether they have changed since the last survey.
    pub has_moved: bool,
    overrides: FxHashMap<u32, Override>,
    /// The entities whose overrides may show them.
    pub shown: FxHashSet<u32>,
}

impl Eyes {
    pub fn new(client: u32) -> Self {
        let (spheres, overrides, shown) = Default::default();
        Self { client, team: NO_TEAM, spheres, has_moved: false, overrides, shown }
    }

    pub fn copy(&self) -> Result<Self> {
        let mut copy = Self { team: self.team, spheres: self.spheres.clone(), ..Self::new(self.client) };
        let has_room = copy.overrides.grow(self.overrides.len()) && copy.shown.grow(self.shown.len());
        ensure!(has_room, OutOfMemory, "could not allocate a copy of client {}'s exceptions", self.client);
        copy.overrides.extend(&self.overrides);
        copy.shown.extend(&self.shown);
        Ok(copy)
    }

    /// Makes room for one more override, and says whether the system gave it.
    pub fn reserve(&mut self) -> bool {
        self.overrides.grow(1) && self.shown.grow(1)
    }

    pub fn spheres(&self) -> impl ExactSizeIterator<Item = Sphere> {
        self.spheres.iter().map(|&(_, sphere)| sphere)
    }

    pub fn set_sphere(&mut self, number: usize, sphere: Option<Sphere>) {
        let before =
            self.spheres.iter().position(|&(held, _)| held == number).map(|index| self.spheres.remove(index).1);
        self.spheres.extend(sphere.map(|sphere| (number, sphere)));
        self.has_moved |= before != sphere;
    }

    #[inline]
    pub fn override_of(&self, entity: u32) -> Override {
        if self.overrides.is_empty() {
            Override::default()
        } else {
            self.overrides.get(&entity).copied().unwrap_or_default()
        }
    }

    /// Says whether anything changed.
    pub fn overrule(&mut self, entity: u32, change: impl FnOnce(&mut Override)) -> bool {
        let before = self.override_of(entity);
        let mut changed = before;
        change(&mut changed);
        if changed == before {
            return false;
        }
        if changed.visibility.is_some_and(|rule| rule != Visibility::Never) {
            self.shown.insert(entity);
        } else {
            self.shown.remove(&entity);
        }
        if changed == Override::default() {
            self.overrides.remove(&entity);
        } else {
            self.overrides.insert(entity, changed);
        }
        true
    }

    pub fn forget_entities(&mut self) {
        (self.overrides, self.shown) = Default::default();
    }

    pub fn is_on(&self, team: u32) -> bool {
        team == self.team && team != NO_TEAM
    }

    /// Its client has gone, and another may take the number. No entity is ever owned by the one put in its place.
    pub fn disown(&mut self) {
        self.client = ALL_CLIENTS;
    }
}
