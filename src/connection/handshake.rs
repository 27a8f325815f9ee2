//! First contact: each end shows a digest of its manifest, and the server names the session.

use super::frame::{self, CHECKSUM_BYTES, NO_SESSION, PacketKind, SESSION_BITS, Side};
use crate::error::{Error, ErrorKind, Result};
use crate::hash::StableHash;
use crate::time::MAX_TICK;
use crate::wire::bits::{BitReader, BitWriter};
use std::fmt::Display;

/// The size of a hello or a welcome, less four bytes for each type.
pub const FIXED_BYTES: usize = 52;

/// What revision 2 adds to a hello, and to a welcome. They are equal, so a forged sender address multiplies no traffic.
const TERMS_BYTES: usize = 6;

/// The newest form of protocol 1 that both ends speak. `First` is that of release 1.0.0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Revision {
    #[default]
    First = 1,
    Second = 2,
}

/// The most further declarations that the text of a mismatch names.
const MOST_NAMED: usize = 3;

/// They hold any number of guests that a client may have.
const GUEST_BITS: u32 = 3;

/// What one end says of itself. A peer of revision 1 says nothing, which reads as the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Terms {
    pub revision: Revision,
    /// The longest message that it takes, if that is longer than a datagram.
    pub max_message_bytes: u32,
    /// A client extrapolates the entities that a snapshot leaves out.
    pub carries_entities: bool,
    /// A client is to be sent no entities after a change of level, until it says that it is ready.
    pub loads_levels: bool,
    /// The players that a client has besides its first.
    pub guests: u8,
    /// The ticks between snapshots that a client asks for, or 0.
    pub send_interval: u16,
    /// A client's `max_extrapolation_s`, `max_reckoning_s` and `ease_s`, in milliseconds.
    pub drawing_ms: [u16; 3],
    /// A server rebuilds what its clients drew, and so wants to know when packets came late.
    pub rewinds: bool,
    /// A server's packets have a place for other players' inputs.
    pub forwards_inputs: bool,
    /// A server's deltas are the compact coder's.
    pub is_compact: bool,
    /// A server waits for missing inputs, so its clients say which blocks continue another.
    pub waits: bool,
}

impl Terms {
    fn write_shared(&self, writer: &mut BitWriter) {
        writer.bits(if self.revision == Revision::First { 0 } else { self.revision as u64 }, 8);
        writer.bits(self.max_message_bytes.into(), 32);
    }

    fn read_shared(reader: &mut BitReader) -> Result<Self> {
        let revision = if reader.bits(8)? >= Revision::Second as u64 { Revision::Second } else { Revision::First };
        Ok(Self { revision, max_message_bytes: reader.bits(32)? as u32, ..Self::default() })
    }
}

/// The clock that hellos and acknowledgements carry.
pub fn milliseconds(now: f64) -> u16 {
    (now * 1000.0).floor() as i64 as u16
}

/// What a client says until it is answered.
#[derive(Clone, Copy, Default)]
pub struct Hello {
    /// Tells this attempt to connect from earlier ones.
    pub nonce: u32,
    /// The client's clock, which the answer echoes.
    pub sent_ms: u16,
    pub terms: Terms,
    /// A session that the client was welcomed to, and has since heard nothing in.
    pub silent_session: u32,
    /// How many of the game's own bytes follow the digest.
    pub game_bytes: u16,
}

pub struct Welcome {
    pub nonce: u32,
    pub sent_ms: u16,
    /// `NO_SESSION` when the client is refused.
    pub session: u32,
    pub client: u32,
    pub tick: i64,
    pub terms: Terms,
}

impl Hello {
    /// The most of the game's bytes that fit a hello, or `None` if it has no room to offer revision 2.
    pub fn room(mtu: usize, digest: &Digest) -> Option<usize> {
        (mtu - FIXED_BYTES - 4 * digest.types.len()).checked_sub(TERMS_BYTES)
    }

