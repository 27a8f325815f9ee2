//! The games' messages: sending and cancelling them, and what must then arrive.

use super::{Seat, World};
use crate::abi::*;
use crate::dice::Dice;
use std::collections::VecDeque;

/// Each large message has a type of its own from here up, so that a cancel names just one.
const FIRST_LARGE_TYPE: u32 = 1 << 20;
/// The types repeat their deliveries after this many.
const TYPE_CYCLE: u32 = 12;
/// Each message to an entity has a cycle of types of its own from here up.
const FIRST_ADDRESSED_TYPE: u32 = TYPE_CYCLE << 20;

pub fn message(message_type: u32, length: usize) -> Vec<u8> {
    (0..length as u32).map(|at| (at ^ at >> 8 ^ message_type ^ message_type >> 2) as u8).collect()
}

/// A message's type says how it was sent.
fn delivery(message_type: u32) -> u32 {
    match message_type % TYPE_CYCLE {
        3 | 7 | 11 => NR_DELIVERY_UNRELIABLE,
        4 => NR_DELIVERY_CAUGHT_UP,
        _ => NR_DELIVERY_RELIABLE,
    }
}

#[derive(Clone, Copy)]
struct Letter {
    message_type: u32,
    length: usize,
    is_cancelled: bool,
    /// It is to an entity, which the client may never have, or to a connection that was replaced before it was announced.
    may_be_lost: bool,
}

impl Letter {
    fn must_arrive(&self) -> bool {
        !self.is_cancelled && !self.may_be_lost
    }
}

/// The reliable messages of one direction that have yet to be given to the other end's game.
#[derive(Default)]
pub struct Mailbox([VecDeque<Letter>; NR_CHANNEL_COUNT as usize]);

impl Mailbox {
    pub fn awaited(&self) -> usize {
        self.0.iter().flatten().filter(|letter| letter.must_arrive()).count()
    }

    pub fn excuse(&mut self) {
        self.0.iter_mut().flatten().for_each(|letter| letter.may_be_lost = true);
    }

    pub fn check(&mut self, event: &nr_event, bytes: &[u8]) {
        let (message_type, letters) = (event.message_type, &mut self.0[event.channel as usize]);
        assert!(bytes == message(message_type, bytes.len()), "a message was changed");
        if delivery(message_type) != NR_DELIVERY_UNRELIABLE {
            // One that was cancelled before it began leaves no trace.
            let mut rest = std::iter::from_fn(|| letters.pop_front());
            let letter = rest.find(|letter| letter.must_arrive() || letter.message_type == message_type);
            let expected = letter.map(|letter| (letter.message_type, (!letter.is_cancelled).then_some(letter.length)));
            let found = (message_type, (event.kind == NR_EVENT_MESSAGE).then_some(bytes.len()));
            assert_eq!(expected, Some(found), "a reliable message is out of turn");
        }
    }
}

impl Seat {
    fn letters(&mut self, is_up: bool, channel: u32) -> &mut VecDeque<Letter> {
        let channel = if self.speaks_revision_1() { 0 } else { channel as usize };
        &mut self.path(is_up).mail.0[channel]
    }
}

impl World {
    fn longest_small(&self) -> usize {
        self.config.mtu as usize - 88
    }

    /// The longest message that the game at the end of a path has agreed to take.
    pub fn longest_message(&self, id: usize, is_up: bool) -> usize {
        let limit = if is_up { self.max_message_bytes } else { self.seats[id].max_message_bytes };
        limit.max(self.longest_small())
    }

    pub fn handle_mail(&mut self, dice: &mut Dice, id: usize) {
        let (most, channel) = (self.longest_small(), dice.pick(&[0, 0, 1, 2, 3, 3, 0, NR_CHANNEL_COUNT]));
        match dice.below(10) {
            8 | 9 => self.send_declared(dice, id),
            0..3 => {
                let (way, length) = (dice.below(3), dice.setting(5, &[0, 100, most - 1, most]));
                for message_type in (dice.id()..=u32::MAX).take(dice.setting(1, &[3, 12])) {
                    self.send((way < 2).then_some(id), way == 0, channel, message_type, length);
                }
            }
            3 | 4 => {
                let is_up = dice.one_in(2) && !self.seats[id].is_frugal;
                let length = dice.pick(&[5000, most + 1, 4096, 4097, 9000, 9001, 20_000]);
                for _ in 0..dice.setting(1, &[3]) {
                    self.large_messages += 1;
                    self.send(Some(id), is_up, channel, FIRST_LARGE_TYPE + 4 * self.large_messages, length);
                }
                if dice.one_in(2) {
                    (0..dice.below(5)).for_each(|_| self.frame(0.03));
                    self.cancel(dice, id, is_up, channel);
                }
            }
            6 | 7 => {
                let (entity, length) = (self.entity(dice), dice.setting(5, &[0, 100, most - 1, most, most + 1]));
                let only = dice.one_in(3).then_some(id);
                for _ in 0..dice.setting(1, &[3, 12]) {
                    self.send_to_entity(only, entity, channel, dice.below(TYPE_CYCLE as usize) as u32, length);
                }
                if dice.one_in(2) {
                    self.change_an_entity(dice, entity);
                }
            }
            _ => self.cancel(dice, id, id.is_multiple_of(2), channel),
        }
    }

