#!/usr/bin/env bash
# The soak test, for long enough to judge whether anything grows. MINUTES is how long (30).
set -euo pipefail
SOAK_MINUTES=${MINUTES:-30} exec node tests/server/soak/soak.mjs
