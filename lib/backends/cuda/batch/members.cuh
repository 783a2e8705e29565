/* What the batch kernels share: their arguments, moving a member, and reporting its info. Each
 * finds its members with find_member, so it takes any layout, lists, masks and unequal sizes. */
#ifndef GPULU_MEMBERS_CUH
#define GPULU_MEMBERS_CUH

#include "common/views.cuh"

namespace
{

struct batch_arguments : batch_job {
    int *flags;
};

/* Whether the job's members are column-major, and need no lookup. */
__host__ DEVICE bool is_plain(const batch_job &job)
{
    return job.a.step == 1 && !job.a.selection.numbers[DEVICE_SIDE] &&
           (job.b.cols == 0 || (job.b.step == 1 && !job.b.selection.numbers[DEVICE_SIDE]));
}

/* Kernels that are very short, or that fill the instruction cache, are also compiled for such jobs
 * alone. This leaves out the other ways of finding a member, which would cost them a tenth. */
template <bool PLAIN> DEVICE void assume_plain(batch_job &job)
{
    if constexpr (PLAIN) {
        job.a.step = job.b.step = 1;
        job.a.selection = job.b.selection = {};
    }
}

/* Member k, or a matrix with no data and no rows if it is skipped or past the end. */
template <typename T> DEVICE matrix<T> member_or_none(const view &v, int64_t k)
{
    return k < v.count && !is_skipped(v, k) ? find_member<T>(v, k) : matrix<T>{};
}

/* Whether neighbours in a row lie closer than neighbours in a column. */
DEVICE bool is_row_major(const view &v)
{
    return v.step != 1 && llabs(v.ld) < llabs(v.step);
}

/* Calls visit(i, j) for the elements of a shape, so that neighbouring lanes get neighbours in v's
 * memory. The lanes take one part out of `parts`. */
template <typename Visit>
DEVICE void for_elements(const view &v, int rows, int cols, int lane, int lanes, int part,
                         int parts, Visit visit)
{
    const auto walk = [&](int near_end, int far_end, auto body) {
        const int width = (far_end + parts - 1) / parts;
        const int end = min((part + 1) * width, far_end);
#pragma unroll 1
        for (int near = lane; near < near_end; near += lanes)
#pragma unroll 4
            for (int far = part * width; far < end; far++)
                body(near, far);
    };
    if (is_row_major(v))
        walk(cols, rows, [&](int j, int i) { visit(i, j); });
    else
        walk(rows, cols, visit);
}

/* The zero pivots that padding adds to a rectangle do not count. */
DEVICE void report_info(const batch_arguments &in, int64_t k, int info)
{
    if (info > 0 && has_unequal_members(in.a)) {
        const member_entry e = entry_at(&in.a, k, DEVICE_SIDE, 0);
        info = info > min(e.rows, e.cols) ? 0 : info;
    }
    in.info[k] = info;
    if (info != 0)
        in.flags[FLAG_FAILED_MEMBER] = 1;
}

/* ---- For the kernels in which a group of 4 to 32 lanes owns a member, and a lane a row ---- */

template <int N> struct constant {
    static constexpr int value = N;
};

inline bool fits_in_group(const launcher *, const batch_job *job)
{
    return max64(job->a.rows, job->a.cols) <= 32;
}

/* Calls body(T{}, constant<LANES>{}). LANES is at least FEWEST, which is 4 or 8. */
template <int FEWEST, typename Body> cudaError_t with_group(datatype type, int64_t order, Body body)
{
    return with_type(type, [&](auto zero) {
        return order <= FEWEST ? body(zero, constant<FEWEST>{})
               : order <= 8    ? body(zero, constant<8>{})
               : order <= 16   ? body(zero, constant<16>{})
                               : body(zero, constant<32>{});
    });
}

template <int LANES> DEVICE int64_t group_index()
{
    return ((int64_t)blockIdx.x * thread_count() + thread_index()) / LANES;
}

} // namespace

#endif
