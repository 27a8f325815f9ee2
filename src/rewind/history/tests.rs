use super::query::{Filter, Hit, Query, Search};
use super::{History, HistoryConfig};
use crate::rewind::shape::{Form, Ray, Shape};
use crate::schema::{Field, Kind, Real, Schema};
use crate::testing::seeded;
use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::TestRng;
use std::sync::Arc;

const ENTITIES: usize = 150;
const SIDE: f64 = 100.0;

/// A world of its own unit and origin, in which most things are ordinary and a few are absurd.
struct Game {
    luck: TestRng,
    unit: f64,
    origin: DVec3,
    history: History,
    /// The position and the velocity of each id that is alive.
    bodies: Vec<Option<[DVec3; 2]>>,
}

impl Game {
    fn new(mut luck: TestRng) -> Self {
        let vector = |name, offset| Field::new(name, Kind::Vector(Real::F64, 3), offset);
        let velocity = Field { rate_of: Some("position".into()), ..vector("velocity", 24) };
        let schema = Schema::new("body", 48, vec![vector("position", 0), velocity]).unwrap();
        let config = HistoryConfig { tick_rate: 20.0, duration_s: luck.random_range(0.1..2.0), ..Default::default() };
        let unit = [1.0, 1.0, 1e-6, 1e9][luck.random_range(0..4)];
        let origin = DVec3::new(1.0, -1.0, 0.0) * unit * [0.0, 0.0, 1e5, 1e10][luck.random_range(0..4)];
        let history = History::new(Arc::new(schema), config).unwrap();
        Self { luck, unit, origin, history, bodies: vec![None; ENTITIES] }
    }

    fn one_in(&mut self, count: u32) -> bool {
        self.luck.random_ratio(1, count)
    }

    /// Some lie along an axis, or in the plane of two.
    fn vector(&mut self, length: f64) -> DVec3 {
        let scale =
            length * self.unit * if self.one_in(100) { libm::exp10(self.luck.random_range(1.0..18.0)) } else { 1.0 };
        DVec3::from([(); 3].map(|()| if self.one_in(4) { 0.0 } else { self.luck.random_range(-scale..scale) }))
    }

    fn place(&mut self) -> DVec3 {
        self.origin + self.vector(SIDE) * if self.one_in(200) { 1e200 } else { 1.0 }
    }

    fn shape(&mut self, center: DVec3) -> Shape {
        let form = if self.one_in(2) {
            Form::Capsule { half_segment: self.vector(1.0), radius: self.vector(1.0).length() }
        } else {
            Form::Box { half_extents: self.vector(2.0).abs(), rotation: DQuat::from_rotation_y(self.luck.random()) }
        };
        Shape { center, form, layers: 1 }
    }

    fn shapes(&mut self) -> [Shape; 2] {
        [self.vector(2.0), DVec3::ZERO].map(|center| self.shape(center))
    }

    fn act(&mut self, tick: i64, id: u32) {
        let (mut body, mut teleports) = (self.bodies[id as usize], false);
        match (&mut body, self.luck.random_range(0..100)) {
            (None, 20..) => return,
            (None, _) => body = Some([self.place(), self.vector(10.0)]),
            (Some(_), 0) => {
                self.bodies[id as usize] = None;
                return self.history.despawn(tick, id).unwrap();
            }
            (Some(_), 1) => {
                let shapes = self.shapes();
                // It is refused if the entity has later ones.
                _ = self.history.set_shapes(tick + self.luck.random_range(-9..3), id, &shapes);
            }
            (Some([position, _]), luck @ 2..4) => (*position, teleports) = (self.place(), luck == 2),
            (Some([_, velocity]), 4..8) => *velocity = self.vector(30.0),
            (Some([_, velocity]), 8..14) => *velocity = DVec3::ZERO,
            (Some([position, velocity]), _) => *position += *velocity / 10.0,
        }
        self.bodies[id as usize] = body;
        let state: Vec<_> = body.iter().flatten().flat_map(|each| each.to_array()).flat_map(f64::to_ne_bytes).collect();
        self.history.record(tick, id, &state, teleports).unwrap();
    }

    /// It is aimed at about where some entity was.
    fn query(&mut self, moment: f64) -> Query {
        let mut state = [0; 48];
        self.history.state_at(self.luck.random_range(0..ENTITIES as u32), moment, &mut state);
        let target = self.history.schema().elements()[0].load(&state).truncate() + self.vector(1.0);
        if self.one_in(3) {
            return Query::Overlap(self.shape(target));
        }
        let away = self.vector(SIDE);
        let max_distance = [f64::MAX, away.length().max(self.unit)][self.luck.random_range(0..2)];
        Query::Ray(Ray { origin: target + away, direction: (-away).normalize_or(DVec3::X), max_distance })
    }

    /// With `narrows`, each hit shortens the ray, as in a search for the nearest.
    fn hits(&self, moment: f64, search: &Search, narrows: bool) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.history.each_hit_posed(moment, moment.floor() as i64, search, |hit| {
            hits.push(hit);
            if narrows {
                search.distance.set(search.distance.get().min(hit.contact.distance));
            }
        });
        hits.sort_by(Hit::order);
        hits
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_query_finds_just_what_testing_every_entity_does(luck in Just(()).prop_perturb(|(), luck| luck)) {
        let (mut game, mut tick, mut found) = (Game::new(luck), 0, 0);
        for frame in 0..60 {
            if frame % 30 == 0 {
                let shapes = game.shapes();
                game.history.set_default_shapes(&shapes).unwrap();
            }
            tick += if game.one_in(40) { 50 } else { game.luck.random_range(0..4) };
            (0..ENTITIES as u32).for_each(|id| game.act(tick, id));
            for _ in 0..4 {
                let moment = tick as f64 + game.luck.random_range(-40.0..4.0);
                let query = game.query(moment);
                let search = || Search::new(query, Filter { layers: 1, ignored: Some(0) });
                let all = game.hits(moment, &Search { culls: false, ..search() }, false);
                prop_assert_eq!(&game.hits(moment, &search(), false), &all);
                prop_assert_eq!(game.hits(moment, &search(), true).first().copied(), all.first().copied());
                found += usize::from(!all.is_empty());
            }
        }
        prop_assert!(found > 30, "only {} queries met anything", found);
    }
}
