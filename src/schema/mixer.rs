//! `Schema::blend` for callers that blend thousands of states a frame. Neighbouring floats go through one tight
//! loop, and only the elements that need more than that are looked at one by one.

use super::{Element, Kind, Real, Schema};
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Mixer {
    /// The bytes of single-precision vectors and angles that blend and never snap.
    float_runs: Vec<Range<usize>>,
    /// The angles among those, which are done again if the short way is not the straight one.
    angles: Vec<Angle>,
    /// Indices of the remaining elements.
    others: Vec<usize>,
}

#[derive(Debug)]
struct Angle {
    offset: usize,
    /// A little under half a turn.
    straight: f32,
    element: usize,
}

impl Mixer {
    pub(super) fn new(elements: &[Element]) -> Self {
        let mut mixer = Self::default();
        for (index, element) in elements.iter().enumerate() {
            let is_float = matches!(element.kind, Kind::Vector(Real::F32, _) | Kind::Angle(Real::F32));
            if !is_float || !element.smooth || element.snap_distance.is_finite() {
                mixer.others.push(index);
                continue;
            }
            if matches!(element.kind, Kind::Angle(_)) {
                let straight = (element.period * 0.499) as f32;
                mixer.angles.push(Angle { offset: element.offset, straight, element: index });
            }
            match mixer.float_runs.last_mut() {
                Some(run) if run.end == element.offset => run.end += element.size,
                _ => mixer.float_runs.push(element.bytes()),
            }
        }
        mixer
    }
}

impl Schema {
    /// As `blend`, for two checked states and a `t` from 0 to below 1.
    #[inline]
    pub fn mix(&self, a: &[u8], b: &[u8], t: f64, out: &mut [u8]) {
        for run in &self.mixer.float_runs {
            let ends = a[run.clone()].as_chunks().0.iter().zip(b[run.clone()].as_chunks().0);
            for (mixed, (&from, &to)) in out[run.clone()].as_chunks_mut().0.iter_mut().zip(ends) {
                let (from, to) = (f64::from(f32::from_ne_bytes(from)), f64::from(f32::from_ne_bytes(to)));
                *mixed = ((from + (to - from) * t) as f32).to_ne_bytes();
            }
        }
        for angle in &self.mixer.angles {
            let value =
                |state: &[u8]| state[angle.offset..].first_chunk().map_or(0.0, |&bytes| f32::from_ne_bytes(bytes));
            if (value(b) - value(a)).abs() > angle.straight {
                self.elements[angle.element].mix_into(a, b, t, out);
            }
        }
        self.mixer.others.iter().for_each(|&index| self.elements[index].mix_into(a, b, t, out));
    }
}

impl Element {
    #[inline(never)]
    fn mix_into(&self, a: &[u8], b: &[u8], t: f64, out: &mut [u8]) {
        let ends = self.smooth.then(|| (self.load(a), self.load(b)));
        match ends.filter(|&(from, to)| !self.snaps(from, to)) {
            Some((from, to)) => self.store(out, self.mix(from, to, t)),
            None => self.copy(a, out),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::schema::{Field, Kind, Real, Schema};
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn it_gives_what_blend_gives(ends in any::<[[i16; 7]; 2]>(), t in 0.001..0.999) {
            let scalar = Kind::Vector(Real::F32, 1);
            let fields = vec![
                Field::new("position", Kind::Vector(Real::F32, 2), 0),
                Field::new("heading", Kind::Angle(Real::F32), 8),
                Field { snap_distance: 4.0, ..Field::new("snapping", scalar, 12) },
                Field { smooth: false, ..Field::new("stepping", scalar, 16) },
                Field::new("apart", scalar, 24),
            ];
            let schema = Schema::new("mixed", 28, fields).unwrap();
            let [a, b] = ends.map(|end| end.map(|value| (f32::from(value) / 4000.0).to_ne_bytes()).concat());
            let (mut mixed, mut blended) = ([7; 28], [7; 28]);
            schema.mix(&a, &b, t, &mut mixed);
            schema.blend(&a, &b, t, &mut blended);
            prop_assert_eq!(mixed, blended);
        }
    }
}
