//! The bytes that go with events that are waiting. The room is used again, so a steady game allocates nothing.

use crate::error::{Result, try_reserve};
use crate::memory::drop_if_oversized;

/// Names one event's bytes.
#[derive(Clone, Copy)]
pub struct Payload(u32);

#[derive(Default)]
pub struct Payloads {
    buffers: Vec<Vec<u8>>,
    free: Vec<u32>,
}

impl Payloads {
    /// Keeps `parts` end to end.
    pub fn store(&mut self, parts: &[&[u8]]) -> Result<Payload> {
        if self.free.is_empty() {
            try_reserve(&mut self.buffers, 1)?;
            try_reserve(&mut self.free, self.buffers.len() + 1)?;
            self.free.push(self.buffers.len() as u32);
            self.buffers.push(Vec::new());
        }
        let index = self.free[self.free.len() - 1];
        let (buffer, length) = (&mut self.buffers[index as usize], parts.iter().map(|part| part.len()).sum());
        drop_if_oversized(buffer, length);
        try_reserve(buffer, length)?;
        parts.iter().for_each(|part| buffer.extend_from_slice(part));
        self.free.pop();
        Ok(Payload(index))
    }

    pub fn get(&self, payload: Option<Payload>) -> &[u8] {
        payload.map_or(&[], |Payload(index)| &self.buffers[index as usize])
    }

    pub fn release(&mut self, payload: Option<Payload>) {
        if let Some(Payload(index)) = payload {
            self.buffers[index as usize].clear();
            self.free.push(index);
        }
    }
}
