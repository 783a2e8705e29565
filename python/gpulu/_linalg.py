"""The functions that are named as in numpy.linalg."""

from collections.abc import Callable
from math import prod
from typing import Any, TypeVar, Unpack

from . import _library as c
from ._arrays import Access, Array, writing
from ._batch import Batch, common_type, companion, matrices
from ._factors import SlogdetResult, det_of, factor, settle, slogdet_of, with_working_copy
from ._library import lib
from ._options import FactorOptions, SolveOptions, resolve
from ._right_sides import right_sides
from ._session import Matrix, Session, session

T = TypeVar("T")

# Up to this order, in every type, gpulu_gesv factors and solves a stack in one kernel.
_ONE_KERNEL_ORDER = 64


def _copy_for_solve(a: Batch, dtype: str) -> Batch:
    """A working copy of device matrices. Small ones are made column-major on the way, for gesv."""
    if not a.is_list and prod(a.stack) > 1 and a.parts[0].shape[-1] <= _ONE_KERNEL_ORDER:
        return a.column_major(dtype, Access.COPY)
    return a.packed(dtype, Access.COPY)


def _solve_plain(s: Session, a: Batch, x: Batch, dtype: str, overwrite_a: bool) -> None:
    """Overwrites the right-hand sides in x with the solution."""
    columns = s.wrap(x)
    if columns.elements == 0:
        return

    def with_a(matrix: Matrix) -> None:
        settle(factor(s, lib.gpulu_gesv, a, matrix, columns), matrix, a, x)

    def with_transpose(matrix: Matrix) -> None:
        share = matrix.elements / (matrix.elements + 3 * columns.elements)  # of the flops
        factor(s, lib.gpulu_getrf, a, matrix, span=(0, share))
        settle(s.run(lib.gpulu_getrs, matrix, c.TRANS, columns, span=(share, 1)), matrix, a, x)

    # A matrix in C order is its own transpose in the library's order.
    if a.is_column_major():
        with_working_copy(s, a, dtype, overwrite_a, with_a)
    else:
        with_working_copy(s, a.transpose(), dtype, overwrite_a, with_transpose)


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


def solve(
    a: Any,
    b: Any,
    *,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    **options: Unpack[SolveOptions],
) -> Array:
    """The solution x of a @ x = b, as from numpy.linalg.solve.

    a has shape (..., n, n), and b has shape (n,) or (..., n, k); their stacks broadcast. Or both
    are lists, and so is x. Raises LinAlgError for a singular matrix. `options` has the keywords.
    """
    settings = resolve(options, SolveOptions)
    a = matrices(a, "a")
    b = companion(b, "b", a)
    dtype = common_type(a, b)
    with session(a.kind, settings) as s:
        if a.kind.device is not None and not (settings.refine or overwrite_a):
            # First, so that the GPU makes this copy while the host prepares the rest.
            a, overwrite_a = _copy_for_solve(a, dtype), True
        columns, x = right_sides(a, b, dtype, writing(overwrite_b))
        if settings.refine:
            _solve_refined(s, a, columns, dtype)
        else:
            _solve_plain(s, a, columns, dtype, overwrite_a)
    return x.result()


def inv(a: Any, *, overwrite_a: bool = False, **options: Unpack[FactorOptions]) -> Array:
    """The inverse of each matrix of a, as from numpy.linalg.inv.

    a has shape (..., n, n), or is a list of matrices. Raises LinAlgError for a singular one.
    """
    settings = resolve(options, FactorOptions)
    a = matrices(a, "a")
    dtype = common_type(a)
    with session(a.kind, settings) as s:
        x = a.packed(dtype, writing(overwrite_a))
        # The inverse of the transpose is the transpose of the inverse, so either order will do.
        matrix = s.wrap(x if x.is_column_major() else x.transpose())
        settle(factor(s, lib.gpulu_inverse, a, matrix), matrix, a, x)
    return x.result()


def _from_factors(
    measure: Callable[[Matrix, Batch, str], T], a: Any, overwrite_a: bool, options: FactorOptions
) -> T:
    settings = resolve(options, FactorOptions)
    a = matrices(a, "a")
    dtype = common_type(a)
    with session(a.kind, settings) as s:

        def work(matrix: Matrix) -> T:
            factor(s, lib.gpulu_getrf, a, matrix)
            return measure(matrix, a, dtype)

        return with_working_copy(s, a, dtype, overwrite_a, work)


def det(a: Any, *, overwrite_a: bool = False, **options: Unpack[FactorOptions]) -> Array:
    """The determinant of each matrix of a, as from numpy.linalg.det."""
    return _from_factors(det_of, a, overwrite_a, options)


def slogdet(
    a: Any, *, overwrite_a: bool = False, **options: Unpack[FactorOptions]
) -> SlogdetResult:
    """Each determinant as sign * exp(logabsdet), as from numpy.linalg.slogdet."""
    return _from_factors(slogdet_of, a, overwrite_a, options)
