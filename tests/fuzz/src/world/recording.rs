//! Recording the game, and playing what comes of it with any controls.

use super::tamper::damage_chunk;
use super::{World, add_type};
use crate::abi::*;
use crate::dice::Dice;
use crate::layout::Layout;
use std::collections::BTreeSet;

/// More entities of one type, and more events in a frame, than an honest recording has.
const MOST_DRAWN: usize = 512;
const MOST_EVENTS: usize = 200_000;
/// Well within the fuzzer's own limit.
const MOST_MEMORY: u64 = 48 << 20;

type Chunks = Vec<Vec<u8>>;

/// What a call gives once it has said how much room that takes.
fn sized(mut give: impl FnMut(*mut c_void, usize, &mut usize) -> i32) -> Option<Vec<u8>> {
    let mut length = 0;
    (call!(give(null_mut(), 0, &mut length)) == NR_ERROR_BUFFER_TOO_SMALL).then(|| {
        let mut bytes = vec![0; length];
        must!(give(target(&mut bytes), length, &mut length));
        bytes
    })
}

fn recorder_config(dice: &mut Dice) -> nr_recorder_config {
    let mut config = defaults(nr_recorder_config_init);
    config.chunk_s = dice.pick(&[0.1, 0.5, 5.0, 0.1, 0.0]);
    vary!(dice, config, max_message_bytes: [9000, 1 << 40], max_waiting_bytes: [0, 3000]);
    config
}

/// A client that plays some bytes as a file.
struct Show<'a> {
    bytes: &'a [u8],
    recording: Owned<nr_recording>,
    info: nr_recording_info,
    /// Nothing may then be refused as damaged.
    is_honest: bool,
}

impl<'a> Show<'a> {
    fn open(bytes: &'a [u8], is_honest: bool, dice: &mut Dice) -> Option<Self> {
        let config = nr_recording_config {
            salvage: dice.below(2) as u32,
            max_memory_bytes: MOST_MEMORY,
            ..defaults(nr_recording_config_init)
        };
        let recording = match dice.one_in(2) {
            true => create!(nr_recording_load(source(bytes), bytes.len(), &config), nr_recording_destroy),
            false => create!(nr_recording_open(bytes.len() as u64, &config), nr_recording_destroy),
        };
        assert!(recording.is_some() || !is_honest, "an honest recording was refused: {}", last_error());
        let mut show = Self { bytes, recording: recording?, info: blank(), is_honest };
        show.serve_reads();
        show.info = fetch!(nr_recording_get_info(show.recording.handle))?;
        Some(show)
    }

    fn vet(&self, status: i32) {
        let is_damage = matches!(status, NR_ERROR_BAD_PACKET | NR_ERROR_VERSION_MISMATCH);
        assert!(!(is_damage && self.is_honest), "an honest recording was found damaged: {}", last_error());
    }

    fn serve_reads(&self) {
        let (recording, mut offset, mut length) = (self.recording.handle, 0, 0);
        while must!(nr_recording_next_read(recording, &mut offset, &mut length)) == NR_OK {
            let part =
                self.bytes.get(offset as usize..offset as usize + length).expect("a read is past the file's end");
            self.vet(call!(nr_recording_give_bytes(recording, offset, source(part), length)));
        }
    }

    /// The size of each type's state, and the players, as the recording lists them.
    fn contents(&self) -> (Vec<usize>, Vec<u32>) {
        let (recording, info) = (self.recording.handle, self.info);
        assert!((0..info.markers).all(|index| fetch!(nr_recording_get_marker(recording, index)).is_some()));
        let size_of_type = |index| {
            let listed = fetch!(nr_recording_get_type(recording, index)).expect("a type is listed");
            assert!((0..listed.fields).all(|field| fetch!(nr_recording_get_field(recording, index, field)).is_some()));
            listed.state_size as usize
        };
        let players = (0..info.players).filter_map(|index| fetch!(nr_recording_get_player(recording, index)));
        (
            (0..info.types).map(size_of_type).collect(),
            players.map(|player| player.client).chain([NR_NO_CLIENT]).collect(),
        )
    }

