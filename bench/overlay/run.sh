#!/usr/bin/env bash
# Shortcuts and prefetching, beside their baselines. SEED picks another world. FULL=1 adds the runs that take minutes.
set -euo pipefail
exec node bench/overlay/measure.mjs
