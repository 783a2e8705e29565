"""Band matrices, stored as scipy.linalg.solve_banded takes them."""

from operator import index
from typing import Any, Unpack

from ._arrays import Array, writing
from ._batch import Batch, common_type, companion, matrices, require_finite
from ._factors import factor, settle
from ._library import lib
from ._options import FactorOptions, resolve
from ._right_sides import right_sides
from ._session import session
from ._tracing import not_compiled


def _bandwidths(l_and_u: Any) -> tuple[int, int]:
    try:
        kl, ku = map(index, l_and_u)
    except (TypeError, ValueError):
        raise TypeError(f"(kl, ku) = {l_and_u!r} is not a pair of integers") from None
    if min(kl, ku) < 0:
        raise ValueError(f"(kl, ku) = {(kl, ku)} has a negative bandwidth")
    return kl, ku


def _diagonals(value: Any, kl: int, ku: int) -> Batch:
    ab = matrices(value, "ab", square=False)
    if ab.is_list:
        raise ValueError("solve_banded needs bands of one order, in one array, but ab is a list")
    shape = tuple(ab.result().shape)
    if shape[-2] != kl + ku + 1:
        raise ValueError(
            f"ab has shape {shape}, but (kl, ku) = {(kl, ku)}: "
            f"it needs kl + ku + 1 = {kl + ku + 1} rows"
        )
    return ab


def _require_finite_band(ab: Batch, kl: int, ku: int) -> None:
    """The corners of ab that lie outside the matrix do not count."""
    is_finite = ab.kind.xp.isfinite(ab.result())
    if is_finite.all():
        return
    for distance in range(1, ku + 1):
        is_finite[..., ku - distance, :distance] = True
    for distance in range(1, kl + 1):
        is_finite[..., ku + distance, -distance:] = True
    if not is_finite.all():
        raise ValueError("ab must not contain infs or NaNs, except in its unused corners")


def _lapack_storage(ab: Batch, kl: int, dtype: str) -> Batch:
    """A copy of ab below kl further rows, which the factors fill."""
    *stack, rows, order = ab.result().shape
    storage = ab.kind.empty_column_major((*stack, kl + rows, order), dtype)
    ab.kind.assign(storage[..., kl:, :], ab.result())
    return ab.with_parts([storage])


@not_compiled
def solve_banded(
    l_and_u: tuple[int, int],
    ab: Any,
    b: Any,
    overwrite_ab: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    **options: Unpack[FactorOptions],
) -> Array:
    """The solution x of a @ x = b for a band matrix a, as from scipy.linalg.solve_banded.

    l_and_u is (kl, ku), the numbers of diagonals below the main one and above it. ab has shape
    (..., kl + ku + 1, n), with a[i, j] in ab[ku + i - j, j]; its unused corners may hold anything.
    b is as in `solve`. Raises LinAlgError for a singular matrix. overwrite_ab has no effect, since
    the factors need more rows than ab has.
    """
    settings = resolve(options, FactorOptions)
    kl, ku = _bandwidths(l_and_u)
    ab = _diagonals(ab, kl, ku)
    b = companion(b, "b", ab)
    dtype = common_type(ab, b)
    with session(ab.kind, settings) as s:
        if check_finite:
            _require_finite_band(ab, kl, ku)
            require_finite(b)
        columns, x = right_sides(ab, b, dtype, writing(overwrite_b))
        if columns.elements > 0:
            matrix = s.wrap_band(_lapack_storage(ab, kl, dtype), kl, ku)
            settle(s, factor(s, lib.gpulu_gesv, ab, matrix, s.wrap(columns)), matrix, ab, columns)
    return x.result()
