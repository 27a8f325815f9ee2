//! What the games and the network may do between two frames.

use super::aim::Aim;
use super::events::{Verdict, goodbye_text};
use super::{Path, ROUGH_WEATHER, SEATS, Seat, Thing, Weather, World};
use crate::abi::*;
use crate::dice::Dice;
use crate::objects::shapes;

fn anyone(dice: &mut Dice) -> u32 {
    dice.pick(&[0, NR_NO_CLIENT, 0, 1, 2])
}

/// Seldom long enough to end the connections.
fn frame_s(dice: &mut Dice) -> f64 {
    dice.frame_s().min(if dice.one_in(8) { 20.0 } else { 0.3 })
}

impl Seat {
    pub fn path(&mut self, is_up: bool) -> &mut Path {
        if is_up { &mut self.up } else { &mut self.down }
    }
}

impl World {
    pub fn make_a_move(&mut self, dice: &mut Dice) {
        let id = dice.below(self.seats.len());
        match dice.below(27) {
            0..6 => {
                let frame_s = frame_s(dice);
                (0..dice.setting(3, &[1, 1, 1, 1, 1, 1, 8, 8, 8, 8, 8, 40, 40, 40, 300]))
                    .for_each(|_| self.frame(frame_s));
            }
            6..10 => {
                let entity = self.entity(dice);
                self.change_an_entity(dice, entity);
            }
            10 => self.change_a_view(dice, id as u32),
            11 | 12 => self.disturb(dice, id),
            13 | 16 => self.handle_mail(dice, id),
            14 => self.change_a_seat(dice, id),
            17 => self.take_aim(dice, id),
            18 => self.handle_levels(dice, id),
            19 => {
                let scale = dice.pick(&[0.0, 1.0, 0.0, 1.0, 0.05, 0.3, 4.0, 0.01, f64::NAN]);
                call!(nr_server_set_time_scale(self.server.handle, scale));
            }
            20 => self.watch(dice, id),
            21 | 22 => self.relink(dice),
            25 | 26 => self.handle_recordings(dice, id),
            23 | 24 => self.act_out_of_turn(dice, id),
            _ => self.call_out_of_turn(dice, id),
        }
    }

    fn watch(&mut self, dice: &mut Dice, id: usize) {
        let (client, entity_type) = (self.seats[id].client.handle, dice.below(self.types.len() + 1) as u32);
        call!(nr_client_watch_field(client, entity_type, dice.pick(&[NR_ALL_FIELDS, 0, 1, 5])));
        if dice.one_in(2) {
            call!(nr_client_watch_lifecycle(client, entity_type));
        }
    }

    pub fn spawn(&mut self, dice: &mut Dice, id: u32) {
        let entity_type = dice.below(self.types.len()) as u32;
        self.spawn_as(dice, id, entity_type);
    }

    fn spawn_as(&mut self, dice: &mut Dice, id: u32, entity_type: u32) {
        let Some(layout) = self.types.get(entity_type as usize) else { return };
        let (state, owner, links) = (layout.state(dice, f64::from(id % 16)), anyone(dice), self.links(dice));
        let state = layout.linked(state, links.target, links.parent);
        if call!(nr_server_spawn(self.server.handle, entity_type, id, owner, source(&state), state.len())) == NR_OK {
            self.things.insert(id, Thing { entity_type, is_moving: !dice.one_in(3), links });
        }
    }

    /// Mostly one that exists.
    pub fn entity(&self, dice: &mut Dice) -> u32 {
        let living = self.things.keys().nth(dice.below(self.things.len()));
        living.copied().filter(|_| !dice.one_in(5)).unwrap_or_else(|| dice.id())
    }

