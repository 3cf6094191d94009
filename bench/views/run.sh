#!/usr/bin/env bash
# The Views workload, beside @colyseus/schema.
set -euo pipefail
exec node bench/views/compare.mjs
