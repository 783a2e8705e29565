#!/usr/bin/env bash
# The solver's output, options and exit statuses. Usage: command_line.sh SOLVER
set -euo pipefail
# shellcheck source=tests/solver/expect.sh
source "$(dirname -- "${BASH_SOURCE[0]}")/expect.sh"

file="$scratch/a matrix's %s name.mtx"

# FIELD SIZE VALUE..., by columns
run_array() {
    printf '%s\n' "%%MatrixMarket matrix array $1 general" "${@:2}" >"$file"
    run "$file"
}

run --size 320
expect_exit 0
expect_text backend "$backend"
expect_text path "$path"
expect_text n 320
expect_text type complex
expect_text 'inverse check' '8 random vectors'
expect_accurate
expect_number rcond 'x > 1e-6 && x < 1'
for step in setup factor solve inverse; do
    expect_text "$step time" '[0-9.]+ s'
done
if grep -qvE '^[a-z ]+: [[:print:]]+$' "$scratch/out"; then
    fail "a line is not 'name: value'"
fi
expect_number 'forward error' 'x < 1e-9'
expect_bound 'x < 1e-9'

GPULU_BACKEND='' CUDA_VISIBLE_DEVICES='' run --size 4
expect_exit 0
expect_text backend cpu
expect_text 'fallback reason' '.*(CUDA|driver|device|GPU).*'
GPULU_BACKEND=cpu run --size 4
expect_text 'fallback reason' ''

# [1 2; 3 4] has determinant -2 and condition number 21, at any scale.
for exponent in 0 150 -150 307 -307; do
    run_array real '2 2' "1e$exponent" "3e$exponent" "2e$exponent" "4e$exponent"
    expect_exit 0
    expect_accurate
    expect_text 'inverse check' 'every column'
    expect_near logdet "log(2) + 2 * $exponent * log(10)" 1e-7
    expect_near phase 3.14159265 1e-7
    expect_near rcond '1 / 21' 1e-4
    # |inv(A)| (|A| 1 + |b|) has the norm 26, and a residual may add to that.
    expect_bound 'x > 0.99 * 26 * 3 * 2 ^ -53 && x < 2 * 26 * 3 * 2 ^ -53'
done
run_array complex '2 2' '1.7e308 1.7e308' '1.7e308 0' '1.7e308 0' '0 0'
expect_exit 0
expect_accurate
expect_near logdet '2 * log(1.7e308)' 1e-7
expect_bound 'x > 1e-16 && x < 1e-14'
run_array real '2 2' 4e-320 0 0 4e-320
expect_exit 0
expect_accurate
expect_near rcond 1 1e-9
run_array real '2 2' 1e200 0 0 1e-200
expect_exit 0 'rcond is below eps'
expect_accurate
expect_near logdet 0 1e-7
expect_near 'error bound' '6 * 2 ^ -53' 1e-18
# The second pivot is -2^-900, which would underflow if the large entry were scaled far down.
run_array real '3 3' 4.9e-91 2.4e-181 0 2.4e-181 0 0 0 0 8e307
expect_near logdet '2 * log(2.4e-181) + log(8e307)' 1e-7
run_array real '2 2' 1 0 0 1.5e-16
expect_exit 0
run_array real '2 2' 1 0 0 1e-16
expect_exit 0 'rcond is below eps'

# Rounding b loses a part of 5.4e-16. rcond is above eps and the residual is 0, but x is wrong.
run_array real '2 2' 5.4e-16 0 1 1
expect_exit 0 'should be all ones, but is off by 0.18'
expect_near 'forward error' '1 - 2 ^ -51 / 5.4e-16' 1e-3
expect_bound 'x >= 1'

# Wilkinson's matrix is well conditioned, but elimination is unstable on it.
mapfile -t wilkinson < <(awk 'BEGIN {
    for (j = 1; j <= 240; j++) for (i = 1; i <= 240; i++) print (i == j || j == 240) - (i > j) }')
run_array real '240 240' "${wilkinson[@]}"
expect_exit 0 'the solution is inaccurate'
expect_exit 0 'should be all ones, but is off by 1'
expect_exit 0 'the error bound is 1 or more'
expect_number rcond 'x > 1e-3'
expect_bound 'x >= 1'

# Rows in units from 1e-12 to 1e12 ruin rcond, but neither the solution nor its bound.
for field in real complex; do
    mapfile -t mixed < <(LC_ALL=C awk -v field=$field 'BEGIN {
        for (j = 1; j <= 50; j++) for (i = 1; i <= 50; i++) {
            unit = 10 ^ (i * 7 % 25 - 12)
            printf "%.17g", unit * (sin(i * j + i) + 10 * (i == j))
            printf field == "real" ? "\n" : " %.17g\n", unit * cos(i * j + j) } }')
    run_array $field '50 50' "${mixed[@]}"
    expect_exit 0 'or badly scaled; see the error bound'
    expect_number rcond 'x < 1e-22'
    expect_bound 'x < 1e-10'
done

run_array real '0 0'
expect_exit 0
expect_near 'error bound' 0 0
expect_near logdet 0 0

run_array real '2 2' 1 1 1 1
expect_exit 1 'the matrix is singular: pivot 2 is zero'
expect_text logdet -inf
expect_text 'error bound' ''
run_array real '2 2' 0 0 0 0
expect_exit 1 'the matrix is singular: pivot 1 is zero'
run_array real '2 2' 1 NaN 1 1
expect_exit 1 'not finite: entry (2, 1) is NaN'
run_array complex '2 2' '1 0' '0 0' '0 -inf' '1 0'
expect_exit 1 'not finite: entry (1, 2) is infinite'
run_array real '2 2' 1e308 0 0 1e-320
expect_exit 1 'not finite'

run_array real '2 1' 1 2
expect_exit 2 "$file:2: the matrix is 2 x 1; it must be square"
run_array real '1 1' 1,5
expect_exit 2 "$file:3: '1,5' has a comma"
run "$scratch/absent.mtx"
expect_exit 2 'absent.mtx: cannot open'
run -- --size
expect_exit 2 '--size: cannot open'
run --size 2000000000
expect_exit 2 'cannot fit in memory'
for size in 0 -5 12x 1e3 '' 99999999999999999999; do
    run --size "$size"
    expect_exit 2 "--size is '$size'"
done
for limit in -1 1X 1KiBs G nan 1e30 0.5 ''; do
    run --memory-limit "$limit"
    expect_exit 2 "--memory-limit is '$limit'"
done
run --size
expect_exit 2 '--size needs a value'
run --fast
expect_exit 2 "no option '--fast'"
run "$file" "$file"
expect_exit 2 'give one file'
run "$file" --size 3
expect_exit 2 'a file has its own'
run --help
expect_exit 0
expect_text usage '.*--memory-limit.*'
GPULU_BACKEND=abacus run --size 4
expect_exit 2 abacus

# The matrix takes 16 MB.
run --size 1000
expect_exit 0
in_core=$(value logdet)
for limit in 8M 8192KiB 0.008gb; do
    run --size=1000 --memory-limit="$limit"
    expect_exit 0
    expect_text path "($path) out-of-core"
    expect_accurate
    expect_near logdet "$in_core" 1e-6
    expect_bound 'x < 1e-8'
done
run --size 1000 --memory-limit 1K
expect_exit 2 'bytes'

finish
