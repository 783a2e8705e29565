"""Derivatives in PyTorch, against finite differences and against PyTorch's own."""

from functools import partial

import numpy as np
import pytest

import gpulu
from functions import FUNCTIONS, SINGULARS, cofactors, system
from kinds import TORCH_MARKS
from problems import FLOATS, SINGULAR, assert_close, run_python, values

pytestmark = TORCH_MARKS
every_function = pytest.mark.parametrize("name", FUNCTIONS)
doubles = pytest.mark.parametrize("dtype", ["float64", "complex128"])


def leaves(arrays, *given):
    return [arrays.put(array).requires_grad_() for array in given]


def check_derivatives(torch, function, inputs):
    assert torch.autograd.gradcheck(
        function,
        inputs,
        check_forward_ad=True,
        check_batched_grad=True,
        check_batched_forward_grad=True,
    )
    assert torch.autograd.gradgradcheck(function, inputs, check_fwd_over_rev=True)


@every_function
@doubles
@pytest.mark.parametrize("stack", [(), (2,)])
def test_gradcheck(arrays, rng, name, dtype, stack):
    inputs = leaves(arrays, *system(rng, stack, 3, (*stack, 3, 2), dtype))
    check_derivatives(arrays.xp, partial(FUNCTIONS[name], gpulu), inputs)


@doubles
@pytest.mark.parametrize(
    ("stack", "sides"), [((), (2,)), ((2,), (2,)), ((), (3, 2, 1)), ((2, 1), (3, 2, 2))]
)
def test_gradcheck_of_vectors_and_broadcasts(arrays, rng, dtype, stack, sides):
    check_derivatives(arrays.xp, gpulu.solve, leaves(arrays, *system(rng, stack, 2, sides, dtype)))


def test_gradcheck_of_mixed_types_and_lists(arrays, rng):
    a, _ = system(rng, (), 3, (3,), "float64")
    other, b = system(rng, (), 2, (3,), "complex128")

    def function(a, other, b):
        return gpulu.solve(a, b), *gpulu.inv([a, other]), gpulu.det([a, other])

    check_derivatives(arrays.xp, function, leaves(arrays, a, other, b))


@every_function
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(("stack", "n", "columns"), [((300,), 4, 1), ((9,), 53, 5), ((), 300, 1)])
def test_gradients_are_pytorchs(arrays, rng, backend, name, dtype, stack, n, columns):
    given = system(rng, stack, n, (*stack, n, columns), dtype)
    found = []
    for linalg in (gpulu, arrays.xp.linalg):
        inputs = leaves(arrays, *given)
        result = FUNCTIONS[name](linalg, *inputs)
        weights = arrays.put(values(np.random.default_rng(1), result.shape, dtype))
        found.append(arrays.xp.autograd.grad(result, inputs, weights, materialize_grads=True))
    for ours, theirs in zip(*found, strict=True):
        assert_close(arrays.get(ours), arrays.get(theirs), ulps=2000)


def nested(*transforms):
    def transform(func, function):
        for name in transforms:
            function = getattr(func, name)(function)
        return function

    return transform


TRANSFORMS = {
    "jacrev": nested("jacrev"),
    "jacfwd": nested("jacfwd"),
    "hessian": nested("hessian"),
    "reverse of forward": nested("jacfwd", "jacrev"),
    "forward of forward": nested("jacfwd", "jacfwd"),
    "third order": nested("jacrev", "jacfwd", "jacfwd"),
    "linearize": lambda func, f: lambda x: func.linearize(f, x)[1](x.mT),
    "vmap of grad": lambda func, f: (
        lambda x: func.vmap(func.grad(lambda y: f(y).sum()))(x.expand(2, 2, 2))
    ),
}


def by_formula(name, a, b):
    """For order 2. PyTorch's own functions have wrong forward derivatives of second order."""
    det = a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0]
    inverse = (a.trace() * a.new_tensor(np.eye(2)) - a) / det
    results = {"solve": inverse @ b, "inv": inverse, "det": det}
    return {**results, "slogdet": 2 * det.sign() + det.abs().log()}[name.removesuffix("_ex")]


@every_function
@pytest.mark.parametrize("transform", TRANSFORMS)
def test_transforms(arrays, rng, name, transform):
    a = arrays.put(system(rng, (), 2, (2,), "float64")[0])
    ours, expected = (
        TRANSFORMS[transform](arrays.xp.func, lambda x, f=f: f(x, x[:, :1].sin()))(a)
        for f in (partial(FUNCTIONS[name], gpulu), partial(by_formula, name))
    )
    np.testing.assert_allclose(arrays.get(ours), arrays.get(expected), rtol=1e-12, atol=1e-12)


