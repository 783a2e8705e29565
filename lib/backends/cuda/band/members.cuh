/* What the band kernels share. Each finds its members with find_member, in any layout, and gets a
 * matrix with A's own indices, of which only the band exists. */
#ifndef GPULU_BAND_MEMBERS_CUH
#define GPULU_BAND_MEMBERS_CUH

#include "batch/members.cuh"

namespace
{

struct band_arguments : band_job {
    int *flags;
};

/* The kernels that factor and solve count rows in an int, and look a little beyond the last. */
inline bool has_int_indices(const band_job *job)
{
    return max64(job->a.rows, job->a.cols) + 2 * (job->lower + job->upper) < INT_MAX - 128;
}

/* For a block with `width` rows or columns to share out. Extra warps mostly wait, so it gets them
 * only while few blocks share a multiprocessor. */
inline int64_t band_threads(const launcher *on, int64_t blocks, int64_t shared_bytes, int64_t width,
                            int64_t most)
{
    const int64_t resident = min64(ceil_div(blocks, on->limits->multiprocessors),
                                   on->limits->shared_bytes / shared_bytes);
    const int64_t warps = min64(ceil_div(width, 32), on->tuning->band_warps / resident);
    return min64(32 * max64(1, warps), most);
}

DEVICE void report_band_info(const band_arguments &in, int64_t k, int info)
{
    in.info[k] = info;
    if (info != 0)
        in.flags[FLAG_FAILED_MEMBER] = 1;
}

/* How far below row i its step's pivot row is. A pivot outside the band is forced into it. */
DEVICE int pivot_distance(const band_arguments &in, int given, int i)
{
    const int distance =
        max(0, min(max(given, 0) - 1 - i, min((int)in.lower, (int)in.a.rows - 1 - i)));
    if (i + distance + 1 != given)
        in.flags[FLAG_BAD_PIVOT] = 1;
    return distance;
}

} // namespace

#endif
