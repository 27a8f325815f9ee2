//! What a client's steps spawn, despawn and board ahead of the server, and how the server's game follows.

use super::links::Links;
use super::{Seat, Thing, World};
use crate::abi::*;
use crate::dice::Dice;

/// The server's answers take these ids in turn.
const FIRST_ANSWER: u32 = 200;
const ANSWERS: u32 = 5;

/// Each is done in one tick of so many, or never for 0, so that a replay does the same.
#[derive(Clone, Copy)]
pub struct Habits {
    entity_type: u32,
    volley: u32,
    spawns: i64,
    answers: i64,
    despawns: i64,
    boards: i64,
}

impl Habits {
    pub fn new(dice: &mut Dice) -> Self {
        let spawns = dice.pick(&[7, 0, 23, 1, 0]);
        Self {
            entity_type: dice.setting(0, &[1, 1, 2, 3]),
            volley: dice.setting(1, &[2, 3, 9]),
            spawns,
            answers: dice.setting(spawns, &[0, 6, 14]),
            despawns: dice.pick(&[11, 0, 3]),
            boards: dice.pick(&[0, 13, 2]),
        }
    }
}

fn is_due(tick: i64, period: i64) -> bool {
    tick.checked_rem(period) == Some(0)
}

impl Seat {
    /// Says whether the verdict was awaited, and leaves the game's entities as they should be.
    pub fn hear_verdict(&mut self, event: &nr_event) -> bool {
        let was_awaited = self.unjudged.get_mut().remove(&event.provisional_id);
        let was_drawn = self.announced.remove(&(event.provisional_id, event.entity_type));
        let is_joined = event.entity != event.provisional_id;
        self.foreseen.remove(&event.provisional_id);
        self.foreseen.extend((is_joined && !was_drawn).then_some(event.entity));
        was_awaited && (!was_drawn || (is_joined && self.announced.insert((event.entity, event.entity_type))))
    }
}

impl World {
    /// Follows an input of a client's that was made for `tick`.
    pub fn answer_input(&mut self, id: u32, tick: i64) {
        let (server, Habits { entity_type, volley, answers, .. }) =
            (self.server.handle, self.seats[id as usize].habits);
        let Some(layout) = self.types.get(entity_type as usize) else { return };
        for _ in (0..volley).filter(|_| is_due(tick, answers) && !self.is_still) {
            self.answers += 1;
            let (entity, state) = (FIRST_ANSWER + self.answers % ANSWERS, layout.linked(layout.ordinary(1.0), 0, 0));
            if self.things.remove(&entity).is_some() {
                must!(nr_server_despawn(server, entity));
            }
            if call!(nr_server_spawn(server, entity_type, entity, id, source(&state), state.len())) == NR_OK {
                self.things.insert(entity, Thing { entity_type, is_moving: true, links: Links::default() });
            }
        }
    }

    pub fn predict_spawn(&self, id: usize, entity_type: u32, state: &[u8]) {
        let (seat, mut entity) = (&self.seats[id], 0);
        if call!(nr_client_spawn(seat.client.handle, entity_type, source(state), state.len(), &mut entity)) == NR_OK {
            let is_new = seat.unjudged.borrow_mut().insert(entity);
            assert!(is_new && entity >= NR_FIRST_PROVISIONAL_ID, "a spawn was given the id {entity}");
        }
    }

    /// Call it in a step, with the entities of one type that the client steps.
    pub fn act(&self, id: usize, tick: i64, entity_type: u32, entities: &[u32]) {
        let (seat, layout) = (&self.seats[id], &self.types[entity_type as usize]);
        let (client, habits) = (seat.client.handle, seat.habits);
        // Entities are picked in turn, so one may come to be its own parent, or its parent's.
        let pick = |salt: i64| entities.get((tick / salt).rem_euclid(entities.len().max(1) as i64) as usize).copied();
        let parent = Self::name(client, pick(3).filter(|_| tick & 4 == 0).unwrap_or(tick.rem_euclid(3) as u32));
        if entity_type == habits.entity_type && is_due(tick, habits.spawns) {
            let state = layout.linked(layout.ordinary(1.0), parent, if habits.boards > 0 { parent } else { 0 });
            (0..habits.volley).for_each(|_| self.predict_spawn(id, entity_type, &state));
        }
        let (Some(entity), mut state) = (pick(1), layout.room(1)) else { return };
        if is_due(tick, habits.boards) {
            must!(nr_client_get_predicted(client, entity, target(&mut state), layout.size));
            if call!(nr_client_reparent(client, entity, parent, target(&mut state), layout.size)) == NR_OK {
                layout.assert_finite("a predicted state under a new parent", &state);
                call!(nr_client_set_predicted(client, entity, source(&state), layout.size));
            }
        }
        if is_due(tick, habits.despawns) {
            call!(nr_client_despawn(client, entity));
        }
    }

    /// The same calls with any arguments, whether a step is running or not.
    pub fn act_out_of_turn(&mut self, dice: &mut Dice, id: usize) {
        let client = self.seats[id].client.handle;
        let entity = if dice.one_in(3) { NR_FIRST_PROVISIONAL_ID + dice.below(4) as u32 } else { self.entity(dice) };
        let Some(layout) = self.types.get(dice.below(self.types.len())) else { return };
        let (mut state, entity_type) = (layout.state(dice, 2.0), dice.below(self.types.len() + 1) as u32);
        let reference = if dice.one_in(3) { dice.word(8) } else { Self::name(client, self.entity(dice)) };
        if dice.one_in(2) {
            self.now += 1.0 / self.config.tick_rate;
            self.begin_frame(id);
            self.step(id);
        }
        match dice.below(7) {
            0 => self.predict_spawn(id, entity_type, &state),
            1 => _ = call!(nr_client_despawn(client, entity)),
            2 => _ = call!(nr_client_reparent(client, entity, reference, target(&mut state), state.len())),
            3 => _ = call!(nr_client_resolve(client, reference, null_mut())),
            4 => _ = call!(nr_client_sample_local(client, entity_type, entity, target(&mut state), state.len())),
            5 => {
                let input = self.input.as_ref().map_or(Vec::new(), |layout| layout.state(dice, 2.0));
                call!(nr_client_set_player_input(client, dice.below(10) as u32, source(&input), input.len()));
            }
            _ => self.seats[id].habits = Habits::new(dice),
        }
    }
}
