extends Case

## A clip ends where the server last knew the view to be, which is a little behind. A drone flies this far in 0.3 s.
const END_MARGIN := 3.0


func _init() -> void:
	things = [Drone, Chest]
	furnish = func(end: End) -> void: end.session.keep_for_clips = 5


func test_a_clip_plays_inside_the_live_game_which_goes_on() -> void:
	var server := serve()
	var killer := await join(server)
	var victim := await join(server, 0.05, 0.1)
	var others_clips := record(killer.session.clip_received)
	server.spawn(Drone, {velocity = Vector3(10, 0, 0)})
	await play(3)
	server.messenger.send(&"announced", ["before"])
	await play(1)
	var last_seen: float = killer.one(Drone).position.x
	server.session.send_clip(victim.session.get_peer(), killer.session.get_peer(), {length_s = 3})
	var clip: PackedByteArray = await victim.session.clip_received

	var viewer := make_end()
	viewer.reparent(victim)
	var heard := [record(victim.announced), record(viewer.announced)]
	check_equal(viewer.session.play_clip(clip), OK, "play_clip")
	var playback := viewer.session.get_playback()
	server.messenger.send(&"announced", ["after"])
	await playback.finished
	check_equal(playback.followed_peer, killer.session.get_peer(), "whose view it is")
	check_near(playback.get_length(), 3, 0.05, "its length")
	check_near(viewer.one(Drone).position.x, last_seen, END_MARGIN, "the drone at its end")
	check_near(victim.one(Drone).position.x, server.one(Drone).position.x, 5, "the live drone")
	check_equal(heard, [[["after"]], [["before"]]], "what the game and the clip heard")
	check(others_clips.is_empty(), "nobody else got it")


func test_a_hosts_clip_may_have_what_it_alone_was_told() -> void:
	var server := await host()
	var heard_live := record(server.announced)
	await play(1)
	server.messenger.send(&"announced", ["psst"], 1)
	await play(1)
	var viewer := make_end()
	var heard := record(viewer.announced)
	viewer.session.play_clip(server.session.make_clip(1, {length_s = 2, reveal = NetreckonSession.REVEAL_OWNER}))
	await viewer.session.get_playback().finished
	check_equal([heard_live, heard], [[["psst"]], [["psst"]]], "what the host and the clip heard")


func test_a_host_gets_a_clip_and_has_a_view_of_its_own() -> void:
	for callback_is_idle: bool in [false, true]:
		is_idle = callback_is_idle
		var server := await host()
		var client := await join(server)
		server.spawn(Drone, {velocity = Vector3(10, 0, 0)})
		for pair: Array in [[server, client], [client, server], [server, server]]:
			await play(2)
			var clips := record(pair[0].session.clip_received)
			var last_seen: float = pair[1].one(Drone).position.x
			server.session.send_clip(pair[0].session.get_peer(), pair[1].session.get_peer(), {length_s = 1})
			await until(func() -> bool: return clips.size() == 1, "the clip")
			var viewer := await _play_through(clips[0][0])
			check_equal(viewer.session.get_peer(), pair[1].session.get_peer(), "whose view it is")
			check_near(viewer.one(Drone).position.x, last_seen, END_MARGIN, "the drone at its end")


func test_the_server_chooses_what_a_clip_reveals() -> void:
	var server := serve()
	var peer := (await join(server)).session.get_peer()
	server.spawner.spawn(scene_of(Chest), {code = 42}, peer)
	server.spawn(Drone).net.set_visible_to(peer, false)
	await play(1)
	server.messenger.send(&"announced", ["all"])
	server.messenger.send(&"announced", ["one"], peer)
	await play(1)
	var outcomes: Dictionary[Dictionary, Array] = {
		{}: [0, 0, 1],
		{reveal = NetreckonSession.REVEAL_OWNER}: [42, 0, 2],
		{all_entities = true, messages = false}: [0, 1, 0],
	}
	for settings in outcomes:
		var viewer := make_end()
		var heard := record(viewer.announced)
		viewer.session.play_clip(server.session.make_clip(peer, settings))
		await viewer.session.get_playback().finished
		var outcome := [viewer.one(Chest).code, viewer.all(Drone).size(), heard.size()]
		check_equal(outcome, outcomes[settings], "the code, drones and messages with %s" % settings)


func test_a_withheld_node_is_in_no_clip() -> void:
	furnish = func(end: End) -> void:
		var inventory := Chest.new()
		inventory.name = "Inventory"
		inventory.net.withhold_from_clips = true
		end.add_child(inventory)
		end.session.keep_for_clips = 5
	var server := await host()
	server.get_node("Inventory").gold = 9
	server.spawn(Drone)
	await play(1)
	var everything := {reveal = NetreckonSession.REVEAL_OWNER, all_entities = true}
	var viewer := await _play_through(server.session.make_clip(1, everything))
	var inventory: Chest = viewer.get_node("Inventory")
	check(inventory.gold == 0 and not inventory.visible and viewer.one(Drone) != null, "it alone is missing")


func test_a_clip_loads_its_level() -> void:
	var cave: PackedScene = load("res://levels/cave.tscn")
	furnish = func(end: End) -> void:
		end.session.levels = [load("res://levels/tower.tscn"), cave]
		end.session.keep_for_clips = 5
	var server := await host()
	server.session.change_level(cave)
	await play(0.5)
	server.get_node("Level/Door").position.x = 7
	await play(1)
	var viewer := await _play_through(server.session.make_clip(1))
	check_near(viewer.get_node("Level/Door").position.x, 7, 0.01, "the cave's door")


func test_a_clients_recording_does_not_give_its_clips_again() -> void:
	var path := "user://clips_%d.nrr" % OS.get_process_id()
	var server := await host()
	var client := await join(server)
	var clips := record(client.session.clip_received)
	client.session.start_recording(path, {max_message_bytes = 1 << 20})
	await play(1)
	server.session.send_clip(client.session.get_peer(), 1)
	await play(2)
	client.session.stop()
	client.session.play_file(path)
	await client.session.get_playback().finished
	check_equal(clips.size(), 1, "the clips")
	DirAccess.remove_absolute(path)


func test_a_wrong_clip_names_its_fault() -> void:
	var server := await host()
	var client := await join(server)
	var peer := client.session.get_peer()
	await play(1)
	await check_refused(client.session.send_clip.bind(1, peer), "only the server")
	await check_refused(server.session.send_clip.bind(0, 1), "goes to one peer")
	await check_refused(server.session.send_clip.bind(99, 1), "99")
	await check_refused(server.session.send_clip.bind(peer, 0), "only a player has a view")
	await check_refused(server.session.make_clip.bind(99), "nothing of client 99's view")
	await check_refused(server.session.make_clip.bind(1, {length = 1}), "no setting 'length'")
	await check_refused(server.session.make_clip.bind(1, {length_s = -1}), "length_s")
	server.session.stop()
	server.session.keep_for_clips = 500
	await check_refused(server.session.host.bind(0, ""), "keep_for_clips")
	server.session.keep_for_clips = 0
	server.session.host(0, "")
	await check_refused(server.session.make_clip.bind(1), "set the session's keep_for_clips")


func _play_through(clip: PackedByteArray) -> End:
	var viewer := make_end()
	check_equal(viewer.session.play_clip(clip), OK, "play_clip")
	await viewer.session.get_playback().finished
	return viewer
