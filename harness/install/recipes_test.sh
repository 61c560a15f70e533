#!/bin/sh
# Usage: recipes_test.sh /path/to/prefix
# Builds the CMake and Meson recipes of the installed ci.md and test.md, with correct and faulty code.
set -eu
pages=$1/share/doc/wakecheck
folder=$(mktemp -d)
trap '[ $? = 0 ] || cat "$folder/log"; rm -rf "$folder"' EXIT
cd "$folder"
export PATH="$1/bin:$PATH" PKG_CONFIG_PATH="$1/lib/pkgconfig"

# LANGUAGE PAGE
block() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$pages/$2"
}

with_cmake() {
    cmake --build by-cmake && (cd by-cmake && ctest --output-on-failure)
}

with_meson() {
    meson test -C by-meson --print-errorlogs
}

cp "$1/lib/wakecheck/src/impls/small/signalfd.c" my_loop.c
block cmake ci.md >CMakeLists.txt
block meson ci.md >meson.build
{
    cmake -B by-cmake
    meson setup by-meson
    with_cmake
    with_meson
} >log 2>&1

sed -i 's/\.promises = /&WAKELOOP_COUNTS_REALTIME | /' my_loop.c
for recipe in with_cmake with_meson; do
    if $recipe >log 2>&1; then exit 1; fi
    grep -q 'realtime-count' log
done
echo "ok    the CMake and Meson recipes pass a correct loop and fail a faulty one"

mkdir tests
cd tests
cp "$pages"/examples/*.c .
block cmake test.md >CMakeLists.txt
block meson test.md >meson.build
{
    cmake -B by-cmake
    meson setup by-meson
    with_cmake
    with_meson
} >../log 2>&1

sed -i '1i #define FAULTY' ./*.c
for recipe in with_cmake with_meson; do
    if $recipe >../log 2>&1; then exit 1; fi
    grep -q -e 'lost-wakeup' -e 'stop test FAIL' ../log
done
echo "ok    they pass the examples of wakecheck test, and fail their faulty twins"

for language in 'c -std=c89' 'c -std=c11' 'c++ -std=c++98'; do
    # shellcheck disable=SC2086 # it is a language and its standard
    echo '#include <wakecheck/wakecheck.h>' |
        clang -x $language -pedantic -Wall -Wextra -Werror -fsyntax-only -I"$1/include" -
done
echo "ok    wakecheck.h is strict C and C++"
