#!/usr/bin/env bash
# A week of steering. TRACE is a CSV of player counts; see docs/steering.md.
set -euo pipefail
trace=${TRACE:-../shared/data/players/osrs-5min.csv}
if [[ ! -f $trace ]]; then
    echo "bench steering: there is no $trace; set TRACE to a CSV of times and player counts" >&2
    exit 0
fi
exec build/throng bench steering --trace "$trace" --days 7
