# Turns one command's --help, already escaped, into man macros.

/^Usage:/ { usage = 1; print ".nf"; next }
usage && /^$/ { usage = 0; gap = 1; print ".fi"; next }
usage { sub(/^ +/, ""); print "\\fB" $0 "\\fR"; next }

/^$/ { gap = 1; next }
/Options:$/ || /^  \\-h, / { next }

/^  \\-/ {
    sub(/^ +/, "")
    match($0, /^(\\-., )?[^ ]+/)
    print ".TP\n\\fB" substr($0, 1, RLENGTH) "\\fR"
    $0 = substr($0, RLENGTH + 1)
    sub(/^ +/, "")
    print "\\&" $0
    next
}

gap { gap = 0; print ".PP" }
{ print }
