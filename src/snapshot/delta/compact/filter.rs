//! How one group of an entity's lanes is moving, and where that puts them next.
//!
//! Each lane has an alpha-beta-gamma filter, which estimates its position between steps, its velocity and its
//! acceleration. One gain sets all three weights. It rises when a lane is further off than rounding can explain, so that
//! the filter follows a collision at once, and falls while it is not, so that rounding is averaged away.
//!
//! A lane that is far further off than it has been has met a kink: a bounce, a wrap, or a new exponent of an exact float.
//! The filter would ring after that. So it takes that move as its velocity, and the next too, since the kink came part
//! of the way through the first. Between the two its gain is above 1, and says how far off it was.
//!
//! The arithmetic is single-precision IEEE. It stays finite and clear of subnormal numbers, which a host may have had
//! the processor flush to zero, so every platform agrees. The constants were fitted to the benchmarks' scenes and recordings.

use super::odds::{CALM, LEAST_SCALE, MOST_SCALE, SCALE_BIAS, SCALE_SHIFT, UNKNOWN};
use crate::snapshot::delta::trend::{MAX_MOVE, Trend};
use crate::snapshot::delta::vector::{Floats, Group, Portable, Vector};

/// The constants of the hot functions. Each is a whole vector in memory, which an instruction can use with no load of its own.
#[repr(align(32))]
struct Tuning {
    least_move: Floats,
    most_move: Floats,
    /// Being off by up to half a step is rounding. The rest is the surprise, whose floor keeps the gain from zero.
    half: Floats,
    least_surprise: Floats,
    /// The gain rises by this for each step of surprise, up to the most, and falls by this share of its square.
    gain_rise: Floats,
    most_gain: Floats,
    gain_fall: Floats,
    /// The three weights are these times the gain, its square and its cube.
    position_weight: Floats,
    velocity_weight: Floats,
    curvature_weight: Floats,
    /// The share of an acceleration that lasts to the next record, and what a full gain takes from that.
    persistence: Floats,
    fickleness: Floats,
    flush: Floats,
    /// A lane that has not moved is calm if it was expected this many steps away, or if its velocity is less than the
    /// noise in that, which is this share of the square of its gain.
    sudden_stop: Floats,
    creep: Floats,
    calm_gain: Floats,
    /// A kink is a surprise of this many times the gain and the recent surprise together.
    kink: Floats,
    /// What the square of the fraction that rounding dropped adds to the miss that is expected, and the bounds of that.
    fraction_scale: Floats,
    least_scale: Floats,
    most_scale: Floats,
    scale_bias: Group,
    sign: Group,
}

const LEAST_SURPRISE: f32 = 1.0 / 1024.0;
/// Adding this and taking it away again turns a number that has all but faded to zero.
const FLUSH: f32 = 1.0 / 4096.0;
/// The gain of a lane that has been calm.
const CALM_GAIN: f32 = 0.25;
/// The share of a lane's first move that it is expected to be off by.
const FIRST_SURPRISE: f32 = 0.125;
/// The share of the expected miss that grows with the square of the time ahead. The rest grows in proportion.
const SQUARE_GROWTH: f32 = 0.3125;

static TUNING: Tuning = Tuning {
    least_move: [-MAX_MOVE; _],
    most_move: [MAX_MOVE; _],
    half: [0.5; _],
    least_surprise: [LEAST_SURPRISE; _],
    gain_rise: [0.25; _],
    most_gain: [1.0; _],
    gain_fall: [0.1875; _],
    position_weight: [1.5; _],
    velocity_weight: [1.125; _],
    curvature_weight: [0.25; _],
    persistence: [63.0 / 64.0; _],
    fickleness: [3.0 / 32.0; _],
    flush: [FLUSH; _],
    sudden_stop: [6.0; _],
    creep: [0.125; _],
    calm_gain: [CALM_GAIN; _],
    kink: [32.0; _],
    fraction_scale: [0.75; _],
    least_scale: [LEAST_SCALE; _],
    most_scale: [MOST_SCALE; _],
    scale_bias: [SCALE_BIAS; _],
    sign: [i32::MIN; _],
};

impl Tuning {
    /// A compiler that knew the values would build each vector afresh from one number.
    #[inline(always)]
    fn get() -> &'static Self {
        std::hint::black_box(&TUNING)
    }
}

