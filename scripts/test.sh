#!/usr/bin/env bash
# Runs all the tests and the linters on what `make test` has built, and sums up.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

python=${PYTHON:-/usr/bin/python3}
jobs=${JOBS:-2}
# shellcheck source=scripts/stages.sh
. scripts/stages.sh

# Network namespaces need root. Without it those tests say that they were skipped.
in_lab() {
    local root=()
    if ((EUID != 0)) && { sudo -n true || { [[ -t 0 ]] && sudo -v; }; } 2>/dev/null; then
        echo "Using sudo, for network namespaces."
        root=(sudo)
    fi
    "${root[@]}" env DMXSEAL_BUILD="$PWD/build/test" PATH="$PATH:/usr/sbin:/sbin" \
        DMXSEAL_NO_SKIPS="${DMXSEAL_NO_SKIPS:-}" "$python" -B -m pytest "$@"
}

# These tests mostly wait, so there are more workers than cores.
system_tests() {
    in_lab tests/system --dist loadgroup -n $((jobs > 4 ? 8 : 2 * jobs))
}

# Everything but the system tests. It leaves its part of the summary in a file.
other_stages() {
    stage "unit tests, under ASan and UBSan" scripts/unit-tests.sh build/test
    for target in "$@"; do
        stage "make $target" "${MAKE:-make}" "$target"
    done
    stage "installed copy" "$python" -B -m pytest tests/install
    declare -p summary failed >build/stages.sh
}

finish_lint() {
    wait "$lint"
    local status=$?
    cat build/lint.log
    return "$status"
}

# The system tests mostly wait, and the rest gets the processor time that they leave. Job control
# gives each job a process group, so that all of it can be ended; setsid would undo the niceness.
rm -f build/stages.sh
set -m
nice -n 19 scripts/lint.sh >build/lint.log 2>&1 </dev/null &
lint=$!
{ renice -n 10 -p $BASHPID >/dev/null && other_stages "$@"; } >build/stages.log 2>&1 </dev/null &
others=$!
set +m
trap 'kill -- -$lint -$others 2>/dev/null' EXIT

stage "system tests, under ASan and UBSan" system_tests
first=("${summary[@]}") first_failed=$failed

echo "== waiting for the other tests, which ran alongside"
wait "$others"
cat build/stages.log
# shellcheck source=/dev/null
. build/stages.sh || exit
summary=("${first[@]}" "${summary[@]}") failed=$((failed + first_failed))
stage "lint (ran alongside)" finish_lint

sum_up stages
