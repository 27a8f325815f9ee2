//! One client's snapshot: which of its view's news is in it, in what order, and as what kind of record.

use super::chronicle::Entry;
use super::drawn::{SentKind, SentRecord};
use super::rationing::{Ration, Rationing};
use super::slot::{FIRST_HEAD_BITS, Haste, LastState, Slot, SlotPhase, lanes_to_send, woke_tick};
use super::view::{Conditions, MessageLoad, View};
use super::world::World;
use crate::connection::handshake::Revision;
use crate::connection::send_window::SendWindow;
use crate::manifest::Manifest;
use crate::memory::{self, Grow};
use crate::schema::Scope;
use crate::snapshot::{FullState, Group, Mode, NoRoom, Place, RecordWriter};
use crate::wire::state::max_state_bits;
use std::cmp::Reverse;

/// A predicted entity at rest is checked through a packet's `confirms` flag. That needs all predicted news in one
/// packet, so after this long without it, such entities get a record.
const REMINDER_S: f64 = 0.25;

/// The slots that have news.
#[derive(Default)]
struct Pending {
    /// What their records should take.
    bits: usize,
    any_haste: bool,
    /// Those of predicted entities.
    predicted: usize,
}

pub struct Scheduler {
    /// The slots of this snapshot, in the order they are written; those before `next` have been.
    plan: Vec<u32>,
    next: usize,
    /// What is still to be written.
    pending: Pending,
    /// Records in flight are counted on to arrive.
    trusts_link: bool,
    /// What is sent is noted, so that the client's drawing can be rebuilt.
    pub keeps_record: bool,
    /// The tick of each send interval that has this client's snapshot.
    pub phase: i64,
    rationing: Rationing,
    /// The bits of the latest full record of each type.
    full_bits: Vec<u32>,
    /// Records that a snapshot had no room for.
    pub deferred: u64,
    /// What the first record needed, if the last snapshot had room for none.
    pub starved_bits: usize,
    /// That record's slot, if it needs more than the ration's `usual_bits`. It keeps its turn until it is written.
    saving_for: Option<u32>,
    usual_bits: usize,
    /// The first snapshot since the client could last check every predicted entity.
    unchecked_since: Option<i64>,
}

fn is_predicted(slot: &Slot) -> bool {
    slot.identity.mode == Mode::Predicted
}

impl Pending {
    #[inline]
    fn add(&mut self, slot: &Slot) {
        self.bits += slot.bits as usize;
        self.any_haste |= slot.haste != Haste::None;
        self.predicted += usize::from(is_predicted(slot));
    }
}

impl Scheduler {
    pub fn new(manifest: &Manifest, client_carries: bool) -> Self {
        let most_bits = manifest.types.iter().map(|each| max_state_bits(&each.schema, Scope::Everyone) as u32);
        Self {
            plan: Vec::new(),
            next: 0,
            pending: Pending::default(),
            trusts_link: false,
            keeps_record: false,
            phase: 0,
            rationing: Rationing::new(manifest, client_carries),
            full_bits: most_bits.map(|bits| bits + FIRST_HEAD_BITS).collect(),
            deferred: 0,
            starved_bits: 0,
            saving_for: None,
            usual_bits: 0,
            unchecked_since: None,
        }
    }

    pub fn has_more(&self) -> bool {
        self.next < self.plan.len()
    }

    /// What the records that are still to be written should take.
    pub fn pending_bits(&self) -> usize {
        self.pending.bits
    }

    /// The bits that were saved for a record, if this snapshot has spent them.
    pub fn spent_savings(&self) -> Option<usize> {
        self.saving_for
            .filter(|slot| self.plan.iter().take(self.next).any(|index| index == slot))
            .map(|_| self.starved_bits)
    }

    /// Begins the snapshot of `tick` with all the news that there is.
    pub fn gather(&mut self, view: &mut View, world: &World, window: &SendWindow, tick: i64, messages: MessageLoad) {
        self.trusts_link = view.revision == Revision::Second && window.is_clean();
        (self.next, self.pending) = (0, Pending::default());
        self.plan.clear();
        view.parcels.settle(window);
        view.review(world, Conditions { window, tick, trusts_link: self.trusts_link, messages }, |index, slot| {
            if slot.bits == 0 {
                slot.bits = self.full_bits[slot.identity.entity_type];
            }
            self.pending.add(slot);
            if self.plan.need(1) {
                self.plan.push(index);
            }
        });
        if tick - *self.unchecked_since.get_or_insert(tick) >= world.manifest.ticks(REMINDER_S) {
            self.remind(view);
        }
    }

    /// Adds the predicted entities that have no news, for this snapshot only. The client's own go first.
    #[cold]
    fn remind(&mut self, view: &mut View) {
        for (index, slot) in (0..).zip(&mut view.slots) {
            if slot.phase == SlotPhase::Live && is_predicted(slot) && slot.waited == 0 {
                let is_own = slot.identity.owner == view.interest.client;
                (slot.priority, slot.haste) =
                    (slot.weight * slot.nearness * if is_own { 1e9 } else { 1.0 }, Haste::Overdue);
                self.pending.add(slot);
                self.plan.push(index);
            }
        }
    }

