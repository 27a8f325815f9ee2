//! Choosing what fits one client's snapshot, and writing it into packets.

use super::view::{Phase, Slot, View};
use super::world::World;
use crate::replication::manifest::{Manifest, Mode};
use crate::replication::protocol::acks::SendWindow;
use crate::replication::protocol::ledger::Stamp;
use crate::replication::protocol::record::{Head, HeadCoder, MAX_AGE};
use crate::replication::traffic::Traffic;
use crate::schema::Scope;
use crate::wire::delta::{self, Coded};
use crate::wire::range::RangeEncoder;

/// Room for the end of a body: its marker at the worst odds, and the coder's last bytes.
const END_BITS: usize = 18 + 16;

/// What one packet's records have in common.
#[derive(Clone, Copy)]
pub struct Occasion<'a> {
    pub world: &'a World,
    pub tick: i64,
    pub sequence: i64,
    pub client: u32,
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
    encoder: RangeEncoder,
    predicted: Vec<i32>,
    sizes: Vec<u8>,
    costs: Vec<u16>,
}

fn is_predicted(slot: &Slot) -> bool {
    slot.identity.mode == Mode::Predicted
}

impl SnapshotWriter {
    pub fn new(manifest: &Manifest) -> Self {
        let lanes = manifest.most_lanes();
        let (predicted, sizes, costs) = (vec![0; lanes], vec![0; lanes], vec![0; lanes]);
        Self {
            plan: Vec::new(),
            next: 0,
            unconfirmed: 0,
            deferred: 0,
            was_starved: false,
            encoder: RangeEncoder::default(),
            predicted,
            sizes,
            costs,
        }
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

    /// Whether the client may take a predicted entity that it has not heard of in this snapshot as unchanged.
    pub fn confirms(&self) -> bool {
        self.unconfirmed == 0
    }

    /// Writes as many planned records as fit `out`. Returns the bytes used, which is 0 if none fitted.
    pub fn write(
        &mut self,
        view: &mut View,
        occasion: Occasion,
        is_first: bool,
        traffic: &mut Traffic,
        out: &mut [u8],
    ) -> usize {
        let (limit, first) = (out.len() * 8, self.next);
        let mut heads = HeadCoder::new();
        self.encoder.start(occasion.world.manifest.settings.mtu);
        while let Some(&index) = self.plan.get(self.next) {
            let (slot, checkpoint, heads_before) = (&mut view.slots[index as usize], self.encoder.checkpoint(), heads);
            let start = self.encoder.position();
            let (stamp, values) = self.write_record(&mut heads, index as usize, slot, occasion);
            let (count, end) = (values.map_or(0, <[_]>::len), self.encoder.position());
            slot.bits = (end - start) as u32;
            if end + END_BITS > limit {
                self.encoder.rewind(checkpoint);
                heads = heads_before;
                break;
            }
            slot.ledger.in_flight.push(stamp, values.unwrap_or_default(), &self.sizes);
            if stamp.resting {
                slot.at_rest_from.get_or_insert(stamp.sequence);
            }
            (slot.priority, slot.is_overdue, slot.was_sent) = (0.0, false, true);
            let entity_type = &occasion.world.manifest.types[slot.identity.entity_type];
            traffic.count_record(entity_type, end - start, &self.costs[..count]);
            self.unconfirmed -= usize::from(is_predicted(slot));
            self.next += 1;
        }
        self.was_starved = self.next == first && self.has_more();
        if self.next == first {
            return 0;
        }
        let confirms = is_first && self.confirms();
        heads.write_end(&mut self.encoder, confirms);
        self.encoder.finish(out)
    }

    /// Returns the record's stamp and, for an entity that stays, its lanes.
    #[inline]
    fn write_record<'a>(
        &mut self,
        heads: &mut HeadCoder,
        index: usize,
        slot: &Slot,
        occasion: Occasion<'a>,
    ) -> (Stamp, Option<&'a [i32]>) {
        let Occasion { world, tick, sequence, client } = occasion;
        let (manifest, audience) = (&*world.manifest, slot.audience(client));
        let layout = manifest.types[slot.identity.entity_type].layout(audience);
        let stamp = Stamp { sequence: sequence as u32, tick: tick as u32, full: true, resting: false };
        let age = |then: i64| (tick - then).clamp(0, MAX_AGE);
        if let Phase::Leaving { tick: left, has_last } = slot.phase {
            let last = has_last.then_some((slot.identity.entity_type, audience == Scope::Owner));
            heads.write(&mut self.encoder, manifest, index, &Head::Leave { age: age(left), last });
            if has_last {
                delta::write_full(&mut self.encoder, layout.lanes, &slot.last_lanes, &mut self.costs);
            }
            return (stamp, None);
        }

        let entity = &world.entities[slot.entity as usize];
        let (values, activity) = (&world.lanes_from(entity)[..layout.lanes.len()], &entity.activity[audience as usize]);
        let resting = tick - activity.changed_tick >= manifest.rest_ticks;
        let Some(baseline) = slot.ledger.baseline else {
            // The jump is drawn at the first snapshot after it, which is also when the server's history has it.
            let shown_at = entity.teleport_tick + (-entity.teleport_tick).rem_euclid(manifest.send_interval);
            let teleport_age = if entity.teleports == 0 { 0 } else { age(shown_at) };
            heads.write(
                &mut self.encoder,
                manifest,
                index,
                &Head::Full { identity: slot.identity, resting, teleport_age },
            );
            delta::write_full(&mut self.encoder, layout.lanes, values, &mut self.costs);
            return (Stamp { resting, ..stamp }, Some(values));
        };
        heads.write(&mut self.encoder, manifest, index, &Head::Delta { resting });
        if baseline.resting && !resting {
            self.encoder.gamma(((age(activity.woke_tick) - 1).max(0) / manifest.send_interval) as u64);
        }
        delta::predict(
            &slot.ledger.trends,
            layout.lanes,
            baseline.ticks_until(tick, manifest.trend_ticks),
            &mut self.predicted,
        );
        let coded = Coded { sizes: &mut self.sizes, costs: &mut self.costs };
        delta::write(&mut self.encoder, layout, &slot.ledger.trends, &mut self.predicted, values, coded);
        (Stamp { full: false, resting, ..stamp }, Some(values))
    }
}
