//! The last seconds of the match, as short chunks, and what the game can ask for of those.

use super::tap::Tap;
use crate::memory::Grow;
use crate::recording::{Chunk, Description, Note, PREROLL_S};
use crate::schema::Scope;
use crate::server::peer::{Peers, unlocked};
use crate::server::world::World;
use crate::snapshot::Place;
use std::collections::VecDeque;
use std::sync::Arc;

/// A clip is decoded from the start of a chunk, so these are short.
const CHUNK_S: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct ClipSettings {
    pub length_s: f64,
    pub ago_s: f64,
    /// The most private things that it has. With none, it has those of the receiver's team.
    pub reveal: Option<Scope>,
    pub shows_unseen: bool,
    pub has_messages: bool,
}

pub struct Kept {
    pub tap: Tap,
    pub description: Description,
    pub chunks: VecDeque<Arc<Chunk>>,
    /// The tick and the index of each message to an entity, with each client that it went to, in rising order. Sightings cannot
    /// tell, since an entity may be hidden and shown between two snapshots.
    receipts: VecDeque<(i64, u16, u32)>,
}

impl Kept {
    pub fn new(world: &World, level: Option<u32>) -> Option<Self> {
        let tap = Tap::new(world, level, 0)?;
        let description = Description::of_own(world.manifest.clone());
        Some(Self { tap, description, chunks: VecDeque::new(), receipts: VecDeque::new() })
    }

    /// Call it just before the tap is given a message to an entity.
    pub fn note_receivers(&mut self, world: &World, peers: &mut Peers, entity: u32) {
        let Place { tick, messages: index, .. } = self.tap.place(world);
        // The last index stands for all the rest of its tick's messages, so no clip has those.
        if index == u16::MAX || self.tap.recorder.fail_if(!self.receipts.grow(peers.len())) {
            return;
        }
        let receivers =
            peers.iter_mut().filter_map(|(&client, peer)| unlocked(peer).view.sees(world, entity).then_some(client));
        self.receipts.extend(receivers.map(|client| (tick, index, client)));
    }

    pub fn was_sent(&self, note: Note, client: u32) -> bool {
        self.receipts.binary_search(&(note.tick, note.index, client)).is_ok()
    }

    pub fn follow(&mut self, world: &World, peers: &mut Peers, seconds: f64) {
        self.tap.follow_sights(world, peers);
        if !self.tap.can_end_chunk(world, CHUNK_S) {
            return;
        }
        self.chunks.extend(Chunk::of_own(|bytes| self.tap.end_chunk(bytes)));
        let reach = self.chunks.iter().map(|chunk| chunk.summary.reach).max().unwrap_or(0);
        let oldest_tick = world.tick - world.manifest.ticks(seconds + PREROLL_S) - reach;
        while self.chunks.front().is_some_and(|chunk| chunk.summary.last_tick < oldest_tick) {
            self.chunks.pop_front();
        }
        self.receipts.drain(..self.receipts.partition_point(|&(tick, ..)| tick < oldest_tick));
    }
}
