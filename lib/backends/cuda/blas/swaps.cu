/* Row swaps, alone or with the triangular solve that follows them in getrf. */
#include "blas/swaps.cuh"
#include "blas/triangle.cuh"

namespace
{

constexpr int THREADS = 256;
constexpr int LONGEST = 512; /* swaps in one launch */
constexpr int MAP_TILE = 2048;

struct swap_arguments {
    view left, l, right;
    pivots p;
    int width, left_blocks, blocks; /* of one member */
};

/* A block owns `width` columns of one member's left or right. Each plans the moves for itself. */
template <typename T> __global__ void __launch_bounds__(THREADS, 2) laswp_trsm(swap_arguments in)
{
    await_previous_kernel();
    const int length = (int)in.p.length;
    const int64_t member = blockIdx.x / (unsigned)in.blocks;
    if (is_skipped(in.left, member))
        return;
    const int index = (int)(blockIdx.x % (unsigned)in.blocks);
    const bool on_left = index < in.left_blocks;
    const bool solving = !on_left && in.l.rows > 0;
    const int64_t ld = on_left ? in.left.ld : in.right.ld;
    const int64_t first = (int64_t)(on_left ? index : index - in.left_blocks) * in.width;
    const int cols = (int)min((int64_t)in.width, (on_left ? in.left.cols : in.right.cols) - first);
    T *a = (on_left ? elements<T>(in.left, member) : elements<T>(in.right, member)) + first * ld;
    int *swaps = (int *)shared_memory();
    row_move *moves = (row_move *)(swaps + LONGEST);
    T *l = (T *)(moves + (1 << moves_shift(length)));
    const orientation lower = {true, false, false, false};

    load_swaps(swaps, in.p, member, 0, length,
               [&](int32_t pivot) { return pivot - 1 - (int)in.p.base; });
    if (solving)
        load_triangle<THREADS>(l, elements<T>(in.l, member), in.l.ld, length, lower);
    __syncthreads();
    bool moving = false;
    for (int j = lane_index(); j < length; j += 32)
        moving |= swaps[j] != j;
    if (__any_sync(~0u, moving)) {
        plan_moves(moves, swaps, length);
        __syncthreads();
        make_moves(a, ld, cols, moves, length);
    }
    if (!solving)
        return;
    __syncthreads();
    solve_columns<true>(l, length, lower, a, 1, ld, cols);
}

constexpr int WHOLE_BYTES = 32 << 10; /* of columns in one block's shared memory */

struct whole_arguments {
    view a;
    pivots p;
    int width, blocks; /* of one member */
    int at_once;       /* columns */
    int *flags;
};

/* Swaps so many rows that most of a column moves. Whole columns go through shared memory, so that
 * global memory is read and written in order. */
template <typename T> __global__ void __launch_bounds__(THREADS) laswp_whole(whole_arguments in)
{
    const int64_t member = blockIdx.x / (unsigned)in.blocks;
    if (is_skipped(in.a, member))
        return;
    const int first = (int)(blockIdx.x % (unsigned)in.blocks) * in.width;
    const int rows = (int)in.a.rows, cols = min(in.width, (int)in.a.cols - first);
    T *buffer = (T *)shared_memory();
    int *map = (int *)(buffer + in.at_once * rows);
    T *a = elements<T>(in.a, member) + first * in.a.ld;
    map_swaps(in.p, member, rows, in.flags, buffer, in.at_once * rows,
              [&](int i, int row) { map[i] = row; });
    for (int done = 0; done < cols; done += in.at_once, a += in.at_once * in.a.ld) {
        const int count = min(in.at_once, cols - done);
        for (int i = thread_index(); i < rows; i += THREADS)
#pragma unroll 4
            for (int j = 0; j < count; j++)
                copy_async(buffer + i + j * rows, a + i + j * in.a.ld);
        finish_copies();
        __syncthreads();
        for (int i = thread_index(); i < rows; i += THREADS) {
            const T *moved = buffer + map[i];
#pragma unroll 4
            for (int j = 0; j < count; j++)
                a[i + j * in.a.ld] = moved[j * rows];
        }
        __syncthreads();
    }
}

/* A few members have too few columns to repay working out the permutation. */
bool suits_whole(const launcher *on, view a, pivots p)
{
    return a.count > on->tuning[a.type].few_members && 8 * p.length >= a.rows &&
           a.rows * element_size(a.type) <= WHOLE_BYTES;
}

cudaError_t launch_laswp_whole(const launcher *on, view a, pivots p)
{
    if (is_empty(a))
        return cudaSuccess;
    const int64_t column = a.rows * element_size(a.type);
    const int64_t at_once = WHOLE_BYTES / column;
    const int64_t wanted = ceil_div(4 * on->limits->multiprocessors, a.count);
    const int64_t width = round_up(ceil_div(a.cols, wanted), at_once);
    const whole_arguments in = {a,        p, (int)width, (int)ceil_div(a.cols, width), (int)at_once,
                                on->flags};
    const size_t bytes = (size_t)(at_once * column) + (size_t)a.rows * sizeof(int);
    return with_type(a.type, [&](auto zero) {
        return launch(laswp_whole<decltype(zero)>, plain_grid(in.blocks * a.count, THREADS, bytes),
                      on, in);
    });
}

struct map_arguments {
    pivots p;
    int rows, blocks;
    bool undo;
    int32_t *map;
    int *flags;
};

/* Stores where a row comes from, and checks the pivot of the same index. */
DEVICE void finish_row(const map_arguments &in, int64_t member, int64_t row, int source)
{
    if (row < in.p.length)
        row_of_pivot(in.p.data[member * in.p.stride + row], in.p, in.rows, in.flags);
    if (row < in.rows)
        in.map[member * in.rows + row] = source;
}

/* A thread follows one row through all the swaps. */
__global__ void pivot_map(map_arguments in)
{
    const int64_t member = blockIdx.x / (unsigned)in.blocks;
    const int64_t row =
        (int64_t)(blockIdx.x % (unsigned)in.blocks) * thread_count() + thread_index();
    const int tiles = (int)((in.p.length + MAP_TILE - 1) / MAP_TILE);
    int *swaps = (int *)shared_memory();
    int found = (int)row;
    for (int step = 0; step < tiles; step++) {
        const int first = (in.undo ? step : tiles - 1 - step) * MAP_TILE;
        const int length = min(MAP_TILE, (int)in.p.length - first);
        load_swaps(swaps, in.p, member, first, length,
                   [&](int32_t pivot) { return nearest_row(pivot, in.p, in.rows); });
        __syncthreads();
        found = in.undo ? follow<false>(found, swaps, length, first)
                        : follow<true>(found, swaps, length, first);
        __syncthreads();
    }
    finish_row(in, member, row, found);
}

constexpr int WARP_ROWS = 4;
constexpr int LANE_SWAPS = 8;

/* Takes a row, which all lanes hold, through the 32 swaps that they hold one each. */
DEVICE int follow_together(int row, int top, int other, bool backward)
{
    for (unsigned left = ~0u;;) {
        const unsigned involved = __ballot_sync(~0u, row == top || row == other) & left;
        if (involved == 0)
            return row;
        const int lane = backward ? 31 - __clz((int)involved) : __ffs((int)involved) - 1;
        row = __shfl_sync(~0u, row == top ? other : top, lane);
        left = backward ? (1u << lane) - 1 : ~1u << lane;
    }
}

/* Turns one long list of swaps into a permutation. A warp follows a few rows, looking at 256 swaps
 * at once: few of those concern any one row. */
__global__ void __launch_bounds__(THREADS) long_pivot_map(map_arguments in)
{
    constexpr int AT_ONCE = 32 * LANE_SWAPS;
    const int length = (int)in.p.length;
    const int tiles = (length - 1) / AT_ONCE + 1;
    const int64_t first_row = ((int64_t)blockIdx.x * (THREADS / 32) + warp_index()) * WARP_ROWS;
    /* Swap e of a lane is the e-th in the order of travel. */
    const auto top_of = [&](int step, int e) {
        return (in.undo ? step * AT_ONCE + e * 32 : (tiles - step) * AT_ONCE - (e + 1) * 32) +
               lane_index();
    };
    const auto other_of = [&](int top) {
        return top >= 0 && top < length ? nearest_row(in.p.data[top], in.p, in.rows) : top;
    };
    int rows[WARP_ROWS];
    int next[LANE_SWAPS];
#pragma unroll
    for (int r = 0; r < WARP_ROWS; r++)
        rows[r] = (int)first_row + r;
#pragma unroll
    for (int e = 0; e < LANE_SWAPS; e++)
        next[e] = other_of(top_of(0, e));
    for (int step = 0; step < tiles; step++) {
        const int tile = in.undo ? step : tiles - 1 - step;
        int others[LANE_SWAPS];
#pragma unroll
        for (int e = 0; e < LANE_SWAPS; e++) {
            others[e] = next[e];
            next[e] = other_of(top_of(step + 1, e));
        }
#pragma unroll
        for (int r = 0; r < WARP_ROWS; r++) {
            bool involved = (unsigned)rows[r] / AT_ONCE == (unsigned)tile;
#pragma unroll
            for (int e = 0; e < LANE_SWAPS; e++)
                involved |= rows[r] == others[e];
            if (!__any_sync(~0u, involved))
                continue;
#pragma unroll
            for (int e = 0; e < LANE_SWAPS; e++)
                rows[r] = follow_together(rows[r], top_of(step, e), others[e], !in.undo);
        }
    }
#pragma unroll
    for (int r = 0; r < WARP_ROWS; r++)
        if (lane_index() == r)
            finish_row(in, 0, first_row + r, rows[r]);
}

} // namespace

