//! `RecentSamples::project` for the tracks of one block. That explains the method.
//!
//! Single-precision vectors and quaternions are worked out for eight tracks at once. Other kinds go one by one.

use super::doubles::{Doubles, Mask, Vectors};
use super::extrapolate::{ACCELERATION_LASTS_S, MOST_SPEED_UP, RecentSamples, SUDDEN_S};
use super::floats::{COLUMNS, Floats, Word, columns};
use super::merge::{blend, merge};
use super::plan::{Plan, Vector};
use super::store::{Store, read_column, write_column};
use crate::schema::Schema;

/// The guesses that a block's tracks need, for the two ends of their segments.
#[derive(Default)]
pub struct Requests {
    /// Each track's newest samples, newest first; and the seconds from each back to the next, or 0 if there is none.
    pub buckets: [[u8; COLUMNS]; 3],
    pub spans_s: [Doubles; 2],
    /// For each spare bucket: the columns to guess into it, and how far ahead.
    pub wanted: [u8; 2],
    pub ahead_s: [Doubles; 2],
    /// The columns whose first guess is the one that is in the second bucket now.
    pub carried: u8,
}

/// One guess in each wanted column.
struct Guess<'a> {
    states: [&'a [Word]; 3],
    spans_s: [Doubles; 2],
    ahead_s: Doubles,
    wanted: u8,
}

/// A change a second, and the columns in which it could be measured. It is zero in the others.
type Measured<const N: usize> = (Vectors<N>, Mask);

impl Guess<'_> {
    #[inline(always)]
    fn per_second<const N: usize>(&self, back: usize, change: Vectors<N>, [is_still, snaps]: [Mask; 2]) -> Measured<N> {
        let is_known = self.spans_s[back].above(Doubles::ZERO) & !snaps;
        ((is_known & !is_still).choose_vectors(change / self.spans_s[back], Vectors::ZERO), is_known)
    }

    #[inline(always)]
    fn measured<const N: usize>(&self, vector: &Vector, back: usize) -> Measured<N> {
        let from = Vectors::load(&self.states[back + 1][vector.word..]);
        let to = Vectors::load(&self.states[back][vector.word..]);
        let snap_distance = vector.snap_distance;
        let snaps = if snap_distance.is_finite() {
            (to - from).length().above(Doubles::splat(snap_distance))
        } else {
            !Mask::ALL
        };
        self.per_second(back, to - from, [from.equals(to), snaps])
    }

    #[inline(always)]
    fn unless_stopped<const N: usize>(&self, velocity: Vectors<N>, mut acceleration: Vectors<N>) -> Vectors<N> {
        // With no span, the acceleration is zero anyway.
        let is_sudden = !self.spans_s[0].above(Doubles::splat(SUDDEN_S));
        for (change, component) in acceleration.0.iter_mut().zip(&velocity.0) {
            *change = (is_sudden & component.equals(Doubles::ZERO)).choose(Doubles::ZERO, *change);
        }
        acceleration
    }

    /// How far an element with no rate moves, from the rates that were measured in its last two spans.
    #[inline(always)]
    fn drift<const N: usize>(&self, velocity: Vectors<N>, (earlier, is_known): Measured<N>) -> Vectors<N> {
        let (is_still, two) = (velocity.equals(Vectors::ZERO), Doubles::splat(2.0));
        let earlier = is_known.choose_vectors(earlier, velocity);
        let velocity = velocity.clamp_length_max(Doubles::splat(MOST_SPEED_UP) * earlier.length());
        let between_s = (self.spans_s[0] + self.spans_s[1]) / two;
        let acceleration = self.unless_stopped(velocity, (velocity - earlier) / between_s);
        let velocity = (velocity + acceleration * (self.spans_s[0] / two)).clamp_length_max(velocity.length());
        is_still.choose_vectors(Vectors::ZERO, coast(velocity, acceleration, self.ahead_s)[0])
    }

    #[inline(always)]
    fn vector<const N: usize>(&self, vector: &Vector, rate: Option<&Vector>, out: &mut [Word]) {
        let moved = if let Some(rate) = rate {
            let per_second = Doubles::splat(vector.per_second);
            let start = Vectors::<N>::load(&self.states[0][rate.word..]) * per_second;
            let acceleration = self.unless_stopped(start, self.measured(rate, 0).0 * per_second);
            let [moved, end] = coast(start, acceleration, self.ahead_s);
            (end / per_second).clamp(rate.range).store(&mut out[rate.word..]);
            moved
        } else {
            let velocity = self.measured(vector, 0).0;
            if (!velocity.equals(Vectors::ZERO)).is_empty() {
                return;
            }
            self.drift(velocity, self.measured(vector, 1))
        };
        let start = Vectors::load(&self.states[0][vector.word..]);
        let guessed = moved.equals(Vectors::ZERO).choose_vectors(start, start.moved_within(moved, vector.range));
        guessed.store(&mut out[vector.word..]);
    }

    #[inline(always)]
    fn quaternion(&self, word: usize, out: &mut [Word]) {
        let [newest, earlier, earliest] = self.states;
        let (c, b, a) =
            (Vectors::load(&newest[word..]), Vectors::load(&earlier[word..]), Vectors::load(&earliest[word..]));
        if (!b.equals(c)).is_empty() {
            return;
        }
        let (last, middle) = (c.to_rotation(), b.to_rotation());
        let velocity = self.per_second(0, middle.turn_to(last, self.wanted), [b.equals(c), !Mask::ALL]).0;
        let before = self.per_second(1, a.to_rotation().turn_to(middle, self.wanted), [a.equals(b), !Mask::ALL]);
        let moved = self.drift(velocity, before);
        moved.equals(Vectors::ZERO).choose_vectors(c, last.turned(moved, self.wanted)).store(&mut out[word..]);
    }
}

