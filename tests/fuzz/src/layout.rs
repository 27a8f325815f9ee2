//! A schema with fuzzed fields, and states for it.

use crate::abi::*;
use crate::dice::Dice;
use std::ffi::CStr;
use std::rc::Rc;

const NAMES: [&CStr; 8] = [c"position", c"velocity", c"rotation", c"spin", c"a", c"b", c"c", c"d"];
/// What a game would give the first four names. Each second one is the rate of the one before it.
const USUAL_KINDS: [u32; 8] =
    [NR_KIND_VEC3, NR_KIND_VEC3, NR_KIND_QUAT, NR_KIND_VEC3, NR_KIND_BOOL, NR_KIND_U8, NR_KIND_ANGLE, NR_KIND_I32];

const TEXTS: [&str; 7] =
    ["", "a", "épée", "🗡", "a name that is too long for most", "name that is too long for épées", "🗡 name that is too"];

pub struct Layout {
    schema: Owned<nr_schema>,
    fields: Vec<nr_field>,
    /// For each field that is a list, the layout of one item.
    items: Vec<Option<Rc<Layout>>>,
    pub size: usize,
}

/// The bytes of a kind's component, and how many components it has.
fn shape(kind: u32) -> (usize, usize) {
    const COMPONENTS: [usize; 7] = [1, 2, 3, 4, 4, 3, 1];
    match kind {
        NR_KIND_F32..=NR_KIND_ANGLE => (4, COMPONENTS[(kind - NR_KIND_F32) as usize]),
        NR_KIND_F64..=NR_KIND_DANGLE => (8, COMPONENTS[(kind - NR_KIND_F64) as usize]),
        NR_KIND_I8..=NR_KIND_U64 => (1 << ((kind - NR_KIND_I8) / 2), 1),
        NR_KIND_REFERENCE | NR_KIND_PARENT => (8, 1),
        _ => (1, 1),
    }
}

fn is_reference(kind: u32) -> bool {
    matches!(kind, NR_KIND_REFERENCE | NR_KIND_PARENT)
}

fn is_real(kind: u32) -> bool {
    kind <= NR_KIND_DANGLE
}

fn is_unit(kind: u32) -> bool {
    matches!(kind, NR_KIND_QUAT | NR_KIND_DQUAT | NR_KIND_DIRECTION | NR_KIND_DDIRECTION)
}

fn field(dice: &mut Dice, index: usize, offset: usize) -> nr_field {
    let kind = if dice.one_in(3) { dice.below(26) as u32 } else { USUAL_KINDS[index] };
    let kind = if index > 0 && dice.one_in(8) { NR_KIND_REFERENCE } else { kind };
    let mut field = nr_field {
        struct_size: size_of::<nr_field>() as u32,
        kind,
        name: NAMES[index].as_ptr(),
        offset: offset as u32,
        precision: if is_real(kind) { dice.pick(&[0.01, 0.0, 0.0, 0.25, 1e-6]) } else { 0.0 },
        ..Default::default()
    };
    if matches!(index, 1 | 3) && dice.one_in(2) {
        field.rate_of = NAMES[index - 1].as_ptr();
    }
    if dice.one_in(4) && !is_unit(kind) {
        field.input_role = if is_real(kind) { NR_INPUT_SUM } else { NR_INPUT_SHOT };
    }
    for _ in 0..dice.below(4) {
        match dice.below(12) {
            0 => field.scope = dice.below(5) as u32,
            1 => (field.min, field.max) = (dice.real(-2.0), dice.real(100.0)),
            2 => field.count = dice.pick(&[2, 3, 1, 7, 40, u32::MAX]),
            3 => field.precision = dice.real(1.0),
            4 => field.tolerance = dice.real(0.1),
            5 => field.snap_distance = dice.real(2.0),
            6 => field.period = dice.real(360.0),
            7 => field.rate_period_s = dice.pick(&[1.0 / 60.0, 1e-6, 1e6, -1.0]),
            8 => field.blend = dice.below(4) as u32,
            9 => field.input_role = dice.below(7) as u32,
            10 if dice.one_in(4) => field.stride = dice.pick(&[(shape(kind).0 * shape(kind).1) as u32, 1, u32::MAX]),
            10 => field.rate_of = dice.pick(&NAMES).as_ptr(),
            _ => field.offset = field.offset.wrapping_add(dice.pick(&[1, 3, 4, u32::MAX])),
        }
    }
    field
}

