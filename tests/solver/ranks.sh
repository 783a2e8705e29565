#!/usr/bin/env bash
# The solver on several ranks, through the ScaLAPACK drop-in.
# Usage: ranks.sh MPIEXEC SOLVER
set -uo pipefail
mpiexec=$1 program=$2
# shellcheck source=tests/solver/expect.sh
source "$(dirname -- "$0")/expect.sh" on_ranks

on_ranks() {
    "$mpiexec" -n "$ranks" "$program" "$@"
}

ranks=4
run --size 200
for routine in getrf getrs getri; do
    expect_exit 0 "pz${routine}_ 200x200 path="
    grep -Eq "pz${routine}_ 200x200 path=($path) " "$scratch/err" || fail "$routine's path is not $path"
done
! grep host-scalapack "$scratch/err" | grep -v 'a workspace query' ||
    fail "gpulu did not serve every call"
expect_text grid 2x2
expect_accurate
expect_number 'forward error' 'x < 1e-9'
expect_bound 'x < 1e-9'

run --size 200 --memory-limit 100K
expect_exit 0 'is 102400)'
expect_accurate

ranks=3
printf '%s\n' '%%MatrixMarket matrix array real general' '2 2' 1 3 2 4 >"$scratch/real.mtx"
run "$scratch/real.mtx"
expect_exit 0 'pdgetri_ 2x2 path='
expect_accurate

ranks=2
printf '%s\n' '%%MatrixMarket matrix array real general' '2 2' 1 2 2 4 >"$scratch/singular.mtx"
run "$scratch/singular.mtx"
expect_exit 1 'pivot 2 is zero'
run --size none
expect_exit 2 "--size is 'none'"

finish