    /// Leaves out the spawns whose verdicts are likely to find no room again, so that others have their bytes.
    #[cold]
    pub fn leave_out_withheld(&mut self, view: &View) {
        let slot = |index: u32| &view.slots[index as usize];
        for index in self.plan.extract_if(.., |&mut index| view.ledger.withholds(slot(index))) {
            self.pending.bits -= slot(index).bits as usize;
            self.deferred += 1;
        }
    }

    /// Cuts the news down to the ration, and orders it for packets of `packet_bits`.
    pub fn plan(&mut self, view: &View, world: &World, ration: Ration, packet_bits: usize) {
        if ration.bits > 0 {
            self.unchecked_since.take_if(|since| ration.tick - *since >= world.manifest.ticks(REMINDER_S));
        }
        let is_short = self.pending.bits > ration.bits;
        (self.saving_for, self.usual_bits) =
            (self.saving_for.filter(|slot| self.plan.contains(slot)), ration.usual_bits);
        if is_short {
            let wanted = self.plan.len();
            match self.saving_for {
                // Any other record would spend the savings.
                Some(slot) => self.plan.retain(|&index| index == slot && ration.bits > 0),
                None => self.rationing.choose(world, view, ration, &mut self.plan),
            }
            self.deferred += (wanted - self.plan.len()) as u64;
            self.pending.bits = self.plan.iter().map(|&index| view.slots[index as usize].bits as usize).sum();
        }
        let (slot, is_split) = (|index: &u32| &view.slots[*index as usize], self.pending.bits > packet_bits);
        if is_short || is_split || self.pending.any_haste {
            // The end of a rationed plan may not fit, and spawns with messages must not keep pushing despawns there.
            let least_haste = if is_short { Haste::Overdue } else { Haste::Addressed };
            // Slots in a row are the cheapest to name. Only what cannot wait leaves that order, and what has been
            // lost for longest, in case a short queue is dropping the end of every snapshot.
            self.plan.sort_unstable_by_key(|index| {
                // The bits of a positive float sort as it does.
                let overdue = if slot(index).haste >= least_haste { !slot(index).priority.to_bits() } else { u32::MAX };
                // A despawn cannot wait for its messages if its id's next spawn is in an earlier packet.
                let overdue =
                    if slot(index).was_addressed && slot(index).phase != SlotPhase::Live { 0 } else { overdue };
                let baseline = &slot(index).baseline;
                let missed_for = if is_split && baseline.has_lost_last() {
                    baseline.age(ration.tick).unwrap_or(i32::MAX)
                } else {
                    0
                };
                (overdue, !is_predicted(slot(index)), Reverse(missed_for), *index)
            });
        }
    }

    /// Ends the snapshot. What was chosen and not written goes first in the next.
    pub fn abandon(&mut self, view: &mut View) {
        // A round that could have no records, as when the budget is in debt, does not end the saving.
        if self.saving_for.is_some() && self.plan.is_empty() {
            return;
        }
        let first = self.plan.first().filter(|_| self.next == 0);
        self.starved_bits = first.map_or(0, |&index| view.slots[index as usize].bits as usize);
        self.saving_for = first.copied().filter(|_| self.starved_bits > self.usual_bits);
        self.deferred += (self.plan.len() - self.next) as u64;
        self.plan.drain(self.next..).for_each(|index| view.slots[index as usize].haste = Haste::Overdue);
        self.pending.bits = 0;
    }

