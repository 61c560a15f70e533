#!/bin/sh
# Usage: expand.sh WAKECHECK VERSION <PAGE.in >PAGE
# Fills a man page's @MARKS@ from --help and from wakeloop.h, so that each fact is written once.
set -eu
wakecheck=$1 version=$2

# shellcheck disable=SC2016 # the backquotes are text
escape() {
    sed -e 's/\\/\\e/g' -e 's/…/.../g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/" \
        -e 's/`\([^`]*\)`/\\fB\1\\fR/g'
}

# Prints the rows under a heading of `wakecheck --help`.
rows() {
    "$wakecheck" --help | sed -n "/^$1:/,/^\$/s/^  //p"
}

while IFS= read -r line; do
    case $line in
    @COMMANDS@)
        for command in $(rows Commands | cut -d ' ' -f 1); do
            echo ".SS $command"
            "$wakecheck" "$command" --help | escape | awk -f docs/man/help.awk
        done
        ;;
    @STATUSES@) rows 'Exit status' | escape | sed 's/^\([0-9]*\) */.TP\n.B \1\n/' ;;
    @OPERATIONS@) escape <impls/wakeloop.h | awk -f docs/man/operations.awk ;;
    *) printf '%s\n' "$line" ;;
    esac
done | sed "s/@VERSION@/$version/"
