#!/usr/bin/env bash
# The time of the whole quest study, and how a simulation's cost grows with its players.
set -euo pipefail
throng=${THRONG:-build/throng}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
TIMEFORMAT='%R %U'

# Prints the wall and CPU seconds of `throng quest ARGUMENTS`.
timed() {
    { time "$throng" quest "$@" --json >"$scratch/result" 2>/dev/null; } 2>&1
}

# Every run has 30,000 player-trials. With `grown`, the camps hold mobs in proportion.
scaling() {
    local players seconds baseline='' rules=()
    for players in 100 1000 10000; do
        [[ $1 == grown ]] &&
            rules=(--set "density=$((players * 4))e-3" --set "population=$((players * 12 / 100))"
                --set "floor=$((players * 6 / 100))")
        seconds=$(timed simulate examples/quests/one-hub.yaml --players "$players" \
            --trials $((30000 / players)) --threads 1 "${rules[@]}" | cut -d ' ' -f 2)
        baseline=${baseline:-$seconds}
        awk -v zone="$1" -v players="$players" -v seconds="$seconds" -v baseline="$baseline" \
            'BEGIN { printf "%s zone, %5d players: %3.0f us a player, %.2f times that of 100\n",
                            zone, players, seconds / 30000 * 1e6, seconds / baseline }'
    done
}

scaling fixed
scaling grown

for threads in 1 2 5; do
    "$throng" quest study --trials 2 --minutes 15 --no-sensitivity --threads "$threads" --json |
        sha256sum
done | uniq | awk 'END { print "1, 2 and 5 threads " (NR == 1 ? "agree" : "DISAGREE"); exit NR != 1 }'

read -r wall cpu < <(timed study --threads 2 --report "$scratch/study.html")
awk -v wall="$wall" -v cpu="$cpu" \
    'BEGIN { printf "study on 2 threads: %.0f s, %.0f CPU-seconds, %.2f of the 120 s allowed\n",
                    wall, cpu, wall / 120 }'
