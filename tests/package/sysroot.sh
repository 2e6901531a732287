#!/usr/bin/env bash
# Usage: sysroot.sh ARCHITECTURE FOLDER PACKAGE...
# Unpacks another architecture's packages into FOLDER. It needs no root, and apt keeps its state in
# FOLDER.apt, so this machine's own packages and lists are left alone.
set -euo pipefail

architecture=$1 sysroot=$(realpath -m "$2")
state=$sysroot.apt
shift 2
source=$("$(dirname "$0")/mirror.sh")

rm -rf "$sysroot" "$state"
mkdir -p "$sysroot" "$state"/{lists,archives}/partial "$state/parts"
: >"$state/status"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $source main" >"$state/sources.list"

# Of the machine's settings only those for fetching apply: its hooks would act on the machine.
apt-config dump Acquire >"$state/fetching.conf"
cat - "$state/fetching.conf" >"$state/apt.conf" <<END
APT { Architecture "$architecture"; Architectures { "$architecture"; }; Sandbox::User "$(id -un)"; };
Dir::Etc { Parts "$state/parts"; SourceList "$state/sources.list"; SourceParts "$state/parts"; };
Dir::State { Lists "$state/lists"; status "$state/status"; };
Dir { State "$state"; Cache "$state"; Etc::Main "$state/fetching.conf"; };
END
export APT_CONFIG=$state/apt.conf
apt-get -qq update
apt-get -qq install --download-only --no-install-recommends "$@"

for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$sysroot"
done
# An absolute link would lead to this machine's own files.
find "$sysroot" -type l -lname '/*' | while read -r link; do
    ln -sfn "$sysroot$(readlink "$link")" "$link"
done
rm -rf "$state"
