//! What the server keeps for one client, and how that client's packets come in.

use super::claims::Claims;
use super::drawn::Drawing;
use super::interest::{Interest, Relevancy};
use super::loading::Loading;
use super::message_rate::MessageRate;
use super::players::{Blocks, Players};
use super::rewind::{Viewpoint, Watcher};
use super::sender::{Moment, Recipient, SnapshotSender};
use super::settings::ServerSettings;
use super::slot::SlotPhase;
use super::view::View;
use super::world::World;
use crate::connection::handshake::{Hello, Revision};
use crate::connection::header::{Header, PlaybackStatus};
use crate::connection::lobby::{Offer, STRAGGLERS_S};
use crate::connection::messages::{CheckedMessages, Hold};
use crate::connection::receive::Admission;
use crate::connection::traffic::Traffic;
use crate::connection::{Connection, LinkStats, Reason};
use crate::error::{Outcome, Result};
use crate::input::queue::QueueStats;
use crate::input::sight::Sight;
use crate::manifest::Manifest;
use crate::memory::{self, Grow};
use crate::rewind::transform::MAX_DEPTH;
use crate::schema::Scope;
use crate::snapshot::claim::{self, Claim};
use crate::snapshot::{Mode, Place, lateness, level};
use crate::wire::bits::BitReader;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError, Weak};

/// The furthest ahead that a client's message or state is held for.
const MAX_HOLD_S: f64 = 1.0;

/// Each is locked only so that packets for different clients can be written at once.
pub type Peers = BTreeMap<u32, Mutex<Peer>>;

/// A panic under the lock poisons the whole server's handle, so the lock's own poison says nothing more.
pub fn unlocked(peer: &mut Mutex<Peer>) -> &mut Peer {
    peer.get_mut().unwrap_or_else(PoisonError::into_inner)
}

pub fn find(peers: &mut Peers, client: u32) -> Result<&mut Peer> {
    match peers.get_mut(&client) {
        Some(peer) => Ok(unlocked(peer)),
        None => bail!(NotFound, "client {client} is not connected"),
    }
}

#[derive(Clone, Copy)]
pub struct PeerStats {
    pub link: LinkStats,
    pub inputs: QueueStats,
    pub local_players: usize,
    pub playback: PlaybackStatus,
    pub visible_entities: usize,
    pub shut_out_entities: usize,
    pub deferred_updates: u64,
    pub refused_states: u64,
    pub send_rate: f64,
    pub is_loading: bool,
    pub withheld_inputs: u64,
}

pub struct Peer {
    pub connection: Connection,
    pub view: View,
    pub claims: Claims,
    pub sender: SnapshotSender,
    pub loading: Loading,
    pub players: Players,
    pub message_rate: MessageRate,
    /// The tick that had run when it began, or became ready for a level. The game hears of it in the next, and only then can limit its view.
    began_at: i64,
    admitted_at: f64,
    /// The first packet with the present time scale, if that has changed since the client joined.
    scale_told_from: i64,
    /// The tick at which the client left. It is kept for a while, until the game has taken its last messages.
    left_at: Option<i64>,
    /// The game has taken the event that it connected.
    pub is_announced: bool,
    /// A reliable message to everyone found no room, so nothing more may be sent.
    pub missed_a_message: bool,
    /// What is kept for it could not grow, and has been given up, so nothing more may be sent.
    pub is_out_of_memory: bool,
    /// Lives as long as the player's Client, if that is in the server's process.
    local_player: Option<Weak<()>>,
}

/// A client's data packet that is known to decode.
pub struct ClientPacket<'a> {
    header: Header,
    /// The change of level that it says that the client is ready for, and the server's tick when it came.
    ready_for: Option<(u32, i64)>,
    inputs: Option<Blocks<'a>>,
    claims: BitReader<'a>,
    /// What it says of late packets, and the packet and tick that this counts from.
    lateness: Option<(BitReader<'a>, (i64, i64))>,
    messages: CheckedMessages<'a>,
    traffic: Traffic,
}

impl Peer {
    pub fn new(
        world: &World,
        settings: &ServerSettings,
        now: f64,
        client: u32,
        offer: Offer,
        tick: i64,
    ) -> Result<Self> {
        let manifest = &*world.manifest;
        let connection = Connection::server(settings.connection(manifest), now, offer.session, &offer.request.hello);
        let (count, revision) = (1 + usize::from(connection.peer_terms().guests), connection.revision());
        let players = Players::new(manifest, settings.inputs, count, revision, (world.clock.at(now), tick))?;
        Ok(Self {
            view: View::new(world, Interest::new(client, settings.view_hysteresis), connection.revision()),
            claims: Claims::default(),
            sender: SnapshotSender::new(manifest, &connection, settings.compact_snapshots),
            loading: Loading::default(),
            message_rate: MessageRate::new(settings.max_message_rate, now),
            connection,
            players,
            began_at: tick,
            admitted_at: now,
            scale_told_from: i64::MIN,
            left_at: None,
            is_announced: false,
            missed_a_message: false,
            is_out_of_memory: false,
            local_player: None,
        })
    }

