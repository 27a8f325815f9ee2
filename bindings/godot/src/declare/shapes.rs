//! Hit shapes, from a scene's collision shapes.

use crate::error::Result;
use crate::ffi::c;
use crate::script::{ByName, doubles, is_a, point_of};
use godot::prelude::*;

pub fn shape_at(root: &Gd<Node>, node: &Gd<Node>) -> Result<c::Shape> {
    let resource: Option<Gd<Resource>> = node.read("shape");
    let Some(resource) = resource.filter(|_| is_a(node, "CollisionShape") && root.is_ancestor_of(node)) else {
        bail!(ERR_INVALID_DECLARATION, "it must be a collision shape below {}, and have a shape", root.get_name())
    };
    let place = place_below(root, node);
    let (scale, radius) = (place.basis.get_scale().abs(), resource.read::<f32>("radius"));
    let mut shape = c::Shape::default();
    shape.center = doubles(place.origin);
    shape.radius = (radius * scale.x).into();
    match resource.get_class().to_string().as_str() {
        "SphereShape3D" | "CircleShape2D" => shape.kind = c::SHAPE_SPHERE,
        "CapsuleShape3D" | "CapsuleShape2D" => {
            shape.kind = c::SHAPE_CAPSULE;
            shape.half_segment = doubles(place.basis.col_b() * (resource.read::<f32>("height") / 2.0 - radius));
        }
        "BoxShape3D" | "RectangleShape2D" => {
            let Quaternion { x, y, z, w } = place.basis.orthonormalized().get_quaternion();
            shape.kind = c::SHAPE_BOX;
            shape.half_extents = doubles(point_of(&resource.read("size")).unwrap_or_default() * scale / 2.0);
            shape.rotation = [x, y, z, w].map(f64::from);
        }
        other => {
            let choices = if other.ends_with("2D") {
                "a circle, a capsule or a rectangle"
            } else {
                "a sphere, a capsule or a box"
            };
            bail!(ERR_INVALID_DECLARATION, "a {other} cannot be hit: use {choices}")
        }
    }
    Ok(shape)
}

/// A turned root's scale is worked out from its basis, and so is not exact.
pub fn is_alike(a: &c::Shape, b: &c::Shape) -> bool {
    let numbers = |shape: &c::Shape| {
        [&shape.center[..], &[shape.radius], &shape.half_segment, &shape.half_extents, &shape.rotation].concat()
    };
    a.kind == b.kind && numbers(a).iter().zip(numbers(b)).all(|(a, b)| (a - b).abs() <= 1e-4 * (1.0 + b.abs()))
}

/// The library applies the root's position and rotation, and knows nothing of its scale.
fn place_below(root: &Gd<Node>, node: &Gd<Node>) -> Transform3D {
    let chain = std::iter::successors(Some(node.clone()), |node| node.get_parent()).take_while(|node| node != root);
    let place = chain.fold(Transform3D::IDENTITY, |below, node| transform_of(&node, "transform") * below);
    place.scaled(transform_of(root, "transform").basis.get_scale())
}

pub fn transform_of(node: &Gd<Node>, property: &str) -> Transform3D {
    let transform: Variant = node.read(property);
    let from_flat = |flat: Transform2D| {
        let lift = |vector: Vector2| Vector3::new(vector.x, vector.y, 0.0);
        Transform3D::from_cols(lift(flat.a), lift(flat.b), Vector3::BACK, lift(flat.origin))
    };
    transform.try_to().or_else(|_| transform.try_to().map(from_flat)).unwrap_or(Transform3D::IDENTITY)
}
