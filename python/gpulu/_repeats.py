"""Repeats a small call on device arrays without checking and planning it again.

Those steps take longer than the GPU does, and depend only on the arrays' forms: their shapes,
strides, types and device. So the first call with some forms is watched. If it was one call of the
library, from the caller's own arrays straight into the results, later ones make just that call.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from struct import Struct
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

from . import _library as c
from ._arrays import Array, Kind
from ._kinds import kind_of
from ._library import lib
from ._operators import ROLES
from ._options import are_defaults
from ._run import Enqueued, enqueued_calls

P = ParamSpec("P")
T = TypeVar("T")

_MOST_PLANS = 1000
_ADDRESSES = Struct(f"{len(ROLES)}q")  # the end of an operator_call
_ALIGNMENT = 256


class _Plan(NamedTuple):
    head: bytes  # the rest of the operator_call
    results: list[tuple[int, Callable[[], Array]]]  # each one's role, and what allocates it
    scratch: list[tuple[int, int]]  # the other outputs' roles, and their offsets in one array
    allocate_scratch: Callable[[], Array]
    result_type: Any  # a named tuple, or None for one array

    def run(self, kind: Kind, inputs: Sequence[Array]) -> Any:
        """None if it failed, which changes no input. The whole call then says what went wrong."""
        addresses, results = [0] * len(ROLES), []
        addresses[: len(inputs)] = map(kind.address, inputs)
        with kind.selected():
            for role, allocate in self.results:
                results.append(allocate())
                addresses[role] = kind.address(results[-1])
            if self.scratch:
                scratch = self.allocate_scratch()
                start = kind.address(scratch)
                for role, offset in self.scratch:
                    addresses[role] = start + offset
            packed = self.head + _ADDRESSES.pack(*addresses)
            if lib.gpulu_python_enqueue(kind.device, kind.stream(), packed) != c.OK:
                return None
        return self.result_type(*results) if self.result_type else results[0]


def _plan(kind: Kind, call: Enqueued, inputs: Sequence[Array], returned: Any) -> _Plan | None:
    """None unless the call read the inputs where they lie, and wrote what was returned."""
    addresses = {role: kind.address(array) for role, array in call.arrays.items()}
    given = [addresses.pop(role) for role in range(len(inputs))]  # a, and then b
    if given != [kind.address(array) for array in inputs] or 0 in given:
        return None
    roles, results = {address: role for role, address in addresses.items()}, []
    for result in returned if isinstance(returned, tuple) else (returned,):
        role = roles.pop(kind.address(result), None)
        if role is None:
            return None
        results.append((role, kind.allocator(result)))
    scratch, end = [], 0
    for role in roles.values():
        scratch.append((role, end))
        end += -(-call.arrays[role].nbytes // _ALIGNMENT) * _ALIGNMENT
    allocate = kind.allocator(kind.empty((end,), "uint8"))
    result_type = type(returned) if isinstance(returned, tuple) else None
    return _Plan(call.packed[: -_ADDRESSES.size], results, scratch, allocate, result_type)


def repeatable(function: Callable[P, T]) -> Callable[P, T]:
    """For a function whose positional arguments are a, and perhaps b."""
    plans: dict[Hashable, _Plan | None] = {}

    @wraps(function)
    def call(*inputs: P.args, **keywords: P.kwargs) -> T:
        if keywords or not inputs or not are_defaults():
            return function(*inputs, **keywords)
        kind = kind_of(inputs[0])
        forms = kind.forms(inputs)
        if plan := plans.get(forms):
            result = plan.run(kind, inputs)
            return cast(T, result) if result is not None else function(*inputs, **keywords)
        if forms is None or forms in plans:
            return function(*inputs, **keywords)
        calls: list[Enqueued] = []
        token = enqueued_calls.set(calls)
        try:
            result = function(*inputs, **keywords)
        finally:
            enqueued_calls.reset(token)
        if len(plans) >= _MOST_PLANS:
            plans.clear()
        plans[forms] = _plan(kind, calls[0], inputs, result) if len(calls) == 1 else None
        return result

    return call
