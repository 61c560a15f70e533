# Completion for wakecheck. It asks the program itself, so it cannot fall out of date.

# Offers the lines of stdin that continue the word.
_wakecheck_offer() {
    local line
    while IFS= read -r line; do
        if [[ $line == "$1"* ]]; then COMPREPLY+=("$line"); fi
    done
}

# PROGRAM HEADING
_wakecheck_list() {
    "$1" list 2>/dev/null | sed -n "/^$2:/,/^\$/s/^  \([^ ]*\).*/\1/p"
}

_wakecheck() {
    local program=${1/#\~\//$HOME/} word=$2 previous=$3 command=${COMP_WORDS[1]} help
    COMPREPLY=()

    # Bash splits --name=value into three words.
    if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi
    if [[ $word == = ]]; then word=; fi
    if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then return; fi

    if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
        _wakecheck_offer "$word" < <(
            "$program" --help | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\).*/\1/p'
            printf '%s\n' --help --version
        )
        return
    fi

    help=$("$program" "$command" --help 2>/dev/null) || return 0
    _wakecheck_offer "$word" < <(
        if [[ $previous == --format ]]; then
            sed -n 's/^ *--format=.*: //p' <<<"$help" | tr -s ', ' '\n'
        elif [[ $previous == --scenario || $command$previous == run--exclude ]]; then
            _wakecheck_list "$program" Scenarios
        elif [[ $previous == --signal ]]; then
            compgen -A signal | sed -n 's/^SIG\([A-Z0-9+-]*\)$/\1/p'
        elif [[ $previous == --* && $help == *" $previous="* ]]; then
            :
        elif [[ $word == -* ]]; then
            sed -n 's/^  \(-., \)\{0,1\}\(--[a-z0-9-]*\).*/\2/p' <<<"$help"
        elif [[ ${help%%$'\n\n'*} == *LOOP* ]]; then
            _wakecheck_list "$program" Loops
            compgen -f -- "$word" | grep -E '\.(c|cc|cpp|cxx|C|so)$'
        elif ((COMP_CWORD == 2)); then
            sed -n '2,/^$/s/^  wakecheck [a-z]* \([a-z]\+\).*/\1/p' <<<"$help"
        fi
    )
}

# Where nothing is offered, bash completes a file name.
complete -o default -F _wakecheck wakecheck
