//! A manifest as a recording holds it: all that decoding and drawing need, and nothing of the game's own layout.

use super::change::MAX_BATCH_GROUPS;
use super::tape::{Budget, MAX_NUMBER_BYTES, Tape, read_choice, read_number, read_text, read_u32, write_bytes};
use crate::error::{Error, ErrorKind, Result};
use crate::manifest::{MAX_TYPES, Manifest, ManifestSettings, TypeSettings, Visibility};
use crate::rewind::placement::PlacementConfig;
use crate::schema::{Field, InputRole, Kind, List, MAX_FIELDS, MAX_NAME_BYTES, MAX_STATE_BYTES, Schema, Scope};
use crate::snapshot::{Format, Mode};
use crate::wire::bits::{BitReader, BitWriter};
use glam::DVec3;
use std::sync::Arc;

const SCOPES: [Scope; 4] = [Scope::Everyone, Scope::Team, Scope::Owner, Scope::Local];
const ROLES: [InputRole; 5] =
    [InputRole::Value, InputRole::Buttons, InputRole::OneShot, InputRole::Shot, InputRole::Sum];
/// The most that a field takes without its members, or a type without its fields.
const MAX_ENTRY_BYTES: usize = 3 * MAX_NAME_BYTES + 24 * MAX_NUMBER_BYTES;
/// About what a schema and its layouts take, for each byte of its state and for each field.
const BYTES_PER_STATE_BYTE: usize = 512;
const BYTES_PER_FIELD: usize = 1024;
/// The decoder makes room for every slot up to the highest that a batch names, before any of them can be counted.
const DECODER_SLOT_BYTES: usize = 256;

/// The manifest of a recording that is being read.
pub struct Description {
    /// Its states are packed, with their fields in order.
    pub manifest: Arc<Manifest>,
    pub format: Arc<Format>,
    pub budget: Budget,
    /// Its chunks are this process's own, so no budget bounds them, and the system is asked instead.
    pub is_own: bool,
}

/// More than a few formats of a manifest take, with the coders that use them.
pub fn format_bytes(manifest: &Manifest) -> usize {
    manifest.types.iter().map(|each| schema_bytes(each.schema.size(), each.schema.fields())).sum()
}

fn schema_bytes(size: usize, fields: &[Field]) -> usize {
    let members: usize = fields.iter().flat_map(|field| &field.list).map(|list| list.members.len()).sum();
    BYTES_PER_STATE_BYTE * size + BYTES_PER_FIELD * (fields.len() + members)
}

/// How a recording codes a manifest's entities.
pub fn format_of(manifest: &Manifest, max_slots: usize) -> Arc<Format> {
    let mut format = Format::lossless(manifest.settings.tick_rate, max_slots, MAX_BATCH_GROUPS);
    manifest.types.iter().for_each(|each| format.add_type(&each.schema));
    Arc::new(format)
}

/// The numbers that have been written whole, which later ones name by their place.
#[derive(Default)]
struct Reals(Vec<u64>);

impl Reals {
    fn write(&mut self, writer: &mut BitWriter, value: f64) {
        let place = self.0.iter().position(|&bits| bits == value.to_bits());
        writer.gamma(place.map_or(0, |place| place as u64 + 1));
        if place.is_none() {
            writer.bits(value.to_bits(), u64::BITS);
            self.0.push(value.to_bits());
        }
    }

    fn read(&mut self, reader: &mut BitReader) -> Result<f64> {
        let Some(place) = read_number(reader, "a number's place", self.0.len() as u64)?.checked_sub(1) else {
            let bits = reader.bits(u64::BITS)?;
            self.0.push(bits);
            return Ok(f64::from_bits(bits));
        };
        Ok(f64::from_bits(self.0[place as usize]))
    }
}

fn write_optional_name(writer: &mut BitWriter, name: Option<&str>) {
    writer.flag(name.is_some());
    name.into_iter().for_each(|name| write_bytes(writer, name.as_bytes()));
}

