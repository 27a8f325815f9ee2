//! A chunk's bytes: a head, a summary and a body of sections, each of the three with a checksum.

use super::summary::Summary;
use super::tape::Budget;
use crate::error::{Error, Result};
use crate::memory::Grow;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// As in PNG, a transfer that changes line endings or drops the top bit is sure to change these.
const SIGNATURE: [u8; 8] = *b"\x89NRR\r\n\x1a\n";
pub const VERSION: u32 = 1;
pub const HEAD_BYTES: usize = 24;
const WORD_BYTES: usize = 4;
/// The sections before those of the players, who have two each.
const FIXED_SECTIONS: usize = 4;

static CRC: crc::Crc<u32, crc::Table<16>> = crc::Crc::<u32, crc::Table<16>>::new(&crc::CRC_32_ISO_HDLC);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    /// Every entity, at each snapshot.
    World,
    /// The entities that a player steps, at each tick.
    Steps,
}

/// The lengths of a chunk's other parts, with their checksums.
#[derive(Clone, Copy)]
pub struct Head {
    pub summary_bytes: u32,
    pub body_bytes: u32,
}

/// Where a chunk is in its recording.
#[derive(Clone, Copy, Default)]
pub struct Location {
    pub index: usize,
    pub offset: u64,
}

/// A chunk whose checksums are right. What its sections hold is checked as they are read.
pub struct Chunk {
    pub location: Location,
    pub summary: Summary,
    bytes: Vec<u8>,
    sections: Vec<Range<usize>>,
}

/// An error in playing, with the index of the chunk that is to blame, if one is.
pub struct Damage {
    pub index: Option<usize>,
    pub error: Error,
}

impl From<Error> for Damage {
    fn from(error: Error) -> Self {
        Self { index: None, error }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the recording's chunk {}, at byte {}", self.index + 1, self.offset)
    }
}

pub fn checksum(bytes: &[u8]) -> u32 {
    CRC.checksum(bytes)
}

fn word_at(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

/// A part without its checksum.
fn checked<'a>(part: &'a [u8], name: &str) -> Result<&'a [u8]> {
    match part.split_last_chunk() {
        Some((contents, &sum)) if checksum(contents) == u32::from_le_bytes(sum) => Ok(contents),
        _ => bail!(BadPacket, "its {name} is damaged, and fails its checksum"),
    }
}

/// Checks as much of a signature as there is.
pub fn check_signature(bytes: &[u8]) -> Result {
    if bytes.iter().zip(SIGNATURE).all(|(&byte, wanted)| byte == wanted) {
        return Ok(());
    }
    let has_letters = bytes[..bytes.len().min(8)].windows(3).any(|letters| letters == &SIGNATURE[1..4]);
    ensure!(!has_letters, BadPacket, "its signature has been changed, as by copying the file as text");
    bail!(
        BadPacket,
        "it does not begin as a netreckon recording does: the file is damaged, compressed or of another kind"
    )
}

impl Head {
    /// `bytes` are at least `HEAD_BYTES`.
    pub fn read(bytes: &[u8]) -> Result<Self> {
        check_signature(bytes)?;
        let words = &checked(&bytes[..HEAD_BYTES], "head")?[SIGNATURE.len()..];
        let [version, summary_bytes, body_bytes] =
            [0, 1, 2].map(|index| word_at(words, index * WORD_BYTES).unwrap_or(0));
        ensure!(
            version == VERSION,
            VersionMismatch,
            "it is of version {version}, and this library reads version {VERSION}"
        );
        Ok(Self { summary_bytes, body_bytes })
    }

    /// Whether these `HEAD_BYTES` are a sound head, of any version.
    pub fn is_in(bytes: &[u8]) -> bool {
        bytes.starts_with(&SIGNATURE) && checked(bytes, "head").is_ok()
    }

    pub fn chunk_bytes(self) -> u64 {
        HEAD_BYTES as u64 + u64::from(self.summary_bytes) + u64::from(self.body_bytes)
    }
}

