"""Arranges right-hand sides as the library needs them, so that each matrix is factored once."""

from collections.abc import Callable
from math import prod
from typing import Any, TypeAlias

from ._arrays import Access, Array, Shape
from ._batch import Batch

# A matrix of right-hand sides for each of a's; and what gives its solutions the caller's shape.
Folded: TypeAlias = tuple[Array, Callable[[Array], Array]]


def fold(xp: Any, stack: Shape, b: Array) -> Folded:
    """It uses only operations that every array library can trace and differentiate."""
    is_vector = b.ndim == 1
    columns = b[:, None] if is_vector else b
    given = tuple(columns.shape[:-2])
    if given == stack:  # nothing is broadcast
        return columns, lambda x: x[..., 0] if is_vector else x

    ours, theirs = ((1,) * (max(len(stack), len(given)) - len(s)) + s for s in (stack, given))
    full = tuple(j if i == 1 else i for i, j in zip(ours, theirs, strict=True))
    # Each right-hand side as a row: in C order, that is the library's column.
    count, order = columns.shape[-1], columns.shape[-2]
    rows = xp.broadcast_to(columns.swapaxes(-1, -2), (*full, count, order))

    # Along an axis where one matrix is broadcast, b's members become further columns for it.
    shared = tuple(axis for axis, size in enumerate(ours) if size == 1)
    last = tuple(range(len(full) - len(shared), len(full)))
    rows = xp.moveaxis(rows, shared, last)
    moved_shape, width = tuple(rows.shape), prod(full[axis] for axis in shared) * count

    def unfold(x: Array) -> Array:
        solved = xp.moveaxis(x.swapaxes(-1, -2).reshape(moved_shape), last, shared)
        return solved[..., 0, :] if is_vector else solved.swapaxes(-1, -2)

    return rows.reshape((*stack, width, order)).swapaxes(-1, -2), unfold


def fold_each(a: Batch, b: Batch) -> list[Folded]:
    """For each of their parts. Raises unless the shapes agree."""
    folded = []
    for k, (matrix, sides) in enumerate(zip(a.parts, b.parts, strict=True)):
        ours, theirs = tuple(matrix.shape), tuple(sides.shape)
        rows_match = theirs[-2:][:1] == ours[-1:]
        stacks = zip(reversed(ours[:-2]), reversed(theirs[:-2]), strict=False)
        if not rows_match or any(i != j and 1 not in (i, j) for i, j in stacks):
            rule = "their stacks do not broadcast" if rows_match else f"it needs {ours[-1]} rows"
            if len(theirs) > 1 and theirs[-1] == ours[-1]:
                rule += f"; for a stack of vectors, write {b.part_name(k)}[..., None]"
            raise ValueError(
                f"{b.part_name(k)} has shape {theirs}, but {a.part_name(k)} has shape {ours}: "
                + rule
            )
        folded.append(fold(a.kind.xp, ours[:-2], sides))
    return folded


def right_sides(a: Batch, b: Batch, dtype: str, access: Access) -> tuple[Batch, Batch]:
    """Two views of b's values: a column-major matrix for each of a's, and the solution's shape."""
    folded = fold_each(a, b)
    columns = b.with_parts([sides for sides, _ in folded]).column_major(dtype, access)
    views = [unfold(part) for (_, unfold), part in zip(folded, columns.parts, strict=True)]
    return columns, b.with_parts(views)
