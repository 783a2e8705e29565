/* The four element types, their arithmetic, and access to views, for all kernels. */
#ifndef GPULU_SCALAR_CUH
#define GPULU_SCALAR_CUH

#include <limits.h>

#include "backends/cuda/kernels.h"
#include "intrinsics.cuh"

#define DEVICE __device__ __forceinline__

namespace
{

template <typename R> struct alignas(2 * sizeof(R)) complex_of {
    R re, im;
};

template <typename T> struct kind_of {
    using real = T;
    static constexpr bool complex = false;
};

template <typename R> struct kind_of<complex_of<R>> {
    using real = R;
    static constexpr bool complex = true;
};

template <typename T> using real_of = typename kind_of<T>::real;
template <typename T> constexpr bool complex_kind = kind_of<T>::complex;
template <typename T> constexpr bool double_kind = sizeof(real_of<T>) == 8;

/* Calls body(T{}) for the type. */
template <typename Body> auto with_type(datatype type, Body body)
{
    switch (type) {
    case TYPE_FLOAT:
        return body(float{});
    case TYPE_DOUBLE:
        return body(double{});
    case TYPE_COMPLEX_FLOAT:
        return body(complex_of<float>{});
    default:
        return body(complex_of<double>{});
    }
}

template <typename T> DEVICE T make(real_of<T> re, real_of<T> im = 0)
{
    if constexpr (complex_kind<T>)
        return T{re, im};
    else
        return (void)im, re;
}

template <typename T> DEVICE real_of<T> real_part(T a)
{
    if constexpr (complex_kind<T>)
        return a.re;
    else
        return a;
}

template <typename T> DEVICE real_of<T> imag_part(T a)
{
    if constexpr (complex_kind<T>)
        return a.im;
    else
        return (void)a, 0;
}

template <typename T> DEVICE T conjugated(T a, bool wanted)
{
    return make<T>(real_part(a), wanted ? -imag_part(a) : imag_part(a));
}

template <typename T> DEVICE T negated(T a)
{
    return make<T>(-real_part(a), -imag_part(a));
}

template <typename T> DEVICE T plus(T a, T b)
{
    return make<T>(real_part(a) + real_part(b), imag_part(a) + imag_part(b));
}

template <typename T> DEVICE T stretched(T a, real_of<T> factor)
{
    return make<T>(real_part(a) * factor, imag_part(a) * factor);
}

template <typename T> DEVICE T times(T a, T b)
{
    if constexpr (complex_kind<T>)
        return T{fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)};
    else
        return a * b;
}

/* c - a * b */
template <typename T> DEVICE T minus_product(T c, T a, T b)
{
    if constexpr (complex_kind<T>)
        return T{fma(a.im, b.im, fma(-a.re, b.re, c.re)), fma(-a.im, b.re, fma(-a.re, b.im, c.im))};
    else
        return fma(-a, b, c);
}

/* |re| + |im| */
template <typename T> DEVICE real_of<T> abs1(T a)
{
    return complex_kind<T> ? fabs(real_part(a)) + fabs(imag_part(a)) : fabs(real_part(a));
}

template <typename T> DEVICE bool is_zero(T a)
{
    return real_part(a) == 0 && imag_part(a) == 0;
}

template <typename T> DEVICE bool is_finite(T a)
{
    return fabs(real_part(a)) < real_of<T>(INFINITY) && fabs(imag_part(a)) < real_of<T>(INFINITY);
}

/* a * b, for results up to the end of the range. There a product of two parts can overflow though
 * neither part of the result does, so half of a is multiplied instead, in double precision. */
template <typename T> DEVICE T careful_product(T a, T b)
{
    const T plain = times(a, b);
    if constexpr (complex_kind<T>) {
        if (!is_finite(plain)) {
            const complex_of<double> half =
                times<complex_of<double>>({0.5 * a.re, 0.5 * a.im}, {b.re, b.im});
            return T{real_of<T>(2 * half.re), real_of<T>(2 * half.im)};
        }
    }
    return plain;
}

template <typename T> DEVICE T shuffled(T a, int lane, int width = 32)
{
    if constexpr (complex_kind<T>)
        return T{__shfl_sync(~0u, a.re, lane, width), __shfl_sync(~0u, a.im, lane, width)};
    else
        return __shfl_sync(~0u, a, lane, width);
}

/* Sixteen bytes, moved by one instruction. */
template <typename T> struct alignas(16) pack {
    static constexpr int size = 16 / sizeof(T);
    T at[size];
};

/* Tells the compiler that the address is in global memory, which makes accesses cheaper. */
template <typename T> DEVICE T *in_global(T *address)
{
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(address));
#endif
    return address;
}

template <typename T> DEVICE T *elements(const view &v, int64_t k)
{
    char *start = v.list ? (char *)v.list[k] : v.data + k * v.stride * (int64_t)sizeof(T);
    return in_global((T *)(start + v.offset));
}

DEVICE bool is_skipped(const view &v, int64_t k)
{
    return v.skip && v.skip[k] != 0;
}

DEVICE int thread_index()
{
    return (int)threadIdx.x;
}

DEVICE int thread_count()
{
    return (int)blockDim.x;
}

DEVICE int lane_index()
{
    return (int)(threadIdx.x % 32);
}

DEVICE int warp_index()
{
    return (int)(threadIdx.x / 32);
}

inline launch_shape plain_grid(int64_t blocks, int64_t threads, size_t shared_bytes = 0)
{
    return {(unsigned)blocks, (unsigned)threads, shared_bytes, 0, false, false};
}

/* For a kernel that begins with await_previous_kernel. That takes a microsecond out of the gap
 * between two, which counts in getrf's chain of short ones. */
inline launch_shape starting_early(const launcher *on, launch_shape shape)
{
    shape.starts_early = on->limits->early_starts;
    return shape;
}

} // namespace

#endif
