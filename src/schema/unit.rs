//! Unit quaternions and directions, sent as all components but the largest.

use super::element::is_unit_enough;
use super::grid::nearest;
use super::lane::UnitLanes;
use glam::DVec4;

/// The first lane of a direction of length zero. Other directions use twice the axis, plus one if negative.
pub const NO_DIRECTION: i32 = 6;

impl UnitLanes {
    /// No component but the largest exceeds the square root of a half.
    pub fn most_steps(&self) -> i32 {
        (std::f64::consts::FRAC_1_SQRT_2 * self.scale).ceil() as i32
    }

    #[inline(always)]
    fn is_quaternion(&self) -> bool {
        self.components == 4
    }

    /// `lanes` starts at this value's first lane, here and below.
    pub fn quantise(&self, value: DVec4, lanes: &mut [i32]) {
        let length = value.length();
        if !(length > 1e-150 && length < 1e150) {
            lanes[..self.components].fill(0);
            lanes[0] = if self.is_quaternion() { 3 } else { NO_DIRECTION };
            return;
        }
        let (largest, left_out, sent) = split_largest(value);
        lanes[0] = if self.is_quaternion() { largest } else { 2 * largest + i32::from(left_out < 0.0) };
        self.project(left_out, sent, length, lanes);
    }

    /// As `quantise`, for a single-precision quaternion. Gives false, and no lanes, if it is not a rotation.
    #[inline(always)]
    pub fn quantise_floats(&self, bytes: &[[u8; 4]; 4], lanes: &mut [i32; 4]) -> bool {
        let value = DVec4::from_array(std::array::from_fn(|i| f32::from_ne_bytes(bytes[i]).into()));
        let length_squared = value.length_squared();
        if is_unit_enough(length_squared) {
            let (largest, left_out, sent) = split_largest(value);
            let [x, y, z] = sent
                .map(|component| nearest(component * (self.scale / length_squared.sqrt()).copysign(left_out)) as i32);
            *lanes = [largest, x, y, z];
        }
        is_unit_enough(length_squared)
    }

    /// Fills the lanes after the first.
    #[inline(always)]
    fn project(&self, left_out: f64, sent: [f64; 3], length: f64, lanes: &mut [i32]) {
        // A quaternion and its negation are the same rotation.
        let scale = if self.is_quaternion() && left_out < 0.0 { -self.scale / length } else { self.scale / length };
        let [a, b, c] = sent.map(|component| nearest(component * scale) as i32);
        (lanes[1], lanes[2]) = (a, b);
        if self.is_quaternion() {
            lanes[3] = c;
        }
    }

    fn left_out(&self, first_lane: i32) -> i32 {
        (if self.is_quaternion() { first_lane } else { first_lane >> 1 }) & 3
    }

    #[inline(always)]
    pub fn dequantise(&self, lanes: &[i32]) -> DVec4 {
        if lanes[0] == NO_DIRECTION {
            return DVec4::ZERO;
        }
        let (left_out, sent) = self.complete([lanes[1], lanes[2], if self.is_quaternion() { lanes[3] } else { 0 }]);
        let is_negative = !self.is_quaternion() && lanes[0] & 1 == 1;
        DVec4::from_array(join(self.left_out(lanes[0]), if is_negative { -left_out } else { left_out }, sent))
    }

    /// As `dequantise`, for a single-precision quaternion.
    #[inline(always)]
    pub fn dequantise_floats(&self, lanes: &[i32; 4], bytes: &mut [[u8; 4]; 4]) {
        let (left_out, sent) = self.complete([lanes[1], lanes[2], lanes[3]]);
        let value = join(lanes[0], left_out as f32, sent.map(|component| component as f32));
        *bytes = value.map(f32::to_ne_bytes);
    }

    /// The size of the component that was left out, and the others.
    #[inline(always)]
    fn complete(&self, lanes: [i32; 3]) -> (f64, [f64; 3]) {
        let [a, b, c] = lanes.map(|lane| f64::from(lane) / self.scale);
        let taken = a * a + b * b + c * c;
        // No sender writes lanes that leave nothing, but the result must still be of length one.
        if taken <= 1.0 {
            ((1.0 - taken).sqrt(), [a, b, c])
        } else {
            (0.0, [a, b, c].map(|component| component / taken.sqrt()))
        }
    }

    /// Rewrites the lanes as if another component had been left out, so that a delta coder can compare
    /// values across the point where the largest component changes.
    pub fn rebase(&self, lanes: &mut [i32; 4], first_lane: i32) {
        let (left_out, sent) = split(self.left_out(first_lane), self.dequantise(lanes));
        lanes[0] = first_lane;
        self.project(left_out, sent, 1.0, lanes);
    }

    /// As `rebase`, for the steps of the lanes after the first, which need not be whole. No result is beyond the scale.
    pub fn restate(&self, steps: [f64; 3], from_first_lane: i32, to_first_lane: i32) -> [f64; 3] {
        let steps @ [a, b, c] = steps.map(|steps| steps.clamp(-self.scale, self.scale));
        let left_out = (self.scale * self.scale - a * a - b * b - c * c).max(0.0).sqrt();
        let is_negative = !self.is_quaternion() && from_first_lane & 1 == 1;
        let whole = join(self.left_out(from_first_lane), if is_negative { -left_out } else { left_out }, steps);
        let (left_out, sent) = split(self.left_out(to_first_lane), DVec4::from_array(whole));
        if self.is_quaternion() && left_out < 0.0 { sent.map(|steps| -steps) } else { sent }
    }
}

/// One component, and the others in order.
#[inline(always)]
fn split(index: i32, DVec4 { x, y, z, w }: DVec4) -> (f64, [f64; 3]) {
    match index {
        0 => (x, [y, z, w]),
        1 => (y, [x, z, w]),
        2 => (z, [x, y, w]),
        _ => (w, [x, y, z]),
    }
}

#[inline(always)]
fn split_largest(value: DVec4) -> (i32, f64, [f64; 3]) {
    let DVec4 { x, y, z, w } = value * value;
    let (low, high) = (if y > x { (1, y) } else { (0, x) }, if w > z { (3, w) } else { (2, z) });
    let index = if high.1 > low.1 { high.0 } else { low.0 };
    let (largest, others) = split(index, value);
    (index, largest, others)
}

#[inline(always)]
fn join<T>(index: i32, left_out: T, [a, b, c]: [T; 3]) -> [T; 4] {
    match index {
        0 => [left_out, a, b, c],
        1 => [a, left_out, b, c],
        2 => [a, b, left_out, c],
        _ => [a, b, c, left_out],
    }
}
