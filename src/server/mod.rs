//! The authority over a replicated world. This file has its tick; `entities` has what the game does to the world,
//! `clients` their packets and inputs, `admission` their joining and leaving, and `messages` their messages and events.

mod admission;
mod aliases;
mod audiences;
mod births;
mod chronicle;
mod claims;
mod clients;
mod coast;
mod drawn;
mod drawn_error;
mod entities;
mod eyes;
mod family;
mod forwarder;
mod interest;
mod journal;
mod levels;
mod lives;
mod loading;
mod message_rate;
mod messages;
mod octree;
mod outlooks;
mod parcels;
mod parents;
mod pasts;
mod peer;
mod players;
mod rationing;
mod recording;
mod rewind;
mod riders;
mod scheduler;
mod sender;
mod settings;
mod shares;
mod slot;
#[cfg(test)]
mod tests;
mod time_scale;
mod verdicts;
mod view;
mod world;

pub use eyes::Sphere;
pub use recording::ClipSettings;
pub use settings::ServerSettings;

use crate::connection::handshake::Terms;
use crate::connection::lobby::Lobby;
use crate::error::Result;
use crate::event::EventQueue;
use crate::input::queue::MissingInput;
use crate::manifest::Manifest;
use crate::time::ticker::{Schedule, Ticker};
use crate::time::{LocalTime, check_time};
use crate::typed_messages::MessageCoder;
use drawn::Redrawer;
use eyes::Spectator;
use pasts::Pasts;
use peer::{Peers, unlocked};
use recording::Recordings;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use world::World;

/// A game that has not asked for a tick for this long, beyond two ticks, has paused.
const IDLE_S: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct ServerStats {
    pub tick: i64,
    pub entities: usize,
    pub clients: usize,
    pub dropped_ticks: u64,
    pub dropped_events: u64,
    pub refused_packets: u64,
    pub time_scale: f64,
    pub positionless_types: usize,
}

pub struct Server {
    settings: ServerSettings,
    world: World,
    pasts: Pasts,
    redrawer: Redrawer,
    ticker: Ticker,
    time: LocalTime,
    /// As the game has set it. The world's clock follows at the next call for a tick.
    time_scale: f64,
    /// When the game last asked for a tick, or the first datagram came; and when the latest did.
    attended_at: Option<f64>,
    received_at: f64,
    /// The bits of the time at which it last asked for a packet during a pause. Those calls share the server.
    paused_write_at: AtomicU64,
    swept_at: f64,
    /// A snapshot has become due in this run of ticks.
    snapshot_is_due: bool,
    peers: Peers,
    spectators: Vec<Spectator>,
    lobby: Lobby,
    events: EventQueue,
    message_coder: MessageCoder,
    recordings: Recordings,
    /// The level that the game began last, which newcomers load too.
    level: Option<u32>,
    /// The client whose message is looked for first, so that none can crowd out the others.
    next_speaker: u32,
    /// Some client has been given a view, so the game expects distance to hide things.
    has_had_view: bool,
    refused_packets: u64,
    /// Working room: states of any type.
    room: Vec<u8>,
    rewound: Vec<u8>,
    rewind_rooms: rewind::Rooms,
}

