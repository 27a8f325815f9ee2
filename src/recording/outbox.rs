//! The finished chunks that the game has yet to take.

use super::room::no_room;
use crate::connection::messages::MAX_MESSAGE_BYTES;
use crate::error::{Result, in_range};
use crate::memory::Grow;
use std::collections::VecDeque;

#[derive(Clone, Copy)]
pub struct RecorderSettings {
    pub chunk_s: f64,
    /// Messages that fit a datagram are recorded whatever this is.
    pub max_message_bytes: usize,
    pub max_waiting_bytes: usize,
}

impl Default for RecorderSettings {
    fn default() -> Self {
        Self { chunk_s: 5.0, max_message_bytes: 0, max_waiting_bytes: 64 << 20 }
    }
}

impl RecorderSettings {
    pub fn check(&self) -> Result {
        in_range("chunk_s", self.chunk_s, 0.1, 600.0)?;
        in_range("max_message_bytes", self.max_message_bytes, 0, MAX_MESSAGE_BYTES).map(drop)
    }
}

#[derive(Clone, Copy, Default)]
pub struct RecorderStats {
    pub is_recording: bool,
    pub waiting_chunks: usize,
    /// Of all the chunks that have been finished.
    pub bytes: u64,
    pub dropped_chunks: u64,
    pub dropped_messages: u64,
}

/// The last recording has stopped for lack of memory.
#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Untold,
    Told,
}

#[derive(Default)]
pub struct Outbox {
    pub settings: RecorderSettings,
    chunks: VecDeque<Vec<u8>>,
    waiting_bytes: usize,
    /// The last that was taken, whose room the next one uses.
    spare: Vec<u8>,
    stats: RecorderStats,
    failure: Option<Failure>,
}

impl Outbox {
    pub fn begin(&mut self, settings: RecorderSettings) {
        (self.settings, self.failure) = (settings, None);
    }

    /// Notes that the recording has stopped for lack of memory, and has lost its open chunk.
    pub fn fail(&mut self) {
        if self.failure.replace(Failure::Untold).is_none() {
            self.stats.dropped_chunks += 1;
        }
        self.spare = Vec::new();
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// For a call that needs a recording, when there is none. The game need not know yet that it has failed.
    pub fn check_has_failed(&self, end: &str) -> Result {
        ensure!(self.has_failed(), InvalidState, "the {end} is not recording");
        Ok(())
    }

    /// Gives the error of a failed recording, once.
    pub fn take_failure(&mut self) -> Result {
        if self.failure == Some(Failure::Untold) {
            self.failure = Some(Failure::Told);
            return Err(no_room("the recording, which has stopped"));
        }
        Ok(())
    }

    /// Adds the chunk that `write` makes, or fails if that has no memory. The oldest make way for it if too many bytes wait.
    pub fn add(&mut self, write: impl FnOnce(&mut Vec<u8>) -> bool) {
        let mut chunk = std::mem::take(&mut self.spare);
        if !(self.chunks.grow(1) && write(&mut chunk)) {
            return self.fail();
        }
        while self.waiting_bytes + chunk.len() > self.settings.max_waiting_bytes && !self.chunks.is_empty() {
            self.pop();
            self.stats.dropped_chunks += 1;
        }
        self.waiting_bytes += chunk.len();
        self.stats.bytes += chunk.len() as u64;
        self.chunks.push_back(chunk);
    }

    pub fn peek(&self) -> Option<&[u8]> {
        self.chunks.front().map(Vec::as_slice)
    }

    pub fn pop(&mut self) {
        self.spare = self.chunks.pop_front().unwrap_or_default();
        self.waiting_bytes -= self.spare.len();
    }

    pub fn clear(&mut self) {
        *self = Self { stats: self.stats, ..Self::default() };
    }

    pub fn count_dropped_messages(&mut self, count: u64) {
        self.stats.dropped_messages += count;
    }

    pub fn stats(&self, is_recording: bool) -> RecorderStats {
        RecorderStats { is_recording, waiting_chunks: self.chunks.len(), ..self.stats }
    }
}
