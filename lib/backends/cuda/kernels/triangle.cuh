/* A triangle of order up to 64 in shared memory, and substitution with it by one warp.
 * Transposing and reversing the indices make every case a forward solve with a lower triangle. */
#ifndef GPULU_TRIANGLE_CUH
#define GPULU_TRIANGLE_CUH

#include "scalar.cuh"

namespace
{

constexpr int LEAF = 64;
constexpr int LEAF_ELEMENTS = LEAF * (LEAF + 1) / 2;

struct orientation {
    bool unit, transposed, conjugate, reversed;
};

inline orientation orient(triangle part, gpulu_trans trans)
{
    const bool transposed = trans != GPULU_NO_TRANS;
    return {part == LOWER, transposed, trans == GPULU_CONJ_TRANS, (part == LOWER) == transposed};
}

/* The index in memory of step i of a solve of order n. */
DEVICE int stored_index(orientation o, int n, int i)
{
    return o.reversed ? n - 1 - i : i;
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
    bool mild; /* no diagonal entry is near the ends of the range */

    DEVICE warp_triangle(const T *loaded, int order)
        : shared(loaded), n(order), diagonal{}, mild(true)
    {
        if constexpr (!UNIT) {
            constexpr real_of<T> bound = double_kind<T> ? real_of<T>(0x1p250) : real_of<T>(0x1p30f);
            bool extreme = false;
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const int i = lane_index() + 32 * half;
                const T pivot = i < n ? shared[column_start(i) + i] : make<T>(1);
                const real_of<T> size = abs1(pivot);
                diagonal[half] = prepare_divisor(pivot);
                extreme |= !(size < bound && size > 1 / bound);
            }
            mild = !__any_sync(~0u, extreme);
        }
    }

    /* With EARLY each row is divided by its diagonal entry beforehand, which takes the division out
     * of the chain from one unknown to the next. Otherwise each unknown is, as it is found. */
    template <bool EARLY, int VECTORS> DEVICE void eliminate(T (&v)[VECTORS][2]) const
    {
        constexpr int UNROLLED = UNIT || EARLY ? 8 : 1;
        const auto early = [&](T x, int half) {
            return EARLY ? times(x, diagonal[half].inverse) : x;
        };
        const auto late = [&](T x, int half) {
            return UNIT || EARLY ? x : divided(x, diagonal[half]);
        };
#pragma unroll
        for (int i = 0; i < 2 * VECTORS; i++)
            v[i / 2][i % 2] = early(v[i / 2][i % 2], i % 2);
#pragma unroll
        for (int half = 0; half < 2; half++) {
            const int steps = min(32, n - 32 * half);
#pragma unroll UNROLLED
            for (int k = 0; k < steps; k++) {
                const T *column = shared + column_start(32 * half + k) + lane_index();
                const T entry = column[32 * half];
                const T near = early(lane_index() > k ? entry : T{}, half);
                const T far = early(column[32], 1);
#pragma unroll
                for (int c = 0; c < VECTORS; c++) {
                    const T x = shuffled(late(v[c][half], half), k);
                    v[c][half] = minus_product(v[c][half], near, x);
                    if (half == 0)
                        v[c][1] = minus_product(v[c][1], far, x);
                }
            }
#pragma unroll
            for (int c = 0; c < VECTORS; c++)
                v[c][half] = late(v[c][half], half);
        }
    }

    /* Rows at and beyond n end up undefined. */
    template <int VECTORS> DEVICE void substitute(T (&v)[VECTORS][2]) const
    {
        if (!UNIT && mild)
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
    if (on->background)
        return (int)round_up(ceil_div(cols, on->tuning[0].pipeline_blocks), 32);
    const int64_t share = ceil_div(cols * count, 2 * on->limits->multiprocessors);
    return (int)(share <= 8 ? 8 : min64(round_up(ceil_div(share, 2), 32), 1024));
}

} // namespace

#endif
