//! What the client draws, and when it tells the game of that. A `Layer` has the entities of each type.

use super::agenda::{Agenda, News, Notice, Novelty, Turn};
use super::layer::{Layer, Moments};
use super::prediction::Prediction;
use super::switcher::Presence;
use crate::connection::messages::{Message, Messages, order};
use crate::error::Result;
use crate::manifest::{EntityType, Manifest};
use crate::playback::{CARRY_S, Marks, Tracks, TracksConfig};
use crate::replicas::Replica;
use crate::snapshot::waits::DESPAWN_WAIT_S;
use crate::snapshot::{Departure, Identity, Mode, Place, Record};
use crate::time::TickTime;

/// Lives that may wait to be drawn, for each entity that may be in view.
const LIVES_PER_ENTITY: usize = 4;
/// A message that was sent this long before its entity came into view is still given.
const ENTRY_S: f64 = 1.0;

#[derive(Clone, Copy)]
pub struct SceneSettings {
    pub ease_s: f64,
    pub max_extrapolation_s: f64,
    pub max_reckoning_s: f64,
    pub min_delay_s: f64,
}

/// How far the client's events may be given.
#[derive(Clone, Copy)]
pub struct Horizon {
    pub playback: f64,
    /// Every spawn and despawn up to this tick that the server has sent is here.
    pub complete_through: i64,
    /// An event from before this moment has waited long enough for others.
    pub overdue_before: f64,
}

pub struct Scene {
    settings: SceneSettings,
    entry_ticks: i64,
    despawn_patience_ticks: i64,
    pub layers: Vec<Layer>,
    pub agenda: Agenda,
    /// Whether a sample has come too late for playback, and for dead reckoning, since this was last taken.
    was_late: [bool; 2],
}

/// Makes the drawing agree with a notice that the game is about to hear, even if playback has yet to reach it.
fn show(layers: &mut [Layer], notice: &Notice) {
    let tracks = &mut layers[notice.identity.entity_type].interpolated;
    match notice.news {
        News::Spawn => tracks.release(notice.identity.id, notice.life),
        News::Despawn(_) => tracks.cut_short(notice.identity.id, notice.life),
        _ => {}
    }
}

impl Scene {
    pub fn new(manifest: &Manifest, settings: SceneSettings) -> Result<Self> {
        let most = manifest.settings.max_visible_entities * LIVES_PER_ENTITY;
        let interpolated = TracksConfig {
            max_entities: most,
            max_samples: TracksConfig::samples_for(settings.min_delay_s, 1.0 / manifest.send_interval_s()),
            max_extrapolation_s: settings.max_extrapolation_s,
            eases_by_moment: true,
            ..TracksConfig::new(manifest.settings.tick_rate)
        };
        let (max_extrapolation_s, ease_s) = (settings.max_reckoning_s, settings.ease_s);
        let reckoned = TracksConfig { max_extrapolation_s, ease_s, max_entity_delay_s: 0.0, ..interpolated };
        let layer = |entity_type: &EntityType| Layer::new(&entity_type.schema, interpolated, reckoned);
        let layers = manifest.types.iter().map(layer).collect::<Result<_>>()?;
        Ok(Self {
            settings,
            entry_ticks: manifest.ticks(ENTRY_S),
            despawn_patience_ticks: manifest.ticks(DESPAWN_WAIT_S),
            layers,
            agenda: Agenda::new(most),
            was_late: [false; 2],
        })
    }

    /// A scene for a recording. If it `follows` a player, what that one stepped is drawn from tracks too.
    pub fn for_viewer(manifest: &Manifest, settings: SceneSettings, follows: bool) -> Result<Self> {
        let mut scene = Self::new(manifest, settings)?;
        scene.set_carrying(true);
        scene.layers.iter_mut().filter(|_| follows).try_for_each(Layer::add_stepped_tracks)?;
        Ok(scene)
    }

    pub fn stepped_tracks(&mut self) -> impl Iterator<Item = &mut Tracks> {
        self.layers.iter_mut().filter_map(|layer| layer.stepped.as_deref_mut())
    }

    /// Says whether the server chooses what to leave out by how well it can be extrapolated. Such entities are then
    /// carried at the playback moment, unless the game has turned extrapolation off. Otherwise they are drawn later.
    pub fn set_carrying(&mut self, is_expected: bool) {
        let SceneSettings { max_extrapolation_s, .. } = self.settings;
        let carry_s = (is_expected && max_extrapolation_s > 0.0).then_some(CARRY_S);
        self.layers.iter_mut().for_each(|layer| layer.interpolated.set_carry(carry_s));
    }

