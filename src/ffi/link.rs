//! The Link exports.

use super::args::{self, Out, OutStruct};
use super::guard::guard;
use super::handle::Handle;
use crate::error::{Outcome, Result, in_range};
use crate::link::{Conditions, Link};
use libc::c_void;

/// One direction of a simulated network, for tests and demos. The same seed and calls give the same deliveries.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_link {
    pub id: u64,
}
handle!(nr_link, Link, Link);

/// The defaults are a perfect link. Chances are from 0 to 1, and delays are at most an hour.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_link_config {
    pub struct_size: u32,
    /// The most bytes in flight, with each datagram rounded up to a multiple of 128. Default 1 MiB, at most 1 GiB.
    pub queue_bytes: u32,
    /// Decides every random choice. Give each direction its own.
    pub seed: u64,
    /// The least one-way delay.
    pub delay_s: f64,
    /// Each datagram takes up to this much longer, evenly spread. It waits for those sent before it.
    pub jitter_s: f64,
    /// The share of datagrams that are lost.
    pub loss: f64,
    /// The mean number lost in a row. At 1 (the default) or less, each is lost independently.
    pub loss_burst: f64,
    /// The chance that a datagram arrives a second time, up to `jitter_s` later.
    pub duplicate: f64,
    /// The chance that a datagram is held back while later ones pass it.
    pub reorder: f64,
    /// How long it is held back. Default 0.1.
    pub reorder_delay_s: f64,
    /// Datagrams queue to leave at this rate. 0, the default, is no limit.
    pub bytes_per_second: f64,
    /// A longer datagram vanishes, as on a path with a small MTU. 0, the default, is no limit.
    pub max_datagram_bytes: u32,
    /// Added to each datagram's length at the bottleneck, up to 65,535. UDP over IPv4 has 28. Default 0.
    pub overhead_bytes: u32,
    /// The most bytes that wait at the bottleneck, which is `bytes_per_second` or a capacity trace. A datagram that
    /// does not fit is dropped, unless it is alone. At most 1 GiB. The default is 0, which leaves only `queue_bytes`.
    pub bottleneck_queue_bytes: u32,
    /// Must be 0.
    pub reserved: u32,
}
growable!(nr_link_config, 80);

impl Default for nr_link_config {
    fn default() -> Self {
        Self {
            struct_size: size_of::<Self>() as u32,
            queue_bytes: 1 << 20,
            seed: 0,
            delay_s: 0.0,
            jitter_s: 0.0,
            loss: 0.0,
            loss_burst: 1.0,
            duplicate: 0.0,
            reorder: 0.0,
            reorder_delay_s: 0.1,
            bytes_per_second: 0.0,
            max_datagram_bytes: 0,
            overhead_bytes: 0,
            bottleneck_queue_bytes: 0,
            reserved: 0,
        }
    }
}

impl nr_link_config {
    fn conditions(self) -> Result<Conditions> {
        in_range("reserved", self.reserved, 0, 0)?;
        Ok(Conditions {
            delay_s: self.delay_s,
            jitter_s: self.jitter_s,
            loss: self.loss,
            loss_burst: self.loss_burst,
            duplicate: self.duplicate,
            reorder: self.reorder,
            reorder_delay_s: self.reorder_delay_s,
            bytes_per_second: self.bytes_per_second,
            max_datagram_bytes: self.max_datagram_bytes as usize,
            overhead_bytes: self.overhead_bytes as usize,
            bottleneck_queue_bytes: self.bottleneck_queue_bytes as usize,
        })
    }
}

/// Counts of datagrams since the link was created.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_link_stats {
    pub struct_size: u32,
    /// Sent and not yet received, right now.
    pub in_flight: u32,
    pub sent: u64,
    /// Repeats included.
    pub delivered: u64,
    /// Dropped by `loss`, by the trace of delays or by `max_datagram_bytes`.
    pub lost: u64,
    pub duplicated: u64,
    /// Held back by `reorder`.
    pub reordered: u64,
    /// Dropped because a queue was full, or because a capacity trace would hold them for over an hour.
    pub overflowed: u64,
    pub bytes_sent: u64,
    pub bytes_delivered: u64,
}
growable!(nr_link_stats, 72);

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_link_config_init(config: *mut nr_link_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// Creates a link. A null `config` means the defaults. Sending and receiving never allocate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_link_create(config: *const nr_link_config, link: *mut nr_link) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (config, link) = unsafe { (args::config(config)?, Out::required("link", link)?) };
        link.set(nr_link::register(Link::new(config.conditions()?, config.seed, config.queue_bytes as usize)?)?);
        Ok(())
    })
}

