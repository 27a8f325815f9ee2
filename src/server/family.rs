//! Which of the world's entities are the parents of which. All are named by their indices.

use crate::memory::{Grow, has_headroom};
use crate::rewind::transform::{MAX_DEPTH, Transform};
use crate::schema::Reference;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// Why an entity cannot have a parent.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tangle {
    Cycle,
    TooDeep,
}

#[derive(Default)]
pub struct Family {
    parents: FxHashMap<u32, u32>,
    /// Each parent with each of its children.
    pairs: BTreeSet<(u32, u32)>,
    /// Those that have ever had a child, which a rewind may still find on them.
    carriers: FxHashSet<u32>,
    /// For a child whose parent has despawned: that parent, and where it was last. The game's own copy of the child's
    /// state is still relative to it.
    lost: FxHashMap<u32, (Reference, Transform)>,
    /// The changes of the batch that is being set.
    staged: FxHashMap<u32, Option<u32>>,
}

impl Family {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.parents.is_empty()
    }

    /// The number of entities that have a parent.
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn parent(&self, entity: u32) -> Option<u32> {
        self.parents.get(&entity).copied()
    }

    /// Its parent first.
    pub fn ancestors(&self, entity: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.parent(entity), |&child| self.parent(child))
    }

    pub fn children(&self, parent: u32) -> impl Iterator<Item = u32> {
        self.pairs.range((parent, 0)..=(parent, u32::MAX)).map(|&(_, child)| child)
    }

    /// It stops at the greatest depth, since two entities that swap places in a batch are in a cycle for a moment.
    pub fn each_descendant(&self, entity: u32, visit: &mut impl FnMut(u32)) {
        self.descend(entity, MAX_DEPTH, visit);
    }

    fn descend(&self, entity: u32, depth: usize, visit: &mut impl FnMut(u32)) {
        for child in self.children(entity).take_while(|_| depth > 0) {
            visit(child);
            self.descend(child, depth - 1, visit);
        }
    }

    /// Every entity that has a parent.
    pub fn riders(&self) -> impl Iterator<Item = u32> {
        self.pairs.iter().map(|&(_, child)| child)
    }

    pub fn set_parent(&mut self, child: u32, parent: Option<u32>) {
        if let Some(before) = self.parents.remove(&child) {
            self.pairs.remove(&(before, child));
        }
        if let Some(parent) = parent {
            self.parents.insert(child, parent);
            self.pairs.insert((parent, child));
            self.carriers.insert(parent);
        }
    }

    pub fn has_carried(&self, entity: u32) -> bool {
        self.carriers.contains(&entity)
    }

    pub fn note_loss(&mut self, child: u32, parent: Reference, last: Transform) {
        self.lost.insert(child, (parent, last.at_rest()));
    }

    /// Where a parent was last, if it despawned while it was this child's.
    pub fn lost_parent(&self, child: u32, parent: Reference) -> Option<Transform> {
        self.lost.get(&child).filter(|&&(lost, _)| lost == parent).map(|&(_, last)| last)
    }

    /// Forgets an entity that has despawned, and has no parent or children left.
    pub fn forget(&mut self, entity: u32) {
        self.lost.remove(&entity);
        self.carriers.remove(&entity);
    }

    pub fn begin_batch(&mut self) {
        self.staged.clear();
    }

    /// Makes room for more riders, and for all to lose their parents, which must not fail. Says whether there is room.
    pub fn reserve(&mut self, more: usize) -> bool {
        self.parents.grow(more)
            && self.carriers.grow(more)
            && self.lost.grow(self.parents.len() + more)
            && has_headroom()
    }

    /// Says whether there was memory for it. There always is for one that leaves its parent, alone in its batch.
    pub fn stage(&mut self, child: u32, parent: Option<u32>) -> bool {
        if parent != self.parent(child) || self.staged.contains_key(&child) {
            let has_room = (self.staged.is_empty() || self.staged.grow(1))
                && (parent.is_none() || self.reserve(self.staged.len() + 1));
            return has_room.then(|| self.staged.insert(child, parent)).is_some();
        }
        true
    }

    fn staged_parent(&self, entity: u32) -> Option<u32> {
        self.staged.get(&entity).copied().unwrap_or_else(|| self.parent(entity))
    }

    /// What would be wrong with an entity's place if the batch were stored.
    pub fn tangle(&self, entity: u32) -> Option<Tangle> {
        self.staged.get(&entity)?.as_ref()?;
        let above = || {
            std::iter::successors(self.staged_parent(entity), |&child| self.staged_parent(child)).take(MAX_DEPTH + 1)
        };
        if above().any(|ancestor| ancestor == entity) {
            return Some(Tangle::Cycle);
        }
        (above().count() + self.height(entity) > MAX_DEPTH).then_some(Tangle::TooDeep)
    }

    /// The longest chain that stays below an entity. Those that the batch moves there are checked on their own.
    fn height(&self, entity: u32) -> usize {
        let staying = self.children(entity).filter(|&child| self.staged_parent(child) == Some(entity));
        staying.map(|child| 1 + self.height(child)).max().unwrap_or(0)
    }

    pub fn validate(&self) {
        assert_eq!(self.parents.len(), self.pairs.len());
        for &(parent, child) in &self.pairs {
            assert!(self.parent(child) == Some(parent) && self.ancestors(child).nth(MAX_DEPTH).is_none());
        }
    }
}
