//! An R-tree: a balanced tree of boxes, which finds those that a query meets. It assumes no unit and no extent of the
//! world. Items are small numbers of the caller's.

use super::aabb::{Aabb, Sweep};
use crate::cpu::prefetch;
use crate::error::{Result, try_reserve};
use glam::Vec3;
use std::cell::Cell;

/// The most entries in a node, and the fewest in any but the root.
const WIDTH: usize = 16;
const FEWEST: usize = 5;
/// The tallest tree whose items can be numbered.
const MAX_HEIGHT: usize = 14;
/// A new box goes where it adds least, but a node also counts for this share of its own size. Otherwise one that holds a
/// huge or a distant item would attract everything that no other node quite holds.
const SIZE_WEIGHT: f32 = 0.002;
/// A search finds this many leaves before it reads any.
const LEAF_BATCH: usize = 8;
const NO_NODE: u32 = u32::MAX;

/// A box, and the item or the node that it holds.
type Entry = (Aabb, u32);

/// The boxes lie by axis, so that all are tested in one loop. Those that are not in use are empty.
#[derive(Clone)]
struct Node {
    low: [[f32; WIDTH]; 3],
    high: [[f32; WIDTH]; 3],
    children: [u32; WIDTH],
    /// For a node that is not in use, the next such.
    parent: u32,
    length: u16,
    /// A leaf's is 0, and its children are items.
    height: u16,
}

impl Node {
    fn new(parent: u32, height: u16) -> Self {
        let (low, high) = ([[f32::INFINITY; WIDTH]; 3], [[f32::NEG_INFINITY; WIDTH]; 3]);
        Self { low, high, children: [0; WIDTH], parent, length: 0, height }
    }

    fn len(&self) -> usize {
        self.length.into()
    }

    #[inline]
    fn entry(&self, slot: usize) -> Entry {
        let corner = |sides: &[[f32; WIDTH]; 3]| Vec3::new(sides[0][slot], sides[1][slot], sides[2][slot]);
        (Aabb { low: corner(&self.low), high: corner(&self.high) }, self.children[slot])
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        (0..self.len()).map(|slot| self.entry(slot))
    }

    #[inline]
    fn set(&mut self, slot: usize, (bounds, child): Entry) {
        for axis in 0..3 {
            (self.low[axis][slot], self.high[axis][slot]) = (bounds.low[axis], bounds.high[axis]);
        }
        self.children[slot] = child;
    }

    fn slot_of(&self, child: u32) -> usize {
        self.children[..self.len()].iter().position(|&each| each == child).expect("a child is in its parent")
    }

    fn take(&mut self, child: u32) {
        let (slot, last) = (self.slot_of(child), self.len() - 1);
        self.set(slot, self.entry(last));
        self.set(last, (Aabb::EMPTY, 0));
        self.length -= 1;
    }

    fn bounds(&self) -> Aabb {
        self.entries().fold(Aabb::EMPTY, |all, (bounds, _)| all.union(bounds))
    }

    /// The slot that a box fits best.
    fn best_slot(&self, bounds: Aabb) -> usize {
        let mut costs = [0.0; WIDTH];
        for axis in 0..3 {
            for (slot, cost) in costs.iter_mut().enumerate() {
                let (low, high) = (self.low[axis][slot], self.high[axis][slot]);
                let beyond = |excess: f32| if excess > 0.0 { excess } else { 0.0 };
                *cost += beyond(low - bounds.low[axis]) + beyond(bounds.high[axis] - high) + (high - low) * SIZE_WEIGHT;
            }
        }
        let cheaper =
            |best: (usize, f32), (slot, &cost): (usize, &f32)| if cost < best.1 { (slot, cost) } else { best };
        costs[..self.len()].iter().enumerate().fold((0, f32::INFINITY), cheaper).0
    }

    /// The children that a sweep meets within `distance`, each with where it enters.
    fn met<'a>(&self, sweep: &Sweep, distance: f64, room: &'a mut [(f64, u32); WIDTH]) -> &'a mut [(f64, u32)] {
        let (mut entries, mut exits) = ([0.0; WIDTH], [distance; WIDTH]);
        for ((axis, low), high) in sweep.axes.iter().zip(&self.low).zip(&self.high) {
            let (first, last) = if axis.is_backward() { (high, low) } else { (low, high) };
            for slot in 0..WIDTH {
                [entries[slot], exits[slot]] = axis.clip([first[slot], last[slot]], [entries[slot], exits[slot]]);
            }
        }
        let mut count = 0;
        for slot in 0..self.len() {
            room[count] = (entries[slot], self.children[slot]);
            count += usize::from(entries[slot] <= exits[slot]);
        }
        &mut room[..count]
    }
}

