#!/usr/bin/env bash
# Checks what the log says of indirect.c's getrf, with --as-needed as the linker's default.
# Usage: indirect.sh served PROGRAM     gpulu serves it, on the GPU if GPULU_REQUIRE_GPU=1
#        indirect.sh no_gpu PROGRAM     with no GPU the host does, and the log says why
#        indirect.sh weak_fp64 PROGRAM HAS_GPU
#                                       a GPU with weak FP64 gets only larger calls
#        indirect.sh documented DROP_IN COMPILER [FLAG...]
#                                       gpulu serves it when linked as docs/lapack.md says
set -euo pipefail
here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
mode=$1 program=$2
work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT

expect_log() {
    grep -E -- "$1" "$work/log" && return
    echo "the log has no line like '$1':"
    cat -- "$work/log"
    exit 1
}

if [[ $mode == documented ]]; then
    ln -s -- "$(dirname -- "$2")" "$work/lib"
    read -ra flags < <(sed -n 's/^gfortran main.f90 //p' "$here/../../docs/lapack.md")
    program=$work/program
    "${@:3}" -Wl,--as-needed -o "$program" "$here/indirect.c" "${flags[@]//\$PREFIX/"$work"}"
fi

export GPULU_LOG=1
if [[ $mode == no_gpu ]]; then
    GPULU_BACKEND='' GPULU_LAPACK_MIN_N='' CUDA_VISIBLE_DEVICES='' "$program" 2>"$work/log"
    expect_log '^gpulu: dgetrf_ 1000x1000 path=host-lapack \(no GPU: .*(CUDA|driver|device|GPU).*\)$'
    expect_log '^gpulu: dgetrs_ 1000x1000 path=host-lapack \(size rule\)$'
elif [[ $mode == weak_fp64 ]]; then
    "$3"
    export GPULU_PROFILE=sm75 GPULU_LAPACK_MIN_N=
    { "$program" 767 && "$program" 768; } 2>"$work/log"
    expect_log '^gpulu: dgetrf_ 767x767 path=host-lapack \(size rule for weak FP64\)$'
    expect_log '^gpulu: gpulu_dgetrf d 768x768x1 .* profile=sm75 path=native '
else
    GPULU_LAPACK_MIN_N=1000 "$program" 2>"$work/log"
    expect_log '^gpulu: gpulu_dgetrf .* GPULU_OK( \(no GPU: .+\))?$'
    [[ ${GPULU_REQUIRE_GPU:-} != 1 ]] || expect_log '^gpulu: gpulu_dgetrf .* path=native '
fi
