//! One end of a connection, and its life: the handshake, the time-out and the goodbye.

use super::flow::budget::{Budget, BudgetConfig, check_byte_rate};
use super::flow::path_mtu::PathMtu;
use super::frame::{NO_SESSION, Side};
use super::goodbye::{GOODBYE_PACKETS, Goodbye, Reason};
use super::greeter::Greeter;
use super::handshake::{Digest, Hello, Revision, Terms, Welcome};
use super::header::PlaybackStatus;
use super::messages::{MAX_BACKLOG, MAX_MESSAGE_BYTES, MessageLimits, Messages};
use super::receive_window::ReceiveWindow;
use super::send_window::SendWindow;
use super::traffic::Traffic;
use crate::error::{Result, in_range};
use crate::wire::bits::BitReader;

const MAX_TIMEOUT_S: f64 = 300.0;
/// A longer wait for a welcome says more about a stall than about the link.
const MAX_FIRST_ROUND_TRIP_S: f64 = 1.0;

/// A server keeps nothing but an offer in its `Lobby` for the first two, so its end begins as `Connected`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// The client is saying hello.
    Greeting,
    /// The server has answered, and has yet to send data.
    Welcomed,
    Connected,
    Ended(Reason),
}

#[derive(Clone, Copy)]
pub struct ConnectionConfig {
    pub mtu: usize,
    pub tick_s: f64,
    pub timeout_s: f64,
    pub max_messages: usize,
    /// The longest message that fits one datagram, and the longest that this end takes.
    pub datagram_message_bytes: usize,
    pub max_message_bytes: usize,
    pub budget: BudgetConfig,
}

impl ConnectionConfig {
    pub fn check(&self) -> Result {
        in_range("timeout_s", self.timeout_s, 0.1, MAX_TIMEOUT_S)?;
        in_range("max_messages", self.max_messages, 1, MAX_BACKLOG)?;
        in_range("max_message_bytes", self.max_message_bytes, 0, MAX_MESSAGE_BYTES)?;
        check_byte_rate(self.budget.ceiling).map(drop)
    }

