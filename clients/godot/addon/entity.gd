class_name ThrongEntity
extends RefCounted
## Something in a player's view. It always reads as its newest state, and what the player may not
## see is zero.

## It has changed in more than its position and facing.
@warning_ignore("unused_signal")
signal changed
## It has gone from view. If it comes back, it is another object with the same id.
@warning_ignore("unused_signal")
signal left

## Names it for ever.
var id: int
## Its type's name in the schema.
var type: StringName
## Its fields can be read only while this is true.
var is_in_view := false
## Its parent's id, or 0.
var parent: int:
	get: return _core.parent(id)
## Changes when it teleports.
var teleports: int:
	get: return _core.teleports(id)

var _core: ThrongCore
var _handles: Dictionary


## One field, or one within its structs, such as [code]&"stats.level"[/code]. It is an error if
## the type has no such field or the entity has left, and the result is then [param otherwise].
func get_field(path: StringName, otherwise: Variant = null) -> Variant:
	var handle: int = _handles.get(path, 0)
	if not handle:
		handle = _core.field("%s.%s" % [type, path])
		_handles[path] = handle
	var value: Variant = _core.read(id, handle) if is_in_view else null
	if value != null:
		return value
	push_error("Throng: " + ("%s %d has left the view" % [type, id] if handle else _core.take_error()))
	return otherwise


## A copy of all its fields; empty once it has left.
func get_fields() -> Dictionary:
	var fields: Variant = _core.fields(id) if is_in_view else null
	return fields if fields != null else {}


## Where to draw it at a tick, such as [member ThrongClient.draw_tick]: the server's x, y and z,
## and its facing as w.
func pose_at(tick: float) -> Vector4:
	return _core.poses(PackedInt64Array([id]), tick)[0]


func _bind(core: ThrongCore, entity_id: int, type_name: StringName, handles: Dictionary) -> void:
	_core = core
	id = entity_id
	type = type_name
	_handles = handles
	is_in_view = true
