use super::property::{Properties, added};
use super::session::{check_has_session, run_of};
use super::{client_of, peer_of, warnings};
use crate::error::{Result, code_of, reported};
use crate::ffi::c;
use crate::ffi::{OptionalArray, OptionalDictionary};
use crate::run::{Entity, Run};
use godot::classes::Engine;
use godot::classes::notify::NodeNotification;
use godot::global::Error;
use godot::prelude::*;
use std::rc::Rc;

#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub enum Mode {
    #[default]
    Interpolated,
    Predicted,
    Reckoned,
    Authoritative,
}

#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub enum Riding {
    #[default]
    Never,
    Manual,
    Floors,
}

/// Replicates a list of its parent's properties from the server to the clients.
///
/// The parent is the root of a scene that a [NetreckonSpawner] lists, or a node that every end has in its own scene. Its script
/// may have these methods.
///
/// `_net_step(input, delta)` moves the node by one tick. The server calls it with its peer's [NetreckonInput]. That peer calls
/// it too, ahead of the server, and again for past ticks after a correction. So all that it keeps from one tick to the next
/// must be in `properties`.
///
/// `_net_shot(input)` is called on the server for each shot of its peer's. `cast_ray` then finds the others where that player saw them.
#[derive(GodotClass)]
#[class(init, tool, base = Node)]
pub struct NetreckonSynchronizer {
    /// What is sent. It is read when the session starts, and must be the same on every end.
    #[export]
    pub properties: Properties,
    /// How the node's own peer shows it: a `MODE_` constant. With no `_net_step`, predicted means interpolated.
    #[export]
    #[init(val = Mode::Predicted)]
    pub owner_mode: Mode,
    /// How the other clients show it. It cannot be authoritative.
    #[export(enum = (Interpolated, Predicted, Reckoned))]
    pub other_mode: Mode,
    /// The `CollisionShape2D` or `CollisionShape3D` nodes that `cast_ray` and `overlap` can find. Each is a sphere, a circle, a
    /// capsule, a box or a rectangle. The list is read when the session starts, and their sizes as the node spawns.
    #[export]
    pub hit_shapes: Array<NodePath>,
    /// Lets a client's step spawn and despawn this scene without waiting for the server, as for a rocket.
    #[export]
    pub predict_spawns: bool,
    /// Keeps the node out of every clip, whatever that reveals. It is for what only its owner is sent, such as an inventory.
    #[export]
    pub withhold_from_clips: bool,

    /// Whether it can ride on another node, and be sent and drawn relative to that: a `RIDING_` constant.
    #[export_group(name = "Riding")]
    #[export]
    pub riding: Riding,
    /// Lets others ride on it, as on a lift or a vehicle.
    #[export]
    pub carries_riders: bool,

    /// Has it sent at any distance from a client's view.
    #[export_group(name = "Bandwidth")]
    #[export]
    pub always_visible: bool,
    /// Its share of the bytes when they are short.
    #[export(range = (0.001, 1000.0, 0.001, exp))]
    #[init(val = 1.0)]
    pub priority: f64,

    /// The player who owns the node, or 0 for none. Only the server may set it.
    #[var(get, set)]
    peer: PhantomVar<i64>,

    /// The owner, until the node is an entity.
    #[init(val = c::NO_CLIENT)]
    pub first_owner: u32,
    pub entity: Option<Rc<Entity>>,
    base: Base<Node>,
}

#[godot_api]
impl NetreckonSynchronizer {
    /// Drawn a little in the past, between the server's snapshots.
    #[constant]
    const MODE_INTERPOLATED: i64 = Mode::Interpolated as i64;
    /// Stepped by the client, ahead of the server, and corrected by it. Other clients are sent its peer's inputs.
    #[constant]
    const MODE_PREDICTED: i64 = Mode::Predicted as i64;
    /// Drawn at the server's present, by carrying on at its velocity.
    #[constant]
    const MODE_RECKONED: i64 = Mode::Reckoned as i64;
    /// Moved by its peer alone, in `_net_step` or in any other way. The server takes that peer's word.
    #[constant]
    const MODE_AUTHORITATIVE: i64 = Mode::Authoritative as i64;

