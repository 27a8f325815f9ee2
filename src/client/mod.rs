//! A player's view of a replicated world. This file has its frame; `downlink` and `uplink` have its packets,
//! `messages` its messages and events, and `drawing` its states to draw.

mod agenda;
mod arrival;
mod cadence;
mod downlink;
mod drawing;
mod game_time;
mod input_delay;
mod layer;
mod levels;
mod listeners;
mod loading;
mod messages;
mod payloads;
mod predicted_lives;
mod prediction;
mod recording;
mod riders;
mod rivals;
mod scene;
mod settings;
mod sources;
mod stats;
mod step_inputs;
mod surroundings;
mod switcher;
mod tap;
#[cfg(test)]
mod tests;
mod transition;
mod uplink;
mod viewer;
mod watch;

pub use riders::Space;
pub use settings::ClientSettings;
pub use viewer::{SharedRecording, lock};

use crate::connection::messages::Envelope;
use crate::connection::{Connection, Goodbye, Reason, State};
use crate::error::{Result, in_range};
use crate::event::{Event, EventKind};
use crate::input::guests::GuestSenders;
use crate::input::sender::{InputSender, SenderConfig};
use crate::input::sight::{Seen, within_its_tick};
use crate::manifest::Manifest;
use crate::replicas::Replicas;
use crate::rollback::StepRequest;
use crate::rollback::correction::CorrectionLog;
use crate::snapshot::lateness::{LateFrame, MAX_LATE_FRAMES};
use crate::snapshot::{Identity, NO_CLIENT, RecordReader};
use crate::time::LocalTime;
use crate::time::ticker::Schedule;
use crate::time::timeline::{Timeline, TimelineConfig, steer};
use crate::typed_messages::MessageCoder;
use cadence::Cadence;
use game_time::GameTime;
use input_delay::InputDelay;
use layer::Moments;
use loading::Loading;
use prediction::Prediction;
use riders::Riders;
use rivals::Rivals;
use scene::Scene;
use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use tap::Recording;
use viewer::Viewer;
use watch::Watch;

/// How much dead reckoning may slow while it follows a shorter round trip.
const MOST_RECKONING_SLOWING: f64 = 0.05;
/// It counts no more of a queue than this in the round trip. One on the way up does not make snapshots any older.
const MOST_RECKONED_QUEUE_S: f64 = 0.1;
/// If it finds itself further ahead than this, it goes back at once.
const MOST_RECKONING_EXCESS_S: f64 = 0.25;

pub struct Client {
    manifest: Arc<Manifest>,
    connection: Connection,
    /// What the game has sent before it was connected. Each welcome begins a session afresh, and so is given them all.
    early_messages: Vec<(Envelope, Vec<u8>)>,
    /// What the server's game calls this client.
    id: u32,
    /// The state that the game has had an event for.
    announced: State,
    /// The events that it has begun and that it has ended, until the game takes them.
    state_events: [Option<Event>; 2],
    /// What the game is told if the connection times out.
    silence: Goodbye,
    /// Set for a player in the server's process, who runs on the server's clock.
    host: Option<Schedule>,
    host_datagram: Vec<u8>,
    /// How that server finds out that this client has been destroyed.
    presence: Arc<()>,
    frame_time: LocalTime,
    game_time: GameTime,
    cadence: Cadence,
    input_sender: InputSender,
    guests: GuestSenders,
    input_delay: InputDelay,
    rivals: Rivals,
    records: RecordReader,
    replicas: Replicas,
    timeline: Timeline,
    prediction: Prediction,
    scene: Scene,
    riders: Riders,
    message_coder: MessageCoder,
    /// It fits any state, in a game that has parents or predicted spawns.
    room: Vec<u8>,
    /// The game is dealing with a message, which was its last event.
    is_hearing_message: bool,
    loading: Loading,
    watch: Watch,
    recording: Recording,
    /// Set for a client that plays a recording. Its connection then never begins.
    viewer: Option<Box<Viewer>>,
    /// The moment being drawn, and how far dead reckoning runs ahead of the newest snapshots.
    playback: Option<f64>,
    trip_s: Option<f64>,
    /// The moment at which dead-reckoned entities are being drawn.
    drawn_present: Option<f64>,
    /// `kinds_in_the_present` as that frame began.
    drawn_kinds: [bool; 2],
    /// The server has measured the round trip, which until then is the welcome's.
    is_round_trip_measured: bool,
    /// The server's latest packet said that it is running no ticks.
    is_server_idle: bool,
    /// Every spawn and despawn up to these ticks is here: of those that the server has sent, and of all.
    complete_through: i64,
    settled_through: i64,
    /// The frames that packets came too late for, which the server is not known to have heard of.
    late_frames: VecDeque<LateFrame>,
    /// The frame that the scene is at, and one that it has yet to move on to.
    played: Option<Moments>,
    unplayed: Option<Moments>,
    /// The states of the entities that are not plainly interpolated have been worked out for this frame.
    are_switched_drawn: bool,
    refused_packets: u64,
    dropped_samples: u64,
}

