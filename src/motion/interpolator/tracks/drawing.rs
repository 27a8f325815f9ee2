//! Giving out the states to draw.

use super::super::kernel::{Positions, lanes};
use super::super::store::LANES;
use super::Tracks;
use super::playing::Block;
use std::array::from_fn;

impl Block {
    #[inline(always)]
    fn positions(&self, moment: f64, tick_s: f32) -> Positions {
        // A fraction that rounds to 1 is still short of the next sample, whose stepped fields are not yet due.
        const MOST: f32 = 1.0f32.next_down();
        let t = from_fn(|lane| {
            let t = (moment - self.shown_start[lane]) as f32 / self.span[lane];
            if t > MOST { MOST } else { t }
        });
        Positions { from: self.from, to: self.to, t, span_s: from_fn(|lane| self.span[lane] * tick_s) }
    }
}

impl Tracks {
    /// The number of states that `sample_all` gives.
    pub fn count(&self) -> usize {
        self.shown
    }

    fn drawn_life(&self, id: u32) -> Option<usize> {
        self.lives(self.ids.get(id)).find(|&track| self.is_started(track))
    }

    /// The moment that an id's drawing stands for, hidden or not. `None` if it is not being drawn.
    pub fn drawn_moment(&self, id: u32) -> Option<f64> {
        self.drawn_life(id).map(|track| self.own_moment(track))
    }

    /// Writes the fields of one entity, hidden or not. Gives false if it is not being drawn.
    pub fn sample(&mut self, id: u32, out: &mut [u8]) -> bool {
        let Some(track) = self.drawn_life(id) else { return false };
        self.draw(track, out);
        self.easings[track].apply(&self.schema, out);
        true
    }

    fn tick_s(&self) -> f32 {
        (1.0 / self.config.tick_rate) as f32
    }

    fn draw(&mut self, track: usize, out: &mut [u8]) {
        let (block, wanted) = super::place(track);
        let positions = self.blocks[block].positions(self.moment, self.tick_s());
        self.kernel.draw(&self.schema, &self.store, block, &positions, wanted, out, 0);
    }

    /// The state under any easing. Unlike `draw`, it may write bytes outside the fields.
    pub(super) fn draw_uneased(&mut self, track: usize, out: &mut [u8]) {
        let (block, lane) = (&self.blocks[track / LANES], track % LANES);
        if block.from[lane] == block.to[lane] {
            self.store.read(track, block.from[lane], out);
        } else {
            self.draw(track, out);
        }
    }

    /// Writes the fields of `count` entities, `stride` bytes apart; `out` must hold them all. `ids` is given their
    /// ids a few at a time, with the index of the first.
    pub fn sample_all(&mut self, out: &mut [u8], stride: usize, mut ids: impl FnMut(usize, &[u32])) {
        let (mut row, tick_s) = (0, self.tick_s());
        for (index, block) in self.blocks.iter().enumerate() {
            let shown = block.shown();
            if shown == 0 {
                continue;
            }
            let out = &mut out[row * stride..];
            self.kernel.draw(
                &self.schema,
                &self.store,
                index,
                &block.positions(self.moment, tick_s),
                shown,
                out,
                stride,
            );
            if shown == u8::MAX {
                ids(row, &block.ids);
            } else {
                lanes(shown).enumerate().for_each(|(i, lane)| ids(row + i, &[block.ids[lane]]));
            }
            for lane in lanes(shown & block.easing) {
                let row = (shown & ((1 << lane) - 1)).count_ones() as usize;
                self.easings[index * LANES + lane].apply(&self.schema, &mut out[row * stride..]);
            }
            row += shown.count_ones() as usize;
        }
    }
}
