//! Starting and ending tracks. An id has one for each life that is still to be played.

use super::block::Block;
use super::{ENDLESS, LifeNumber, Marks, NO_SNAPSHOTS, Track, Tracks, VACANT, place};
use crate::error::{Outcome, Result};
use crate::playback::floats::{COLUMNS, columns};
use crate::playback::ids::Entry;
use crate::playback::store::{NONE, RESTING, STAND_IN, Sample};

/// The lives of one id that can wait to be drawn. One more ends the oldest.
const MAX_LIVES: usize = 8;

impl Tracks {
    /// An id's lives, latest first.
    #[inline]
    pub(super) fn lives(&self, entry: Entry) -> impl Iterator<Item = usize> {
        std::iter::successors(entry.track, |&track| self.tracks[track as usize].earlier).map(|track| track as usize)
    }

    #[inline]
    pub(super) fn life_at(&self, entry: Entry, tick: i64) -> Option<usize> {
        self.lives(entry).find(|&track| tick > self.tracks[track].after).filter(|&track| tick <= self.tracks[track].end)
    }

    /// Starts a life of an id that has been despawned or is new, even at a tick that its last life took. One that `is_held`
    /// is not drawn until it has been released.
    pub fn begin(&mut self, id: u32, (tick, state, marks): (i64, &[u8], Marks), is_held: bool) -> Result {
        let (entry, first) = (self.ids.get(id), (tick, state, self.with_parent(marks, state)));
        self.spawn(id, Entry { ended_at: entry.ended_at.min(tick - 1), ..entry }, first, is_held)
    }

    #[cold]
    pub(super) fn spawn(
        &mut self,
        id: u32,
        entry: Entry,
        (tick, state, marks): (i64, &[u8], Marks),
        is_held: bool,
    ) -> Result {
        self.reserve(1)?;
        let Some(track) = self.vacant.pop().map(|track| track as usize) else { return Ok(()) };
        let bucket = self.snapshots.bucket;
        self.lives_begun = self.lives_begun.wrapping_add(1);
        self.tracks[track] = Track {
            newest: bucket,
            earlier: entry.track,
            after: entry.ended_at,
            is_held,
            number: self.lives_begun,
            ..VACANT
        };
        self.easings[track].clear();
        self.store.release_all(track);
        self.store.set_sample(track, bucket, marks.sample(tick));
        self.store.write(track, bucket, state);
        self.blocks[track / COLUMNS].occupy(track % COLUMNS, id, bucket);
        let entry = Entry { track: Some(track as u32), ..entry };
        self.ids.set(id, entry);
        let surplus = self.lives(entry).nth(MAX_LIVES);
        surplus.into_iter().for_each(|oldest| self.free(oldest));
        self.seek(track);
        Ok(())
    }

    pub fn latest_life(&self, id: u32) -> Option<LifeNumber> {
        self.ids.get(id).track.map(|track| self.tracks[track as usize].number)
    }

    pub fn latest_generation(&self, id: u32) -> Option<u16> {
        self.ids.get(id).track.map(|track| self.tracks[track as usize].generation)
    }

    /// Whether an id's latest life is of this generation, and has not been despawned.
    pub fn is_living(&self, id: u32, generation: u16) -> bool {
        let latest = self.ids.track(id).map(|track| &self.tracks[track as usize]);
        latest.is_some_and(|track| track.generation == generation && track.end == ENDLESS)
    }

    /// Says what references call an id's latest life.
    pub fn set_generation(&mut self, id: u32, generation: u16) {
        self.ids.get(id).track.into_iter().for_each(|track| self.tracks[track as usize].generation = generation);
    }

    fn find_life(&self, id: u32, life: Option<LifeNumber>) -> Option<usize> {
        self.lives(self.ids.get(id)).find(|&track| Some(self.tracks[track].number) == life)
    }

    /// Whether a life has yet to be played to its end.
    pub fn has_life(&self, id: u32, life: Option<LifeNumber>) -> bool {
        self.find_life(id, life).is_some()
    }

    /// Lets a life be drawn.
    pub fn release(&mut self, id: u32, life: Option<LifeNumber>) {
        if let Some(track) = self.find_life(id, life).filter(|&track| self.tracks[track].is_held) {
            self.tracks[track].is_held = false;
            self.seek(track);
        }
    }

    /// Stops drawing a life, wherever the drawing is.
    pub fn cut_short(&mut self, id: u32, life: Option<LifeNumber>) {
        self.find_life(id, life).into_iter().for_each(|track| self.free(track));
    }

    /// Ends an id's life when the drawing reaches `tick`. Samples up to and including that tick are part of the
    /// life, and later ones start another. Repeating it is harmless.
    pub fn despawn(&mut self, id: u32, tick: i64) -> Result<Outcome> {
        let entry = self.ids.get(id);
        let life = self.life_at(entry, tick);
        if tick <= entry.ended_at {
            // A life that ends sooner than was known has nowhere to put its later samples.
            let Some(track) = life.filter(|&track| tick < self.tracks[track].end) else {
                return Ok(Outcome::Duplicate);
            };
            if entry.track == Some(track as u32) {
                self.ids.set(id, Entry { ended_at: tick, ..entry });
            }
            self.tracks[track].end = tick;
            self.end_if_due(track);
            return Ok(Outcome::Done);
        }
        let outlived = life.filter(|&track| self.store.sample(track, self.tracks[track].newest).tick > tick as f64);
        if let Some(track) = outlived.filter(|&track| self.current(track).tick > tick as f64) {
            // Everything that is left of it came after the despawn, so it is the next life already.
            self.tracks[track].after = tick;
            self.ids.set(id, Entry { ended_at: tick, ..entry });
            self.forget_past(track);
            return Ok(Outcome::Done);
        }
        self.reserve(usize::from(outlived.is_some()))?;
        self.ids.reserve(1)?;
        self.ids.set(id, Entry { ended_at: tick, ..entry });
        if let Some(track) = life {
            self.tracks[track].end = tick;
            self.revisions = self.revisions.wrapping_add(self.has_ended(track).into());
            let (block, bit) = place(track);
            self.blocks[block].busy |= bit;
            if outlived.is_some() {
                self.split(id, track, tick)?;
            }
            self.end_if_due(track);
        }
        Ok(Outcome::Done)
    }

