//! Peers that are not connected, but are owed an answer: a welcome, a refusal or a goodbye.
//!
//! A hello only reserves a session. The connection begins with the first packet that carries that session, so a
//! repeated or forged hello cannot disturb a connection that exists.

use crate::error::Result;
use crate::hash::StableHash;
use crate::replication::manifest::Manifest;
use crate::replication::protocol::frame::{self, Frame, NO_SESSION, SESSION_BITS, Sender};
use crate::replication::protocol::handshake::{Hello, Welcome};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

#[derive(Clone, Copy)]
enum Answer {
    Welcome(Hello),
    Refusal(Hello),
    Goodbye,
}

struct Visitor {
    answer: Answer,
    session: u32,
    since: f64,
    turn: u64,
    /// Atomic because packets are written through a shared reference.
    packets_owed: AtomicU8,
}

pub struct Lobby {
    visitors: BTreeMap<u32, Visitor>,
    /// The visitors in the order that they were last heard from.
    by_turn: BTreeMap<u64, u32>,
    capacity: usize,
    sessions_made: u64,
}

impl Lobby {
    pub fn new(capacity: usize) -> Self {
        Self { visitors: BTreeMap::new(), by_turn: BTreeMap::new(), capacity, sessions_made: 0 }
    }

    /// The session that was offered to this client, if any, and the hello that asked for it.
    pub fn offer(&self, client: u32) -> Option<(u32, Hello)> {
        match *self.visitors.get(&client)? {
            Visitor { answer: Answer::Welcome(hello), session, .. } => Some((session, hello)),
            _ => None,
        }
    }

    pub fn welcome(&mut self, now: f64, client: u32, hello: Hello) {
        let session = self.offer(client).map(|(session, _)| session).unwrap_or_else(|| {
            self.sessions_made += 1;
            let hash = StableHash::new().real(now).number(hello.nonce.into()).number(self.sessions_made).finish();
            (hash % ((1 << SESSION_BITS) - 1)) as u32 + 1
        });
        self.admit(now, client, Answer::Welcome(hello), session, 1);
    }

    pub fn refuse(&mut self, now: f64, client: u32, hello: Hello) {
        self.admit(now, client, Answer::Refusal(hello), NO_SESSION, 1);
    }

    pub fn say_goodbye(&mut self, now: f64, client: u32, session: u32) {
        self.admit(now, client, Answer::Goodbye, session, frame::GOODBYE_PACKETS);
    }

    /// A client that goes on sending in a session that we have ended has missed the goodbye.
    pub fn repeat_goodbye(&mut self, client: u32, frame: &Frame) {
        if let Some(Visitor { answer: Answer::Goodbye, session, packets_owed, .. }) = self.visitors.get(&client)
            && frame.belongs_to(*session)
        {
            packets_owed.fetch_max(1, Relaxed);
        }
    }

    /// When full, it forgets whoever was heard from longest ago.
    fn admit(&mut self, now: f64, client: u32, answer: Answer, session: u32, packets: u8) {
        self.remove(client);
        if self.visitors.len() == self.capacity
            && let Some((_, oldest)) = self.by_turn.pop_first()
        {
            self.visitors.remove(&oldest);
        }
        let turn = self.by_turn.last_key_value().map_or(0, |(turn, _)| turn + 1);
        self.by_turn.insert(turn, client);
        let packets_owed = AtomicU8::new(packets);
        self.visitors.insert(client, Visitor { answer, session, since: now, turn, packets_owed });
    }

    pub fn remove(&mut self, client: u32) {
        if let Some(visitor) = self.visitors.remove(&client) {
            self.by_turn.remove(&visitor.turn);
        }
    }

    pub fn forget_before(&mut self, time: f64) {
        while let Some(&client) = self.by_turn.values().next().filter(|client| self.visitors[client].since < time) {
            self.remove(client);
        }
    }

    pub fn write(&self, client: u32, manifest: &Manifest, tick: i64, buffer: &mut [u8]) -> Result<Option<usize>> {
        let is_owed = |visitor: &&Visitor| {
            visitor.packets_owed.fetch_update(Relaxed, Relaxed, |owed| owed.checked_sub(1)).is_ok()
        };
        let Some(&Visitor { answer, session, .. }) = self.visitors.get(&client).filter(is_owed) else {
            return Ok(None);
        };
        Ok(Some(match answer {
            Answer::Welcome(hello) | Answer::Refusal(hello) => {
                Welcome { hello, session, client, tick }.write(buffer, manifest)?
            }
            Answer::Goodbye => frame::write_goodbye(buffer, Sender::Server, session),
        }))
    }
}
