#!/usr/bin/env bash
# Runs clang-format, clang-tidy, shellcheck, ruff and mypy on the files named, or on all there are.
# Usage: scripts/lint.sh [-p BUILD_DIR] [FILE...]
# BUILD_DIR holds a compile_commands.json; without it, build-lint/ is configured for one.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/common.sh"

build=
if [[ ${1:-} == -p ]]; then
    [[ -f ${2:-}/compile_commands.json ]] ||
        die "'${2:-}' has no compile_commands.json; configure it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
    build=$(readlink -f -- "$2")
    shift 2
fi

files=()
for file; do
    [[ -f $file ]] || die "'$file' is not a file"
    files+=("$(readlink -f -- "$file")")
done
cd -- "$root"
if ((${#files[@]} == 0)); then
    require_packages git
    while IFS= read -r -d '' file; do
        if [[ -f $file ]]; then files+=("$root/$file"); fi
    done < <(git ls-files -z --cached --others --exclude-standard)
    ((${#files[@]})) || die "git lists no files in $root"
fi

formatted=() compiled=() shell=() python=() typed=()
for file in "${files[@]}"; do
    case $file in
    *.c | *.cpp | *.cu) formatted+=("$file") compiled+=("$file") ;;
    *.h | *.hpp | *.cuh | */lib/*.inc) formatted+=("$file") ;;
    *.sh | */.ci/run) shell+=("$file") ;;
    "$root"/tests/*.py) python+=("$file") ;;
    *.py) python+=("$file") typed+=("$file") ;;
    esac
done

# tidy_each FILE... -- CLANG_TIDY_ARGUMENT...; the compiler's own warnings are the build's business.
# The static analyzer gives up on a function after `steps`. With its own limit of 225000 it spends
# ten minutes on the paths through unrolled loops.
tidy_each() {
    local each=() steps=20000
    while [[ $1 != -- ]]; do
        each+=("$1")
        shift
    done
    ((${#each[@]})) || return 0
    printf '%s\0' "${each[@]}" | xargs -0 -I {} -P "$(job_count)" clang-tidy {} --quiet \
        --extra-arg=-Xclang --extra-arg=-analyzer-config --extra-arg=-Xclang \
        "--extra-arg=max-nodes=$steps" --extra-arg=-w --extra-arg=-fno-caret-diagnostics "--extra-arg=-I$root/include" "${@:2}"
}

# Prints the name of the file, or of a copy whose <<< >>> launches are plain calls.
without_launch_syntax() {
    local copy=$build/lint/${1#"$root/"}
    if grep -q '<<<' -- "$1"; then
        mkdir -p -- "$(dirname -- "$copy")"
        sed 's/<<<.*>>>//' -- "$1" >"$copy"
        printf '%s\n' "$copy"
    else
        printf '%s\n' "$1"
    fi
}

xla_headers() {
    scripts/python.sh >&2
    PATH=$root/build-python/bin:$PATH python3 -c 'import jax; print(jax.ffi.include_dir())'
}

# clang-tidy cannot parse recent CUDA, so it reads kernels as the emulator does: as plain C++.
tidy() {
    local file result=0 c=() cxx=() kernels=() folders=() cuda_includes=()
    mapfile -t cuda_includes < <(grep -m 1 '"command".*/lib/backends/cuda/backend\.c' "$build/compile_commands.json" |
        grep -o -e '-isystem [^ ]*' | tr -d ' ')
    for file; do
        if ((${#cuda_includes[@]} == 0)) &&
            [[ ${file#"$root/"} =~ ^(lib/backends/cuda|bench|tests/emulator)/|\.cu$|/nvrtc\.c$ ]]; then
            say "clang-tidy skips ${file#"$root/"}, which needs a build with CUDA"
        elif [[ $file == *.cu ]]; then
            kernels+=("$(without_launch_syntax "$file")")
            folders+=("-iquote$(dirname -- "$file")")
        elif [[ $file == */xla_layout.cpp ]]; then
            tidy_each "$file" -- -- -std=c++17 "-I$root/lib" "-isystem$(xla_headers)" || result=1
        elif [[ $file == *.cpp ]]; then
            cxx+=("$file")
        else
            c+=("$file")
        fi
    done
    tidy_each "${c[@]}" -- -p "$build" || result=1
    # CMake names no standard where it is the compiler's default, and Clang's default may be older.
    tidy_each "${cxx[@]}" -- -p "$build" --extra-arg-before=-std=gnu++17 || result=1
    tidy_each "${kernels[@]}" -- "--config-file=$root/.clang-tidy" -- -x c++ -std=c++17 \
        "-I$root/lib" "-I$root/lib/backends/cuda" "${folders[@]}" "${cuda_includes[@]}" \
        -include "$root/tests/emulator/intrinsics.h" -include "$root/scripts/lint_cuda.h" || result=1
    return "$result"
}

status=0
if ((${#shell[@]})); then
    require_packages shellcheck
    shellcheck --external-sources "${shell[@]}" || status=1
fi
if ((${#python[@]})); then
    scripts/python.sh
    tools=$root/build-python/bin:$PATH
    PATH=$tools ruff check --quiet "${python[@]}" || status=1
    PATH=$tools ruff format --quiet --diff "${python[@]}" || status=1
    ((${#typed[@]} == 0)) || PATH=$tools mypy --no-error-summary "${typed[@]}" || status=1
fi
if ((${#formatted[@]})); then
    require_packages clang-format
    clang-format --dry-run --Werror "${formatted[@]}" || status=1
fi
if ((${#compiled[@]})); then
    require_packages "${build_packages[@]}" clang-tidy
    if [[ -z $build ]]; then
        build=$root/build-lint
        configure "$build" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >/dev/null || die "CMake could not configure"
    fi
    tidy "${compiled[@]}" || status=1
fi

((status == 0)) || say "lint failed"
exit "$status"
