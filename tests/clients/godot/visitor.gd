extends SceneTree
# A visitor of ../tour/scenario.mjs. It sees the world only by the nodes that a spawner makes.

var client := TourClient.new()
var spawner := ThrongSpawner.new()
var steer := TourClient.SteerInput.new()
var echoes: Array[TourClient.EchoEvent] = []
var asked := 0
var asked_at := 0.0
var said := ""


func _initialize() -> void:
	Engine.max_fps = 60
	client.url = OS.get_cmdline_user_args()[0]
	client.player_name = OS.get_cmdline_user_args()[1]
	client.requirements = {latency_ms = 2000}
	client.echo_received.connect(func(echo: TourClient.EchoEvent) -> void: echoes.append(echo))
	client.farewell_received.connect(func(_farewell: TourClient.FarewellEvent) -> void: quit())
	client.predict(&"steer", steer, take_step)
	spawner.client = client
	spawner.scenes = {&"visitor": packed(Node3D.new()), &"fountain": packed(Node2D.new()), &"statue": packed(Node.new())}
	spawner.spawned.connect(func(_node: Node, entity: ThrongEntity) -> void: print("entered ", entity.type))
	spawner.despawning.connect(func(_node: Node, entity: ThrongEntity) -> void: print("left ", entity.type))
	root.add_child(client)
	root.add_child(spawner)
	process_frame.connect(report)


func packed(node: Node) -> PackedScene:
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	return scene


func take_step(step: TourClient.SteerInput) -> void:
	client.move(Vector3(step.x, step.y, 0) * 6 * client.tick_seconds)


func report() -> void:
	var seconds := Time.get_ticks_msec() / 1000.0
	steer.x = cos(seconds * 2.5)
	steer.y = sin(seconds * 2.5)
	if client.state == ThrongClient.State.PLAYING and seconds >= asked_at + 0.2 and client.send_ask(asked + 1):
		asked += 1
		asked_at = seconds
	var state := "state %s %d %s" % [str(ThrongClient.State.keys()[client.state]).to_lower(), client.queue_position, client.account]
	if state != said:
		print(state)
	said = state
	var own := client.avatar as TourClient.VisitorEntity
	if not own:
		return
	var node: Node3D = spawner.node_of(own.id)
	var lead := node.position.distance_to(Vector3(own.position.x, own.position.z, -own.position.y))
	for echo: TourClient.EchoEvent in echoes:
		print("echo %d %d %d %s %d %f 0" % [echo.number, echo.edition, own.id, own.name, client.corrections, lead])
	echoes.clear()
