extends Case


func _init() -> void:
	things = [Chest, Drone, Missile, Puck, Kart]


func test_every_type_of_property_arrives() -> void:
	var server := serve()
	var client := await join(server)
	var chest := server.spawn(Chest)
	await play(1)
	var values := Chest.VALUES.duplicate()
	values.bytes = PackedByteArray([1, 255])
	values.numbers = PackedInt32Array([-1, 2, 3])
	values.floats = PackedFloat32Array([0.5])
	values.outline = PackedVector2Array([Vector2.ONE, Vector2.UP])
	values.path = PackedVector3Array([Vector3.BACK])
	for property: String in values:
		chest.set(property, values[property])
	chest.holder = server.spawn(Drone)
	chest.lid.rotation = 1.25
	await play(1)
	for property: String in values:
		check_equal(client.one(Chest).get(property), values[property], property)
	check(client.one(Chest).holder == client.one(Drone), "a node arrives as the client's own copy")
	check_near(client.one(Chest).lid.rotation, 1.25, 0.001, "a child's property")
	chest.holder.free()
	await play(1)
	check(client.one(Chest).holder == null and client.one(Drone) == null, "a freed node is null, and is freed here")


func test_a_node_has_its_state_and_its_peer_when_it_is_ready() -> void:
	var server := serve()
	var client := await join(server)
	var other := await join(server)
	var spawns := record(client.spawner.spawned)
	var chest := server.spawn(Chest, {label = "first", code = 1234}, client)
	await play(1)
	for copy: Chest in [chest, client.one(Chest), other.one(Chest)]:
		check_equal([copy.label_when_ready, copy.peer_when_ready], ["first", client.session.get_peer()], "at _ready")
	check_equal(spawns, [[client.one(Chest)]] as Array[Array], "the spawner's signal")
	check_equal([client.one(Chest).code, other.one(Chest).code], [1234, 0], "an owner's property")


func test_a_long_string_is_cut_between_characters() -> void:
	var server := serve()
	var client := await join(server)
	server.spawn(Chest, {label = "a😀😀😀"})
	await play(1)
	check_equal(client.one(Chest).label, "a😀😀", "the label")


func test_a_scene_that_is_added_by_hand_is_spawned_and_freed() -> void:
	var server := serve()
	var client := await join(server)
	var drone: Drone = scene_of(Drone).instantiate()
	drone.net.peer = client.session.get_peer()
	server.spawned.add_child(drone)
	drone.health = 7
	await play(1)
	check(client.one(Drone).health == 7 and client.one(Drone).net.is_mine(), "it has come as it was set up")
	var ends := []
	var copy := client.one(Drone)
	copy.net.despawned.connect(func(was_destroyed: bool) -> void: ends.append([was_destroyed, copy.health]))
	drone.health = 0
	drone.queue_free()
	await play(1)
	check_equal(ends, [[true, 0]], "its end")
	check_equal(client.spawned.get_child_count(), 0, "the client's nodes")


func test_motion_is_drawn_evenly_in_every_idle_frame() -> void:
	is_idle = true
	var server := await host()
	var client := await join(server)
	server.spawn(Drone, {velocity = Vector3(10, 0, 0)})
	await play(8)
	for end: End in [server, client]:
		var places: Array[float] = []
		await play(2, func() -> void: places.append(end.one(Drone).position.x))
		var usual := 10 * get_process_delta_time()
		var strides := range(1, places.size()).map(func(index: int) -> float: return places[index] - places[index - 1])
		check_near(strides.min(), usual, usual * 0.15, "the least stride")
		check_near(strides.max(), usual, usual * 0.15, "the greatest stride")


func test_a_hosts_drawing_does_not_reach_its_simulation() -> void:
	is_idle = true
	var server := await host()
	var drone := server.spawn(Drone, {velocity = Vector3(6, 0, 0)})
	var places := {}
	server.session.ticked.connect(func(tick: int) -> void: places[tick] = drone.position.x)
	await play(3)
	var first: int = places.keys()[0]
	for tick: int in places:
		check_near(places[tick] - places[first], (tick - first) * 0.1, 0.001, "x at a tick")
	drone.position = Vector3(-50, 0, 0)
	await play(1)
	check_near(drone.position.x, -44, 0.5, "x after the game set it between ticks")


