//! Hit shapes, and where a ray or another shape meets one. A 2D game uses the plane z = 0.

use glam::{DMat3, DQuat, DVec3};

/// Enough to find a point on a segment as exactly as a double can hold it.
const BISECTIONS: usize = 52;

#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// All within `radius` of a segment through the centre. A sphere's segment has no length.
    Capsule {
        half_segment: DVec3,
        radius: f64,
    },
    Box {
        half_extents: DVec3,
        rotation: DQuat,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub center: DVec3,
    pub form: Form,
    pub layers: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// Of length one.
    pub direction: DVec3,
    pub max_distance: f64,
}

/// A point on a shape, how far it is from where the query starts, and the outward normal there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contact {
    pub distance: f64,
    pub point: DVec3,
    pub normal: DVec3,
}

impl Ray {
    fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    #[inline]
    pub fn passes_within(&self, radius: f64, point: DVec3) -> bool {
        let along = (point - self.origin).dot(self.direction).max(0.0).min(self.max_distance);
        self.at(along).distance_squared(point) <= radius * radius
    }
}

impl Shape {
    /// The radius, about the centre, of a sphere that holds the shape.
    pub fn radius(&self) -> f64 {
        match self.form {
            Form::Capsule { half_segment, radius } => half_segment.length() + radius,
            Form::Box { half_extents, .. } => half_extents.length(),
        }
    }

    /// Whether its entity's rotation matters to it, as it does to all but a sphere about the origin.
    pub fn turns(&self) -> bool {
        self.center != DVec3::ZERO || !matches!(self.form, Form::Capsule { half_segment: DVec3::ZERO, .. })
    }

    /// The shape in the world, for an entity at `position`.
    pub fn placed(&self, position: DVec3, turn: DQuat) -> Self {
        let form = match self.form {
            Form::Capsule { half_segment, radius } => Form::Capsule { half_segment: turn * half_segment, radius },
            Form::Box { half_extents, rotation } => Form::Box { half_extents, rotation: turn * rotation },
        };
        Self { center: position + turn * self.center, form, layers: self.layers }
    }

    /// Every shape is a core, which is a segment or a box, grown by this much.
    fn skin(&self) -> f64 {
        match self.form {
            Form::Capsule { radius, .. } => radius,
            Form::Box { .. } => 0.0,
        }
    }

    /// The way to `point` from the nearest point of the core. It is exactly zero inside a box.
    fn away_from_core(&self, point: DVec3) -> DVec3 {
        let offset = point - self.center;
        match self.form {
            Form::Capsule { half_segment, .. } if half_segment.length_squared() > 0.0 => {
                offset - half_segment * (offset.dot(half_segment) / half_segment.length_squared()).clamp(-1.0, 1.0)
            }
            Form::Capsule { .. } => offset,
            Form::Box { half_extents, rotation } => {
                let local = rotation.conjugate() * offset;
                rotation * (local - local.clamp(-half_extents, half_extents))
            }
        }
    }

    /// The point of the shape nearest to `point`. From inside, that is `point` itself, and the normal leads away
    /// from the centre.
    pub fn nearest(&self, point: DVec3) -> Contact {
        let away = self.away_from_core(point);
        let distance = away.length() - self.skin();
        if distance > 0.0 {
            let normal = away.normalize_or(DVec3::X);
            Contact { distance, point: point - normal * distance, normal }
        } else {
            Contact { distance: 0.0, point, normal: (point - self.center).normalize_or(DVec3::X) }
        }
    }

    /// Where a ray enters the shape. One that starts inside hits at once, with the normal facing it.
    pub fn raycast(&self, ray: &Ray) -> Option<Contact> {
        if self.away_from_core(ray.origin).length() <= self.skin() {
            return Some(Contact { distance: 0.0, point: ray.origin, normal: -ray.direction });
        }
        let offset = ray.origin - self.center;
        let (distance, normal) = match self.form {
            Form::Capsule { half_segment, radius } => {
                let distance = enter_capsule(offset, ray.direction, half_segment, radius)?;
                (distance, self.away_from_core(ray.at(distance)).normalize_or(-ray.direction))
            }
            Form::Box { half_extents, rotation } => {
                let inverse = rotation.conjugate();
                let (distance, normal) = enter_box(inverse * offset, inverse * ray.direction, half_extents)?;
                (distance, rotation * normal)
            }
        };
        (distance <= ray.max_distance).then(|| Contact { distance, point: ray.at(distance), normal })
    }

