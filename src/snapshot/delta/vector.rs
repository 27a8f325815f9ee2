//! Arithmetic on the eight lanes of a group at once. No operation is fused or approximate, so every kind of `Vector`
//! gives the same bits.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};
use wide::bytemuck::cast;
use wide::{f32x8, i32x8};

pub const GROUP_LANES: usize = 8;
pub type Group = [i32; GROUP_LANES];
pub type Floats = [f32; GROUP_LANES];

/// Eight words, which each method takes as floats or as integers. The arithmetic operators are those of floats, and none
/// is given a NaN. A comparison gives a mask, with all the bits of each lane for which it holds.
pub trait Vector:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    fn from_ints(lanes: Group) -> Self;
    fn ints(self) -> Group;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn is_below(self, other: Self) -> Self;
    fn add_ints(self, other: Self) -> Self;
    fn sub_ints(self, other: Self) -> Self;
    fn equals_ints(self, other: Self) -> Self;
    fn exceeds_ints(self, other: Self) -> Self;
    /// It keeps the sign.
    fn shift_right<const BITS: i32>(self) -> Self;
    fn ints_to_floats(self) -> Self;
    /// Rounds floats that fit an integer towards zero: the one conversion that every processor does alike.
    fn truncate(self) -> Self;
    fn without(self, mask: Self) -> Self;
    /// A bit for each lane of a mask.
    fn bits(self) -> u8;

    #[inline(always)]
    fn from_floats(lanes: Floats) -> Self {
        Self::from_ints(cast(lanes))
    }

    #[inline(always)]
    fn floats(self) -> Floats {
        cast(self.ints())
    }

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self::from_floats([value; GROUP_LANES])
    }

    #[inline(always)]
    fn splat_int(value: i32) -> Self {
        Self::from_ints([value; GROUP_LANES])
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self & Self::splat_int(i32::MAX)
    }

    /// Takes the lanes of this mask from the first, and the rest from the second.
    #[inline(always)]
    fn choose(self, within: Self, without: Self) -> Self {
        within & self | without.without(self)
    }

    /// Turns the integers 0, -1, 1, -2... into 0, 1, 2, 3..., which `unzigzag` undoes.
    #[inline(always)]
    fn zigzag(self) -> Self {
        self.add_ints(self) ^ self.shift_right::<31>()
    }

    #[inline(always)]
    fn unzigzag(self) -> Self {
        let one = Self::splat_int(1);
        (self.shift_right::<1>() & Self::splat_int(i32::MAX)) ^ (self & one).equals_ints(one)
    }

    /// A bit for each lane that differs.
    #[inline(always)]
    fn differences(self, other: Self) -> u8 {
        !self.equals_ints(other).bits()
    }
}

/// Work that is compiled once for each kind of `Vector`. Its `run` must be `inline(always)`.
pub trait Job {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

/// Uses the vector instructions that every processor of the target has.
#[derive(Clone, Copy)]
pub struct Portable(f32x8);

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl $name for Portable {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Portable {
    #[inline(always)]
    fn as_ints(self, other: Self, operation: impl Fn(i32x8, i32x8) -> i32x8) -> Self {
        Self(cast(operation(cast(self.0), cast(other.0))))
    }
}

impl Vector for Portable {
    #[inline(always)]
    fn from_ints(lanes: Group) -> Self {
        Self(cast(lanes))
    }

    #[inline(always)]
    fn ints(self) -> Group {
        cast(self.0)
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.fast_min(other.0))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(self.0.fast_max(other.0))
    }

    #[inline(always)]
    fn is_below(self, other: Self) -> Self {
        Self(self.0.simd_lt(other.0))
    }

    #[inline(always)]
    fn add_ints(self, other: Self) -> Self {
        self.as_ints(other, |a, b| a + b)
    }

    #[inline(always)]
    fn sub_ints(self, other: Self) -> Self {
        self.as_ints(other, |a, b| a - b)
    }

    #[inline(always)]
    fn equals_ints(self, other: Self) -> Self {
        self.as_ints(other, |a, b| a.simd_eq(b))
    }

    #[inline(always)]
    fn exceeds_ints(self, other: Self) -> Self {
        self.as_ints(other, |a, b| a.simd_gt(b))
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        self.as_ints(self, |a, _| a >> BITS)
    }

    #[inline(always)]
    fn ints_to_floats(self) -> Self {
        Self(cast::<_, i32x8>(self.0).round_float())
    }

    #[inline(always)]
    fn truncate(self) -> Self {
        Self(cast(self.0.fast_trunc_int()))
    }

    #[inline(always)]
    fn without(self, mask: Self) -> Self {
        self.as_ints(mask, |a, mask| a & !mask)
    }

    #[inline(always)]
    fn bits(self) -> u8 {
        self.0.to_bitmask() as u8
    }
}
