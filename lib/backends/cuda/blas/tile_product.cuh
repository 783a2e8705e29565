/* Products of tiles of 32 x 32 in shared memory, by a block of four warps. */
#ifndef GPULU_TILE_PRODUCT_CUH
#define GPULU_TILE_PRODUCT_CUH

#include "common/views.cuh"

namespace
{

constexpr int TILE_WARPS = 4;
constexpr int TILE_THREADS = 32 * TILE_WARPS;

/* Starts to copy a tile of a. Its entry (i, j) goes to place(i, j); zeros fill it up. */
template <typename T, typename Place>
DEVICE void fetch_tile(const view &a, int tile_row, int tile_col, Place place)
{
    const int i = tile_row * TILE + lane_index();
    const int first = tile_col * TILE + warp_index();
    const T *entry = elements<T>(a, 0) + i + first * a.ld;
#pragma unroll
    for (int j = 0; j < TILE; j += TILE_WARPS, entry += TILE_WARPS * a.ld) {
        T *target = place(lane_index(), warp_index() + j);
        if (i < (int)a.rows && first + j < (int)a.cols)
            copy_async(target, entry);
        else
            *target = T{};
    }
}

/* A thread's entries of a tile. Neighbouring lanes share their rows or their columns, which lets
 * shared memory serve twice as many at once. */
template <typename T> struct tile_product {
    static constexpr int PACK = pack<T>::size;
    static constexpr int PITCH = TILE + PACK; /* of a tile in shared memory */
    static constexpr int ROWS = 4, COLS = 2;

    T at[ROWS * COLS];

    static DEVICE int row(int r)
    {
        const int group = (lane_index() & 1) | (lane_index() >> 1 & 6);
        return (r / PACK * 8 + group) * PACK + r % PACK;
    }

    static DEVICE int column(int c)
    {
        return (lane_index() >> 1 & 1) + thread_index() / 16 * 2 + c * (TILE / COLS);
    }

    /* Calls visit(e, i, j), where at[e] is entry (i, j) of the tile. */
    template <typename Visit> static DEVICE void for_each_entry(Visit visit)
    {
#pragma unroll
        for (int e = 0; e < ROWS * COLS; e++)
            visit(e, row(e % ROWS), column(e / ROWS));
    }

    /* Calls visit(e, entry) for those that lie inside a. */
    template <typename Visit>
    static DEVICE void for_each_inside(const view &a, int tile_row, int tile_col, Visit visit)
    {
        T *corner = elements<T>(a, 0) + (tile_row + tile_col * a.ld) * TILE;
        for_each_entry([&](int e, int i, int j) {
            if (tile_row * TILE + i < (int)a.rows && tile_col * TILE + j < (int)a.cols)
                visit(e, corner[i + j * a.ld]);
        });
    }

    static DEVICE tile_product entries_of(const view &a, int tile_row, int tile_col)
    {
        tile_product held = {};
        for_each_inside(a, tile_row, tile_col, [&](int e, const T &entry) { held.at[e] = entry; });
        return held;
    }

    /* Starts to copy a tile of a, as an operand of subtract. */
    static DEVICE void fetch(T *shared, const view &a, int tile_row, int tile_col)
    {
        fetch_tile<T>(a, tile_row, tile_col, [&](int i, int j) { return &shared[i + j * PITCH]; });
    }

    DEVICE void subtract(const T *left, const T *right)
    {
#pragma unroll 4
        for (int first = 0; first < TILE; first += PACK) {
            pack<T> u[COLS];
#pragma unroll
            for (int c = 0; c < COLS; c++)
                u[c] = *(const pack<T> *)&right[first + column(c) * PITCH];
#pragma unroll
            for (int k = 0; k < PACK; k++)
#pragma unroll
                for (int r = 0; r < ROWS; r += PACK) {
                    const pack<T> l = *(const pack<T> *)&left[row(r) + (first + k) * PITCH];
#pragma unroll
                    for (int e = 0; e < PACK * COLS; e++) {
                        T &value = at[r + e / COLS + e % COLS * ROWS];
                        value = minus_product(value, l.at[e / COLS], u[e % COLS].at[k]);
                    }
                }
        }
    }
};

} // namespace

#endif
