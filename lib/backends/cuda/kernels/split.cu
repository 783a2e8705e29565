/* The operands of a split product. Each number becomes high + low in half precision, and one real
 * gemm of three times the depth sums low * high, high * low and, last so that the small terms are
 * not lost, high * high. A complex a becomes blocks [re -im; im re], so b and c stay interleaved.
 */
#include <cuda_fp16.h>

#include "each.cuh"

namespace
{

struct halves {
    __half high, low;
};

DEVICE halves cut(double value)
{
    const float x = (float)value;
    const __half high = __float2half_rn(x);
    return {high, __float2half_rn(x - __half2float(high))};
}

/* One half for a real number, two for a complex one. */
template <typename T> struct alignas(sizeof(T) / 2) half_element {
    __half parts[sizeof(T) / 4];
};

template <typename T>
DEVICE void store_cut(__half *target, int64_t gap, double re, double im, int low_at)
{
    const halves parts[2] = {cut(re), cut(im)};
#pragma unroll
    for (int third = 0; third < 3; third++) {
        half_element<T> element;
#pragma unroll
        for (unsigned i = 0; i < sizeof(T) / 4; i++)
            element.parts[i] = third == low_at ? parts[i].low : parts[i].high;
        *(half_element<T> *)(target + third * gap) = element;
    }
}

template <typename T, bool LEFT> struct splitting {
    view source;
    scaling by;
    double gain;
    __half *target;
    int64_t ld, depth;

    DEVICE complex_of<double> load(int64_t i, int64_t j, int64_t) const
    {
        const bool padding = i >= source.rows || j >= source.cols;
        return padding ? complex_of<double>{}
                       : stretched(scaled(at<T>(source, i, j, 0), by, i, j), gain);
    }
    DEVICE void store(int64_t i, int64_t j, int64_t, complex_of<double> z) const
    {
        constexpr int size = complex_kind<T> ? 2 : 1;
        if (!LEFT) {
            store_cut<T>(target + size * i + j * ld, depth, z.re, z.im, 1);
            return;
        }
        store_cut<T>(target + size * (i + j * ld), depth * ld, z.re, z.im, 0);
        if (complex_kind<T>)
            store_cut<T>(target + size * (i + j * ld) + ld, depth * ld, -z.im, z.re, 0);
    }
};

template <typename T> struct subtracting {
    view c, product;
    scaling by;

    DEVICE T load(int64_t i, int64_t j, int64_t) const
    {
        const T term = at<T>(product, i, j, 0);
        complex_of<double> wide = {real_part(term), imag_part(term)};
        wide = stretched(wide, reciprocal(by.rows[i]));
        wide = stretched(wide, -reciprocal(by.cols[j]));
        return plus(at<T>(c, i, j, 0), rounded<T>(wide));
    }
    DEVICE void store(int64_t i, int64_t j, int64_t, T value) const
    {
        at<T>(c, i, j, 0) = value;
    }
};

template <typename Body> cudaError_t with_single(datatype type, Body body)
{
    return is_complex(type) ? body(complex_of<float>{}, 2) : body(float{}, 1);
}

} // namespace

cudaError_t launch_split_left(const launcher *on, view a, scaling by, float gain, void *target,
                              int64_t ld, int64_t depth)
{
    return with_single(a.type, [&](auto zero, int size) {
        return for_each(on, some_columns(a, 0, depth / size),
                        splitting<decltype(zero), true>{a, by, gain, (__half *)target, ld, depth});
    });
}

cudaError_t launch_split_right(const launcher *on, view b, scaling by, float gain, void *target,
                               int64_t depth)
{
    return with_single(b.type, [&](auto zero, int size) {
        return for_each(
            on, some_rows(b, 0, depth / size),
            splitting<decltype(zero), false>{b, by, gain, (__half *)target, 3 * depth, depth});
    });
}

cudaError_t launch_subtract_split(const launcher *on, view c, view product, scaling by)
{
    return with_single(c.type, [&](auto zero, int) {
        return for_each(on, c, subtracting<decltype(zero)>{c, product, by});
    });
}