    /// Whether two shapes share a point.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self.form, other.form) {
            (Form::Capsule { half_segment, radius }, _) => {
                let nearest = other.nearest_on_segment(self.center, half_segment);
                other.away_from_core(nearest).length() <= radius + other.skin()
            }
            (Form::Box { .. }, Form::Capsule { .. }) => other.overlaps(self),
            (Form::Box { half_extents: a, rotation: turn_a }, Form::Box { half_extents: b, rotation: turn_b }) => {
                boxes_overlap(other.center - self.center, [(a, turn_a), (b, turn_b)])
            }
        }
    }

    /// The distance from a convex core is convex along a line, so its least is where its slope changes sign.
    fn nearest_on_segment(&self, center: DVec3, half_segment: DVec3) -> DVec3 {
        let (mut point, mut step) = (center, half_segment);
        for _ in 0..BISECTIONS {
            let slope = self.away_from_core(point).dot(half_segment);
            if slope == 0.0 {
                break;
            }
            step *= 0.5;
            point += if slope > 0.0 { -step } else { step };
        }
        point
    }
}

/// How far any of these shapes extends from its entity's position.
pub fn reach(shapes: &[Shape]) -> f64 {
    shapes.iter().map(|shape| shape.center.length() + shape.radius()).fold(0.0, f64::max)
}

/// How far along `direction`, which may have any length, a point outside a sphere at the origin enters it.
fn enter_sphere(offset: DVec3, direction: DVec3, radius: f64) -> Option<f64> {
    let to_nearest = -offset.dot(direction) / direction.length_squared();
    // From the nearest point rather than the quadratic's discriminant, which cancels for a distant origin.
    let depth_squared = radius * radius - (offset + direction * to_nearest).length_squared();
    (to_nearest >= 0.0 && depth_squared >= 0.0)
        .then(|| (to_nearest - (depth_squared / direction.length_squared()).sqrt()).max(0.0))
}

fn enter_capsule(offset: DVec3, direction: DVec3, half_segment: DVec3, radius: f64) -> Option<f64> {
    let through_side = half_segment.try_normalize().and_then(|axis| {
        let across = |vector: DVec3| vector.reject_from_normalized(axis);
        let distance = enter_sphere(across(offset), across(direction), radius)?;
        ((offset + direction * distance).dot(axis).abs() <= half_segment.length()).then_some(distance)
    });
    let through_end = |end: DVec3| enter_sphere(offset - end, direction, radius);
    [through_side, through_end(half_segment), through_end(-half_segment)].into_iter().flatten().reduce(f64::min)
}

fn enter_box(offset: DVec3, direction: DVec3, half_extents: DVec3) -> Option<(f64, DVec3)> {
    let (mut entry, mut exit, mut normal) = (f64::NEG_INFINITY, f64::INFINITY, DVec3::ZERO);
    for axis in 0..3 {
        if direction[axis] == 0.0 {
            if offset[axis].abs() > half_extents[axis] {
                return None;
            }
            continue;
        }
        let face = -half_extents[axis].copysign(direction[axis]);
        let near = (face - offset[axis]) / direction[axis];
        if near > entry {
            (entry, normal) = (near, DVec3::AXES[axis] * -direction[axis].signum());
        }
        exit = exit.min((-face - offset[axis]) / direction[axis]);
    }
    (entry <= exit && exit >= 0.0).then_some((entry.max(0.0), normal))
}

/// By separating axes: the boxes' own, and those across each pair of their edges.
fn boxes_overlap(apart: DVec3, boxes: [(DVec3, DQuat); 2]) -> bool {
    let frames = boxes.map(|(_, rotation)| DMat3::from_quat(rotation));
    let reach = |i: usize, axis: DVec3| (frames[i].transpose() * axis).abs().dot(boxes[i].0);
    let faces = (0..6).map(|i| frames[i / 3].col(i % 3));
    let edges = (0..9).map(|i| frames[0].col(i / 3).cross(frames[1].col(i % 3)));
    faces.chain(edges).all(|axis| apart.dot(axis).abs() <= reach(0, axis) + reach(1, axis))
}