cudaError_t launch_laswp_trsm(const launcher *on, view left, view l, view right, pivots p)
{
    if (l.rows == 0 && suits_whole(on, left, p)) {
        const cudaError_t error = launch_laswp_whole(on, left, p);
        return error != cudaSuccess ? error : launch_laswp_whole(on, right, p);
    }
    const int width = columns_per_block(on, left.cols + right.cols, left.count);
    const int left_blocks = (int)ceil_div(left.cols, width);
    const int blocks = left_blocks + (int)ceil_div(right.cols, width);
    cudaError_t error = cudaSuccess;
    for (int64_t first = 0; first < p.length && blocks > 0 && error == cudaSuccess;
         first += LONGEST) {
        const swap_arguments in = {rows_from(left, first),
                                   l,
                                   rows_from(right, first),
                                   some_pivots(p, first, min64(LONGEST, p.length - first)),
                                   width,
                                   left_blocks,
                                   blocks};
        const size_t bytes = LONGEST * sizeof(int) +
                             (sizeof(row_move) << moves_shift((int)in.p.length)) +
                             (size_t)(l.rows > 0 ? LEAF_ELEMENTS * element_size(l.type) : 0);
        error = with_type(left.type, [&](auto zero) {
            return launch(laswp_trsm<decltype(zero)>,
                          starting_early(on, plain_grid(blocks * left.count, THREADS, bytes)), on,
                          in);
        });
    }
    return error;
}

cudaError_t launch_pivot_map(const launcher *on, pivots p, int64_t rows, int64_t count, bool undo,
                             int32_t *map)
{
    /* Warps follow a long list of swaps, unless a thread for each row already fills the device. */
    if (count == 1 && p.length > 256 && rows <= 160 * on->limits->multiprocessors)
        return launch(long_pivot_map, plain_grid(ceil_div(rows, THREADS / 32 * WARP_ROWS), THREADS),
                      on, map_arguments{p, (int)rows, 0, undo, map, on->flags});
    const int64_t threads = min64(round_up(rows, 32), 128);
    const int64_t blocks = ceil_div(rows, threads);
    const size_t bytes = (size_t)min64(MAP_TILE, round_up(p.length, SWAP_GROUP)) * sizeof(int);
    return launch(pivot_map, plain_grid(blocks * count, threads, bytes), on,
                  map_arguments{p, (int)rows, (int)blocks, undo, map, on->flags});
}