    /// Refuses a `feature` that needs revision 2, if a hello with this many declarations has no room to offer that.
    pub fn check_room_for(feature: impl Display, mtu: usize, declarations: usize) -> Result {
        let bytes = FIXED_BYTES + 4 * declarations + TERMS_BYTES;
        ensure!(
            bytes <= mtu,
            Limit,
            "{feature} needs revision 2 of the protocol. With {declarations} types and messages, that takes an mtu of \
             {bytes}, and it is {mtu}"
        );
        Ok(())
    }

    pub fn write(&self, buffer: &mut [u8], digest: &Digest, game_bytes: &[u8]) -> Result<usize> {
        let mut writer = frame::begin(buffer, PacketKind::Handshake);
        writer.bits(self.nonce.into(), 32);
        writer.bits(self.sent_ms.into(), 16);
        self.terms.write_shared(&mut writer);
        writer.flag(self.terms.carries_entities);
        writer.flag(self.terms.loads_levels);
        writer.bits(self.terms.guests.into(), GUEST_BITS);
        writer.bits(0, 3);
        writer.bits(self.terms.send_interval.into(), 16);
        writer.bits(self.silent_session.into(), SESSION_BITS);
        writer.bits(self.game_bytes.into(), 16);
        writer.bits(0, 16);
        digest.write(&mut writer);
        if self.terms.revision == Revision::Second {
            self.terms.drawing_ms.iter().for_each(|&ms| writer.bits(ms.into(), 16));
            writer.bytes(game_bytes);
        }
        let length = writer.finish()?;
        Ok(frame::seal(buffer, length, Side::Client, NO_SESSION))
    }

    /// Leaves the reader at the digest.
    pub fn read(reader: &mut BitReader) -> Result<Self> {
        let (nonce, sent_ms, shared) = (reader.bits(32)? as u32, reader.bits(16)? as u16, Terms::read_shared(reader)?);
        let (carries_entities, loads_levels) = (reader.flag()?, reader.flag()?);
        let guests = reader.bits(GUEST_BITS)? as u8;
        reader.skip(3)?;
        let terms = Terms { carries_entities, loads_levels, guests, send_interval: reader.bits(16)? as u16, ..shared };
        let (silent_session, game_bytes) = (reader.bits(SESSION_BITS)? as u32, reader.bits(16)? as u16);
        reader.skip(16)?;
        Ok(match terms.revision {
            Revision::First => Self { nonce, sent_ms, ..Self::default() },
            Revision::Second => Self { nonce, sent_ms, terms, silent_session, game_bytes },
        })
    }

    /// Reads the rest, from a reader that has just passed the digest, and gives the game's bytes.
    pub fn read_rest<'a>(&mut self, reader: &mut BitReader<'a>) -> Result<impl Iterator<Item = u8> + Clone + use<'a>> {
        if self.terms.revision == Revision::Second {
            self.terms.drawing_ms = [reader.bits(16)? as u16, reader.bits(16)? as u16, reader.bits(16)? as u16];
        }
        reader.lend_bytes(self.game_bytes.into())
    }
}

impl Welcome {
    /// It is cut to the `asked_bytes` of the hello. That drops only the hashes of types that the client does not have,
    /// or what a client of another version cannot read.
    pub fn write(&self, buffer: &mut [u8], digest: &Digest, asked_bytes: usize) -> Result<usize> {
        let mut writer = frame::begin(buffer, PacketKind::Handshake);
        writer.bits(self.nonce.into(), 32);
        writer.bits(self.sent_ms.into(), 16);
        writer.bits(self.session.into(), SESSION_BITS);
        writer.bits(self.client.into(), 32);
        writer.bits(self.tick as u64, 64);
        digest.write(&mut writer);
        if self.terms.revision == Revision::Second {
            self.terms.write_shared(&mut writer);
            writer.flag(self.terms.rewinds);
            writer.flag(self.terms.forwards_inputs);
            writer.flag(self.terms.is_compact);
            writer.bits(self.terms.waits.into(), 5);
        }
        let length = writer.finish()?.min(asked_bytes - CHECKSUM_BYTES);
        Ok(frame::seal(buffer, length, Side::Server, NO_SESSION))
    }

