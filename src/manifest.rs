//! What a server and its clients must agree on: the rates, the input, the entity types, and the messages that are structs.

use crate::connection::frame::{MAX_MTU, MIN_MTU};
use crate::connection::handshake::{self, Digest, Hello};
use crate::connection::header::HEADER_ALLOWANCE;
use crate::connection::messages;
use crate::error::{ErrorKind, Result, in_range};
use crate::hash::StableHash;
use crate::input::coder::{check_input_schema, max_input_bits};
use crate::playback::Crossing;
use crate::rewind::history::MAX_SHAPES;
use crate::rewind::placement::{Misfits, Placement, PlacementConfig};
use crate::rewind::shape::Shape;
use crate::rewind::transform::{PoseFields, Transform};
use crate::schema::{Element, Kind, Reference, Schema, Scope};
use crate::snapshot::{Format, Group, MAX_HEAD_BYTES, Mode};
use crate::time::check_tick_rate;
use glam::DVec3;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Not `NO_CLIENT`, or a message for the owner of an entity that has none would go to everyone.
pub const ALL_CLIENTS: u32 = u32::MAX - 1;
pub const NO_TEAM: u32 = u32::MAX;
pub const MAX_TYPES: usize = 255;
pub const MAX_ENTITIES: usize = 1 << 20;
const MAX_SEND_RATE: f64 = 240.0;
/// An entity that has not changed for this long is at rest. Any sooner, and slow motion would flicker between the two.
const REST_S: f64 = 0.1;
/// An unreliable message that has found no room for this long is dropped.
const STALE_S: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    ByDistance,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug)]
pub struct ManifestSettings {
    pub game_version: u32,
    pub tick_rate: f64,
    pub send_rate: f64,
    pub mtu: usize,
    pub max_visible_entities: usize,
}

