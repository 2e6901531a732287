#!/usr/bin/env bash
# Usage: build-deb.sh FOLDER
# Builds the packages in FOLDER, from a copy of the sources, since debhelper writes beside them.
set -euo pipefail
umask 022

folder=$(realpath -m "$1")
cd "$(dirname "$0")/.."
version=$(sed -n 's/^#define DMXSEAL_VERSION "\(.*\)".*/\1/p' include/dmxseal/base.h)
time=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
copy=$folder/source

rm -rf "$copy" "$folder"/*dmxseal*.{deb,ddeb,changes,buildinfo}
mkdir -p "$copy"
tar -c --exclude=./build --exclude='./.?*' --exclude=./tests --exclude=node_modules \
    --exclude='*.key' . | tar -x --no-same-owner -C "$copy"
cd "$copy"
cp -R packaging/debian .

cat >debian/changelog <<END
dmxseal ($version) unstable; urgency=medium

  * Version $version, built from the source tree.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -uR -d "@$time")
END
cp LICENSE debian/copyright

DEB_BUILD_OPTIONS="noautodbgsym ${DEB_BUILD_OPTIONS:-}" \
    dpkg-buildpackage --build=binary --no-sign --ignore-builtin-builddeps --jobs="${JOBS:-auto}"
ls "$folder"/*.deb
