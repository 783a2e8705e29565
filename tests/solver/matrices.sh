#!/usr/bin/env bash
# The solver on matrices from the SuiteSparse collection, against reference LAPACK's results.
# Usage: matrices.sh SOLVER [FOLDER]. $GPULU_MATRICES, if set, is the folder.
set -euo pipefail
# shellcheck source=tests/solver/expect.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/expect.sh"

folder=${GPULU_MATRICES:-${2:-}}
if [[ ! -d $folder ]]; then
    echo "skipped: there is no folder of matrices at '$folder'; set GPULU_MATRICES"
    exit 77
fi

# The smallest matrices go to the GPU only if the backend is named.
[[ $path != native ]] || export GPULU_BACKEND=cuda
case ${GPULU_BACKEND:-} in
cuda) path=native ;;
cpu) path=cpu ;;
esac

# NAME N LN|DET| PHASE
expect_factors() {
    run "$folder/$1.mtx"
    expect_text n "$2"
    expect_text path "$path"
    expect_near logdet "$3" 1e-4
    expect_number phase "(cos(x) - cos($4)) ^ 2 + (sin(x) - sin($4)) ^ 2 < 1e-8"
    expect_accurate
}

while read -r name n condition logdet phase; do
    expect_factors "$name" "$n" "$logdet" "$phase"
    expect_exit 0
    # The estimate of the inverse's norm is a lower bound, and seldom far off.
    expect_number rcond "x * $condition > 0.99 && x * $condition < 10"
    expect_bound 'x < 1e-3'
done <<'TABLE'
west0067    67  4.291e2    -10.10816958 3.14159265
west0479   479  1.422e12   307.61759629 0
olm1000   1000  3.055e6   4728.91474180 0
orsirr_1  1030  1.672e5   9148.28596748 0
sherman5  3312  3.902e5   6803.64634800 0
494_bus    494  3.891e6   1628.40603261 0
bcsstk13  2003  4.570e10 38330.04461650 0
plskz362   362  1.934e6   -922.59958606 0
young1c    841  1.005e3   4062.62975362 1.69542260
mhd1280b  1280  5.988e12 -7960.33371407 0
TABLE

expect_factors cryg2500 2500 5631.9786 0
expect_exit 0 'rcond is below eps'

run "$folder/zenios.mtx"
expect_exit 1 'singular: pivot 1 is zero'
expect_text path "$path"

# Its rank is 107 of 113; rounding decides whether a pivot is exactly zero.
run "$folder/gent113.mtx"
if ((status == 0)); then
    expect_exit 0 'rcond is below eps'
else
    expect_exit 1 'singular'
fi

finish
