use super::easing::Easing;
use super::extrapolate::RecentSamples;
use super::{Interpolator, Marks, Tracks, TracksConfig};
use crate::error::Outcome;
use crate::schema::Schema;
use crate::schema::{Field, Kind, Real};
use crate::testing::seeded;
use crate::time::timeline::TimelineConfig;
use glam::DVec4;
use proptest::prelude::*;
use std::sync::Arc;

const TICK_RATE: f64 = 60.0;

fn tracks(schema: &Arc<Schema>, change: impl FnOnce(&mut TracksConfig)) -> Tracks {
    let mut config = TracksConfig::new(TICK_RATE);
    change(&mut config);
    Tracks::new(Arc::clone(schema), config).unwrap()
}

fn line(change: impl FnOnce(&mut TracksConfig)) -> Tracks {
    let x = Field::new("x", Kind::Vector(Real::F64, 1), 0);
    tracks(&Arc::new(Schema::new("line", 8, vec![x]).unwrap()), change)
}

fn push(tracks: &mut Tracks, tick: i64, x: f64, marks: Marks) {
    tracks.begin_snapshot(tick, 3.0);
    assert_eq!(tracks.push(1, tick, &x.to_le_bytes(), marks).unwrap(), Outcome::Done);
}

fn draw(tracks: &mut Tracks, moment: f64) -> f64 {
    let mut x = [0; 8];
    tracks.advance(moment, 1.0 / TICK_RATE);
    assert!(tracks.sample(1, &mut x));
    f64::from_le_bytes(x)
}

#[test]
fn a_teleport_is_drawn_at_its_own_tick_without_its_sample() {
    let mut tracks = line(|_| {});
    let marks = Marks { teleported_at: Some(4), ..Marks::default() };
    push(&mut tracks, 0, 0.0, Marks::default());
    push(&mut tracks, 9, 105.0, marks);
    push(&mut tracks, 12, 108.0, marks);
    let drawn = [0.0, 3.9, 4.0, 8.0, 10.5].map(|moment| draw(&mut tracks, moment));
    assert_eq!(drawn, [0.0, 0.0, 105.0, 105.0, 106.5]);
}

#[test]
fn a_hidden_entity_is_played_but_not_listed() {
    let mut tracks = line(|_| {});
    push(&mut tracks, 0, 0.0, Marks::default());
    push(&mut tracks, 4, 4.0, Marks::default());
    tracks.set_hidden(1, true);
    assert_eq!((draw(&mut tracks, 1.0), tracks.count()), (1.0, 0));
    tracks.set_hidden(1, false);
    assert_eq!(tracks.count(), 1);
}

#[test]
fn fed_every_tick_with_no_delay_it_draws_each_sample_exactly() {
    let mut tracks = line(|_| {});
    for tick in 0..100 {
        let x = f64::from(tick * tick % 17);
        push(&mut tracks, tick.into(), x, Marks::default());
        assert_eq!(draw(&mut tracks, tick.into()), x);
    }
    assert_eq!(tracks.stats().corrections, 0);
}

/// The most that a frame's move differs from 1, once `path` has been followed for a while.
fn unevenness(mut tracks: Tracks, sent_every: impl Fn(i64) -> i64, ahead: f64, path: impl Fn(f64) -> f64) -> f64 {
    let (mut last, mut most, mut next_sent) = (0.0, 0.0f64, 0);
    for tick in 0..900 {
        if tick % 3 == 0 {
            tracks.begin_snapshot(tick, 3.0);
        }
        if tick == next_sent {
            push(&mut tracks, tick, path(tick as f64), Marks::default());
            next_sent += sent_every(tick);
        }
        let x = draw(&mut tracks, (tick as f64 + ahead).max(0.0));
        most = if tick > 240 { most.max((x - last - 1.0).abs()) } else { 0.0 };
        last = x;
    }
    most
}

