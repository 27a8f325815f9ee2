//! The Manifest exports.

use super::args::{self, Out};
use super::guard::guard;
use super::handle::Handle;
use super::history::hits::{nr_shape, with_shapes};
use super::schema::nr_schema;
use crate::connection::frame::PROTOCOL_VERSION;
use crate::error::{Result, in_range};
use crate::manifest::{ALL_CLIENTS, Manifest, ManifestSettings, NO_TEAM, TypeSettings, Visibility};
use crate::rewind::placement::PlacementConfig;
use crate::snapshot::verdict::FIRST_PROVISIONAL_ID;
use crate::snapshot::{Mode, NO_CLIENT};
use glam::DVec3;
use libc::c_char;
use std::sync::Arc;

/// The first byte of every datagram between a server and a client.
pub const NR_PROTOCOL_VERSION: u32 = 1;

/// As an owner, the server itself. As the client of a query, no rewinding: the world of the last snapshot.
pub const NR_NO_CLIENT: u32 = 0xffff_ffff;

/// The team of a client or an entity that is on none.
pub const NR_NO_TEAM: u32 = 0xffff_ffff;
const _: () = assert!(NR_NO_TEAM == NO_TEAM);

/// As the receiver of a message, everyone who is connected. It is no client's id, and no owner.
pub const NR_ALL_CLIENTS: u32 = 0xffff_fffe;

const _: () = assert!(NR_PROTOCOL_VERSION == PROTOCOL_VERSION as u32);
const _: () = assert!(NR_NO_CLIENT == NO_CLIENT && NR_ALL_CLIENTS == ALL_CLIENTS);

/// An entity that a client's step has spawned has an id from here up, until the server's entity has come. A server whose
/// manifest has `predict_spawns` refuses these ids.
pub const NR_FIRST_PROVISIONAL_ID: u32 = 0xff00_0000;
const _: () = assert!(NR_FIRST_PROVISIONAL_ID == FIRST_PROVISIONAL_ID);

/// As the type declares it. In a type's own config: predicted for the owner, and interpolated for the others.
pub const NR_MODE_DEFAULT: u32 = 0;
/// Drawn a little in the past, between snapshots.
pub const NR_MODE_INTERPOLATED: u32 = 1;
/// Stepped by the client's game, ahead of the server, and corrected by it.
pub const NR_MODE_PREDICTED: u32 = 2;
/// Drawn at the server's present, by extrapolating its rates.
pub const NR_MODE_RECKONED: u32 = 3;
/// Stepped by its owner's game. The server takes the owner's word for its state, and passes that on.
pub const NR_MODE_AUTHORITATIVE: u32 = 4;

/// As the type declares it, and always for the owner. In a type's own config: by distance.
pub const NR_VISIBILITY_DEFAULT: u32 = 0;
/// While it is within the client's view. With no view, or no position field, that is always.
pub const NR_VISIBILITY_BY_DISTANCE: u32 = 1;
/// At any distance.
pub const NR_VISIBILITY_ALWAYS: u32 = 2;
/// Nothing of it reaches the client.
pub const NR_VISIBILITY_NEVER: u32 = 3;

/// What a server and its clients must agree on: the rates, the input, and the entity types in order. Declare it in
/// code that both share. Each takes a copy when it is created, and they compare digests on first contact.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_manifest {
    pub id: u64,
}
handle!(nr_manifest, Manifest, Arc<Manifest>);

/// The settings of a manifest.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_manifest_config {
    pub struct_size: u32,
    /// The game's own. Raise it when the simulation or the messages change, to keep older builds out. Default 0.
    pub game_version: u32,
    /// Ticks a second, 1 to 1,000. Default 60.
    pub tick_rate: f64,
    /// Snapshots a second, 0.5 to 240, rounded to a whole number of ticks apart. Default 20.
    pub send_rate: f64,
    /// The largest datagram in either direction, 256 to 65,000 bytes. Default 1,200.
    pub mtu: u32,
    /// The most entities in one client's view, up to 1,048,576. Others wait for a place. Default 65,536.
    pub max_visible_entities: u32,
}
growable!(nr_manifest_config, 32);

