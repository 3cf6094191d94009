extends SceneTree
# Prints the entities in view and the microseconds of each frame that took a snapshot, from before
# the client's turn to after the spawner's. Its arguments are a class of node, a URL and seconds.

var client := TourClient.new()
var began := 0
var tick := 0


func _initialize() -> void:
	Engine.max_fps = 60
	var arguments := OS.get_cmdline_user_args()
	var node: Node = ClassDB.instantiate(arguments[0])
	var scene := PackedScene.new()
	scene.pack(node)
	node.free()
	var spawner := ThrongSpawner.new()
	spawner.client = client
	spawner.scenes = {&"pigeon": scene}
	client.url = arguments[1]
	client.keeps_credential = false
	root.add_child(client)
	root.add_child(spawner)
	var last := Last.new()
	last.reached.connect(end)
	root.add_child(last)
	process_frame.connect(begin)
	create_timer(float(arguments[2])).timeout.connect(quit)


func begin() -> void:
	tick = client.core.tick()
	began = Time.get_ticks_usec()


func end() -> void:
	var took := Time.get_ticks_usec() - began
	if client.core.tick() != tick:
		print("frame %d %d" % [client.entities.size(), took])


# Its turn comes after those of the client and the spawner.
class Last:
	extends Node
	signal reached

	func _process(_delta: float) -> void:
		reached.emit()
