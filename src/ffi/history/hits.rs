//! Shapes, rays and hits as C sees them. A Server's lag compensation uses them too.

use crate::error::{Outcome, Result, in_range, try_reserve};
use crate::ffi::args::{self, Out, OutStruct};
use crate::rewind::history::MAX_SHAPES;
use crate::rewind::history::query::{Filter, Hit, Query, Search};
use crate::rewind::shape::{Form, Ray, Shape};
use crate::time::MAX_TICK;
use glam::{DQuat, DVec3, DVec4};

/// Uses `center` and `radius`.
pub const NR_SHAPE_SPHERE: u32 = 0;
/// Uses `center`, `radius` and `half_segment`.
pub const NR_SHAPE_CAPSULE: u32 = 1;
/// Uses `center`, `half_extents` and `rotation`.
pub const NR_SHAPE_BOX: u32 = 2;

/// A hit shape, relative to its entity's position and rotation; or, for an overlap, a shape in the world. Set
/// `struct_size`; zero is the default for the rest. In 2D, leave every z at 0. No number may exceed 1e30 in size.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct nr_shape {
    pub struct_size: u32,
    /// An `NR_SHAPE_` constant.
    pub kind: u32,
    /// A bit for each layer that the shape is in. 0 means 1, the first layer.
    pub layers: u32,
    /// Must be 0.
    pub reserved: u32,
    pub center: [f64; 3],
    pub radius: f64,
    /// From a capsule's center to the center of one of its round ends.
    pub half_segment: [f64; 3],
    /// Half of a box's size along each of its own axes.
    pub half_extents: [f64; 3],
    /// A box's rotation as a quaternion: x, y, z, w. All zero means none.
    pub rotation: [f64; 4],
}
growable!(nr_shape, 128);

/// A ray in the world. Set every member.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct nr_ray {
    pub struct_size: u32,
    /// Must be 0.
    pub reserved: u32,
    pub origin: [f64; 3],
    /// Of any length but zero.
    pub direction: [f64; 3],
    /// How far the ray reaches, in the world's units. Above 0.
    pub max_distance: f64,
}
growable!(nr_ray, 64);

/// What a ray cast or an overlap may hit. Set `struct_size`; zero is the default for the rest.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct nr_hit_filter {
    pub struct_size: u32,
    /// A shape is tested if it is in any of these layers. 0 means all of them.
    pub layers: u32,
    /// 1 to leave out the entity whose id is `ignored_entity`, such as the shooter.
    pub ignore: u32,
    pub ignored_entity: u32,
}
growable!(nr_hit_filter, 16);

/// One shape that a ray or an overlap met.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_hit {
    pub struct_size: u32,
    /// The entity's id.
    pub entity: u32,
    /// The index of the shape among the entity's.
    pub shape: u32,
    /// That shape's layers.
    pub layers: u32,
    /// From the ray's origin, or the overlap's center, to `point`. It is 0 if that lies inside the shape.
    pub distance: f64,
    /// Where the ray enters the shape, or the point of the shape nearest to the overlap's center.
    pub point: [f64; 3],
    /// Of length one, out of the shape. From inside, it faces the ray, or leads away from the shape's center.
    pub normal: [f64; 3],
    /// 1 if a server has teleported the entity since the client saw it there, as at a respawn. A History gives 0.
    pub has_teleported: u32,
    /// Always 0.
    pub reserved: u32,
}
growable!(nr_hit, 72);

/// Squares of sums of numbers this large still fit a double.
const LARGEST: f64 = 1e30;
/// This many hits are sorted without allocating.
const INLINE_HITS: usize = 128;

fn vector(name: &str, value: [f64; 3], least: f64) -> Result<DVec3> {
    value.iter().try_for_each(|&component| in_range(name, component, least, LARGEST).map(drop))?;
    Ok(DVec3::from_array(value))
}

fn shape(raw: nr_shape) -> Result<Shape> {
    in_range("reserved", raw.reserved, 0, 0)?;
    let radius = in_range("radius", raw.radius, 0.0, LARGEST)?;
    let half_segment = vector("half_segment", raw.half_segment, -LARGEST)?;
    let half_extents = vector("half_extents", raw.half_extents, 0.0)?;
    raw.rotation.iter().try_for_each(|&component| in_range("rotation", component, -LARGEST, LARGEST).map(drop))?;
    let rotation = DQuat::from_vec4(DVec4::from_array(raw.rotation).normalize_or(DVec4::W));
    let forms = [
        Form::Capsule { half_segment: DVec3::ZERO, radius },
        Form::Capsule { half_segment, radius },
        Form::Box { half_extents, rotation },
    ];
    let (center, form) = (vector("center", raw.center, -LARGEST)?, args::choice("kind", raw.kind, &forms)?);
    Ok(Shape { center, form, layers: raw.layers.max(1) })
}