/// A list's length follows its items, and is part of its span.
fn span(field: &nr_field) -> std::ops::Range<usize> {
    let ((bytes, components), start) = (shape(field.kind), field.offset as usize);
    if field.capacity > 0 {
        return start..field.length_offset as usize + 4;
    }
    start..start + bytes * components * field.count.max(1) as usize
}

impl Layout {
    /// A field that is refused is left out, so that most inputs get further than this.
    pub fn new(dice: &mut Dice) -> Option<Self> {
        let layout = Self::with(dice, NAMES.len(), 2)?;
        if dice.one_in(3) { layout.with_last(c"parent", NR_KIND_PARENT, 0) } else { Some(layout) }
    }

    /// `depth` is 2 to allow lists and strings, 1 to allow strings, and 0 for neither.
    fn with(dice: &mut Dice, most_fields: usize, depth: u8) -> Option<Self> {
        let mut layout: Option<Self> = None;
        for index in 0..=dice.below(most_fields) {
            let size = layout.as_ref().map_or(0, |sofar| sofar.size);
            let mut field = field(dice, index, size);
            if depth > 0 && dice.one_in(8) {
                let (kind, count) = (NR_KIND_STRING, dice.pick(&[17, 2, 6, 1, 300]));
                field = nr_field { kind, count, precision: 0.0, input_role: 0, rate_of: null(), ..field };
            }
            let item = if depth > 1 && dice.one_in(4) { Self::make_list(dice, &mut field) } else { None };
            layout = Self::extended(layout, field, item);
        }
        layout
    }

    /// Makes a field a list of what it was, or of structs, and gives the layout of one item.
    fn make_list(dice: &mut Dice, field: &mut nr_field) -> Option<Rc<Self>> {
        let item = if dice.one_in(2) {
            let (item, nr_field { struct_size, name, offset, scope, .. }) = (Self::with(dice, 4, 1)?, *field);
            *field =
                nr_field { struct_size, name, offset, scope, kind: NR_KIND_STRUCT, item: item.schema(), ..blank() };
            item
        } else {
            field.rate_of = null();
            Self::extended(None, nr_field { offset: 0, scope: 0, ..*field }, None)?
        };
        field.capacity = dice.pick(&[4, 1, 2, 9, 60, 150]);
        field.length_offset = field.offset.saturating_add(field.capacity * item.size as u32);
        Some(Rc::new(item))
    }

    /// Mostly with a trigger, since few fuzzed fields are one.
    pub fn for_input(dice: &mut Dice) -> Option<Self> {
        let depth = dice.setting(0, &[0, 0, 0, 2]);
        let layout = Self::with(dice, NAMES.len(), depth)?;
        if dice.one_in(3) { Some(layout) } else { layout.with_last(c"trigger", NR_KIND_U8, NR_INPUT_SHOT) }
    }

    fn with_last(self, name: &'static CStr, kind: u32, input_role: u32) -> Option<Self> {
        let (struct_size, name, offset) = (size_of::<nr_field>() as u32, name.as_ptr(), self.size as u32);
        Self::extended(Some(self), nr_field { struct_size, kind, name, offset, input_role, ..blank() }, None)
    }

    fn extended(layout: Option<Self>, field: nr_field, item: Option<Rc<Self>>) -> Option<Self> {
        let items = layout.iter().flat_map(|sofar| sofar.items.clone()).chain([item]).collect();
        let (mut fields, size) = layout.as_ref().map_or((vec![], 0), |sofar| (sofar.fields.clone(), sofar.size));
        fields.push(field);
        let size = span(&field).end.max(size);
        let schema =
            create!(nr_schema_create(c"State".as_ptr(), size, fields.as_ptr(), fields.len()), nr_schema_destroy);
        schema.map(|schema| Self { schema, fields, items, size }).or(layout)
    }

