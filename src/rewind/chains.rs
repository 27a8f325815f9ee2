//! Many timelines in one pool. Each is a chain from its newest node back, and a node is freed once the one that
//! replaced it is older than anything that can be asked for. So memory follows what changes, not what exists.

use crate::error::{Result, try_reserve};
use crate::memory::Grow;
use std::collections::VecDeque;

pub type NodeId = u32;

#[derive(Default)]
pub struct Node<T> {
    /// The value holds from this tick on.
    pub tick: i64,
    earlier: Option<NodeId>,
    pub value: T,
}

#[derive(Default)]
pub struct Chains<T> {
    nodes: Vec<Node<T>>,
    free: Vec<NodeId>,
    /// Replaced nodes, with the tick at which they were replaced.
    retired: VecDeque<(i64, NodeId)>,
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
        let most = self.nodes.len().saturating_add(count.saturating_sub(self.free.len()));
        if most > self.nodes.capacity().min(self.free.capacity()).min(self.retired.capacity()) {
            self.grow(most)?;
        }
        Ok(most)
    }

    #[cold]
    fn grow(&mut self, most: usize) -> Result {
        ensure!(most < NodeId::MAX as usize, Limit, "the history would hold {most} records, which is too many");
        let (more, more_free) = (most - self.nodes.len(), most - self.free.len());
        try_reserve(&mut self.nodes, more)?;
        try_reserve(&mut self.free, more_free)?;
        let reserved = self.retired.grow(most - self.retired.len());
        ensure!(reserved, OutOfMemory, "could not allocate room for {most} records");
        Ok(())
    }

    /// Adds a node after `newest`. Its value is whatever an earlier user of the node left there.
    #[inline]
    pub fn push(&mut self, newest: Option<NodeId>, tick: i64) -> NodeId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(Node::default());
            (self.nodes.len() - 1) as NodeId
        });
        (self[id].tick, self[id].earlier) = (tick, newest);
        if let Some(newest) = newest {
            insert_in_order(&mut self.retired, tick, newest);
        }
        id
    }

    /// Frees the newest node of a chain that has ended.
    pub fn release(&mut self, newest: Option<NodeId>) {
        self.free.extend(newest);
    }

    /// Frees what no moment from `horizon` on can reach.
    pub fn expire(&mut self, horizon: i64) {
        while let Some(&(_, id)) = self.retired.front().filter(|(replaced, _)| *replaced <= horizon) {
            self.free.push(id);
            self.retired.pop_front();
        }
    }

    /// The node that holds at `tick`, and the one after it. `tick` is not before the horizon.
    #[inline]
    pub fn around(&self, newest: Option<NodeId>, tick: i64) -> (Option<NodeId>, Option<NodeId>) {
        let (mut at, mut after) = (newest, None);
        while let Some(id) = at.filter(|&id| self[id].tick > tick) {
            (at, after) = (self[id].earlier, at);
        }
        (at, after)
    }

    /// The node before one whose tick is after the horizon.
    #[inline]
    pub fn earlier(&self, id: NodeId) -> Option<NodeId> {
        self[id].earlier
    }

    pub fn in_use(&self) -> usize {
        self.nodes.len() - self.free.len()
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
