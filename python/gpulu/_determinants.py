"""Determinants from a handle's factors."""

from typing import NamedTuple

from ._arrays import Array, real_type
from ._batch import Batch
from ._library import lib
from ._session import Matrix, Session


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


def det_of(s: Session, lu: Matrix, a: Batch, dtype: str) -> Array:
    value = s.kind.empty(a.stack, dtype)
    s.call(lib.gpulu_python_det, lu, s.kind.address(value), None)
    return value[()]


def slogdet_of(s: Session, lu: Matrix, a: Batch, dtype: str) -> SlogdetResult:
    sign, log_abs = s.kind.empty(a.stack, dtype), s.kind.empty(a.stack, real_type(dtype))
    s.call(lib.gpulu_python_det, lu, s.kind.address(sign), s.kind.address(log_abs))
    return SlogdetResult(sign[()], log_abs[()])
