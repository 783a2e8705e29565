"""The functions that are named as in numpy.linalg and torch.linalg. They can be differentiated."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

from . import _handles
from ._arrays import Array
from ._batch import Batch, common_type, companion, matrices
from ._determinants import SlogdetResult, det_of, slogdet_of
from ._operators import DET, INV, INV_EX, SLOGDET, SOLVE, SOLVE_EX, A, B, Call, Operator
from ._options import FactorOptions, SolveOptions, resolve
from ._refined import refine, require_stack
from ._repeats import repeatable
from ._right_sides import fold_each
from ._run import Run
from ._tracing import compilable


class SolveExResult(NamedTuple):
    result: Array
    info: Array


class InvExResult(NamedTuple):
    inverse: Array
    info: Array


def _call(options: Mapping[str, Any], allowed: Any, *batches: Batch) -> Call:
    return Call(common_type(*batches), resolve(options, allowed), options)


def _is_plain_list(a: Batch, *others: Array) -> bool:
    """Such a list is one batch for the library. Any other goes member by member."""
    return a.is_list and a.kind.is_plain([*a.parts, *others])


def _apply(
    operator: Operator,
    call: Call,
    a: Batch,
    sides: Sequence[Array] = (),
    overwrite: tuple[bool, ...] = (),
    prefers_c_order: bool = False,
) -> list[Sequence[Array]]:
    """The operator's outputs for each of a's parts. `overwrite` is about a, and then b."""
    kind, outputs = a.kind, list[Sequence[Array]]()
    overwrites = [role for role, allowed in zip((A, B), overwrite, strict=False) if allowed]
    for k, part in enumerate(a.parts):
        inputs = (part, sides[k]) if sides else (part,)
        named = replace(call, name=a.part_name(k)) if a.is_list else call
        if kind.is_plain(inputs):
            run = Run(operator, named, kind)
            outputs.append(run.outputs(inputs, overwrites, prefers_c_order))
        else:
            outputs.append(kind.framework().apply(operator, named, *inputs))
    return outputs


def _one_each(a: Batch, outputs: list[Sequence[Array]], index: int) -> Array:
    """An output that has one number for each matrix, as one array."""
    return a.kind.xp.stack([o[index] for o in outputs]) if a.is_list else outputs[0][index]


def _solve(
    operator: Operator, call: Call, a: Batch, b: Batch, overwrite: tuple[bool, bool]
) -> SolveExResult:
    folded = fold_each(a, b)
    outputs = _apply(operator, call, a, [sides for sides, _ in folded], overwrite)
    x = [unfold(o[0]) for (_, unfold), o in zip(folded, outputs, strict=True)]
    return SolveExResult(x if a.is_list else x[0], _one_each(a, outputs, 1))


@compilable
@repeatable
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
    are lists, and so is x. Raises LinAlgError for a singular matrix, except that JAX's gives NaN.
    `options` has the keywords.
    """
    a = matrices(a, "a", traced=True, beside=b)
    b = companion(b, "b", a, traced=True)
    call = _call(options, SolveOptions, a, b)
    if call.settings.refine:
        a = require_stack(a.require_plain(), "refine = True")
        return refine(call.settings, a, b.require_plain()).x
    if _is_plain_list(a, *b.parts):
        return _handles.solve_list(call, a, b, overwrite_a, overwrite_b)
    return _solve(SOLVE, call, a, b, (overwrite_a, overwrite_b)).result


@compilable
@repeatable
def solve_ex(
    a: Any,
    b: Any,
    *,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    **options: Unpack[FactorOptions],
) -> SolveExResult:
    """As `solve`, but a failed member's solution is NaN, and on the device the call does not wait.

    info has a number for each of a's matrices: 0, its first zero pivot counted from 1, or -1 if it
    is not finite.
    """
    a = matrices(a, "a", traced=True, beside=b)
    b = companion(b, "b", a, traced=True)
    return _solve(SOLVE_EX, _call(options, FactorOptions, a, b), a, b, (overwrite_a, overwrite_b))


@compilable
@repeatable
def inv(a: Any, *, overwrite_a: bool = False, **options: Unpack[FactorOptions]) -> Array:
    """The inverse of each matrix of a, as from numpy.linalg.inv.

    a has shape (..., n, n), or is a list of matrices. Raises LinAlgError for a singular one, except
    that JAX's gives NaN. The inverse is column-major if a is, and otherwise in C order.
    """
    a = matrices(a, "a", traced=True)
    call, in_c_order = _call(options, FactorOptions, a), not a.is_column_major()
    if _is_plain_list(a):
        parts = _handles.invert_list(call, a, overwrite_a).parts
    else:
        parts = [o[0] for o in _apply(INV, call, a, (), (overwrite_a,), in_c_order)]
    return a.with_parts([a.kind.in_c_order(x) for x in parts] if in_c_order else parts).result()


@compilable
@repeatable
def inv_ex(a: Any, *, overwrite_a: bool = False, **options: Unpack[FactorOptions]) -> InvExResult:
    """As `inv`, but a failed member's inverse is NaN, and on the device the call does not wait.

    info is as from `solve_ex`. The inverse is column-major, unless it has overwritten a.
    """
    a = matrices(a, "a", traced=True)
    outputs = _apply(INV_EX, _call(options, FactorOptions, a), a, (), (overwrite_a,))
    return InvExResult(a.with_parts([o[0] for o in outputs]).result(), _one_each(a, outputs, 1))


@compilable
@repeatable
def det(a: Any, *, overwrite_a: bool = False, **options: Unpack[FactorOptions]) -> Array:
    """The determinant of each matrix of a, as from numpy.linalg.det."""
    a = matrices(a, "a", traced=True)
    call = _call(options, FactorOptions, a)
    if _is_plain_list(a):
        return _handles.measure_list(det_of, call, a, overwrite_a)
    return _one_each(a, _apply(DET, call, a, (), (overwrite_a,)), 0)[()]


@compilable
@repeatable
def slogdet(
    a: Any, *, overwrite_a: bool = False, **options: Unpack[FactorOptions]
) -> SlogdetResult:
    """Each determinant as sign * exp(logabsdet), as from numpy.linalg.slogdet."""
    a = matrices(a, "a", traced=True)
    call = _call(options, FactorOptions, a)
    if _is_plain_list(a):
        return _handles.measure_list(slogdet_of, call, a, overwrite_a)
    outputs = _apply(SLOGDET, call, a, (), (overwrite_a,))
    return SlogdetResult(_one_each(a, outputs, 0)[()], _one_each(a, outputs, 1)[()])
