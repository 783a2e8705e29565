"""Each call of the library is repeated after the array libraries have emptied their caches.

The shortage is injected here. test_device.py has a real one.
"""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

import gpulu
from gpulu import _library
from problems import assert_close, regular

CAN_FAIL = set(_library._PARAMETERS) - {"context_destroy", "matrix_destroy", "set_progress"}


@pytest.fixture
def releases(monkeypatch):
    """Stands in for PyTorch, and has an entry for each time that its cache was emptied."""
    made = []
    cuda = SimpleNamespace(empty_cache=lambda: made.append("released"))
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(Tensor=(), cuda=cuda))
    return made


# test_device.py covers the two calls that are made only for a GPU.
@pytest.mark.parametrize("name", sorted(CAN_FAIL - {"context_create", "python_enqueue"}))
def test_call_is_repeated_after_a_release(rng, monkeypatch, releases, name):
    function = getattr(_library.lib, f"gpulu_{name}")

    def starved(*arguments):
        return function(*arguments) if releases else _library.OUT_OF_MEMORY

    monkeypatch.setattr(_library.lib, f"gpulu_{name}", starved)
    gpulu.release_memory()
    a = regular(rng, (), 200, "float32") / np.float32(3 * np.sqrt(200))
    inverse, identity, lu = np.linalg.inv(a), np.eye(200, dtype="float32"), gpulu.LU(a)
    for x in (
        gpulu.inv(a, progress=lambda _: None),
        gpulu.solve([a], [identity])[0],
        gpulu.inv([a])[0],
        gpulu.solve(a, identity, refine=True),
        gpulu.gesvx(a, identity).x,
        gpulu.lu_solve(gpulu.lu_factor(a), identity),
        lu.inv(),
        lu.solve(np.eye(200) + 1e-300),
    ):
        assert_close(x, inverse)
    assert_close(lu.det(), lu.slogdet().sign * np.exp(lu.slogdet().logabsdet))
    assert lu.rcond() > 0
    assert_close(gpulu.solve_banded((0, 1), [[0, 1], [2, 4]], [4, 8]), [1.0, 2.0])
    assert np.isnan(gpulu.inv([np.full((1, 1), np.nan)])[0])
    assert releases == ["released"]


def test_lasting_shortage_is_an_error_and_changes_nothing(rng, releases):
    a = regular(rng, (), 300)
    given = a.copy()
    with pytest.raises(MemoryError, match=r"needs \d+ bytes"):
        gpulu.inv(given, overwrite_a=True, memory_limit=1000)
    assert releases == ["released"]
    assert np.array_equal(given, a)