    /// With no `types`, it plays with no manifest.
    fn play(&self, manifest: nr_manifest, types: Option<&[Layout]>, dice: &mut Dice) {
        let (listed_sizes, players) = self.contents();
        let sizes = types.map_or(listed_sizes, |types| types.iter().map(|layout| layout.size).collect());
        let mut config = defaults(nr_client_config_init);
        vary!(dice, config, loads_levels: [1], max_messages: [1], max_message_bytes: [20_000], ease_s: [0.0]);
        let client = create!(nr_client_play(manifest, self.recording.handle, &config), nr_client_destroy);
        let Some(client) = client.as_ref().map(|client| client.handle) else {
            return assert!(!self.is_honest || !last_error().contains("chunk"), "{}", last_error());
        };
        let (first, ticks) = (self.info.first_tick as f64, (self.info.last_tick - self.info.first_tick) as f64);
        let (mut now, mut announced, mut room) = (0.0, BTreeSet::new(), vec![0; 65_000]);
        for turn in 0..24 {
            let entity_type = dice.below(sizes.len()) as u32;
            self.vet(call!(match dice.below(10) {
                1 => nr_client_seek(client, first + ticks * f64::from(dice.byte()) / 250.0),
                2 => nr_client_step_recording(client, dice.real(1.0)),
                3 => nr_client_set_speed(client, dice.pick(&[0.0, 0.3, 20.0, 1000.0, -1.0])),
                4 => nr_client_follow(client, dice.pick(&players)),
                5 => nr_client_watch_lifecycle(client, entity_type),
                6 => nr_client_watch_field(client, entity_type, NR_ALL_FIELDS),
                7 => {
                    let layout = types.and_then(|types| types.get(entity_type as usize));
                    let state = layout.map_or(Vec::new(), |layout| layout.state(dice, 1.0));
                    nr_client_set_default_state(client, entity_type, source(&state), state.len())
                }
                // With no choices left, it plays to the end, and then again through a player's eyes.
                _ if turn == 11 => nr_client_follow(client, players[0]).min(nr_client_seek(client, first)),
                _ => nr_client_step_recording(client, (ticks / 11.0).min(600.0)),
            }));
            self.serve_reads();
            now += dice.frame_s();
            self.vet(call!(nr_client_advance(client, now, null(), 0)));
            let is_loading = self.take_events(client, &mut announced, &mut room);
            let is_told = self.is_honest && !is_loading && !is_waiting(client);
            for (entity_type, &size) in (0..).zip(&sizes) {
                let (mut ids, mut states, mut count) = (vec![0; MOST_DRAWN], vec![0; size * MOST_DRAWN], 0);
                let (all, out) = (ids.as_mut_ptr(), target(&mut states));
                if call!(nr_client_sample_all(client, entity_type, all, out, size, MOST_DRAWN, &mut count)) == NR_OK {
                    types.iter().for_each(|types| {
                        types[entity_type as usize].assert_finite("a played state", &states[..count * size])
                    });
                    let unknown = ids[..count].iter().find(|&id| !announced.contains(id));
                    assert!(!is_told || unknown.is_none(), "entity {unknown:?} is drawn, and has not spawned");
                }
            }
        }
    }

    /// Says whether the game was told to load a level.
    fn take_events(&self, client: nr_client, announced: &mut BTreeSet<u32>, room: &mut [u8]) -> bool {
        let mut event: nr_event = blank();
        for _ in 0..MOST_EVENTS {
            if call!(nr_client_next_event(client, &mut event, size_of_val(&event), target(room), room.len())) != NR_OK {
                return false;
            }
            let is_news = match event.kind {
                NR_EVENT_SPAWNED => announced.insert(event.entity),
                NR_EVENT_DESPAWNED => announced.remove(&event.entity),
                // Playback goes on from here, and may meet damage.
                NR_EVENT_LEVEL => {
                    let status = call!(nr_client_mark_ready(client));
                    assert!(
                        status >= 0 || (!self.is_honest && status == NR_ERROR_BAD_PACKET),
                        "being ready gave {status}"
                    );
                    return status == NR_OK;
                }
                _ => true,
            };
            assert!(is_news || !self.is_honest, "event {} of entity {} is out of turn", event.kind, event.entity);
        }
        panic!("there is no end to the events");
    }
}

/// A viewer that waits for a seek gives no events.
fn is_waiting(client: nr_client) -> bool {
    fetch!(nr_client_get_viewer_stats(client)).is_some_and(|stats| stats.waiting == 1)
}