impl Default for nr_manifest_config {
    fn default() -> Self {
        let ManifestSettings { game_version, tick_rate, send_rate, mtu, max_visible_entities } =
            ManifestSettings::default();
        let (mtu, max_visible_entities) = (mtu as u32, max_visible_entities as u32);
        Self { struct_size: 0, game_version, tick_rate, send_rate, mtu, max_visible_entities }
    }
}

/// The settings of an entity type. Both ends must agree on `predict_spawns`, and on the position and the rotation
/// in a game that has parents. The rest matters only on the server.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_type_config {
    pub struct_size: u32,
    /// How an entity's owner shows it: an `NR_MODE_` constant.
    pub owner_mode: u32,
    /// How the other clients do. It cannot be `NR_MODE_AUTHORITATIVE`.
    pub other_mode: u32,
    /// Whether clients other than the owner see it: an `NR_VISIBILITY_` constant.
    pub visibility: u32,
    /// The field that views and shapes go by: a scalar, or a vector of 2 or 3. Null, the default, means the one named
    /// "position" in any letter case, if there is one that is sent and is of such a kind; "" means none.
    pub position_field: *const c_char,
    /// The field that shapes turn with: a quaternion or an angle. Null, the default, means the one named "rotation";
    /// "" means none. If a field of that name cannot serve, parents and shapes that turn are refused until this is set.
    pub rotation_field: *const c_char,
    /// The axis that an angle turns about, by the right-hand rule. In 3D it must be set. In 2D, zero means z.
    pub rotation_axis: [f64; 3],
    /// Its share of the bytes when they are short, 0.001 to 1,000. Default 1.
    pub priority: f64,
    /// 1 keeps its past for `nr_server_get_rewound_state` even if it has no shapes. Default 0.
    pub keep_history: u32,
    /// Must be 0.
    pub reserved: u32,
    /// 1 sends the inputs of an entity's owner to the other clients that predict it, for `nr_client_get_owner_input`.
    /// They get only the input's fields of `NR_SCOPE_EVERYONE`. Default 0.
    pub forward_inputs: u32,
    /// Whether the clients of its team see it: an `NR_VISIBILITY_` constant. The default is as `visibility` says.
    pub team_visibility: u32,
    /// 1 lets a client's steps call `nr_client_spawn` and `nr_client_despawn` for it. What the server spawns for an owner
    /// is then matched with what that owner predicted. Default 0. See docs/predicted-spawns.md.
    pub predict_spawns: u32,
    /// Must be 0.
    pub reserved_2: u32,
}
growable!(nr_type_config, 56 + 2 * size_of::<usize>());

impl Default for nr_type_config {
    fn default() -> Self {
        Self {
            struct_size: 0,
            owner_mode: NR_MODE_DEFAULT,
            other_mode: NR_MODE_DEFAULT,
            visibility: NR_VISIBILITY_DEFAULT,
            position_field: std::ptr::null(),
            rotation_field: std::ptr::null(),
            rotation_axis: [0.0; 3],
            priority: 1.0,
            keep_history: 0,
            reserved: 0,
            forward_inputs: 0,
            team_visibility: NR_VISIBILITY_DEFAULT,
            predict_spawns: 0,
            reserved_2: 0,
        }
    }
}

pub(super) fn mode(name: &str, code: u32) -> Result<Option<Mode>> {
    let [a, b, c, d] = Mode::ALL.map(Some);
    args::choice(name, code, &[None, a, b, c, d])
}

pub(super) fn mode_code(mode: Mode) -> u32 {
    NR_MODE_INTERPOLATED + mode as u32
}

pub(super) fn visibility(name: &str, code: u32) -> Result<Option<Visibility>> {
    args::choice(name, code, &[None, Some(Visibility::ByDistance), Some(Visibility::Always), Some(Visibility::Never)])
}

