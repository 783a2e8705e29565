/* LU without swaps of a square of order up to 64, in shared memory.
 *
 * The block's first 128 threads hold it in registers: PARTS lanes share a row, and each has every
 * PARTS-th entry. The pivot's row goes through shared memory, so a column costs one barrier. After
 * every PARTS columns the registers shift down by one, so the current entries are always the first
 * and the loop needs no unrolling. */
#ifndef GPULU_DIAGONAL_BLOCK_CUH
#define GPULU_DIAGONAL_BLOCK_CUH

#include "panel/given_pivot.cuh"

namespace
{

constexpr int PARTS = LEAST_PANEL_THREADS / 32;

/* Which of 32 rows, or columns, this lane has a part of. */
DEVICE int vector_index()
{
    return warp_index() * (32 / PARTS) + lane_index() % (32 / PARTS);
}

DEVICE int part_index()
{
    return lane_index() / (32 / PARTS);
}

template <typename T> DEVICE T of_part(T value, int part)
{
    return shuffled(value, part * (32 / PARTS) + lane_index() % (32 / PARTS));
}

template <typename T, int WIDTH> struct diagonal_block {
    static constexpr int PACK = pack<T>::size;
    static constexpr int PITCH = WIDTH + PACK;

    struct scratch {
        /* Columns alternate between the two. */
        pack<T> pivot_rows[2][PARTS][WIDTH / PARTS / PACK + 1];
        given_pivot<T> pivots[WIDTH]; /* for those who go on to eliminate other rows */
        bool gives_up;
    };

    T *entries; /* by columns */
    scratch &shared;
    int count; /* of the columns to eliminate */

    /* The k-th of the 32 columns, which is part c's. Returns whether an entry outgrew its pivot. */
    template <int ROWS, int SHARE> DEVICE bool eliminate(T (&v)[ROWS][SHARE], int k, int c) const
    {
        const pack<T> *pivot_row = shared.pivot_rows[c % 2][part_index()];
        const given_pivot<T> p = given_pivot<T>::of(shared.pivot_rows[c % 2][c][0].at[0]);
        T factor[ROWS];
        bool outgrew = false;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            const T entry = of_part(v[r][0], c);
            const T quotient = p.multiplier_for(entry);
            const bool below = r > 0 || vector_index() > k;
            outgrew |= below & p.is_outgrown_by(entry);
            factor[r] = below ? quotient : T{};
            v[r][0] = below && part_index() == c ? quotient : v[r][0];
        }
#pragma unroll
        for (int e = 0; e < SHARE; e += PACK) {
            const pack<T> u = pivot_row[e / PACK];
#pragma unroll
            for (int i = 0; i < ROWS * PACK; i++)
                if (e + i / ROWS > 0 || part_index() > c) {
                    T &value = v[i % ROWS][e + i / ROWS];
                    value = minus_product(value, factor[i % ROWS], u.at[i / ROWS]);
                }
        }
        return outgrew;
    }

    template <int SHARE> DEVICE void share_pivot_row(const T (&row)[SHARE], int c) const
    {
#pragma unroll
        for (int e = 0; e < SHARE; e += PACK) {
            pack<T> values;
            memcpy(&values, &row[e], sizeof values);
            shared.pivot_rows[c % 2][part_index()][e / PACK] = values;
        }
    }

    /* Up to 32 columns from FIRST on, and then the rest. Returns whether this thread has still to
     * report an entry that outgrew its pivot. */
    template <int FIRST> DEVICE bool factor_from(bool checks, bool outgrew) const
    {
        constexpr int ROWS = (WIDTH - FIRST + 31) / 32;
        constexpr int SHARE = (WIDTH - FIRST) / PARTS;
        const bool has_rows = WIDTH >= 32 || vector_index() < WIDTH;
        T *own = entries + FIRST + vector_index() + (FIRST + part_index()) * PITCH;
        T v[ROWS][SHARE];
#pragma unroll
        for (int i = 0; i < ROWS * SHARE; i++)
            v[i % ROWS][i / ROWS] = has_rows ? own[i % ROWS * 32 + i / ROWS * PARTS * PITCH] : T{};
#pragma unroll 1
        for (int k = 0; k < min(32, count - FIRST); k += PARTS, own += PARTS * PITCH) {
            bool gives_up = false;
            if (checks && outgrew)
                shared.gives_up = true;
#pragma unroll
            for (int c = 0; c < PARTS; c++) {
                if (vector_index() == k + c)
                    share_pivot_row(v[0], c);
                block_barrier();
                gives_up |= c == 0 && shared.gives_up;
                outgrew |= eliminate(v, k + c, c);
            }
            if (__any_sync(~0u, gives_up))
                return false;
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                if (has_rows)
                    own[32 * r] = v[r][0];
#pragma unroll
                for (int e = 0; e < SHARE; e++)
                    v[r][e] = e + 1 < SHARE ? v[r][e + 1] : T{};
            }
        }
        if constexpr (ROWS > 1) {
            if (count > FIRST + 32) {
#pragma unroll
                for (int i = 0; i < ROWS * (SHARE - 32 / PARTS); i++)
                    if (has_rows)
                        own[i % ROWS * 32 + i / ROWS * PARTS * PITCH] = v[i % ROWS][i / ROWS];
                return factor_from<FIRST + 32>(checks, outgrew);
            }
        }
        return outgrew;
    }

    /* The block's other warps only keep step. */
    DEVICE void pass_barriers() const
    {
        bool gives_up = false;
#pragma unroll 1
        for (int k = 0; k < count && !__any_sync(~0u, gives_up); k += PARTS)
#pragma unroll
            for (int c = 0; c < PARTS; c++) {
                block_barrier();
                gives_up |= c == 0 && shared.gives_up;
            }
    }

    /* Begins and ends with a barrier. With `checks`, returns false if an entry outgrows its pivot,
     * and the block is then left unfinished. */
    DEVICE bool factor(bool checks) const
    {
        if (thread_index() == 0)
            shared.gives_up = false;
        __syncthreads();
        if (__any_sync(~0u, warp_index() >= PARTS))
            pass_barriers();
        else if (factor_from<0>(checks, false) && checks)
            shared.gives_up = true;
        __syncthreads();
        return !shared.gives_up;
    }
};

} // namespace

#endif
