//! Makes a character body's `move_and_slide` a step that can be rolled back.

use super::Entity;
use crate::declare::{Plain, STEP};
use crate::error::Result;
use crate::script::{ByName, point_of, vector_of};
use godot::classes::Engine;
use godot::prelude::*;

const FLOOR: u8 = 1;
const WALL: u8 = 2;
const CEILING: u8 = 4;
/// A body rests within its safe margin of what it touches, and rounding moves it a little more.
const PROBE_MARGINS: f32 = 10.0;

pub struct Contacts {
    pub flags: u8,
    pub wall_normal: Vector3,
}

impl Contacts {
    pub fn of(body: &Gd<Node>) -> Self {
        let flag = |question, flag| if body.ask(question, &[]) { flag } else { 0 };
        let flags = flag("is_on_floor", FLOOR) | flag("is_on_wall", WALL) | flag("is_on_ceiling", CEILING);
        let wall_normal = (flags & WALL != 0).then(|| point_of(&body.invoke("get_wall_normal", &[]))).flatten();
        Self { flags, wall_normal: wall_normal.unwrap_or_default() }
    }
}

impl Entity {
    pub fn step(&self, input: &Variant, tick_s: f64) {
        self.follow_carrier();
        let is_timed_by_frame = self.kind.is_character && !Engine::singleton().is_in_physics_frame();
        let last_motion = || is_timed_by_frame.then(|| self.root.invoke("get_real_velocity", &[]));
        let before = last_motion();
        self.has_slid.set(false);
        self.excuse(self.root.try_invoke(STEP, &[input.clone(), tick_s.to_variant()]));
        if !self.has_slid.get() && self.is_present() && last_motion() != before {
            let advice = "call the synchronizer's move_and_slide() and not the body's own";
            self.excuse::<()>(Err(error!(ERR_UNCONFIGURED, "the session's process_callback is idle, so {advice}")));
        }
    }

    /// The engine moves a body by its velocity over the frame's time, which is a tick only in a physics frame.
    pub fn move_and_slide(&self, tick_s: f64) -> Result<bool> {
        ensure!(self.kind.is_character, ERR_INVALID_PARAMETER, "move_and_slide is for a character body");
        self.has_slid.set(true);
        let scale = (tick_s / self.frame_s()) as f32;
        if (scale - 1.0).abs() < f32::EPSILON || !scale.is_normal() {
            return Ok(self.root.ask("move_and_slide", &[]));
        }
        self.set_vector("velocity", self.vector("velocity") * scale);
        let has_collided = self.root.ask("move_and_slide", &[]);
        self.set_vector("velocity", self.vector("velocity") / scale);
        Ok(has_collided)
    }

    /// Has `is_on_floor` and its kin give what a loaded state says. They cannot be set, so the body feels for each surface.
    pub fn restore_contacts(&self, state: &[u8]) {
        let Some(fields) = &self.kind.contacts else { return };
        let flags = u8::get(fields.flags.bytes(state));
        if Contacts::of(&self.root).flags == flags {
            return;
        }
        let (position, velocity, mask) =
            (self.vector("position"), self.vector("velocity"), self.root.read::<u32>("collision_mask"));
        let slide = |velocity| {
            self.set_vector("velocity", velocity);
            self.root.invoke("move_and_slide", &[]);
            self.set_vector("position", position);
        };
        // A move that can touch nothing clears all three.
        self.root.write("collision_mask", 0);
        slide(Vector3::ZERO);
        self.root.write("collision_mask", mask);

        let upward = if flags & CEILING == 0 { Vector3::ZERO } else { self.vector("up_direction") };
        let toward = upward - Vector3::get(fields.wall_normal.bytes(state));
        if flags & (WALL | CEILING) != 0 {
            slide(toward * self.root.read::<f32>("safe_margin") * PROBE_MARGINS / self.frame_s() as f32);
        }
        if flags & FLOOR != 0 {
            self.root.invoke("apply_floor_snap", &[]);
        }
        self.set_vector("position", position);
        self.set_vector("velocity", velocity);
    }

    /// What the body would land on, within `reach` below it.
    pub fn collider_below(&self, reach: f32) -> Option<Gd<Node>> {
        let down = vector_of(self.vector("up_direction") * -reach, self.is_flat());
        let collision: Option<Gd<RefCounted>> = self.root.ask("move_and_collide", &[down, true.to_variant()]);
        collision?.ask("get_collider", &[])
    }

    fn frame_s(&self) -> f64 {
        let is_physics = Engine::singleton().is_in_physics_frame();
        self.root.ask(if is_physics { "get_physics_process_delta_time" } else { "get_process_delta_time" }, &[])
    }

    fn is_flat(&self) -> bool {
        self.node().is_some_and(|node| node.is_class("Node2D"))
    }

    fn vector(&self, property: &str) -> Vector3 {
        point_of(&self.root.read(property)).unwrap_or_default()
    }

    fn set_vector(&self, property: &str, vector: Vector3) {
        self.root.write(property, vector_of(vector, self.is_flat()));
    }
}
