"""Options, from a call's keywords or else from the enclosing `with gpulu.options(...)`."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

Progress: TypeAlias = Callable[[float], object]


class CallOptions(TypedDict, total=False):
    """Those that may differ between calls on the same factors."""

    fast_math: bool
    progress: Progress | None


class Options(CallOptions, total=False):
    device: int | Literal["cpu"] | None
    memory_limit: int | None


class FactorOptions(Options, total=False):
    pivoting: bool


class SolveOptions(FactorOptions, total=False):
    refine: bool


@dataclass(frozen=True)
class Settings:
    fast_math: bool = False
    progress: Progress | None = None
    device: int | Literal["cpu"] | None = None
    memory_limit: int | None = None
    pivoting: bool = True
    refine: bool = False

    def __post_init__(self) -> None:
        for name in ("fast_math", "pivoting", "refine"):
            if getattr(self, name) not in (True, False):
                raise TypeError(f"{name} = {getattr(self, name)!r} is not True or False")
        if self.progress is not None and not callable(self.progress):
            raise TypeError(f"progress = {self.progress!r} is not callable")
        if self.device not in (None, "cpu") and not _is_within(self.device, 0, 2**31):
            raise ValueError(f"device = {self.device!r} is not a GPU's number, 'cpu' or None")
        if self.memory_limit is not None and not _is_within(self.memory_limit, 1, 2**63):
            raise ValueError(
                f"memory_limit = {self.memory_limit!r} is not a positive integer of bytes, or None"
            )


def _is_within(value: object, first: int, end: int) -> bool:
    return isinstance(value, Integral) and first <= int(value) < end


_DEFAULTS = Settings()
_enclosing = ContextVar("gpulu.options", default=_DEFAULTS)


def are_defaults() -> bool:
    """Whether no enclosing block has set an option."""
    return _enclosing.get() is _DEFAULTS


def resolve(keywords: Mapping[str, Any], allowed: Any) -> Settings:
    """allowed is one of the TypedDicts above."""
    for name in keywords:
        if name not in allowed.__optional_keys__:
            known = ", ".join(sorted(allowed.__optional_keys__))
            raise TypeError(f"{name!r} is not an option of this call, which has {known}")
    return replace(_enclosing.get(), **keywords) if keywords else _enclosing.get()


@contextmanager
def options(**keywords: Unpack[SolveOptions]) -> Iterator[None]:
    """Sets options for the calls that this thread or task makes in a `with` block.

    device: a GPU's number or "cpu", for host arrays. Device arrays are worked on where they are.
    memory_limit: the most bytes of the GPU's memory to hold.
    fast_math: allows split tensor-core and three-multiplication products.
    pivoting: False factors without exchanging rows. A zero pivot then raises LinAlgError.
    refine: makes `solve` factor in a faster type and refine.
    progress: is called with the fraction done. An exception from it cancels the call.
    """
    token = _enclosing.set(resolve(keywords, SolveOptions))
    try:
        yield
    finally:
        _enclosing.reset(token)
