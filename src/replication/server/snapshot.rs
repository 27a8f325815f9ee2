//! Choosing what fits one client's snapshot, and writing it into packets.

use super::view::{Phase, Slot, View};
use super::world::World;
use crate::replication::manifest::{Manifest, Mode};
use crate::replication::protocol::acks::SendWindow;
use crate::replication::protocol::ledger::Stamp;
use crate::replication::protocol::record::{END_BITS, Head, HeadCoder, MAX_AGE};
use crate::replication::traffic::Traffic;
use crate::schema::Scope;
use crate::wire::bits::BitWriter;
use crate::wire::delta::Draft;

/// What one packet's records have in common.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    pub world: &'a World,
    pub tick: i64,
    pub sequence: i64,
}

pub struct SnapshotWriter {
    /// The slots chosen for this snapshot, in the order they are written; those before `next` have been.
    plan: Vec<u32>,
    next: usize,
    /// Predicted entities with news that has not been written.
    unconfirmed: usize,
    /// Records that a snapshot had no room for.
    pub deferred: u64,
    /// The last packet had no room for any of the records that were waiting.
    pub was_starved: bool,
    drafts: Vec<Draft>,
}

fn is_predicted(slot: &Slot) -> bool {
    slot.identity.mode == Mode::Predicted
}

impl SnapshotWriter {
    pub fn new(manifest: &Manifest) -> Self {
        let drafts = vec![Draft::default(); manifest.most_groups()];
        Self { plan: Vec::new(), next: 0, unconfirmed: 0, deferred: 0, was_starved: false, drafts }
    }

    pub fn has_more(&self) -> bool {
        self.next < self.plan.len()
    }

    /// Chooses the news with the highest priority that should fit `budget_bits`, of which a packet holds `packet_bits`.
    pub fn plan(
        &mut self,
        view: &mut View,
        world: &World,
        window: &SendWindow,
        tick: i64,
        budget_bits: usize,
        packet_bits: usize,
    ) {
        view.review(world, window, tick, &mut self.plan);
        let slot = |index: &u32| &view.slots[*index as usize];
        let (mut bits, mut any_overdue) = (0, false);
        (self.next, self.unconfirmed) = (0, 0);
        for slot in self.plan.iter().map(slot) {
            bits += slot.bits as usize;
            any_overdue |= slot.is_overdue;
            self.unconfirmed += usize::from(is_predicted(slot));
        }
        if bits > budget_bits {
            // The bits of a positive float sort as it does.
            let urgency = |index: &u32| (!slot(index).is_overdue, !slot(index).priority.to_bits(), *index);
            self.plan.sort_unstable_by_key(urgency);
            let mut spent = 0;
            let fitting = self.plan.iter().map(slot).take_while(|slot| {
                let has_room = spent < budget_bits;
                spent += slot.bits as usize;
                has_room
            });
            let chosen = fitting.count();
            self.deferred += (self.plan.len() - chosen) as u64;
            self.plan.truncate(chosen);
        }
        if bits > budget_bits.min(packet_bits) || any_overdue {
            // Slots in a row are the cheapest to name. Only what cannot wait leaves that order.
            self.plan.sort_unstable_by_key(|index| {
                let overdue = if slot(index).is_overdue { !slot(index).priority.to_bits() } else { u32::MAX };
                (overdue, !is_predicted(slot(index)), *index)
            });
        }
    }

    /// Ends the snapshot. What was chosen and not written goes first in the next.
    pub fn abandon(&mut self, view: &mut View) {
        self.deferred += (self.plan.len() - self.next) as u64;
        self.plan.drain(self.next..).for_each(|index| view.slots[index as usize].is_overdue = true);
    }

