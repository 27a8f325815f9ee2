//! Records what each player could see, by comparing its view after each snapshot with the one before, and when its frames
//! were drawn.

use crate::manifest::{NO_TEAM, Visibility};
use crate::memory::{Grow, has_headroom};
use crate::recording::{EntityWriter, Life, Look, Recorder, Sighting, SightingKind, View};
use crate::schema::Scope;
use crate::server::peer::{Peers, unlocked};
use crate::server::slot::{Slot, SlotPhase};
use crate::server::view::View as ClientView;
use crate::server::world::World;
use crate::snapshot::Departure;
use std::collections::BTreeMap;

/// What a recording calls the life that spawned with this serial. It is never 0.
pub fn generation_of(serial: u64) -> u16 {
    (serial % u64::from(u16::MAX)) as u16 + 1
}

/// What has been recorded of one of a view's slots. It has no look once the entity is leaving.
#[derive(Clone, Copy, PartialEq)]
struct Recorded {
    life: Life,
    look: Option<Look>,
    /// What the player has gained, while that waits for a fresh state.
    awaited: Option<Look>,
}

#[derive(Default)]
struct Player {
    slots: Vec<Option<Recorded>>,
    /// The last snapshot that has been compared, and the last view's moment.
    reviewed_tick: Option<i64>,
    playback: Option<f64>,
    /// The recording's first snapshot since that comparison.
    next_recorded: Option<i64>,
}

#[derive(Default)]
pub struct Sights(BTreeMap<u32, Player>);

/// A slot that is leaving has no entity to ask, so it is taken to be as secret as its type can be.
fn look_of(world: &World, view: &ClientView, slot: &Slot) -> Look {
    let entity_type = &world.manifest.types[slot.identity.entity_type];
    let has_teams = entity_type.team_visibility.is_some() || entity_type.schema.has_fields_for(Scope::Team);
    let plain = Look { mode: slot.identity.mode, audience: slot.audience, team: None, is_team_only: false };
    match slot.phase {
        _ if !has_teams => plain,
        SlotPhase::Live => Look {
            team: Some(world.entities[slot.entity as usize].team).filter(|&team| team != NO_TEAM),
            is_team_only: view.interest.is_seen_only_for_team(world, slot.entity),
            ..plain
        },
        _ => Look { is_team_only: entity_type.visibility == Visibility::Never, ..plain },
    }
}

/// What may be shown of the time between two looks. If they differ in team, its secrets may have been of either.
fn least_of(look: Look, other: Look) -> Look {
    let is_same_team = (look.team, look.is_team_only) == (other.team, other.is_team_only);
    Look {
        audience: look.audience.min(other.audience),
        team: look.team.filter(|_| is_same_team),
        is_team_only: look.is_team_only || other.is_team_only,
        ..look
    }
}

fn recorded(world: &World, view: &ClientView, slot: &Slot) -> Option<Recorded> {
    let life = Life { id: slot.identity.id, generation: generation_of(slot.serial) };
    let look = (slot.phase == SlotPhase::Live).then(|| look_of(world, view, slot));
    (slot.phase != SlotPhase::Free).then_some(Recorded { life, look, awaited: None })
}

