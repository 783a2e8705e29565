"""The caller's matrix is factored, never its transpose, however it is stored."""

import tracemalloc

import numpy as np
import pytest
import scipy.linalg

import gpulu
from gpulu import _arrays, _run
from problems import FLOATS, LAYOUTS, assert_close, lay_out, regular, values

each_layout = pytest.mark.parametrize("layout", LAYOUTS)


def embedded(block, n):
    a = np.eye(n, dtype=block.dtype)
    a[-len(block) :, -len(block) :] = block
    return a


def groupings(arrays, layout, *operands):
    """The operands alone, stacked and in lists. The last of each is how to get the first result."""
    yield *(lay_out(arrays, x, layout) for x in operands), arrays.get
    for group in (
        lambda x: lay_out(arrays, np.array([x, x]), layout),
        lambda x: [lay_out(arrays, x, layout) for _ in range(2)],
    ):
        yield *map(group, operands), lambda results: arrays.get(results[0])


@each_layout
@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("n", [2, 200])
@pytest.mark.parametrize("overwrite", [False, True])
def test_small_unknown_beside_a_large_one(arrays, layout, dtype, n, overwrite):
    a = embedded(np.array([[1, 1e3], [1, 1e20]], dtype), n)
    b, expected = np.ones((2, n, 1), dtype)
    b[-1], expected[-1] = 2, 1e-20
    for given_a, given_b, first in groupings(arrays, layout, a, b):
        if not isinstance(given_a, list):  # refining bounds the error in norm only
            x = gpulu.solve(given_a, given_b, refine=True)
            np.testing.assert_allclose(first(x), expected, rtol=1e-5)
        x = gpulu.solve(given_a, given_b, overwrite_a=overwrite)
        np.testing.assert_allclose(first(x), expected, rtol=4 * np.finfo(dtype).eps)


@each_layout
@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("last", [100, 1000])
@pytest.mark.parametrize("n", [10, 200])
def test_vandermonde(arrays, rng, layout, last, n):
    """Its columns differ in scale by up to 1e27, which LAPACK's pivoting does not mind."""
    a, b = embedded(np.vander(np.linspace(1, last, 10)), n), values(rng, (n, 1))
    tolerance = 30 * np.finfo(float).eps
    inverse = np.linalg.inv(a)
    for given_a, given_b, first in groupings(arrays, layout, a, b):
        for x in map(first, (gpulu.solve(given_a, given_b), gpulu.LU(given_a).solve(given_b))):
            assert (abs(a @ x - b) <= tolerance * (abs(a) @ abs(x) + abs(b))).all()
        for overwrite in (False, True):
            error = abs(first(gpulu.inv(given_a, overwrite_a=overwrite)) - inverse)
            assert (error.max(axis=1) <= 1e-7 * abs(inverse).max(axis=1)).all()


@each_layout
@pytest.mark.usefixtures("backend")
@pytest.mark.parametrize("n", [2, 200])
def test_zero_pivot_is_met_whatever_the_layout(arrays, layout, n):
    """The multiplier is exactly 1/2. That of the transpose is 1/49, and 49 times it is not 1."""
    singular = embedded(np.array([[2.0, 98.0], [1.0, 49.0]]), n)
    for a, b, _ in groupings(arrays, layout, singular, np.ones((n, 1))):
        with pytest.raises(gpulu.LinAlgError, match="Singular matrix"):
            gpulu.solve(a, b)
        with pytest.raises(gpulu.LinAlgError, match="Singular matrix"):
            gpulu.inv(a)


@pytest.mark.parametrize("stack", [(), (3,)])
@pytest.mark.parametrize("n", [5, 520])
def test_inverse_keeps_the_order_in_memory(arrays, rng, stack, n):
    a = regular(rng, stack, n)
    for layout in LAYOUTS:
        given = lay_out(arrays, a, layout)
        results = [gpulu.inv(given)] if stack else [gpulu.inv(given), *gpulu.inv([given])]
        for x in results:
            assert_close(arrays.get(x), np.linalg.inv(a))
            assert arrays.is_in_c_order(x.swapaxes(-1, -2) if layout == "Fortran" else x)


@pytest.mark.only("numpy", "torch-cpu")
@pytest.mark.parametrize("shape", [(500, 600), (3, 300, 310), (25000, 4, 3)])
@pytest.mark.parametrize("dtype", [*FLOATS, "int64"])
@each_layout
def test_library_transposes_a_large_host_array_once(arrays, rng, monkeypatch, shape, dtype, layout):
    a = values(rng, shape, dtype)
    a[..., range(3), range(3)] = 100
    expected = gpulu.lu_factor(np.array(a.swapaxes(-1, -2), order="C").swapaxes(-1, -2))
    given, calls, transpose = lay_out(arrays, a, layout), [], _arrays.transpose
    monkeypatch.setattr(_arrays, "transpose", lambda *x: calls.append(transpose(*x)))
    for result, same in zip(gpulu.lu_factor(given), expected, strict=True):
        assert np.array_equal(arrays.get(result), same)
    by_columns = layout == "Fortran" or (layout, arrays.package) == ("reversed", "torch")
    assert len(calls) == (0 if by_columns else 1)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("share", [0.5, 10])
@pytest.mark.parametrize("name", ["solve", "inv", "slogdet"])
def test_overwriting_a_host_array_makes_no_copy(rng, backend, order, share, name):
    """Under the lower limit, which only the CPU is given, the matrix streams."""
    a, b = regular(rng, (), 900), values(rng, (900,))
    given, sides = np.array(a, order=order), [b] if name == "solve" else []
    limit = {"memory_limit": int(share * a.nbytes)} if backend == "cpu" else {}
    tracemalloc.start()
    result = getattr(gpulu, name)(given, *sides, overwrite_a=True, **limit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_close(np.asarray(result), getattr(np.linalg, name)(a, *sides))
    assert peak < a.nbytes / 10


@pytest.mark.only("cupy", "torch-cuda")
@pytest.mark.parametrize("n", [7, 100])
def test_huge_device_stack_stays_in_c_order(arrays, rng, monkeypatch, n):
    monkeypatch.setattr(_run, "_HUGE_BYTES", 1)
    a, b = regular(rng, (5,), n), values(rng, (5, n, 2))
    given = arrays.put(a)
    assert_close(arrays.get(gpulu.inv(given)), np.linalg.inv(a))
    assert_close(arrays.get(gpulu.solve(given, arrays.put(b))), np.linalg.solve(a, b))
    x = gpulu.solve(given, arrays.put(b), overwrite_a=True)
    assert_close(arrays.get(x), np.linalg.solve(a, b))
    assert_close(arrays.get(given)[0], scipy.linalg.lu_factor(a[0])[0])
