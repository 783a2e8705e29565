/* A pass of the panel kernel without swaps.
 *
 * The blocks then need no exchange for each column. Every block factors the pass's diagonal block
 * for itself in shared memory, and eliminates its own rows with that in registers, a strip of a few
 * columns at a time. */
#ifndef GPULU_UNSWAPPED_CUH
#define GPULU_UNSWAPPED_CUH

#include "panel/diagonal_block.cuh"

namespace
{

/* Beyond its `count` rows and columns, the diagonal block is the identity. */
template <typename T, int WIDTH> struct unswapped_pass : diagonal_block<T, WIDTH> {
    using diagonal_block<T, WIDTH>::PITCH;
    using diagonal_block<T, WIDTH>::entries;
    using diagonal_block<T, WIDTH>::count;
    static constexpr int STRIP = sizeof(T) < 16 ? 4 : 2;

    struct alignas(16) strip_entries {
        T at[STRIP];
    };

    /* The strip's rows of column j. */
    DEVICE const strip_entries &piece(int k, int j) const
    {
        return *(const strip_entries *)(entries + k + j * PITCH);
    }

    DEVICE void load(const T *corner, int64_t ld) const
    {
        const int i = thread_index() % WIDTH;
        const int step = thread_count() / WIDTH;
        const int first = thread_index() < step * WIDTH ? thread_index() / WIDTH : WIDTH;
        const int copied = i < count ? count : 0;
        int j = first;
#pragma unroll 4
        for (const T *entry = corner + i + first * ld; j < copied; j += step, entry += step * ld)
            copy_async(entries + i + j * PITCH, entry);
#pragma unroll 1
        for (; j < WIDTH; j += step)
            entries[i + j * PITCH] = make<T>(i == j ? 1 : 0);
        finish_copies();
    }

    /* The team's blocks share the columns. */
    DEVICE void store(T *corner, int64_t ld, int rank, int blocks) const
    {
        for (int e = rank * thread_count() + thread_index(); e < WIDTH * count;
             e += blocks * thread_count())
            if (e % WIDTH < count)
                corner[e % WIDTH + e / WIDTH * ld] = entries[e % WIDTH + e / WIDTH * PITCH];
    }

    /* Where eliminate_rows leaves column j. */
    static __host__ __device__ constexpr int register_of(int j)
    {
        return WIDTH - (j / STRIP + 1) * STRIP + j % STRIP;
    }

    /* In real arithmetic, reading U from shared memory costs more than using it for one row. So
     * where a thread has only one, two lanes become partners: each takes half of every strip, of
     * both rows. */
    template <int ROWS> static constexpr bool HAS_PARTNER = ROWS == 1 && !complex_kind<T>;
    static constexpr int HALF = STRIP / 2;

    static DEVICE bool takes_second_half()
    {
        return lane_index() >= 16;
    }

    static DEVICE T from_partner(T value)
    {
        return shuffled(value, lane_index() ^ 16);
    }

    /* From a strip of the lane's own row to a half of that, and then the same half of its
     * partner's. */
    static DEVICE void split_strip(T *strip)
    {
#pragma unroll
        for (int e = 0; e < HALF; e++) {
            const T given = takes_second_half() ? strip[e] : strip[HALF + e];
            strip[e] = takes_second_half() ? strip[HALF + e] : strip[e];
            strip[HALF + e] = from_partner(given);
        }
    }

    static DEVICE void join_strip(T *strip)
    {
#pragma unroll
        for (int e = 0; e < HALF; e++) {
            const T taken = from_partner(strip[HALF + e]);
            strip[HALF + e] = takes_second_half() ? strip[e] : taken;
            strip[e] = takes_second_half() ? taken : strip[e];
        }
    }

    /* Subtracts the strip from the registers J and up, and shifts them down. The strip's
     * multipliers go into those that this sets free. A partner's follow the lane's own. */
    template <int J, int ROWS, int FACTORS>
    DEVICE void apply_strip(T (&a)[ROWS][WIDTH], const T (&factor)[FACTORS][STRIP], int k) const
    {
        constexpr int COLUMNS = HAS_PARTNER<ROWS> ? HALF : STRIP;
        if (J == WIDTH || k + J == WIDTH) {
#pragma unroll
            for (int i = 0; i < ROWS * STRIP; i++)
                a[i / STRIP][J - STRIP + i % STRIP] = factor[i / STRIP][i % STRIP];
        } else if constexpr (J < WIDTH) {
            const int first = k + J + (HAS_PARTNER<ROWS> && takes_second_half() ? HALF : 0);
#pragma unroll
            for (int e = 0; e < COLUMNS; e++) {
                const strip_entries above = piece(k, first + e);
#pragma unroll
                for (int r = 0; r < FACTORS; r++) {
                    const int j = J + e + r / ROWS * HALF;
                    T value = a[r % ROWS][j];
#pragma unroll
                    for (int c = 0; c < STRIP; c++)
                        value = minus_product(value, factor[r][c], above.at[c]);
                    a[r % ROWS][j - STRIP] = value;
                }
            }
            apply_strip<J + STRIP>(a, factor, k);
        }
    }

    /* Turns rows below the factored block into multipliers. Returns whether one outgrew a pivot. */
    template <int ROWS>
    DEVICE bool eliminate_rows(T (&a)[ROWS][WIDTH], const bool (&below)[ROWS]) const
    {
        bool outgrew = false;
        if (thread_index() < WIDTH)
            this->shared.pivots[thread_index()] =
                given_pivot<T>::of(entries[thread_index() * (PITCH + 1)]);
#pragma unroll
        for (int j = 0; j < WIDTH; j += STRIP)
            if constexpr (HAS_PARTNER<ROWS>)
                split_strip(&a[0][j]);
        __syncthreads();
#pragma unroll 1
        for (int k = 0; k < count; k += STRIP) {
            T factor[ROWS + HAS_PARTNER<ROWS>][STRIP];
            if constexpr (HAS_PARTNER<ROWS>)
                join_strip(a[0]);
#pragma unroll
            for (int c = 0; c < STRIP; c++) {
                const given_pivot<T> p = this->shared.pivots[k + c];
                const strip_entries above = piece(k, k + c);
#pragma unroll
                for (int r = 0; r < ROWS; r++) {
                    T value = a[r][c];
#pragma unroll
                    for (int left = 0; left < c; left++)
                        value = minus_product(value, factor[r][left], above.at[left]);
                    outgrew |= below[r] & p.is_outgrown_by(value);
                    factor[r][c] = p.multiplier_for(value);
                }
                if constexpr (HAS_PARTNER<ROWS>)
                    factor[1][c] = from_partner(factor[0][c]);
            }
            apply_strip<STRIP>(a, factor, k);
        }
        return outgrew;
    }
};

} // namespace

#endif