/// Calls `take` with a caller's array of shapes, without allocating.
pub(in crate::ffi) unsafe fn with_shapes<T>(
    shapes: *const nr_shape,
    count: usize,
    take: impl FnOnce(&[Shape]) -> Result<T>,
) -> Result<T> {
    ensure!(count <= MAX_SHAPES, Limit, "shape_count is {count}; the most is {MAX_SHAPES}");
    let (mut checked, mut stride) = ([shape(nr_shape::default())?; MAX_SHAPES], 0);
    for (i, checked) in checked[..count].iter_mut().enumerate() {
        let within = |error: crate::error::Error| error.within(format_args!("shapes[{i}]"));
        // SAFETY: the caller's contract; the stride is the size that the first declares.
        let raw = unsafe { args::growable("the shape", shapes.wrapping_byte_add(i * stride), nr_shape::default()) };
        let raw = raw.map_err(within)?;
        let size = raw.struct_size as usize;
        ensure!(
            i == 0 || size == stride,
            InvalidArgument,
            "shapes[{i}].struct_size is {size}, and the first is {stride}"
        );
        (*checked, stride) = (shape(raw).map_err(within)?, size);
    }
    take(&checked[..count])
}

pub(in crate::ffi) unsafe fn ray_query(ray: *const nr_ray) -> Result<Query> {
    // SAFETY: the caller's contract.
    let raw = unsafe { args::growable("ray", ray, nr_ray::default()) }?;
    in_range("ray.reserved", raw.reserved, 0, 0)?;
    let Some(direction) = vector("ray.direction", raw.direction, -LARGEST)?.try_normalize() else {
        bail!(InvalidArgument, "ray.direction is {:?}, which has no length", raw.direction);
    };
    let max_distance = raw.max_distance;
    ensure!(
        max_distance > 0.0 && max_distance.is_finite(),
        InvalidArgument,
        "ray.max_distance is {max_distance}; it must be above 0 and finite"
    );
    Ok(Query::Ray(Ray { origin: vector("ray.origin", raw.origin, -LARGEST)?, direction, max_distance }))
}

pub(in crate::ffi) unsafe fn overlap_query(volume: *const nr_shape) -> Result<Query> {
    // SAFETY: the caller's contract.
    let raw = unsafe { args::growable("shape", volume, nr_shape::default()) }?;
    shape(raw).map(Query::Overlap).map_err(|error| error.within("shape"))
}

/// Null lets everything be hit.
pub(in crate::ffi) unsafe fn hit_filter(filter: *const nr_hit_filter) -> Result<Filter> {
    let defaults = nr_hit_filter::default();
    // SAFETY: the caller's contract.
    let raw = if filter.is_null() { defaults } else { unsafe { args::growable("filter", filter, defaults) }? };
    let ignored = args::switch("filter.ignore", raw.ignore)?.then_some(raw.ignored_entity);
    Ok(Filter { layers: if raw.layers == 0 { u32::MAX } else { raw.layers }, ignored })
}

pub(in crate::ffi) fn check_moment(moment: f64) -> Result<f64> {
    in_range("moment", moment, -MAX_TICK as f64, MAX_TICK as f64)
}

fn raw_hit(hit: &Hit) -> nr_hit {
    nr_hit {
        struct_size: 0,
        entity: hit.id,
        shape: hit.shape,
        layers: hit.layers,
        distance: hit.contact.distance,
        point: hit.contact.point.to_array(),
        normal: hit.contact.normal.to_array(),
        has_teleported: hit.has_teleported.into(),
        reserved: 0,
    }
}

/// Gives the nearest of the hits that `search` finds, in any number of histories, or `Empty`.
pub(in crate::ffi) fn give_nearest(
    out: &OutStruct<nr_hit>,
    search: &Search,
    each_hit: impl FnOnce(&mut dyn FnMut(Hit)),
) -> Outcome {
    let mut nearest: Option<Hit> = None;
    each_hit(&mut |hit| {
        if nearest.is_none_or(|nearest| hit.order(&nearest).is_lt()) {
            nearest = Some(hit);
            search.distance.set(hit.contact.distance);
        }
    });
    nearest.map(|hit| out.set(raw_hit(&hit))).map_or(Outcome::Empty, |()| Outcome::Done)
}

/// A caller's room for hits.
pub(in crate::ffi) struct HitList<'a> {
    out: OutStruct<'a, nr_hit>,
    capacity: usize,
    count: Out<'a, usize>,
}

impl HitList<'_> {
    pub unsafe fn new(hits: *mut nr_hit, hit_size: usize, capacity: usize, count: *mut usize) -> Result<Self> {
        // SAFETY: the caller's contract.
        let (out, count) =
            unsafe { (OutStruct::array("hits", hits, hit_size, capacity)?, Out::required("count", count)?) };
        Ok(Self { out, capacity, count })
    }

    /// Gives all the hits that `search` finds, nearest first, if there is room for them.
    pub fn fill(self, mut search: impl FnMut(&mut dyn FnMut(Hit))) -> Result {
        let Self { out, capacity, count } = self;
        let (mut inline, mut spilled, mut found) = ([Hit::default(); INLINE_HITS], Vec::new(), 0);
        search(&mut |hit| {
            inline[found % INLINE_HITS] = hit;
            found += 1;
        });
        count.set(found);
        ensure!(found <= capacity, BufferTooSmall, "there are {found} hits, and room for {capacity}");
        if found > INLINE_HITS {
            try_reserve(&mut spilled, found)?;
            search(&mut |hit| spilled.push(hit));
        }
        let hits = inline.get_mut(..found).unwrap_or(&mut spilled);
        hits.sort_unstable_by(Hit::order);
        hits.iter().enumerate().for_each(|(i, hit)| out.set_at(i, raw_hit(hit)));
        Ok(())
    }
}
