#!/usr/bin/env bash
# Times paths beside a plain A*, which takes minutes; with EVERY=20 it times one query in 20.
# MAZE is a map of Moving AI's, with its .scen file beside it, and TOWN is one from Tiled.
set -euo pipefail
maze=${MAZE:-../shared/data/maps/movingai/maze512-32-9.map}
town=${TOWN:-../shared/data/maps/mana-world/maps/008-1.tmx}
if [[ ! -f $maze || ! -f $town ]]; then
    echo "paths: set MAZE and TOWN to maps; docs/maps.md says which were measured" >&2
    exit 0
fi
cmake --build build --target bench_paths bench_areas >/dev/null
build/bench/paths/bench_areas "$town"
build/bench/paths/bench_paths monsters "$town"
build/bench/paths/bench_paths monsters "$maze"
build/bench/paths/bench_paths queries "$maze" "${EVERY:-1}"
