#!/bin/sh
# Follows docs/adapters.md in an empty folder. Usage: adapter_test.sh /path/to/wakecheck
set -eu
wakecheck=$1
example=$PWD/impls/small/signalfd.c
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# STATUS TEXT ARGUMENT...
expect() {
    wanted=$1 text=$2 status=0
    shift 2
    "$wakecheck" run ./my_loop.c "$@" >output 2>&1 || status=$?
    if [ "$status" != "$wanted" ] || ! grep -q -e "$text" output; then
        cat output
        echo "run $*: wanted status $wanted and '$text', got status $status"
        exit 1
    fi
}

cp "$example" my_loop.c
expect 0 'PASS' --strict --scenario idle-signal --scenario idle-wake
if grep warning output; then exit 1; fi
expect 1 'WAKELOOP_SHARES_SIGNALS' --scenario shared-signal --scenario idle-signal --strict

# The page's false claim, and then its baseline.
sed -i 's/\.promises = /&WAKELOOP_COUNTS_REALTIME | /' my_loop.c
expect 1 'never counted' --scenario realtime-count
expect 0 'accepted' --scenario realtime-count --baseline known.json --update-baseline
sed -i '1i /* Every line has moved. */' my_loop.c
expect 0 'accepted' --scenario realtime-count --baseline known.json
echo "the adapter example works as docs/adapters.md says"
