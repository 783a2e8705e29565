"""The operators in PyTorch.

It takes two mechanisms. Tracers need a registered operator, but one of those can have no forward
derivative, and its reverse one fails under torch.func. An autograd.Function has both. So the
Function applies the registered operator where that is needed, and the two share their rules.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any

import torch
from torch.autograd import forward_ad

from ._arrays import Array, column_major_steps, type_name
from ._derivatives import Framework, batched, gradients, needed_roles, tangents
from ._kinds import kind_of
from ._library import TYPES
from ._operators import (
    LU,
    OPERATORS,
    PIVOTS,
    ROLE_NAMES,
    TRACED_OPTIONS,
    B,
    Call,
    Operator,
    X,
    output_form,
)
from ._options import SolveOptions, resolve
from ._run import Run
from ._tracing import is_watched


def _run(operator: Operator, call: Call, tensors: Sequence[Array]) -> tuple[Array, ...]:
    return tuple(Run(operator, call, kind_of(tensors[0])).outputs(tensors, for_autograd=True))


def _run_registered(operator: Operator, call: Call, tensors: Sequence[Array]) -> tuple[Array, ...]:
    options = call.traced_options("PyTorch's tracers")
    outputs = getattr(torch.ops.gpulu, operator.name).default(*tensors, call.trans, *options)
    return tuple(outputs) if len(operator.outputs) > 1 else (outputs,)


def _save(context: Any, operator: Operator, call: Call, tensors: Sequence[Array]) -> list[Array]:
    """tensors are the inputs and then the outputs. Returns those that it has saved."""
    known = dict(zip(operator.inputs + operator.outputs, tensors, strict=True))
    saved = [known[role] for role in needed_roles(operator)]
    context.operator, context.call = operator, call
    context.set_materialize_grads(False)
    context.mark_non_differentiable(*tensors[len(operator.inputs) + len(operator.results) :])
    context.save_for_backward(*saved)
    return saved


def _backward(context: Any, slopes: Sequence[Array], wants_a: bool) -> tuple[Array, ...]:
    """A gradient for each of the operator's inputs."""
    operator = context.operator
    slopes, found = slopes[: len(operator.results)], (None, None)
    if any(slope is not None for slope in slopes):
        known = dict(zip(needed_roles(operator), context.saved_tensors, strict=True))
        found = gradients(FRAMEWORK, operator, context.call, known, slopes, wants_a)
    return (*found, None, None)[: len(operator.inputs)]


