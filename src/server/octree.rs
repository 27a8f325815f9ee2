//! Finds the entities near a point, at a cost that does not grow with the world.
//!
//! A leaf splits when it is crowded and merges when it has emptied, so the tree follows the density of the entities and
//! knows nothing of any radius or unit. Nothing ever rebuilds it. A branch may be much smaller than the octant that it
//! hangs in, so empty space adds no depth.

use crate::cpu::prefetch;
use crate::memory::Grow;
use glam::DVec3;

/// A leaf splits above this many entities, and a branch becomes a leaf at half as many.
const LEAF_ENTRIES: u32 = 64;
/// A leaf's entities lie in a chain of chunks from one pool: close together in memory, and moving between
/// leaves allocates nothing.
const CHUNK_ENTRIES: usize = 8;
const CHAINS_AT_ONCE: usize = 32;
const NONE: u32 = u32::MAX;
/// Half the root's side. No view reaches as far as half of this, where positions are clamped.
const EXTENT: f64 = (1u128 << 110) as f64;
const ROOT: u32 = 0;

/// It is the root's cube halved some number of times, so its centre and its faces are exact.
#[derive(Clone, Copy)]
struct Cube {
    centre: DVec3,
    half: f64,
}

#[derive(Clone, Copy)]
struct Chunk {
    positions: [DVec3; CHUNK_ENTRIES],
    entities: [u32; CHUNK_ENTRIES],
    /// Only a leaf's first chunk may be partly full.
    len: u32,
    next: u32,
    leaf: Octant,
    cube: Cube,
}

/// A branch times 8, plus one of its octants.
type Octant = u32;

#[derive(Clone, Copy)]
enum Child {
    Leaf { first: u32, count: u32 },
    Branch(u32),
}

const EMPTY: Child = Child::Leaf { first: NONE, count: 0 };

struct Branch {
    cube: Cube,
    children: [Child; 8],
    /// Where it hangs. For one that is free, this is the next that is.
    above: Octant,
}

pub struct Octree {
    branches: Vec<Branch>,
    chunks: Vec<Chunk>,
    free_branch: u32,
    free_chunk: u32,
    /// By entity: its chunk times `CHUNK_ENTRIES`, plus its place there.
    places: Vec<u32>,
    len: usize,
    /// Some entity has stayed in the wrong leaf for lack of memory, so a search must look at all of them.
    has_strays: bool,
}

impl Cube {
    #[inline]
    fn octant_of(&self, position: DVec3) -> u32 {
        position.cmpge(self.centre).bitmask()
    }

    #[inline]
    fn part(&self, octant: u32) -> Self {
        let half = self.half / 2.0;
        let offset = DVec3::from_array([1, 2, 4].map(|axis| if octant & axis == 0 { -half } else { half }));
        Self { centre: self.centre + offset, half }
    }

    #[inline]
    fn holds(&self, position: DVec3) -> bool {
        position.cmpge(self.centre - self.half).all() && position.cmplt(self.centre + self.half).all()
    }

    #[inline]
    fn distance_squared(&self, position: DVec3) -> f64 {
        position.distance_squared(position.clamp(self.centre - self.half, self.centre + self.half))
    }

    /// Whether it is too small to be split any further. A leaf of that size holds any number of entities.
    fn is_least(&self) -> bool {
        self.half <= (self.centre.abs().max_element() / (1u64 << 48) as f64).max(1.0 / EXTENT)
    }

    /// The smallest cube within it that holds both points.
    fn around(mut self, a: DVec3, b: DVec3) -> Self {
        while !self.is_least() && self.octant_of(a) == self.octant_of(b) {
            self = self.part(self.octant_of(a));
        }
        self
    }
}

impl Chunk {
    #[inline]
    fn entries(&self) -> impl Iterator<Item = (u32, DVec3)> {
        self.entities.iter().copied().zip(self.positions.iter().copied()).take(self.len as usize)
    }
}

/// It also takes the NaN that a rider's position can overflow to.
#[cold]
pub fn within_root(position: DVec3) -> DVec3 {
    position.map(|value| if value.is_nan() { EXTENT / 2.0 } else { value.clamp(-EXTENT / 2.0, EXTENT / 2.0) })
}