    /// Fills a packet with as many of the planned records as fit, and says whether any did. The first may end as late
    /// as bit `first_limit`. `is_first` is set for a snapshot's first packet.
    pub fn write(
        &mut self,
        view: &mut View,
        world: &World,
        mut records: RecordWriter,
        first_limit: usize,
        is_first: bool,
    ) -> bool {
        let (first, limit) = (self.next, records.replace_limit(first_limit));
        let has_parcels = world.manifest.format.has_parcels();
        for &index in self.plan[first..].iter().take_while(|_| !memory::is_short()) {
            let slot = &mut view.slots[index as usize];
            self.pending.bits = self.pending.bits.saturating_sub(slot.bits as usize);
            if has_parcels {
                // A parcel takes what the later records leave of the packet, and has a right to half.
                let room = records.room_before(limit);
                let bits = room.saturating_sub(self.pending.bits).max(room / 2);
                match view.parcels.send_ahead(&mut records, world, (index, slot), bits) {
                    Some(Ok(bits)) => {
                        slot.note_pieces_sent(bits);
                        self.deferred += 1;
                        records.replace_limit(limit);
                        self.next += 1;
                        continue;
                    }
                    Some(Err(NoRoom(bits))) => {
                        (slot.bits, self.pending.bits) = (bits, self.pending.bits + bits as usize);
                        break;
                    }
                    None => {}
                }
            }
            let written = match slot.phase {
                SlotPhase::Live if slot.baseline.is_set() => write_delta(&mut records, world, index as usize, slot),
                _ if view.ledger.withholds(slot) => {
                    self.deferred += 1;
                    self.next += 1;
                    continue;
                }
                _ => {
                    let (mut entry, follows) =
                        (view.chronicle.entry_mut(index), self.trusts_link && slot.may_trust_link());
                    let written =
                        write_life(&mut records, world, index as usize, slot, entry.as_deref(), follows, self.phase);
                    if let Ok((bits, kind)) = written
                        && kind != SentKind::FollowUp
                    {
                        entry.iter_mut().for_each(|entry| entry.sent_in = Some(records.sequence()));
                        if slot.phase == SlotPhase::Live {
                            self.full_bits[slot.identity.entity_type] = bits;
                        }
                    }
                    written
                }
            };
            match written {
                Ok((bits, kind)) => {
                    if self.keeps_record && world.manifest.types[slot.identity.entity_type].keep_history {
                        let life = view.chronicle.entry(index).and_then(Entry::life).filter(|_| kind.tells_of_birth());
                        let record = SentRecord { sequence: records.sequence(), tick: records.tick(), kind, life };
                        view.sent.note(world, index, slot, record);
                    }
                    slot.note_sent(bits, records.sequence());
                }
                Err(NoRoom(bits)) => {
                    (slot.bits, self.pending.bits) = (bits, self.pending.bits + bits as usize);
                    break;
                }
            }
            records.replace_limit(limit);
            self.next += 1;
            self.pending.predicted -= usize::from(is_predicted(slot));
        }
        let confirms = is_first && self.pending.predicted == 0;
        if confirms {
            self.unchecked_since = None;
        }
        records.finish(confirms);
        self.next > first
    }
}

/// The bits that a record took, and its kind.
type Written = Result<(u32, SentKind), NoRoom>;

#[inline]
fn write_delta(records: &mut RecordWriter, world: &World, index: usize, slot: &mut Slot) -> Written {
    let (layout, lanes, mut woke_intervals) =
        (slot.layout(&world.manifest), lanes_to_send(world, slot.first_group, &slot.translated), 1);
    let tick = records.tick();
    let rested_until = || {
        let until = woke_tick(world, (slot.entity, slot.audience), &slot.translated);
        woke_intervals += ((tick - until - 1).max(0) / world.manifest.send_interval) as u32;
        until
    };
    let bits = records.write_delta(index, layout, &mut slot.baseline, lanes, slot.is_resting, rested_until)?;
    Ok((bits, SentKind::Delta { woke_intervals }))
}

/// Writes an entity that has no baseline yet, or has left. `follows` says that it may count on its last record.
fn write_life(
    records: &mut RecordWriter,
    world: &World,
    index: usize,
    slot: &mut Slot,
    entry: Option<&Entry>,
    follows: bool,
    phase: i64,
) -> Written {
    let (layout, life, baseline) = (slot.layout(&world.manifest), entry.and_then(Entry::life), &mut slot.baseline);
    let full = |lanes, resting, teleport_tick| FullState { identity: slot.identity, lanes, resting, teleport_tick };
    let SlotPhase::Leaving { tick, last, cause } = slot.phase else {
        let lanes = lanes_to_send(world, slot.first_group, &slot.translated);
        if follows && let Some(written) = records.write_follow_up(index, layout, baseline, lanes, slot.is_resting) {
            return written.map(|bits| (bits, SentKind::FollowUp));
        }
        // The jump is drawn at the client's first snapshot after it. Unless that is staggered, the history has it then too.
        let jumped_at = world.entities[slot.entity as usize].teleport_tick;
        let state =
            full(lanes, slot.is_resting, jumped_at + (phase - jumped_at).rem_euclid(world.manifest.send_interval));
        let written = match life {
            Some(life) => records.write_birth(index, layout, baseline, state, life),
            None => records.write_full(index, layout, baseline, state),
        };
        let teleport_age = records.tick().saturating_sub(state.teleport_tick).clamp(0, u32::MAX.into()) as u32;
        return written.map(|bits| (bits, SentKind::Full { teleport_age }));
    };
    let (end, lanes): (_, Option<&[Group]>) =
        (entry.and_then(|entry| entry.end), (last != LastState::Withheld).then_some(&slot.last_lanes));
    let (written, is_whole) = match (end, lanes, life) {
        (Some(end), Some(lanes), _) if baseline.is_set() => {
            (records.write_last_delta(index, layout, baseline, (end, last == LastState::Older), lanes), false)
        }
        (Some(_), Some(lanes), Some(life)) => {
            (records.write_birth(index, layout, baseline, full(lanes, false, tick), life), true)
        }
        _ => (
            records.write_leave(index, layout, baseline, (end.unwrap_or(Place::at(tick)), end.is_some(), cause), lanes),
            false,
        ),
    };
    written.map(|bits| (bits, SentKind::Leave { has_last: lanes.is_some(), is_whole }))
}
