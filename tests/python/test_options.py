"""Options, as keywords and from a `with` block."""

import numpy as np
import pytest

import gpulu
from gpulu import _library
from problems import assert_close, regular, run_python, values


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"pivot": False}, TypeError, "'pivot' is not an option"),
        ({"device": "gpu"}, ValueError, "device = 'gpu' is not"),
        ({"device": -1}, ValueError, "device = -1 is not"),
        ({"memory_limit": 1e9}, ValueError, "memory_limit = 1000000000.0 is not"),
        ({"memory_limit": 2**64}, ValueError, "memory_limit = "),
        ({"fast_math": "no"}, TypeError, "fast_math = 'no' is not"),
        ({"pivoting": "none"}, TypeError, "pivoting = 'none' is not True or False"),
        ({"progress": True}, TypeError, "progress = True is not callable"),
    ],
)
def test_bad_options(keywords, error, message):
    with pytest.raises(error, match=message):
        gpulu.solve(np.eye(2), np.ones(2), **keywords)
    with pytest.raises(error, match=message), gpulu.options(**keywords):
        pass


def test_missing_device_is_an_error():
    with pytest.raises((RuntimeError, ValueError), match="gpulu_context_create"):
        gpulu.inv(np.eye(2), device=1000)


def test_blocks_nest_and_keywords_win():
    outer, inner, keyword = [], [], []
    with gpulu.options(progress=outer.append):
        with gpulu.options(progress=inner.append):
            gpulu.inv(np.eye(2), progress=keyword.append)
            assert (outer, inner, keyword[-1]) == ([], [], 1)
        with gpulu.options(device="cpu"):
            gpulu.inv(np.eye(2))
    gpulu.inv(np.eye(2))
    assert (outer, inner) == (keyword, [])


def test_refine_and_device_reach_the_library():
    code = """if True:
        import gpulu, numpy as np
        with gpulu.options(refine=True, device="cpu"):
            gpulu.solve(np.eye(300), np.ones(300))
    """
    log = run_python(code, GPULU_LOG="1", GPULU_BACKEND="cuda")
    operands = "a=host b=host x=host backward_error=host iterations=host"
    assert f"gpulu_solve_refined d 300x300x1 {operands} path=cpu " in log


def test_default_contexts_variables_apply():
    code = """if True:
        import gpulu, numpy as np, sys
        try:
            gpulu.inv(np.eye(300))
        except (MemoryError, ValueError) as error:
            print(error, file=sys.stderr)
    """
    assert "needs" in run_python(code, GPULU_MEMORY_LIMIT="1K")
    assert 'GPULU_DEVICE = "first"' in run_python(code, GPULU_DEVICE="first")


def test_fast_math_is_set_for_its_call_only(monkeypatch):
    settings = []
    set_option = _library.lib.gpulu_set_option

    def spy(context, option, value):
        if option == _library.OPTION_FAST_MATH:
            settings.append(value)
        return set_option(context, option, value)

    monkeypatch.setattr(_library.lib, "gpulu_set_option", spy)
    gpulu.inv(np.eye(2), fast_math=True)
    gpulu.inv(np.eye(2))
    assert settings == [1, 0]


@pytest.mark.parametrize("share", [0.5, 0.9, 1.001, 1.05, 2])
def test_matrix_beyond_the_memory_limit_streams(rng, share):
    a, b = regular(rng, (), 900), values(rng, (900,))
    expected = np.linalg.solve(a, b)
    with gpulu.options(memory_limit=int(share * a.nbytes), device="cpu"):
        assert_close(gpulu.solve(a, b), expected)
        assert_close(gpulu.LU(a).solve(b), expected)


def test_too_low_a_limit_changes_nothing(rng):
    a = regular(rng, (), 300)
    given = a.copy()
    with pytest.raises(MemoryError, match=r"needs \d+ bytes"):
        gpulu.inv(given, overwrite_a=True, memory_limit=1000)
    assert np.array_equal(given, a)
    assert_close(gpulu.inv(given), np.linalg.inv(a))
