//! The chunks that a viewer has at hand, and its place in each of their streams.

use crate::connection::messages::{Addressee, Message, Postmark};
use crate::recording::{
    Chunk, Cursor, Damage, Description, Lens, Matching, Note, Recording, Reveal, Source, Stream, Subject, Ticket, View,
    Views, read_notes,
};
use crate::schema::Scope;
use crate::snapshot::{Identity, Place};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::Arc;

const PRESENCE_SLACK_S: f64 = 0.5;

/// The chunks that have been asked for, by their index.
#[derive(Default)]
pub struct Shelf(BTreeMap<usize, Ticket>);

impl Shelf {
    /// Asks for these chunks, and lets all others go.
    pub fn stock(&mut self, recording: &mut Recording, wanted: Range<usize>) {
        self.0.retain(|index, _| wanted.contains(index));
        wanted.for_each(|index| _ = self.0.entry(index).or_insert_with(|| recording.request(index)));
    }

    pub fn get(&self, index: usize) -> Option<&Arc<Chunk>> {
        self.0.get(&index)?.get()
    }
}

/// A note as the game is to get it.
pub struct Letter {
    pub note: Note,
    pub bytes: Vec<u8>,
}

impl Letter {
    /// A change of level has a place among the messages too.
    pub fn message(&self) -> Message {
        let Note { tick, index, subject } = self.note;
        let plain = Message {
            tick,
            length: self.bytes.len(),
            postmark: Postmark { index, ..Postmark::default() },
            ..Message::default()
        };
        let Subject::Message { message_type, channel, to } = subject else { return plain };
        let entity = to.entity.map(|id| Addressee { id, age: None });
        Message { message_type, channel, postmark: Postmark { entity, ..plain.postmark }, ..plain }
    }
}

/// Chunks that follow each other, as they are being played.
pub struct Reel {
    followed: Option<u32>,
    loads_levels: bool,
    /// The tick of the first states, and the index of the last chunk that has been appended.
    pub origin_tick: i64,
    pub last_chunk: usize,
    pub world: Cursor,
    pub newest_snapshot: i64,
    /// The ticks of the snapshots that have been read, and that the position has not passed.
    pub coming_snapshots: VecDeque<i64>,
    /// These two are empty unless a player is followed.
    pub steps: Cursor,
    pub views: Views,
    pub newest_step: i64,
    /// The frame that is being drawn.
    pub view: View,
    /// The level as of the letters that have gone.
    pub level: Option<u32>,
    pub letters: VecDeque<Letter>,
    /// The place of the first change of level among them. It and the next are unset unless the game loads levels.
    pub next_change: Option<Place>,
    /// A change has gone since the last step, which may have held back the batches after it.
    pub has_passed_change: bool,
    /// The spawns and despawns that the player predicted, and that the drawing has yet to reach: each with its tick, and
    /// whether it is a spawn.
    pub foreseen: VecDeque<(i64, Identity, bool)>,
    /// The entities that are drawn for that, and that the world has yet to have.
    pub early: Vec<Identity>,
}

impl Reel {
    pub fn new(description: &Description, followed: Option<u32>, loads_levels: bool, first: &Chunk) -> Self {
        let lens = followed.filter(|_| first.summary.source == Source::Server).map(|player| Lens {
            player,
            shows_unseen: false,
            reveal: Reveal::UpTo(Scope::Owner),
        });
        Self {
            followed,
            loads_levels,
            origin_tick: first.summary.origin_tick,
            last_chunk: first.location.index,
            world: Cursor::new(description, Stream::World, lens),
            newest_snapshot: i64::MIN,
            coming_snapshots: VecDeque::new(),
            steps: Cursor::new(description, Stream::Steps, lens),
            views: Views::default(),
            newest_step: i64::MIN,
            view: View::at(f64::MIN),
            level: first.summary.level,
            letters: VecDeque::new(),
            next_change: None,
            has_passed_change: false,
            foreseen: VecDeque::new(),
            early: Vec::new(),
        }
    }

    pub fn append(&mut self, chunk: &Arc<Chunk>, description: &Description, matching: &Matching) -> Result<(), Damage> {
        let (origin_tick, mut budget) = (chunk.summary.origin_tick, description.budget);
        self.last_chunk = chunk.location.index;
        self.world.append(chunk)?;
        // What earlier chunks have left waiting counts too.
        let waiting = self.letters.iter().map(|letter| size_of::<Letter>() + letter.bytes.len()).sum::<usize>();
        budget.0 = budget.0.saturating_sub(waiting + self.views.iter().count() * size_of::<View>());
        if let Some(player) = self.followed {
            self.steps.append(chunk)?;
            let views = self.views.read(chunk.player(player)[0], origin_tick, chunk.summary.reach, budget);
            views.map_err(|error| chunk.blame(error))?;
        }
        // A player's ticks are those of its snapshots, so it is there for a little longer.
        let (players, slack) = (&chunk.summary.players, description.manifest.ticks(PRESENCE_SLACK_S));
        let is_there = |client, tick| {
            let found = players.binary_search_by_key(&client, |player| player.client).map(|index| players[index]);
            found.is_ok_and(|player| (player.first_tick - slack..=player.last_tick + slack).contains(&tick))
        };
        let read = read_notes(chunk.notes(), origin_tick, budget, |note, bytes, budget| {
            let Subject::Message { message_type, channel, to } = note.subject else {
                self.letters.push_back(Letter { note, bytes });
                return Ok(());
            };
            let is_for_another = chunk.summary.source == Source::Server
                && (to.client.is_some_and(|client| Some(client) != self.followed)
                    || self.followed.is_some_and(|player| !is_there(player, note.tick)));
            if let Some((message_type, bytes)) = matching.message(message_type, bytes)?.filter(|_| !is_for_another) {
                budget.spend(bytes.len(), "its messages")?;
                self.letters.push_back(Letter {
                    note: Note { subject: Subject::Message { message_type, channel, to }, ..note },
                    bytes,
                });
            }
            Ok(())
        });
        // A client records a message when it gives it, which may be later than its turn.
        self.letters.make_contiguous().sort_by_key(|letter| (letter.note.tick, letter.note.index));
        self.find_next_change();
        read.map_err(|error| chunk.blame(error))
    }

    fn find_next_change(&mut self) {
        let note = self.letters.iter().map(|letter| letter.note).find(|note| matches!(note.subject, Subject::Level(_)));
        self.next_change =
            note.filter(|_| self.loads_levels).map(|note| Place { messages: note.index, ..Place::at(note.tick) });
    }

    /// The next change of level, if the drawing has come to it.
    pub fn due_change(&self) -> Option<Place> {
        self.next_change.filter(|change| change.tick as f64 <= self.view.playback)
    }

    pub fn pop_letter(&mut self) -> Option<Letter> {
        self.letters.pop_front().inspect(|letter| {
            if let Subject::Level(level) = letter.note.subject {
                (self.level, self.has_passed_change) = (Some(level), self.loads_levels);
                self.find_next_change();
            }
        })
    }
}
