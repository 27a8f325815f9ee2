//! A bounded past of every entity of one schema, to see the world as a shooter saw it.

pub mod query;
#[cfg(test)]
mod tests;
mod tracing;
mod trails;

use super::chains::{Chains, NodeId, insert_in_order};
use super::placement::{Misfits, Placement, PlacementConfig};
use super::shape::{Shape, reach};
use crate::error::{ErrorKind, Result, in_range, try_reserve};
use crate::memory::Grow;
use crate::schema::Schema;
use crate::time::{MAX_TICK, check_tick, check_tick_rate};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use trails::{Trail, Trails};

pub const MAX_ENTITIES: usize = 1 << 22;
pub const MAX_SHAPES: usize = 64;
const RECENT_RECORDS: usize = 7;

#[derive(Clone, Copy, Debug)]
pub struct HistoryConfig<'a> {
    pub tick_rate: f64,
    pub duration_s: f64,
    pub placement: PlacementConfig<'a>,
    /// The caller composes entities with their parents, so a query need not find a state that has one.
    pub skips_children: bool,
}

impl Default for HistoryConfig<'_> {
    fn default() -> Self {
        Self { tick_rate: 60.0, duration_s: 1.0, placement: PlacementConfig::default(), skips_children: false }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct HistoryStats {
    /// Those that are alive, or were within the duration.
    pub entities: usize,
    pub records: usize,
    pub oldest_tick: i64,
    pub newest_tick: i64,
}

/// How an entity came to a record.
#[derive(Clone, Copy, Default, PartialEq)]
enum Transition {
    /// Along the curve from the record before, which it left this long ago.
    From(Span),
    /// By a spawn or a teleport.
    Jump,
    /// The record has no state: the entity has despawned.
    #[default]
    Gone,
}

/// A count of ticks in three bytes, so that a record's node takes 16. A longer one than fits, which is hours, is cut.
#[derive(Clone, Copy, PartialEq)]
struct Span([u8; 3]);

impl Span {
    fn new(ticks: i64) -> Self {
        let [bytes @ .., _] = (ticks.min(0xff_ffff) as u32).to_le_bytes();
        Self(bytes)
    }

    fn ticks(self) -> i64 {
        let Self([low, middle, high]) = self;
        u32::from_le_bytes([low, middle, high, 0]).into()
    }
}

#[derive(Default)]
struct OwnShapes {
    /// False where the entity goes back to the default shapes.
    in_use: bool,
    shapes: Vec<Shape>,
}

/// An entity's newest records, newest first, so that a query need not follow their chain.
struct Recent {
    nodes: [NodeId; RECENT_RECORDS],
    /// The ticks at which the last two rounds of `nodes` ended, and the records since. No node is older than the first.
    rounds: [i64; 2],
    added: u8,
}

impl Recent {
    const NONE: Self = Self { nodes: [0; RECENT_RECORDS], rounds: [i64::MIN; 2], added: 0 };

    fn add(&mut self, node: NodeId, tick: i64) {
        self.nodes.copy_within(..RECENT_RECORDS - 1, 1);
        (self.nodes[0], self.added) = (node, self.added + 1);
        if usize::from(self.added) == RECENT_RECORDS {
            (self.rounds, self.added) = ([self.rounds[1], tick], 0);
        }
    }

    /// It is `None` unless they are all from after `horizon`, since an older one may have been freed.
    fn get(&self, index: usize, horizon: i64) -> Option<NodeId> {
        (self.rounds[0] > horizon).then(|| self.nodes[index])
    }
}

/// What a query reads comes first.
#[repr(C)]
struct EntityPast {
    id: u32,
    state: Option<NodeId>,
    shapes: Option<NodeId>,
    recent: Recent,
    trail: Trail,
    /// While the entity is not alive: the tick from which its past is kept for one more duration.
    gone_at: Option<i64>,
}

pub struct History {
    schema: Arc<Schema>,
    placement: Option<Placement>,
    misfits: Misfits,
    tick_rate: f64,
    window: i64,
    /// The last two ticks that were recorded.
    frame: i64,
    previous_frame: i64,
    /// The oldest tick that can be asked for.
    horizon: i64,
    indices: FxHashMap<u32, u32>,
    pasts: Vec<EntityPast>,
    trails: Trails,
    /// The index of the past whose trail was last looked at for shrinking.
    swept: usize,
    skips_children: bool,
    records: Chains<Transition>,
    /// A state for each node of `records`.
    states: Vec<u8>,
    incoming: Vec<u8>,
    own_shapes: Chains<OwnShapes>,
    default_shapes: Vec<Shape>,
    default_reach: f64,
    /// The furthest that any shape has ever reached.
    longest_reach: f64,
    departures: VecDeque<(i64, u32)>,
    /// Some entities have a `gone_at` but found no memory for their last record.
    has_deferred: bool,
}

fn reserve_shapes(list: &mut Vec<Shape>, count: usize) -> Result {
    try_reserve(list, count.saturating_sub(list.len()))
}

impl History {
    pub fn new(schema: Arc<Schema>, config: HistoryConfig) -> Result<Self> {
        let tick_rate = check_tick_rate(config.tick_rate)?;
        let (placement, misfits) = Placement::find(&schema, config.placement)?;
        Ok(Self {
            placement,
            misfits,
            tick_rate,
            window: (in_range("duration_s", config.duration_s, 0.001, 60.0)? * tick_rate).ceil() as i64,
            frame: -MAX_TICK,
            previous_frame: -MAX_TICK,
            horizon: -MAX_TICK,
            indices: FxHashMap::default(),
            pasts: Vec::new(),
            trails: Trails::new(tick_rate),
            swept: 0,
            skips_children: config.skips_children,
            records: Chains::default(),
            states: Vec::new(),
            incoming: vec![0; schema.size()],
            own_shapes: Chains::default(),
            default_shapes: Vec::new(),
            default_reach: 0.0,
            longest_reach: 0.0,
            departures: VecDeque::new(),
            has_deferred: false,
            schema,
        })
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    fn past(&self, id: u32) -> Option<&EntityPast> {
        self.indices.get(&id).map(|&index| &self.pasts[index as usize])
    }

    fn bytes_of(&self, node: NodeId) -> Range<usize> {
        let size = self.schema.size();
        node as usize * size..(node as usize + 1) * size
    }

    /// Marks `tick` as recorded, even if no entity has changed. `record` does this too. An entity that moves after
    /// a rest starts moving at the recorded tick before.
    #[inline]
    pub fn advance(&mut self, tick: i64) -> Result {
        if in_range("tick", tick, self.frame, MAX_TICK)? > self.frame {
            self.begin_frame(tick);
        }
        Ok(())
    }

    fn begin_frame(&mut self, tick: i64) {
        (self.previous_frame, self.frame) = (self.frame, tick);
        self.horizon = self.horizon.max(tick - self.window);
        self.records.expire(self.horizon);
        self.own_shapes.expire(self.horizon);
        self.trails.expire(self.horizon);
        while let Some(&(gone_at, id)) = self.departures.front().filter(|(gone_at, _)| *gone_at <= self.horizon) {
            self.departures.pop_front();
            if self.past(id).is_some_and(|past| past.gone_at == Some(gone_at)) {
                self.remove_past(id);
            }
        }
        self.shrink_resting_trails();
        validate!(self);
    }

    fn validate(&self) {
        assert_eq!(self.pasts.len(), self.indices.len());
        self.trails.validate(self.pasts.iter().map(|past| &past.trail));
        assert!(self.departures.iter().is_sorted_by_key(|(tick, _)| tick));
        for (index, past) in (0..).zip(&self.pasts) {
            assert_eq!(self.indices[&past.id], index);
            assert_eq!(self.has_last_state(past), past.gone_at.is_none());
        }
    }

    fn remove_past(&mut self, id: u32) {
        let Some(index) = self.indices.remove(&id) else { return };
        let past = self.pasts.swap_remove(index as usize);
        self.records.release(past.state);
        self.own_shapes.release(past.shapes);
        self.trails.release(past.trail);
        if let Some(moved) = self.pasts.get(index as usize) {
            self.indices.entry(moved.id).and_modify(|moved| *moved = index);
            self.trails.renumber(&moved.trail, index);
        }
    }

    /// Checks that these entities can be recorded at `tick`, and makes room, so that recording them cannot fail.
    pub fn prepare(&mut self, tick: i64, ids: impl Iterator<Item = u32>) -> Result {
        in_range("tick", tick, self.frame, MAX_TICK)?;
        let (mut count, mut new) = (0, 0);
        for id in ids {
            match self.past(id) {
                Some(past) => self.check_order(past, tick)?,
                None => new += 1,
            }
            count += 1;
        }
        self.reserve_pasts(new)?;
        self.reserve_records(count)
    }

    fn check_order(&self, past: &EntityPast, tick: i64) -> Result {
        let (id, last) = (past.id, past.state.map_or(tick, |node| self.records[node].tick));
        ensure!(tick >= last, InvalidArgument, "tick is {tick}, but entity {id} was recorded or despawned at {last}");
        Ok(())
    }

    #[inline]
    fn reserve_records(&mut self, count: usize) -> Result {
        let more = self.records.reserve(count)?.saturating_mul(self.schema.size()).saturating_sub(self.states.len());
        try_reserve(&mut self.states, more)?;
        if self.placement.is_some() { self.trails.reserve(count) } else { Ok(()) }
    }

    fn reserve_pasts(&mut self, count: usize) -> Result {
        let total = self.pasts.len() + count;
        ensure!(total <= MAX_ENTITIES, Limit, "the history would hold {total} entities; the most is {MAX_ENTITIES}");
        try_reserve(&mut self.pasts, count)?;
        ensure!(self.indices.grow(count), OutOfMemory, "could not allocate room for {total} entities");
        Ok(())
    }

    fn add_past(&mut self, id: u32) -> usize {
        self.indices.insert(id, self.pasts.len() as u32);
        self.pasts.push(EntityPast {
            id,
            state: None,
            shapes: None,
            gone_at: None,
            recent: Recent::NONE,
            trail: Trail::NEW,
        });
        self.pasts.len() - 1
    }

    fn index_or_add(&mut self, id: u32) -> usize {
        self.indices.get(&id).map(|&index| index as usize).unwrap_or_else(|| self.add_past(id))
    }

    /// Records a state that has passed `Schema::check`. An id that is not alive spawns. An entity keeps its state
    /// until it is recorded again, and recording an unchanged state costs no memory.
    ///
    /// A teleport does not mark `tick` as recorded: it may fall between two ticks that are, and the others' curves
    /// must still span those.
    ///
    /// It says whether `trail_of` may have grown.
    pub fn record(&mut self, tick: i64, id: u32, state: &[u8], teleport: bool) -> Result<bool> {
        in_range("tick", tick, self.frame, MAX_TICK)?;
        let index = self.indices.get(&id).map(|&index| index as usize);
        let known = index.map(|index| &self.pasts[index]);
        known.map_or(Ok(()), |past| self.check_order(past, tick))?;
        let newest = known.and_then(|past| past.state);
        let alive = newest.filter(|&node| self.records[node].value != Transition::Gone);
        let is_new = known.is_none();
        self.schema.copy_fields(state, &mut self.incoming);
        if !teleport && alive.is_some_and(|node| self.states[self.bytes_of(node)] == self.incoming) {
            return self.advance(tick).map(|()| false);
        }
        if is_new {
            self.reserve_pasts(1)?;
        }
        self.reserve_records(1)?;
        if !teleport {
            self.advance(tick)?;
        }
        // Advancing may have moved the entity's past, or dropped it if the entity was gone.
        let is_there = |&index: &usize| self.pasts.get(index).is_some_and(|past| past.id == id);
        let index = index.filter(is_there).unwrap_or_else(|| self.index_or_add(id));
        let newest = self.pasts[index].state;
        let jumps = teleport || alive.is_none();
        let node = match newest.filter(|&node| self.records[node].tick == tick) {
            Some(node) if !jumps => node,
            Some(node) => self.replace_record(node, Transition::Jump),
            None => {
                let left = newest.map_or(self.previous_frame, |node| self.previous_frame.max(self.records[node].tick));
                self.push_record(
                    newest,
                    tick,
                    if jumps { Transition::Jump } else { Transition::From(Span::new(tick - left)) },
                )
            }
        };
        let bytes = self.bytes_of(node);
        self.states[bytes].copy_from_slice(&self.incoming);
        let past = &mut self.pasts[index];
        past.recent.add(node, tick);
        (past.state, past.gone_at) = (Some(node), None);
        Ok(self.trace(index, node))
    }

    fn replace_record(&mut self, node: NodeId, transition: Transition) -> NodeId {
        self.records[node].value = transition;
        node
    }

    fn push_record(&mut self, newest: Option<NodeId>, tick: i64, transition: Transition) -> NodeId {
        let node = self.records.push(newest, tick);
        self.states.resize(self.states.len().max(self.bytes_of(node).end), 0);
        self.replace_record(node, transition)
    }

    /// Ends an entity at `tick`, which need not be a recorded one. It keeps its last state until then.
    pub fn despawn(&mut self, tick: i64, id: u32) -> Result {
        check_tick("tick", tick)?;
        let Some(past) = self.past(id).filter(|past| past.gone_at.is_none()) else {
            bail!(NotFound, "entity {id} is not alive in the history");
        };
        self.check_order(past, tick)?;
        self.end(self.indices[&id] as usize, tick)
    }

    /// As `despawn`, but it cannot fail. Call `finish_despawns` before anything more is recorded or given shapes.
    pub fn despawn_or_defer(&mut self, tick: i64, id: u32) {
        let Some(index) = self.indices.get(&id).map(|&index| index as usize) else { return };
        let past = &self.pasts[index];
        if past.gone_at.is_none() {
            if self.end(index, tick).is_err() {
                (self.pasts[index].gone_at, self.has_deferred) = (Some(tick), true);
            }
        } else if let Some(node) = past.shapes.filter(|_| !self.has_last_state(past)) {
            // It came and went between two records, so the shapes that were set ahead of its first are for nobody.
            self.own_shapes[node].value.in_use = false;
        }
    }

    /// Records the despawns that found no memory, each at its own tick.
    pub fn finish_despawns(&mut self) -> Result {
        if self.has_deferred {
            for index in 0..self.pasts.len() {
                let past = &self.pasts[index];
                if let Some(tick) = past.gone_at.filter(|_| self.has_last_state(past)) {
                    self.end(index, tick)?;
                }
            }
            self.has_deferred = false;
        }
        Ok(())
    }

    /// Whether an entity's newest record is a state, and not its despawn.
    fn has_last_state(&self, past: &EntityPast) -> bool {
        past.state.is_some_and(|node| self.records[node].value != Transition::Gone)
    }

    /// Records a despawn. It fails only for lack of room, and then changes nothing.
    fn end(&mut self, index: usize, tick: i64) -> Result {
        let (newest, has_own_shapes) = (self.pasts[index].state, self.pasts[index].shapes.is_some());
        self.reserve_records(1)?;
        self.reserve_departure()?;
        self.own_shapes.reserve(1)?;
        // A deferred despawn has yet to join the departures.
        self.pasts[index].gone_at = None;
        // A record of the same tick stays if a curve leads to it.
        let is_unseen =
            |&node: &NodeId| self.records[node].tick == tick && self.records[node].value == Transition::Jump;
        self.pasts[index].state = Some(match newest.filter(is_unseen) {
            Some(node) => self.replace_record(node, Transition::Gone),
            None => self.push_record(newest, tick, Transition::Gone),
        });
        if has_own_shapes {
            let node = self.shapes_node(index, tick);
            self.own_shapes[node].value.in_use = false;
        }
        self.depart(index, tick);
        Ok(())
    }

    fn reserve_departure(&mut self) -> Result {
        ensure!(self.departures.grow(1), OutOfMemory, "could not allocate room for a despawn");
        Ok(())
    }

    fn depart(&mut self, index: usize, tick: i64) {
        let past = &mut self.pasts[index];
        if past.gone_at < Some(tick) {
            past.gone_at = Some(tick);
            insert_in_order(&mut self.departures, tick, past.id);
        }
    }

    fn check_shapes(&self, shapes: &[Shape]) -> Result {
        ensure!(shapes.len() <= MAX_SHAPES, Limit, "there are {} shapes; the most is {MAX_SHAPES}", shapes.len());
        self.misfits.check_shapes(ErrorKind::InvalidState, self.schema.name(), self.placement.as_ref(), shapes)
    }

    /// The shapes of every entity that has none of its own, at all times.
    pub fn set_default_shapes(&mut self, shapes: &[Shape]) -> Result {
        self.check_shapes(shapes)?;
        reserve_shapes(&mut self.default_shapes, shapes.len())?;
        shapes.clone_into(&mut self.default_shapes);
        self.default_reach = reach(shapes);
        self.longest_reach = self.longest_reach.max(self.default_reach);
        Ok(())
    }

    /// One entity's own shapes, from `tick` until it despawns. It may be called ahead of the entity's first record.
    pub fn set_shapes(&mut self, tick: i64, id: u32, shapes: &[Shape]) -> Result {
        self.check_shapes(shapes)?;
        let past = self.past(id);
        let newest = past.and_then(|past| past.shapes);
        let last = newest.map_or(-MAX_TICK, |node| self.own_shapes[node].tick);
        let is_alive = past.is_some_and(|past| past.gone_at.is_none());
        in_range("tick", tick, last, MAX_TICK)?;
        self.reserve_pasts(usize::from(past.is_none()))?;
        self.reserve_departure()?;
        self.own_shapes.reserve(1)?;
        // A node that is used again has a list already, which may be long enough.
        let (reused, mut fresh) = (newest.filter(|_| last == tick).or(self.own_shapes.next_free()), Vec::new());
        reserve_shapes(reused.map_or(&mut fresh, |node| &mut self.own_shapes[node].value.shapes), shapes.len())?;
        let index = self.index_or_add(id);
        let node = self.shapes_node(index, tick);
        if reused.is_none() {
            self.own_shapes[node].value.shapes = fresh;
        }
        self.own_shapes[node].value.in_use = true;
        shapes.clone_into(&mut self.own_shapes[node].value.shapes);
        let reach = reach(shapes);
        self.trails.widen(&mut self.pasts[index].trail, reach);
        self.longest_reach = self.longest_reach.max(reach);
        if !is_alive {
            self.depart(index, tick.max(self.frame));
        }
        Ok(())
    }

    /// The node for an entity's shapes from `tick` on.
    fn shapes_node(&mut self, index: usize, tick: i64) -> NodeId {
        let newest = self.pasts[index].shapes;
        let node = newest.filter(|&node| self.own_shapes[node].tick >= tick);
        *self.pasts[index].shapes.insert(node.unwrap_or_else(|| self.own_shapes.push(newest, tick)))
    }

    pub fn stats(&self) -> HistoryStats {
        let ticks = if self.frame == -MAX_TICK { (0, 0) } else { (self.horizon, self.frame) };
        HistoryStats {
            entities: self.pasts.len(),
            records: self.records.in_use(),
            oldest_tick: ticks.0,
            newest_tick: ticks.1,
        }
    }
}