impl Octree {
    pub fn new() -> Self {
        let root = Branch { cube: Cube { centre: DVec3::ZERO, half: EXTENT }, children: [EMPTY; 8], above: NONE };
        Self {
            branches: vec![root],
            chunks: Vec::new(),
            free_branch: NONE,
            free_chunk: NONE,
            places: Vec::new(),
            len: 0,
            has_strays: false,
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// Makes room to add an entity whose index is below `entities`, and says whether the system gave it.
    pub fn reserve(&mut self, entities: usize) -> bool {
        self.places.grow_to(entities) && self.reserve_move()
    }

    /// An entity that changes leaves may need a branch to reach its own, and may then split that into eight.
    fn reserve_move(&mut self) -> bool {
        self.chunks.grow(9) && self.branches.grow(2)
    }

    fn child(&mut self, octant: Octant) -> &mut Child {
        &mut self.branches[octant as usize / 8].children[octant as usize % 8]
    }

    fn cube(&self, octant: Octant) -> Cube {
        self.branches[octant as usize / 8].cube.part(octant % 8)
    }

    #[inline]
    fn find(&self, entity: u32) -> Option<(usize, usize)> {
        let place = *self.places.get(entity as usize).filter(|&&place| place != NONE)? as usize;
        Some((place / CHUNK_ENTRIES, place % CHUNK_ENTRIES))
    }

    pub fn position(&self, entity: u32) -> Option<DVec3> {
        self.find(entity).map(|(chunk, index)| self.chunks[chunk].positions[index])
    }

    /// Moves an entity, or adds one that has had room reserved. Says whether anything changed.
    #[inline]
    pub fn place(&mut self, entity: u32, position: DVec3) -> bool {
        if let Some((chunk, index)) = self.find(entity) {
            let chunk = &mut self.chunks[chunk];
            if chunk.cube.holds(position) {
                return std::mem::replace(&mut chunk.positions[index], position) != position;
            }
        }
        self.change_leaf(entity, position);
        true
    }

    #[inline(never)]
    fn change_leaf(&mut self, entity: u32, position: DVec3) {
        let position = if self.branches[ROOT as usize].cube.holds(position) { position } else { within_root(position) };
        if let Some((chunk, index)) = self.find(entity)
            && !self.reserve_move()
        {
            (self.chunks[chunk].positions[index], self.has_strays) = (position, true);
            return;
        }
        self.remove(entity);
        self.places.resize(self.places.len().max(entity as usize + 1), NONE);
        self.len += 1;
        let leaf = self.leaf_for(position);
        if self.push(leaf, entity, position) > LEAF_ENTRIES && !self.cube(leaf).is_least() {
            self.split(leaf);
        }
    }

    /// Moves the entities that found no memory to their right leaves, if there is some now.
    pub fn gather_strays(&mut self) {
        if self.has_strays && self.reserve_move() {
            self.has_strays = false;
            for entity in 0..self.places.len() as u32 {
                self.position(entity).into_iter().for_each(|position| _ = self.place(entity, position));
            }
        }
    }

    /// Finds the leaf that holds a position. If the way there ends at a smaller branch elsewhere, it adds one above that.
    fn leaf_for(&mut self, position: DVec3) -> Octant {
        let mut branch = ROOT;
        loop {
            let octant = 8 * branch + self.branches[branch as usize].cube.octant_of(position);
            let Child::Branch(below) = *self.child(octant) else { return octant };
            let cube = self.branches[below as usize].cube;
            branch = below;
            if !cube.holds(position) {
                let both = self.cube(octant).around(position, cube.centre);
                branch = self.new_branch(octant, both);
                self.hang(below, 8 * branch + both.octant_of(cube.centre));
            }
        }
    }

    fn hang(&mut self, branch: u32, octant: Octant) {
        self.branches[branch as usize].above = octant;
        *self.child(octant) = Child::Branch(branch);
    }

    fn new_branch(&mut self, above: Octant, cube: Cube) -> u32 {
        let (branch, mut index) = (Branch { cube, children: [EMPTY; 8], above }, self.free_branch);
        if index == NONE {
            index = self.branches.len() as u32;
            self.branches.push(branch);
        } else {
            self.free_branch = std::mem::replace(&mut self.branches[index as usize], branch).above;
        }
        self.hang(index, above);
        index
    }

    fn new_chunk(&mut self, leaf: Octant, next: u32) -> u32 {
        let (positions, entities) = ([DVec3::ZERO; CHUNK_ENTRIES], [0; CHUNK_ENTRIES]);
        let (chunk, index) =
            (Chunk { positions, entities, len: 0, next, leaf, cube: self.cube(leaf) }, self.free_chunk);
        if index == NONE {
            self.chunks.push(chunk);
            return self.chunks.len() as u32 - 1;
        }
        self.free_chunk = std::mem::replace(&mut self.chunks[index as usize], chunk).next;
        index
    }

    /// Gives the chunk that came after it.
    fn release_chunk(&mut self, index: u32) -> u32 {
        let chunk = &mut self.chunks[index as usize];
        chunk.len = 0;
        std::mem::replace(&mut chunk.next, std::mem::replace(&mut self.free_chunk, index))
    }

    /// The first chunk of an octant that is a leaf, and its count of entities.
    fn leaf(&mut self, octant: Octant) -> (u32, u32) {
        let Child::Leaf { first, count } = *self.child(octant) else { unreachable!("entities lie only in leaves") };
        (first, count)
    }

    /// Gives the number of entities that the leaf then has.
    fn push(&mut self, leaf: Octant, entity: u32, position: DVec3) -> u32 {
        let (mut first, count) = self.leaf(leaf);
        if (count as usize).is_multiple_of(CHUNK_ENTRIES) {
            first = self.new_chunk(leaf, first);
        }
        let chunk = &mut self.chunks[first as usize];
        (chunk.positions[chunk.len as usize], chunk.entities[chunk.len as usize]) = (position, entity);
        self.places[entity as usize] = first * CHUNK_ENTRIES as u32 + chunk.len;
        chunk.len += 1;
        *self.child(leaf) = Child::Leaf { first, count: count + 1 };
        count + 1
    }

    /// Empties a chain of chunks into the leaves that `leaf_for` chooses. Each chunk is free before another is needed.
    fn pour(&mut self, mut first: u32, leaf_for: impl Fn(DVec3) -> Octant) {
        while let Some(&chunk) = self.chunks.get(first as usize) {
            first = self.release_chunk(first);
            chunk.entries().for_each(|(entity, position)| _ = self.push(leaf_for(position), entity, position));
        }
    }

    fn split(&mut self, leaf: Octant) {
        let (first, _) = self.leaf(leaf);
        let chain =
            std::iter::successors(self.chunks.get(first as usize), |chunk| self.chunks.get(chunk.next as usize));
        let widen = |(low, high): (DVec3, DVec3), (_, position)| (low.min(position), high.max(position));
        let (low, high) = chain.flat_map(Chunk::entries).fold((DVec3::INFINITY, DVec3::NEG_INFINITY), widen);
        let cube = self.cube(leaf).around(low, high);
        let branch = self.new_branch(leaf, cube);
        self.pour(first, |position| 8 * branch + cube.octant_of(position));
    }

    pub fn remove(&mut self, entity: u32) {
        let Some((hole_chunk, hole)) = self.find(entity) else { return };
        let leaf = self.chunks[hole_chunk].leaf;
        let (mut first, count) = self.leaf(leaf);
        let chunk = &mut self.chunks[first as usize];
        chunk.len -= 1;
        let last = (chunk.positions[chunk.len as usize], chunk.entities[chunk.len as usize]);
        if chunk.len == 0 {
            first = self.release_chunk(first);
        }
        let chunk = &mut self.chunks[hole_chunk];
        (chunk.positions[hole], chunk.entities[hole]) = last;
        self.places[last.1 as usize] = self.places[entity as usize];
        self.places[entity as usize] = NONE;
        *self.child(leaf) = Child::Leaf { first, count: count - 1 };
        self.len -= 1;
        if count - 1 <= LEAF_ENTRIES / 2 {
            self.merge(leaf / 8);
        }
    }

    /// Does away with a branch that has few entities and no branch below, or only one branch; and so on upward.
    fn merge(&mut self, mut branch: u32) {
        while branch != ROOT {
            let Branch { children, above, .. } = self.branches[branch as usize];
            let (mut entities, mut branches, mut last) = (0, 0, NONE);
            for child in children {
                match child {
                    Child::Leaf { count, .. } => entities += count,
                    Child::Branch(below) => (branches, last) = (branches + 1, below),
                }
            }
            if branches == 1 && entities == 0 {
                self.hang(last, above);
            } else if branches == 0 && entities <= LEAF_ENTRIES / 2 {
                *self.child(above) = EMPTY;
                for octant in 8 * branch..8 * branch + 8 {
                    let (first, _) = self.leaf(octant);
                    self.pour(first, |_| above);
                }
            } else {
                return;
            }
            self.branches[branch as usize].above = std::mem::replace(&mut self.free_branch, branch);
            branch = above / 8;
        }
    }

    /// Visits every entity, in no set order.
    pub fn each(&self, mut visit: impl FnMut(u32)) {
        self.each_chunk(|_| true, |chunk| chunk.entries().for_each(|(entity, _)| visit(entity)));
    }

    /// Visits each entity within `radius` of `centre`, with the square of its distance, in no set order.
    pub fn search(&self, centre: DVec3, radius: f64, mut visit: impl FnMut(u32, f64)) {
        let is_near = |cube: Cube| self.has_strays || cube.distance_squared(centre) <= radius * radius;
        self.each_chunk(is_near, |chunk| {
            for (entity, position) in chunk.entries() {
                let distance_squared = position.distance_squared(centre);
                if distance_squared <= radius * radius {
                    visit(entity, distance_squared);
                }
            }
        });
    }

    /// Many leaves' chains are walked side by side, so that the waits for their chunks overlap.
    fn each_chunk(&self, is_wanted: impl Fn(Cube) -> bool, mut scan: impl FnMut(&Chunk)) {
        let (mut chains, mut count) = ([NONE; CHAINS_AT_ONCE], 0);
        let mut walk = |mut chains: &mut [u32]| {
            while !chains.is_empty() {
                let mut longer = 0;
                for i in 0..chains.len() {
                    let chunk = &self.chunks[chains[i] as usize];
                    if let Some(next) = self.chunks.get(chunk.next as usize) {
                        prefetch(next);
                        (chains[longer], longer) = (chunk.next, longer + 1);
                    }
                    scan(chunk);
                }
                chains = &mut chains[..longer];
            }
        };
        self.each_leaf(&self.branches[ROOT as usize], &is_wanted, &mut |first| {
            prefetch(&self.chunks[first as usize]);
            (chains[count], count) = (first, (count + 1) % CHAINS_AT_ONCE);
            if count == 0 {
                walk(&mut chains);
            }
        });
        walk(&mut chains[..count]);
    }

    /// Gives the first chunk of each. It goes no deeper than the root can be halved, which is 220 times.
    fn each_leaf(&self, branch: &Branch, is_wanted: &impl Fn(Cube) -> bool, visit: &mut impl FnMut(u32)) {
        for (octant, &child) in (0..).zip(&branch.children) {
            match child {
                Child::Leaf { first, count } if count > 0 && is_wanted(branch.cube.part(octant)) => visit(first),
                Child::Branch(below) if is_wanted(branch.cube.part(octant)) => {
                    self.each_leaf(&self.branches[below as usize], is_wanted, visit);
                }
                _ => {}
            }
        }
    }

    /// Panics unless each entity is in the leaf that holds it, and is found from the root.
    pub fn validate(&self) {
        let mut count = 0;
        self.each_chunk(
            |_| true,
            |chunk| {
                for (entity, position) in chunk.entries() {
                    assert_eq!(self.position(entity), Some(position));
                    assert!(self.has_strays || (chunk.cube.holds(position) && self.cube(chunk.leaf).holds(position)));
                    count += 1;
                }
            },
        );
        assert_eq!((count, self.places.iter().filter(|&&place| place != NONE).count()), (self.len, self.len));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::collections::BTreeMap;

    /// Most are near each other, and the rest are on one spot, or nearly, or at the ends of the numbers.
    fn coordinate() -> impl Strategy<Value = f64> {
        let odd = prop::sample::select(vec![0.0, 1e-300, -1e-20, 1e20, -1e300]);
        prop_oneof![6 => -20.0..20.0f64, 2 => 3.0..3.001f64, 1 => odd]
    }

    fn position() -> impl Strategy<Value = DVec3> {
        prop_oneof![3 => prop::array::uniform3(coordinate()).prop_map(DVec3::from_array), 1 => Just(DVec3::splat(3.0))]
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(20))]

        #[test]
        fn it_finds_what_a_scan_of_everything_finds(
            moves in prop::collection::vec((0..900u32, prop::option::weighted(0.9, position())), 0..3000),
            radius in 0.0..40.0f64,
        ) {
            let (mut tree, mut model) = (Octree::new(), BTreeMap::new());
            let removals = (0..900).map(|entity| (entity, None));
            for (step, (entity, position)) in moves.into_iter().chain(removals).enumerate() {
                match position {
                    Some(position) => {
                        tree.place(entity, position);
                        model.insert(entity, position);
                    }
                    None => {
                        tree.remove(entity);
                        model.remove(&entity);
                    }
                }
                if step % 100 == 0 {
                    tree.validate();
                    let mut found = Vec::new();
                    tree.search(DVec3::X, radius, |entity, _| found.push(entity));
                    found.sort_unstable();
                    let near = model.iter().filter(|(_, position)| position.distance_squared(DVec3::X) <= radius * radius);
                    prop_assert!(found.iter().eq(near.map(|(entity, _)| entity)));
                }
            }
            let is_bare = tree.branches[0].children.iter().all(|child| matches!(child, Child::Leaf { count: 0, .. }));
            prop_assert!(is_bare);
        }
    }
}
