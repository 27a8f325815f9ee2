//! Moving a baseline's filters on by a record that has arrived.

use super::filter::{Filter, Reach};
use crate::snapshot::delta::layout::{Layout, RingEntry};
use crate::snapshot::delta::stamp::Stamp;
use crate::snapshot::delta::trend::Trend;
use crate::snapshot::delta::vector::{GROUP_LANES, Vector};

/// Records that are further apart count as this many ticks apart.
const MAX_SPAN: u32 = 1024;

/// What the compact coder adds to a baseline.
#[derive(Default)]
pub struct Filters {
    pub(in crate::snapshot) groups: Vec<Filter>,
    /// The ticks that they count their time in, and the inverse of that. Both are zero while the motion is not known.
    span: u32,
    inverse_span: f32,
}

impl Filters {
    pub fn reserve(&mut self, groups: usize) {
        self.groups.reserve_exact(groups.saturating_sub(self.groups.len()));
    }

    /// How far ahead a record is that is to be predicted over this many ticks.
    #[inline(always)]
    pub(super) fn reach(&self, ticks: u32) -> Reach {
        Reach::new(ticks as i32 as f32 * self.inverse_span)
    }

    #[inline(always)]
    fn set_span(&mut self, ticks: u32) {
        self.span = ticks.clamp(1, MAX_SPAN);
        self.inverse_span = 1.0 / self.span as f32;
    }

    /// Starts afresh from a record whose entity is resting, or whose motion is not known yet.
    #[inline(never)]
    pub fn restart(&mut self, layout: &Layout, trends: &mut [Trend], record: &[RingEntry]) {
        let resting = record[0].stamp.resting;
        self.groups.clear();
        self.reserve(trends.len());
        self.groups.extend(trends.iter_mut().zip(&layout.masks).zip(record).map(|((trend, masks), entry)| {
            Filter::still(trend, entry.coded.values, if resting { [0; GROUP_LANES] } else { masks.continuous })
        }));
        (self.span, self.inverse_span) = (0, 0.0);
        if resting {
            self.set_span(layout.cadence.interval);
        }
    }

    /// Takes in the record after the `earlier` one.
    #[inline(always)]
    pub fn advance<V: Vector>(&mut self, layout: &Layout, trends: &mut [Trend], earlier: &Stamp, record: &[RingEntry]) {
        let ticks = record[0].stamp.tick.wrapping_sub(earlier.tick);
        if record[0].stamp.resting {
            return self.restart(layout, trends, record);
        }
        if layout.has_switch::<V>(trends, record) {
            self.switch(layout, trends, record);
        }
        if self.span == 0 {
            return self.start(layout, trends, record, ticks);
        }
        // The length of a rest says nothing of the motion after it.
        if ticks != self.span && !earlier.resting {
            let inverse = self.inverse_span;
            self.set_span(ticks);
            self.groups.iter_mut().for_each(|filter| filter.stretch::<V>(self.span as f32 * inverse));
        }
        for (((filter, trend), masks), entry) in self.groups.iter_mut().zip(trends).zip(&layout.masks).zip(record) {
            let values = V::from_ints(entry.coded.values);
            if trend.restless != 0 || values.differences(V::from_ints(trend.values)) != 0 {
                filter.advance(trend, values, V::from_ints(masks.continuous));
            }
        }
    }

    /// Takes in the first record after one whose motion was not known.
    #[inline(never)]
    fn start(&mut self, layout: &Layout, trends: &mut [Trend], record: &[RingEntry], ticks: u32) {
        for (((filter, trend), masks), entry) in self.groups.iter_mut().zip(trends).zip(&layout.masks).zip(record) {
            *filter = Filter::started(trend, entry.coded.values, masks.continuous);
        }
        self.set_span(ticks);
    }

    /// Where a quaternion or direction now leaves out another component, restates the motion of its other lanes to match.
    #[cold]
    fn switch(&mut self, layout: &Layout, trends: &mut [Trend], record: &[RingEntry]) {
        let place = |lane: usize| (lane / GROUP_LANES, lane % GROUP_LANES);
        for unit in &layout.units {
            let (group, lane) = place(unit.first);
            let (before, now) = (trends[group].values[lane], record[group].coded.values[lane]);
            if before == now {
                continue;
            }
            let others = (unit.first + 1..unit.first + unit.components).map(place);
            let (mut moments, mut gain, mut surprise) = ([[0.0; 3]; 3], 0.0, 0.0);
            for (component, (group, lane)) in others.clone().enumerate() {
                let filter = &self.groups[group];
                let path = filter.path(&trends[group], lane);
                moments.iter_mut().zip(path).for_each(|(moment, steps)| moment[component] = steps);
                (gain, surprise) = (filter.gains[lane].max(gain), filter.surprises[lane].max(surprise));
            }
            let moments = moments.map(|steps| unit.restate(steps, before, now));
            for (component, (group, lane)) in others.enumerate() {
                let path = moments.map(|moment| moment[component]);
                self.groups[group].set_path(&mut trends[group], lane, path, gain, surprise);
            }
        }
    }
}
