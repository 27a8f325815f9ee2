//! Turning a state into lanes and back.

use super::coded::{Codec, Coded, store_word, word};
use super::element::Element;
use super::field::{Field, Kind, Real, Scope};
use super::grid::{FloatGrid, Grid};
use super::lane::{Lane, LaneFormat, UnitLanes};
use super::reference::Reference;
use super::unit::NO_DIRECTION;
use glam::DVec4;
use std::ops::Range;

/// The lanes of a string or a list. Those that it is not using are zero, so equal contents have equal lanes.
///
/// A string has four bytes to a lane. A list has its length, and then the lanes of each item.
#[derive(Clone, Debug)]
pub struct Contents {
    /// An index into the schema's fields.
    pub field: usize,
    pub offset: usize,
    /// The most items, or bytes of text.
    pub capacity: usize,
    pub lanes: Range<usize>,
    /// `None` for a string.
    pub items: Option<Items>,
}

#[derive(Clone, Debug)]
pub struct Items {
    pub length_offset: usize,
    pub size: usize,
    pub quantiser: Quantiser,
    /// The bytes of an item that its fields cover.
    pub(super) spans: Vec<Range<usize>>,
}

/// The lanes of one schema: first those that everyone receives, then the team's, then the owner's. In each, those of strings
/// and lists come last.
#[derive(Clone, Debug, Default)]
pub struct Quantiser {
    pub(super) coded: Vec<Coded>,
    pub(super) contents: Vec<Contents>,
    lanes: Vec<Lane>,
    units: Vec<UnitLanes>,
    /// The first lanes of the references, those in lists included, and of the parent among them.
    pub(super) references: Vec<usize>,
    pub(super) parent: Option<usize>,
    /// How many elements, and how many lanes, each audience receives.
    ends: [(usize, usize); 3],
}

