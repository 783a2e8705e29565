"""One call of the package: it holds a context, makes handles and runs the library on them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_void_p
from math import prod

import numpy as np

from . import _library as c
from ._arrays import Access, Kind, type_name
from ._batch import Batch
from ._context import Context, context_for, when_collected
from ._library import check, lib
from ._options import Settings
from ._progress import callback

# Ctrl-C needs progress reports, but those make the host wait for the GPU now and then. So they are
# asked for only from this much work up: the order times the number of elements. Host arrays may be
# worked on by the CPU, which is slower.
_LONG_ON_HOST, _LONG_ON_DEVICE = 10**9, 10**12


def can_be_interrupted(kind: Kind, work: int) -> bool:
    is_long = work >= (_LONG_ON_HOST if kind.device is None else _LONG_ON_DEVICE)
    return is_long and threading.current_thread() is threading.main_thread()


class Matrix:
    """A gpulu_matrix. ctypes takes it as the handle."""

    def __init__(self, context: Context, handle: c_void_p, batch: Batch, wraps: bool) -> None:
        self._as_parameter_ = handle
        self.wrapped = batch if wraps else None
        # A band has the rows of its storage here, so that its work is n times their square.
        self.order = max(part.shape[-2] for part in batch.parts)
        self.elements = batch.elements
        when_collected(self, context.discard, handle)


def _layout(batch: Batch) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """A packed stack's type, rows, cols and count; and its address and three steps."""
    (array,) = batch.parts
    rows, cols = array.shape[-2:]
    steps = (1, max(rows, 1)) if batch.is_column_major() else (cols, 1)
    shape = (c.TYPES[type_name(array.dtype)], rows, cols, prod(batch.stack))
    return shape, (batch.kind.address(array), *steps, rows * cols)


class Session:
    def __init__(self, context: Context, kind: Kind, settings: Settings) -> None:
        self.context = context
        self.call = context.call
        self.kind = kind
        self._progress = settings.progress
        self.set_pivoting(settings.pivoting)

    def set_pivoting(self, pivoting: bool) -> None:
        """For the rest of this session. Each session sets its own."""
        value = c.PIVOTING_PARTIAL if pivoting else c.PIVOTING_NONE
        self.call(lib.gpulu_set_option, self.context.handle, c.OPTION_PIVOTING, value)
        self.pivoting = pivoting

    def wrap(self, batch: Batch) -> Matrix:
        """In the batch's own memory, which must be packed: for a list, column-major."""
        handle = c_void_p()
        if batch.is_list:
            members = [(*part.shape, self.kind.address(part)) for part in batch.parts]
            rows, cols, data = np.array(members, np.int64).T.copy()
            ld = np.maximum(rows, 1)
            dtype = c.TYPES[type_name(batch.parts[0].dtype)]
            lists = (rows.ctypes, cols.ctypes, len(members), data.ctypes, ld.ctypes)
            self.call(
                lib.gpulu_matrix_wrap_variable, self.context.handle, dtype, *lists, byref(handle)
            )
        else:
            shape, place = _layout(batch)
            self.call(
                lib.gpulu_matrix_wrap_strided, self.context.handle, *shape, *place, byref(handle)
            )
        return Matrix(self.context, handle, batch, wraps=True)

    def wrap_band(self, storage: Batch, kl: int, ku: int) -> Matrix:
        """Square bands, in a packed stack of LAPACK's arrays of 2 kl + ku + 1 rows."""
        (dtype, _, order, count), place = _layout(storage)
        shape, handle = (dtype, order, order, kl, ku, count), c_void_p()
        self.call(lib.gpulu_matrix_wrap_band, self.context.handle, *shape, *place, byref(handle))
        return Matrix(self.context, handle, storage, wraps=True)

    def upload(self, batch: Batch, dtype: str) -> Matrix:
        """A copy of a stack in the backend's memory."""
        source = batch.packed(dtype, Access.READ)
        shape, place = _layout(source)
        handle = c_void_p()
        self.call(lib.gpulu_matrix_create, self.context.handle, *shape, byref(handle))
        matrix = Matrix(self.context, handle, source, wraps=False)
        self.call(lib.gpulu_upload_strided, matrix, *place)
        return matrix

    def read(self, matrix: Matrix, a: Batch, dtype: str) -> Batch:
        """The values of a matrix that has a's shapes: the arrays that it wraps, or else a copy."""
        if matrix.wrapped is not None:
            return matrix.wrapped
        copy = a.with_parts([self.kind.empty(a.transpose().parts[0].shape, dtype)]).transpose()
        self.call(lib.gpulu_download_strided, matrix, *_layout(copy)[1])
        return copy

    def run(
        self,
        function: Callable[..., int],
        a: Matrix,
        *rest: Matrix | int | None,
        span: tuple[float, float] = (0, 1),
    ) -> int:
        """Returns a status that `check` accepts. span is this step's part of the progress."""
        work = a.order * sum(m.elements for m in (a, *rest) if isinstance(m, Matrix))
        return self.run_work(work, function, a, *rest, span=span)

    def run_work(
        self,
        work: int,
        function: Callable[..., int],
        *arguments: object,
        span: tuple[float, float] = (0, 1),
    ) -> int:
        """The same for a function with any arguments."""
        if self._progress is None and not can_be_interrupted(self.kind, work):
            return self.call(function, *arguments)

        errors: list[BaseException] = []
        report = callback(self._progress, *span, errors)
        try:
            self.context.is_running = True
            lib.gpulu_set_progress(self.context.handle, report, None)
            status = self.context.attempt(function, *arguments)
        finally:
            self.context.is_running = False
            lib.gpulu_set_progress(self.context.handle, None, None)
        if errors:
            raise errors.pop()
        return check(status)


@contextmanager
def session(kind: Kind, settings: Settings, context: Context | None = None) -> Iterator[Session]:
    """Within it, the library's work comes after that on the array library's current stream."""
    with kind.selected():
        kind.require_running()
        context = context or context_for(kind, settings)
        with context.held():
            fast_math = int(settings.fast_math)
            context.call(lib.gpulu_set_option, context.handle, c.OPTION_FAST_MATH, fast_math)
            try:
                context.call(lib.gpulu_set_stream, context.handle, kind.stream())
                yield Session(context, kind, settings)
            finally:
                # The caller may destroy its stream before the next call.
                lib.gpulu_set_stream(context.handle, None)