/// What the compact coder adds to a `Trend`. Its time is counted in spans, each that between the baseline's last two records.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Filter {
    /// After `t` spans, a lane is expected to have moved by offset + velocity × t + curvature × t².
    offsets: Floats,
    velocities: Floats,
    curvatures: Floats,
    pub(super) gains: Floats,
    /// The recent mean, which is zero for just the lanes that are calm.
    pub(super) surprises: Floats,
}

/// How far ahead of its baseline a record is.
#[derive(Clone, Copy)]
pub struct Reach {
    spans: f32,
    /// How many times as far off as over one span its lanes are expected to be. It is zero if nothing is known of that.
    growth: f32,
}

impl Reach {
    #[inline(always)]
    pub fn new(spans: f32) -> Self {
        Self { spans, growth: spans * (1.0 - SQUARE_GROWTH + SQUARE_GROWTH * spans) }
    }
}

pub struct Prediction<V> {
    pub values: V,
    pub contexts: V,
    /// The mask of the lanes whose prediction was rounded up.
    pub rounded_up: V,
}

impl Filter {
    #[inline(always)]
    fn calm_mask<V: Vector>(&self) -> V {
        V::from_floats(self.surprises).equals_ints(V::splat_int(0))
    }

    #[inline(always)]
    pub(super) fn predict<V: Vector>(&self, trend: &Trend, reach: Reach) -> Prediction<V> {
        const { assert!(CALM == 0) };
        let (tuning, load, spans) = (Tuning::get(), V::from_floats, V::splat(reach.spans));
        let movement = load(self.offsets) + spans * (load(self.velocities) + spans * load(self.curvatures));
        let movement = movement.max(load(tuning.least_move)).min(load(tuning.most_move));
        let steps = (movement + (movement & V::from_ints(tuning.sign) | load(tuning.half))).truncate();
        let fraction = movement - steps.ints_to_floats();
        let contexts = if reach.growth > 0.0 {
            let usual = load(self.surprises) + load(self.gains) * load(tuning.half);
            let scale = usual * V::splat(reach.growth) + fraction * fraction * load(tuning.fraction_scale);
            let scale = scale.max(load(tuning.least_scale)).min(load(tuning.most_scale));
            scale.shift_right::<SCALE_SHIFT>().sub_ints(V::from_ints(tuning.scale_bias))
        } else {
            V::splat_int(UNKNOWN)
        };
        Prediction {
            values: V::from_ints(trend.values).add_ints(steps),
            contexts: contexts.without(self.calm_mask()),
            rounded_up: fraction.is_below(V::splat(0.0)),
        }
    }

    /// Takes in a move over one span. `continuous` masks the lanes that can have a motion. A calm lane that changes is
    /// taken to have jumped, as a counter does, and not to be moving.
    #[inline(always)]
    pub(super) fn advance<V: Vector>(&mut self, trend: &mut Trend, values: V, continuous: V) {
        let (tuning, load, zero) = (Tuning::get(), V::from_floats, V::splat(0.0));
        let [velocity, curvature, gain] = [self.velocities, self.curvatures, self.gains].map(load);
        let moved = values.sub_ints(V::from_ints(trend.values)) & continuous;
        let movement = (load(self.offsets) + (velocity + curvature)).max(load(tuning.least_move));
        let off = moved.ints_to_floats() - movement.min(load(tuning.most_move));
        let surprise = (off.abs() - load(tuning.half)).max(load(tuning.least_surprise));

        let creeps = velocity.abs().is_below(gain * gain * load(tuning.creep));
        let is_calm = moved.equals_ints(zero) & (creeps | load(tuning.sudden_stop).is_below(off.abs()));
        let is_reset = is_calm | self.calm_mask();

        let (usual, follows_kink) = (load(self.surprises), load(tuning.most_gain).is_below(gain));
        let is_kinked = (((usual + gain) * load(tuning.kink)).is_below(surprise) | follows_kink).without(is_reset);

        let gain = gain.min(load(tuning.most_gain));
        let gain = gain - gain * gain * load(tuning.gain_fall) + surprise * load(tuning.gain_rise);
        let gain = gain.min(load(tuning.most_gain));
        let weighted = off * (gain * gain);
        let offset = (gain * load(tuning.position_weight) - load(tuning.most_gain)).min(zero) * off;
        let velocity = velocity + (curvature + curvature) + weighted * load(tuning.velocity_weight);
        let curvature = curvature * (load(tuning.persistence) - gain * load(tuning.fickleness))
            + weighted * gain * load(tuning.curvature_weight);

        (trend.values, trend.restless) = (values.ints(), !is_calm.bits());
        self.offsets = offset.without(is_reset).floats();
        self.velocities = velocity.without(is_reset).floats();
        self.curvatures = (curvature + load(tuning.flush) - load(tuning.flush)).without(is_reset).floats();
        self.gains = is_reset.choose(load(tuning.calm_gain), gain).floats();
        self.surprises = ((usual + surprise) * load(tuning.half)).without(is_calm).floats();
        if is_kinked.bits() != 0 {
            let gain = follows_kink.choose(load(tuning.half), surprise + load(tuning.most_gain));
            self.pass_kink(is_kinked, moved.ints_to_floats(), gain, usual);
        }
    }

