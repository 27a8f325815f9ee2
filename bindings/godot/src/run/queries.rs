//! Lag-compensated queries, in the world as a node's peer saw it.

use super::server::is_connected;
use super::{Entity, Run};
use crate::declare::{is_alike, shape_at, transform_of};
use crate::error::Result;
use crate::ffi::c;
use crate::script::{ByName, doubles, point_of, vector_of};
use godot::builtin::math::ApproxEq;
use godot::prelude::*;

impl Run {
    /// Gives a node its own hit shapes, if it is of another size than its scene.
    pub(super) fn fit_shapes(&self, server: c::Server, entity: &Entity) -> Result {
        let nodes = entity.kind.shapes.iter().map(|path| entity.root.get_node_or_null(path));
        let Some(nodes) = nodes.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let shapes = nodes.iter().map(|node| shape_at(&entity.root, node)).collect::<Result<Vec<_>>>()?;
        if !shapes.iter().zip(&entity.kind.usual_shapes).all(|(own, usual)| is_alike(own, usual)) {
            c::server_set_shapes(server, entity.id.get(), &shapes)?;
        }
        Ok(())
    }

    /// The library knows a node by its `position` alone. That still serves a game whose nodes all have one such parent,
    /// so this only warns.
    pub(super) fn check_origin(&self, entity: &Entity) {
        let kind = &entity.kind;
        let is_located = !kind.shapes.is_empty() || (self.has_views.get() && kind.pose.position.is_some());
        if !is_located || self.has_warned_of_origin.get() || !entity.is_present() {
            return;
        }
        if !transform_of(&entity.root, "global_transform").approx_eq(&transform_of(&entity.root, "transform")) {
            self.has_warned_of_origin.set(true);
            let name = entity.root.get_name();
            godot_warn!(
                "Netreckon: {name}'s parent is not at the origin, and shots and views take its position for its place in the world"
            );
        }
    }

    pub fn cast_ray(&self, entity: &Entity, from: &Variant, to: &Variant, exclude: &AnyArray) -> Result<VarDictionary> {
        let (server, origin) = (self.server()?, point(from)?);
        let way = point(to)? - origin;
        if way == Vector3::ZERO {
            return Ok(VarDictionary::new());
        }
        let mut ray = c::Ray::default();
        (ray.origin, ray.direction, ray.max_distance) = (doubles(origin), doubles(way), way.length().into());
        let (viewer, filter) = (self.viewer(server, entity), others_than(entity));
        let hits = hits(|hits, count| c::server_raycast_all(server, viewer, &ray, &filter, hits, count))?;
        let is_excluded = |hit: &VarDictionary| exclude.iter_shared().any(|node| node == hit.at("collider"));
        Ok(hits.iter().filter_map(|hit| self.describe(hit)).find(|hit| !is_excluded(hit)).unwrap_or_default())
    }

    pub fn overlap(&self, entity: &Entity, center: &Variant, radius: f64) -> Result<Array<VarDictionary>> {
        let (server, mut sphere) = (self.server()?, c::Shape::default());
        (sphere.kind, sphere.center, sphere.radius) = (c::SHAPE_SPHERE, doubles(point(center)?), radius);
        let (viewer, filter) = (self.viewer(server, entity), others_than(entity));
        let hits = hits(|hits, count| c::server_overlap(server, viewer, &sphere, &filter, hits, count))?;
        Ok(hits.iter().filter_map(|hit| self.describe(hit)).collect())
    }

    pub fn seen(&self, entity: &Entity, path: &str) -> Result<Variant> {
        let server = self.server()?;
        let Some(member) = entity.kind.members.iter().position(|member| member.field.name == path) else {
            bail!(ERR_DOES_NOT_EXIST, "'{path}' is not among its properties")
        };
        let (viewer, mut state) = (self.viewer(server, entity), vec![0; entity.kind.size]);
        let can_be_seen = viewer != c::NO_CLIENT && entity.kind.members[member].is_sent;
        if can_be_seen && c::server_get_rewound_state(server, viewer, entity.id.get(), &mut state)? == c::OK {
            return Ok(entity.kind.members[member].field.decode(&state, self));
        }
        // It has only just spawned, or nobody is looking.
        Ok(entity.get(member))
    }

    fn viewer(&self, server: c::Server, entity: &Entity) -> u32 {
        let owner = entity.owner.get();
        if owner != c::NO_CLIENT && is_connected(server, owner) { owner } else { c::NO_CLIENT }
    }

    /// A node that has gone or jumped since it was seen has begun another life, and is not hit.
    fn describe(&self, hit: &c::Hit) -> Option<VarDictionary> {
        let entity = self.entities.get(hit.entity).filter(|entity| entity.is_present())?;
        let shape = entity.root.get_node_or_null(&entity.kind.shapes[hit.shape as usize])?;
        if hit.has_teleported != 0 || entity.has_teleported.get() || shape.read("disabled") {
            return None;
        }
        let vector =
            |parts: [f64; 3]| vector_of(Vector3::from_array(parts.map(|part| part as f32)), entity.kind.pose.is_flat);
        Some(vdict! {
            "collider" => &entity.root,
            "shape" => &shape,
            "position" => &vector(hit.point),
            "normal" => &vector(hit.normal),
            "distance" => hit.distance,
        })
    }
}

fn point(value: &Variant) -> Result<Vector3> {
    point_of(value).ok_or_else(|| {
        error!(
            ERR_INVALID_PARAMETER,
            "a point must be a Vector2 or a Vector3, and is {}",
            crate::script::described(value)
        )
    })
}

fn others_than(entity: &Entity) -> c::HitFilter {
    let mut filter = c::HitFilter::default();
    (filter.ignore, filter.ignored_entity) = (1, entity.id.get());
    filter
}

fn hits(query: impl Fn(&mut [c::Hit], &mut usize) -> Result<i32>) -> Result<Vec<c::Hit>> {
    let (mut hits, mut count) = (vec![c::Hit::default(); 16], 0);
    match query(&mut hits, &mut count) {
        Err(_) if count > hits.len() => {
            hits.resize(count, c::Hit::default());
            query(&mut hits, &mut count)?
        }
        status => status?,
    };
    hits.truncate(count);
    Ok(hits)
}
