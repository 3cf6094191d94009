#!/usr/bin/env bash
# The soak test, for long enough to judge whether anything grows. MINUTES is how long (45), BOTS how
# many play at a time (600), and SEED chooses the faults (1).
set -euo pipefail
cmake --build build --target soak_modules sdk >&2
SOAK_MINUTES=${MINUTES:-45} SOAK_BOTS=${BOTS:-600} SOAK_SEED=${SEED:-1} exec node tests/server/soak/soak.mjs
