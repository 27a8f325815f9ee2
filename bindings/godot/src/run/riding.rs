//! Riders and their carriers. The library holds a rider's pose relative to its carrier, while its node stays in the world,
//! where it can collide. This converts between the two, and moves the node when the carrier has moved.

use super::{Entity, Run};
use crate::declare::{Plain, References};
use crate::error::Result;
use crate::ffi::c;
use crate::nodes::synchronizer::Riding;
use crate::script::{ByName, is_a, point_of, singleton, vector_of};
use godot::prelude::*;
use std::rc::{Rc, Weak};

/// How far above a carrier a body that jumps stays aboard, in metres and in pixels.
const REACH_3D: f32 = 3.0;
const REACH_2D: f32 = 256.0;
/// The library's bound on a chain of carriers.
const LONGEST_CHAIN: usize = 8;
/// The physics servers' `BODY_MODE_STATIC`, `BODY_MODE_KINEMATIC` and `BODY_STATE_TRANSFORM`.
const STATIC: i32 = 0;
const KINEMATIC: i32 = 1;
const TRANSFORM: i32 = 0;

pub struct Ride {
    carrier: Weak<Entity>,
    /// Where the carrier was when the rider's node was last put in place.
    anchor: Transform3D,
}

impl Entity {
    pub fn carrier(&self) -> Option<Rc<Entity>> {
        self.ride.borrow().as_ref()?.carrier.upgrade()
    }

    /// Moves the node by as much as its carrier has moved. Gives that, and where it is.
    pub fn follow_carrier(&self) -> Option<(Rc<Entity>, Transform3D)> {
        let carrier = self.carrier().filter(|carrier| carrier.is_present())?;
        carrier.follow_carrier();
        let place = carrier.place();
        let anchor = std::mem::replace(&mut self.ride.borrow_mut().as_mut()?.anchor, place);
        if anchor != place {
            self.move_by(&(place * anchor.affine_inverse()));
        }
        Some((carrier, place))
    }

    /// After a jump, keeps the carrier from moving the node as if it were still where it had been. One that rides floors
    /// boards again in its next step, if it is still on one.
    pub fn land(&self) {
        self.board(
            self.carrier().filter(|carrier| self.kind.riding == Riding::Manual && carrier.is_present()).as_ref(),
        );
    }

    /// Boards the carrier that a state names, and gives where that is.
    pub fn take_carrier(&self, state: &[u8], run: &Run) -> Option<Transform3D> {
        let carrier =
            run.node_of(u64::get(self.kind.parent.as_ref()?.bytes(state))).and_then(|node| run.entities.of_node(&node));
        // States of different moments can have two nodes on each other.
        self.board(carrier.as_ref().filter(|carrier| !carrier.is_on(self)))
    }

    /// Has the physics engine see the body where its node is now. It would otherwise move a kinematic one in its next step.
    pub fn place_collider(&self) {
        let Some(body) = self.node().filter(|node| is_a(node, "PhysicsBody") && node.is_inside_tree()) else {
            return;
        };
        let server = singleton(if body.is_class("Node2D") { "PhysicsServer2D" } else { "PhysicsServer3D" });
        let rid = body.invoke("get_rid", &[]);
        let is_kinematic = server.ask::<i32>("body_get_mode", vslice![rid]) == KINEMATIC;
        if self.kind.is_rigid && !is_kinematic {
            return;
        }
        let set_mode = |mode: i32| is_kinematic.then(|| server.invoke("body_set_mode", vslice![rid, mode]));
        set_mode(STATIC);
        server.invoke("body_set_state", vslice![rid, TRANSFORM, body.read::<Variant>("global_transform")]);
        set_mode(KINEMATIC);
    }

    fn board(&self, carrier: Option<&Rc<Entity>>) -> Option<Transform3D> {
        let ride = carrier.map(|carrier| Ride { carrier: Rc::downgrade(carrier), anchor: carrier.place() });
        let anchor = ride.as_ref().map(|ride| ride.anchor);
        self.ride.replace(ride);
        anchor
    }

    fn chain(self: &Rc<Self>) -> impl Iterator<Item = Rc<Entity>> + use<> {
        std::iter::successors(Some(self.clone()), |entity| entity.carrier())
    }

    fn is_on(self: &Rc<Self>, other: &Entity) -> bool {
        self.chain().any(|entity| std::ptr::eq(&*entity, other))
    }

