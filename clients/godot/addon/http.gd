extends RefCounted
# Makes the requests that joining needs. It has a thread, and keeps its connection, because pings
# would otherwise measure frames and handshakes. HTTPRequest does neither.

const _MOST_BYTES := 1 << 20
const _BUSY: Array[int] = [
	HTTPClient.STATUS_RESOLVING, HTTPClient.STATUS_CONNECTING, HTTPClient.STATUS_REQUESTING
]

var _http := HTTPClient.new()
var _thread := Thread.new()
var _origin := ""
var _is_cancelled := false
var _deadline_usec := 0


# Hands over an answer that has come, and starts the next request.
func serve(core: ThrongCore) -> void:
	if _thread.is_alive():
		return
	if _thread.is_started():
		var answer: Array = _thread.wait_to_finish()
		core.callv(&"answer", answer)
	var request: Variant = core.next_request()
	if request != null:
		_is_cancelled = false
		_thread.start(_ask.bind(request))
	elif _origin:
		_hang_up()


func cancel() -> void:
	_is_cancelled = true
	if _thread.is_started():
		_thread.wait_to_finish()
	_hang_up()


func _hang_up() -> void:
	_http.close()
	_origin = ""


# Gives the arguments of ThrongCore.answer.
func _ask(request: Dictionary) -> Array:
	var url: String = request.url
	var body: String = request.body
	var timeout_seconds: float = request.timeout_seconds
	var began_usec := Time.get_ticks_usec()
	_deadline_usec = began_usec + int(timeout_seconds * 1e6)
	var origin := "/".join(url.split("/").slice(0, 3))
	var method := HTTPClient.METHOD_POST if body else HTTPClient.METHOD_GET
	var headers := PackedStringArray(["Content-Type: application/json"])
	var answer := PackedByteArray()
	var status := 0
	if _reach(origin) and _http.request(method, url.trim_prefix(origin), headers, body) == OK:
		while _http.get_status() in _BUSY and _wait():
			pass
		status = _http.get_response_code() if _http.has_response() else 0
	while _http.get_status() == HTTPClient.STATUS_BODY and answer.size() < _MOST_BYTES:
		answer.append_array(_http.read_response_body_chunk())
		if _http.get_status() == HTTPClient.STATUS_BODY and not _wait():
			status = 0
			break
	return [request.id, status, answer, (Time.get_ticks_usec() - began_usec) / 1e6]


func _reach(origin: String) -> bool:
	if origin == _origin and _http.get_status() == HTTPClient.STATUS_CONNECTED:
		return true
	_origin = origin
	var place := origin.get_slice("/", 2)
	var has_port := place.rfind(":") > place.rfind("]")
	var host := place.left(place.rfind(":")) if has_port else place
	var port := place.substr(place.rfind(":") + 1).to_int() if has_port else -1
	var tls := TLSOptions.client() if origin.begins_with("https:") else null
	_http.connect_to_host(host.trim_prefix("[").trim_suffix("]"), port, tls)
	while _http.get_status() in _BUSY and _wait():
		pass
	return _http.get_status() == HTTPClient.STATUS_CONNECTED


# False once it is time to give up.
func _wait() -> bool:
	OS.delay_usec(500)
	_http.poll()
	return not _is_cancelled and Time.get_ticks_usec() < _deadline_usec
