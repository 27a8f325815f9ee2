//! Clients joining and leaving.

use super::Server;
use super::peer::{Peer, find, unlocked};
use crate::connection::handshake::{Hello, Revision};
use crate::connection::lobby::{Offer, Request};
use crate::connection::{Goodbye, Reason};
use crate::error::{Outcome, Result};
use crate::event::{Event, EventKind};
use crate::manifest::check_client;
use crate::memory::attempt;
use crate::wire::bits::BitReader;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

const NO_MEMORY: &str = "the server is out of memory";

impl Server {
    pub(super) fn take_hello(&mut self, now: f64, client: u32, mut reader: BitReader, bytes: usize) -> Result {
        let mut request = Request { hello: Hello::read(&mut reader)?, bytes };
        if let Err(difference) = self.manifest().digest.compare(&mut reader, "client")? {
            self.lobby.refuse(now, client, request);
            return Err(difference);
        }
        let (length, room) =
            (request.hello.game_bytes, Hello::room(self.manifest().mtu(), &self.manifest().digest).unwrap_or(0));
        ensure!(
            usize::from(length) <= room,
            BadPacket,
            "the hello has {length} of the game's bytes, and there is room for {room}"
        );
        let (game_bytes, asks_game) = (request.hello.read_rest(&mut reader)?, self.settings.approve_clients);
        if self.peers.get_mut(&client).is_some_and(|peer| unlocked(peer).has_answered(now, &request.hello, asks_game)) {
            return Ok(());
        }
        self.check_room_for(now, client, request)?;
        if asks_game {
            self.lobby.apply(now, client, request, game_bytes);
        } else {
            self.lobby.welcome(now, client, request);
        }
        Ok(())
    }

    /// Takes the game's answer to a request to join. With a goodbye, that is a refusal.
    pub fn decide(&mut self, client: u32, request: u32, refusal: Option<Goodbye>) -> Result<Outcome> {
        check_client("client", client)?;
        ensure!(self.settings.approve_clients, InvalidState, "no client asks to join unless approve_clients is set");
        let was_waiting = self.lobby.decide(self.latest_time(), client, request, refusal.map_or(Ok(()), Err));
        Ok(if was_waiting { Outcome::Done } else { Outcome::Late })
    }

    pub(super) fn latest_time(&self) -> f64 {
        self.received_at.max(self.attended_at.unwrap_or(f64::NEG_INFINITY)).max(self.paused_write_at())
    }

    fn check_room_for(&mut self, now: f64, client: u32, request: Request) -> Result {
        let count = self.peers.len();
        if count >= self.settings.max_clients && !self.peers.contains_key(&client) {
            self.lobby.refuse(now, client, request);
            bail!(Limit, "{count} clients are connected, which is max_clients");
        }
        Ok(())
    }

    /// Begins a connection with the first packet of a session that was on offer.
    pub(super) fn admit(&mut self, now: f64, client: u32, offer: Offer, reader: BitReader, length: usize) -> Result {
        let (manifest, tick) = (&*self.world.manifest, self.ticker.tick);
        let (peer, is_short) = attempt(|| Peer::new(&self.world, &self.settings, now, client, offer, tick));
        ensure!(!is_short, OutOfMemory, "could not allocate room for its connection");
        let mut peer = peer?;
        let packet = peer.parse(reader, manifest, tick, &mut self.room)?;
        self.check_room_for(now, client, offer.request)?;
        peer.receive(now, packet, length, &self.world, &mut self.room)?;
        self.level.into_iter().for_each(|level| peer.begin_level(&self.world, level, self.settings.max_loading_s));
        // The event that is still waiting for the connection that this replaces will do for this one.
        if self.peers.get_mut(&client).is_none_or(|replaced| unlocked(replaced).is_announced) {
            self.remove(client, Reason::Reconnected.into());
            self.events.push(Event { kind: EventKind::Connected, client, tick });
        }
        // The shots of a client of revision 1 are judged by the history, which must have the very ticks that it is sent.
        if self.settings.stagger_snapshots && peer.connection.revision() == Revision::Second {
            peer.sender.phase = self.least_busy_phase();
        }
        self.lobby.close(client, offer.session);
        self.peers.insert(client, Mutex::new(peer));
        Ok(())
    }

