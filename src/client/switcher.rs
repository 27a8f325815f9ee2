//! The drawing of an entity that is not plainly interpolated, and its passage from one source to the next.
//!
//! Sources differ mostly in time, and fading that out as an offset would drag a moving body backwards. So the entity
//! goes on along its own path, slower or faster, until it is at the new source's moment. Only what is left is eased.

use super::sources::{DrawSource, Sources};
use super::transition::ModeTransition;
use crate::playback::easing::Easing;
use crate::playback::{DrawnLife, Era, TracksConfig};
use crate::schema::Schema;

/// Whether an entity is drawn, when the client's own steps may take it away.
#[derive(Clone, Copy, Default)]
pub struct Presence {
    is_hidden: bool,
    /// While it is hidden: the tick of the despawn that hid it, unless that was the undoing of its spawn.
    pub since: Option<i64>,
}

impl Presence {
    pub fn is_hidden(self) -> bool {
        self.is_hidden
    }

    pub fn hide(&mut self, since: Option<i64>) {
        *self = Self { is_hidden: true, since };
    }

    pub fn reveal(&mut self) {
        self.is_hidden = false;
    }
}

pub struct Switcher {
    pub generation: u32,
    pub presence: Presence,
    pub wanted: DrawSource,
    /// The source that is being drawn or approached, once the entity has been drawn.
    source: Option<DrawSource>,
    /// With how far it had come when it was last drawn.
    transition: Option<(ModeTransition, f64)>,
    /// The state before any easing, its moment and its count of teleports, and the real time since it was last drawn.
    plain: Vec<u8>,
    moment: f64,
    teleports: Option<u32>,
    age_s: f64,
    /// It was guessed from the path, for want of a recorded step.
    is_guessed: bool,
    /// How far the old source was off the path. That may be a long guess's error, so it fades over the whole transition.
    departure: Easing,
    /// Any other jump.
    easing: Easing,
    pub drawn: Vec<u8>,
    /// Working room: what a source gives, and the path's state at `moment`.
    given: Vec<u8>,
    retraced: Vec<u8>,
}

impl Switcher {
    pub fn new(
        schema: &Schema,
        generation: u32,
        state: Vec<u8>,
        source: Option<DrawSource>,
        wanted: DrawSource,
    ) -> Self {
        Self {
            generation,
            presence: Presence::default(),
            wanted,
            source,
            transition: None,
            moment: f64::MIN,
            teleports: None,
            age_s: 0.0,
            is_guessed: false,
            departure: Easing::new(schema),
            easing: Easing::new(schema),
            drawn: state.clone(),
            given: state.clone(),
            retraced: state.clone(),
            plain: state,
        }
    }

    pub fn advance(&mut self, elapsed_s: f64, ease_s: f64) {
        self.age_s += elapsed_s;
        self.easing.advance(elapsed_s, ease_s);
    }

    /// Works out this frame's state, and says whether its source changed. One that has nothing to give leaves the last
    /// state in place.
    pub fn draw(&mut self, schema: &Schema, config: &TracksConfig, sources: &mut Sources) -> bool {
        self.follow(schema, sources, false);
        let has_changed = self.source != Some(self.wanted) && self.switch(schema, config, sources);
        self.age_s = 0.0;
        // With easing off, a jump is drawn in this very frame.
        self.easing.advance(0.0, config.ease_s);
        self.drawn.copy_from_slice(&self.plain);
        self.departure.apply(schema, &mut self.drawn);
        self.easing.apply(schema, &mut self.drawn);
        has_changed
    }

    /// Writes what a source gives, and says whether that is a guess at a recorded step.
    fn read(&mut self, sources: &mut Sources, source: DrawSource) -> (Option<Era>, bool) {
        let era = sources.read(source, &mut self.given);
        if era.is_some() || source != DrawSource::Simulated {
            return (era, false);
        }
        // The steps may have made a teleport that the path has yet to hear of.
        let is_up_to_date = |count: &u32| self.teleports.is_none_or(|drawn| count.wrapping_sub(drawn) as i8 >= 0);
        let teleports = sources.guess_step(&mut self.given).filter(is_up_to_date);
        (teleports.map(|_| Era { teleports, is_latest: true }), teleports.is_some())
    }

