"""Steps that the public functions share: where to factor, and what to do about failed members."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from math import nan
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._arrays import Access, is_complex, type_name, writing
from ._batch import Batch
from ._library import OutOfMemoryError, lib
from ._session import Matrix, Session

T = TypeVar("T")

# About where the library begins to use the GPU for a host matrix.
UPLOAD_BYTES = 128 << 10


def with_working_copy(
    s: Session, a: Batch, dtype: str, overwrite: bool, work: Callable[[Matrix], T]
) -> T:
    """Calls work on a matrix that holds a's values, and that it may overwrite.

    A large host stack is uploaded, so that it makes one trip however many steps work has. If the
    GPU has no room for that, the library streams it from the host, in either order.
    """
    is_large = a.elements * np.dtype(dtype).itemsize >= UPLOAD_BYTES
    if a.kind.device is not None or a.is_list or not is_large:
        return work(s.wrap(a.column_major(dtype, writing(overwrite))))
    with suppress(OutOfMemoryError):
        return work(s.upload(a, dtype))
    copy = a.packed(dtype, Access.OVERWRITE) if overwrite else a.column_major(dtype, Access.COPY)
    return work(s.wrap(copy))


def get_info(s: Session, lu: Matrix, a: Batch) -> NDArray[np.int32]:
    """For each member: 0, its first zero pivot counted from 1, or -1 if it is not finite."""
    info = np.empty(a.stack, np.int32)
    s.call(lib.gpulu_get_info, lu, info.ctypes)
    return info


def member_name(name: str, index: Iterable[int]) -> str:
    """Such as "a[1, 0]", or just "a" if that is one matrix."""
    subscripts = ", ".join(map(str, index))
    return f"{name}[{subscripts}]" if subscripts else name


def describe_zero_pivots(info: NDArray[np.int32], name: str, pivoting: bool = True) -> str | None:
    """info has the shape of the stack that is so named."""
    members = np.argwhere(info > 0)
    if len(members) == 0:
        return None
    others = f", as do {len(members) - 1} more" if len(members) > 1 else ""
    message = f"{member_name(name, members[0])} has a pivot of exactly zero{others}"
    if pivoting:
        return f"Singular matrix: {message}"
    return f"{message}, and pivoting is off: try pivoting=True"


def factor(
    s: Session, function: Callable[..., int], a: Batch, matrix: Matrix, *rest: Matrix
) -> int:
    """Runs a function that factors a's values in matrix, and returns its status.

    Without pivoting, a zero pivot leaves no factors and says nothing about the matrix, so it raises
    here. Later steps can take any zero pivot as proof of a singular matrix.
    """
    status = s.run(function, matrix, *rest)
    may_be_void = status != c.OK and not s.pivoting
    if may_be_void and (message := describe_zero_pivots(get_info(s, matrix, a), a.name, False)):
        raise s.kind.error(message)
    return status


def settle(s: Session, status: int, lu: Matrix, a: Batch, result: Batch) -> None:
    """As NumPy does, raises for a singular member of a, and gives a non-finite one NaN."""
    if status == c.OK:
        return
    info = get_info(s, lu, a)
    if message := describe_zero_pivots(info, a.name):
        raise s.kind.error(message)
    failed = np.flatnonzero(info)
    void = complex(nan, nan) if is_complex(type_name(result.parts[0].dtype)) else nan
    if a.is_list or not a.stack:
        for k in failed:
            result.parts[k][...] = void
    else:
        result.parts[0][tuple(i.tolist() for i in np.unravel_index(failed, a.stack))] = void
