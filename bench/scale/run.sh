#!/usr/bin/env bash
# A whole world on virtual time, beside a live one; and what must not follow a world's size.
# With PLAYERS=100000 the first part takes about twenty minutes.
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT
build/throng bench scale --players "${PLAYERS:-10000}" --outage --report build/scale.html
node bench/scale/live.mjs
cmake --build build --target bench_growth >/dev/null
build/bench/scale/bench_growth "$folder"
