//! Refusing a state that cannot be blended or sent, before anything is changed.

use super::element::Element;
use super::words::{PerWord, per_word, quads};
use super::{Field, Kind, Real, Schema, Scope};
use crate::error::Result;
use glam::DVec4;
use wide::i32x4;

/// A run of adjacent floats, each of which must be no larger in magnitude than a limit.
#[derive(Debug)]
struct FloatRun {
    start: usize,
    end: usize,
    /// The bits of the limit. Those of a NaN or an infinity compare greater.
    limit_bits: u32,
}

/// The fast test that a state is valid. Only a state that fails it is searched for the cause.
#[derive(Debug, Default)]
pub struct Checker {
    float_runs: Vec<FloatRun>,
    /// The offsets of the single-precision quaternions.
    float_quaternions: Vec<usize>,
    /// Indices of the elements that the above do not cover.
    others: Vec<usize>,
    has_local_reals: bool,
    /// The runs' limits, where the runs are all that needs checking.
    word_limits: Option<PerWord<i32>>,
}

/// A quaternion's squared length may be this many times too large or too small.
const QUATERNION_SLOP: f64 = 4.0;
const UNIT_ROUNDING: f64 = 1e-3;

fn largest(field: &Field, real: Real) -> f64 {
    let is_open_grid = matches!(field.kind, Kind::Vector(..)) && field.range.is_none();
    real.narrow(if is_open_grid { field.largest_on_grid(real) } else { real.max() })
}

impl Checker {
    pub(super) fn new(fields: &[Field], elements: &[Element]) -> Self {
        let has_local_reals =
            elements.iter().any(|element| element.scope == Scope::Local && element.kind.reals().is_some());
        let mut checker = Self { has_local_reals, ..Self::default() };
        for (index, element) in elements.iter().enumerate() {
            match element.kind.reals() {
                Some((Real::F32, _)) if matches!(element.kind, Kind::Quaternion(_)) => {
                    checker.float_quaternions.push(element.offset);
                }
                Some((Real::F32, _)) => {
                    let limit_bits = (largest(&fields[element.field], Real::F32) as f32).to_bits();
                    let (start, end) = (element.offset, element.offset + element.size);
                    match checker.float_runs.last_mut() {
                        Some(run) if run.end == start && run.limit_bits == limit_bits => run.end = end,
                        _ => checker.float_runs.push(FloatRun { start, end, limit_bits }),
                    }
                }
                Some((Real::F64, _)) => checker.others.push(index),
                None => {}
            }
        }
        if checker.float_quaternions.is_empty() && checker.others.is_empty() {
            let limits = checker.float_runs.iter().map(|run| (run.start..run.end, run.limit_bits as i32));
            checker.word_limits = per_word(limits, i32::MAX);
        }
        checker
    }

    #[inline]
    fn floats_pass(&self, state: &[u8]) -> bool {
        let within = |run: &FloatRun| {
            let floats = state[run.start..run.end].as_chunks().0;
            floats.iter().all(|&bytes| u32::from_ne_bytes(bytes) & 0x7fff_ffff <= run.limit_bits)
        };
        let is_rotation = |&at: &usize| {
            let components = state[at..at + 16].as_chunks().0.iter().map(|&bytes| f64::from(f32::from_ne_bytes(bytes)));
            is_unit_enough(components.map(|component| component * component).sum())
        };
        self.float_runs.iter().all(within) && self.float_quaternions.iter().all(is_rotation)
    }
}

#[inline]
pub(super) fn is_unit_enough(length_squared: f64) -> bool {
    (1.0 / QUATERNION_SLOP..=QUATERNION_SLOP).contains(&length_squared)
}

impl Element {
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

impl Schema {
    /// Checks the size of a caller's struct. `name` is what the caller knows it as.
    #[inline]
    pub fn check_size(&self, name: &str, size: usize) -> Result {
        ensure!(size == self.size, InvalidArgument, "{name} has {size} bytes, but a '{}' has {}", self.name, self.size);
        Ok(())
    }

    /// Checks a caller's struct: its size, and that every field holds a usable value.
    #[inline]
    pub fn check(&self, name: &str, state: &[u8]) -> Result {
        self.check_size(name, state.len())?;
        if !self.checker.floats_pass(state) {
            return self.elements.iter().try_for_each(|element| self.check_element(name, element, state));
        }
        self.checker.others.iter().try_for_each(|&index| self.check_element(name, &self.elements[index], state))
    }

    /// As `check`, for a state of the right size that is padded to a multiple of 16 bytes.
    #[inline(always)]
    pub fn check_padded(&self, name: &str, state: &[u8]) -> Result {
        let passes = |limits: &PerWord<i32>| {
            let is_over = |(words, &limits): ([u32; 4], &[i32; 4])| {
                i32x4::from_array(words.map(|word| word as i32 & i32::MAX)).simd_gt(i32x4::from_array(limits))
            };
            quads(state).zip(limits.as_chunks().0).map(is_over).fold(i32x4::ZERO, |any, over| any | over).none()
        };
        if self.checker.word_limits.as_ref().is_some_and(passes) {
            Ok(())
        } else {
            self.check(name, &state[..self.size])
        }
    }

    /// As `check`, and then fills the owner's lanes. Quantising the usual kinds shows them valid at no extra cost.
    #[inline(always)]
    pub fn check_and_quantise(&self, name: &str, state: &[u8], lanes: &mut [i32]) -> Result {
        let is_shown_valid = state.len() == self.size()
            && self.quantiser.quantise(state, Scope::Owner, lanes)
            && !self.checker.has_local_reals;
        if is_shown_valid { Ok(()) } else { self.check_closely(name, state) }
    }

    #[cold]
    fn check_closely(&self, name: &str, state: &[u8]) -> Result {
        self.check(name, state)
    }

    #[inline(never)]
    fn check_element(&self, name: &str, element: &Element, state: &[u8]) -> Result {
        let Some((real, components)) = element.kind.reals() else { return Ok(()) };
        let (field, value) = (&self.fields[element.field], element.load(state));
        let too_large = value.abs().max_element() > largest(field, real);
        match element.fault(value).or(too_large.then_some("which is too large for its precision")) {
            Some(fault) => {
                let shown = &value.to_array()[..components];
                bail!(InvalidArgument, "{name}: field '{}' of '{}' is {shown:?}, {fault}", field.name, self.name)
            }
            None => Ok(()),
        }
    }
}