    /// It has no carrier.
    #[constant]
    const RIDING_NEVER: i64 = Riding::Never as i64;
    /// The game calls `ride`.
    #[constant]
    const RIDING_MANUAL: i64 = Riding::Manual as i64;
    /// A character body boards the carrier that it stands on, and stays aboard while that is just below it.
    #[constant]
    const RIDING_FLOORS: i64 = Riding::Floors as i64;

    /// The node has appeared, on the server or on a client. It has its first state. Play a sound now, and not in `_ready`, which
    /// also runs for a node that only a replay needed.
    #[signal]
    fn spawned();

    /// The node is about to go, and has its last state. `was_destroyed` is true once in its life, so play an explosion then.
    /// It is false for a node that leaves the view, or that a prediction made or took away wrongly.
    #[signal]
    fn despawned(was_destroyed: bool);

    /// On a client or a host: the server has changed a property that has `watch`. A prediction never emits this.
    #[signal]
    fn changed(path: GString, before: Variant, after: Variant);

    /// The node has passed to another player, or to none.
    #[signal]
    fn peer_changed();

    /// Adds to `properties`, for a script's `_init`. `settings` has any of a [NetreckonProperty]'s, such as `{precision = 0.01}`.
    #[func]
    fn add_property(
        &mut self,
        path: GString,
        #[opt(default = &OptionalDictionary::default())] settings: OptionalDictionary,
    ) -> Error {
        code_of(added(&self.properties, &path, &settings.0).map(|list| self.properties = list))
    }

    /// Whether the node is that of the player at this end, or in a playback that of the player who is followed.
    #[func]
    fn is_mine(&self) -> bool {
        self.attached().is_ok_and(|(run, entity)| run.is_mine(&entity))
    }

    /// Whether this end is the server or the host.
    #[func]
    fn is_server(&self) -> bool {
        self.attached().is_ok_and(|(run, _)| run.server().is_ok())
    }

    /// Whether the node shows a recording. It must then leave alone what it shares with the live game, such as an autoload's score.
    #[func]
    fn is_in_playback(&self) -> bool {
        self.attached().is_ok_and(|(run, _)| run.is_playing())
    }

    /// In `_net_step`: whether this tick has been stepped before. Play sounds and effects only if it has not.
    #[func]
    fn is_replaying(&self) -> bool {
        self.attached().is_ok_and(|(run, _)| run.is_replaying())
    }

    /// In `_net_step`: calls the character body's `move_and_slide` so that it moves by one tick. A session whose
    /// `process_callback` is idle needs this, since the body's own goes by the frame's time there.
    #[func(gd_self)]
    fn move_and_slide(this: Gd<Self>) -> bool {
        Self::with(&this, "move_and_slide", |run, entity| entity.move_and_slide(run.tick_s()))
    }

    /// Says that the node has jumped, so that it is not drawn or hit on the way. Call it on the server, or in `_net_step`.
    #[func(gd_self)]
    fn teleport(this: Gd<Self>) {
        Self::with(&this, "teleport", |run, entity| run.teleport(entity));
    }

    /// Frees the node on the server. In a client's `_net_step` it predicts that, if the scene has `predict_spawns`.
    #[func(gd_self)]
    fn despawn(this: Gd<Self>) {
        Self::with(&this, "despawn", |run, entity| run.despawn(entity));
    }

    /// Has the node move with a carrier from where it is now, or with none for `null`. Call it on the server, or in `_net_step`.
    /// The node keeps its place in the scene tree, and its properties stay in the world's coordinates.
    #[func(gd_self)]
    fn ride(this: Gd<Self>, carrier: Option<Gd<Node>>) {
        Self::with(&this, "ride", |run, entity| run.ride(entity, carrier.as_ref()));
    }

    /// The node that it rides on, or `null`.
    #[func]
    fn get_carrier(&self) -> Option<Gd<Node>> {
        self.entity.as_ref()?.carrier()?.node()
    }

    /// On the server: the first of the other nodes' `hit_shapes` between two points, in the world as this node's peer saw it. With
    /// no peer it is the world of the last snapshot. It knows no walls, so cast against those first.
    ///
    /// The dictionary is empty for a miss. Otherwise it has `collider`, `shape`, `position`, `normal` and `distance`. It passes
    /// through the nodes in `exclude`, a shape that is `disabled`, and a node that has been freed or teleported since.
    #[func(gd_self)]
    fn cast_ray(
        this: Gd<Self>,
        from: Variant,
        to: Variant,
        #[opt(default = OptionalArray::default())] exclude: OptionalArray,
    ) -> VarDictionary {
        Self::with(&this, "cast_ray", |run, entity| run.cast_ray(entity, &from, &to, &exclude.0))
    }

