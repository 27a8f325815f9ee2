//! Eight doubles at once, for easing and guessing. They are plain loops, which the compiler turns into the vector
//! instructions of the job that they are inlined in. Each does just what glam or an `Element` does for one, in the same
//! order, so the bits are the same.

use super::floats::{COLUMNS, Word, columns};
use std::ops::{Add, BitAnd, Div, Mul, Neg, Not, Sub};

#[derive(Clone, Copy, Default)]
pub struct Doubles(pub [f64; COLUMNS]);

/// All of a column's bits are set, or none.
#[derive(Clone, Copy)]
pub struct Mask([u64; COLUMNS]);

/// `N` components in each column. A quaternion has four.
#[derive(Clone, Copy)]
pub struct Vectors<const N: usize>(pub [Doubles; N]);

/// `array::from_fn` is not always inlined, and would then lose the job's instructions.
macro_rules! each {
    ($index:ident < $count:expr, $zero:expr, $value:expr) => {{
        let mut values = [$zero; $count];
        #[allow(clippy::needless_range_loop)]
        for $index in 0..$count {
            values[$index] = $value;
        }
        values
    }};
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Doubles {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(each!(i < COLUMNS, 0.0, self.0[i].$method(other.0[i])))
            }
        }

        impl<const N: usize> $name for Vectors<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(each!(i < N, Doubles::ZERO, self.0[i].$method(other.0[i])))
            }
        }

        impl<const N: usize> $name<Doubles> for Vectors<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Doubles) -> Self {
                self.$method(Self([other; N]))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Doubles {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(each!(i < COLUMNS, 0.0, -self.0[i]))
    }
}

impl BitAnd for Mask {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(each!(i < COLUMNS, 0, self.0[i] & other.0[i]))
    }
}

impl Not for Mask {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(each!(i < COLUMNS, 0, !self.0[i]))
    }
}

impl Mask {
    pub const ALL: Self = Self([u64::MAX; COLUMNS]);

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == [0; COLUMNS]
    }

    #[inline(always)]
    pub fn choose(self, then: Doubles, otherwise: Doubles) -> Doubles {
        let (a, b) = (then.0, otherwise.0);
        Doubles(each!(i < COLUMNS, 0.0, f64::from_bits(a[i].to_bits() & self.0[i] | b[i].to_bits() & !self.0[i])))
    }

    #[inline(always)]
    pub fn choose_vectors<const N: usize>(self, then: Vectors<N>, otherwise: Vectors<N>) -> Vectors<N> {
        Vectors(each!(i < N, Doubles::ZERO, self.choose(then.0[i], otherwise.0[i])))
    }
}

impl Doubles {
    pub const ZERO: Self = Self::splat(0.0);

    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self([value; COLUMNS])
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self(each!(i < COLUMNS, 0.0, self.0[i].sqrt()))
    }

    #[inline(always)]
    pub fn above(self, limit: Self) -> Mask {
        Mask(each!(i < COLUMNS, 0, if self.0[i] > limit.0[i] { u64::MAX } else { 0 }))
    }

    #[inline(always)]
    pub fn equals(self, other: Self) -> Mask {
        Mask(each!(i < COLUMNS, 0, if self.0[i] == other.0[i] { u64::MAX } else { 0 }))
    }

    #[inline(always)]
    fn clamp(self, min: f64, max: f64) -> Self {
        let raised = each!(i < COLUMNS, 0.0, if self.0[i] < min { min } else { self.0[i] });
        Self(each!(i < COLUMNS, 0.0, if raised[i] > max { max } else { raised[i] }))
    }
}

impl<const N: usize> Vectors<N> {
    pub const ZERO: Self = Self([Doubles::ZERO; N]);

    #[inline(always)]
    pub fn load(words: &[Word]) -> Self {
        let words = &words[..N];
        Self(each!(c < N, Doubles::ZERO, Doubles(each!(i < COLUMNS, 0.0, f32::from_bits(words[c].0[i]).into()))))
    }