@every_function
@pytest.mark.parametrize("axes", [(0, 0), (0, None), (None, 0), (1, 2), (None, 3)])
def test_vmap(arrays, rng, name, axes):
    torch, function = arrays.xp, partial(FUNCTIONS[name], gpulu)
    given = [*map(arrays.put, system(rng, (5, 2), 3, (5, 2, 3, 4), "complex128"))]
    pairs = list(zip(given, axes, strict=True))
    mapped = [x[0] if axis is None else x.movedim(0, axis) for x, axis in pairs]
    each = [function(*(x[0 if axis is None else k] for x, axis in pairs)) for k in range(5)]
    assert_close(arrays.get(torch.vmap(function, axes)(*mapped)), arrays.get(torch.stack(each)))


def test_vmap_reports_each_member(arrays):
    a = arrays.put([np.eye(2), SINGULAR])
    assert arrays.xp.vmap(gpulu.inv_ex)(a).info.tolist() == [0, 2]
    with pytest.raises(gpulu.LinAlgError, match=r"a\[1\] has a pivot"):
        arrays.xp.vmap(gpulu.inv)(a)


@pytest.mark.parametrize("singular", SINGULARS)
def test_singular_determinant_has_its_cofactors_as_gradient(arrays, singular):
    a = np.array([singular, 2 * np.eye(len(singular))])
    for jacobian in (arrays.xp.func.jacrev, arrays.xp.func.jacfwd):
        found = arrays.get(jacobian(lambda x: gpulu.det(x).sum())(arrays.put(a)))
        assert_close(found, np.array([*map(cofactors, a)]))


def test_its_second_derivative_is_nan_rather_than_wrong(arrays):
    for transform in ("hessian", "reverse of forward"):
        assert TRANSFORMS[transform](arrays.xp.func, gpulu.det)(arrays.put(SINGULAR)).isnan().all()


def test_failed_member_spares_the_others_gradients(arrays):
    a, b = leaves(arrays, [2 * np.eye(2), SINGULAR], np.ones((2, 2, 1)))
    (gpulu.solve_ex(a, b).result.sum() + gpulu.inv_ex(a).inverse.sum()).backward()
    assert_close(arrays.get(a.grad[0]), np.full((2, 2), -0.5))
    assert a.grad[1].isnan().all()
    assert b.grad[1].isnan().all()


@every_function
@pytest.mark.parametrize(("stack", "n", "columns"), [((0,), 2, 1), ((2,), 0, 1), ((), 2, 0)])
def test_empty_arrays(arrays, rng, name, stack, n, columns):
    a, b = leaves(arrays, np.tile(np.eye(n), (*stack, 1, 1)), np.ones((*stack, n, columns)))
    FUNCTIONS[name](gpulu, a, b).sum().backward()
    assert a.grad.shape == a.shape


def test_derivatives_overwrite_nothing_and_results_can_be_changed(arrays, rng):
    given = system(rng, (), 3, (3, 1), "float64")
    a, b = leaves(arrays, given[0].T, given[1])
    x = gpulu.solve(a.T, b, overwrite_a=True, overwrite_b=True)
    assert np.array_equal(arrays.get(a.T), given[0])
    assert np.array_equal(arrays.get(b), given[1])
    x *= 2
    assert_close(arrays.get(x), 2 * np.linalg.solve(*given))


@every_function
def test_autocast_does_not_lower_the_precision(arrays, rng, name):
    a, b = map(arrays.put, system(rng, (), 5, (5, 3), "float32"))
    derivative = arrays.xp.func.jacrev(partial(FUNCTIONS[name], gpulu))
    with arrays.xp.autocast(a.device.type, arrays.xp.bfloat16):
        found = derivative(a, b)
    assert_close(arrays.get(found), arrays.get(derivative(a, b)))


def test_derivatives_reuse_the_factors(request):
    code = f"""if True:
        import gpulu, numpy as np, torch
        from kinds import KINDS
        a = KINDS["{request.config.option.arrays}"]().put(np.tril(np.ones((5, 5))))
        torch.func.hessian(lambda x: gpulu.solve(x, x[0]).sum() + gpulu.slogdet(x)[1])(a)
    """
    log = run_python(code, GPULU_LOG="1")
    assert log.count("gpulu.solve ") == log.count("gpulu.det ") == 1
    assert "gpulu.inv " not in log
