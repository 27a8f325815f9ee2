//! Cuts a short recording of one player's view from a server's chunks. What it is not to reveal is not in its bytes.

use super::PREROLL_S;
use super::change::{Batch, BatchKind, Change, Leave, State};
use super::chunk::{Chunk, Damage, Stream};
use super::concealed::Concealed;
use super::cursor::{Cursor, Lens, Reveal};
use super::description::{Description, format_bytes};
use super::entity_writer::EntityWriter;
use super::notes::{Addressing, Note, Subject, read_notes};
use super::recorder::Recorder;
use super::room::{check_room, no_room};
use super::sightings::Life;
use super::summary::Source;
use super::views::Views;
use crate::error::Result;
use crate::manifest::Manifest;
use crate::memory::Grow;
use crate::schema::{Reference, Scope};
use crate::snapshot::{Departure, Group, Identity, Place};
use crate::typed_messages::MessageCoder;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

/// More than a byte of a player's views or sightings comes to, once it has been read and indexed.
const BYTES_PER_PLAYER_BYTE: usize = 256;

pub struct Request<'a> {
    pub lens: Lens,
    /// It ends at this tick, or at the last that the player's view is known for.
    pub last_tick: i64,
    pub ticks: i64,
    pub has_messages: bool,
    /// Whether a message to an entity went to the player.
    pub was_sent: &'a dyn Fn(Note) -> bool,
    /// The types to leave out.
    pub withheld: &'a BTreeSet<usize>,
}

/// Takes out of each change what the clip is not to have.
struct Censor<'a> {
    manifest: &'a Manifest,
    request: &'a Request<'a>,
    /// The lives that the player sees, which alone a reference may name.
    nameable: FxHashSet<Life>,
    concealed: &'a mut Concealed,
    /// The clip's slot for each of the server's, and the ticks and places among the notes that each id is in the clip for.
    slots: FxHashMap<usize, usize>,
    stays: FxHashMap<u32, Vec<Range<(i64, u16)>>>,
    /// The ticks of the last two snapshots.
    snapshots: [i64; 2],
    lanes: Vec<Group>,
}