#[test]
fn dead_reckoning_is_smooth() {
    let reckoned = || line(|config| (config.max_entity_delay_s, config.max_extrapolation_s) = (0.0, 0.5));
    assert!(unevenness(reckoned(), |_| 3, 6.0, |tick| tick) < 1e-4);
    // The true speed varies by a fifth.
    assert!(unevenness(reckoned(), |_| 3, 6.0, |tick| tick + 4.0 * libm::sin(tick / 20.0)) < 0.3);
}

#[test]
fn an_entity_whose_gaps_vary_keeps_moving() {
    assert!(unevenness(line(|_| {}), |_| 30, -3.0, |tick| tick) < 1e-4);
    assert!(unevenness(line(|_| {}), |tick| 21 + tick * 7 % 15 / 3 * 3, -3.0, |tick| tick) < 0.46);
}

/// Every kind, with and without rates, ranges and snap distances, after `gap` bytes that no field covers.
fn varied_schema(gap: usize, kept: u32) -> Arc<Schema> {
    let (single, double) = (|n| Kind::Vector(Real::F32, n), |n| Kind::Vector(Real::F64, n));
    let plain = [single(1), single(4), double(2), Kind::Quaternion(Real::F32), Kind::Angle(Real::F32), Kind::Bool];
    let plain = plain.into_iter().chain([Kind::Direction(Real::F64), Kind::Integer { bytes: 2, signed: true }]);
    let rated = [(single(3), single(3)), (single(2), double(2)), (Kind::Quaternion(Real::F32), single(3))];
    let groups = rated.into_iter().map(|(kind, rate)| (kind, Some(rate))).chain(plain.map(|kind| (kind, None)));
    let (mut fields, mut end) = (Vec::new(), gap);
    for (i, (kind, rate)) in groups.enumerate().filter(|(i, _)| *i == 0 || kept >> i & 1 == 1) {
        let mut field = Field::new(&format!("value{i}"), kind, end);
        field.snap_distance = if kept >> (12 + i) & 1 == 1 { 1.9 } else { 0.0 };
        field.range = (i == 0 && kept & 1 == 1).then_some((-1.0, 1.0));
        let rate = rate.map(|rate| Field {
            rate_of: Some(field.name.clone()),
            ..Field::new(&format!("rate{i}"), rate, field.end())
        });
        end = rate.as_ref().unwrap_or(&field).end();
        fields.extend([field].into_iter().chain(rate));
    }
    Arc::new(Schema::new("varied", end, fields).unwrap())
}

fn varied_state(schema: &Schema, seed: u64, scale: f64) -> Vec<u8> {
    let mut state = schema.neutral().to_vec();
    for (i, element) in schema.elements().iter().enumerate() {
        let part = |j: u64| libm::sin((seed % 100_000 * 64 + i as u64 * 4 + j) as f64 * 12.9898);
        let value = DVec4::new(part(0), part(1), part(2), part(3));
        match element.kind {
            Kind::Quaternion(_) => element.store(&mut state, value.normalize()),
            Kind::Direction(_) => element.store(&mut state, value.truncate().normalize().extend(0.0)),
            _ => element.store(&mut state, value * scale),
        }
    }
    state
}

fn draw_all(tracks: &mut Tracks, draw: impl FnOnce(&mut Tracks, &mut [u8], &mut Vec<u32>)) -> (Vec<u32>, Vec<u8>) {
    let (mut ids, mut states) = (Vec::new(), vec![0xab; tracks.count() * tracks.schema().size()]);
    draw(tracks, &mut states, &mut ids);
    (ids, states)
}

/// Everything drawn, which must be the same bits on the portable path, and one by one.
fn drawn_states(tracks: &mut Tracks) -> Vec<(u32, Vec<u8>)> {
    let size = tracks.schema().size();
    let (ids, states) = draw_all(tracks, |tracks, out, ids| tracks.sample_all(out, size, |_, some| ids.extend(some)));
    let portable =
        draw_all(tracks, |tracks, out, ids| tracks.sample_all_portably(out, size, |_, some| ids.extend(some)));
    assert_eq!((&ids, &states), (&portable.0, &portable.1));
    assert_eq!(ids.len(), tracks.count());
    for (&id, state) in ids.iter().zip(states.chunks(size)) {
        let mut alone = vec![0xab; size];
        assert!(tracks.sample(id, &mut alone));
        assert_eq!(alone, state);
    }
    ids.into_iter().zip(states.chunks(size).map(<[u8]>::to_vec)).collect()
}

