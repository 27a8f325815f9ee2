//! Draws one entity again as a client did, by giving the client's own code the records that it had, when it had them.

use super::bounds::Eases;
use super::samples::{Fate, Sample, SentKind};
use super::sent::{Retention, SentLife};
use crate::connection::handshake::Terms;
use crate::error::Result;
use crate::input::sight::Sight;
use crate::manifest::{EntityType, Manifest};
use crate::playback::{CARRY_S, GUESS_EASE_S, LONGEST_EASE, MAX_SAMPLES, Tracks, TracksConfig};
use crate::replicas::{RecordTime, Replica, Replicas, Update};
use crate::rewind::transform::Transform;
use crate::schema::{Reference, Scope};
use crate::snapshot::{Delta, Departure, FullState, Group, Identity, Mode, Place, Record};

/// A client is believed to have lacked a record for no longer than its view may be old, and this much more.
const SILENCE_S: f64 = 0.25;
/// No longer ease or guess is followed, whatever a client says of its settings.
const MAX_EASE_S: f64 = 1.0;
const MAX_GUESS_S: f64 = 1.0;
/// Each late sample begins an ease anew, so its offset outlasts the ease's time. After twice that, a 400th is left.
const EASES_REMEMBERED: f64 = 2.0;
/// A guess is made from this many samples. An entity's own delay takes a few more to settle.
const GUESS_SAMPLES: usize = 3;
const DELAY_SAMPLES: usize = 8;
/// Two reports of one frame's moment differ by up to this, since each is rounded.
const SAME_FRAME_TICKS: f64 = 1.0 / 32.0;

/// How one client draws.
#[derive(Clone, Copy)]
pub struct Drawing {
    carries: bool,
    max_extrapolation_s: f64,
    max_reckoning_s: f64,
    ease_s: f64,
    /// The ticks between its snapshots, and those by which they follow the multiples of that.
    pub interval: i64,
    phase: i64,
}

impl Drawing {
    pub fn new(terms: Terms, interval: i64, phase: i64) -> Self {
        let [max_extrapolation_s, max_reckoning_s, ease_s] = terms.drawing_ms.map(|ms| f64::from(ms) / 1000.0);
        Self {
            carries: terms.carries_entities,
            max_extrapolation_s: max_extrapolation_s.min(MAX_GUESS_S),
            max_reckoning_s: max_reckoning_s.min(MAX_GUESS_S),
            ease_s: ease_s.min(MAX_EASE_S),
            interval,
            phase,
        }
    }

    pub fn eases(&self) -> Eases {
        Eases { longest_s: [LONGEST_EASE * GUESS_EASE_S, self.ease_s], is_delayed: !self.carries }
    }

    /// What must be kept for queries from `view` on, none of which may go back beyond `limit`.
    pub fn retention(&self, manifest: &Manifest, view: i64, limit: i64) -> Retention {
        let memory_s = if self.carries { LONGEST_EASE * GUESS_EASE_S } else { CARRY_S };
        let memory_s = memory_s.max(EASES_REMEMBERED * self.ease_s);
        let earlier_samples = if self.carries { GUESS_SAMPLES } else { DELAY_SAMPLES };
        let memory_ticks = manifest.ticks(memory_s);
        let most_samples = (2 * memory_ticks / self.interval) as usize + earlier_samples;
        Retention { view: view.max(limit), limit, memory_ticks, earlier_samples, most_samples }
    }
}

/// An entity as it was drawn.
#[derive(Clone, Copy)]
pub struct Pose {
    pub moment: f64,
    /// The tick that its stepped fields are of.
    pub tick: i64,
    /// The tick of the drawn state itself. A rest can carry `tick` on past a teleport whose record was sent late.
    pub state_tick: i64,
}

pub struct Redrawer {
    /// For each type that keeps a history, room to draw one entity.
    tracks: Vec<Option<Tracks>>,
    replicas: Replicas,
    pub lanes: Vec<Group>,
    /// Room for the two samples around a change of parent.
    ends: [Vec<u8>; 2],
}

