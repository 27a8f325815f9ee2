//! The server's packets and inputs, and each client's settings and figures.

use super::Server;
use super::peer::{PeerStats, find, unlocked};
use super::sender::Moment;
use crate::connection::Reason;
use crate::connection::flow::budget::check_byte_rate;
use crate::connection::frame::{Frame, NO_SESSION, PacketKind, Side};
use crate::connection::handshake::Hello;
use crate::connection::lobby::Request;
use crate::error::{ErrorKind, Outcome, Result};
use crate::input::queue::take::Taken;
use crate::manifest::check_client;
use crate::memory::has_headroom;
use crate::time::check_time;
use std::sync::{Mutex, Weak};

impl Server {
    pub fn peer_stats(&mut self, client: u32) -> Result<PeerStats> {
        find(&mut self.peers, client).map(|peer| peer.stats(&self.world.manifest))
    }

    pub fn field_bytes(&mut self, client: u32, entity_type: usize, field: Option<usize>) -> Result<f64> {
        let (usage, manifest) = (find(&mut self.peers, client)?.sender.usage(), &self.world.manifest);
        usage.bytes(&manifest.format, manifest.entity_type(entity_type)?.index, field)
    }

    pub fn set_bytes_per_second(&mut self, client: u32, bytes_per_second: f64) -> Result {
        let bytes_per_second = check_byte_rate(bytes_per_second)?;
        find(&mut self.peers, client).map(|peer| peer.connection.budget_mut().set_ceiling(bytes_per_second))
    }

    pub fn set_send_rate(&mut self, client: u32, send_rate: f64) -> Result {
        let interval = self.manifest().interval_for("send_rate", send_rate)?;
        find(&mut self.peers, client).map(|peer| peer.sender.set_interval(interval))
    }

    /// Treats the client of this session as a player in the server's process, for as long as `presence` lives.
    pub fn make_local(&mut self, client: u32, session: u32, presence: Weak<()>) {
        if let Some(peer) =
            self.peers.get_mut(&client).map(unlocked).filter(|peer| peer.connection.session() == session)
        {
            peer.make_local(presence);
        }
    }

    pub fn clients(&self) -> impl ExactSizeIterator<Item = u32> {
        self.peers.keys().copied()
    }

    pub fn has_client(&self, client: u32) -> bool {
        self.peers.contains_key(&client)
    }

    pub fn receive(&mut self, now: f64, client: u32, bytes: &[u8]) -> Result<Outcome> {
        check_time("now", now)?;
        check_client("client", client)?;
        self.attended_at.get_or_insert(now);
        self.received_at = now;
        let outcome = self.take_datagram(now, client, bytes);
        self.refused_packets += u64::from(outcome.is_err());
        outcome.map_err(|error| error.within(format_args!("client {client}")))
    }

