extends RefCounted
## Compares every replicated property of a client's nodes with the server's.

## A prediction that is one step off is not corrected, and between 32-bit floats one step can measure a little more.
const FLOAT_ERROR := 0.000004

var compared := 0
var differences := PackedStringArray()


func compare(server: Arena, client: Arena) -> void:
	var truths := _synchronizers(server)
	var copies := _synchronizers(client)
	if truths.size() != copies.size() or not copies.has_all(truths.keys()):
		differences.append("%s has %s, and the server has %s" % [client.nickname, copies.keys(), truths.keys()])
		return
	for key in truths:
		var where := "%s's %s" % [client.nickname, key]
		_note(where + " carrier", _carrier_of(truths[key]), _carrier_of(copies[key]), 0)
		for property in truths[key].properties:
			if property.scope == NetreckonProperty.SCOPE_EVERYONE or copies[key].is_mine():
				var truth: Variant = _read(truths[key].get_parent(), property.path)
				var copy: Variant = _read(copies[key].get_parent(), property.path)
				if "rotation" in property.path:
					copy = truth + angle_difference(truth, copy)
				_note("%s %s" % [where, property.path], truth, copy, property.precision)


## A node has the same path from the arena on every end.
func _synchronizers(arena: Arena) -> Dictionary[String, NetreckonSynchronizer]:
	var found: Dictionary[String, NetreckonSynchronizer] = {}
	for net: NetreckonSynchronizer in arena.find_children("*", "NetreckonSynchronizer", true, false):
		found[str(arena.get_path_to(net.get_parent()))] = net
	return found


func _carrier_of(net: NetreckonSynchronizer) -> String:
	return str(net.get_carrier().name) if net.get_carrier() else ""


func _read(node: Node, path: String) -> Variant:
	var child := path.get_slice(":", 0)
	if node.has_node(child):
		return node.get_node(child).get_indexed(path.trim_prefix(child + ":"))
	return node.get_indexed(path)


func _note(what: String, truth: Variant, copy: Variant, precision: float) -> void:
	compared += 1
	var is_same: bool = truth != null and truth == copy
	if truth is float:
		is_same = absf(truth - copy) <= precision + FLOAT_ERROR
	elif truth is Vector3:
		var gap: Vector3 = (truth - copy).abs()
		is_same = gap[gap.max_axis_index()] <= precision + FLOAT_ERROR
	if not is_same:
		differences.append("%s is %s, and the server has %s" % [what, copy, truth])