impl Client {
    pub fn new(manifest: Arc<Manifest>, settings: ClientSettings) -> Result<Self> {
        let ClientSettings { ease_s, min_delay_s, max_delay_s, max_extrapolation_s, max_reckoning_s, .. } = settings;
        let config = settings.connection(&manifest);
        config.check()?;
        let guests = settings.guests(&manifest)?;
        in_range("send_rate", settings.send_rate, 1.0, 240.0)?;
        in_range("ease_s", ease_s, 0.0, 60.0)?;
        in_range("max_reckoning_s", max_reckoning_s, 0.0, 60.0)?;
        let (tick_rate, terms) = (manifest.settings.tick_rate, settings.terms(&manifest)?);
        let send_rate = 1.0 / (settings.snapshot_interval(&manifest)? as f64 / tick_rate);
        let input_sender = InputSender::new(manifest.input.clone(), SenderConfig { tick_rate, ..settings.inputs })?;
        let kept_ticks = manifest.ticks(settings.inputs.max_ahead_s).max(2);
        let self_test_ticks = in_range("self_test_ticks", settings.self_test_ticks.into(), 0, kept_ticks)?;
        ensure!(
            self_test_ticks == 0 || settings.max_corrections > 0,
            InvalidArgument,
            "self_test_ticks needs max_corrections, to log what it finds"
        );
        let room =
            if manifest.has_parents || manifest.predicts_spawns { manifest.room_for_state() } else { Vec::new() };
        Ok(Self {
            connection: Connection::client(config, terms),
            early_messages: Vec::new(),
            id: NO_CLIENT,
            announced: State::Greeting,
            state_events: [None, None],
            silence: Reason::TimedOut.into(),
            complete_through: i64::MIN,
            settled_through: i64::MIN,
            late_frames: VecDeque::with_capacity(MAX_LATE_FRAMES),
            played: None,
            watch: Watch::new(&manifest),
            recording: Recording::default(),
            viewer: None,
            host: None,
            host_datagram: Vec::new(),
            presence: Arc::new(()),
            frame_time: LocalTime::default(),
            game_time: GameTime::new(),
            cadence: Cadence::new(tick_rate, settings.send_rate),
            input_sender,
            guests,
            input_delay: InputDelay::new(),
            rivals: Rivals::new(&manifest, kept_ticks),
            timeline: Timeline::new(TimelineConfig {
                min_delay_s,
                max_delay_s,
                max_extrapolation_s,
                ..TimelineConfig::new(tick_rate, send_rate)
            })?,
            records: RecordReader::new(&manifest.format),
            replicas: Replicas::default(),
            prediction: Prediction::new(
                kept_ticks,
                self_test_ticks,
                manifest.tick_s(),
                ease_s,
                CorrectionLog::new(settings.max_corrections)?,
            ),
            scene: Scene::new(&manifest, settings.scene())?,
            riders: Riders::new(ease_s, &room),
            message_coder: MessageCoder::new(&manifest),
            room,
            is_hearing_message: false,
            loading: Loading::new(settings.loads_levels),
            playback: None,
            trip_s: None,
            drawn_present: None,
            drawn_kinds: [false; 2],
            unplayed: None,
            are_switched_drawn: false,
            is_round_trip_measured: false,
            is_server_idle: false,
            refused_packets: 0,
            dropped_samples: 0,
            manifest,
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn state(&self) -> State {
        if self.is_viewing() { State::Connected } else { self.connection.state() }
    }

    fn is_connected(&self) -> bool {
        self.state() == State::Connected
    }

    /// Tells the game if the connection has begun or ended since it was last told.
    fn announce_state(&mut self) {
        let (state, tick) = (self.state(), self.connection.peer_tick());
        let is_connecting = matches!(state, State::Greeting | State::Welcomed);
        if !is_connecting && std::mem::replace(&mut self.announced, state) != state {
            let goodbye = self.connection.goodbye().cloned();
            let kind = goodbye.map_or(EventKind::Connected, |goodbye| EventKind::Disconnected(Box::new(goodbye)));
            self.early_messages = Vec::new();
            self.state_events[usize::from(state != State::Connected)] = Some(Event { kind, client: self.id, tick });
        }
    }

    pub fn set_hello(&mut self, bytes: &[u8]) -> Result {
        self.check_is_live()?;
        self.connection.set_hello(bytes, &self.manifest.digest)
    }

    pub fn disconnect(&mut self, goodbye: Goodbye) {
        if self.is_viewing() {
            return;
        }
        self.connection.close(goodbye);
        self.announce_state();
    }

    /// Ends the connection for a cause that the transport has found. The server is not told.
    pub fn abandon(&mut self, goodbye: Goodbye) {
        self.connection.end(goodbye);
        self.announce_state();
    }

    /// Adds words to the event that tells of the end, unless it has some.
    pub fn explain_end(&mut self, text: &str) {
        if let Some(Event { kind: EventKind::Disconnected(goodbye), .. }) = &mut self.state_events[1]
            && goodbye.text.is_empty()
        {
            **goodbye = Goodbye::explained(goodbye.reason, text);
        }
    }

    /// Sets the words for a time-out, should one come.
    pub fn explain_silence(&mut self, text: &str) {
        self.silence = Goodbye::explained(Reason::TimedOut, text);
    }

    pub fn check_timeout(&mut self, now: f64) {
        let loading_s = self.loading_limit_s().unwrap_or(0.0);
        let is_excused = self.connection.heard_at().is_some_and(|heard_at| now - heard_at <= loading_s);
        if self.connection.has_timed_out(now) && !is_excused && self.host.is_none() {
            self.abandon(self.silence.clone());
        }
    }

    /// Puts a player in the server's process on that server's clock.
    pub fn follow_host(&mut self, now: f64, schedule: Schedule) {
        self.follow_time_scale(now, schedule.clock.scale());
        self.host = Some(schedule);
        self.cadence.send_every_tick();
        self.prediction.expect_whole_snapshots();
    }

    fn follow_time_scale(&mut self, now: f64, scale: f64) {
        if self.game_time.set_scale(now.max(self.frame_time.latest().unwrap_or(now)), scale) {
            self.input_sender.set_time_scale(scale, 2.0 * self.one_way_s());
        }
    }

    /// What such a server knows the player by: its session, and a token that lives as long as the client.
    pub fn credentials(&self) -> (u32, Weak<()>) {
        (self.connection.session(), Arc::downgrade(&self.presence))
    }

    /// Lends `work` a buffer that is kept from call to call, so that a host's frame allocates nothing.
    pub fn with_datagram<T>(&mut self, length: usize, work: impl FnOnce(&mut Self, &mut [u8]) -> T) -> T {
        let mut datagram = std::mem::take(&mut self.host_datagram);
        datagram.resize(length, 0);
        let result = work(self, &mut datagram);
        self.host_datagram = datagram;
        result
    }

    /// Begins a frame, with the player's input as it is now.
    pub fn advance(&mut self, now: f64, input: &[u8]) -> Result {
        if self.is_viewing() {
            return self.advance_viewer(now);
        }
        let real_ticks = self.frame_time.elapsed(now)? * self.manifest.settings.tick_rate;
        self.manifest.input.iter().try_for_each(|schema| schema.check("input", input))?;
        self.play();
        self.record_steps();
        self.is_hearing_message = false;
        let (last_frame, last_sample) = (self.predicted_clock().unwrap_or_default(), self.input_sender.clock());
        // The input answers the frame that is on the screen, which is the last one.
        let seen = self.seen();
        let is_running = self.connection.is_open();
        let (time, elapsed_s) = self.game_time.begin_frame(now);
        // What the player does in a pause is for a menu, and must not be saved up for the next tick.
        let is_frozen = self.game_time.clock().is_paused() && elapsed_s == 0.0 && self.input_sender.clock().is_some();
        let moments = match self.host.map(|schedule| schedule.at(now).moment()) {
            Some(clock) if is_running => {
                if !is_frozen {
                    self.input_sender.sample_at(time, clock, input, seen)?;
                }
                Some((clock - 1.0, clock - 1.0))
            }
            _ => {
                if is_running && !is_frozen {
                    // The server may block to load, and the player's body comes as soon as it runs again.
                    self.input_sender.keep_close(self.loading_limit_s().map(|_| 2.0 * self.one_way_s()));
                    self.input_sender.sample(time, input, seen)?;
                }
                if self.loading.is_between_levels() || self.game_time.has_just_woken() {
                    self.timeline.allow_skip();
                }
                self.timeline.advance(time)?.zip(self.present(elapsed_s))
            }
        };
        if is_running && !is_frozen {
            self.guests.follow(time, &self.input_sender, seen);
        }
        self.guests.end_frame();
        self.steer_input_delay(last_sample);
        let moments = moments.map(|(moment, present)| {
            (self.game_time.playback(moment, self.playback, real_ticks, self.connection.peer_tick()), present)
        });
        self.frame_time.set(now);
        self.check_timeout(now);
        self.prediction.begin_frame(last_frame, elapsed_s);
        self.playback = moments.map(|(playback, _)| playback);
        self.drawn_present = moments.map(|(_, present)| present);
        self.unplayed = moments.map(|(playback, present)| Moments { playback, present, elapsed_s });
        // A host's snapshot of this very frame is still to come.
        if self.host.is_none() {
            self.play();
        }
        self.record_view();
        (self.drawn_kinds, self.are_switched_drawn) = (self.kinds_in_the_present(), false);
        Ok(())
    }

    /// The moments of the frame that was last begun.
    fn seen(&self) -> Seen {
        // What the frame began with may have gone since, and what has come since may have been drawn.
        let [has_bodies, has_reckoned] = [0, 1].map(|kind| self.drawn_kinds[kind] || self.kinds_in_the_present()[kind]);
        let clock = self.predicted_clock().filter(|_| has_bodies);
        Seen {
            playback: self.playback.map_or(self.connection.peer_tick() as f64, within_its_tick),
            predicted: clock.map(|clock| clock.moment() - 1.0),
            present: self.drawn_present.filter(|_| has_reckoned),
        }
    }

    /// Whether any entity is predicted, and whether any is dead-reckoned.
    fn kinds_in_the_present(&self) -> [bool; 2] {
        [self.prediction.has_bodies(), self.scene.layers.iter().any(|layer| layer.reckoned.count() > 0)]
    }

    fn one_way_s(&self) -> f64 {
        self.connection.round_trip_s().unwrap_or_default() / 2.0
    }

    /// Where the server's clock is now: one trip beyond the snapshots that are arriving.
    fn present(&mut self, elapsed_s: f64) -> Option<f64> {
        let most_s = (self.connection.budget().least_round_trip_s() + MOST_RECKONED_QUEUE_S) / 2.0;
        let (arriving, measured_s) =
            (self.timeline.present()?, self.game_time.clock().allow_for(self.one_way_s().min(most_s)));
        self.trip_s.take_if(|trip_s| *trip_s > measured_s + MOST_RECKONING_EXCESS_S);
        let trip_s = self.trip_s.get_or_insert(measured_s);
        *trip_s += steer(measured_s - *trip_s, elapsed_s, MOST_RECKONING_SLOWING);
        Some(arriving + *trip_s * self.manifest.settings.tick_rate)
    }

    fn play(&mut self) {
        if let Some(moments) = self.unplayed.take() {
            self.scene.advance(moments);
            self.riders
                .advance(moments.elapsed_s, |entity_type, id| self.scene.layers[entity_type].drawn(id).is_some());
            self.played = Some(moments);
        }
        if self.scene.has_unreleased() {
            self.horizon().into_iter().for_each(|horizon| self.scene.release(horizon, self.connection.messages()));
        }
    }

    /// The next tick for the game to simulate. Its input goes to `input`, which has the right size.
    pub fn next_step(&mut self, input: &mut [u8]) -> Option<StepRequest> {
        let target = self.predicted_clock().filter(|_| self.is_connected())?.tick;
        self.are_switched_drawn = false;
        let now = self.frame_time.latest().unwrap_or_default();
        let step = self.prediction.next_step(now, target, &self.manifest.types, &mut self.rivals);
        if step.is_none() && self.manifest.predicts_spawns {
            self.show_predicted_lives();
        }
        let step = step?;
        if let Some(schema) = &self.manifest.input {
            schema.copy_fields(self.own_input(schema, 0, step.tick), input);
        }
        Some(step)
    }

    /// The oldest tick that a rollback can reach, as of the latest step.
    pub fn oldest_tick(&self) -> i64 {
        self.prediction.oldest_tick()
    }

    /// Writes the fields of an entity's simulation state, and says whether the game steps it.
    pub fn read_predicted(&self, id: u32, state: &mut [u8]) -> Result<bool> {
        self.prediction.read(id, state)
    }

    /// The entities of one type that the game steps, in rising order of id.
    pub fn predicted(&self, entity_type: usize) -> impl Iterator<Item = (u32, &[u8])> + Clone {
        self.prediction.of_type(entity_type)
    }

    /// Takes the results of the step that is running. With an `entity_type`, all must be of that one.
    pub fn set_predicted<'a>(
        &mut self,
        entity_type: Option<usize>,
        states: impl Iterator<Item = (u32, &'a [u8])> + Clone,
    ) -> Result {
        self.prediction.write(&self.manifest.format, entity_type, states)
    }

    /// As `set_predicted`, and rounds the states in place. They lie `stride` bytes apart, and each has `size`.
    pub fn commit_predicted(
        &mut self,
        entity_type: Option<usize>,
        ids: impl Iterator<Item = u32> + Clone,
        states: &mut [u8],
        (stride, size): (usize, usize),
    ) -> Result {
        self.prediction.write(
            &self.manifest.format,
            entity_type,
            ids.clone().enumerate().map(|(i, id)| (id, &states[i * stride..][..size])),
        )?;
        ids.enumerate().for_each(|(i, id)| self.prediction.round(id, &mut states[i * stride..][..size]));
        Ok(())
    }

    /// Says that an entity jumps in the step that is running.
    pub fn mark_teleport(&mut self, id: u32) -> Result {
        self.prediction.mark_teleport(id)
    }

    /// Writes the fields of the server's newest state of an entity, and says whether it is in view.
    pub fn read_confirmed(&self, id: u32, state: &mut [u8]) -> Result<bool> {
        self.replicas.read(&self.manifest, id, state)
    }

    /// The identity of an entity in view, and the tick of its newest state.
    pub fn replica_info(&self, id: u32) -> Option<(Identity, i64)> {
        self.replicas.get(id).map(|replica| (replica.identity, replica.tick))
    }
}
