//! The client's copy of the server's slots. A snapshot's body is decoded in full before any of it is believed.

use crate::error::{Result, try_reserve};
use crate::replication::manifest::Manifest;
use crate::replication::protocol::acks::WINDOW;
use crate::replication::protocol::header::ServerHeader;
use crate::replication::protocol::ledger::{Ledger, Stamp};
use crate::replication::protocol::record::{Head, HeadCoder, Identity, Item, read_age};
use crate::replication::traffic::Traffic;
use crate::schema::Scope;
use crate::wire::delta::{self, Coded, Trend};
use crate::wire::range::RangeDecoder;
use crate::wire::state::check_lane;
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
pub struct Replica {
    is_live: bool,
    pub identity: Identity,
    /// The server's newest state, and its tick.
    pub state: Vec<u8>,
    pub tick: i64,
    pub resting: bool,
    ledger: Ledger,
}

/// What a snapshot changed, for the parts of the client that draw and predict.
pub enum News<'a> {
    /// `before` is the identity it had: `None` if it has just come into view.
    State { slot: usize, replica: &'a Replica, before: Option<Identity>, teleported_at: Option<i64> },
    /// It was still at rest at `tick`, in the state that it has now.
    Rested { replica: &'a Replica, tick: i64 },
    /// If `has_last`, its state is that of `tick`.
    Gone { replica: &'a Replica, tick: i64, has_last: bool },
}

/// A decoded record. Its lanes lie in the staging rows, after those of the records before it.
struct Staged {
    slot: usize,
    head: Head,
    entity_type: Option<usize>,
    lanes: usize,
    bits: usize,
    /// For a delta: its baseline, the records folded to get that, and how long ago a rest ended.
    baseline: Option<Stamp>,
    folded: u32,
    woke_age: i64,
}

pub struct Replicas {
    manifest: Arc<Manifest>,
    pub client: u32,
    slots: Vec<Replica>,
    by_id: FxHashMap<u32, u32>,
    staged: Vec<Staged>,
    /// These four rows are as long as each other, and only ever grow.
    values: Vec<i32>,
    sizes: Vec<u8>,
    costs: Vec<u16>,
    trends: Vec<Trend>,
    /// By slot: the last call of `decode` that met it.
    met: Vec<u64>,
    decodes: u64,
}

impl Replica {
    #[inline]
    pub fn audience(&self, client: u32) -> Scope {
        if self.identity.owner == client { Scope::Owner } else { Scope::Everyone }
    }
}

impl Replicas {
    pub fn new(manifest: Arc<Manifest>, client: u32) -> Self {
        let (slots, by_id, staged, values, sizes, costs, trends, met) = Default::default();
        Self { manifest, client, slots, by_id, staged, values, sizes, costs, trends, met, decodes: 0 }
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn get(&self, id: u32) -> Option<&Replica> {
        self.by_id.get(&id).map(|&slot| &self.slots[slot as usize])
    }

    /// Writes the fields that are sent, and says whether it is in view.
    pub fn read(&self, id: u32, state: &mut [u8]) -> Result<bool> {
        let Some(replica) = self.get(id) else { return Ok(false) };
        let schema = &self.manifest.types[replica.identity.entity_type].schema;
        schema.check_size("state", state.len())?;
        schema.copy_sent(&replica.state, Scope::Owner, state);
        Ok(true)
    }

    /// Decodes a body for `commit`, and returns whether it confirms the predicted entities.
    pub fn decode(&mut self, body: &[u8], header: &ServerHeader) -> Result<Option<bool>> {
        self.staged.clear();
        if body.is_empty() {
            return Ok(None);
        }
        ensure!(
            header.sequence - header.base <= WINDOW,
            BadPacket,
            "the packet has entities, and is beyond the window"
        );
        self.decodes += 1;
        let (mut decoder, mut heads, mut first_lane) = (RangeDecoder::new(body), HeadCoder::new(), 0);
        let (manifest, most_lanes) = (self.manifest.clone(), self.manifest.most_lanes());
        loop {
            let start = decoder.position();
            let item = heads.read(&mut decoder, &manifest)?;
            decoder.check()?;
            let (slot, head) = match item {
                Item::Record(slot, head) => (slot, head),
                Item::End { confirms } => return Ok(Some(confirms)),
            };
            if slot >= self.met.len() || first_lane + most_lanes > self.values.len() {
                self.grow(slot, first_lane + most_lanes)?;
            }
            ensure!(
                std::mem::replace(&mut self.met[slot], self.decodes) != self.decodes,
                BadPacket,
                "the packet names slot {slot} twice"
            );
            let mut staged = Staged {
                slot,
                head,
                entity_type: None,
                lanes: 0,
                bits: 0,
                baseline: None,
                folded: 0,
                woke_age: manifest.send_interval,
            };
            self.decode_lanes(&mut decoder, &manifest, header, &mut staged, first_lane)?;
            staged.bits = decoder.position() - start;
            first_lane += staged.lanes;
            self.staged.push(staged);
        }
    }

    #[cold]
    fn grow(&mut self, slot: usize, lanes: usize) -> Result {
        let slots = self.manifest.settings.max_visible_entities;
        ensure!(slot < slots, BadPacket, "the packet names slot {slot}, and there are {slots}");
        let (slots, lanes) = (self.met.len().max(slot + 1), self.values.len().max(lanes));
        try_reserve(&mut self.slots, slots - self.met.len())?;
        try_reserve(&mut self.trends, lanes - self.values.len())?;
        self.slots.resize_with(slots, Replica::default);
        self.met.resize(slots, 0);
        self.values.resize(lanes, 0);
        self.sizes.resize(lanes, 0);
        self.costs.resize(lanes, 0);
        self.trends.resize(lanes, Trend::default());
        Ok(())
    }

    #[inline]
    fn decode_lanes(
        &mut self,
        decoder: &mut RangeDecoder,
        manifest: &Manifest,
        header: &ServerHeader,
        staged: &mut Staged,
        at: usize,
    ) -> Result {
        let (slot, replica) = (staged.slot, &self.slots[staged.slot]);
        let (entity_type, is_owner) = match staged.head {
            Head::Delta { .. } => (replica.identity.entity_type, replica.identity.owner == self.client),
            Head::Full { identity, .. } => (identity.entity_type, identity.owner == self.client),
            Head::Leave { last: Some(last), .. } => last,
            Head::Leave { last: None, .. } => return Ok(()),
        };
        let Some(entity_type) = manifest.types.get(entity_type) else {
            bail!(BadPacket, "the packet has entities, and no types are declared")
        };
        let layout = entity_type.layout(if is_owner { Scope::Owner } else { Scope::Everyone });
        let lanes = at..at + layout.lanes.len();
        let (values, costs) = (&mut self.values[lanes.clone()], &mut self.costs[lanes.clone()]);
        if let Head::Delta { resting } = staged.head {
            let (ledger, trends) = (&replica.ledger, &mut self.trends[lanes.clone()]);
            ensure!(
                trends.len() == ledger.trends.len(),
                BadPacket,
                "the packet has a change for slot {slot}, which is empty"
            );
            trends.copy_from_slice(&ledger.trends);
            staged.baseline = ledger.baseline;
            staged.folded = ledger.in_flight.fold(header.base, |_| true, layout, &mut staged.baseline, trends);
            let Some(baseline) = staged.baseline else {
                bail!(BadPacket, "the packet has a change for slot {slot}, which has no baseline")
            };
            if baseline.resting && !resting {
                staged.woke_age *= read_age(decoder)? + 1;
            }
            delta::predict(
                trends,
                layout.lanes,
                baseline.ticks_until(header.report.server_tick, manifest.trend_ticks),
                values,
            );
            delta::read(decoder, layout, trends, values, Coded { sizes: &mut self.sizes[lanes], costs });
        } else {
            delta::read_full(decoder, layout.lanes, values, costs)?;
        }
        (staged.entity_type, staged.lanes) = (Some(entity_type.index), layout.lanes.len());
        layout.lanes.iter().zip(values).try_for_each(|(lane, value)| check_lane(&entity_type.schema, lane, *value))
    }

    /// Believes what `decode` has just read.
    pub fn commit(
        &mut self,
        header: &ServerHeader,
        gets_every_tick: bool,
        traffic: &mut Traffic,
        mut tell: impl FnMut(News),
    ) {
        let (staged, manifest) = (std::mem::take(&mut self.staged), self.manifest.clone());
        let (tick, mut first_lane) = (header.report.server_tick, 0);
        for record in &staged {
            let lanes = first_lane..first_lane + record.lanes;
            first_lane = lanes.end;
            if let Some(entity_type) = record.entity_type {
                traffic.count_record(&manifest.types[entity_type], record.bits, &self.costs[lanes.clone()]);
            }
            let (full, resting, before, teleported_at) = match record.head {
                Head::Leave { age, last } => {
                    self.leave(record.slot, tick - age, last.map(|last| (last, lanes.start)), &mut tell);
                    continue;
                }
                Head::Full { identity, resting, teleport_age } => {
                    let before = self.identify(record.slot, identity, header, &mut tell);
                    let has_jumped = before.is_some_and(|before| before.teleports != identity.teleports);
                    (true, resting, before, has_jumped.then_some(tick - teleport_age))
                }
                Head::Delta { resting } => {
                    let Replica { ledger, identity, .. } = &mut self.slots[record.slot];
                    ledger.trends.copy_from_slice(&self.trends[lanes.clone()]);
                    ledger.baseline = record.baseline;
                    ledger.in_flight.discard(record.folded);
                    (false, resting, Some(*identity), None)
                }
            };
            let replica = &mut self.slots[record.slot];
            let stamp = Stamp { sequence: header.sequence as u32, tick: tick as u32, full, resting };
            replica.ledger.in_flight.push(stamp, &self.values[lanes.clone()], &self.sizes[lanes.clone()]);
            if !replica.is_live {
                continue;
            }
            let woke_at = tick - if gets_every_tick { 1 } else { record.woke_age };
            if replica.resting && woke_at > replica.tick && teleported_at.is_none() {
                tell(News::Rested { replica, tick: woke_at });
            }
            let quantiser = manifest.types[replica.identity.entity_type].schema.quantiser();
            quantiser.dequantise(&self.values[lanes], replica.audience(self.client), &mut replica.state);
            (replica.tick, replica.resting) = (tick, resting);
            tell(News::State { slot: record.slot, replica, before, teleported_at });
        }
        self.staged = staged;
    }

    /// Gives a slot its identity, and returns the one that the same entity had before.
    fn identify(
        &mut self,
        slot: usize,
        identity: Identity,
        header: &ServerHeader,
        tell: &mut impl FnMut(News),
    ) -> Option<Identity> {
        let (replica, tick) = (&self.slots[slot], header.report.server_tick);
        let is_same = (replica.identity.id, replica.identity.entity_type) == (identity.id, identity.entity_type);
        let before = (replica.is_live && is_same).then_some(replica.identity);
        if before.is_none() {
            // The news that the id's earlier life ended may have been lost, and is still on its way.
            let earlier = self.by_id.get(&identity.id).map(|&earlier| earlier as usize);
            earlier.into_iter().chain([slot]).for_each(|ended| self.leave(ended, tick - 1, None, tell));
            self.by_id.insert(identity.id, slot as u32);
        }
        let (replica, entity_type) = (&mut self.slots[slot], &self.manifest.types[identity.entity_type]);
        (replica.is_live, replica.identity) = (true, identity);
        let layout = entity_type.layout(replica.audience(self.client));
        if before == Some(identity) {
            let Ledger { baseline, trends, in_flight } = &mut replica.ledger;
            let folded = in_flight.fold(header.base, |_| true, layout, baseline, trends);
            in_flight.discard(folded);
        } else {
            replica.ledger.reset(layout.lanes.len(), self.manifest.usual_records_in_flight);
        }
        if before.is_none_or(|before| before.owner != identity.owner) {
            // A former owner's fields must not linger.
            entity_type.schema.neutral().clone_into(&mut replica.state);
            replica.resting = false;
        }
        before
    }

    fn leave(&mut self, slot: usize, tick: i64, last: Option<((usize, bool), usize)>, tell: &mut impl FnMut(News)) {
        let replica = &mut self.slots[slot];
        if !std::mem::take(&mut replica.is_live) {
            return;
        }
        let last =
            last.filter(|&((entity_type, _), _)| entity_type == replica.identity.entity_type && tick > replica.tick);
        if let Some(((entity_type, is_owner), first_lane)) = last {
            let audience = if is_owner { Scope::Owner } else { Scope::Everyone };
            self.manifest.types[entity_type].schema.quantiser().dequantise(
                &self.values[first_lane..],
                audience,
                &mut replica.state,
            );
        }
        self.by_id.remove(&replica.identity.id);
        tell(News::Gone { replica, tick: tick.max(replica.tick), has_last: last.is_some() });
    }
}
