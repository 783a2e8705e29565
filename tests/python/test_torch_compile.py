"""The registered operators, and torch.compile."""

from functools import partial
from importlib import import_module

import numpy as np
import pytest

import gpulu
from functions import FUNCTIONS, system
from gpulu._operators import LU, OPERATORS, PIVOTS, A, B
from kinds import TORCH_MARKS
from problems import SINGULAR, assert_close, run_python

pytestmark = TORCH_MARKS


@pytest.fixture
def compiled(arrays):
    arrays.xp.compiler.reset()
    return partial(arrays.xp.compile, fullgraph=True, backend="aot_eager")


def total(linalg, a, b):
    return sum(function(linalg, a, b).sum() for function in FUNCTIONS.values())


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda operator: operator.name)
@pytest.mark.parametrize(("dtype", "stack"), [("float32", ()), ("complex128", (2,))])
def test_opcheck(arrays, rng, operator, dtype, stack):
    torch = arrays.xp
    import_module("gpulu._torch")
    a, b = map(arrays.put, system(rng, stack, 3, (*stack, 3, 2), dtype))
    lu, pivots = torch.linalg.lu_factor(a)
    known = {A: a.requires_grad_(), B: b.requires_grad_(), LU: lu, PIVOTS: pivots}
    arguments = (*(known[role] for role in operator.inputs), 0, None, None)
    outcomes = torch.library.opcheck(getattr(torch.ops.gpulu, operator.name).default, arguments)
    assert set(outcomes.values()) == {"SUCCESS"}


@pytest.mark.parametrize(
    ("backend_name", "dtype"),
    [("eager", "float64"), ("aot_eager", "complex128"), ("inductor", "float64")],
)
def test_whole_graph_has_gradients(arrays, rng, compiled, backend_name, dtype):
    ours = compiled(partial(total, gpulu), backend=backend_name)
    for stack, n in [((2,), 3), ((2,), 3), ((4,), 5)]:  # the last makes the shapes symbolic
        given, found = system(rng, stack, n, (n, 2), dtype), []
        for function in (ours, partial(total, arrays.xp.linalg)):
            a, b = (arrays.put(array).requires_grad_() for array in given)
            result = function(a, b)
            found.append([result, *arrays.xp.autograd.grad(result.real, (a, b))])
        for x, expected in zip(*found, strict=True):
            assert_close(arrays.get(x), arrays.get(expected))


def test_graph_holds_the_operators(arrays, compiled):
    graphs = []
    aot_autograd = import_module("torch._dynamo.backends.common").aot_autograd
    record = aot_autograd(fw_compiler=lambda graph, _: graphs.append(graph.code) or graph)
    a = arrays.put(np.eye(2)).requires_grad_()
    compiled(partial(total, gpulu), backend=record)(a, a * 2).backward()
    forward, backward = graphs
    assert all(f"torch.ops.gpulu.{name}." in forward for name in FUNCTIONS)
    assert "gpulu.solve_factored." in backward


def test_first_use_may_be_within_the_compiler(request):
    code = f"""if True:
        import gpulu, numpy as np, torch
        from kinds import KINDS
        a = KINDS["{request.config.option.arrays}"]().put(2 * np.eye(3))
        f = torch.compile(lambda x: gpulu.slogdet(a=x).sign, fullgraph=True, backend="aot_eager")
        assert f(-a) == -1
        assert torch.compile(gpulu.det, fullgraph=True, backend="aot_eager")(a) == 8
    """
    run_python(code)


def test_singular_matrix(arrays, compiled):
    a = arrays.put(SINGULAR)
    assert compiled(lambda x: gpulu.inv_ex(x).info)(a) == 2
    with pytest.raises(arrays.xp.linalg.LinAlgError, match="Singular matrix"):
        compiled(lambda x: gpulu.inv(x) + 1)(a)


def test_options_are_those_of_each_run(arrays, compiled):
    swap, info = arrays.put([[0.0, 1], [1, 0]]), compiled(lambda x: gpulu.inv_ex(x).info)
    with gpulu.options(pivoting=False):
        assert info(swap) == 1
        assert compiled(lambda x: gpulu.inv_ex(x, pivoting=True).info)(swap) == 0
    assert info(swap) == 0


def test_other_options_and_lists_break_the_graph(arrays, compiled):
    a, fractions = arrays.put(2 * np.eye(2)), []

    def function(x):
        return gpulu.det(x + 0, progress=fractions.append) + gpulu.det([x, x * 2])

    assert compiled(function, fullgraph=False)(a).tolist() == [8, 20]
    assert fractions[-1] == 1


def test_solves_with_reports_break_the_graph(arrays, compiled):
    def function(a):
        return gpulu.gesvx(a + 0, a).rcond + gpulu.solve_refined(a * 2, a).x

    found = compiled(function, fullgraph=False)(arrays.put(2 * np.eye(2)))
    assert_close(arrays.get(found), 1 + np.eye(2) / 2)


def test_transforms_within_the_graph(arrays, rng, compiled):
    func = arrays.xp.func
    a, b = map(arrays.put, system(rng, (2,), 3, (2, 3, 2), "float64"))

    def derivatives(linalg, a, b):
        function = partial(total, linalg)
        return func.jvp(function, (a, b), (a * a, b * b))[1] + func.vmap(func.grad(function))(a, b)

    found = compiled(partial(derivatives, gpulu))(a, b)
    assert_close(arrays.get(found), arrays.get(derivatives(gpulu, a, b)))


@pytest.mark.parametrize("backend_name", ["eager", "aot_eager"])
def test_dual_tensor_within_the_graph(arrays, compiled, backend_name):
    dual = arrays.xp.autograd.forward_ad

    def tangent(a):
        with dual.dual_level():
            moving = dual.make_dual(a, a * 2)
            return dual.unpack_dual(gpulu.inv(moving) + moving).tangent

    found = compiled(tangent, backend=backend_name)(arrays.put(2 * np.eye(2)))
    assert_close(arrays.get(found), 3 * np.eye(2))


@pytest.mark.parametrize("backend_name", ["eager", "aot_eager", "inductor"])
def test_tangent_from_outside_is_right_or_an_error(arrays, compiled, backend_name):
    dual, a = arrays.xp.autograd.forward_ad, arrays.put(2 * np.eye(2))
    function = compiled(lambda x: gpulu.inv(x) + x, backend=backend_name)
    with dual.dual_level():
        moving = dual.make_dual(a, a * 2)
        if backend_name == "eager":
            assert_close(arrays.get(dual.unpack_dual(function(moving)).tangent), 3 * np.eye(2))
        else:
            with pytest.raises(RuntimeError, match="has no forward derivative"):
                function(moving)


@pytest.mark.only("torch-cuda")
def test_compilers_own_cuda_graphs(arrays, rng, compiled):
    function = compiled(partial(total, gpulu), backend="inductor", mode="reduce-overhead")
    for _ in range(4):  # it warms up, records, and replays
        a, b = map(arrays.put, system(rng, (), 150, (150, 2), "float64"))
        assert_close(arrays.get(function(a, b)), arrays.get(total(arrays.xp.linalg, a, b)), 10**4)
