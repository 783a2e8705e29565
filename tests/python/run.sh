#!/usr/bin/env bash
# Runs pytest with $GPULU_PYTHON, or else the Python of scripts/python.sh, or else python3.
# Usage: run.sh PRELOAD [PYTEST_ARGUMENT...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/../../scripts/common.sh"
PATH=$root/build-python/bin:$PATH
python=${GPULU_PYTHON:-python3}

# The default Python has no CuPy. One that is named must have every array library, if a GPU is required.
options=(-q)
[[ -n ${GPULU_PYTHON:-} ]] || options+=(--skip-if-not-installed)

if ! "$python" -c 'import sys, numpy, pytest, scipy; assert sys.version_info >= (3, 11)'; then
    reason="$python is not 3.11 or later with NumPy, SciPy and pytest; run scripts/python.sh"
    [[ ${GPULU_REQUIRE_GPU:-} != 1 ]] || die "GPULU_REQUIRE_GPU=1, but $reason"
    echo "skipped: $reason"
    exit 77
fi
LD_PRELOAD=$1 exec "$python" -m pytest "${options[@]}" "${@:2}"
