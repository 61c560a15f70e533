#!/bin/sh
# Usage: install.sh install BUILD VERSION | uninstall | check
# Works on $DESTDIR$PREFIX. No installed file names that path, so the tree can be moved.
set -eu
umask 022

# Not every shell expands the tilde in `make PREFIX=~/.local`.
case $PREFIX in \~ | \~/*) PREFIX=$HOME${PREFIX#?} ;; esac
root=$(realpath --canonicalize-missing --no-symlinks -- "${DESTDIR:+$DESTDIR/}${PREFIX:-/}")
manifest=lib/wakecheck/manifest
heading='# Files installed by wakecheck, format 1'

fail() {
    echo "install: $1" >&2
    exit 1
}

# FOLDER FILE...
put() {
    folder=$stage/$1
    shift
    mkdir -p "$folder"
    cp -RL "$@" "$folder"
}

# Reports quote the sources, and find each by the end of the path at which it was compiled.
put_sources() {
    find impls scenarios -name tests -prune -o -name bench -prune -o \
        \( -name '*.[ch]' -o -name '*.patch' -o -name '*.json' \) \
        -exec cp --parents -t "$stage/lib/wakecheck/src" {} +
    put "lib/wakecheck/src/$(basename "$build")" "$build/broken"
    # Version 0.1.0 installed the library's sources directly in impls.
    for moved in impls/full/*.c impls/full/core; do
        ln -s "${moved#impls/}" "$stage/lib/wakecheck/src/impls"
    done
}

lay_out() {
    put bin "$build/wakecheck"
    put lib "$build/lib/wakecheck"
    cp -P "$build"/lib/libwakeloop.* "$stage/lib"
    mkdir -p "$stage/lib/wakecheck/src" "$stage/lib/pkgconfig"
    put_sources
    for package in wakeloop wakecheck; do
        sed "s/@VERSION@/$version/" "harness/install/$package.pc.in" \
            >"$stage/lib/pkgconfig/$package.pc"
    done
    put include impls/wakeloop.h
    put include/wakecheck scenarios/scenario.h harness/subject/wakecheck.h
    put share/man/man1 "$build"/man/*.1
    put share/man/man3 "$build"/man/*.3
    put share/doc/wakecheck docs/*.md docs/examples
    put share/doc/wakecheck/internals docs/internals/*.md
    install -D -m 644 harness/install/wakecheck.bash \
        "$stage/share/bash-completion/completions/wakecheck"
    files=$(cd "$stage" && find . ! -type d | LC_ALL=C sort)
    printf '%s\n' "$heading" "$files" "./$manifest" >"$stage/$manifest"
    chmod -R u+w,go=rX "$stage"
}

# TREE COMMAND...: runs the command there, on the files that the tree's manifest lists.
each_file() (
    cd "$1"
    shift
    [ "$(head -n 1 $manifest)" = "$heading" ] || fail "cannot read $PWD/$manifest"
    tail -n +2 $manifest | xargs -d '\n' "$@"
)

# Files that someone else has put there stay, and so do the folders that packages share.
remove() {
    each_file "$root" rm -f
    for folder in lib include share/doc; do
        [ ! -d "$root/$folder/wakecheck" ] || find "$root/$folder/wakecheck" -type d -empty -delete
    done
}

case $1 in
install)
    build=$2 version=$3
    stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT
    lay_out
    mkdir -p "$root" || fail "cannot make $root; use sudo, or another PREFIX"
    # A scenario left from an earlier version would still be run.
    [ ! -e "$root/$manifest" ] || remove
    # The manifest goes first, so that even half an installation can be removed.
    install -D -m 644 "$stage/$manifest" "$root/$manifest" ||
        fail "cannot write to $root; use sudo, or another PREFIX"
    each_file "$stage" cp --parents --no-dereference --remove-destination -t "$root"
    echo "installed in $root"
    ;;
uninstall | check)
    [ -e "$root/$manifest" ] || fail "nothing is installed in $root; is PREFIX right?"
    if [ "$1" = uninstall ]; then
        remove
    else
        each_file "$root" ls -L >/dev/null
        sh "$(dirname "$0")/installcheck.sh" "$root"
    fi
    ;;
esac
