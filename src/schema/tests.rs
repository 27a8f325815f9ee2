use super::*;
use crate::testing::seeded;
use proptest::prelude::*;

fn single(kind: Kind, change: impl FnOnce(&mut Field)) -> Schema {
    let mut field = Field::new("value", kind, 0);
    change(&mut field);
    Schema::new("test", field.end(), vec![field]).unwrap()
}

fn round_trip(schema: &Schema, value: [f64; 4]) -> (glam::DVec4, glam::DVec4) {
    let element = &schema.elements()[0];
    let (mut state, mut back) = (schema.neutral().to_vec(), schema.neutral().to_vec());
    element.store(&mut state, value.into());
    let lanes = schema.quantiser().lanes(Scope::Owner);
    let mut values = vec![0; lanes.len()];
    schema.quantiser().quantise(&state, Scope::Owner, &mut values);
    assert!(lanes.iter().zip(&values).all(|(lane, &value)| lane.holds(value)));
    schema.quantiser().dequantise(&values, Scope::Owner, &mut back);
    assert_eq!(schema.differences(&state, &back, Scope::Owner).count(), 0);
    (element.load(&state), element.load(&back))
}

fn any_kind() -> impl Strategy<Value = Kind> {
    let real = || prop_oneof![Just(Real::F32), Just(Real::F64)];
    prop_oneof![
        (real(), 1..=4u8).prop_map(|(real, components)| Kind::Vector(real, components)),
        real().prop_map(Kind::Quaternion),
        real().prop_map(Kind::Direction),
        real().prop_map(Kind::Angle),
        (0..4u8, any::<bool>()).prop_map(|(shift, signed)| Kind::Integer { bytes: 1 << shift, signed }),
        Just(Kind::Bool),
        Just(Kind::Bytes),
    ]
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn the_quick_check_of_a_padded_state_agrees_with_the_plain_one(
        words in prop::array::uniform8(prop::sample::select(vec![0.0, -1.0, 3e6, 1e30, f32::INFINITY, f32::NAN])),
        offset in 8..24usize,
    ) {
        let coarse = Field { precision: 0.01, ..Field::new("coarse", Kind::Vector(Real::F32, 1), 0) };
        let fields = vec![coarse, Field::new("flag", Kind::Bool, 4), Field::new("exact", Kind::Vector(Real::F32, 1), offset)];
        let (schema, state) = (Schema::new("test", 28, fields).unwrap(), words.map(f32::to_ne_bytes).concat());
        prop_assert_eq!(schema.check_padded("state", &state).is_ok(), schema.check("state", &state[..28]).is_ok());
    }

    #[test]
    fn zero_and_the_ends_of_a_range_are_exact(min in -1e3..-1e-3, max in 1e-3..1e3, precision in 1e-3..5.0) {
        let schema = single(Kind::Vector(Real::F32, 3), |field| (field.precision, field.range) = (precision, Some((min, max))));
        let (sent, back) = round_trip(&schema, [min, 0.0, max, 0.0]);
        prop_assert_eq!(sent, back);
    }

    #[test]
    fn a_double_far_from_the_origin_keeps_its_precision(value in -1e11..1e11) {
        let schema = single(Kind::Vector(Real::F64, 1), |field| field.precision = 0.001);
        let (sent, back) = round_trip(&schema, [value, 0.0, 0.0, 0.0]);
        prop_assert!(sent.distance(back) < 0.00055);
    }

    #[test]
    fn rotations_and_directions_stay_within_their_precision(parts in prop::array::uniform4(-1.0..1.0f64)) {
        for kind in [Kind::Quaternion(Real::F32), Kind::Direction(Real::F32)] {
            let schema = single(kind, |field| field.precision = 0.005);
            let (sent, back) = round_trip(&schema, glam::DVec4::from(parts).normalize().into());
            prop_assert!(schema.elements()[0].distance(sent, back) < 0.01);
        }
    }

    #[test]
    fn integers_of_every_width_are_exact(shift in 0..4u8, signed: bool, bytes: [u8; 8]) {
        let schema = single(Kind::Integer { bytes: 1 << shift, signed }, |_| {});
        let (state, mut lanes, mut back) = (&bytes[..schema.size()], [0; 2], vec![0; schema.size()]);
        schema.quantiser().quantise(state, Scope::Owner, &mut lanes);
        schema.quantiser().dequantise(&lanes, Scope::Owner, &mut back);
        prop_assert_eq!(state, &back[..]);
    }

    #[test]
    fn any_lanes_within_bounds_give_a_valid_state(kind in any_kind(), quantised: bool, noise: [i32; 8]) {
        let schema = single(kind, |field| field.precision = if quantised && kind.reals().is_some() { 0.01 } else { 0.0 });
        let lanes = schema.quantiser().lanes(Scope::Owner);
        let values: Vec<_> = lanes.iter().zip(noise).map(|(lane, value)| value.clamp(lane.min, lane.max)).collect();
        let mut state = vec![0; schema.size()];
        schema.quantiser().dequantise(&values, Scope::Owner, &mut state);
        prop_assert!(schema.check("state", &state).is_ok());
    }
}