impl Player {
    /// Records the sightings since the `previous` snapshot. A player is taken to lose sight of anything just after that
    /// one, and to gain it only with the new one, so nothing that it was not sent can pass for seen.
    ///
    /// A gain shows the entity's last recorded state. If that `is_stale`, it may be from while it was hidden, and so the
    /// gain waits for the recording's next snapshot.
    fn compare(
        &mut self,
        world: &World,
        view: &ClientView,
        [previous, tick]: [i64; 2],
        is_stale: &mut impl FnMut(&EntityWriter, u32) -> bool,
        recorder: &mut Recorder,
    ) {
        let client = view.interest.client;
        let add =
            |recorder: &mut Recorder, after, life, kind| recorder.add_sighting(client, Sighting { after, life, kind });
        let recorded_since = self.next_recorded.take().filter(|&recorded| recorded <= tick);
        for (index, held) in self.slots.iter_mut().enumerate() {
            let slot = view.slots.get(index);
            let now = slot.and_then(|slot| recorded(world, view, slot));
            let before = std::mem::replace(held, now);
            if before == now {
                continue;
            }
            let (before, other) = match before {
                Some(before) if now.is_some_and(|now| now.life == before.life) => (Some(before), None),
                other => (None, other),
            };
            if let Some(Recorded { life, look: Some(_), .. }) = other {
                add(recorder, previous, life, SightingKind::Gone(tick));
            }
            let Some((Recorded { life, .. }, slot)) = now.zip(slot) else { continue };
            let (look, mut shown) = (look_of(world, view, slot), before.and_then(|before| before.look));
            let birth = || view.chronicle.entry(index as u32).and_then(|entry| entry.life());
            let has_first = || birth().is_some_and(|life| life.first.is_some());
            if let SlotPhase::Leaving { tick: left, cause, .. } = slot.phase {
                let has_despawned = cause == Departure::Despawned;
                let is_whole = || has_first() || birth().is_some_and(|life| life.birth.tick >= left.min(tick));
                if has_despawned && before.is_none() && is_whole() {
                    add(recorder, previous, life, SightingKind::Seen(look));
                }
                add(recorder, if has_despawned { left } else { previous }, life, SightingKind::Gone(left));
                continue;
            }
            if let Some(after) = recorded_since.filter(|_| before.is_some_and(|before| before.awaited == Some(look))) {
                add(recorder, after, life, SightingKind::Seen(look));
                continue;
            }
            let (after, is_gain) = match shown {
                Some(earlier) if (look.team, look.is_team_only) != (earlier.team, earlier.is_team_only) => {
                    let between = shown.insert(least_of(look, earlier));
                    add(recorder, previous, life, SightingKind::Seen(*between));
                    (tick, true)
                }
                Some(earlier) if look.audience < earlier.audience => (previous, false),
                Some(earlier) => (tick, look.audience > earlier.audience),
                None if before.is_none() && has_first() => (previous, false),
                None => (if world.births.origin(slot.entity).tick == tick { previous } else { tick }, true),
            };
            if is_gain && is_stale(&recorder.world, slot.entity) {
                *held = Some(Recorded { life, look: shown, awaited: Some(look) });
            } else {
                add(recorder, after, life, SightingKind::Seen(look));
            }
        }
    }

    fn seen(&self) -> impl Iterator<Item = (Life, Look)> {
        self.slots.iter().flatten().filter_map(|recorded| Some((recorded.life, recorded.look?)))
    }
}

impl Sights {
    /// Takes in the snapshots that have been written since the last call, and the clients that have gone. An entity
    /// `is_stale` if it has changed since its last recorded state.
    pub fn follow(
        &mut self,
        recorder: &mut Recorder,
        world: &World,
        peers: &mut Peers,
        mut is_stale: impl FnMut(&EntityWriter, u32) -> bool,
    ) {
        for (&client, player) in self.0.iter().filter(|(client, _)| !peers.contains_key(client)) {
            let Some(after) = player.reviewed_tick else { continue };
            let kind = SightingKind::Gone(world.tick);
            player.seen().for_each(|(life, _)| recorder.add_sighting(client, Sighting { after, life, kind }));
        }
        self.0.retain(|client, _| peers.contains_key(client));
        for (&client, view) in peers.iter_mut().map(|(client, peer)| (client, &unlocked(peer).view)) {
            if recorder.fail_if(!self.0.contains_key(&client) && !has_headroom()) {
                return;
            }
            let player = self.0.entry(client).or_default();
            let Some(tick) = view.reviewed_tick().filter(|&tick| player.reviewed_tick != Some(tick)) else { continue };
            let count = player.slots.len().max(view.slots.len());
            if recorder.fail_if(!player.slots.grow_to(count)) {
                return;
            }
            player.slots.resize(count, None);
            recorder.extend_player(client, tick);
            let previous = player.reviewed_tick.replace(tick).unwrap_or(tick - 1);
            player.compare(world, view, [previous, tick], &mut is_stale, recorder);
        }
    }