/// The samples that count as having arrived, whatever the client says. There are none unless it claims to have lacked
/// what it was sent before `limit`.
fn unexcused(life: &SentLife, limit: f64) -> std::ops::Range<usize> {
    let last = life.samples.entries().enumerate().filter(|(_, entry)| (entry.tick as f64) < limit).last();
    let end = last.filter(|(_, entry)| entry.fate() != Fate::Arrived).map_or(0, |(index, _)| index + 1);
    end.saturating_sub(GUESS_SAMPLES)..end
}

/// The samples that a client had, each with its index, and its lateness within what is believed.
fn had<'a>(life: &'a SentLife, sight: Sight, manifest: &Manifest) -> impl Iterator<Item = (usize, Sample)> + 'a {
    let limit = sight.earliest - SILENCE_S * manifest.settings.tick_rate;
    let (forced, most) =
        (unexcused(life, limit), [sight.playback, sight.present].map(|moment| (moment - limit) as f32));
    let samples = life
        .samples
        .iter()
        .enumerate()
        .filter(move |(index, sample)| sample.fate == Fate::Arrived || forced.contains(index));
    samples.map(move |(index, sample)| {
        let lateness = [0, 1].map(|line| sample.lateness[line].map(|ticks| ticks.min(most[line])));
        (index, Sample { lateness, ..sample })
    })
}

/// The moment that had been drawn when a sample came, if it was late for playback or for dead reckoning.
fn arrival(sample: &Sample, is_reckoned: bool) -> Option<f64> {
    sample.lateness[usize::from(is_reckoned)].map(|ticks| sample.tick as f64 + f64::from(ticks))
}

fn has_yet_to_come(sample: &Sample, is_reckoned: bool, moment: f64) -> bool {
    arrival(sample, is_reckoned).is_some_and(|arrived| arrived >= moment - SAME_FRAME_TICKS)
}

impl Redrawer {
    pub fn new(manifest: &Manifest) -> Result<Self> {
        let config = TracksConfig {
            max_entities: 8,
            max_samples: MAX_SAMPLES,
            eases_by_moment: true,
            ..TracksConfig::new(manifest.settings.tick_rate)
        };
        let tracks_of =
            |each: &EntityType| each.keep_history.then(|| Tracks::new(each.schema.clone(), config)).transpose();
        let (tracks, mut replicas) =
            (manifest.types.iter().map(tracks_of).collect::<Result<_>>()?, Replicas::default());
        replicas.reserve(1)?;
        Ok(Self {
            tracks,
            replicas,
            lanes: manifest.format.room_for_lanes(),
            ends: [(); 2].map(|()| manifest.room_for_state()),
        })
    }

    /// The mode that the client had been told to show a life in, if it had been told of it at all.
    pub fn mode(life: &SentLife, sight: Sight, manifest: &Manifest) -> Option<Mode> {
        had(life, sight, manifest).last().map(|(_, sample)| sample.mode)
    }

    /// Whether the client's drawing had reached a life.
    pub fn has_begun(life: &SentLife, sight: Sight, manifest: &Manifest) -> bool {
        had(life, sight, manifest).next().is_some_and(|(_, first)| match first.mode {
            Mode::Interpolated => first.tick as f64 <= sight.playback,
            Mode::Reckoned => !has_yet_to_come(&first, true, sight.present),
            _ => true,
        })
    }

    /// Whether a life that the client interpolates or dead-reckons was on its screen.
    pub fn is_drawn(&mut self, manifest: &Manifest, drawing: Drawing, life: &SentLife, sight: Sight) -> bool {
        self.play(manifest, drawing, life, sight).is_some()
    }

