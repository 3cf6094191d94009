extends SceneTree
# Makes slips, each of which should push one error. The file has the payloads that bring a sampler
# into view.

var client := ThrongClient.new()


func _initialize() -> void:
	client.url = "127.0.0.1:7777"
	client.join()
	arrive()
	var first := client.all(&"sampler")[0]
	first.get_field(&"nmae")
	first.get_field(&"nmae")
	client.send(&"smaple")
	client.send(&"sample", {bag = [{cuont = 1}]})
	client.send(&"sample", {name = 7})
	arrive()
	first.get_field(&"name")
	client.free()
	quit()


func arrive() -> void:
	client.core.restart()
	for line: String in FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]).split("\n", false):
		client.core.deliver(line.hex_decode())
	client.dispatch()
