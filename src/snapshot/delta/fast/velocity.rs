//! Each lane's velocity, and where that puts it next. The arithmetic is single-precision IEEE, so every platform agrees.

use super::prefix::{CALM, NO_HISTORY};
use crate::snapshot::delta::layout::{CodedGroup, GroupMasks, Layout, RingEntry};
use crate::snapshot::delta::stamp::Stamp;
use crate::snapshot::delta::trend::{MAX_MOVE, Trend};
use crate::snapshot::delta::vector::{GROUP_LANES, Vector};

/// Each byte of a `u64`, as a factor.
const EACH_BYTE: u64 = u64::MAX / 0xff;

impl Layout {
    /// Starts the trends afresh from a full state.
    #[inline(never)]
    pub(in crate::snapshot::delta) fn restart(&self, trends: &mut [Trend], record: &[RingEntry]) {
        for ((trend, masks), entry) in trends.iter_mut().zip(&self.masks).zip(record) {
            let (sizes, restless) = ([NO_HISTORY; GROUP_LANES], masks.used_bits & !masks.discrete_bits);
            *trend = Trend { values: entry.coded.values, sizes, restless, ..Trend::default() };
        }
    }

    /// Moves the trends on by the record after the `earlier` one.
    #[inline(always)]
    pub(in crate::snapshot::delta) fn advance<V: Vector>(
        &self,
        trends: &mut [Trend],
        earlier: &Stamp,
        record: &[RingEntry],
    ) {
        let (masks, record) = (&self.masks[..trends.len()], &record[..trends.len()]);
        let ticks = record[0].stamp.tick.wrapping_sub(earlier.tick);
        let per_tick = V::splat(if record[0].stamp.resting { 0.0 } else { 1.0 / (ticks as i32).max(1) as f32 });
        if self.has_switch::<V>(trends, record) {
            self.switch_trends(trends, record);
        }
        for ((trend, masks), RingEntry { coded, .. }) in trends.iter_mut().zip(masks).zip(record) {
            let is_as_before = || {
                V::from_ints(coded.values).differences(V::from_ints(trend.values)) == 0
                    && coded.sizes == [0; GROUP_LANES]
            };
            if !(trend.is_still && is_as_before()) {
                trend.advance(masks, coded, per_tick);
            }
        }
    }

    #[cold]
    fn switch_trends(&self, trends: &mut [Trend], record: &[RingEntry]) {
        let left_out = |_: &[Trend], lane: usize| record[lane / GROUP_LANES].coded.values[lane % GROUP_LANES];
        self.follow_switches(trends, |trend| &mut trend.values, left_out);
    }
}

/// A bit for each size that is zero.
#[inline(always)]
fn zero_bytes(sizes: [u8; GROUP_LANES]) -> u8 {
    // No size reaches 128, so each byte borrows its top bit unless it is zero. The product gathers those bits.
    let tops = (0x80 * EACH_BYTE - u64::from_le_bytes(sizes)) & (0x80 * EACH_BYTE);
    (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
}

impl Trend {
    #[inline(always)]
    fn advance<V: Vector>(&mut self, masks: &GroupMasks, coded: &CodedGroup, per_tick: V) {
        let zero = V::splat(0.0);
        let moved = V::from_ints(coded.values).sub_ints(V::from_ints(self.values)) & V::from_ints(masks.continuous);
        let velocity = moved.ints_to_floats() * per_tick;
        let change = velocity - V::from_floats(self.velocities);
        // A change of no more than one step a record is rounding, which averaging removes.
        let velocity = velocity - (change * V::splat(0.5)).without(per_tick.is_below(change.abs()));
        let steady = (moved.equals_ints(zero) | change.abs().equals_ints(zero)).bits() & zero_bytes(coded.sizes);
        self.restless = !(steady & self.steady | masks.discrete_bits) & masks.used_bits;
        self.is_still = self.restless == 0 && steady == u8::MAX && velocity.differences(zero) == 0;
        (self.values, self.velocities, self.sizes, self.steady) =
            (coded.values, velocity.floats(), coded.sizes, steady);
    }

    /// Rounds half away from zero.
    #[inline(always)]
    pub(super) fn predict<V: Vector>(&self, ticks: V) -> V {
        let moved = (V::from_floats(self.velocities) * ticks).max(V::splat(-MAX_MOVE)).min(V::splat(MAX_MOVE));
        V::from_ints(self.values).add_ints((moved + (moved & V::splat(-0.0) | V::splat(0.5))).truncate())
    }

    /// The lanes that are written, and their contexts.
    #[inline(always)]
    pub(super) fn lanes_to_code(&self, masks: &GroupMasks, is_calm: bool) -> (u32, [u8; GROUP_LANES]) {
        if is_calm {
            return (self.restless.into(), self.sizes);
        }
        // Each byte keeps its own bit of the mask, which the sum carries to its top.
        let own_bits = (u64::from(!self.restless) * EACH_BYTE) & 0x8040_2010_0804_0201;
        let calm = (((own_bits + 0x7f * EACH_BYTE) >> 7) & EACH_BYTE) * 0xff;
        (
            masks.used_bits.into(),
            (u64::from_le_bytes(self.sizes) & !calm | (u64::from(CALM) * EACH_BYTE) & calm).to_le_bytes(),
        )
    }
}
