#!/usr/bin/env bash
# Installs the last commit from a clone, removes the clone, and runs the demo from what is left.
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet "file://$checkout" clone
make -C clone install BUILD=build PREFIX="$scratch/prefix"
litter=$(git -C clone status --porcelain)
[[ -z $litter ]] || { echo "The build left files in the clone: $litter" >&2 && exit 1; }
rm -rf clone
prefix/bin/dmxseal demo
