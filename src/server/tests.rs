//! A world, one client's view of it, and the scheduler's choices.

use super::eyes::Sphere;
use super::interest::Interest;
use super::rationing::Ration;
use super::scheduler::Scheduler;
use super::shares::{Demand, Shares};
use super::view::{Conditions, MessageLoad, View};
use super::world::World;
use crate::connection::handshake::Revision;
use crate::connection::messages::Allowance;
use crate::connection::send_window::SendWindow;
use crate::error::ErrorKind;
use crate::snapshot::{Coder, NO_CLIENT, Record, RecordReader, RecordWriter, Workspace};
use crate::testing::{bytes_of, manifest};
use crate::wire::FIRST_SEQUENCE;
use crate::wire::bits::{BitReader, BitWriter};
use glam::DVec3;

const CLIENT: u32 = 5;

/// Entities 0, 1, 2... at 0, 10, 20... along x.
fn row(count: u32, max_visible_entities: usize) -> World {
    let mut world = World::new(manifest(max_visible_entities), 100, 0);
    (0..count).for_each(|id| _ = world.spawn(id, 0, NO_CLIENT, &bytes_of(&[10.0 * id as f32, 0.0])).unwrap());
    world
}

fn view(world: &World, hysteresis: f64) -> View {
    View::new(world, Interest::new(CLIENT, hysteresis), Revision::Second)
}

fn visible(view: &mut View, world: &World) -> Vec<u32> {
    view.review(
        world,
        Conditions { window: &SendWindow::new(), tick: 0, trusts_link: false, messages: MessageLoad::None },
        |_, _| {},
    );
    (0..10).filter(|&id| world.index_of(id).is_some_and(|entity| view.slot_of(entity).is_some())).collect()
}

/// The ids in the first packet of a snapshot that has `bits`, when nothing has been acknowledged.
fn snapshot(scheduler: &mut Scheduler, view: &mut View, world: &World, bits: usize) -> Vec<u32> {
    let (format, mut bytes, mut ids) = (&world.manifest.format, [0; 1200], Vec::new());
    let (tick, sequence) = (world.tick, FIRST_SEQUENCE + world.tick);
    scheduler.gather(view, world, &SendWindow::new(), tick, MessageLoad::None);
    scheduler.plan(view, world, Ration { tick, interval_s: 0.05, bits, reserve_bits: 0, usual_bits: usize::MAX }, 9000);
    let (mut writer, mut workspace) = (BitWriter::new(&mut bytes), Workspace::new(format, Coder::Fast));
    scheduler.write(
        view,
        world,
        RecordWriter::new(&mut writer, format, &mut workspace, sequence, tick, 9000),
        9000,
        true,
    );
    let mut reader = RecordReader::new(format);
    reader.decode(&mut BitReader::new(&bytes), format, sequence, FIRST_SEQUENCE - 1, tick).unwrap();
    reader.commit(format, |_, record| {
        if let Record::Full { state, .. } = record {
            ids.push(state.identity.id);
        }
    });
    ids
}

#[test]
fn a_batch_with_one_bad_state_changes_no_entity() {
    let mut world = row(2, 10);
    let (good, bad) = (bytes_of(&[1.0, 1.0]), bytes_of(&[f32::NAN, 1.0]));
    let error = world.set_states(0, [(0, &good[..]), (1, &bad[..])].into_iter(), |_| panic!("it changed")).unwrap_err();
    assert_eq!((error.kind(), world.position(0)), (ErrorKind::InvalidArgument, Some(DVec3::ZERO)));
}

#[test]
fn a_change_below_the_precision_is_no_change() {
    let (mut world, mut changed) = (row(2, 10), Vec::new());
    let (slight, clear) = (bytes_of(&[0.004, 0.0]), bytes_of(&[10.02, 0.0]));
    world.set_states(0, [(1, &clear[..]), (0, &slight[..])].into_iter(), |entity| changed.push(entity)).unwrap();
    assert_eq!(changed, [1]);
}

