//! The events that each end's game takes, and the server's answers to hellos.

use super::World;
use super::mail::message;
use crate::abi::*;
use std::ffi::CString;

/// What the server's game does when a client asks to join.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Accept,
    Refuse(u32),
    Wait,
}

/// A goodbye's code says what its text is. That runs from nothing to one character too many.
pub fn goodbye_text(code: u32) -> CString {
    CString::new("é".repeat(code as usize % 102)).expect("the text has no zero")
}

impl World {
    /// The next event of a client, or with no `id` of the server, and its bytes.
    fn next_event(&mut self, id: Option<usize>) -> Option<(nr_event, Vec<u8>)> {
        let (server, client) = (self.server.handle, id.map(|id| self.seats[id].client.handle));
        let (mut event, size) = (blank::<nr_event>(), size_of::<nr_event>());
        let next = |event: &mut nr_event, room: &mut [u8]| match client {
            Some(client) => call!(nr_client_next_event(client, event, size, target(room), room.len())),
            None => call!(nr_server_next_event(server, event, size, target(room), room.len())),
        };
        let (status, length) = (next(&mut event, &mut self.room), event.length as usize);
        if status == NR_EMPTY {
            return None;
        }
        let declared = self.declared(&event).map(|layout| layout.size);
        assert!(declared.is_none_or(|size| size == length), "a declared message has {length} bytes");
        let most = match event.kind {
            _ if declared.is_some() => length,
            NR_EVENT_MESSAGE => self.longest_message(id.unwrap_or(event.client as usize), id.is_none()),
            NR_EVENT_JOIN_REQUEST => self.config.mtu as usize - 52,
            NR_EVENT_DISCONNECTED => 200,
            NR_EVENT_SPAWNED | NR_EVENT_DESPAWNED => self.types[event.entity_type as usize].size,
            NR_EVENT_FIELD_CHANGED => 2 * self.types[event.entity_type as usize].size,
            _ => 0,
        };
        assert!(length <= most && event.channel < NR_CHANNEL_COUNT, "event {} has {length} bytes", event.kind);
        assert_eq!(status, if length > self.room.len() { NR_ERROR_BUFFER_TOO_SMALL } else { NR_OK });
        if status == NR_OK {
            assert!(event.kind != NR_EVENT_DISCONNECTED || self.room[length] == 0, "a text has no zero after it");
            return Some((event, self.room[..length].to_vec()));
        }
        let mut bytes = vec![0; length];
        assert_eq!((next(&mut event, &mut bytes), event.length as usize), (NR_OK, length));
        Some((event, bytes))
    }

    /// Checks the kinds of event that both ends get.
    fn hear(&mut self, id: usize, is_up: bool, event: &nr_event, bytes: &[u8]) {
        if let Some(layout) = self.declared(event) {
            return layout.assert_finite("a declared message", bytes);
        }
        let seat = &mut self.seats[id];
        match event.kind {
            NR_EVENT_MESSAGE | NR_EVENT_MESSAGE_CANCELLED if seat.is_trusted() => {
                seat.path(is_up).mail.check(event, bytes)
            }
            NR_EVENT_LEVEL | NR_EVENT_READY => seat.hear_of_level(event, self.level),
            NR_EVENT_DISCONNECTED => {
                assert!(str::from_utf8(bytes).is_ok(), "a goodbye is not UTF-8");
                assert!(seat.is_forged || bytes == goodbye_text(event.code).as_bytes(), "a goodbye was changed");
            }
            _ => {}
        }
    }

    pub fn take_server_events(&mut self) {
        while let Some((event, bytes)) = self.next_event(None) {
            let seat = &mut self.seats[event.client as usize];
            match event.kind {
                NR_EVENT_JOIN_REQUEST => {
                    let sent = message(0, if seat.speaks_revision_1() { 0 } else { seat.hello_bytes });
                    assert!(bytes == sent || !seat.is_trusted(), "a hello was changed");
                    seat.request = Some(event.request);
                }
                NR_EVENT_CONNECTED => {
                    assert!(seat.was_accepted || !self.approves_clients, "a client joined without being accepted");
                    // A client that has heard nothing in its session says hello again.
                    seat.is_reused |= std::mem::replace(&mut seat.has_joined, true);
                    if seat.sessions.len() > 2 {
                        seat.down.mail.excuse();
                    }
                }
                _ => self.hear(event.client as usize, true, &event, &bytes),
            }
        }
        (0..self.seats.len()).for_each(|id| self.answer(id));
    }

    fn answer(&mut self, id: usize) {
        let (server, seat) = (self.server.handle, &mut self.seats[id]);
        let Some(request) = seat.request.take_if(|_| seat.verdict != Verdict::Wait) else { return };
        if let Verdict::Refuse(code) = seat.verdict {
            call!(nr_server_refuse(server, id as u32, request, code, goodbye_text(code).as_ptr()));
        } else {
            seat.was_accepted |= must!(nr_server_accept(server, id as u32, request)) == NR_OK;
            assert_eq!(must!(nr_server_refuse(server, id as u32, request, 0, null())), NR_LATE);
        }
    }

    pub fn take_client_events(&mut self, id: usize) {
        while let Some((event, bytes)) = self.next_event(Some(id)) {
            let (seat, entity) = (&mut self.seats[id], (event.entity, event.entity_type));
            if matches!(event.departure, NR_DEPARTURE_PREDICTED | NR_DEPARTURE_REFUSED) {
                seat.foreseen.insert(event.entity);
            } else if event.kind == NR_EVENT_SPAWNED {
                seat.foreseen.remove(&event.entity);
            }
            let is_in_turn = match event.kind {
                NR_EVENT_SPAWNED => seat.announced.insert(entity),
                NR_EVENT_DESPAWNED => seat.announced.remove(&entity),
                NR_EVENT_SPAWN_CONFIRMED | NR_EVENT_SPAWN_REFUSED => seat.hear_verdict(&event),
                NR_EVENT_FIELD_CHANGED | NR_EVENT_OWNER_CHANGED | NR_EVENT_MODE_CHANGED => {
                    seat.announced.contains(&entity)
                }
                _ => true,
            };
            assert!(is_in_turn || seat.is_forged || seat.lost_events(), "event {} for {entity:?}", event.kind);
            assert!(
                event.kind != NR_EVENT_SPAWNED || seat.loading.is_none() || seat.is_forged,
                "a spawn while loading"
            );
            if event.kind == NR_EVENT_MESSAGE {
                self.check_address(id, &event);
            }
            self.hear(id, false, &event, &bytes);
        }
    }
}
