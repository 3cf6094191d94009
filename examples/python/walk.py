#!/usr/bin/env python3
"""Joins the example world, takes a few steps, and lists what it sees.

    python3 examples/python/walk.py http://127.0.0.1:7777

Set THRONG_CLIENT if the library is not build/libthrong-client.so.
"""
import json
import math
import os
import sys
import time
from ctypes import CDLL, Structure, byref, c_bool, c_char, c_char_p, c_double
from ctypes import c_int32, c_uint32, c_uint64, c_void_p
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import Request, urlopen

PLAYING = 2


class Value(Structure):
    _fields_ = [("field", c_void_p), ("words", c_void_p)]


class Error(Structure):
    _fields_ = [("code", c_int32), ("message", c_char * 508)]


built = Path(__file__).resolve().parents[2] / "build/libthrong-client.so"
throng = CDLL(os.environ.get("THRONG_CLIENT", str(built)))
for name, (result, *arguments) in {
    "client_create": (c_void_p, c_void_p, c_void_p),
    "client_destroy": (None, c_void_p),
    "client_connect": (c_bool, c_void_p, c_char_p, c_void_p),
    "client_update": (c_int32, c_void_p),
    "client_reason": (c_char_p, c_void_p),
    "client_avatar": (c_uint64, c_void_p),
    "client_step_is_due": (c_bool, c_void_p),
    "client_entity_count": (c_uint32, c_void_p),
    "client_entity_at": (c_uint64, c_void_p, c_uint32),
    "client_entity": (Value, c_void_p, c_uint64),
    "client_begin_input": (Value, c_void_p, c_char_p),
    "client_send_input": (c_bool, c_void_p),
    "value_name": (c_char_p, Value),
    "value_class": (c_char_p, Value, c_char_p),
    "value_number": (c_double, Value, c_char_p),
    "value_text": (c_char_p, Value, c_char_p),
    "value_set_number": (c_bool, Value, c_char_p, c_double),
}.items():
    function = getattr(throng, "throng_" + name)
    function.restype, function.argtypes = result, arguments


def join(url: str) -> bytes:
    """Gives a connect token."""
    body = json.dumps({"name": "Python"}).encode()
    try:
        request = Request(urljoin(url, "/v1/join"), body, {"Content-Type": "application/json"})
        with urlopen(request, timeout=10) as answer:
            return json.load(answer)["connect_token"].encode()
    except (OSError, ValueError) as error:
        sys.exit(f"walk.py: cannot join {url}: {error}")


def update(client: int) -> None:
    time.sleep(0.01)
    if throng.throng_client_update(client) > PLAYING:
        sys.exit("walk.py: " + throng.throng_client_reason(client).decode())


def own_hero(client: int) -> Value:
    return throng.throng_client_entity(client, throng.throng_client_avatar(client))


def position_of(entity: Value) -> tuple[float, ...]:
    return tuple(throng.throng_value_number(entity, path) for path in (b"position.x", b"position.y"))


def walk(client: int, x: float, y: float, steps: int) -> float:
    """Gives how far it got. Each steer is one step, and the server takes one a tick."""
    start = position_of(own_hero(client))
    for _ in range(steps):
        while not throng.throng_client_step_is_due(client):
            update(client)
        steer = throng.throng_client_begin_input(client, b"steer")
        throng.throng_value_set_number(steer, b"x", x)
        throng.throng_value_set_number(steer, b"y", y)
        throng.throng_client_send_input(client)
    return math.dist(start, position_of(own_hero(client)))


def describe(entity: Value) -> str:
    words = [throng.throng_value_name(entity).decode()]
    if throng.throng_value_class(entity, b"name"):
        words.append(repr(throng.throng_value_text(entity, b"name").decode()))
    if throng.throng_value_class(entity, b"position"):
        words.append("at %.1f, %.1f" % position_of(entity))
    return " ".join(words)


def main(url: str = "http://127.0.0.1:7777") -> None:
    client = throng.throng_client_create(None, None)
    error = Error()
    if not throng.throng_client_connect(client, join(url), byref(error)):
        sys.exit("walk.py: " + error.message.decode())
    while not own_hero(client).field:
        update(client)

    metres = sum(walk(client, x, y, steps=12) for x, y in [(1, 0), (0, 1), (-1, 0), (0, -1)])
    print(f"Walked {metres:.1f} m, and sees:")
    for index in range(throng.throng_client_entity_count(client)):
        entity = throng.throng_client_entity(client, throng.throng_client_entity_at(client, index))
        print("  " + describe(entity))
    throng.throng_client_destroy(client)


if __name__ == "__main__":
    main(*sys.argv[1:2])