fn read_name(reader: &mut BitReader) -> Result<String> {
    read_text(reader, "a name's length", MAX_NAME_BYTES)
}

fn read_optional_name(reader: &mut BitReader) -> Result<Option<String>> {
    reader.flag()?.then(|| read_name(reader)).transpose()
}

/// A field's settings. Those that are as `Field::new` has them take one bit.
fn settings(field: &Field) -> [f64; 7] {
    let (min, max) = field.range.unwrap_or_default();
    [field.precision, min, max, field.tolerance, field.snap_distance, field.period, field.rate_period_s]
}

fn write_fields(tape: &mut Tape, reals: &mut Reals, fields: &[Field]) {
    tape.write(MAX_NUMBER_BYTES, |writer| writer.gamma(fields.len() as u64));
    for field in fields {
        tape.write(MAX_ENTRY_BYTES, |writer| {
            write_bytes(writer, field.name.as_bytes());
            [field.kind.index(), field.count - 1, field.scope as usize, field.input_role as usize]
                .into_iter()
                .for_each(|number| writer.gamma(number as u64));
            writer.flag(field.smooth);
            write_optional_name(writer, field.rate_of.as_deref());
            for (value, usual) in settings(field).into_iter().zip(settings(&Field::new("", field.kind, 0))) {
                writer.flag(value != usual);
                if value != usual {
                    reals.write(writer, value);
                }
            }
        });
        field.list.iter().for_each(|list| write_fields(tape, reals, &list.members));
    }
}

/// Gives the fields end to end, and the bytes that they take. A list's length comes before its items.
fn read_fields(reader: &mut BitReader, reals: &mut Reals, is_item: bool) -> Result<(Vec<Field>, usize)> {
    let (mut fields, mut size) = (Vec::new(), 0);
    for _ in 0..read_number(reader, "a count of fields", MAX_FIELDS as u64)? {
        let (name, kind) = (read_name(reader)?, read_choice(reader, "a field's kind", &Kind::ALL)?);
        let mut field = Field::new(&name, kind, size);
        field.count = read_number(reader, "a field's count", MAX_STATE_BYTES as u64)? as usize + 1;
        (field.scope, field.input_role) =
            (read_choice(reader, "a scope", &SCOPES)?, read_choice(reader, "a role", &ROLES)?);
        (field.smooth, field.rate_of) = (reader.flag()?, read_optional_name(reader)?);
        let mut values = settings(&field);
        for value in &mut values {
            *value = if reader.flag()? { reals.read(reader)? } else { *value };
        }
        let (min, max);
        [field.precision, min, max, field.tolerance, field.snap_distance, field.period, field.rate_period_s] = values;
        field.range = (min != 0.0 || max != 0.0).then_some((min, max));
        if kind == Kind::List {
            ensure!(!is_item && field.rate_of.is_none(), BadPacket, "the list '{name}' is in a list, or is a rate");
            let (members, item_size) = read_fields(reader, reals, true)?;
            (field.offset, field.list) =
                (size + size_of::<u32>(), Some(List { length_offset: size, item_size, members }));
        }
        size = field.end();
        ensure!(
            size <= MAX_STATE_BYTES,
            BadPacket,
            "field '{name}' ends at byte {size}; the most is {MAX_STATE_BYTES}"
        );
        fields.push(field);
    }
    Ok((fields, size))
}

fn write_schema(tape: &mut Tape, reals: &mut Reals, schema: &Schema) {
    tape.write(MAX_ENTRY_BYTES, |writer| write_bytes(writer, schema.name().as_bytes()));
    write_fields(tape, reals, schema.fields());
}

fn read_schema(reader: &mut BitReader, reals: &mut Reals, budget: &mut Budget) -> Result<Arc<Schema>> {
    let (name, (fields, size)) = (read_name(reader)?, read_fields(reader, reals, false)?);
    budget.spend(schema_bytes(size, &fields), "its types")?;
    Schema::new(&name, size, fields).map(Arc::new)
}

