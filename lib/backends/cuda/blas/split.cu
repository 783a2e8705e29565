/* The operands of a split product. Each number becomes high + low in half precision, and one real
 * gemm of three times the depth sums low * high, high * low and, last so that the small terms are
 * not lost, high * high. A complex a becomes blocks [re -im; im re], so b and c stay interleaved.
 *
 * With one term, there is only high * high.
 *
 * Scales are kept as exponents, and nothing here uses FP64, which most GPUs do very slowly. */
#include <cuda_fp16.h>

#include "blas/lines.cuh"
#include "common/each.cuh"

namespace
{

DEVICE int exponent_at(const exponents &by, int64_t i, int64_t j)
{
    return (by.rows ? by.rows[i] : 0) + (by.cols ? by.col_sign * by.cols[j] : 0) + by.gain;
}

/* a * 2^exponent, which is exact unless it leaves the range. */
template <typename T> DEVICE T shifted(T a, int exponent)
{
    return make<T>(ldexpf(real_part(a), exponent), ldexpf(imag_part(a), exponent));
}

/* A measure for lines.cuh: the largest exponent of a scaled element. */
struct largest_exponent {
    using value = int;
    /* For a line of zeros. In b, such a row then scales its column of a down to nothing, so that
     * this column cannot decide the scales of a's rows. */
    static constexpr int NONE = -1000;

    exponents by;
    int *found;

    template <typename T> DEVICE int of(T element, int64_t i, int64_t j) const
    {
        const float size = fmaxf(fabsf(real_part(element)), fabsf(imag_part(element)));
        return size > 0 && size < INFINITY ? ilogbf(size) + exponent_at(by, i, j) : NONE;
    }
    DEVICE int combined(int a, int b) const
    {
        return max(a, b);
    }
    DEVICE void store(int64_t line, int largest) const
    {
        found[line] = -largest;
    }
};

struct halves {
    __half high, low;
};

DEVICE halves cut(float x)
{
    const __half high = __float2half_rn(x);
    return {high, __float2half_rn(x - __half2float(high))};
}

/* One half for a real number, two for a complex one. */
template <typename T> struct alignas(sizeof(T) / 2) half_element {
    __half parts[sizeof(T) / 4];
};

template <typename T, int TERMS>
DEVICE void store_cut(__half *target, int64_t gap, float re, float im, int low_at)
{
    const halves parts[2] = {cut(re), cut(im)};
#pragma unroll
    for (int term = 0; term < TERMS; term++) {
        half_element<T> element;
#pragma unroll
        for (unsigned i = 0; i < sizeof(T) / 4; i++)
            element.parts[i] = TERMS > 1 && term == low_at ? parts[i].low : parts[i].high;
        *(half_element<T> *)(target + term * gap) = element;
    }
}

template <typename T, bool LEFT, int TERMS> struct splitting {
    view source;
    exponents by;
    __half *target;
    int64_t ld, depth;

    DEVICE T load(int64_t i, int64_t j, int64_t) const
    {
        const bool padding = i >= source.rows || j >= source.cols;
        return padding ? T{} : shifted(at<T>(source, i, j, 0), exponent_at(by, i, j));
    }
    DEVICE void store(int64_t i, int64_t j, int64_t, T value) const
    {
        constexpr int size = complex_kind<T> ? 2 : 1;
        const complex_of<float> z = {real_part(value), imag_part(value)};
        if (!LEFT) {
            store_cut<T, TERMS>(target + size * i + j * ld, depth, z.re, z.im, 1);
            return;
        }
        store_cut<T, TERMS>(target + size * (i + j * ld), depth * ld, z.re, z.im, 0);
        if (complex_kind<T>)
            store_cut<T, TERMS>(target + size * (i + j * ld) + ld, depth * ld, -z.im, z.re, 0);
    }
};

template <typename T> struct subtracting {
    view c, product;
    exponents by;

    DEVICE T load(int64_t i, int64_t j, int64_t) const
    {
        const T term = shifted(at<T>(product, i, j, 0), -exponent_at(by, i, j));
        return plus(at<T>(c, i, j, 0), negated(term));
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

template <bool LEFT>
cudaError_t launch_split(const launcher *on, view source, exponents by, int terms, void *target,
                         int64_t ld, int64_t depth)
{
    return with_single(source.type, [&](auto zero, int size) {
        using T = decltype(zero);
        const view padded =
            LEFT ? some_columns(source, 0, depth / size) : some_rows(source, 0, depth / size);
        __half *const halves = (__half *)target;
        return terms == 1
                   ? for_each(on, padded, splitting<T, LEFT, 1>{source, by, halves, ld, depth})
                   : for_each(on, padded, splitting<T, LEFT, 3>{source, by, halves, ld, depth});
    });
}

} // namespace

cudaError_t launch_find_exponents(const launcher *on, view a, axis along, exponents by, int *found)
{
    return with_single(a.type, [&](auto zero, int) {
        return reduce_lines<decltype(zero)>(on, a, along, largest_exponent{by, found});
    });
}

cudaError_t launch_split_left(const launcher *on, view a, exponents by, int terms, void *target,
                              int64_t ld, int64_t depth)
{
    return launch_split<true>(on, a, by, terms, target, ld, depth);
}

cudaError_t launch_split_right(const launcher *on, view b, exponents by, int terms, void *target,
                               int64_t depth)
{
    return launch_split<false>(on, b, by, terms, target, terms * depth, depth);
}

cudaError_t launch_subtract_split(const launcher *on, view c, view product, exponents by)
{
    return with_single(c.type, [&](auto zero, int) {
        return for_each(on, c, subtracting<decltype(zero)>{c, product, by});
    });
}