#[test]
fn an_entity_enters_a_view_at_its_radius_and_leaves_further_out() {
    let mut world = row(4, 10);
    let mut view = view(&world, 0.5);
    world.build_octree().unwrap();
    let mut within = |radius| {
        view.interest.own.set_sphere(0, Some(Sphere { centre: DVec3::ZERO, radius }));
        visible(&mut view, &world)
    };
    assert_eq!(
        [within(19.0), within(21.0), within(14.0), within(13.0)],
        [&[0, 1][..], &[0, 1, 2], &[0, 1, 2], &[0, 1]]
    );
}

#[test]
fn a_full_view_makes_way_for_an_entity_that_the_client_owns() {
    let mut world = row(3, 2);
    let mut view = view(&world, 0.0);
    assert_eq!((visible(&mut view, &world), view.shut_out), (vec![0, 1], 1));
    world.set_owner(2, CLIENT);
    visible(&mut view, &world);
    assert_eq!(visible(&mut view, &world), [0, 2]);
}

#[test]
fn a_full_view_gives_a_place_only_to_an_entity_that_is_clearly_nearer() {
    let mut world = row(3, 2);
    let mut view = view(&world, 0.2);
    world.build_octree().unwrap();
    let mut from = |x| {
        view.interest.own.set_sphere(0, Some(Sphere { centre: DVec3::X * x, radius: 50.0 }));
        visible(&mut view, &world);
        visible(&mut view, &world)
    };
    assert_eq!([from(9.0), from(10.5), from(11.5), from(9.5)], [[0, 1], [0, 1], [1, 2], [1, 2]]);
}

/// The ids that are sent in each of `snapshots`, with room for one. Before each, `step` moves the world.
fn one_at_a_time(world: &mut World, client_carries: bool, snapshots: i64, step: impl Fn(&mut World)) -> Vec<u32> {
    let (mut view, mut scheduler) = (view(world, 0.0), Scheduler::new(&world.manifest, client_carries));
    let mut send = |index| {
        world.tick = 3 * index;
        step(world);
        snapshot(&mut scheduler, &mut view, world, 1)
    };
    (0..snapshots).flat_map(&mut send).collect()
}

/// Entity 2 swerves, and the others fly straight.
fn swerve(world: &mut World) {
    let time = world.tick as f32;
    let states = [0.0, 0.0, (time / 5.0).sin()].map(|y| bytes_of(&[time, y]));
    world.set_states(0, (0..3).map(|id| (id, &states[id as usize][..])), |_| {}).unwrap();
}

#[test]
fn entities_take_turns_for_a_client_that_does_not_carry_them() {
    assert_eq!(one_at_a_time(&mut row(3, 10), false, 30, swerve)[6..].iter().filter(|&&id| id == 2).count(), 8);
}

#[test]
fn bytes_go_to_what_would_be_drawn_wrongly_and_the_rest_is_refreshed_each_second() {
    let sent = one_at_a_time(&mut row(3, 10), true, 70, swerve);
    let counts = [0, 1, 2].map(|wanted| sent[10..].iter().filter(|&&id| id == wanted).count());
    assert!(counts[0] >= 2 && counts[1] >= 2 && counts[2] >= 50, "{counts:?}");
}

#[test]
fn predicted_entities_go_first_and_leave_the_others_a_share() {
    let mut world = row(3, 10);
    world.set_owner(2, CLIENT);
    let sent = one_at_a_time(&mut world, false, 36, swerve);
    let predicted = sent[6..].iter().filter(|&&id| id == 2).count();
    assert!(sent[0] == 2 && (18..=22).contains(&predicted), "{sent:?}");
}

#[test]
fn entities_and_small_messages_halve_a_short_budget_and_large_messages_get_a_tenth() {
    let shares = |entities, urgent, bulk| {
        let shares = Shares::of(
            1000,
            Demand { entities, starved_record: 0, bulk_due: 0, messages: Allowance { urgent, repeats: 0, bulk } },
            0,
        );
        [shares.entities, shares.messages.urgent, shares.messages.bulk]
    };
    assert_eq!(shares(5000, 5000, 0), [500, 500, 0]);
    assert_eq!(shares(5000, 5000, 5000), [450, 450, 100]);
    assert_eq!(shares(200, 50, 5000), [200, 50, 750]);
    assert_eq!(shares(200, 5000, 0), [200, 800, 0]);
}
