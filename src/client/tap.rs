//! Turns what records do to a client's replicas into a recording's changes.

use crate::manifest::Manifest;
use crate::recording::{Batch, BatchKind, Leave, Outbox, Recorder, State};
use crate::replicas::{Replica, Update};
use crate::snapshot::{Delta, Group, Identity, Record};

/// A recording that has had its first packet.
pub struct Tap {
    pub recorder: Recorder,
    pub has_generations: bool,
    /// The tick of the packet that is being applied, and what that has said of the rest of its next entity.
    pub tick: i64,
    pub rested_until: Option<i64>,
    /// The time of the last view, and the tick and the slots of the last predicted states.
    pub view_time: f64,
    pub stepped_tick: i64,
    pub stepped: Vec<usize>,
    pub were_stepped: Vec<usize>,
    /// Working room.
    pub state: Vec<u8>,
    pub lanes: Vec<Group>,
}

#[derive(Default)]
pub struct Recording {
    pub is_on: bool,
    pub tap: Option<Box<Tap>>,
    /// The markers from before the first packet.
    pub early_markers: Vec<(u32, String)>,
    /// The level that the game has last been told of.
    pub level: Option<u32>,
    pub outbox: Outbox,
}

impl Recording {
    /// Gives the tap to `work`, if there is one.
    #[inline(always)]
    pub fn feed(&mut self, work: impl FnOnce(&mut Tap)) {
        if let Some(tap) = &mut self.tap {
            work(tap);
            self.drop_if_failed();
        }
    }

    /// Call it after making or feeding the tap. If that found no memory, all is freed at once, since the match may need it.
    pub fn drop_if_failed(&mut self) {
        if self.tap.as_ref().is_none_or(|tap| tap.recorder.has_failed()) || self.outbox.has_failed() {
            self.end();
            self.outbox.fail();
        }
    }

    /// Turns it off, and gives the tap with the open chunk.
    pub fn end(&mut self) -> Option<Box<Tap>> {
        self.is_on = false;
        self.early_markers.clear();
        self.tap.take().inspect(|tap| self.outbox.count_dropped_messages(tap.recorder.dropped_messages))
    }
}

impl Tap {
    /// A recording tells every life from the next, even in a game that has no need to.
    pub fn identity(&self, slot: usize, replica: &Replica) -> Identity {
        let generation = if self.has_generations { replica.identity.generation } else { (slot % 0xffff) as u16 + 1 };
        Identity { granted: replica.audience, epoch: 0, generation, ..replica.identity }
    }

    /// Writes an entity whose lanes are no longer at hand.
    pub fn write_replica(&mut self, manifest: &Manifest, slot: usize, replica: &Replica) {
        let (identity, schema) = (self.identity(slot, replica), &manifest.types[replica.identity.entity_type].schema);
        schema.quantiser().quantise(&replica.state, replica.audience, self.lanes.as_flattened_mut());
        let (resting, tick) = (replica.resting, replica.tick);
        let state =
            State { identity, lanes: &self.lanes, resting, birth: None, rested_until: None, teleport_tick: tick };
        self.recorder.world.write(Batch { tick, kind: BatchKind::Lives }, slot, state);
    }

    /// Writes what a record has done to a replica. A change of level has no record.
    pub fn note(&mut self, slot: usize, replica: &Replica, update: Update, record: Option<Record>) {
        let (lanes, teleport_tick) = match (update, record) {
            (Update::RestedUntil(tick), _) => return self.rested_until = Some(tick),
            (Update::Left { place, has_last, cause }, _) => {
                let last = if let Some(Record::Leave { last, .. }) = record { last } else { None };
                let recorded = self.recorder.world.known(slot).map(|known| known.identity.granted);
                let last = last.filter(|(layout, _)| has_last && Some(layout.audience) == recorded);
                return self.recorder.world.leave(
                    self.tick,
                    slot,
                    Leave { place, cause, last: last.map(|(_, lanes)| lanes) },
                );
            }
            (Update::Entered(_), Some(Record::Full { state, birth, .. })) => {
                (birth.and_then(|birth| birth.first).unwrap_or(state.lanes), state.teleport_tick)
            }
            (_, Some(Record::Full { state, .. })) => (state.lanes, state.teleport_tick),
            (_, Some(Record::Delta(Delta { lanes, .. }))) => (lanes, replica.tick),
            _ => return,
        };
        let state = State {
            identity: self.identity(slot, replica),
            lanes,
            resting: replica.resting,
            birth: if let Update::Entered(birth) = update { birth } else { None },
            rested_until: self.rested_until.take(),
            teleport_tick,
        };
        let kind = if replica.tick == self.tick { BatchKind::Snapshot } else { BatchKind::Lives };
        self.recorder.world.write(Batch { tick: replica.tick, kind }, slot, state);
    }
}
