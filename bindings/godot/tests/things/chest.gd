class_name Chest
extends Node2D
## It has a property of every type that can be sent.

const VALUES := {
	is_open = true,
	gold = -5_000_000_000,
	weight = 2.5,
	flat = Vector2(1, -2),
	deep = Vector3(1, 2, 3),
	wide = Vector4(1, 2, 3, 4),
	cell = Vector2i(-7, 8),
	voxel = Vector3i(1, -2, 3),
	turn = Quaternion(0, 1, 0, 0),
	tint = Color(0.5, 0.25, 1, 1),
	label = "Zoë 😀",
	tag = &"rare",
}

var net: NetreckonSynchronizer
var is_open := false
var gold := 0
var weight := 0.0
var flat := Vector2.ZERO
var deep := Vector3.ZERO
var wide := Vector4.ZERO
var cell := Vector2i.ZERO
var voxel := Vector3i.ZERO
var turn := Quaternion.IDENTITY
var tint := Color.BLACK
var label := ""
var tag := &""
var bytes := PackedByteArray()
var numbers := PackedInt32Array()
var floats := PackedFloat32Array()
var outline := PackedVector2Array()
var path := PackedVector3Array()
var holder: Node
var code := 0
var lid := Node2D.new()

var label_when_ready := ""
var peer_when_ready := -1


func _init() -> void:
	lid.name = "Lid"
	add_child(lid)
	var listed := {"position": {}, "Lid:rotation": {}, "code": {scope = NetreckonProperty.SCOPE_OWNER}}
	for property: String in VALUES.keys() + ["bytes", "numbers", "floats", "outline", "path", "holder"]:
		listed[property] = {precision = 0, max_length = 12}
	net = Parts.add_synchronizer(self, listed)


func _ready() -> void:
	label_when_ready = label
	peer_when_ready = net.peer
