#!/usr/bin/env bash
# Remeasures every published figure into the CSV, with the programs that scripts/test.sh builds.
# What they print goes to stdout, and each part's time and verdict to stderr. A row that is not
# measured again stays as it was. scripts/plot.sh then makes the tables and the plots.
# Usage: scripts/measure.sh [--build FOLDER] [--csv FILE] [PART...]
set -euo pipefail
export LC_ALL=C
# shellcheck source=scripts/common.sh
source "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/common.sh"

all_parts=(getrf shapes noswap magma files inverse profiles host batches orders middle lists
    cusolver arrangements bands kinetics refined long-kernel python frameworks lapack scalapack
    accuracy outofcore)
program_limit=150 # seconds

# measure PART
measure() {
    case $1 in
    # In one process, the two suites share cuSOLVER's times for the large matrices.
    getrf) bench getrf gemm fastmath ;;
    shapes) bench awkward shapes ;;
    noswap) bench noswap:sphere nopivot:sphere ;;
    files) measure_files ;;
    inverse) bench inverse block getrs ;;
    profiles) bench sm80 sm86 ;;
    host) bench host crossover ;;
    batches) bench batched table unequal mask ;;
    # Kernels and block sizes change after multiples of 8, so above order 32 this takes the first,
    # the middle and the last order of each 8. Above 160, where the peers would take minutes, it
    # takes the first and the last of each 16.
    orders)
        bench orders --sizes 2:32,33:160:8,36:160:8,40:160:8 --seconds 0
        bench orders --sizes 161:512:16,176:512:16 --seconds 0 --no-peer
        ;;
    middle) bench middle several few ;;
    cusolver) bench dropin ;;
    arrangements | bands)
        run "$build/bench/gpulu_$1"
        convert "$1"
        ;;
    kinetics)
        run "$build/examples/c/06_kinetics_graph"
        convert kinetics -v name=graph
        run "$build/examples/c/11_kinetics_kernel"
        convert kinetics -v name=kernel
        ;;
    refined) bench refined gesvx ;;
    magma | lists | accuracy) bench "$1" ;;
    outofcore) bench outofcore:real outofcore:inverse ;;
    long-kernel)
        run "$build/tests/neighbours/neighbours_busy" long-kernel
        convert long-kernel
        ;;
    python) measure_python python compare.py device drop-in ;;
    frameworks) measure_python frameworks frameworks.py ex torch jax ;;
    lapack)
        run env GPULU_BACKEND=cuda "$build/tests/lapack/lapack_crossover" \
            "${GPULU_BLAS:-libopenblas.so.0}" "$build/lib/lapack/libgpulu_lapack.so"
        convert lapack
        ;;
    scalapack) measure_scalapack ;;
    esac
}