/// Gives `take` what `produce` adds, up to `N` at a time. Memory that was prefetched for them has then had time to come.
#[inline]
pub fn in_batches<const N: usize>(produce: impl FnOnce(&mut dyn FnMut(u32)), mut take: impl FnMut(&[u32])) {
    let (mut batch, mut count) = ([0; N], 0);
    produce(&mut |value| {
        batch[count] = value;
        count += 1;
        if count == N {
            take(&batch[..std::mem::take(&mut count)]);
        }
    });
    take(&batch[..count]);
}

/// Orders more entries than a node holds so that they make two compact nodes, and gives the length of the first.
fn divide(entries: &mut [Entry]) -> usize {
    let sort = |entries: &mut [Entry], axis: usize| {
        // The corners of a box that is everywhere have no sum.
        let middle = |bounds: Aabb| bounds.low[axis].max(f32::MIN) + bounds.high[axis];
        entries.sort_unstable_by(|a, b| middle(a.0).total_cmp(&middle(b.0)));
    };
    let (count, mut best) = (entries.len(), (f32::INFINITY, 2, entries.len() / 2));
    for axis in 0..3 {
        sort(entries, axis);
        let (mut sizes, mut first, mut second) = ([0.0; WIDTH + FEWEST + 1], Aabb::EMPTY, Aabb::EMPTY);
        for taken in 1..count {
            (first, second) = (first.union(entries[taken - 1].0), second.union(entries[count - taken].0));
            sizes[taken] += first.size();
            sizes[count - taken] += second.size();
        }
        for (length, &size) in sizes.iter().enumerate().take(count - FEWEST + 1).skip(FEWEST) {
            if size < best.0 {
                best = (size, axis, length);
            }
        }
    }
    sort(entries, best.1);
    best.2
}

pub struct Tree {
    nodes: Vec<Node>,
    root: u32,
    first_free: u32,
    /// The leaf of each item.
    leaves: Vec<u32>,
}

impl Default for Tree {
    fn default() -> Self {
        Self { nodes: Vec::new(), root: NO_NODE, first_free: NO_NODE, leaves: Vec::new() }
    }
}

impl Tree {
    /// Makes room for this many calls of `insert`, with items below `items`.
    #[inline]
    pub fn reserve(&mut self, inserts: usize, items: usize) -> Result {
        let fullest = items / (FEWEST - 1) + 2;
        let more_nodes = fullest.saturating_sub(self.nodes.len()).min(inserts.saturating_mul(MAX_HEIGHT + 1));
        let more_leaves = items.saturating_sub(self.leaves.len());
        try_reserve(&mut self.nodes, more_nodes)?;
        try_reserve(&mut self.leaves, more_leaves)
    }

