# Turns one --help text into a manual page. NAME, SUMMARY and VERSION are in the environment.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/~/, "\\(ti", text)
    gsub(/®/, "\\(rg", text)
    sub(/^\./, "\\\\\\&.", text)
    return text
}

function add(section, line) { body[section] = body[section] line "\n" }

function emit(section, before, after) {
    if (section in body)
        printf ".SH %s\n%s%s%s", section, before, body[section], after
}

# "  TERM  text", where the text may also start on the next line.
function item(section, prefix,    term, text) {
    term = substr($0, 3)
    if (match(term, /  +/)) {
        text = substr(term, RSTART + RLENGTH)
        term = substr(term, 1, RSTART - 1)
    }
    add(section, ".TP\n\\fB" roff(prefix term) "\\fR" (prefix ? "(1)" : ""))
    if (text != "")
        add(section, roff(text))
    block = section
}

/^$/                { block = ""; next }
/^Usage: /          { block = "SYNOPSIS" }
block == "SYNOPSIS" { add(block, roff(substr($0, 8))); next }
/^Examples?:$/      { block = "EXAMPLES"; next }
block == "EXAMPLES" { add(block, roff(substr($0, 3))); next }
/^  -/              { item("OPTIONS", ""); next }
/^  [a-z]/ && ENVIRON["NAME"] == "dmxseal" { item("COMMANDS", "dmxseal-"); next }
/^  [^ ].*  /       { item("DESCRIPTION", ""); next }
/^ / && block       { sub(/^ +/, ""); add(block, roff($0)); next }
/:$/ && block == "OPTIONS" { add(block, ".SS " roff(substr($0, 1, length($0) - 1))); next }
{
    if (block != "DESCRIPTION" && "DESCRIPTION" in body)
        add("DESCRIPTION", ".PP")
    block = "DESCRIPTION"
    add(block, roff($0))
}

END {
    printf ".TH %s 1 \"\" \"%s\"\n.nh\n.ad l\n", toupper(ENVIRON["NAME"]), ENVIRON["VERSION"]
    printf ".SH NAME\n%s \\- %s\n", ENVIRON["NAME"], roff(ENVIRON["SUMMARY"])
    emit("SYNOPSIS", ".nf\n", ".fi\n")
    emit("DESCRIPTION")
    emit("COMMANDS")
    emit("OPTIONS")
    emit("EXAMPLES", ".nf\n", ".fi\n")
    print ".SH SEE ALSO"
    if (ENVIRON["NAME"] != "dmxseal")
        print ".BR dmxseal (1)."
    print "The full manual is in share/doc/dmxseal/docs, under the prefix of the program."
}