    /// Moves the samples after `tick` to a new life, since they overtook the news that this one ended.
    fn split(&mut self, id: u32, track: usize, tick: i64) -> Result {
        let last = self.bucket_at_or_before(track, tick as f64);
        let mut bucket = self.store.sample(track, last).next;
        self.revise(track, |tracks| {
            tracks.store.link(track, last, NONE);
            tracks.tracks[track].newest = last;
        });
        let mut state = std::mem::take(&mut self.copy);
        let mut pushed = Ok(());
        while bucket != NONE && pushed.is_ok() {
            let sample = self.store.sample(track, bucket);
            self.store.read(track, bucket, &mut state);
            self.store.release(track, bucket);
            if !sample.is(STAND_IN) {
                pushed = self.push(id, sample.tick as i64, &state, Marks::of(sample)).map(drop);
            }
            bucket = sample.next;
        }
        self.copy = state;
        pushed
    }

    fn end_if_due(&mut self, track: usize) {
        if self.is_live(track) && self.has_ended(track) {
            self.free(track);
        }
    }

    pub(super) fn is_live(&self, track: usize) -> bool {
        let (block, bit) = place(track);
        self.blocks[block].live & bit != 0
    }

    /// Frees a life, and those before it.
    pub(super) fn free(&mut self, track: usize) {
        if let Some(earlier) = self.tracks[track].earlier {
            self.free(earlier as usize);
        }
        let id = self.blocks[track / COLUMNS].ids[track % COLUMNS];
        let entry = self.ids.get(id);
        let later = self.lives(entry).find(|&later| self.tracks[later].earlier == Some(track as u32));
        match later {
            Some(later) => self.tracks[later].earlier = None,
            None => self.ids.set(id, Entry { track: None, ..entry }),
        }
        self.change_masks(track, |block, bit| block.vacate(bit));
        self.vacant.push(track as u32);
    }

    pub(super) fn change_masks(&mut self, track: usize, change: impl FnOnce(&mut Block, u8)) {
        let (block, bit) = place(track);
        let block = &mut self.blocks[block];
        self.shown -= block.shown().count_ones() as usize;
        change(block, bit);
        self.shown += block.shown().count_ones() as usize;
    }

    /// Drops an id at once. Its next sample starts it again, unless that is from before a despawn.
    pub fn remove(&mut self, id: u32) -> bool {
        self.ids.get(id).track.map(|track| self.free(track as usize)).is_some()
    }

    /// Leaves an id's present lives out of `sample_all`, or puts them back. They are still played.
    pub fn set_hidden(&mut self, id: u32, hidden: bool) {
        let mut life = self.ids.get(id).track;
        while let Some(track) = life {
            self.change_masks(track as usize, |block, bit| {
                block.hidden = block.hidden & !bit | (bit * u8::from(hidden))
            });
            life = self.tracks[track as usize].earlier;
        }
    }

    /// Drops every entity, and forgets the sender's ticks.
    pub fn clear(&mut self) {
        self.ids.clear();
        self.blocks.fill(Block::VACANT);
        self.vacant.clear();
        self.vacant.extend((0..self.tracks.len() as u32).rev());
        (self.snapshots, self.moment, self.shown) = (NO_SNAPSHOTS, f64::MIN, 0);
    }

    /// Carries the entities over to a sender whose ticks have gone back to `tick`. Each stays as it is until its
    /// next sample, and is then eased there.
    pub fn rewind(&mut self, tick: i64) {
        for track in 0..self.tracks.len() {
            if self.is_live(track) && self.tracks[track].end != ENDLESS {
                self.free(track);
            }
        }
        self.ids.clear();
        self.snapshots = NO_SNAPSHOTS;
        for block in 0..self.blocks.len() {
            for track in columns(self.blocks[block].live).map(|column| block * COLUMNS + column) {
                let entry = Entry { track: Some(track as u32), ended_at: i64::MIN };
                self.ids.set(self.blocks[block].ids[track % COLUMNS], entry);
                self.revise(track, |tracks| tracks.restart(track, tick));
            }
        }
        self.moment = tick as f64;
    }

    fn restart(&mut self, track: usize, tick: i64) {
        let newest = self.tracks[track].newest;
        let teleports = self.store.sample(track, newest).teleports;
        self.store.release_all(track);
        self.store.set_sample(track, newest, Sample::new(tick as f64, teleports, STAND_IN | RESTING));
        self.tracks[track] = Track { newest, after: i64::MIN, number: self.tracks[track].number, ..VACANT };
        self.blocks[track / COLUMNS].current[track % COLUMNS] = newest;
    }
}
