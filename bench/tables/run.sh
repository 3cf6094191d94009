#!/usr/bin/env bash
# How soon a table of a million rows answers, while it changes. Takes sqlite or postgres, and rows.
set -euo pipefail
exec node bench/tables/measure.mjs "$@"
