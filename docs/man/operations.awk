# Turns each operation in wakeloop.h, already escaped, into a tagged paragraph with its comment.

/^struct wakeloop_ops/ { inside = 1; next }
/^};/ { inside = 0 }
!inside { next }

/^ +\/?\*/ {
    gsub(/^ +\/?\*\/? ?| ?\*\/$/, "")
    if ($0 != "")
        comment = comment "\n\\&" $0
    next
}

/\(\*/ || declaration != "" {
    sub(/^ +/, " ")
    declaration = declaration $0
    if (/;/) {
        sub(/\(\*/, "(*\\fB", declaration)
        sub(/\)\(/, "\\fR)(", declaration)
        print ".TP\n" substr(declaration, 2) comment
        declaration = comment = ""
    }
}
