//! How wrongly a client would draw an entity if it got no update: its own extrapolation, run on what it was sent.

use super::slot::Slot;
use super::world::World;
use crate::manifest::Manifest;
use crate::playback::{CARRY_S, RecentSamples};
use crate::schema::Element;
use crate::snapshot::{Group, PastRecord};

/// What counts as a step of a field that is sent exactly.
const EXACT_STEP: f64 = 0.001;
/// Any larger error is as bad, and sums of these stay finite.
pub const MOST_STEPS: f32 = 1e20;

/// Errors count steps of each field's precision, which is how the game has said what matters. Positions all count in
/// the finest step of any type's, so that a metre is a metre.
pub struct DrawnError {
    position_step: f64,
    /// Working room: the states that the client has, its guess from them, the truth, and a record's lanes.
    sent: [Vec<u8>; 3],
    guess: Vec<u8>,
    truth: Vec<u8>,
    lanes: Vec<Group>,
}

fn step_of(element: &Element) -> f64 {
    Some(element.precision).filter(|&step| step > 0.0).unwrap_or(EXACT_STEP)
}

impl DrawnError {
    pub fn new(manifest: &Manifest) -> Self {
        let steps = manifest.types.iter().filter_map(|each| Some(step_of(each.position.as_ref()?)));
        let state = || manifest.room_for_state();
        Self {
            position_step: steps.fold(f64::INFINITY, f64::min),
            sent: [state(), state(), state()],
            guess: state(),
            truth: state(),
            lanes: manifest.format.room_for_lanes(),
        }
    }

    /// The error at `tick`, and whether a field that is not interpolated is out of date, such as a count or a flag. It is
    /// `None` if every record is lost that the slot remembers.
    pub fn of(&mut self, world: &World, slot: &Slot, tick: i64) -> Option<(f32, bool)> {
        let (entity_type, layout) = (&world.manifest.types[slot.identity.entity_type], slot.layout(&world.manifest));
        self.guess_at(world, slot, tick)?;
        let (schema, truth) = (&entity_type.schema, &mut self.truth[..entity_type.schema.size()]);
        layout.dequantise(slot.lanes(world), truth);
        let mut has_stale_field = false;
        let error_of = |element: &Element| {
            if self.guess[element.bytes()] == truth[element.bytes()] || !element.is_in_both(&self.guess, truth) {
                return 0.0;
            } else if !element.smooth {
                has_stale_field = true;
                return 0.0;
            }
            let is_position = entity_type.position.as_ref().is_some_and(|position| position.offset == element.offset);
            let step = if is_position { self.position_step } else { step_of(element) };
            element.distance(element.load(&self.guess), element.load(truth)) / step
        };
        let sent = schema.elements().iter().filter(|element| element.scope <= slot.audience);
        let steps = sent.map(error_of).map(|error| error * error).sum::<f64>().sqrt().min(MOST_STEPS.into()) as f32;
        Some((steps, has_stale_field))
    }

    /// Records in flight are taken to arrive.
    fn guess_at(&mut self, world: &World, slot: &Slot, tick: i64) -> Option<()> {
        let (layout, tick_s) = (slot.layout(&world.manifest), world.manifest.tick_s());
        let (schema, size) = (layout.schema(), layout.schema().size());
        let age = |record: &PastRecord| i64::from((tick as u32).wrapping_sub(record.stamp.tick));
        let mut load = |record: &PastRecord, state: &mut [u8]| {
            (0..layout.groups()).for_each(|group| self.lanes[group] = *record.group(group));
            state[..size].copy_from_slice(schema.neutral());
            layout.dequantise(&self.lanes, &mut state[..size]);
        };
        let mut records = slot.baseline.latest().filter(|record| !record.stamp.is_lost);
        let newest = records.next()?;
        if newest.stamp.resting {
            load(&newest, &mut self.guess);
            return Some(());
        }
        load(&newest, &mut self.sent[0]);
        let (mut spans_s, mut later) = ([None; 2], age(&newest));
        for ((span_s, state), earlier) in spans_s.iter_mut().zip(&mut self.sent[1..]).zip(records) {
            // The client is told when a rest ended.
            let woke = tick - slot.woke_tick(world);
            let left = if earlier.stamp.resting && woke > later { woke.min(age(&earlier)) } else { age(&earlier) };
            load(&earlier, state);
            (*span_s, later) = (Some((left - later) as f64 * tick_s), left);
            if earlier.stamp.resting {
                break;
            }
        }
        let recent = RecentSamples { states: self.sent.each_ref().map(|state| &state[..size]), spans_s };
        recent.project(schema, (age(&newest) as f64 * tick_s).min(CARRY_S), &mut self.guess[..size]);
        Some(())
    }
}
