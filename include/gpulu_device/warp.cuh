/* A group of 4 to 32 lanes works on a matrix of order up to 32, with a row in each lane's
 * registers. All lanes of the warp call these together, also those that have no row. */
#ifndef GPULU_DEVICE_WARP_CUH
#define GPULU_DEVICE_WARP_CUH

#include "pivoting.cuh"

namespace gpulu::detail
{

/* A step's pivot, as one lane sees it. */
template <typename T> struct choice {
    T quotient; /* this lane's multiplier */
    int lane;
    bool is_zero;
};

/* Whether a real pivot is so far from the ends of the range that it needs no scaling. */
template <typename T> GPULU_INLINE bool is_mild(unsigned rough)
{
    constexpr unsigned least = double_kind<T> ? 0xb0000000u : 0xa0000000u;
    constexpr unsigned bound = double_kind<T> ? 0xd0000000u : 0xe0000000u;
    return rough - least < bound - least;
}

template <typename T> GPULU_INLINE pivot_divisor<T> mild_divisor(T pivot)
{
    if constexpr (complex_kind<T>)
        return prepare_pivot(pivot);
    else
        return {reciprocal(pivot), 1};
}

/* The full pivot search, for when the quick one cannot decide for some member of the warp. Both
 * must give the same bits, so that a member's result does not depend on its neighbours. */
template <typename T, int LANES>
__device__ __noinline__ choice<T> search_exactly(T entry, int position, int k)
{
    const int lane = winning_lane<LANES>(position >= k ? key_of(entry, position) : no_key());
    const T pivot = shuffled(entry, lane, LANES);
    const bool mild = is_mild<T>(rough_size(pivot));
    return {multiplier(entry, pivot, mild ? mild_divisor(pivot) : prepare_pivot(pivot)), lane,
            is_zero(pivot)};
}

/* With the lanes' numbers in the last bits of the rough sizes, their maximum names the pivot,
 * unless another is as large. */
template <typename T, int LANES> GPULU_INLINE choice<T> search(T entry, int position, int k)
{
    const unsigned key = position >= k ? rough_size(entry) | (unsigned)(lane_index() % LANES) : 0;
    const unsigned best = group_max<LANES>(key);
    if (__any_sync(~0u, (best ^ key) - 1 < LANES - 1 || !is_mild<T>(best)))
        return search_exactly<T, LANES>(entry, position, k);
    const T pivot = shuffled(entry, (int)best, LANES);
    return {multiplier(entry, pivot, mild_divisor(pivot)), (int)best, false};
}

template <typename T, int LANES> GPULU_INLINE choice<T> take_diagonal(T entry, int k)
{
    const T pivot = shuffled(entry, k, LANES);
    return {multiplier(entry, pivot, divisor_of<false>(pivot)), k, is_zero(pivot)};
}

/* Whether a row is finite. Zero stays zero unless it is multiplied by NaN or infinity. */
template <int COLS, typename T> GPULU_INLINE bool is_finite_row(const T (&a)[COLS])
{
    T zero = {};
#pragma unroll
    for (int j = 0; j < COLS; j++)
        zero = minus_product(zero, a[j], T{});
    return is_finite(zero);
}

/* Takes `steps` pivots, and returns the info. Rows are relabelled, not moved: `position` is where
 * this lane's row belongs, or -1 if it has none. Lane k gets step k's pivot in `swap`, from 0. */
template <int LANES, int COLS, typename T>
GPULU_INLINE int factor_rows(T (&a)[COLS], int &position, int &swap, int steps, int cols,
                             bool searches)
{
    int info = 0;
#pragma unroll
    for (int k = 0; k < COLS; k++) {
        if (k >= steps)
            break;
        const choice<T> c =
            searches ? search<T, LANES>(a[k], position, k) : take_diagonal<T, LANES>(a[k], k);
        const int chosen = searches ? shuffled(position, c.lane, LANES) : k;
        position = after_swap(position, chosen, k);
        swap = lane_index() % LANES == k ? chosen : swap;
        info = c.is_zero && info == 0 ? k + 1 : info;
        a[k] = position > k ? c.quotient : a[k];
#pragma unroll
        for (int j = k + 1; j < COLS; j++) {
            /* Shuffles dominate the time, so skip the last few columns if they are padding. */
            if (j >= COLS - 3 && j >= cols)
                break;
            const T u = shuffled(a[j], c.lane, LANES);
            if (position > k)
                a[j] = minus_product(a[j], c.quotient, u);
        }
    }
    return group_ballot<LANES>(!is_finite_row(a)) ? GPULU_INFO_NOT_FINITE : info;
}

/* The row of A that the swaps bring to this lane's place. Lane k gives step k's pivot, from 0. */
template <int LANES, int COLS = LANES> GPULU_INLINE int source_row(int swap)
{
    int found = lane_index() % LANES;
#pragma unroll
    for (int j = COLS - 1; j >= 0; j--) {
        const int other = shuffled(swap, j, LANES);
        found = after_swap(found, other, j);
    }
    return found;
}

/* Solves with one triangle. The lane has its row's entries, diagonal and value v, or else zeros. */
template <int LANES, bool FORWARD, bool UNIT, int COLS, typename T>
GPULU_INLINE T substitute_rows(T v, const T (&entries)[COLS], divisor<T> by, bool has_row)
{
    const int row = has_row || !FORWARD ? lane_index() % LANES : 0;
#pragma unroll
    for (int step = 0; step < COLS; step++) {
        const int k = FORWARD ? step : COLS - 1 - step;
        const T x = shuffled(UNIT ? v : divided(v, by), k, LANES);
        if (FORWARD ? row > k : row < k)
            v = minus_product(v, entries[k], x);
    }
    return UNIT ? v : divided(v, by);
}

/* Solves x L U = x for a row of the inverse. entries(k, j) is the pack of PACK that starts at that
 * element of the factors, and diagonal(k) is a divisor. Rows from n on are zero. */
template <int PACK, int COLS, typename T, typename Entries, typename Diagonal>
GPULU_INLINE void invert_row(T (&x)[COLS], int n, Entries entries, Diagonal diagonal)
{
    const auto eliminate = [&](int k, int from, int to) {
#pragma unroll
        for (int first = 0; first < COLS; first += PACK) {
            if (first + PACK <= from || first >= to)
                continue;
            const pack<T, PACK> loaded = entries(k, first);
#pragma unroll
            for (int j = first; j < first + PACK; j++)
                if (j >= from && j < to)
                    x[j] = minus_product(x[j], x[k], loaded.at[j - first]);
        }
    };
    /* The steps beyond n are left out in fours, to save branches. */
#pragma unroll
    for (int k = 0; k < COLS; k++) {
        if (k / 4 * 4 >= n)
            break;
        x[k] = divided(x[k], diagonal(k));
        eliminate(k, k + 1, COLS);
    }
#pragma unroll
    for (int k = COLS - 1; k > 0; k--)
        if (k / 4 * 4 < n)
            eliminate(k, 0, k);
}

} // namespace gpulu::detail

#endif
