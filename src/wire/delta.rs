//! Coding an entity's lanes against what both ends know of it: its last acknowledged state, and how that was moving.

use super::range::{RangeDecoder, RangeEncoder};
use super::residual::{self, COST_PARTS, NO_HISTORY};
use super::state::{read_lane, write_lane};
use crate::error::Result;
use crate::schema::{Lane, UnitLanes};

/// Velocities are in steps a tick, with this many binary places.
const VELOCITY_PLACES: u32 = 12;
/// Records in a row that a lane must follow its velocity in, to reach the second level of calm.
const LONG_CALM: u8 = 6;

/// What both ends know of one lane.
#[derive(Clone, Copy, Default)]
pub struct Trend {
    velocity: i64,
    value: i32,
    context: u8,
    calm: u8,
}

/// One entity's lanes, as a receiver may see them.
#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub lanes: &'a [Lane],
    pub units: &'a [UnitLanes],
}

impl Layout<'_> {
    /// If lane `index` names the component that a quaternion or direction leaves out, and has changed, restates
    /// `values` to match. Without this, every quarter turn would look like a jump.
    #[cold]
    fn follow_switch(&self, index: usize, value: i32, values: &mut [i32]) {
        if let Some(unit) = self.units.iter().find(|unit| unit.first == index) {
            unit.rebase(&mut values[index..], value);
        }
    }
}

/// Starts the trends afresh from a full state.
pub fn restart(trends: &mut [Trend], layout: Layout, values: &[[u8; 4]]) {
    for ((trend, lane), &value) in trends.iter_mut().zip(layout.lanes).zip(values) {
        let context = if lane.continuous { NO_HISTORY } else { residual::context(0, 1) };
        *trend = Trend { velocity: 0, value: i32::from_ne_bytes(value), context, calm: 0 };
    }
}

/// Moves the trends on by an acknowledged record, `ticks` after the one before, with the sizes of its residuals.
#[inline]
pub fn advance(trends: &mut [Trend], layout: Layout, values: &[[u8; 4]], sizes: &[u8], ticks: u32, resting: bool) {
    for unit in layout.units.iter().take_while(|unit| unit.first < values.len()) {
        let left_out = i32::from_ne_bytes(values[unit.first]);
        if trends[unit.first].value != left_out {
            restate(&mut trends[unit.first..][..unit.components], unit, left_out);
        }
    }
    let per_tick = if resting { 0 } else { (1i64 << (VELOCITY_PLACES + 16)) / i64::from(ticks.max(1)) };
    // A change of velocity below one step a record is rounding, which averaging removes.
    let noise = (per_tick >> 16) as u64;
    for (((trend, lane), &value), &size) in trends.iter_mut().zip(layout.lanes).zip(values).zip(sizes) {
        let value = i32::from_ne_bytes(value);
        let moved = if lane.continuous { value.wrapping_sub(trend.value) } else { 0 };
        let velocity = (i64::from(moved) * per_tick) >> 16;
        let change = velocity - trend.velocity;
        trend.velocity = if change.unsigned_abs() <= noise { velocity - change / 2 } else { velocity };
        trend.calm = if moved == 0 || change == 0 { (trend.calm + 1).min(LONG_CALM) } else { 0 };
        trend.context = residual::context(size, u8::from(trend.calm > 0) + u8::from(trend.calm == LONG_CALM));
        trend.value = value;
    }
}

#[cold]
fn restate(trends: &mut [Trend], unit: &UnitLanes, left_out: i32) {
    let mut values = [0; 4];
    values.iter_mut().zip(&*trends).for_each(|(value, trend)| *value = trend.value);
    unit.rebase(&mut values, left_out);
    trends.iter_mut().zip(values).for_each(|(trend, value)| trend.value = value);
}

/// Where the trends put each lane `ticks` later, within its bounds. `ticks` is at most 2^16.
#[inline]
pub fn predict(trends: &[Trend], lanes: &[Lane], ticks: u32, values: &mut [i32]) {
    for ((value, trend), lane) in values.iter_mut().zip(trends).zip(lanes) {
        let moved = (trend.velocity * i64::from(ticks) + (1 << (VELOCITY_PLACES - 1))) >> VELOCITY_PLACES;
        *value = trend.value.wrapping_add(moved as i32).max(lane.min).min(lane.max);
    }
}

/// What coding one record gives, lane by lane.
pub struct Coded<'a> {
    pub sizes: &'a mut [u8],
    /// In `COST_PARTS` of a bit.
    pub costs: &'a mut [u16],
}

/// Writes `values` against `predicted`, which it may change.
#[inline]
pub fn write(
    encoder: &mut RangeEncoder,
    layout: Layout,
    trends: &[Trend],
    predicted: &mut [i32],
    values: &[i32],
    coded: Coded,
) {
    let count = layout.lanes.len();
    let (trends, predicted, values) = (&trends[..count], &mut predicted[..count], &values[..count]);
    let (sizes, costs) = (&mut coded.sizes[..count], &mut coded.costs[..count]);
    for i in 0..count {
        let miss = values[i].wrapping_sub(predicted[i]);
        (sizes[i], costs[i]) = residual::write(encoder, trends[i].context, miss);
        if !layout.lanes[i].continuous && miss != 0 {
            layout.follow_switch(i, values[i], predicted);
        }
    }
}

/// Turns predicted `values` into the ones that were written. They may lie outside their lanes' bounds.
#[inline]
pub fn read(decoder: &mut RangeDecoder, layout: Layout, trends: &[Trend], values: &mut [i32], coded: Coded) {
    let count = layout.lanes.len();
    let (trends, values) = (&trends[..count], &mut values[..count]);
    let (sizes, costs) = (&mut coded.sizes[..count], &mut coded.costs[..count]);
    for i in 0..count {
        let miss;
        (miss, sizes[i], costs[i]) = residual::read(decoder, trends[i].context);
        let value = values[i].wrapping_add(miss);
        if !layout.lanes[i].continuous && miss != 0 {
            layout.follow_switch(i, value, values);
        }
        values[i] = value;
    }
}

/// Writes `values` with no reference to earlier ones.
pub fn write_full(encoder: &mut RangeEncoder, lanes: &[Lane], values: &[i32], costs: &mut [u16]) {
    for ((lane, &value), cost) in lanes.iter().zip(values).zip(costs) {
        let start = encoder.position();
        write_lane(encoder, lane, value);
        *cost = ((encoder.position() - start) as u64 * COST_PARTS) as u16;
    }
}

pub fn read_full(decoder: &mut RangeDecoder, lanes: &[Lane], values: &mut [i32], costs: &mut [u16]) -> Result {
    for ((lane, value), cost) in lanes.iter().zip(values).zip(costs) {
        let start = decoder.position();
        *value = read_lane(decoder, lane)?;
        *cost = ((decoder.position() - start) as u64 * COST_PARTS) as u16;
    }
    Ok(())
}