    /// Brings the tracks of such a life's type to the client's frame, and gives the moment of that if the life is drawn in it.
    fn play(&mut self, manifest: &Manifest, drawing: Drawing, life: &SentLife, sight: Sight) -> Option<f64> {
        let is_reckoned = Self::mode(life, sight, manifest)? == Mode::Reckoned;
        let (moment, tick_s) = (if is_reckoned { sight.present } else { sight.playback }, manifest.tick_s());
        let (tracks, layout) =
            (self.tracks[life.entity_type].as_mut()?, manifest.format.layout(life.entity_type, Scope::Everyone));
        let (guess_s, ease_s) = if is_reckoned {
            (drawing.max_reckoning_s, drawing.ease_s)
        } else {
            (drawing.max_extrapolation_s, GUESS_EASE_S)
        };
        let is_delayed = !is_reckoned && !drawing.carries;
        tracks.clear();
        tracks.set_guessing(guess_s, ease_s, is_delayed);
        tracks.set_carry((!is_reckoned && drawing.carries).then_some(CARRY_S));
        self.replicas.clear();
        let mut player = Player {
            tracks,
            life,
            tick_s,
            snapshots: is_delayed.then_some(drawing.interval),
            next_snapshot: None,
            until: f64::INFINITY,
            holds: !is_reckoned,
        };
        life.samples.rewind_lanes(&mut self.lanes);
        let (mut has_begun, mut entries, mut read) = (false, life.samples.entries(), 0);
        for (index, sample) in
            had(life, sight, manifest).filter(|(_, sample)| !is_reckoned || sample.mode == Mode::Reckoned)
        {
            if has_yet_to_come(&sample, is_reckoned, moment) {
                break;
            }
            player.play_to_arrival(sample.tick, arrival(&sample, is_reckoned), moment);
            // Lanes are packed as changes, so those of the samples that the client lacked count too.
            let unread = index + 1 - std::mem::replace(&mut read, index + 1);
            entries.by_ref().take(unread).for_each(|entry| life.samples.advance_lanes(&entry, &mut self.lanes));
            let identity = Identity {
                id: life.id,
                entity_type: life.entity_type,
                teleports: sample.teleports,
                ..Identity::default()
            };
            let full = |teleport_tick| Record::Full {
                layout,
                state: FullState { identity, lanes: &self.lanes, resting: sample.resting, teleport_tick },
                birth: None,
            };
            let record = match sample.kind {
                SentKind::Leave { has_last, .. } => Record::Leave {
                    place: Place::at(sample.tick),
                    last: has_last.then_some((layout, &self.lanes)),
                    cause: Departure::Unknown,
                },
                SentKind::Full { teleport_age } => full(sample.tick - i64::from(teleport_age)),
                _ if !has_begun => full(sample.tick),
                SentKind::FollowUp => {
                    Record::Delta(Delta { layout, lanes: &self.lanes, resting: sample.resting, woke_intervals: 1 })
                }
                SentKind::Delta { woke_intervals } => {
                    Record::Delta(Delta { layout, lanes: &self.lanes, resting: sample.resting, woke_intervals })
                }
            };
            // A birth that is repeated has its first state again.
            let is_stale = self.replicas.get(life.id).is_some_and(|replica| sample.tick < replica.tick);
            let time = RecordTime { tick: sample.tick, interval: Some(manifest.send_interval) };
            if !is_stale {
                self.replicas.apply(0, record, time, &mut |_, replica, update| player.take(replica, update));
            }
            has_begun = true;
            if let SentKind::Leave { .. } = sample.kind {
                // An entity that is drawn in the present vanishes as soon as the client hears that it has gone.
                (!is_reckoned).then_some(())?;
                break;
            }
        }
        player.play_to(moment);
        player.tracks.drawn_moment(life.id).map(|_| moment)
    }

    /// Writes the fields that everyone receives of such a life, if it was drawn. `find_parent` gives where a parent was at
    /// a tick.
    pub fn draw(
        &mut self,
        manifest: &Manifest,
        drawing: Drawing,
        life: &SentLife,
        sight: Sight,
        find_parent: impl FnMut(Option<Reference>, f64) -> Option<Transform>,
        state: &mut [u8],
    ) -> Option<Pose> {
        let moment = self.play(manifest, drawing, life, sight)?;
        let tracks = self.tracks[life.entity_type].as_mut()?;
        let (mut tick, marks) = tracks.drawn_sample(life.id)?;
        // A client that has lost the first records after a rest takes that to have lasted longer.
        if marks.is_stand_in && marks.teleported_at.is_none() {
            tick = had(life, sight, manifest)
                .map(|(_, sample)| sample.tick)
                .filter(|&real| real <= tick)
                .max()
                .unwrap_or(tick);
        }
        tracks.sample(life.id, state);
        let [from, to] = self.ends.each_mut().map(|end| &mut end[..state.len()]);
        if let Some(crossing) = tracks.crossing(life.id, [from, to])
            && manifest.types[life.entity_type].cross(crossing, [from, to], find_parent, state)
        {
            tracks.ease(life.id, state);
        }
        let snapshot = moment.floor() as i64 - (moment.floor() as i64 - drawing.phase).rem_euclid(drawing.interval);
        // A resting state also stands for each later snapshot, until the entity woke.
        let rested_until = life.rest_end(tick, manifest).map_or(snapshot, |end| end.min(snapshot));
        Some(Pose {
            moment: tracks.drawn_moment(life.id)?,
            tick: if marks.resting { tick.max(rested_until) } else { tick },
            state_tick: tick,
        })
    }
}

