# Completion for dmxseal. It reads commands and options from --help, so it knows what the program
# knows. Where it offers nothing, bash offers files.
# shellcheck shell=bash

# Usage: _dmxseal_words PROGRAM CURRENT PREVIOUS
_dmxseal_words() {
    local program=${1/#\~\//$HOME/} help value
    if ((COMP_CWORD == 1)) || [[ $3 == help ]]; then
        "$program" --help | sed -n '/^Example/q; s/^  \([a-z][^ ]*\).*/\1/p'
        [[ $2 != -* ]] || echo --help --version
        return
    fi

    help=$("$program" help "${COMP_WORDS[1]}" | sed '/^Example/,$d')
    value=$(awk -v option="$3" '$1 == option && /^  -[^ ]+ [^ ]/ { print $2; exit }' <<<"$help")
    if [[ $value == IFACE ]]; then
        ls /sys/class/net
    elif [[ $value =~ ^[a-z]+(\|[a-z]+)+$ ]]; then
        echo "${value//|/ }"
    elif [[ $2 == -* ]]; then
        grep -oE -- '--[a-z][a-z0-9-]*' <<<"$help --help" | sort -u
    fi
}

_dmxseal() {
    mapfile -t COMPREPLY < <(compgen -W "$(_dmxseal_words "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _dmxseal dmxseal