    pub fn begin_snapshot(&mut self, tick: i64, interval_ticks: f64) {
        for layer in &mut self.layers {
            layer.interpolated.begin_snapshot(tick, interval_ticks);
            layer.reckoned.begin_snapshot(tick, interval_ticks);
        }
    }

    /// The moments that the samples since the last call came too late for.
    pub fn take_lateness(&mut self, frame: Moments) -> [Option<f64>; 2] {
        let [playback, present] = std::mem::take(&mut self.was_late);
        [playback.then_some(frame.playback), present.then_some(frame.present)]
    }

    /// Adds a replica's state as the sample of `tick`.
    #[inline(always)]
    pub fn push(&mut self, replica: &Replica, tick: i64, marks: Marks) -> Result {
        let Identity { id, entity_type, mode, .. } = replica.identity;
        let layer = &mut self.layers[entity_type];
        let revisions = layer.interpolated.revisions();
        layer.interpolated.push(id, tick, &replica.state, marks)?;
        self.was_late[0] |= layer.interpolated.revisions() != revisions;
        if mode == Mode::Reckoned {
            layer.reckoned.push(id, tick, &replica.state, marks)?;
            self.was_late[1] = true;
        }
        Ok(())
    }

    /// The tick of an id's latest despawn, if that was in the last few seconds.
    pub fn ended_at(&self, id: u32) -> i64 {
        self.layers.iter().map(|layer| layer.interpolated.ended_at(id)).max().unwrap_or(i64::MIN)
    }

    /// Whether a record is a whole life that comes after a later one of its id has ended. It is then skipped.
    pub fn has_gone_past(&self, record: Record) -> bool {
        let Record::Full { state, birth: Some(birth), .. } = record else { return false };
        birth.until.is_some_and(|until| until < self.ended_at(state.identity.id))
    }

    /// Begins an entity's life, with its first sample. It has a `birth` unless it has only come into view. If the
    /// client has predicted it under a `provisional` id, that drawing goes on. If it `is_watched`, the event has the state.
    pub fn enter(
        &mut self,
        replica: &Replica,
        birth: Option<Place>,
        provisional: Option<u32>,
        is_watched: bool,
    ) -> Result {
        let (identity @ Identity { id, mode, .. }, tick) = (replica.identity, replica.tick);
        // A message may be sent to an entity before the snapshot that brings it into view, but not during an earlier life.
        let entry = || ((self.ended_at(id) + 1).clamp(tick - self.entry_ticks, tick), 0);
        let addressed_from = birth.map_or_else(entry, |place| order(place.tick, place.messages));
        let (layer, first) =
            (&mut self.layers[identity.entity_type], (tick, &replica.state[..], replica.marks(tick, None)));
        let is_held = mode == Mode::Interpolated && provisional.is_none();
        let begun = layer.interpolated.begin(id, first, is_held);
        if begun.is_ok() {
            layer.interpolated.set_generation(id, identity.generation);
        }
        let life = layer.interpolated.latest_life(id).filter(|_| begun.is_ok());
        let (place, is_placed) = (birth.unwrap_or(Place::at(tick)), birth.is_some());
        let is_told = is_watched && provisional.is_none();
        let payload = is_told.then(|| self.agenda.payloads.store(&[&replica.state]).ok()).flatten();
        let notice =
            Notice { payload, place, is_placed, addressed_from, life, ..Notice::unplaced(News::Spawn, identity, tick) };
        match provisional {
            Some(provisional) => {
                layer.rename(provisional, replica);
                self.add_urgent(Notice { news: News::Joined(provisional), ..notice });
            }
            None if is_held => self.add(notice),
            None => self.add_urgent(notice),
        }
        begun?;
        if mode == Mode::Reckoned {
            self.layers[identity.entity_type].reckoned.begin(id, first, false)?;
        }
        self.was_late[0] |= tick as f64 <= self.layers[identity.entity_type].interpolated.moment();
        self.was_late[1] |= mode == Mode::Reckoned;
        self.set_mode(replica, false);
        Ok(())
    }

    /// Follows the replica's mode. `was_there` is false for a new life, which has nothing to ease from.
    pub fn set_mode(&mut self, replica: &Replica, was_there: bool) {
        let Identity { id, entity_type, mode, .. } = replica.identity;
        if mode != Mode::Predicted && self.layers[entity_type].presence(id).is_some_and(Presence::is_hidden) {
            self.reveal(replica.identity, replica.tick, &replica.state);
        }
        if self.layers[replica.identity.entity_type].set_mode(replica, was_there) {
            // It is drawn from now on, even if playback has yet to reach its spawn.
            self.agenda.bring_forward(replica.identity.id, |earlier| show(&mut self.layers, earlier));
        }
    }

