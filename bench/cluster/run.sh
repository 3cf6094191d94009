#!/usr/bin/env bash
# Scaling and live changes in simulated time, then Redis's cost and a node's death with real processes.
set -euo pipefail
build/throng bench cluster
exec node bench/cluster/real.mjs
