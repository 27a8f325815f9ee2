//! The game's messages and changes of level, in their order among the spawns and despawns.

use super::tape::{
    Budget, MAX_NUMBER_BYTES, Tape, has_item, read_bytes, read_number, read_tick, read_u32, write_bytes, write_signed,
};
use crate::connection::messages::{CHANNELS, MAX_MESSAGE_BYTES};
use crate::error::Result;
use crate::wire::bits::BitReader;

/// With no client, a message is for everyone who sees its entity, or for everyone if it has none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Addressing {
    pub client: Option<u32>,
    pub entity: Option<u32>,
}

#[derive(Clone, Copy)]
pub enum Subject {
    Message { message_type: u32, channel: u8, to: Addressing },
    Level(u32),
}

#[derive(Clone, Copy)]
pub struct Note {
    pub tick: i64,
    /// How many came before it in its tick.
    pub index: u16,
    pub subject: Subject,
}

#[derive(Default)]
pub struct NoteWriter {
    pub tape: Tape,
    tick: i64,
}

impl NoteWriter {
    pub fn restart(&mut self, origin_tick: i64) {
        self.tape.clear();
        self.tick = origin_tick;
    }

    /// A declared message's `bytes` are packed.
    pub fn write(&mut self, Note { tick, index, subject }: Note, bytes: &[u8]) {
        let ticks = tick - std::mem::replace(&mut self.tick, tick);
        self.tape.write_item(8 * MAX_NUMBER_BYTES + bytes.len(), |writer| {
            write_signed(writer, ticks);
            writer.gamma(index.into());
            let (kind, numbers) = match subject {
                Subject::Message { to: Addressing { client, entity }, .. } => {
                    let kind = match (client, entity) {
                        (None, None) => 0,
                        (None, Some(_)) => 1,
                        (Some(_), None) => 2,
                        (Some(_), Some(_)) => 4,
                    };
                    (kind, [client, entity])
                }
                Subject::Level(level) => (3, [Some(level), None]),
            };
            writer.gamma(kind);
            numbers.into_iter().flatten().for_each(|number| writer.gamma(number.into()));
            if let Subject::Message { message_type, channel, .. } = subject {
                writer.gamma(message_type.into());
                writer.gamma(channel.into());
                write_bytes(writer, bytes);
            }
        });
    }
}

/// Gives `take` each of a chunk's notes, with its bytes.
pub fn read_notes(
    bytes: &[u8],
    origin_tick: i64,
    mut budget: Budget,
    mut take: impl FnMut(Note, Vec<u8>, &mut Budget) -> Result,
) -> Result {
    let (reader, mut tick) = (&mut BitReader::new(bytes), origin_tick);
    while has_item(reader)? {
        tick = read_tick(reader, tick)?;
        let index = read_number(reader, "a message's index", u16::MAX.into())? as u16;
        budget.spend(8 * size_of::<Note>(), "its messages")?;
        let kind = read_number(reader, "a note's kind", 4)?;
        if kind == 3 {
            let subject = Subject::Level(read_u32(reader, "a level")?);
            take(Note { tick, index, subject }, Vec::new(), &mut budget)?;
            continue;
        }
        let client = matches!(kind, 2 | 4).then(|| read_u32(reader, "a client")).transpose()?;
        let entity = matches!(kind, 1 | 4).then(|| read_u32(reader, "an entity")).transpose()?;
        let to = Addressing { client, entity };
        let message_type = read_u32(reader, "a message's type")?;
        let channel = read_number(reader, "a channel", CHANNELS as u64 - 1)? as u8;
        let bytes = read_bytes(reader, "a message's length", MAX_MESSAGE_BYTES)?;
        take(Note { tick, index, subject: Subject::Message { message_type, channel, to } }, bytes, &mut budget)?;
    }
    Ok(())
}
