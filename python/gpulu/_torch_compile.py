"""How torch.compile reaches the operators. Importing this loads the compiler, which is slow.

Its first stage cannot read the package's Python, nor a Function that has a forward derivative. So
that stage records one opaque call. The next one runs it on fake tensors, and sees the operators.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from . import _linalg
from ._operators import TRACED_OPTIONS


def can_take(arguments: Sequence[object], keywords: Mapping[str, object]) -> bool:
    allowed = (*TRACED_OPTIONS, "overwrite_a", "overwrite_b")
    others = [value for name, value in keywords.items() if name not in allowed]
    return all(isinstance(value, torch.Tensor) for value in (*arguments, *others))


def record(name: str, arguments: Sequence[object], keywords: Mapping[str, object]) -> Any:
    return _in_graph(name, forward_ad._current_level, *arguments, **keywords)


def _in_graph(name: str, level: int, *arguments: object, **keywords: object) -> Any:
    # A graph enters a level of forward derivatives without noting that where Python looks for it.
    noted = forward_ad._current_level
    forward_ad._current_level = max(level, noted)
    try:
        return getattr(_linalg, name).__wrapped__(*arguments, **keywords)
    finally:
        forward_ad._current_level = noted


torch.compiler.allow_in_graph(_in_graph)
