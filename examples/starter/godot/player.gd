extends Node2D

## The spawner sets this.
var entity: StarterClient.PlayerEntity

@onready var _name: Label = $Name


func _ready() -> void:
	entity.changed.connect(_show_name)
	_show_name()


func _draw() -> void:
	draw_circle(Vector2.ZERO, 13, Color.WHITE)


func _show_name() -> void:
	_name.text = entity.name
