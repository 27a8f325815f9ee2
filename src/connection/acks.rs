//! Which packets arrived. Up to a sequence number called the base, both ends know the exact set, so they can derive
//! the same baseline for every entity without naming it.

use crate::error::Result;
use crate::time::unwrap_counter;
use crate::wire::FIRST_SEQUENCE;
use crate::wire::bits::{BitReader, BitWriter};

/// Wide enough that the counter cannot wrap unseen within the longest time-out.
pub const SEQUENCE_BITS: u32 = 18;
/// Only packets this close to the base may carry entities. Beyond it, the server sends bare headers.
pub const WINDOW: i64 = 128;
/// On a long round trip, rounds are spaced to keep this many in flight, or the window would never open.
pub const MOST_ROUNDS_IN_FLIGHT: f64 = 0.75 * WINDOW as f64;

/// The weight of one packet in the running share of lost ones.
const LOSS_GAIN: f64 = 1.0 / 64.0;

/// A running share of packets that were lost.
#[derive(Clone, Copy, Default)]
pub struct LossMeter(f64);

impl LossMeter {
    pub fn count(&mut self, lost: bool) {
        self.0 += (f64::from(u8::from(lost)) - self.0) * LOSS_GAIN;
    }

    /// One packet arrived, `gap` sequence numbers after the last.
    pub fn count_arrival(&mut self, gap: i64) {
        (1..gap.min(WINDOW)).for_each(|_| self.count(true));
        self.count(false);
    }

    pub fn share(&self) -> f64 {
        self.0
    }
}

/// Which of the packets after `base`, up to `newest`, have arrived.
#[derive(Clone, Copy)]
pub struct Ack {
    pub base: i64,
    pub newest: i64,
    /// Bit `i` is packet `base + 1 + i`.
    arrived: u128,
}

impl Ack {
    pub fn none() -> Self {
        Self { base: FIRST_SEQUENCE - 1, newest: FIRST_SEQUENCE - 1, arrived: 0 }
    }

    fn span(&self) -> u32 {
        (self.newest - self.base).min(WINDOW) as u32
    }

    fn all(&self) -> u128 {
        u128::MAX.checked_shr(128 - self.span()).unwrap_or(0)
    }

    pub fn has(&self, sequence: i64) -> bool {
        let index = sequence - self.base - 1;
        (0..WINDOW).contains(&index) && self.arrived >> index & 1 == 1
    }

    /// Notes a packet, whose header named `base`. That is no lower than the last one.
    pub fn note(&mut self, sequence: i64, base: i64) {
        self.arrived = if base - self.base < WINDOW { self.arrived >> (base - self.base) } else { 0 };
        (self.base, self.newest) = (base, self.newest.max(sequence));
        if sequence - base <= WINDOW {
            self.arrived |= 1 << (sequence - base - 1);
        }
    }

    pub fn write(&self, writer: &mut BitWriter) {
        writer.bits(self.newest as u64, SEQUENCE_BITS);
        writer.gamma((self.newest - self.base) as u64);
        writer.flag(self.arrived == self.all());
        if self.arrived != self.all() {
            (0..self.span()).for_each(|index| writer.flag(self.arrived >> index & 1 == 1));
        }
    }

    /// `last_sent` is the newest packet that it can be about.
    pub fn read(reader: &mut BitReader, last_sent: i64) -> Result<Self> {
        let newest = unwrap_counter(reader.bits(SEQUENCE_BITS)?, SEQUENCE_BITS, last_sent);
        let span = reader.gamma()?;
        ensure!(newest <= last_sent && span >> 32 == 0, BadPacket, "the packet acknowledges what was never sent");
        let mut ack = Self { base: newest - span as i64, newest, arrived: 0 };
        if reader.flag()? {
            ack.arrived = ack.all();
        } else {
            for index in 0..ack.span() {
                ack.arrived |= u128::from(reader.flag()?) << index;
            }
        }
        Ok(ack)
    }
}
