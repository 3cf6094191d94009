#!/usr/bin/env bash
# Forecasts beside a plain linear model, plans beside reactive buffers, and the spatial forecast of
# the example's bots. HISTORIES is a folder of player counts; without it, a made-up tide is used.
# RECORD_SECONDS is how long the bots play (60).
set -euo pipefail
cmake --build build --target bench_plain_linear bench_forecast_speed >/dev/null
node bench/forecast/measure.mjs
build/bench/forecast/bench_forecast_speed
