/* A warp solves with a triangle of any order, for one column in memory. It goes through the
 * triangle 32 rows at a time, a lane to a row. */
#ifndef GPULU_DEVICE_COLUMN_CUH
#define GPULU_DEVICE_COLUMN_CUH

#include "pivoting.cuh"

namespace gpulu::detail
{

/* Transposing and reversing the indices make every case a forward solve with a lower triangle. */
struct orientation {
    bool unit, transposed, conjugate, reversed;
};

/* The index in memory of step i of a solve of order n. */
GPULU_INLINE int stored_index(orientation o, int n, int i)
{
    return o.reversed ? n - 1 - i : i;
}

/* Element (i, j) of the factors is t[i * step + j * ld]. Returns whether this lane's pivots and
 * entries of the solution are finite, and the pivots not zero. */
template <int AT_ONCE = 16, typename T>
GPULU_INLINE bool substitute_column(const T *t, long long step, long long ld, int n, orientation o,
                                    T *x, int x_step)
{
    const long long down = o.transposed ? ld : step;
    const long long across = o.transposed ? step : ld;
    const long long along = o.reversed ? -across : across;
    bool sound = true;
    for (int top = 0; top < n; top += 32) {
        const int i = top + lane_index();
        const int row = stored_index(o, n, min(i, n - 1));
        const T *entries = t + row * down + stored_index(o, n, 0) * across;
        const T diagonal = o.unit ? make<T>(1) : t[row * (step + ld)];
        const divisor<T> by = prepare_divisor(conjugated(diagonal, o.conjugate));
        sound &= info_of_pivot(diagonal, row) == 0;
        T v = i < n ? x[row * x_step] : T{};
        for (int first = 0; first < min(top + 32, n); first += AT_ONCE) {
            T held[AT_ONCE];
#pragma unroll
            for (int e = 0; e < AT_ONCE; e++)
                held[e] = conjugated(i < n && first + e < i ? entries[(first + e) * along] : T{},
                                     o.conjugate);
            if (first < top) {
#pragma unroll
                for (int e = 0; e < AT_ONCE; e++)
                    v = minus_product(v, held[e], x[stored_index(o, n, first + e) * x_step]);
                continue;
            }
#pragma unroll
            for (int e = 0; e < AT_ONCE; e++)
                v = minus_product(v, held[e],
                                  shuffled(o.unit ? v : divided(v, by), first + e - top));
        }
        if (i < n)
            x[row * x_step] = o.unit ? v : divided(v, by);
        sound &= is_finite(v);
        __syncwarp();
    }
    return sound;
}

} // namespace gpulu::detail

#endif