    /// The tick of the send interval that has the fewest snapshots. The first also records the history, so it loses a tie.
    fn least_busy_phase(&mut self) -> i64 {
        let mut counts = vec![0u32; self.manifest().send_interval as usize];
        self.peers.values_mut().for_each(|peer| counts[unlocked(peer).sender.phase as usize] += 1);
        (0..counts.len()).rev().min_by_key(|&phase| counts[phase]).unwrap_or(0) as i64
    }

    /// Returns the session that ended and its hello's nonce, unless the client had said goodbye itself. Then the game
    /// hears what the client said.
    pub(super) fn remove(&mut self, client: u32, goodbye: Goodbye) -> Option<(u32, Option<u32>)> {
        let mut peer = self.peers.remove(&client)?;
        self.forget_eyes(client);
        let connection = &unlocked(&mut peer).connection;
        let said = connection.goodbye().filter(|_| goodbye.reason == Reason::Closed).cloned();
        // A client is not believed about any other reason.
        let goodbye = said.map_or(goodbye, |said| Goodbye { reason: Reason::Closed, ..said });
        self.events.push(Event { kind: EventKind::Disconnected(Box::new(goodbye)), client, tick: self.ticker.tick });
        connection.is_open().then_some((connection.session(), connection.nonce()))
    }

    fn send_away(&mut self, now: f64, client: u32, goodbye: Goodbye) {
        // An offer to a client that is reconnecting stands. One that answers a repeat of the old hello does not.
        if let Some((session, nonce)) = self.remove(client, goodbye.clone())
            && self.lobby.offers(client).all(|offer| offer.is_refused || Some(offer.request.hello.nonce) == nonce)
        {
            self.lobby.say_goodbye(now, client, session, goodbye);
        }
    }

    pub fn disconnect(&mut self, client: u32, goodbye: Goodbye) -> Result {
        find(&mut self.peers, client)?;
        self.send_away(self.latest_time(), client, goodbye);
        Ok(())
    }

    /// Ends a connection that the transport has lost. The messages that have arrived still reach the game first.
    pub fn hang_up(&mut self, client: u32) {
        if let Ok(peer) = find(&mut self.peers, client) {
            peer.connection.end(Reason::Closed.into());
        }
    }

    /// Notes that the game has come to writing packets, whether or not there is anyone to write them for.
    pub fn note_write(&self, now: f64) {
        if self.is_idle(now) {
            self.paused_write_at.store(now.to_bits(), Relaxed);
        }
    }

    /// A pause has no tick to sweep in. The time is that of a write or of a call for a tick, since by then the game has
    /// read its socket.
    pub(super) fn sweep_without_ticks(&mut self) {
        let asked_at = self.attended_at.filter(|_| self.world.clock.is_paused());
        let now = self.paused_write_at().max(asked_at.unwrap_or(f64::NEG_INFINITY));
        if now > self.swept_at {
            self.sweep(now);
        }
    }

    /// Forgets the visitors and the clients that have gone, or must.
    pub(super) fn sweep(&mut self, now: f64) {
        self.lobby.forget_before(now - self.settings.timeout_s);
        let (manifest, tick) = (self.world.manifest.clone(), self.ticker.tick);
        let max_loading_s = self.settings.max_loading_s;
        // Where ticks are slow or stopped, the silence after a goodbye may outlast the time-out.
        self.drop_clients(now, (Reason::Closed, ""), |peer| {
            peer.has_left(&manifest, tick) || (!peer.connection.is_open() && peer.has_timed_out(now, max_loading_s))
        });
        self.drop_clients(now, (Reason::Backlog, NO_MEMORY), |peer| peer.is_out_of_memory);
        self.drop_clients(now, (Reason::Backlog, ""), |peer| peer.missed_a_message);
        self.drop_clients(now, (Reason::TimedOut, ""), |peer| peer.has_timed_out(now, max_loading_s));
        self.swept_at = now;
    }

    fn drop_clients(&mut self, now: f64, (reason, text): (Reason, &str), should_go: impl Fn(&mut Peer) -> bool) {
        let goes = |(&client, peer): (&u32, &mut _)| should_go(unlocked(peer)).then_some(client);
        let mut first = 0;
        while let Some(client) = self.peers.range_mut(first..).find_map(goes) {
            self.send_away(now, client, Goodbye::explained(reason, text));
            first = client;
        }
    }
}
