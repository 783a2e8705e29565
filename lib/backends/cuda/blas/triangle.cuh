/* A triangle of order up to 64 in shared memory, and substitution with it by one warp. */
#ifndef GPULU_TRIANGLE_CUH
#define GPULU_TRIANGLE_CUH

#include "common/views.cuh"
#include "gpulu_device/column.cuh"

namespace
{

constexpr int LEAF = 64;
constexpr int LEAF_ELEMENTS = LEAF * (LEAF + 1) / 2;

inline orientation orient(triangle part, gpulu_trans trans)
{
    const bool transposed = trans != GPULU_NO_TRANS;
    return {part == LOWER, transposed, trans == GPULU_CONJ_TRANS, (part == LOWER) == transposed};
}

/* Calls put(i, k, value) for each i >= k of the forward form; for a unit triangle, each i > k. */
template <int THREADS, typename T, typename Put>
DEVICE void read_triangle(const T *t, int64_t ld, int n, orientation o, Put put)
{
    constexpr int AT_ONCE = 16;
    constexpr int COLUMNS = THREADS / LEAF;
    const int row = thread_index() % LEAF;
    for (int first = thread_index() / LEAF; first < n; first += AT_ONCE * COLUMNS) {
        T held[AT_ONCE];
        const auto wanted = [&](int col) {
            return row < n && col < n && (o.unit ? row > col : row <= col);
        };
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++)
            held[e] = wanted(first + e * COLUMNS) ? t[row + (first + e * COLUMNS) * ld] : T{};
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++) {
            const int col = first + e * COLUMNS;
            if (wanted(col))
                put(stored_index(o, n, o.transposed ? col : row),
                    stored_index(o, n, o.transposed ? row : col), conjugated(held[e], o.conjugate));
        }
    }
}

/* Element (i, k) is at column_start(k) + i. */
DEVICE int column_start(int k)
{
    return k * LEAF - k * (k + 1) / 2;
}

template <int THREADS, typename T>
DEVICE void load_triangle(T *shared, const T *t, int64_t ld, int n, orientation o)
{
    read_triangle<THREADS>(t, ld, n, o,
                           [&](int i, int k, T value) { shared[column_start(k) + i] = value; });
}

/* A lane's view of a loaded triangle: it owns rows lane and lane + 32. */
template <typename T, bool UNIT> struct warp_triangle {
    const T *shared;
    int n;
    divisor<T> diagonal[2];
    bool needs_scales; /* some diagonal entry is near an end of the range */

    DEVICE warp_triangle(const T *loaded, int order)
        : shared(loaded), n(order), diagonal{}, needs_scales(false)
    {
        if constexpr (!UNIT) {
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const int i = lane_index() + 32 * half;
                diagonal[half] = prepare_divisor(i < n ? shared[column_start(i) + i] : make<T>(1));
            }
            needs_scales = __any_sync(~0u, diagonal[0].scale != 1 || diagonal[1].scale != 1);
        }
    }

    /* Each unknown is divided by its diagonal entry as it is found. Dividing the rows beforehand
     * would be quicker, but can overflow or underflow where the solution does not. */
    template <bool SCALED, int VECTORS> DEVICE void eliminate(T (&v)[VECTORS][2]) const
    {
        constexpr int UNROLLED = SCALED ? 1 : 8;
        const auto solved = [&](T x, int half) {
            return UNIT     ? x
                   : SCALED ? divided(x, diagonal[half])
                            : times(x, diagonal[half].inverse);
        };
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int steps = min(32, n - 32 * half);
#pragma unroll UNROLLED
            for (int k = 0; k < steps; k++) {
                const T *column = shared + column_start(32 * half + k) + lane_index();
                const T near = column[32 * half];
                const T far = column[32];
#pragma unroll
                for (int c = 0; c < VECTORS; c++) {
                    const T x = shuffled(solved(v[c][half], half), k);
                    if (lane_index() > k)
                        v[c][half] = minus_product(v[c][half], near, x);
                    if (half == 0)
                        v[c][1] = minus_product(v[c][1], far, x);
                }
            }
#pragma unroll
            for (int c = 0; c < VECTORS; c++)
                v[c][half] = solved(v[c][half], half);
        }
    }

    /* Rows at and beyond n end up undefined. */
    template <int VECTORS> DEVICE void substitute(T (&v)[VECTORS][2]) const
    {
        if (!UNIT && needs_scales)
            eliminate<true>(v);
        else
            eliminate<false>(v);
    }
};

/* Entry i of vector c is b[i * step + c * ld]. */
template <int VECTORS, bool UNIT, typename T>
DEVICE void solve_columns_by(const T *shared, int n, orientation o, T *b, int64_t step, int64_t ld,
                             int cols)
{
    const warp_triangle<T, UNIT> t(shared, n);
    for (int first = warp_index() * VECTORS; first < cols; first += thread_count() / 32 * VECTORS) {
        T v[VECTORS][2];
        const auto each = [&](auto visit) {
#pragma unroll
            for (int c = 0; c < VECTORS; c++)
#pragma unroll
                for (int half = 0; half < 2; half++) {
                    const int i = lane_index() + 32 * half;
                    visit(v[c][half], i < n && first + c < cols,
                          stored_index(o, n, i) * step + (first + c) * ld);
                }
        };
        each([&](T &value, bool real, int64_t at) { value = real ? b[at] : T{}; });
        t.substitute(v);
        each([&](T &value, bool real, int64_t at) {
            if (real)
                b[at] = value;
        });
    }
}

/* The block's warps share the columns: one each for latency, four at a time for throughput. */
template <bool UNIT, typename T>
DEVICE void solve_columns(const T *shared, int n, orientation o, T *b, int64_t step, int64_t ld,
                          int cols)
{
    if (cols <= thread_count() / 32)
        solve_columns_by<1, UNIT>(shared, n, o, b, step, ld, cols);
    else
        solve_columns_by<4, UNIT>(shared, n, o, b, step, ld, cols);
}

/* How many of a member's columns one block of 256 threads should take. */
inline int columns_per_block(const launcher *on, int64_t cols, int64_t count)
{
    if (on->background) /* leave gemm half of the multiprocessors */
        return (int)round_up(ceil_div(2 * cols, on->limits->multiprocessors), 32);
    const int64_t share = ceil_div(cols * count, 2 * on->limits->multiprocessors);
    return (int)(share <= 8 ? 8 : min64(round_up(ceil_div(share, 2), 32), 1024));
}

} // namespace

#endif
