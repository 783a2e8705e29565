"""JAX's arrays and tracers."""

import subprocess
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import gpulu
from functions import FUNCTIONS, SINGULARS, cofactors, system
from problems import SINGULAR, assert_close, run_python, values

pytestmark = pytest.mark.only("jax-cpu", "jax-cuda")
every_function = pytest.mark.parametrize("name", FUNCTIONS)
distinct_functions = pytest.mark.parametrize("name", ["solve", "inv", "det", "slogdet"])


def test_declarations_agree_with_xlas_header(arrays):
    source = Path(__file__).with_name("xla_layout.cpp")
    folders = [f"-I{source.parents[2] / 'lib'}", f"-isystem{arrays.jax.ffi.include_dir()}"]
    assert subprocess.run(["c++", "-std=c++17", "-fsyntax-only", *folders, source]).returncode == 0


@every_function
@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_check_grads(arrays, rng, name, dtype):
    given = [*map(arrays.put, system(rng, (2,), 3, (2, 3, 2), dtype))]
    function = arrays.jax.jit(partial(FUNCTIONS[name], gpulu))
    import_module("jax.test_util").check_grads(function, given, order=2, eps=1e-5)


@pytest.mark.parametrize(("stack", "sides"), [((), (2,)), ((2, 1), (3, 2, 2))])
def test_check_grads_of_vectors_and_broadcasts(arrays, rng, stack, sides):
    given = [*map(arrays.put, system(rng, stack, 2, sides, "complex128"))]
    import_module("jax.test_util").check_grads(gpulu.solve, given, order=1, eps=1e-5)


@distinct_functions
@pytest.mark.parametrize(
    ("dtype", "stack", "n", "columns"),
    [("complex64", (300,), 4, 1), ("float32", (9,), 53, 5), ("complex128", (), 300, 1)],
)
def test_values_and_gradients_are_jaxs(arrays, rng, name, dtype, stack, n, columns):
    jax = arrays.jax
    given = [*map(arrays.put, system(rng, stack, n, (*stack, n, columns), dtype))]

    def both(linalg, a, b):
        result, pull = jax.vjp(partial(FUNCTIONS[name], linalg), a, b)
        return result, *pull(values(np.random.default_rng(1), result.shape, dtype))

    found = jax.jit(partial(both, gpulu))(*given)
    with jax.default_matmul_precision("highest"):
        expected = jax.jit(partial(both, arrays.xp.linalg))(*given)
    for ours, theirs in zip(found, expected, strict=True):
        assert_close(arrays.get(ours), arrays.get(theirs), ulps=2000)


@distinct_functions
def test_hessians(arrays, rng, name):
    jax, a = arrays.jax, arrays.put(system(rng, (), 3, (3,), "float64")[0])

    def hessian(outer, inner, linalg):
        function = outer(inner(lambda x: FUNCTIONS[name](linalg, x, arrays.xp.sin(x[0]))))
        return arrays.get(jax.jit(function)(a))

    expected = hessian(jax.jacfwd, jax.jacrev, arrays.xp.linalg)
    for outer, inner in ((jax.jacfwd, jax.jacrev), (jax.jacrev, jax.jacfwd)):
        assert_close(hessian(outer, inner, gpulu), expected)


@distinct_functions
@pytest.mark.parametrize("axes", [(0, None), (None, 0), (1, 2)])
def test_vmap(arrays, rng, name, axes):
    given = system(rng, (5, 2), 3, (5, 2, 3, 4), "complex128")
    pairs = zip(given, axes, strict=True)
    mapped = [arrays.put(x[0] if axis is None else np.moveaxis(x, 0, axis)) for x, axis in pairs]
    ours, theirs = (
        arrays.jax.jit(arrays.jax.vmap(partial(FUNCTIONS[name], linalg), axes))(*mapped)
        for linalg in (gpulu, arrays.xp.linalg)
    )
    assert_close(arrays.get(ours), arrays.get(theirs))


def test_singular_member_gives_nan(arrays):
    a = arrays.put([2 * np.eye(2), SINGULAR])
    for x in (
        gpulu.inv(a),
        arrays.jax.jit(gpulu.solve)(a, np.eye(2)),
        arrays.jax.vmap(gpulu.inv)(a),
    ):
        assert_close(arrays.get(x)[0], np.eye(2) / 2)
        assert np.isnan(arrays.get(x)[1]).all()
    assert arrays.get(gpulu.det(a)).tolist() == [4, 0]
    assert arrays.get(gpulu.slogdet(a).logabsdet)[1] == -np.inf
    assert np.isnan(arrays.get(gpulu.det(arrays.put([[0.0, 1], [1, 0]]), pivoting=False)))


@pytest.mark.parametrize("singular", SINGULARS)
def test_singular_determinant_has_its_cofactors_as_gradient(arrays, singular):
    a = np.array([singular, 2 * np.eye(len(singular))])
    found = arrays.jax.grad(lambda x: gpulu.det(x).sum())(arrays.put(a))
    assert_close(arrays.get(found), np.array([*map(cofactors, a)]))


@pytest.mark.parametrize("shape", [(0, 2, 2), (2, 0, 0)])
def test_empty_arrays(arrays, shape):
    a = arrays.put(np.ones(shape))
    assert np.array_equal(arrays.get(gpulu.det(a)), np.ones(shape[0]))
    assert arrays.jax.grad(lambda x: (gpulu.solve(x, x) + gpulu.inv(x)).sum())(a).shape == shape


