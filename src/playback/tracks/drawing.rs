//! Giving out the states to draw.

use super::block::Block;
use super::{DrawnLife, Era, Marks, Tracks, place};
use crate::playback::dispatch::dispatch;
use crate::playback::floats::{COLUMNS, Floats, Job, columns};
use crate::playback::kernel::{MAX_BATCH, Positions};
use crate::playback::store::{GUESSED, NONE};

impl Block {
    #[inline(always)]
    fn positions<F: Floats>(&self, moment: f64, tick_s: f32, wanted: u8, row: usize) -> Positions {
        // A fraction that rounds to 1 is still short of the next sample, whose stepped fields are not yet due.
        const MOST: f32 = 1.0f32.next_down();
        let span = F::load(&self.span);
        let t = (F::since(moment, &self.shown_start) / span).clamp(F::splat(0.0), F::splat(MOST));
        Positions {
            from: self.from,
            to: self.to,
            t: t.store(),
            span_s: (span * F::splat(tick_s)).store(),
            wanted,
            row,
            eased: wanted & self.easing,
        }
    }
}

struct DrawBlock<'a> {
    tracks: &'a mut Tracks,
    block: usize,
    wanted: u8,
    is_eased: bool,
    out: &'a mut [u8],
}

impl Job for DrawBlock<'_> {
    #[inline(always)]
    fn run<F: Floats>(self) {
        let Self { tracks, block, wanted, is_eased, out } = self;
        let positions = tracks.blocks[block].positions::<F>(tracks.moment, tracks.tick_s(), wanted, 0);
        tracks.kernel.positions[0] = Positions { eased: if is_eased { positions.eased } else { 0 }, ..positions };
        let Tracks { kernel, schema, store, easings, .. } = tracks;
        kernel.draw::<F>(schema, (store, easings), block..block + 1, out, schema.size());
    }
}

struct DrawAll<'a, I> {
    tracks: &'a mut Tracks,
    out: &'a mut [u8],
    stride: usize,
    ids: I,
}

impl<I: FnMut(usize, &[u32])> Job for DrawAll<'_, I> {
    #[inline(always)]
    fn run<F: Floats>(self) {
        let Self { tracks, out, stride, mut ids } = self;
        let (mut row, tick_s, batch) = (0, tracks.tick_s(), tracks.kernel.positions.len());
        let mut shown_ids = [0; MAX_BATCH * COLUMNS];
        let mut rest = &tracks.blocks[..];
        while row < tracks.shown && !rest.is_empty() {
            let first = tracks.blocks.len() - rest.len();
            let blocks;
            (blocks, rest) = rest.split_at(batch.min(rest.len()));
            let first_row = row;
            for (positions, block) in tracks.kernel.positions.iter_mut().zip(blocks) {
                let (shown, shown_ids) = (block.shown(), &mut shown_ids[row - first_row..][..COLUMNS]);
                *positions = block.positions::<F>(tracks.moment, tick_s, shown, row);
                if shown == u8::MAX {
                    shown_ids.copy_from_slice(&block.ids);
                    row += COLUMNS;
                } else {
                    columns(shown).zip(shown_ids).for_each(|(column, id)| *id = block.ids[column]);
                    row += shown.count_ones() as usize;
                }
            }
            if row == first_row {
                continue;
            }
            ids(first_row, &shown_ids[..row - first_row]);
            tracks.kernel.draw::<F>(
                &tracks.schema,
                (&tracks.store, &tracks.easings),
                first..first + blocks.len(),
                out,
                stride,
            );
        }
    }
}

impl Tracks {
    /// The number of states that `sample_all` gives.
    pub fn count(&self) -> usize {
        self.shown
    }

    pub(super) fn drawn_life(&self, id: u32) -> Option<usize> {
        self.lives(self.ids.get(id)).find(|&track| self.is_started(track))
    }

    /// The moment that an id's drawing stands for, hidden or not. `None` if it is not being drawn.
    pub fn drawn_moment(&self, id: u32) -> Option<f64> {
        self.drawn_life(id).map(|track| self.own_moment(track))
    }

    /// The life of an id that is being drawn, hidden or not.
    pub fn drawn(&self, id: u32) -> Option<DrawnLife> {
        self.drawn_life(id).map(|track| DrawnLife {
            generation: self.tracks[track].generation.into(),
            moment: self.own_moment(track),
            teleports: Some(self.true_teleports(self.current(track).teleports)),
        })
    }

    /// The tick and the marks of the sample that an id's stepped fields are drawn from.
    pub fn drawn_sample(&self, id: u32) -> Option<(i64, Marks)> {
        let track = self.drawn_life(id)?;
        let sample = match self.current(track) {
            guess if guess.is(GUESSED) && guess.previous != NONE => self.store.sample(track, guess.previous),
            sample => sample,
        };
        Some((sample.tick as i64, Marks::of(sample)))
    }

    /// `sample`, which also gives the era that was drawn.
    pub fn sample_with_era(&mut self, id: u32, out: &mut [u8]) -> Option<Era> {
        let entry = self.ids.get(id);
        let track = self.lives(entry).find(|&track| self.is_started(track))?;
        let [drawn, newest] = [self.current(track), self.newest(track)].map(|at| self.true_teleports(at.teleports));
        let teleports = (entry.track == Some(track as u32)).then_some(drawn);
        self.draw_eased(track, out);
        Some(Era { teleports, is_latest: teleports == Some(newest) })
    }

    /// Writes the fields of one entity, hidden or not. Gives false if it is not being drawn.
    pub fn sample(&mut self, id: u32, out: &mut [u8]) -> bool {
        self.drawn_life(id).map(|track| self.draw_eased(track, out)).is_some()
    }

    fn draw_eased(&mut self, track: usize, out: &mut [u8]) {
        let ((block, bit), size) = (place(track), self.schema.size());
        if self.blocks[block].in_rows & bit == 0 {
            let (mut rows, wanted) = (std::mem::take(&mut self.rows), self.blocks[block].started);
            dispatch(DrawBlock {
                tracks: self,
                block,
                wanted,
                is_eased: true,
                out: &mut rows[block * COLUMNS * size..],
            });
            (self.rows, self.blocks[block].in_rows) = (rows, wanted);
        }
        let row = block * COLUMNS + (self.blocks[block].in_rows & (bit - 1)).count_ones() as usize;
        self.schema.copy_fields(&self.rows[row * size..][..size], out);
    }

    fn tick_s(&self) -> f32 {
        (1.0 / self.config.tick_rate) as f32
    }

    /// The state under any easing. It may write bytes outside the fields.
    pub(super) fn draw_uneased(&mut self, track: usize, out: &mut [u8]) {
        let (block, column) = (&self.blocks[track / COLUMNS], track % COLUMNS);
        if block.from[column] == block.to[column] {
            self.store.read(track, block.from[column], out);
        } else {
            let (block, wanted) = place(track);
            dispatch(DrawBlock { tracks: self, block, wanted, is_eased: false, out });
        }
    }

    /// Writes the fields of `count` entities, `stride` bytes apart; `out` must hold them all. `ids` is given their
    /// ids a few at a time, with the index of the first.
    pub fn sample_all(&mut self, out: &mut [u8], stride: usize, ids: impl FnMut(usize, &[u32])) {
        if self.shown > 0 {
            dispatch(DrawAll { tracks: self, out, stride, ids });
        }
    }

    #[cfg(test)]
    pub fn sample_all_portably(&mut self, out: &mut [u8], stride: usize, ids: impl FnMut(usize, &[u32])) {
        DrawAll { tracks: self, out, stride, ids }.run::<crate::playback::floats::Portable>();
    }
}
