//! Boxes along the axes, and what a query sweeps through them. Every rounding here errs towards meeting.

use glam::{DVec3, Vec3};

/// Covers the rounding of a radius, so that a graze is not culled.
pub const RADIUS_SLACK: f64 = 1.0 + 1e-6;
/// A few times the rounding of a single, and many times that of a double, as shares of the number.
const SINGLE_SLACK: f64 = 2.5e-7;
const DOUBLE_SLACK: f64 = 1e-12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub low: Vec3,
    pub high: Vec3,
}

impl Default for Aabb {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Aabb {
    pub const EMPTY: Self = Self { low: Vec3::INFINITY, high: Vec3::NEG_INFINITY };
    pub const EVERYWHERE: Self = Self { low: Vec3::NEG_INFINITY, high: Vec3::INFINITY };

    /// A box that holds these corners. It is everywhere if single precision cannot hold them.
    #[inline]
    pub fn around(low: DVec3, high: DVec3) -> Self {
        let slack = low.abs().max(high.abs()) * SINGLE_SLACK + f64::from(f32::MIN_POSITIVE);
        let (low, high) = ((low - slack).as_vec3(), (high + slack).as_vec3());
        if low.is_finite() && high.is_finite() { Self { low, high } } else { Self::EVERYWHERE }
    }

    pub fn is_empty(self) -> bool {
        self.low.x > self.high.x
    }

    /// A box that holds everything within `radius` of this one.
    pub fn grown(self, radius: f64) -> Self {
        if self.is_empty() || radius == 0.0 {
            return self;
        }
        let radius = radius * RADIUS_SLACK * RADIUS_SLACK;
        Self::around(self.low.as_dvec3() - radius, self.high.as_dvec3() + radius)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn contains(self, other: Self) -> bool {
        self.low.cmple(other.low).all() && self.high.cmpge(other.high).all()
    }

    pub fn touches(self, other: Self) -> bool {
        self.low.cmple(other.high).all() && self.high.cmpge(other.low).all()
    }

    /// The sum of its sides. Unlike an area or a volume, that also ranks the boxes of a flat world.
    #[inline]
    pub fn size(self) -> f32 {
        (self.high - self.low).element_sum()
    }

    /// How far from the origin any point of it is.
    pub fn farthest(self) -> f32 {
        if self.is_empty() { 0.0 } else { self.low.abs().max(self.high.abs()).as_dvec3().length() as f32 }
    }
}

/// A cube that moves along a line.
#[derive(Clone, Copy)]
pub struct Sweep {
    /// For each axis: where the cube's leading and trailing faces start, and the distance gone for each unit along it.
    pub axes: [SweepAxis; 3],
}

#[derive(Clone, Copy)]
pub struct SweepAxis {
    leading: f64,
    trailing: f64,
    per_unit: f64,
}

impl SweepAxis {
    pub fn is_backward(self) -> bool {
        self.per_unit < 0.0
    }

    /// Narrows a stretch of the line to where the cube is between two planes, which it meets in this order. A cube that
    /// slides along a plane gives a NaN, which narrows nothing.
    #[inline]
    pub fn clip(self, [first, last]: [f32; 2], [entry, exit]: [f64; 2]) -> [f64; 2] {
        let enters = (f64::from(first) - self.leading) * self.per_unit;
        let leaves = (f64::from(last) - self.trailing) * self.per_unit;
        [if enters > entry { enters } else { entry }, if leaves < exit { leaves } else { exit }]
    }
}

impl Sweep {
    /// The cube holds everything within `radius` of its centre. With no `direction`, it stays where it is.
    pub fn new(origin: DVec3, direction: DVec3, radius: f64) -> Self {
        let radius = radius * RADIUS_SLACK * RADIUS_SLACK + origin.abs().max_element() * DOUBLE_SLACK;
        let axis = |axis: usize| {
            let ahead = radius.copysign(direction[axis]);
            SweepAxis { leading: origin[axis] + ahead, trailing: origin[axis] - ahead, per_unit: 1.0 / direction[axis] }
        };
        Self { axes: [0, 1, 2].map(axis) }
    }

    /// Whether it meets a box within `distance`.
    pub fn meets(&self, bounds: Aabb, distance: f64) -> bool {
        let [entry, exit] = self.axes.iter().enumerate().fold([0.0, distance], |stretch, (index, axis)| {
            let (low, high) = (bounds.low[index], bounds.high[index]);
            axis.clip(if axis.is_backward() { [high, low] } else { [low, high] }, stretch)
        });
        entry <= exit
    }
}