    /// Has the lanes of a mask go straight on from their last move. A kink says nothing of the surprises after it.
    #[inline(always)]
    fn pass_kink<V: Vector>(&mut self, lanes: V, moved: V, gain: V, usual_surprise: V) {
        self.offsets = V::from_floats(self.offsets).without(lanes).floats();
        self.curvatures = V::from_floats(self.curvatures).without(lanes).floats();
        self.velocities = lanes.choose(moved, V::from_floats(self.velocities)).floats();
        self.gains = lanes.choose(gain, V::from_floats(self.gains)).floats();
        self.surprises = lanes.choose(usual_surprise, V::from_floats(self.surprises)).floats();
    }

    /// Restates the motion for spans that are `ratio` times as long.
    #[inline(always)]
    pub(super) fn stretch<V: Vector>(&mut self, ratio: f32) {
        self.velocities = (V::from_floats(self.velocities) * V::splat(ratio)).floats();
        self.curvatures = (V::from_floats(self.curvatures) * V::splat(ratio * ratio)).floats();
    }

    /// Begins at `values`. The lanes are all calm, but for those in a mask whose motion is not known.
    pub(super) fn still(trend: &mut Trend, values: Group, unknown: Group) -> Self {
        let unknown = Portable::from_ints(unknown);
        (trend.values, trend.restless) = (values, unknown.bits());
        Self { surprises: (Portable::splat(1.0) & unknown).floats(), gains: [CALM_GAIN; _], ..Self::default() }
    }

    /// Begins with the move to `values`.
    pub(super) fn started(trend: &mut Trend, values: Group, continuous: Group) -> Self {
        let [before, now, continuous] = [trend.values, values, continuous].map(Portable::from_ints);
        let moved = (now.sub_ints(before) & continuous).ints_to_floats();
        let is_calm = moved.equals_ints(Portable::splat(0.0));
        (trend.values, trend.restless) = (values, !is_calm.bits());
        Self {
            velocities: moved.floats(),
            gains: is_calm.choose(Portable::splat(CALM_GAIN), Portable::splat(1.0)).floats(),
            surprises: (moved.abs() * Portable::splat(FIRST_SURPRISE)).floats(),
            ..Self::default()
        }
    }

    /// Where a lane is expected, unrounded, a span before its record, at it, and a span after.
    pub(super) fn path(&self, trend: &Trend, lane: usize) -> [f64; 3] {
        let (velocity, curvature) = (f64::from(self.velocities[lane]), f64::from(self.curvatures[lane]));
        let now = f64::from(trend.values[lane]) + f64::from(self.offsets[lane]);
        [now + curvature - velocity, now, now + curvature + velocity]
    }

    /// Gives a lane the motion through a `path`, which is within the range of a lane.
    pub(super) fn set_path(
        &mut self,
        trend: &mut Trend,
        lane: usize,
        [before, now, after]: [f64; 3],
        gain: f32,
        surprise: f32,
    ) {
        let (value, flushed) = (now as i32, |number: f64| number as f32 + FLUSH - FLUSH);
        (trend.values[lane], self.offsets[lane]) = (value, flushed(now - f64::from(value)));
        self.velocities[lane] = flushed((after - before) / 2.0);
        self.curvatures[lane] = flushed((after + before) / 2.0 - now);
        (self.gains[lane], self.surprises[lane]) = (gain, surprise.max(LEAST_SURPRISE));
        trend.restless |= 1 << lane;
    }
}
