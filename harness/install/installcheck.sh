#!/bin/sh
# Usage: installcheck.sh /path/to/prefix
# Uses an installed tree as a newcomer would, from an empty folder.
set -eu
root=$(realpath "$1")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
export PATH="$root/bin:$PATH" PKG_CONFIG_PATH="$root/lib/pkgconfig"

# STATUS TEXT COMMAND...
expect() {
    wanted=$1 text=$2 status=0
    shift 2
    "$@" >output 2>&1 || status=$?
    if [ "$status" != "$wanted" ] || ! grep -qF -e "$text" output; then
        cat output
        echo "FAIL  $*: wanted status $wanted and '$text', got status $status"
        exit 1
    fi
    echo "ok    $*"
}

# PACKAGE ARGUMENT...: xargs undoes pkg-config's quoting of spaces.
compile() {
    flags=$(pkg-config --cflags --libs "$1")
    shift
    # shellcheck disable=SC2086 # CC may be several words
    printf '%s\n' "$flags" | xargs ${CC:-cc} "$@"
}

expect 0 'can trace' wakecheck doctor
expect 0 'PASS  pwait' wakecheck run
expect 1 'dispatch(loop);' wakecheck run broken/late-drain --scenario second-signal
token=$(sed -n 's/^ *wakecheck replay //p' output)
expect 1 "\"$root/lib/wakecheck/src/" wakecheck replay "$token" --format json
expect 0 'pipe' wakecheck trace --diff pipe signalfd
expect 0 '' wakecheck trace --check pipe small/pipe

cp "$root/lib/wakecheck/src/impls/small/signalfd.c" my_loop.c
expect 0 'PASS' wakecheck run ./my_loop.c --scenario idle-signal
cp "$root/lib/wakecheck/src/scenarios/second-signal.c" my_case.c
compile wakecheck -shared -fPIC -o my_loop.so my_loop.c
compile wakecheck -shared -fPIC -o my_case.so my_case.c
expect 0 'PASS' wakecheck run ./my_loop.so --scenario ./my_case.so

sed -n '/^\.SH EXAMPLES/,/^\.EE/p' "$root/share/man/man3/wakeloop.3" |
    sed -e '1,/^\.EX/d' -e '$d' -e 's/\\-/-/g' >program.c
compile wakeloop -o shared program.c
compile wakeloop -static -pthread -o static program.c
expect 0 'caught SIGUSR1' env LD_LIBRARY_PATH="$root/lib" ./shared
expect 0 'caught SIGUSR1' ./static
