/* Turns a list of row swaps into independent moves, and makes them, within one block. */
#ifndef GPULU_SWAPS_CUH
#define GPULU_SWAPS_CUH

#include "common/views.cuh"

namespace
{

constexpr int SWAP_GROUP =
    8; /* lists are padded to a multiple of this, with swaps that do nothing */
constexpr int MOVES_PER_THREAD = 16;

struct alignas(16) swap_group {
    int with[SWAP_GROUP];
};

/* Follows a row through the swaps of rows first + j and swaps[j]: BACKWARD to its origin. */
template <bool BACKWARD> DEVICE int follow(int row, const int *swaps, int length, int first)
{
    const int groups = (length + SWAP_GROUP - 1) / SWAP_GROUP;
#pragma unroll 2
    for (int step = 0; step < groups; step++) {
        const int g = BACKWARD ? groups - 1 - step : step;
        const swap_group group = ((const swap_group *)swaps)[g];
        const int top = first + g * SWAP_GROUP;
        bool involved = (unsigned)(row - top) < SWAP_GROUP;
#pragma unroll
        for (int j = 0; j < SWAP_GROUP; j++)
            involved |= row == group.with[j];
        if (!involved)
            continue;
#pragma unroll
        for (int i = 0; i < SWAP_GROUP; i++) {
            const int j = BACKWARD ? SWAP_GROUP - 1 - i : i;
            row = after_swap(row, group.with[j], top + j);
        }
    }
    return row;
}

/* The row, counted from 0, that a pivot names, forced to be one of the matrix's. A caller's pivots
 * are checked as they are read, since a pass of its own would take as long as a solve. */
DEVICE int nearest_row(int32_t pivot, const pivots &p, int rows)
{
    const int first = (int)p.base + 1;
    return min(max(pivot, first), first + rows - 1) - first;
}

/* The same, and it reports a pivot that had to be forced. Later loads wait for that store, so keep
 * it out of long loops. */
DEVICE int row_of_pivot(int32_t pivot, const pivots &p, int rows, int *flags)
{
    const int row = nearest_row(pivot, p, rows);
    if (row + (int)p.base + 1 != pivot)
        flags[FLAG_BAD_PIVOT] = 1;
    return row;
}

/* row_of turns a pivot into the row, counted from 0, that it names. */
template <typename RowOf>
DEVICE void load_swaps(int *swaps, const pivots &p, int64_t member, int first, int length,
                       RowOf row_of)
{
    const int32_t *data = p.data + member * p.stride + first;
    for (int j = thread_index(); j < (length + SWAP_GROUP - 1) / SWAP_GROUP * SWAP_GROUP;
         j += thread_count())
        swaps[j] = j < length ? row_of(data[j]) : first + j;
}

struct alignas(8) row_move {
    int from, to; /* equal if there is nothing to do */
};

/* log2 of the number of moves planned for this many swaps. */
__host__ __device__ inline int moves_shift(int length)
{
    int shift = 1;
    while (1 << shift < 2 * length)
        shift++;
    return shift;
}

/* One move for each of the first `length` rows, and one for each row that they are swapped with. */
DEVICE void plan_moves(row_move *moves, const int *swaps, int length)
{
    for (int i = thread_index(); i < 1 << moves_shift(length); i += thread_count()) {
        const bool below = i >= length && i < 2 * length && swaps[i - length] >= length;
        const int to = below ? swaps[i - length] : i;
        moves[i] = {i < length || below ? follow<true>(to, swaps, length, 0) : to, to};
    }
}

/* In rounds of whole columns: every element is read before any is written. */
template <typename T>
DEVICE void make_moves(T *a, int64_t ld, int cols, const row_move *moves, int length)
{
    const int shift = moves_shift(length);
    const int per_round = thread_count() * MOVES_PER_THREAD >> shift;
    for (int first = 0; first < cols; first += per_round, a += per_round * ld) {
        const int items = min(per_round, cols - first) << shift;
        T held[MOVES_PER_THREAD];
        int to[MOVES_PER_THREAD];
#pragma unroll
        for (int e = 0; e < MOVES_PER_THREAD; e++) {
            const int item = e * thread_count() + thread_index();
            const row_move move = moves[item & ((1 << shift) - 1)];
            to[e] = item < items && move.from != move.to ? move.to : -1;
            held[e] = to[e] >= 0 ? a[move.from + (item >> shift) * ld] : T{};
        }
        __syncthreads();
#pragma unroll
        for (int e = 0; e < MOVES_PER_THREAD; e++)
            if (to[e] >= 0)
                a[to[e] + ((e * thread_count() + thread_index()) >> shift) * ld] = held[e];
    }
}

/* Calls store(i, row) for each i, where that old row is after a member's swaps, and ends with a
 * barrier. A few lanes each make a run of the swaps on a list of the rows' numbers. A row then goes
 * back through the lists. `scratch` is shared memory for `capacity` elements, and at least four
 * bytes a row. */
template <typename T, typename Store>
DEVICE void map_swaps(const pivots &p, int64_t member, int rows, int *flags, T *scratch,
                      int capacity, Store store)
{
    const int length = min((int)p.length, rows);
    const int runs = min(8, capacity * (int)sizeof(T) / 2 / rows - 1);
    uint16_t *swaps = (uint16_t *)scratch, *lists = swaps + rows;
#pragma unroll 1
    for (int i = thread_index(); i < rows; i += thread_count()) {
        if (i < length)
            swaps[i] = (uint16_t)row_of_pivot(p.data[member * p.stride + i], p, rows, flags);
        for (int run = 0; run < runs; run++)
            lists[run * rows + i] = (uint16_t)i;
    }
    __syncthreads();
    if (const int run = thread_index(); run < runs) {
        uint16_t *list = lists + run * rows;
        const int each = (length + runs - 1) / runs;
#pragma unroll 1
        for (int i = run * each; i < min((run + 1) * each, length); i++)
            swap_values(list[i], list[swaps[i]]);
    }
    __syncthreads();
#pragma unroll 1
    for (int i = thread_index(); i < rows; i += thread_count()) {
        int row = i;
        for (int run = runs - 1; run >= 0; run--)
            row = lists[run * rows + row];
        store(i, row);
    }
    __syncthreads();
}

/* Row i becomes the old row map[i]; with `undo`, the reverse. As many whole columns at a time as
 * the buffer in shared memory holds go through it. It ends with a barrier. */
template <typename T>
DEVICE void permute_through(T *buffer, int capacity, const matrix<T> &a, const int *map, bool undo)
{
    const int at_once = capacity / a.rows;
    const auto for_moved = [&](int first, bool mapped, auto visit) {
        const int count = min(at_once, a.cols - first);
#pragma unroll 1
        for (int i = thread_index(); i < a.rows; i += thread_count()) {
            T *stored = &a(mapped ? map[i] : i, first);
#pragma unroll 4
            for (int j = map[i] == i ? count : 0; j < count; j++, stored += a.ld)
                visit(buffer + i + j * a.rows, in_global(stored));
        }
    };
#pragma unroll 1
    for (int first = 0; first < a.cols; first += at_once) {
        for_moved(first, !undo, [](T *held, const T *stored) { copy_async(held, stored); });
        finish_copies();
        __syncthreads();
        for_moved(first, undo, [](const T *held, T *stored) { *stored = *held; });
    }
    __syncthreads();
}

} // namespace

#endif
