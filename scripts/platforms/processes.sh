# shellcheck shell=bash
# Starts programs beside a step, and waits for what they do.

background_pids=()

# in_background COMMAND... runs it until the step ends.
in_background() {
    "$@" &
    background_pids+=($!)
    trap 'kill "${background_pids[@]}" 2>/dev/null || true; wait' EXIT
}

# wait_until SECONDS WHAT COMMAND... tries the command until it succeeds, and fails if a background program ends first.
wait_until() {
    local deadline=$((SECONDS + $1)) what=$2 pid
    shift 2
    until "$@"; do
        [ "$SECONDS" -lt "$deadline" ] || fail "Gave up waiting for $what."
        for pid in "${background_pids[@]}"; do
            kill -0 "$pid" 2>/dev/null || fail "A program ended while the step waited for $what. See the logs in $PWD."
        done
        sleep 1
    done
}
