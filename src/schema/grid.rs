//! Rounding one number to whole steps. Zero and both ends of a range come back exactly.

use super::field::{Field, Real};

/// Rounds to the nearest whole number, ties to even, for magnitudes up to 2^51.
/// `f64::round` is a library call on baseline x86-64.
#[inline]
pub fn nearest(value: f64) -> i64 {
    const SHIFT: f64 = (3u64 << 51) as f64;
    ((value + SHIFT).to_bits() as i64).wrapping_sub(SHIFT.to_bits() as i64)
}

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    step: f64,
    scale: f64,
    min: f64,
    max: f64,
    pub first: i64,
    pub last: i64,
}

impl Grid {
    pub fn new(field: &Field, real: Real) -> Self {
        let largest = field.largest_on_grid(real);
        let (min, max) = field.range.unwrap_or((-largest, largest));
        // An end that misses a step by rounding alone must not cost another step, unless it would share zero's.
        let steps = |end: f64| match (end / field.precision - 1e-7).ceil() as i64 {
            0 if end > 0.0 => 1,
            steps => steps,
        };
        let first = -steps(-min);
        Self {
            step: field.precision,
            scale: 1.0 / field.precision,
            min: real.narrow(min),
            max: real.narrow(max),
            first,
            last: steps(max).max(first + 1),
        }
    }

    pub fn fits_one_lane(&self) -> bool {
        i32::try_from(self.first).is_ok() && i32::try_from(self.last).is_ok()
    }

    #[inline]
    pub fn steps(&self, value: f64) -> i64 {
        if value >= self.max {
            self.last
        } else if value > self.min {
            nearest(value * self.scale).max(self.first).min(self.last)
        } else {
            self.first
        }
    }

    #[inline]
    pub fn value(&self, steps: i64) -> f64 {
        if steps >= self.last {
            self.max
        } else if steps > self.first {
            steps as f64 * self.step
        } else {
            self.min
        }
    }
}