    pub fn change_an_entity(&mut self, dice: &mut Dice, id: u32) {
        let server = self.server.handle;
        let Some(thing) = self.things.get_mut(&id) else { return self.spawn(dice, id) };
        let layout = &self.types[thing.entity_type as usize];
        let state = layout.linked(layout.state(dice, 9.0), thing.links.target, thing.links.parent);
        match dice.below(12) {
            0 | 1 => {
                let next_type = (thing.entity_type + 1) % self.types.len() as u32;
                must!(nr_server_despawn(server, id));
                self.things.remove(&id);
                match dice.below(4) {
                    0 | 1 => {}
                    2 => self.spawn(dice, id),
                    _ => self.spawn_as(dice, id, next_type),
                }
            }
            2 if dice.one_in(2) => {
                let (mut state, size) = (state.clone(), state.len());
                if call!(nr_server_commit_state(server, id, target(&mut state), size)) == NR_OK {
                    must!(nr_server_commit_state_batch(server, thing.entity_type, &id, target(&mut state), size, 1));
                }
            }
            2 => _ = call!(nr_server_set_state_batch(server, thing.entity_type, &id, source(&state), state.len(), 1)),
            3 => _ = call!(nr_server_teleport(server, id, source(&state), state.len())),
            4 => _ = must!(nr_server_set_owner(server, id, anyone(dice))),
            5 | 6 => _ = call!(nr_server_set_mode(server, anyone(dice), id, dice.below(6) as u32)),
            7 => _ = call!(nr_server_set_visibility(server, anyone(dice), id, dice.below(5) as u32)),
            8 => _ = call!(nr_server_set_priority(server, anyone(dice), id, dice.real(1.0))),
            9 => {
                let shapes = shapes(dice);
                call!(nr_server_set_shapes(server, id, shapes.as_ptr(), shapes.len()));
            }
            10 => thing.is_moving ^= true,
            // Enough for a snapshot to take several packets.
            _ => (100..124).for_each(|id| self.spawn(&mut Dice(&[id as u8, 0, id as u8]), id)),
        }
    }

    fn change_a_view(&mut self, dice: &mut Dice, client: u32) {
        let (server, center) = (self.server.handle, [dice.real(3.0), 0.0, 0.0]);
        let (team, entity) = (dice.pick(&[0, 1, NR_NO_TEAM]), self.entity(dice));
        call!(match dice.below(9) {
            5 => nr_server_set_numbered_view(server, client, dice.below(9) as u32, center.as_ptr(), dice.real(4.0)),
            6 => nr_server_set_client_team(server, client, team),
            7 => nr_server_set_entity_team(server, entity, team),
            8 => nr_server_spectate(server, client, anyone(dice)),
            0 | 1 => nr_server_set_view(server, client, center.as_ptr(), dice.real(4.0)),
            2 => nr_server_set_view(server, client, null(), 0.0),
            4 => nr_server_set_send_rate(server, client, dice.pick(&[10.0, 0.5, 240.0, 0.0])),
            _ => nr_server_set_bytes_per_second(server, client, dice.pick(&[500.0, 2000.0, 1e9, 0.0])),
        });
    }

    /// Often at an entity that then changes, while the client still draws it as it was.
    fn take_aim(&mut self, dice: &mut Dice, id: usize) {
        let entity = self.entity(dice);
        self.seats[id].aim = Some(Aim::new(dice, entity));
        for _ in 0..dice.below(4) {
            self.change_an_entity(dice, entity);
            (0..dice.below(8)).for_each(|_| self.frame(1.0 / 30.0));
        }
    }

    fn disturb(&mut self, dice: &mut Dice, id: usize) {
        let is_up = dice.one_in(2);
        let path = self.seats[id].path(is_up);
        let at = dice.below(path.in_flight.len());
        let datagram = match dice.below(7) {
            0 => path.in_flight.remove(at),
            1 => path.in_flight.get(at).cloned(),
            2 => path.in_flight.remove(at).and(None),
            3 => {
                path.in_flight.make_contiguous()[at..].reverse();
                None
            }
            6 => {
                path.weather = dice.pick(&ROUGH_WEATHER);
                None
            }
            _ => {
                // The longest hold is of more packets than any ring of acknowledgements has room for.
                let held = dice.pick(&[3, 200, 3, 600]);
                path.weather = dice.pick(&[
                    Weather::Slow(held),
                    Weather::Clear,
                    Weather::Lost,
                    Weather::Slow(held),
                    Weather::Narrow,
                ]);
                None
            }
        };
        datagram.inspect(|datagram| self.deliver(id, is_up, datagram));
    }

