/* The jobs that make one pass over a band: its info and its sums. */
#include "band/members.cuh"
#include "common/each.cuh"
#include "common/reductions.cuh"

namespace
{

/* A block for each member. Its threads go through the band as if that were a packed array. */
template <typename T> __global__ void __launch_bounds__(1024) band_info(band_arguments in)
{
    const matrix<T> a = member_or_none<T>(in.a, blockIdx.x);
    const int64_t above = in.lower + in.upper, height = above + in.lower + 1;
    const int64_t whole_columns = thread_count() / height, more_rows = thread_count() % height;
    double worst = 0; /* NaN, or how far from the end the first zero pivot is */
    if (!a.data)
        return;
#pragma unroll 4
    for (int64_t j = thread_index() / height, r = thread_index() % height; j < a.cols;) {
        const int64_t i = j + r - above;
        const bool exists = i >= 0 && i < a.rows;
        const T value = exists ? a(i, j) : T{};
        worst = worse(worst, !is_finite(value)                    ? NAN
                             : exists && i == j && is_zero(value) ? (double)(a.cols - j)
                                                                  : 0);
        r += more_rows;
        j += whole_columns + (r >= height);
        r -= r >= height ? height : 0;
    }
    worst = over_block(false, worst);
    if (thread_index() == 0)
        report_band_info(in, blockIdx.x,
                         worst != worst ? GPULU_INFO_NOT_FINITE
                         : worst > 0    ? a.cols - (int)worst + 1
                                        : 0);
}

template <typename T> struct summing {
    band_job job;

    DEVICE double load(int64_t line, int64_t, int64_t k) const
    {
        const matrix<T> a = find_member<T>(job.a, k);
        const bool by_rows = job.trans != GPULU_NO_TRANS;
        const int64_t end =
            min64(by_rows ? a.cols : a.rows, line + (by_rows ? job.upper : job.lower) + 1);
        double sum = 0;
        for (int64_t e = max64(0, line - (by_rows ? job.lower : job.upper)); e < end; e++) {
            const T value = by_rows ? a(line, e) : a(e, line);
            const double re = real_part(value), im = imag_part(value);
            sum += !complex_kind<T> ? fabs(re) : re != re || im != im ? NAN : hypot(re, im);
        }
        return sum;
    }
    DEVICE void store(int64_t line, int64_t, int64_t k, double sum) const
    {
        job.sums[line + k * (job.trans != GPULU_NO_TRANS ? job.a.rows : job.a.cols)] = sum;
    }
};

bool fits(const launcher *, const band_job *)
{
    return true;
}

cudaError_t launch_job(const launcher *on, const band_job *job)
{
    const view a = job->a;
    const band_arguments in = {*job, on->flags};
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        if (job->operation == BAND_INFO) {
            const int64_t elements = a.cols * (2 * job->lower + job->upper + 1);
            const int64_t threads = min64(1024, round_up(ceil_div(elements, 16), 32));
            return launch(band_info<T>, plain_grid(a.count, threads, REDUCTION_BYTES), on, in);
        }
        const int64_t lines = job->trans != GPULU_NO_TRANS ? a.rows : a.cols;
        return for_each(on, doubles(nullptr, lines, a.count), summing<T>{*job});
    });
}

} // namespace

extern "C" const band_kernel band_pass_kernel = {fits, launch_job};
