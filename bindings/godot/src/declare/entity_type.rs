//! An entity type, from a node and its synchronizer.

use super::accessor::Accessor;
use super::layout::{Field, Layout};
use super::pose::Pose;
use super::shapes::shape_at;
use super::value::{Format, References};
use crate::error::Result;
use crate::ffi::{Owned, Text, c, c_string, filled};
use crate::nodes::property::{NetreckonProperty, Scope};
use crate::nodes::spawner::NetreckonSpawner;
use crate::nodes::synchronizer::{Mode, NetreckonSynchronizer, Riding};
use crate::script::{doubles, is_a};
use godot::prelude::*;

pub const STEP: &str = "_net_step";
pub const SHOT: &str = "_net_shot";

/// One of the synchronizer's properties. Its index is also its field's.
pub struct Member {
    pub accessor: Accessor,
    pub field: Field,
    pub rate_of: String,
    pub is_sent: bool,
    /// It is sent to others than the owner too.
    pub is_public: bool,
    pub is_watched: bool,
    pub rounds_to_nearest: bool,
}

/// What a character body touches. The engine keeps that out of reach, and a rollback needs it.
pub struct ContactFields {
    pub flags: Field,
    pub wall_normal: Field,
}

/// Where the instances of a spawned type come from, and where they go.
pub struct Source {
    pub spawner: Gd<NetreckonSpawner>,
    pub scene: Gd<PackedScene>,
}

pub struct EntityType {
    pub number: u32,
    /// The scene's path, or for a node that is no scene of its own, that node's.
    pub name: String,
    pub source: Option<Source>,
    /// It is kept only if some member rounds to the nearest.
    schema: Option<Owned<c::Schema>>,
    pub size: usize,
    pub members: Vec<Member>,
    /// The scene's own values, for a recording that lacks a property. Only a session that plays one reads them.
    pub default_state: Option<Vec<u8>>,
    pub pose: Pose,
    pub parent: Option<Field>,
    pub contacts: Option<ContactFields>,
    /// From the root to each hit shape.
    pub shapes: Vec<NodePath>,
    /// Those shapes, as the node that declared the type had them.
    pub usual_shapes: Vec<c::Shape>,
    pub owner_mode: Mode,
    pub other_mode: Mode,
    pub riding: Riding,
    pub carries_riders: bool,
    pub predict_spawns: bool,
    pub is_withheld: bool,
    pub has_step: bool,
    pub has_shot: bool,
    pub is_character: bool,
    pub is_rigid: bool,
}

impl EntityType {
    /// Reads a synchronizer, and adds its type to the manifest.
    pub fn new(
        node: &Gd<NetreckonSynchronizer>,
        name: String,
        source: Option<Source>,
        manifest: c::Manifest,
    ) -> Result<Self> {
        let root = node.get_parent().expect("a synchronizer is found under its root");
        // Reading a property may run the game's getter, so the synchronizer is borrowed only for reading.
        let synchronizer = node.bind();
        let mut layout = Layout::default();
        let properties = synchronizer.properties.iter_shared().flatten();
        let members = properties.map(|property| member(&root, &property, &mut layout)).collect::<Result<Vec<_>>>()?;
        ensure!(!members.is_empty(), ERR_INVALID_DECLARATION, "its synchronizer has no properties");
        let has_step = has_method(&root, STEP, "input, delta")?;
        let is_unstepped = synchronizer.owner_mode == Mode::Predicted && !has_step;
        let mut this = Self {
            number: 0,
            name,
            source,
            schema: None,
            size: 0,
            pose: Pose::of(&members),
            members,
            default_state: None,
            parent: None,
            contacts: None,
            shapes: Vec::new(),
            usual_shapes: Vec::new(),
            owner_mode: if is_unstepped { Mode::Interpolated } else { synchronizer.owner_mode },
            other_mode: synchronizer.other_mode,
            riding: synchronizer.riding,
            carries_riders: synchronizer.carries_riders,
            predict_spawns: synchronizer.predict_spawns,
            is_withheld: synchronizer.withhold_from_clips,
            has_step,
            has_shot: has_method(&root, SHOT, "input")?,
            is_character: is_a(&root, "CharacterBody"),
            is_rigid: is_a(&root, "RigidBody"),
        };
        this.check(&synchronizer)?;
        this.complete(&mut layout)?;
        this.usual_shapes = this.read_shapes(&root, node, &synchronizer.hit_shapes)?;
        let schema = layout.schema(&this.name)?;
        this.number = this.declare(schema.get(), &this.usual_shapes, &synchronizer, manifest)?;
        this.schema = this.members.iter().any(|member| member.rounds_to_nearest).then_some(schema);
        Ok(this)
    }

