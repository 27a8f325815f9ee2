//! Refusing a state that cannot be blended or sent, before anything is changed.

use super::checker::largest;
use super::{Element, Kind, Reference, Schema, load_length, text_in};
use crate::error::Result;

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
            let mut outside_lists = self.elements.iter().filter(|element| element.length_offset.is_none());
            return outside_lists.try_for_each(|element| self.check_element(name, element, state));
        }
        self.checker.others().iter().try_for_each(|&index| self.check_element(name, &self.elements[index], state))
    }

    /// As `check`, for a state of the right size that is padded to a multiple of 16 bytes.
    #[inline(always)]
    pub fn check_padded(&self, name: &str, state: &[u8]) -> Result {
        if self.checker.words_pass(state) { Ok(()) } else { self.check(name, &state[..self.size]) }
    }

    /// As `check` for each entity's state, and then fills the owner's lanes, `width` to a state. Quantising the usual
    /// kinds shows them valid at no extra cost.
    #[inline(never)]
    pub fn check_and_quantise<'a>(
        &self,
        mut states: impl Iterator<Item = (u32, &'a [u8])> + Clone,
        lanes: &mut [i32],
        width: usize,
    ) -> Result {
        states
            .clone()
            .filter(|(_, state)| state.len() != self.size)
            .try_for_each(|(id, state)| self.check_closely(id, state))?;
        let (contents, only_states) = (&self.quantiser.contents, states.clone().map(|(_, state)| state));
        let mut is_valid = contents.is_empty() && !self.checker.has_unquantised();
        for coded in &self.quantiser.coded {
            coded.quantise_rows(only_states.clone().zip(rows(lanes, width)), |state| {
                is_valid = is_valid && self.check_element("state", &coded.element, state).is_ok();
            });
        }
        for contents in contents {
            only_states.clone().zip(rows(lanes, width)).for_each(|(state, lanes)| contents.quantise(state, lanes));
        }
        if is_valid { Ok(()) } else { states.try_for_each(|(id, state)| self.check_closely(id, state)) }
    }

    #[cold]
    pub(super) fn check_closely(&self, id: u32, state: &[u8]) -> Result {
        self.check("state", state).map_err(|error| error.within(format_args!("entity {id}")))
    }

    #[inline(never)]
    pub(super) fn check_element(&self, name: &str, element: &Element, state: &[u8]) -> Result {
        let Some((real, components)) = element.kind.reals() else { return self.check_contents(name, element, state) };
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

    /// Checks a string, a reference, or a list by its length's element. Anything else passes.
    fn check_contents(&self, name: &str, element: &Element, state: &[u8]) -> Result {
        let field = &self.fields[element.field];
        let place = format_args!("{name}: field '{}' of '{}'", field.name, self.name);
        if element.kind == Kind::Text {
            let (text, most) = (text_in(&state[element.bytes()]), element.size - 1);
            ensure!(text.len() <= most, InvalidArgument, "{place} has no terminator: its text may have {most} bytes");
            if let Err(error) = std::str::from_utf8(text) {
                let fault = if error.error_len().is_none() { "is cut within a character" } else { "is not UTF-8" };
                bail!(InvalidArgument, "{place} {fault}, at byte {}", error.valid_up_to());
            }
        } else if element.kind.is_reference() {
            Reference::checked(place, element.load_integer(state) as u64)?;
        } else if let Some((_, item)) = self.items.iter().find(|(list, _)| *list == element.field) {
            let (length, most) = (load_length(state, element.offset), field.count);
            ensure!(length <= most, InvalidArgument, "{place} has a length of {length}, and room for {most}");
            for (index, bytes) in state[field.offset..].chunks_exact(item.size).take(length).enumerate() {
                item.check("its value", bytes).map_err(|error| error.within(format_args!("{place}, item {index}")))?;
            }
        }
        Ok(())
    }
}

/// As `chunks_exact_mut`, with no division, which would be much of the cost of a batch of one.
#[inline(always)]
fn rows(mut lanes: &mut [i32], width: usize) -> impl Iterator<Item = &mut [i32]> {
    std::iter::from_fn(move || lanes.split_off_mut(..width))
}
