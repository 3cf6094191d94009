class_name ThrongClient
extends Node
## A player in a Throng world. It joins, rejoins by itself, and tells of all that it sees.
##
## [code]throng schema --gdscript[/code] writes a subclass with your game's types.
## Places are the server's: metres, with z up. [ThrongSpawner] turns them into Godot's.

## The state has changed, or the [member reason] for it.
signal state_changed(state: State)
## An entity has come into view. On rejoining, every entity leaves and enters afresh.
signal entity_entered(entity: ThrongEntity)
## An entity has changed in more than its position and facing.
signal entity_changed(entity: ThrongEntity)
## An entity has gone from view, and its fields with it.
signal entity_left(entity: ThrongEntity)
## The server has told this player something.
signal event_received(type: StringName, fields: Dictionary)

enum State {
	IDLE,  ## Not yet joined, or left.
	CONNECTING,  ## Joining, waiting in a queue, or moving to another mirror.
	PLAYING,  ## Snapshots are arriving.
	LOST,  ## It is trying to come back. The last view stays readable.
	REFUSED,  ## Trying again would not help.
}

const _Http := preload("http.gd")
const _CREDENTIALS := "user://throng_credentials.cfg"
const _ENTERED := 1
const _CHANGED := 2
const _COUNT_CORRECTIONS := 5

## The world's address.
@export var url := "http://127.0.0.1:7777"
## What others see this player as.
@export var player_name := "Guest"
## Whether to [method join] once the scene is ready.
@export var auto_join := true
## Whether to store the credential under [code]user://[/code], for each address and name, and so
## come back as the same player.
@export var keeps_credential := true
## What the player needs of a world, such as [code]{"latency_ms": 80}[/code].
@export var requirements := {}
## How far behind the server others are drawn. Set it before anything else is used.
@export_range(0.1, 12.0, 0.1) var delay_ticks := 2.5

## A secret, and a guest's only way back to their avatar. Set it to join as that player.
var credential := ""
## The entities in view, by id.
var entities: Dictionary[int, ThrongEntity] = {}
## As of the last [signal state_changed].
var state := State.IDLE
## Why it was lost or refused.
var reason := ""

## The C library, for the map and for another transport.
var core: ThrongCore:
	get:
		if not core:
			core = ThrongCore.new()
			_check(core.open(_expects(), delay_ticks))
		return core
## The player's own entity, or null while it is not in view.
var avatar: ThrongEntity:
	get: return entities.get(core.avatar())
## The player's account, once joined.
var account: String:
	get: return core.account()
## The HTTP status of the last join if it failed: 401 if the world does not know the credential.
var join_status: int:
	get: return core.join_status()
## From 1 while it waits in the scheduler's queue, and otherwise 0.
var queue_position: int:
	get: return core.queue_position()
## What the world has promised, if there were [member requirements].
var contract: Dictionary:
	get: return JSON.parse_string(core.contract()) if core.contract() else {}
## The length of the server's tick.
var tick_seconds: float:
	get: return core.tick_seconds()
## The tick to draw in this frame, with its fraction.
var draw_tick: float:
	get: return core.draw_tick()
## The tick that the server is at, if the link takes as long each way.
var server_tick: float:
	get: return core.server_tick()
## From sending an input to seeing it applied, lately.
var latency_seconds: float:
	get: return core.latency_seconds()
## How many snapshots have moved the prediction by 1 cm or more.
var corrections: int:
	get: return core.count(_COUNT_CORRECTIONS)
## A copy of the avatar's position and other predicted fields, after every step so far.
var predicted: Dictionary:
	get:
		var fields: Variant = core.predicted()
		return fields if fields != null else {}

var _http := _Http.new()
var _handles: Dictionary[StringName, Dictionary] = {}
var _joined_as := PackedStringArray()
var _step_type := &""
var _step_input: Variant
var _take_step: Callable


func _init() -> void:
	# A paused game stays connected, and other nodes see this frame's news.
	process_mode = Node.PROCESS_MODE_ALWAYS
	process_priority = -100


# A subclass can have its own _ready and _process without hiding these.
func _notification(what: int) -> void:
	match what:
		NOTIFICATION_READY:
			set_process(true)
			_join_unless_begun.call_deferred()
		NOTIFICATION_PROCESS:
			core.update()
			_http.serve(core)
			dispatch()
		NOTIFICATION_PREDELETE:
			core.leave()
			_http.cancel()


## Starts joining the world at [member url]. False, with an error, if a setting is wrong.
func join() -> bool:
	var who := PackedStringArray([url, player_name])
	if who != _joined_as and credential == core.credential():
		credential = ""
	_joined_as = who
	if keeps_credential and not credential:
		credential = _stored_credentials().get_value("credentials", _credential_key(), "")
	_http.cancel()
	var needs := JSON.stringify(requirements) if requirements else ""
	return _check(core.join(url, player_name, credential, needs))


## Says goodbye. The avatar stays for the grace period.
func leave() -> void:
	core.leave()
	_http.cancel()


