//! The fast test that a state is valid. Only a state that fails it is searched for the cause.

use super::element::{Element, is_unit_enough};
use super::field::{Field, Kind, Real, Scope};
use super::words::{PerWord, per_word, quads};
use wide::i32x4;

/// A run of adjacent floats, each of which must be no larger in magnitude than a limit.
#[derive(Debug)]
struct FloatRun {
    start: usize,
    end: usize,
    /// The bits of the limit. Those of a NaN or an infinity compare greater.
    limit_bits: u32,
}

#[derive(Debug, Default)]
pub struct Checker {
    float_runs: Vec<FloatRun>,
    /// The offsets of the single-precision quaternions.
    float_quaternions: Vec<usize>,
    /// Indices of the elements that the above do not cover.
    others: Vec<usize>,
    has_unquantised: bool,
    /// The runs' limits, where the runs are all that needs checking.
    word_limits: Option<PerWord<i32>>,
}

/// The greatest magnitude that a field can send.
pub fn largest(field: &Field, real: Real) -> f64 {
    let is_open_grid = matches!(field.kind, Kind::Vector(..)) && field.range.is_none();
    real.narrow(if is_open_grid { field.largest_on_grid(real) } else { real.max() })
}

impl Checker {
    pub(super) fn new(fields: &[Field], elements: &[Element]) -> Self {
        let can_be_bad = |kind: Kind| kind.reals().is_some() || kind.has_contents() || kind.is_reference();
        let has_unquantised = fields.iter().any(|field| field.scope == Scope::Local && can_be_bad(field.kind));
        let mut checker = Self { has_unquantised, ..Self::default() };
        // A list's items are checked along with its length.
        for (index, element) in elements.iter().enumerate().filter(|(_, element)| element.length_offset.is_none()) {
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
                None if fields[element.field].kind.has_contents() || element.kind.is_reference() => {
                    checker.others.push(index)
                }
                None => {}
            }
        }
        if checker.float_quaternions.is_empty() && checker.others.is_empty() {
            let limits = checker.float_runs.iter().map(|run| (run.start..run.end, run.limit_bits as i32));
            checker.word_limits = per_word(limits, i32::MAX);
        }
        checker
    }

    /// The indices of the elements that `floats_pass` does not cover.
    pub fn others(&self) -> &[usize] {
        &self.others
    }

    /// Whether any field that can be bad is never sent, and so is not checked by being quantised.
    pub fn has_unquantised(&self) -> bool {
        self.has_unquantised
    }

    /// True only for a valid state, which is padded to a multiple of 16 bytes. False says nothing.
    #[inline(always)]
    pub fn words_pass(&self, state: &[u8]) -> bool {
        let passes = |limits: &PerWord<i32>| {
            let is_over = |(words, &limits): ([u32; 4], &[i32; 4])| {
                i32x4::from_array(words.map(|word| word as i32 & i32::MAX)).simd_gt(i32x4::from_array(limits))
            };
            quads(state).zip(limits.as_chunks().0).map(is_over).fold(i32x4::ZERO, |any, over| any | over).none()
        };
        self.word_limits.as_ref().is_some_and(passes)
    }

    #[inline]
    pub fn floats_pass(&self, state: &[u8]) -> bool {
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