    /// Ends an entity's life. One that is drawn in the present vanishes at once, but its event follows earlier messages.
    /// With a `cause`, the event has that and the last state. `next` is the first message that has yet to be given.
    pub fn leave(
        &mut self,
        replica: &Replica,
        place: Place,
        cause: Option<Departure>,
        (messages, next): (&Messages, Option<Message>),
    ) -> Result {
        let Identity { id, entity_type, .. } = replica.identity;
        let novelty = match self.layers[entity_type].presence(id) {
            Some(presence) if presence.is_hidden() => Novelty::Known,
            _ if self.layers[entity_type].once_despawned.contains_key(&id) => Novelty::Repeat,
            _ => Novelty::New,
        };
        // Without memory for the state, the event must still be given.
        let told = cause.filter(|_| novelty != Novelty::Known);
        let payload = told.and_then(|_| self.agenda.payloads.store(&[&replica.state]).ok());
        let news = News::Despawn(cause.unwrap_or_default());
        let (identity, tick, life) =
            (replica.identity, place.tick, self.layers[entity_type].interpolated.latest_life(id));
        let notice =
            Notice { novelty, payload, place, is_placed: true, life, ..Notice::unplaced(news, identity, tick) };
        let is_switched = self.layers[entity_type].forget_switch(id);
        let is_next = has_messages_for(place, messages) && next.is_none_or(|message| notice.precedes(&message));
        if is_switched && is_next {
            self.add_urgent(notice);
        } else {
            self.add(notice);
        }
        let layer = &mut self.layers[entity_type];
        let revisions = layer.interpolated.revisions();
        layer.interpolated.despawn(id, tick)?;
        self.was_late[0] |= layer.interpolated.revisions() != revisions;
        self.was_late[1] |= replica.identity.mode == Mode::Reckoned;
        if is_switched {
            layer.interpolated.remove(id);
            layer.reckoned.remove(id);
        }
        Ok(())
    }

    /// Has the game told of a change when the drawing reaches `tick`, or at once if the entity is drawn in the present.
    pub fn tell(&mut self, identity: Identity, tick: i64, news: News, states: &[&[u8]]) {
        // The game has been told that it has gone. If it comes back, that is a spawn.
        if self.layers[identity.entity_type].presence(identity.id).is_some_and(Presence::is_hidden) {
            return;
        }
        let stored = self.agenda.has_room_for_change().then(|| self.agenda.payloads.store(states).ok()).flatten();
        let Some(payload) = stored else { return self.agenda.dropped += 1 };
        let notice = Notice { payload: Some(payload), ..Notice::unplaced(news, identity, tick) };
        // The game must stop stepping an entity as soon as it is interpolated.
        if identity.mode != Mode::Interpolated || matches!(news, News::Mode(_)) {
            self.add_urgent(notice);
        } else {
            self.add(notice);
        }
    }

    /// Begins to draw an entity that a step has spawned.
    pub fn show_provisional(&mut self, identity: Identity, generation: u32, tick: i64, state: &[u8]) {
        self.layers[identity.entity_type].add_provisional(identity.id, generation, state);
        let payload = self.agenda.payloads.store(&[state]).ok();
        self.add_urgent(Notice { payload, ..Notice::unplaced(News::Shown, identity, tick) });
    }

    /// Stops drawing an entity that the prediction has taken away, unless it has already. `since` is as in `Presence`.
    pub fn hide(&mut self, identity: Identity, (tick, since): (i64, Option<i64>), cause: Departure, state: &[u8]) {
        let layer = &mut self.layers[identity.entity_type];
        let Some(presence) = layer.presence_mut(identity.id).filter(|presence| !presence.is_hidden()) else { return };
        presence.hide(since);
        let novelty = if layer.once_despawned.contains_key(&identity.id) { Novelty::Repeat } else { Novelty::New };
        layer.once_despawned.extend(since.map(|_| (identity.id, 0.0)));
        let payload = self.agenda.payloads.store(&[state]).ok();
        self.add_urgent(Notice { novelty, payload, ..Notice::unplaced(News::Hidden(cause), identity, tick) });
    }

    /// Draws a hidden entity again.
    pub fn reveal(&mut self, identity: Identity, tick: i64, state: &[u8]) {
        self.layers[identity.entity_type].presence_mut(identity.id).into_iter().for_each(Presence::reveal);
        let payload = self.agenda.payloads.store(&[state]).ok();
        self.add_urgent(Notice { novelty: Novelty::Repeat, payload, ..Notice::unplaced(News::Shown, identity, tick) });
    }

