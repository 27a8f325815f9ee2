//! A `Vector` in an AVX2 register. `docs/performance.md` has what this is worth.

#![allow(unsafe_code)]

use super::vector::{Group, Job, Vector};
use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Sub};
use wide::bytemuck::cast;

/// Runs the job, or gives it back if this processor lacks the instructions.
#[inline(always)]
pub fn try_run<J: Job>(job: J) -> Result<J::Output, J> {
    // The other three shorten the coding of each lane, and came with AVX2.
    #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt")]
    fn run<J: Job>(job: J) -> J::Output {
        job.run::<Avx2>()
    }
    static HAS_FEATURES: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
    });
    // SAFETY: the processor has the features.
    if *HAS_FEATURES { Ok(unsafe { run(job) }) } else { Err(job) }
}

#[derive(Clone, Copy)]
struct Avx2(__m256);

/// Gives the result of an instruction. The casts between floats and integers are free.
macro_rules! avx2 {
    ($instruction:expr, $($operand:expr),*) => {
        // SAFETY: `Avx2` is private, and only `try_run` hands it to a job, once it has found the feature.
        Avx2(cast(unsafe { $instruction($(cast($operand.0)),*) }))
    };
}

macro_rules! binary {
    ($($method:ident $instruction:expr),*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Self {
            avx2!($instruction, self, other)
        }
    )*};
}

macro_rules! operators {
    ($($name:ident $method:ident $instruction:ident),*) => {$(
        impl $name for Avx2 {
            type Output = Self;

            binary!($method $instruction);
        }
    )*};
}
operators!(Add add _mm256_add_ps, Sub sub _mm256_sub_ps, Mul mul _mm256_mul_ps);
operators!(BitAnd bitand _mm256_and_ps, BitOr bitor _mm256_or_ps, BitXor bitxor _mm256_xor_ps);

impl Vector for Avx2 {
    binary!(min _mm256_min_ps, max _mm256_max_ps, is_below _mm256_cmp_ps::<_CMP_LT_OQ>);
    binary!(add_ints _mm256_add_epi32, sub_ints _mm256_sub_epi32);
    binary!(equals_ints _mm256_cmpeq_epi32, exceeds_ints _mm256_cmpgt_epi32);

    #[inline(always)]
    fn from_ints(lanes: Group) -> Self {
        Self(cast(lanes))
    }

    #[inline(always)]
    fn ints(self) -> Group {
        cast(self.0)
    }

    #[inline(always)]
    fn shift_right<const BITS: i32>(self) -> Self {
        avx2!(_mm256_srai_epi32::<BITS>, self)
    }

    #[inline(always)]
    fn ints_to_floats(self) -> Self {
        avx2!(_mm256_cvtepi32_ps, self)
    }

    #[inline(always)]
    fn truncate(self) -> Self {
        avx2!(_mm256_cvttps_epi32, self)
    }

    #[inline(always)]
    fn without(self, mask: Self) -> Self {
        avx2!(_mm256_andnot_ps, mask, self)
    }

    #[inline(always)]
    fn bits(self) -> u8 {
        // SAFETY: as in `avx2!`.
        unsafe { _mm256_movemask_ps(self.0) as u8 }
    }
}
