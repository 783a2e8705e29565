"""What only PyTorch's tensors can be."""

import pickle
from importlib import import_module

import numpy as np
import pytest

import gpulu
from kinds import TORCH_MARKS
from problems import SINGULAR, assert_close, regular, values

pytestmark = TORCH_MARKS


def undifferentiable_calls(a):
    """Of a matrix like a."""
    lu, piv = gpulu.lu_factor(a)
    return [
        gpulu.LU,
        gpulu.LU(a).solve,
        gpulu.lu_factor,
        lambda x: gpulu.lu_solve((x, piv), a),
        lambda x: gpulu.lu_solve((lu, piv), x),
        lambda x: gpulu.solve(a, x, refine=True),
        lambda x: gpulu.solve_refined(x, a),
        lambda x: gpulu.gesvx(x, a),
        lambda x: gpulu.gesvx(a, x),
        lambda x: gpulu.solve_banded((1, 0), x, a),
        lambda x: gpulu.solve_banded((1, 0), a, x),
    ]


def test_what_has_no_gradient_says_so(arrays):
    a = arrays.put([[2.0, 1], [1, 3]])
    for call in undifferentiable_calls(a):
        with pytest.raises(RuntimeError, match=r"requires a gradient, but only solve.*detach"):
            call(a.clone().requires_grad_())
        with arrays.xp.no_grad():
            call(a.clone().requires_grad_())


def test_what_has_no_tangent_says_so(arrays):
    dual = arrays.xp.autograd.forward_ad
    a = arrays.put([[2.0, 1], [1, 3]])
    with dual.dual_level(), arrays.xp.no_grad():
        moving = dual.make_dual(a, arrays.put(np.ones((2, 2))))
        for call in undifferentiable_calls(a):
            with pytest.raises(RuntimeError, match="is a dual tensor"):
                call(moving)
        assert gpulu.LU(moving.detach()).det() == 5


def test_error_is_both_librarys(arrays):
    a = arrays.put(SINGULAR)
    calls = (gpulu.inv, lambda x: gpulu.solve(x, x), lambda x: gpulu.inv([x]), gpulu.LU(a).solve)
    for call in (
        *calls,
        lambda x: gpulu.inv(x.clone().requires_grad_()),
        lambda x: gpulu.inv(x[1:]),
    ):
        with pytest.raises(arrays.xp.linalg.LinAlgError, match=r"Singular|not square") as caught:
            call(a)
        assert isinstance(pickle.loads(pickle.dumps(caught.value)), np.linalg.LinAlgError)


def test_custom_function_can_supply_the_derivatives(arrays):
    torch = arrays.xp

    class Det(torch.autograd.Function):
        @staticmethod
        def forward(a):
            return gpulu.det(a)

        @staticmethod
        def setup_context(context, inputs, output):
            context.save_for_backward(*inputs)

        @staticmethod
        def backward(context, slope):
            (a,) = context.saved_tensors
            return slope * gpulu.det(a) * gpulu.inv(a).mT

    a = arrays.put([[2.0, 1], [1, 3]]).requires_grad_()
    Det.apply(a).backward()
    assert_close(arrays.get(a.grad), [[3.0, -1], [-1, 2]])


def make_fx(**options):
    return lambda f, x: import_module("torch.fx.experimental.proxy_tensor").make_fx(f, **options)(x)


def with_fake_tensors(f, x):
    with import_module("torch._subclasses").FakeTensorMode(allow_non_fake_inputs=True):
        return f(x)


def export(f, x):
    torch = import_module("torch")
    module = type("Module", (torch.nn.Module,), {"forward": lambda _, x: f(x)})
    return torch.export.export(module(), (x,), strict=False).module()


