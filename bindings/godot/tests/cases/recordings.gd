extends Case

const CAVE := preload("res://levels/cave.tscn")
const TOWER := preload("res://levels/tower.tscn")
## What each level's door sends.
const DOORS := {CAVE: ^"position:x", TOWER: ^"rotation"}

var _path := "user://recording_%d.nrr" % OS.get_process_id()


func _init() -> void:
	things = [Drone, Walker, Rocket, Chest, Puck]


func _exit_tree() -> void:
	DirAccess.remove_absolute(_path)


func test_a_servers_file_gives_the_nodes_and_signals_that_a_client_had() -> void:
	for callback_is_idle: bool in [false, true]:
		is_idle = callback_is_idle
		var server := serve()
		var client := await join(server)
		var live := _log_of(client)
		await _record_a_flight(server)
		var viewer := make_end()
		var played := _log_of(viewer)
		check_equal(viewer.session.play_file(_path), OK, "play_file")
		await viewer.session.get_playback().finished
		check_equal(played, live, "what the playback gave")
		check_equal(live.size(), 5, "the number of events")
		check(viewer.one(Drone).net.is_in_playback() and not client.one(Drone).net.is_in_playback(), "which is live")


func test_it_tells_its_length_markers_and_players() -> void:
	var server := await host()
	var session := server.session
	session.add_marker("nothing is recording")
	session.start_recording("user://match.nrr")
	await play(1)
	session.add_marker("First blood", 7)
	var client := await join(server)
	await play(2)
	check(session.is_recording(), "it is recording")
	session.stop()
	DirAccess.rename_absolute("user://match.nrr", _path)
	var playback := _play().session.get_playback()
	var marker: Dictionary = playback.get_markers().front()
	var players := playback.get_players()
	check_equal([playback.get_markers().size(), marker.text, marker.code], [1, "First blood", 7], "the markers")
	check_near(marker.time, 1, 0.1, "the marker's time")
	check_equal([players.size(), players[0].peer, players[1].peer], [2, 1, client.session.get_peer()], "the players")
	check_near(players[0].from, 0, 0.1, "when the host was first there")
	check_near(players[1].to - players[1].from, 2, 0.3, "how long the client was there")
	check_near(playback.get_length(), players[1].to, 0.1, "the length")


func test_it_pauses_steps_and_plays_at_any_speed() -> void:
	await _record_a_flight(serve())
	var viewer := _play()
	var playback := viewer.session.get_playback()
	playback.speed = 0.5
	await play(1)
	check_near(playback.get_position(), 0.5, 0.05, "the position at half speed")
	playback.paused = true
	playback.speed = 2
	await play(0.1)
	var held: float = viewer.one(Drone).position.x
	await play(1)
	check_equal(viewer.one(Drone).position.x, held, "a paused drone's place")
	playback.step(6)
	await play(0.1)
	check_near(viewer.one(Drone).position.x, held + 1, 0.01, "its place after a step")
	playback.step(-12)
	await play(0.1)
	check_near(viewer.one(Drone).position.x, held - 1, 0.01, "its place after a step back")
	playback.paused = false
	await play(1)
	check_near(playback.get_position(), 2.4, 0.15, "the position at double speed")


func test_a_step_straight_after_the_start_emits_what_it_passes() -> void:
	await _record_a_flight(serve())
	var viewer := _play()
	var heard := record(viewer.announced)
	viewer.session.get_playback().paused = true
	viewer.session.get_playback().step(210)
	await play(0.5)
	check_equal(heard, [["over"]] as Array[Array], "what was heard")


func test_a_seek_keeps_names_and_destroys_nothing() -> void:
	var server := serve()
	await _record_a_flight(server)
	var viewer := _play()
	var playback := viewer.session.get_playback()
	var events := _log_of(viewer)
	playback.paused = true
	for time: float in [3.5, 0.5, 2.5, 1.5, 0.25]:
		playback.seek(time)
		await play(0.1)
		check_near(viewer.one(Drone).position.x, 10 * time, 0.5, "the drone's place at %s s" % time)
		check_equal(viewer.one(Drone).name, server.one(Drone).name, "its name")
		check_equal(viewer.all(Rocket).size(), int(time == 1.5), "the rockets")
	check(events.all(func(event: Array) -> bool: return event[0] == "spawned"), "a seek gave %s" % [events])
	playback.paused = false
	for showing in 2:
		playback.seek(1.5)
		await playback.finished
		check_equal(events.count(["destroyed"]), showing + 1, "the rocket's ends")