measure_files() {
    local folder=${GPULU_MATRICES:-}
    [[ -n $folder ]] ||
        folder=$(sed -n 's/^GPULU_MATRICES:[A-Z]*=//p' "$build/CMakeCache.txt" 2>/dev/null) || true
    if [[ -n $folder ]] && compgen -G "$folder/*.mtx" >/dev/null; then
        bench files "$folder"/*.mtx
    else
        problems+=("GPULU_MATRICES names no folder of .mtx files")
    fi
}

# measure_python SUITE SCRIPT PART...; the package is this checkout's modules over the build's
# libraries.
measure_python() {
    local each
    mkdir -p "$scratch/python/gpulu"
    ln -sf "$root"/python/gpulu/*.py "$build/lib/python/libgpulu.so.1" \
        "$build/lib/lapack/libgpulu_lapack.so" "$scratch/python/gpulu"
    for each in "${@:3}"; do
        run env "PYTHONPATH=$scratch/python${PYTHONPATH:+:$PYTHONPATH}" PYTHONUNBUFFERED=1 \
            "${GPULU_PYTHON:-python3}" "$root/python/bench/$2" "$each"
        convert "$1"
    done
}

measure_scalapack() {
    local order=15000 program=$build/tests/scalapack/scalapack_benchmark
    local launch=("$root/tests/scalapack/isolated.sh" mpirun)
    run "${launch[@]}" -n 16 "$program" "$order" 4 4
    convert scalapack -v name=one-worker -v "order=$order"
    run env GPULU_SCALAPACK_WORKERS=all GPULU_MEMORY_LIMIT=1.2GB \
        "${launch[@]}" -n 4 "$program" --no-peer "$order" 2 2
    convert scalapack -v name=four-workers -v "order=$order"
}

# run COMMAND...: leaves what it printed in $scratch/output, and adds to `problems` if it fails.
run() {
    local status=0
    echo "\$ $*"
    # timeout takes the command out of reach of Ctrl-C, so the exit trap has to stop it.
    timeout --kill-after=5 "$program_limit" "$@" </dev/null >"$scratch/output" 2>&1 &
    running=$!
    wait "$running" || status=$?
    running=
    cat "$scratch/output"
    if ((status == 124)); then
        problems+=("stopped after $program_limit s")
    elif ((status != 0)); then
        problems+=("exit status $status")
    fi
    if ((status != 0)); then
        { grep -F '***' "$scratch/output" || tail -n 3 "$scratch/output"; } | tail -n 6 >&2
    fi
}

# bench ARGUMENT...
bench() {
    run "$build/bench/gpulu_bench" --csv "$scratch/rows.csv" --seconds 0.02 "$@"
    grep '^MAGMA is left out' "$scratch/output" >&2 || true
    save_rows
}

# convert SUITE [AWK_OPTION...]
convert() {
    awk -v "header=$(head -n 1 -- "$csv")" -v "gpu=$gpu" -v "suite=$1" "${@:2}" \
        -f "$root/bench/rows.awk" "$scratch/output" >"$scratch/rows.csv"
    save_rows
}

# The CSV is rewritten after each program, so that a run that is cut short keeps what it measured.
save_rows() {
    grep -v '^suite,' "$scratch/rows.csv" >>"$scratch/measured.csv" || problems+=("no results")
    awk -f "$root/bench/latest.awk" - "$scratch/rows.csv" <"$csv" >"$scratch/merged.csv"
    cp -- "$scratch/merged.csv" "$csv"
    : >"$scratch/rows.csv"
}

report_old_rows() {
    local old
    old=$(tail -n +2 -- "$csv" | grep -vxFf "$scratch/measured.csv" | cut -d , -f 1 | sort | uniq -c |
        awk '{ printf "%s%s (%d)", (NR > 1 ? ", " : ""), $2, $1 }') || true
    [[ -z $old ]] || say "rows kept from earlier runs: $old"
}

usage="usage: scripts/measure.sh [--build FOLDER] [--csv FILE] [PART...]; the parts are ${all_parts[*]}"
build=$root/build-test
csv=$root/docs/performance.csv
parts=()
while (($#)); do
    if [[ $1 == --help ]]; then
        echo "$usage"
        exit 0
    elif [[ $1 == --build && $# -gt 1 ]]; then
        build=$(readlink -m -- "$2")
        shift
    elif [[ $1 == --csv && $# -gt 1 ]]; then
        csv=$2
        shift
    elif [[ $1 != *" "* && " ${all_parts[*]} " == *" $1 "* ]]; then
        parts+=("$1")
    else
        die "cannot use '$1'; $usage"
    fi
    shift
done
((${#parts[@]})) || parts=("${all_parts[@]}")

[[ -d $build ]] || die "there is no $build; scripts/test.sh builds it"
device=${CUDA_VISIBLE_DEVICES:-0}
gpu=$(nvidia-smi --query-gpu=name --format=csv,noheader -i "${device%%,*}" 2>/dev/null) ||
    die "nvidia-smi shows no GPU, so there is nothing to measure"
[[ -s $csv ]] || head -n 1 "$root/docs/performance.csv" >"$csv" || die "cannot write $csv"
# The build may have been copied from another machine.
libraries=$build/lib:$build/lib/lapack:$build/lib/cusolver:$build/lib/scalapack
export LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

scratch=$(mktemp -d)
running=
trap '[[ -z $running ]] || kill "$running"; rm -rf -- "$scratch"' EXIT
touch "$scratch/rows.csv" "$scratch/measured.csv"

failed=()
for part in "${parts[@]}"; do
    begun=$SECONDS
    problems=()
    measure "$part"
    verdict=
    if ((${#problems[@]})); then
        failed+=("$part")
        verdict=$(printf '; %s' "${problems[@]}")
    fi
    say "$part: $((SECONDS - begun)) s${verdict:+, FAILED$verdict}"
done
report_old_rows
say "$SECONDS s in all${failed[*]:+; FAILED: ${failed[*]}}"
((${#failed[@]} == 0))
