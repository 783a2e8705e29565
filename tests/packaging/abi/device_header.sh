#!/usr/bin/env bash
# gpulu_device.cuh compiles without a warning for the oldest GPU, and needs nothing linked.
# Usage: device_header.sh nvcc NVCC | nvrtc [NVRTC_COMPILE]
# shellcheck source=tests/packaging/common.sh
source "$(dirname -- "$0")/../common.sh"
program=$packaging/abi/device_header.cu

case $1 in
nvcc)
    # A cubin cannot be made while a symbol is missing.
    compile=("$2" -std=c++17 -arch=sm_75 --Werror=all-warnings -cubin -o "$work/cubin" "$program")
    ;;
nvrtc)
    (($# > 1)) || skip "this CUDA toolkit has no NVRTC"
    compile=("$2" "$(<"$program")" -std=c++17 -arch=sm_75)
    ;;
*) fail "unknown compiler '$1'" ;;
esac
compile+=("-I$source_dir/include")

quietly "${compile[@]}"
expect_none "warning" "$(<"$work/log")"
if "${compile[@]}" -DWARP_ORDER=33 >"$work/log" 2>&1; then
    fail "a warp took order 33"
fi
grep -F "N must be 1 to 32 for a warp" "$work/log" || fail "the error does not name the limit"
