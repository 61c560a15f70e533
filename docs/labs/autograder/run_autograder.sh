#!/bin/sh
# Usage: run_autograder [SUBMISSION]
# Grades ROOT/submission into ROOT/results/results.json. On Gradescope, ROOT is /autograder and the
# zip is in ROOT/source. Elsewhere ROOT is the unpacked zip, or the folder above one named source.
set -eu

root=$(cd "$(dirname "$0")" && pwd)
source=$root
if [ -d "$root/source" ]; then
    source=$root/source
elif [ "${root##*/}" = source ]; then
    root=${root%/*}
fi
results=$root/results
mkdir -p "$results"
chmod go-rwx "$results"

LD_LIBRARY_PATH=$source/lib/wakecheck/runtime "$source/wakecheck" grade --format gradescope -- \
    "$source"/course/*/ "${1:-$root/submission}" >"$results/draft" || true
if [ ! -s "$results/draft" ]; then
    echo '{"output": "NOT GRADED. The autograder could not start: please tell your instructor."}' \
        >"$results/draft"
fi
mv "$results/draft" "$results/results.json"
