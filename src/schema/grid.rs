//! Rounding one number to whole steps. Zero and both ends of a range come back exactly.

use super::field::{Field, Real};
use wide::{f32x4, i32x4};

/// Rounds to the nearest whole number, ties to even, for magnitudes up to 2^51.
/// `f64::round` is a library call on baseline x86-64.
#[inline(always)]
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

    #[inline(always)]
    pub fn steps(&self, value: f64) -> i64 {
        if value >= self.max {
            self.last
        } else if value > self.min {
            nearest(value * self.scale).max(self.first).min(self.last)
        } else {
            self.first
        }
    }

    #[inline(always)]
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

/// A grid of single-precision vectors that fits one lane a component: the common case, and worth its own fast path.
#[derive(Clone, Copy, Debug)]
pub struct FloatGrid {
    grid: Grid,
    /// Strictly between these, a value needs no clamping.
    inner: (f32, f32),
}

impl FloatGrid {
    pub fn new(grid: Grid) -> Self {
        let ends = (grid.min.max(grid.first as f64 * grid.step), grid.max.min(grid.last as f64 * grid.step));
        Self { grid, inner: (ends.0 as f32, ends.1 as f32) }
    }

    /// Gives false if any component was at or beyond an end, or not a number.
    #[inline(always)]
    pub fn quantise<const N: usize>(&self, bytes: &[[u8; 4]; N], lanes: &mut [i32; N]) -> bool {
        let values: [f32; N] = std::array::from_fn(|i| f32::from_ne_bytes(bytes[i]));
        let (low, high) = (f32x4::splat(self.inner.0), f32x4::splat(self.inner.1));
        let padded = f32x4::from_array(std::array::from_fn(|i| values[i.min(N - 1)]));
        if !(padded.simd_gt(low) & padded.simd_lt(high)).all() {
            self.quantise_near_an_end(bytes, lanes);
            return false;
        }
        let scale = self.grid.scale;
        for i in 0..N {
            lanes[i] = nearest(f64::from(values[i]) * scale) as i32;
        }
        true
    }

    #[cold]
    fn quantise_near_an_end(&self, bytes: &[[u8; 4]], lanes: &mut [i32]) {
        for (lane, &bytes) in lanes.iter_mut().zip(bytes) {
            *lane = self.grid.steps(f32::from_ne_bytes(bytes).into()) as i32;
        }
    }

    #[inline(always)]
    pub fn dequantise<const N: usize>(&self, lanes: &[i32; N], bytes: &mut [[u8; 4]; N]) {
        let steps = *lanes;
        let (first, last) = (i32x4::splat(self.grid.first as i32), i32x4::splat(self.grid.last as i32));
        let padded = i32x4::from_array(std::array::from_fn(|i| steps[i.min(N - 1)]));
        if !(padded.simd_gt(first) & padded.simd_lt(last)).all() {
            return self.dequantise_near_an_end(lanes, bytes);
        }
        let step = self.grid.step;
        for i in 0..N {
            bytes[i] = ((f64::from(steps[i]) * step) as f32).to_ne_bytes();
        }
    }

    #[cold]
    fn dequantise_near_an_end(&self, lanes: &[i32], bytes: &mut [[u8; 4]]) {
        for (bytes, &lane) in bytes.iter_mut().zip(lanes) {
            *bytes = (self.grid.value(lane.into()) as f32).to_ne_bytes();
        }
    }
}
