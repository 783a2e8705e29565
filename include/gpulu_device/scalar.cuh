/* The four element types and their arithmetic, and a thread's place in its block.
 * These headers include no others, since NVRTC has none. */
#ifndef GPULU_DEVICE_SCALAR_CUH
#define GPULU_DEVICE_SCALAR_CUH

#include "intrinsics.cuh"

#define GPULU_INLINE __device__ __forceinline__
#define GPULU_INFO_NOT_FINITE (-1) /* as in gpulu.h */

namespace gpulu::detail
{

using bits64 = unsigned long long;

template <typename R> struct alignas(2 * sizeof(R)) complex_of {
    R re, im;
};

template <typename T> struct kind_of {
    using type = T;
    using real = T;
    static constexpr bool complex = false;
};

template <typename R> struct kind_of<complex_of<R>> {
    using type = complex_of<R>;
    using real = R;
    static constexpr bool complex = true;
};

template <typename T> using real_of = typename kind_of<T>::real;
template <typename T> constexpr bool complex_kind = kind_of<T>::complex;
template <typename T> constexpr bool double_kind = sizeof(real_of<T>) == 8;

template <typename T> GPULU_INLINE T make(real_of<T> re, real_of<T> im = 0)
{
    if constexpr (complex_kind<T>)
        return T{re, im};
    else
        return (void)im, re;
}

template <typename T> GPULU_INLINE real_of<T> real_part(T a)
{
    if constexpr (complex_kind<T>)
        return a.re;
    else
        return a;
}

template <typename T> GPULU_INLINE real_of<T> imag_part(T a)
{
    if constexpr (complex_kind<T>)
        return a.im;
    else
        return (void)a, 0;
}

template <typename T> GPULU_INLINE T conjugated(T a, bool wanted)
{
    return make<T>(real_part(a), wanted ? -imag_part(a) : imag_part(a));
}

template <typename T> GPULU_INLINE T negated(T a)
{
    return make<T>(-real_part(a), -imag_part(a));
}

template <typename T> GPULU_INLINE T plus(T a, T b)
{
    return make<T>(real_part(a) + real_part(b), imag_part(a) + imag_part(b));
}

template <typename T> GPULU_INLINE T stretched(T a, real_of<T> factor)
{
    return make<T>(real_part(a) * factor, imag_part(a) * factor);
}

template <typename T> GPULU_INLINE T times(T a, T b)
{
    if constexpr (complex_kind<T>)
        return T{fma(a.re, b.re, -a.im * b.im), fma(a.re, b.im, a.im * b.re)};
    else
        return a * b;
}

/* c - a * b */
template <typename T> GPULU_INLINE T minus_product(T c, T a, T b)
{
    if constexpr (complex_kind<T>)
        return T{fma(a.im, b.im, fma(-a.re, b.re, c.re)), fma(-a.im, b.re, fma(-a.re, b.im, c.im))};
    else
        return fma(-a, b, c);
}

/* |re| + |im| */
template <typename T> GPULU_INLINE real_of<T> abs1(T a)
{
    return complex_kind<T> ? fabs(real_part(a)) + fabs(imag_part(a)) : fabs(real_part(a));
}

template <typename T> GPULU_INLINE bool is_zero(T a)
{
    return real_part(a) == 0 && imag_part(a) == 0;
}

template <typename T> GPULU_INLINE bool is_finite(T a)
{
    const real_of<T> infinity = __uint_as_float(0x7f800000u);
    return fabs(real_part(a)) < infinity && fabs(imag_part(a)) < infinity;
}

template <typename T> GPULU_INLINE T not_a_number()
{
    return make<T>(__uint_as_float(0x7fc00000u), __uint_as_float(0x7fc00000u));
}

template <typename T> GPULU_INLINE void swap_values(T &a, T &b)
{
    const T held = a;
    a = b;
    b = held;
}

template <typename T> GPULU_INLINE T shuffled(T a, int lane, int width = 32)
{
    if constexpr (complex_kind<T>)
        return T{__shfl_sync(~0u, a.re, lane, width), __shfl_sync(~0u, a.im, lane, width)};
    else
        return __shfl_sync(~0u, a, lane, width);
}

/* Adjacent elements that one instruction moves: sixteen bytes, by default. */
template <typename T, int SIZE = 16 / (int)sizeof(T)> struct alignas(SIZE * sizeof(T)) pack {
    static constexpr int size = SIZE;
    T at[SIZE];
};

/* The library's own kernels define GPULU_FLAT_BLOCKS: their blocks have one dimension. */
GPULU_INLINE unsigned flat_thread_index()
{
#ifdef GPULU_FLAT_BLOCKS
    return threadIdx.x;
#else
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
#endif
}

GPULU_INLINE int lane_index()
{
    return (int)(flat_thread_index() % 32);
}

GPULU_INLINE int warp_index()
{
    return (int)(flat_thread_index() / 32);
}

/* Tells the compiler that a warp's lanes agree. It then keeps the value once, and knows that they
 * all take the same branches, which it would otherwise check before each barrier and shuffle. */
GPULU_INLINE int uniform(int value)
{
    return __shfl_sync(~0u, value, 0);
}

} // namespace gpulu::detail

#endif