    /// As `cast_ray`, for every shape that touches a sphere or a circle, nearest first.
    #[func(gd_self)]
    fn overlap(this: Gd<Self>, center: Variant, radius: f64) -> Array<VarDictionary> {
        Self::with(&this, "overlap", |run, entity| run.overlap(entity, &center, radius))
    }

    /// On the server: one of the `properties` as the node's peer drew it. A shot starts from this `position`.
    #[func(gd_self)]
    fn get_seen(this: Gd<Self>, path: GString) -> Variant {
        Self::with(&this, "get_seen", |run, entity| run.seen(entity, &path.to_string()))
    }

    /// On the server: shows the node to one client, or hides it, at any distance.
    #[func(gd_self)]
    fn set_visible_to(this: Gd<Self>, peer: i64, is_visible: bool) {
        let visibility = if is_visible { c::VISIBILITY_ALWAYS } else { c::VISIBILITY_NEVER };
        Self::with(&this, "set_visible_to", |run, entity| run.set_visibility(entity, client_of(peer)?, visibility));
    }

    /// On the server: undoes `set_visible_to`.
    #[func(gd_self)]
    fn reset_visible_to(this: Gd<Self>, peer: i64) {
        Self::with(&this, "reset_visible_to", |run, entity| {
            run.set_visibility(entity, client_of(peer)?, c::VISIBILITY_DEFAULT)
        });
    }

    #[func]
    fn get_peer(&self) -> i64 {
        peer_of(self.entity.as_ref().map_or(self.first_owner, |entity| entity.owner.get()))
    }

    #[func]
    fn set_peer(&mut self, peer: i64) {
        if self.entity.is_some() {
            let this = self.to_gd();
            let _unborrowed = self.base_mut();
            Self::with(&this, "set_peer", |run, entity| run.set_owner(entity, client_of(peer)?));
        } else {
            reported(client_of(peer).map(|client| self.first_owner = client));
        }
    }
}

impl NetreckonSynchronizer {
    fn attached(&self) -> Result<(Rc<Run>, Rc<Entity>)> {
        let both = self.entity.as_ref().and_then(|entity| Some((entity.run.upgrade()?, entity.clone())));
        both.ok_or_else(|| error!(ERR_UNCONFIGURED, "it is not part of a running session"))
    }

    /// Runs a method with the node unborrowed, since that may run scripts. An error is reported with the node's name.
    fn with<T: Default>(this: &Gd<Self>, name: &str, method: impl FnOnce(&Rc<Run>, &Rc<Entity>) -> Result<T>) -> T {
        let attached = this.bind().attached();
        let result = attached.and_then(|(run, entity)| method(&run, &entity));
        let parent = || this.is_instance_valid().then(|| this.get_parent()).flatten();
        reported(
            result.map_err(|error| error.within(name).within(parent().map(|node| node.get_name()).unwrap_or_default())),
        )
    }
}

#[godot_api]
impl INode for NetreckonSynchronizer {
    fn on_notification(&mut self, what: NodeNotification) {
        match (what, self.attached()) {
            (NodeNotification::ENTER_TREE, Ok((_, entity))) => {
                entity.is_in_tree.set(self.base().get_parent().as_ref() == Some(&entity.root))
            }
            (NodeNotification::EXIT_TREE, Ok((run, entity))) => {
                let _unborrowed = self.base_mut();
                run.note_exit(&entity);
                entity.is_in_tree.set(false);
            }
            _ => {}
        }
        // This comes before the parent's `_ready`, which can then use the synchronizer.
        if what == NodeNotification::POST_ENTER_TREE && self.entity.is_none() && !Engine::singleton().is_editor_hint() {
            let this = self.to_gd();
            let _unborrowed = self.base_mut();
            match run_of(&this.clone().upcast()) {
                Some(run) => reported(run.adopt(&this)),
                None => check_has_session(&this.upcast()),
            }
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        warnings(&[(self.properties.is_empty(), "Add the properties that are to be sent, such as position.")])
    }
}
