#!/usr/bin/env bash
# A whole server on one core, with players on another, beside the bare cost of packets.
set -euo pipefail
cmake --build build --target packet_floor >&2
echo "Spread over 1,000 m, on encrypted UDP"
node bench/players/measure.mjs "${PLAYERS:-3000}"
echo "In a 60 m square, on encrypted UDP"
node bench/players/measure.mjs "${BATTLE_PLAYERS:-2000}" battle
echo "Spread over 1,000 m, on WebSocket"
node bench/players/measure.mjs "${BROWSERS:-1000}" websocket
