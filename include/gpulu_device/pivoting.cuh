/* Choosing a pivot within a warp: the largest |re| + |im|, and among equals the first. */
#ifndef GPULU_DEVICE_PIVOTING_CUH
#define GPULU_DEVICE_PIVOTING_CUH

#include "division.cuh"

namespace gpulu::detail
{

/* The bits of a size order as the size does, with NaN above all. */
struct pivot_key {
    bits64 size;
    int position;
};

GPULU_INLINE pivot_key no_key()
{
    return {0, 0x7fffffff};
}

template <typename R> GPULU_INLINE bits64 bits_of(R size)
{
    if constexpr (double_kind<R>)
        return (bits64)__double_as_longlong(size);
    else
        return (bits64)__float_as_uint(size) << 32;
}

/* Where |re| + |im| overflows, the key is half of it with the top bit set. */
template <typename T> GPULU_INLINE pivot_key key_of(T value, int position)
{
    using R = real_of<T>;
    const R size = abs1(value);
    if constexpr (complex_kind<T>) {
        const R half = fma(fabs(value.re), R(0.5), fabs(value.im) * R(0.5));
        return {is_finite(size) ? bits_of(size) : bits_of(half) | (bits64)1 << 63, position};
    } else {
        return {bits_of(size), position};
    }
}

GPULU_INLINE bool beats(pivot_key a, pivot_key b)
{
    return a.size > b.size || (a.size == b.size && a.position < b.position);
}

/* prepare_pivot, also without a search. A zero pivot may then have large entries below it, which
 * would overflow later steps if they were kept as multipliers. So those are made zero. */
template <bool SEARCHED, typename T> GPULU_INLINE pivot_divisor<T> divisor_of(T pivot)
{
    pivot_divisor<T> by = prepare_pivot(pivot);
    by.scale = !SEARCHED && is_zero(pivot) ? 0 : by.scale;
    return by;
}

template <int LANES> GPULU_INLINE unsigned group_max(unsigned value)
{
    if constexpr (LANES == 32) {
        return warp_max(value);
    } else {
#pragma unroll
        for (int distance = LANES / 2; distance > 0; distance /= 2)
            value = max(value, __shfl_xor_sync(~0u, value, distance));
        return value;
    }
}

/* Bit i is the answer of lane i of this lane's group. */
template <int LANES> GPULU_INLINE unsigned group_ballot(bool answer)
{
    const unsigned all = __ballot_sync(~0u, answer);
    return LANES == 32 ? all : all >> (lane_index() / LANES * LANES) & (~0u >> (32 - LANES));
}

/* The lane with the best pivot_key in each group of LANES. The top 32 bits nearly always decide. */
template <int LANES = 32> GPULU_INLINE int winning_lane(pivot_key mine)
{
    const unsigned high = (unsigned)(mine.size >> 32);
    bool leading = group_max<LANES>(high) == high;
    unsigned leaders = group_ballot<LANES>(leading);
    const bool tied = (leaders & (leaders - 1)) != 0;
    if (LANES == 32 ? tied : __any_sync(~0u, tied)) {
        const unsigned low = leading ? (unsigned)mine.size : 0;
        leading &= group_max<LANES>(low) == low;
        const unsigned earliness = leading ? ~(unsigned)mine.position : 0;
        leaders = group_ballot<LANES>(group_max<LANES>(earliness) == earliness);
    }
    return 31 - __clz((int)leaders);
}

/* The top 24 bits of |re| + |im|, with the sign bit set so that none is zero. */
template <typename T> GPULU_INLINE unsigned rough_size(T value)
{
    const real_of<T> size = complex_kind<T> ? abs1(value) : real_part(value);
    return ((unsigned)(bits_of(size) >> 32) & ~255u) | 1u << 31;
}

/* The warp's best row at or below position k, as 32 r + lane, or -1 if it has none. value(r) is the
 * entry in this lane's row r. With the rows' numbers in the last bits of their rough sizes, the
 * maximum names a row. If the numbers in reverse name the same one, no other is as large. */
template <int ROWS, typename Value>
GPULU_INLINE int best_row(Value value, const int (&position)[ROWS], int k)
{
    unsigned last = 0, first = 0;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const unsigned key = rough_size(value(r)) | (unsigned)(32 * r + lane_index());
        last = max(last, position[r] >= k ? key : 0);
        first = max(first, (position[r] >= k ? key : 0) ^ 255);
    }
    last = warp_max(last);
    if ((last ^ warp_max(first)) == 255)
        return last > 0 ? (int)(last & 255) : -1;

    pivot_key best = no_key();
    int which = 0;
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const pivot_key mine = key_of(value(r), position[r]);
        if (position[r] >= k && beats(mine, best)) {
            best = mine;
            which = r;
        }
    }
    return __shfl_sync(~0u, 32 * which + lane_index(), winning_lane(best));
}

/* value(r), for the r in what best_row returned. */
template <int ROWS, typename Value> GPULU_INLINE auto of_row(int best, Value value)
{
    auto mine = value(0);
#pragma unroll
    for (int r = 1; r < ROWS; r++)
        mine = best >= 32 * r ? value(r) : mine;
    return mine;
}

/* The info of column k alone. */
template <typename T> GPULU_INLINE int info_of_pivot(T pivot, int k)
{
    return !is_finite(pivot) ? GPULU_INFO_NOT_FINITE : is_zero(pivot) ? k + 1 : 0;
}

/* The info of a matrix, from those of two ranges of its columns. */
GPULU_INLINE int graver(int earlier, int later)
{
    return earlier == 0 || later < 0 ? later : earlier;
}

/* The info of a matrix whose rows a group of lanes holds, one each. All lanes call it. */
template <int LANES> GPULU_INLINE int info_of_rows(bool finite, bool zero_pivot)
{
    const unsigned zeros = group_ballot<LANES>(zero_pivot);
    return group_ballot<LANES>(!finite) ? GPULU_INFO_NOT_FINITE : __ffs((int)zeros);
}

/* Where a row is after rows i and j have been swapped. */
GPULU_INLINE int after_swap(int row, int i, int j)
{
    return row == i ? j : row == j ? i : row;
}

/* Relabels the rows at the positions k and `chosen`. */
template <int ROWS> GPULU_INLINE void swap_positions(int (&position)[ROWS], int k, int chosen)
{
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        position[r] = after_swap(position[r], chosen, k);
}

} // namespace gpulu::detail

#endif
