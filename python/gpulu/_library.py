"""The C library: gpulu.h and lib/python/operators.h, and its failures as exceptions."""

from ctypes import CDLL, c_char_p, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any, Literal

OK, SINGULAR, NOT_FINITE, INVALID_ARGUMENT, OUT_OF_MEMORY, INACCURATE = 0, 1, 2, 3, 5, 9
BACKEND_AUTO, BACKEND_CUDA, BACKEND_CPU = 0, 1, 2
OPTION_MEMORY_LIMIT, OPTION_FAST_MATH, OPTION_PIVOTING = 3, 4, 6
PIVOTING_PARTIAL, PIVOTING_NONE = 0, 1
NO_TRANS, TRANS, CONJ_TRANS = 0, 1, 2
TYPES = {"float32": 0, "float64": 1, "complex64": 2, "complex128": 3}

_SHAPE = [c_void_p, c_int, c_int64, c_int64, c_int64]  # context, type, rows, cols, count
_PARAMETERS: dict[str, list[Any]] = {
    "context_create": [c_int, c_int, c_void_p],
    "context_borrow": [c_void_p],
    "context_destroy": [c_void_p],
    "set_option": [c_void_p, c_int, c_int64],
    "set_stream": [c_void_p] * 2,
    "set_progress": [c_void_p] * 3,
    "matrix_create": [*_SHAPE, c_void_p],
    "matrix_wrap_strided": [*_SHAPE, c_void_p, c_int64, c_int64, c_int64, c_void_p],
    "matrix_wrap_band": [*_SHAPE, c_int64, c_int64, c_void_p, c_int64, c_int64, c_int64, c_void_p],
    "matrix_wrap_variable": [c_void_p, c_int, c_void_p, c_void_p, c_int64, *[c_void_p] * 3],
    "matrix_destroy": [c_void_p],
    "upload_strided": [c_void_p, c_void_p, c_int64, c_int64, c_int64],
    "download_strided": [c_void_p, c_void_p, c_int64, c_int64, c_int64],
    "getrf": [c_void_p],
    "getrs": [c_void_p, c_int, c_void_p],
    "getri_block": [c_void_p, c_int64, c_int64, c_void_p],
    "gesv": [c_void_p] * 2,
    "inverse": [c_void_p],
    "solve_refined": [c_void_p] * 5,
    "gesvx": [c_void_p] * 6,
    "get_info": [c_void_p] * 2,
    "get_pivots": [c_void_p] * 2,
    "set_pivots": [c_void_p] * 2,
    "norm1": [c_void_p] * 2,
    "rcond": [c_void_p] * 3,
    "python_run": [c_void_p, c_char_p],
    "python_enqueue": [c_int, c_void_p, c_char_p],
    "python_det": [c_void_p] * 3,
}

# ctypes releases the GIL during every call of a CDLL's functions.
lib = CDLL(str(Path(__file__).with_name("libgpulu.so.1")))
for _name, _parameters in _PARAMETERS.items():
    getattr(lib, f"gpulu_{_name}").argtypes = _parameters
lib.gpulu_context_destroy.restype = lib.gpulu_matrix_destroy.restype = None
lib.gpulu_shutdown.restype = lib.gpulu_python_trim.restype = None
lib.gpulu_last_error.restype = lib.gpulu_version.restype = c_char_p


class OutOfMemoryError(MemoryError):
    """The library had no room for a call, and changed nothing."""


def check(status: int) -> int:
    """Raises unless the call ran. A failed or inaccurate member is left to the caller."""
    if status in (OK, SINGULAR, NOT_FINITE, INACCURATE):
        return status
    error = {INVALID_ARGUMENT: ValueError, OUT_OF_MEMORY: OutOfMemoryError}.get(
        status, RuntimeError
    )
    raise error(lib.gpulu_last_error().decode(errors="replace"))


def version() -> str:
    return str(lib.gpulu_version().decode())


def drop_in_path(library: Literal["lapack", "cusolver"] = "lapack") -> str:
    """The file to name in LD_PRELOAD, so that other packages' own functions use gpulu.

    "lapack" is for NumPy and SciPy, and "cusolver" for CuPy and PyTorch.
    """
    if library not in ("lapack", "cusolver"):
        raise ValueError(f'library = {library!r} is not "lapack" or "cusolver"')
    path = Path(__file__).with_name(f"libgpulu_{library}.so")
    if not path.exists():
        raise FileNotFoundError(f"this build of gpulu has no {path.name}: it was made without CUDA")
    return str(path)
