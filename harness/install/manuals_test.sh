#!/bin/bash
# Usage: manuals_test.sh /path/to/build
# The man pages are clean, and they and the completion cover all that --help and the header offer.
set -euo pipefail
build=$1
wakecheck=$build/wakecheck
# shellcheck source=harness/install/wakecheck.bash
source harness/install/wakecheck.bash

# WHAT TEXT WORD
require() {
    grep -qwF -e "$3" <<<"$2" || { echo "$1 lacks '$3'" && exit 1; }
}

# Prints what bash would offer for the last word.
offers() {
    COMP_WORDS=("$wakecheck" "$@") COMP_CWORD=$#
    _wakecheck "$wakecheck" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    printf '%s\n' "${COMPREPLY[@]}"
}

render() {
    groff -man -Tascii -P-cbou -rLL=300n "$build/man/$1"
}

for page in "$build"/man/*; do
    warnings=$(groff -man -Tutf8 -ww -z "$page" 2>&1 && LC_ALL=C sed -n '/[^ -~]\|^@/p' "$page")
    [[ -z $warnings ]] || { echo "$page: $warnings" && exit 1; }
done

manual=$(render wakecheck.1)
commands=$("$wakecheck" --help | grep -oP '^  \K[a-z]+')
require --help "$commands" run
for command in $commands; do
    section=$(awk -v name="$command" '/^   [^ ]|^[^ ]/ { on = $0 == "   " name } on' <<<"$manual")
    require wakecheck.1 "$section" "wakecheck $command"
    require completion "$(offers '')" "$command"
    offered=$(offers "$command" --)
    for option in $("$wakecheck" "$command" --help | grep -oP '^ +(-., )?\K--[\w-]+'); do
        require "completion of $command" "$offered" "$option"
        [[ $option == --help ]] || require "wakecheck.1 on $command" "$section" "$option"
    done
done

require completion "$(offers run broken/late-d)" broken/late-drain
require completion "$(offers run --scenario second-)" second-signal
require completion "$(offers run --format = ju)" junit
require completion "$(offers lab hand)" handout
require completion "$(offers exec --signal TE)" TERM
[[ -z $(offers run --baseline pi)$(offers exec -- ls --de) ]]

manual=$(render wakeloop.3)
grep -oP '\(\*\K\w+(?=\)\()|^extern .* \K\w+(?=;)' impls/wakeloop.h | while read -r name; do
    require wakeloop.3 "$manual" "$name"
done
echo "the man pages and the completion cover every command, option and operation"
