//! How one round's bytes are divided between entities and messages.

use crate::connection::messages::{Allowance, LEAST_SEGMENT_BYTES};

/// Large messages get one part in this many even when nothing is left over, so that they end.
pub const BULK_PARTS: i64 = 10;

/// What large messages have missed is due once it makes a worthwhile segment.
const LEAST_BULK_DUE_BYTES: i64 = 2 * LEAST_SEGMENT_BYTES;

/// The bits by which large messages have fallen short of their least share, as when records leave them no room.
#[derive(Default)]
pub struct BulkCredit(i64);

impl BulkCredit {
    /// The bytes that go ahead of everything else.
    pub fn due(&self) -> i64 {
        if self.0 < 8 * LEAST_BULK_DUE_BYTES { 0 } else { self.0 / 8 }
    }

    /// Notes a packet with contents of `bits`, of which large messages had `taken_bytes`.
    pub fn note_packet(&mut self, bits: usize, taken_bytes: i64) {
        self.0 += bits as i64 / BULK_PARTS - 8 * taken_bytes;
    }

    /// What was left over for them is not held against them, and they save nothing while none is waiting.
    pub fn end_round(&mut self, is_waiting: bool) {
        self.0 = if is_waiting { self.0.max(0) } else { 0 };
    }
}

/// The bytes that could be used.
#[derive(Clone, Copy)]
pub struct Demand {
    pub entities: i64,
    /// What a record needs that found no room last time. Messages leave it that, so the two take turns.
    pub starved_record: i64,
    /// What large messages have missed of their share in earlier rounds, and are to have now.
    pub bulk_due: i64,
    pub messages: Allowance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shares {
    pub entities: i64,
    pub messages: Allowance,
}

impl Shares {
    /// Entities and small messages each have a right to half, and to what the other leaves. Early repeats come next,
    /// and large messages last. Small messages first pay what they `owe` for overdrawing their last share, or
    /// are paid if that is negative.
    pub fn of(total: i64, demand: Demand, owed: i64) -> Self {
        let Demand { entities, starved_record, bulk_due, messages } = demand;
        let free = (total - starved_record).max(0);
        // A smaller share would be overdrawn in every round, at the cost of the records. It waits until it is due.
        let bulk_share = Some(free / BULK_PARTS).filter(|&bytes| bytes >= LEAST_SEGMENT_BYTES).unwrap_or(0);
        let least_bulk = messages.bulk.min(bulk_share.max(bulk_due).min(free));
        let left_by_entities = total - least_bulk - entities;
        let right = ((total - least_bulk) / 2 - owed).max(left_by_entities).min(free - least_bulk);
        let urgent = right.min(messages.urgent);
        let spare = (left_by_entities.min(free - least_bulk) - urgent.max(0)).max(0);
        let repeats = messages.repeats.min(spare);
        let bulk = messages.bulk.min(least_bulk + spare - repeats);
        Self { entities: total - urgent.max(0) - repeats - bulk, messages: Allowance { urgent, repeats, bulk } }
    }
}
