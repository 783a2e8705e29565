/* The shapes of the short panel kernel, and the layout of its messages. */
#include "panel/short_panel.cuh"

#include <type_traits>

namespace
{

constexpr int64_t TALLEST = 4 * PANEL_THREADS;
constexpr int64_t POSITIONS_AT = GRID_COUNTER_BYTES;
constexpr int64_t SWAPS_AT = POSITIONS_AT + TALLEST * sizeof(int);
constexpr int64_t COLUMNS_AT = SWAPS_AT + TALLEST / STRIP * sizeof(uint64_t);

/* Calls body((Shape *)NULL). A thread holds at most 128 registers of elements. */
template <typename Body> auto with_shape(datatype type, int64_t rows, Body body)
{
    return with_type(type, [&](auto zero) {
        using T = decltype(zero);
        if constexpr (sizeof(T) == 16)
            return body((short_panel<T, 2, 8> *)nullptr);
        else
            return rows <= 2 * PANEL_THREADS ? body((short_panel<T, 2, 16> *)nullptr)
                                             : body((short_panel<T, 4, 16> *)nullptr);
    });
}

/* A column's height, rounded up to the rows of whole warps. */
int64_t padded_rows(datatype type, int64_t rows)
{
    return with_shape(type, rows, [&](auto *shape) {
        return round_up(rows, 32 * std::remove_pointer_t<decltype(shape)>::THREAD_ROWS);
    });
}

} // namespace

int64_t short_panel_bytes(datatype type, int64_t rows, int64_t cols)
{
    return COLUMNS_AT + padded_rows(type, rows) * round_up(cols, STRIP) * element_size(type);
}

int64_t short_panel_width(const launcher *on, view a)
{
    return with_shape(a.type, a.rows, [&](auto *shape) {
        using Shape = std::remove_pointer_t<decltype(shape)>;
        const int64_t strip_bytes = short_panel_bytes(a.type, a.rows, STRIP) - COLUMNS_AT;
        const int64_t room = max64(0, on->short_bytes / a.count - COLUMNS_AT) / strip_bytes * STRIP;
        /* A block that had to wait for a multiprocessor would fall far behind. Even so, two
         * rounds of blocks serve a batch better than narrower panels do. */
        const int64_t at_once =
            on->limits->multiprocessors * min64(a.count, 2) / a.count * Shape::BLOCK_COLUMNS;
        return a.rows > Shape::THREAD_ROWS * PANEL_THREADS ? 0 : min64(room, at_once);
    });
}

cudaError_t launch_getrf_short_panel(const launcher *on, view a, pivots p, bool tries)
{
    char *messages = on->short_messages;
    const int64_t member_bytes = short_panel_bytes(a.type, a.rows, a.cols);
    const short_panel_arguments in = {a,
                                      p,
                                      (const uint64_t *)on->messages,
                                      (unsigned *)messages,
                                      (int *)(messages + POSITIONS_AT),
                                      (uint64_t *)(messages + SWAPS_AT),
                                      (uint64_t *)(messages + COLUMNS_AT),
                                      member_bytes};
    const size_t bytes = (size_t)(member_bytes * a.count);
    const int64_t height = padded_rows(a.type, a.rows);
    const view plain = some_rows(packed(a.type, in.columns, height, a.cols, 1), 0, a.rows);
    return with_shape(a.type, a.rows, [&](auto *shape) {
        using Shape = std::remove_pointer_t<decltype(shape)>;
        const int64_t threads = height / Shape::THREAD_ROWS;
        cudaError_t error = tries ? launch_getrf_tiles(on, a, plain, p, true)
                                  : cudaMemsetAsync(messages, 0xff, bytes, on->stream);
        if (error == cudaSuccess && tries)
            error =
                launch(adopt_tiles<Shape>, plain_grid(ceil_div(a.cols, STRIP), threads), on, in);
        if (error == cudaSuccess)
            error = launch(getrf_short_panel<Shape>,
                           plain_grid(ceil_div(a.cols, Shape::BLOCK_COLUMNS) * a.count, threads,
                                      sizeof(typename Shape::memory)),
                           on, in);
        if (error == cudaSuccess)
            error = launch(
                place_factors<Shape>,
                plain_grid(a.cols * a.count, threads, (size_t)(a.rows * element_size(a.type))), on,
                in);
        return error;
    });
}