    /// The limits on messages to and from a peer with these terms.
    fn message_limits(&self, side: Side, peer: Terms) -> MessageLimits {
        let datagram_bytes = self.datagram_message_bytes;
        MessageLimits {
            is_postmarked: side == Side::Server,
            backlog: self.max_messages,
            datagram_bytes,
            incoming_bytes: self.max_message_bytes.max(datagram_bytes),
            outgoing_bytes: (peer.max_message_bytes as usize).clamp(datagram_bytes, MAX_MESSAGE_BYTES),
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct LinkStats {
    /// It is 0 until the handshake has settled it.
    pub revision: u32,
    pub round_trip_s: f64,
    /// The recent share of packets that were lost: of the other end's, and of this one's.
    pub loss_in: f64,
    pub loss_out: f64,
    pub budget_bytes_per_second: f64,
    pub queue_delay_s: f64,
    pub path_mtu: usize,
    pub peer_max_message_bytes: usize,
    pub packets_sent: u64,
    pub bytes_sent: u64,
    pub packets_received: u64,
    pub bytes_received: u64,
    /// What those bytes carried.
    pub traffic_sent: Traffic,
    pub traffic_received: Traffic,
    /// Packets that were older than one already taken, or repeats.
    pub late_packets: u64,
    pub waiting_messages: u64,
    pub dropped_messages: u64,
}

pub struct Connection {
    pub(super) side: Side,
    config: ConnectionConfig,
    pub(super) state: State,
    pub(super) session: u32,
    pub(super) peer_terms: Terms,
    greeter: Greeter,
    /// Why it ended, and how many more times this end is to say so.
    goodbye: Option<Goodbye>,
    goodbyes_owed: u8,
    /// When the other end was last heard, or this one first looked.
    pub(super) heard_at: Option<f64>,

    pub(super) sent: SendWindow,
    pub(super) budget: Budget,
    pub(super) path: PathMtu,
    pub(super) status_sent_at: f64,
    /// When the server last acknowledged, and whether the client has since asked it to.
    pub(super) ack_sent_at: f64,
    pub(super) is_ack_wanted: bool,

    pub(super) received: ReceiveWindow,
    /// The tick in the last packet that was accepted.
    pub(super) peer_tick: i64,
    /// The newest of the server's packets that was no part of a snapshot.
    pub(super) newest_outside_snapshots: i64,
    /// When an acknowledgement last brought news, and the other end's clock in that, in milliseconds.
    pub(super) acked_at: Option<f64>,
    pub(super) peer_clock_ms: i64,
    pub(super) round_trip_s: Option<f64>,
    pub(super) peer_playback: PlaybackStatus,
    pub(super) stats: LinkStats,
    pub(super) messages: Messages,
}

impl Connection {
    fn new(side: Side, config: ConnectionConfig, state: State, session: u32, peer_terms: Terms) -> Self {
        // A client cannot measure the way to a server of revision 1, which acknowledges nothing.
        let is_blind = side == Side::Client && peer_terms.revision == Revision::First;
        Self {
            side,
            config,
            state,
            session,
            peer_terms,
            greeter: Greeter::default(),
            goodbye: None,
            goodbyes_owed: 0,
            heard_at: None,
            sent: SendWindow::new(),
            budget: Budget::new(BudgetConfig { is_fixed: config.budget.is_fixed || is_blind, ..config.budget }),
            path: PathMtu::new(config.mtu),
            status_sent_at: f64::NEG_INFINITY,
            ack_sent_at: f64::NEG_INFINITY,
            is_ack_wanted: false,
            received: ReceiveWindow::new(),
            peer_tick: 0,
            newest_outside_snapshots: i64::MIN,
            acked_at: None,
            peer_clock_ms: 0,
            round_trip_s: None,
            peer_playback: PlaybackStatus::default(),
            stats: LinkStats::default(),
            messages: Messages::new(peer_terms.revision, config.message_limits(side, peer_terms)),
        }
    }

    /// A client's end, which begins by offering these terms.
    pub fn client(config: ConnectionConfig, terms: Terms) -> Self {
        Self {
            greeter: Greeter::new(terms),
            ..Self::new(Side::Client, config, State::Greeting, NO_SESSION, Terms::default())
        }
    }

    /// A server's end, for a client that has taken up the session that its hello was offered.
    pub fn server(config: ConnectionConfig, now: f64, session: u32, hello: &Hello) -> Self {
        let connection = Self::new(Side::Server, config, State::Connected, session, hello.terms);
        Self { greeter: Greeter::answered(hello.nonce), heard_at: Some(now), ..connection }
    }

    pub fn state(&self) -> State {
        self.state
    }

    pub fn session(&self) -> u32 {
        self.session
    }

    pub fn nonce(&self) -> Option<u32> {
        self.greeter.nonce()
    }

    pub fn config(&self) -> &ConnectionConfig {
        &self.config
    }

    pub fn peer_terms(&self) -> Terms {
        self.peer_terms
    }

    pub fn revision(&self) -> Revision {
        self.peer_terms.revision
    }

    pub fn heard_at(&self) -> Option<f64> {
        self.heard_at
    }

    /// The tick of the other end's latest packet.
    pub fn peer_tick(&self) -> i64 {
        self.peer_tick
    }

    /// What the client last said of its playback.
    pub fn peer_playback(&self) -> PlaybackStatus {
        self.peer_playback
    }

    pub fn round_trip_s(&self) -> Option<f64> {
        self.round_trip_s
    }

    /// Whether the other end is known to have had any packet of this one's.
    pub fn has_been_heard(&self) -> bool {
        self.acked_at.is_some()
    }

    /// Which of this end's packets arrived.
    pub fn window(&self) -> &SendWindow {
        &self.sent
    }

    /// Which of the other end's packets arrived.
    pub fn arrivals(&self) -> &ReceiveWindow {
        &self.received
    }

    /// The largest datagram that is believed to get through.
    pub fn path_mtu(&self) -> usize {
        self.path.size()
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn budget_mut(&mut self) -> &mut Budget {
        &mut self.budget
    }

    pub fn messages(&self) -> &Messages {
        &self.messages
    }

    pub fn messages_mut(&mut self) -> &mut Messages {
        &mut self.messages
    }

    pub fn stats(&self) -> LinkStats {
        LinkStats {
            revision: if self.session == NO_SESSION { 0 } else { self.revision() as u32 },
            round_trip_s: self.round_trip_s.unwrap_or_default(),
            loss_in: self.received.loss(),
            budget_bytes_per_second: self.budget.rate(),
            queue_delay_s: self.budget.queue_delay_s(),
            path_mtu: self.path.size(),
            peer_max_message_bytes: self.messages.peer_limit(),
            waiting_messages: self.messages.waiting() as u64,
            dropped_messages: self.messages.dropped(),
            ..self.stats
        }
    }

    /// Whether packets of data may be sent.
    pub fn is_open(&self) -> bool {
        matches!(self.state, State::Welcomed | State::Connected)
    }

    /// Why the connection ended, once it has.
    pub fn goodbye(&self) -> Option<&Goodbye> {
        self.goodbye.as_ref()
    }

    /// The first reason stands.
    pub fn end(&mut self, mut goodbye: Goodbye) {
        // A game that puts nothing in its hello may be older than the refusing of hellos.
        if goodbye.reason == Reason::Refused && !self.greeter.has_game_bytes() {
            goodbye.reason = Reason::Closed;
        }
        self.state = State::Ended(self.goodbye.get_or_insert(goodbye).reason);
    }

    /// Ends the connection, and has the other end told.
    pub fn close(&mut self, goodbye: Goodbye) {
        if self.is_open() {
            self.goodbyes_owed = GOODBYE_PACKETS;
        }
        self.end(goodbye);
    }

    /// Whether the other end has been silent for too long. The first call starts the wait.
    pub fn has_timed_out(&mut self, now: f64) -> bool {
        now - *self.heard_at.get_or_insert(now) > self.config.timeout_s
    }

    /// Has a client's hellos carry the game's own bytes.
    pub fn set_hello(&mut self, bytes: &[u8], digest: &Digest) -> Result {
        self.greeter.set_game_bytes(bytes, Hello::room(self.config.mtu, digest).unwrap_or(0))
    }

    /// When a client's next hello or goodbye is due, if there is to be one.
    pub fn control_due(&self) -> Option<f64> {
        match self.state {
            State::Greeting | State::Welcomed => Some(self.greeter.due()),
            _ => (self.goodbyes_owed > 0).then_some(f64::NEG_INFINITY),
        }
    }

    /// Writes a client's hello or goodbye, if one is due.
    pub fn write_control(&mut self, now: f64, digest: &Digest, buffer: &mut [u8]) -> Result<Option<usize>> {
        match (self.state, &self.goodbye) {
            (State::Greeting | State::Welcomed, _) => self.greeter.write(now, self.session, digest, buffer),
            (_, Some(goodbye)) if self.goodbyes_owed > 0 => {
                self.goodbyes_owed -= 1;
                Ok(Some(goodbye.write(buffer, self.side, self.session)))
            }
            _ => Ok(None),
        }
    }

    /// Takes the server's answer to a hello, and gives it if it begins a session. A refusal ends the connection.
    pub fn take_welcome(&mut self, now: f64, digest: &Digest, mut reader: BitReader) -> Result<Option<Welcome>> {
        let (welcome, agreement) = Welcome::read(&mut reader, digest)?;
        // The last place can be taken between the welcome and the client's first packet, and a session can be lost.
        let is_awaited = matches!(self.state, State::Greeting | State::Welcomed);
        let is_news = is_awaited && (welcome.session == NO_SESSION || welcome.session != self.session);
        let Some(waited_s) = self.greeter.round_trip_of(now, &welcome).filter(|_| is_news) else { return Ok(None) };
        agreement.inspect_err(|_| self.end(Reason::Mismatch.into()))?;
        if welcome.session == NO_SESSION {
            self.end(Reason::ServerFull.into());
            bail!(Limit, "the server is full");
        }
        let terms = if self.greeter.revision() == Revision::Second { welcome.terms } else { Terms::default() };
        let (round_trip_s, mut greeter) = (waited_s.min(MAX_FIRST_ROUND_TRIP_S), std::mem::take(&mut self.greeter));
        greeter.note_welcome(now, round_trip_s, terms.revision);
        // A server that only ever welcomes must not keep the client waiting for good.
        let heard_at = if self.state == State::Greeting { Some(now) } else { self.heard_at };
        *self = Self {
            greeter,
            heard_at,
            peer_tick: welcome.tick,
            round_trip_s: Some(round_trip_s),
            stats: self.stats,
            ..Self::new(self.side, self.config, State::Welcomed, welcome.session, terms)
        };
        Ok(Some(welcome))
    }
}
