/* How threads that each work on their own member access global memory in long runs. A block's first
 * warp does the work, a tile of columns at a time, with a tile in shared memory for each lane. The
 * other warps are its movers: they load the tiles to come, and store those that are finished. */
#ifndef GPULU_LANE_TILES_CUH
#define GPULU_LANE_TILES_CUH

#include "band/members.cuh"

namespace
{

constexpr int MOVERS = 96;      /* threads */
constexpr int TILES_IN_USE = 3; /* one is worked on, one arrives, and one leaves */

/* The lanes' matrices in global memory. A vector is the main diagonal of a matrix with ld = 0. */
template <typename E> struct lane_matrices {
    E *const *starts; /* in shared memory, and null for a lane that has no work */
    int64_t step, ld;
    int rows, cols;
    bool are_interleaved;
};

/* A tile has COLS columns of ROWS diagonals, from TOP above the main one. */
template <typename E, int TOP, int ROWS, int COLS> struct lane_tiles {
    static constexpr int LENGTH = ROWS * COLS;
    static constexpr int PITCH = LENGTH | 1; /* odd, so that the lanes use different banks */
    static_assert(LENGTH <= MOVERS);

    E entries[32 * PITCH];

    DEVICE E *column(int c)
    {
        return entries + lane_index() * PITCH + c * ROWS;
    }

    /* Moves the columns from `first` on, but only their diagonals from `above` to `below`. A load
     * zeroes the other entries, and is only started. All the movers call this, and each has the
     * same entries every time: so a load can follow a store with no barrier. */
    template <bool STORES>
    DEVICE void move(const lane_matrices<E> &m, int first, int above = 0, int below = 0)
    {
        const int mover = thread_index() - 32;
        const auto exists = [&](int distance, int j) {
            return distance >= -above && distance <= below && (unsigned)j < (unsigned)m.cols &&
                   (unsigned)(j + distance) < (unsigned)m.rows;
        };
        const auto move_entry = [&](E *shared, E *global, bool is_there) {
            if constexpr (!STORES)
                copy_async(shared, in_global(global), is_there);
            else if (is_there)
                *in_global(global) = *shared;
        };
        if (m.are_interleaved) { /* a warp takes a column of all the tiles */
            E *start = m.starts[lane_index()];
#pragma unroll 1
            for (int c = uniform(mover / 32); c < COLS; c += MOVERS / 32) {
                E *global = start + ((first + c) * (m.step + m.ld) - TOP * m.step);
#pragma unroll
                for (int r = 0; r < ROWS; r++, global += m.step)
                    move_entry(column(c) + r, global, start && exists(r - TOP, first + c));
            }
        } else if (mover < MOVERS / LENGTH * LENGTH) { /* neighbouring movers take one tile */
            const int e = mover % LENGTH, distance = e % ROWS - TOP, j = first + e / ROWS;
            const int64_t offset = (j + distance) * m.step + j * m.ld;
            const bool is_there = exists(distance, j);
#pragma unroll 4
            for (int lane = mover / LENGTH; lane < 32; lane += MOVERS / LENGTH) {
                E *start = m.starts[lane];
                move_entry(entries + lane * PITCH + e, start + offset, start && is_there);
            }
        }
    }
};

template <typename E, int LENGTH> using vector_tiles = lane_tiles<E, 0, 1, LENGTH>;

/* Takes the tiles from 0 up to `count` through their three stages. The whole block calls this. */
template <typename Load, typename Work, typename Store>
DEVICE void pass_tiles(int count, Load load, Work work, Store store)
{
    const bool works = uniform(warp_index()) == 0;
    __syncthreads();
#pragma unroll 1
    for (int t = -2; t <= count; t++) {
        if (works && t >= 0 && t < count)
            work(t);
        if (!works) {
            if (t > 0)
                store(t - 1);
            if (t + 2 < count)
                load(t + 2);
            end_copy_group();
            finish_copies_except<1>();
        }
        __syncthreads();
    }
}

} // namespace

#endif
