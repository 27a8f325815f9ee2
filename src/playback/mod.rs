//! Drawing entities between and beyond their samples. `tracks` keeps the samples and follows them, `kernel` works out
//! the curves for eight entities at once, `extrapolate` guesses past the newest sample, and `easing` hides any jump.
//! `guessing` and `fading` do those two for eight at once.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod dispatch;
mod doubles;
pub mod easing;
mod extrapolate;
mod fading;
mod floats;
mod guessing;
mod ids;
mod interpolator;
mod kernel;
mod merge;
mod plan;
mod store;
#[cfg(test)]
mod tests;
mod tracks;

pub use extrapolate::{CARRY_S, GUESS_STEP_S, RecentSamples};
pub use interpolator::Interpolator;
pub use tracks::{
    Crossing, DEFAULT_EASE_S as GUESS_EASE_S, DrawnLife, Era, LONGEST_EASE, LifeNumber, MAX_SAMPLES, Marks, Tracks,
    TracksConfig,
};
