/* A panel too tall for the whole device's registers, factored in global memory with a launch for
 * each column. It is Crout's method, which writes each column only twice.
 *
 * A thread owns every so many rows. In them it makes the previous column's multipliers, updates the
 * present column, and looks for its pivot. Each block posts its best row. The last block to do so
 * swaps the best of all into place, and makes it a row of U. So no block waits for another. */
#include "panel/given_pivot.cuh"

namespace
{

constexpr int THREADS = 512;
constexpr int BLOCKS_PER_MULTIPROCESSOR = 2;

struct tall_arguments {
    view a;
    pivots p;
    int column; /* whose pivot this launch finds; the last launch has none left to find */
    bool searches;
    unsigned *finished; /* counts the blocks of all the panel's launches */
    pivot_key *by_block;
};

template <typename T> struct tall_memory {
    T line[WIDEST_TALL_PANEL]; /* the column of U, and then the pivot's row */
    pivot_key by_warp[THREADS / 32];
    bool is_last;
};

DEVICE pivot_key better(pivot_key a, pivot_key b)
{
    return beats(a, b) ? a : b;
}

DEVICE pivot_key best_in_block(pivot_key mine, pivot_key *by_warp)
{
    if (winning_lane(mine) == lane_index())
        by_warp[warp_index()] = mine;
    __syncthreads();
    return by_warp[winning_lane(lane_index() < THREADS / 32 ? by_warp[lane_index()] : no_key())];
}

/* value - the sum of known[j] * entries[j * step], for j up to `length`. */
template <typename T>
DEVICE T minus_dot(T value, const T *known, const T *entries, int64_t step, int length)
{
    constexpr int AT_ONCE = sizeof(T) == 16 ? 4 : 8;
    for (int first = 0; first < length; first += AT_ONCE) {
        T held[AT_ONCE];
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++)
            held[e] = first + e < length ? entries[(first + e) * step] : T{};
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++)
            if (first + e < length)
                value = minus_product(value, held[e], known[first + e]);
    }
    return value;
}

/* Works on this thread's rows from in.column on, and returns the best of them in that column. */
template <typename T> DEVICE pivot_key update_rows(const tall_arguments &in, T *u)
{
    const int k = in.column;
    const int64_t ld = in.a.ld;
    const bool has_column = k < in.a.cols;
    T *a = elements<T>(in.a, 0);
    const T pivot = k > 0 ? a[(k - 1) * (ld + 1)] : T{};
    if (has_column && thread_index() < k)
        u[thread_index()] = a[thread_index() + k * ld];
    __syncthreads();
    const pivot_divisor<T> by = divisor_of<false>(pivot);
    pivot_key best = no_key();
    for (int64_t i = (int64_t)blockIdx.x * THREADS + thread_index(); i < in.a.rows;
         i += (int64_t)gridDim.x * THREADS) {
        if (i < k)
            continue;
        T *row = a + i;
        T factor = k > 0 ? row[(k - 1) * ld] : T{};
        T value = has_column ? minus_dot(row[k * ld], u, row, ld, k - 1) : T{};
        if (k > 0)
            row[(k - 1) * ld] = factor = multiplier(factor, pivot, by);
        if (k > 0 && has_column)
            row[k * ld] = value = minus_product(value, factor, u[k - 1]);
        best = better(key_of(value, (int)i), best);
    }
    return best;
}

/* Swaps the rows in.column and `chosen`, and updates the former to the right of its pivot. A thread
 * owns a column. */
template <typename T> DEVICE void make_row_of_u(const tall_arguments &in, int chosen, T *pivot_row)
{
    const int k = in.column;
    const int j = thread_index();
    const bool has_column = j < in.a.cols;
    T *column = elements<T>(in.a, 0) + (has_column ? j * in.a.ld : 0);
    const T displaced = has_column ? column[k] : T{};
    if (has_column)
        pivot_row[j] = column[chosen];
    __syncthreads();
    if (!has_column)
        return;
    const T entry = minus_dot(pivot_row[j], pivot_row, column, 1, j > k ? k : 0);
    column[chosen] = displaced;
    column[k] = entry;
}

/* Whether this is the launch's last block to post its best row. That one sees all the others'
 * stores. */
DEVICE bool post_best(const tall_arguments &in, pivot_key best, bool *is_last)
{
    if (thread_index() == 0) {
        in.by_block[blockIdx.x] = best;
        __threadfence();
        *is_last = (atomicAdd(in.finished, 1u) + 1) % gridDim.x == 0;
        __threadfence();
    }
    __syncthreads();
    return *is_last;
}

template <typename T>
__global__ void __launch_bounds__(THREADS, BLOCKS_PER_MULTIPROCESSOR) tall_step(tall_arguments in)
{
    tall_memory<T> *shared = (tall_memory<T> *)shared_memory();
    const int k = in.column;
    await_previous_kernel();
    pivot_key best = update_rows(in, shared->line);
    if (k == in.a.cols || !post_best(in, best_in_block(best, shared->by_warp), &shared->is_last))
        return;

    best = no_key();
    for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS)
        best = better(in.by_block[block], best);
    best = best_in_block(best, shared->by_warp);
    const int chosen = in.searches ? best.position : k;
    if (thread_index() == 0)
        in.p.data[k] = chosen + 1 + (int)in.p.base;
    make_row_of_u(in, chosen, shared->line);
}

int64_t blocks_for(const device_limits *limits, int64_t rows)
{
    return min64(ceil_div(rows, THREADS), BLOCKS_PER_MULTIPROCESSOR * limits->multiprocessors);
}

} // namespace

int64_t tall_message_bytes(const device_limits *limits, int64_t rows)
{
    return GRID_COUNTER_BYTES + blocks_for(limits, rows) * (int64_t)sizeof(pivot_key);
}

cudaError_t launch_getrf_tall_panel(const launcher *on, view a, pivots p, bool searches)
{
    tall_arguments in = {a,
                         p,
                         0,
                         searches,
                         (unsigned *)on->messages,
                         (pivot_key *)(on->messages + GRID_COUNTER_BYTES)};
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        const launch_shape grid = starting_early(
            on, plain_grid(blocks_for(on->limits, a.rows), THREADS, sizeof(tall_memory<T>)));
        cudaError_t error = cudaMemsetAsync(on->messages, 0, sizeof(unsigned), on->stream);
        for (; in.column <= a.cols && error == cudaSuccess; in.column++)
            error = launch(tall_step<T>, grid, on, in);
        return error;
    });
}

cudaError_t kernels_can_run(void)
{
    cudaFuncAttributes attributes;
    return cudaFuncGetAttributes(&attributes, (const void *)tall_step<float>);
}