    /// Takes up the wanted source, and says whether that is ready.
    fn switch(&mut self, schema: &Schema, config: &TracksConfig, sources: &mut Sources) -> bool {
        let ((era, is_guess), moment) = (self.read(sources, self.wanted), sources.moment(self.wanted));
        let drawn_moment = self.moment + self.age_s * config.tick_rate;
        let is_same_era = self.source.is_some() && era.is_some_and(|era| era.teleports == self.teleports);
        let moves = || schema.elements().iter().any(|each| each.smooth && each.differs(&self.plain, &self.given));
        // A body at rest has no gap to close.
        let transition = ModeTransition::new(drawn_moment, moment, config.tick_rate, config.ease_s)
            .filter(|_| self.source.is_some() && (!is_same_era || moves()))
            .filter(|transition| self.keeps_to_path(transition, self.wanted, era))
            .filter(|_| sources.has_path_at(drawn_moment, &mut self.retraced));
        if let Some(transition) = transition {
            self.end_transition(schema);
            (self.source, self.transition) = (Some(self.wanted), Some((transition, 0.0)));
            self.follow(schema, sources, true);
            return true;
        }
        // A source that has yet to reach a jump is waited for, unless the drawing has not made that jump either.
        let Some(era) = era.filter(|era| era.is_latest || is_same_era) else { return false };
        if self.source.replace(self.wanted).is_some() {
            self.ease_to_given(schema);
        }
        self.take_given(era, moment);
        self.is_guessed = is_guess;
        true
    }

    /// Brings `plain` up to this frame.
    fn follow(&mut self, schema: &Schema, sources: &mut Sources, is_departing: bool) {
        let Some(source) = self.source else { return };
        let ((era, is_guess), moment) = (self.read(sources, source), sources.moment(source));
        let was_guessed = std::mem::replace(&mut self.is_guessed, is_guess);
        if let Some((transition, _)) = self.transition {
            let goes_on =
                self.keeps_to_path(&transition, source, era) && self.travel(schema, sources, moment, is_departing);
            if goes_on || era.is_none() {
                return;
            }
            self.ease_to_given(schema);
        } else if is_guess {
            self.move_along_path(schema, sources, moment, false);
        } else if was_guessed && era.is_some() && self.move_along_path(schema, sources, moment, false) {
            self.ease_to_given(schema);
        }
        era.into_iter().for_each(|era| self.take_given(era, moment));
    }

    /// Whether a transition can go on, given the `era` that its source has just drawn. A drawing that trails makes up
    /// the time in any jump of its source. It also needs a prediction to be up to date, since that is its path.
    fn keeps_to_path(&self, transition: &ModeTransition, source: DrawSource, era: Option<Era>) -> bool {
        transition.leads() || era.map_or(source != DrawSource::Simulated, |era| era.teleports == self.teleports)
    }

    /// Moves along the path to the transition's moment, and says whether there is further to go.
    fn travel(&mut self, schema: &Schema, sources: &mut Sources, source_moment: f64, is_departing: bool) -> bool {
        let Some((transition, earlier)) = self.transition else { return false };
        let Some(progress) = transition.progress(source_moment) else { return false };
        if !self.move_along_path(schema, sources, source_moment + transition.lead(progress), is_departing) {
            return false;
        }
        self.departure.advance((progress - earlier).max(0.0), 1.0);
        self.transition = Some((transition, progress.max(earlier)));
        progress < 1.0
    }

    /// Says whether the path reaches `moment`.
    fn move_along_path(&mut self, schema: &Schema, sources: &mut Sources, moment: f64, is_departing: bool) -> bool {
        let Some(found) = sources.retrace([self.moment, moment], [&mut self.retraced, &mut self.drawn]) else {
            return false;
        };
        // News may have moved the path under the last frame.
        let has_moved = schema.elements().iter().any(|e| e.smooth && e.differs_at_all(&self.plain, &self.retraced));
        if found.has_earlier && has_moved {
            let easing = if is_departing { &mut self.departure } else { &mut self.easing };
            easing.absorb(schema, &self.plain, &self.retraced);
        }
        self.plain.copy_from_slice(&self.drawn);
        self.arrive(found.teleports.or(self.teleports), moment);
        true
    }

    /// Leaves the drawing where it is.
    fn end_transition(&mut self, schema: &Schema) {
        self.departure.apply(schema, &mut self.plain);
        self.departure.clear();
        self.transition = None;
    }

    fn ease_to_given(&mut self, schema: &Schema) {
        self.end_transition(schema);
        self.easing.absorb(schema, &self.plain, &self.given);
    }

    fn take_given(&mut self, era: Era, moment: f64) {
        self.plain.copy_from_slice(&self.given);
        self.arrive(era.teleports, moment);
    }

    /// Notes what `plain` now stands for. Nothing is eased across a teleport or a respawn.
    fn arrive(&mut self, teleports: Option<u32>, moment: f64) {
        (self.moment, self.age_s) = (moment, 0.0);
        if std::mem::replace(&mut self.teleports, teleports) != teleports {
            self.departure.clear();
            self.easing.clear();
        }
    }

    /// Whether it is drawn from a source, or is to be.
    pub fn needs(&self, source: DrawSource) -> bool {
        self.wanted == source || self.source == Some(source)
    }

    pub fn drawn_life(&self) -> DrawnLife {
        DrawnLife { generation: self.generation, moment: self.moment, teleports: self.teleports }
    }

    pub fn is_plainly_interpolated(&self) -> bool {
        self.source == Some(DrawSource::Interpolated)
            && self.wanted == DrawSource::Interpolated
            && self.transition.is_none()
            && !self.easing.is_active()
    }
}
