"""Progress, cancelling, Ctrl-C, threads, and the lifetime of factors."""

import ctypes
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gpulu
from gpulu import _library
from problems import assert_close, regular, run_python, values


@pytest.mark.parametrize("name", ["solve", "gesvx", "inv", "slogdet", "LU", "lu_factor"])
def test_progress_rises_from_0_to_1(arrays, rng, name):
    a = arrays.put(regular(rng, (), 600))
    fractions = []
    with gpulu.options(progress=fractions.append, device=None if arrays.on_gpu else "cpu"):
        getattr(gpulu, name)(*[a] * (2 if name in ("solve", "gesvx") else 1))
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert fractions == sorted(fractions)
    assert arrays.on_gpu or len(fractions) > 2


def test_exception_from_progress_cancels(arrays, rng):
    a = regular(rng, (), 300)
    given, fractions = arrays.put(a), []

    def refuse(fraction):
        fractions.append(fraction)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        gpulu.inv(given, progress=refuse)
    assert fractions == [0]
    assert_close(arrays.get(gpulu.inv(given)), np.linalg.inv(a))


def test_progress_may_not_call_gpulu():
    with pytest.raises(RuntimeError, match="from its own progress callback"):
        gpulu.inv(np.eye(2), progress=lambda _: gpulu.inv(np.eye(2)))


def test_ctrl_c_stops_a_call_that_has_released_the_gil(rng, monkeypatch):
    """Another thread sees the library writing to the matrix, and only then sends the signal."""
    a = np.asfortranarray(regular(rng, (), 2500))
    corner = a[:8, :8].copy()
    statuses = []
    run = _library.lib.gpulu_python_run

    def spy(context, call):
        # In one step, so that a KeyboardInterrupt cannot come between the call and the record.
        statuses.extend(map(run, [context], [call]))
        return statuses[0]

    monkeypatch.setattr(_library.lib, "gpulu_python_run", spy)

    def interrupt():
        while np.array_equal(a[:8, :8], corner):
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=interrupt, daemon=True).start()
        with pytest.raises(KeyboardInterrupt):
            gpulu.inv(a, overwrite_a=True, device="cpu")
    finally:
        signal.signal(signal.SIGINT, previous)
    status_string = ctypes.CFUNCTYPE(ctypes.c_char_p, ctypes.c_int)(
        ("gpulu_status_string", _library.lib)
    )
    assert b"cancelled" in status_string(statuses[0])
    monkeypatch.undo()
    assert_close(gpulu.solve([[2]], [1], device="cpu"), [0.5])


def test_threads_share_factors(arrays, rng):
    a, b = regular(rng, (), 150), values(rng, (40, 150))
    given = arrays.put(a)
    lu = gpulu.LU(given)

    def solve_three_ways(side):
        side = arrays.put(side)
        return lu.solve(side), gpulu.solve(given, side), gpulu.LU(given), side

    with ThreadPoolExecutor(4) as pool:
        for side, (x, y, theirs, given_side) in zip(b, pool.map(solve_three_ways, b), strict=True):
            for result in (x, y, theirs.solve(given_side)):
                assert_close(arrays.get(result), np.linalg.solve(a, side))


def test_factors_that_are_dropped_in_mid_call_wait_for_its_end(monkeypatch):
    factors, events = [gpulu.LU(np.eye(2))], []
    destroy = _library.lib.gpulu_matrix_destroy
    monkeypatch.setattr(
        _library.lib, "gpulu_matrix_destroy", lambda m: events.append("destroy") or destroy(m)
    )
    gpulu.inv(np.eye(2), progress=lambda fraction: factors.clear() or events.append(fraction))
    assert events[:3] == [0, 1, "destroy"]


def test_dropped_factors_free_their_memory(rng):
    a, b = regular(rng, (), 200), values(rng, (200,))
    limit = 40 * a.nbytes
    kept = gpulu.LU(a, memory_limit=limit, device="cpu")
    for _ in range(60):
        lu = gpulu.LU(a, memory_limit=limit, device="cpu")
    used = ctypes.c_int64()
    assert _library.lib.gpulu_get_option(lu._context.handle, 5, ctypes.byref(used)) == _library.OK
    assert 2 * a.nbytes <= used.value < limit / 2
    gpulu.release_memory()
    assert_close(kept.solve(b), np.linalg.solve(a, b))


def test_fork_and_exit_with_factors_alive():
    code = """if True:
        import atexit, os, gpulu, numpy as np
        atexit.register(lambda: lu.inv())
        lu = gpulu.LU(np.eye(200), device="cpu")
        if os.fork() == 0:
            os._exit(int(gpulu.solve([[2]], [6])[0]))
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 3
    """
    assert run_python(code, PYTHONWARNINGS="ignore::DeprecationWarning") == ""