    /// The inner error names how the server's digest differs.
    pub fn read(reader: &mut BitReader, digest: &Digest) -> Result<(Self, Result)> {
        let (nonce, sent_ms) = (reader.bits(32)? as u32, reader.bits(16)? as u16);
        let (session, client, tick) =
            (reader.bits(SESSION_BITS)? as u32, reader.bits(32)? as u32, reader.bits(64)? as i64);
        ensure!(
            (-MAX_TICK / 2..=MAX_TICK / 2).contains(&tick),
            BadPacket,
            "the server's tick, {tick}, is out of range"
        );
        let agreement = digest.compare(reader, "server")?;
        let mut read_terms = || -> Result<Terms> {
            let shared = Terms::read_shared(reader)?;
            let (rewinds, forwards_inputs, is_compact) = (reader.flag()?, reader.flag()?, reader.flag()?);
            Ok(Terms { rewinds, forwards_inputs, is_compact, waits: reader.bits(5)? & 1 == 1, ..shared })
        };
        let terms = read_terms().ok().filter(|terms| terms.revision == Revision::Second).unwrap_or_default();
        Ok((Self { nonce, sent_ms, session, client, tick, terms }, agreement))
    }
}

/// A setting that both ends must share: its name in the C API, its value, and its width on the wire.
pub type SharedSetting = (&'static str, u64, u32);

/// As much of a manifest as it takes to tell whether two agree, and where they do not.
#[derive(Clone)]
pub struct Digest {
    settings: [SharedSetting; 6],
    /// The entity types and then the messages, each as an error would name it, with its hash.
    types: Vec<(String, u32)>,
}

pub fn short_hash(hash: u64) -> u32 {
    (hash ^ hash >> 32) as u32
}

impl Digest {
    pub fn new(settings: [SharedSetting; 6]) -> Self {
        Self { settings, types: Vec::new() }
    }

    /// Each declaration is what an error is to call it, its schema's name, and a hash of the rest.
    pub fn set_declarations<'a>(&mut self, declarations: impl Iterator<Item = (String, &'a str, u64)>) {
        let entry = |(what, name, hash): (String, &str, u64)| {
            (format!("{what}, '{name}'"), short_hash(StableHash::new().name(name).number(hash).finish()))
        };
        self.types = declarations.map(entry).collect();
    }

    fn write(&self, writer: &mut BitWriter) {
        self.settings.iter().for_each(|&(_, value, bits)| writer.bits(value, bits));
        writer.bits(self.types.len() as u64, 8);
        self.types.iter().for_each(|&(_, hash)| writer.bits(hash.into(), 32));
    }

    /// Reads the digest of a `peer`. The outer error is a short packet; the inner one names the first difference.
    pub fn compare(&self, reader: &mut BitReader, peer: &str) -> Result<Result> {
        let mut difference = None;
        for (name, value, bits) in self.settings {
            if reader.bits(bits)? != value {
                difference.get_or_insert_with(|| format!("the {peer}'s manifest has another {name}"));
            }
        }
        let (count, known) = (reader.bits(8)? as usize, self.types.len());
        let mut differing = Vec::new();
        for (name, hash) in self.types.iter().take(count) {
            if reader.bits(32)? as u32 != *hash {
                differing.push(name.as_str());
            }
        }
        // The first may only follow from another: one type's parent field changes the hash of each that has a position.
        let difference = difference.or_else(|| match differing.split_first()? {
            (first, []) => Some(format!("the {peer} declares {first}, differently")),
            (first, others) => {
                let others = others[..others.len().min(MOST_NAMED)].join("; ");
                Some(format!("the {peer} declares {first}, differently, and also {others}"))
            }
        });
        let difference = difference.or_else(|| match self.types.get(count) {
            Some((name, _)) => Some(format!("the {peer} does not declare {name}")),
            None => (count > known)
                .then(|| format!("the {peer} declares {count} types, and only {known} are declared here")),
        });
        Ok(difference.map_or(Ok(()), |text| Err(Error::new(ErrorKind::SchemaMismatch, format_args!("{text}")))))
    }
}
