/* Division by a number that is used many times, with no branch. The divisor is first scaled by a
 * power of two, so that its reciprocal is in range even if it is subnormal or huge. */
#ifndef GPULU_DEVICE_DIVISION_CUH
#define GPULU_DEVICE_DIVISION_CUH

#include "scalar.cuh"

namespace gpulu::detail
{

template <typename R> GPULU_INLINE R reciprocal(R x)
{
    R r = rough_reciprocal(x);
    r = fma(r, fma(-x, r, R(1)), r);
    if constexpr (sizeof(R) == 8)
        r = fma(r, fma(-x, r, R(1)), r);
    return r;
}

/* ---- By an entry of U's diagonal, in a triangular solve ---- */

/* `inverse` is the reciprocal of scale * divisor. */
template <typename T> struct alignas(16) divisor {
    T inverse;
    real_of<T> scale;
};

/* The scale moves the divisor towards one and never past it, so a scaled dividend leaves the range
 * only if the quotient does. Zero is prepared as one. */
template <typename T> GPULU_INLINE divisor<T> prepare_divisor(T value)
{
    using R = real_of<T>;
    constexpr R large = double_kind<T> ? R(0x1p500) : R(0x1p60f);
    constexpr R small = 1 / large;
    const R size = abs1(value);
    const R down = size > large * large ? small * small : small;
    const R up = size >= small * small ? large : large * large;
    const R scale = size > large ? down : size >= small ? 1 : up;
    const T scaled = size == 0 ? make<T>(1) : stretched(value, scale);
    if constexpr (complex_kind<T>)
        return {stretched(conjugated(scaled, true),
                          reciprocal(fma(scaled.re, scaled.re, scaled.im * scaled.im))),
                scale};
    else
        return {reciprocal(scaled), scale};
}

template <typename T> GPULU_INLINE T divided(T a, divisor<T> by)
{
    return times(stretched(a, by.scale), by.inverse);
}

/* ---- By a pivot, to make multipliers ----
 * A multiple of the pivot by 1, -1, i or -i and a power of two gives exactly that multiplier. So a
 * row that repeats the pivot's row becomes zero, and the matrix is reported as singular. */

/* `inverse` is the reciprocal of the denominator of scale * pivot. */
template <typename T> struct alignas(2 * sizeof(real_of<T>)) pivot_divisor {
    real_of<T> inverse, scale;
};

/* a * conj(b). No product is fused with a sum, so that two equal products cancel exactly. */
template <typename T> GPULU_INLINE T times_conjugate(T a, T b)
{
    return T{unfused_product(a.re, b.re) + unfused_product(a.im, b.im),
             unfused_product(a.im, b.re) - unfused_product(a.re, b.im)};
}

/* The real number that is divided by: a / pivot = a conj(pivot) / |pivot|^2. */
template <typename T> GPULU_INLINE real_of<T> denominator(T pivot)
{
    if constexpr (complex_kind<T>)
        return times_conjugate(pivot, pivot).re;
    else
        return pivot;
}

/* 2 to the power of minus the exponent of x, or the nearest normal number to that. */
GPULU_INLINE double inverse_power(double x)
{
    const unsigned exponent = (unsigned)__double2hiint(x) & 0x7ff00000u;
    return __longlong_as_double((long long)(0x7fe00000u - min(exponent, 0x7fd00000u)) << 32);
}

GPULU_INLINE float inverse_power(float x)
{
    return __uint_as_float(0x7f000000u - min(__float_as_uint(x) & 0x7f800000u, 0x7e800000u));
}

/* The dividends are no larger than the pivot. The scale takes the pivot to about one, so that the
 * correction of a quotient underflows only where the quotient is too small to need it. Zero is
 * prepared as one. */
template <typename T> GPULU_INLINE pivot_divisor<T> prepare_pivot(T pivot)
{
    const real_of<T> size = abs1(pivot);
    const real_of<T> scale = inverse_power(complex_kind<T> ? size : real_part(pivot));
    return {reciprocal(size == 0 ? 1 : denominator(stretched(pivot, scale))), scale};
}

/* above / below, from the reciprocal of `below` and one correction. */
template <typename R> GPULU_INLINE R corrected_quotient(R above, R below, R inverse)
{
    const R guess = above * inverse;
    return fma(fma(-guess, below, above), inverse, guess);
}

template <typename T> GPULU_INLINE T multiplier(T a, T pivot, pivot_divisor<T> by)
{
    const T scaled = stretched(a, by.scale);
    const T scaled_pivot = stretched(pivot, by.scale);
    const real_of<T> below = denominator(scaled_pivot);
    if constexpr (complex_kind<T>) {
        const T above = times_conjugate(scaled, scaled_pivot);
        return T{corrected_quotient(above.re, below, by.inverse),
                 corrected_quotient(above.im, below, by.inverse)};
    } else {
        return corrected_quotient(scaled, below, by.inverse);
    }
}

} // namespace gpulu::detail

#endif
