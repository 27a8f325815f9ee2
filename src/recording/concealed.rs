//! The parents that a clip lacks. Their riders must be left out too, or they would be drawn at their local coordinates.

use super::change::{Change, State};
use super::chunk::{Chunk, Damage, Stream};
use super::cursor::Cursor;
use super::description::Description;
use super::sightings::Life;
use crate::manifest::Manifest;
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Default)]
pub struct Concealed(FxHashSet<Life>);

fn parent_of(manifest: &Manifest, state: State) -> Option<Life> {
    let quantiser = manifest.types[state.identity.entity_type].schema.quantiser();
    quantiser.parent_in(state.lanes.as_flattened()).map(Life::from)
}

impl Concealed {
    /// The lives of the `withheld` types, the `hidden` ones, and whatever rides any of those at some time in the chunks.
    pub fn find(
        description: &Description,
        chunks: &[Arc<Chunk>],
        withheld: &BTreeSet<usize>,
        hidden: impl Iterator<Item = Life>,
    ) -> Result<Self, Damage> {
        let (manifest, mut lives) = (&*description.manifest, hidden.collect::<FxHashSet<_>>());
        if (lives.is_empty() && withheld.is_empty())
            || !manifest.types.iter().any(|each| each.schema.parent().is_some())
        {
            return Ok(Self::default());
        }
        let (mut cursor, mut rides) = (Cursor::new(description, Stream::World, None), FxHashSet::default());
        chunks.iter().try_for_each(|chunk| cursor.append(chunk))?;
        let mut note = |_, _, change: Change| {
            if let Change::State(state) = change {
                let life = Life::from(state.identity);
                lives.extend(withheld.contains(&state.identity.entity_type).then_some(life));
                rides.extend(parent_of(manifest, state).map(|parent| (life, parent)));
            }
        };
        cursor.start_at(chunks[0].summary.origin_tick - 1, &mut note)?;
        while cursor.peek()?.is_some() {
            cursor.read(&mut note)?;
        }
        loop {
            let count = lives.len();
            rides.retain(|(rider, parent)| !lives.contains(parent) || !lives.insert(*rider));
            if lives.len() == count {
                return Ok(Self(lives));
            }
        }
    }

    pub fn is_ridden_by(&self, manifest: &Manifest, state: State) -> bool {
        !self.0.is_empty() && parent_of(manifest, state).is_some_and(|parent| self.0.contains(&parent))
    }
}
