//! A session from its start to its stop: the library's objects, and the frame that ties them to the scene tree.

mod character;
mod client;
mod client_events;
mod clips;
mod clock;
mod copies;
mod entities;
mod entity;
mod levels;
mod messages;
mod monitors;
mod multiplayer;
mod network;
mod playback;
mod prediction;
mod queries;
mod reader;
mod recorder;
mod replica;
mod riding;
mod server;
mod settings;

pub use entity::Entity;
pub use network::{Conditions, Way};
pub use playback::Playback;
pub use reader::Source;

use crate::declare::{Game, all_synchronizers, synchronizers_of};
use crate::error::{Result, reported};
use crate::ffi::{Figures, Owned, c, filled};
use crate::nodes::input::NetreckonInput;
use crate::nodes::session::{NetreckonSession, ProcessCallback, check_has_session};
use crate::nodes::synchronizer::Mode;
use crate::script::ByName;
use clock::Clock;
use entities::Entities;
use godot::classes::Engine;
use godot::prelude::*;
use monitors::Monitors;
use network::{End, HOST, Network};
use reader::Reader;
use recorder::Recorder;
use settings::{make_client, make_server};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Server,
    Host,
    Client,
}

/// What a script may find itself called from.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Between,
    /// A server's tick, or a client's first step of one.
    Stepping,
    Replaying,
}

type Postponed = Box<dyn FnOnce(&Run)>;

pub struct Run {
    session: Gd<NetreckonSession>,
    root: Gd<Node>,
    game: Game,
    /// It comes before the server and the client, so that it is dropped first.
    network: Network,
    server: Option<Owned<c::Server>>,
    client: Option<Owned<c::Client>>,
    end: End,
    playback: Option<Playback>,
    recorder: Recorder,
    keeps_clips: bool,
    is_idle: bool,
    clock: Clock,
    entities: Entities,
    /// The instance that steps are given, which is not the player's own.
    step_input: Option<Gd<NetreckonInput>>,
    level: levels::Level,
    /// A client's signals that wait for the frame's drawing.
    postponed: RefCell<Vec<Postponed>>,
    /// The placed nodes that a client is sent and does not have, each with its type and the time to say so.
    unmatched: RefCell<BTreeMap<u32, (u32, f64)>>,
    peers: RefCell<BTreeSet<u32>>,
    me: Cell<u32>,
    tick: Cell<i64>,
    phase: Cell<Phase>,
    /// The client whose message is being emitted.
    sender: Cell<u32>,
    /// A physics step has passed whose tick an idle host has yet to run.
    is_tick_due: Cell<bool>,
    /// Whether a view has been set, and whether the game has been warned of a parent that is not at the origin.
    has_views: Cell<bool>,
    has_warned_of_origin: Cell<bool>,
    is_stopped: Cell<bool>,
    last_fault: RefCell<String>,
    monitors: Monitors,
}

impl Run {
    pub fn new(session: &Gd<NetreckonSession>, part: Part, way: Way) -> Result<Rc<Self>> {
        ensure!(!session.bind().is_running(), ERR_ALREADY_IN_USE, "the session is running: stop it first");
        ensure!(session.is_inside_tree(), ERR_UNCONFIGURED, "the session must be in the scene tree");
        let Some(root) = session.bind().root() else {
            bail!(ERR_UNCONFIGURED, "the session's root_path leads nowhere")
        };
        let reader = if let Way::Recording(source) = &way { Some(Reader::open(source)?) } else { None };
        let game = Game::new(session, &root, reader.is_some())?;
        let input = session.bind().input.clone();
        let step_input = input.map(|input| input.duplicate_resource());

        let settings = session.bind();
        let server = (part != Part::Client).then(|| make_server(&game, &settings)).transpose()?;
        let client =
            (part != Part::Server).then(|| make_client(&game, &settings, part, reader.as_ref())).transpose()?;
        let as_client = || End::Client(client.as_ref().map(Owned::get).unwrap_or_default());
        let end = server.as_ref().map_or_else(as_client, |server| End::Server(server.get()));
        let network = Network::open(way, end, &session.clone().upcast(), &settings.bind_address, game.mtu)?;
        network.simulate(settings.conditions)?;
        let playback = reader.zip(client.as_ref()).map(|(reader, client)| Playback::new(reader, client.get()));
        let is_idle = client.is_some() && settings.process_callback == ProcessCallback::Idle;
        Ok(Rc::new(Self {
            session: session.clone(),
            root,
            clock: Clock::new(game.tick_rate, is_idle),
            game,
            network,
            server,
            client,
            end,
            playback,
            recorder: Recorder::default(),
            keeps_clips: settings.keep_for_clips > 0.0,
            is_idle,
            entities: Entities::default(),
            step_input,
            level: Default::default(),
            postponed: RefCell::default(),
            unmatched: RefCell::default(),
            peers: RefCell::default(),
            me: c::NO_CLIENT.into(),
            tick: 0.into(),
            phase: Phase::Between.into(),
            sender: c::NO_CLIENT.into(),
            is_tick_due: false.into(),
            has_views: false.into(),
            has_warned_of_origin: false.into(),
            is_stopped: false.into(),
            last_fault: RefCell::default(),
            monitors: Monitors::default(),
        }))
    }

