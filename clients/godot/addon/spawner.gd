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

var _nodes: Dictionary[int, Variant] = {}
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
	var node: Variant = _nodes.get(id)
	return node if is_instance_valid(node) else null


## Puts every instance where it is to be drawn. Each frame does this.
func move_nodes() -> void:
	if is_instance_valid(client):
		_move_flat(_flat.ids, _flat.nodes)
		_move_solid(_solid.ids, _solid.nodes)


func _move_flat(ids: PackedInt64Array, nodes: Array[Node]) -> void:
	var poses := client.core.poses(ids, client.draw_tick)
	for index: int in poses.size():
		var pose := poses[index]
		var node: Node2D = nodes[index]
		node.position = Vector2(pose.x, pose.y) * pixels_per_metre
		if turns:
			node.rotation = pose.w


func _move_solid(ids: PackedInt64Array, nodes: Array[Node]) -> void:
	var poses := client.core.poses(ids, client.draw_tick)
	for index: int in poses.size():
		var pose := poses[index]
		var node: Node3D = nodes[index]
		node.position = Vector3(pose.x, pose.z, -pose.y)
		if turns:
			node.rotation = Vector3(0.0, pose.w - PI / 2, 0.0)


func _spawn_those_in_view() -> void:
	if not is_instance_valid(client):
		return
	for entity: ThrongEntity in client.entities.values():
		_spawn(entity)


func _spawn(entity: ThrongEntity) -> void:
	var scene: PackedScene = scenes.get(entity.type)
	if not scene or entity.id in _nodes:
		return
	var node := scene.instantiate()
	node.set(&"entity", entity)
	_nodes[entity.id] = node
	if node is Node2D:
		_move_flat([entity.id], [node])
		_keep_moving(_flat, entity.id, node)
	elif node is Node3D:
		_move_solid([entity.id], [node])
		_keep_moving(_solid, entity.id, node)
	(spawn_parent if spawn_parent else self).add_child(node)
	spawned.emit(node, entity)


# Only while it is in the tree, since the game may free it.
func _keep_moving(movers: _Movers, id: int, node: Node) -> void:
	node.tree_entered.connect(movers.add.bind(id, node))
	node.tree_exiting.connect(movers.remove.bind(node))
	# It moves in every frame, so Godot's own smoothing between physics ticks would only lag.
	node.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF


func _despawn(entity: ThrongEntity) -> void:
	var node := node_of(entity.id)
	_nodes.erase(entity.id)
	if node:
		_flat.remove(node)
		_solid.remove(node)
		node.queue_free()
		# It lasts until the end of the frame, but its entity can no longer be read.
		node.process_mode = Node.PROCESS_MODE_DISABLED
		despawning.emit(node, entity)


# Ids beside their nodes, so that one call fetches all the poses.
class _Movers:
	var ids := PackedInt64Array()
	var nodes: Array[Node] = []
	var _places: Dictionary[Node, int] = {}

	func add(id: int, node: Node) -> void:
		_places[node] = ids.size()
		ids.append(id)
		nodes.append(node)

	func remove(node: Node) -> void:
		if node not in _places:
			return
		var place := _places[node]
		ids[place] = ids[-1]
		nodes[place] = nodes[-1]
		_places[nodes[place]] = place
		_places.erase(node)
		ids.resize(ids.size() - 1)
		nodes.pop_back()
