"""NumPy's, CuPy's, PyTorch's and JAX's arrays. Only NumPy is ever imported here."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache, cached_property, partial
from numbers import Number
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.linalg import LinAlgError

from ._arrays import Array, Kind, Shape, column_major_steps, is_complex, real_type, type_name
from ._library import TYPES
from ._tracing import ONLY_OPERATORS, is_watched, require_no_tracer

if TYPE_CHECKING:
    from ._derivatives import Framework

_CAPTURING = "this call waits, so it cannot be made while its stream is captured in a CUDA graph"
_HOST_MEMORY = (1, 3, 11)  # DLPack's numbers for it: pageable, and pinned by CUDA or ROCm


def items_within(value: Any) -> Iterator[Any]:
    """The value itself, or what its nested lists and tuples hold. Rows of numbers are skipped."""
    if not isinstance(value, list | tuple):
        yield value
    elif not all(issubclass(item_type, Number) for item_type in set(map(type, value))):
        for item in value:
            yield from items_within(item)


def _require_on_host(value: Any, name: str) -> None:
    """numpy.asarray would copy some libraries' device arrays to the host without a word."""
    if isinstance(value, np.ndarray):
        return
    what = f"{name} is a {type(value).__module__}.{type(value).__name__}"
    jax = sys.modules.get("jax")
    if jax and isinstance(value, jax.Array):
        if isinstance(value, jax.core.Tracer) or {d.platform for d in value.devices()} != {"cpu"}:
            raise TypeError(f"{name} is a JAX array that is traced or on a GPU; {ONLY_OPERATORS}")
    elif hasattr(value, "__cuda_array_interface__") or (
        hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] not in _HOST_MEMORY
    ):
        raise TypeError(
            f"{what} in a device's memory, a kind of array that gpulu does not know; "
            "make it a CuPy, PyTorch or JAX array, as from_dlpack does without a copy"
        )


class NumPy(Kind):
    def accept(self, value: Any, name: str) -> Array:
        if type(value) is np.ndarray:
            return value
        # numpy.asarray would drop a mask, or a tensor's derivatives, without a word.
        for item in items_within(value):
            if kind_of(item) != self:
                raise TypeError(
                    f"{name} is a list that holds {kind_of(item)} of shape {tuple(item.shape)}; "
                    "pass one array, or a list of two-dimensional ones"
                )
            _require_on_host(item, name if item is value else f"an entry of {name}")
            if np.ma.is_masked(item):
                raise ValueError(f"{name} has masked entries; give them values with filled()")
        array = np.asarray(value)
        if array.dtype == object and array.ndim == 0:
            raise TypeError(f"{name} is a {type(value).__name__}, not a dense array")
        return array

    def address(self, array: Array) -> int:
        return int(array.ctypes.data)

    def is_packed(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative)

    def claim(self, array: Array) -> bool:
        return bool(array.flags.writeable)


@cache
def _exact_conversion(cupy: Any, to: str) -> Any:
    """A kernel from float64 to float32 or back. CuPy's own casts turn subnormals into zeros."""
    if to == "float32":
        code = 'float r; asm("cvt.rn.f32.f64 %0, %1;" : "=f"(r) : "d"(x)); y = r'
        return cupy.ElementwiseKernel("float64 x", "float32 y", code, "gpulu_narrow")
    code = 'double r; asm("cvt.f64.f32 %0, %1;" : "=d"(r) : "f"(x)); y = r'
    return cupy.ElementwiseKernel("float32 x", "float64 y", code, "gpulu_widen")


