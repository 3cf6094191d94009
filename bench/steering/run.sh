#!/usr/bin/env bash
# What each role costs, steering on three histories, and a compressed day with real processes.
# HISTORIES is a folder of player counts; see docs/steering.md.
set -euo pipefail
cmake --build build --target sdk >&2
node bench/steering/costs.mjs
histories=${HISTORIES:-../shared/data/players}
if [[ ! -d $histories ]]; then
    echo "bench steering: there is no $histories; set HISTORIES to a folder of player counts" >&2
    exit 0
fi
build/throng bench steering --trace "$histories/apex-10min.csv"
build/throng bench steering --trace "$histories/hypixel-hourly.csv" --start 2023-03-06 --runs baselines
build/throng bench steering --trace "$histories/cs2-mixed-steps.csv" --days 2 --runs forecast
exec node bench/steering/day.mjs "$histories/osrs-5min.csv"
