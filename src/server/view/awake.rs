//! Which of a view's slots a snapshot must look at. The rest are asleep: the client has all that there is of them.

/// A bit for each slot, so that they come in order.
#[derive(Default)]
pub struct Awake {
    words: Vec<u64>,
}

impl Awake {
    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.words[slot as usize / 64] >> (slot % 64) & 1 == 1
    }

    pub fn insert(&mut self, slot: u32) {
        self.words.resize(self.words.len().max(slot as usize / 64 + 1), 0);
        self.words[slot as usize / 64] |= 1 << (slot % 64);
    }

    pub fn remove(&mut self, slot: u32) {
        self.words[slot as usize / 64] &= !(1 << (slot % 64));
    }

    /// Wakes all of the view's `slots`.
    pub fn fill(&mut self, slots: usize) {
        self.words[..slots / 64].fill(u64::MAX);
        self.words[slots / 64..].iter_mut().for_each(|word| *word = (1 << (slots % 64)) - 1);
    }

    pub fn len(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || cursor.next(self))
    }
}

/// Walks the slots that are awake without borrowing them, so that each can be put to sleep in its turn.
#[derive(Default)]
pub struct Cursor {
    next_word: u32,
    bits: u64,
}

impl Cursor {
    #[inline]
    pub fn next(&mut self, awake: &Awake) -> Option<u32> {
        while self.bits == 0 {
            (self.bits, self.next_word) = (*awake.words.get(self.next_word as usize)?, self.next_word + 1);
        }
        let slot = 64 * (self.next_word - 1) + self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(slot)
    }
}