impl Censor<'_> {
    fn reference(&self, reference: Reference) -> Option<Reference> {
        (self.request.lens.shows_unseen || self.nameable.contains(&reference.into())).then_some(reference)
    }

    fn identity(&self, identity: Identity) -> Identity {
        let granted = identity.granted;
        let is_public =
            granted == Scope::Team && !self.manifest.types[identity.entity_type].schema.has_fields_for(granted);
        Identity { granted: if is_public { Scope::Everyone } else { granted }, ..identity }
    }

    /// A parent stays named, or its child would be drawn at its local coordinates.
    fn lanes(&mut self, identity: Identity, lanes: &[Group]) -> &[Group] {
        let (layout, mut own) =
            (self.manifest.format.layout(identity.entity_type, identity.granted), std::mem::take(&mut self.lanes));
        lanes[..layout.groups()].clone_into(&mut own);
        let (quantiser, flat) = (layout.schema().quantiser(), own.as_flattened_mut());
        let parent = quantiser.parent_in(flat);
        quantiser.translate(flat, identity.granted, |to| self.reference(to).or(parent.filter(|&parent| parent == to)));
        // The spare lanes of the last group may be those of a narrower scope.
        flat[layout.lane_count()..].fill(0);
        self.lanes = own;
        &self.lanes
    }

    /// Whether a state's parent is in the clip, as far as is known, if it has one.
    fn may_ride(&mut self, State { identity, lanes, .. }: State) -> bool {
        let parent = self.manifest.types[identity.entity_type].schema.quantiser().parent_in(lanes.as_flattened());
        parent.is_none_or(|parent| {
            let is_seen = self.reference(parent).is_some();
            self.concealed.note_ride(identity.into(), parent.into(), is_seen)
        })
    }

    fn pass(&mut self, writer: &mut EntityWriter, batch: Batch, slot: usize, change: Change) {
        let (Change::State(State { identity, .. }) | Change::Leave(identity, _)) = change;
        if writer.has_failed() || !self.slots.grow(1) || !self.stays.grow(1) || !self.concealed.grow() {
            return writer.fail();
        }
        if self.request.withheld.contains(&identity.entity_type) {
            return self.concealed.add(identity.into());
        }
        let change = match change {
            Change::State(state) if !self.may_ride(state) => {
                Change::Leave(identity, Leave { place: Place::at(batch.tick), cause: Departure::OutOfView, last: None })
            }
            _ => change,
        };
        let (identity, count) = (self.identity(identity), self.slots.len());
        let (slot, stays) = (*self.slots.entry(slot).or_insert(count), self.stays.entry(identity.id).or_default());
        match change {
            Change::State(state) => {
                // The id may have been a hidden entity's until then.
                let from = state.birth.map_or((batch.tick, 0), |place| (place.tick, place.messages));
                stays.extend(writer.known(slot).is_none().then_some(from..(i64::MAX, 0)));
                let lacks_secrets =
                    identity.granted < Scope::Owner && self.manifest.types[identity.entity_type].schema.has_secrets();
                let mut state = State { identity, lanes: self.lanes(identity, state.lanes), ..state };
                // To be awake with no change would tell of a change to a secret field.
                state.resting |= lacks_secrets && writer.has(slot, state);
                if !writer.has_resting(slot, state) {
                    writer.write(batch, slot, state);
                }
            }
            Change::Leave(_, leave) => {
                // It may have been hidden at any time since the snapshot before.
                let last_seen = self.snapshots.into_iter().rfind(|&tick| tick < leave.place.tick).unwrap_or(i64::MIN);
                let is_hidden = leave.cause == Departure::OutOfView;
                let until = if is_hidden { (last_seen + 1, 0) } else { (leave.place.tick, leave.place.messages) };
                stays.iter_mut().for_each(|stay| stay.end = until.min(stay.end));
                writer.leave(
                    batch.tick,
                    slot,
                    Leave { last: leave.last.map(|last| self.lanes(identity, last)), ..leave },
                );
            }
        }
    }

    /// Copies a stream from the states at one tick up to those of another.
    fn copy(&mut self, cursor: &mut Cursor, writer: &mut EntityWriter, [from, to]: [i64; 2]) -> Result<(), Damage> {
        self.slots.clear();
        self.stays.clear();
        self.snapshots = [i64::MIN; 2];
        let lives = |tick| Batch { tick, kind: BatchKind::Lives };
        cursor.start_at(from, &mut |tick, slot, change: Change| self.pass(writer, lives(tick), slot, change))?;
        while let Some(batch) = cursor.peek()?.filter(|batch| batch.tick <= to) {
            if batch.kind == BatchKind::Snapshot {
                writer.begin(batch);
                if batch.tick > self.snapshots[1] {
                    self.snapshots = [self.snapshots[1], batch.tick];
                }
            }
            cursor.read(&mut |tick, slot, change: Change| {
                let is_usual = tick == batch.tick && batch.kind == BatchKind::Snapshot;
                self.pass(writer, if is_usual { batch } else { lives(tick) }, slot, change);
            })?;
        }
        Ok(())
    }

    fn admits(&self, note: Note) -> bool {
        let Subject::Message { to: Addressing { client, entity }, .. } = note.subject else { return false };
        let lens = &self.request.lens;
        let may_know = match client {
            Some(client) => client == lens.player && matches!(lens.reveal, Reveal::UpTo(Scope::Owner)),
            None => entity.is_none() || lens.shows_unseen || (self.request.was_sent)(note),
        };
        let is_there =
            |id| self.stays.get(&id).into_iter().flatten().any(|stay| stay.contains(&(note.tick, note.index)));
        may_know && entity.is_none_or(is_there)
    }
}

/// `chunks` follow each other, and were written for this description.
pub fn cut(description: &Description, chunks: &[Arc<Chunk>], request: &Request) -> Result<Vec<u8>> {
    let mut concealed = Concealed::default();
    loop {
        let clip = cut_without(&mut concealed, description, chunks, request)?;
        if !concealed.add_missed_riders().ok_or_else(|| no_room("a clip"))? {
            return Ok(clip);
        }
    }
}