    fn place(&self) -> Transform3D {
        let value = |member: Option<usize>| member.map(|member| self.get(member)).unwrap_or_default();
        self.kind.pose.transform(&value(self.kind.pose.position), &value(self.kind.pose.rotation))
    }

    fn move_by(&self, change: &Transform3D) {
        for member in self.kind.pose.members() {
            self.set(member, &self.kind.pose.moved(member, self.get(member), change));
        }
    }
}

impl Run {
    pub fn ride(&self, rider: &Entity, carrier: Option<&Gd<Node>>) -> Result {
        ensure!(rider.kind.riding != Riding::Never, ERR_UNCONFIGURED, "its synchronizer's riding is off");
        self.check_authority()?;
        let find = |node: &Gd<Node>| {
            let carrier = self.entities.of_node(node).filter(|carrier| carrier.kind.carries_riders);
            carrier.ok_or_else(|| {
                error!(ERR_INVALID_PARAMETER, "{} has no synchronizer that carries_riders", node.get_name())
            })
        };
        let carrier = carrier.map(find).transpose()?;
        if let Some(carrier) = &carrier {
            ensure!(!carrier.is_on(rider), ERR_CYCLIC_LINK, "it cannot ride on itself, or on its own rider");
            ensure!(
                carrier.chain().count() <= LONGEST_CHAIN,
                ERR_CYCLIC_LINK,
                "a chain of carriers is at most {LONGEST_CHAIN} long"
            );
            carrier.follow_carrier();
        }
        rider.follow_carrier();
        rider.board(carrier.as_ref());
        Ok(())
    }

    /// After a step, has a body that rides floors board or leave a carrier.
    pub fn ride_floor(&self, rider: &Entity) {
        if rider.kind.riding != Riding::Floors || !rider.is_present() {
            return;
        }
        let (carrier, is_on_floor) = (rider.carrier(), rider.root.ask::<bool>("is_on_floor", &[]));
        if carrier.is_none() && !is_on_floor {
            return;
        }
        let collider = rider.collider_below(if rider.kind.pose.is_flat { REACH_2D } else { REACH_3D });
        let below =
            std::iter::successors(collider, |node| node.get_parent()).find_map(|node| self.entities.of_node(&node));
        let is_aboard = |below: &Rc<Entity>| carrier.as_ref().is_some_and(|carrier| Rc::ptr_eq(carrier, below));
        let below =
            below.filter(|below| below.kind.carries_riders && !below.is_on(rider) && (is_on_floor || is_aboard(below)));
        rider.board(below.as_ref());
    }

    /// In a client's step, puts a carrier that it does not predict where the server will have it at that tick.
    /// The library tells that by what it makes of a rider's local positions, and `state` is any such rider's.
    pub fn place_carrier(&self, client: c::Client, carrier: &Entity, rider: &Entity, state: &[u8]) -> Result {
        let (pose, reference) = (&rider.kind.pose, self.reference_to(&carrier.root));
        let Some((parent, position)) = rider.kind.parent.as_ref().zip(pose.position).filter(|_| reference != 0) else {
            return Ok(());
        };
        let position = &rider.kind.members[position].field;
        let in_world = |local: Vector3| -> Result<Option<Vector3>> {
            let mut probe = state.to_vec();
            reference.put(parent.bytes_mut(&mut probe));
            position.encode(&vector_of(local, pose.is_flat), &mut probe, self)?;
            let is_found = c::client_reparent(client, rider.id.get(), 0, &mut probe)? == c::OK;
            Ok(point_of(&position.decode(&probe, self)).filter(|_| is_found))
        };
        let Some(origin) = in_world(Vector3::ZERO)? else { return Ok(()) };
        let mut basis = Basis::IDENTITY;
        if carrier.kind.pose.rotation.is_some() {
            // Long arms keep the directions exact, far from the world's origin too.
            let arm = 1.0 + origin.length();
            let along = |axis: Vector3| {
                in_world(axis * arm)
                    .map(|point| point.and_then(|point| (point - origin).try_normalized()).unwrap_or(axis))
            };
            let (x, y) = (along(Vector3::RIGHT)?, along(Vector3::UP)?);
            basis = Basis::from_cols(x, y, x.cross(y));
        }
        carrier.board(None);
        carrier.move_by(&(Transform3D::new(basis, origin) * carrier.place().affine_inverse()));
        carrier.place_collider();
        Ok(())
    }
}