    fn take_datagram(&mut self, now: f64, client: u32, bytes: &[u8]) -> Result<Outcome> {
        let frame = Frame::new(bytes, Side::Client)?;
        ensure!(self.has_client(client) || has_headroom(), OutOfMemory, "could not allocate room for a newcomer");
        if let Err(error) = frame.check_version() {
            // Any answer of ours shows the peer our version.
            if error.kind() == ErrorKind::VersionMismatch {
                self.lobby.refuse(now, client, Request { hello: Hello::default(), bytes: bytes.len() });
            }
            return Err(error);
        }
        let (kind, reader) = frame.open()?;
        if kind == PacketKind::Handshake {
            frame.check_session(NO_SESSION)?;
            return self.take_hello(now, client, reader, bytes.len()).map(|()| Outcome::Done);
        }
        // Offers to late repeats of its hello linger, and a connected client's packets are not tried against them all.
        let session = self.peers.get_mut(&client).map(|peer| unlocked(peer).connection.session());
        let is_connected =
            self.lobby.offers(client).next().is_some() && session.is_some_and(|session| frame.belongs_to(session));
        let offer = self.lobby.offers(client).find(|offer| !is_connected && frame.belongs_to(offer.session));
        let (manifest, tick) = (&*self.world.manifest, self.ticker.tick);
        match (kind, offer, self.peers.get_mut(&client).map(unlocked)) {
            (PacketKind::Goodbye, Some(offer), _) => self.lobby.close(client, offer.session),
            (_, Some(offer), _) if offer.is_refused => self.lobby.explain_refusal(now, client, offer.session),
            (_, Some(offer), _) => self.admit(now, client, offer, reader, bytes.len())?,
            (_, None, None) => {
                if kind == PacketKind::Data {
                    self.lobby.repeat_goodbye(client, &frame);
                }
                bail!(Disconnected, "it is not connected, and the packet is not a hello")
            }
            (_, None, Some(peer)) => {
                let Some(outcome) = peer.connection.check_frame(&frame, kind, &reader)? else {
                    return peer.attempt(&self.world, |peer| {
                        let packet = peer.parse(reader, manifest, tick, &mut self.room)?;
                        peer.receive(now, packet, bytes.len(), &self.world, &mut self.room)
                    });
                };
                if outcome == Outcome::Done && peer.has_left(manifest, tick) {
                    self.remove(client, Reason::Closed.into());
                }
                return Ok(outcome);
            }
        }
        Ok(Outcome::Done)
    }

    fn moment(&self, now: f64) -> Moment {
        Moment { now, tick: self.ticker.tick, is_idle: self.is_idle(now), time_scale: self.world.clock.scale() }
    }

    /// The next datagram for a client, if there is one. Calls for different clients may overlap.
    pub fn write_packet(&self, now: f64, client: u32, buffer: &mut [u8]) -> Result<Option<usize>> {
        check_time("now", now)?;
        let buffer = self.manifest().datagram_room(buffer)?;
        let Ok(peer) = self.peers.get(&client).map(Mutex::try_lock).transpose() else {
            bail!(Busy, "another thread is writing a packet for client {client}");
        };
        let answer = self.lobby.write(client, &self.manifest().digest, self.ticker.tick, buffer)?;
        self.note_write(now);
        Ok(answer.or_else(|| peer?.write(self.moment(now), &self.world, buffer)))
    }

    /// When a datagram that is waiting for a client is due, if one is. It is never before `now`.
    pub fn next_packet_time(&mut self, now: f64, client: u32) -> Result<Option<f64>> {
        check_time("now", now)?;
        let at = self.moment(now);
        let paced = self.peers.get_mut(&client).and_then(|peer| unlocked(peer).next_due(at, &self.world.manifest));
        Ok(self.lobby.owes_packet(client).then_some(now).or(paced).map(|due| due.max(now)))
    }

    /// A client's next input for the tick that is running.
    pub fn take_input(&mut self, client: u32) -> Result<Option<Taken<'_>>> {
        let now = self.running_tick_time()?;
        let peer = find(&mut self.peers, client)?;
        peer.players.take(now, self.ticker.tick, &self.world, &peer.view)
    }

    /// The input of one of a client's players that goes with that.
    pub fn player_input(&mut self, client: u32, player: usize) -> Result<Option<Taken<'_>>> {
        self.running_tick_time()?;
        find(&mut self.peers, client)?.players.input(self.ticker.tick, player)
    }

    /// A player's next shot for the tick that is running.
    pub fn take_shot(&mut self, client: u32, player: usize) -> Result<Option<Taken<'_>>> {
        self.running_tick_time()?;
        let peer = find(&mut self.peers, client)?;
        peer.players.take_shot(self.ticker.tick, player, &self.world, &peer.view)
    }

    /// In the game's time, which is what inputs are paced by.
    fn running_tick_time(&self) -> Result<f64> {
        match self.time.latest() {
            Some(now) if self.ticker.is_running => Ok(self.world.clock.at(now)),
            _ => bail!(InvalidState, "no tick is running: take inputs after nr_server_next_tick has given NR_OK"),
        }
    }
}
