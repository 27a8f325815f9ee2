//! Coding how far a lane is from its prediction: the size of the miss, given the size of an earlier one, and then
//! its sign and lower bits plainly.

use super::bits::bit_length;
use super::range::{MAX_PLAIN_BITS, RangeDecoder, RangeEncoder, SHARE_BITS, WHOLE};

/// A residual's size is the bit length of its magnitude: 0 to 32.
const SIZES: usize = 33;
/// How long a lane has moved exactly as predicted: not at all, briefly, or for a while.
pub const CALM_LEVELS: usize = 3;
/// The context of a lane with no earlier residual.
pub const NO_HISTORY: u8 = (SIZES * CALM_LEVELS) as u8;
/// Costs are counted in this many parts of a bit.
pub const COST_PARTS: u64 = 256;

/// The most that a residual takes beyond the width of its lane: the least likely size, and a sign.
pub const MAX_EXTRA_BITS: usize = SHARE_BITS as usize + 2;

const CONTEXTS: usize = NO_HISTORY as usize + 1;
const SHORTCUT_BITS: u32 = 6;

#[inline]
pub fn context(earlier_size: u8, calm_level: u8) -> u8 {
    calm_level * SIZES as u8 + earlier_size
}

#[derive(Clone, Copy, Default)]
#[repr(align(8))]
struct Symbol {
    start: u16,
    share: u16,
    /// Of the symbol and its plain bits, in `COST_PARTS`.
    cost: u16,
}

#[derive(Clone, Copy)]
struct Model {
    symbols: [Symbol; SIZES],
    /// For each slice of `0..WHOLE`, the first size that it touches.
    shortcuts: [u8; 1 << SHORTCUT_BITS],
}

static MODELS: [Model; CONTEXTS] = {
    let mut models = [model(0); CONTEXTS];
    let mut context = 1;
    while context < CONTEXTS {
        models[context] = model(context);
        context += 1;
    }
    models
};

/// How likely each size is. A miss tends to be about as large as the last; it shrinks more often than it grows,
/// since what caused it has since been seen; and rounding alone causes misses of a step or two.
const fn weight(context: usize, size: usize) -> u64 {
    let (centre, shrink, grow) = match context % SIZES {
        _ if context == NO_HISTORY as usize => (6, 90, 80),
        0 | 1 => (1, 60, 62),
        earlier => (earlier - 1, 62, 40),
    };
    let (mut weight, mut distance) = (1 << 32, size.abs_diff(centre));
    if size > centre {
        distance -= 1;
    }
    while distance > 0 {
        weight = weight * if size < centre { shrink } else { grow } / 100;
        distance -= 1;
    }
    weight
}

const fn model(context: usize) -> Model {
    // The share set aside for "as predicted", before the rest is dealt out by weight.
    let calm_share: u64 = match (context / SIZES, context % SIZES) {
        (1, 0) => 2600,
        (1, _) => 1800,
        (2, 0) => 3850,
        (2, _) => 3000,
        _ => 128,
    };
    let (mut total, mut size) = (0, 0);
    while size < SIZES {
        total += weight(context, size);
        size += 1;
    }
    let mut model =
        Model { symbols: [Symbol { start: 0, share: 0, cost: 0 }; SIZES], shortcuts: [0; 1 << SHORTCUT_BITS] };
    let mut end = WHOLE as u64;
    while size > 0 {
        size -= 1;
        let dealt = 1 + (WHOLE as u64 - SIZES as u64 - calm_share) * weight(context, size) / total;
        let share = if size == 0 { end } else { dealt };
        let cost = (SHARE_BITS as u64 + size as u64) * COST_PARTS - log2_in_parts(share);
        model.symbols[size] = Symbol { start: (end - share) as u16, share: share as u16, cost: cost as u16 };
        let mut slice = 0;
        while slice < model.shortcuts.len() && ((slice as u64) << (SHARE_BITS - SHORTCUT_BITS)) < end {
            model.shortcuts[slice] = size as u8;
            slice += 1;
        }
        end -= share;
    }
    model
}

/// Each squaring gives one more binary place of the logarithm.
const fn log2_in_parts(value: u64) -> u64 {
    let whole = value.ilog2();
    let (mut log, mut mantissa, mut place) = (whole as u64, (value << 30) >> whole, 1);
    while place < COST_PARTS {
        mantissa = (mantissa * mantissa) >> 30;
        let digit = mantissa >> 31;
        (log, mantissa) = (log * 2 + digit, mantissa >> digit);
        place *= 2;
    }
    log
}

/// Writes a residual, and returns its size and its cost.
#[inline]
pub fn write(encoder: &mut RangeEncoder, context: u8, residual: i32) -> (u8, u16) {
    let magnitude = residual.unsigned_abs();
    let size = bit_length(magnitude.into());
    let symbol = MODELS[usize::from(context)].symbols[size as usize];
    // The leading one is implied by the size, so the sign takes its place, at the bottom.
    let plain = (u64::from(magnitude) << 1 | u64::from(residual < 0)) & ((1 << size) - 1);
    if size <= MAX_PLAIN_BITS {
        encoder.symbol(symbol.start.into(), symbol.share.into(), plain as u32, size);
    } else {
        encoder.symbol(symbol.start.into(), symbol.share.into(), 0, 0);
        encoder.bits(plain, size);
    }
    (size as u8, symbol.cost)
}

/// Reads a residual, and returns it with its size and its cost.
#[inline]
pub fn read(decoder: &mut RangeDecoder, context: u8) -> (i32, u8, u16) {
    let (model, point) = (&MODELS[usize::from(context)], decoder.peek());
    let mut size = u32::from(model.shortcuts[(point >> (SHARE_BITS - SHORTCUT_BITS)) as usize]);
    let mut symbol = model.symbols[size as usize];
    while point >= u32::from(symbol.start + symbol.share) {
        size += 1;
        symbol = model.symbols[size as usize];
    }
    let plain = if size <= MAX_PLAIN_BITS {
        decoder.symbol(symbol.start.into(), symbol.share.into(), size).into()
    } else {
        decoder.symbol(symbol.start.into(), symbol.share.into(), 0);
        decoder.bits(size)
    };
    let magnitude = ((1u64 << size | plain) >> 1) as i32;
    (if plain & 1 == 1 { magnitude.wrapping_neg() } else { magnitude }, size as u8, symbol.cost)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn any_residual_survives_any_context_at_its_stated_cost(
            items in prop::collection::vec((0..=NO_HISTORY, prop_oneof![Just(i32::MIN), any::<i32>()], 0..32u32), 0..50),
        ) {
            let (mut encoder, mut bytes, mut cost) = (RangeEncoder::default(), [0; 512], 0);
            encoder.start(bytes.len());
            for &(context, value, shift) in &items {
                cost += u64::from(write(&mut encoder, context, value >> shift).1);
            }
            prop_assert!((cost / COST_PARTS).abs_diff(encoder.position() as u64) <= 2);
            let length = encoder.finish(&mut bytes);
            let mut decoder = RangeDecoder::new(&bytes[..length]);
            for &(context, value, shift) in &items {
                prop_assert_eq!(read(&mut decoder, context).0, value >> shift);
            }
        }
    }
}
