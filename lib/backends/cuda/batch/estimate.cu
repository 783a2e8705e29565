/* The condition estimator. For the smallest orders a thread does all of it for one member, in
 * shared memory. Otherwise a block does one step for one member, between ops/gecon.c's solves. */
#include "batch/members.cuh"
#include "common/team_vector.cuh"

#include "backends/estimator.h"

namespace
{

constexpr int THREADS = 256;

__global__ void __launch_bounds__(THREADS) estimate(estimation in)
{
    advance_estimate(&in, blockIdx.x, DEVICE_SIDE, thread_index(), thread_count());
}

/* Elements between two threads' members: the factors and two vectors, against bank conflicts. */
__host__ DEVICE int pitch_of(int64_t n)
{
    return (int)(n * (n + 2)) | 1;
}

/* Leaves out the swaps, which do not change the inverse's norms. */
template <typename T> DEVICE void solve(const T *lu, int n, bool adjoint, T *x)
{
    const int down = adjoint ? n : 1;
    const int across = adjoint ? 1 : n;
    for (int pass = 0; pass < 2; pass++)
        for (int step = 0; step < n; step++) {
            const int i = pass == 0 ? step : n - 1 - step;
            T v = x[i];
            for (int j = pass == 0 ? 0 : i + 1; j < (pass == 0 ? i : n); j++)
                v = minus_product(v, conjugated(lu[i * down + j * across], adjoint), x[j]);
            x[i] = (pass == 0) == adjoint
                       ? divided(v, prepare_divisor(conjugated(lu[i * (n + 1)], adjoint)))
                       : v;
        }
}

template <typename T> __global__ void __launch_bounds__(32) thread_gecon(batch_arguments in)
{
    const int64_t k = group_index<1>();
    T *all = (T *)shared_memory();
#pragma unroll 1
    for (int owner = 0; owner < 32; owner++) {
        const matrix<T> m = member_or_none<T>(in.a, k - lane_index() + owner);
        T *target = all + owner * pitch_of(in.a.rows);
        for_elements(in.a, m.rows, m.cols, lane_index() % 8, 8, lane_index() / 8, 4,
                     [&](int i, int j) { copy_async(target + i + j * m.rows, &m(i, j)); });
    }
    finish_copies();
    __syncwarp();
    if (k >= in.a.count)
        return;
    const int n = find_member<T>(in.a, k).rows;
    T *lu = all + lane_index() * pitch_of(in.a.rows);
    T *x = lu + n * n;
    const team_vector vectors = {(char *)x, double_kind<T>, 1 + complex_kind<T>, n, n, 0, 1};
    norm_search s = start_search(&vectors, in.norms[k], in.info[k]);
    for (int step = 0; !s.is_over; step++) { /* step 0 solves for the ramp */
        solve(lu, n, (step > 0 && step % 2 == 0) != (in.trans != GPULU_NO_TRANS),
              step == 0 ? x + n : x);
        if (step > 0)
            advance_search(&s, vectors, step);
    }
    in.rconds[k] = rcond_of(&s, in.info[k], n);
}

bool fits(const launcher *, const batch_job *job)
{
    return job->a.rows <= 32 && pitch_of(job->a.rows) * element_size(job->a.type) <= 1400;
}

cudaError_t launch_job(const launcher *on, const batch_job *job)
{
    return with_type(job->a.type, [&](auto zero) {
        return launch(
            thread_gecon<decltype(zero)>,
            plain_grid(ceil_div(job->a.count, 32), 32, 32 * pitch_of(job->a.rows) * sizeof zero),
            on, batch_arguments{*job, on->flags});
    });
}

} // namespace

extern "C" const batch_kernel thread_gecon_kernel = {fits, launch_job};

cudaError_t launch_estimate(const launcher *on, const estimation *e)
{
    const view &x = e->job.b;
    const int64_t threads = min64(THREADS, round_up(ceil_div(x.rows, 4), 32));
    return launch(estimate, plain_grid(x.count, threads, REDUCTION_BYTES), on, *e);
}
