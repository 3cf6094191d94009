#!/usr/bin/env bash
# What a frame that takes a snapshot of 1,000 entities costs in C, C# and Godot.
set -euo pipefail
cmake --build build --target bench_engines >/dev/null
node bench/engines/measure.mjs "$@"
