//! The heads of the records in a snapshot's body: which slot each is for, and what kind of news follows.

use super::{fold_sign, unfold_sign};
use crate::error::Result;
use crate::replication::manifest::{Manifest, Mode, NO_CLIENT};
use crate::wire::range::{Odds, RangeDecoder, RangeEncoder};

/// The most that a record adds to its lanes, with the end of the body.
pub const MAX_HEAD_BYTES: usize = 48;
/// No age on the wire is larger. Whatever is older happened long enough ago.
pub const MAX_AGE: i64 = 1 << 20;

/// Everything about an entity but its state. A change to it is a new epoch, which starts a new baseline.
#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub struct Identity {
    pub id: u32,
    pub entity_type: usize,
    pub owner: u32,
    pub mode: Mode,
    pub epoch: u8,
    /// Counts the entity's teleports, so a client sees one whichever packets it missed.
    pub teleports: u8,
}

#[derive(Clone, Copy)]
pub enum Head {
    /// Lanes against the baseline follow.
    Delta { resting: bool },
    /// Lanes with no baseline follow. Ages are ticks before the snapshot's.
    Full { identity: Identity, resting: bool, teleport_age: i64 },
    /// The slot is given up. If the entity's last state follows, `last` has its type and whether the owner's
    /// fields are in it.
    Leave { age: i64, last: Option<(usize, bool)> },
}

pub enum Item {
    Record(usize, Head),
    /// `confirms` is set if every entity that the client predicts is either in this packet or unchanged.
    End {
        confirms: bool,
    },
}

/// What the heads so far in one body have taught.
#[derive(Clone, Copy)]
pub struct HeadCoder {
    ordinary: Odds,
    end: Odds,
    jump: Odds,
    delta: Odds,
    leave: Odds,
    resting: Odds,
    next_slot: usize,
    next_id: u32,
}

impl HeadCoder {
    pub fn new() -> Self {
        let (ordinary, rare, even) = (Odds::USUALLY_SET, Odds::USUALLY_CLEAR, Odds::EVEN);
        Self { ordinary, end: rare, jump: even, delta: ordinary, leave: rare, resting: even, next_slot: 0, next_id: 0 }
    }

    #[inline]
    pub fn write(&mut self, encoder: &mut RangeEncoder, manifest: &Manifest, slot: usize, head: &Head) {
        let is_ordinary = slot == self.next_slot && matches!(head, Head::Delta { resting: false });
        encoder.flag(&mut self.ordinary, is_ordinary);
        if !is_ordinary {
            self.write_unusual(encoder, manifest, slot, head);
        }
        self.next_slot = slot + 1;
    }

    fn write_unusual(&mut self, encoder: &mut RangeEncoder, manifest: &Manifest, slot: usize, head: &Head) {
        encoder.flag(&mut self.end, false);
        encoder.flag(&mut self.jump, slot != self.next_slot);
        if slot != self.next_slot {
            encoder.gamma(fold_sign(self.next_slot as i64 - slot as i64) - 1);
        }
        encoder.flag(&mut self.delta, matches!(head, Head::Delta { .. }));
        match *head {
            Head::Delta { resting } => encoder.flag(&mut self.resting, resting),
            Head::Full { identity, resting, teleport_age } => {
                encoder.flag(&mut self.leave, false);
                encoder.flag(&mut self.resting, resting);
                encoder.gamma(fold_sign((identity.id.wrapping_sub(self.next_id) as i32).into()));
                self.next_id = identity.id.wrapping_add(1);
                encoder.bits(identity.entity_type as u64, manifest.type_bits());
                encoder.gamma(identity.owner.wrapping_sub(NO_CLIENT).into());
                encoder.bits(identity.mode as u64, 2);
                encoder.gamma(identity.epoch.into());
                encoder.gamma(identity.teleports.into());
                encoder.gamma(teleport_age as u64);
            }
            Head::Leave { age, last } => {
                encoder.flag(&mut self.leave, true);
                encoder.gamma(age as u64);
                encoder.bits(last.is_some().into(), 1);
                if let Some((entity_type, is_owner)) = last {
                    encoder.bits(entity_type as u64, manifest.type_bits());
                    encoder.bits(is_owner.into(), 1);
                }
            }
        }
    }

    pub fn write_end(&mut self, encoder: &mut RangeEncoder, confirms: bool) {
        encoder.flag(&mut self.ordinary, false);
        encoder.flag(&mut self.end, true);
        encoder.bits(confirms.into(), 1);
    }

    #[inline]
    pub fn read(&mut self, decoder: &mut RangeDecoder, manifest: &Manifest) -> Result<Item> {
        if decoder.flag(&mut self.ordinary) {
            self.next_slot += 1;
            return Ok(Item::Record(self.next_slot - 1, Head::Delta { resting: false }));
        }
        self.read_unusual(decoder, manifest)
    }

    fn read_unusual(&mut self, decoder: &mut RangeDecoder, manifest: &Manifest) -> Result<Item> {
        if decoder.flag(&mut self.end) {
            return Ok(Item::End { confirms: decoder.bits(1) == 1 });
        }
        let back = if decoder.flag(&mut self.jump) { unfold_sign(decoder.gamma()? + 1) } else { 0 };
        let slot = self.next_slot as i64 - back;
        let slots = manifest.settings.max_visible_entities as i64;
        ensure!((0..slots).contains(&slot), BadPacket, "the packet names slot {slot}, and there are {slots}");
        self.next_slot = slot as usize + 1;
        let head = if decoder.flag(&mut self.delta) {
            Head::Delta { resting: decoder.flag(&mut self.resting) }
        } else if decoder.flag(&mut self.leave) {
            let age = read_age(decoder)?;
            let last =
                if decoder.bits(1) == 1 { Some((read_type(decoder, manifest)?, decoder.bits(1) == 1)) } else { None };
            Head::Leave { age, last }
        } else {
            let resting = decoder.flag(&mut self.resting);
            let identity = Identity {
                id: self.next_id.wrapping_add(unfold_sign(decoder.gamma()?) as u32),
                entity_type: read_type(decoder, manifest)?,
                owner: (decoder.gamma()? as u32).wrapping_add(NO_CLIENT),
                mode: Mode::ALL[decoder.bits(2) as usize],
                epoch: decoder.gamma()? as u8,
                teleports: decoder.gamma()? as u8,
            };
            self.next_id = identity.id.wrapping_add(1);
            Head::Full { identity, resting, teleport_age: read_age(decoder)? }
        };
        Ok(Item::Record(slot as usize, head))
    }
}

pub fn read_age(decoder: &mut RangeDecoder) -> Result<i64> {
    let age = decoder.gamma()?;
    ensure!(age <= MAX_AGE as u64, BadPacket, "the packet holds an age of {age} ticks");
    Ok(age as i64)
}

fn read_type(decoder: &mut RangeDecoder, manifest: &Manifest) -> Result<usize> {
    let entity_type = decoder.bits(manifest.type_bits()) as usize;
    ensure!(
        entity_type < manifest.types.len(),
        BadPacket,
        "the packet names type {entity_type}, which is not declared"
    );
    Ok(entity_type)
}
