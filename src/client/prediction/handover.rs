//! What a client starts from when it is given authority over an entity that it has been predicting.
//!
//! The server's state comes with a later tick than that of the handover. Nobody has stepped it in between, and its
//! motion is a guess, which the client cannot tell from a real move. So the client keeps its own motion, and takes
//! from the other fields what is news.

use crate::manifest::EntityType;
use crate::rollback::Body;
use crate::schema::{Element, Scope};

/// How a predicted entity stood when it was last reconciled.
#[derive(Clone, Copy)]
pub struct Agreement {
    /// It is `None` until there has been a first time, as for an entity that a step has spawned.
    pub tick: Option<i64>,
    /// The fields that the client had then. What it predicted for any other was made up.
    pub audience: Scope,
}

impl Agreement {
    /// Puts what was predicted for `tick` in place of the motion in the body's confirmed state, and of each other field
    /// whose value the body has passed through since this agreement. `spawned_as` gives the state that a step spawned it in, if one did.
    pub fn keep_foreseen<T>(
        self,
        entity_type: &EntityType,
        body: &mut Body<T>,
        tick: i64,
        spawned_as: fn(&T) -> &[u8],
    ) {
        let schema = &entity_type.schema;
        let (granted, history, predicted, entity) = body.split_confirmed(tick);
        // The step that spawned it may have moved it too, so the history need not have its first state.
        let first = Some(spawned_as(entity)).filter(|state| self.tick.is_none() && !state.is_empty());
        let since = || history.after(self.tick.map_or(i64::MIN, |tick| tick - 1));
        let passed = || since().take_while(|&(at, _)| at <= tick).map(|(_, state)| state).chain(first);
        let mut is_motion = vec![false; schema.fields().len()];
        // These go together, since a pose means nothing without its parent.
        for element in entity_type.motion().chain(&entity_type.rotation).chain(schema.parent()) {
            is_motion[element.field] = true;
        }
        let keeps_motion = passed().any(|state| match self.tick {
            Some(_) => !schema.changes_parent(state, granted),
            // The server has left a new entity where it made it.
            None => !schema.differences(state, granted, self.audience).any(|element| is_motion[element.field]),
        });
        for field in schema.elements().chunk_by(|a, b| a.field == b.field) {
            let Element { field: index, scope, .. } = field[0];
            let is_as = |state| !field.iter().any(|element| element.differs(state, granted));
            let is_foreseen = if is_motion[index] { keeps_motion } else { passed().any(is_as) };
            if is_foreseen && scope <= self.audience {
                field.iter().for_each(|element| element.copy(predicted, granted));
            }
        }
    }
}
