/* Kernels that reduce each row or column to one value, in a fixed order.
 *
 * A measure says to what. It has a type `value`, the value NONE of an empty line, of(element, i,
 * j), combined(a, b) and store(line, value). */
#ifndef GPULU_LINES_CUH
#define GPULU_LINES_CUH

#include "common/reductions.cuh"

namespace
{

constexpr int COLUMN_THREADS = 256;
constexpr int ROW_THREADS = 1024;

template <typename Measure> struct line_arguments {
    view a;
    Measure measure;
};

/* Elements first, first + 32, ... of one row or column. */
template <bool ROW, typename T, typename Measure>
DEVICE auto along_line(const line_arguments<Measure> &in, const matrix<T> &a, int64_t line,
                       int first)
{
    constexpr int AT_ONCE = ROW ? 4 : 8;
    const int64_t length = ROW ? a.cols : line < a.cols ? a.rows : 0;
    auto result = Measure::NONE;
    for (int64_t start = first; start < length; start += 32 * AT_ONCE) {
        T held[AT_ONCE];
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++) {
            const int64_t i = start + 32 * e;
            held[e] = i < length ? in_global(a.data)[ROW ? line + i * a.ld : i + line * a.ld] : T{};
        }
#pragma unroll
        for (int e = 0; e < AT_ONCE; e++) {
            const int64_t i = min(start + 32 * e, length - 1);
            result =
                in.measure.combined(result, in.measure.of(held[e], ROW ? line : i, ROW ? i : line));
        }
    }
    return result;
}

/* A warp owns a column. */
template <typename T, typename Measure>
__global__ void __launch_bounds__(COLUMN_THREADS) reduce_columns(line_arguments<Measure> in)
{
    const int64_t line = (int64_t)blockIdx.x * (COLUMN_THREADS / 32) + warp_index();
    if (line >= in.a.cols * in.a.count)
        return;
    const matrix<T> a = find_member<T>(in.a, line / in.a.cols);
    const auto result =
        over_lanes(in.measure, along_line<false>(in, a, line % in.a.cols, lane_index()));
    if (lane_index() == 0)
        in.measure.store(line, result);
}

/* A block owns 32 rows of a single matrix, and a warp every 32nd column of them. */
template <typename T, typename Measure>
__global__ void __launch_bounds__(ROW_THREADS) reduce_rows(line_arguments<Measure> in)
{
    auto *partial = (typename Measure::value(*)[33])shared_memory();
    const int64_t top = (int64_t)blockIdx.x * 32;
    partial[lane_index()][warp_index()] =
        top + lane_index() < in.a.rows
            ? along_line<true>(in, find_member<T>(in.a, 0), top + lane_index(), warp_index())
            : Measure::NONE;
    __syncthreads();
    const auto result = over_lanes(in.measure, partial[warp_index()][lane_index()]);
    if (lane_index() == 0 && top + warp_index() < in.a.rows)
        in.measure.store(top + warp_index(), result);
}

/* For the columns of a batch, or the rows of a single matrix. */
template <typename T, typename Measure>
cudaError_t reduce_lines(const launcher *on, view a, axis along, Measure measure)
{
    const line_arguments<Measure> in = {a, measure};
    if (along == EACH_ROW)
        return launch(reduce_rows<T, Measure>,
                      plain_grid(ceil_div(a.rows, 32), ROW_THREADS,
                                 32 * 33 * sizeof(typename Measure::value)),
                      on, in);
    return launch(reduce_columns<T, Measure>,
                  plain_grid(ceil_div(a.cols * a.count, COLUMN_THREADS / 32), COLUMN_THREADS), on,
                  in);
}

} // namespace

#endif
