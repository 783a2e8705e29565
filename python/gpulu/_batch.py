"""An argument of a call: a stack of matrices in one array, or a list of matrices of any orders."""

from functools import cache
from math import prod
from typing import Any, NamedTuple

import numpy as np

from ._arrays import Access, Array, Kind, Shape, type_name
from ._kinds import HOST, Jax, items_within, kind_of
from ._library import TYPES


class Batch(NamedTuple):
    name: str
    kind: Kind
    parts: list[Array]  # the list's members, or the one array
    is_list: bool

    @property
    def stack(self) -> Shape:
        """The shape of a result that has one number for each matrix."""
        return (len(self.parts),) if self.is_list else tuple(self.parts[0].shape[:-2])

    @property
    def elements(self) -> int:
        return sum(prod(part.shape) for part in self.parts)

    def part_name(self, k: int) -> str:
        return f"{self.name}[{k}]" if self.is_list else self.name

    def with_parts(self, parts: list[Array]) -> "Batch":
        return Batch(self.name, self.kind, parts, self.is_list)

    def transpose(self) -> "Batch":
        return self.with_parts([part.swapaxes(-1, -2) for part in self.parts])

    def is_column_major(self) -> bool:
        return all(self.kind.is_column_major(part) for part in self.parts)

    def row_major(self, dtype: str, access: Access) -> "Batch":
        return self.with_parts([self.kind.packed(part, dtype, access) for part in self.parts])

    def column_major(self, dtype: str, access: Access) -> "Batch":
        stored = [self.kind.packed(part.swapaxes(-1, -2), dtype, access) for part in self.parts]
        return self.with_parts([part.swapaxes(-1, -2) for part in stored])

    def packed(self, dtype: str, access: Access) -> "Batch":
        """In whichever of those two orders takes no transposing."""
        by_columns = all(self.kind.runs_down_columns(part) for part in self.parts)
        return (self.column_major if by_columns else self.row_major)(dtype, access)

    def require_plain(self) -> "Batch":
        for k, part in enumerate(self.parts):
            self.kind.require_plain(part, self.part_name(k))
        return self

    def result(self) -> Array:
        """In the form in which the argument came."""
        return self.parts if self.is_list else self.parts[0]


def _accept(values: Any, name: str, kind: Kind, is_list: bool, first_name: str) -> Batch:
    batch = Batch(name, kind, [], is_list)
    is_jax = isinstance(kind, Jax)
    for k, value in enumerate(values if is_list else [values]):
        given = kind_of(value, traced=is_jax)
        # JAX's functions take NumPy's arrays beside its own.
        if given is not kind and not (is_jax and given is HOST):
            given = kind_of(value, traced=True)
            raise TypeError(f"{batch.part_name(k)} is {given}, but {first_name} is {kind}")
        batch.parts.append(kind.accept(value, batch.part_name(k)))
    return batch


def matrices(
    value: Any, name: str, square: bool = True, traced: bool = False, beside: Any = None
) -> Batch:
    """A call's first argument. Only a list of two-dimensional arrays is taken as a list.

    A call that can be traced takes arrays that are not plain. `beside` is its further argument.
    """
    is_list = (
        isinstance(value, list | tuple)
        and len(value) > 0
        and all(getattr(item, "ndim", None) == 2 for item in value)
    )
    kind = kind_of(value[0] if is_list else value, traced)
    if kind is HOST and isinstance(other := kind_of(beside, traced), Jax):
        kind = other
    batch = _accept(value, name, kind, is_list, f"{name}[0]")
    for k, part in enumerate(batch.parts):
        shape = tuple(part.shape)
        if len(shape) < 2:
            raise kind.error(f"{name} has shape {shape}, but needs at least two dimensions")
        if square and shape[-1] != shape[-2]:
            raise kind.error(f"{batch.part_name(k)} has shape {shape}, which is not square")
    return batch if traced else batch.require_plain()


def companion(value: Any, name: str, a: Batch, traced: bool = False) -> Batch:
    """A further argument, which must have a's kind and device, and be a list just if a is."""
    is_list = isinstance(value, list | tuple)
    if a.is_list and not is_list:
        raise TypeError(f"{a.name} is a list of matrices, so {name} must be a list too")
    if a.is_list and len(value) != len(a.parts):
        raise ValueError(f"{name} has {len(value)} members, but {a.name} has {len(a.parts)}")
    # Such arrays could be meant as rows, as columns or as members of a stack.
    if is_list and not a.is_list and any(getattr(x, "ndim", 0) for x in items_within(value)):
        raise TypeError(
            f"{name} is a list of arrays, but {a.name} is not a list of matrices; "
            f"stack {name} into one array"
        )
    batch = _accept(value, name, a.kind, a.is_list, a.name)
    return batch if traced else batch.require_plain()


def require_finite(batch: Batch) -> None:
    for k, part in enumerate(batch.parts):
        if not batch.kind.xp.isfinite(part).all():
            raise ValueError(f"{batch.part_name(k)} must not contain infs or NaNs")


@cache
def _promoted(types: frozenset[str]) -> str:
    return type_name(np.result_type(*types))


def common_type(*batches: Batch) -> str:
    """numpy.linalg's rule: integers count as double, and single needs every array to be single."""
    types = set()
    for batch in batches:
        for k, part in enumerate(batch.parts):
            dtype = type_name(part.dtype)
            if dtype not in TYPES and not dtype.startswith(("int", "uint", "bool")):
                raise TypeError(f"{batch.part_name(k)} has type {dtype}, which is unsupported")
            types.add(dtype if dtype in TYPES else "float64")
    return _promoted(frozenset(types))
