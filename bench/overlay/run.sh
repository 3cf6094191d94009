#!/usr/bin/env bash
# The figures of docs/overlay.md. SEED picks another world. FULL=1 adds the runs that take minutes.
set -euo pipefail
exec node bench/overlay/measure.mjs
