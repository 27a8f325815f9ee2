extends Case

const CAVE := preload("res://levels/cave.tscn")
const TOWER := preload("res://levels/tower.tscn")


func _init() -> void:
	things = [Kart]
	furnish = func(end: End) -> void:
		end.session.levels = [CAVE, TOWER]
		var keeper := Drone.new()
		keeper.name = "Keeper"
		end.add_child(keeper)


func test_every_end_follows_the_server_from_level_to_level() -> void:
	var server := await host()
	var session := server.session
	var spawner := server.spawner
	var player := scene_of(Kart)
	session.peer_ready.connect(func(peer: int) -> void: spawner.spawn(player, {}, peer))
	session.change_level(CAVE)
	await play(1)
	session.get_level().get_node("Door").position.x = 7
	var client := await join(server, 0.05, 0.1)
	await play(3)
	check_near(client.get_node("Level/Door").position.x, 7.0, 0.01, "the cave's door")
	var old_karts := client.all(Kart)
	check_equal(old_karts.size(), 2, "the players in the cave")

	var changes := record(client.session.level_changed)
	session.level_changed.connect(func(level: Node) -> void: level.get_node("Door").rotation = 1)
	session.change_level(TOWER)
	server.get_node("Keeper").health = 3
	await play(3)
	check_equal(changes, [[client.get_node("Level")]] as Array[Array], "the client's changes")
	check_equal(client.session.get_level().scene_file_path, TOWER.resource_path, "the client's level")
	check_near(client.get_node("Level/Door").rotation, 1.0, 0.01, "the tower's door")
	check(client.all(Kart).size() == 2 and not is_instance_valid(old_karts[0]), "the players are new ones")
	check(client.get_node("Keeper").health == 3 and client.get_node("Keeper").visible, "a node outside it stays")

	client.session.stop()
	await play(0.1)
	check(not client.has_node("Level") and client.session.get_level() == null, "a stop frees the level")


func test_a_hidden_node_that_stays_is_still_hidden() -> void:
	var server := serve()
	var client := await join(server)
	server.get_node("Keeper").net.set_visible_to(client.session.get_peer(), false)
	await play(1)
	server.get_node("Keeper").health = 3
	server.session.change_level(CAVE)
	await play(2)
	check(client.has_node("Level") and not client.get_node("Keeper").visible, "it is hidden in the new level")
	check_equal(client.get_node("Keeper").health, 100, "the health that the client has")


func test_a_handler_cannot_bring_a_node_into_the_next_level() -> void:
	things = [Walker]
	var server := serve()
	var client := await join(server)
	var walker := server.spawn(Walker)
	walker.net.despawned.connect(func(_was_destroyed: bool) -> void: walker.messenger.send(&"hurt", [1]))
	await play(1)
	server.session.change_level(CAVE)
	await check_refused(play.bind(2), "message 'hurt'")
	check(client.all(Walker).is_empty(), "the client has no ghost")


func test_only_the_server_picks_and_only_a_listed_level() -> void:
	var server := serve()
	var client := await join(server)
	await check_refused(client.session.change_level.bind(CAVE), "change_level: only the server")
	await check_refused(server.session.change_level.bind(scene_of(Kart)), "was not among the session's levels")
