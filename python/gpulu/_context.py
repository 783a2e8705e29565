"""The library's contexts. Each thread keeps its own, so that their workspace is reused."""

import os
import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_void_p

from . import _library as c
from ._arrays import Kind
from ._caches import release_cached_blocks
from ._library import check, lib
from ._options import Settings


def when_collected(owner: object, destroy: Callable[..., None], *arguments: object) -> None:
    """Not at exit, when a daemon thread or an atexit function may still be using the owner."""
    weakref.finalize(owner, destroy, *arguments).atexit = False  # type: ignore[misc, unused-ignore]


class Context:
    """An LU takes its context along to other threads, so that has a lock."""

    def __init__(self, backend: int, device: int, memory_limit: int) -> None:
        self.handle = c_void_p()
        self.memory_limit = memory_limit
        self._backend, self._device = backend, device
        self.is_running = False  # whether the library is in a call that may run Python code
        self._lock = threading.RLock()
        self._unused: list[c_void_p] = []  # matrices that are yet to be destroyed
        if backend == c.BACKEND_AUTO:  # a default context follows GPULU_DEVICE
            self.call(lib.gpulu_context_borrow, byref(self.handle))
        else:
            self.call(lib.gpulu_context_create, backend, device, byref(self.handle))
        when_collected(self, _destroy, self.handle, self._unused)
        if memory_limit > 0:
            self.call(lib.gpulu_set_option, self.handle, c.OPTION_MEMORY_LIMIT, memory_limit)

    def attempt(self, function: Callable[..., int], *arguments: object) -> int:
        """Calls the library, and returns its status.

        A call that finds too little memory has changed nothing. It is made once more, after the
        array libraries have given back the GPU memory that they hold but do not use.
        """
        status = function(*arguments)
        if status == c.OUT_OF_MEMORY and self._backend != c.BACKEND_CPU:
            release_cached_blocks(None if self._device < 0 else self._device)
            status = function(*arguments)
        return status

    def call(self, function: Callable[..., int], *arguments: object) -> int:
        """The same, but it raises unless the call ran."""
        return check(self.attempt(function, *arguments))

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if self.is_running:
                raise RuntimeError("gpulu cannot be called from its own progress callback")
            try:
                yield
            finally:
                _destroy_matrices(self._unused)

    def discard(self, matrix: c_void_p) -> None:
        """Destroys a matrix now, or after the call in progress. Any thread may collect garbage."""
        self._unused.append(matrix)
        if self._lock.acquire(blocking=False):
            try:
                if not self.is_running:
                    _destroy_matrices(self._unused)
            finally:
                self._lock.release()


def _destroy_matrices(matrices: list[c_void_p]) -> None:
    while matrices:
        lib.gpulu_matrix_destroy(matrices.pop())


def _destroy(context: c_void_p, matrices: list[c_void_p]) -> None:
    _destroy_matrices(matrices)
    lib.gpulu_context_destroy(context)


class _Kept(threading.local):
    def __init__(self) -> None:
        # By backend and device: one with no memory limit, and one with the latest.
        self.contexts: dict[tuple[int, int, bool], Context] = {}


_kept = _Kept()


def require_same_device(kind: Kind, settings: Settings) -> None:
    if kind.device is not None and settings.device not in (None, kind.device):
        raise ValueError(f"device = {settings.device!r}, but the matrix is {kind}")


def context_for(kind: Kind, settings: Settings) -> Context:
    require_same_device(kind, settings)
    wanted = settings.device if kind.device is None else kind.device
    if wanted is None:
        backend, device = c.BACKEND_AUTO, -1
    elif wanted == "cpu":
        backend, device = c.BACKEND_CPU, -1
    else:
        backend, device = c.BACKEND_CUDA, int(wanted)
    limit = int(settings.memory_limit or 0)
    key = (backend, device, limit > 0)
    if key not in _kept.contexts or _kept.contexts[key].memory_limit != limit:
        _kept.contexts[key] = Context(backend, device, limit)
    return _kept.contexts[key]


def release_memory() -> None:
    """Frees the workspace that this thread's calls have kept, once no LU of theirs is left."""
    _kept.contexts.clear()
    lib.gpulu_shutdown()
    lib.gpulu_python_trim()


# A context that has started CUDA is of no use in a forked child.
os.register_at_fork(after_in_child=lambda: _kept.contexts.clear())
