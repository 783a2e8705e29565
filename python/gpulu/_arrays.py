"""What gpulu asks of an array library, and the copies that it makes with one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from enum import Enum
from functools import cache
from math import prod
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.linalg import LinAlgError

from ._library import TYPES
from ._transpose import transpose

if TYPE_CHECKING:
    from ._derivatives import Framework

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

# From about this many elements, the library transposes a host array sooner than NumPy does.
_MANY_ELEMENTS = 1 << 18
_NO_SELECTION = nullcontext()


@cache
def type_name(dtype: Any) -> str:
    """NumPy's name, such as "float64", for a type of any array library, in either byte order."""
    return str(getattr(dtype, "name", dtype)).removeprefix("torch.")


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def real_type(dtype: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(dtype, dtype)


def column_major_steps(shape: Shape) -> Shape:
    """In elements, of a packed stack of column-major matrices."""
    steps, size = [1, shape[-2]], shape[-2] * shape[-1]
    for length in reversed(shape[:-2]):
        steps.insert(0, size)
        size = size * length
    return tuple(steps)


class Access(Enum):
    """What is to be done with a caller's array, and so when it needs no copy."""

    READ = "only read it"
    OVERWRITE = "write to it, if it can be written"
    COPY = "write to a copy"


def writing(overwrite: bool) -> Access:
    return Access.OVERWRITE if overwrite else Access.COPY


@dataclass(frozen=True)
class Kind(ABC):
    """An array library and a device. Types are given by type_name."""

    xp: Any  # the library's module, for the functions that all of them have
    device: int | None  # a CUDA ordinal, or None for the host

    def __str__(self) -> str:
        place = "the host" if self.device is None else f"GPU {self.device}"
        return f"a {self.xp.__name__} array on {place}"

    @abstractmethod
    def accept(self, value: Any, name: str) -> Array:
        """An argument as an array. Raises if gpulu cannot work on it."""

    def is_plain(self, arrays: Sequence[Array]) -> bool:
        """Whether their memory may be worked on now, with no derivative or trace to record."""
        return True

    def require_plain(self, array: Array, name: str) -> None:  # noqa: B027
        """Raises unless it is plain, and says why."""

    def forms(self, values: Sequence[Any]) -> Hashable:
        """All that decides how a call treats them. None unless they are plain device arrays."""
        return None

    def allocator(self, array: Array) -> Callable[[], Array]:
        """What makes arrays of its form, which has no gaps. Only a kind with `forms` needs it."""
        raise NotImplementedError

    def framework(self) -> "Framework":
        """What applies operators to the arrays that are not plain."""
        raise NotImplementedError

    def error(self, message: str) -> LinAlgError:
        """One that the array library's users catch too."""
        return LinAlgError(message)

    @abstractmethod
    def address(self, array: Array) -> int: ...

    @abstractmethod
    def is_packed(self, array: Array) -> bool:
        """Whether its memory holds just its values, in C order, as C would store them."""

    @abstractmethod
    def claim(self, array: Array) -> bool:
        """Prepares to overwrite it. False if that is not allowed."""

    def pivot_type(self) -> str:
        """Of the pivots that lu_factor returns."""
        return "int32"

    def strides(self, array: Array) -> Shape:
        """In any unit."""
        return tuple(array.strides)

    def is_column_major(self, array: Array) -> bool:
        return self.is_packed(array.swapaxes(-1, -2))

    def runs_down_columns(self, array: Array) -> bool:
        """Whether a column's elements lie closer together in memory than a row's."""
        if array.ndim < 2 or min(array.shape[-2:]) < 2:
            return False
        down, across = self.strides(array)[-2:]
        return abs(down) < abs(across)

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.xp.empty(shape, dtype)

    def empty_column_major(self, shape: Shape, dtype: str) -> Array:
        return self.empty((*shape[:-2], shape[-1], shape[-2]), dtype).swapaxes(-1, -2)

    def assign(self, target: Array, source: Array) -> None:
        target[...] = source

    def from_parts(self, parts: list[Array], dtype: str) -> Array:
        """A new array, of a real part and, if dtype is complex, an imaginary one.

        real + 1j * imag would not do: it multiplies an infinite imaginary part by zero.
        """
        result = self.empty(parts[0].shape, dtype)
        self.assign(result.real, parts[0])
        if is_complex(dtype):
            self.assign(result.imag, parts[1])
        return result

    def selected(self) -> AbstractContextManager[Any]:
        """Makes the device the library's current one. The other methods may rely on that."""
        return _NO_SELECTION

    def stream(self) -> int:
        """The library's current cudaStream_t."""
        return 0

    def require_running(self) -> None:  # noqa: B027
        """Raises if work is being recorded rather than run."""

    def in_c_order(self, array: Array) -> Array:
        return self.packed(array, type_name(array.dtype), Access.READ)

    def packed(self, array: Array, dtype: str, access: Access) -> Array:
        """Its values in C order and in dtype: the array itself if access allows, or else a copy."""
        suits = (
            access is not Access.COPY and self.is_packed(array) and type_name(array.dtype) == dtype
        )
        if suits and (access is Access.READ or self.claim(array)):
            return array
        copy = self.empty(array.shape, dtype)
        is_large_on_host = self.device is None and prod(array.shape) >= _MANY_ELEMENTS
        if is_large_on_host and dtype in TYPES and self.runs_down_columns(array):
            source = self.packed(array.swapaxes(-1, -2), dtype, Access.READ)
            transpose(self.address(copy), self.address(source), tuple(array.shape), dtype)
        else:
            self.assign(copy, array)
        return copy
