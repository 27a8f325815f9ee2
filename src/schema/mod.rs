//! A game's struct, described once, so that the library can blend, compare, quantise and send it.

mod blend;
mod change_index;
mod changes;
mod check;
mod checker;
mod coded;
mod compare;
mod contents;
pub mod conversion;
mod curve;
mod dither;
mod element;
mod field;
mod grid;
mod lane;
mod links;
mod mixer;
mod quantise;
mod reference;
pub mod slab;
#[cfg(test)]
mod tests;
mod unit;
mod words;

pub use change_index::changed_lanes;
pub use element::{Element, Rate, load_length, rotation, text_in};
pub use field::{Field, InputRole, Kind, List, MAX_NAME_BYTES, Real, Scope, check_name};
pub use lane::{Lane, LaneFormat, UnitLanes, order_float_bits};
pub use quantise::{Contents, Items, Quantiser};
pub use reference::Reference;

use crate::error::{Error, Result};
use crate::hash::StableHash;
use change_index::ChangeIndex;
use checker::Checker;
use field::LENGTH_BYTES;
use std::ops::Range;

pub const MAX_FIELDS: usize = 256;
pub const MAX_STATE_BYTES: usize = 16_384;

// Integer fields are read and written as little-endian bytes.
const _: () = assert!(cfg!(target_endian = "little"));

/// Immutable once built. A state is a byte slice of the schema's size.
#[derive(Debug)]
pub struct Schema {
    name: String,
    size: usize,
    hash: u64,
    fields: Vec<Field>,
    elements: Vec<Element>,
    /// Each list's index among the fields, and the schema of its items.
    items: Vec<(usize, Schema)>,
    /// Indices of the elements that are references, and of the parent among them.
    references: Vec<usize>,
    parent: Option<usize>,
    /// The bytes that fields cover, with neighbours merged.
    spans: Vec<Range<usize>>,
    neutral: Vec<u8>,
    checker: Checker,
    mixer: mixer::Mixer,
    quantiser: Quantiser,
    changes: ChangeIndex,
}

impl Schema {
    pub fn new(name: &str, size: usize, fields: Vec<Field>) -> Result<Self> {
        Self::build(name, size, fields).map_err(|error| error.within(format_args!("schema '{name}'")))
    }