    pub fn stats(&self, manifest: &Manifest) -> PeerStats {
        let dropped_shots = self.players.queues().iter().map(|queue| queue.stats().dropped_shots).sum();
        PeerStats {
            link: self.connection.stats(),
            inputs: QueueStats { dropped_shots, ..self.players.first().stats() },
            local_players: self.players.queues().len(),
            playback: self.connection.peer_playback(),
            visible_entities: self.view.len(),
            shut_out_entities: self.view.shut_out,
            deferred_updates: self.sender.deferred(),
            refused_states: self.claims.refused,
            is_loading: self.loading.notice().is_some(),
            withheld_inputs: self.sender.withheld_inputs(),
            send_rate: manifest.settings.tick_rate / self.sender.send_interval(&self.connection, manifest) as f64,
        }
    }

    /// Whether this connection is the answer to a hello. It is if the client only doubts it because nothing has come
    /// yet. With `spares_game`, so is a late repeat, which the game would otherwise be asked about again.
    pub fn has_answered(&self, now: f64, hello: &Hello, spares_game: bool) -> bool {
        let is_impatient = hello.silent_session == self.connection.session() && !self.connection.has_been_heard();
        let is_straggler = self.connection.nonce() == Some(hello.nonce) && now - self.admitted_at < STRAGGLERS_S;
        self.connection.is_open() && (is_impatient || (is_straggler && spares_game))
    }

    /// Such a player gets every tick, has no budget, and cannot time out.
    pub fn is_local(&self) -> bool {
        self.local_player.is_some()
    }

    pub fn make_local(&mut self, presence: Weak<()>) {
        self.local_player.get_or_insert(presence);
        self.sender.make_local();
    }

    /// A client that is loading may be silent, but may not take for ever, however much it says.
    pub fn has_timed_out(&mut self, now: f64, max_loading_s: f64) -> bool {
        let is_overdue = self.loading.is_overdue(now, max_loading_s);
        is_overdue.unwrap_or_else(|| self.connection.has_timed_out(now)) && !self.is_local()
    }

    /// Forgets every entity and closes the view until the client is ready, if it is one that loads levels.
    pub fn begin_level(&mut self, world: &World, level: u32, max_loading_s: f64) {
        if !self.connection.peer_terms().loads_levels {
            return self.loading.skip();
        }
        // The old world has nothing left to catch up with, and what waited for it would hold up its channel.
        self.connection.messages_mut().release(world.tick, world.tick);
        let count = self.connection.messages().count();
        let messages = if count.tick == world.tick { count.in_tick } else { 0 };
        let place = Place { messages, awaits: Some(count.next_serial), ..Place::at(world.tick) };
        self.loading.begin(level, place, max_loading_s);
        self.close_view(world);
    }

    fn close_view(&mut self, world: &World) {
        self.view.restart(world, self.connection.messages().count());
        self.view.interest.is_closed = true;
        self.view.interest.forget_all();
        self.claims.forget_all();
    }

    /// Does work that may need memory. If it runs short, the view is freed at once, and the client is dropped at the next tick.
    pub fn attempt<T>(&mut self, world: &World, work: impl FnOnce(&mut Self) -> T) -> T {
        let (result, is_short) = memory::attempt(|| work(self));
        if is_short {
            self.is_out_of_memory = true;
            self.close_view(world);
            self.sender.forget_view(&world.manifest);
        }
        result
    }

    /// Opens the view. What spawned meanwhile comes into it, as it does for a client that has just joined.
    fn finish_loading(&mut self, world: &World, tick: i64) {
        self.view.restart(world, self.connection.messages().count());
        (self.view.interest.is_closed, self.began_at) = (false, tick);
    }

    /// Whether the client has gone, and the game has taken its events or has had the time to.
    pub fn has_left(&mut self, manifest: &Manifest, tick: i64) -> bool {
        if self.local_player.as_ref().is_some_and(|player| player.strong_count() == 0) {
            self.connection.end(Reason::Closed.into());
        }
        if self.connection.is_open() {
            return false;
        }
        let is_heard_out = self.is_announced && self.connection.messages().peek().is_none();
        is_heard_out || tick > *self.left_at.get_or_insert(tick) + 1 + manifest.ticks(MAX_HOLD_S)
    }

