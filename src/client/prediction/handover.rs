//! What a client starts from when it is given authority over an entity that it has been predicting.
//!
//! The server's state comes with a later tick than that of the handover. Nobody has stepped it in between, and its
//! motion is a guess. So the client takes from it only what is news, and otherwise goes on from its own prediction.

use crate::manifest::EntityType;
use crate::time::tick_ring::TickRing;

/// How a predicted entity stood when it was last reconciled.
#[derive(Clone, Copy)]
pub struct Agreement {
    pub tick: i64,
    /// The server will guess at its motion once it has handed it over.
    pub is_moving: bool,
}

impl Agreement {
    /// For an entity that a step has spawned. The server leaves such an entity where it made it.
    pub const NONE_YET: Self = Self { tick: i64::MIN, is_moving: false };

    /// Puts the prediction for `tick` in place of each field of `granted` that is no news: motion that is a guess, and
    /// any value that the `history` has passed through since this agreement.
    pub fn keep_foreseen(self, entity_type: &EntityType, history: &TickRing, tick: i64, granted: &mut [u8]) {
        let schema = &entity_type.schema;
        let passed =
            || history.after(self.tick.saturating_sub(1)).take_while(|&(at, _)| at <= tick).map(|(_, state)| state);
        // Under another parent, no coordinate means what it did.
        let has_same_parent = passed().any(|state| !schema.changes_parent(state, granted));
        let Some(predicted) = history.get(tick).filter(|_| has_same_parent) else { return };
        for field in schema.elements().chunk_by(|a, b| a.field == b.field) {
            let is_guess = self.is_moving && entity_type.motion().any(|element| element.field == field[0].field);
            let is_as = |state: &[u8]| !field.iter().any(|element| element.differs(state, granted));
            if is_guess || passed().any(is_as) {
                field.iter().for_each(|element| element.copy(predicted, granted));
            }
        }
    }
}
