/* getrf up to order 32, of rectangles too. A group of lanes owns a member, and a lane a row. */
#include "batch/members.cuh"
#include "gpulu_device/warp.cuh"

namespace
{

constexpr int THREADS = 128;

template <typename T, int LANES, bool PLAIN, int COLS = LANES>
__global__ void __launch_bounds__(THREADS) warp_getrf(batch_arguments in)
{
    assume_plain<PLAIN>(in);
    const int row = thread_index() % LANES;
    const int64_t k = group_index<LANES>();
    const int steps = (int)in.p.length;
    /* Groups that are skipped or past the end have no rows, but take part in the shuffles. */
    const bool active = k < in.a.count && !is_skipped(in.a, k);
    if (!__any_sync(~0u, active))
        return;
    matrix<T> m = find_member<T>(in.a, active ? k : 0);
    int position = active && row < in.a.rows ? row : -1;
    int swap = 0;
    T a[COLS];
    const int loaded = active && row < m.rows ? m.cols : 0;
    const T *source = m.data + row * in.a.step;
#pragma unroll
    for (int j = 0; j < COLS; j++, source = opaque(source + m.ld))
        a[j] = j < loaded ? *in_global(source) : T{};
    if (has_unequal_members(in.a) && position >= max(m.rows, m.cols))
#pragma unroll
        for (int j = 0; j < COLS; j++)
            a[j] = make<T>(j == row ? 1 : 0);

    const int info =
        factor_rows<LANES>(a, position, swap, steps, (int)in.a.cols, PLAIN || in.searches);

    if constexpr (!PLAIN)
        m = find_member<T>(in.a, opaque(active ? k : 0)); /* keeping it would take registers */
    const int stored = active && position >= 0 && position < m.rows ? m.cols : 0;
    T *target = m.data + position * in.a.step;
#pragma unroll
    for (int j = 0; j < COLS; j++, target = opaque(target + m.ld))
        if (j < stored)
            *in_global(target) = a[j];
    if (active && row < steps)
        in.p.data[k * in.p.stride + row] = swap + 1 + (int)in.p.base;
    if (active && row == 0)
        report_info(in, k, info);
}

cudaError_t launch_job(const launcher *on, const batch_job *job)
{
    const view &a = job->a;
    return with_group<8>(a.type, max64(a.rows, a.cols), [&](auto zero, auto lanes) {
        constexpr int LANES = decltype(lanes)::value;
        using T = decltype(zero);
        constexpr int NARROW = LANES == 16 ? 12 : LANES; /* columns */
        const auto plain =
            a.cols <= 12 ? warp_getrf<T, LANES, true, NARROW> : warp_getrf<T, LANES, true>;
        return launch(job->searches && is_plain(*job) ? plain : warp_getrf<T, LANES, false>,
                      plain_grid(ceil_div(a.count * LANES, THREADS), THREADS), on,
                      batch_arguments{*job, on->flags});
    });
}

} // namespace

extern "C" const batch_kernel warp_getrf_kernel = {fits_in_group, launch_job};
