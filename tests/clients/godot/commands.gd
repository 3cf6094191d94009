extends SceneTree
# Runs a file of the commands in ../vectors/check.mjs.

var client: ThrongClient
var events := []
var sampled: VectorsClient.SampledEvent


func _initialize() -> void:
	for line: String in FileAccess.get_file_as_string(OS.get_cmdline_user_args()[0]).split("\n", false):
		obey(line.split("\t"))
		client.dispatch()
	client.free()
	quit()


func start(next: ThrongClient) -> void:
	if client:
		client.free()
	client = next
	events.clear()
	client.event_received.connect(
		func(type: StringName, fields: Dictionary) -> void: events.append({type = type, fields = fields})
	)


func obey(words: PackedStringArray) -> void:
	match words[0]:
		"client":
			start(ThrongClient.new())
			client.core.open(words[1], 0)
		"typed":
			var typed := VectorsClient.new()
			typed.sampled_received.connect(func(event: VectorsClient.SampledEvent) -> void: sampled = event)
			start(typed)
		"time": client.core.set_time(float(words[1]))
		"restart": client.core.restart()
		"deliver": client.core.deliver(words[1].hex_decode())
		"predict": client.predict(&"step", null, take_step)
		"copy": copy(words[1])
		_: print("= ", JSON.stringify(plain(answer(words)), "", false, true))


func take_step(step: Dictionary) -> void:
	var x: float = step.x
	client.move(Vector3(x, 0, 0))


func copy(from: String) -> void:
	var typed: VectorsClient = client
	if from == "event":
		typed.send(&"sample", sampled)
		return
	var it: VectorsClient.SamplerEntity = client.all(&"sampler")[0]
	typed.send_sample(
		it.flag, it.u8, it.u16, it.u32, it.u64, it.i8, it.i16, it.i32, it.i64, it.angle, it.place,
		it.vector, it.turn, it.friend, it.name, it.data, it.pair, it.bag, it.scores, it.mood
	)


func answer(words: PackedStringArray) -> Variant:
	var numbers := "\t".join(words.slice(1)).split_floats("\t")
	numbers.resize(7)
	var first := Vector3(numbers[0], numbers[1], numbers[2])
	var second := Vector3(numbers[3], numbers[4], numbers[5])
	var core := client.core
	match words[0]:
		"send": return client.send(words[1], revive(words[2]))
		"steps": return send_steps(revive(words[2]))
		"look": return look()
		"entities": return entities()
		"events": return take_events()
		"predicted": return client.predicted
		"reply": return core.reply()
		"pose": return client.entities[int(words[1])].pose_at(numbers[1])
		"drawn": return client.avatar.pose_at(client.draw_tick)
		"boxes": return core.boxes().map(describe_box)
		"ray": return core.ray(first, second)
		"move": return listed(core.slide(first, second, numbers[6]))
		_: return core.fits(first, numbers[3])


func send_steps(fields: Dictionary) -> float:
	var count := 0
	while client.core.step_is_due() and client.send(&"step", fields):
		count += 1
	return count


func look() -> Dictionary:
	return {
		state = client.state, reason = client.reason, avatar = client.core.avatar(),
		tick = client.core.tick(), tick_seconds = client.tick_seconds, draw_tick = client.draw_tick,
		server_tick = client.server_tick, latency_ms = client.latency_seconds * 1000,
		corrections = client.corrections, redirect = client.core.redirect(),
	}


func entities() -> Dictionary:
	var all := {}
	for it: ThrongEntity in client.entities.values():
		all[String.num_uint64(it.id)] = {type = it.type, parent = it.parent, teleports = it.teleports, fields = it.get_fields()}
	return all


func take_events() -> Array:
	var taken := events.duplicate()
	events.clear()
	return taken


func listed(point: Vector3) -> Array:
	return [point.x, point.y, point.z]


@warning_ignore_start("unsafe_call_argument", "unsafe_method_access")


func describe_box(box: Dictionary) -> Dictionary:
	return box.merged({min = listed(box.min), max = listed(box.max)}, true)


# Past 2^63, as the same bits.
func integer(digits: String) -> int:
	return int(digits.left(-1)) * 10 + int(digits.right(1)) * (-1 if digits[0] == "-" else 1)


# The fields of the vectors' inputs that JSON cannot hold as they are.
func revive(json: String) -> Dictionary:
	var fields: Dictionary = JSON.parse_string(json)
	for key: String in fields:
		var it: Variant = fields[key]
		match key:
			"u64", "i64", "friend": fields[key] = integer(it) if it is String else it
			"place", "vector": fields[key] = Vector3(it.x, it.y, it.z)
			"turn": fields[key] = Quaternion(it.x, it.y, it.z, it.w)
			"data": fields[key] = it.hex_decode()
			"scores":
				fields[key] = {}
				for entry: Dictionary in it:
					fields[key][integer(entry.key)] = entry.value
	return fields


func plain(value: Variant) -> Variant:
	match typeof(value):
		TYPE_INT: return str(value)
		TYPE_VECTOR3: return {x = value.x, y = value.y, z = value.z}
		TYPE_QUATERNION: return {x = value.x, y = value.y, z = value.z, w = value.w}
		TYPE_VECTOR4: return [value.x, value.y, value.z, value.w]
		TYPE_PACKED_BYTE_ARRAY: return value.hex_encode()
		TYPE_ARRAY: return value.map(plain)
		TYPE_DICTIONARY:
			var members := {}
			var entries := []
			for key: Variant in value:
				members[key] = plain(value[key])
				if key is int:
					entries.append({key = str(key), value = members[key]})
			if entries:
				return entries
			return members
	return value