    fn node(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    fn allocate(&mut self, node: Node) -> u32 {
        let index = self.first_free;
        if index == NO_NODE {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        }
        self.first_free = std::mem::replace(self.node(index), node).parent;
        index
    }

    fn free(&mut self, index: u32) {
        self.node(index).parent = std::mem::replace(&mut self.first_free, index);
    }

    /// Adds entries to a node that has room for them.
    fn adopt(&mut self, index: u32, entries: &[Entry]) {
        for &entry @ (_, child) in entries {
            let node = self.node(index);
            node.set(node.len(), entry);
            node.length += 1;
            *if node.height == 0 { &mut self.leaves[child as usize] } else { &mut self.node(child).parent } = index;
        }
    }

    /// Adds an item that is not there, in a box that is not empty.
    pub fn insert(&mut self, item: u32, bounds: Aabb) {
        self.leaves.resize(self.leaves.len().max(item as usize + 1), NO_NODE);
        if self.root == NO_NODE {
            self.root = self.allocate(Node::new(NO_NODE, 0));
        }
        let mut index = self.root;
        while self.node(index).height > 0 {
            let node = self.node(index);
            let slot = node.best_slot(bounds);
            let (held, child) = node.entry(slot);
            node.set(slot, (held.union(bounds), child));
            index = child;
        }
        self.add(index, (bounds, item));
    }

    /// Adds an entry that a node's box already allows for. What does not fit goes to a new sibling.
    fn add(&mut self, index: u32, entry: Entry) {
        if self.node(index).len() < WIDTH {
            return self.adopt(index, &[entry]);
        }
        let Node { mut parent, height, .. } = *self.node(index);
        if parent == NO_NODE {
            parent = self.allocate(Node::new(NO_NODE, height + 1));
            self.root = parent;
            self.adopt(parent, &[(Aabb::EMPTY, index)]);
        }
        let sibling = self.allocate(Node::new(parent, height));
        self.adopt(sibling, &[entry]);
        self.share(index, sibling);
    }

    /// Shares out the entries of a node, and of a small sibling that is not in their parent, and puts that there. If one
    /// node holds them all, the sibling is freed instead.
    fn share(&mut self, index: u32, sibling: u32) {
        let (mut entries, mut count) = ([(Aabb::EMPTY, 0); WIDTH + FEWEST], 0);
        let Node { parent, height, .. } = *self.node(index);
        for each in [index, sibling] {
            for entry in std::mem::replace(self.node(each), Node::new(parent, height)).entries() {
                entries[count] = entry;
                count += 1;
            }
        }
        let kept = if count > WIDTH { divide(&mut entries[..count]) } else { count };
        self.adopt(index, &entries[..kept]);
        self.fit_slot(index);
        if kept == count {
            return self.free(sibling);
        }
        self.adopt(sibling, &entries[kept..count]);
        let bounds = self.node(sibling).bounds();
        self.add(parent, (bounds, sibling));
    }

    /// Makes a node's box in its parent just hold it, and says whether that changed anything.
    fn fit_slot(&mut self, index: u32) -> bool {
        let (entry, parent) = ((self.node(index).bounds(), index), self.node(index).parent);
        let parent = self.node(parent);
        let slot = parent.slot_of(index);
        let has_changed = parent.entry(slot) != entry;
        parent.set(slot, entry);
        has_changed
    }

    fn fit_upwards(&mut self, mut index: u32) {
        while index != self.root && self.fit_slot(index) {
            index = self.node(index).parent;
        }
    }

    /// Takes out an item that is there. It allocates nothing.
    pub fn remove(&mut self, item: u32) {
        let mut index = self.leaves[item as usize];
        self.node(index).take(item);
        while index != self.root && self.node(index).len() < FEWEST {
            let (bounds, parent) = (self.node(index).bounds(), self.node(index).parent);
            let siblings = self.node(parent);
            siblings.take(index);
            let nearest = siblings.children[siblings.best_slot(bounds)];
            self.share(nearest, index);
            index = parent;
        }
        self.fit_upwards(index);
        if let Node { height: 1.., length: 1, children: [only, ..], .. } = *self.node(self.root) {
            self.free(self.root);
            (self.root, self.node(only).parent) = (only, NO_NODE);
        }
    }

    /// Gives an item another box about the same place. It allocates nothing.
    pub fn resize(&mut self, item: u32, bounds: Aabb) {
        let index = self.leaves[item as usize];
        let leaf = self.node(index);
        leaf.set(leaf.slot_of(item), (bounds, item));
        self.fit_upwards(index);
    }

    /// Gives `found` the items whose boxes a sweep meets within `distance`, roughly the nearest first. It may shorten
    /// `distance` as it goes.
    pub fn search(&self, sweep: &Sweep, distance: &Cell<f64>, mut found: impl FnMut(u32)) {
        let search_leaves = |leaves: &[u32]| {
            for leaf in leaves.iter().map(|&leaf| &self.nodes[leaf as usize]) {
                leaf.met(sweep, distance.get(), &mut [(0.0, 0); WIDTH]).iter().for_each(|&(_, item)| found(item));
            }
        };
        if self.root != NO_NODE {
            let height = self.nodes[self.root as usize].height;
            in_batches::<LEAF_BATCH>(|add| self.each_leaf((self.root, height), sweep, distance, add), search_leaves);
        }
    }

    fn each_leaf(&self, (index, height): (u32, u16), sweep: &Sweep, distance: &Cell<f64>, found: &mut dyn FnMut(u32)) {
        let Some(below) = height.checked_sub(1) else { return found(index) };
        let mut room = [(0.0, 0); WIDTH];
        let met = self.nodes[index as usize].met(sweep, distance.get(), &mut room);
        met.iter().for_each(|&(_, child)| prefetch(&self.nodes[child as usize]));
        met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for &(_, child) in met.iter().take_while(|&&(entry, _)| entry <= distance.get()) {
            self.each_leaf((child, below), sweep, distance, found);
        }
    }

    /// Panics unless it is balanced and every box just holds what is below it. Gives the number of items.
    pub fn validate(&self) -> usize {
        if self.root == NO_NODE { 0 } else { self.validate_below(self.root) }
    }

    fn validate_below(&self, index: u32) -> usize {
        let node = &self.nodes[index as usize];
        assert!(index == self.root || node.len() >= FEWEST);
        let items_in = |(bounds, child): Entry| {
            if node.height == 0 {
                assert_eq!(self.leaves[child as usize], index);
                return 1;
            }
            let below = &self.nodes[child as usize];
            assert_eq!((below.parent, below.height + 1, below.bounds()), (index, node.height, bounds));
            self.validate_below(child)
        };
        node.entries().map(items_in).sum()
    }
}
