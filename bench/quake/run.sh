#!/usr/bin/env bash
# A stock OpenArena server beside the bridge, from 8 to 63 players, and then with spectators.
set -euo pipefail
cmake --build build --target quake_chart >&2
node bench/quake/measure.mjs "${WINDOW:-10}" build/quake-bench.json
build/bench/quake/quake_chart build/quake-bench.json build/quake-bench.html
echo "The charts are in build/quake-bench.html"