func test_scrubbing_a_file_leaves_no_frame_empty() -> void:
	var server := await host()
	server.session.start_recording(_path, {chunk_s = 0.5})
	server.spawn(Drone, {velocity = Vector3(10, 0, 0)})
	await play(10)
	server.session.stop()
	var viewer := _play()
	var playback := viewer.session.get_playback()
	for scrub in 100:
		playback.followed_peer = randi_range(0, 1)
		playback.seek(randf_range(1, 9))
		playback.step(randf_range(-30, 200))
		playback.speed = [0, 1, 100].pick_random()
		await play(0.05, func() -> void: check(viewer.one(Drone) != null or scrub == 0, "the drone is missing"))


func test_a_followed_player_is_mine_and_has_only_its_own_view() -> void:
	var server := serve()
	var client := await join(server)
	var other := await join(server)
	server.session.start_recording(_path)
	server.spawn(Chest, {code = 42}, client)
	server.spawn(Drone).net.set_visible_to(other.session.get_peer(), false)
	await play(3)
	server.session.stop_recording()
	var viewer := _play()
	var playback := viewer.session.get_playback()
	playback.seek(1)
	for view: Array in [[client, true, 42, 1], [other, false, 0, 0], [server, false, 42, 1]]:
		playback.followed_peer = view[0].session.get_peer()
		await play(0.2)
		var chest: Chest = viewer.one(Chest)
		check_equal([chest.net.is_mine(), chest.code, viewer.all(Drone).size()], view.slice(1), "what is shown")
		check_equal(viewer.session.get_peer(), playback.followed_peer, "the session's peer")


func test_a_clients_file_has_its_own_moves_and_runs_no_step() -> void:
	var server := serve()
	var client := await join(server, 0.05, 0.05)
	var peer := client.session.get_peer()
	server.spawn(Walker, {}, client)
	server.spawn(Puck, {}, client)
	await play(1)
	check_equal(client.session.start_recording(_path), OK, "start_recording")
	client.controls.move = Vector2.RIGHT
	client.one(Puck).linear_velocity = Vector3.UP
	await play(2)
	var places: Array[float] = [client.one(Walker).position.x, client.one(Puck).position.y]
	client.session.add_marker("here")
	await play(1)
	server.session.disconnect_peer(peer)
	await client.session.disconnected
	await play(0.1)

	check_equal(client.session.play_file(_path), OK, "play_file")
	var playback := client.session.get_playback()
	await until(func() -> bool: return playback.get_position() >= playback.get_markers()[0].time, "the marker")
	var walker: Walker = client.one(Walker)
	check_near(walker.position.x, places[0], 0.4, "the walker's place")
	check_near(client.one(Puck).position.y, places[1], 0.15, "the puck's place")
	check(playback.followed_peer == peer and walker.net.is_mine(), "it follows its own player")
	check(walker.fresh_steps == 0 and client.one(Puck).freeze, "nothing is simulated")
	check_equal(walker.messenger.send(&"waved", [1]), OK, "a message to no server")


func test_a_seek_loads_the_level_of_that_time() -> void:
	furnish = func(end: End) -> void: end.session.levels = [CAVE, TOWER]
	var server := serve()
	server.session.start_recording(_path)
	for level: PackedScene in [CAVE, TOWER]:
		server.session.change_level(level)
		await play(0.5)
		server.get_node("Level/Door").set_indexed(DOORS[level], 1)
		await play(1.5)
	server.session.stop()
	var viewer := _play()
	for level: PackedScene in [TOWER, CAVE]:
		viewer.session.get_playback().seek(1 if level == CAVE else 3)
		await play(0.2)
		check_equal(viewer.session.get_level().scene_file_path, level.resource_path, "the level")
		check_near(viewer.get_node("Level/Door").get_indexed(DOORS[level]), 1, 0.01, "its door")


func test_a_property_that_a_patch_has_added_keeps_the_scenes_value() -> void:
	var paths := ["position"]
	furnish = func(end: End) -> void:
		var light := OmniLight3D.new()
		light.name = "Light"
		light.omni_range = 12
		var net := Parts.add_synchronizer(light, {})
		paths.map(net.add_property)
		end.add_child(light)
	var server := serve()
	server.get_node("Light").position.x = 3
	await _record_a_flight(server)
	paths.push_front("omni_range")
	var light: OmniLight3D = _play().get_node("Light")
	await play(1)
	check_near(light.position.x, 3, 0.01, "the recorded property")
	check_near(light.omni_range, 12, 0.01, "the new one")


