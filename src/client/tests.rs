//! What records do to the replicas, and when the client's packets are due.

use super::cadence::{Backlog, Cadence};
use crate::replicas::{RecordTime, Replicas, Update};
use crate::schema::Scope;
use crate::snapshot::{Delta, Departure, FullState, Group, Identity, Layout, Place, Record};
use crate::testing::{bytes_of, manifest};

const LANES: &[Group] = &[[100, 200, 0, 0, 0, 0, 0, 0]];

fn full(layout: &Layout, id: u32, teleports: u8, resting: bool) -> Record<'_> {
    let identity = Identity { id, teleports, ..Identity::default() };
    Record::Full { layout, state: FullState { identity, lanes: LANES, resting, teleport_tick: 5 }, birth: None }
}

/// Applies records, each with its slot and tick, and gives the updates with their slots.
fn apply(replicas: &mut Replicas, records: &[(usize, i64, Record)]) -> Vec<(usize, Update)> {
    let mut updates = Vec::new();
    replicas.reserve(2).unwrap();
    for &(slot, tick, record) in records {
        replicas.apply(slot, record, RecordTime { tick, interval: Some(3) }, &mut |slot, _, update| {
            updates.push((slot, update))
        });
    }
    updates
}

#[test]
fn an_entity_that_wakes_is_first_held_until_its_rest_ended() {
    let (manifest, mut replicas, mut state) = (manifest(10), Replicas::default(), [0; 8]);
    let layout = manifest.format.layout(0, Scope::Everyone);
    let moved = Record::Delta(Delta { layout, lanes: &[[50, 0, 0, 0, 0, 0, 0, 0]], resting: false, woke_intervals: 2 });
    let updates = apply(&mut replicas, &[(0, 3, full(layout, 7, 0, true)), (0, 60, moved)]);
    assert_eq!(updates, [(0, Update::Entered(None)), (0, Update::RestedUntil(54)), (0, Update::Moved)]);
    assert!(replicas.read(&manifest, 7, &mut state).unwrap());
    assert_eq!(state[..], bytes_of(&[0.5, 0.0]));
}

#[test]
fn an_entity_that_wakes_with_a_new_owner_is_held_too() {
    let (manifest, mut replicas) = (manifest(10), Replicas::default());
    let (layout, before) = (manifest.format.layout(0, Scope::Everyone), Identity { id: 7, ..Identity::default() });
    let state = FullState { identity: Identity { owner: 2, ..before }, lanes: LANES, resting: false, teleport_tick: 5 };
    let records = [(0, 3, full(layout, 7, 0, true)), (0, 60, Record::Full { layout, state, birth: None })];
    let restated = Update::Restated { before, teleported_at: None };
    assert_eq!(apply(&mut replicas, &records)[1..], [(0, Update::RestedUntil(57)), (0, restated)]);
}

#[test]
fn an_id_in_a_new_slot_ends_its_earlier_life_once() {
    let (manifest, mut replicas) = (manifest(10), Replicas::default());
    let layout = manifest.format.layout(0, Scope::Everyone);
    let (spawn, late_leave) =
        (full(layout, 7, 0, false), Record::Leave { place: Place::at(6), last: None, cause: Departure::Despawned });
    let updates = apply(&mut replicas, &[(0, 3, spawn), (1, 9, spawn), (0, 12, late_leave)]);
    assert_eq!(
        updates,
        [
            (0, Update::Entered(None)),
            (0, Update::Left { place: Place::at(8), has_last: false, cause: Departure::Unknown }),
            (1, Update::Entered(None))
        ]
    );
    assert_eq!(replicas.len(), 1);
}

#[test]
fn a_teleport_is_reported_once_however_often_its_record_is_repeated() {
    let (manifest, mut replicas) = (manifest(10), Replicas::default());
    let layout = manifest.format.layout(0, Scope::Everyone);
    let records = [(3, 0), (6, 1), (9, 1)].map(|(tick, teleports)| (0, tick, full(layout, 7, teleports, false)));
    let teleport = |(_, update)| if let Update::Restated { teleported_at, .. } = update { teleported_at } else { None };
    assert_eq!(apply(&mut replicas, &records).into_iter().map(teleport).collect::<Vec<_>>(), [None, Some(5), None]);
}

#[test]
fn a_packet_is_due_each_interval_and_less_often_while_the_clock_stands() {
    let mut cadence = Cadence::new(60.0, 20.0);
    let mut is_due = |frame: &i64| cadence.next(*frame as f64 / 60.0, (*frame).min(6), Backlog::default()).is_some();
    assert_eq!((0..25).filter(&mut is_due).collect::<Vec<_>>(), [0, 3, 6, 15, 24]);
}

#[test]
fn a_round_goes_on_with_the_states_that_did_not_fit_and_is_bounded() {
    let (mut cadence, mut firsts) = (Cadence::new(60.0, 60.0), Vec::new());
    while let Some(contents) =
        cadence.next(0.0, 0, Backlog { has_messages: true, can_fill_packet: true, ..Backlog::default() })
    {
        firsts.push(contents.first_claim);
        cadence.resume_at(10 * firsts.len(), false);
    }
    assert_eq!((&firsts[..5], firsts.len()), (&[Some(0), Some(10), Some(20), Some(30), None][..], 16));
}

#[test]
fn a_budget_in_debt_slows_packets_to_ten_a_second() {
    let (mut cadence, backlog) = (Cadence::new(64.0, 64.0), Backlog { is_in_debt: true, ..Backlog::default() });
    let mut is_due = |frame: &i64| cadence.next(*frame as f64 / 64.0, *frame, backlog).is_some();
    assert_eq!((0..25).filter(&mut is_due).collect::<Vec<_>>(), [0, 7, 14, 21]);
}