    pub fn schema(&self) -> nr_schema {
        self.schema.handle
    }

    pub fn room(&self, states: usize) -> Vec<u8> {
        vec![0; self.size * states]
    }

    /// A state on a smooth path. `number` has the last word on each component.
    fn along(&self, place: f64, number: &mut dyn FnMut(f64) -> f64) -> Vec<u8> {
        let mut state = self.room(1);
        for (field, item) in self.fields.iter().zip(&self.items) {
            if let Some(item) = item {
                // A long list changes by many items at once, and so outgrows a record.
                let pace = f64::from(1 + field.capacity / 16);
                // Items keep their values as they move up the list, and some change on the way.
                let length = number(((place.abs() * pace) % f64::from(field.capacity + 1)).floor()) as u32;
                state[field.length_offset as usize..][..4].copy_from_slice(&length.to_le_bytes());
                let slots = state[span(field)].chunks_mut(item.size).take(length.min(field.capacity) as usize);
                // The items slide toward the front in some lists, and toward the back in others.
                let slid = (place / 2.0).floor() * if matches!(field.capacity, 9 | 150) { -1.0 } else { 1.0 };
                for (index, slot) in (0..).zip(slots) {
                    let own = if index % 7 == 1 { place } else { slid + f64::from(index) };
                    slot.copy_from_slice(&item.along(own, number));
                }
                continue;
            } else if field.kind == NR_KIND_STRING {
                let (text, most) = (TEXTS[place.abs() as usize % TEXTS.len()], field.count.max(1) as usize - 1);
                let whole = text.floor_char_boundary(most);
                let length = (number(whole as f64) as usize).min(text.len()).min(most + 1);
                state[span(field)][..length].copy_from_slice(&text.as_bytes()[..length]);
                continue;
            }
            let (bytes, components) = shape(field.kind);
            let turn = (place * 0.37).rem_euclid(2.0) - 1.0;
            let unit = [2.0 * turn, 0.0, 1.0 - turn * turn, 0.0].map(|part| part / (1.0 + turn * turn));
            for (index, slot) in state[span(field)].chunks_mut(bytes).enumerate() {
                let value =
                    number(if is_unit(field.kind) { unit[index % components] } else { place / (index + 1) as f64 });
                match (is_real(field.kind), bytes) {
                    // Generations count from 1, so these are null, or often name a life that is there.
                    _ if is_reference(field.kind) => {
                        let life = (value / 2.0) as u64;
                        let bits = if life.is_multiple_of(4) { 0 } else { ((life % 4) << 32) | (life % 5) };
                        slot.copy_from_slice(&bits.to_le_bytes());
                    }
                    (true, 4) => slot.copy_from_slice(&(value as f32).to_le_bytes()),
                    (true, _) => slot.copy_from_slice(&value.to_le_bytes()),
                    (false, _) => slot.copy_from_slice(&(value as i64).to_le_bytes()[..bytes]),
                }
            }
        }
        state
    }

    pub fn ordinary(&self, place: f64) -> Vec<u8> {
        self.along(place, &mut |usual| usual)
    }

    /// Mostly the ordinary state at `place`; sometimes one with extreme or invalid numbers.
    pub fn state(&self, dice: &mut Dice, place: f64) -> Vec<u8> {
        match dice.below(16) {
            ..10 => self.ordinary(place),
            10..13 => self.ordinary(dice.real(0.0)),
            13 => {
                let all = dice.real(0.0);
                self.along(place, &mut |usual| if usual.abs() > 1.0 { all } else { usual })
            }
            _ => self.along(place, &mut |usual| dice.real(usual)),
        }
    }

