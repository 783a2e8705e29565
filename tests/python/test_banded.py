"""solve_banded, against SciPy."""

import tracemalloc

import numpy as np
import pytest
import scipy.linalg

import gpulu
from gpulu import _session
from problems import (
    FLOATS,
    LAYOUTS,
    TYPES,
    assert_close,
    broadcastable,
    lay_out,
    pick,
    random_order,
    random_sides,
    random_stack,
    scatter,
    values,
)


def in_matrix(kl, ku, n):
    """Which entries of ab are elements of the matrix."""
    rows = np.arange(-ku, kl + 1)[:, None] + np.arange(n)
    return (rows >= 0) & (rows < n)


def band(rng, stack, kl, ku, n, dtype="float64", pivots=True):
    """Well-conditioned bands. If they are to need pivots, pairs of rows have changed places."""
    ab = values(rng, (*stack, kl + ku + 1, n), dtype)
    large = 120 if dtype.startswith("int") else 3 * np.sqrt(kl + ku + 1)
    paired = n - n % 2 if pivots and min(kl, ku) > 0 else 0
    ab[..., ku, paired:] = large
    if paired:
        ab[..., ku + 1, 0:paired:2] = ab[..., ku - 1, 1:paired:2] = large
    return ab


def scipy_solve(kl, ku, ab, b):
    """Member by member, in double precision, with the broadcasting and the type of gpulu.solve."""
    if b.ndim == 1:
        return scipy_solve(kl, ku, ab, b[:, None])[..., 0]
    dtype = np.result_type(*(x.dtype if x.dtype.kind in "fc" else float for x in (ab, b)))
    stack = np.broadcast_shapes(ab.shape[:-2], b.shape[:-2])
    ab, b = (np.broadcast_to(x.astype(complex), (*stack, *x.shape[-2:])) for x in (ab, b))
    x = np.empty(b.shape, complex)
    for k in np.ndindex(stack) if x.size else []:
        if x.shape[-2] == 1:  # some releases of SciPy look in the wrong row
            x[k] = b[k] / ab[k][ku, 0]
        else:
            x[k] = scipy.linalg.solve_banded((kl, ku), ab[k], b[k])
    return (x if dtype.kind == "c" else x.real).astype(dtype)


@pytest.mark.parametrize("seed", range(100))
def test_any_shapes_types_and_layouts(arrays, backend, seed):
    rng = np.random.default_rng(seed)
    kl, ku = (pick(rng, [0, 1, 1, 2, 3, 9]) for _ in range(2))
    n, stack = random_order(rng), random_stack(rng)
    ab = band(rng, broadcastable(rng, stack), kl, ku, n, pick(rng, TYPES))
    b = random_sides(rng, broadcastable(rng, stack), n, pick(rng, TYPES))
    given = scatter(rng, arrays, ab), scatter(rng, arrays, b)
    assert_close(arrays.get(gpulu.solve_banded((kl, ku), *given)), scipy_solve(kl, ku, ab, b))
    assert np.array_equal(arrays.get(given[0]), ab)
    assert np.array_equal(arrays.get(given[1]), b)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("stack", "kl", "ku", "n"), [((300,), 1, 1, 64), ((3,), 12, 7, 500), ((), 150, 130, 700)]
)
def test_many_long_and_wide_bands(arrays, backend, rng, dtype, stack, kl, ku, n):
    ab, b = band(rng, stack, kl, ku, n, dtype), values(rng, (*stack, n, 3), dtype)
    x = gpulu.solve_banded((kl, ku), arrays.put(ab), arrays.put(b))
    assert_close(arrays.get(x), scipy_solve(kl, ku, ab, b))


@pytest.mark.parametrize("check_finite", [True, False])
@pytest.mark.parametrize("junk", [np.nan, np.inf])
@pytest.mark.parametrize(("kl", "ku", "n"), [(1, 1, 6), (3, 0, 9), (0, 2, 9), (5, 7, 3), (2, 2, 1)])
def test_corners_may_hold_anything(arrays, backend, rng, kl, ku, n, junk, check_finite):
    ab, b = band(rng, (2,), kl, ku, n), values(rng, (n,))
    given = arrays.put(np.where(in_matrix(kl, ku, n), ab, junk))
    x = gpulu.solve_banded((kl, ku), given, arrays.put(b), check_finite=check_finite)
    assert_close(arrays.get(x), scipy_solve(kl, ku, ab, b))