class _Apply(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(operator: Operator, call: Call, *tensors: Array) -> tuple[Array, ...]:
        return (_run_registered if is_watched(torch, tensors) else _run)(operator, call, tensors)

    @staticmethod
    def setup_context(context: Any, inputs: Sequence[Any], outputs: Sequence[Array]) -> None:
        context.save_for_forward(*_save(context, inputs[0], inputs[1], (*inputs[2:], *outputs)))

    @staticmethod
    def backward(context: Any, *slopes: Array) -> tuple[Array, ...]:
        return None, None, *_backward(context, slopes, context.needs_input_grad[2])

    @staticmethod
    def jvp(context: Any, *given: Array) -> tuple[Array, ...]:
        operator = context.operator
        da, db = given[2], given[3] if B in operator.inputs else None
        # PyTorch turns forward derivatives off here, which would make those of an enclosing jvp
        # zero. With them on, the saved tensors must not bring this jvp's own tangents along.
        with forward_ad._set_fwd_grad_enabled(True):
            primals = (forward_ad.unpack_dual(x, level=0).primal for x in context.saved_tensors)
            known = dict(zip(needed_roles(operator), primals, strict=True))
            found = tangents(FRAMEWORK, operator, context.call, known, da, db)
        return *found, *[None] * (len(operator.outputs) - len(found))

    @staticmethod
    def vmap(
        info: Any, axes: Sequence[Any], operator: Operator, call: Call, *tensors: Array
    ) -> Any:
        apply_to = partial(apply, operator, call)
        return batched(torch, apply_to, operator, info.batch_size, tensors, axes[2:])


# PyTorch asks for this in every call, and finding it out takes as long as a small solve.
_Apply.forward.__signature__ = signature(_Apply.forward)  # type: ignore[attr-defined]


def _needs_function(tensors: Sequence[Array]) -> bool:
    transform = torch._C._functorch.peek_interpreter_stack()
    if transform is not None:  # of torch.func's, only functionalize takes no Function
        return bool(transform.key() != torch._C._functorch.TransformType.Functionalize)
    return forward_ad._current_level >= 0 or not is_watched(torch, tensors)


def apply(operator: Operator, call: Call, *tensors: Array) -> Sequence[Array]:
    if kind_of(tensors[0]).is_plain(tensors):  # as in a backward pass of first order
        return _run(operator, call, tensors)
    dtype = getattr(torch, call.dtype)
    matrices = 2 if B in operator.inputs else 1
    tensors = (*(tensor.to(dtype) for tensor in tensors[:matrices]), *tensors[matrices:])
    if _needs_function(tensors):
        return tuple(_Apply.apply(operator, call, *tensors))
    return _run_registered(operator, call, tensors)


def _matmul(x: Array, y: Array) -> Array:
    if not torch._C._is_any_autocast_enabled():
        return x @ y
    with torch.autocast(x.device.type, enabled=False):
        return x @ y


FRAMEWORK = Framework(
    torch, apply, torch.Tensor.detach, _matmul, lambda x: torch.arange(x.shape[-1], device=x.device)
)


def _require_forms(operator: Operator, tensors: Sequence[Array]) -> None:
    """A trace can be run on other tensors than those that the public function has checked."""
    a = tensors[0]
    fits = a.ndim > 1 and a.shape[-1] == a.shape[-2] and type_name(a.dtype) in TYPES
    for role, x in zip(operator.inputs, tensors, strict=True):
        rows = x.shape if role == PIVOTS else x.shape[:-1]
        fits &= rows == a.shape[:-1] and x.device == a.device
        fits &= x.dtype == (torch.int32 if role == PIVOTS else a.dtype)
        fits &= role != LU or x.shape == a.shape
    if not fits:
        forms = "; ".join(f"{tuple(x.shape)}, {x.dtype} on {x.device}" for x in tensors)
        raise ValueError(f"the operator gpulu.{operator.name} cannot take these tensors: {forms}")


def _register(operator: Operator) -> None:
    """As torch.ops.gpulu.NAME. After its tensors come `trans` and the TRACED_OPTIONS."""
    count = len(operator.inputs)

    def call_of(arguments: Sequence[Any]) -> Call:
        """Options that the program does not hold are those in force when it runs."""
        given = zip(TRACED_OPTIONS, arguments[count + 1 :], strict=True)
        keywords = {name: value for name, value in given if value is not None}
        settings = resolve(keywords, SolveOptions)
        if settings.refine:  # only pivoting makes a plain solve as accurate
            settings = replace(settings, pivoting=True)
        return Call(type_name(arguments[0].dtype), settings, keywords, arguments[count])

    def as_returned(outputs: Sequence[Any]) -> Any:
        return tuple(outputs) if len(outputs) > 1 else outputs[0]

    def run(*arguments: Any) -> Any:
        if forward_ad._current_level >= 0 and torch._C._is_fwd_grad_enabled():
            raise RuntimeError(
                f"a compiled or traced gpulu.{operator.name} has no forward derivative; "
                "take that within the function that is compiled, or do not compile it"
            )
        _require_forms(operator, arguments[:count])
        return as_returned(_run(operator, call_of(arguments), arguments[:count]))

    def run_fake(a: Array, *others: Any) -> Any:
        shapes = tuple(a.shape), tuple((others[0] if B in operator.inputs else a).shape)
        outputs = []
        for role in operator.outputs:
            shape, name = output_form(role, *shapes, type_name(a.dtype))
            dtype = getattr(torch, name)
            if role in (X, LU):
                outputs.append(a.new_empty_strided(shape, column_major_steps(shape), dtype=dtype))
            else:
                outputs.append(a.new_empty(shape, dtype=dtype))
        return as_returned(outputs)

    def setup_context(ctx: Any, inputs: Sequence[Any], output: Any) -> None:
        outputs = output if len(operator.outputs) > 1 else (output,)
        _save(ctx, operator, call_of(inputs), (*inputs[:count], *outputs))

    def backward(context: Any, *slopes: Array) -> tuple[Array, ...]:
        return *_backward(context, slopes, context.needs_input_grad[0]), None, None, None

    def vmap(info: Any, axes: Sequence[Any], *arguments: Any) -> Any:
        def apply_to(*tensors: Array) -> Sequence[Array]:
            return _run_registered(operator, call_of(arguments), tensors)

        found = batched(torch, apply_to, operator, info.batch_size, arguments[:count], axes[:count])
        return as_returned(found[0]), as_returned(found[1])

    parameters = [f"Tensor {ROLE_NAMES[role]}" for role in operator.inputs]
    parameters += ["int trans", *(f"bool? {name}" for name in TRACED_OPTIONS)]
    registered = torch.library.custom_op(
        f"gpulu::{operator.name}",
        run,
        mutates_args=(),
        schema=f"({', '.join(parameters)}) -> ({', '.join(['Tensor'] * len(operator.outputs))})",
        tags=[torch.Tag.cudagraph_unsafe] if operator.raises else [],
    )
    registered.register_fake(run_fake)
    registered.register_autograd(backward, setup_context=setup_context)
    registered.register_vmap(vmap)


for _operator in OPERATORS:
    _register(_operator)