func test_a_reckoned_node_is_drawn_at_the_servers_present() -> void:
	var server := serve()
	var client := await join(server, 0.1)
	var missile := server.spawn(Missile, {velocity = Vector3(10, 0, 0)})
	server.spawn(Drone, {velocity = Vector3(10, 0, 0)})
	await play(4)
	check_near(client.one(Missile).position.x, missile.position.x, 0.4, "the missile's x")
	check(client.one(Drone).position.x < missile.position.x - 1, "an interpolated node is behind")


func test_another_players_node_is_predicted_by_its_inputs() -> void:
	var server := serve()
	var driver := await join(server)
	var other := await join(server)
	var kart := server.spawn(Kart, {}, driver)
	driver.controls.move.x = 1
	await play(4)
	check(other.one(Kart).position.x > kart.position.x, "it is ahead of the server")
	check_near(other.one(Kart).position.x, driver.one(Kart).position.x, 0.5, "the x that the other draws")


func test_a_rigid_body_is_simulated_by_the_server_and_then_by_its_owner() -> void:
	var server := serve()
	var client := await join(server)
	var other := await join(server)
	var puck: Puck = server.spawn(Puck, {linear_velocity = Vector3(2, 0, 0), linear_damp = 2.0})
	await play(5)
	check(client.one(Puck).freeze and not puck.freeze, "only the server simulates it")
	check(puck.position.x > 0.5, "it has moved")
	check_near(client.one(Puck).position, puck.position, 0.01, "the client's copy")

	var changes := record(other.one(Puck).net.peer_changed)
	puck.net.peer = client.session.get_peer()
	await play(1)
	check(puck.freeze and other.one(Puck).freeze and not client.one(Puck).freeze, "only its owner simulates it")
	check_equal(changes.size(), 1, "the changes of peer")
	client.one(Puck).linear_damp = 2.0
	client.one(Puck).linear_velocity = Vector3(0, 0, 6)
	await play(6)
	check(puck.position.z > 2, "the owner has moved the server's")
	check_near(other.one(Puck).position, client.one(Puck).position, 0.01, "the other's copy")

	puck.position = Vector3(-20, 0, 0)
	puck.net.teleport()
	await play(2)
	check_near(client.one(Puck).position, Vector3(-20, 0, 0), 0.1, "the owner's, after the server has overruled it")


func test_a_body_keeps_its_speed_when_the_server_takes_it_back() -> void:
	var server := serve()
	var client := await join(server)
	for mode: int in [RigidBody3D.FREEZE_MODE_STATIC, RigidBody3D.FREEZE_MODE_KINEMATIC]:
		var puck: Puck = server.spawn(Puck, {freeze_mode = mode}, client)
		await play(1)
		client.one(Puck).linear_velocity = Vector3(6, 0, 0)
		await play(1)
		puck.net.peer = 0
		await play(0.2)
		check_near(puck.linear_velocity.x, 5.3, 0.5, "its speed, which is a little damped")
		puck.queue_free()


func test_a_peer_that_gains_authority_starts_from_the_node_as_it_is() -> void:
	var server := serve()
	var client := await join(server)
	var puck: Puck = server.spawn(Puck)
	await play(1)
	puck.position = Vector3(50, 0, 0)
	puck.net.peer = client.session.get_peer()
	await play(2)
	check_near(puck.position, Vector3(50, 0, 0), 0.01, "the server's")
	check_near(client.one(Puck).position, Vector3(50, 0, 0), 0.01, "the owner's")


func test_a_message_finds_a_node_where_its_peer_with_authority_last_put_it() -> void:
	var server := serve()
	var client := await join(server)
	var puck: Puck = server.spawn(Puck, {}, client)
	await play(1)
	client.one(Puck).linear_velocity = Vector3(6, 0, 0)
	await play(1)
	var places := []
	server.said.connect(
		func(_text: String, _about: Node) -> void:
			places.append(puck.position)
			await server.session.ticked
			places.append(puck.position)
	)
	client.messenger.send(&"said", ["here", null])
	await play(1)
	check(places.size() == 2 and places[0].x > 1, "it was heard while the node moved")
	check_equal(places[0], places[1], "the place at the end of that tick")


