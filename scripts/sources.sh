#!/usr/bin/env bash
# Usage: sources.sh EXTENSION...
# Lists the project's own files of those kinds, with or without git.
set -euo pipefail
cd "$(dirname "$0")/.."

for extension in "$@"; do
    find . \( -path ./build -o -name node_modules -o -name '.?*' \) -prune \
        -o -name "*.$extension" -printf '%P\n'
done | sort
