#!/bin/sh
# Each small loop stays small, passes at depth 1, and has current traces.
# Usage: small_test.sh /path/to/wakecheck LOOP...
set -eu
wakecheck=$1
shift

fail() {
    echo "$1"
    exit 1
}

for loop; do
    [ "$(wc -l <"impls/$loop.c")" -le 180 ] || fail "impls/$loop.c has over 180 lines"

    # These cost the most, so they are left to `make check-deep`.
    report=$("$wakecheck" run "$loop" --depth 1 -j 1 --exclude 'flood-*' \
        --exclude publish-wake-seq-cst) || fail "$report"
    passed=$(echo "$report" | sed -n 's/^\([0-9]*\) passed.*/\1/p')
    [ "$passed" -ge 35 ] || fail "only $passed scenarios apply to $loop"
    echo "$loop passes $passed scenarios"
done
"$wakecheck" trace --check "$@"