    /// Stores the nearest finite singles. None of them may be a NaN.
    #[inline(always)]
    pub fn store(self, words: &mut [Word]) {
        for (word, component) in words[..N].iter_mut().zip(&self.0) {
            let finite = component.clamp(f32::MIN.into(), f32::MAX.into());
            word.0 = each!(i < COLUMNS, 0, (finite.0[i] as f32).to_bits());
        }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> Doubles {
        let mut sum = self.0[0] * other.0[0];
        for i in 1..N {
            sum = sum + self.0[i] * other.0[i];
        }
        sum
    }

    #[inline(always)]
    pub fn length(self) -> Doubles {
        self.dot(self).sqrt()
    }

    #[inline(always)]
    pub fn equals(self, other: Self) -> Mask {
        let mut all = Mask::ALL;
        for i in 0..N {
            all = all & self.0[i].equals(other.0[i]);
        }
        all
    }

    #[inline(always)]
    pub fn clamp_length_max(self, max: Doubles) -> Self {
        let squared = self.dot(self);
        let is_longer = squared.above(max * max);
        if is_longer.is_empty() { self } else { is_longer.choose_vectors(self / squared.sqrt() * max, self) }
    }

    #[inline(always)]
    pub fn clamp(self, range: Option<(f64, f64)>) -> Self {
        let Some((min, max)) = range else { return self };
        Self(each!(i < N, Doubles::ZERO, self.0[i].clamp(min, max)))
    }

    /// `self + by`, which leaves its range only if it was outside already.
    #[inline(always)]
    pub fn moved_within(self, by: Self, range: Option<(f64, f64)>) -> Self {
        let moved = self + by;
        if range.is_none() { moved } else { self.clamp(range).equals(self).choose_vectors(moved.clamp(range), moved) }
    }

    #[inline(always)]
    fn normalize_or(self, fallback: Self) -> Self {
        let scale = Doubles::splat(1.0) / self.length();
        (scale.above(Doubles::ZERO) & Doubles::splat(f64::INFINITY).above(scale)).choose_vectors(self * scale, fallback)
    }
}

impl Vectors<4> {
    const IDENTITY: Self = Self([Doubles::ZERO, Doubles::ZERO, Doubles::ZERO, Doubles::splat(1.0)]);

    #[inline(always)]
    pub fn to_rotation(self) -> Self {
        self.normalize_or(Self::IDENTITY)
    }

    #[inline(always)]
    fn after(self, other: Self) -> Self {
        let ([x0, y0, z0, w0], [x1, y1, z1, w1]) = (self.0, other.0);
        Self([
            w0 * x1 + x0 * w1 + y0 * z1 - z0 * y1,
            w0 * y1 - x0 * z1 + y0 * w1 + z0 * x1,
            w0 * z1 + x0 * y1 - y0 * x1 + z0 * w1,
            w0 * w1 - x0 * x1 - y0 * y1 - z0 * z1,
        ])
    }

    /// `Element::displace` for a rotation, in the `wanted` columns.
    #[inline(always)]
    pub fn turned(self, by: Vectors<3>, wanted: u8) -> Self {
        let (angle, mut sine, mut cosine) = (by.length(), Doubles::ZERO, Doubles::ZERO);
        for column in columns(wanted) {
            (sine.0[column], cosine.0[column]) = libm::sincos(angle.0[column] * 0.5);
        }
        let [x, y, z] = (by / angle * sine).0;
        angle.equals(Doubles::ZERO).choose_vectors(Self::IDENTITY, Self([x, y, z, cosine])).after(self)
    }

    /// `Element::difference` for two rotations, in the `wanted` columns.
    #[inline(always)]
    pub fn turn_to(self, to: Self, wanted: u8) -> Vectors<3> {
        let [x, y, z, w] = self.0;
        let turn = to.after(Self([-x, -y, -z, w]));
        let [x, y, z, w] = Doubles::ZERO.above(turn.0[3]).choose_vectors(turn * Doubles::splat(-1.0), turn).0;
        let axis = Vectors([x, y, z]);
        let (sine, mut angle) = (axis.length(), Doubles::ZERO);
        for column in columns(wanted) {
            angle.0[column] = 2.0 * libm::atan2(sine.0[column], w.0[column]);
        }
        axis.normalize_or(Vectors::ZERO) * angle
    }
}
