//! The entities of one type, as they are drawn. Every one is interpolated; one that is predicted or dead-reckoned is
//! hidden there, and drawn from its own source, with a transition whenever the source changes.

use super::prediction::Prediction;
pub use super::sources::Moments;
use super::sources::{DrawSource, Sources};
use super::switcher::{Presence, Switcher};
use crate::error::Result;
use crate::playback::{DrawnLife, Tracks, TracksConfig};
use crate::replicas::Replica;
use crate::schema::Schema;
use crate::time::TickTime;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Dead reckoning waits out a smaller step back of the present, and starts again after a larger one.
const SETBACK_S: f64 = 0.05;
/// An entity that has been back for this long after a wrongly predicted despawn meets a new end, and not that one again.
const REPEAT_S: f64 = 1.0;

pub struct Layer {
    schema: Arc<Schema>,
    pub interpolated: Tracks,
    pub reckoned: Tracks,
    /// In a recording, what stands in for the prediction.
    pub stepped: Option<Box<Tracks>>,
    /// The furthest that the present has been since it last went back.
    reckoned_to: f64,
    moments: Moments,
    /// The entities that are drawn from another source, or are easing back from one.
    switched: BTreeMap<u32, Switcher>,
    /// The living entities that a predicted despawn has lately hidden, each with the time that it has been back for.
    pub once_despawned: BTreeMap<u32, f64>,
}

impl Layer {
    pub fn new(schema: &Arc<Schema>, interpolated: TracksConfig, reckoned: TracksConfig) -> Result<Self> {
        let (interpolated, reckoned) =
            (Tracks::new(schema.clone(), interpolated)?, Tracks::new(schema.clone(), reckoned)?);
        Ok(Self {
            schema: schema.clone(),
            interpolated,
            reckoned,
            stepped: None,
            reckoned_to: f64::MIN,
            moments: Moments::default(),
            switched: BTreeMap::new(),
            once_despawned: BTreeMap::new(),
        })
    }

    pub fn add_stepped_tracks(&mut self) -> Result {
        let config = TracksConfig { max_extrapolation_s: 0.0, ease_s: 0.0, ..*self.reckoned.config() };
        Tracks::new(self.schema.clone(), config).map(|tracks| self.stepped = Some(Box::new(tracks)))
    }

    /// Follows the replica's mode, and says whether that takes it out of plain interpolation.
    pub fn set_mode(&mut self, replica: &Replica, was_there: bool) -> bool {
        let (id, wanted) = (replica.identity.id, replica.identity.mode.into());
        if let Some(switcher) = self.switched.get_mut(&id) {
            switcher.wanted = wanted;
            if !switcher.needs(DrawSource::Reckoned) {
                self.reckoned.remove(id);
            }
        } else if wanted != DrawSource::Interpolated {
            let mut state = replica.state.clone();
            let source = (was_there && self.interpolated.sample(id, &mut state)).then_some(DrawSource::Interpolated);
            self.switched
                .insert(id, Switcher::new(&self.schema, replica.identity.generation.into(), state, source, wanted));
            self.interpolated.set_hidden(id, true);
            return true;
        }
        false
    }

    /// Draws an entity that only the prediction has.
    pub fn add_provisional(&mut self, id: u32, generation: u32, state: &[u8]) {
        self.switched.insert(id, Switcher::new(&self.schema, generation, state.to_vec(), None, DrawSource::Simulated));
    }

    /// Carries the drawing of such an entity over to the server's. If it has never been drawn, it starts out hidden.
    pub fn rename(&mut self, provisional: u32, replica: &Replica) {
        let (id, generation) = (replica.identity.id, replica.identity.generation.into());
        let mut switcher = self.switched.remove(&provisional).unwrap_or_else(|| {
            let mut unseen =
                Switcher::new(&self.schema, generation, replica.state.clone(), None, DrawSource::Simulated);
            unseen.presence.hide(None);
            unseen
        });
        switcher.generation = generation;
        if let Some(back_s) = self.once_despawned.remove(&provisional) {
            self.once_despawned.insert(id, back_s);
        }
        self.switched.insert(id, switcher);
        self.interpolated.set_hidden(id, true);
    }

