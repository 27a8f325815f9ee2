//! Choosing the code that a job of the codec runs as: its coder, and the processor's instructions.

use super::layout::Layout;
use super::vector::{Job, Portable, Vector};

/// How deltas are coded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coder {
    /// The only one that revision 1 has.
    #[default]
    Fast,
    /// It takes fewer bytes, and more time.
    Compact,
}

/// A coder, and what it knows of a layout. Each is compiled apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    /// For a layout of one group, which needs no loops.
    FastSingle,
    Fast,
    Compact,
}

/// A `Job` that is also compiled once for each `Variant`, which its `run` gets as a constant.
pub trait DeltaJob {
    type Output;

    fn run<V: Vector>(self, variant: Variant) -> Self::Output;
}

struct Specialised<J, const VARIANT: u8>(J);

impl<J: DeltaJob, const VARIANT: u8> Job for Specialised<J, VARIANT> {
    type Output = J::Output;

    #[inline(always)]
    fn run<V: Vector>(self) -> J::Output {
        self.0.run::<V>([Variant::FastSingle, Variant::Fast, Variant::Compact][usize::from(VARIANT)])
    }
}

impl Variant {
    #[inline(always)]
    pub fn of(layout: &Layout, coder: Coder) -> Self {
        match coder {
            Coder::Fast if layout.groups() == 1 => Self::FastSingle,
            Coder::Fast => Self::Fast,
            Coder::Compact => Self::Compact,
        }
    }

    #[inline(always)]
    pub fn coder(self) -> Coder {
        if self == Self::Compact { Coder::Compact } else { Coder::Fast }
    }

    #[inline(always)]
    pub fn groups(self, layout: &Layout) -> usize {
        if self == Self::FastSingle { 1 } else { layout.groups() }
    }

    /// Compiles `work` once for each variant, within a job that is already running.
    #[inline(always)]
    pub fn specialise<T>(self, work: impl FnOnce(Self) -> T) -> T {
        match self {
            Self::FastSingle => work(Self::FastSingle),
            Self::Fast => work(Self::Fast),
            Self::Compact => work(Self::Compact),
        }
    }

    #[inline(always)]
    pub fn dispatch<J: DeltaJob>(self, job: J) -> J::Output {
        match self {
            Self::FastSingle => dispatch(Specialised::<J, { Self::FastSingle as u8 }>(job)),
            Self::Fast => dispatch(Specialised::<J, { Self::Fast as u8 }>(job)),
            Self::Compact => dispatch(Specialised::<J, { Self::Compact as u8 }>(job)),
        }
    }
}

/// Runs a job with the widest instructions that this processor has.
#[inline(always)]
pub fn dispatch<J: Job>(job: J) -> J::Output {
    #[cfg(target_arch = "x86_64")]
    return super::avx2::try_run(job).unwrap_or_else(run_portably);
    #[cfg(not(target_arch = "x86_64"))]
    run_portably(job)
}

#[inline(never)]
fn run_portably<J: Job>(job: J) -> J::Output {
    job.run::<Portable>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::Group;
    use crate::testing::seeded;
    use proptest::prelude::*;

    /// Every operation, on two rows of integers and on the floats that they make.
    #[derive(Clone, Copy)]
    struct Everything(Group, Group);

    impl Job for Everything {
        type Output = Vec<Group>;

        #[inline(always)]
        fn run<V: Vector>(self) -> Vec<Group> {
            let (i, j) = (V::from_ints(self.0), V::from_ints(self.1));
            let (x, y) = (i.ints_to_floats() * V::splat(0.37), j.ints_to_floats() * V::splat(0.37));
            let floats = [x + y, x - y, x * y, x.min(y), x.max(y), x.is_below(y), x.truncate(), x.abs()];
            let integers =
                [i.add_ints(j), i.sub_ints(j), i.equals_ints(j), i.exceeds_ints(j), i.zigzag(), i.unzigzag()];
            let bits =
                [i & j, i | j, i ^ j, i.without(j), i.shift_right::<22>(), V::splat_int(i.differences(j).into())];
            floats.into_iter().chain(integers).chain(bits).map(V::ints).collect()
        }
    }

    proptest! {
        #![proptest_config(seeded(500))]

        #[test]
        fn this_processor_gives_the_bits_that_any_does(rows in prop::array::uniform2(prop::array::uniform8(prop_oneof![any::<i32>(), -2..3]))) {
            let job = Everything(rows[0], rows[1]);
            prop_assert_eq!(dispatch(job), run_portably(job));
        }
    }
}
