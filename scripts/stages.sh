# shellcheck shell=bash
# For scripts that run several long stages, carry on after a failure, and sum up at the end.
summary=()
failed=0

# Usage: stage TITLE COMMAND...
stage() {
    local title=$1 start=$SECONDS verdict=ok
    shift
    echo "== $title"
    "$@" || { verdict=FAILED failed=$((failed + 1)); }
    summary+=("$(printf '%-7s%4d s  %s' $verdict $((SECONDS - start)) "$title")")
}

# Usage: sum_up NAME. Fails if any stage did.
sum_up() {
    printf '%s\n' "== summary" "${summary[@]}"
    echo "$1: $((${#summary[@]} - failed)) passed, $failed failed"
    ((failed == 0))
}
