#!/usr/bin/env bash
# Checks that the kernels of a split product have no FP64 instruction, which most GPUs run slowly.
# Usage: no_fp64.sh SOURCE_DIR NVCC [NVCC_OPTION...]
set -euo pipefail
ptx=$(mktemp)
trap 'rm -f -- "$ptx"' EXIT
"${@:2}" -std=c++17 -I"$1/include" -I"$1/lib" -I"$1/lib/backends/cuda" --ptx -o "$ptx" \
    "$1/lib/backends/cuda/blas/split.cu"
grep -q -m 1 '\.f32' "$ptx"
! grep '\.f64' "$ptx"
