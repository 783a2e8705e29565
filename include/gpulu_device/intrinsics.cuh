/* What the arithmetic needs of CUDA beyond plain C++, threadIdx and its kin, barriers, shuffles,
 * votes, and the bit and maths functions. */
#ifndef GPULU_DEVICE_INTRINSICS_CUH
#define GPULU_DEVICE_INTRINSICS_CUH

namespace gpulu::detail
{

/* The block's one object of this type, in static shared memory. */
template <typename Object> __device__ __forceinline__ Object &static_shared()
{
    __shared__ Object object;
    return object;
}

/* The largest value in the warp. All 32 lanes must call this. */
__device__ __forceinline__ unsigned warp_max(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0u, value);
#else
    for (int distance = 16; distance > 0; distance /= 2)
        value = max(value, __shfl_xor_sync(~0u, value, distance));
    return value;
#endif
}

/* __syncthreads, for warps that reach it from different places in the code. PTX leaves that
 * undefined for bar.sync, which is what __syncthreads compiles to. */
__device__ __forceinline__ void block_barrier()
{
    asm volatile("barrier.sync 1;" ::: "memory");
}

/* About 20 good bits of 1 / x, for x well inside the normal range. */
__device__ __forceinline__ double rough_reciprocal(double x)
{
    double result;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(result) : "d"(x));
    return result;
}

__device__ __forceinline__ float rough_reciprocal(float x)
{
    float result;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

/* a * b, rounded: the compiler may not fuse it with an addition. */
__device__ __forceinline__ double unfused_product(double a, double b)
{
    return __dmul_rn(a, b);
}

__device__ __forceinline__ float unfused_product(float a, float b)
{
    return __fmul_rn(a, b);
}

} // namespace gpulu::detail

#endif
