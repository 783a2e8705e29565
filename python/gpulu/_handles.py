"""The solves, inverses and determinants of lists, which are no operator. Their arrays are plain."""

from collections.abc import Callable
from typing import TypeVar

from ._arrays import Array, writing
from ._batch import Batch
from ._factors import factor, settle
from ._library import lib
from ._operators import Call
from ._right_sides import right_sides
from ._session import Matrix, Session, session

T = TypeVar("T")


def solve_list(call: Call, a: Batch, b: Batch, overwrite_a: bool, overwrite_b: bool) -> Array:
    with session(a.kind, call.settings) as s:
        columns, x = right_sides(a, b, call.dtype, writing(overwrite_b))
        if columns.elements > 0:
            matrix = s.wrap(a.column_major(call.dtype, writing(overwrite_a)))
            settle(s, factor(s, lib.gpulu_gesv, a, matrix, s.wrap(columns)), matrix, a, columns)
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