impl Default for ManifestSettings {
    fn default() -> Self {
        Self { game_version: 0, tick_rate: 60.0, send_rate: 20.0, mtu: 1200, max_visible_entities: 65_536 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct TypeSettings<'a> {
    pub owner_mode: Mode,
    pub other_mode: Mode,
    pub visibility: Visibility,
    /// For the clients of its team, if that differs.
    pub team_visibility: Option<Visibility>,
    pub priority: f64,
    pub keep_history: bool,
    pub forward_inputs: bool,
    pub predict_spawns: bool,
    pub placement: PlacementConfig<'a>,
}

#[derive(Clone)]
pub struct EntityType {
    pub index: usize,
    pub schema: Arc<Schema>,
    pub owner_mode: Mode,
    pub other_mode: Mode,
    pub visibility: Visibility,
    /// For the clients of its team, if that differs.
    pub team_visibility: Option<Visibility>,
    pub priority: f32,
    pub position: Option<Element>,
    pub rotation: Option<Element>,
    /// As the config has them, so that the type's histories find the same fields and refuse the same shapes.
    position_field: Option<String>,
    rotation_field: Option<String>,
    pub rotation_axis: DVec3,
    /// An angle or a quaternion, if the config does not say whether that is the rotation.
    unclaimed_rotation: Option<usize>,
    misfits: Misfits,
    /// It is to be seen by distance, but no position was found, so it is seen at any distance.
    pub lacks_position: bool,
    pub shapes: Vec<Shape>,
    pub keep_history: bool,
    pub forward_inputs: bool,
    /// A client's steps may spawn and despawn it.
    pub predict_spawns: bool,
    /// It is `None` unless the type has a position.
    pub pose: Option<PoseFields>,
}

#[derive(Clone)]
pub struct Manifest {
    pub settings: ManifestSettings,
    pub input: Option<Arc<Schema>>,
    pub types: Vec<EntityType>,
    /// By the game's number for a message. One with no fields has no schema.
    pub messages: BTreeMap<u32, Option<Arc<Schema>>>,
    /// Whether any type has a parent, and whether any has `predict_spawns`.
    pub has_parents: bool,
    pub predicts_spawns: bool,
    /// Ticks from one snapshot to the next.
    pub send_interval: i64,
    pub rest_ticks: i64,
    pub format: Format,
    pub digest: Digest,
}

pub fn check_client(name: &str, id: u32) -> Result {
    ensure!(id < ALL_CLIENTS, InvalidArgument, "{name} is NR_NO_CLIENT or NR_ALL_CLIENTS, which no client can be");
    Ok(())
}

pub fn check_priority(priority: f64) -> Result<f32> {
    Ok(in_range("priority", priority, 0.001, 1000.0)? as f32)
}

/// The bytes of a datagram that one record's lanes may take.
fn lane_room(mtu: usize) -> usize {
    mtu - HEADER_ALLOWANCE - MAX_HEAD_BYTES
}

fn message_name(schema: &Option<Arc<Schema>>) -> &str {
    schema.as_ref().map_or("message with no fields", |schema| schema.name())
}

fn declared_message(number: u32) -> String {
    format!("declared message {number}")
}

fn check_no_parent(schema: &Schema, what: &str) -> Result {
    let name = schema.name();
    ensure!(schema.parent().is_none(), InvalidArgument, "'{name}' has a parent, which {what} cannot: use a reference");
    Ok(())
}

impl EntityType {
    pub fn name(&self) -> &str {
        self.schema.name()
    }

    /// The position, and each field that has a rate or is one. In a handover no other is guessed at, since the game acts
    /// on that state.
    pub fn motion(&self) -> impl Iterator<Item = &Element> {
        let elements = self.schema.elements();
        let pairs = elements.iter().filter_map(|element| Some([element, &elements[element.rate?.element]]));
        pairs.flatten().chain(&self.position)
    }

    /// Something of this type's that revision 1 of the protocol cannot carry.
    fn revision_2_feature(&self) -> Option<String> {
        let features = [
            ("the parent field", self.schema.parent().is_some()),
            ("a reference", self.schema.has_references()),
            ("a string or a list", self.schema.fields().iter().any(|field| field.kind.has_contents())),
            ("a team's field", self.schema.has_fields_for(Scope::Team)),
            ("predict_spawns", self.predict_spawns),
            ("forward_inputs", self.forward_inputs),
        ];
        features.into_iter().find(|&(_, is_used)| is_used).map(|(feature, _)| format!("{feature} of '{}'", self.name()))
    }

    pub fn position_in(&self, lanes: &[Group]) -> Option<DVec3> {
        self.position.as_ref().map(|element| self.schema.quantiser().vector(element, lanes.as_flattened()).truncate())
    }

    /// The position, and the speed that the state gives. That has no bound if the state also gives an acceleration.
    pub fn motion_in(&self, lanes: &[Group]) -> (DVec3, f64) {
        let rate = self.position.as_ref().and_then(|position| position.rate);
        let speed = rate.map_or(0.0, |rate| match &self.schema.elements()[rate.element] {
            Element { rate: Some(_), .. } => f64::INFINITY,
            element => self.schema.quantiser().vector(element, lanes.as_flattened()).length() * rate.per_second.abs(),
        });
        (self.position_in(lanes).unwrap_or_default(), speed)
    }

    /// Where a state is, relative to its parent. One with no position is at the origin.
    pub fn transform_in(&self, state: &[u8]) -> Transform {
        self.pose.as_ref().map_or(Transform::IDENTITY, |pose| pose.read(|element| element.load(state)))
    }

    pub fn transform_in_lanes(&self, lanes: &[Group]) -> Transform {
        let value = |element: &Element| self.schema.quantiser().vector(element, lanes.as_flattened());
        self.pose.as_ref().map_or(Transform::IDENTITY, |pose| pose.read(value))
    }

    pub fn set_transform(&self, state: &mut [u8], transform: Transform) {
        self.pose.iter().for_each(|pose| pose.write(transform, state));
    }

    /// What `Transform::of_parent` needs to know of a state.
    pub fn link_in(&self, state: &[u8]) -> (Transform, Option<Reference>) {
        (self.transform_in(state), self.schema.parent_in(state))
    }

    /// A child or a parent needs a position. One whose rotation went unnoticed would silently fail to turn.
    pub fn check_has_pose(&self, needs: &str) -> Result {
        if self.position.is_none() {
            return Err(self.misfits.no_position(ErrorKind::InvalidArgument, needs, self.name()));
        }
        self.misfits.check_rotation(ErrorKind::InvalidArgument, "is a parent or has one", self.name())?;
        let Some(field) = self.unclaimed_rotation else { return Ok(()) };
        bail!(
            InvalidArgument,
            "a '{}' is a parent or has one, so set its rotation_field: to '{}', or to \"\" if it does not turn",
            self.name(),
            self.schema.fields()[field].name
        )
    }

    /// Checks a state that is to be given another parent.
    pub fn check_can_ride(&self, state: &[u8]) -> Result {
        ensure!(self.schema.parent().is_some(), InvalidArgument, "a '{}' has no parent field", self.name());
        self.schema.check("state", state)
    }

    /// Puts a state under another parent without moving it. The transforms are the old and the new one's, in the world.
    pub fn reparent(&self, state: &mut [u8], parent: Option<Reference>, [old, new]: [Transform; 2]) {
        if self.schema.parent_in(state) != parent {
            self.set_transform(state, new.localise(old.carry(self.transform_in(state))));
            self.schema.set_parent(state, parent);
        }
    }

    /// Writes the state on the way `from` one parent `to` another, under the first. `find` gives where a parent was at
    /// a tick. It says whether both were found.
    pub fn cross(
        &self,
        crossing: Crossing,
        [from, to]: [&mut [u8]; 2],
        mut find: impl FnMut(Option<Reference>, f64) -> Option<Transform>,
        out: &mut [u8],
    ) -> bool {
        let parent = self.schema.parent_in(from);
        let [Some(old), Some(new)] = [self.schema.parent_in(to), parent].map(|parent| find(parent, crossing.tick))
        else {
            return false;
        };
        self.reparent(to, parent, [old, new]);
        self.schema.curve(from, to, crossing.span_s, crossing.t, out);
        true
    }

    pub fn placement(&self) -> PlacementConfig<'_> {
        PlacementConfig {
            position_field: self.position_field.as_deref(),
            rotation_field: self.rotation_field.as_deref(),
            rotation_axis: self.rotation_axis,
            is_replicated: true,
        }
    }
}

impl Manifest {
    pub fn new(settings: ManifestSettings, input: Option<Arc<Schema>>) -> Result<Self> {
        let tick_rate = check_tick_rate(settings.tick_rate)?;
        let send_rate = in_range("send_rate", settings.send_rate, 0.5, MAX_SEND_RATE)?;
        let mtu = in_range("mtu", settings.mtu, MIN_MTU, MAX_MTU)?;
        in_range("max_visible_entities", settings.max_visible_entities, 1, MAX_ENTITIES)?;
        if let Some(input) = &input {
            check_input_schema(input)?;
            check_no_parent(input, "an input")?;
            let (bytes, most) = (max_input_bits(input).div_ceil(8), (mtu - HEADER_ALLOWANCE) / 4);
            ensure!(bytes <= most, Limit, "an input can take {bytes} bytes, and an mtu of {mtu} allows {most}");
        }
        let send_interval = ((tick_rate / send_rate).round() as i64).max((tick_rate / MAX_SEND_RATE).ceil() as i64);
        let digest = Digest::new([
            ("game_version", settings.game_version.into(), 32),
            ("tick_rate", tick_rate.to_bits(), 64),
            ("send_rate", send_interval as u64, 16),
            ("mtu", mtu as u64, 16),
            ("max_visible_entities", settings.max_visible_entities as u64, 24),
            ("input", input.as_ref().map_or(0, |input| handshake::short_hash(input.hash()).into()), 32),
        ]);
        let mut manifest = Self {
            settings,
            input,
            digest,
            types: Vec::new(),
            messages: BTreeMap::new(),
            has_parents: false,
            predicts_spawns: false,
            send_interval,
            rest_ticks: ((REST_S * tick_rate).round() as i64).max(send_interval),
            format: Format::new(tick_rate, send_interval, settings.max_visible_entities, lane_room(mtu)),
        };
        manifest.summarise();
        Ok(manifest)
    }