    pub fn note_change_of_scale(&mut self) {
        self.scale_told_from = self.connection.window().last_sent() + 1;
        self.players.first_mut().restart_clock_watch();
    }

    /// Whether the client's clock is known to run at the server's speed. Until it is, what it gains is not held against it.
    fn follows_scale(&self, world: &World) -> bool {
        let can_follow = self.connection.revision() == Revision::Second || world.clock.scale() == 1.0;
        can_follow && self.connection.window().base() >= self.scale_told_from
    }

    /// Notes a spawn that the client may have predicted, as the doing of the input or shot that was last taken.
    pub fn note_spawn(&mut self, world: &World, entity: u32) {
        self.view.ledger.note_spawn(self.players.answered_tick(world.tick), world.type_of(entity).index, entity);
    }

    pub fn note_despawn(&mut self, world: &World, entity: u32) {
        self.attempt(world, |peer| peer.view.note_despawn(world, entity));
        self.claims.forget(entity);
    }

    fn drawing(&self, manifest: &Manifest) -> Drawing {
        Drawing::new(
            self.connection.peer_terms(),
            self.sender.send_interval(&self.connection, manifest),
            self.sender.phase,
        )
    }

    /// The frame that the player saw when it made the input that was last taken.
    pub fn viewpoint(&mut self, world: &World) -> Viewpoint<'_> {
        let now = world.tick as f64;
        let watcher = match self.connection.revision() {
            _ if self.is_local() => Watcher::Host,
            Revision::Second if self.players.sight().is_some() => Watcher::Remote(self.drawing(&world.manifest)),
            _ => Watcher::Released,
        };
        self.view.sent.settle(self.connection.window());
        Viewpoint {
            sight: self.players.sight().unwrap_or(Sight { playback: now, predicted: now, present: now, earliest: now }),
            watcher,
            view: &mut self.view,
        }
    }

    /// The entities whose every tick a query of this client's may need.
    pub fn stepped<'a>(&'a mut self, world: &'a World) -> impl Iterator<Item = u32> + 'a {
        if self.is_local() {
            // A host draws this tick's newcomers too, which have no slots yet.
            self.view.stepped.clear();
            self.view.interest.survey_unrelated(world, |Relevancy { entity, .. }| {
                // Without the memory, the host's shots find the entity where the snapshots had it.
                if self.view.stepped.grow(MAX_DEPTH + 1) {
                    self.view.stepped.extend(world.family.ancestors(entity).chain([entity]));
                }
            });
        }
        let is_wanted = |&entity: &u32| {
            world.type_of(entity).keep_history || world.entities[entity as usize].owner == self.view.interest.client
        };
        self.view.stepped.iter().copied().filter(is_wanted)
    }

    /// The tick of the input that was last taken, if the server waits for this client's inputs.
    pub fn awaited_input_tick(&self, tick: i64) -> Option<i64> {
        let report = self.players.first().report(tick);
        report.input_tick.filter(|_| report.waits)
    }

    /// The queue must keep step even if the game does not want this client's inputs.
    pub fn end_tick(&mut self, now: f64, world: &World, tick: i64, max_rewind_s: f64) -> Result {
        let manifest = &*world.manifest;
        if !self.players.has_taken(tick) {
            self.players.take(now, tick, world, &self.view)?;
        }
        let view = self.players.sight().map_or(i64::MIN, |sight| sight.playback.floor() as i64);
        self.view.sent.retention =
            self.drawing(manifest).retention(manifest, view, tick - manifest.ticks(max_rewind_s));
        Ok(())
    }

    /// Checks a whole data packet. `room` fits any state.
    pub fn parse<'a>(
        &mut self,
        mut reader: BitReader<'a>,
        manifest: &Manifest,
        tick: i64,
        room: &mut [u8],
    ) -> Result<ClientPacket<'a>> {
        // The client counts in the ticks of its inputs, which fall behind ours by those that it has forfeited.
        let behind = self.players.first().stats().forfeited_ticks as i64;
        let (mut header, ()) = self.connection.read_header(&mut reader, tick - behind, |_, _| Ok(()))?;
        let ready_for = if self.connection.peer_terms().loads_levels { level::read_ready(&mut reader)? } else { None };
        let has_lateness = self.connection.revision() == Revision::Second && manifest.keeps_any_history();
        let lateness =
            has_lateness.then(|| (reader.clone(), (header.ack.map_or(0, |ack| ack.arrivals.newest), header.tick)));
        lateness.iter().try_for_each(|&(_, origin)| lateness::read_all(&mut reader, origin, drop))?;
        header.tick += behind;
        let inputs_at = reader.position();
        let inputs = if reader.flag()? { Some(self.players.parse(&mut reader)?) } else { None };
        let claims = reader.clone();
        claim::read_all(&mut reader, &manifest.format, self.connection.revision(), room, |_, _| {})?;
        let (claims_at, messages_at) = (claims.position(), reader.position());
        let messages = self.connection.messages_mut().check(&mut reader, header.tick)?;
        let traffic =
            Traffic::of_packet(claims_at - inputs_at, messages_at - claims_at, reader.position() - messages_at);
        reader.expect_end()?;
        Ok(ClientPacket {
            header,
            ready_for: ready_for.map(|change| (change, tick)),
            inputs,
            claims,
            lateness,
            messages,
            traffic,
        })
    }

    /// Takes in a packet that came in a datagram of `length` bytes.
    pub fn receive(
        &mut self,
        now: f64,
        mut packet: ClientPacket,
        length: usize,
        world: &World,
        room: &mut [u8],
    ) -> Result<Outcome> {
        let (header, manifest) = (packet.header, &*world.manifest);
        let latest_tick = world.tick + manifest.ticks(MAX_HOLD_S);
        let hold = Hold { offset: self.players.first().stats().forfeited_ticks as i64, latest_tick };
        match self.connection.screen(&header)? {
            Admission::Whole => {}
            Admission::MessagesOnly { is_acknowledged } => {
                return self.connection.accept_overtaken(now, &header, is_acknowledged, packet.messages, hold);
            }
            Admission::Dropped(outcome) => return Ok(outcome),
        }
        if let Some((mut reader, origin)) = packet.lateness {
            lateness::read_all(&mut reader, origin, |frame| {
                self.view.sent.note_late(frame, self.connection.window().base())
            })?;
        }
        if let Some(round_trip_s) = self.connection.accept(now, &header, length, packet.traffic) {
            self.players.set_round_trip(world.clock.allow_for(round_trip_s))?;
        }
        if let Some(inputs) = packet.inputs {
            if !self.follows_scale(world) {
                self.players.first_mut().restart_clock_watch();
            }
            self.players.commit(world.clock.at(now), inputs);
        }
        let mut stored = Ok(());
        claim::read_all(&mut packet.claims, &manifest.format, self.connection.revision(), room, |claim, state| {
            match self.entity_for(claim, world) {
                Some(entity) if stored.is_ok() => {
                    let schema = &world.type_of(entity).schema;
                    schema.translate(state, Scope::Owner, |reference| self.view.for_server(world, reference));
                    stored = self.claims.add(world, entity, claim, header.tick.min(latest_tick), state)
                }
                _ => self.claims.refused += 1,
            }
        })?;
        self.connection.take_messages(now, &header, packet.messages, hold)?;
        if let Some((_, tick)) = packet.ready_for.filter(|&(change, _)| self.loading.finish(change)) {
            self.finish_loading(world, tick);
        }
        stored.map(|()| Outcome::Done)
    }

    /// The entity that a claim is for, if the client had authority over it then and still has.
    fn entity_for(&self, claim: Claim, world: &World) -> Option<u32> {
        let slot = self.view.slots.get(claim.slot).filter(|slot| slot.phase == SlotPhase::Live)?;
        let (entity, granted, interest) = (&world.entities[slot.entity as usize], slot.identity, &self.view.interest);
        let is_current = (granted.epoch, granted.entity_type, granted.teleports)
            == (claim.epoch, claim.entity_type, slot.teleports_in_view(entity));
        let has_authority = [granted.mode, interest.mode(world, slot.entity)] == [Mode::Authoritative; 2];
        (is_current && has_authority).then_some(slot.entity)
    }

    fn is_served(&self) -> bool {
        self.connection.is_open() && !self.missed_a_message && !self.is_out_of_memory
    }

    /// When the next packet is due, unless that waits for another tick.
    pub fn next_due(&mut self, at: Moment, manifest: &Manifest) -> Option<f64> {
        self.sender.next_due(&self.connection, at, at.tick > self.began_at, manifest).filter(|_| self.is_served())
    }

    /// Gives the next packet, if one is due. `buffer` has the MTU's length.
    pub fn write(&mut self, at: Moment, world: &World, buffer: &mut [u8]) -> Option<usize> {
        self.is_served().then_some(())?;
        let length = self.attempt(world, |Self { connection, view, players, sender, loading, began_at, .. }| {
            let mut recipient = Recipient { connection, view, players, level: loading.notice() };
            sender.write(&mut recipient, at, at.tick > *began_at, world, buffer)
        });
        length.filter(|_| self.is_served())
    }
}
