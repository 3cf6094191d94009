# shellcheck shell=bash
# Completes commands and flags from the program's own help, and anything else as a file.

_throng() {
    local word=${COMP_WORDS[COMP_CWORD]} path=() help each choices
    help=$("$1" --help 2>/dev/null)
    for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $help == "Usage: "*COMMAND* ]] || break
        path+=("$each")
        help=$("$1" "${path[@]}" --help 2>/dev/null)
    done
    if [[ $help == "Usage: "*COMMAND* ]]; then
        choices=$(sed -n '/^Example/q; s/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$help")
    elif [[ $word == -* ]]; then
        choices=$(sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _throng throng
