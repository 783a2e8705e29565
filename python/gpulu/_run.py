"""Runs an operator on plain arrays of any kind."""

from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from math import prod
from struct import Struct
from typing import NamedTuple

import numpy as np

from . import _library as c
from ._arrays import Access, Array, Kind, Shape, type_name
from ._context import require_same_device
from ._factors import UPLOAD_BYTES, describe_zero_pivots
from ._library import OutOfMemoryError, check, lib
from ._operators import INFO, INVERSE, LU, PIVOTS, ROLES, A, B, Call, Operator, X, output_form
from ._session import can_be_interrupted, session

# The library works on column-major matrices. Its kernels read small members in C order where they
# lie, but it converts others, a part at a time, to its workspace and back. That is slower than one
# copy of the whole stack, but needs less memory, so on the device it is for huge stacks.
_SMALL_ORDER, _HUGE_BYTES = 32, 1 << 30
_SMALL_WORK = 10**10  # beyond this, the time that Python takes does not show
_ELEMENT_BYTES = {dtype: np.dtype(dtype).itemsize for dtype in c.TYPES}
_OPERATOR_CALL = Struct(f"{10 + len(ROLES)}q")


class Enqueued(NamedTuple):
    packed: bytes
    arrays: dict[int, Array]


# While this is a list, it collects the small calls that are enqueued.
enqueued_calls: ContextVar[list[Enqueued] | None] = ContextVar("gpulu.calls", default=None)


def pack(
    operator: Operator,
    call: Call,
    a: Shape,
    x: Shape,
    addresses: list[int],
    row_major: int = 0,
    reports: bool = False,
) -> bytes:
    """An operator_call of lib/python/operators.h."""
    sizes = c.TYPES[call.dtype], a[-1], x[-1], prod(a[:-2])
    pivoting = c.PIVOTING_PARTIAL if call.settings.pivoting else c.PIVOTING_NONE
    options = call.trans, pivoting, bool(call.settings.fast_math), reports
    return _OPERATOR_CALL.pack(operator.routine, *sizes, *options, row_major, *addresses)


class Run:
    """The arrays of one call, by role."""

    __slots__ = ("_arrays", "_call", "_copies", "_kind", "_operator", "_row_major", "_shapes")

    def __init__(self, operator: Operator, call: Call, kind: Kind) -> None:
        self._operator, self._call, self._kind = operator, call, kind
        self._arrays: dict[int, Array] = {}
        self._row_major = 0  # a bit for each role
        self._copies: list[int] = []  # the inputs that had to be copied, and can be overwritten

    def outputs(
        self,
        inputs: Sequence[Array],
        overwrites: Sequence[int] = (),
        prefers_c_order: bool = False,
        for_autograd: bool = False,
    ) -> list[Array]:
        """Each is column-major, unless it has overwritten an input, or C order is preferred for x
        and costs no copy. Only autograd is sure to get lu."""
        operator, kind = self._operator, self._kind
        a = tuple(inputs[0].shape)
        self._shapes = a, tuple(inputs[1].shape) if B in operator.inputs else a
        size = prod(a) * _ELEMENT_BYTES[self._call.dtype]
        is_huge_stack = size >= _HUGE_BYTES and prod(a[:-2]) > 1
        takes_c_order = kind.device is None or a[-1] <= _SMALL_ORDER or is_huge_stack
        with kind.selected():
            for role, array in zip(operator.inputs, inputs, strict=True):
                if operator.reads(role):
                    self._take_input(role, array)
            if for_autograd:  # our copies are views, which it would not let the caller change
                self._copies.clear()
            if X in operator.outputs:
                self._place_x(overwrites, prefers_c_order and takes_c_order)
            for role in operator.outputs:
                if role not in (X, LU):
                    self._allocate(role)
            if LU not in operator.outputs:
                return self._execute()
            if kind.device is None and size >= UPLOAD_BYTES and not for_autograd:
                # With no lu, the factors stay on the GPU. If they do not fit, lu streams through.
                with suppress(OutOfMemoryError):
                    return self._execute()
            self._place(LU, A, A in overwrites and (takes_c_order or not self._is_row_major(A)))
            return self._execute()

    def _is_row_major(self, role: int) -> bool:
        return bool(self._row_major >> role & 1)

    def _take_input(self, role: int, array: Array) -> None:
        kind, dtype = self._kind, self._call.dtype
        if role == PIVOTS:
            array = kind.packed(array, "int32", Access.READ)
        elif type_name(array.dtype) == dtype and kind.is_packed(array):
            self._row_major |= (min(array.shape[-2:]) > 1) << role
        elif type_name(array.dtype) != dtype or not kind.is_column_major(array):
            array = kind.packed(array.swapaxes(-1, -2), dtype, Access.COPY).swapaxes(-1, -2)
            self._copies.append(role)
        self._arrays[role] = array

    def _allocate(self, role: int, row_major: bool = False) -> None:
        kind = self._kind
        empty = kind.empty_column_major if role in (X, LU) and not row_major else kind.empty
        self._arrays[role] = empty(*output_form(role, *self._shapes, self._call.dtype))
        self._row_major |= row_major << role

    def _place(self, role: int, source: int, overwrites: bool, row_major: bool = False) -> None:
        """An output that starts as a copy of an input, or is that input."""
        array = self._arrays[source]
        if source in self._copies or (overwrites and self._kind.claim(array)):
            self._arrays[role] = array
            self._row_major |= self._is_row_major(source) << role
        else:
            self._allocate(role, row_major)

    def _place_x(self, overwrites: Sequence[int], in_c_order: bool) -> None:
        if B in self._arrays:
            self._place(X, B, B in overwrites and not self._is_row_major(B))
        elif self._operator.routine == INVERSE:
            self._place(X, A, A in overwrites, in_c_order)
        else:
            self._allocate(X)

    def _execute(self) -> list[Array]:
        operator, call, kind, settings = self._operator, self._call, self._kind, self._call.settings
        a, x = self._shapes
        addresses = [0] * len(ROLES)
        for role, array in self._arrays.items():
            addresses[role] = kind.address(array)
        # A determinant of 0 needs no error. But without pivoting, a zero pivot leaves it unknown.
        is_determinant = X not in operator.outputs
        reports = (operator.raises and x[-1] > 0) or (is_determinant and not settings.pivoting)
        packed = pack(operator, call, a, x, addresses, self._row_major, reports)
        work = a[-1] * (prod(a) + (prod(x) if B in self._arrays else 0))

        # A session has the thread's own workspace, which it can fit to the memory that there is,
        # and reports progress. But it waits, and takes longer to start.
        status = c.OUT_OF_MEMORY
        if (
            kind.device is not None
            and settings.progress is None
            and settings.memory_limit is None
            and not (reports and can_be_interrupted(kind, work))
        ):
            require_same_device(kind, settings)
            status = lib.gpulu_python_enqueue(kind.device, kind.stream(), packed)
            if work < _SMALL_WORK and (calls := enqueued_calls.get()) is not None:
                calls.append(Enqueued(packed, self._arrays))
        if status == c.OUT_OF_MEMORY:
            with session(kind, settings) as s:
                status = s.run_work(work, lib.gpulu_python_run, s.context.handle, packed)
        if check(status) != c.OK:
            info = np.array(self._arrays[INFO].tolist(), np.int32)
            if message := describe_zero_pivots(info, call.name, settings.pivoting):
                raise kind.error(message)
        return [self._arrays.get(role) for role in operator.outputs]
