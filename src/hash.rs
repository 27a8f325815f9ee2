//! A hash that is the same on every platform and in every release, because it goes on the wire.

/// 64-bit FNV-1a.
#[derive(Clone, Copy)]
pub struct StableHash(u64);

impl StableHash {
    pub fn new() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }

    pub fn bytes(self, bytes: &[u8]) -> Self {
        Self(bytes.iter().fold(self.0, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
    }

    pub fn number(self, value: u64) -> Self {
        self.bytes(&value.to_le_bytes())
    }

    pub fn real(self, value: f64) -> Self {
        // Adding zero turns -0 into +0.
        self.number((value + 0.0).to_bits())
    }

    /// Names count without case or underscores, so `TurnSpeed` in C# matches `turn_speed` in C.
    pub fn name(self, name: &str) -> Self {
        let text = name.replace('_', "").to_ascii_lowercase();
        self.number(text.len() as u64).bytes(text.as_bytes())
    }

    pub fn finish(self) -> u64 {
        self.0
    }
}
