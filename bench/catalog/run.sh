#!/usr/bin/env bash
# The puzzle service at a small size, or with FULL=1 at the size of docs/catalog.md.
set -euo pipefail
sizes=(--puzzles 100000 --players 12500 --veteran 2000 --learners 1000 --for 4)
[[ -z ${FULL:-} ]] || sizes=()
build/throng bench catalog "${sizes[@]}"
