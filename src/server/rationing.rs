//! Which news goes when a snapshot has no room for all of it.
//!
//! News is of four kinds, which are ranked each in its own way, and share the bytes in fixed proportions. What one
//! kind does not need goes to the others, so none can starve another.

use super::drawn_error::{DrawnError, MOST_STEPS};
use super::slot::{Haste, Slot, SlotPhase};
use super::view::View;
use super::world::World;
use crate::manifest::Manifest;
use crate::memory::Grow;
use crate::snapshot::Mode;
use crate::snapshot::waits::EVENT_WAIT_S;

/// News that has waited this long is stale.
const REFRESH_S: f64 = 1.0;
/// A field that cannot be guessed counts as an error that would just be sent, and as at least this many steps.
const STALE_FIELD_STEPS: f32 = 100.0;
/// Spawns and despawns keep their order until one has waited this long.
const IN_ORDER_S: f64 = 0.12;
/// While a despawn has waited this long, no spawn counts as stale, since each would soon add another despawn.
const LATE_DESPAWN_S: f64 = 0.5;
/// A message hurries its entity's spawn for this long, which is as long as a client is sure to hold the message for it.
const HURRY_S: f64 = EVENT_WAIT_S;
/// A hurried spawn goes after every despawn, and before the other spawns.
const HURRIED_URGENCY: f32 = f32::MAX / 2.0;
/// An update may draw on the reserve if it is this many times as urgent as the best that is usually left out.
const SURGE: f32 = 2.0;
/// The weight of one snapshot in what is usual.
const CUTOFF_GAIN: f32 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// A prediction is checked only when the server's state comes.
    Predicted,
    /// Spawns and despawns, in their order. Once one has waited too long, despawns go first, then the spawns that
    /// messages hurry, and then the youngest, since an entity that lives briefly would otherwise be sent just before it dies.
    Life,
    Stale,
    Update,
}

const SHARES: [f32; 4] = [2.0, 2.0, 2.0, 1.0];

#[derive(Clone, Copy)]
struct Candidate {
    kind: Kind,
    urgency: f32,
    /// The part of that which is for a stale field.
    bonus: f32,
    /// Among equals, the order in which they happened.
    turn: u64,
    slot: u32,
}

/// What one snapshot is rationed by.
#[derive(Clone, Copy)]
pub struct Ration {
    pub tick: i64,
    pub interval_s: f64,
    pub bits: usize,
    /// What may be spent beyond that, on news that is far more urgent than usual.
    pub reserve_bits: usize,
    /// The largest record that is sure of room without savings.
    pub usual_bits: usize,
}

pub struct Rationing {
    /// For a client that carries what is left out. Any other draws such entities later, so they take turns.
    errors: Option<DrawnError>,
    /// The bits that each kind has had beyond the kind that has had least, over its share.
    served: [f32; 4],
    /// The usual urgency of the best update that is left out.
    cutoff: f32,
    candidates: Vec<Candidate>,
}

/// The candidates of each kind, the most urgent first.
type Queues<'a> = [&'a [Candidate]; 4];

impl Rationing {
    pub fn new(manifest: &Manifest, client_carries: bool) -> Self {
        Self {
            errors: client_carries.then(|| DrawnError::new(manifest)),
            served: [0.0; _],
            cutoff: 0.0,
            candidates: Vec::new(),
        }
    }

    /// Gives a slot's kind of news, its urgency, and the bonus within that.
    fn judge(&mut self, world: &World, slot: &Slot, ration: Ration) -> (Kind, f32, f32) {
        let (weight, waited) = (slot.weight * slot.nearness, f32::from(slot.waited));
        let (is_unknown, is_leaving) = (
            !slot.baseline.is_set() && !slot.baseline.has_any_in_flight(),
            slot.phase != SlotPhase::Live && slot.was_sent,
        );
        let (is_stale, mut bonus) = (f64::from(waited) * ration.interval_s >= REFRESH_S, 0.0);
        let is_hurried = (is_unknown || slot.phase != SlotPhase::Live)
            && slot.waited_since_message().is_some_and(|waited| f64::from(waited) * ration.interval_s <= HURRY_S);
        let (kind, urgency) = if is_leaving {
            if slot.is_repeating() { (Kind::Update, slot.priority) } else { (Kind::Life, f32::MAX) }
        } else if slot.phase == SlotPhase::Live && slot.identity.mode == Mode::Predicted {
            // A message gives only a head start, so that a stream of such spawns cannot keep predictions unchecked.
            let head_start = if is_hurried { weight * (HURRY_S / ration.interval_s) as f32 } else { 0.0 };
            (Kind::Predicted, slot.priority + head_start)
        } else if is_hurried {
            (Kind::Life, HURRIED_URGENCY)
        } else if slot.phase != SlotPhase::Live {
            (Kind::Life, weight / waited)
        } else if is_unknown {
            if is_stale { (Kind::Stale, slot.priority) } else { (Kind::Life, weight / waited) }
        } else if let Some(errors) = &mut self.errors {
            let (error, has_stale_field) = errors.of(world, slot, ration.tick).unwrap_or((MOST_STEPS, false));
            // Among entities that are drawn rightly, the longest wait goes first.
            let urgency = weight * error + slot.priority * ration.interval_s as f32;
            if has_stale_field && f64::from(waited) * ration.interval_s < 2.0 * REFRESH_S {
                bonus = weight * STALE_FIELD_STEPS.max(self.cutoff);
            }
            if is_stale && bonus == 0.0 { (Kind::Stale, slot.priority) } else { (Kind::Update, urgency + bonus) }
        } else {
            (Kind::Update, slot.priority)
        };
        (kind, if slot.haste == Haste::Overdue { f32::INFINITY } else { urgency }, bonus)
    }