    /// A value that cannot be read or sent is left at zero.
    pub fn read_default_state(&mut self, root: &Gd<Node>) {
        let mut state = vec![0; self.size];
        for Member { accessor, field, .. } in &self.members {
            _ = accessor.target(root).and_then(|target| field.encode(&accessor.get(&target), &mut state, &NoNodes));
        }
        self.default_state = Some(state);
    }

    pub fn is_predicted(&self) -> bool {
        self.owner_mode == Mode::Predicted || self.other_mode == Mode::Predicted
    }

    /// Whether some client's steps have it.
    pub fn is_simulated_by_clients(&self) -> bool {
        self.is_predicted() || self.predict_spawns || self.owner_mode == Mode::Authoritative
    }

    /// Rounds the members that ask for it, which a commit then leaves as they are.
    pub fn round_to_nearest(&self, state: &mut [u8]) -> Result {
        let Some(schema) = &self.schema else { return Ok(()) };
        let mut rounded = state.to_vec();
        c::schema_quantize(schema.get(), &mut rounded)?;
        for Member { field, .. } in self.members.iter().filter(|member| member.rounds_to_nearest) {
            field.bytes_mut(state).copy_from_slice(field.bytes(&rounded));
        }
        Ok(())
    }

    fn check(&self, synchronizer: &NetreckonSynchronizer) -> Result {
        let needs_position = self.riding != Riding::Never || self.carries_riders || !synchronizer.hit_shapes.is_empty();
        let needs_step = self.other_mode == Mode::Predicted || self.predict_spawns;
        let has_velocity = self.members.iter().any(|member| member.accessor.own_path().as_deref() == Some("velocity"));
        let faults = [
            (
                needs_position && self.pose.position.is_none(),
                "riding and hit shapes need 'position' among the properties",
            ),
            (needs_step && !self.has_step, "it is predicted, so its script needs _net_step(input, delta)"),
            (
                self.is_rigid && self.is_predicted(),
                "a rigid body cannot be predicted, since Godot cannot step physics again: interpolate it",
            ),
            (
                self.riding == Riding::Floors && !(self.is_character && self.has_step),
                "only a character body with a _net_step can ride floors",
            ),
            (
                self.is_character && self.is_predicted() && !(has_velocity && self.pose.position.is_some()),
                "a predicted character body needs 'position' and 'velocity' among the properties",
            ),
        ];
        match faults.iter().find(|(applies, _)| *applies) {
            Some((_, fault)) => bail!(ERR_INVALID_DECLARATION, "{fault}"),
            None => Ok(()),
        }
    }

    /// Links the rates, and adds the fields that are no properties. A property's name never has brackets.
    fn complete(&mut self, layout: &mut Layout) -> Result {
        for (index, member) in self.members.iter().enumerate().filter(|(_, member)| !member.rate_of.is_empty()) {
            layout.set_rate_of(index, &member.rate_of);
        }
        for (rate, of) in
            [self.pose.velocity.zip(self.pose.position), self.pose.spin.zip(self.pose.rotation)].into_iter().flatten()
        {
            layout.set_rate_of(rate, &self.members[of].field.name);
        }
        if self.riding != Riding::Never {
            let format = Format { kind: c::KIND_PARENT, ..Format::of(VariantType::OBJECT, 1)? };
            self.parent = Some(layout.add("(carrier)", format, |_| {}));
        }
        if self.is_character && self.is_predicted() {
            let scope = if self.other_mode == Mode::Predicted { c::SCOPE_EVERYONE } else { c::SCOPE_OWNER };
            let flags = Format { kind: c::KIND_U8, ..Format::of(VariantType::BOOL, 1)? };
            self.contacts = Some(ContactFields {
                flags: layout
                    .add("(on floor 1, wall 2, ceiling 4)", flags, |field| (field.scope, field.max) = (scope, 7.0)),
                // It only says which way to look for the wall, so it is coarse and is no cause for a correction.
                wall_normal: layout.add("(wall normal)", Format::of(VariantType::VECTOR3, 1)?, |field| {
                    (field.scope, field.blend, field.precision, field.tolerance) = (scope, c::BLEND_STEP, 0.125, 4.0);
                }),
            });
        }
        self.size = layout.size;
        Ok(())
    }

