"""The operators in JAX. XLA calls them as foreign functions, through lib/python/xla.c."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.custom_batching import custom_vmap
from jax.custom_derivatives import SymbolicZero, zero_from_primal

from . import _library as c
from ._arrays import Array, Shape, type_name
from ._derivatives import Framework, batched, tangents
from ._library import lib
from ._operators import (
    LU,
    ROLES,
    SOLVE_FACTORED,
    TRACED_OPTIONS,
    A,
    B,
    Call,
    Operator,
    X,
    output_form,
)
from ._options import Settings
from ._run import pack

_TARGET = "gpulu_operator"
jax.ffi.register_ffi_target(_TARGET, jax.ffi.pycapsule(lib.gpulu_python_xla_host), "cpu")
jax.ffi.register_ffi_target(_TARGET, jax.ffi.pycapsule(lib.gpulu_python_xla_device), "CUDA")


class _Static(NamedTuple):
    """What a compiled program holds of a call. It ignores `gpulu.options`, which jit cannot see."""

    operator: Operator
    options: tuple[tuple[str, Any], ...]
    trans: int = c.NO_TRANS

    def call(self, a: Array) -> Call:
        keywords = dict(self.options)
        return Call(type_name(a.dtype), Settings(**keywords), keywords, self.trans)


def _layout(role: int, shape: Shape) -> tuple[int, ...]:
    """The axes from the slowest to the fastest. XLA makes the matrices column-major for us."""
    axes = tuple(range(len(shape)))
    # XLA's compiler divides by zero if it has to transpose an empty array.
    is_matrix = role in (A, B, LU, X) and 0 not in shape
    return (*axes[:-2], axes[-1], axes[-2]) if is_matrix else axes


def _call_library(static: _Static, *arrays: Array) -> list[Array]:
    operator, call = static.operator, static.call(arrays[0])
    shapes = arrays[0].shape, arrays[1 if B in operator.inputs else 0].shape
    operands = {r: x for r, x in zip(operator.inputs, arrays, strict=True) if operator.reads(r)}
    # These only describe the results. Under shard_map they vary along the same axes as a.
    forms = (output_form(role, *shapes, call.dtype) for role in operator.outputs)
    results = [jnp.zeros_like(arrays[0], dtype, shape) for shape, dtype in forms]
    buffers = [*operands, *operator.outputs]
    numbers = [buffers.index(role) + 1 if role in buffers else 0 for role in ROLES]
    # An output that starts as a copy of an input is given that input's buffer.
    starts = {A: LU if LU in operator.outputs else X, B: X}
    function = jax.ffi.ffi_call(
        _TARGET,
        results,
        input_layouts=[_layout(role, array.shape) for role, array in operands.items()],
        output_layouts=[
            _layout(r, x.shape) for r, x in zip(operator.outputs, results, strict=True)
        ],
        input_output_aliases={
            k: operator.outputs.index(starts[role])
            for k, role in enumerate(operands)
            if role in starts
        },
    )
    packed = np.frombuffer(pack(operator, call, *shapes, numbers), np.int64)
    return list(function(*operands.values(), call=packed))


def _batchable(static: _Static, *arrays: Array) -> tuple[Array, ...]:
    def under_vmap(size: int, are_mapped: Sequence[bool], *inputs: Array) -> Any:
        axes = [0 if is_mapped else None for is_mapped in are_mapped]
        found = batched(jnp, partial(_batchable, static), static.operator, size, inputs, axes)
        pairs = zip(*found, strict=True)
        outputs = tuple(x if axis is None else jnp.moveaxis(x, axis, 0) for x, axis in pairs)
        return outputs, tuple(axis is not None for axis in found[1])

    function = custom_vmap(lambda *inputs: tuple(_call_library(static, *inputs)))
    function.def_vmap(under_vmap)
    return tuple(function(*arrays))


def _under_jvp(static: _Static, inputs: Sequence[Array], given: Sequence[Array]) -> Any:
    operator, outputs = static.operator, _with_tangents(static, *inputs)
    known = dict(zip(operator.inputs + operator.outputs, (*inputs, *outputs), strict=True))
    pairs = zip(operator.inputs, given, strict=True)
    moves = {role: tangent for role, tangent in pairs if not isinstance(tangent, SymbolicZero)}
    found: tuple[Array, ...] = ()
    if A in moves or B in moves:
        call = static.call(inputs[0])
        found = tangents(FRAMEWORK, operator, call, known, moves.get(A), moves.get(B))
    zeros = (zero_from_primal(x, symbolic_zeros=True) for x in outputs[len(found) :])
    return outputs, (*found, *zeros)


_with_tangents = jax.custom_jvp(_batchable, nondiff_argnums=(0,))
_with_tangents.defjvp(_under_jvp, symbolic_zeros=True)


def _solve_transposably(static: _Static, a: Array, b: Array) -> tuple[Array, ...]:
    """x and info. JAX's iterative solvers transpose a function of b, with no derivative."""

    def solve(matrix: Array, _: object, sides: Array) -> tuple[Array, ...]:
        return _batchable(static, matrix, sides)[:2]

    solvers = partial(solve, a), partial(solve, a.mT)
    return tuple(jax.lax.custom_linear_solve(partial(_matmul, a), b, *solvers, has_aux=True))


_solve = jax.custom_jvp(_solve_transposably, nondiff_argnums=(0,))
_solve.defjvp(lambda *given: [part[:2] for part in _under_jvp(*given)], symbolic_zeros=True)


def _solve_factored(static: _Static, a: Array, b: Array, lu: Array, pivots: Array) -> Array:
    """The one operator that a tangent passes through, so that JAX has to transpose it."""

    def solver(trans: int) -> Any:
        return lambda _, sides: _batchable(static._replace(trans=trans), lu, sides, lu, pivots)[0]

    return jax.lax.custom_linear_solve(partial(_matmul, a), b, solver(c.NO_TRANS), solver(c.TRANS))


@partial(jax.jit, static_argnums=0)
def _compiled(static: _Static, *arrays: Array) -> Sequence[Array]:
    if static.operator is SOLVE_FACTORED:
        return (_solve_factored(static, *arrays),)
    if B in static.operator.inputs:
        # Under shard_map, this makes each vary wherever the other does. XLA drops the sums.
        a, b = arrays
        a, b = a + jnp.zeros_like(b, shape=()), b + jnp.zeros_like(a, shape=())
        return tuple(_solve(static, a, b))
    return tuple(_with_tangents(static, *arrays))


def _gathered(array: Array) -> Array:
    """XLA cannot divide a foreign function among devices, and only shard_map does it for XLA."""
    sharding = jax.typeof(array).sharding
    if not any(sharding.spec):
        return array
    return jax.sharding.reshard(array, sharding.update(spec=jax.sharding.PartitionSpec()))


def apply(operator: Operator, call: Call, *arrays: Array) -> Sequence[Array]:
    dtype = jax.dtypes.canonicalize_dtype(call.dtype)  # single, unless 64 bits are enabled
    matrices = 2 if B in operator.inputs else 1
    given = zip(TRACED_OPTIONS, call.traced_options("JAX"), strict=True)
    static = _Static(operator, tuple((name, value) for name, value in given if value is not None))
    outputs: Sequence[Array] = _compiled(
        static, *(_gathered(x).astype(dtype) for x in arrays[:matrices]), *arrays[matrices:]
    )
    return outputs


_matmul = partial(jnp.matmul, precision="highest")
FRAMEWORK = Framework(jnp, apply, jax.lax.stop_gradient, _matmul, lambda x: jnp.arange(x.shape[-1]))
