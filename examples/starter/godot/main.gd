extends Node2D
## The Client node joins, and the Spawner shows what it sees. schema.gd is generated from schema.yaml.

const METRES_A_SECOND := 12.0  # As in server.c.

var _steer := StarterClient.SteerInput.new()

@onready var _client: StarterClient = $Client
@onready var _spawner: ThrongSpawner = $Spawner
@onready var _camera: Camera2D = $Camera
@onready var _status: Label = $Hud/Status
@onready var _start_afresh: ConfirmationDialog = $Hud/StartAfresh


func _ready() -> void:
	# For a second player, or another world: godot -- NAME [URL]
	var arguments := OS.get_cmdline_user_args()
	if arguments.size() > 0:
		_client.player_name = arguments[0]
	if arguments.size() > 1:
		_client.url = arguments[1]
	_client.predict(&"steer", _steer, _take_step)
	_client.state_changed.connect(_on_state_changed)
	_spawner.spawned.connect(_on_spawned)
	_start_afresh.confirmed.connect(_on_start_afresh)


func _process(_delta: float) -> void:
	var heading := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	_steer.x = heading.x
	_steer.y = heading.y
	var own := _client.avatar as StarterClient.PlayerEntity
	if own and _client.state == ThrongClient.State.PLAYING:
		_camera.position = (_spawner.node_of(own.id) as Node2D).position
		_status.text = "Score: %d\nRun with the arrows" % own.score
	else:
		_status.text = _client.reason if _client.reason else "Joining"


func _draw() -> void:
	var bounds := _client.core.bounds()
	var low: Vector3 = bounds.min * _spawner.pixels_per_metre
	var high: Vector3 = bounds.max * _spawner.pixels_per_metre
	draw_rect(Rect2(low.x, low.y, high.x - low.x, high.y - low.y), Color("1b2a3d"))


# The same step as `input` in server.c.
func _take_step(step: StarterClient.SteerInput) -> void:
	var heading := Vector3(step.x, step.y, 0)
	_client.move(heading * METRES_A_SECOND * _client.tick_seconds / maxf(1, heading.length()))


func _on_state_changed(_state: ThrongClient.State) -> void:
	queue_redraw()
	# The world may only have been started with the wrong data folder, so the player decides.
	if _client.join_status == 401 and _client.credential:
		_start_afresh.popup_centered()


func _on_start_afresh() -> void:
	_client.forget_credential()
	_client.join()


func _on_spawned(node: Node2D, entity: ThrongEntity) -> void:
	if entity is StarterClient.PlayerEntity:
		node.modulate = Color("5ee6a8") if entity == _client.avatar else Color("6ea8ff")