func test_a_file_plays_up_to_its_last_chunk_while_it_is_being_written() -> void:
	var server := serve()
	server.spawn(Drone)
	server.session.start_recording(_path, {chunk_s = 1})
	await play(2.5)
	check_near(_play().session.get_playback().get_length(), 2, 0.1, "the length")


func test_a_damaged_chunk_is_named_and_passed_over() -> void:
	await _record_a_flight(serve())
	var file := FileAccess.open(_path, FileAccess.READ_WRITE)
	var bytes := file.get_buffer(file.get_length())
	file.seek(bytes.size() - 20)
	file.store_8(bytes[-20] ^ 255)
	file.close()
	var viewer := make_end()
	var play_through := func() -> void:
		viewer.session.play_file(_path, true)
		await viewer.session.get_playback().finished
	await check_refused(play_through, _path + ": ")
	check(viewer.one(Drone).position.x > 20, "what comes before it has been played")


func test_a_full_disk_ends_the_recording_and_not_the_game() -> void:
	var server := serve()
	var failures_told := record(server.session.recording_failed)
	server.session.start_recording("/dev/full", {chunk_s = 0.5})
	await check_refused(play.bind(2), "/dev/full cannot be written")
	check(failures_told.size() == 1 and not server.session.is_recording(), "it has said so, and stopped")
	await _record_a_flight(server)
	check_near(_play().session.get_playback().get_length(), 4, 0.1, "the next recording's length")


func test_a_wrong_call_names_its_fault_and_changes_nothing() -> void:
	var server := serve()
	var idle := make_end().session
	await _record_a_flight(server)
	await check_refused(idle.start_recording.bind(_path), "not running")
	await check_refused(server.session.start_recording.bind(_path, {chunk_s = 0}), "chunk_s")
	await check_refused(server.session.start_recording.bind(_path, {chunks = 1}), "no setting 'chunks'")
	await check_refused(server.session.start_recording.bind("user://no/folder"), "user://no/folder cannot be written")
	await check_refused(server.session.play_file.bind(_path), "stop it first")
	await check_refused(idle.play_file.bind("user://nothing"), "user://nothing cannot be opened")
	await check_refused(idle.play_file.bind("res://run.gd"), "res://run.gd: ")
	await check_refused(idle.play_clip.bind(PackedByteArray()), "recording")
	check(not idle.is_running() and idle.get_last_error() and idle.get_playback() == null, "it has not started")

	var session := _play().session
	var playback := session.get_playback()
	await check_refused(session.start_recording.bind(_path), "plays a recording")
	await check_refused(playback.set.bind("speed", -1), "speed")
	await check_refused(playback.set.bind("followed_peer", 99), "99 is not in the recording")
	await check_refused(playback.seek.bind(NAN), "seek")
	check_equal([playback.speed, playback.followed_peer], [1.0, 0], "the speed and the followed peer")
	check_near(playback.get_length(), 4, 0.1, "the length of the file")
	session.stop()
	await check_refused(playback.seek.bind(0), "has stopped playing")
	server.session.start_recording(_path)
	await check_refused(server.session.start_recording.bind(_path), "recording already")
	await check_refused(server.session.add_marker.bind("a".repeat(256)), "add_marker")


## Four seconds, in which a drone flies 10 m in each. A rocket lives through the second one.
func _record_a_flight(server: End) -> void:
	check_equal(server.session.start_recording(_path, {chunk_s = 1}), OK, "start_recording")
	var drone := server.spawn(Drone, {velocity = Vector3(10, 0, 0)})
	await play(1)
	server.spawn(Rocket)
	await play(1.5)
	drone.health = 5
	await play(0.5)
	server.messenger.send(&"announced", ["over"])
	await play(1)
	check_equal(server.session.stop_recording(), OK, "stop_recording")


func _play() -> End:
	var viewer := make_end()
	check_equal(viewer.session.play_file(_path), OK, "play_file")
	return viewer


## Gives a list that what the game is told is added to.
func _log_of(end: End) -> Array[Array]:
	var events: Array[Array] = []
	var note_end := func(was_destroyed: bool) -> void:
		if was_destroyed:
			events.append(["destroyed"])
	var note_spawn := func(node: Node) -> void:
		events.append(["spawned", node.name])
		node.net.despawned.connect(note_end)
		node.net.changed.connect(func(...change: Array) -> void: events.append(change))
	end.spawner.spawned.connect(note_spawn)
	end.announced.connect(func(text: String) -> void: events.append(["announced", text]))
	return events
