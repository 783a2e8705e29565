#!/usr/bin/env bash
# Runs the tests in Octave.
# Usage: octave.sh built OCTAVE FOLDER
#            the MEX file of the build tree, which uses the separate complex API
#        octave.sh installed OCTAVE BUILD_DIR CMAKE
#            a moved installation: first as it is, then rebuilt by gpulu_make with the interleaved API
#        octave.sh cuda OCTAVE FOLDER
#            as built, with every call on the GPU, however small; it skips if there is none
# With GPULU_REQUIRE_GPU=1, each fails unless a large solve runs on the GPU.
# OCTAVE_PRELOAD names a sanitizer's runtime, if the build needs one.
set -euo pipefail
here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
mode=$1 program=$2
if [[ ! -x $program ]]; then
    echo "skipped: the build's Octave, $program, is not on this machine"
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT

octave() {
    LD_PRELOAD=${OCTAVE_PRELOAD:-} ASAN_OPTIONS=detect_leaks=0 \
        "$program" --norc --no-history --quiet "$@"
}

die() {
    echo "$1"
    exit 1
}

run_all() {
    octave "$here/run_tests.m" "$1" results.tst det.tst batches.tst decomposition.tst \
        singular.tst inaccurate.tst gesvx.tst pivoting.tst errors.tst memory.tst
    local output
    output=$(octave "$here/lifetime.m" "$1" 2>&1) || die "lifetime.m failed: $output"
    [[ $output == "quitting with objects alive" ]] || die "lifetime.m printed: $output"
}

# evaluate FOLDER CODE. The folder's name never becomes part of the code.
evaluate() {
    FOLDER=$1 octave --eval "addpath(getenv('FOLDER')); $2"
}

# require_gpu FOLDER
require_gpu() {
    [[ ${GPULU_REQUIRE_GPU:-} != 1 ]] || octave "$here/on_gpu.m" "$1" 2000 ||
        die "FAILED: GPULU_REQUIRE_GPU=1, so these tests may not run on the CPU"
}

if [[ $mode == cuda ]]; then
    export GPULU_BACKEND=cuda
    octave "$here/on_gpu.m" "$3" 1
    run_all "$3"
    exit 0
fi

if [[ $mode == built ]]; then
    require_gpu "$3"
    run_all "$3"
    GPULU_LOG=1 evaluate "$3" 'gpulu_inv(randn(4, 4, 500));' 2>"$work/log"
    [[ $(grep -c '^gpulu: gpulu_getr[fi] ' "$work/log") == 2 ]] || die "a batch took more than two calls"
    GPULU_LOG=1 evaluate "$3" 'gpulu_solve(randn(4), randn(4, 1, 500));' 2>"$work/log"
    [[ $(grep '^gpulu: gpulu_getrf ' "$work/log") == 'gpulu: gpulu_getrf d 4x4x1 '* ]] ||
        die "a shared page was factored many times"
    GPULU_BACKEND=cuda CUDA_VISIBLE_DEVICES='' evaluate "$3" \
        "fail('gpulu_inv(1)'); assert(nthargout(2, @lasterr), 'gpulu:unavailable');"
    GPULU_BACKEND='' CUDA_VISIBLE_DEVICES='' evaluate "$3" \
        "assert(regexp(gpulu_option('fallback_reason'), 'CUDA|driver|device|GPU', 'once') > 0);"
    GPULU_BACKEND=cpu evaluate "$3" "assert(isempty(gpulu_option('fallback_reason')));"
    octave "$here/as_matlab.m" "$3"
    exit 0
fi

# Only these folders' rules, so that the test needs no other target to be built.
for part in lib matlab; do
    "$4" -DCMAKE_INSTALL_PREFIX="$work/first" -P "$3/$part/cmake_install.cmake" >/dev/null
done
prefix="$work/it's \$moved & more"
mv -- "$work/first" "$prefix"
folder=$prefix/share/gpulu/matlab
smoke='assert(gpulu_decomposition([2i, 0; 0, 4]) \ [2; 2], [-1i; 0.5]);'
require_gpu "$folder"
evaluate "$folder" "$smoke"
ldd "$folder/gpulu_mex.mex" | grep -F "$prefix" | grep -q libgpulu ||
    die "the MEX file does not use the library of its own installation"

rm -- "$folder/gpulu_mex.mex"
cd -- "$prefix"
octave --path share/gpulu/matlab --eval "fail('gpulu_inv(1)', 'run gpulu_make');
    state = @() {pwd(), path(), lastwarn(), nthargout(2, @system, 'env | sort')};
    before = state(); gpulu_make(); assert(state(), before); $smoke"
if evaluate "$folder" "exit(double(compare_versions(OCTAVE_VERSION(), '7', '<')))"; then
    nm -D "$folder/gpulu_mex.mex" | grep __mx_has_interleaved_complex__ >/dev/null ||
        die "gpulu_make did not use the interleaved API"
fi
cd -- "$work"
mv -- "$prefix" "moved again"
run_all "$work/moved again/share/gpulu/matlab"

cp -r -- "$work/moved again/share/gpulu/matlab" "$work/copy"
PREFIX="$work/moved again" evaluate "$work/copy" \
    "fail('gpulu_make()', 'install gpulu'); gpulu_make(getenv('PREFIX')); $smoke"