    /// It is `None` for an entity that is plainly interpolated, or not there.
    pub fn presence(&self, id: u32) -> Option<Presence> {
        self.switched.get(&id).map(|switcher| switcher.presence)
    }

    pub fn presence_mut(&mut self, id: u32) -> Option<&mut Presence> {
        self.switched.get_mut(&id).map(|switcher| &mut switcher.presence)
    }

    pub fn drawn(&self, id: u32) -> Option<DrawnLife> {
        match self.switched.get(&id) {
            Some(switcher) => (!switcher.presence.is_hidden()).then(|| switcher.drawn_life()),
            None => self.interpolated.drawn(id),
        }
    }

    fn shown_switched(&self) -> impl Iterator<Item = (&u32, &Switcher)> {
        self.switched.iter().filter(|(_, switcher)| !switcher.presence.is_hidden())
    }

    /// Forgets an entity that has gone, and says whether it was drawn from another source.
    pub fn forget_switch(&mut self, id: u32) -> bool {
        self.once_despawned.remove(&id);
        self.switched.remove(&id).is_some()
    }

    /// Works out this frame's states of the entities that are not plainly interpolated.
    pub fn draw_switched(&mut self, prediction: &Prediction, clock: TickTime) {
        let Self { schema, interpolated, reckoned, stepped, moments, switched, .. } = self;
        if switched.is_empty() {
            return;
        }
        let config = *reckoned.config();
        switched.retain(|&id, switcher| {
            let (generation, stepped, moments) = (switcher.generation, stepped.as_deref_mut(), *moments);
            let mut sources = Sources { id, generation, interpolated, reckoned, stepped, prediction, clock, moments };
            if switcher.draw(schema, &config, &mut sources) && !switcher.needs(DrawSource::Reckoned) {
                reckoned.remove(id);
            }
            let stays = !switcher.is_plainly_interpolated();
            if !stays {
                interpolated.set_hidden(id, false);
            }
            stays
        });
    }

    pub fn advance(&mut self, moments @ Moments { playback, present, elapsed_s }: Moments) {
        self.moments = moments;
        let TracksConfig { tick_rate, ease_s, .. } = *self.reckoned.config();
        // The present goes back when it turns out that the server has dropped time.
        if present < self.reckoned_to - SETBACK_S * tick_rate {
            self.reckoned.rewind(self.interpolated.newest_tick());
            self.reckoned_to = present;
        }
        self.reckoned_to = self.reckoned_to.max(present);
        self.interpolated.advance(playback, elapsed_s);
        self.reckoned.advance(present, elapsed_s);
        self.switched.values_mut().for_each(|switcher| switcher.advance(elapsed_s, ease_s));
        if self.once_despawned.is_empty() {
            return;
        }
        self.once_despawned.retain(|id, back_s| {
            let is_hidden = self.switched.get(id).is_some_and(|switcher| switcher.presence.is_hidden());
            *back_s = if is_hidden { 0.0 } else { *back_s + elapsed_s };
            *back_s < REPEAT_S
        });
    }

    pub fn count(&self) -> usize {
        self.interpolated.count() + self.shown_switched().count()
    }

    /// Writes the fields of one entity, and says whether it is being drawn.
    pub fn sample(&mut self, id: u32, out: &mut [u8]) -> bool {
        match self.switched.get(&id) {
            Some(switcher) if switcher.presence.is_hidden() => false,
            Some(switcher) => {
                self.schema.copy_fields(&switcher.drawn, out);
                true
            }
            None => self.interpolated.sample(id, out),
        }
    }

    /// As `Tracks::sample_all`.
    pub fn sample_all(&mut self, out: &mut [u8], stride: usize, mut ids: impl FnMut(usize, &[u32])) {
        self.interpolated.sample_all(out, stride, &mut ids);
        for (index, (&id, switcher)) in (self.interpolated.count()..).zip(self.shown_switched()) {
            self.schema.copy_fields(&switcher.drawn, &mut out[index * stride..]);
            ids(index, &[id]);
        }
    }
}
