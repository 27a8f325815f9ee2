//! How one round's bytes are divided between entities and messages.

use crate::connection::messages::Allowance;

/// Large messages get one part in this many even when nothing is left over, so that they end.
pub const BULK_PARTS: i64 = 10;

/// The bytes that could be used.
#[derive(Clone, Copy)]
pub struct Demand {
    pub entities: i64,
    /// The size of a record that found no room last time. Messages leave it that, so the two take turns.
    pub starved_record: i64,
    pub messages: Allowance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shares {
    pub entities: i64,
    pub messages: Allowance,
}

impl Shares {
    /// Entities and small messages each have a right to half, and to what the other leaves. Early repeats come next,
    /// and large messages last. Small messages first pay what they `owe` for overdrawing their last share.
    pub fn of(total: i64, demand: Demand, owed: i64) -> Self {
        let Demand { entities, starved_record, messages } = demand;
        let free = (total - starved_record).max(0);
        let least_bulk = messages.bulk.min(free / BULK_PARTS);
        let left_by_entities = total - least_bulk - entities;
        let right = ((total - least_bulk) / 2 - owed).max(left_by_entities).min(free - least_bulk);
        let urgent = right.min(messages.urgent);
        let spare = (left_by_entities - urgent.max(0)).max(0);
        let repeats = messages.repeats.min(spare);
        let bulk = messages.bulk.min(least_bulk + spare - repeats);
        Self { entities: total - urgent.max(0) - repeats - bulk, messages: Allowance { urgent, repeats, bulk } }
    }
}