def test_every_element_of_the_matrix_is_checked(arrays, rng):
    ab, b = band(rng, (2,), 2, 3, 5), values(rng, (5,))
    for row, column in np.argwhere(in_matrix(2, 3, 5)):
        spoiled = ab.copy()
        spoiled[1, row, column] = pick(rng, [np.nan, np.inf])
        with pytest.raises(ValueError, match=r"^ab must not contain infs or NaNs"):
            gpulu.solve_banded((2, 3), arrays.put(spoiled), arrays.put(b))
    b[4] = np.inf
    with pytest.raises(ValueError, match=r"^b must not contain infs or NaNs"):
        gpulu.solve_banded((2, 3), arrays.put(ab), arrays.put(b))


def test_unchecked_member_that_is_not_finite_gives_nan(arrays, backend, rng):
    ab, b = band(rng, (3,), 1, 2, 8), values(rng, (2, 1, 8, 2))
    expected = scipy_solve(1, 2, ab, b)
    ab[1, 0, 7] = np.inf
    x = arrays.get(gpulu.solve_banded((1, 2), arrays.put(ab), arrays.put(b), check_finite=False))
    assert np.isnan(x[:, 1]).all()
    assert_close(x[:, ::2], expected[:, ::2])


def test_singular_member_is_named(arrays, backend, rng):
    ab, b = band(rng, (2, 3), 2, 1, 7), arrays.put(values(rng, (7,)))
    ab[1, 2, :, 4] = 0
    with pytest.raises(gpulu.LinAlgError, match=r"^Singular matrix: ab\[1, 2\] has a pivot of"):
        gpulu.solve_banded((2, 1), arrays.put(ab), b)
    with pytest.raises(gpulu.LinAlgError, match=r"^Singular matrix: ab has a pivot of"):
        gpulu.solve_banded((2, 1), arrays.put(ab[1, 2]), b)


def test_without_pivoting(arrays, backend, rng):
    ab, b = band(rng, (4,), 2, 3, 40, pivots=False), values(rng, (4, 40, 2))
    x = gpulu.solve_banded((2, 3), arrays.put(ab), arrays.put(b), pivoting=False)
    assert_close(arrays.get(x), scipy_solve(2, 3, ab, b))

    exchange, b = arrays.put([[[0.0, 1], [0, 0], [1, 0]]]), arrays.put([3.0, 4])
    with (
        gpulu.options(pivoting=False),
        pytest.raises(gpulu.LinAlgError, match=r"^ab\[0\] has a pivot .* pivoting is off"),
    ):
        gpulu.solve_banded((1, 1), exchange, b)
    assert_close(arrays.get(gpulu.solve_banded((1, 1), exchange, b)), [[4.0, 3]])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kl", [0, 2])
def test_overwriting(arrays, backend, rng, kl, layout):
    ab, b = band(rng, (3,), kl, 1, 10), values(rng, (3, 10, 2))
    given_ab, given_b = lay_out(arrays, ab, layout), lay_out(arrays, b, layout)
    x = gpulu.solve_banded((kl, 1), given_ab, given_b, True, True)
    assert_close(arrays.get(x), scipy_solve(kl, 1, ab, b))
    assert np.array_equal(arrays.get(given_ab), ab)
    assert np.array_equal(arrays.get(given_b), arrays.get(x) if layout == "Fortran" else b)


@pytest.mark.parametrize(
    ("ab", "b", "x"),
    [
        ((4, 0), (0,), (0,)),
        ((2, 4, 0), (0, 3), (2, 0, 3)),
        ((0, 4, 5), (5,), (0, 5)),
        ((4, 5), (5, 0), (5, 0)),
        ((4, 5), (0, 5, 2), (0, 5, 2)),
    ],
)
def test_empty_arrays(arrays, backend, ab, b, x):
    result = gpulu.solve_banded((1, 2), *(arrays.put(np.ones(s, "float32")) for s in (ab, b)))
    assert_close(arrays.get(result), np.empty(x, "float32"))


