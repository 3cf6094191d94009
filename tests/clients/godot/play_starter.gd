extends SceneTree
# Plays the starter's main scene for four seconds, and prints what it shows. With $SCREENSHOT set, it
# saves a picture there.


func _initialize() -> void:
	Engine.max_fps = 60
	change_scene_to_file("res://main.tscn")
	while not current_scene or not (current_scene.get_node("Client") as ThrongClient).avatar:
		await process_frame
	for key: StringName in [&"ui_right", &"ui_down", &"ui_left", &"ui_up"]:
		Input.action_press(key)
		await create_timer(1).timeout
		Input.action_release(key)
	if OS.get_environment("SCREENSHOT"):
		root.get_texture().get_image().save_png(OS.get_environment("SCREENSHOT"))
	var status: Label = current_scene.get_node("Hud/Status")
	print("%d nodes. %s" % [current_scene.get_node("Spawner").get_child_count(), status.text])
	quit()
