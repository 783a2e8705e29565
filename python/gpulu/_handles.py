"""The solves, inverses and determinants that are no operator: those of lists, and refined ones.

Their arrays are plain.
"""

from collections.abc import Callable
from typing import TypeVar

from . import _library as c
from ._arrays import Access, Array, writing
from ._batch import Batch
from ._factors import factor, settle, with_working_copy
from ._library import lib
from ._operators import Call
from ._right_sides import right_sides
from ._session import Matrix, Session, session

T = TypeVar("T")


def _solve_plain(s: Session, a: Batch, x: Batch, dtype: str, overwrite_a: bool) -> None:
    """Overwrites the right-hand sides in x with the solution."""
    columns = s.wrap(x)

    def work(matrix: Matrix) -> None:
        settle(s, factor(s, lib.gpulu_gesv, a, matrix, columns), matrix, a, x)

    if columns.elements > 0:
        with_working_copy(s, a, dtype, overwrite_a, work)


def _solve_refined(s: Session, a: Batch, x: Batch, dtype: str) -> None:
    if a.is_list:
        raise ValueError("refine = True needs matrices of one order, in one array, but a is a list")
    b = x.column_major(dtype, Access.COPY)
    operands = (s.wrap(a.packed(dtype, Access.READ)), s.wrap(b), s.wrap(x))
    if s.run(lib.gpulu_solve_refined, *operands, None, None) != c.OK:
        # Only a plain solve tells which members failed, and how. It pivots, as the fallback did.
        s.set_pivoting(True)
        x.parts[0][...] = b.parts[0]
        _solve_plain(s, a, x, dtype, overwrite_a=False)


def solve(call: Call, a: Batch, b: Batch, overwrite_a: bool, overwrite_b: bool) -> Array:
    with session(a.kind, call.settings) as s:
        columns, x = right_sides(a, b, call.dtype, writing(overwrite_b))
        if call.settings.refine:
            _solve_refined(s, a, columns, call.dtype)
        else:
            _solve_plain(s, a, columns, call.dtype, overwrite_a)
    return x.result()


def invert_list(call: Call, a: Batch, overwrite_a: bool) -> Batch:
    with session(a.kind, call.settings) as s:
        x = a.column_major(call.dtype, writing(overwrite_a))
        matrix = s.wrap(x)
        settle(s, factor(s, lib.gpulu_inverse, a, matrix), matrix, a, x)
    return x


def measure_list(
    measure: Callable[[Session, Matrix, Batch, str], T], call: Call, a: Batch, overwrite_a: bool
) -> T:
    with session(a.kind, call.settings) as s:
        matrix = s.wrap(a.column_major(call.dtype, writing(overwrite_a)))
        factor(s, lib.gpulu_getrf, a, matrix)
        return measure(s, matrix, a, call.dtype)
