#!/usr/bin/env bash
# Runs every kind of check in docs/evidence.md, the long ones briefly. Needs root for two of them.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
# shellcheck source=scripts/stages.sh
. scripts/stages.sh

make=${MAKE:-make}

stage "soak" "$make" soak SOAK_MINUTES=0.5
stage "second implementation" env DMXSEAL_BUILD=build/bench-gateway \
    "${PYTHON:-/usr/bin/python3}" -B -m pytest -q tests/system/test_second_implementation.py
stage "simulator" "$make" simulate SCENARIOS=5000 DAYS=1
stage "model check" "$make" model
stage "fuzzers" "$make" fuzz FUZZ_SECONDS=5
stage "constant time, on this machine" "$make" constant-time
stage "constant time, on the Cortex-M" "$make" test-m33
stage "guards" "$make" guards
stage "unit tests, frozen version 1 and coverage" "$make" coverage
stage "other processors" "$make" test-portable
sum_up assure
