extends Case


func _init() -> void:
	things = [Walker]


func test_the_server_sends_to_everyone_or_to_one() -> void:
	var server := await host()
	var client := await join(server, 0.05, 0.2)
	var other := await join(server)
	var heard := [server, client, other].map(func(end: End) -> Array: return record(end.announced))
	server.messenger.send(&"announced", ["all"])
	server.messenger.send(&"announced", ["one"], client.session.get_peer())
	server.messenger.send(&"announced", ["host"], 1)
	await play(3)
	check_equal(heard, [[["all"], ["host"]], [["all"], ["one"]], [["all"]]], "what each heard")


func test_a_player_sends_to_the_server_with_a_node() -> void:
	var server := await host()
	var client := await join(server)
	var walker := server.spawn(Walker)
	await play(1)
	var heard := []
	server.said.connect(
		func(text: String, about: Node) -> void: heard.append([server.messenger.get_sender(), text, about])
	)
	var echoes := record(client.said)
	server.messenger.send(&"said", ["near", null])
	client.messenger.send(&"said", ["far", client.one(Walker)])
	await play(1)
	check_equal(heard, [[1, "near", null], [client.session.get_peer(), "far", walker]], "what the server heard")
	check(echoes.is_empty() and server.messenger.get_sender() == 0, "it is emitted only on the server")


func test_a_nodes_messages_reach_its_copies() -> void:
	var server := serve()
	var client := await join(server)
	var other := await join(server)
	var walker := server.spawn(Walker, {}, client)
	await play(1)
	var heard := [record(client.one(Walker).hurt), record(other.one(Walker).hurt), record(walker.waved)]
	client.one(Walker).messenger.send(&"waved", [3])
	walker.messenger.send(&"hurt", [1], other.session.get_peer())
	await play(1)
	walker.messenger.send(&"hurt", [2])
	walker.queue_free()
	await play(1)
	check_equal(heard, [[[2]], [[1], [2]], [[3]]], "what each heard, up to the node's end")


func test_a_newcomer_hears_a_node_that_it_has_yet_to_be_sent() -> void:
	var server := serve()
	var walkers := range(200).map(func(x: int) -> Node: return server.spawn(Walker, {position = Vector3(x, 0, 0)}))
	await play(0.5)
	server.session.peer_connected.connect(func(peer: int) -> void: walkers[-1].messenger.send(&"hurt", [1], peer))
	var heard := []
	furnish = func(end: End) -> void:
		end.spawner.spawned.connect(func(walker: Walker) -> void: walker.hurt.connect(heard.append))
	await join(server)
	await play(2)
	check_equal(heard, [1], "what it heard")


func test_the_server_drops_a_message_from_one_who_no_longer_owns_the_node() -> void:
	var server := serve()
	var client := await join(server)
	var walker := server.spawn(Walker, {}, client)
	await play(1)
	var heard := record(walker.waved)
	walker.net.peer = 0
	check_equal(client.one(Walker).messenger.send(&"waved", [3]), OK, "the client's send")
	await play(1)
	check(heard.is_empty(), "the server has not heard it")


func test_a_wrong_send_names_its_fault() -> void:
	var server := serve()
	var client := await join(server)
	server.spawn(Walker)
	await play(1)
	await check_refused(server.messenger.send.bind(&"shouted"), "was not in the messenger's to_clients")
	await check_refused(server.messenger.send.bind(&"announced"), "takes 1 arguments, and was given 0")
	await check_refused(server.messenger.send.bind(&"announced", [Vector2.ONE]), "text: it must be a String")
	await check_refused(server.messenger.send.bind(&"announced", ["a"], 99), "99")
	await check_refused(server.messenger.send.bind(&"said", ["a", null]), "only a client or a host can send it")
	await check_refused(client.messenger.send.bind(&"announced", ["a"]), "only the server can send it")
	await check_refused(client.one(Walker).messenger.send.bind(&"waved", [1]), "only the node's own peer")