impl Quantiser {
    /// `items` has each list's index among the fields, with its items' quantiser and spans.
    pub(super) fn new<'a>(
        fields: &[Field],
        elements: &[Element],
        items: impl Iterator<Item = (usize, &'a Self, &'a [Range<usize>])> + Clone,
    ) -> Self {
        let mut quantiser = Self::default();
        for scope in Scope::AUDIENCES {
            for element in elements.iter().filter(|each| each.scope == scope && !fields[each.field].kind.has_contents())
            {
                let first_lane = quantiser.lanes.len();
                let codec = quantiser.add_lanes(&fields[element.field], element);
                quantiser.coded.push(Coded::new(element.clone(), codec, first_lane..quantiser.lanes.len()));
            }
            for (index, field) in fields.iter().enumerate().filter(|(_, field)| field.scope == scope) {
                let item = items.clone().find(|&(list, ..)| list == index);
                let items = field.list.as_ref().zip(item).map(|(list, (_, item, spans))| Items {
                    length_offset: list.length_offset,
                    size: list.item_size,
                    quantiser: item.clone(),
                    spans: spans.to_vec(),
                });
                if field.kind.has_contents() {
                    quantiser.add_contents(index, field, items);
                }
            }
            quantiser.ends[scope as usize] = (quantiser.coded.len(), quantiser.lanes.len());
        }
        quantiser
    }

    fn add_contents(&mut self, index: usize, field: &Field, items: Option<Items>) {
        let (capacity, count) = match &items {
            Some(items) => (field.count, 1 + field.count * items.quantiser.lanes.len()),
            None => (field.count - 1, (field.count - 1).div_ceil(4)),
        };
        let lanes = self.lanes.len()..self.lanes.len() + count;
        let lane = Lane { min: i32::MIN, max: i32::MAX, format: LaneFormat::Contents, continuous: false, field: index };
        self.lanes.resize(lanes.end, lane);
        if let Some(Items { quantiser: item, .. }) = &items {
            let starts = (0..capacity).map(|index| lanes.start + 1 + index * item.lanes.len());
            self.references.extend(starts.flat_map(|start| item.references.iter().map(move |lane| start + lane)));
        }
        self.contents.push(Contents { field: index, offset: field.offset, capacity, lanes, items });
    }

    fn add_lanes(&mut self, field: &Field, element: &Element) -> Codec {
        use LaneFormat::{Bounded, Float, Open};
        let first = self.lanes.len();
        let mut add = |min: i32, max: i32, format: LaneFormat, continuous: bool| {
            self.lanes.push(Lane { min, max, format, continuous, field: element.field });
        };
        match (field.kind, field.kind.reals()) {
            (_, Some((real, components))) if field.precision == 0.0 => {
                let largest = if real == Real::F32 { f32::MAX.to_bits() } else { (f64::MAX.to_bits() >> 32) as u32 };
                for _ in 0..components {
                    if real == Real::F64 {
                        add(i32::MIN, i32::MAX, Bounded, true);
                    }
                    add(!(largest as i32), largest as i32, Float, true);
                }
                Codec::Exact(real)
            }
            (Kind::Quaternion(_) | Kind::Direction(_), Some((_, components))) => {
                // A quaternion's components turn through half the angle.
                let scale = if components == 4 { 2.0 } else { 1.0 } / field.precision;
                let unit = UnitLanes { first, components, scale };
                add(0, if components == 4 { 3 } else { NO_DIRECTION }, Bounded, false);
                (1..components).for_each(|_| add(-unit.most_steps(), unit.most_steps(), Bounded, true));
                self.units.push(unit);
                if field.kind == Kind::Quaternion(Real::F32) { Codec::FloatQuaternion(unit) } else { Codec::Unit(unit) }
            }
            (Kind::Angle(real), _) if field.range.is_none() => {
                // A multiple of four keeps the quarter turns exact.
                let steps = (field.period / field.precision / 4.0 - 1e-7).ceil() as i32 * 4;
                add(-steps / 2, steps / 2 - 1, Bounded, true);
                Codec::Turn(real, steps.into())
            }
            (kind, Some((real, components))) => {
                let grid = Grid::new(field, real);
                for _ in 0..components {
                    if grid.fits_one_lane() {
                        add(grid.first as i32, grid.last as i32, field.range.map_or(Open, |_| Bounded), true);
                    } else {
                        add(i32::MIN, i32::MAX, Open, true);
                        add(i32::MIN, i32::MAX, Open, true);
                    }
                }
                match kind {
                    Kind::Vector(Real::F32, 1) => Codec::Float(FloatGrid::new(grid)),
                    Kind::Vector(Real::F32, 2) => Codec::Float2(FloatGrid::new(grid)),
                    Kind::Vector(Real::F32, 3) => Codec::Float3(FloatGrid::new(grid)),
                    _ => Codec::Grid(real, grid),
                }
            }
            (Kind::Bytes, None) => {
                for start in (0..element.size).step_by(4) {
                    match element.size - start {
                        4.. => add(i32::MIN, i32::MAX, Bounded, false),
                        bytes => add(0, (1 << (8 * bytes)) - 1, Bounded, false),
                    }
                }
                Codec::Bytes
            }
            (Kind::Reference | Kind::Parent, None) => {
                (0..Reference::LANES).for_each(|_| add(i32::MIN, i32::MAX, Open, false));
                self.references.push(first);
                self.parent = self.parent.or((field.kind == Kind::Parent).then_some(first));
                Codec::Reference
            }
            (kind, None) => {
                let (least, most) = kind.integer_bounds();
                let (min, max) = field.range.map_or((least, most), |(min, max)| (min as i128, (max as i128).min(most)));
                match (i32::try_from(min), i32::try_from(max)) {
                    (Ok(min), Ok(max)) => add(min, max, Bounded, kind != Kind::Bool),
                    _ => (0..element.size / 4).for_each(|_| add(i32::MIN, i32::MAX, Bounded, true)),
                }
                match (kind, i32::try_from(min), i32::try_from(max)) {
                    (Kind::Bool, Ok(0), Ok(1)) => Codec::Bool,
                    (Kind::Integer { bytes: 4, signed: true }, Ok(min), Ok(max)) => Codec::Int32 { min, max },
                    _ => Codec::Integer { min, max },
                }
            }
        }
    }

    /// The lanes that `audience` receives.
    #[inline]
    pub fn lanes(&self, audience: Scope) -> &[Lane] {
        if audience < Scope::Owner { &self.lanes[..self.ends[audience as usize].1] } else { &self.lanes }
    }

    /// Every quantised quaternion and direction, in lane order.
    pub fn units(&self) -> &[UnitLanes] {
        &self.units
    }

    #[inline]
    fn coded(&self, audience: Scope) -> &[Coded] {
        if audience < Scope::Owner { &self.coded[..self.ends[audience as usize].0] } else { &self.coded }
    }

    /// Fills the lanes that `audience` receives. They mean nothing unless the state passes `Schema::check`; a result of
    /// true says that these fields do.
    #[inline(always)]
    pub fn quantise(&self, state: &[u8], audience: Scope, lanes: &mut [i32]) -> bool {
        let mut is_valid = true;
        for coded in self.coded(audience) {
            is_valid &= coded.quantise(state, lanes);
        }
        if !self.contents.is_empty() {
            self.quantise_contents(state, audience, lanes);
            return false;
        }
        is_valid
    }

    /// Writes the fields that `audience` receives. Lanes within their bounds give a valid state.
    pub fn dequantise(&self, lanes: &[i32], audience: Scope, state: &mut [u8]) {
        self.dequantise_inline(lanes, audience, state);
    }

    /// As `dequantise`, for the one caller that has it do most of its work.
    #[inline(always)]
    pub fn dequantise_inline(&self, lanes: &[i32], audience: Scope, state: &mut [u8]) {
        for coded in self.coded(audience) {
            coded.dequantise(lanes, state);
        }
        if !self.contents.is_empty() {
            self.dequantise_contents(lanes, audience, state);
        }
    }

    /// The value of one scalar or vector element that is sent, straight from a state's lanes.
    pub fn vector(&self, element: &Element, lanes: &[i32]) -> DVec4 {
        let Some(coded) = self.coded.iter().find(|coded| coded.element.offset == element.offset) else {
            return DVec4::ZERO;
        };
        let (alone, mut bytes) =
            (Coded::new(Element { offset: 0, ..element.clone() }, coded.codec, coded.lanes()), [0; 32]);
        alone.dequantise(lanes, &mut bytes);
        alone.element.load(&bytes)
    }

    /// Rounds a checked state, in place, to what its owner would receive.
    pub fn round(&self, state: &mut [u8]) {
        self.round_fields(state, |_| true);
        self.round_contents(state, |item, state| item.round(state));
    }

    /// As `round`, for the fields whose indices are wanted, other than strings and lists.
    pub fn round_fields(&self, state: &mut [u8], is_wanted: impl Fn(usize) -> bool) {
        let is_rounded = |coded: &&Coded| !matches!(coded.codec, Codec::Bytes) && is_wanted(coded.element.field);
        self.coded.iter().filter(is_rounded).for_each(|coded| coded.round(state));
    }

    /// As `round`, but `choose` may pick another value for each element. It gets the element's place among those that are
    /// sent, its value, and that value rounded.
    pub(super) fn round_each(&self, state: &mut [u8], choose: &impl Fn(usize, &Element, DVec4, DVec4) -> DVec4) {
        for (index, coded) in self.coded.iter().enumerate().filter(|(_, coded)| !matches!(coded.codec, Codec::Bytes)) {
            let element = &coded.element;
            let exact = element.load(state);
            coded.round(state);
            let nearest = element.load(state);
            let chosen = choose(index, element, exact, nearest);
            if chosen != nearest {
                element.store(state, chosen);
                coded.round(state);
            }
        }
        self.round_contents(state, |item, state| item.round_each(state, choose));
    }

    /// Sends a state through its lanes one element at a time, with no buffer for the whole row. It leaves out strings
    /// and lists.
    pub fn each_lane(&self, state: &[u8], audience: Scope, mut take: impl FnMut(&Lane, i32)) {
        for coded in self.coded(audience) {
            let lanes = &self.lanes[coded.lanes()];
            if let Codec::Bytes = coded.codec {
                lanes
                    .iter()
                    .zip(state[coded.element.bytes()].chunks(4))
                    .for_each(|(lane, bytes)| take(lane, word(bytes)));
            } else {
                let mut values = [0; 8];
                coded.quantise_at(state, &mut values, 0);
                lanes.iter().zip(values).for_each(|(lane, value)| take(lane, value));
            }
        }
    }

    /// The reverse of `each_lane`.
    pub fn fill_from(&self, state: &mut [u8], audience: Scope, mut give: impl FnMut(&Lane) -> i32) {
        for coded in self.coded(audience) {
            let lanes = &self.lanes[coded.lanes()];
            if let Codec::Bytes = coded.codec {
                let chunks = state[coded.element.bytes()].chunks_mut(4);
                lanes.iter().zip(chunks).for_each(|(lane, bytes)| store_word(bytes, give(lane)));
            } else {
                let mut values = [0; 8];
                lanes.iter().zip(&mut values).for_each(|(lane, value)| *value = give(lane));
                coded.dequantise_at(&values, 0, state);
            }
        }
    }
}