    /// Works out what follows from all the declarations together.
    fn summarise(&mut self) {
        self.has_parents = self.types.iter().any(|each| each.schema.parent().is_some());
        self.predicts_spawns = self.types.iter().any(|each| each.predict_spawns);
        let mut schemas =
            self.types.iter().map(|each| &each.schema).chain(&self.input).chain(self.messages.values().flatten());
        self.format.has_generations = self.predicts_spawns || schemas.any(|schema| schema.has_references());
        let types = self.types.iter().map(|each| {
            // A type's other settings matter only on the server.
            let mut hash = each.schema.hash() ^ u64::from(each.predict_spawns);
            if let Some(pose) = each.pose.as_ref().filter(|_| self.has_parents) {
                hash = pose.hash(&each.schema, StableHash::new().number(hash)).finish();
            }
            (format!("type {}", each.index), each.name(), hash)
        });
        let messages = self.messages.iter().map(|(&number, schema)| {
            (
                format!("message {number}"),
                message_name(schema),
                StableHash::new()
                    .number(number.into())
                    .number(schema.as_ref().map_or(0, |schema| schema.hash()))
                    .finish(),
            )
        });
        self.digest.set_declarations(types.chain(messages));
    }

    /// The same declarations, for playing a recording that was made with another manifest's rates.
    pub fn at_rates_of(&self, recorded: &Self) -> Self {
        let ManifestSettings { tick_rate, send_rate, .. } = recorded.settings;
        let settings = ManifestSettings { tick_rate, send_rate, max_visible_entities: MAX_ENTITIES, ..self.settings };
        Self { settings, send_interval: recorded.send_interval, ..self.clone() }
    }

