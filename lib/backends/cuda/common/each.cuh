/* One kernel for everything that treats each element of a batch alone. An action has load(i, j, k)
 * and store(i, j, k, what load returned); a thread makes all its loads before its stores. */
#ifndef GPULU_EACH_CUH
#define GPULU_EACH_CUH

#include "common/views.cuh"

namespace
{

constexpr int EACH_THREADS = 256;
constexpr int EACH_ROWS = 4; /* of one thread */

template <typename Action> struct each_arguments {
    Action action;
    int64_t rows, cols, count;
    int shift; /* log2 of the threads that share a column */
    unsigned blocks_down;
};

template <typename Action>
__global__ void __launch_bounds__(EACH_THREADS) each_element(each_arguments<Action> in)
{
    const int64_t line = (int64_t)(blockIdx.x / in.blocks_down) * (EACH_THREADS >> in.shift) +
                         (thread_index() >> in.shift);
    const int64_t first = ((int64_t)(blockIdx.x % in.blocks_down) * EACH_ROWS << in.shift) +
                          (thread_index() & ((1 << in.shift) - 1));
    if (line >= in.cols * in.count)
        return;
    const int64_t k = in.count == 1 ? 0 : line / in.cols;
    const int64_t j = line - k * in.cols;
    decltype(in.action.load(0, 0, 0)) held[EACH_ROWS] = {};
#pragma unroll
    for (int e = 0; e < EACH_ROWS; e++)
        if (first + (e << in.shift) < in.rows)
            held[e] = in.action.load(first + (e << in.shift), j, k);
#pragma unroll
    for (int e = 0; e < EACH_ROWS; e++)
        if (first + (e << in.shift) < in.rows)
            in.action.store(first + (e << in.shift), j, k, held[e]);
}

template <typename Action> cudaError_t for_each(const launcher *on, view shape, Action action)
{
    if (is_empty(shape))
        return cudaSuccess;
    int shift = 0;
    while (1 << shift < EACH_THREADS && (shift < 3 ? 1 : EACH_ROWS) << shift < shape.rows)
        shift++;
    const int64_t down = ceil_div(shape.rows, EACH_ROWS << shift);
    const int64_t blocks = down * ceil_div(shape.cols * shape.count, EACH_THREADS >> shift);
    return launch(
        each_element<Action>, plain_grid(blocks, EACH_THREADS), on,
        each_arguments<Action>{action, shape.rows, shape.cols, shape.count, shift, (unsigned)down});
}

template <typename T> DEVICE T &at(const view &v, int64_t i, int64_t j, int64_t k)
{
    return elements<T>(v, k)[i + j * v.ld];
}

/* An element in double precision, scaled. The scales are powers of two, so this is exact. */
template <typename T>
DEVICE complex_of<double> scaled(T value, const scaling &by, int64_t i, int64_t j)
{
    complex_of<double> wide = {real_part(value), imag_part(value)};
    if (by.rows)
        wide = stretched(wide, by.rows[i]);
    if (by.cols)
        wide = stretched(wide, by.divide_cols ? reciprocal(by.cols[j]) : by.cols[j]);
    return complex_kind<T> ? wide : complex_of<double>{wide.re, 0};
}

template <typename T> DEVICE T rounded(complex_of<double> value)
{
    return make<T>((real_of<T>)value.re, (real_of<T>)value.im);
}

} // namespace

#endif