    /// With no `id`, it is for every client.
    fn send(&mut self, id: Option<usize>, is_up: bool, channel: u32, message_type: u32, length: usize) {
        let (server, bytes, how) = (self.server.handle, message(message_type, length), delivery(message_type));
        // Only a server can wait for the world. A client tries that with small messages, and is refused.
        let how = if is_up && length > self.longest_small() { NR_DELIVERY_RELIABLE } else { how };
        let (client, bytes) = (id.map_or(NR_ALL_CLIENTS, |id| id as u32), source(&bytes));
        let status = match id.filter(|_| is_up) {
            Some(id) => call!(nr_client_send_on_channel(
                self.seats[id].client.handle,
                channel,
                message_type,
                how,
                bytes,
                length
            )),
            None => call!(nr_server_send_on_channel(server, client, channel, message_type, how, bytes, length)),
        };
        for index in (0..self.seats.len()).filter(|_| status == NR_OK && how != NR_DELIVERY_UNRELIABLE) {
            let is_there = || fetch!(nr_server_get_connection_stats(server, index as u32)).is_some();
            if id.map_or_else(is_there, |id| id == index) {
                let is_allowed = length <= self.longest_message(index, is_up);
                assert!(is_allowed || !self.seats[index].is_trusted(), "a message is beyond the receiver's limit");
                self.seats[index].letters(is_up, channel).push_back(Letter {
                    message_type,
                    length,
                    is_cancelled: false,
                    may_be_lost: false,
                });
            }
        }
    }

    fn send_to_entity(&mut self, only: Option<usize>, entity: u32, channel: u32, type_in_cycle: u32, length: usize) {
        let message_type = FIRST_ADDRESSED_TYPE + TYPE_CYCLE * self.addressees.len() as u32 + type_in_cycle;
        let (server, bytes, how) = (self.server.handle, message(message_type, length), delivery(message_type));
        let bytes = source(&bytes);
        let status = match only.map(|id| id as u32) {
            Some(id) => call!(nr_server_send_to_replica(server, id, entity, channel, message_type, how, bytes, length)),
            None => call!(nr_server_send_to_entity(server, entity, channel, message_type, how, bytes, length)),
        };
        let is_allowed =
            self.things.contains_key(&entity) && length <= self.longest_small() && channel < NR_CHANNEL_COUNT;
        let is_allowed = is_allowed && how != NR_DELIVERY_CAUGHT_UP;
        // One client may have gone, or have a full backlog.
        assert!(
            (status == NR_OK) == is_allowed || (is_allowed && only.is_some()),
            "a message to an entity gave {status}"
        );
        self.addressees.push(entity);
        for (id, seat) in self.seats.iter_mut().enumerate().filter(|_| status == NR_OK && how == NR_DELIVERY_RELIABLE) {
            let letter = Letter { message_type, length, is_cancelled: false, may_be_lost: true };
            seat.letters(false, channel).extend(only.is_none_or(|only| only == id).then_some(letter));
        }
    }

    /// A message names the entity that it was sent to, and comes between that one's spawn and its despawn.
    pub fn check_address(&self, id: usize, event: &nr_event) {
        let (seat, named) = (&self.seats[id], (event.has_entity == 1).then_some(event.entity));
        if seat.is_trusted() {
            let index = event.message_type.checked_sub(FIRST_ADDRESSED_TYPE).map(|offset| offset / TYPE_CYCLE);
            let addressee = index.and_then(|index| self.addressees.get(index as usize).copied());
            assert_eq!(named, addressee.filter(|_| !seat.speaks_revision_1()), "a message names the wrong entity");
            let is_known = named.is_none_or(|named| seat.announced.iter().any(|&(entity, _)| entity == named));
            let is_known = is_known || named.is_some_and(|named| seat.foreseen.contains(&named));
            assert!(is_known || seat.lost_events(), "a message is to entity {named:?}, which the game does not have");
        }
    }

    fn cancel(&mut self, dice: &mut Dice, id: usize, is_up: bool, channel: u32) {
        let message_type = FIRST_LARGE_TYPE + 4 * self.large_messages.saturating_sub(dice.below(4) as u32);
        let status = match is_up {
            true => call!(nr_client_cancel_transfer(self.seats[id].client.handle, channel, message_type)),
            false => call!(nr_server_cancel_transfer(self.server.handle, id as u32, channel, message_type)),
        };
        if status == NR_OK && self.seats[id].is_trusted() {
            let mut letters = self.seats[id].letters(is_up, channel).iter_mut();
            let letter = letters.find(|letter| letter.message_type == message_type && !letter.is_cancelled);
            letter.expect("a message that is not on its way was cancelled").is_cancelled = true;
        }
    }

    /// Whatever a peer has said, no more is being received than was agreed.
    pub fn check_transfers(&self, id: usize) {
        let (server, client) = (self.server.handle, self.seats[id].client.handle);
        for channel in 0..NR_CHANNEL_COUNT {
            for (direction, is_incoming) in [(NR_DIRECTION_OUTGOING, false), (NR_DIRECTION_INCOMING, true)] {
                let on_server = fetch!(nr_server_get_transfer(server, id as u32, channel, direction));
                let on_client = fetch!(nr_client_get_transfer(client, channel, direction));
                for (transfer, is_on_server) in [(on_server, true), (on_client, false)] {
                    let Some(nr_transfer { length, delivered_bytes: done, .. }) = transfer else { continue };
                    let is_agreed = !is_incoming || length <= self.longest_message(id, is_on_server) as u64;
                    assert!(done <= length && is_agreed, "a transfer has {done} of {length} bytes");
                }
            }
        }
    }
}