class CuPy(Kind):
    def accept(self, value: Any, name: str) -> Array:
        return value

    def forms(self, values: Sequence[Any]) -> Hashable:
        if any(type(value) is not self.xp.ndarray for value in values):
            return None
        return tuple((x.shape, x.strides, x.dtype, x.data.device_id) for x in values)

    def allocator(self, array: Array) -> Callable[[], Array]:
        shape, dtype, size, strides = array.shape, array.dtype, array.nbytes, array.strides
        return lambda: self.xp.ndarray(shape, dtype, self.xp.cuda.alloc(size), strides)

    def address(self, array: Array) -> int:
        return int(array.data.ptr)

    def is_packed(self, array: Array) -> bool:
        return bool(array.flags.c_contiguous)

    def claim(self, array: Array) -> bool:
        return True

    def assign(self, target: Array, source: Array) -> None:
        to, given = type_name(target.dtype), type_name(source.dtype)
        if given not in TYPES or real_type(given) == real_type(to):
            # Indexing would launch an elementwise kernel even where cudaMemcpyAsync will do.
            self.xp.copyto(target, source)
            return
        convert = _exact_conversion(self.xp, real_type(to))
        convert(source.real, target.real)
        if is_complex(to):
            convert(source.imag, target.imag)

    def selected(self) -> AbstractContextManager[Any]:
        device: AbstractContextManager[Any] = self.xp.cuda.Device(self.device)
        return device

    def stream(self) -> int:
        return int(self.xp.cuda.get_current_stream().ptr)

    def require_running(self) -> None:
        if self.stream() and self.xp.cuda.get_current_stream().is_capturing():
            raise RuntimeError(_CAPTURING)


class Torch(Kind):
    def accept(self, value: Any, name: str) -> Array:
        torch = self.xp
        if value.is_nested:
            raise TypeError(f"{name} is a nested tensor; pass a list of tensors")
        if value.layout != torch.strided or not (value.is_cuda or value.is_cpu or value.is_meta):
            raise TypeError(
                f"{name} is a {value.layout} tensor on {value.device}; "
                "gpulu takes dense ones on cpu or cuda"
            )
        # PyTorch traces with the subclasses of its own in torch._subclasses.
        has_own_operations = type(value).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
        if has_own_operations and not type(value).__module__.startswith("torch._subclasses."):
            raise TypeError(
                f"{name} is a {type(value).__name__}; gpulu takes tensors that hold their values"
            )
        return value

    def is_plain(self, arrays: Sequence[Array]) -> bool:
        torch = self.xp
        for array in arrays:
            if array.requires_grad and torch.is_grad_enabled():
                return False
        return not is_watched(torch, arrays) and torch.autograd.forward_ad._current_level < 0

    def forms(self, values: Sequence[Any]) -> Hashable:
        torch, forms = self.xp, []
        for x in values:
            if not isinstance(x, torch.Tensor) or not x.is_cuda or x.is_nested:
                return None
        if not self.is_plain(values):
            return None
        for x in values:
            # The dispatch keys include the flags that conjugate, negate or zero a tensor.
            keys = torch._C._dispatch_keys(x).raw_repr()
            forms.append((x.shape, x.stride(), x.dtype, x.get_device(), keys))
        return tuple(forms)

    def allocator(self, array: Array) -> Callable[[], Array]:
        shape, steps = tuple(array.shape), array.stride()
        return partial(self.xp.empty_strided, shape, steps, dtype=array.dtype, device=self._place)

    def require_plain(self, array: Array, name: str) -> None:
        torch = self.xp
        require_no_tracer(torch)
        if array.requires_grad and torch.is_grad_enabled():
            raise RuntimeError(
                f"{name} requires a gradient, but {ONLY_OPERATORS}; "
                f"pass {name}.detach(), or call it under torch.no_grad()"
            )
        if torch.autograd.forward_ad.unpack_dual(array).tangent is not None:
            raise RuntimeError(
                f"{name} is a dual tensor, but {ONLY_OPERATORS}; pass {name}.detach()"
            )
        is_stand_in = type(array).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
        if is_stand_in or array.is_meta or torch._is_functional_tensor(array):
            raise TypeError(f"{name} is a meta, fake or functional tensor, but {ONLY_OPERATORS}")

    def framework(self) -> "Framework":
        from ._torch import FRAMEWORK

        return FRAMEWORK

    def error(self, message: str) -> LinAlgError:
        from ._torch_error import TensorLinAlgError

        return TensorLinAlgError(message)

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def is_packed(self, array: Array) -> bool:
        # A tensor may be conjugated, negated or zero by a flag that its memory does not show.
        return array.is_contiguous() and not (
            array.is_conj() or array.is_neg() or array._is_zerotensor()
        )

    def claim(self, array: Array) -> bool:
        if array.requires_grad:
            return False
        if array.is_inference():
            return bool(self.xp.is_inference_mode_enabled())
        # Mark the tensor as changed, so that autograd notices if it has saved it.
        self.xp.autograd.graph.increment_version(array)
        return True

    def pivot_type(self) -> str:
        # PyTorch's functions count pivots from 1. They refuse this type, and so cannot misread it.
        return "int64"

    def strides(self, array: Array) -> Shape:
        return tuple(array.stride())

    @cached_property
    def _place(self) -> Any:
        return self.xp.device("cpu" if self.device is None else f"cuda:{self.device}")

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.xp.empty(shape, dtype=getattr(self.xp, dtype), device=self._place)

    def empty_column_major(self, shape: Shape, dtype: str) -> Array:
        # Not a transposed view, which autograd would not let the caller change in place.
        steps = column_major_steps(shape)
        return self.xp.empty_strided(
            shape, steps, dtype=getattr(self.xp, dtype), device=self._place
        )

    def in_c_order(self, array: Array) -> Array:
        return array.contiguous()

    def stream(self) -> int:
        # The public way makes a Stream object, which adds a tenth to a small call.
        return 0 if self.device is None else int(self.xp._C._cuda_getCurrentRawStream(self.device))

    def require_running(self) -> None:
        require_no_tracer(self.xp)  # for those methods of an LU that take no tensor
        if self.stream():
            with self.xp.cuda.device(self.device):
                if self.xp.cuda.is_current_stream_capturing():
                    raise RuntimeError(_CAPTURING)


