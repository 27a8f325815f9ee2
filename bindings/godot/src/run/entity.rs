//! A node that is replicated: its properties as a state, and back.

use super::Run;
use super::character::Contacts;
use super::riding::Ride;
use crate::declare::{EntityType, Plain, References};
use crate::error::Result;
use crate::nodes::synchronizer::NetreckonSynchronizer;
use crate::script::ByName;
use godot::prelude::*;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

pub struct Entity {
    pub run: Weak<Run>,
    pub kind: Rc<EntityType>,
    pub id: Cell<u32>,
    pub owner: Cell<u32>,
    pub root: Gd<Node>,
    pub synchronizer: Gd<NetreckonSynchronizer>,
    /// The node of each member.
    targets: Vec<Gd<Node>>,
    /// Every end has it in its own scene, so it is never made or freed for the game.
    pub is_placed: bool,
    /// What its name starts with, unless the game names it.
    pub stem: Option<String>,
    /// The server has spawned it, or the client is drawing it.
    pub is_live: Cell<bool>,
    /// Its `despawned` signal is being emitted, so nothing that a handler calls may spawn it again.
    pub is_leaving: Cell<bool>,
    /// The server's `set_visible_to` for each client. The library forgets those at a change of level, which a placed node outlives.
    pub visibilities: RefCell<BTreeMap<u32, u32>>,
    /// Its synchronizer keeps this, which saves asking the engine in every tick. While it holds, the root is alive.
    pub is_in_tree: Cell<bool>,
    pub has_teleported: Cell<bool>,
    pub ride: RefCell<Option<Ride>>,
    /// The synchronizer's `move_and_slide` has been called in this step.
    pub has_slid: Cell<bool>,
    has_complained: Cell<bool>,
    /// What a client or a host keeps besides.
    pub replica: super::replica::Replica,
}

impl Entity {
    pub fn new(
        run: &Rc<Run>,
        kind: &Rc<EntityType>,
        synchronizer: &Gd<NetreckonSynchronizer>,
        is_placed: bool,
    ) -> Result<Self> {
        let root = synchronizer.get_parent().expect("a synchronizer is found under its root");
        Ok(Self {
            run: Rc::downgrade(run),
            kind: kind.clone(),
            id: Cell::new(0),
            owner: Cell::new(synchronizer.bind().first_owner),
            targets: kind.members.iter().map(|member| member.accessor.target(&root)).collect::<Result<_>>()?,
            root,
            synchronizer: synchronizer.clone(),
            is_placed,
            stem: None,
            is_live: false.into(),
            is_leaving: false.into(),
            visibilities: RefCell::default(),
            is_in_tree: synchronizer.is_inside_tree().into(),
            has_teleported: false.into(),
            ride: RefCell::default(),
            has_slid: false.into(),
            has_complained: false.into(),
            replica: Default::default(),
        })
    }

    pub fn node(&self) -> Option<Gd<Node>> {
        self.root.is_instance_valid().then(|| self.root.clone())
    }

    /// Whether it is in the tree, and has not been told to go.
    pub fn is_present(&self) -> bool {
        self.is_in_tree.get() && !self.root.is_queued_for_deletion()
    }

    pub fn get(&self, member: usize) -> Variant {
        self.kind.members[member].accessor.get(&self.targets[member])
    }

    pub fn set(&self, member: usize, value: &Variant) {
        self.kind.members[member].accessor.set(&self.targets[member], value);
    }

    /// The node's state, whose pose is relative to its carrier.
    pub fn capture(&self, references: &dyn References) -> Result<Vec<u8>> {
        let mut state = vec![0; self.kind.size];
        let carrier = self.follow_carrier();
        let reference = carrier.as_ref().map_or(0, |(carrier, _)| references.reference_to(&carrier.root));
        let to_local = carrier.filter(|_| reference != 0).map(|(_, place)| place.affine_inverse());
        for (index, member) in self.kind.members.iter().enumerate() {
            let value = self.get(index);
            let value = if let Some(change) = &to_local { self.kind.pose.moved(index, value, change) } else { value };
            member.field.encode(&value, &mut state, references)?;
        }
        if let Some(field) = &self.kind.parent {
            reference.put(field.bytes_mut(&mut state));
        }
        if let Some(fields) = &self.kind.contacts {
            let contacts = Contacts::of(&self.root);
            contacts.flags.put(fields.flags.bytes_mut(&mut state));
            contacts.wall_normal.put(fields.wall_normal.bytes_mut(&mut state));
        }
        self.kind.round_to_nearest(&mut state)?;
        Ok(state)
    }

    /// The opposite of `capture`. A carrier must have been loaded before its riders.
    pub fn load(&self, state: &[u8], run: &Run) {
        let place = self.take_carrier(state, run);
        for (index, member) in self.kind.members.iter().enumerate() {
            let value = member.field.decode(state, run);
            self.set(index, &if let Some(place) = &place { self.kind.pose.moved(index, value, place) } else { value });
        }
    }

    /// Writes a state that is to be drawn, whose pose is in the world.
    pub fn show(&self, state: &[u8], run: &Run) {
        self.take_carrier(state, run);
        let mut last = self.replica.shown.take();
        for (member, target) in self.kind.members.iter().zip(&self.targets).filter(|(member, _)| member.is_sent) {
            let (field, value) = (&member.field, member.field.decode(state, run));
            // What is on the move need not be read first.
            if field.format.is_smooth && !last.is_empty() && field.bytes(&last) != field.bytes(state) {
                member.accessor.overwrite(target, &value);
            } else {
                member.accessor.set(target, &value);
            }
        }
        state.clone_into(&mut last);
        self.replica.shown.replace(last);
    }

    /// Gives a spawned node a name that is the same on every end, so that a path or an RPC can reach it.
    pub fn number_node(&self) {
        if let Some((mut node, stem)) = self.node().zip(self.stem.as_ref()) {
            node.set_name(&format!("{stem}{}", self.id.get()));
        }
    }

    pub fn tell_spawned(&self) {
        self.synchronizer.tell("spawned", &[]);
        self.tell_spawner("spawned");
    }

    pub fn tell_despawned(&self, was_destroyed: bool) {
        self.is_leaving.set(true);
        self.synchronizer.tell("despawned", vslice![was_destroyed]);
        self.tell_spawner("despawned");
        self.is_leaving.set(false);
    }

    fn tell_spawner(&self, signal: &str) {
        if let Some((source, node)) = self.kind.source.as_ref().filter(|_| !self.is_placed).zip(self.node()) {
            source.spawner.tell(signal, vslice![node]);
        }
    }

    /// Reports only the node's first fault, since one in a state comes again at every tick.
    pub fn excuse<T>(&self, result: Result<T>) -> Option<T> {
        let name = || self.node().map_or_else(|| self.kind.name.clone(), |node| node.get_name().to_string());
        result.map_err(|error| (!self.has_complained.replace(true)).then(|| error.within(name()).report())).ok()
    }
}
