//! The History exports.

pub mod hits;

use super::args::{self, Out, OutArray, OutStruct};
use super::guard::{done_if, guard};
use super::handle::Handle;
use super::schema::nr_schema;
use crate::error::Result;
use crate::rewind::history::query::{Filter, Query, Search};
use crate::rewind::history::{History, HistoryConfig};
use crate::rewind::placement::PlacementConfig;
use glam::DVec3;
use hits::{HitList, check_moment, nr_hit, nr_hit_filter, nr_ray, nr_shape};
use libc::{c_char, c_void};

/// A bounded past of the entities of one schema, for judging a shot in the world as its shooter saw it. A moment is
/// in ticks, with a fraction; one outside what is kept stands for the oldest or the newest that is. The calls that
/// only read may overlap each other. See docs/lag-compensation.md.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_history {
    pub id: u64,
}
handle!(nr_history, History, History);

/// The settings of a history.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_history_config {
    pub struct_size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The field that shapes are fixed to: a scalar, or a vector of 2 or 3. Null, the default, means the one named
    /// "position" in any letter case, if it is of such a kind. With none, or with "", the history holds only states.
    pub position_field: *const c_char,
    /// The field that shapes turn with: a quaternion or an angle. Null, the default, means the one named "rotation"
    /// in any letter case. With no such field, or with "", shapes do not turn. If a field of that name cannot serve,
    /// shapes that would have to turn are refused until this is set.
    pub rotation_field: *const c_char,
    /// The axis that an angle turns about, by the right-hand rule. In 3D it must be set. In 2D, zero means z.
    pub rotation_axis: [f64; 3],
    /// Ticks a second, 1 to 1,000. Default 60.
    pub tick_rate: f64,
    /// How far back from the last recorded tick the past is kept, 0.001 to 60. Default 1.
    pub duration_s: f64,
}
growable!(nr_history_config, 48 + 2 * size_of::<usize>());

impl Default for nr_history_config {
    fn default() -> Self {
        let config = HistoryConfig::default();
        Self {
            struct_size: size_of::<Self>() as u32,
            reserved: 0,
            position_field: std::ptr::null(),
            rotation_field: std::ptr::null(),
            rotation_axis: [0.0; 3],
            tick_rate: config.tick_rate,
            duration_s: config.duration_s,
        }
    }
}

/// What a history holds.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_history_stats {
    pub struct_size: u32,
    /// Entities that are alive, or were within the duration. At most 4,194,304.
    pub entities: u32,
    /// States held. An entity at rest has one.
    pub records: u64,
    /// The oldest tick that can be asked for, and the last that was recorded. Both are 0 before the first record.
    pub oldest_tick: i64,
    pub newest_tick: i64,
}
growable!(nr_history_stats, 32);

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_config_init(config: *mut nr_history_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// Creates an empty history. `config` may be null. Gives `NR_ERROR_NOT_FOUND` if it names a field that the schema
/// lacks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_create(
    schema: nr_schema,
    config: *const nr_history_config,
    history: *mut nr_history,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (config, history) = unsafe { (args::config(config)?, Out::required("history", history)?) };
        crate::error::in_range("reserved", config.reserved, 0, 0)?;
        // SAFETY: the caller's contract.
        let placement = unsafe {
            PlacementConfig {
                position_field: args::optional_text("position_field", config.position_field)?,
                rotation_field: args::optional_text("rotation_field", config.rotation_field)?,
                rotation_axis: DVec3::from_array(config.rotation_axis),
                is_replicated: false,
            }
        };
        let config = HistoryConfig {
            tick_rate: config.tick_rate,
            duration_s: config.duration_s,
            placement,
            skips_children: false,
        };
        history.set(nr_history::register(History::new(schema.retain()?, config)?)?);
        Ok(())
    })
}

/// Destroys a history.
#[unsafe(no_mangle)]
pub extern "C" fn nr_history_destroy(history: nr_history) -> i32 {
    guard(|| history.destroy())
}

/// Sets the shapes (at most 64) of every entity that has none of its own, for the past too. Gives
/// `NR_ERROR_INVALID_STATE` if the history has no position field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_set_default_shapes(
    history: nr_history,
    shapes: *const nr_shape,
    shape_count: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { hits::with_shapes(shapes, shape_count, |shapes| history.lock()?.set_default_shapes(shapes)) })
}

/// Gives one entity its own shapes (at most 64), from `tick` until they are set again or it despawns. Earlier moments
/// keep the earlier shapes. With none, it cannot be hit. It may be called just ahead of the entity's first record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_set_shapes(
    history: nr_history,
    tick: i64,
    id: u32,
    shapes: *const nr_shape,
    shape_count: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { hits::with_shapes(shapes, shape_count, |shapes| history.lock()?.set_shapes(tick, id, shapes)) })
}

