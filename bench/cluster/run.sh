#!/usr/bin/env bash
# Scaling and live changes in simulated time, then Redis's cost and failures with real processes.
set -euo pipefail
build/throng bench cluster
exec node bench/cluster/real.mjs
