//! The last seconds of the match, as short chunks, and what the game can ask for of those.

use super::tap::Tap;
use crate::recording::{Chunk, Description, PREROLL_S};
use crate::schema::Scope;
use crate::server::peer::Peers;
use crate::server::world::World;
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
}

impl Kept {
    pub fn new(world: &World, level: Option<u32>) -> Option<Self> {
        let tap = Tap::new(world, level, 0)?;
        Some(Self { tap, description: Description::of_own(world.manifest.clone()), chunks: VecDeque::new() })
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
    }
}
