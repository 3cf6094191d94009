#!/usr/bin/env bash
# What saving a large world costs its ticks, and how soon --watch shows an edit.
set -euo pipefail
exec node bench/saving/measure.mjs
