//! A Server and its Clients in one process, with the fuzzer as the game and as the network.

mod aim;
mod declared;
mod deeds;
mod events;
mod forge;
mod frame;
mod levels;
mod links;
mod mail;
mod moves;
mod recording;
mod settle;
mod tamper;

use crate::abi::*;
use crate::dice::{Dice, lengthened};
use crate::layout::Layout;
use crate::objects::shapes;
use aim::Aim;
use deeds::Habits;
use events::Verdict;
use links::Links;
use mail::{Mailbox, message};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

const SEATS: usize = 3;
const MESSAGE_LIMITS: [u64; 4] = [20_000, 64 << 20, 9000, 0];

/// Datagrams with a good checksum and damaged contents, sent to a live server or client.
pub fn datagrams(data: &[u8]) {
    let data = lengthened(data);
    let dice = &mut Dice(&data);
    let Some(mut world) = World::new(dice) else { return };
    for _ in 0..dice.pick(&[8, 8, 8, 0, 1, 2, 16]) {
        world.frame(1.0 / 30.0);
    }
    while !dice.is_spent() {
        if dice.one_in(3) { world.make_a_move(dice) } else { world.forge(dice) }
    }
    world.settle();
}

/// Honest calls in any order, over a network that loses, repeats and reorders.
pub fn calls(data: &[u8]) {
    let data = lengthened(data);
    let dice = &mut Dice(&data);
    let Some(mut world) = World::new(dice) else { return };
    while !dice.is_spent() {
        world.make_a_move(dice);
    }
    world.settle();
}

