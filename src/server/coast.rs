//! Keeps an entity moving while its authority passes to a client. That client's first state is a round trip away, and
//! until then nobody steps the entity.

use super::slot::Slot;
use super::world::World;
use crate::error::{Result, try_vec};
use crate::playback::easing::{DEFAULT_EASE_S, Easing};
use crate::playback::{CARRY_S, RecentSamples};
use crate::schema::Scope;
use crate::time::tick_ring::TickRing;

/// The samples that a guess is made from.
const SAMPLES: usize = 3;
/// The guess's error leaves the owner's states over this many times as long as the guess lasted.
const EASE_PER_GUESS: f64 = 3.0;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The game may still set the state of the tick in which it handed the entity over.
    Handed,
    Guessing,
    /// The owner's states have begun to apply, and the error takes this long to fade.
    Easing {
        ease_s: f64,
    },
}

pub struct Coast {
    phase: Phase,
    /// What was last sent of the entity, and then the state in which it was handed over.
    samples: TickRing,
    /// The state that the latest guess left in the world, and its count of teleports. Any other is the game's doing.
    left: Vec<u8>,
    teleports: u8,
    /// Working room: the world's state, and the guess.
    stored: Vec<u8>,
    guess: Vec<u8>,
    easing: Easing,
}

impl Coast {
    /// `slot` is the new owner's, if it has seen the entity. Its records show a turn, and the speed of a position that
    /// has no rate.
    pub fn new(world: &World, entity: u32, slot: Option<&Slot>) -> Result<Self> {
        let schema = &world.type_of(entity).schema;
        let (mut samples, mut left) = (TickRing::new(schema.size(), SAMPLES + 1)?, try_vec(0, schema.size())?);
        left.copy_from_slice(schema.neutral());
        world.read_state(entity, &mut left);
        if let Some(slot) = slot {
            let (layout, mut lanes) = (slot.layout(&world.manifest), world.manifest.format.room_for_lanes());
            let parent_of = |state: &[u8]| schema.parent_in(state).map(|parent| parent.id);
            let parent = parent_of(&left);
            for record in (0..SAMPLES).rev().filter_map(|back| slot.baseline.latest().nth(back)) {
                (0..layout.groups()).for_each(|group| lanes[group] = *record.group(group));
                layout.dequantise(&lanes, &mut left);
                if parent_of(&left) != parent {
                    samples.clear();
                    continue;
                }
                samples.record(world.tick - i64::from((world.tick as u32).wrapping_sub(record.stamp.tick)), &left);
            }
        }
        let (mut stored, guess) = (try_vec(0, schema.size())?, try_vec(0, schema.size())?);
        stored.copy_from_slice(schema.neutral());
        Ok(Self { phase: Phase::Handed, samples, left, teleports: 0, stored, guess, easing: Easing::try_new(schema)? })
    }

    /// Writes the entity's state for `tick`, where the owner has given none. Gives false if it is not to be guessed at
    /// any more: it was at rest, the game has moved it itself, or the owner is overdue.
    pub fn guess(&mut self, world: &World, entity: u32, tick: i64, state: &mut [u8]) -> bool {
        let Some(ahead_s) = self.project(world, entity, tick) else { return false };
        state.copy_from_slice(&self.stored);
        world.type_of(entity).motion().for_each(|element| element.copy(&self.guess, state));
        ahead_s <= CARRY_S
    }

    /// Notes what the world has made of a guess, which it rounds.
    pub fn note_stored(&mut self, world: &World, entity: u32) {
        world.read_state(entity, &mut self.left);
    }

    /// Adds what is left of the guess's error to the owner's state for `tick`, and says whether there is any.
    pub fn ease(&mut self, world: &World, entity: u32, tick: i64, state: &mut [u8]) -> bool {
        let entity_type = world.type_of(entity);
        if let Phase::Easing { ease_s } = self.phase {
            self.easing.advance(world.manifest.tick_s(), ease_s);
        } else {
            let ahead_s = self.project(world, entity, tick);
            let Some(ahead_s) = ahead_s.filter(|_| !entity_type.schema.changes_parent(&self.guess, state)) else {
                return false;
            };
            self.stored.copy_from_slice(state);
            entity_type.motion().for_each(|element| element.copy(&self.guess, &mut self.stored));
            self.easing.absorb(&entity_type.schema, &self.stored, state);
            self.phase = Phase::Easing { ease_s: (EASE_PER_GUESS * ahead_s).max(DEFAULT_EASE_S) };
        }
        self.easing.apply(&entity_type.schema, state);
        self.easing.is_active()
    }

    /// Whether the entity, which has this count of teleports, has jumped since the guess began.
    pub fn is_overruled(&self, teleports: u8) -> bool {
        self.phase != Phase::Handed && teleports != self.teleports
    }

    pub fn is_easing(&self) -> bool {
        matches!(self.phase, Phase::Easing { .. })
    }

    /// Reads the world's state into `stored`, works out `guess`, and gives how far ahead that is.
    fn project(&mut self, world: &World, entity: u32, tick: i64) -> Option<f64> {
        let (entity_type, known) = (world.type_of(entity), &world.entities[entity as usize]);
        world.read_state(entity, &mut self.stored);
        if self.phase == Phase::Handed {
            let activity = world.activity(entity, Scope::Owner);
            if activity.is_resting(&world.manifest, tick - 1) {
                return None;
            }
            let handed_at = activity.changed_tick.min(tick - 1);
            self.samples.discard_through(known.teleport_tick.min(handed_at) - 1);
            self.samples.discard_after(handed_at);
            self.samples.record(handed_at, &self.stored);
            (self.phase, self.teleports) = (Phase::Guessing, known.teleports);
        } else if entity_type.motion().any(|element| element.differs_at_all(&self.stored, &self.left)) {
            return None;
        }
        let (tick_s, held) = (world.manifest.tick_s(), self.samples.len());
        let sample = |back: usize| self.samples.entry(held.saturating_sub(1 + back));
        let span_s = |back: usize| (back + 1 < held).then(|| (sample(back).0 - sample(back + 1).0) as f64 * tick_s);
        let recent = RecentSamples { states: [0, 1, 2].map(|back| sample(back).1), spans_s: [0, 1].map(span_s) };
        let ahead_s = (tick - sample(0).0) as f64 * tick_s;
        recent.project(&entity_type.schema, ahead_s, &mut self.guess);
        Some(ahead_s)
    }
}
