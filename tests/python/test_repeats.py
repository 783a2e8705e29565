"""A call on device arrays whose forms have been seen before takes a short cut."""

import numpy as np
import pytest

import gpulu
from gpulu import _run
from problems import (
    FLOATS,
    SINGULAR,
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

pytestmark = pytest.mark.only("cupy", "torch-cuda")


def test_repeated_call_is_right_for_other_values(arrays):
    for seed in range(60):
        for scale in (1, -2, 0.5):  # the seed gives the same forms each time
            rng = np.random.default_rng(seed)
            stack, n, dtype = random_stack(rng), random_order(rng), pick(rng, FLOATS)
            a = (regular(rng, broadcastable(rng, stack), n, dtype) / (3 * n**0.5 + 1)).astype(dtype)
            b = random_sides(rng, broadcastable(rng, stack), n, dtype)
            a[..., :1] *= scale
            given_a, given_b = scatter(rng, arrays, a), scatter(rng, arrays, b)
            for x in (gpulu.solve(given_a, given_b), gpulu.solve_ex(given_a, given_b).result):
                assert_close(arrays.get(x), numpy_solve(a, b))
            for x in (gpulu.inv(given_a), gpulu.inv_ex(given_a).inverse):
                assert_close(arrays.get(x), np.linalg.inv(a))
            assert_close(arrays.get(gpulu.det(given_a)), np.linalg.det(a))
            assert_close(arrays.get(gpulu.slogdet(given_a).sign), np.linalg.slogdet(a)[0])


@pytest.mark.parametrize("sides", [(4,), (4, 1), (4, 3)])
def test_it_is_not_planned_again(arrays, rng, monkeypatch, sides):
    a, b = arrays.put(regular(rng, (), 4)), arrays.put(values(rng, sides))

    def results():
        return gpulu.solve(a, b), *gpulu.solve_ex(a, b), gpulu.inv(a), *gpulu.slogdet(a)

    first = results()
    monkeypatch.delattr(_run.Run, "outputs")
    for x, again in zip(first, results(), strict=True):
        assert np.array_equal(arrays.get(x), arrays.get(again))
        assert arrays.is_in_c_order(x) == arrays.is_in_c_order(again)


def test_errors_and_options_still_apply(arrays):
    swap = arrays.put([[0.0, 1], [1, 0]])
    for _ in range(2):
        assert gpulu.inv_ex(swap).info == 0
        assert_close(arrays.get(gpulu.inv(swap)), arrays.get(swap))
        with gpulu.options(pivoting=False):
            assert gpulu.inv_ex(swap).info == 1
        with pytest.raises(gpulu.LinAlgError, match="Singular matrix"):
            gpulu.inv(arrays.put(SINGULAR))


@pytest.mark.only("torch-cuda")
def test_tensors_that_differ_only_in_a_flag(arrays):
    a = arrays.put(2j * np.eye(3))
    for _ in range(2):
        assert gpulu.det(a) == -8j
        assert gpulu.det(a.conj()) == 8j
        assert gpulu.det(a.clone().requires_grad_()).requires_grad
        with pytest.raises(TypeError, match="sparse"):
            gpulu.det(a.to_sparse())