    fn build(name: &str, size: usize, fields: Vec<Field>) -> Result<Self> {
        check_name(name)?;
        ensure!(size <= MAX_STATE_BYTES, Limit, "the struct has {size} bytes; the most is {MAX_STATE_BYTES}");
        ensure!(fields.len() <= MAX_FIELDS, Limit, "it has {} fields; the most is {MAX_FIELDS}", fields.len());
        ensure!(!fields.is_empty(), InvalidArgument, "it has no fields");
        let (mut elements, mut items) = (Vec::new(), Vec::new());
        for (i, field) in fields.iter().enumerate() {
            let in_field = |error: Error| error.within(format_args!("field '{}'", field.name));
            field.check(size).map_err(in_field)?;
            for earlier in &fields[..i] {
                ensure!(earlier.name != field.name, InvalidArgument, "two fields are named '{}'", field.name);
                ensure!(
                    [earlier.kind, field.kind] != [Kind::Parent; 2],
                    InvalidArgument,
                    "fields '{}' and '{}' are both parents, and an entity has one",
                    earlier.name,
                    field.name
                );
                ensure!(
                    !earlier.overlaps(field),
                    InvalidArgument,
                    "fields '{}' and '{}' overlap",
                    earlier.name,
                    field.name
                );
            }
            if let Some(list) = &field.list {
                let item = Self::build(&field.name, list.item_size, list.members.clone()).map_err(in_field)?;
                add_list(&mut elements, i, field, list, &item.elements);
                items.push((i, item));
            } else {
                let count = if field.kind.is_byte_string() { 1 } else { field.count };
                elements.extend((0..count).map(|index| Element::new(i, field, index)));
            }
        }
        link_rates(&fields, &mut elements)?;
        let mut neutral = vec![0; size];
        for element in elements.iter().filter(|each| !each.kind.is_byte_string() && each.length_offset.is_none()) {
            element.store(&mut neutral, element.neutral());
        }
        let item_quantisers = items.iter().map(|(field, item)| (*field, &item.quantiser, &item.spans[..]));
        let quantiser = Quantiser::new(&fields, &elements, item_quantisers);
        Ok(Self {
            name: name.into(),
            size,
            hash: wire_hash(&fields),
            references: (0..elements.len()).filter(|&index| elements[index].kind.is_reference()).collect(),
            parent: elements.iter().position(|element| element.kind == Kind::Parent),
            spans: spans(&elements),
            neutral,
            checker: Checker::new(&fields, &elements),
            mixer: mixer::Mixer::new(&elements),
            changes: ChangeIndex::new(size, &quantiser),
            quantiser,
            fields,
            elements,
            items,
        })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Equal for two schemas that read each other's bytes, whatever their offsets and platforms.
    pub fn hash(&self) -> u64 {
        self.hash
    }

    pub fn fields(&self) -> &[Field] {
        &self.fields
    }

    #[inline]
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

    /// Whether any field has just this scope, which is an audience.
    #[inline]
    pub fn has_fields_for(&self, audience: Scope) -> bool {
        let wider =
            (audience as usize).checked_sub(1).map_or(0, |wider| self.quantiser.lanes(Scope::AUDIENCES[wider]).len());
        self.quantiser.lanes(audience).len() > wider
    }

    /// Whether an owner receives more than everyone does.
    pub fn has_secrets(&self) -> bool {
        self.has_fields_for(Scope::Team) || self.has_fields_for(Scope::Owner)
    }

    /// The first element of the field with this name.
    pub fn element_named(&self, name: &str) -> Result<&Element> {
        match self.elements.iter().find(|element| self.fields[element.field].name == name) {
            Some(element) => Ok(element),
            None => bail!(NotFound, "schema '{}' has no field '{name}'", self.name),
        }
    }

    /// The valid state nearest to all zeros: no rotation, each number within its range, and empty strings and lists.
    pub fn neutral(&self) -> &[u8] {
        &self.neutral
    }

    #[inline]
    pub fn quantiser(&self) -> &Quantiser {
        &self.quantiser
    }

    /// As `blend`, for a `t` from 0 to below 1, and checked states that are padded to a multiple of 16 bytes.
    #[inline(always)]
    pub fn mix(&self, a: &[u8], b: &[u8], t: f64, out: &mut [u8]) {
        if self.changes_parent(a, b) {
            return self.copy_fields(a, out);
        }
        self.mixer.mix(&self.elements, a, b, t, out);
    }

    /// Copies every field, and leaves the padding and any undeclared members of `to` alone.
    #[inline]
    pub fn copy_fields(&self, from: &[u8], to: &mut [u8]) {
        for span in &self.spans {
            to[span.clone()].copy_from_slice(&from[span.clone()]);
        }
    }

    /// Copies the fields that `audience` receives.
    pub fn copy_sent(&self, from: &[u8], audience: Scope, to: &mut [u8]) {
        self.elements.iter().filter(|element| element.scope <= audience).for_each(|element| element.copy(from, to));
    }
}

/// Adds a list's length, and then the elements of each item that it has room for.
fn add_list(elements: &mut Vec<Element>, field_index: usize, field: &Field, list: &List, item: &[Element]) {
    let kind = Kind::Integer { bytes: LENGTH_BYTES as u8, signed: false };
    let length = Field { scope: field.scope, ..Field::new(&field.name, kind, list.length_offset) };
    elements.push(Element { index: field.count, ..Element::new(field_index, &length, 0) });
    for index in 0..field.count {
        let first = elements.len();
        elements.extend(item.iter().map(|part| Element {
            field: field_index,
            index,
            length_offset: Some(list.length_offset as u32),
            offset: field.offset + index * list.item_size + part.offset,
            scope: field.scope,
            rate: part.rate.map(|rate| Rate { element: first + rate.element, ..rate }),
            ..part.clone()
        }));
    }
}

fn link_rates(fields: &[Field], elements: &mut [Element]) -> Result {
    let first_element = |elements: &[Element], field: usize| elements.partition_point(|element| element.field < field);
    for (rate_index, rate) in fields.iter().enumerate() {
        let Some(name) = &rate.rate_of else { continue };
        let Some(index) = fields.iter().position(|field| field.name == *name && field.name != rate.name) else {
            bail!(InvalidArgument, "field '{}' is the rate of '{name}', which is not another field", rate.name);
        };
        let components = match fields[index].kind {
            Kind::Vector(_, components) => components,
            Kind::Angle(_) => 1,
            Kind::Quaternion(_) | Kind::Direction(_) => 3,
            Kind::List => bail!(InvalidArgument, "field '{name}' is a list, so a rate belongs inside its items"),
            _ => bail!(InvalidArgument, "field '{name}' is not floating-point, so it cannot have a rate"),
        };
        ensure!(
            matches!(rate.kind, Kind::Vector(_, n) if n == components) && rate.count == fields[index].count,
            InvalidArgument,
            "field '{}' is the rate of '{name}', so it needs {components} components and the same count",
            rate.name
        );
        let (first, first_rate) = (first_element(elements, index), first_element(elements, rate_index));
        ensure!(elements[first].rate.is_none(), InvalidArgument, "two fields are the rate of '{name}'");
        // A rate that some receivers lack would read as zero there, and bend their curves.
        if rate.scope <= fields[index].scope {
            for i in 0..rate.count {
                elements[first + i].rate = Some(Rate { element: first_rate + i, per_second: 1.0 / rate.rate_period_s });
            }
        }
    }
    Ok(())
}

fn spans(elements: &[Element]) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = elements.iter().map(Element::bytes).collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, merged| {
        let touches = merged.end == next.start;
        if touches {
            merged.end = next.end;
        }
        touches
    });
    spans
}

fn wire_hash(fields: &[Field]) -> u64 {
    let add = |hash: StableHash, field: &Field| {
        let (min, max) = field.range.unwrap_or_default();
        let period = if matches!(field.kind, Kind::Angle(_)) { field.period } else { 0.0 };
        let hash = hash.name(&field.name);
        // A role changes how an input is coded, and what the server puts in place of a missing one.
        let kind = field.kind.code() | (field.input_role as u64) << 16;
        let hash = hash.number(kind).number(field.count as u64).number(field.scope.code());
        let hash = [field.precision, min, max, period].into_iter().fold(hash, StableHash::real);
        field.list.iter().fold(hash, |hash, list| hash.number(wire_hash(&list.members)))
    };
    fields.iter().filter(|field| field.scope != Scope::Local).fold(StableHash::new(), add).finish()
}
