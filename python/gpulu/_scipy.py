"""The functions that are named as in scipy.linalg. Factors pass freely between the two."""

import warnings
from math import prod
from typing import Any, Literal, Unpack

from . import _library as c
from ._arrays import Access, Array, Kind, Shape, type_name, writing
from ._batch import Batch, common_type, companion, matrices, require_finite
from ._factors import describe_zero_pivots, factor, get_info, settle
from ._library import lib
from ._options import FactorOptions, Options, resolve
from ._right_sides import right_sides
from ._session import session
from ._tracing import not_compiled


def _pivot_shapes(lu: Batch) -> list[Shape]:
    return [(*part.shape[:-2], min(part.shape[-2:])) for part in lu.parts]


def _empty_pivots(lu: Batch) -> Array:
    """The library's one list of all the pivots."""
    return lu.kind.empty((sum(map(prod, _pivot_shapes(lu))),), "int32")


def _split_pivots(lu: Batch, pivots: Array) -> Batch:
    """Views of that list in SciPy's shapes."""
    views, start = [], 0
    for shape in _pivot_shapes(lu):
        views.append(pivots[start : start + prod(shape)].reshape(shape))
        start += prod(shape)
    return lu.with_parts(views)


def _require_exchanges(kind: Kind, piv: Array, name: str) -> None:
    """Step i exchanges row i with itself or a later one. No other convention's pivots do that.

    Those that count from 1 end with the order, and a permutation other than the identity moves some
    row upwards.
    """
    order = piv.shape[-1]
    steps = kind.xp.ones_like(piv.reshape(-1)[:order]).cumsum(0) - 1
    if not ((piv < steps) | (piv >= order)).any():
        return
    if not ((piv < 0) | (piv >= order)).any():
        raise ValueError(
            f"{name} has an entry less than its index, so it does not list row exchanges; "
            "a permutation will not do"
        )
    counts_from_1 = ((piv > steps) & (piv <= order)).all()
    advice = f"; if it counts from 1, as PyTorch's does, pass {name} - 1" if counts_from_1 else ""
    raise ValueError(f"{name} has a pivot outside 0 to {order - 1}{advice}")


def _import_pivots(lu: Batch, piv: Batch) -> Array:
    pivots = _empty_pivots(lu)
    for k, (given, view) in enumerate(zip(piv.parts, _split_pivots(lu, pivots).parts, strict=True)):
        name = piv.part_name(k)
        if given.shape != view.shape:
            raise ValueError(f"{name} has shape {tuple(given.shape)}, not {tuple(view.shape)}")
        if prod(view.shape) == 0:  # of any type, since an empty list becomes an array of floats
            continue
        if not type_name(given.dtype).startswith(("int", "uint")):
            raise TypeError(f"{name} has type {type_name(given.dtype)}, not an integer one")
        given = lu.kind.packed(given, "int64", Access.READ)
        _require_exchanges(lu.kind, given, name)
        view[...] = given
    pivots += 1
    return pivots


@not_compiled
def _lu_factor(
    a: Any, overwrite_a: bool, check_finite: bool, options: FactorOptions
) -> tuple[Array, Array, str | None]:
    """The factors, the pivots, and what to warn of."""
    settings = resolve(options, FactorOptions)
    a = matrices(a, "a", square=False)
    dtype = common_type(a)
    with session(a.kind, settings) as s:
        if check_finite:
            require_finite(a)
        lu = a.column_major(dtype, writing(overwrite_a))
        pivots = _empty_pivots(lu)
        matrix = s.wrap(lu)
        status = factor(s, lib.gpulu_getrf, a, matrix)
        s.call(lib.gpulu_get_pivots, matrix, s.kind.address(pivots))
        piv = _split_pivots(lu, s.kind.packed(pivots - 1, s.kind.pivot_type(), Access.READ))
        warning = None if status == c.OK else describe_zero_pivots(get_info(s, matrix, a), a.name)
    return lu.result(), piv.result(), warning


def lu_factor(
    a: Any, overwrite_a: bool = False, check_finite: bool = True, **options: Unpack[FactorOptions]
) -> tuple[Array, Array]:
    """The factors (lu, piv) of each matrix of a, as from scipy.linalg.lu_factor.

    a has shape (..., m, n), or is a list of matrices. Row i was exchanged with row piv[i], counted
    from 0. A singular matrix gives a RuntimeWarning. With pivoting=False, a zero pivot raises
    LinAlgError. A tensor's pivots are int64, so that PyTorch, which counts from 1, refuses them.
    """
    lu, piv, warning = _lu_factor(a, overwrite_a, check_finite, options)
    if warning:
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return lu, piv


@not_compiled
def lu_solve(
    lu_and_piv: tuple[Any, Any],
    b: Any,
    trans: Literal[0, 1, 2] = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
    **options: Unpack[Options],
) -> Array:
    """Solves with factors from lu_factor, as scipy.linalg.lu_solve does. b is as in `solve`.

    trans is 0 for the matrix, 1 for its transpose, and 2 for its conjugate transpose. Raises
    LinAlgError for a singular matrix.
    """
    settings = resolve(options, Options)
    if trans not in (c.NO_TRANS, c.TRANS, c.CONJ_TRANS):
        raise ValueError(f"trans = {trans!r} is not 0, 1 or 2")
    lu, piv = lu_and_piv
    lu = matrices(lu, "lu")
    piv, b = companion(piv, "piv", lu), companion(b, "b", lu)
    dtype = common_type(lu, b)
    with session(lu.kind, settings) as s:
        if check_finite:
            require_finite(b)
        pivots = _import_pivots(lu, piv)
        columns, x = right_sides(lu, b, dtype, writing(overwrite_b))
        matrix = s.wrap(lu.column_major(dtype, Access.READ))
        s.call(lib.gpulu_set_pivots, matrix, s.kind.address(pivots))
        status = s.run(lib.gpulu_getrs, matrix, int(trans), s.wrap(columns))
        settle(s, status, matrix, lu, columns)
    return x.result()
