//! A struct that is laid out as the session starts, since a script has none of its own.

use super::value::{Format, LENGTH_BYTES, References};
use crate::error::Result;
use crate::ffi::{Owned, Text, c, c_string};
use crate::nodes::property::{Meaning, NetreckonProperty, Role, Scope};
use godot::prelude::*;
use std::ffi::CString;

#[derive(Clone)]
pub struct Field {
    pub name: String,
    pub format: Format,
    offset: usize,
}

impl Field {
    pub fn bytes<'a>(&self, state: &'a [u8]) -> &'a [u8] {
        &state[self.offset..][..self.format.size]
    }

    pub fn bytes_mut<'a>(&self, state: &'a mut [u8]) -> &'a mut [u8] {
        &mut state[self.offset..][..self.format.size]
    }

    pub fn encode(&self, value: &Variant, state: &mut [u8], references: &dyn References) -> Result {
        self.format.encode(value, self.bytes_mut(state), references).map_err(|error| error.within(&self.name))
    }

    pub fn decode(&self, state: &[u8], references: &dyn References) -> Variant {
        self.format.decode(self.bytes(state), references)
    }
}

#[derive(Default)]
pub struct Layout {
    pub size: usize,
    declared: Vec<Declared>,
}

struct Declared {
    name: CString,
    rate_of: Option<CString>,
    settings: c::Field<'static>,
}

impl Layout {
    /// Adds a field with the library's defaults, which `adjust` may change.
    pub fn add(&mut self, name: &str, format: Format, adjust: impl FnOnce(&mut c::Field)) -> Field {
        let offset = self.size.next_multiple_of(8);
        self.size = offset + format.size;
        let mut settings = c::Field::default();
        (settings.kind, settings.count, settings.offset) = (format.kind, format.count, offset as u32);
        if format.capacity > 0 {
            (settings.capacity, settings.length_offset) = (format.capacity, offset as u32);
            settings.offset += LENGTH_BYTES as u32;
        }
        adjust(&mut settings);
        self.declared.push(Declared { name: c_string(name), rate_of: None, settings });
        Field { name: name.to_owned(), format, offset }
    }

    /// Adds a field as a resource describes it.
    pub fn add_property(&mut self, name: &str, variant: VariantType, property: &NetreckonProperty) -> Result<Field> {
        let format = format_of(name, variant, property).map_err(|error| error.within(name))?;
        Ok(self.add(name, format, |field| {
            if format.is_smooth {
                field.precision = property.precision;
            }
            (field.min, field.max) = (property.min, property.max);
            (field.tolerance, field.snap_distance) = (property.tolerance, property.snap_distance);
            if property.meaning == Meaning::Steps {
                field.blend = c::BLEND_STEP;
            }
            field.scope = match property.scope {
                Scope::Everyone => c::SCOPE_EVERYONE,
                Scope::Owner => c::SCOPE_OWNER,
                Scope::Local => c::SCOPE_LOCAL,
            };
            field.input_role = match property.role {
                Role::Automatic => c::INPUT_DEFAULT,
                Role::Value => c::INPUT_VALUE,
                Role::Buttons => c::INPUT_BUTTONS,
                Role::OneShot => c::INPUT_ONE_SHOT,
                Role::Shot => c::INPUT_SHOT,
                Role::Sum => c::INPUT_SUM,
            };
        }))
    }

    pub fn set_rate_of(&mut self, index: usize, name: &str) {
        self.declared[index].rate_of = Some(c_string(name));
    }

    pub fn schema(&self, name: &str) -> Result<Owned<c::Schema>> {
        let fields: Vec<_> = self.declared.iter().map(Declared::field).collect();
        // The library takes 63 bytes, and a long path is best known by its end.
        let name = c_string(&name[name.ceil_char_boundary(name.len().saturating_sub(63))..]);
        Owned::new(|schema| c::schema_create(Text::new(&name), self.size, &fields, schema), c::schema_destroy)
    }
}

impl Declared {
    fn field(&self) -> c::Field<'_> {
        let mut field = self.settings;
        (field.name, field.rate_of) = (Text::new(&self.name), self.rate_of.as_deref().map_or(Text::NULL, Text::new));
        field
    }
}

fn format_of(name: &str, variant: VariantType, property: &NetreckonProperty) -> Result<Format> {
    let format = Format::of(variant, property.max_length)?;
    let is_rotation = name.split(':').any(|part| part == "rotation");
    Ok(match (variant, property.meaning) {
        (VariantType::FLOAT, Meaning::Angle) => Format { kind: c::KIND_DANGLE, ..format },
        (VariantType::FLOAT, Meaning::Automatic) if is_rotation => Format { kind: c::KIND_DANGLE, ..format },
        (VariantType::VECTOR3, Meaning::Direction) => Format { kind: c::KIND_DIRECTION, ..format },
        (_, Meaning::Angle) => bail!(ERR_INVALID_DECLARATION, "only a float can be an angle"),
        (_, Meaning::Direction) => bail!(ERR_INVALID_DECLARATION, "only a Vector3 can be a direction"),
        // The library adds up no wider integers.
        (VariantType::INT, _) if property.role == Role::Sum => Format { kind: c::KIND_I32, size: 4, ..format },
        _ => format,
    })
}
