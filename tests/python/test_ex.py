"""solve_ex and inv_ex, which report failed members instead of raising."""

import numpy as np
import pytest

import gpulu
from gpulu import _kinds, _operators, _options, _run
from kinds import KINDS
from problems import (
    FLOATS,
    LAYOUTS,
    SINGULAR,
    assert_close,
    broadcastable,
    lay_out,
    numpy_solve,
    pick,
    random_order,
    random_sides,
    random_stack,
    regular,
    scatter,
    values,
)

every_kind = pytest.mark.only(*KINDS)


@every_kind
def test_results_are_numpys(arrays, rng):
    # JAX compiles for each shape.
    for _ in range(15 if arrays.package == "jax" else 150):
        stack, n, dtype = random_stack(rng), random_order(rng), pick(rng, FLOATS)
        a = regular(rng, broadcastable(rng, stack), n, dtype)
        b = random_sides(rng, broadcastable(rng, stack), n, pick(rng, [dtype, dtype, *FLOATS]))
        given_a, given_b = scatter(rng, arrays, a), scatter(rng, arrays, b)
        solved, inverted = gpulu.solve_ex(given_a, given_b), gpulu.inv_ex(given_a)
        assert_close(arrays.get(solved.result), numpy_solve(a, b))
        assert_close(arrays.get(inverted.inverse), np.linalg.inv(a))
        for info in (solved.info, inverted.info):
            assert arrays.get(info).dtype == np.int32
            assert np.array_equal(arrays.get(info), np.zeros(a.shape[:-2]))
        assert np.array_equal(arrays.get(given_a), a)
        assert np.array_equal(arrays.get(given_b), b)


@every_kind
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
@pytest.mark.parametrize(("n", "columns"), [(2, 1), (20, 3), (50, 20), (130, 1), (450, 2)])
def test_failed_member_is_nan_and_spares_the_others(arrays, rng, backend, dtype, n, columns):
    a, b = regular(rng, (4,), n, dtype), values(rng, (4, n, columns), dtype)
    a[1, :, 1], a[2, -1, 0] = 0, np.inf
    for (result, info), expected in (
        (gpulu.solve_ex(arrays.put(a), arrays.put(b)), np.linalg.solve(a[::3], b[::3])),
        (gpulu.inv_ex(arrays.put(a)), np.linalg.inv(a[::3])),
    ):
        assert arrays.get(info).tolist() == [0, 2, -1, 0]
        assert np.isnan(arrays.get(result)[1:3]).all()
        assert_close(arrays.get(result)[::3], expected)
    for result, info in (
        gpulu.solve_ex(arrays.put(a[1]), arrays.put(b[1])),
        gpulu.inv_ex(arrays.put(a[1])),
    ):
        assert arrays.get(info) == 2
        assert np.isnan(arrays.get(result)).all()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("n", [3, 20, 50])
def test_failed_member_is_nan_where_it_is_overwritten(arrays, rng, layout, n):
    a = regular(rng, (3,), n)
    a[1, :, 1] = 0
    inverse, _ = gpulu.inv_ex(lay_out(arrays, a, layout), overwrite_a=True)
    given = lay_out(arrays, a, layout), lay_out(arrays, a * 0 + np.eye(n), layout)
    solution, _ = gpulu.solve_ex(*given, overwrite_a=True, overwrite_b=True)
    for x in map(arrays.get, (inverse, solution)):
        assert np.isnan(x[1]).all()
        assert_close(x[::2], np.linalg.inv(a[::2]))


@every_kind
def test_info_needs_no_right_hand_side(arrays):
    assert arrays.get(gpulu.solve_ex(arrays.put(SINGULAR), arrays.put(np.ones((2, 0)))).info) == 2


@every_kind
def test_zero_pivot_without_pivoting(arrays):
    swap = arrays.put([[0.0, 1], [1, 0]])
    for result, info in (
        gpulu.inv_ex(swap, pivoting=False),
        gpulu.solve_ex(swap, swap, pivoting=False),
    ):
        assert arrays.get(info) == 1
        assert np.isnan(arrays.get(result)).all()


@every_kind
def test_lists(arrays, rng):
    a = [regular(rng, (), 3), SINGULAR, regular(rng, (), 40)]
    b = [values(rng, (3,)), values(rng, (2, 2)), values(rng, (40, 2))]
    x, info = gpulu.solve_ex([*map(arrays.put, a)], [*map(arrays.put, b)])
    inverses, same_info = gpulu.inv_ex([*map(arrays.put, a)])
    assert arrays.get(info).tolist() == arrays.get(same_info).tolist() == [0, 2, 0]
    assert np.isnan(arrays.get(x[1])).all()
    for k in (0, 2):
        assert_close(arrays.get(x[k]), np.linalg.solve(a[k], b[k]))
        assert_close(arrays.get(inverses[k]), np.linalg.inv(a[k]))


def test_call_that_raises_keeps_b(arrays):
    b = arrays.put([1.0, 2])
    with pytest.raises(gpulu.LinAlgError):
        gpulu.solve(arrays.put(SINGULAR), b, overwrite_b=True)
    assert arrays.get(b).tolist() == [1, 2]


def test_one_array_cannot_be_overwritten_twice(arrays):
    a = arrays.put([[2.0, 1], [0, 3]]).T
    with pytest.raises(ValueError, match="overlaps"):
        gpulu.solve_ex(a, a, overwrite_a=True, overwrite_b=True)
    assert_close(arrays.get(gpulu.solve_ex(a, a, overwrite_b=True).result), np.eye(2))


@pytest.mark.parametrize("pivot", [0, -7, 10**9])
@pytest.mark.parametrize("n", [3, 40, 450])
def test_pivots_out_of_range_reach_no_other_memory(arrays, backend, pivot, n):
    """As JAX passes for a branch that is not taken. Whatever swaps they mean, ones stay ones."""
    lu, b = arrays.put(np.eye(n)), arrays.put(np.ones((n, 2)))
    pivots = arrays.put(np.full(n, pivot, "int32"))
    call = _operators.Call("float64", _options.resolve({}, _options.FactorOptions), {})
    run = _run.Run(_operators.SOLVE_FACTORED, call, _kinds.kind_of(lu))
    assert np.array_equal(arrays.get(run.outputs([lu, b, lu, pivots])[0]), np.ones((n, 2)))
    run = _run.Run(_operators.INV_FACTORED, call, _kinds.kind_of(lu))
    assert np.array_equal(arrays.get(run.outputs([lu, lu, pivots])[0]).sum(0), np.ones(n))