/// Moves one entity's tracks on as a client's frames did.
struct Player<'a> {
    tracks: &'a mut Tracks,
    life: &'a SentLife,
    tick_s: f64,
    /// The ticks between snapshots, for a client that draws an entity later when it is left out of them.
    snapshots: Option<i64>,
    next_snapshot: Option<i64>,
    /// The tick of the next sample, whose snapshot begins only when that comes.
    until: f64,
    /// Whether a new life waits for a frame.
    holds: bool,
}

impl Player<'_> {
    fn advance(&mut self, moment: f64) {
        let ticks = (moment - self.tracks.moment()).clamp(0.0, 1e9);
        self.tracks.advance(moment, ticks * self.tick_s);
        // A client holds a new entity back until the next frame, so the samples that come with its first cause no ease.
        if ticks > SAME_FRAME_TICKS {
            self.tracks.release(self.life.id, self.tracks.latest_life(self.life.id));
        }
    }

    /// Frames are taken to come once a tick, and the snapshots that left the entity out an interval before they are drawn.
    fn play_to(&mut self, moment: f64) {
        if let (Some(interval), Some(next)) = (self.snapshots, self.next_snapshot) {
            // A long rest needs no steps.
            let mut tick =
                (self.tracks.moment().floor() as i64).max(moment as i64 - (CARRY_S / self.tick_s) as i64 - interval);
            while ((tick + 1) as f64) < moment {
                tick += 1;
                self.advance(tick as f64);
                if tick + interval >= next
                    && (tick - next).rem_euclid(interval) == 0
                    && ((tick + interval) as f64) < self.until
                    && self.life.fate_at(tick + interval).is_none()
                {
                    self.tracks.begin_snapshot(tick + interval, interval as f64);
                }
            }
        }
        self.advance(moment);
    }

    fn play_to_arrival(&mut self, tick: i64, arrived: Option<f64>, last: f64) {
        self.until = tick as f64;
        match (self.snapshots, arrived) {
            (Some(interval), _) => {
                // A snapshot is taken to have been lost whole if the entity's record was.
                let has_come = |&earlier: &i64| self.life.fate_at(earlier).is_none_or(|fate| fate == Fate::Arrived);
                let previous = (1..).map(|count| tick - count * interval).find(has_come).unwrap_or(tick);
                self.play_to(arrived.unwrap_or(previous as f64).min(last));
                self.tracks.begin_snapshot(previous, interval as f64);
                self.tracks.begin_snapshot(tick, interval as f64);
                self.next_snapshot = Some(tick + interval);
            }
            (None, Some(arrived)) => self.play_to(arrived),
            (None, None) => {}
        }
        self.until = f64::INFINITY;
    }

    fn take(&mut self, replica: &Replica, update: Update) {
        // There is room for one life, so none of these can fail.
        if let Update::Entered(_) = update {
            let first = (replica.tick, &replica.state[..], replica.marks(replica.tick, None));
            _ = self.tracks.begin(replica.identity.id, first, self.holds);
        }
        if let Some((tick, marks)) = replica.sample_for(update) {
            _ = self.tracks.push(replica.identity.id, tick, &replica.state, marks);
        }
        if let Update::Left { place, .. } = update {
            _ = self.tracks.despawn(replica.identity.id, place.tick);
        }
    }
}