TRACERS = {
    "jit.trace": lambda f, x: import_module("torch").jit.trace(f, x),
    "make_fx": make_fx(),
    "make_fx symbolic": make_fx(tracing_mode="symbolic"),
    "make_fx pre_dispatch": make_fx(pre_dispatch=True),
    "export": export,
    "fake": with_fake_tensors,
    "vmap": lambda f, x: import_module("torch").func.vmap(f)(x[None]),
    "grad": lambda f, x: import_module("torch").func.grad(lambda x: f(x).sum())(x),
    "jvp": lambda f, x: import_module("torch").func.jvp(f, (x,), (x,)),
    "functionalize": lambda f, x: import_module("torch").func.functionalize(f)(x),
}


@pytest.mark.parametrize("tracer", TRACERS)
def test_tracers_are_refused_by_factors(arrays, tracer):
    a = arrays.put([[2.0, 1], [1, 3]])
    lu = gpulu.LU(a)
    for f in (lambda x: gpulu.lu_factor(x)[0], lambda x: lu.solve(a), lambda x: lu.inv()):
        with pytest.raises(RuntimeError, match="cannot be made under"):
            TRACERS[tracer](f, a.clone())
    assert lu.det() == 5


def every_operator(linalg, x):
    solutions = linalg.solve(x, x.mT) + linalg.solve_ex(x, x[0])[0]
    inverses = linalg.inv(x) + linalg.inv_ex(x * 2)[0]
    return solutions + inverses * linalg.det(x) + linalg.slogdet(x).logabsdet


@pytest.mark.parametrize(
    "tracer", [name for name in TRACERS if name.startswith(("jit", "make", "ex"))]
)
@pytest.mark.filterwarnings("ignore:Converting a tensor")  # jit.trace makes tensors of shapes
def test_traced_function_is_right_for_other_values(arrays, rng, tracer):
    first, second = (arrays.put(regular(rng, (), 3)) for _ in range(2))
    traced = TRACERS[tracer](lambda x: every_operator(gpulu, x), first)
    assert_close(arrays.get(traced(second)), arrays.get(every_operator(arrays.xp.linalg, second)))


def test_trace_refuses_tensors_that_do_not_fit_it(arrays):
    a = arrays.put(np.eye(3))
    traced = import_module("torch.fx.experimental.proxy_tensor").make_fx(
        lambda x, y: gpulu.solve(x, y)
    )(a, a * 2)
    for given in ((a, a[:2]), (a[:2], a[:2]), (a, a.float()), (a.half(), a.half()), (a[None], a)):
        with pytest.raises(ValueError, match="cannot take these tensors"):
            traced(*given)


def test_functionalize(arrays, rng):
    a = arrays.put(regular(rng, (), 3))
    found = TRACERS["functionalize"](lambda x: every_operator(gpulu, x), a)
    assert_close(arrays.get(found), arrays.get(every_operator(arrays.xp.linalg, a)))


def test_meta_and_fake_tensors_give_shapes(arrays):
    a = arrays.put(np.ones((5, 3, 3), "complex64"))
    for stand_in in (
        a.to("meta"),
        import_module("torch._subclasses").FakeTensorMode().from_tensor(a),
    ):
        assert gpulu.inv_ex(stand_in).info.shape == (5,)
        assert gpulu.slogdet(stand_in).logabsdet.dtype == arrays.xp.float32
        with pytest.raises(TypeError, match="a is a meta, fake or functional tensor"):
            gpulu.LU(stand_in)


def test_trace_cannot_hold_other_options(arrays):
    with pytest.raises(ValueError, match="memory_limit = 99999 cannot be given under"):
        make_fx()(lambda x: gpulu.inv(x, memory_limit=99999), arrays.put(np.eye(2)))


def test_mode_that_only_watches_is_allowed(arrays):
    with import_module("torch.utils.flop_counter").FlopCounterMode(display=False):
        assert gpulu.det(arrays.put(2 * np.eye(3))) == 8


