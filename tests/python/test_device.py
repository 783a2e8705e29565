"""Arrays on the GPU: their stream, their allocator, and that they stay there."""

import gc
from functools import partial

import numpy as np
import pytest

import gpulu
from functions import system
from problems import assert_close, regular, run_python, values

pytestmark = pytest.mark.only("cupy", "torch-cuda")


def test_work_follows_the_current_stream(arrays, rng):
    a = regular(rng, (), 500)
    gpulu.inv(arrays.put(a))  # a first call waits for the whole GPU, to load its kernels
    for _ in range(3):
        with arrays.new_stream():
            entries, target = arrays.put(a), arrays.put(np.zeros_like(a))
            slow = arrays.put(np.zeros((4096, 4096)))
            for _ in range(20):
                slow = slow @ slow
            target += entries  # any other stream would still find it singular
            assert_close(arrays.get(gpulu.inv(target, overwrite_a=True)), np.linalg.inv(a))


def call_everything(a, b):
    """Each function, alone and with lists. The solutions are returned."""
    lu = gpulu.LU(a)
    gpulu.inv(a), gpulu.det(a), gpulu.slogdet(a), lu.inv(), lu.rcond()
    solutions = [gpulu.solve(a, b), lu.solve(b), gpulu.lu_solve(gpulu.lu_factor(a), b)]
    return solutions + (gpulu.solve([a, a], [b, b]) if a.ndim == 2 else [])


@pytest.mark.parametrize(
    "call", [lambda a, b: [gpulu.solve(a, b)], call_everything], ids=["solve", "everything"]
)
@pytest.mark.parametrize(("stack", "n"), [((), 8), ((50,), 20), ((), 300)])
def test_side_stream_does_not_wait_for_the_default_one(arrays, rng, call, stack, n):
    a, b = regular(rng, stack, n), values(rng, (*stack, n, 1))
    given, side = (arrays.put(a), arrays.put(b)), arrays.new_stream()
    arrays.spin(1)
    arrays.synchronize()
    # CUDA waits for the whole GPU when it loads a kernel, and the arrays' pool when it grows.
    for _ in range(2):
        with side:
            call(*given)
    is_over = arrays.spin(2 * 10**9)  # about a second
    with side:
        solutions = call(*given)
    has_waited = is_over()
    arrays.synchronize()
    assert not has_waited
    for x in solutions:
        assert_close(arrays.get(x), np.linalg.solve(a, b))


def without_raising(a, b):
    inverse, info = gpulu.inv_ex(a)
    return *gpulu.solve_ex(a, b), inverse, info, gpulu.det(a), *gpulu.slogdet(a)


def check_without_raising(arrays, found, a, b):
    zeros, (sign, log_abs) = np.zeros(a.shape[:-2]), np.linalg.slogdet(a)
    expected = np.linalg.solve(a, b), zeros, np.linalg.inv(a), zeros, sign * np.exp(log_abs)
    for x, y in zip(found, (*expected, sign, log_abs), strict=True):
        np.testing.assert_allclose(arrays.get(x), y, rtol=1e-9, atol=1e-11)


SIZES = [((), 4, 1), ((1000,), 7, 2), ((50,), 60, 40), ((3,), 500, 1), ((), 1500, 300)]


@pytest.mark.parametrize(("stack", "n", "columns"), SIZES)
def test_calls_that_do_not_raise_do_not_wait(arrays, rng, stack, n, columns):
    a, b = system(rng, stack, n, (*stack, n, columns), "complex128")
    given = arrays.put(a), arrays.put(b)
    arrays.spin(1)
    for _ in range(2):
        without_raising(*given)
    arrays.synchronize()
    is_over = arrays.spin(10**9)
    found = without_raising(*given)
    assert not is_over()
    check_without_raising(arrays, found, a, b)


@pytest.mark.parametrize(("stack", "n", "columns"), SIZES)
def test_graph_stays_right_after_larger_calls(arrays, rng, stack, n, columns):
    first, second = (system(rng, stack, n, (*stack, n, columns), "float64") for _ in range(2))
    given = [*map(arrays.put, first)]
    without_raising(*given)
    arrays.synchronize()
    gc.collect()
    found, replay = arrays.captured(lambda: without_raising(*given))
    gpulu.release_memory()
    larger = [*map(arrays.put, system(rng, (), 2500, (2500, 9), "float64"))]
    for values_now in (second, first):
        for target, source in zip(given, values_now, strict=True):
            target[...] = arrays.put(source)
        arrays.synchronize()
        with arrays.new_stream():
            without_raising(*larger)
        replay()
        arrays.synchronize()
        check_without_raising(arrays, found, *values_now)


