/* The update between two passes of a wide panel.
 *
 * In such a panel a thread has one row, so an entry of U that it read from shared memory would
 * serve one product only. Here four lanes pool their rows: each takes a quarter of the multipliers
 * of all four, and they add up their parts by shuffles. */
#ifndef GPULU_WIDE_UPDATE_CUH
#define GPULU_WIDE_UPDATE_CUH

#include "triangle.cuh"

namespace
{

/* PITCH is that of L and U in shared memory. */
template <typename T, int WIDTH, int PITCH> struct wide_update {
    static constexpr int PACK = pack<T>::size;
    static constexpr int POOL = 4, APART = 32 / POOL; /* lanes that pool, and their distance */
    static constexpr int SHARE = WIDTH / POOL;        /* of a row's multipliers, in one lane */
    static constexpr int TOGETHER = 64 / sizeof(T);   /* columns that load together */

    T *rest; /* the first row of the columns after the pass */
    int64_t ld;
    int rows, cols;
    const int *sources; /* the pass's pivot rows */
    int own_row;
    T multipliers[POOL][SHARE]; /* the r-th row is that of lane ^ r * APART */

    /* The columns of U in shared memory: `count` of them, and zeros up to a multiple of WIDTH. */
    static __host__ __device__ int padded(int count)
    {
        return (count + WIDTH - 1) / WIDTH * WIDTH;
    }

    /* The lanes of a pool take turns at the packs of a column of U. This lane's start here. */
    static DEVICE int first_entry()
    {
        return lane_index() / APART * PACK;
    }

    DEVICE void load_multipliers()
    {
#pragma unroll
        for (int r = 0; r < POOL; r++) {
            const T *entry =
                rest + min(own_row ^ r * APART, rows - 1) + (first_entry() - WIDTH) * ld;
#pragma unroll
            for (int k = 0; k < SHARE; k++) {
                multipliers[r][k] = *in_global(entry);
                entry = opaque(entry + ((k + 1) % PACK == 0 ? (POOL - 1) * PACK + 1 : 1) * ld);
            }
        }
    }

    /* Turns the pivot rows into U, where they lie. The team's warps share the columns. */
    DEVICE void solve(const T *l, int rank, int blocks) const
    {
        constexpr int VECTORS = 2;
        const warp_triangle<T, true, PITCH> triangle(l, WIDTH);
        const int step = VECTORS * blocks * (thread_count() / 32);
#pragma unroll 1
        for (int first = VECTORS * (rank + warp_index() * blocks); first < cols; first += step) {
            T v[VECTORS][2] = {};
            const auto each = [&](auto visit) {
#pragma unroll
                for (int e = 0; e < VECTORS * WIDTH / 32; e++)
                    if (first + e % VECTORS < cols)
                        visit(v[e % VECTORS][e / VECTORS],
                              rest[sources[lane_index() + e / VECTORS * 32] +
                                   (first + e % VECTORS) * ld]);
            };
            each([](T &value, const T &entry) { value = entry; });
            triangle.substitute(v);
            each([](const T &value, T &entry) { entry = value; });
        }
    }

    DEVICE void load_upper(T *u) const
    {
#pragma unroll 4
        for (int e = thread_index(); e < padded(cols) * WIDTH; e += thread_count()) {
            T *target = u + e % WIDTH + e / WIDTH * PITCH;
            if (e / WIDTH < cols)
                copy_async(target, rest + sources[e % WIDTH] + e / WIDTH * ld);
            else
                *target = T{};
        }
        finish_copies();
        __syncthreads();
    }

    /* Minus the product of the lane's own row and a column of U. */
    DEVICE T product_with(const T *column) const
    {
        T sum[POOL] = {};
#pragma unroll
        for (int k = 0; k < SHARE; k += PACK) {
            const pack<T> above = *(const pack<T> *)(column + first_entry() + k * POOL);
#pragma unroll
            for (int e = 0; e < PACK * POOL; e++)
                sum[e % POOL] = minus_product(sum[e % POOL], multipliers[e % POOL][k + e / POOL],
                                              above.at[e / POOL]);
        }
        const auto from = [](int r, T value) { return shuffled(value, lane_index() ^ r * APART); };
        return plus(plus(sum[0], from(1, sum[1])), plus(from(2, sum[2]), from(3, sum[3])));
    }

    /* The products are added up first, which rounds a large entry less often. The next columns load
     * while these update. */
    DEVICE void subtract(const T *u, bool unfinished) const
    {
        const int end = unfinished ? cols : 0;
        T *column = rest + own_row;
        T next[TOGETHER];
        const auto fetch = [&](const T *entry, int first) {
#pragma unroll
            for (int c = 0; c < TOGETHER; c++, entry = opaque(entry + ld))
                next[c] = first + c < end ? *in_global(entry) : T{};
        };
        fetch(column, 0);
#pragma unroll 1
        for (int first = 0; first < cols; first += TOGETHER) {
            T x[TOGETHER];
            memcpy(x, next, sizeof x);
            fetch(column + TOGETHER * ld, first + TOGETHER);
#pragma unroll
            for (int c = 0; c < TOGETHER; c++)
                x[c] = plus(x[c], product_with(u + (first + c) * PITCH));
#pragma unroll
            for (int c = 0; c < TOGETHER; c++, column = opaque(column + ld))
                if (first + c < end)
                    *in_global(column) = x[c];
        }
    }
};

} // namespace

#endif
