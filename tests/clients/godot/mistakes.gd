extends SceneTree
# Makes slips, each of which should push one error. The file has the payloads that bring a sampler
# into view.

var client := ThrongClient.new()


func _initialize() -> void:
	await process_frame
	client.auto_join = false
	var spawner := ThrongSpawner.new()
	var prototype := Node3D.new()
	spawner.client = client
	spawner.scenes[&"sampler"] = PackedScene.new()
	spawner.scenes[&"sampler"].pack(prototype)
	prototype.free()
	root.add_child(spawner)

	client.url = "127.0.0.1:7777"
	client.join()
	arrive()
	var first := client.all(&"sampler")[0]
	first.get_field(&"nmae")
	first.get_field(&"nmae")
	client.send(&"smaple")
	client.send(&"sample", {bag = [{cuont = 1}]})
	client.send(&"sample", {name = 7})
	# These are no slips: a game may free an instance, or its client.
	spawner.node_of(first.id).free()
	spawner.move_nodes()
	arrive()
	print("instances: ", spawner.get_child_count())
	first.get_field(&"name")
	client.free()
	spawner.move_nodes()
	quit()


func arrive() -> void:
	client.core.restart()
	for line: String in FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]).split("\n", false):
		client.core.deliver(line.hex_decode())
	client.dispatch()
