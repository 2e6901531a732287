#!/bin/sh
# Usage: manual.sh PROGRAM FOLDER
# Writes a manual page for the program and for each command, from what --help prints.
set -eu

program=$1 folder=$2
version=$("$program" --version)
overview=$("$program" --help)

# Usage: page NAME SUMMARY HELP
page() {
    printf '%s\n' "$3" | NAME=$1 SUMMARY=$2 VERSION=$version \
        awk -f "$(dirname "$0")/manual.awk" >"$folder/$1.1"
}

rm -f "$folder"/dmxseal*.1
mkdir -p "$folder"
printf '%s\n' "$overview" | sed -n '/^Example/q; /^  [a-z]/p' | while read -r command summary; do
    help=$("$program" "$command" --help)
    page "dmxseal-$command" "$summary" "$help"
done
page dmxseal "Encrypt and authenticate Art-Net and sACN" "$overview"
