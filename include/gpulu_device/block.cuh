/* A block factors a square or tall matrix in shared or global memory.
 *
 * It is the blocked algorithm with look-ahead, in strips of a few columns. One warp factors a strip
 * in its registers, with no barrier, while the others subtract the strip before it from the columns
 * beyond. Then a thread takes each column through the strip's swaps and triangle. Right-hand sides
 * are further columns, so only the solve with U is left at the end. */
#ifndef GPULU_DEVICE_BLOCK_CUH
#define GPULU_DEVICE_BLOCK_CUH

#include "pivoting.cuh"

namespace gpulu::detail
{

/* Offsets of rows, in shared memory. */
struct alignas(16) strip_moves {
    int sources[8]; /* of the strip's pivot rows */
    int targets[8]; /* of the rows that they displace */
};

/* A lane has up to MOST_ROWS rows of a column. The library keeps the matrix BY_ROWS, so that a
 * thread reaches a pack of columns with one instruction. A caller's matrix is column-major. */
template <typename T, int MOST_ROWS, bool BY_ROWS> struct block_lu {
    static constexpr int STRIP = sizeof(T) < 16 ? 8 : 4;
    static constexpr int PACK = BY_ROWS ? pack<T>::size : 1;
    static constexpr bool ONE_WARP = BY_ROWS && MOST_ROWS == 1;
    using cell = pack<T, PACK>;

    strip_moves &shared;
    T *matrix;
    int pitch, ld; /* between rows, and between columns; one of them is 1 */
    int m, n;
    int b_at, end; /* the columns of the right-hand sides, from and to a whole pack */
    int warps, warp;
    int *pivots;
    int first_row; /* what the pivots call it */

    static GPULU_INLINE void sync()
    {
        if constexpr (ONE_WARP)
            __syncwarp();
        else
            __syncthreads();
    }

    /* The address j columns to the right. */
    GPULU_INLINE T *right(T *address, int j) const
    {
        return BY_ROWS ? address + j : address + (long long)j * ld;
    }

    static GPULU_INLINE cell &pack_at(T *address)
    {
        return *(cell *)address;
    }

    GPULU_INLINE void read_strip(T (&x)[STRIP], T *row, bool exists, int count) const
    {
#pragma unroll
        for (int c = 0; c < STRIP; c += PACK) {
            const cell values = exists && c < count ? pack_at(right(row, c)) : cell{};
#pragma unroll
            for (int e = 0; e < PACK; e++)
                x[c + e] = values.at[e];
        }
    }

    /* One warp factors the strip at column k. Rows are relabelled, and stored where they end up. */
    template <int ROWS> GPULU_INLINE void factor_strip(int k) const
    {
        const int count = min(STRIP, n - k);
        T a[ROWS][STRIP];
        int position[ROWS];
        int own_swap = 0;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const int row = k + lane_index() + 32 * r;
            position[r] = r + 1 < ROWS || row < m ? row : -1;
            read_strip(a[r], right(matrix + row * pitch, k), r + 1 < ROWS || row < m, count);
        }
#pragma unroll
        for (int c = 0; c < STRIP; c++) {
            if (c > 0 && c >= count)
                break;
            const int best = best_row([&](int r) { return a[r][c]; }, position, k + c);
            const T pivot = shuffled(of_row<ROWS>(best, [&](int r) { return a[r][c]; }), best);
            const int chosen =
                shuffled(of_row<ROWS>(best, [&](int r) { return position[r]; }), best);
            const pivot_divisor<T> by = prepare_pivot(pivot);
            T u[STRIP];
#pragma unroll
            for (int j = c + 1; j < STRIP; j++)
                u[j] = shuffled(of_row<ROWS>(best, [&](int r) { return a[r][j]; }), best);
            own_swap = lane_index() == c ? chosen : own_swap;
            swap_positions(position, k + c, chosen);
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                const T quotient = multiplier(a[r][c], pivot, by);
                const T factor = position[r] > k + c ? quotient : T{};
                a[r][c] = position[r] > k + c ? quotient : a[r][c];
#pragma unroll
                for (int j = c + 1; j < STRIP; j++)
                    a[r][j] = minus_product(a[r][j], factor, u[j]);
            }
        }
        __syncwarp();
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
#pragma unroll
            for (int c = 0; c < STRIP; c += PACK) {
                cell values;
#pragma unroll
                for (int e = 0; e < PACK; e++)
                    values.at[e] = a[r][c + e];
                if (position[r] >= 0 && c < count)
                    pack_at(right(matrix + position[r] * pitch, k + c)) = values;
            }
            if ((unsigned)(position[r] - k) < STRIP)
                shared.sources[position[r] - k] = (k + lane_index() + 32 * r) * pitch;
        }
        if (lane_index() < count) {
            shared.targets[lane_index()] = position[0] * pitch;
            pivots[k + lane_index()] = first_row + own_swap;
        }
    }

    /* A thread takes a pack of the other columns through the swaps of the strip at k, and if it is
     * to the right, solves with the strip's triangle. FULL: the strip has all its columns. */
    template <bool FULL> GPULU_INLINE void swap_and_solve(int k) const
    {
        const int count = FULL ? STRIP : n - k;
        const int beyond = FULL ? k + STRIP : b_at;
        constexpr int AT_ONCE = 4;
#pragma unroll 1
        for (int j = beyond + (lane_index() + 32 * warp) * PACK; j < end + k;
             j += 32 * warps * PACK) {
            T *columns = right(matrix, j < end ? j : j - end);
            cell x[STRIP];
#pragma unroll
            for (int c = 0; c < STRIP; c++)
                x[c] = c < count ? pack_at(columns + shared.sources[c]) : cell{};
#pragma unroll
            for (int first = 0; first < STRIP; first += AT_ONCE) {
                if (!FULL && m == n)
                    break; /* a square's last swaps stay inside the strip */
                cell displaced[AT_ONCE];
#pragma unroll
                for (int c = 0; c < AT_ONCE; c++)
                    displaced[c] = pack_at(columns + (k + min(first + c, count - 1)) * pitch);
#pragma unroll
                for (int c = 0; c < AT_ONCE; c++)
                    if (first + c < count && shared.targets[first + c] >= (k + count) * pitch)
                        pack_at(columns + shared.targets[first + c]) = displaced[c];
            }
            if (j < end) {
#pragma unroll
                for (int c = 1; c < STRIP; c++) {
                    if (c >= count)
                        break;
                    T l[STRIP];
                    read_strip(l, right(matrix + (k + c) * pitch, k), true, c);
#pragma unroll
                    for (int i = 0; i < c * PACK; i++)
                        x[c].at[i % PACK] =
                            minus_product(x[c].at[i % PACK], l[i / PACK], x[i / PACK].at[i % PACK]);
                }
            }
#pragma unroll
            for (int c = 0; c < STRIP; c++)
                if (c < count)
                    pack_at(columns + (k + c) * pitch) = x[c];
        }
    }

    /* Subtracts the strip that ends at k from the rows from k on, in the packs of columns `first`,
     * first + step, and so on up to `last`. */
    template <int ROWS> GPULU_INLINE void update(int k, int first, int last, int step) const
    {
        constexpr int TOGETHER = ROWS == 1 ? 2 : 1;
        const bool has_last = k + lane_index() + 32 * (ROWS - 1) < m;
        T *own[ROWS]; /* a lane with no last row works on another's, and stores nothing */
        T l[ROWS][STRIP];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            own[r] =
                matrix + (r + 1 < ROWS || has_last ? k + lane_index() + 32 * r : k - 1) * pitch;
            read_strip(l[r], right(own[r], k - STRIP), true, STRIP);
        }
        T *u = matrix + (k - STRIP) * pitch;
