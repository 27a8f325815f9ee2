//! What both ends must agree on, read from the game's scenes as a session starts.

mod accessor;
mod entity_type;
mod input;
mod layout;
mod messages;
mod pose;
mod shapes;
mod value;

pub use accessor::Accessor;
pub use entity_type::{EntityType, SHOT, STEP};
pub use messages::MessageType;
pub use shapes::{is_alike, shape_at, transform_of};
pub use value::{Plain, References};

use crate::error::Result;
use crate::ffi::{Owned, c, filled};
use crate::nodes::session::{NetreckonSession, session_of};
use crate::nodes::spawner::NetreckonSpawner;
use crate::nodes::synchronizer::NetreckonSynchronizer;
use crate::script::children_of;
use entity_type::Source;
use godot::classes::Engine;
use godot::prelude::*;
use input::InputType;
use messages::messages_of;
use std::collections::BTreeMap;
use std::rc::Rc;

pub struct Game {
    pub manifest: Owned<c::Manifest>,
    pub tick_rate: f64,
    pub mtu: usize,
    pub input: Option<InputType>,
    /// Each is in the order of its numbers.
    pub types: Vec<Rc<EntityType>>,
    pub messages: Vec<MessageType>,
    pub levels: Vec<Gd<PackedScene>>,
    is_for_playback: bool,
}

impl Game {
    pub fn new(session: &Gd<NetreckonSession>, root: &Gd<Node>, is_for_playback: bool) -> Result<Self> {
        let mut game = Self { is_for_playback, ..Self::with_input(session)? };
        game.messages = messages_of(&session.clone().upcast(), root, None)?;
        for spawner in children_of::<NetreckonSpawner>(&session.clone().upcast()) {
            game.add_scenes(&spawner).map_err(|error| error.within(spawner.get_name()))?;
        }
        let levels = session.bind().levels.clone();
        for (index, scene) in levels.iter_shared().enumerate() {
            let (instance, scene) = instance_of(scene).map_err(|error| error.within(format_args!("level {index}")))?;
            let added = game.add_placed(root, all_synchronizers(&instance));
            instance.free();
            added?;
            game.levels.push(scene);
        }
        game.add_placed(root, synchronizers_of(session, root))?;
        for (number, message) in (0..).zip(&game.messages) {
            let name = format!(
                "signal {} {}",
                message.signal,
                if message.is_to_server { "to the server" } else { "to clients" }
            );
            let add = || c::manifest_add_message(game.manifest.get(), number, message.layout.schema(&name)?.get());
            add().map_err(|error| error.within(&name))?;
        }
        Ok(game)
    }

    pub fn type_named(&self, name: &str) -> Option<&Rc<EntityType>> {
        self.types.iter().find(|entity_type| entity_type.name == name)
    }

    fn with_input(session: &Gd<NetreckonSession>) -> Result<Self> {
        let mut config = filled(c::manifest_config_init)?;
        config.tick_rate = Engine::singleton().get_physics_ticks_per_second().into();
        (config.send_rate, config.game_version) = (session.bind().send_rate, session.bind().game_version);
        let input = session.bind().input.clone();
        let input = input.as_ref().map(InputType::new).transpose().map_err(|error| error.within("input"))?;
        let schema = input.as_ref().map(|input| input.layout.schema("input")).transpose()?;
        let schema = schema.as_ref().map(Owned::get).unwrap_or_default();
        let manifest = Owned::new(|manifest| c::manifest_create(schema, &config, manifest), c::manifest_destroy)?;
        Ok(Self {
            manifest,
            tick_rate: config.tick_rate,
            mtu: config.mtu as usize,
            input,
            types: Vec::new(),
            messages: Vec::new(),
            levels: Vec::new(),
            is_for_playback: false,
        })
    }

    fn add_scenes(&mut self, spawner: &Gd<NetreckonSpawner>) -> Result {
        let (scenes, path) = (spawner.bind().scenes.clone(), spawner.bind().spawn_path.clone());
        ensure!(spawner.has_node(&path), ERR_UNCONFIGURED, "its spawn_path must lead to a node");
        for (index, scene) in scenes.iter_shared().enumerate() {
            let (instance, scene) = instance_of(scene).map_err(|error| error.within(format_args!("scene {index}")))?;
            // A scene that was packed by a script has no path.
            let name = Some(scene.get_path().to_string()).filter(|path| !path.is_empty());
            let name = name.unwrap_or_else(|| format!("{} {index}", spawner.get_name()));
            let source = Source { spawner: spawner.clone(), scene };
            let added = synchronizer_in(&instance).and_then(|node| self.add_type(&node, name.clone(), Some(source)));
            instance.free();
            added.map_err(|error| error.within(name))?;
        }
        Ok(())
    }

