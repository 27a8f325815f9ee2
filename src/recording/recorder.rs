//! The chunk that is being written.

use super::change::{Batch, BatchKind};
use super::chunk::{assemble, checksum};
use super::description::{describe, format_bytes, format_of};
use super::entity_writer::EntityWriter;
use super::notes::{Note, NoteWriter, Subject};
use super::sightings::{Sighting, SightingWriter};
use super::summary::{MAX_MARKER_BYTES, Marker, Player, Source, Summary};
use super::tape::Tape;
use super::views::{MAX_REACH_S, View, ViewWriter};
use crate::error::Result;
use crate::manifest::Manifest;
use crate::memory::{Grow, has_headroom, has_room};
use std::collections::btree_map::{BTreeMap, Entry};

/// A chunk is full once it has this much more than twice its keyframe.
const FULL_BYTES: usize = 8 << 20;
/// A chunk can only end at a snapshot, so these bound what a pause adds to it.
const MAX_NOTE_BYTES: usize = 96 << 20;
const MAX_MARKERS: usize = 1024;

struct PlayerWriter {
    player: Player,
    views: ViewWriter,
    sightings: SightingWriter,
}

pub struct Recorder {
    description: Vec<u8>,
    most_reach: i64,
    /// Its players are filled in when it is written.
    summary: Summary,
    level: Option<u32>,
    pub world: EntityWriter,
    pub steps: EntityWriter,
    notes: NoteWriter,
    players: BTreeMap<u32, PlayerWriter>,
    keyframe_bytes: usize,
    summary_tape: Tape,
    pub dropped_messages: u64,
}

pub fn check_marker(text: &str, count: usize) -> Result {
    let length = text.len();
    ensure!(length <= MAX_MARKER_BYTES, Limit, "text has {length} bytes; the most is {MAX_MARKER_BYTES}");
    ensure!(count < MAX_MARKERS, Limit, "the chunk has {MAX_MARKERS} markers, which is the most");
    Ok(())
}

impl Recorder {
    /// Begins a recording whose first states are those of `tick`, if there is memory for it.
    pub fn new(manifest: &Manifest, source: Source, tick: i64, level: Option<u32>) -> Option<Self> {
        has_room(format_bytes(manifest)).then_some(())?;
        let (description, format) = (describe(manifest)?, format_of(manifest, usize::MAX));
        let mut recorder = Self {
            summary: Summary {
                source,
                number: 0,
                origin_tick: tick,
                first_tick: tick,
                last_tick: tick,
                reach: 0,
                level,
                description_checksum: checksum(&description),
                players: Vec::new(),
                markers: Vec::new(),
            },
            description,
            most_reach: (MAX_REACH_S * manifest.settings.tick_rate) as i64,
            level,
            world: EntityWriter::new(format.clone()),
            steps: EntityWriter::new(format),
            notes: NoteWriter::default(),
            players: BTreeMap::new(),
            keyframe_bytes: 0,
            summary_tape: Tape::default(),
            dropped_messages: 0,
        };
        recorder.begin_chunk();
        Some(recorder)
    }

    /// Whether any part has found no memory. It then writes no more chunks, and is to be dropped.
    pub fn has_failed(&self) -> bool {
        self.world.has_failed() || self.steps.has_failed() || self.notes.tape.has_failed
    }

    /// Takes the news of whether memory for it was refused, and gives that back.
    pub fn fail_if(&mut self, was_refused: bool) -> bool {
        if was_refused {
            self.world.fail();
        }
        was_refused
    }

    fn begin_chunk(&mut self) {
        let (tick, summary) = (self.summary.last_tick, &mut self.summary);
        (summary.origin_tick, summary.first_tick, summary.level) = (tick, tick, self.level);
        summary.markers.clear();
        self.world.restart(tick);
        self.steps.restart(tick);
        self.notes.restart(tick);
        self.players.clear();
        self.keyframe_bytes = self.byte_count();
    }

    pub fn first_tick(&self) -> i64 {
        self.summary.first_tick
    }

    /// Has playing begin later than the first states.
    pub fn start_at(&mut self, tick: i64) {
        self.extend_to(tick);
        self.summary.first_tick = tick.max(self.summary.origin_tick);
    }