/// Destroys a link, and the datagrams in flight.
#[unsafe(no_mangle)]
pub extern "C" fn nr_link_destroy(link: nr_link) -> i32 {
    guard(|| link.destroy())
}

/// Changes the conditions for datagrams sent from here on. `seed` and `queue_bytes` stay as they were created.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_link_configure(link: nr_link, config: *const nr_link_config) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| link.lock()?.set_conditions(unsafe { args::config(config) }?.conditions()?))
}

/// Plays a recorded link: a one-way delay for each `interval_s` of sending time, negative where a datagram is lost.
/// At `now` the recording is `offset_s` in, and it wraps at its end. Datagrams may overtake each other, as they did
/// when it was made, and the config's conditions apply on top. A `count` of 0 removes the recording; more than
/// 16,777,216 gives `NR_ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_link_set_trace(
    link: nr_link,
    now: f64,
    delays_s: *const f64,
    count: usize,
    interval_s: f64,
    offset_s: f64,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| link.lock()?.set_trace(now, unsafe { args::values("delays_s", delays_s, count) }?, interval_s, offset_s))
}

/// Plays a recorded bottleneck: its rate in each `interval_s`, which is 0 for an outage or from 1 to 1e15. Datagrams
/// that are sent from here on queue to leave at those rates, and no faster than the config's `bytes_per_second`. At
/// `now` the recording is `offset_s` in, and it wraps at its end. A datagram that would wait for over an hour is
/// dropped. A `count` of 0 removes the recording; more than 16,777,216 gives `NR_ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_link_set_capacity_trace(
    link: nr_link,
    now: f64,
    bytes_per_second: *const f64,
    count: usize,
    interval_s: f64,
    offset_s: f64,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let rows = unsafe { args::values("bytes_per_second", bytes_per_second, count) }?;
        link.lock()?.set_capacity(now, rows, interval_s, offset_s)
    })
}

/// Sends a datagram. As on a real network, one that is lost or meets a full queue still gives `NR_OK`. One larger
/// than the whole queue gives `NR_ERROR_LIMIT`. `now` must not be before that of an earlier send.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_link_send(link: nr_link, now: f64, bytes: *const c_void, length: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| link.lock()?.send(now, unsafe { args::bytes("bytes", bytes, length) }?))
}

/// Takes the next datagram that has arrived by `now`, or gives `NR_EMPTY` and a `length` of 0. `arrived_s`, which
/// may be null, gets the time at which it did. `now` must not be before that of an earlier receive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_link_receive(
    link: nr_link,
    now: f64,
    buffer: *mut c_void,
    capacity: usize,
    length: *mut usize,
    arrived_s: *mut f64,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (buffer, length, arrived_s) = unsafe {
            (args::bytes_mut("buffer", buffer, capacity)?, Out::required("length", length)?, Out::optional(arrived_s))
        };
        let mut link = link.lock()?;
        length.set(link.waiting(now)?.unwrap_or(0));
        let Some(time) = link.receive(now, buffer)? else { return Ok(Outcome::Empty) };
        arrived_s.set(time);
        Ok(Outcome::Done)
    })
}

/// Gives the link's counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_link_get_stats(link: nr_link, stats: *mut nr_link_stats, stats_size: usize) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let stats = unsafe { OutStruct::required("stats", stats, stats_size) }?;
        let link = link.lock()?;
        let counts = link.counts();
        stats.set(nr_link_stats {
            struct_size: 0,
            in_flight: link.in_flight() as u32,
            sent: counts.sent,
            delivered: counts.delivered,
            lost: counts.lost,
            duplicated: counts.duplicated,
            reordered: counts.reordered,
            overflowed: counts.overflowed,
            bytes_sent: counts.bytes_sent,
            bytes_delivered: counts.bytes_delivered,
        });
        Ok(())
    })
}