#[inline(always)]
fn velocity_at<const N: usize>(velocity: Vectors<N>, acceleration: Vectors<N>, time_s: Doubles) -> Vectors<N> {
    let lasts_s = Doubles::splat(ACCELERATION_LASTS_S);
    let changed = velocity + acceleration * (time_s * lasts_s / (time_s + lasts_s));
    changed
        .dot(velocity)
        .above(Doubles::ZERO)
        .choose_vectors(changed.clamp_length_max(velocity.length()), Vectors::ZERO)
}

#[inline(always)]
fn coast<const N: usize>(velocity: Vectors<N>, acceleration: Vectors<N>, ahead_s: Doubles) -> [Vectors<N>; 2] {
    let end = velocity_at(velocity, acceleration, ahead_s);
    let middle = velocity_at(velocity, acceleration, ahead_s / Doubles::splat(2.0));
    [(velocity + middle * Doubles::splat(4.0) + end) * (ahead_s / Doubles::splat(6.0)), end]
}

pub struct Guesser {
    pub requests: Requests,
    merged: [Vec<Word>; 3],
    guessed: Vec<Word>,
    /// For the elements that go one by one: three samples, and a guess from them.
    recent: [Vec<u8>; 3],
    state: Vec<u8>,
}

impl Guesser {
    pub fn new(schema: &Schema) -> Self {
        let (words, state) = (|| vec![Word::default(); schema.size().div_ceil(4)], || vec![0; schema.size()]);
        let (merged, recent) = ([(); 3].map(|()| words()), [(); 3].map(|()| state()));
        Self { requests: Requests::default(), merged, guessed: words(), recent, state: state() }
    }

    #[inline]
    pub fn has_requests(&self) -> bool {
        self.requests.wanted != [0; 2]
    }

    /// Writes the guesses that have been requested into a block's spare buckets.
    #[inline(always)]
    pub fn guess<F: Floats>(&mut self, schema: &Schema, plan: &Plan, store: &mut Store, block: usize) {
        let Self { requests, merged: [a, b, c], guessed, recent, state } = self;
        let (wanted, carried) = (std::mem::take(&mut requests.wanted), std::mem::take(&mut requests.carried));
        let (Requests { buckets, spans_s, ahead_s, .. }, spares) = (&*requests, store.spares());
        if carried != 0 {
            guessed.copy_from_slice(store.words(block, spares[1]));
            blend::<F>(store.words_mut(block, spares[0]), guessed, carried);
        }
        for (merged, buckets) in [&mut *a, &mut *b, &mut *c].into_iter().zip(buckets) {
            merge::<F>(store, block, *buckets, wanted[0] | wanted[1], merged);
        }
        for end in (0..2).filter(|&end| wanted[end] != 0) {
            let guess = Guess { states: [a, b, c], spans_s: *spans_s, ahead_s: ahead_s[end], wanted: wanted[end] };
            guessed.copy_from_slice(a);
            for column in columns(guess.wanted).filter(|_| !plan.guessed_alone.is_empty()) {
                guess.states.iter().zip(&mut *recent).for_each(|(words, state)| read_column(words, column, state));
                let spans_s = spans_s.map(|spans_s| Some(spans_s.0[column]).filter(|&span_s| span_s > 0.0));
                let samples = RecentSamples { states: recent.each_ref().map(Vec::as_slice), spans_s };
                let elements = plan.guessed_alone.iter().map(|&index| &schema.elements()[index]);
                samples.project_only(schema, elements, guess.ahead_s.0[column], state);
                write_column(guessed, column, state);
            }
            for &(vector, rate) in &plan.guessed_vectors {
                let (vector, rate) = (&plan.vectors[vector], rate.map(|rate| &plan.vectors[rate]));
                match vector.components {
                    1 => guess.vector::<1>(vector, rate, guessed),
                    2 => guess.vector::<2>(vector, rate, guessed),
                    3 => guess.vector::<3>(vector, rate, guessed),
                    _ => guess.vector::<4>(vector, rate, guessed),
                }
            }
            for quaternion in &plan.quaternions {
                guess.quaternion(quaternion.word, guessed);
            }
            blend::<F>(store.words_mut(block, spares[end]), guessed, guess.wanted);
        }
    }
}
