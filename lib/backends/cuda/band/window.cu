/* Copies between a band and a dense window. A thread moves a piece of one row of the window. */
#include "band/members.cuh"

namespace
{

constexpr int THREADS = 128;
constexpr int PIECE = 16; /* columns */

__host__ DEVICE int64_t blocks_for_member(const view &window)
{
    const int64_t pieces = window.rows * ((window.cols + PIECE - 1) / PIECE);
    return (pieces + THREADS - 1) / THREADS;
}

/* Follows a row of the window back through the swaps. If it is row r of the band in column c + 1,
 * this gives the row that it is in column c. */
DEVICE int64_t row_in_column(const band_job &job, int64_t k, int64_t r, int64_t c)
{
    bool unused = false;
    if (c + 1 >= job.window_pivots.length)
        return r;
    const int64_t other = window_pivot(&job, k, c + 1, &unused);
    return r == c + 1 ? other : r == other ? c + 1 : r;
}

DEVICE void move_pivot(const band_arguments &in, int64_t k, int64_t c, bool skips)
{
    bool is_bad = false;
    const int64_t row = skips ? c : window_pivot(&in, k, c, &is_bad);
    if (in.operation == BAND_PUT_STEP)
        in.p.data[k * in.p.stride + in.top + c] = (int32_t)(in.top + row + 1);
    if (in.operation == BAND_TAKE_LOWER)
        in.window_pivots.data[k * in.window_pivots.stride + c] = (int32_t)row + 1;
    if (in.operation == BAND_TAKE_LOWER && is_bad)
        in.flags[FLAG_BAD_PIVOT] = 1;
}

template <typename T, bool PUTS>
__global__ void __launch_bounds__(THREADS) move_window(band_arguments in)
{
    const unsigned blocks = (unsigned)blocks_for_member(in.b);
    const int64_t k = blockIdx.x / blocks;
    const int64_t index = (int64_t)(blockIdx.x % blocks) * THREADS + thread_index();
    const int64_t r = index % in.b.rows, first = index / in.b.rows * PIECE;
    const bool has_swaps = moves_multipliers(&in);
    const matrix<T> a = member_or_none<T>(in.a, k);
    if (first >= in.b.cols || (PUTS && !a.data))
        return;
    if (has_swaps && first == 0 && r < in.window_pivots.length)
        move_pivot(in, k, r, !a.data);

    T *window = elements<T>(in.b, k) + (r + first * in.b.ld);
    T held[PIECE];
    int64_t row = r;
#pragma unroll
    for (int e = 0; e < PIECE; e++)
        held[e] = PUTS && first + e < in.b.cols ? window[e * in.b.ld] : T{};
#pragma unroll 4
    for (int64_t c = in.window_pivots.length; has_swaps && a.data && c >= first + PIECE; c--)
        row = row_in_column(in, k, row, c);
#pragma unroll
    for (int e = PIECE - 1; e >= 0; e--) {
        const int64_t c = first + e;
        row = has_swaps && a.data ? row_in_column(in, k, row, c) : row;
        const row_range rows = rows_in_band(&in, c);
        const bool exists = a.data && c < in.b.cols && row >= rows.first && row < rows.end;
        if (PUTS && exists)
            a(in.top + row, in.left + c) = held[e];
        if (!PUTS)
            held[e] = exists ? a(in.top + row, in.left + c)
                             : make<T>(!a.data && in.top + r == in.left + c);
    }
#pragma unroll
    for (int e = 0; e < PIECE; e++)
        if (!PUTS && first + e < in.b.cols)
            window[e * in.b.ld] = held[e];
}

bool fits(const launcher *, const band_job *)
{
    return true;
}

cudaError_t launch_job(const launcher *on, const band_job *job)
{
    return with_type(job->a.type, [&](auto zero) {
        using T = decltype(zero);
        return launch(job->operation == BAND_PUT_STEP ? move_window<T, true>
                                                      : move_window<T, false>,
                      plain_grid(job->b.count * blocks_for_member(job->b), THREADS), on,
                      band_arguments{*job, on->flags});
    });
}

} // namespace

extern "C" const band_kernel band_window_kernel = {fits, launch_job};