## Drops the credential for good, so that the next [method join] makes a new player. Ask the player
## first: a world that does not know them may only have been started with the wrong data folder.
func forget_credential() -> void:
	credential = ""
	_store_credential(null)


## Sends an input, from a dictionary or a generated object. Fields that are left out are zero.
## False before it first plays, with too many unapplied, or with an error if a field is wrong.
func send(type: StringName, fields: Variant = {}) -> bool:
	return _check(core.send(type, fields))


## Moves the avatar without waiting for the server. Once a tick, [param input] is sent as it then
## stands. [param take_step] gets a copy, and does what the server does for it, with [method move]
## and [method set_predicted]. It runs several times for one step, so it should do nothing else.
## With no [param input], send your own steps while [code]core.step_is_due()[/code].
func predict(type: StringName, input: Variant, take_step: Callable) -> void:
	_step_type = type
	_step_input = input
	_take_step = take_step
	core.expect_steps(type)


## Moves the predicted avatar exactly as the server's [code]throng_move[/code] does.
func move(step: Vector3) -> void:
	core.move(step)


## Changes some of the [member predicted] fields.
func set_predicted(fields: Dictionary) -> void:
	_check(core.set_predicted(fields))


## The entities of one type that are in view.
func all(type: StringName) -> Array[ThrongEntity]:
	var found: Array[ThrongEntity] = []
	for entity: ThrongEntity in entities.values():
		if entity.type == type:
			found.append(entity)
	return found


## Emits the signals for all that has arrived, and takes the steps. Each frame does this.
func dispatch() -> void:
	_dispatch_state()
	_dispatch_changes()
	_dispatch_events()
	if _take_step.is_valid():
		_take_steps()
	core.flush()


# The generated subclass overrides these three.
func _expects() -> String:
	return ""


func _new_entity(_type: StringName) -> ThrongEntity:
	return ThrongEntity.new()


func _hear(_type: StringName, _fields: Dictionary) -> void:
	pass


# For generated classes: turns each dictionary in an array or a dictionary into one of theirs.
static func _wrap_each(whole: Variant, type: GDScript) -> Variant:
	if whole is Array:
		var items: Array = whole
		return items.map(type.new)
	var wrapped := {}
	for key: Variant in whole:
		wrapped[key] = type.new(whole[key])
	return wrapped


func _check(succeeded: bool) -> bool:
	var message := "" if succeeded else core.take_error()
	if message:
		push_error("Throng: " + message)
	return succeeded


func _join_unless_begun() -> void:
	if auto_join and core.state() == State.IDLE:
		join()


func _credential_key() -> String:
	return " ".join(_joined_as if _joined_as else PackedStringArray([url, player_name])).uri_encode()


func _stored_credentials() -> ConfigFile:
	var stored := ConfigFile.new()
	stored.load(_CREDENTIALS)
	return stored


# The file is replaced whole, so that a crash cannot leave half of it.
func _store_credential(value: Variant) -> void:
	var stored := _stored_credentials()
	stored.set_value("credentials", _credential_key(), value)
	var draft := "%s.%d" % [_CREDENTIALS, OS.get_process_id()]
	if stored.save(draft) != OK or DirAccess.rename_absolute(draft, _CREDENTIALS) != OK:
		push_error("Throng: cannot write " + ProjectSettings.globalize_path(_CREDENTIALS))


func _dispatch_state() -> void:
	if core.state() == state and core.reason() == reason:
		return
	state = core.state() as State
	reason = core.reason()
	if state == State.PLAYING and core.credential():
		credential = core.credential()
		if keeps_credential and not _stored_credentials().has_section_key("credentials", _credential_key()):
			_store_credential(credential)
	state_changed.emit(state)


func _dispatch_changes() -> void:
	var taken: Variant = core.take_changes()
	if taken == null:
		return
	var changes: PackedInt64Array = taken
	for index: int in range(0, changes.size(), 2):
		var id := changes[index]
		var entity: ThrongEntity = entities.get(id)
		if changes[index + 1] == _ENTERED:
			_enter(id)
		elif changes[index + 1] == _CHANGED:
			entity.changed.emit()
			entity_changed.emit(entity)
		else:
			entities.erase(id)
			entity.is_in_view = false
			entity.left.emit()
			entity_left.emit(entity)


func _enter(id: int) -> void:
	var type := StringName(core.type_of(id))
	var handles: Dictionary = _handles.get_or_add(type, {})
	var entity := _new_entity(type)
	entity._bind(core, id, type, handles)
	entities[id] = entity
	entity_entered.emit(entity)


func _dispatch_events() -> void:
	var event: Variant = core.next_event()
	while event != null:
		var type: StringName = event[0]
		var fields: Dictionary = event[1]
		event_received.emit(type, fields)
		_hear(type, fields)
		event = core.next_event()


func _take_steps() -> void:
	while _step_input != null and core.step_is_due() and send(_step_type, _step_input):
		pass
	var typed: GDScript = null
	if _step_input is Object:
		var input: Object = _step_input
		typed = input.get_script()
	var step: Variant = core.next_step()
	while step != null:
		_take_step.call(typed.new(step) if typed else step)
		step = core.next_step()