    fn read_shapes(
        &mut self,
        root: &Gd<Node>,
        synchronizer: &Gd<NetreckonSynchronizer>,
        paths: &Array<NodePath>,
    ) -> Result<Vec<c::Shape>> {
        let shapes = paths.iter_shared().map(|path| {
            let Some(node) = synchronizer.get_node_or_null(&path) else {
                bail!(ERR_INVALID_DECLARATION, "hit shape '{path}' leads nowhere from the synchronizer")
            };
            self.shapes.push(root.get_path_to(&node));
            shape_at(root, &node).map_err(|error| error.within(format_args!("hit shape '{path}'")))
        });
        shapes.collect()
    }

    fn declare(
        &self,
        schema: c::Schema,
        shapes: &[c::Shape],
        synchronizer: &NetreckonSynchronizer,
        manifest: c::Manifest,
    ) -> Result<u32> {
        let name_of = |index: Option<usize>| c_string(index.map_or("", |index| &self.members[index].field.name));
        let (position, rotation) = (name_of(self.pose.position), name_of(self.pose.rotation));
        let mut config = filled(c::type_config_init)?;
        (config.position_field, config.rotation_field) = (Text::new(&position), Text::new(&rotation));
        config.rotation_axis = doubles(self.pose.axis);
        (config.owner_mode, config.other_mode) = (mode_number(self.owner_mode), mode_number(self.other_mode));
        config.visibility = if synchronizer.always_visible { c::VISIBILITY_ALWAYS } else { c::VISIBILITY_DEFAULT };
        config.priority = synchronizer.priority;
        // A shot starts where its shooter was drawn, and a rider is found by way of its carrier.
        config.keep_history = (self.has_shot || self.carries_riders).into();
        config.forward_inputs = (self.other_mode == Mode::Predicted).into();
        config.predict_spawns = self.predict_spawns.into();
        filled(|number| c::manifest_add_type(manifest, schema, &config, shapes, number))
    }
}

/// Before a session runs, no node has a reference.
struct NoNodes;

impl References for NoNodes {
    fn reference_to(&self, _: &Gd<Node>) -> u64 {
        0
    }

    fn node_of(&self, _: u64) -> Option<Gd<Node>> {
        None
    }
}

fn member(root: &Gd<Node>, property: &Gd<NetreckonProperty>, layout: &mut Layout) -> Result<Member> {
    let property = property.bind();
    let path = property.path.to_string();
    ensure!(!path.is_empty(), ERR_INVALID_DECLARATION, "one of its properties has no path");
    let accessor = Accessor::new(root, &path).map_err(|error| error.within(&path))?;
    Ok(Member {
        field: layout.add_property(&path, accessor.variant, &property)?,
        accessor,
        rate_of: property.rate_of.to_string(),
        is_sent: property.scope != Scope::Local,
        is_public: property.scope == Scope::Everyone,
        is_watched: property.watch,
        rounds_to_nearest: property.round_to_nearest,
    })
}

fn has_method(root: &Gd<Node>, name: &str, parameters: &str) -> Result<bool> {
    let has_method = root.has_method(name);
    let is_callable = !has_method || root.get_method_argument_count(name) as usize == parameters.split(',').count();
    ensure!(is_callable, ERR_INVALID_DECLARATION, "its method must be {name}({parameters})");
    Ok(has_method)
}

fn mode_number(mode: Mode) -> u32 {
    match mode {
        Mode::Interpolated => c::MODE_INTERPOLATED,
        Mode::Predicted => c::MODE_PREDICTED,
        Mode::Reckoned => c::MODE_RECKONED,
        Mode::Authoritative => c::MODE_AUTHORITATIVE,
    }
}