    /// Puts the despawns in the order of their ticks, and holds back stale spawns if the first has waited for `late_ticks`.
    fn favour_despawns(&mut self, slots: &[Slot], tick: i64, late_ticks: i64) {
        let mut longest = 0;
        for candidate in self.candidates.iter_mut().filter(|each| each.kind == Kind::Life) {
            if let Slot { phase: SlotPhase::Leaving { tick: left, .. }, was_sent: true, .. } =
                slots[candidate.slot as usize]
            {
                let waited = (tick - left).max(0);
                (candidate.turn, longest) = (u64::MAX - waited as u64, longest.max(waited));
            }
        }
        for candidate in self.candidates.iter_mut().filter(|each| each.kind == Kind::Stale && longest >= late_ticks) {
            if !slots[candidate.slot as usize].was_sent {
                (candidate.kind, candidate.urgency) = (Kind::Life, 0.0);
            }
        }
    }

    /// Cuts `news` down to the slots whose records should just fill the ration.
    pub fn choose(&mut self, world: &World, view: &View, ration: Ration, news: &mut Vec<u32>) {
        let (slots, mut is_overloaded) = (&view.slots[..], false);
        self.candidates.clear();
        if !self.candidates.need(news.len()) {
            return news.clear();
        }
        for slot in news.drain(..) {
            let (kind, urgency, bonus) = self.judge(world, &slots[slot as usize], ration);
            let turn = view.chronicle.entry(slot).map_or(u64::MAX, |entry| entry.turn);
            is_overloaded |= turn < u64::MAX
                && f64::from(slots[slot as usize].waited.saturating_sub(1)) * ration.interval_s > IN_ORDER_S;
            self.candidates.push(Candidate { kind, urgency, bonus, turn, slot });
        }
        if is_overloaded {
            self.favour_despawns(slots, ration.tick, world.manifest.ticks(LATE_DESPAWN_S));
        } else {
            for candidate in self.candidates.iter_mut().filter(|each| each.kind == Kind::Life && each.turn < u64::MAX) {
                candidate.urgency = candidate.urgency.max(f32::MAX);
            }
        }
        self.candidates.sort_unstable_by(|a, b| {
            a.kind.cmp(&b.kind).then(b.urgency.total_cmp(&a.urgency)).then((a.turn, a.slot).cmp(&(b.turn, b.slot)))
        });
        let mut queues: Queues = [&[]; _];
        self.candidates.chunk_by(|a, b| a.kind == b.kind).for_each(|queue| queues[queue[0].kind as usize] = queue);
        let spent = deal(&mut queues, &mut self.served, slots, ration.bits, news);
        let floor = least_served(&queues, &self.served).map_or(f32::INFINITY, |kind| self.served[kind]);
        self.served = self.served.map(|served| (served - floor).max(0.0));

        let [predicted, lives, _, updates] = queues;
        let surging = &updates[..updates.partition_point(|update| update.urgency > SURGE * self.cutoff)];
        let reserve_bits = (ration.bits + ration.reserve_bits).saturating_sub(spent);
        let is_overdrawn =
            deal(&mut [predicted, lives, &[], surging], &mut [0.0; _], slots, reserve_bits, news) > reserve_bits;
        // Only a record whose turn has come may be saved for, since all the others then wait.
        if is_overdrawn {
            news.pop_if(|slot| slots[*slot as usize].bits as usize > ration.usual_bits);
        }
        // One wild error, such as that of a jump, moves it only so far.
        let cutoff = updates.first().map_or(0.0, |update| update.urgency - update.bonus).min(1.0 + SURGE * self.cutoff);
        self.cutoff += (cutoff - self.cutoff) * CUTOFF_GAIN;
    }
}

fn least_served(queues: &Queues, served: &[f32; 4]) -> Option<usize> {
    (0..queues.len()).filter(|&kind| !queues[kind].is_empty()).min_by(|&a, &b| served[a].total_cmp(&served[b]))
}

/// Moves candidates to `chosen` until they take `bits`, and gives the bits that they do take.
fn deal(queues: &mut Queues, served: &mut [f32; 4], slots: &[Slot], bits: usize, chosen: &mut Vec<u32>) -> usize {
    let mut spent = 0;
    while let Some(kind) = least_served(queues, served).filter(|_| spent < bits) {
        let slot = queues[kind][0].slot;
        let cost = slots[slot as usize].bits;
        (queues[kind], spent) = (&queues[kind][1..], spent + cost as usize);
        served[kind] += cost as f32 / SHARES[kind];
        chosen.push(slot);
    }
    spent
}
