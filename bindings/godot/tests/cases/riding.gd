extends Case


func _init() -> void:
	things = [Walker, Runner, Deck, Ledge, Kart, Parcel]
	furnish = func(end: End) -> void: end.add_wall(Vector3(0, -20.5, 0), Vector3(500, 1, 500))


func test_a_player_is_drawn_on_its_spot_of_a_turning_deck() -> void:
	await _check_deck(serve())


func test_an_idle_host_draws_a_player_on_its_spot_too() -> void:
	is_idle = true
	await _check_deck(await host())


func test_a_player_in_2d_jumps_on_a_ledge_and_walks_off() -> void:
	var server := serve()
	var client := await join(server, 0.08)
	var ledge := server.spawn(Ledge, {velocity = Vector2(120, -40)})
	var runner := server.spawn(Runner, {position = Vector2(0, -40)}, client)
	await play(3)
	var spot: Vector2 = runner.position - ledge.position
	var corrections: int = client.stat("corrections")
	for jump in 3:
		client.controls.jump = true
		await play(1.2)
	check(runner.jumps == 3 and client.one(Runner).net.get_carrier() == client.one(Ledge), "it has jumped aboard")
	check_near(client.one(Runner).position - client.one(Ledge).position, spot, 0.5, "its drawn spot")
	check_equal(client.stat("corrections"), corrections, "the corrections")
	client.controls.move.x = 1
	await play(2)
	check(runner.net.get_carrier() == null and client.one(Runner).net.get_carrier() == null, "it has left")


func test_a_rider_respawns_where_it_is_put() -> void:
	var server := serve()
	server.spawn(Deck, {spin = 1.0})
	var walker := server.spawn(Walker, {position = Vector3(2, 2, 0)}, await join(server))
	await play(2)
	check(walker.net.get_carrier() != null, "it is aboard")
	await server.session.ticked
	walker.position = Vector3(100, -19, 0)
	walker.net.teleport()
	await play(1)
	check_near(Vector2(walker.position.x, walker.position.z), Vector2(100, 0), 0.01, "its place")


func test_a_chain_rides_a_predicted_kart() -> void:
	var server := serve()
	var driver := await join(server, 0.08)
	var other := await join(server, 0.08)
	var top := server.spawn(Parcel, {position = Vector3(1, 2, 0)})
	var bottom := server.spawn(Parcel, {position = Vector3(1, 1, 0)})
	var kart := server.spawn(Kart, {}, driver)
	top.net.ride(bottom)
	bottom.net.ride(kart)
	driver.controls.move = Vector2(1, 0.7)
	await play(4)
	check(kart.position.length() > 10, "the kart has moved")
	for end: End in [server, driver, other]:
		var spots := end.all(Parcel).map(func(parcel: Node) -> Vector3: return end.one(Kart).to_local(parcel.position))
		check_near(spots[0] + spots[1], Vector3(2, 3, 0), 0.02, "the parcels' spots")
		check_near(end.all(Parcel)[0].basis.x, end.one(Kart).basis.x, 0.01, "a parcel's heading")
	await check_refused(bottom.net.ride.bind(top), "cannot ride on itself, or on its own rider")
	await check_refused(kart.net.ride.bind(top), "riding is off")

	var place: Vector3 = top.position
	kart.queue_free()
	await play(2)
	check_near(top.position, place, 0.01, "where it is left when its carrier goes")
	check(other.all(Parcel).any(func(parcel: Node) -> bool: return parcel.position.distance_to(place) < 0.01), "drawn")


func test_a_clients_own_ray_meets_a_carrier_where_it_is_drawn() -> void:
	is_idle = true
	var server := serve()
	var client := await join(server, 0.08)
	server.spawn(Deck, {velocity = Vector3(0, 2, 0)})
	server.spawn(Walker, {position = Vector3(2, 1.6, 0)}, client)
	await play(2)
	var gaps := []
	var measure := func() -> void:
		var ray := PhysicsRayQueryParameters3D.create(Vector3(0, 99, 0), Vector3.ZERO)
		var hit := client.find_world_3d().direct_space_state.intersect_ray(ray)
		gaps.append(absf(hit.position.y - 0.5 - client.one(Deck).position.y))
	await play(1, measure)
	check_near(gaps.max(), 0.0, 0.01, "the furthest that its collider was from its node")


func _check_deck(server: End) -> void:
	var client := await join(server, 0.08)
	var other := await join(server, 0.08, 0.05)
	var deck := server.spawn(Deck)
	var walker := server.spawn(Walker, {position = Vector3(2, 1.6, 0)}, client)
	await play(2)
	deck.velocity = Vector3(4, 2, 0)
	deck.spin = 1.0
	await play(2)
	var corrections: int = client.stat("corrections")
	var gaps := []
	var measure := func() -> void:
		for end: End in [server, client, other]:
			gaps.append(end.one(Deck).to_local(end.one(Walker).position).distance_to(Vector3(2, 1.5, 0)))
	await play(5, measure)
	check(walker.net.get_carrier() == deck and walker.position.y > 10, "it has ridden up")
	check_near(gaps.max(), 0.0, 0.05, "the furthest that it was drawn from its spot")
	check_near(client.stat("corrections"), corrections, 5, "the corrections in 100 snapshots")


func test_a_player_rides_a_tweened_lift_that_has_no_velocity() -> void:
	things = [Walker, Lift]
	var server := await host()
	var client := await join(server, 0.08)
	var lift := server.spawn(Lift)
	server.spawn(Walker, {position = Vector3(2, 1.6, 0)}, client)
	await play(2)
	var tween := lift.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS).set_trans(Tween.TRANS_SINE)
	tween.tween_property(lift, "position", Vector3(6, 6, 0), 3)
	var gaps := []
	var measure := func() -> void:
		for end: End in [server, client]:
			gaps.append((end.one(Walker).position - end.one(Lift).position).distance_to(Vector3(2, 1.5, 0)))
	await play(4, measure)
	check_near(lift.position.y, 6.0, 0.01, "the lift's height")
	check_near(gaps.max(), 0.0, 0.02, "the furthest that it was drawn from its spot")
