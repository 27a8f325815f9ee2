//! What a client starts from when it is given authority over an entity that it has been predicting.
//!
//! The server's state comes with a later tick than that of the handover. Nobody has stepped it in between, and its
//! motion is a guess. So the client takes from it only what is news, and otherwise goes on from its own prediction.

use crate::manifest::EntityType;
use crate::schema::{Element, Scope};
use crate::time::tick_ring::TickRing;

/// How a predicted entity stood when it was last reconciled.
#[derive(Clone, Copy)]
pub struct Agreement {
    pub tick: i64,
    /// The fields that the client had then. What it predicted for any other was made up.
    pub audience: Scope,
    pub is_resting: bool,
}

impl Agreement {
    /// For an entity that a step has spawned. The server leaves such an entity where it made it.
    pub const NONE_YET: Self = Self { tick: i64::MIN, audience: Scope::Owner, is_resting: true };

    /// Puts the prediction for `tick` in place of each field of `granted` that is no news: motion that is a guess, and
    /// any value that the `history` has passed through since this agreement.
    pub fn keep_foreseen(self, entity_type: &EntityType, history: &TickRing, tick: i64, granted: &mut [u8]) {
        let schema = &entity_type.schema;
        let since = || history.after(self.tick.saturating_sub(1));
        let passed = || since().take_while(|&(at, _)| at <= tick).map(|(_, state)| state);
        // Under another parent, no coordinate means what it did.
        let has_same_parent = passed().any(|state| !schema.changes_parent(state, granted));
        let Some(predicted) = history.get(tick).filter(|_| has_same_parent) else { return };
        let is_news = |field: &&[Element]| {
            let is_as = |state: &[u8]| !field.iter().any(|element| element.differs(state, granted));
            let is_guess = !self.is_resting && field.iter().any(|element| is_guessed(entity_type, element, granted));
            field[0].scope > self.audience || !(is_guess || passed().any(is_as))
        };
        // A field is judged by the rates that the server gave, so none is replaced until all have been.
        let kept: Vec<_> =
            schema.elements().chunk_by(|a, b| a.field == b.field).filter(|field| !is_news(field)).collect();
        kept.into_iter().flatten().for_each(|element| element.copy(predicted, granted));
    }
}

/// Whether the server may have carried an element on since the handover. It has not where a rate says that nothing moves.
fn is_guessed(entity_type: &EntityType, element: &Element, granted: &[u8]) -> bool {
    let (schema, is_it) = (&entity_type.schema, |other: &Element| other.offset == element.offset);
    let is_unrated_position = element.rate.is_none() && entity_type.position.iter().any(is_it);
    let is_moving =
        |[value, rate]: [&Element; 2]| (is_it(value) || is_it(rate)) && rate.differs(granted, schema.neutral());
    is_unrated_position || entity_type.rated().any(is_moving)
}
