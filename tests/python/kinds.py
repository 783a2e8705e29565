"""Each kind of array: put makes one from NumPy's, and get checks its kind and converts it back."""

import importlib
import os
from contextlib import contextmanager

import numpy as np
import pytest

TORCH_MARKS = [
    pytest.mark.only("torch-cpu", "torch-cuda"),
    # PyTorch warns of its own deprecated and experimental parts, which differ between releases.
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning"),
    pytest.mark.filterwarnings("ignore::UserWarning"),
]


class NumPy:
    package = "numpy"
    on_gpu = False

    def __init__(self):
        self.xp = importlib.import_module(self.package)

    def put(self, array):
        return np.array(array, order="C")

    def get(self, array):
        assert isinstance(array, np.ndarray | np.generic)
        return np.array(array)

    def is_in_c_order(self, array):
        return array.flags.c_contiguous


class CuPy(NumPy):
    package = "cupy"
    on_gpu = True

    def put(self, array):
        return self.xp.asarray(super().put(array))

    def get(self, array):
        assert isinstance(array, self.xp.ndarray)
        return array.get()

    def new_stream(self):
        return self.xp.cuda.Stream(non_blocking=True)

    def allocated_bytes(self):
        return self.xp.get_default_memory_pool().used_bytes()

    def empty_bytes(self, size):
        """None if there is no room."""
        try:
            return self.xp.empty(size, "uint8")
        except self.xp.cuda.memory.OutOfMemoryError:
            return None

    def free_bytes(self):
        return self.xp.cuda.runtime.memGetInfo()[0]

    def release_cache(self):
        self.xp.get_default_memory_pool().free_all_blocks()

    def spin(self, cycles):
        """Keeps the current stream busy with one thread. Returns a test of whether that is over."""
        code = """extern "C" __global__ void spin(long long cycles) {
            const long long start = clock64();
            while (clock64() - start < cycles) {}
        }"""
        self.xp.RawKernel(code, "spin")((1,), (1,), (np.int64(cycles),))
        event = self.xp.cuda.get_current_stream().record()
        return lambda: event.done

    def synchronize(self):
        self.xp.cuda.Device().synchronize()

    def captured(self, function):
        """Returns the function's result, and what replays it."""
        with self.new_stream() as stream:
            stream.begin_capture()
            result = function()
            graph = stream.end_capture()
        return result, graph.launch

    @contextmanager
    def capturing(self):
        with self.new_stream() as stream:
            stream.begin_capture()
            try:
                yield
            finally:
                stream.end_capture()


class TorchCpu(NumPy):
    package = "torch"

    def put(self, array):
        return self.xp.from_numpy(super().put(array)).to("cuda" if self.on_gpu else "cpu")

    def get(self, array):
        assert isinstance(array, self.xp.Tensor)
        assert array.is_cuda == self.on_gpu
        return array.numpy(force=True).copy()

    def is_in_c_order(self, array):
        return array.is_contiguous()


class TorchCuda(TorchCpu):
    on_gpu = True

    def new_stream(self):
        return self.xp.cuda.stream(self.xp.cuda.Stream())

    def allocated_bytes(self):
        return self.xp.cuda.memory_allocated()

    def empty_bytes(self, size):
        try:
            return self.xp.empty(size, dtype=self.xp.uint8, device="cuda")
        except self.xp.cuda.OutOfMemoryError:
            return None

    def free_bytes(self):
        return self.xp.cuda.mem_get_info()[0]

    def release_cache(self):
        self.xp.cuda.empty_cache()

    def spin(self, cycles):
        self.xp.cuda._sleep(cycles)
        return self.xp.cuda.current_stream().record_event().query

    def synchronize(self):
        self.xp.cuda.synchronize()

    def captured(self, function):
        graph = self.xp.cuda.CUDAGraph()
        with self.xp.cuda.graph(graph):
            return function(), graph.replay

    def capturing(self):
        return self.xp.cuda.graph(self.xp.cuda.CUDAGraph())


class JaxCpu(NumPy):
    package = "jax"

    def __init__(self):
        # Otherwise JAX takes three quarters of the GPU, which other tests are using.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        self.jax, self.xp = importlib.import_module("jax"), importlib.import_module("jax.numpy")
        self.device = self.jax.devices("cuda" if self.on_gpu else "cpu")[0]
        self.jax.config.update("jax_enable_x64", True)
        self.jax.config.update("jax_default_device", self.device)

    def put(self, array):
        return self.xp.asarray(super().put(array))

    def get(self, array):
        assert isinstance(array, self.jax.Array)
        assert array.devices() == {self.device}
        return np.array(array)


class JaxCuda(JaxCpu):
    on_gpu = True


# Every function takes the first four. A test is about JAX's only if it says so.
PLAIN_KINDS = {"numpy": NumPy, "torch-cpu": TorchCpu, "torch-cuda": TorchCuda, "cupy": CuPy}
KINDS = {**PLAIN_KINDS, "jax-cpu": JaxCpu, "jax-cuda": JaxCuda}