    /// A hello has the hash of each declaration.
    fn check_room_to_declare(&self) -> Result {
        let (count, mtu) = (self.declarations(), self.settings.mtu);
        let what = if self.messages.is_empty() { "types" } else { "types and messages" };
        let most = MAX_TYPES.min((mtu - handshake::FIXED_BYTES) / 4);
        ensure!(count < most, Limit, "{count} {what} are declared, which is the most with an mtu of {mtu}");
        Ok(())
    }

    /// Release 1.0.0 let types fill a hello, so only a manifest that needs revision 2 must leave room to offer that.
    /// `feature` is what needs it in the next declaration.
    fn check_room_for_revision_2(&self, feature: Option<String>) -> Result {
        let input = self.input.iter().find(|input| input.has_references());
        let feature = feature
            .or_else(|| self.messages.keys().next().map(|&number| declared_message(number)))
            .or_else(|| input.map(|input| format!("a reference of '{}'", input.name())))
            .or_else(|| self.types.iter().find_map(EntityType::revision_2_feature));
        feature.map_or(Ok(()), |feature| Hello::check_room_for(feature, self.mtu(), self.declarations() + 1))
    }

    /// Refuses the first of these settings that is used, if the connections of this manifest keep to revision 1.
    pub fn check_revision_2_settings(&self, settings: &[(&str, bool)]) -> Result {
        let mut used = settings.iter().filter(|(_, is_used)| *is_used);
        used.try_for_each(|(name, _)| Hello::check_room_for(name, self.mtu(), self.declarations()))
    }

    fn declarations(&self) -> usize {
        self.types.len() + self.messages.len()
    }

    pub fn add_message(&mut self, number: u32, schema: Option<Arc<Schema>>) -> Result {
        self.check_room_to_declare()?;
        if let Some(earlier) = self.messages.get(&number) {
            bail!(AlreadyExists, "message {number} is already declared, as a '{}'", message_name(earlier));
        }
        schema.iter().try_for_each(|schema| check_no_parent(schema, "a message"))?;
        self.check_room_for_revision_2(Some(declared_message(number)))?;
        self.messages.insert(number, schema);
        self.summarise();
        Ok(())
    }