pub fn read_summary(part: &[u8], budget: &mut Budget) -> Result<Summary> {
    Summary::read(checked(part, "summary")?, budget)
}

/// Puts a chunk together in `bytes`, and says whether there was memory for it.
pub fn assemble<'a>(summary: &[u8], sections: impl Iterator<Item = &'a [u8]> + Clone, bytes: &mut Vec<u8>) -> bool {
    let seal = |bytes: &mut Vec<u8>, from: usize| bytes.extend(checksum(&bytes[from..]).to_le_bytes());
    let summary_bytes = summary.len() + WORD_BYTES;
    let body_bytes = sections.clone().map(|section| WORD_BYTES + section.len()).sum::<usize>() + WORD_BYTES;
    bytes.clear();
    if !bytes.grow_to(HEAD_BYTES + summary_bytes + body_bytes) {
        return false;
    }
    bytes.extend(SIGNATURE);
    bytes.extend([VERSION, summary_bytes as u32, body_bytes as u32].into_iter().flat_map(u32::to_le_bytes));
    seal(bytes, 0);
    bytes.extend(summary);
    seal(bytes, HEAD_BYTES);
    for section in sections {
        bytes.extend((section.len() as u32).to_le_bytes());
        bytes.extend(section);
    }
    seal(bytes, HEAD_BYTES + summary_bytes);
    true
}

impl Chunk {
    pub fn parse(bytes: Vec<u8>, location: Location, mut budget: Budget) -> Result<Self> {
        ensure!(bytes.len() >= HEAD_BYTES, BadPacket, "it is cut short");
        let head = Head::read(&bytes)?;
        let (given, wanted) = (bytes.len(), head.chunk_bytes());
        ensure!(given as u64 == wanted, BadPacket, "it has {given} bytes, and its head says {wanted}");
        let mut at = HEAD_BYTES + head.summary_bytes as usize;
        let summary = read_summary(&bytes[HEAD_BYTES..at], &mut budget)?;
        let (end, mut sections) = (at + checked(&bytes[at..], "body")?.len(), Vec::new());
        for _ in 0..FIXED_SECTIONS + 2 * summary.players.len() {
            let length = word_at(&bytes[..end], at).map(|length| length as usize);
            let Some(length) = length.filter(|&length| length <= end - at - WORD_BYTES) else {
                bail!(BadPacket, "a section runs past the end of its body");
            };
            at += WORD_BYTES + length;
            sections.push(at - length..at);
        }
        ensure!(at == end, BadPacket, "its body has {} bytes too many", end - at);
        let chunk = Self { location, summary, bytes, sections };
        let is_described = checksum(chunk.description()) == chunk.summary.description_checksum;
        ensure!(is_described, BadPacket, "its manifest is not the one that its summary names");
        Ok(chunk)
    }

    /// The chunk that a recorder in this process writes, if that has the memory.
    pub fn of_own(write: impl FnOnce(&mut Vec<u8>) -> bool) -> Option<Arc<Self>> {
        let mut bytes = Vec::new();
        write(&mut bytes).then_some(())?;
        let parsed = Self::parse(bytes, Location::default(), Budget(usize::MAX));
        Some(Arc::new(parsed.expect("a recorder writes sound chunks")))
    }

    fn section(&self, index: usize) -> &[u8] {
        &self.bytes[self.sections[index].clone()]
    }

    pub fn description(&self) -> &[u8] {
        self.section(0)
    }

    pub fn stream(&self, stream: Stream) -> &[u8] {
        self.section(1 + stream as usize)
    }

    pub fn notes(&self) -> &[u8] {
        self.section(3)
    }

    /// A player's views and its sightings. They are empty if it is not in this chunk.
    pub fn player(&self, client: u32) -> [&[u8]; 2] {
        let found = self.summary.players.binary_search_by_key(&client, |player| player.client);
        [0, 1].map(|part| found.map_or(&[][..], |index| self.section(FIXED_SECTIONS + 2 * index + part)))
    }

    pub fn blame(&self, error: Error) -> Damage {
        Damage { index: Some(self.location.index), error: error.within(self.location) }
    }
}