    fn change_a_seat(&mut self, dice: &mut Dice, id: usize) {
        let code = dice.pick(&[0, 3, 100, 101, u32::MAX]);
        let text = goodbye_text(code);
        match dice.below(12) {
            0 | 1 if self.seats.len() < SEATS => self.seats.extend(Seat::new(self.manifest.handle, dice)),
            0..3 => {
                let Some(fresh) = Seat::new(self.manifest.handle, dice) else { return };
                let Seat { up, down, sessions, is_forged, is_host, was_accepted, .. } = self.seats.remove(id);
                self.seats.insert(
                    id,
                    Seat { up, down, sessions, is_forged, is_host, was_accepted, is_reused: true, ..fresh },
                );
                // Two attempts to connect are told apart by their times.
                self.now += 0.001;
            }
            3 => _ = call!(nr_server_disconnect_with(self.server.handle, id as u32, code, text.as_ptr())),
            4 => _ = call!(nr_client_disconnect_with(self.seats[id].client.handle, code, text.as_ptr())),
            5 => self.seats[id].is_deaf ^= true,
            8 => self.seats[id].verdict = dice.pick(&[Verdict::Accept, Verdict::Refuse(code), Verdict::Wait]),
            9.. => self.is_paused ^= true,
            _ => self.seats[id].is_stalled ^= true,
        }
    }

    /// Parts of a frame on their own, and the calls that only read.
    fn call_out_of_turn(&mut self, dice: &mut Dice, id: usize) {
        let (server, client, entity) = (self.server.handle, self.seats[id].client.handle, self.entity(dice));
        let entity_type = self.things.get(&entity).map_or(0, |thing| thing.entity_type);
        let Some(layout) = self.types.get(entity_type as usize) else { return };
        let (mut state, size) = (layout.room(1), layout.size);
        self.now += frame_s(dice);
        match dice.below(15) {
            0 => _ = must!(nr_server_next_tick(server, self.now, null_mut())),
            1 => {
                let input = self.input.as_ref().map_or(Vec::new(), |layout| layout.state(dice, 2.0));
                call!(nr_client_advance(client, self.now, source(&input), input.len()));
            }
            2 if dice.one_in(4) => {
                call!(nr_client_set_input_delay(client, dice.pick(&[3, 0, 60, u32::MAX])));
                self.ask_for_input(client, entity);
            }
            2 => _ = self.step(id),
            3 if dice.one_in(2) => {
                call!(nr_client_commit_predicted(client, entity, target(&mut layout.state(dice, 2.0)), size));
                call!(nr_client_mark_teleport(client, entity));
            }
            3 => _ = call!(nr_client_set_predicted(client, entity, source(&layout.state(dice, 2.0)), size)),
            4 => self.rewind(anyone(dice), &Aim::new(dice, entity)),
            5 => _ = call!(nr_server_get_rewound_state(server, anyone(dice), entity, target(&mut state), size)),
            6 => _ = call!(nr_client_sample(client, entity_type, entity, target(&mut state), size)),
            7 => _ = call!(nr_client_get_field_bytes(client, entity_type, dice.id(), &mut 0.0)),
            8 if dice.one_in(2) => {
                let mut types = vec![0; dice.below(4)];
                call!(nr_server_get_positionless_types(server, types.as_mut_ptr(), types.len(), &mut 0));
            }
            8 => _ = call!(nr_server_get_field_bytes(server, id as u32, entity_type, dice.id(), &mut 0.0)),
            9 => _ = fetch!(nr_client_next_correction(client)),
            10 => return self.write_down(id),
            11 => return self.write_up(id),
            12 => return self.check_transfers(id),
            13 => return self.take_server_events(),
            _ => return self.run_client(id),
        }
        layout.assert_finite("a state", &state);
    }
}
