"""PyTorch's tracers and transforms, which see its operations but not the library's work.

They have to be shown an operator. What they recorded of any other call would be its copies alone,
and so a wrong function.
"""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

ONLY_OPERATORS = (
    "only solve without refine, solve_ex, inv, inv_ex, det and slogdet can be differentiated "
    "or traced"
)


def is_watched(torch: Any, tensors: Iterable[Any]) -> bool:
    """Whether a mode, tracer or transform is active, or a tensor is sparse or only a stand-in."""
    core = torch._C
    return bool(
        any(map(core._dispatch_isTensorSubclassLike, tensors))  # true under any dispatch mode too
        or core._are_functorch_transforms_active()
        or core._is_tracing()
        or core._dispatch_tls_is_dispatch_key_included(core.DispatchKey.PreDispatch)
    )


def _active_tracer(torch: Any) -> str | None:
    """PyTorch has a public way to ask about the first only."""
    core = torch._C
    if torch.jit.is_tracing():
        return "torch.jit.trace"
    if core._are_functorch_transforms_active():
        return "a torch.func transform"
    modes = core._TorchDispatchModeKey
    if any(
        core._get_dispatch_mode(mode) is not None
        for mode in (modes.PROXY, modes.FAKE, modes.FUNCTIONAL)
    ) or core._dispatch_tls_is_dispatch_key_included(core.DispatchKey.PreDispatch):
        return "make_fx, torch.export or a mode of fake or functional tensors"
    return None


def require_no_tracer(torch: Any) -> None:
    if tracer := _active_tracer(torch):
        raise RuntimeError(f"this call of gpulu cannot be made under {tracer}: {ONLY_OPERATORS}")


def not_compiled(function: Callable[P, T]) -> Callable[P, T]:
    """Makes torch.compile break its graph at the function, and run all of that as it is."""
    disabled: Callable[P, T] | None = None

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        nonlocal disabled
        if "torch._dynamo" not in sys.modules:  # the compiler, which is slow to import
            return function(*arguments, **keywords)
        if disabled is None:
            disabled = sys.modules["torch"].compiler.disable(function)
        return disabled(*arguments, **keywords)

    return call


def compilable(function: Callable[P, T]) -> Callable[P, T]:
    """Makes torch.compile put the function in its graph, or if it cannot, break that."""
    name, uncompiled = function.__name__, not_compiled(function)

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> T:
        if "torch._dynamo" not in sys.modules:
            return function(*arguments, **keywords)
        if sys.modules["torch"].compiler.is_dynamo_compiling():
            # The compiler runs this import as it reads it, which registers what it needs next.
            from . import _torch_compile

            if _torch_compile.can_take(arguments, keywords):
                result: T = _torch_compile.record(name, arguments, keywords)
                return result
        return uncompiled(*arguments, **keywords)

    return call