impl World {
    pub fn record_everything(&mut self) {
        let config = nr_recorder_config { chunk_s: 0.5, ..defaults(nr_recorder_config_init) };
        must!(nr_server_start_recording(self.server.handle, &config));
        must!(nr_server_add_marker(self.server.handle, 1, c"start".as_ptr()));
        must!(nr_server_keep_clips(self.server.handle, 10.0));
        must!(nr_client_start_recording(self.seats[0].client.handle, &config));
    }

    /// Ends the server's recording or a client's, or cuts a clip.
    fn take_recording(&mut self, dice: &mut Dice, id: usize) -> Chunks {
        let (server, client, mut config) =
            (self.server.handle, self.seats[id].client.handle, defaults(nr_clip_config_init));
        // SAFETY: `sized` gives a buffer of the capacity that it says.
        let mut next: Box<dyn FnMut() -> Option<Vec<u8>>> = match dice.below(3) {
            0 if call!(nr_server_stop_recording(server)) == NR_OK => Box::new(|| {
                sized(|buffer, capacity, length| unsafe { nr_server_next_chunk(server, buffer, capacity, length) })
            }),
            1 if call!(nr_client_stop_recording(client)) == NR_OK => Box::new(|| {
                sized(|buffer, capacity, length| unsafe { nr_client_next_chunk(client, buffer, capacity, length) })
            }),
            _ => {
                vary!(dice, config, reveal: [1, 2, 3, 4], length_s: [0.1, 120.0], ago_s: [0.3, 50.0], all_entities: [1], messages: [0]);
                let player = id as u32;
                let clip = sized(|buffer, capacity, length| unsafe {
                    nr_server_write_clip(server, player, &config, buffer, capacity, length)
                });
                return clip.into_iter().collect();
            }
        };
        std::iter::from_fn(&mut next).collect()
    }

    fn play(&self, chunks: &Chunks, is_honest: bool, dice: &mut Dice) {
        let bytes = chunks.concat();
        let Some(show) = Show::open(&bytes, is_honest, dice) else { return };
        match dice.below(6) {
            4 => show.play(blank(), None, dice),
            // Layouts name their fields alike, so another game's are matched and converted.
            5 => {
                let patched = create!(nr_manifest_create(blank(), null()), nr_manifest_destroy).expect("it is plain");
                let types: Vec<_> = (0..3).filter_map(|_| add_type(patched.handle, false, dice)).collect();
                super::declared::declare(patched.handle, dice);
                show.play(patched.handle, Some(&types), dice);
            }
            _ => show.play(self.manifest.handle, Some(&self.types), dice),
        }
    }

    pub fn handle_recordings(&mut self, dice: &mut Dice, id: usize) {
        let (server, client) = (self.server.handle, self.seats[id].client.handle);
        match dice.below(8) {
            0 => _ = call!(nr_server_start_recording(server, &recorder_config(dice))),
            1 => _ = call!(nr_client_start_recording(client, &recorder_config(dice))),
            2 => _ = call!(nr_server_keep_clips(server, dice.pick(&[3.0, 0.2, 120.0, 0.0, f64::NAN]))),
            3 => {
                call!(nr_server_add_marker(server, dice.id(), c"goal".as_ptr()));
                call!(nr_client_add_marker(client, dice.id(), null()));
                call!(nr_server_withhold_from_clips(server, dice.below(4) as u32, dice.below(3) as u32));
                fetch!(nr_server_get_recorder_stats(server))
                    .zip(fetch!(nr_client_get_recorder_stats(client)))
                    .expect("both have figures");
            }
            _ => {
                let chunks = self.take_recording(dice, id);
                if !chunks.is_empty() {
                    self.play(&chunks, !self.seats[id].is_forged, dice);
                }
            }
        }
    }

    pub fn play_damaged(&mut self, dice: &mut Dice) {
        let mut chunks = self.take_recording(dice, 0);
        let (at, other) = (dice.below(chunks.len()), dice.below(chunks.len()));
        if chunks.is_empty() {
            return;
        }
        let harm = dice.below(8);
        match harm {
            0 => {}
            1 => chunks.swap(at, other),
            2 => dice.damage(&mut chunks[at]),
            _ => damage_chunk(&mut chunks, at, dice),
        }
        self.play(&chunks, harm == 0, dice);
    }
}