    /// The part of the start that may run scripts, and so comes once the session has this run.
    pub fn begin(self: &Rc<Self>) {
        match &self.playback {
            Some(playback) => reported(self.begin_playback(playback)),
            None => self.monitors.add(self),
        }
        if self.is_host() {
            self.me.set(HOST);
        }
        for synchronizer in synchronizers_of(&self.session, &self.root) {
            if synchronizer.is_instance_valid() && synchronizer.bind().entity.is_none() {
                reported(self.adopt(&synchronizer));
            }
        }
        let top = std::iter::successors(Some(self.root.clone()), |node| node.get_parent()).last();
        top.iter().flat_map(all_synchronizers).for_each(|node| check_has_session(&node.upcast()));
    }

    /// A session that is leaving the tree tells no script, since those may be half gone.
    pub fn stop(&self, tells_scripts: bool) {
        self.is_stopped.set(true);
        self.monitors.remove();
        reported(self.stop_recording());
        reported(self.network.close(self.clock.now()));
        for entity in self.entities.all() {
            entity.replica.undraw(&entity);
            if entity.is_live.get() && tells_scripts {
                entity.tell_despawned(false);
            }
            self.entities.discard(&entity);
        }
        self.level.free();
    }

    pub fn physics_frame(self: &Rc<Self>) {
        if !self.is_idle {
            self.clock.count_step();
            return self.excuse(self.frame());
        }
        if let Ok(server) = self.server() {
            self.undraw();
            // A slow frame has several physics steps, and each must be sent as it was.
            if self.is_tick_due.replace(true) {
                self.excuse(self.run_ticks(server));
            }
        }
        self.clock.count_step();
    }

    pub fn drawn_frame(self: &Rc<Self>) {
        self.clock.count_frame();
        // A tween moves a carrier after the tick, and its riders must be drawn with it.
        if self.is_host() && !self.is_idle {
            self.entities
                .all()
                .iter()
                .filter(|entity| entity.kind.parent.is_some())
                .for_each(|rider| _ = rider.follow_carrier());
        }
        if self.is_idle {
            self.is_tick_due.set(false);
            self.excuse(self.frame());
        }
    }

    fn frame(self: &Rc<Self>) -> Result {
        let now = self.clock.now();
        self.network.receive(now)?;
        match (self.server.as_ref().map(Owned::get), self.client.as_ref().map(Owned::get)) {
            (Some(server), None) => self.run_ticks(server)?,
            (Some(server), Some(client)) => self.host_frame(server, client, now)?,
            (None, client) => match &self.playback {
                Some(playback) => self.playback_frame(playback, now)?,
                None => self.client_frame(client.unwrap_or_default(), now)?,
            },
        }
        self.network.send(now)?;
        self.write_recording();
        let engine = Engine::singleton();
        let is_in_step =
            engine.get_time_scale() == 1.0 && f64::from(engine.get_physics_ticks_per_second()) == self.game.tick_rate;
        ensure!(
            is_in_step,
            ERR_UNCONFIGURED,
            "Engine.time_scale must stay 1, and physics_ticks_per_second as it was, while a session runs"
        );
        Ok(())
    }

    /// A fault in one frame tends to come in each, so it is reported when it is new.
    fn excuse(&self, result: Result) {
        if let Err(error) = result
            && self.last_fault.replace(error.message.clone()) != error.message
        {
            error.report();
        }
    }

    fn tell(&self, signal: &str, arguments: &[Variant]) {
        if !self.is_stopped.get() {
            self.session.tell(signal, arguments);
        }
    }

    /// Gives a step the input that is in `bytes`, or null in a game that has none.
    fn input_from(&self, bytes: &[u8]) -> Variant {
        if let Some((kind, input)) = self.game.input.as_ref().zip(self.step_input.as_ref()) {
            kind.fill(input, bytes, self);
        }
        self.step_input.to_variant()
    }

    fn neutral_input(&self) -> Vec<u8> {
        self.game.input.as_ref().map(|input| input.neutral()).unwrap_or_default()
    }

    fn check_authority(&self) -> Result {
        let has_authority = self.server.is_some() || self.phase.get() != Phase::Between;
        ensure!(has_authority, ERR_UNAUTHORIZED, "it is for the server, or for a client's _net_step");
        Ok(())
    }

