#!/usr/bin/env bash
# How long support waits for a search among a million accounts. Give sqlite or postgres for just one.
set -euo pipefail
exec node bench/accounts/measure.mjs "$@"