    /// Call it before the views hear of a despawn. No later snapshot can tell that the entity had changed its team or its
    /// audience since the last.
    pub fn note_despawn(&mut self, recorder: &mut Recorder, world: &World, peers: &mut Peers, entity: u32) {
        for (&client, player) in &mut self.0 {
            let Some(view) = peers.get_mut(&client).map(|peer| &unlocked(peer).view) else { continue };
            let Some((index, after)) = view.slot_index(entity).zip(player.reviewed_tick) else { continue };
            let slot = &view.slots[index as usize];
            if let Some(Some(Recorded { life, look: Some(shown), .. })) = player.slots.get_mut(index as usize)
                && life.generation == generation_of(slot.serial)
            {
                let now = Look { audience: view.interest.audience(world, entity), ..look_of(world, view, slot) };
                let least = least_of(*shown, now);
                if std::mem::replace(shown, least) != least {
                    recorder.add_sighting(client, Sighting { after, life: *life, kind: SightingKind::Seen(least) });
                }
            }
        }
    }

    /// Call it when the recording has taken a snapshot.
    pub fn note_snapshot(&mut self, tick: i64) {
        self.0.values_mut().for_each(|player| _ = player.next_recorded.get_or_insert(tick));
    }

    /// Call it when a change of level has emptied the views of the clients that load it. They saw the old level to its end.
    pub fn note_level(&mut self, recorder: &mut Recorder, world: &World, peers: &mut Peers) {
        let mut is_loading =
            |client: &u32| peers.get_mut(client).is_some_and(|peer| unlocked(peer).view.interest.is_closed);
        let kind = SightingKind::Gone(world.tick);
        for (&client, player) in self.0.iter_mut().filter(|(client, _)| is_loading(client)) {
            player
                .seen()
                .for_each(|(life, _)| recorder.add_sighting(client, Sighting { after: world.tick, life, kind }));
            player.slots.clear();
        }
    }

    /// Tells a new chunk what each player saw in its last snapshot. That may be well before the chunk, and what the next one
    /// hides must be hidden from then on.
    pub fn repeat(&self, recorder: &mut Recorder) {
        for (&client, player) in &self.0 {
            let Some(after) = player.reviewed_tick else { continue };
            recorder.extend_player(client, after);
            for (life, look) in player.seen() {
                recorder.add_sighting(client, Sighting { after, life, kind: SightingKind::Seen(look) });
            }
        }
    }

    /// Records the frame that each player's input for a tick answered, which is the one that its shots are judged by.
    pub fn write_views(&mut self, recorder: &mut Recorder, world: &World, peers: &mut Peers, tick: i64) {
        for (&client, peer) in peers.iter_mut().map(|(client, peer)| (client, unlocked(peer))) {
            let Some(player) = self.0.get_mut(&client).filter(|player| player.reviewed_tick.is_some()) else {
                continue;
            };
            // An input that is missing or late repeats an old frame, and tells nothing of this one.
            let is_new = |playback: f64| player.playback.is_none_or(|last| playback > last);
            let Some(sight) = peer.players.sight().filter(|sight| is_new(sight.playback)) else { continue };
            let (playback, predicted, present) = (sight.playback, sight.predicted, sight.present);
            let delay = peer.connection.peer_playback().delay_s * world.manifest.settings.tick_rate;
            let arrived = playback.floor() as i64 + delay.round() as i64;
            player.playback = Some(playback);
            recorder.add_view(client, View { time: tick as f64, playback, predicted, present, arrived });
        }
    }
}
