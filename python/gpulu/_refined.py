"""The solves that refine their solution, and report on it. Their arrays are plain."""

from collections.abc import Callable, Sequence
from math import isnan, nan
from typing import Any, NamedTuple, Unpack
from warnings import warn

import numpy as np

from . import _library as c
from ._arrays import Access, Array
from ._batch import Batch, common_type, companion, matrices
from ._factors import factor, member_name, settle, with_working_copy
from ._library import lib
from ._options import FactorOptions, Options, Settings, resolve
from ._right_sides import right_sides
from ._session import Matrix, Session, session
from ._tracing import not_compiled


class SolveRefinedResult(NamedTuple):
    x: Array
    backward_error: Array
    iterations: Array


class GesvxResult(NamedTuple):
    x: Array
    rcond: Array
    forward_error: Array
    backward_error: Array


class LinAlgWarning(RuntimeWarning):
    """A solution from `gesvx` may have no correct digit."""


def require_stack(a: Batch, caller: str) -> Batch:
    if a.is_list:
        raise ValueError(f"{caller} needs matrices of one order, in one array, but a is a list")
    return a


class _Solved(NamedTuple):
    status: int
    x: Batch  # in the shape that the caller gets
    columns: Batch  # the same memory, as one matrix for each of a's
    reports: list[Array]


def _solve(
    s: Session, function: Callable[..., int], a: Batch, b: Batch, report_types: Sequence[str]
) -> _Solved:
    """Calls gpulu_solve_refined or gpulu_gesvx. A failed member's solution is NaN."""
    dtype = common_type(a, b)
    sides, _ = right_sides(a, b, dtype, Access.READ)
    columns, x = right_sides(a, b, dtype, Access.COPY)
    columns.result()[...] = nan  # gpulu_solve_refined leaves a failed member's x as it was
    reports = [s.kind.empty(a.stack, report_type) for report_type in report_types]
    operands = (s.wrap(a.packed(dtype, Access.READ)), s.wrap(sides), s.wrap(columns))
    status = s.run(function, *operands, *map(s.kind.address, reports))
    return _Solved(status, x, columns, [report[()] for report in reports])


def refine(settings: Settings, a: Batch, b: Batch) -> SolveRefinedResult:
    with session(a.kind, settings) as s:
        solved = _solve(s, lib.gpulu_solve_refined, a, b, ("float64", "int32"))

        def find_failures(matrix: Matrix) -> None:
            settle(s, factor(s, lib.gpulu_getrf, a, matrix), matrix, a, solved.columns)

        if solved.status != c.OK:
            # The library keeps no factors, so factor again to learn which members failed, and how.
            # Pivot, as its own last attempt did.
            s.set_pivoting(True)
            with_working_copy(s, a, common_type(a, b), False, find_failures)
    return SolveRefinedResult(solved.x.result(), *solved.reports)


@not_compiled
def solve_refined(a: Any, b: Any, **options: Unpack[FactorOptions]) -> SolveRefinedResult:
    """The solution of `solve` with refine=True, and two reports for each of a's matrices.

    backward_error is the worst column's |b - a @ x| / (|a| |x|), in the infinity norm. iterations
    counts the steps of refinement, and is negative if the matrix had to be factored in its own
    type. Raises LinAlgError for a singular matrix. It cannot be differentiated or traced.
    """
    settings = resolve(options, FactorOptions)
    a = require_stack(matrices(a, "a"), "solve_refined")
    return refine(settings, a, companion(b, "b", a))


def _describe_doubt(rcond: float, bound: float) -> str:
    if isnan(rcond):
        return "holds NaN or infinity, or its factors overflow"
    if rcond == 0:
        return "is singular to working precision"
    if isnan(bound):
        return "has a right-hand side or a solution that is not finite"
    return (
        f"has an rcond of {rcond:.1e} and an error bound of {bound:.1e}, "
        "so its solution may have no correct digit"
    )


def _describe_doubts(result: GesvxResult, name: str, dtype: str) -> str:
    """Names the first member that is not to be trusted, by the library's rule. There is one."""
    rcond, bound = np.array(result.rcond.tolist()), np.array(result.forward_error.tolist())
    members = np.argwhere(~((rcond >= np.finfo(dtype).eps / 2) & (bound < 1)))
    first = tuple(members[0])
    others = f"; {len(members) - 1} more cannot be trusted either" if len(members) > 1 else ""
    return f"{member_name(name, first)} {_describe_doubt(rcond[first], bound[first])}{others}"


@not_compiled
def _gesvx(a: Any, b: Any, options: Options) -> tuple[GesvxResult, str | None]:
    """The result, and any warning. `gesvx` gives that, since it knows how far up its caller is."""
    settings = resolve(options, Options)
    a = require_stack(matrices(a, "a"), "gesvx")
    b = companion(b, "b", a)
    with session(a.kind, settings) as s:
        solved = _solve(s, lib.gpulu_gesvx, a, b, ["float64"] * 3)
    result = GesvxResult(solved.x.result(), *solved.reports)
    if solved.status == c.OK:
        return result, None
    return result, _describe_doubts(result, a.name, common_type(a, b))


def gesvx(a: Any, b: Any, **options: Unpack[Options]) -> GesvxResult:
    """Solves a @ x = b as LAPACK's gesvx does: it scales, factors, refines and bounds the error.

    a and b are arrays, as in `solve`. Each report has a number for each of a's matrices: rcond of
    the scaled matrix, an estimated bound on |x - true x| / |x| in the infinity norm, and the
    componentwise backward error. The errors are those of its worst column. A singular matrix has
    rcond 0, and NaN for the rest and for x. Gives a LinAlgWarning unless every rcond is at least
    the unit roundoff and every bound is below 1. It cannot be differentiated or traced.
    """
    result, warning = _gesvx(a, b, options)
    if warning:
        warn(warning, LinAlgWarning, stacklevel=2)
    return result
