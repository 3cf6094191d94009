#!/usr/bin/env bash
# Writes the man page of the program given, from the help of each of its commands.
set -euo pipefail
program=$1

as_text() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/" -e 's/…/.../g'
}

describe() {
    local help word words
    help=$("$program" "$@" --help)
    if [[ $help == "Usage: "*COMMAND* ]]; then
        mapfile -t words < <(sed -n '/^Example/q; s/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$help")
        for word in "${words[@]}"; do
            describe "$@" "$word"
        done
        return
    fi
    echo ".SS $(sed -n '2{s/^ *//; s/ \[OPTION…\]//; p}' <<<"$help" | as_text)"
    sed -e '1,3d' -e '/Options:$/d' -e '/--help  /d' <<<"$help" | as_text |
        sed -E -e '/^$/d' -e 's/^  (\\-[^ ]*( \\-[^ ]*)?) +/.TP\n.B \1\n/' \
            -e 's/^(Example|[A-Z]+):/.PP\n&/' -e 's/^  (.*)/.EX\n  \1\n.EE/'
}

cat <<END
.TH THRONG 1 "" "$("$program" --version)"
.SH NAME
throng \\- a backend for massively multiplayer worlds
.SH SYNOPSIS
.B throng
.I COMMAND
.RI [ OPTION ]...
.SH DESCRIPTION
Throng runs a game that is written as if for one server on any number of them.
Begin with
.BR "throng new DIR" ,
and then
.BR "throng run DIR" .
Results go to standard output, and progress and logs to standard error.
.SH COMMANDS
END
describe
cat <<'END'
.SH ENVIRONMENT
.TP
.B THRONG_ADMIN_KEY
The admin key, in place of the one in the data folder.
.TP
.B THRONG_CLUSTER_KEY
For a mirror: signing_key in the director's keys.json.
.TP
.BR THRONG_LOG ", " THRONG_STORE
Stand in for \-\-log and \-\-store, and keep a password out of the list of processes.
.TP
.B THRONG_CERT
The certificate of a server to trust, for admin and bots.
.SH EXIT STATUS
0 for success, 1 for a failure, and 2 for a wrong call or bad input.
.SH SEE ALSO
The manual in /usr/share/doc/throng, whose contents are in README.md.
END