/// Recordings of such a game, with good checksums and damaged contents, played by the same game or by another.
pub fn recordings(data: &[u8]) {
    let data = lengthened(data);
    // The damage comes first in the input, so that the fuzzer can vary it and keep the game.
    let (damage, game) = data.split_at(data.len().min(48));
    let (damage, dice) = (&mut Dice(damage), &mut Dice(game));
    let Some(mut world) = World::new(dice) else { return };
    world.record_everything();
    (0..12).for_each(|_| world.frame(1.0 / 30.0));
    while !dice.is_spent() {
        world.make_a_move(dice);
    }
    world.play_damaged(damage);
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Weather {
    #[default]
    Clear,
    /// Each datagram waits for this many after it.
    Slow(usize),
    Lost,
    /// Only large datagrams are lost.
    Narrow,
    /// Of every eight datagrams, those whose bits are set are lost.
    Patchy(u8),
    /// Datagrams wait until there are this many, and then come together.
    Gusty(usize),
}

/// Links that go on working, and have packets come too late for the drawing.
const ROUGH_WEATHER: [Weather; 5] =
    [Weather::Patchy(0x11), Weather::Gusty(4), Weather::Patchy(0x1f), Weather::Gusty(12), Weather::Slow(3)];

/// One direction between the server and a client.
#[derive(Default)]
struct Path {
    weather: Weather,
    in_flight: VecDeque<Vec<u8>>,
    /// How many datagrams have been sent.
    sent: usize,
    /// A datagram has just arrived, so the rest of a gust follows.
    is_gusting: bool,
    mail: Mailbox,
}

struct Seat {
    client: Owned<nr_client>,
    up: Path,
    down: Path,
    /// The sessions that the server has offered, after that of the handshake.
    sessions: Vec<u32>,
    /// The entities that the events have spawned and not despawned, with their types.
    announced: BTreeSet<(u32, u32)>,
    /// The provisional ids that its steps have been given, and that no event has confirmed or refused.
    unjudged: RefCell<BTreeSet<u32>>,
    /// The entities that only its own steps have taken away. Messages to them are still given.
    foreseen: BTreeSet<u32>,
    habits: Habits,
    local_players: u32,
    aim: Option<Aim>,
    /// What its latest step said that a rollback can reach.
    oldest_tick: Cell<i64>,
    is_host: bool,
    /// Its hellos are made to look like those of release 1.0.0.
    is_released: bool,
    /// The games ask when the next packet is due.
    is_punctual: bool,
    /// Its inputs take nearly all of its budget, so it would hardly get a large message out.
    is_frugal: bool,
    max_message_bytes: usize,
    hello_bytes: usize,
    loads_levels: bool,
    /// The level that its game has been told to load, until it says that it is ready.
    loading: Option<u32>,
    /// Its request to join, while that awaits the verdict.
    request: Option<u32>,
    verdict: Verdict,
    was_accepted: bool,
    has_joined: bool,
    /// Its game has stopped running frames, or asking for events.
    is_stalled: bool,
    is_deaf: bool,
    /// An earlier client had this id, so packets of another connection are about.
    is_reused: bool,
    is_forged: bool,
    /// The server has said that this client is not connected.
    is_cut_off: bool,
}

struct Thing {
    entity_type: u32,
    is_moving: bool,
    links: Links,
}

struct World {
    manifest: Owned<nr_manifest>,
    config: nr_manifest_config,
    input: Option<Layout>,
    types: Vec<Layout>,
    messages: Vec<Layout>,
    server: Owned<nr_server>,
    seats: Vec<Seat>,
    things: BTreeMap<u32, Thing>,
    now: f64,
    /// The games leave every state as it is.
    is_still: bool,
    /// The server runs no ticks.
    is_paused: bool,
    /// How many levels it has begun, which is the number of the last.
    level: u32,
    approves_clients: bool,
    max_message_bytes: usize,
    /// How many have been sent.
    large_messages: u32,
    /// How many spawns have followed from inputs.
    answers: u32,
    /// The entity of each message that has been addressed to one.
    addressees: Vec<u32>,
    /// Room for a datagram, with a byte to spare to catch one that is too long.
    room: Vec<u8>,
}

fn add_type(manifest: nr_manifest, has_input: bool, dice: &mut Dice) -> Option<Layout> {
    let (layout, mut config, shapes) = (Layout::new(dice)?, defaults(nr_type_config_init), shapes(dice));
    vary!(dice, config, team_visibility: [1, 2, 3]);
    vary!(dice, config, owner_mode: [1, 3, 4, 4], other_mode: [2, 3], visibility: [2, 3], priority: [0.001, 1000.0]);
    vary!(dice, config, keep_history: [1], position_field: [c"".as_ptr()], rotation_axis: [[0.0, 1.0, 0.0]]);
    config.predict_spawns = dice.one_in(3).into();
    if has_input && dice.one_in(2) {
        config.forward_inputs = 1;
        config.other_mode = dice.pick(&[NR_MODE_PREDICTED, NR_MODE_PREDICTED, config.other_mode]);
    }
    let status = call!(nr_manifest_add_type(manifest, layout.schema(), &config, shapes.as_ptr(), shapes.len(), &mut 0));
    (status == NR_OK).then_some(layout)
}

impl Seat {
    fn new(manifest: nr_manifest, dice: &mut Dice) -> Option<Self> {
        let mut config = defaults(nr_client_config_init);
        if dice.one_in(2) {
            vary!(dice, config, max_messages: [1, 4], max_corrections: [2, 64], self_test_ticks: [1, 3]);
            vary!(dice, config, timeout_s: [0.1, 300.0], send_rate: [1.0, 240.0], ease_s: [0.0, 2.0]);
            vary!(dice, config, min_delay_s: [0.3], max_delay_s: [0.0, 0.3], max_extrapolation_s: [0.0, 3.0]);
            vary!(dice, config, max_reckoning_s: [0.0, 3.0], max_prediction_s: [0.1, 4.0], input_margin_s: [0.0, 1.0]);
            vary!(dice, config, bytes_per_second: [500.0, 1e9], snapshot_rate: [0.5, 10.0], fixed_budget: [1]);
        }
        config.max_message_bytes = dice.pick(&MESSAGE_LIMITS);
        config.loads_levels = (!dice.one_in(4)).into();
        vary!(dice, config, local_players: [2, 2, 3, 8, 9, 0]);
        let client = create!(nr_client_create(manifest, &config), nr_client_destroy).or_else(|| {
            config.local_players = 1;
            create!(nr_client_create(manifest, &config), nr_client_destroy)
        })?;
        call!(nr_client_set_input_delay(client.handle, dice.setting(0, &[1, 3, 60])));
        let hello = message(0, dice.setting(0, &[1, 6, 192, 1136]));
        let has_hello =
            !hello.is_empty() && call!(nr_client_set_hello(client.handle, source(&hello), hello.len())) == NR_OK;
        Some(Self {
            client,
            up: Path { weather: dice.setting(Weather::Clear, &ROUGH_WEATHER), ..Path::default() },
            down: Path { weather: dice.setting(Weather::Clear, &ROUGH_WEATHER), ..Path::default() },
            sessions: vec![0],
            announced: BTreeSet::new(),
            unjudged: RefCell::default(),
            foreseen: BTreeSet::new(),
            habits: Habits::new(dice),
            local_players: config.local_players,
            aim: dice.one_in(2).then(|| Aim::new(dice, 0)),
            oldest_tick: Cell::new(i64::MIN),
            is_host: dice.one_in(16),
            is_released: dice.one_in(4),
            is_punctual: dice.one_in(2),
            is_frugal: config.bytes_per_second < 1000.0,
            max_message_bytes: config.max_message_bytes as usize,
            hello_bytes: if has_hello { hello.len() } else { 0 },
            loads_levels: config.loads_levels == 1,
            loading: None,
            request: None,
            verdict: dice.setting(Verdict::Accept, &[Verdict::Refuse(7), Verdict::Wait]),
            was_accepted: false,
            has_joined: false,
            is_stalled: false,
            is_deaf: false,
            is_reused: false,
            is_forged: false,
            is_cut_off: false,
        })
    }
}

impl World {
    fn new(dice: &mut Dice) -> Option<Self> {
        let mut config = defaults(nr_manifest_config_init);
        vary!(dice, config, tick_rate: [1.0, 20.0, 29.97, 250.0], send_rate: [0.5, 7.0, 60.0, 240.0]);
        vary!(dice, config, mtu: [256, 256, 400], max_visible_entities: [1, 4, 30]);
        let input = if dice.one_in(4) { None } else { Layout::for_input(dice) };
        let schema = input.as_ref().map_or(blank(), Layout::schema);
        let manifest = create!(nr_manifest_create(schema, &config), nr_manifest_destroy)?;
        let types = (0..=dice.below(3)).filter_map(|_| add_type(manifest.handle, input.is_some(), dice)).collect();
        let messages = declared::declare(manifest.handle, dice);

        let mut server = defaults(nr_server_config_init);
        vary!(dice, server, max_clients: [1, 2], max_entities: [1, 6], max_messages: [1, 4], missing_input: [1, 2, 2]);
        vary!(dice, server, first_tick: [-7, (1 << 20) - 9, (1 << 32) - 9, 1 << 45], bytes_per_second: [500.0, 3000.0]);
        vary!(dice, server, timeout_s: [0.1, 300.0], max_catch_up_s: [0.0, 1.0], max_rewind_s: [0.0, 60.0]);
        vary!(dice, server, fixed_budget: [1], approve_clients: [1], max_loading_s: [1.0, 300.0]);
        vary!(dice, server, max_message_rate: [1000.0, 1e6]);
        (server.compact_snapshots, server.stagger_snapshots) = dice.pick(&[(0, 0), (1, 0), (0, 1), (1, 1)]);
        server.max_message_bytes = dice.pick(&MESSAGE_LIMITS);
        let mut world = Self {
            server: create!(nr_server_create(manifest.handle, &server), nr_server_destroy)?,
            seats: vec![Seat::new(manifest.handle, dice)?],
            things: BTreeMap::new(),
            now: dice.origin_s(),
            is_still: false,
            is_paused: false,
            level: 0,
            approves_clients: server.approve_clients == 1,
            max_message_bytes: server.max_message_bytes as usize,
            large_messages: 0,
            answers: 0,
            addressees: Vec::new(),
            room: vec![0; config.mtu as usize + 1],
            manifest,
            config,
            input,
            types,
            messages,
        };
        // With a second player, there are inputs to forward from the start.
        if dice.one_in(3) {
            world.seats.extend(Seat::new(world.manifest.handle, dice));
        }
        (0..dice.pick(&[2, 0, 5])).for_each(|id| world.spawn(dice, id));
        Some(world)
    }
}
