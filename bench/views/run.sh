#!/usr/bin/env bash
# The Views workload beside @colyseus/schema, then as a battle, and what a battle costs the SDK and shards.
set -euo pipefail
cmake --build build --target sdk >&2
node bench/views/compare.mjs
node bench/views/battle.mjs
node bench/views/sdk.mjs
node bench/views/replicas.mjs
