# shellcheck shell=bash
# Runs the solver, named by the sourcing script's first argument, and judges what it printed.

solver=$1
scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT
failures=0

# Patterns for where a matrix runs that is large enough for a GPU.
# shellcheck disable=SC2034 # Read by the scripts that source this one.
if [[ ${GPULU_REQUIRE_GPU:-} == 1 ]]; then
    backend=cuda path=native
else
    backend='cpu|cuda' path='cpu|native'
fi

run() {
    arguments="$*"
    status=0
    "$solver" "$@" >"$scratch/out" 2>"$scratch/err" || status=$?
}

fail() {
    echo "FAILED: gpulu_solve $arguments: $*"
    cat -- "$scratch/out" "$scratch/err"
    failures=$((failures + 1))
}

value() {
    sed -n "s/^$1: //p" "$scratch/out"
}

# STATUS [TEXT]: without TEXT, stderr must be empty.
expect_exit() {
    ((status == $1)) || fail "exit status $status, not $1"
    if (($# == 1)); then
        [[ ! -s $scratch/err ]] || fail "unexpected message"
    else
        grep -qF -- "$2" "$scratch/err" || fail "no message with '$2'"
    fi
}

# NAME PATTERN
expect_text() {
    [[ $(value "$1") =~ ^($2)$ ]] || fail "$1 is not '$2'"
}

# NAME CONDITION, on x, in awk
expect_number() {
    local number
    number=$(value "$1")
    if [[ ! $number =~ ^-?[0-9][0-9.e+-]*$ ]] || ! LC_ALL=C awk "BEGIN { x = $number; exit !($2) }"; then
        fail "$1 does not satisfy $2"
    fi
}

# NAME VALUE TOLERANCE
expect_near() {
    expect_number "$1" "(x - ($2)) ^ 2 <= ($3) ^ 2"
}

expect_accurate() {
    expect_number residual 'x < 30'
    expect_number 'inverse residual' 'x < 30'
}

# CONDITION, on the error bound, which must also cover the true error
expect_bound() {
    expect_number 'error bound' "($1) && x >= $(value 'forward error')"
}

finish() {
    echo "$failures failures"
    ((failures == 0))
}