@pytest.mark.parametrize("backend_name", ["eager", "aot_eager"])
def test_compiled_function_gives_the_right_result(arrays, rng, backend_name):
    def f(a, b):
        lu = gpulu.LU(a * 2)
        solutions = gpulu.solve(a + 0, b), lu.solve(b) * 2, gpulu.lu_solve(gpulu.lu_factor(a), b)
        return (*solutions, gpulu.inv(a) @ b, lu.inv() @ b * 2), gpulu.det(a) + lu.det()

    arrays.xp.compiler.reset()
    compiled = arrays.xp.compile(f, backend=backend_name)
    for n in (3, 3, 5):
        a, b = regular(rng, (), n), values(rng, (n,))
        solutions, determinants = compiled(arrays.put(a), arrays.put(b))
        for x in solutions:
            assert_close(arrays.get(x), np.linalg.solve(a, b))
        assert_close(arrays.get(determinants), np.linalg.det(a) * (1 + 2**n))


@pytest.mark.parametrize("stack", [(), (3,)])
def test_pivots_are_never_misread_between_gpulu_and_torch(arrays, rng, stack):
    a, b = regular(rng, stack, 6), values(rng, (*stack, 6, 2))
    torch, given_b = arrays.xp, arrays.put(b)
    lu, piv = gpulu.lu_factor(arrays.put(a))
    with pytest.raises(RuntimeError, match="int32"):
        torch.linalg.lu_solve(lu, piv, given_b)
    with pytest.raises(RuntimeError, match="int32"):
        torch.lu_unpack(lu, piv)
    their_lu, their_piv = torch.linalg.lu_factor(arrays.put(a))
    with pytest.raises(ValueError, match="as PyTorch's does, pass piv - 1"):
        gpulu.lu_solve((their_lu, their_piv), given_b)
    for x in (
        torch.linalg.lu_solve(lu, (piv + 1).int(), given_b),
        gpulu.lu_solve((their_lu, their_piv - 1), given_b),
        gpulu.lu_solve((lu, piv.int()), given_b),
    ):
        assert_close(arrays.get(x), np.linalg.solve(a, b))


def test_autograd_notices_an_overwritten_tensor(arrays):
    a, weights = arrays.put(2 * np.eye(2)), arrays.put(np.ones(2)).requires_grad_()
    loss = (a @ weights).sum()
    gpulu.inv(a, overwrite_a=True)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_tensors(arrays):
    with arrays.xp.inference_mode():
        a = arrays.put(np.eye(2)) * 2
        assert_close(arrays.get(gpulu.inv(a * 1, overwrite_a=True)), np.eye(2) / 2)
    assert_close(arrays.get(gpulu.inv(a, overwrite_a=True)), np.eye(2) / 2)


@pytest.mark.parametrize("n", [3, 200])
def test_lazily_conjugated_tensor(arrays, rng, n):
    a = regular(rng, (), n, "complex128")
    assert_close(arrays.get(gpulu.LU(arrays.put(a).mH).inv()), np.linalg.inv(a.conj().T))
    x = gpulu.inv(arrays.put(a).conj(), overwrite_a=True)
    assert_close(arrays.get(x), np.linalg.inv(a.conj()))


def test_unsupported_tensors(arrays):
    a = arrays.put(np.eye(2))
    with pytest.raises(TypeError, match="bfloat16"):
        gpulu.inv(a.bfloat16())
    with pytest.raises(TypeError, match="sparse"):
        gpulu.inv(a.to_sparse())
    with pytest.raises(TypeError, match="a is a MaskedTensor"):
        gpulu.inv(arrays.xp.masked.masked_tensor(a, a > 0))
    with pytest.raises(TypeError, match="a is a nested tensor"):
        gpulu.inv(arrays.xp.nested.nested_tensor([a, a]))
    with pytest.raises(TypeError, match="b is a numpy array on the host, but a is a torch array"):
        gpulu.solve(a, np.ones(2))


def test_parameter_is_a_plain_tensor(arrays):
    assert gpulu.det(arrays.xp.nn.Parameter(arrays.put(2 * np.eye(3)), requires_grad=False)) == 8