def test_loops_branches_and_checkpoints(arrays, rng):
    jax = arrays.jax
    a, b = map(arrays.put, system(rng, (2,), 3, (2, 3), "float64"))

    def loss(linalg, a, b, is_taken):
        step = jax.checkpoint(lambda x, _: (linalg.solve(a, x), None))
        x = jax.lax.scan(step, b, length=3)[0]
        return jax.lax.cond(is_taken, lambda: linalg.solve(a, x).sum() * linalg.det(a), x.sum)

    ours, theirs = (
        jax.jit(jax.vmap(jax.grad(partial(loss, linalg))))(a, b, arrays.put([True, False]))
        for linalg in (gpulu, arrays.xp.linalg)
    )
    assert_close(arrays.get(ours), arrays.get(theirs))


def test_solve_can_be_transposed_as_iterative_solvers_do(arrays, rng):
    jax = arrays.jax
    a, b = map(arrays.put, system(rng, (), 3, (3,), "complex128"))
    (found,) = jax.linear_transpose(partial(gpulu.solve, a), b)(b)
    assert_close(arrays.get(found), np.linalg.solve(a.T, b))

    def loss(linalg, matrix):
        x, _ = jax.scipy.sparse.linalg.gmres(partial(linalg.solve, matrix), b, tol=1e-14)
        return abs(x).sum()

    ours, theirs = (jax.grad(partial(loss, linalg))(a) for linalg in (gpulu, arrays.xp.linalg))
    assert_close(arrays.get(ours), arrays.get(theirs), ulps=10**4)


def test_single_precision_is_the_default(arrays):
    with arrays.jax.enable_x64(False):
        a = arrays.xp.array([[2, 0], [0, 4]])
        for x in (gpulu.solve(a, np.ones(2)), gpulu.solve(np.diag([2, 4]), arrays.xp.ones(2))):
            assert_close(arrays.get(x), np.float32([0.5, 0.25]))
        assert_close(arrays.get(arrays.jax.grad(gpulu.det)(a * 1.0)), np.diag(np.float32([4, 2])))


def test_options(arrays):
    swap = arrays.put([[0.0, 1], [1, 0]])
    with gpulu.options(pivoting=False):  # jit would keep it for later calls
        assert gpulu.inv_ex(swap).info == 0
    with pytest.raises(ValueError, match="memory_limit = 99999 cannot be given under JAX"):
        gpulu.inv(swap, memory_limit=99999)


def test_what_cannot_be_traced_says_so(arrays):
    a = arrays.put(2 * np.eye(2))
    with pytest.raises(TypeError, match="a is a JAX array, but only solve without refine"):
        gpulu.solve(a, a, refine=True)
    for call in (
        lambda x: gpulu.LU(x).det(),
        lambda x: gpulu.lu_factor(x)[0][0, 0],
        lambda x: gpulu.gesvx(x, x).rcond,
        lambda x: gpulu.solve_refined(x, x).backward_error,
    ):
        for transform in (arrays.jax.jit, arrays.jax.grad, *[lambda f: f] * arrays.on_gpu):
            with pytest.raises(TypeError, match="a is a JAX array that is traced or on a GPU"):
                transform(call)(a)


@pytest.mark.only("jax-cpu")
def test_factors_take_host_arrays_as_numpys(arrays):
    a = arrays.put(2 * np.eye(2))
    assert_close(gpulu.LU(a).solve(a), np.eye(2))


@pytest.mark.only("jax-cpu")
def test_sharded_arrays():
    code = """if True:
        import jax, gpulu, numpy as np
        from jax.sharding import Mesh, NamedSharding, PartitionSpec as P
        mesh = Mesh(np.array(jax.devices()), ["x"])
        a = np.arange(1.0, 5)[:, None, None] * np.eye(2)
        given = jax.device_put(a, NamedSharding(mesh, P("x")))
        function = jax.grad(lambda x: (
            gpulu.solve(x, np.ones(2)).sum() + gpulu.solve(a[1], x).sum() + gpulu.det(x).sum()
        ))
        apart = jax.shard_map(function, mesh=mesh, in_specs=P("x"), out_specs=P("x"))
        assert np.allclose(jax.jit(function)(given), function(jax.numpy.asarray(a)))
        explicit = NamedSharding(jax.make_mesh((2,), ["x"]), P("x"))
        with jax.set_mesh(explicit.mesh):
            found = jax.jit(function)(jax.device_put(a, explicit))
        assert np.allclose(found, function(jax.numpy.asarray(a)))
        assert np.allclose(jax.jit(apart)(given), function(jax.numpy.asarray(a)))
    """
    run_python(code, JAX_PLATFORMS="cpu", JAX_NUM_CPU_DEVICES="2")


@pytest.mark.only("jax-cpu")
def test_failure_is_an_error_that_names_the_cause():
    code = """if True:
        import jax, gpulu, pytest
        with pytest.raises(jax.errors.JaxRuntimeError, match="RESOURCE_EXHAUSTED.*needs"):
            gpulu.inv(jax.numpy.eye(300)).block_until_ready()
    """
    run_python(code, JAX_PLATFORMS="cpu", GPULU_MEMORY_LIMIT="1K")


def test_derivatives_reuse_the_factors_where_they_lie(request, arrays):
    code = f"""if True:
        import gpulu, jax, numpy as np
        from kinds import KINDS
        a = KINDS["{request.config.option.arrays}"]().put(np.tril(np.ones((5, 5))))
        loss = lambda x: gpulu.solve(x, x[0]).sum() + gpulu.slogdet(x)[1]
        jax.jit(jax.hessian(loss))(a).block_until_ready()
    """
    log = run_python(code, GPULU_LOG="1")
    assert log.count("gpulu.solve ") == log.count("gpulu.det ") == 1
    assert ("=host" if arrays.on_gpu else "=device") not in log
