//! A server's lag compensation.

use super::nr_server;
use crate::error::Result;
use crate::ffi::args::{self, OutStruct};
use crate::ffi::guard::{done_if, guard};
use crate::ffi::handle::Handle;
use crate::ffi::history::hits::{self, HitList, nr_hit, nr_hit_filter, nr_ray, nr_shape};
use crate::rewind::history::query::{Filter, Query, Search};
use libc::c_void;

/// Gives the first shape that a ray meets, or `NR_EMPTY`, in the world as `client` saw it when it made the input or the
/// shot that was last taken. For `NR_NO_CLIENT`, entities are where the last snapshot had them. One that has despawned
/// since can be hit, unless another has taken its id. `filter` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_raycast(
    server: nr_server,
    client: u32,
    ray: *const nr_ray,
    filter: *const nr_hit_filter,
    hit: *mut nr_hit,
    hit_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (query, filter, hit) =
            unsafe { (hits::ray_query(ray)?, hits::hit_filter(filter)?, OutStruct::required("hit", hit, hit_size)?) };
        let search = Search::new(query, filter);
        server.lock()?.with_hits(client, &search, |each_hit| hits::give_nearest(&hit, &search, each_hit))
    })
}

fn all_hits(server: nr_server, client: u32, query: Query, filter: Filter, hits: HitList) -> Result {
    server.lock()?.with_hits(client, &Search::new(query, filter), |each_hit| hits.fill(each_hit))?
}

/// As `nr_server_raycast`, for every shape that the ray meets, nearest first. `count` gets their number, also with
/// `NR_ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_raycast_all(
    server: nr_server,
    client: u32,
    ray: *const nr_ray,
    filter: *const nr_hit_filter,
    hits: *mut nr_hit,
    hit_size: usize,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe {
        let hits = HitList::new(hits, hit_size, capacity, count)?;
        all_hits(server, client, hits::ray_query(ray)?, hits::hit_filter(filter)?, hits)
    })
}

/// As `nr_server_raycast_all`, for every shape that overlaps `shape`, which is in the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_overlap(
    server: nr_server,
    client: u32,
    shape: *const nr_shape,
    filter: *const nr_hit_filter,
    hits: *mut nr_hit,
    hit_size: usize,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe {
        let hits = HitList::new(hits, hit_size, capacity, count)?;
        all_hits(server, client, hits::overlap_query(shape)?, hits::hit_filter(filter)?, hits)
    })
}

/// Writes an entity's fields as `client` saw them. For the shooter's own entity, that is the place to shoot from. For
/// others, it serves a game that tests hits with its own physics. Like a ray, it finds an entity that has despawned since
/// the moment that it was drawn at.
///
/// Gives `NR_EMPTY` if the entity was not there then, or has never existed. Gives `NR_ERROR_INVALID_STATE` if its type
/// has neither shapes nor `keep_history`, unless the client owns and predicts it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_get_rewound_state(
    server: nr_server,
    client: u32,
    id: u32,
    state: *mut c_void,
    state_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let state = unsafe { args::bytes_mut("state", state, state_size) }?;
        server.lock()?.sighting(client, id, Some(state)).map(|sighting| done_if(sighting.is_some()))
    })
}

/// When a client saw an entity, and what has become of the entity since.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_rewind_info {
    pub struct_size: u32,
    /// 1 if it has been teleported since, as at a respawn.
    pub has_teleported: u32,
    /// 1 if it has despawned since.
    pub has_despawned: u32,
    /// Its type, which says what struct its rewound state is.
    pub entity_type: u32,
    /// The moment that it was drawn at, in server ticks.
    pub moment: f64,
}
growable!(nr_rewind_info, 24);

/// Says when `client` saw an entity, and what has become of it since. Its statuses are those of
/// `nr_server_get_rewound_state`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_get_rewind_info(
    server: nr_server,
    client: u32,
    id: u32,
    info: *mut nr_rewind_info,
    info_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let out = unsafe { OutStruct::required("info", info, info_size) }?;
        let sighting = server.lock()?.sighting(client, id, None)?.inspect(|seen| {
            let (has_teleported, has_despawned) = (seen.has_teleported.into(), seen.has_despawned.into());
            let entity_type = seen.entity_type as u32;
            out.set(nr_rewind_info { struct_size: 0, has_teleported, has_despawned, entity_type, moment: seen.moment });
        });
        Ok(done_if(sighting.is_some()))
    })
}

/// Gives one entity its own shapes (at most 64), as when it crouches. A client's shots meet them once it draws the
/// entity as of this tick. With none, it cannot be hit.
/// Gives `NR_ERROR_INVALID_STATE` if its type has neither shapes nor `keep_history`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_set_shapes(
    server: nr_server,
    id: u32,
    shapes: *const nr_shape,
    shape_count: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { hits::with_shapes(shapes, shape_count, |shapes| server.lock()?.set_shapes(id, shapes)) })
}
