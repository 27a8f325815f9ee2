//! Many timelines in one pool. Each is a chain from its newest node back, and a node is freed once the one that
//! replaced it is older than anything that can be asked for. So memory follows what changes, not what exists.

use crate::error::{Result, try_reserve};
use crate::memory::Grow;
use std::collections::VecDeque;

pub type NodeId = u32;

/// An `Option` would add a quarter to a history's nodes.
const NONE: NodeId = NodeId::MAX;
/// The most ticks that the pushes which are reserved together are expected to have.
const RESERVED_TICKS: usize = 8;

#[derive(Default)]
pub struct Node<T> {
    /// The value holds from this tick on.
    pub tick: i64,
    /// For a node that is free, this is the next that is.
    earlier: NodeId,
    pub value: T,
}

#[derive(Default)]
pub struct Chains<T> {
    nodes: Vec<Node<T>>,
    free: Option<NodeId>,
    free_count: usize,
    /// Replaced nodes, in the order of the ticks at which they were replaced; and each of those ticks, with how many were.
    retired: VecDeque<NodeId>,
    retirements: VecDeque<(i64, u32)>,
}

/// Keeps a queue in order of tick, so that an entry dated far ahead does not hold back those that expire sooner.
#[inline]
pub fn insert_in_order(queue: &mut VecDeque<(i64, u32)>, tick: i64, value: u32) {
    if queue.back().is_some_and(|&(last, _)| last > tick) {
        queue.insert(queue.partition_point(|&(held, _)| held <= tick), (tick, value));
    } else {
        queue.push_back((tick, value));
    }
}

impl<T: Default> Chains<T> {
    /// Makes room for `count` more calls of `push`, and gives the number of nodes that there may then be.
    #[inline]
    pub fn reserve(&mut self, count: usize) -> Result<usize> {
        let more = count.saturating_sub(self.free_count);
        let most = self.nodes.len().saturating_add(more);
        ensure!(most < NONE as usize, Limit, "the history would hold {most} records, which is too many");
        try_reserve(&mut self.nodes, more)?;
        let has_room = self.retired.grow_to(most) && self.retirements.grow(count.min(RESERVED_TICKS));
        ensure!(has_room, OutOfMemory, "could not allocate room for {most} records");
        Ok(most)
    }

    /// The node that the next `push` will use again, if any is free.
    pub fn next_free(&self) -> Option<NodeId> {
        self.free
    }

    /// Adds a node after `newest`. Its value is whatever an earlier user of the node left there.
    #[inline]
    pub fn push(&mut self, newest: Option<NodeId>, tick: i64) -> NodeId {
        let id = self.free.unwrap_or(self.nodes.len() as NodeId);
        match self.free {
            Some(_) => (self.free, self.free_count) = (self.earlier(id), self.free_count - 1),
            None => self.nodes.push(Node::default()),
        }
        (self[id].tick, self[id].earlier) = (tick, newest.unwrap_or(NONE));
        newest.into_iter().for_each(|newest| self.retire(newest, tick));
        id
    }

    /// It keeps the order of the ticks, so that a node dated far ahead does not hold back those that expire sooner.
    #[inline]
    fn retire(&mut self, id: NodeId, tick: i64) {
        if let Some((_, count)) = self.retirements.back_mut().filter(|(last, _)| *last == tick) {
            *count += 1;
            return self.retired.push_back(id);
        }
        let place = self.retirements.partition_point(|&(held, _)| held <= tick);
        let later: u32 = self.retirements.range(place..).map(|&(_, count)| count).sum();
        self.retired.insert(self.retired.len() - later as usize, id);
        match place.checked_sub(1).map(|before| &mut self.retirements[before]).filter(|(held, _)| *held == tick) {
            Some((_, count)) => *count += 1,
            None => self.retirements.insert(place, (tick, 1)),
        }
    }

    /// Frees the newest node of a chain that has ended.
    pub fn release(&mut self, newest: Option<NodeId>) {
        if let Some(id) = newest {
            self[id].earlier = self.free.replace(id).unwrap_or(NONE);
            self.free_count += 1;
        }
    }

    /// Frees what no moment from `horizon` on can reach.
    pub fn expire(&mut self, horizon: i64) {
        while self.expire_one(horizon).is_some() {}
    }

    /// Frees one such node, if there is any, and gives it. Its value stays until the next `push`.
    #[inline]
    pub fn expire_one(&mut self, horizon: i64) -> Option<NodeId> {
        let (_, count) = self.retirements.front_mut().filter(|(replaced, _)| *replaced <= horizon)?;
        *count -= 1;
        if *count == 0 {
            self.retirements.pop_front();
        }
        let id = self.retired.pop_front();
        self.release(id);
        id
    }

    /// The node that holds at `tick`, and the one after it. `tick` is not before the horizon.
    #[inline]
    pub fn around(&self, newest: Option<NodeId>, tick: i64) -> (Option<NodeId>, Option<NodeId>) {
        let (mut at, mut after) = (newest, None);
        while let Some(id) = at.filter(|&id| self[id].tick > tick) {
            (at, after) = (self.earlier(id), at);
        }
        (at, after)
    }

    /// The node before one whose tick is after the horizon.
    #[inline]
    pub fn earlier(&self, id: NodeId) -> Option<NodeId> {
        Some(self[id].earlier).filter(|&earlier| earlier != NONE)
    }

    pub fn in_use(&self) -> usize {
        self.nodes.len() - self.free_count
    }
}

impl<T> std::ops::Index<NodeId> for Chains<T> {
    type Output = Node<T>;

    #[inline]
    fn index(&self, id: NodeId) -> &Node<T> {
        &self.nodes[id as usize]
    }
}

impl<T> std::ops::IndexMut<NodeId> for Chains<T> {
    #[inline]
    fn index_mut(&mut self, id: NodeId) -> &mut Node<T> {
        &mut self.nodes[id as usize]
    }
}
