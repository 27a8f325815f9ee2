//! Passing what a record has done to a replica on to the drawing, the prediction and the events.

use super::prediction::Prediction;
use super::riders::Riders;
use super::scene::Scene;
use super::tap::Recording;
use super::watch::Watch;
use crate::connection::messages::{Message, Messages};
use crate::error::Result;
use crate::manifest::Manifest;
use crate::replicas::{Replica, Update};
use crate::snapshot::{Place, Record};

/// The parts of a client that follow its replicas.
pub struct Listeners<'a> {
    pub manifest: &'a Manifest,
    pub scene: &'a mut Scene,
    pub riders: &'a mut Riders,
    pub watch: &'a mut Watch,
    pub prediction: &'a mut Prediction,
    pub recording: &'a mut Recording,
    pub messages: &'a Messages,
    pub dropped_samples: &'a mut u64,
}

impl Listeners<'_> {
    /// It is inlined for a plain move, which leaves little of it.
    #[inline(always)]
    pub fn take(&mut self, slot: usize, replica: &Replica, update: Update, record: Option<Record>) {
        let Self { manifest, scene, riders, watch, prediction, recording, messages, dropped_samples } = self;
        recording.feed(move |tap| tap.note(slot, replica, update, record));
        let join = |_: &mut Scene, birth: Option<Place>| {
            let (identity, born_tick) = (replica.identity, birth.map_or(replica.tick, |place| place.tick));
            manifest.types[identity.entity_type].predict_spawns.then_some(())?;
            prediction.join(identity, born_tick).inspect(|&provisional| riders.rename(provisional, identity))
        };
        let shown = present(scene, watch, manifest, (slot, replica), update, join, || (messages, messages.peek()));
        // The baselines must follow the server's even if there is no room to draw, so a failure is only counted.
        **dropped_samples += u64::from(shown.is_err());
        **dropped_samples += u64::from(predict(prediction, manifest, slot, replica, update).is_err());
    }

    #[inline(never)]
    pub fn take_unusual(&mut self, slot: usize, replica: &Replica, update: Update, record: Option<Record>) {
        self.take(slot, replica, update, record);
    }
}

/// Passes an update on to the drawing and the events. For an entity that enters with some birth, `join` gives any id that it
/// is drawn under already. For one that leaves, `messages` gives what `Scene::leave` takes.
#[inline(always)]
pub(super) fn present<'a>(
    scene: &mut Scene,
    watch: &mut Watch,
    manifest: &Manifest,
    (slot, replica): (usize, &Replica),
    update: Update,
    join: impl FnOnce(&mut Scene, Option<Place>) -> Option<u32>,
    messages: impl FnOnce() -> (&'a Messages, Option<Message>),
) -> Result {
    let entity_type = replica.identity.entity_type;
    if watch.is_watching(entity_type) {
        let told = tell(scene, watch, manifest, (slot, replica), update);
        scene.agenda.dropped += u64::from(told.is_err());
    }
    let is_watched = || manifest.types[entity_type].predict_spawns || watch.watches_lives(entity_type);
    match update {
        Update::Entered(birth) => {
            let provisional = join(scene, birth);
            scene.enter(replica, birth, provisional, is_watched())
        }
        Update::Left { place, cause, .. } => {
            let pushed = show(scene, replica, update);
            scene.leave(replica, place, is_watched().then_some(cause), messages()).and(pushed)
        }
        _ => show(scene, replica, update),
    }
}

/// Makes events of the watched changes in an update.
fn tell(
    scene: &mut Scene,
    watch: &mut Watch,
    manifest: &Manifest,
    (slot, replica): (usize, &Replica),
    update: Update,
) -> Result {
    let (identity, tick) = (replica.identity, replica.sample_for(update).map_or(replica.tick, |(tick, _)| tick));
    let schema = &manifest.types[identity.entity_type].schema;
    watch.review(schema, (slot, replica), update, |news, states| scene.tell(identity, tick, news, states))
}

/// Passes the sample and the mode in an update on to the drawing.
#[inline(always)]
fn show(scene: &mut Scene, replica: &Replica, update: Update) -> Result {
    let Some((tick, marks)) = replica.sample_for(update) else { return Ok(()) };
    let pushed = scene.push(replica, tick, marks);
    if matches!(update, Update::Restated { before, .. } if before.mode != replica.identity.mode) {
        scene.set_mode(replica, true);
    }
    pushed
}

/// Passes an update on to the prediction.
#[inline(always)]
fn predict(prediction: &mut Prediction, manifest: &Manifest, slot: usize, replica: &Replica, update: Update) -> Result {
    let identity = replica.identity;
    match update {
        Update::RestedUntil(_) => {}
        Update::Left { .. } => prediction.remove(identity.id),
        _ if identity.mode.is_simulated() => {
            let has_teleported = matches!(update, Update::Restated { teleported_at: Some(_), .. });
            return prediction.confirm(&manifest.types[identity.entity_type].schema, slot, replica, has_teleported);
        }
        // A predicted spawn may turn out to be of another mode.
        Update::Restated { .. } | Update::Entered(_) => prediction.remove(identity.id),
        Update::Moved => {}
    }
    Ok(())
}