def test_lists_of_numbers_and_numpy_integers():
    ab = [[0, 1, 1], [2, 2, 2], [1, 1, 0]]
    for bandwidths in ([1, 1], np.array([1, 1]), (np.uint8(1), np.int64(1))):
        assert_close(gpulu.solve_banded(bandwidths, ab, [4, 8, 8]), [1.0, 2, 3])


@pytest.mark.parametrize(
    ("bandwidths", "ab", "b", "error", "message"),
    [
        ((-1, 3), (3, 5), (5,), ValueError, r"\(-1, 3\) has a negative bandwidth"),
        ((3, -1), (3, 5), (5,), ValueError, r"\(3, -1\) has a negative bandwidth"),
        ((1.0, 1), (3, 5), (5,), TypeError, r"\(1.0, 1\) is not a pair of integers"),
        ((1, 1, 1), (3, 5), (5,), TypeError, "is not a pair of integers"),
        (1, (3, 5), (5,), TypeError, "= 1 is not a pair of integers"),
        ((1, 1), (4, 5), (5,), ValueError, r"ab has shape \(4, 5\).* kl \+ ku \+ 1 = 3 rows"),
        ((2**64, 2), (3, 5), (5,), ValueError, r"it needs kl \+ ku \+ 1"),
        ((0, 0), (5,), (5,), gpulu.LinAlgError, "needs at least two dimensions"),
        ((1, 1), (3, 5), (3,), ValueError, r"b has shape \(3,\).* it needs 5 rows"),
        ((1, 1), (3, 5), (), ValueError, "it needs 5 rows"),
        ((1, 1), (2, 3, 5), (2, 5), ValueError, r"write b\[..., None\]"),
        ((1, 1), (2, 3, 5), (4, 5, 1), ValueError, "their stacks do not broadcast"),
    ],
)
def test_bad_bandwidths_and_shapes(arrays, bandwidths, ab, b, error, message):
    with pytest.raises(error, match=message):
        gpulu.solve_banded(bandwidths, arrays.put(np.ones(ab)), arrays.put(np.ones(b)))


def test_bad_lists_types_and_options(arrays):
    ab, b = arrays.put(np.ones((3, 4))), arrays.put(np.ones(4))
    with pytest.raises(ValueError, match="in one array, but ab is a list"):
        gpulu.solve_banded((1, 1), [ab, ab], [b, b])
    with pytest.raises(TypeError, match="b is a list of arrays"):
        gpulu.solve_banded((1, 1), ab, [b, b])
    with pytest.raises(TypeError, match="ab has type float16"):
        gpulu.solve_banded((1, 1), arrays.put(np.ones((3, 4), "float16")), b)
    with pytest.raises(TypeError, match="'refine' is not an option"):
        gpulu.solve_banded((1, 1), ab, b, refine=True)


def test_long_band_is_short_work(arrays, backend, rng, monkeypatch):
    """As a dense matrix it would take 320 GB, and be worth the progress reports for Ctrl-C."""
    n = 200_000
    ab, b = band(rng, (), 1, 1, n), values(rng, (n,))
    given = arrays.put(ab), arrays.put(b)
    monkeypatch.setattr(_session, "callback", lambda *_: pytest.fail("it asked for progress"))
    tracemalloc.start()
    try:
        x = gpulu.solve_banded((1, 1), *given, memory_limit=64 << 20)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 3 * ab.nbytes
    assert_close(arrays.get(x), scipy_solve(1, 1, ab, b))


def test_progress_and_cancelling(arrays, backend, rng):
    given = arrays.put(band(rng, (5,), 3, 3, 100)), arrays.put(values(rng, (100,)))
    fractions = []
    gpulu.solve_banded((3, 3), *given, progress=fractions.append)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert fractions == sorted(fractions)
    with pytest.raises(ZeroDivisionError):
        gpulu.solve_banded((3, 3), *given, progress=lambda _: 1 / 0)


@pytest.mark.only("jax-cpu", "jax-cuda")
def test_jax_cannot_trace_it(arrays):
    ab, b = arrays.put([[2.0, 4]]), arrays.put([2.0, 8])
    with pytest.raises(TypeError, match="can be differentiated or traced"):
        arrays.jax.grad(lambda x: gpulu.solve_banded((0, 0), x, b).sum())(ab)
    if not arrays.on_gpu:
        assert_close(gpulu.solve_banded((0, 0), ab, b), [1.0, 2])