#pragma unroll 1
        for (int j = first; j < last; j += TOGETHER * step) {
            cell x[TOGETHER][ROWS];
#pragma unroll
            for (int t = 0; t < TOGETHER; t++) {
                const int at = j + t * step < last ? j + t * step : j;
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    x[t][r] = pack_at(right(own[r], at));
#pragma unroll
                for (int c = 0; c < STRIP; c++) {
                    const cell above = pack_at(right(u + c * pitch, at));
#pragma unroll
                    for (int i = 0; i < ROWS * PACK; i++)
                        x[t][i / PACK].at[i % PACK] = minus_product(
                            x[t][i / PACK].at[i % PACK], l[i / PACK][c], above.at[i % PACK]);
                }
            }
#pragma unroll
            for (int t = 0; t < TOGETHER; t++)
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    if ((r + 1 < ROWS || has_last) && j + t * step < last)
                        pack_at(right(own[r], j + t * step)) = x[t][r];
        }
    }

    /* All warps bring the strip at k up to date. One then factors it, while the others update the
     * rest. */
    template <int ROWS> GPULU_INLINE void step(int k) const
    {
        if constexpr (ROWS > 1)
            if (m - k <= 32 * (ROWS - 1))
                return step<ROWS - 1>(k);
        const int ahead = warps == 1 ? end : min(k + STRIP, b_at);
#pragma unroll 1
        for (int late = k == 0; late < 2; late++) {
            if (late && warp == 0)
                factor_strip<ROWS>(k);
            else if (k > 0)
                update<ROWS>(k, late ? ahead + (warp - 1) * PACK : k + warp * PACK,
                             late ? end : ahead, (warps - late) * PACK);
            sync();
        }
    }

    GPULU_INLINE void factor() const
    {
#pragma unroll 1
        for (int k = 0; k < n; k += STRIP) {
            step<MOST_ROWS>(k);
            if (k + STRIP <= n)
                swap_and_solve<true>(k);
            else
                swap_and_solve<false>(k);
            sync();
        }
    }

    /* A warp finds it from the diagonal, which NaN and infinity always reach. */
    GPULU_INLINE int info() const
    {
        unsigned gravest = 0;
#pragma unroll
        for (int r = 0; r < MOST_ROWS; r++) {
            const int row = lane_index() + 32 * r;
            const T pivot = row < n ? *right(matrix + row * pitch, row) : make<T>(1);
            gravest = max(gravest, !is_finite(pivot) ? n + 1u
                                   : is_zero(pivot)  ? (unsigned)(n - row)
                                                     : 0);
        }
        const int found = (int)warp_max(gravest);
        return found > n ? GPULU_INFO_NOT_FINITE : found > 0 ? n - found + 1 : 0;
    }
};

} // namespace gpulu::detail

#endif
