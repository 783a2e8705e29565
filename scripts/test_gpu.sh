#!/usr/bin/env bash
# Checks a change on a GPU: the tests that use one, then the suite under compute-sanitizer.
# Usage: scripts/test_gpu.sh [--all] [--no-build]
#   --all       also what repeats other tests in another compiler, type, profile or kind of array
#   --no-build  use build-test/ as it is, for example after building on a login node
set -euo pipefail
scripts=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
# shellcheck source=scripts/common.sh
source "$scripts/common.sh"
# shellcheck source=scripts/gpu.sh
source "$scripts/gpu.sh"

# Processes take turns on a GPU, so more cores do not shorten tests that make many small calls.
# Without --all, these are left out.
repeats=('^suite\.(vendor|auto)' '^fortran\.(flang|ifx|integer_8)'
    '^python\.(numpy|torch-cpu|jax-cpu|cupy)' 'xlintst[scz]' 'testers-[scd]' '^guest_plugin_gpulu_cuda')
# racecheck is slow, and finds hazards only within a kernel. Without --all it takes one real and one
# complex type, and the topics that are about kernels. The tests that it excludes take over a
# minute each, and others reach the same kernels.
race_topics=(getrf getrs getri batch tuned on-chip middle device short-panel tiles unswapped unpivoted
    unequal determinant results batched-calls layouts mask band refine gesvx)

ctest_options=(-L gpu -E "$(IFS='|' && echo "${repeats[*]}")")
race_options=(--exclude 'getrf/tall/*' --exclude unswapped/clusters/d)
for topic in "${race_topics[@]}"; do
    race_options+=(--filter "$topic/*/[dc]")
done
profiles=()
builds=true
for argument; do
    case $argument in
    --all) ctest_options=(-L gpu) race_options=() profiles=(sm80 sm86 sm100 sm120) ;;
    --no-build) builds=false ;;
    *) die "cannot use '$argument'; usage: scripts/test_gpu.sh [--all] [--no-build]" ;;
    esac
done

build=$root/build-test
[[ -n $(usable_capabilities) ]] || die "nvidia-smi shows no GPU that gpulu can use"
nvcc=$(find_nvcc) && PATH=$PATH:$(dirname -- "$nvcc")
has_command compute-sanitizer || die "compute-sanitizer, of the CUDA toolkit, is not on PATH"
export GPULU_REQUIRE_GPU=1

# sanitize TOOL SHARDS [SUITE_OPTION...]: runs the shards side by side, each with a log.
sanitize() {
    local tool=$1 shards=$2 shard log status=0 pids=()
    for shard in $(seq "$shards"); do
        OPENBLAS_NUM_THREADS=1 compute-sanitizer --tool "$tool" --error-exitcode 1 \
            "$build/tests/suite/gpulu_suite" --path native --level reduced "${@:3}" \
            --shard "$shard/$shards" >"$build/$tool.$shard.log" 2>&1 &
        pids+=($!)
    done
    for shard in $(seq "$shards"); do
        log=$build/$tool.$shard.log
        if wait "${pids[shard - 1]}"; then
            echo "$tool $shard/$shards: $(grep ' passed, ' "$log")"
        else
            status=1
            echo "$tool $shard/$shards FAILED; $log has it all:"
            grep -m 30 -E '^(=====|FAIL)' "$log" || true
        fi
    done
    return "$status"
}

# under_profile NAME: the suite on gpulu's own kernels, if this GPU can hold the profile.
under_profile() {
    if GPULU_PROFILE=$1 "$build/tests/has_gpu"; then
        GPULU_PROFILE=$1 run_ctest "$build" -R '^suite\.native\.'
    else
        say "skipped the profile $1"
    fi
}

failed=()
# step NAME COMMAND...
step() {
    local begun=$SECONDS
    "${@:2}" || failed+=("$1")
    say "$1: $((SECONDS - begun)) s"
}

if $builds; then
    "$scripts/test.sh" --show-only --quiet
fi
jobs=$(test_job_count)
step tests run_ctest "$build" "${ctest_options[@]}"
for profile in "${profiles[@]}"; do
    step "$profile" under_profile "$profile"
done
step memcheck sanitize memcheck $((jobs < 4 ? jobs : 4))
# racecheck reports hazards inside cuBLAS's emulated product, and loses track of launches that
# several threads make at once.
step racecheck sanitize racecheck "$jobs" "${race_options[@]}" --exclude 'fast-math/emulation/*' \
    --exclude 'process/*'
say "$SECONDS s in all${failed[*]:+; FAILED: ${failed[*]}}"
((${#failed[@]} == 0))