@pytest.mark.only("torch-cuda")
@pytest.mark.filterwarnings("ignore::UserWarning")  # make_graphed_callables draws PyTorch's own
@pytest.mark.parametrize(("stack", "n", "columns"), SIZES)
def test_backward_pass_can_be_captured(arrays, rng, stack, n, columns):
    torch = arrays.xp

    def loss(linalg, a, b):
        results = linalg.solve_ex(a, b)[0], linalg.inv_ex(a)[0], linalg.det(a), linalg.slogdet(a)[1]
        return sum(x.sum() for x in results)

    def leaves():
        given = system(rng, stack, n, (*stack, n, columns), "float64")
        return tuple(arrays.put(x).requires_grad_() for x in given)

    graphed = torch.cuda.make_graphed_callables(partial(loss, gpulu), leaves())
    inputs = leaves()
    ours = torch.autograd.grad(graphed(*inputs), inputs)
    theirs = torch.autograd.grad(loss(torch.linalg, *inputs), inputs)
    for x, expected in zip(ours, theirs, strict=True):
        assert_close(arrays.get(x), arrays.get(expected), ulps=10**5)


def test_capture_is_refused(arrays):
    a = arrays.put(2 * np.eye(4))
    lu = gpulu.LU(a)
    lu.solve(a)
    a *= 1  # so that its kernel is loaded
    gc.collect()  # freeing anything on the GPU would end the capture
    with arrays.capturing():
        a *= 1  # PyTorch warns of an empty graph
        for call in (lambda: gpulu.inv(a), lambda: lu.solve(a), lu.inv):
            with pytest.raises(RuntimeError, match="captured in a CUDA graph"):
                call()
    assert_close(arrays.get(lu.solve(a)), np.eye(4))


def fill_cache(arrays):
    """Leaves the GPU's memory with the array library, but unused."""
    blocks, size = [], 16 << 30
    while size >= 1 << 20:
        if (block := arrays.empty_bytes(size)) is None:
            size //= 2
        else:
            blocks.append(block)
    assert arrays.free_bytes() < 64 << 20


@pytest.mark.fills_gpu
@pytest.mark.parametrize("case", ["new context", "warm context", "host array"])
def test_cache_that_holds_the_gpu_is_released(arrays, rng, case):
    a = regular(rng, (400,), 200)  # its workspace is larger than what is left free
    given = a if case == "host array" else arrays.put(a)
    gpulu.inv(given)  # the array library's own kernels need memory when they are loaded
    gpulu.release_memory()
    gc.collect()
    if case == "warm context":
        gpulu.inv(arrays.put(np.eye(4)))  # too small to need much workspace
    try:
        fill_cache(arrays)
        x = gpulu.inv(given)
        assert arrays.free_bytes() > 64 << 20
    finally:
        arrays.release_cache()
    assert_close(x if case == "host array" else arrays.get(x), np.linalg.inv(a))


@pytest.mark.fills_gpu
def test_release_memory_gives_the_workspace_back(arrays, rng):
    a = arrays.put(regular(rng, (1000,), 200))
    free = []
    for _ in range(2):
        gpulu.inv_ex(a)
        arrays.synchronize()
        free.append(arrays.free_bytes())
        gpulu.release_memory()
        free.append(arrays.free_bytes())
    assert free[3] - free[2] >= 8 * 1000 * 200**2


def test_result_comes_from_the_librarys_allocator(arrays, rng):
    a = regular(rng, (), 512)
    given = arrays.put(a)
    before = arrays.allocated_bytes()
    x = gpulu.inv(given)
    assert arrays.allocated_bytes() - before >= a.nbytes
    assert x.device == given.device


def test_no_operand_is_on_the_host(request):
    code = f"""if True:
        import gpulu, numpy as np
        from kinds import KINDS
        a = KINDS["{request.config.option.arrays}"]().put(np.tril(np.ones((2, 5, 5))))
        gpulu.solve(a, a), gpulu.inv(a), gpulu.slogdet(a), gpulu.LU(a).inv()
        gpulu.LU(a).rcond(), gpulu.LU(a).inv_block(slice(2), slice(2)), gpulu.inv(a[:, ::2, ::2])
        gpulu.solve(a, a, pivoting=False), gpulu.gesvx(a, a), gpulu.solve_refined(a, a)
    """
    log = run_python(code, GPULU_LOG="1")
    assert "a=device" in log
    assert "=host" not in log
    assert "path=cpu" not in log


def test_host_and_device_do_not_mix(arrays):
    a = arrays.put(np.eye(2))
    with pytest.raises(TypeError, match=r"b is a numpy array on the host, but a is .* on GPU 0"):
        gpulu.solve(a, np.ones(2))
    with pytest.raises(ValueError, match="device = 'cpu', but the matrix is"):
        gpulu.inv(a, device="cpu")
