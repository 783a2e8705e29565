"""gesvx and solve_refined: their solutions, and what their reports say of them."""

import warnings

import numpy as np
import pytest

import gpulu
from problems import (
    FLOATS,
    SINGULAR,
    TYPES,
    assert_close,
    broadcastable,
    numpy_solve,
    pick,
    random_order,
    random_sides,
    random_stack,
    regular,
    scatter,
    values,
)

EPS = 2.0**-53
NEARLY_SINGULAR = np.array([[1, 1], [1, 1 + 2 * EPS]])
both_calls = pytest.mark.parametrize("call", [gpulu.gesvx, gpulu.solve_refined])


def run(arrays, call, a, b, **options):
    """The call's named tuple, from NumPy's arrays and back."""
    result = call(arrays.put(a), arrays.put(b), **options)
    return result._make(map(arrays.get, result))


@both_calls
@pytest.mark.parametrize("seed", range(40))
def test_any_shapes_types_and_layouts(arrays, backend, call, seed):
    rng = np.random.default_rng(seed)
    stack, n = random_stack(rng), random_order(rng)
    a = regular(rng, broadcastable(rng, stack), n, pick(rng, TYPES))
    b = random_sides(rng, broadcastable(rng, stack), n, pick(rng, TYPES))
    given_a, given_b = scatter(rng, arrays, a), scatter(rng, arrays, b)
    result = call(given_a, given_b)
    assert_close(arrays.get(result.x), numpy_solve(a, b))
    for name, report in zip(result._fields[1:], map(arrays.get, result[1:]), strict=True):
        assert report.shape == a.shape[:-2]
        assert report.dtype == ("int32" if name == "iterations" else "float64")
    assert (arrays.get(result.backward_error) < 30 * np.finfo(arrays.get(result.x).dtype).eps).all()
    assert np.array_equal(arrays.get(given_a), a)
    assert np.array_equal(arrays.get(given_b), b)


@pytest.mark.parametrize("dtype", FLOATS)
def test_rows_in_mixed_units_have_a_small_bound_that_holds(arrays, backend, rng, dtype):
    # Small integers times powers of two, so that b is exact.
    units = 2.0 ** rng.integers(-40, 41, (3, 30, 1))
    a = (units * np.round(4 * regular(rng, (3,), 30, dtype))).astype(dtype)
    exact = np.round(9 * values(rng, (3, 30, 2), dtype))
    x, rcond, bound, backward_error = run(arrays, gpulu.gesvx, a, a @ exact)
    error = (abs(x - exact).max(-2) / abs(x).max(-2)).max(-1)
    eps = np.finfo(dtype).eps
    assert (arrays.get(gpulu.LU(arrays.put(a)).rcond()) < 1e-18).all()
    assert ((rcond > 1e-3) & (rcond < 1)).all()
    assert ((error <= bound) & (eps < bound) & (bound < 1000 * eps)).all()
    assert (backward_error < 4 * eps).all()


def test_each_member_has_its_own_reports(arrays, backend):
    gaps = 2.0 ** -np.array([[4, 14], [24, 40]])
    a = np.ones((2, 2, 2, 2))
    a[..., 1, 1] -= gaps
    b = a.sum(-1, keepdims=True)
    result = run(arrays, gpulu.gesvx, a, b)
    np.testing.assert_allclose(result.rcond, gaps / 4, rtol=0.7)
    np.testing.assert_allclose(result.forward_error, 24 * EPS / gaps, rtol=0.7)
    # A GPU would factor members of order 2 in double precision at once.
    padded = np.tile(np.eye(130), (2, 2, 1, 1))
    padded[..., :2, :2] = a
    iterations = run(arrays, gpulu.solve_refined, padded, padded.sum(-1, keepdims=True)).iterations
    assert iterations[0, 0] >= 0 > iterations[1, 1]


@pytest.mark.parametrize("n", [60, 240])
def test_wilkinsons_matrix_is_solved_or_has_a_large_bound(arrays, backend, rng, n):
    a = np.eye(n) - np.tri(n, k=-1)
    a[:, -1] = 1
    exact = rng.integers(1, 1000, n)
    with warnings.catch_warnings(record=True, action="always") as caught:
        x, _, bound, _ = run(arrays, gpulu.gesvx, a, a @ exact)
    assert abs(x - exact).max() <= bound * abs(x).max()
    assert bound < 1e-9 or [warning.category for warning in caught] == [gpulu.LinAlgWarning]


def test_solve_refined_reports_on_the_solution_of_refine(arrays, backend, rng):
    a, b = regular(rng, (), 200), values(rng, (200,))
    x, backward_error, iterations = run(arrays, gpulu.solve_refined, a, b)
    assert np.array_equal(x, arrays.get(gpulu.solve(arrays.put(a), arrays.put(b), refine=True)))
    assert 0 < backward_error <= 200**0.5 * EPS
    assert 0 < iterations < 10


