#!/usr/bin/env bash
# Times `throng puzzle` beside a plain scalar search. It takes a minute and a half. With FULL=1 it
# also solves Fling! to 10 balls, which takes half a minute, and 6.1 GB.
set -euo pipefail
cmake --build build --target bench_puzzle_plain >/dev/null
plain=build/bench/puzzle/bench_puzzle_plain
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# measure RUNS COMMAND...: sets `cpu` and `wall` to the least seconds of the runs.
measure() {
    local runs=$1 run TIMEFORMAT='%U %S %R'
    shift
    for ((run = 0; run < runs; run++)); do
        time "$@" >"$scratch/out" 2>"$scratch/errors"
    done 2>"$scratch/times"
    cpu=$(awk '{ print $1 + $2 }' "$scratch/times" | sort -g | head -1)
    wall=$(awk '{ print $3 }' "$scratch/times" | sort -g | head -1)
}

# result EXPRESSION: of `it`, the JSON that the last command printed.
result() {
    node -p "const it = JSON.parse(fs.readFileSync(0, 'utf8')); $1" <"$scratch/out"
}

calculate() {
    awk "BEGIN { print $1 }"
}

# census NAME "FLAGS" "PLAIN ARGUMENTS": a plain search of a part is scaled by solvable boards.
census() {
    local flags arguments note=
    read -ra flags <<<"$2"
    read -ra arguments <<<"$3"
    measure 3 build/throng puzzle census "${flags[@]}" --json --threads 1
    local own_cpu=$cpu one_wall=$wall solvable counted
    solvable=$(result it.solvable)
    measure 3 build/throng puzzle census "${flags[@]}" --json --threads 2
    local two_wall=$wall
    measure 1 "$plain" "${arguments[@]}"
    counted=$(<"$scratch/out")
    if ((counted != solvable)); then
        note="plain counted $counted; its time is scaled"
        cpu=$(calculate "$cpu * $solvable / $counted")
    fi
    printf '%-26s %10d %8.3f %8.1f %6.0fx %10.2fx  %s\n' "$1" "$solvable" "$own_cpu" "$cpu" \
        "$(calculate "$cpu / $own_cpu")" "$(calculate "$one_wall / $two_wall")" "$note"
}

# generate NAME RUNS "FLAGS" "PLAIN ARGUMENTS"
generate() {
    local flags arguments rate by_length
    read -ra flags <<<"$3"
    read -ra arguments <<<"$4"
    measure "$2" build/throng puzzle generate lunar "${flags[@]}" --json --threads 1
    rate=$(calculate "$(result it.found) / $cpu")
    by_length=$(result "it.by_length.flatMap((n, at) => n ? [at + 1 + ': ' + n] : []).join(', ')")
    local one_wall=$wall
    measure "$2" build/throng puzzle generate lunar "${flags[@]}" --json --threads 2
    local gain
    gain=$(calculate "$one_wall / $wall")
    measure 1 "$plain" generate "${arguments[@]}"
    local finds ratio=over
    finds=$(<"$scratch/out")
    ((finds == 0)) || ratio=
    printf '%-26s %10.1f %8.2f %4s %.0fx, 2 threads %.2fx\n    by length: %s\n' "$1" "$rate" \
        "$(calculate "$finds / $cpu")" "$ratio" \
        "$(calculate "$rate * $cpu / ($finds ? $finds : 1)")" "$gain" "$by_length"
}

printf '%-26s %10s %8s %8s %7s %11s\n' census solvable 'CPU s' 'plain s' ratio '2 threads'
# The plain search stops at 8 pins, since all of them would take it over ten minutes.
census 'lunar 5x5, all pins' 'lunar --size 5 --pins all' 'lunar 5 2 8'
census 'lunar 7x7, 6 pins' 'lunar --size 7 --pins 6' 'lunar 7 6 6'
census 'fling, to 6 balls' 'fling --balls 6' 'fling 6'

printf '\n%-26s %10s %8s %8s\n' 'generate, a CPU second' puzzles plain ratio
generate '5x5, 8 to 14' 3 '--size 5 --length 8..14 --count 20000' '5 6 8 14 3'
generate '7x7, 8 pins, 15 to 21' 1 '--size 7 --pins 8 --length 15..21 --count 500' '7 8 15 21 15'

if [[ -n ${FULL:-} ]]; then
    measure 1 build/throng puzzle census fling --balls 10
    printf '\nfling, to 10 balls: %.0f s of wall time, %.0f CPU s\n' "$wall" "$cpu"
    sed -n '/^by_pieces/,$p' "$scratch/out"
fi
