#!/usr/bin/env bash
# Prints the Debian mirror and release that this machine's apt uses, or $MIRROR and $RELEASE.
set -euo pipefail

# shellcheck disable=SC1091
release=${RELEASE:-$(. /etc/os-release && echo "${VERSION_CODENAME:-}")}
# shellcheck disable=SC2016
mirror=${MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' \
    "Codename: $release" | sed -n 1p)}

if [[ -z $mirror ]]; then
    echo "apt knows no Debian mirror for '$release'. Run apt-get update, or set MIRROR and RELEASE." >&2
    exit 1
fi
echo "$mirror $release"