    /// Where each reference is that `audience` receives, and whether it is the parent.
    fn places_of_references(&self, audience: u32, state: &[u8]) -> Vec<(usize, bool)> {
        let mut places = Vec::new();
        for (field, item) in self.fields.iter().zip(&self.items).filter(|(field, _)| field.scope <= audience) {
            if let (Some(item), Some(&length)) = (item, state[span(field)].last_chunk()) {
                let length = u32::from_le_bytes(length).min(field.capacity) as usize;
                for start in span(field).step_by(item.size).take(length) {
                    let within = item.places_of_references(audience, &state[start..]);
                    places.extend(within.into_iter().map(|(at, _)| (start + at, false)));
                }
            } else if is_reference(field.kind) {
                places.extend(span(field).step_by(8).map(|at| (at, field.kind == NR_KIND_PARENT)));
            }
        }
        places
    }

    pub fn references(&self, audience: u32, state: &[u8]) -> Vec<u64> {
        self.places_of_references(audience, state).into_iter().map(|(at, _)| Dice(&state[at..]).word(8)).collect()
    }

    pub fn parent(&self, state: &[u8]) -> u64 {
        let field = self.fields.iter().find(|field| field.kind == NR_KIND_PARENT);
        field.map_or(0, |field| Dice(&state[span(field)]).word(8))
    }

    /// The state with this `parent`, and with `target` in every other reference.
    pub fn linked(&self, mut state: Vec<u8>, target: u64, parent: u64) -> Vec<u8> {
        for (at, is_parent) in self.places_of_references(NR_SCOPE_LOCAL, &state) {
            state[at..][..8].copy_from_slice(&if is_parent { parent } else { target }.to_le_bytes());
        }
        state
    }

    pub fn assert_finite(&self, what: &str, states: &[u8]) {
        for state in states.chunks(self.size) {
            self.assert_contents_sound(what, state);
            for field in self.fields.iter().filter(|field| is_real(field.kind) && field.capacity == 0) {
                let bytes = &state[span(field)];
                let is_finite = match shape(field.kind).0 {
                    4 => bytes.as_chunks().0.iter().all(|&part| f32::from_le_bytes(part).is_finite()),
                    _ => bytes.as_chunks().0.iter().all(|&part| f64::from_le_bytes(part).is_finite()),
                };
                let nr_field { kind, offset, precision, .. } = field;
                assert!(is_finite, "{what}: kind {kind} at {offset}, precision {precision}, is not finite: {state:x?}");
            }
        }
    }

    fn assert_contents_sound(&self, what: &str, state: &[u8]) {
        for (field, item) in self.fields.iter().zip(&self.items) {
            let bytes = &state[span(field)];
            if let (Some(item), Some(&length)) = (item, bytes.last_chunk()) {
                let length = u32::from_le_bytes(length);
                assert!(length <= field.capacity, "{what}: a list has {length} items");
                item.assert_finite(what, &bytes[..length as usize * item.size]);
            } else if field.kind == NR_KIND_STRING {
                let is_text = CStr::from_bytes_until_nul(bytes).is_ok_and(|text| text.to_str().is_ok());
                assert!(is_text, "{what}: a string is {bytes:x?}");
            }
        }
    }

    /// Whether the fields that `audience` receives have the same bytes.
    pub fn agree(&self, audience: u32, a: &[u8], b: &[u8]) -> bool {
        self.fields.iter().filter(|field| field.scope <= audience).all(|field| a[span(field)] == b[span(field)])
    }

    /// Whether the fields that `audience` receives are the same within their precision and tolerance.
    pub fn look_alike(&self, audience: u32, sent: &[u8], drawn: &[u8]) -> bool {
        let (mut sent, mut differing) = (sent.to_vec(), 0);
        // Drawing normalizes a unit value, which changes the last bits of one that is sent exactly.
        let is_exact_unit = |field: &nr_field| is_unit(field.kind) && field.precision == 0.0;
        for (field, item) in self.fields.iter().zip(&self.items) {
            if field.scope > audience
                || is_exact_unit(field)
                || item.iter().flat_map(|item| &item.fields).any(is_exact_unit)
            {
                sent[span(field)].copy_from_slice(&drawn[span(field)]);
            }
        }
        let status = call!(nr_schema_compare(self.schema(), source(&sent), source(drawn), self.size, &mut differing));
        sent == drawn || (status, differing) == (NR_OK, -1)
    }
}
