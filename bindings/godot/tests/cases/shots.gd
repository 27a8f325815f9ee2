extends Case


func _init() -> void:
	things = [Walker, Runner, Cannon, Rocket, Drone]
	furnish = func(end: End) -> void:
		end.add_wall(Vector3(0, -0.5, 0), Vector3(500, 1, 500))
		end.add_wall(Vector2(0, 10), Vector2(40000, 20))


func test_a_client_hits_what_it_drew() -> void:
	var server := serve()
	await _check_aim(server, await join(server, 0.06))


func test_an_idle_client_hits_what_it_drew_through_loss() -> void:
	is_idle = true
	var server := serve()
	await _check_aim(server, await join(server, 0.06, 0.05))


func test_a_host_hits_what_it_drew() -> void:
	var server := await host()
	await _check_aim(server, server)


func test_an_idle_host_hits_what_it_drew() -> void:
	is_idle = true
	var server := await host()
	await _check_aim(server, server)


func test_a_shot_in_2d_finds_a_rectangles_side() -> void:
	var server := serve()
	var client := await join(server)
	var shooter := server.spawn(Runner, {position = Vector2(0, -20)}, client)
	var target := server.spawn(Runner, {position = Vector2(300, -20)})
	await play(2)
	for height: float in [-20, -45]:
		client.controls.aim = Vector3(300, height, 0)
		client.controls.fire = true
		await play(1)
	var hit: Dictionary = shooter.hits[0]
	check(hit.collider == target and hit.shape == target.get_node("Shape"), "it names the node and the shape")
	check_near(hit.position, Vector2(290, -20), 0.2, "the point")
	check_near(hit.normal, Vector2.LEFT, 0.001, "the normal")
	check_equal(shooter.hits[1], {}, "a shot over its head")


func test_a_shot_passes_through_a_node_that_has_respawned() -> void:
	var server := serve()
	var client := await join(server, 0.1)
	var shooter := server.spawn(Walker, {position = Vector3(0, 1, 0)}, client)
	var front := server.spawn(Walker, {position = Vector3(5, 1, 0)})
	var back := server.spawn(Walker, {position = Vector3(9, 1, 0)})
	await play(2)
	client.controls.aim = Vector3(5, 1, 0)
	client.controls.fire = true
	front.position.z = 50
	front.net.teleport()
	await play(1)
	check(shooter.hits[0].collider == back, "it hit the one behind")


func test_a_ray_passes_through_what_is_excluded_or_disabled() -> void:
	var server := serve()
	var drones := range(4).map(func(x: int) -> Node: return server.spawn(Drone, {position = Vector3(x, 0, 0)}))
	await play(1)
	drones[1].get_node("Shape").disabled = true
	var hit: Dictionary = drones[0].net.cast_ray(Vector3.ZERO, Vector3(9, 0, 0), [drones[2]])
	check(hit.collider == drones[3], "it hit the last")


func test_a_node_is_hit_at_its_own_scale() -> void:
	var server := serve()
	var gun := server.spawn(Drone)
	server.spawn(Drone, {position = Vector3(5, 0.2, 0)})
	var giant := server.spawn(Drone, {position = Vector3(9, 0.2, 0), scale = Vector3.ONE * 10})
	await play(1)
	check(gun.net.cast_ray(Vector3.ZERO, Vector3(20, 0, 0)).get("collider") == giant, "it hit only the giant")


func test_a_target_under_a_parent_that_is_not_at_the_origin_is_warned_of() -> void:
	var room := Node3D.new()
	room.name = "Room"
	room.position.x = 100
	var target := Drone.new()
	target.name = "Target"
	room.add_child(target)
	furnish = func(end: End) -> void: end.add_child(room)
	serve()
	await check_refused(play.bind(1), "Target's parent is not at the origin")


func test_an_overlap_lists_the_others_nearest_first() -> void:
	var server := serve()
	var bomb := server.spawn(Drone)
	var drones := range(20, 0, -1).map(func(x: int) -> Node: return server.spawn(Drone, {position = Vector3(x, 0, 0)}))
	await play(1)
	drones.reverse()
	var found: Array = bomb.net.overlap(Vector3.ZERO, 18.5).map(func(hit: Dictionary) -> Node: return hit.collider)
	check(found == drones.slice(0, 18), "it has the 18 nearest")


func test_the_manuals_cannon_hits_and_launches() -> void:
	var server := serve()
	var client := await join(server)
	server.spawn(Cannon, {}, client)
	server.spawn(Drone, {position = Vector3(0, 0, 9)})
	await play(2)
	var scores := record(client.one(Cannon).scored)
	client.controls.aim = Vector3.BACK
	client.controls.fire = true
	client.controls.launch = true
	await play(0.7)
	check_equal(client.one(Drone).health, 70, "the target's health")
	check_equal(scores, [[client.one(Drone)]] as Array[Array], "the message")
	check(client.one(Rocket) != null, "a rocket flies")


## The target is 6 cm across, and goes 17 cm in a tick. The shooter runs the other way.
func _check_aim(server: End, player: End) -> void:
	var shooter := server.spawn(Walker, {position = Vector3(0, 1, 0)}, player)
	var target := server.spawn(Drone, {position = Vector3(-60, 1, 20), velocity = Vector3(10, 0, 0)})
	player.controls.move.x = -1
	await play(3)
	for shot in 40:
		player.controls.aim = player.one(Drone).position
		player.controls.fire = true
		await play(0.13)
	await play(1)
	var hits: Array = shooter.hits.filter(func(hit: Dictionary) -> bool: return hit.get("collider") == target)
	check_equal([shooter.hits.size(), hits.size()], [40, 40], "the shots and the hits")