impl Server {
    pub fn new(manifest: Arc<Manifest>, mut settings: ServerSettings) -> Result<Self> {
        settings.inputs.tick_rate = manifest.settings.tick_rate;
        settings.check(&manifest)?;
        let terms = Terms {
            max_message_bytes: settings.max_message_bytes as u32,
            rewinds: manifest.keeps_any_history(),
            forwards_inputs: manifest.forwards_inputs(),
            is_compact: settings.compact_snapshots,
            waits: settings.inputs.missing == MissingInput::Wait,
            ..Terms::default()
        };
        Ok(Self {
            settings,
            redrawer: Redrawer::new(&manifest)?,
            pasts: Pasts::new(&manifest, settings.inputs.max_rewind_s)?,
            ticker: Ticker::new(
                settings.first_tick,
                manifest.settings.tick_rate,
                manifest.ticks(settings.max_catch_up_s),
            ),
            time: LocalTime::default(),
            time_scale: 1.0,
            attended_at: None,
            received_at: f64::NEG_INFINITY,
            paused_write_at: f64::NEG_INFINITY.to_bits().into(),
            swept_at: f64::NEG_INFINITY,
            snapshot_is_due: false,
            peers: BTreeMap::new(),
            spectators: Vec::new(),
            lobby: Lobby::new(2 * settings.max_clients + 64, terms),
            events: EventQueue::new(4 * settings.max_clients + 64),
            message_coder: MessageCoder::new(&manifest),
            recordings: Recordings::default(),
            level: None,
            next_speaker: 0,
            has_had_view: false,
            refused_packets: 0,
            room: manifest.room_for_state(),
            rewound: manifest.room_for_state(),
            rewind_rooms: rewind::Rooms::new(&manifest),
            world: World::new(manifest, settings.max_entities, settings.first_tick),
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.world.manifest
    }

    pub fn settings(&self) -> &ServerSettings {
        &self.settings
    }

    pub fn stats(&self) -> ServerStats {
        ServerStats {
            tick: self.ticker.tick,
            entities: self.world.len(),
            clients: self.peers.len(),
            dropped_ticks: self.ticker.dropped,
            dropped_events: self.events.dropped,
            refused_packets: self.refused_packets,
            time_scale: self.time_scale,
            positionless_types: self.positionless_types().count(),
        }
    }

    pub fn schedule(&mut self, now: f64) -> Schedule {
        self.ticker.schedule(now, self.world.clock)
    }

    /// When the next tick is due, and never before `now`. There is none in a pause, or before the first.
    pub fn next_tick_time(&self, now: f64) -> Result<Option<f64>> {
        check_time("now", now)?;
        if self.time_scale != self.world.clock.scale() {
            return Ok(Some(now));
        }
        Ok(self.ticker.wait_s(now, self.world.clock).map(|wait_s| now + wait_s.max(0.0)))
    }

    /// Whether the game has paused, or stopped asking for ticks.
    pub fn is_idle(&self, now: f64) -> bool {
        let (clock, tick_s) = (self.world.clock, self.manifest().tick_s());
        clock.is_paused() || self.attended_at.is_some_and(|then| now - then > IDLE_S + 2.0 * tick_s / clock.scale())
    }

    fn paused_write_at(&self) -> f64 {
        f64::from_bits(self.paused_write_at.load(Relaxed))
    }

    /// Ends the tick that is running, and starts the next if it is due.
    pub fn next_tick(&mut self, now: f64) -> Result<Option<i64>> {
        self.time.elapsed(now)?;
        self.time.set(now);
        self.attended_at = Some(now);
        let ended = self.ticker.is_running.then_some(self.ticker.tick);
        if ended.is_some() {
            self.end_tick(self.world.clock.at(now))?;
        }
        self.follow_time_scale(now);
        let has_begun = self.ticker.start_next(now, self.world.clock);
        ended.into_iter().for_each(|tick| self.record_tick(tick, has_begun));
        if has_begun {
            self.begin_tick(now);
            return Ok(Some(self.ticker.tick));
        }
        // When ticks run in a burst, the snapshot is of the last, so the history needs that one too.
        if std::mem::take(&mut self.snapshot_is_due) {
            self.pasts.note_riders(&self.world)?;
            self.pasts.record(&self.world, self.ticker.tick, &mut self.room)?;
        }
        Ok(None)
    }

    fn begin_tick(&mut self, now: f64) {
        self.record_sights();
        self.sweep(now);
        let (world, pasts) = (&mut self.world, &mut self.pasts);
        for peer in self.peers.values_mut().map(unlocked) {
            let set = |world: &mut World, entity: u32, state: &[u8], jumps: bool| {
                let (id, entity_type) = (world.entities[entity as usize].id, world.type_of(entity).index);
                let is_set =
                    world.set_states(entity_type, std::iter::once((id, state)), pasts.note_moves(entity_type)).is_ok();
                // An owner whose parent has gone, or cannot be had, would otherwise never find out.
                let is_overruled = !is_set && world.type_of(entity).schema.parent().is_some();
                if (is_set && jumps) || is_overruled {
                    world.mark_teleport(entity);
                    pasts.note_jump(world, entity);
                }
                is_set
            };
            peer.claims.apply(world, &mut peer.view, self.ticker.tick, &mut self.room, set);
        }
    }

    fn end_tick(&mut self, game_time: f64) -> Result {
        let tick = self.ticker.tick;
        self.ticker.is_running = false;
        self.world.end_tick(!self.peers.is_empty());
        let is_snapshot = tick % self.manifest().send_interval == 0;
        self.snapshot_is_due |= is_snapshot;
        let has_riders = self.manifest().types.iter().any(|each| each.keep_history && each.schema.parent().is_some());
        let riders_noted = if has_riders { self.pasts.note_riders(&self.world) } else { Ok(()) };
        for peer in self.peers.values_mut().map(unlocked) {
            peer.end_tick(game_time, &self.world, tick, self.settings.inputs.max_rewind_s)?;
        }
        self.world
            .outlooks
            .renew(tick, self.peers.iter_mut().map(|(&client, peer)| (client, unlocked(peer).players.queues())));
        riders_noted?;
        let stepped = self.peers.values_mut().flat_map(|peer| unlocked(peer).stepped(&self.world));
        self.pasts.record_stepped(&self.world, tick, stepped, &mut self.room)?;
        validate!(self.world);
        if is_snapshot { self.pasts.record(&self.world, tick, &mut self.room) } else { Ok(()) }
    }
}
