"""What only NumPy's arrays can be."""

import numpy as np
import pytest
import scipy.sparse

import gpulu
from problems import FLOATS, assert_close, regular, run_python, values


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


def unaligned(array):
    copy = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("n", [3, 200])
@pytest.mark.parametrize("form", [swapped, unaligned, read_only])
def test_awkward_arrays_are_read_and_not_written(rng, form, n, dtype):
    a, b = regular(rng, (), n, dtype), values(rng, (n,), dtype)
    given_a, given_b = form(a), form(b)
    x = gpulu.solve(given_a, given_b, overwrite_a=True, overwrite_b=True)
    assert_close(x, np.linalg.solve(a, b))
    assert_close(gpulu.solve(given_a, given_b, refine=True), x)
    assert_close(gpulu.inv(given_a, overwrite_a=True), np.linalg.inv(a))
    assert np.array_equal(given_a, a)
    assert np.array_equal(given_b, b)


def test_nested_lists_and_booleans():
    assert_close(gpulu.solve([[1, 2], [3, 4]], (1, 2)), [0, 0.5])
    assert_close(gpulu.inv([[[2]], [[4]]]), [[[0.5]], [[0.25]]])
    assert_close(gpulu.inv(np.eye(2, dtype=bool)), np.eye(2))


def test_masked_entries_are_refused():
    a, b = np.ma.masked_equal([[1.0, 2], [3, 4]], 2), np.ma.masked_equal([1.0, 2], 2)
    for given in (a, [a], list(a), [[1, np.ma.masked], [3, 4]]):
        with pytest.raises(ValueError, match=r"^a(\[0\])? has masked entries"):
            gpulu.inv(given)
    with pytest.raises(ValueError, match=r"^b has masked entries"):
        gpulu.solve(a.data, b)
    x = gpulu.solve(np.ma.masked_equal(a.data, 9), np.ma.array(b.data))
    assert type(x) is np.ndarray
    assert_close(x, [0, 0.5])


def test_sparse_matrix_is_refused():
    with pytest.raises(TypeError, match="a is a csr_matrix, not a dense array"):
        gpulu.inv(scipy.sparse.csr_matrix(np.eye(2)))


def test_one_determinant_is_a_scalar():
    a = np.eye(2, dtype="complex64")
    assert type(gpulu.det(a)) is np.complex64
    assert [type(x) for x in gpulu.slogdet(a)] == [np.complex64, np.float32]


@pytest.mark.parametrize("dtype", [np.longdouble, object, str, "timedelta64[s]"])
def test_other_types_are_refused(dtype):
    with pytest.raises(TypeError, match=r"a has type .*, which is unsupported"):
        gpulu.inv(np.eye(2).astype(dtype))


def test_broadcast_matrix_is_factored_once():
    code = "import gpulu, numpy as np; gpulu.solve([[[[2, 1], [0, 2]]]] * 3, np.ones((5, 2, 4)))"
    log = run_python(code, GPULU_LOG="1")
    assert log.count("gpulu.solve ") == 1
    assert "gpulu.solve d 2x2x3 " in log


def test_numpy_is_the_only_import():
    code = "import gpulu, sys; gpulu.inv([[1]]); print(*sys.modules, file=sys.stderr)"
    modules = set(run_python(code).split())
    assert modules & {"numpy", "scipy", "cupy", "torch", "jax"} == {"numpy"}


class Foreign:
    """Another library's array, which would give NumPy a copy."""

    shape, ndim = (2, 2), 2

    def __array__(self, dtype=None, copy=None):
        return 2 * np.eye(2)


@pytest.mark.parametrize(
    "sign", [{"__cuda_array_interface__": {}}, {"__dlpack_device__": lambda _: (2, 0)}]
)
def test_unknown_device_array_is_refused(sign):
    a = type("Distant", (Foreign,), sign)()
    for call in (
        gpulu.inv,
        gpulu.LU,
        lambda x: gpulu.solve_ex(np.eye(2), x),
        lambda x: gpulu.det([x]),
    ):
        with pytest.raises(TypeError, match=r"Distant in a device's memory"):
            call(a)


def test_unknown_host_array_is_taken():
    assert gpulu.det(type("Near", (Foreign,), {"__dlpack_device__": lambda _: (1, 0)})()) == 4
