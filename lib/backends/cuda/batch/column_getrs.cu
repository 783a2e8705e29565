/* getrs for a middling order and one right-hand side, or a few in all. A warp owns one column of
 * one member, and keeps it in shared memory. No warp waits for another. */
#include "batch/members.cuh"
#include "blas/swaps.cuh"
#include "blas/triangle.cuh"

namespace
{

constexpr int WARPS = 4;
constexpr int LARGEST_ORDER = 256;

struct column_arguments : batch_arguments {
    orientation first, second;
    int padded; /* the order, rounded up to a multiple of 32 */
};

/* Reads all the factors again. */
template <typename T> DEVICE int scan_for_info(const matrix<T> &lu)
{
    int info = 0;
    for (int top = 0; top < lu.rows; top += 32) {
        const int i = min(top + lane_index(), lu.rows - 1);
        bool finite = true;
        for (int j = 0; j < lu.cols; j++)
            finite &= is_finite(lu(i, j));
        const int found = info_of_rows<32>(finite, is_zero(lu(i, i)));
        info = graver(info, found > 0 ? top + found : found);
    }
    return info;
}

template <typename T>
__global__ void __launch_bounds__(32 * WARPS) column_getrs(column_arguments in)
{
    const int64_t task = (int64_t)blockIdx.x * WARPS + warp_index();
    const int64_t k = task / in.b.cols;
    const int64_t j = task % in.b.cols;
    const matrix<T> b = member_or_none<T>(in.b, k);
    if (j >= b.cols)
        return;
    const matrix<T> lu = find_member<T>(in.a, k);
    const int n = uniform(lu.rows);
    T *x = (T *)shared_memory() + warp_index() * in.padded;
    int *swaps = (int *)((T *)shared_memory() + WARPS * in.padded) + warp_index() * in.padded;
    const bool plain = !in.first.transposed;

    for (int i = lane_index(); i < in.padded; i += 32)
        swaps[i] = i < n ? row_of_pivot(in.p.data[k * in.p.stride + i], in.p, n, in.flags) : i;
    __syncwarp();
    for (int i = lane_index(); i < n; i += 32)
        x[i] = b(plain ? follow<true>(i, swaps, n, 0) : i, j);
    __syncwarp();
    bool sound = true;
#pragma unroll 1
    for (int pass = 0; pass < 2; pass++)
        sound &= substitute_column(in_global(lu.data), lu.step, lu.ld, n,
                                   pass == 0 ? in.first : in.second, x, 1);
    /* NaN or infinity off the diagonal always reaches the solution, but so does one in b. */
    const int info = in.checks && __any_sync(~0u, !sound) ? scan_for_info(lu) : 0;
    if (in.checks && lane_index() == 0)
        report_info(in, k, info);
    for (int i = lane_index(); i < n; i += 32)
        b(plain ? i : follow<true>(i, swaps, n, 0), j) = info != 0 ? not_a_number<T>() : x[i];
}

bool fits(const launcher *, const batch_job *job)
{
    return job->a.rows <= LARGEST_ORDER;
}

cudaError_t launch_job(const launcher *on, const batch_job *job)
{
    const bool plain = job->trans == GPULU_NO_TRANS;
    const column_arguments in = {{*job, on->flags},
                                 orient(plain ? LOWER : UPPER, job->trans),
                                 orient(plain ? UPPER : LOWER, job->trans),
                                 (int)round_up(job->a.rows, 32)};
    return with_type(in.b.type, [&](auto zero) {
        using T = decltype(zero);
        return launch(column_getrs<T>,
                      plain_grid(ceil_div(in.b.count * in.b.cols, WARPS), 32 * WARPS,
                                 (size_t)(WARPS * in.padded) * (sizeof(T) + sizeof(int))),
                      on, in);
    });
}

} // namespace

extern "C" const batch_kernel column_getrs_kernel = {fits, launch_job};