    /// Writes a body, with as many of the planned records as end before `limit_bits`.
    pub fn write(
        &mut self,
        view: &mut View,
        occasion: Occasion,
        is_first: bool,
        traffic: &mut Traffic,
        writer: &mut BitWriter,
        limit_bits: usize,
    ) {
        let (manifest, first, mut heads) = (&*occasion.world.manifest, self.next, HeadCoder::default());
        for &index in &self.plan[first..] {
            let (slot, start) = (&mut view.slots[index as usize], writer.position());
            let stamp = write_record(writer, &mut heads, index as usize, slot, occasion, &mut self.drafts);
            slot.bits = (writer.position() - start) as u32;
            if writer.position() + END_BITS > limit_bits {
                writer.rewind(start);
                break;
            }
            slot.ledger.push(stamp, &self.drafts);
            if stamp.resting {
                slot.at_rest_from.get_or_insert(stamp.sequence);
            }
            (slot.priority, slot.is_overdue, slot.was_sent) = (0.0, false, true);
            traffic.count_record(
                &manifest.types[slot.identity.entity_type],
                slot.bits,
                &self.drafts[..slot.ledger.trends.len()],
            );
            self.unconfirmed -= usize::from(is_predicted(slot));
            self.next += 1;
        }
        self.was_starved = self.next == first && self.has_more();
        heads.write(writer, manifest, 0, &Head::End { confirms: is_first && self.unconfirmed == 0 });
    }
}

#[inline]
fn write_record(
    writer: &mut BitWriter,
    heads: &mut HeadCoder,
    index: usize,
    slot: &Slot,
    occasion: Occasion,
    drafts: &mut [Draft],
) -> Stamp {
    let (Occasion { world, tick, sequence }, Phase::Live, Some(baseline)) =
        (occasion, slot.phase, slot.ledger.baseline)
    else {
        return write_without_baseline(writer, heads, index, slot, occasion, drafts);
    };
    let (manifest, entity) = (&*world.manifest, &world.entities[slot.entity as usize]);
    let (layout, activity) =
        (manifest.types[slot.identity.entity_type].layout(slot.audience), entity.activity(slot.audience));
    let resting = activity.is_resting(manifest, tick);
    let calm = layout.compare(
        &slot.ledger.trends,
        baseline.ticks_until(tick, manifest.trend_ticks),
        world.lanes_from(entity),
        drafts,
    );
    heads.write_delta(writer, manifest, index, resting, calm);
    if baseline.resting && !resting {
        writer.gamma(((tick - activity.woke_tick - 1).clamp(0, MAX_AGE) / manifest.send_interval) as u64);
    }
    layout.write(writer, &slot.ledger.trends, calm, drafts);
    Stamp { sequence: sequence as u32, tick: tick as u32, full: false, resting }
}

#[inline(never)]
fn write_without_baseline(
    writer: &mut BitWriter,
    heads: &mut HeadCoder,
    index: usize,
    slot: &Slot,
    occasion: Occasion,
    drafts: &mut [Draft],
) -> Stamp {
    let Occasion { world, tick, sequence } = occasion;
    let manifest = &*world.manifest;
    let layout = manifest.types[slot.identity.entity_type].layout(slot.audience);
    let stamp = Stamp { sequence: sequence as u32, tick: tick as u32, full: true, resting: false };
    let age = |then: i64| (tick - then).clamp(0, MAX_AGE);
    if let Phase::Leaving { tick: left, has_last } = slot.phase {
        let last = has_last.then_some((slot.identity.entity_type, slot.audience == Scope::Owner));
        heads.write(writer, manifest, index, &Head::Leave { age: age(left), last });
        if has_last {
            layout.write_full(writer, &slot.last_lanes, drafts);
        }
        return stamp;
    }
    let entity = &world.entities[slot.entity as usize];
    let resting = entity.activity(slot.audience).is_resting(manifest, tick);
    // The jump is drawn at the first snapshot after it, which is also when the server's history has it.
    let shown_at = entity.teleport_tick + (-entity.teleport_tick).rem_euclid(manifest.send_interval);
    let teleport_age = if entity.teleports == 0 { 0 } else { age(shown_at) };
    heads.write(writer, manifest, index, &Head::Full { identity: slot.identity, resting, teleport_age });
    layout.write_full(writer, world.lanes_from(entity), drafts);
    Stamp { resting, ..stamp }
}