impl nr_manifest {
    pub(super) fn retain(self) -> Result<Arc<Manifest>> {
        Ok(Arc::clone(&*self.share()?))
    }
}

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_manifest_config_init(config: *mut nr_manifest_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_type_config_init(config: *mut nr_type_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// Creates a manifest with no types yet. `input_schema` describes a player's input, and is the null handle if clients
/// send none. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_manifest_create(
    input_schema: nr_schema,
    config: *const nr_manifest_config,
    manifest: *mut nr_manifest,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (config, manifest) = unsafe { (args::config(config)?, Out::required("manifest", manifest)?) };
        let nr_manifest_config { game_version, tick_rate, send_rate, .. } = config;
        let (mtu, max_visible_entities) = (config.mtu as usize, config.max_visible_entities as usize);
        let settings = ManifestSettings { game_version, tick_rate, send_rate, mtu, max_visible_entities };
        manifest.set(nr_manifest::register(Arc::new(Manifest::new(settings, input_schema.retain_optional()?)?))?);
        Ok(())
    })
}

/// Destroys a manifest. Servers and clients made from it keep working.
#[unsafe(no_mangle)]
pub extern "C" fn nr_manifest_destroy(manifest: nr_manifest) -> i32 {
    guard(|| manifest.destroy())
}

/// Declares an entity type, which has its schema's name. Types are numbered from 0 in the order they are added, up to
/// 255 of them. `shapes` (at most 64) make it a target for lag-compensated queries. `config` and `entity_type` may be
/// null. Gives `NR_ERROR_LIMIT` if one state might not fit a datagram, or if a hello would have no room for the type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_manifest_add_type(
    manifest: nr_manifest,
    schema: nr_schema,
    config: *const nr_type_config,
    shapes: *const nr_shape,
    shape_count: usize,
    entity_type: *mut u32,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (config, entity_type) = unsafe { (args::config(config)?, Out::optional(entity_type)) };
        in_range("reserved", config.reserved, 0, 0)?;
        in_range("reserved_2", config.reserved_2, 0, 0)?;
        let settings = TypeSettings {
            owner_mode: mode("owner_mode", config.owner_mode)?.unwrap_or(Mode::Predicted),
            other_mode: mode("other_mode", config.other_mode)?.unwrap_or(Mode::Interpolated),
            visibility: visibility("visibility", config.visibility)?.unwrap_or(Visibility::ByDistance),
            team_visibility: visibility("team_visibility", config.team_visibility)?,
            priority: config.priority,
            keep_history: args::switch("keep_history", config.keep_history)?,
            forward_inputs: args::switch("forward_inputs", config.forward_inputs)?,
            predict_spawns: args::switch("predict_spawns", config.predict_spawns)?,
            // SAFETY: the caller's contract.
            placement: unsafe {
                PlacementConfig {
                    position_field: args::optional_text("position_field", config.position_field)?,
                    rotation_field: args::optional_text("rotation_field", config.rotation_field)?,
                    rotation_axis: DVec3::from_array(config.rotation_axis),
                    is_replicated: true,
                }
            },
        };
        let (mut manifest, schema) = (manifest.lock()?, schema.retain()?);
        // SAFETY: the caller's contract.
        let index = unsafe {
            with_shapes(shapes, shape_count, |shapes| Arc::make_mut(&mut manifest).add_type(schema, settings, shapes))
        }?;
        entity_type.set(index as u32);
        Ok(())
    })
}

/// Declares that the messages with this number are a struct. The game then sends and gets that struct, with its `sizeof`.
/// It travels as its schema says, with its references translated, and one that does not decode is dropped. A null
/// `schema` declares a message with no fields, whose length is 0. Messages and types together can be 255, or
/// (`mtu` - 58) / 4 if that is less. Gives `NR_ERROR_ALREADY_EXISTS` if the number is declared.
#[unsafe(no_mangle)]
pub extern "C" fn nr_manifest_add_message(manifest: nr_manifest, message_type: u32, schema: nr_schema) -> i32 {
    guard(|| {
        let (mut manifest, schema) = (manifest.lock()?, schema.retain_optional()?);
        Arc::make_mut(&mut manifest).add_message(message_type, schema)
    })
}
