#!/usr/bin/env bash
# Installs Python, NumPy, SciPy, PyTorch and JAX for the CPU, and the Python tools, from conda-forge
# in build-python/ (1.7 GB), where the tests and scripts/lint.sh find them. Where it cannot, it says
# why, and takes Debian's NumPy, SciPy and pytest.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")/common.sh"

prefix=$root/build-python
if [[ -x $prefix/bin/pytest && -d $prefix/lib/python3.12/site-packages/jax ]]; then
    exit 0
elif ! has_command micromamba; then
    say "micromamba is needed to fetch the Python tools, and is not on PATH: using those at hand"
    wish_for_packages "the Python tests will be skipped" python3-scipy python3-pytest
else
    say "fetching the Python tools into $prefix"
    # A newer linter may have new complaints, so those two are pinned.
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
        python=3.12 numpy scipy pytest pip scikit-build-core ruff=0.16 mypy=1.20 \
        'pytorch=*=cpu_generic*' 'jaxlib=*=cpu*' jax ||
        die "could not install the Python tools"
fi
