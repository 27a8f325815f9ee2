//! What a client or a host does to a node so as to show it, and how that is undone.

use super::Entity;
use crate::script::ByName;
use godot::classes::node::ProcessMode;
use godot::prelude::*;
use std::cell::{Cell, RefCell};

#[derive(Default)]
pub struct Replica {
    /// A step has called `despawn`.
    pub is_despawning: Cell<bool>,
    /// The game has been told that it was destroyed.
    pub has_ended: Cell<bool>,
    /// When a node that is not drawn was last needed. A rollback may need it again.
    pub last_needed: Cell<f64>,
    /// The state that was last drawn.
    pub shown: RefCell<Vec<u8>>,
    /// The state that was last claimed for a node that its own code moves.
    pub claimed: RefCell<Vec<u8>>,
    /// A placed node's own `process_mode` and `visible`, while the server is not sending it.
    asleep: Cell<Option<(ProcessMode, bool)>>,
    /// A rigid body's own `freeze` and `freeze_mode`, while it follows its states.
    frozen: Cell<Option<(bool, i32)>>,
    drawn: RefCell<Vec<Drawn>>,
}

/// A member of a host's node that holds a value between two ticks.
struct Drawn {
    member: usize,
    simulated: Variant,
    shown: Variant,
}

/// A rigid body's `FREEZE_MODE_KINEMATIC`, in which it still pushes others.
const KINEMATIC: i32 = 1;

impl Replica {
    pub fn freeze(&self, body: &Gd<Node>, is_frozen: bool) {
        let own = self.frozen.take();
        let (freeze, mode) = match own {
            _ if is_frozen => {
                self.frozen.set(own.or_else(|| Some((body.read("freeze"), body.read("freeze_mode")))));
                (true, KINEMATIC)
            }
            Some(own) => own,
            None => return,
        };
        body.write("freeze_mode", mode);
        body.write("freeze", freeze);
        // A moment as a static body has stopped it in the engine, while its node still has the speeds.
        for speed in ["linear_velocity", "angular_velocity"].into_iter().filter(|_| !freeze) {
            body.write(speed, body.read::<Variant>(speed));
        }
    }

    /// Shows a value on a host's node until `undraw`.
    pub fn draw(&self, entity: &Entity, member: usize, value: &Variant) {
        let simulated = entity.get(member);
        entity.set(member, value);
        let shown = entity.get(member);
        self.drawn.borrow_mut().push(Drawn { member, simulated, shown });
    }

    /// Puts the simulation's values back, other than those that the game has set meanwhile.
    pub fn undraw(&self, entity: &Entity) {
        let mut drawn = self.drawn.take();
        drawn.retain(|drawn| entity.get(drawn.member) == drawn.shown);
        drawn.iter().for_each(|drawn| entity.set(drawn.member, &drawn.simulated));
    }
}

impl Entity {
    /// Hides a placed node, and stops its scripts and its collisions.
    pub fn sleep(&self) {
        if let Some(mut node) = self.node().filter(|_| self.replica.asleep.get().is_none()) {
            self.replica.asleep.set(Some((node.get_process_mode(), node.read("visible"))));
            node.set_process_mode(ProcessMode::DISABLED);
            node.write("visible", false);
        }
    }

    pub fn wake(&self) {
        if let Some((mut node, (process_mode, is_visible))) = self.node().zip(self.replica.asleep.take()) {
            node.set_process_mode(process_mode);
            node.write("visible", is_visible);
        }
    }

    pub fn leave_tree(&self) {
        if let Some((mut parent, node)) = self.node().and_then(|node| Some((node.get_parent()?, node))) {
            parent.remove_child(&node);
        }
    }

    /// Frees a spawned node, and gives a placed one back to the game as it was.
    pub fn release(&self) {
        if self.is_placed {
            self.wake();
            self.replica.freeze(&self.root, false);
        } else {
            self.root.invoke("queue_free", &[]);
        }
    }
}
