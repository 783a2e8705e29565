"""gpulu_device.cuh in a kernel that CuPy compiles with NVRTC."""

from pathlib import Path

import numpy as np
import pytest

from problems import assert_close, regular, values

pytestmark = pytest.mark.only("cupy")

INCLUDE = Path(__file__).parents[2] / "include"
SOURCE = """
#include <gpulu_device.cuh>

extern "C" __global__ void solve_and_invert(double *a, double *b, double *copy, int *info)
{
    __shared__ int pivots[40];
    const int k = blockIdx.x;
    const int factored = gpulu::block::getrf<40, 128>(a + 1600 * k, 40, pivots);
    gpulu::block::getrs<40, 128>(a + 1600 * k, 40, pivots, b + 40 * k, 40, 1);
    info[k] = factored | gpulu::block::inverse<40, 128>(copy + 1600 * k, 40);
}
"""


@pytest.mark.parametrize("block", [(128,), (16, 8), (4, 4, 8)])
def test_block_of_any_dimensions(arrays, rng, block):
    import cupy

    a, b = regular(rng, (3,), 40), values(rng, (3, 40, 1))
    by_columns = np.ascontiguousarray(a.transpose(0, 2, 1))
    lu, x, inverse = (cupy.array(array, order="C") for array in (by_columns, b, by_columns))
    info = cupy.ones(3, dtype=np.int32)
    kernel = cupy.RawKernel(SOURCE, "solve_and_invert", options=("-std=c++17", f"-I{INCLUDE}"))
    kernel((3,), block, (lu, x, inverse, info))
    assert not info.any()
    assert_close(arrays.get(x), np.linalg.solve(a, b))
    assert_close(arrays.get(inverse).transpose(0, 2, 1), np.linalg.inv(a))