def test_inaccurate_member_is_named_in_one_warning(arrays):
    a = np.array([2 * np.eye(2), NEARLY_SINGULAR, NEARLY_SINGULAR])
    with pytest.warns(gpulu.LinAlgWarning, match=r"^a\[1\] has an rcond of .*; 1 more") as caught:
        result = run(arrays, gpulu.gesvx, a, np.ones(2))
    assert [warning.filename for warning in caught] == [__file__]
    np.testing.assert_array_equal(result.x, [[0.5, 0.5], [1, 0], [1, 0]])
    assert result.rcond[0] == pytest.approx(1)
    assert 0 < result.rcond[1] < EPS


def test_gesvx_reports_a_singular_member_and_solves_the_others(arrays, backend):
    a = np.array([[2 * np.eye(2), SINGULAR], [np.full((2, 2), np.nan), 4 * np.eye(2)]])
    with pytest.warns(gpulu.LinAlgWarning, match=r"^a\[0, 1\] is singular .*; 1 more"):
        x, rcond, bound, backward_error = run(arrays, gpulu.gesvx, a, np.ones(2))
    np.testing.assert_array_equal(x[..., 1], [[0.5, np.nan], [np.nan, 0.25]])
    np.testing.assert_allclose(rcond, [[1, 0], [np.nan, 1]])
    np.testing.assert_allclose(bound, [[0, np.nan], [np.nan, 0]], atol=1e-14)
    np.testing.assert_array_equal(backward_error, [[0, np.nan], [np.nan, 0]])


def test_solve_refined_raises_for_a_singular_member(arrays):
    a = np.array([[np.full((2, 2), np.nan), np.eye(2)], [SINGULAR, SINGULAR]])
    with pytest.raises(gpulu.LinAlgError, match=r"^Singular matrix: a\[1, 0\] .* 1 more$"):
        run(arrays, gpulu.solve_refined, a, np.ones(2))


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("spoils_a", [True, False])
def test_member_that_is_not_finite_spoils_no_other(arrays, rng, bad, spoils_a):
    a, b = regular(rng, (2,), 3), values(rng, (2, 3, 1))
    (a if spoils_a else b)[1, 2, 0] = bad
    cause = "holds NaN or infinity" if spoils_a else "has a right-hand side or a solution that"
    with pytest.warns(gpulu.LinAlgWarning, match=rf"^a\[1\] {cause}"):
        bounded = run(arrays, gpulu.gesvx, a, b)
    assert np.isnan(bounded.rcond).tolist() == [False, spoils_a]
    assert np.isnan(bounded.forward_error).tolist() == [False, True]
    for result in (bounded, run(arrays, gpulu.solve_refined, a, b)):
        assert_close(result.x[0], numpy_solve(a[0], b[0]))
        assert not np.isfinite(result.x[1]).any()
        assert np.isnan(result.backward_error).tolist() == [False, True]


def test_no_right_sides_still_give_rcond(arrays):
    x, rcond, bound, backward_error = run(arrays, gpulu.gesvx, 2 * np.eye(3), np.ones((3, 0)))
    assert (x.shape, rcond, bound, backward_error) == ((3, 0), pytest.approx(1), 0, 0)
    with pytest.warns(gpulu.LinAlgWarning, match=r"^a is singular to working precision$"):
        run(arrays, gpulu.gesvx, SINGULAR, np.ones((2, 0)))


@both_calls
def test_pivots_even_where_pivoting_is_off(call):
    with gpulu.options(pivoting=False):
        assert call([[0, 1], [1, 0]], [1, 2]).x.tolist() == [2, 1]


@both_calls
def test_bad_arguments(call):
    a, b = np.eye(2), np.ones(2)
    with pytest.raises(ValueError, match=f"^{call.__name__} needs matrices of one order"):
        call([a], [b])
    with pytest.raises(gpulu.LinAlgError, match="not square"):
        call(a[:1], b)
    with pytest.raises(ValueError, match="it needs 2 rows"):
        call(a, np.ones(3))
    with pytest.raises(TypeError, match="float16"):
        call(a, b.astype("float16"))
    with pytest.raises(TypeError, match="'refine' is not an option"):
        call(a, b, refine=True)
    with pytest.raises(MemoryError, match=r"needs \d+ bytes"):
        call(np.eye(300), np.ones(300), memory_limit=100_000)


def test_refused_refinement_leaves_a_b_that_it_could_overwrite():
    b = np.ones(300)
    with pytest.raises(MemoryError):
        gpulu.solve(np.eye(300), b, refine=True, overwrite_b=True, memory_limit=100_000)
    assert (b == 1).all()