/// Leaves out the riders of what is `concealed`, and adds to that as it goes.
fn cut_without(
    concealed: &mut Concealed,
    description: &Description,
    chunks: &[Arc<Chunk>],
    request: &Request,
) -> Result<Vec<u8>> {
    let (manifest, player) = (&*description.manifest, request.lens.player);
    let stays = chunks.iter().flat_map(|chunk| &chunk.summary.players).filter(|stay| stay.client == player);
    let (known_from, known_to) =
        stays.fold((i64::MAX, i64::MIN), |(from, to), stay| (from.min(stay.first_tick), to.max(stay.last_tick)));
    let last_tick = request.last_tick.min(known_to);
    let first_tick = last_tick.saturating_sub(request.ticks).max(known_from);
    ensure!(first_tick < last_tick, NotFound, "nothing of client {player}'s view has been kept for that time");

    let (reach, preroll) =
        (chunks.iter().map(|chunk| chunk.summary.reach).max().unwrap_or(0), manifest.ticks(PREROLL_S));
    let start = chunks.iter().rposition(|chunk| chunk.summary.origin_tick <= first_tick - preroll - reach).unwrap_or(0);
    let (chunks, mut views) = (&chunks[start..], Views::default());
    let player_bytes: usize = chunks.iter().flat_map(|chunk| chunk.player(player)).map(<[u8]>::len).sum();
    check_room(player_bytes * BYTES_PER_PLAYER_BYTE + format_bytes(manifest), "a clip")?;
    let mut cursors = [Stream::World, Stream::Steps].map(|stream| Cursor::new(description, stream, Some(request.lens)));
    for chunk in chunks {
        views.read(chunk.player(player)[0], chunk.summary.origin_tick, reach, description.budget)?;
        cursors.iter_mut().try_for_each(|cursor| cursor.append(chunk)).map_err(|damage| damage.error)?;
    }
    let earliest = views.move_to((first_tick - preroll) as f64).playback.floor() as i64;
    let origin_tick = earliest.clamp(chunks[0].summary.origin_tick, first_tick);

    let mut recorder = Recorder::new(manifest, Source::Clip, origin_tick, chunks[chunks.len() - 1].summary.level)
        .ok_or_else(|| no_room("a clip"))?;
    recorder.start_at(first_tick);
    recorder.extend_to(last_tick);
    [first_tick, last_tick].into_iter().for_each(|tick| recorder.extend_player(player, tick));
    views.iter().take_while(|view| view.time <= last_tick as f64).for_each(|view| recorder.add_view(player, view));
    let lives = |is_shown| cursors[0].coming_lives().filter(move |life| life.1 == is_shown).map(|(life, _)| life);
    lives(false).for_each(|life| concealed.add(life));
    let (nameable, (slots, stays, snapshots, lanes)) = (lives(true).collect(), Default::default());
    let mut censor = Censor { manifest, request, nameable, concealed, slots, stays, snapshots, lanes };
    let [world, steps] = &mut cursors;
    censor.copy(steps, &mut recorder.steps, [origin_tick, last_tick]).map_err(|damage| damage.error)?;
    censor.copy(world, &mut recorder.world, [origin_tick, last_tick]).map_err(|damage| damage.error)?;

    let mut coder = MessageCoder::new(manifest);
    for chunk in chunks.iter().filter(|_| request.has_messages) {
        read_notes(chunk.notes(), chunk.summary.origin_tick, description.budget, |note, bytes, _| {
            if let Subject::Message { message_type, .. } = note.subject
                && (origin_tick..=last_tick).contains(&note.tick)
                && censor.admits(note)
            {
                recorder.add_note(note, coder.repack(manifest, (message_type, &bytes), |to| censor.reference(to))?);
            }
            Ok(())
        })?;
    }
    let mut bytes = Vec::new();
    if recorder.write_chunk(&mut bytes) { Ok(bytes) } else { Err(no_room("a clip")) }
}