func test_a_watched_property_tells_of_its_changes() -> void:
	var server := await host()
	var client := await join(server)
	var drone := server.spawn(Drone)
	await play(1)
	var changes := [record(drone.net.changed), record(client.one(Drone).net.changed)]
	drone.health = 70
	await play(1)
	for heard: Array in changes:
		check_equal(heard, [["health", 100, 70]], "the changes")


func test_a_client_has_only_what_it_may_see() -> void:
	var server := serve()
	var client := await join(server)
	var peer := client.session.get_peer()
	server.session.set_view(peer, Vector3.ZERO, 10)
	var near := server.spawn(Drone, {health = 1})
	var far := server.spawn(Drone, {health = 2, position = Vector3(50, 0, 0)})
	var seen := func() -> Array: return client.all(Drone).map(func(drone: Drone) -> int: return drone.health)
	await play(1)
	check_equal(seen.call(), [1], "in the view")
	var ends := record(client.one(Drone).net.despawned)
	near.net.set_visible_to(peer, false)
	far.net.set_visible_to(peer, true)
	await play(1)
	check_equal(seen.call(), [2], "by the game's word")
	check_equal(ends, [[false]] as Array[Array], "the hidden one's end")
	near.net.reset_visible_to(peer)
	server.session.set_view(peer, null, 0)
	await play(1)
	check_equal(seen.call(), [2, 1], "with no limit")


func test_placed_nodes_are_matched_by_their_paths() -> void:
	furnish = func(end: End) -> void:
		var names := ["A", "B", "C"]
		names.shuffle()
		for drone_name: String in names:
			var drone := Drone.new()
			drone.name = drone_name
			end.add_child(drone)
	var server := serve()
	server.get_node("A").health = 1
	server.get_node("B").health = 2
	server.get_node("C").queue_free()
	var client := await join(server)
	await play(1)
	check_equal([client.get_node("A").health, client.get_node("B").health], [1, 2], "their health")
	check(client.get_node("A").visible and client.get_node("A").can_process(), "one that is sent is awake")
	check(not client.get_node("C").visible and not client.get_node("C").can_process(), "one that was freed is not")
	client.session.stop()
	check(client.get_node("C").visible and client.get_node("C").can_process(), "a stop gives it back")


func test_a_placed_node_may_be_loaded_later_and_by_either_end_first() -> void:
	var server := serve()
	var client := await join(server)
	for order: Array in [[server, client], [client, server]]:
		for end: End in order:
			var drone: Drone = scene_of(Drone).instantiate()
			drone.name = "Late"
			drone.health = 5 if end == server else 100
			end.add_child(drone)
			await play(1)
		check(client.get_node("Late").health == 5 and client.get_node("Late").visible, "the client's is the server's")
		for end: End in order:
			end.get_node("Late").queue_free()
		await play(1)


func test_a_signal_finds_the_node_in_the_state_that_it_tells_of() -> void:
	var server := serve()
	var client := await join(server)
	var drone := server.spawn(Drone)
	await play(1)
	var seen := []
	var note := func(..._arguments: Array) -> void: seen.append(client.one(Drone).health)
	client.one(Drone).net.changed.connect(note)
	client.announced.connect(note)
	for health in [90, 80, 70]:
		# A field that is not blended changes at a snapshot, which is in every third tick.
		while await server.session.ticked % 3 != 0:
			pass
		drone.health = health
		server.messenger.send(&"announced", ["hit"])
		await play(0.5)
	check_equal(seen, [90, 90, 80, 80, 70, 70], "the health in each handler")


func test_a_spawned_node_has_one_name_on_every_end() -> void:
	things = [Drone, Named]
	var server := serve()
	server.spawn(Drone).queue_free()
	var drone := server.spawn(Drone)
	server.spawn(Named, {name = "Alice"})
	var client := await join(server)
	await play(1)
	check_equal([client.one(Drone).name, client.one(Named).name], [drone.name, &"Alice"], "the client's names")