    /// Whether a remote player moves the node, and the server only passes that on.
    fn is_claimed(&self, entity: &Entity) -> bool {
        self.would_claim(entity, entity.owner.get())
    }

    fn would_claim(&self, entity: &Entity, owner: u32) -> bool {
        let is_remote = !matches!(owner, c::NO_CLIENT | HOST);
        entity.kind.owner_mode == Mode::Authoritative && is_remote && !self.is_playing()
    }

    /// A rigid body is simulated on one end, and follows its states on the others.
    fn note_owner(&self, entity: &Entity) {
        if entity.kind.is_rigid {
            let is_simulated = if self.is_claimed(entity) { self.is_mine(entity) } else { self.server.is_some() };
            entity.replica.freeze(&entity.root, !is_simulated);
        }
    }

    fn is_host(&self) -> bool {
        self.server.is_some() && self.client.is_some()
    }

    pub fn server(&self) -> Result<c::Server> {
        self.server.as_ref().map(Owned::get).ok_or_else(|| error!(ERR_UNAUTHORIZED, "only the server can do that"))
    }

    pub fn is_idle(&self) -> bool {
        self.is_idle
    }

    pub fn is_mine(&self, entity: &Entity) -> bool {
        entity.owner.get() == self.me.get() && self.me.get() != c::NO_CLIENT
    }

    pub fn is_paused(&self) -> bool {
        let time_scale = match self.end {
            End::Server(server) => filled(|stats| c::server_get_stats(server, stats)).map(|stats| stats.time_scale),
            End::Client(client) => filled(|stats| c::client_get_stats(client, stats)).map(|stats| stats.time_scale),
        };
        time_scale.is_ok_and(|scale| scale == 0.0)
    }

    pub fn is_stopped(&self) -> bool {
        self.is_stopped.get()
    }

    pub fn is_replaying(&self) -> bool {
        self.phase.get() == Phase::Replaying
    }

    pub fn me(&self) -> u32 {
        self.me.get()
    }

    pub fn peers(&self) -> BTreeSet<u32> {
        self.peers.borrow().clone()
    }

    pub fn sender(&self) -> u32 {
        self.sender.get()
    }

    pub fn tick(&self) -> i64 {
        self.tick.get()
    }

    pub fn tick_s(&self) -> f64 {
        1.0 / self.game.tick_rate
    }

    pub fn port(&self) -> u32 {
        self.network.port()
    }

    pub fn simulate_link(&self, conditions: Conditions) -> Result {
        self.network.simulate(conditions)
    }

    pub fn teleport(&self, entity: &Entity) -> Result {
        match self.end {
            End::Client(client) if self.phase.get() != Phase::Between => {
                _ = c::client_mark_teleport(client, entity.id.get())?
            }
            // Its own code moves it between steps, and the next step takes the jump.
            End::Client(_) if self.is_claimed(entity) && self.is_mine(entity) => entity.has_teleported.set(true),
            _ => {
                self.check_authority()?;
                entity.has_teleported.set(true);
                // A frozen rigid body would otherwise put its node back for one more step.
                entity.place_collider();
            }
        }
        entity.land();
        Ok(())
    }

    pub fn despawn(&self, entity: &Entity) -> Result {
        self.check_authority()?;
        match self.end {
            End::Server(server) => {
                entity.root.invoke("queue_free", &[]);
                // A tick finishes its steps first, and finds the node gone at its end.
                if self.phase.get() == Phase::Between {
                    self.despawn_on_server(server, entity);
                }
            }
            End::Client(_) => entity.replica.is_despawning.set(entity.kind.predict_spawns),
        }
        Ok(())
    }

    pub fn stats(&self, client: u32) -> Result<VarDictionary> {
        Ok(match (self.end, client) {
            (End::Server(server), c::NO_CLIENT) => filled(|stats| c::server_get_stats(server, stats))?.to_dictionary(),
            (End::Server(server), _) => {
                filled(|stats| c::server_get_connection_stats(server, client, stats))?.to_dictionary()
            }
            (End::Client(client), _) => filled(|stats| c::client_get_stats(client, stats))?.to_dictionary(),
        })
    }
}

/// Takes the next event from either end, with its bytes.
fn next_event(
    mtu: usize,
    next: impl Fn(&mut c::Event, &mut [u8]) -> Result<i32>,
) -> Result<Option<(c::Event, Vec<u8>)>> {
    let (mut event, mut bytes) = (c::Event::default(), vec![0; mtu]);
    let status = match next(&mut event, &mut bytes) {
        Err(_) if event.length as usize > bytes.len() => {
            bytes.resize(event.length as usize, 0);
            next(&mut event, &mut bytes)?
        }
        status => status?,
    };
    bytes.truncate(event.length as usize);
    Ok((status == c::OK).then_some((event, bytes)))
}
