//! One value inside a state: a field, one item of an array field, a list's length, or one value of a list's item. All
//! arithmetic is in `f64`.

use super::field::{Field, Kind, Real, Scope};
use glam::{DQuat, DVec4};
use std::ops::Range;

/// Where an element's rate of change is found.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    /// An index into the schema's elements.
    pub element: usize,
    /// Turns the stored rate into units a second.
    pub per_second: f64,
}

#[derive(Clone, Debug)]
pub struct Element {
    /// An index into the schema's fields.
    pub field: usize,
    /// The position in an array field or a list. A list's length has the position after the last.
    pub index: usize,
    /// For a part of a list's item: where the list's length is.
    pub length_offset: Option<u32>,
    pub kind: Kind,
    pub offset: usize,
    pub size: usize,
    pub scope: Scope,
    pub smooth: bool,
    pub precision: f64,
    pub period: f64,
    pub range: Option<(f64, f64)>,
    pub tolerance: f64,
    /// How far quantising alone can put two equal simulations apart.
    pub slack: f64,
    /// Infinite when the element never snaps.
    pub snap_distance: f64,
    pub rate: Option<Rate>,
}

#[inline]
fn array<const N: usize>(state: &[u8], at: usize) -> [u8; N] {
    let mut bytes = [0; N];
    bytes.copy_from_slice(&state[at..at + N]);
    bytes
}

#[inline]
pub fn load_real(real: Real, state: &[u8], at: usize) -> f64 {
    match real {
        Real::F32 => f64::from(f32::from_ne_bytes(array(state, at))),
        Real::F64 => f64::from_ne_bytes(array(state, at)),
    }
}

/// The usual positions and rotations, with no loop.
#[inline]
fn load_singles<const N: usize>(state: &[u8], at: usize) -> DVec4 {
    let state = &state[at..][..4 * N];
    DVec4::from_array(std::array::from_fn(|i| if i < N { load_real(Real::F32, state, 4 * i) } else { 0.0 }))
}

/// A list's length.
#[inline]
pub fn load_length(state: &[u8], at: usize) -> usize {
    u32::from_ne_bytes(array(state, at)) as usize
}

/// The bytes before the first zero, or all of them if there is none.
pub fn text_in(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len())]
}

/// Stores a finite number, whatever the arithmetic before it overflowed to.
#[inline]
pub fn store_real(real: Real, state: &mut [u8], at: usize, value: f64) {
    let value = if value.abs() <= real.max() { value } else { saturate(real, value) };
    match real {
        Real::F32 => state[at..at + 4].copy_from_slice(&(value as f32).to_ne_bytes()),
        Real::F64 => state[at..at + 8].copy_from_slice(&value.to_ne_bytes()),
    }
}

#[cold]
fn saturate(real: Real, value: f64) -> f64 {
    if value.is_nan() { 0.0 } else { real.max().copysign(value) }
}

/// `angle` moved by whole turns into `-period / 2..period / 2`.
#[inline]
pub fn short_way(angle: f64, period: f64) -> f64 {
    let half = period * 0.5;
    if angle >= -half && angle < half { angle } else { (angle + half).rem_euclid(period) - half }
}

/// A unit quaternion from four numbers that may be any length.
#[inline]
pub fn rotation(value: DVec4) -> DQuat {
    DQuat::from_vec4(value.normalize_or(DVec4::W))
}

impl Element {
    pub(super) fn new(field_index: usize, field: &Field, index: usize) -> Self {
        let size = if field.kind.is_byte_string() { field.count } else { field.kind.size() };
        let slack = match field.kind {
            Kind::Vector(_, components) => field.precision * f64::from(components).sqrt(),
            // The component that is left out on the wire carries the errors of the others.
            Kind::Quaternion(_) | Kind::Direction(_) => field.precision * 3.5,
            _ => field.precision,
        };
        Self {
            field: field_index,
            index,
            length_offset: None,
            kind: field.kind,
            offset: field.offset + index * field.padded_size(),
            size,
            scope: field.scope,
            smooth: field.smooth,
            precision: field.precision,
            period: field.period,
            range: field.range,
            tolerance: field.tolerance,
            slack,
            snap_distance: if field.snap_distance > 0.0 { field.snap_distance } else { f64::INFINITY },
            rate: None,
        }
    }

