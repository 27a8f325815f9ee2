//! How likely each miss is, given how far off its lane is expected to be.
//!
//! A miss is folded to 0, 1, 2, 3, 4... for 0, 1, -1, 2, -2... Its class is the leading two bits of that number plus one,
//! and their position. The class is range coded, and the bits below those two are written plainly.

use crate::wire::range::{RangeReader, RangeWriter, SHARE_BITS, WHOLE};

const CLASSES: usize = 64;
const CONTEXTS: usize = 64;
/// The contexts of a lane that should have no miss, and of one whose motion is not known.
pub const CALM: i32 = 0;
pub const UNKNOWN: i32 = 1;
/// Each of the others stands for half an octave of the expected miss, which is the top bits of that as a float.
pub const SCALE_SHIFT: i32 = 22;
pub const LEAST_SCALE: f32 = 1.0 / 16.0;
pub const SCALE_BIAS: i32 = (LEAST_SCALE.to_bits() as i32 >> SCALE_SHIFT) - (UNKNOWN + 1);
pub const MOST_SCALE: f32 = f32::from_bits(((SCALE_BIAS + CONTEXTS as i32 - 1) << SCALE_SHIFT) as u32);

/// A reader begins its search for a class from this many top bits of its point.
const GUESS_BITS: u32 = 8;

/// One class in one context.
#[derive(Clone, Copy)]
struct Share {
    start: u16,
    size: u16,
    /// The least folded miss of the class.
    least: u32,
}

/// The bits of a miss of this class that are written plainly.
const fn plain_bits(class: usize) -> u32 {
    (class.saturating_sub(1) / 2) as u32
}

/// The least folded miss of a class.
const fn least_in(class: usize) -> u64 {
    (((class + 1 - 2 * plain_bits(class) as usize) as u64) << plain_bits(class)) - 1
}

/// The chance that a prediction is off to one side by more than `distance`. Most of it falls with the square, and a
/// little more slowly, for what nothing foretold.
const fn chance_beyond(distance: f64, scale: f64) -> f64 {
    let ratio = distance / scale;
    (63.0 / (1.0 + ratio + 1.5 * ratio * ratio) + 1.0 / (1.0 + distance / (24.0 + scale))) / 128.0
}

/// The chance of a folded miss of at least `least`, which is not 0.
const fn chance_from(context: usize, least: u64) -> f64 {
    match context as i32 {
        CALM => 0.5 / (1.0 + least as f64 / 4.0),
        UNKNOWN => 0.75 / (1.0 + least as f64 / 128.0),
        context => {
            let middle = ((context + SCALE_BIAS) << SCALE_SHIFT) + (1 << (SCALE_SHIFT - 1));
            let scale = f32::from_bits(middle as u32) as f64;
            // Misses count as positive on the side that the prediction was rounded from, by a quarter step on average.
            let [above, below] = [(least / 2) as f64 + 0.25, ((least - 1) / 2) as f64 + 0.75];
            (chance_beyond(above, scale) + chance_beyond(below, scale)) * (255.0 / 256.0)
        }
    }
}

/// Where a class's share starts. Every class has one, however unlikely it is.
const fn start_of(context: usize, class: usize) -> u16 {
    match class {
        0 => 0,
        CLASSES => WHOLE as u16,
        _ => ((1.0 - chance_from(context, least_in(class))) * (WHOLE as usize - CLASSES) as f64) as u16 + class as u16,
    }
}

/// Columns, so that one address serves for all. The first two have a row for each context.
struct Tables {
    shares: [Share; CONTEXTS * CLASSES],
    guesses: [u16; CONTEXTS << GUESS_BITS],
    plain_bits: [u8; CONTEXTS * CLASSES],
}

static TABLES: Tables = {
    let mut tables = Tables { shares: [Share { start: 0, size: 0, least: 0 }; _], guesses: [0; _], plain_bits: [0; _] };
    let (mut index, mut guess) = (0, 0);
    while index < tables.shares.len() {
        let (context, class) = (index / CLASSES, index % CLASSES);
        let (start, end) = (start_of(context, class), start_of(context, class + 1));
        tables.shares[index] = Share { start, size: end - start, least: least_in(class) as u32 };
        tables.plain_bits[index] = plain_bits(class) as u8;
        while guess << (SHARE_BITS - GUESS_BITS) < context * WHOLE as usize + end as usize {
            tables.guesses[guess] = index as u16;
            guess += 1;
        }
        index += 1;
    }
    tables
};

/// What is left of a miss once its class has been coded.
pub struct Rest {
    /// For a writer, the bits to write plainly. For a reader, what to add to those.
    pub number: u32,
    pub plain_bits: u32,
    pub class_bits: u32,
}

/// Only the low byte of a context counts.
#[inline(always)]
pub fn write_class(writer: &mut RangeWriter, context: i32, folded: u32) -> Rest {
    let number = u64::from(folded) + 1;
    let plain_bits = (number | 2).ilog2() - 1;
    let class = 2 * plain_bits as usize + (number >> plain_bits) as usize - 1;
    let share = &TABLES.shares[(usize::from(context as u8) * CLASSES + class) % TABLES.shares.len()];
    let class_bits = writer.write(share.start.into(), share.size.into());
    Rest { number: number as u32 & ((1 << plain_bits) - 1), plain_bits, class_bits }
}

#[inline(always)]
pub fn read_class(reader: &mut RangeReader, context: i32) -> Rest {
    let point = reader.peek();
    let guess = ((context as u32) << GUESS_BITS | point >> (SHARE_BITS - GUESS_BITS)) as usize % TABLES.guesses.len();
    let mut index = usize::from(TABLES.guesses[guess]) % TABLES.shares.len();
    while point - u32::from(TABLES.shares[index].start) >= TABLES.shares[index].size.into() {
        index = (index + 1) % TABLES.shares.len();
    }
    let Share { start, size, least } = TABLES.shares[index];
    Rest {
        number: least,
        plain_bits: TABLES.plain_bits[index].into(),
        class_bits: reader.skip(start.into(), size.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::snapshot::delta::layout::MAX_EXTRA_BITS;

    #[test]
    fn misses_of_every_class_survive_every_context_within_the_bound() {
        let edges = (0..CLASSES).flat_map(|class| [least_in(class) as u32, (least_in(class) as u32).wrapping_sub(1)]);
        let cases = (0..CONTEXTS as i32).flat_map(|context| edges.clone().map(move |folded| (context, folded)));
        let mut room = Vec::new();
        let mut writer = RangeWriter::new(&mut room);
        writer.reserve(cases.clone().count());
        let written: Vec<_> =
            cases.clone().map(|(context, folded)| write_class(&mut writer, context, folded)).collect();
        let bytes = [writer.finish(), &[0]].concat();
        let mut reader = RangeReader::new(&bytes);
        for ((context, folded), written) in cases.zip(written) {
            let read = read_class(&mut reader, context);
            assert_eq!((read.number + written.number, read.plain_bits), (folded, written.plain_bits));
            let size = (u64::from(folded) + 1).ilog2().max(1);
            assert!(read.class_bits + read.plain_bits <= size + MAX_EXTRA_BITS as u32);
        }
    }
}
