//! Hides a jump in a state: what is drawn keeps an offset from the simulation, and the offset fades.

use crate::error::{Result, try_vec};
use crate::schema::{Reference, Schema};
use glam::DVec4;

/// The default time to fade a correction out.
///
/// Each correction restarts the fade, so the slowest it can go is its first rate, 3 / 0.3 a second. That still removes
/// 90% in 250 ms. It loses a sixth in the first frame at 60 a second.
pub const DEFAULT_EASE_S: f64 = 0.3;

#[derive(Clone, Debug)]
pub struct Easing {
    /// One for each of the schema's elements, as they were when the fade began.
    offsets: Vec<DVec4>,
    /// From 1 down to 0.
    remaining: f64,
    /// The offsets mean nothing under another.
    parent: Option<Reference>,
}

impl Easing {
    pub fn new(schema: &Schema) -> Self {
        Self { offsets: vec![DVec4::ZERO; schema.elements().len()], remaining: 0.0, parent: None }
    }

    /// `new`, for callers that make as many as a peer asks for.
    pub fn try_new(schema: &Schema) -> Result<Self> {
        Ok(Self { offsets: try_vec(DVec4::ZERO, schema.elements().len())?, remaining: 0.0, parent: None })
    }

    #[inline]
    pub fn is_active(&self) -> bool {
        self.remaining > 0.0
    }

    /// A cubic fades like an exponential, but ends, so the drawn state comes to rest exactly.
    #[inline]
    pub(super) fn weight(&self) -> f64 {
        self.remaining * self.remaining * self.remaining
    }

    /// An element's offset when the fade began.
    #[inline]
    pub(super) fn offset(&self, element: usize) -> [f64; 4] {
        self.offsets[element].to_array()
    }

    /// Whether anything is left to add to a state that has this parent.
    #[inline]
    pub(super) fn shows_under(&self, parent: Option<Reference>) -> bool {
        self.is_active() && parent == self.parent
    }

    pub fn clear(&mut self) {
        self.remaining = 0.0;
    }

    /// Keeps the drawing where it is while the state under it jumps from `before` to `after`. A field that
    /// would then be further off than its snap distance jumps instead; the result says whether any did.
    pub fn absorb(&mut self, schema: &Schema, before: &[u8], after: &[u8]) -> bool {
        let (parent, changes_parent) = (schema.parent_in(after), schema.changes_parent(before, after));
        if std::mem::replace(&mut self.parent, parent) != parent || changes_parent {
            self.clear();
        }
        if changes_parent {
            return false;
        }
        let (weight, mut snapped) = (self.weight(), false);
        for (element, offset) in schema.elements().iter().zip(&mut self.offsets).filter(|(element, _)| element.smooth) {
            if !element.is_in_both(before, after) {
                *offset = DVec4::ZERO;
                continue;
            }
            let (drawn, target) = (element.displace(element.load(before), *offset * weight), element.load(after));
            *offset = element.difference(target, drawn);
            if element.snaps(drawn, target) || !offset.is_finite() {
                (*offset, snapped) = (DVec4::ZERO, true);
            }
        }
        self.remaining = 1.0;
        snapped
    }

    /// Lets `elapsed_s` of a fade of `duration_s` pass. A duration of 0 ends it at once.
    #[inline]
    pub fn advance(&mut self, elapsed_s: f64, duration_s: f64) {
        self.remaining = if duration_s > 0.0 { (self.remaining - elapsed_s / duration_s).max(0.0) } else { 0.0 };
    }

    /// Adds what is left of the offset to a state that is about to be drawn.
    #[inline]
    pub fn apply(&self, schema: &Schema, state: &mut [u8]) {
        if self.is_active() && self.shows_under(schema.parent_in(state)) {
            self.apply_only(schema, 0..self.offsets.len(), state);
        }
    }

    /// Adds it to the elements that have these indices.
    pub(super) fn apply_only(&self, schema: &Schema, indices: impl Iterator<Item = usize>, state: &mut [u8]) {
        for (element, offset) in indices.map(|index| (&schema.elements()[index], self.offsets[index])) {
            if offset != DVec4::ZERO && element.is_in(state) {
                let value = element.load(state);
                let eased = element.displace(value, offset * self.weight());
                // The simulation may be outside the wire's range; easing alone never takes the drawing there.
                element.store(state, if element.clamp(value) == value { element.clamp(eased) } else { eased });
            }
        }
    }
}