    #[inline]
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.size
    }

    /// False for a part of an item past its list's length. Such bytes may hold anything.
    #[inline]
    pub fn is_in(&self, state: &[u8]) -> bool {
        self.length_offset.is_none_or(|at| self.index < load_length(state, at as usize))
    }

    #[inline]
    pub fn is_in_both(&self, a: &[u8], b: &[u8]) -> bool {
        self.is_in(a) && self.is_in(b)
    }

    /// The components, padded with zeros. Raw bytes and text give their first four.
    #[inline]
    pub fn load(&self, state: &[u8]) -> DVec4 {
        let mut value = [0.0; 4];
        match self.kind.reals() {
            Some((Real::F32, 3)) => return load_singles::<3>(state, self.offset),
            Some((Real::F32, 4)) => return load_singles::<4>(state, self.offset),
            Some((real, components)) => {
                for (i, component) in value.iter_mut().enumerate().take(components) {
                    *component = load_real(real, state, self.offset + i * real.size());
                }
            }
            None if self.kind.is_byte_string() => {
                value.iter_mut().zip(&state[self.bytes()]).for_each(|(component, &byte)| *component = byte.into());
            }
            None => value[0] = self.load_integer(state) as f64,
        }
        DVec4::from_array(value)
    }

    /// Stores the components of anything but raw bytes and text. An integer is rounded.
    #[inline]
    pub fn store(&self, state: &mut [u8], value: DVec4) {
        match self.kind.reals() {
            Some((real, components)) => {
                for (i, &component) in value.to_array().iter().enumerate().take(components) {
                    store_real(real, state, self.offset + i * real.size(), component);
                }
            }
            None => {
                let (least, most) = self.kind.integer_bounds();
                self.store_integer(state, (value.x.round() as i128).clamp(least, most));
            }
        }
    }

    /// An integer, or a bool as 0 or 1.
    pub fn load_integer(&self, state: &[u8]) -> i128 {
        let bits = state[self.bytes()].iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * self.size as u32;
        match self.kind {
            Kind::Bool => i128::from(bits != 0),
            Kind::Integer { signed: true, .. } => i128::from((bits as i64) << unused >> unused),
            _ => i128::from(bits),
        }
    }

    pub fn store_integer(&self, state: &mut [u8], value: i128) {
        state[self.bytes()].copy_from_slice(&value.to_le_bytes()[..self.size]);
    }

    #[inline]
    pub fn copy(&self, from: &[u8], to: &mut [u8]) {
        to[self.bytes()].copy_from_slice(&from[self.bytes()]);
    }

    /// As `within_range`, but an angle whose range is a whole turn keeps its turns.
    #[inline]
    pub fn clamp(&self, value: DVec4) -> DVec4 {
        match (self.kind, self.range) {
            (Kind::Angle(_), Some((min, max))) if max - min >= self.period => value,
            _ => self.within_range(value),
        }
    }

    /// The value held within its range. An angle is first moved by whole turns, since that loses nothing.
    #[inline]
    pub(super) fn within_range(&self, value: DVec4) -> DVec4 {
        let Some((min, max)) = self.range else { return value };
        let (real, components) = self.kind.reals().unwrap_or((Real::F64, 1));
        // The ends as the field stores them, so that a clamped value equals one that has been over the wire.
        let (middle, min, max) = ((min + max) * 0.5, real.narrow(min), real.narrow(max));
        let mut value = value.to_array();
        if matches!(self.kind, Kind::Angle(_)) && !(min..=max).contains(&value[0]) {
            value[0] = middle + short_way(value[0] - middle, self.period);
        }
        value.iter_mut().take(components).for_each(|component| *component = component.clamp(min, max));
        DVec4::from_array(value)
    }

    /// An angle as the shortest turn that ends where it does. Any other number is left alone.
    pub fn without_turns(&self, value: f64) -> f64 {
        if matches!(self.kind, Kind::Angle(_)) { short_way(value, self.period) } else { value }
    }

    /// How far apart two values are: in the field's units, or radians for a quaternion or direction.
    #[inline]
    pub fn distance(&self, a: DVec4, b: DVec4) -> f64 {
        // From the chord rather than the dot product, which loses small angles.
        let angle = |a: DVec4, b: DVec4| 2.0 * libm::asin((a.distance(b) * 0.5).min(1.0));
        match self.kind {
            Kind::Angle(_) => short_way(b.x - a.x, self.period).abs(),
            Kind::Quaternion(_) => {
                let near = if a.dot(b) < 0.0 { -b } else { b };
                2.0 * angle(a.normalize_or_zero(), near.normalize_or_zero())
            }
            Kind::Direction(_) => angle(a.normalize_or_zero(), b.normalize_or_zero()),
            _ => a.distance(b),
        }
    }

    /// Whether the change from `a` to `b` is past the snap distance.
    #[inline]
    pub fn snaps(&self, a: DVec4, b: DVec4) -> bool {
        self.snap_distance.is_finite() && self.distance(a, b) > self.snap_distance
    }
}

/// A quaternion's squared length may be this many times too large or too small.
const QUATERNION_SLOP: f64 = 4.0;
const UNIT_ROUNDING: f64 = 1e-3;

#[inline]
pub(super) fn is_unit_enough(length_squared: f64) -> bool {
    (1.0 / QUATERNION_SLOP..=QUATERNION_SLOP).contains(&length_squared)
}

impl Element {
    /// Whether it is of a kind that can say where an entity is.
    pub fn can_be_position(&self) -> bool {
        matches!(self.kind, Kind::Vector(_, 1..=3))
    }

    /// Why a value cannot be used, if it cannot.
    pub(super) fn fault(&self, value: DVec4) -> Option<&'static str> {
        if !value.is_finite() {
            Some("which is not finite")
        } else if matches!(self.kind, Kind::Quaternion(_)) && !is_unit_enough(value.length_squared()) {
            Some("which is not a unit quaternion (no rotation is 0, 0, 0, 1)")
        } else {
            None
        }
    }

    /// Scales a direction or a rotation that is sent exactly, or a peer could move faster by sending a longer one. One
    /// that is right but for rounding keeps its bits.
    pub(super) fn of_unit_length(&self, value: DVec4) -> DVec4 {
        let is_unit = matches!(self.kind, Kind::Quaternion(_) | Kind::Direction(_));
        if is_unit && (value.length_squared() - 1.0).abs() > UNIT_ROUNDING {
            value.normalize_or(self.neutral())
        } else {
            value
        }
    }

    /// The valid value nearest to zero.
    pub(super) fn neutral(&self) -> DVec4 {
        if matches!(self.kind, Kind::Quaternion(_)) { DVec4::W } else { self.clamp(DVec4::ZERO) }
    }
}