class Jax(Kind):
    """No JAX array is plain: XLA owns its memory, and chooses its device and its layout."""

    def __str__(self) -> str:
        return "a JAX array"

    def accept(self, value: Any, name: str) -> Array:
        if kind_of(value, traced=True) is not self:
            value = HOST.accept(value, name)
        return self.xp.asarray(value)

    def is_plain(self, arrays: Sequence[Array]) -> bool:
        return False

    def require_plain(self, array: Array, name: str) -> None:
        raise TypeError(f"{name} is a JAX array, but {ONLY_OPERATORS}")

    def framework(self) -> "Framework":
        from ._jax import FRAMEWORK

        return FRAMEWORK

    def address(self, array: Array) -> NoReturn:
        raise TypeError("a JAX array has no address")

    def is_packed(self, array: Array) -> bool:
        return False

    def is_column_major(self, array: Array) -> bool:
        return False

    def claim(self, array: Array) -> bool:
        return False

    def in_c_order(self, array: Array) -> Array:
        return array


@cache
def _kind(library: type[Kind], xp: Any, device: int | None) -> Kind:
    return library(xp, device)


HOST = _kind(NumPy, np, None)


def kind_of(value: Any, traced: bool = False) -> Kind:
    """What is not CuPy's or PyTorch's, or JAX's in a call that can be traced, is left to NumPy."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        return _kind(Torch, torch, value.get_device() if value.is_cuda else None)
    cupy, jax = sys.modules.get("cupy"), sys.modules.get("jax")
    if cupy and isinstance(value, cupy.ndarray):
        return _kind(CuPy, cupy, value.device.id)
    if traced and jax and isinstance(value, jax.Array):
        return _kind(Jax, jax.numpy, None)
    return HOST
