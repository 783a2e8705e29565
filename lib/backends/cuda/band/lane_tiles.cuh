/* A small tile in shared memory for each lane of a warp, and the copies that fill and empty them.
 * Through these, threads that each work on their own member access global memory in long runs. */
#ifndef GPULU_LANE_TILES_CUH
#define GPULU_LANE_TILES_CUH

#include "band/members.cuh"

namespace
{

/* Where a lane's tile lies in global memory. The steps are the same for the whole warp. */
template <typename E> struct tile_place {
    E *start; /* null for a lane that has no work */
    int64_t row_step, col_step;
    bool lanes_are_adjacent; /* so each lane moves its own tile. Otherwise several share each. */
};

template <typename E, int ROWS, int COLS> struct lane_tiles {
    static constexpr int LENGTH = ROWS * COLS;
    static constexpr int PITCH =
        LENGTH | 1; /* odd, so that the lanes' entries are in other banks */
    static constexpr int SHARERS = LENGTH < 8 ? 4 : 8;

    E entries[32 * PITCH];

    DEVICE E *own()
    {
        return entries + lane_index() * PITCH;
    }

    /* Moves the entries for which exists(row, column). A load zeroes the others, and is only
     * started. The whole warp calls this. */
    template <bool STORES, typename Exists> DEVICE void move(const tile_place<E> &at, Exists exists)
    {
        const auto move_entry = [&](int lane, E *start, int e) {
            const int r = e % ROWS, c = e / ROWS;
            E *global = in_global(start + (r * at.row_step + c * at.col_step));
            if constexpr (!STORES)
                copy_async(entries + lane * PITCH + e, global, start && exists(r, c));
            else if (start && exists(r, c))
                *global = entries[lane * PITCH + e];
        };
        if (at.lanes_are_adjacent) {
#pragma unroll
            for (int e = 0; e < LENGTH; e++)
                move_entry(lane_index(), at.start, e);
            return;
        }
#pragma unroll
        for (int first = 0; first < 32; first += 32 / SHARERS) {
            const int lane = first + lane_index() / SHARERS;
            E *start = (E *)shuffled((long long)at.start, lane);
#pragma unroll
            for (int e = 0; e < LENGTH; e += SHARERS)
                if (e + SHARERS <= LENGTH || e + lane_index() % SHARERS < LENGTH)
                    move_entry(lane, start, e + lane_index() % SHARERS);
        }
    }
};

} // namespace

#endif
