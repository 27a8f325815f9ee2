//! Decoding a snapshot's body in full, so that none of it is believed unless all of it is sound.

use super::replicas::Replica;
use crate::error::{Result, try_reserve};
use crate::replication::manifest::{EntityType, Manifest};
use crate::replication::protocol::acks::WINDOW;
use crate::replication::protocol::header::ServerHeader;
use crate::replication::protocol::record::{Head, HeadCoder, read_age};
use crate::schema::Scope;
use crate::wire::bits::BitReader;
use crate::wire::delta::{Draft, GROUP_LANES, Layout};
use crate::wire::state::check_lane;

/// A decoded record. Its groups of lanes follow those of the records before it.
pub struct Staged {
    pub slot: u32,
    pub bits: u32,
    /// How many ticks ago its entity was last at rest, if it has just woken.
    pub woke_age: u32,
    /// A delta's. For any other record it is `None`, and the head is the next of `Staging::heads`.
    pub resting: Option<bool>,
}

#[derive(Default)]
pub struct Staging {
    pub records: Vec<Staged>,
    pub heads: Vec<Head>,
    /// It only ever grows, so it has stale entries at its end.
    pub drafts: Vec<Draft>,
    /// The highest base that any ledger has been settled to. A packet with a lower one can no longer be decoded.
    pub settled: i64,
    decodes: u64,
}

pub fn audience_of(is_owner: bool) -> Scope {
    if is_owner { Scope::Owner } else { Scope::Everyone }
}

impl Staging {
    /// Decodes a body, and returns whether it confirms the predicted entities. It settles the ledgers that it needs,
    /// which changes nothing that a later packet could tell.
    pub fn decode(
        &mut self,
        mut reader: BitReader,
        header: &ServerHeader,
        manifest: &Manifest,
        client: u32,
        slots: &mut Vec<Replica>,
    ) -> Result<bool> {
        self.records.clear();
        self.heads.clear();
        self.decodes += 1;
        self.settled = header.base;
        let (mut heads, mut first_group, most_groups) = (HeadCoder::default(), 0, manifest.most_groups());
        loop {
            let start = reader.position();
            let (slot, delta) = match heads.read_usual(&mut reader) {
                Some((slot, calm)) => (slot, Some((false, calm))),
                None => match heads.read(&mut reader, manifest)? {
                    (slot, Head::Delta { resting, calm }) => (slot, Some((resting, calm))),
                    (_, Head::End { confirms }) => return self.check_end(&reader, header).map(|()| confirms),
                    (slot, head) => {
                        self.heads.push(head);
                        (slot, None)
                    }
                },
            };
            if slot >= slots.len() || first_group + most_groups > self.drafts.len() {
                self.grow(manifest, slots, slot, first_group + most_groups)?;
            }
            let (replica, drafts) = (&mut slots[slot], &mut self.drafts[first_group..]);
            ensure!(
                std::mem::replace(&mut replica.met, self.decodes) != self.decodes,
                BadPacket,
                "the packet names slot {slot} twice"
            );
            let mut woke_age = manifest.send_interval as u32;
            first_group += match delta {
                Some((resting, calm)) => {
                    ensure!(replica.is_known, BadPacket, "the packet has a change for slot {slot}, which is empty");
                    let entity_type = &manifest.types[replica.identity.entity_type];
                    let (layout, ledger) = (entity_type.layout(replica.audience), &mut replica.ledger);
                    ledger.settle(header.base, |_| true, layout);
                    let Some(baseline) = ledger.baseline else {
                        bail!(BadPacket, "the packet has a change for slot {slot}, which has no baseline")
                    };
                    if baseline.resting && !resting {
                        woke_age = woke_age.saturating_mul(read_age(&mut reader)? as u32 + 1);
                    }
                    let ticks = baseline.ticks_until(header.report.server_tick, manifest.trend_ticks);
                    layout.read(&mut reader, &ledger.trends, ticks, calm, drafts)?;
                    check_lanes(entity_type, layout, drafts)?
                }
                None => read_full(&mut reader, manifest, client, self.heads.last(), drafts)?,
            };
            let (bits, resting) = ((reader.position() - start) as u32, delta.map(|(resting, _)| resting));
            self.records.push(Staged { slot: slot as u32, bits, woke_age, resting });
        }
    }

    fn check_end(&self, reader: &BitReader, header: &ServerHeader) -> Result {
        let is_within_window = self.records.is_empty() || header.sequence - header.base <= WINDOW;
        ensure!(is_within_window, BadPacket, "the packet has entities, and is beyond the window");
        reader.expect_end()
    }

    #[cold]
    fn grow(&mut self, manifest: &Manifest, slots: &mut Vec<Replica>, slot: usize, groups: usize) -> Result {
        let most = manifest.settings.max_visible_entities;
        ensure!(slot < most, BadPacket, "the packet names slot {slot}, and there are {most}");
        let (more_slots, more_groups) =
            ((slot + 1).saturating_sub(slots.len()), groups.saturating_sub(self.drafts.len()));
        try_reserve(slots, more_slots)?;
        try_reserve(&mut self.drafts, more_groups)?;
        slots.resize_with(slots.len() + more_slots, Replica::default);
        self.drafts.resize(self.drafts.len() + more_groups, Draft::default());
        Ok(())
    }
}

/// The type and audience of the lanes that follow a head other than a delta's.
pub fn full_lanes(head: &Head, client: u32) -> Option<(usize, Scope)> {
    match *head {
        Head::Full { identity, .. } => Some((identity.entity_type, audience_of(identity.owner == client))),
        Head::Leave { last, .. } => last.map(|(entity_type, is_owner)| (entity_type, audience_of(is_owner))),
        Head::Delta { .. } | Head::End { .. } => None,
    }
}

/// Returns the number of groups, here and below.
fn read_full(
    reader: &mut BitReader,
    manifest: &Manifest,
    client: u32,
    head: Option<&Head>,
    drafts: &mut [Draft],
) -> Result<usize> {
    let Some((entity_type, audience)) = head.and_then(|head| full_lanes(head, client)) else { return Ok(0) };
    let entity_type = &manifest.types[entity_type];
    entity_type.layout(audience).read_full(reader, drafts)?;
    check_lanes(entity_type, entity_type.layout(audience), drafts)
}

#[inline]
fn check_lanes(entity_type: &EntityType, layout: &Layout, drafts: &[Draft]) -> Result<usize> {
    if !layout.holds(drafts) {
        let value = |i: usize| drafts[i / GROUP_LANES].row.values[i % GROUP_LANES];
        layout.lanes.iter().enumerate().try_for_each(|(i, lane)| check_lane(&entity_type.schema, lane, value(i)))?;
    }
    Ok(layout.groups())
}
