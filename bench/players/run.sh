#!/usr/bin/env bash
# A whole server on one core, with encrypted UDP players on another, beside the bare cost of packets.
set -euo pipefail
cmake --build build --target packet_floor >&2
exec node bench/players/measure.mjs "${PLAYERS:-3000}"
