//! How messages lie in a channel's stream: a head, and then the bytes. Those of a large message come in chunks, each
//! after a marker, so that its sender can give it up half way.

use super::shared::{Addressee, Message, Postmark};
use crate::wire::FIRST_SEQUENCE;
use crate::wire::bits::{unzigzag_wide, zigzag_wide};
use std::collections::VecDeque;

/// A stream's offsets start just short of wrapping, as sequence numbers do.
pub const FIRST_OFFSET: i64 = FIRST_SEQUENCE;
/// A sender stays within this many bytes of what the receiver has consumed.
pub const WINDOW_BYTES: i64 = 256 << 10;
pub const CHUNK_BYTES: usize = 4096;
pub const CHUNK_FOLLOWS: u8 = 1;
pub const CANCELLED: u8 = 0;
const MAX_NUMBER_BYTES: usize = 10;
pub const MAX_HEAD_BYTES: usize = 7 * MAX_NUMBER_BYTES;

/// What a head is coded against: the tick of the stream's last message, and the last serial.
#[derive(Clone, Copy, Default)]
pub struct LastHead {
    tick: i64,
    serial: u16,
}

impl LastHead {
    pub fn note(&mut self, message: Message) {
        *self = Self { tick: message.tick, serial: message.postmark.serial.unwrap_or(self.serial) };
    }
}

pub fn write_head(stream: &mut VecDeque<u8>, message: Message, last: &mut LastHead) {
    let Postmark { index, serial, entity, .. } = message.postmark;
    let marks = u64::from(index) << 2 | u64::from(serial.is_some()) << 1 | u64::from(entity.is_some());
    let always = [message.message_type.into(), zigzag_wide(message.tick - last.tick), message.length as u64, marks];
    let serial = serial.map(|serial| serial.wrapping_sub(last.serial).into());
    for mut number in always.into_iter().chain(serial).chain(entity.into_iter().flat_map(Addressee::numbers)) {
        while number >= 0x80 {
            stream.push_back(number as u8 | 0x80);
            number >>= 7;
        }
        stream.push_back(number as u8);
    }
    last.note(message);
}

/// The head that `bytes` start with and its length, once all of it is there. Any bytes make some head.
pub fn read_head(mut bytes: impl Iterator<Item = u8>, last: LastHead) -> Option<(Message, usize)> {
    let mut used = 0;
    let mut next = || {
        let mut number = 0u64;
        for place in 0..MAX_NUMBER_BYTES {
            let byte = bytes.next()?;
            (number, used) = (number | u64::from(byte & 0x7f) << (7 * place), used + 1);
            if byte < 0x80 {
                break;
            }
        }
        Some(number)
    };
    let (message_type, ticks, length, marks) = (next()? as u32, next()?, next()?, next()?);
    let serial = if marks & 2 == 0 { None } else { Some(last.serial.wrapping_add(next()? as u16)) };
    let entity = if marks & 1 == 0 { None } else { Some(Addressee::from_numbers(next()?, next()?)) };
    let (tick, length) = (last.tick.wrapping_add(unzigzag_wide(ticks)), length.min(u32::MAX.into()) as usize);
    let postmark = Postmark { index: (marks >> 2) as u16, moved_ticks: 0, serial, entity };
    Some((Message { message_type, tick, length, postmark, ..Message::default() }, used))
}
