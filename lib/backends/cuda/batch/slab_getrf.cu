/* getrf of squares and tall matrices, left-looking in slabs. A block owns a member, and works on it
 * in its own size. Without an info, the members are panels of a larger factorization.
 *
 * Each slab is read, factored (slab.cuh) and written once. At the end, all but the last are read
 * and written once more, to take the later swaps. */
#include "batch/members.cuh"
#include "batch/slab.cuh"
#include "blas/swaps.cuh"

namespace
{

constexpr int MOST_WARPS = 16; /* on a multiprocessor, which leaves each 128 registers */

struct slab_arguments : batch_arguments {
    slab_layout layout;
};

/* Calls move(shared, global) for each element of `part`, whose first is at `corner` in a slab.
 * Neighbouring lanes get neighbours in global memory. */
template <typename T, typename Move>
DEVICE void for_elements(const matrix<T> &part, T *corner, int pitch, int warp, int warps,
                         Move move)
{
    const bool by_rows = part.step != 1 && llabs(part.ld) < llabs(part.step);
    const int near_end = by_rows ? part.cols : part.rows;
    const int far_end = by_rows ? part.rows : part.cols;
    const int shared_step = warps * (by_rows ? 1 : pitch);
    const int64_t global_step = warps * (by_rows ? part.step : part.ld);
#pragma unroll 1
    for (int near = lane_index(); near < near_end; near += 32) {
        const int i = by_rows ? warp : near, j = by_rows ? near : warp;
        T *shared = corner + i + j * pitch;
        T *global = &part(i, j);
        int left = far_end - warp;
#pragma unroll 1
        for (; left > 3 * warps; left -= 4 * warps) {
#pragma unroll
            for (int e = 0; e < 4; e++, shared += shared_step, global += global_step)
                move(shared, in_global(global));
        }
#pragma unroll 1
        for (; left > 0; left -= warps, shared += shared_step, global += global_step)
            move(shared, in_global(global));
    }
}

template <typename T, bool MMA> struct slab_getrf {
    using slab_type = slab<T, MMA>;

    const slab_arguments &in;
    slab_type held;

    /* The same for the slab of a member, from row `top` on, and by packs where they are aligned. */
    template <typename Move> DEVICE void for_slab(const matrix<T> &a, int top, Move move) const
    {
        constexpr int PACK = pack<T>::size;
        const matrix<T> part = {&a(top, held.first), a.step, a.ld, a.rows - top,
                                held.end - held.first};
        T *corner = held.column(held.first) + top;
        if (PACK > 1 && is_in_packs(part))
            for_elements(matrix<pack<T>>{(pack<T> *)part.data, 1, part.ld / PACK, part.rows / PACK,
                                         part.cols},
                         (pack<T> *)corner, in.layout.pitch / PACK, held.warp, in.layout.warps,
                         move);
        else
            for_elements(part, corner, in.layout.pitch, held.warp, in.layout.warps, move);
    }

    DEVICE void start_loading(const matrix<T> &a, int top) const
    {
        __syncthreads();
        for_slab(a, top,
                 [](auto *shared, const auto *global) { copy_async_in_order(shared, global); });
    }

    DEVICE void factor_slabs()
    {
        slab_head<T> &head = held.head();
        /* The first slab is the narrowest, which leaves the fewest strips to read again. */
        held.end = min(((held.n - 1) | (STRIP - 1)) % in.layout.width + 1, held.n);
#pragma unroll 1
        for (;;) {
            start_loading(head.source, 0);
            /* Rows of zeros make a wide member square. */
#pragma unroll 1
            for (int i = head.factors.rows + held.warp; i < held.n; i += in.layout.warps)
#pragma unroll 1
                for (int j = held.first + lane_index(); j < held.end; j += 32)
                    held.column(j)[i] = T{};
            if (held.first > 0)
                held.eliminate();
            finish_copies();
            held.factor();
            for_slab(head.factors, 0, [](const auto *shared, auto *global) { *global = *shared; });
            if (in.info && held.warp == 0) {
                const int info = held.info();
                if (lane_index() == 0)
                    head.info = graver(head.info, info);
            }
            if (held.end == held.n)
                return;
            held.first = held.end;
            held.end = min(held.end + in.layout.width, held.n);
        }
    }

    /* Numbers the threads for the work that follows factor_slabs. With thread_index, the compiler
     * would hold that number through the factorization, and spill. */
    DEVICE int rotated_thread() const
    {
        return 32 * held.warp + lane_index();
    }

    /* Takes the slabs before the last through the later swaps. A thread follows its rows back
     * through the strips, and takes each strip's entries from where that strip left them. */
    DEVICE void swap_earlier_slabs()
    {
        const matrix<T> a = held.head().factors;
        int rows[slab_type::MOST_ROWS];
        const auto for_rows = [&](int from, auto visit) {
#pragma unroll
            for (int r = 0; r < slab_type::MOST_ROWS; r++)
                if (const int i = rotated_thread() + r * thread_count(); i >= from && i < a.rows)
                    visit(i, rows[r]);
        };
        const auto follow_back = [&](int from, int to) {
            for_rows(from, [&](int, int &row) {
                row = follow<true>(row, held.pivots() + from, to - from, from);
            });
        };
#pragma unroll
        for (int r = 0; r < slab_type::MOST_ROWS; r++)
            rows[r] = rotated_thread() + r * thread_count();
        follow_back(held.first, held.n);
#pragma unroll 1
        while (held.first > 0) {
            held.end = held.first;
            held.first = max(0, held.end - in.layout.width);
            start_loading(a, min(held.first + STRIP, a.rows));
            finish_copies();
            __syncthreads();
#pragma unroll 1
            for (int after = held.end, k; after > held.first; after = k) {
                k = held.pair_start(after);
                for_rows(after, [&](int i, int row) {
                    T *stored = a.data + i + k * a.ld;
#pragma unroll 1
                    for (int j = k; j < after; j += STRIP)
#pragma unroll
                        for (int c = 0; c < STRIP; c++, stored += a.ld)
                            *in_global(stored) = held.column(j + c)[row];
                });
                follow_back(k, after);
            }
        }
    }

    DEVICE void copy_to_source() const
    {
        const matrix<T> from = held.head().factors, to = held.head().source;
#pragma unroll 1
        for (int e = rotated_thread(); e < to.rows * to.cols; e += thread_count())
            to(e % to.rows, e / to.rows) = from(e % to.rows, e / to.rows);
    }

    static DEVICE void run(const slab_arguments &in)
    {
        const int64_t member = blockIdx.x;
        const matrix<T> a = find_member<T>(in.a, member);
        const int n = uniform(a.cols);
        /* Rotated, so that the blocks' busiest warps are on different schedulers. */
        const int warp = uniform((int)((warp_index() + blockIdx.x) % (unsigned)in.layout.warps));
        slab_getrf lu = {in, {in.layout, max(uniform(a.rows), n), n, warp, 0, 0}};
        int *pivots = lu.held.pivots();
        if (thread_index() < (-n & (SWAP_GROUP - 1)))
            pivots[n + thread_index()] = n + thread_index();
        if (thread_index() == 0)
            slab_type::head() = {in.apart ? find_member<T>(in.b, member) : a, a, 0};
        lu.factor_slabs();
        if (in.info && warp == 0 && lane_index() == 0)
            report_info(in, blockIdx.x, slab_type::head().info);
#pragma unroll 1
        for (int i = lu.rotated_thread(); i < in.p.length; i += thread_count())
            in.p.data[blockIdx.x * in.p.stride + i] = (i < n ? pivots[i] : i) + 1 + (int)in.p.base;
        if (lu.held.first > 0)
            lu.swap_earlier_slabs();
        if (in.apart) {
            __syncthreads();
            if (slab_type::head().info != 0)
                lu.copy_to_source();
        }
    }
};

template <typename Shape>
__global__ void __launch_bounds__(32 * MOST_WARPS, 1)
    getrf_in_slabs(const __grid_constant__ slab_arguments in)
{
    if (!is_skipped(in.a, blockIdx.x))
        Shape::run(in);
}

/* Calls body((Shape *)NULL). */
template <typename Body> auto with_shape(const launcher *on, view a, Body body)
{
    return with_arithmetic(on, a.type, [&](auto zero, auto tensor) {
        return body((slab_getrf<decltype(zero), decltype(tensor)::value> *)nullptr);
    });
}

/* For this many members on a multiprocessor, which share its warps and its shared memory. The width
 * is 0 if that cannot be done. */
slab_layout layout_for(const launcher *on, view a, int resident)
{
    constexpr int RESERVED = 1024; /* by CUDA, for each block */
    const int warps = (int)min64(MOST_WARPS / resident, ceil_div(a.rows, 12));
    const int bytes = (on->limits->shared_bytes + RESERVED) / resident / 128 * 128 - RESERVED;
    return with_shape(on, a, [&](auto *shape) {
        using slab_type = typename std::remove_pointer_t<decltype(shape)>::slab_type;
        if (a.rows > 32 * warps * slab_type::MOST_ROWS)
            return slab_layout{};
        const slab_layout layout =
            slab_type::lay_out(a.rows, a.cols, warps, bytes, on->tuning[a.type].widest_slab);
        return layout.width >= a.cols || a.step == 1 ? layout : slab_layout{};
    });
}

/* Members hide each other's waits, but narrow slabs read the factors more often. A second member is
 * worth more than a third or a fourth, and further ones only if each is one slab. */
slab_layout choose_layout(const launcher *on, view a)
{
    const int64_t usual = on->tuning[a.type].slab_columns;
    const int64_t most = min64(MOST_WARPS, ceil_div(a.count, on->limits->multiprocessors));
    for (int resident = (int)most; resident > 1; resident--) {
        const slab_layout layout = layout_for(on, a, resident);
        const bool whole = resident > 4;
        if (layout.width >= (whole ? a.cols : min64(a.cols, resident == 2 ? 2 * usual / 3 : usual)))
            return layout;
    }
    return layout_for(on, a, 1);
}

bool fits(const launcher *on, const batch_job *job)
{
    static_assert(32 * MOST_WARPS * 4 <= ROW_BITS + 1);
    return job->a.cols <= job->a.rows && layout_for(on, job->a, 1).width > 0;
}

cudaError_t launch_job(const launcher *on, const batch_job *job)
{
    const slab_layout layout = choose_layout(on, job->a);
    return with_shape(on, job->a, [&](auto *shape) {
        return launch(getrf_in_slabs<std::remove_pointer_t<decltype(shape)>>,
                      plain_grid(job->a.count, 32 * layout.warps, (size_t)layout.end), on,
                      slab_arguments{{*job, on->flags}, layout});
    });
}

} // namespace

extern "C" const batch_kernel slab_kernel = {fits, launch_job};