    pub fn add_type(&mut self, schema: Arc<Schema>, settings: TypeSettings, shapes: &[Shape]) -> Result<usize> {
        let (index, name, mtu) = (self.types.len(), schema.name(), self.settings.mtu);
        self.check_room_to_declare()?;
        ensure!(shapes.len() <= MAX_SHAPES, Limit, "there are {} shapes; the most is {MAX_SHAPES}", shapes.len());
        ensure!(
            settings.other_mode != Mode::Authoritative,
            InvalidArgument,
            "other_mode: only an owner can have authority"
        );
        ensure!(
            !settings.forward_inputs || self.input.is_some(),
            InvalidArgument,
            "forward_inputs is set for '{name}', and the manifest has no input schema"
        );
        let bytes = Format::max_lane_bytes(&schema);
        let most = lane_room(mtu);
        ensure!(bytes <= most, Limit, "a '{name}' can take {bytes} bytes, and an mtu of {mtu} allows {most}");

        let (placement, misfits) = Placement::find(&schema, settings.placement)?;
        misfits.check_shapes(ErrorKind::InvalidArgument, name, placement.as_ref(), shapes)?;
        let pose = placement.as_ref().map(|placement| PoseFields::new(&schema, placement));
        let (position, rotation) =
            placement.map_or((None, None), |placement| (Some(placement.position), placement.rotation));
        let is_placeless = position.is_none() && settings.visibility == Visibility::ByDistance;
        let goes_by_distance =
            [Some(settings.visibility), settings.team_visibility].contains(&Some(Visibility::ByDistance));
        let lacks_position = goes_by_distance && position.is_none() && settings.placement.position_field.is_none();
        let priority = check_priority(settings.priority)?;
        let unclaimed_rotation = schema
            .elements()
            .iter()
            .find(|element| {
                matches!(element.kind, Kind::Angle(_) | Kind::Quaternion(_)) && element.length_offset.is_none()
            })
            .filter(|_| rotation.is_none() && settings.placement.rotation_field.is_none())
            .map(|element| element.field);
        let entity_type = EntityType {
            index,
            owner_mode: settings.owner_mode,
            other_mode: settings.other_mode,
            visibility: if is_placeless { Visibility::Always } else { settings.visibility },
            team_visibility: settings.team_visibility,
            priority,
            position,
            rotation,
            position_field: settings.placement.position_field.map(String::from),
            rotation_field: settings.placement.rotation_field.map(String::from),
            rotation_axis: settings.placement.rotation_axis,
            unclaimed_rotation,
            misfits,
            lacks_position,
            shapes: shapes.to_vec(),
            keep_history: settings.keep_history || !shapes.is_empty(),
            forward_inputs: settings.forward_inputs,
            predict_spawns: settings.predict_spawns,
            pose,
            schema,
        };
        if entity_type.schema.parent().is_some() {
            entity_type.check_has_pose("a parent needs a position field to carry")?;
        }
        self.check_room_for_revision_2(entity_type.revision_2_feature())?;
        self.format.add_type(&entity_type.schema);
        self.types.push(entity_type);
        self.summarise();
        Ok(index)
    }

    #[inline]
    pub fn entity_type(&self, index: usize) -> Result<&EntityType> {
        match self.types.get(index) {
            Some(entity_type) => Ok(entity_type),
            None => bail!(NotFound, "entity_type is {index}, and the manifest has {} types", self.types.len()),
        }
    }

    pub fn schema(&self, entity_type: usize) -> Result<&Arc<Schema>> {
        self.entity_type(entity_type).map(|entity_type| &entity_type.schema)
    }

    pub fn input_schema(&self) -> Option<&Arc<Schema>> {
        self.input.as_ref()
    }

    pub fn keeps_any_history(&self) -> bool {
        self.types.iter().any(|entity_type| entity_type.keep_history)
    }

    pub fn forwards_inputs(&self) -> bool {
        self.types.iter().any(|entity_type| entity_type.forward_inputs)
    }

    pub fn mtu(&self) -> usize {
        self.settings.mtu
    }

    pub fn tick_s(&self) -> f64 {
        1.0 / self.settings.tick_rate
    }

    /// A buffer that fits a state of any type.
    pub fn room_for_state(&self) -> Vec<u8> {
        vec![0; self.types.iter().map(|entity_type| entity_type.schema.size()).max().unwrap_or(0)]
    }

    pub fn ticks(&self, seconds: f64) -> i64 {
        (seconds * self.settings.tick_rate).ceil() as i64
    }

    pub fn send_interval_s(&self) -> f64 {
        self.send_interval as f64 / self.settings.tick_rate
    }

    /// The longest message that fits one datagram.
    pub fn datagram_message_bytes(&self) -> usize {
        self.settings.mtu - HEADER_ALLOWANCE - messages::MAX_HEAD_BYTES
    }

    /// The part of a caller's buffer that a datagram may fill.
    pub fn datagram_room<'a>(&self, buffer: &'a mut [u8]) -> Result<&'a mut [u8]> {
        let (capacity, mtu) = (buffer.len(), self.settings.mtu);
        ensure!(capacity >= mtu, BufferTooSmall, "the buffer has {capacity} bytes, and the mtu is {mtu}");
        Ok(&mut buffer[..mtu])
    }

    /// The ticks between the snapshots of a client that is to get `send_rate` a second. They are among everyone's.
    pub fn interval_for(&self, name: &str, send_rate: f64) -> Result<i64> {
        let snapshots = 1.0 / (in_range(name, send_rate, 0.5, MAX_SEND_RATE)? * self.send_interval_s());
        Ok(self.send_interval * (snapshots.round() as i64).max(1))
    }

    /// An unreliable message from before this tick is dropped, in a round of `tick` that comes `interval` after the last.
    pub fn stale_before(&self, tick: i64, interval: i64) -> i64 {
        tick - interval - self.ticks(STALE_S)
    }
}
