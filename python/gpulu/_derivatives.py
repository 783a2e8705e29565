"""The operators' derivatives and batching, written once for PyTorch and JAX.

Each rule is made of operators and of the framework's own operations, so it can be differentiated
and batched in turn. None of them factors a matrix again. A derivative of None stands for zero.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Any, TypeAlias

from . import _library as c
from ._arrays import Array, is_complex
from ._operators import (
    DET,
    INFO,
    INV_FACTORED,
    LU,
    PIVOTS,
    SLOGDET,
    SOLVE_FACTORED,
    VALUE,
    A,
    B,
    Call,
    Operator,
    X,
)

# A batched gemm takes many times as long as elementwise operations do for sums of so few terms.
_LONGEST_SUM = 4

# An application's inputs and outputs, by role.
Known: TypeAlias = Mapping[int, Array]


@dataclass(frozen=True)
class Framework:
    xp: Any
    apply: Callable[..., Sequence[Array]]  # takes an Operator, a Call and the inputs
    constant: Callable[[Array], Array]  # the same values, with no derivative
    matmul: Callable[[Array, Array], Array]  # in its operands' own precision
    indices: Callable[[Array], Array]  # 0, 1, 2, ... along an array's last axis


def needed_roles(operator: Operator) -> tuple[int, ...]:
    """What its rules read."""
    if B in operator.inputs:
        return A, X, LU, PIVOTS
    return (X,) if X in operator.outputs else (A, VALUE, INFO, LU, PIVOTS)


def _product(f: Framework, x: Array, y: Array) -> Array:
    if x.shape[-1] == 1:
        return x * y
    if x.shape[-1] <= _LONGEST_SUM:
        return (x[..., None] * y[..., None, :, :]).sum(-2)
    return f.matmul(x, y)


def _adjoint(x: Array) -> Array:
    return x.mT.conj()


def _with_factors(
    f: Framework, operator: Operator, call: Call, trans: int, *inputs: Array
) -> Array:
    """Its last two inputs are the factors. The first call has reported all the progress."""
    keywords = {name: value for name, value in call.keywords.items() if name != "progress"}
    settings = replace(call.settings, progress=None) if call.settings.progress else call.settings
    call = Call(call.dtype, settings, keywords, trans)
    return f.apply(operator, call, *inputs[:-2], f.constant(inputs[-2]), inputs[-1])[0]


def _solve(f: Framework, call: Call, known: Known, b: Array, trans: int) -> Array:
    return _with_factors(f, SOLVE_FACTORED, call, trans, known[A], b, known[LU], known[PIVOTS])


def _transposed_inverse(f: Framework, call: Call, a: Array, lu: Array, pivots: Array) -> Array:
    return _with_factors(f, INV_FACTORED, call, c.NO_TRANS, a, lu, pivots).mT


def _cofactors(f: Framework, call: Call, known: Known) -> Array:
    """det(a) * inv(a).T, which is the determinant's derivative even where a is singular.

    Cofactors change little with a pivot, so a zero one is replaced with one that is far below its
    column's rounding errors. The derivative of such cofactors would be lost to cancellation, and is
    made NaN.
    """
    xp, a, lu, pivots = f.xp, known[A], f.constant(known[LU]), known[PIVOTS]
    if a.shape[-1] == 0:
        return a
    limits, index = xp.finfo(a.dtype), f.indices(a)
    diagonal = xp.diagonal(lu, 0, -2, -1)
    small = xp.amax(abs(f.constant(a)), -2) * float(limits.eps) ** 2
    diagonal = xp.where(
        diagonal != 0, diagonal, xp.where(small > 0, small, float(limits.tiny) ** 0.5)
    )
    lu = xp.where(index[:, None] == index, diagonal[..., None], lu)

    is_singular = known[INFO] > 0
    signed_pivots = xp.where(pivots == index + 1, diagonal, -diagonal)
    det = xp.where(is_singular, signed_pivots.prod(-1), known[VALUE])[..., None, None]
    a = a * xp.where(is_singular[..., None, None], nan, xp.ones_like(det))
    return det * _transposed_inverse(f, call, a, lu, pivots)


def tangents(
    f: Framework, operator: Operator, call: Call, known: Known, da: Array, db: Array
) -> tuple[Array, ...]:
    """Of the operator's results. At least one of da and db is given."""
    if B in operator.inputs:
        if da is not None:
            change = _product(f, da if call.trans == c.NO_TRANS else _adjoint(da), known[X])
            db = -change if db is None else db - change
        return (_solve(f, call, known, db, call.trans),)
    if operator is DET:
        return ((_cofactors(f, call, known) * da).sum((-2, -1)),)
    if operator is SLOGDET:
        slopes = _transposed_inverse(f, call, known[A], known[LU], known[PIVOTS])
        d_log, sign = (slopes * da).sum((-2, -1)), known[VALUE]
        if is_complex(call.dtype):
            return 1j * d_log.imag * sign, d_log.real
        return f.xp.zeros_like(sign), d_log
    return (-_product(f, _product(f, known[X], da), known[X]),)


def gradients(
    f: Framework,
    operator: Operator,
    call: Call,
    known: Known,
    slopes: Sequence[Array],
    wants_a: bool,
) -> tuple[Array, Array]:
    """Of a and b, from those of the results, which are not all None. Only PyTorch asks."""
    slope = slopes[0]
    if B in operator.inputs:
        is_adjoint, x = call.trans == c.CONJ_TRANS, known[X]
        of_b = _solve(f, call, known, slope, c.NO_TRANS if is_adjoint else c.CONJ_TRANS)
        left, right = (x, of_b) if is_adjoint else (of_b, x)
        return _product(f, -left, _adjoint(right)) if wants_a else None, of_b
    if operator is DET:
        return slope[..., None, None] * _cofactors(f, call, known).conj(), None
    if operator is SLOGDET:
        sign = known[VALUE]
        weight = f.xp.zeros_like(sign) if slopes[1] is None else slopes[1]
        if slope is not None and is_complex(call.dtype):
            weight = weight + 1j * (sign.conj() * slope).imag
        inverse = _transposed_inverse(f, call, known[A], known[LU], known[PIVOTS])
        return weight[..., None, None] * inverse.conj(), None
    adjoint = f.xp.resolve_conj(_adjoint(known[X]))  # once, where each product would do it again
    return -_product(f, _product(f, adjoint, slope), adjoint), None


def batched(
    xp: Any,
    apply: Callable[..., Sequence[Array]],
    operator: Operator,
    size: int,
    inputs: Sequence[Array],
    axes: Sequence[int | None],
) -> tuple[tuple[Array, ...], tuple[int | None, ...]]:
    """vmap's rule: the outputs, and each one's mapped axis. `apply` takes the inputs."""
    mapped = [role for role, axis in zip(operator.inputs, axes, strict=True) if axis is not None]
    if mapped == [B]:  # a is factored once, and b's members become further columns
        a, b, *factors = inputs
        b = xp.moveaxis(b, axes[1], -2)
        x, *rest = apply(a, b.reshape((*b.shape[:-2], size * b.shape[-1])), *factors)
        return (x.reshape(b.shape), *rest), (b.ndim - 2, *[None] * len(rest))
    stacks = [
        xp.broadcast_to(array, (size, *array.shape))
        if axis is None
        else xp.moveaxis(array, axis, 0)
        for array, axis in zip(inputs, axes, strict=True)
    ]
    return tuple(apply(*stacks)), (0,) * len(operator.outputs)