/// Gives `None` if there is no memory for it.
pub fn describe(manifest: &Manifest) -> Option<Vec<u8>> {
    let (mut tape, reals, settings) = (Tape::default(), &mut Reals::default(), manifest.settings);
    tape.write(MAX_ENTRY_BYTES, |writer| {
        [settings.tick_rate, settings.send_rate].into_iter().for_each(|rate| reals.write(writer, rate));
        [settings.game_version as usize, settings.mtu, manifest.types.len(), manifest.messages.len()]
            .into_iter()
            .for_each(|number| writer.gamma(number as u64));
    });
    for entity_type in &manifest.types {
        write_schema(&mut tape, reals, &entity_type.schema);
        tape.write(MAX_ENTRY_BYTES, |writer| {
            let placement = entity_type.placement();
            [placement.position_field, placement.rotation_field]
                .into_iter()
                .for_each(|name| write_optional_name(writer, name));
            placement.rotation_axis.to_array().into_iter().for_each(|component| reals.write(writer, component));
            writer.flag(entity_type.predict_spawns);
        });
    }
    for (&number, schema) in &manifest.messages {
        tape.write(MAX_ENTRY_BYTES, |writer| {
            writer.gamma(number.into());
            writer.flag(schema.is_some());
        });
        schema.iter().for_each(|schema| write_schema(&mut tape, reals, schema));
    }
    tape.into_bytes()
}

fn read_manifest(reader: &mut BitReader, budget: &mut Budget) -> Result<Manifest> {
    let reals = &mut Reals::default();
    let settings = ManifestSettings {
        tick_rate: reals.read(reader)?,
        send_rate: reals.read(reader)?,
        game_version: read_u32(reader, "the game's version")?,
        mtu: read_u32(reader, "the mtu")? as usize,
        ..ManifestSettings::default()
    };
    let mut manifest = Manifest::new(settings, None)?;
    let types = read_number(reader, "the count of types", MAX_TYPES as u64)?;
    let messages = read_number(reader, "the count of messages", MAX_TYPES as u64)?;
    for _ in 0..types {
        let schema = read_schema(reader, reals, budget)?;
        let (position, rotation) = (read_optional_name(reader)?, read_optional_name(reader)?);
        let placement = PlacementConfig {
            position_field: position.as_deref(),
            rotation_field: rotation.as_deref(),
            rotation_axis: DVec3::new(reals.read(reader)?, reals.read(reader)?, reals.read(reader)?),
            is_replicated: true,
        };
        let settings = TypeSettings {
            owner_mode: Mode::Interpolated,
            other_mode: Mode::Interpolated,
            visibility: Visibility::Always,
            team_visibility: None,
            priority: 1.0,
            keep_history: false,
            forward_inputs: false,
            predict_spawns: reader.flag()?,
            placement,
        };
        manifest.add_type(schema, settings, &[])?;
    }
    for _ in 0..messages {
        let number = read_u32(reader, "a message's number")?;
        manifest.add_message(number, reader.flag()?.then(|| read_schema(reader, reals, budget)).transpose()?)?;
    }
    reader.expect_end().map(|()| manifest)
}

impl Description {
    pub fn read(bytes: &[u8], mut budget: Budget) -> Result<Self> {
        let manifest = read_manifest(&mut BitReader::new(bytes), &mut budget).map_err(|error| {
            // What would be a wrong argument from a game is damage in a file.
            let kind = if error.kind() == ErrorKind::Limit { ErrorKind::Limit } else { ErrorKind::BadPacket };
            Error::new(kind, format_args!("its manifest: {}", error.message()))
        })?;
        Ok(Self {
            format: format_of(&manifest, budget.0 / DECODER_SLOT_BYTES),
            manifest: Arc::new(manifest),
            budget,
            is_own: false,
        })
    }

    /// For chunks that this process has written.
    pub fn of_own(manifest: Arc<Manifest>) -> Self {
        Self { format: format_of(&manifest, usize::MAX), manifest, budget: Budget(usize::MAX), is_own: true }
    }
}