    pub fn extend_to(&mut self, tick: i64) {
        self.summary.last_tick = self.summary.last_tick.max(tick);
    }

    pub fn begin_snapshot(&mut self, tick: i64) -> Batch {
        let batch = Batch { tick, kind: BatchKind::Snapshot };
        self.world.begin(batch);
        self.extend_to(tick);
        batch
    }

    pub fn add_note(&mut self, note: Note, bytes: &[u8]) {
        if let Subject::Level(level) = note.subject {
            self.level = Some(level);
        } else if self.notes.tape.bytes().len() + bytes.len() > MAX_NOTE_BYTES {
            return self.dropped_messages += 1;
        }
        self.notes.write(note, bytes);
    }

    pub fn add_marker(&mut self, tick: i64, code: u32, text: &str) -> Result {
        check_marker(text, self.summary.markers.len())?;
        self.summary.markers.push(Marker { tick, code, text: text.into() });
        Ok(())
    }

    fn write_player(&mut self, client: u32, tick: i64, write: impl FnOnce(&mut PlayerWriter)) {
        let origin = self.summary.origin_tick;
        let player = match self.players.entry(client) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(_) if !has_headroom() => return self.world.fail(),
            Entry::Vacant(entry) => entry.insert(PlayerWriter {
                player: Player { client, first_tick: tick.max(origin), last_tick: tick },
                views: ViewWriter::new(origin),
                sightings: SightingWriter::new(origin),
            }),
        };
        write(player);
        let has_failed = player.views.tape.has_failed || player.sightings.tape.has_failed;
        self.fail_if(has_failed);
    }

    /// Says that all that a player could see up to `tick` has been recorded.
    pub fn extend_player(&mut self, client: u32, tick: i64) {
        self.write_player(client, tick, |writer| writer.player.last_tick = writer.player.last_tick.max(tick));
    }

    pub fn add_view(&mut self, client: u32, view: View) {
        let most_reach = self.most_reach;
        self.write_player(client, view.time as i64, |writer| writer.views.write(view, most_reach));
    }

    pub fn add_sighting(&mut self, client: u32, sighting: Sighting) {
        self.write_player(client, sighting.after, |writer| writer.sightings.write(sighting));
    }

    fn byte_count(&self) -> usize {
        let players =
            self.players.values().map(|each| each.views.tape.bytes().len() + each.sightings.tape.bytes().len());
        self.world.bytes().len() + self.steps.bytes().len() + self.notes.tape.bytes().len() + players.sum::<usize>()
    }

    /// Whether the chunk spans this many ticks, or is too large to go on.
    pub fn is_full(&self, ticks: i64) -> bool {
        self.summary.last_tick - self.summary.first_tick >= ticks
            || self.byte_count() > FULL_BYTES + 2 * self.keyframe_bytes
    }

    /// Writes the chunk as it stands, which can then go on. It says whether there was memory for all of it.
    pub fn write_chunk(&mut self, bytes: &mut Vec<u8>) -> bool {
        self.summary.players.clear();
        if !self.summary.players.grow_to(self.players.len()) {
            return false;
        }
        self.summary.players.extend(self.players.values().map(|each| each.player));
        self.summary.reach = self.players.values().map(|each| each.views.reach).max().unwrap_or(0);
        // A clip that is refused must not end what it is cut from.
        self.summary_tape.has_failed = false;
        self.summary_tape.clear();
        self.summary.write(&mut self.summary_tape);
        self.world.flush();
        self.steps.flush();
        let fixed = [&self.description[..], self.world.bytes(), self.steps.bytes(), self.notes.tape.bytes()];
        let players = self.players.values().flat_map(|each| [each.views.tape.bytes(), each.sightings.tape.bytes()]);
        !self.has_failed()
            && !self.summary_tape.has_failed
            && assemble(self.summary_tape.bytes(), fixed.into_iter().chain(players), bytes)
    }

    /// As `write_chunk`, and begins the next at its last tick. That knows nothing yet of what any player sees.
    pub fn end_chunk(&mut self, bytes: &mut Vec<u8>) -> bool {
        let is_written = self.write_chunk(bytes);
        self.fail_if(!is_written);
        self.summary.number += 1;
        self.begin_chunk();
        is_written
    }
}