#[derive(Clone, Debug)]
enum Call {
    Push { id: u32, ticks_ago: i64, seed: u64, resting: bool, teleports: u32, teleported_ago: Option<i64> },
    Despawn { id: u32, ticks_ago: i64 },
    Remove(u32),
    Frame(f64),
    JumpClock(i64),
}

fn any_call() -> impl Strategy<Value = Call> {
    let (id, ago) = (|| prop_oneof![0..2u32, 0..12u32], || prop_oneof![4 => Just(0), 2 => -8..20i64, 1 => -99..99i64]);
    let marks = (prop::bool::weighted(0.2), prop::bool::weighted(0.1), prop::option::weighted(0.1, -2..9i64));
    prop_oneof![
        40 => (id(), ago(), any::<u64>(), marks).prop_map(|(id, ticks_ago, seed, (resting, teleports, teleported_ago))| {
            Call::Push { id, ticks_ago, seed, resting, teleports: teleports.into(), teleported_ago }
        }),
        4 => (id(), ago()).prop_map(|(id, ticks_ago)| Call::Despawn { id, ticks_ago }),
        1 => id().prop_map(Call::Remove),
        20 => prop_oneof![30 => 0.0..0.06, 1 => 0.0..4.0].prop_map(Call::Frame),
        1 => (-300..300i64).prop_map(Call::JumpClock),
    ]
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn between_samples_it_draws_the_schemas_curve(
        gap in prop_oneof![Just(0), 0..6usize],
        kept: u32,
        seed: u32,
        t in 0.0..1.0f64,
    ) {
        let schema = varied_schema(gap, kept);
        let mut tracks = tracks(&schema, |config| config.max_entity_delay_s = 0.0);
        let state = |id: u32, tick: i64| varied_state(&schema, u64::from(seed) + u64::from(id) * 9 + tick as u64, 1.0);
        // Later entities skip a snapshot, so that their columns differ in bucket and span.
        let last_tick = |id: u32| if id > 8 && id.is_multiple_of(3) { 9 } else { 6 };
        for tick in [0, 3, 6, 9] {
            tracks.begin_snapshot(tick, 3.0);
            for id in (0..21).filter(|&id| tick < 6 || tick == last_tick(id)) {
                tracks.push(id, tick, &state(id, tick), Marks::default()).unwrap();
            }
        }
        tracks.advance(1.0, 1.0);
        tracks.advance(3.0 + 3.0 * t, 1.0);
        let drawn = drawn_states(&mut tracks);
        prop_assert_eq!(drawn.len(), 21);
        for (id, drawn) in drawn {
            let (span, mut expected) = ((last_tick(id) - 3) as f64, vec![0xab; schema.size()]);
            let t = (tracks.drawn_moment(id).unwrap() - 3.0) / span;
            schema.curve(&state(id, 3), &state(id, last_tick(id)), span / TICK_RATE, t, &mut expected);
            prop_assert_eq!(&drawn[..gap], &expected[..gap]);
            for element in schema.elements() {
                prop_assert!(element.load(&drawn).distance(element.load(&expected)) < 2e-6, "{element:?}");
            }
        }
    }

    /// Guesses and eases are worked out in columns, and must be the bits that one state at a time gives.
    #[test]
    fn it_guesses_and_eases_as_the_schemas_code_does(
        kept: u32,
        seed: u32,
        scale in prop_oneof![Just(0.1), Just(1.0), Just(3e38)],
    ) {
        let schema = varied_schema(0, kept);
        let mut tracks = tracks(&schema, |config| config.max_entity_delay_s = 0.0);
        // The entities have from one to three samples, and some stand still between two.
        let ticks = |id: u32| [0, 3, 6].into_iter().skip(id as usize % 3);
        let state = |id: u32, tick: i64| {
            varied_state(&schema, u64::from(seed) + u64::from(id) * 9 + tick.min((id % 5 * 3).into()) as u64, scale)
        };
        let guess = |id: u32, ahead_s: f64| {
            let (states, mut out) = ([6, 3, 0].map(|tick| state(id, tick)), vec![0; schema.size()]);
            let spans_s = [2, 3].map(|needed| (ticks(id).count() >= needed).then_some(3.0 / TICK_RATE));
            RecentSamples { states: states.each_ref().map(Vec::as_slice), spans_s }.project(&schema, ahead_s, &mut out);
            out
        };
        for (id, tick) in (0..21).flat_map(|id| ticks(id).map(move |tick| (id, tick))) {
            tracks.push(id, tick, &state(id, tick), Marks::default()).unwrap();
        }
        for moment in [7.0, 9.0, 12.0] {
            tracks.advance(moment, 1.0);
            for (id, drawn) in drawn_states(&mut tracks).into_iter().filter(|(id, _)| moment > 7.0 && id % 3 < 2) {
                prop_assert_eq!(drawn, guess(id, (moment - 6.0) / TICK_RATE));
            }
        }
        tracks.advance(30.0, 1.0);
        let (resting, config) = (Marks { resting: true, ..Marks::default() }, *tracks.config());
        (0..21).step_by(2).for_each(|id| _ = tracks.push(id, 9, &state(id + 1, 0), resting).unwrap());
        tracks.advance(31.0, 0.1);
        for (id, drawn) in drawn_states(&mut tracks) {
            let (mut expected, mut easing) = (guess(id, config.max_extrapolation_s), Easing::new(&schema));
            if id % 2 == 0 {
                let guessed = std::mem::replace(&mut expected, state(id + 1, 0));
                easing.absorb(&schema, &guessed, &expected);
                easing.advance(0.1, config.ease_s);
                easing.apply(&schema, &mut expected);
            }
            prop_assert_eq!(drawn, expected);
        }
    }

    #[test]
    fn any_calls_draw_valid_states_and_each_id_once(
        calls in prop::collection::vec(any_call(), 0..400),
        kept: u32,
        omitted_may_rest: bool,
        scale in prop_oneof![Just(1.0), Just(3e38)],
    ) {
        let schema = varied_schema(0, kept);
        let config =
            TracksConfig { max_entities: 14, max_samples: 8, omitted_may_rest, ..TracksConfig::new(TICK_RATE) };
        let timeline = TimelineConfig::new(TICK_RATE, 20.0);
        let mut interpolator = Interpolator::new(Arc::clone(&schema), timeline, config).unwrap();
        let (mut now, mut origin) = (0.0, 0);
        for call in calls {
            let sender_tick = origin + (now * TICK_RATE) as i64;
            let result = match call {
                Call::Push { id, ticks_ago, seed, resting, teleports, teleported_ago } => {
                    let (tick, state) = (sender_tick - ticks_ago, varied_state(&schema, seed, scale));
                    let marks = Marks { resting, teleports, teleported_at: teleported_ago.map(|ago| tick - ago), ..Marks::default() };
                    interpolator.push(now, tick, std::iter::once((id, &state[..], marks))).map(drop)
                }
                Call::Despawn { id, ticks_ago } => interpolator.despawn(sender_tick - ticks_ago, id).map(drop),
                Call::Remove(id) => {
                    interpolator.remove(id);
                    prop_assert!(interpolator.drawn_moment(id).is_none());
                    continue;
                }
                Call::JumpClock(ticks) => {
                    origin += ticks;
                    continue;
                }
                Call::Frame(elapsed_s) => {
                    now += elapsed_s;
                    interpolator.advance(now).unwrap();
                    let drawn = drawn_states(interpolator.tracks_mut());
                    for (i, (id, state)) in drawn.iter().enumerate() {
                        prop_assert!(schema.check("drawn", state).is_ok());
                        prop_assert!(drawn[..i].iter().all(|(other, _)| other != id));
                    }
                    continue;
                }
            };
            prop_assert!(result.err().is_none_or(|error| error.kind() == crate::error::ErrorKind::Limit));
        }
    }
}
