class_name ThrongSpawner
extends Node
## Keeps an instance of a scene for each entity in view, and moves it smoothly.
##
## A [Node2D] gets the server's x and y, and faces along its x axis. A [Node3D] gets the server's z
## as its height and the server's y as its -z, and faces along its -z. If the scene's root has a
## property [code]entity[/code], that is set before it enters the tree.

## An instance has entered the tree.
signal spawned(node: Node, entity: ThrongEntity)
## An instance is about to be freed.
signal despawning(node: Node, entity: ThrongEntity)

## Whose view to show. Set it before this node is ready.
@export var client: ThrongClient
## A scene for each type of entity. Other types get none.
@export var scenes: Dictionary[StringName, PackedScene] = {}
## The parent of the instances. If it is not set, they are this node's children.
@export var spawn_parent: Node
## The scale of a [Node2D]'s position.
@export var pixels_per_metre := 16.0
## Whether instances turn to their entity's facing.
@export var turns := true

var _nodes: Dictionary[int, Node] = {}
var _flat := _Movers.new()
var _solid := _Movers.new()


func _init() -> void:
	# After the client, and before the game's own nodes.
	process_priority = -99


func _ready() -> void:
	if not client:
		push_error("Throng: the spawner %s has no client" % get_path())
		set_process(false)
		return
	client.entity_entered.connect(_spawn)
	client.entity_left.connect(_despawn)
	_spawn_those_in_view.call_deferred()


func _process(_delta: float) -> void:
	move_nodes()


## The instance for an entity's id, or null.
func node_of(id: int) -> Node:
	return _nodes.get(id)


## Puts every instance where it is to be drawn. Each frame does this.
func move_nodes() -> void:
	if not is_instance_valid(client):
		return
	var poses := client.core.poses(_flat.ids, client.draw_tick)
	var nodes := _flat.nodes
	for index: int in poses.size():
		var pose := poses[index]
		var node: Node2D = nodes[index]
		node.position = Vector2(pose.x, pose.y) * pixels_per_metre
		if turns:
			node.rotation = pose.w
	poses = client.core.poses(_solid.ids, client.draw_tick)
	nodes = _solid.nodes
	for index: int in poses.size():
		var pose := poses[index]
		var node: Node3D = nodes[index]
		node.position = Vector3(pose.x, pose.z, -pose.y)
		if turns:
			node.rotation = Vector3(0.0, pose.w - PI / 2, 0.0)


func _spawn_those_in_view() -> void:
	for entity: ThrongEntity in client.entities.values():
		_spawn(entity)


func _spawn(entity: ThrongEntity) -> void:
	var scene: PackedScene = scenes.get(entity.type)
	if not scene or entity.id in _nodes:
		return
	var node := scene.instantiate()
	node.set(&"entity", entity)
	_nodes[entity.id] = node
	if node is Node2D or node is Node3D:
		(_flat if node is Node2D else _solid).add(entity.id, node)
		# It moves in every frame, so Godot's own smoothing between physics ticks would only lag.
		node.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	node.tree_exiting.connect(_forget_if_freed.bind(entity.id, node))
	(spawn_parent if spawn_parent else self).add_child(node)
	spawned.emit(node, entity)


func _despawn(entity: ThrongEntity) -> void:
	var node := node_of(entity.id)
	if node:
		despawning.emit(node, entity)
		_forget(entity.id)
		node.queue_free()


# The game may free an instance itself.
func _forget_if_freed(id: int, node: Node) -> void:
	if node.is_queued_for_deletion() and node_of(id) == node:
		_forget(id)


func _forget(id: int) -> void:
	_nodes.erase(id)
	_flat.remove(id)
	_solid.remove(id)


# Ids beside their nodes, so that one call fetches all the poses.
class _Movers:
	var ids := PackedInt64Array()
	var nodes: Array[Node] = []
	var _places: Dictionary[int, int] = {}

	func add(id: int, node: Node) -> void:
		_places[id] = ids.size()
		ids.append(id)
		nodes.append(node)

	func remove(id: int) -> void:
		if id not in _places:
			return
		var place := _places[id]
		ids[place] = ids[-1]
		nodes[place] = nodes[-1]
		_places[ids[place]] = place
		_places.erase(id)
		ids.resize(ids.size() - 1)
		nodes.pop_back()