    fn add_placed(&mut self, root: &Gd<Node>, synchronizers: Vec<Gd<NetreckonSynchronizer>>) -> Result {
        // The order of the nodes in the tree need not be the same on both ends, and that of their names is.
        let by_name: BTreeMap<_, _> =
            synchronizers.into_iter().filter_map(|node| Some((type_name(root, &node)?, node))).collect();
        for (name, synchronizer) in by_name {
            if self.type_named(&name).is_none() {
                self.add_type(&synchronizer, name.clone(), None).map_err(|error| error.within(name))?;
            }
        }
        Ok(())
    }

    fn add_type(&mut self, synchronizer: &Gd<NetreckonSynchronizer>, name: String, source: Option<Source>) -> Result {
        ensure!(self.type_named(&name).is_none(), ERR_ALREADY_EXISTS, "it is listed twice");
        let mut entity_type = EntityType::new(synchronizer, name, source, self.manifest.get())?;
        let has_shots = self.input.as_ref().is_some_and(|input| input.has_shots);
        ensure!(
            has_shots || !entity_type.has_shot,
            ERR_INVALID_DECLARATION,
            "it has {SHOT}, so a variable of the input needs ROLE_SHOT"
        );
        let root = synchronizer.get_parent().expect("a synchronizer is found under its root");
        self.messages.extend(messages_of(&root, &root, Some(entity_type.number))?);
        if self.is_for_playback {
            entity_type.read_default_state(&root);
        }
        self.types.push(Rc::new(entity_type));
        Ok(())
    }
}

fn instance_of(scene: Option<Gd<PackedScene>>) -> Result<(Gd<Node>, Gd<PackedScene>)> {
    let both = scene.and_then(|scene| Some((scene.instantiate()?, scene)));
    both.ok_or_else(|| error!(ERR_INVALID_DECLARATION, "it is missing, or cannot be instantiated"))
}

pub fn all_synchronizers(root: &Gd<Node>) -> Vec<Gd<NetreckonSynchronizer>> {
    root.find_children_ex("*").type_("NetreckonSynchronizer").owned(false).done().iter_shared().map(Gd::cast).collect()
}

/// Those below `root` that are no other session's.
pub fn synchronizers_of(session: &Gd<NetreckonSession>, root: &Gd<Node>) -> Vec<Gd<NetreckonSynchronizer>> {
    let found = all_synchronizers(root).into_iter().map(Gd::upcast::<Node>);
    let is_leaving = |node: &Gd<Node>| {
        std::iter::successors(Some(node.clone()), |node| node.get_parent()).any(|node| node.is_queued_for_deletion())
    };
    let own = found.filter(move |node| session_of(node).as_ref() == Some(session) && !is_leaving(node));
    own.map(Gd::cast).collect()
}

pub fn synchronizer_in(root: &Gd<Node>) -> Result<Gd<NetreckonSynchronizer>> {
    match <[_; 1]>::try_from(children_of(root)) {
        Ok([synchronizer]) => Ok(synchronizer),
        Err(all) => {
            bail!(ERR_INVALID_DECLARATION, "its root needs one NetreckonSynchronizer as a child, and has {}", all.len())
        }
    }
}

/// The name of a node's type: the saved scene that its synchronizer is in, and its path there. Instances so share theirs.
/// The scene that has the session goes unnamed, since a server's may be another file than a client's.
pub fn type_name(session_root: &Gd<Node>, synchronizer: &Gd<NetreckonSynchronizer>) -> Option<String> {
    let root = synchronizer.get_parent().expect("a synchronizer is found under its root");
    let is_scene = |node: &Gd<Node>| !node.get_scene_file_path().is_empty();
    let scene = synchronizer.get_owner().or_else(|| Some(root.clone())).filter(is_scene);
    match scene.filter(|scene| scene != session_root && !scene.is_ancestor_of(session_root)) {
        Some(scene) if scene == root => Some(scene.get_scene_file_path().to_string()),
        Some(scene) => Some(format!("{}:{}", scene.get_scene_file_path(), scene.get_path_to(&root))),
        None => root.is_inside_tree().then(|| session_root.get_path_to(&root).to_string()),
    }
}