    pub fn add_urgent(&mut self, notice: Notice) {
        self.agenda.add_urgent(notice, |earlier| show(&mut self.layers, earlier));
    }

    fn add(&mut self, notice: Notice) {
        if let Some(oldest) = self.agenda.add(notice) {
            self.agenda.make_ready(oldest, |ready| show(&mut self.layers, ready));
        }
    }

    /// Whether `release` could do anything.
    pub fn has_unreleased(&mut self) -> bool {
        !self.agenda.trailing().is_empty() || self.agenda.first_waiting().is_some()
    }

    /// Makes the spawns and despawns ready whose turn has come.
    pub fn release(&mut self, horizon: Horizon, messages: &Messages) {
        self.release_while(horizon.playback, messages, |notice, trailing| {
            // A spawn would cut short the wait of its id's last despawn for a message.
            let is_held_up = |despawn: &Notice| {
                despawn.identity.id == notice.identity.id && !has_messages_for(despawn.place, messages)
            };
            let is_next = notice.place.tick <= horizon.complete_through
                && (notice.is_despawn() || has_messages_for(notice.place, messages));
            let may_wait = notice.is_placed && notice.place.tick as f64 >= horizon.overdue_before;
            if notice.tick as f64 > horizon.playback || (may_wait && !is_next) {
                Turn::Later
            } else if may_wait && !notice.is_despawn() && trailing.iter().any(is_held_up) {
                Turn::Passed
            } else {
                Turn::Now
            }
        });
    }

    /// Makes those ready that came before a message which is to be given early.
    pub fn release_before(&mut self, message: &Message, messages: &Messages) {
        let judge = |notice: &Notice, _: &[Notice]| if notice.precedes(message) { Turn::Now } else { Turn::Later };
        self.release_while(message.tick as f64, messages, judge);
    }

    /// `judge` is given each notice that waits, and the despawns that trail.
    fn release_while(&mut self, playback: f64, messages: &Messages, judge: impl Fn(&Notice, &[Notice]) -> Turn) {
        let is_drawn = |layers: &[Layer], notice: &Notice| {
            let tracks = &layers[notice.identity.entity_type].interpolated;
            playback.is_finite() && tracks.has_life(notice.identity.id, notice.life)
        };
        // Nothing is drawn of an entity that has gone, so its event can wait longer for a message that may be to it.
        let lacks_messages = |notice: &Notice| {
            !has_messages_for(notice.place, messages) && (notice.tick + self.despawn_patience_ticks) as f64 > playback
        };
        if playback == f64::INFINITY {
            self.agenda.trailing().iter().for_each(|notice| show(&mut self.layers, notice));
        }
        self.agenda.review_trailing(|notice| lacks_messages(notice) || is_drawn(&self.layers, notice));
        self.agenda.release_waiting(judge, |agenda, notice| {
            let trails = notice.is_despawn() && (lacks_messages(&notice) || is_drawn(&self.layers, &notice));
            if !(trails && agenda.add_trailing(notice)) {
                agenda.make_ready(notice, |ready| show(&mut self.layers, ready));
            }
        });
    }

    /// Makes every spawn and despawn ready, and stops drawing what has gone, even if it is drawn later than the rest.
    pub fn release_all(&mut self, messages: &Messages) {
        self.agenda.restore_set_aside(None);
        self.release(
            Horizon { playback: f64::INFINITY, complete_through: i64::MAX, overdue_before: f64::INFINITY },
            messages,
        );
    }

    /// Whether a spawn or a despawn that came before a message is still waiting for its turn.
    pub fn holds_up(&mut self, message: &Message, messages: &Messages) -> bool {
        let is_first = self.agenda.first_waiting().is_none_or(|notice| !notice.precedes(message));
        let mut earlier = self.agenda.trailing().iter().take_while(|notice| notice.precedes(message));
        !is_first || earlier.any(|notice| !has_messages_for(notice.place, messages))
    }

    pub fn advance(&mut self, moments: Moments) {
        self.layers.iter_mut().for_each(|layer| layer.advance(moments));
    }

    /// Works out this frame's states of the entities that are not plainly interpolated.
    pub fn draw_switched(&mut self, prediction: &Prediction, clock: TickTime) {
        self.layers.iter_mut().for_each(|layer| layer.draw_switched(prediction, clock));
    }
}

fn has_messages_for(place: Place, messages: &Messages) -> bool {
    place.awaits.is_none_or(|serial| messages.has_all_before(serial))
}
