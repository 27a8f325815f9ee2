//! Unit quaternions and directions, sent as all components but the largest.

use super::grid::nearest;
use super::lane::UnitLanes;
use glam::DVec4;

/// The first lane of a direction of length zero. Other directions use twice the axis, plus one if negative.
pub const NO_DIRECTION: i32 = 6;

/// For each component left out, the ones that are sent.
const SENT: [[usize; 3]; 4] = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]];

impl UnitLanes {
    /// No component but the largest exceeds the square root of a half.
    pub fn most_steps(&self) -> i32 {
        (std::f64::consts::FRAC_1_SQRT_2 * self.scale).ceil() as i32
    }

    #[inline]
    fn is_quaternion(&self) -> bool {
        self.components == 4
    }

    /// `lanes` starts at this value's first lane, here and below.
    #[inline]
    pub fn quantise(&self, value: DVec4, lanes: &mut [i32]) {
        let size = value.abs().to_array();
        let largest = (1..4).fold(0, |best, i| if size[i] > size[best] { i } else { best });
        let length = value.length();
        if !(length > 1e-150 && length < 1e150) {
            lanes[..self.components].fill(0);
            lanes[0] = if self.is_quaternion() { 3 } else { NO_DIRECTION };
            return;
        }
        let negative = value[largest] < 0.0;
        lanes[0] = if self.is_quaternion() { largest as i32 } else { 2 * largest as i32 + i32::from(negative) };
        self.project(value, self.scale / length, lanes);
    }

    /// Fills the other lanes, for the component that the first lane leaves out.
    #[inline]
    fn project(&self, value: DVec4, scale: f64, lanes: &mut [i32]) {
        let (value, left_out) = (value.to_array(), self.left_out(lanes[0]));
        // A quaternion and its negation are the same rotation.
        let scale = if self.is_quaternion() && value[left_out] < 0.0 { -scale } else { scale };
        for (lane, &i) in lanes[1..self.components].iter_mut().zip(&SENT[left_out]) {
            *lane = nearest(value[i & 3] * scale) as i32;
        }
    }

    #[inline]
    fn left_out(&self, first_lane: i32) -> usize {
        (if self.is_quaternion() { first_lane } else { first_lane >> 1 }) as usize & 3
    }

    #[inline]
    pub fn dequantise(&self, lanes: &[i32]) -> DVec4 {
        if lanes[0] == NO_DIRECTION {
            return DVec4::ZERO;
        }
        let left_out = self.left_out(lanes[0]);
        let (mut value, mut remaining) = ([0.0; 4], 1.0);
        for (&lane, &i) in lanes[1..self.components].iter().zip(&SENT[left_out]) {
            let component = f64::from(lane) / self.scale;
            value[i & 3] = component;
            remaining -= component * component;
        }
        if remaining < 0.0 {
            // No sender writes these lanes, but the result must still be of length one.
            return DVec4::from_array(value).normalize();
        }
        let negative = !self.is_quaternion() && lanes[0] & 1 == 1;
        value[left_out] = if negative { -remaining.sqrt() } else { remaining.sqrt() };
        DVec4::from_array(value)
    }

    /// Rewrites the lanes as if another component had been left out, so that a delta coder can compare
    /// values across the point where the largest component changes.
    pub fn rebase(&self, lanes: &mut [i32], first_lane: i32) {
        let value = self.dequantise(lanes);
        lanes[0] = first_lane;
        self.project(value, self.scale, lanes);
    }
}
