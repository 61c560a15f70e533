#!/bin/bash
# Usage: bash stress.bash [ROUNDS]
# Tests build/program the usual way: send SIGHUP, wait for the reaction, and repeat.
set -eu

rounds=${1:-10000}
coproc daemon { exec build/program; }
pid=$!
trap 'kill -KILL "$pid"' EXIT
disown
sleep 0.5 # a guess at how long it takes to install its handlers

for ((round = 1; round <= rounds; round++)); do
    kill -HUP "$pid"
    if ! read -r -t 2 -u "${daemon[0]}"; then
        echo "signal $round was lost"
        exit 1
    fi
done
echo "$rounds signals, none lost"