/// Records `count` entities at `tick`, which may not go backward. Record what clients draw from: the quantized
/// states, at each tick that is sent, and call it then even with a `count` of 0. An id that is not alive spawns. An
/// entity that is left out keeps its state, and one whose state is unchanged takes no memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_record(
    history: nr_history,
    tick: i64,
    ids: *const u32,
    states: *const c_void,
    stride: usize,
    count: usize,
) -> i32 {
    guard(|| {
        let mut history = history.lock()?;
        let size = history.schema().size();
        // SAFETY: the caller's contract.
        let (ids, states) =
            unsafe { (args::values("ids", ids, count)?, args::batch("states", states, stride, count, size)?) };
        for (id, state) in ids.clone().zip(states.clone()) {
            history.schema().check("state", state).map_err(|error| error.within(format_args!("entity {id}")))?;
        }
        history.prepare(tick, ids.clone())?;
        history.advance(tick)?;
        ids.zip(states).try_for_each(|(id, state)| history.record(tick, id, state, false).map(drop))
    })
}

/// Records one entity that has jumped to `state`. It keeps its earlier state until `tick`, so nothing is hit along
/// the way. It may also be in that tick's `nr_history_record`, before or after this call. The tick need not be one
/// that is recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_teleport(
    history: nr_history,
    tick: i64,
    id: u32,
    state: *const c_void,
    state_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let state = unsafe { args::bytes("state", state, state_size) }?;
        let mut history = history.lock()?;
        history.schema().check("state", state)?;
        history.record(tick, id, state, true).map(drop)
    })
}

/// Ends an entity at `tick`. It can still be hit at earlier moments, and its id can be used again from `tick` on.
/// Gives `NR_ERROR_NOT_FOUND` if it is not alive.
#[unsafe(no_mangle)]
pub extern "C" fn nr_history_despawn(history: nr_history, tick: i64, id: u32) -> i32 {
    guard(|| history.lock()?.despawn(tick, id))
}

/// Writes the fields of an entity at a moment, on the curve that an interpolator draws between the recorded ticks.
/// Gives `NR_EMPTY` if it did not exist then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_sample(
    history: nr_history,
    moment: f64,
    id: u32,
    state: *mut c_void,
    state_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let state = unsafe { args::bytes_mut("state", state, state_size) }?;
        let history = history.share()?;
        history.schema().check_size("state", state_size)?;
        Ok(done_if(history.state_at(id, check_moment(moment)?, state)))
    })
}

/// Gives every entity that existed at a moment, for a game that tests hits with its own physics. `ids` may be null.
/// `count` gets their number, also with `NR_ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_sample_all(
    history: nr_history,
    moment: f64,
    ids: *mut u32,
    states: *mut c_void,
    stride: usize,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    guard(|| {
        let (history, moment) = (history.share()?, check_moment(moment)?);
        let size = history.schema().size();
        // SAFETY: the caller's contract.
        let (ids, states, count) = unsafe {
            let states = args::batch_mut("states", states, stride, capacity, size)?;
            (OutArray::optional(ids, capacity), states, Out::required("count", count)?)
        };
        let found = history.ids_at(moment).count();
        count.set(found);
        ensure!(found <= capacity, BufferTooSmall, "there are {found} entities, and room for {capacity}");
        for (i, (id, state)) in history.ids_at(moment).zip(states).enumerate() {
            history.state_at(id, moment, state);
            ids.set(i, &[id]);
        }
        Ok(())
    })
}

/// Gives the first shape that a ray meets at a moment, or `NR_EMPTY`. `filter` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_raycast(
    history: nr_history,
    moment: f64,
    ray: *const nr_ray,
    filter: *const nr_hit_filter,
    hit: *mut nr_hit,
    hit_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (query, filter, hit) =
            unsafe { (hits::ray_query(ray)?, hits::hit_filter(filter)?, OutStruct::required("hit", hit, hit_size)?) };
        let (history, moment) = (history.share()?, check_moment(moment)?);
        let search = Search::new(query, filter);
        Ok(hits::give_nearest(&hit, &search, |found| history.each_hit(moment, &search, found)))
    })
}

fn all_hits(history: nr_history, moment: f64, query: Query, filter: Filter, hits: HitList) -> Result {
    let (history, moment) = (history.share()?, check_moment(moment)?);
    hits.fill(|found| history.each_hit(moment, &Search::new(query, filter), found))
}

/// Gives every shape that a ray meets at a moment, nearest first. `filter` may be null. `count` gets their number,
/// also with `NR_ERROR_BUFFER_TOO_SMALL`. Sorting more than 128 allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_raycast_all(
    history: nr_history,
    moment: f64,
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
        all_hits(history, moment, hits::ray_query(ray)?, hits::hit_filter(filter)?, hits)
    })
}

/// As `nr_history_raycast_all`, for every shape that overlaps `shape`, which is in the world. Its `layers` are not
/// used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_overlap(
    history: nr_history,
    moment: f64,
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
        all_hits(history, moment, hits::overlap_query(shape)?, hits::hit_filter(filter)?, hits)
    })
}

/// Gives what the history holds.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_history_get_stats(
    history: nr_history,
    stats: *mut nr_history_stats,
    stats_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let out = unsafe { OutStruct::required("stats", stats, stats_size) }?;
        let stats = history.share()?.stats();
        out.set(nr_history_stats {
            struct_size: 0,
            entities: stats.entities as u32,
            records: stats.records as u64,
            oldest_tick: stats.oldest_tick,
            newest_tick: stats.newest_tick,
        });
        Ok(())
    })
}
