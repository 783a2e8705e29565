/* getrs and getri up to order 32. A group of lanes owns a member, and a lane a row. */
#include "batch/members.cuh"
#include "blas/swaps.cuh"
#include "gpulu_device/warp.cuh"

namespace
{

constexpr int SOLVE_THREADS = 128;
constexpr int INVERT_THREADS = 64;
constexpr int MOST_COLUMNS = 8; /* right-hand sides for one group */

struct solve_arguments : batch_arguments {
    int columns;    /* for one group */
    int64_t groups; /* for one member */
};

/* This lane's pivot. Kernels start every load before they use any, so that the waits overlap. */
template <int LANES> DEVICE int32_t load_pivot(const pivots &p, int64_t k, bool has_row)
{
    return has_row ? p.data[k * p.stride + thread_index() % LANES] : 0;
}

template <int LANES>
DEVICE int checked_source_row(const batch_arguments &in, int32_t pivot, bool has_row)
{
    return source_row<LANES>(has_row ? row_of_pivot(pivot, in.p, (int)in.a.rows, in.flags)
                                     : thread_index() % LANES);
}

/* Whether member k has failed, from this lane's row of its factors. False without checks. */
template <int LANES, typename T>
DEVICE bool has_failed(const batch_arguments &in, int64_t k, bool has_row,
                       const T (&entries)[LANES], T diagonal)
{
    if (!in.checks)
        return false;
    const int info = info_of_rows<LANES>(is_finite_row(entries), has_row && is_zero(diagonal));
    if (has_row && thread_index() % LANES == 0)
        report_info(in, k, info);
    return info != 0;
}

/* A lane holds its row of op(LU), and one entry of each right-hand side in turn. */
template <typename T, int LANES>
__global__ void __launch_bounds__(SOLVE_THREADS, sizeof(T) * LANES == 512 ? 3 : 0)
    warp_getrs(solve_arguments in)
{
    const int row = thread_index() % LANES;
    const int64_t group = group_index<LANES>();
    const int64_t wanted = in.groups == 1 ? group : group / in.groups;
    const int64_t k = min(wanted, in.b.count - 1);
    const int64_t first = (group - wanted * in.groups) * in.columns;
    const bool active = wanted == k && !is_skipped(in.b, k);
    if (!__any_sync(~0u, active))
        return;
    const matrix<T> lu = find_member<T>(in.a, k);
    const matrix<T> all_b = find_member<T>(in.b, k);
    const bool has_row = active && row < lu.rows;
    const int length = has_row ? lu.rows : 0;
    const bool plain = in.trans == GPULU_NO_TRANS;
    const T *own = in_global(lu.data + row * (plain ? lu.step : lu.ld));
    const int64_t along = plain ? lu.ld : lu.step;
    const int cols = has_row ? (int)min((int64_t)in.columns, all_b.cols - first) : 0;
    const int32_t pivot = load_pivot<LANES>(in.p, k, has_row);
    T *b = in_global(all_b.data + first * all_b.ld);
    T next = cols > 0 ? b[row * in.b.step] : T{};
    const T diagonal = has_row ? own[row * along] : T{};
    T entries[LANES];
#pragma unroll
    for (int j = 0; j < LANES; j++, own = opaque(own + along))
        entries[j] = conjugated(j < length ? *in_global(own) : T{}, in.trans == GPULU_CONJ_TRANS);
    const divisor<T> by = prepare_divisor(conjugated(diagonal, in.trans == GPULU_CONJ_TRANS));
    const int source = checked_source_row<LANES>(in, pivot, has_row);
    const bool failed = has_failed(in, k, has_row, entries, diagonal);
    for (int j = 0; j < in.columns; j++, b += all_b.ld) {
        T v = shuffled(next, plain ? source : row, LANES);
        next = j + 1 < cols ? b[all_b.ld + row * in.b.step] : T{};
        if (plain)
            v = substitute_rows<LANES, false, false>(
                substitute_rows<LANES, true, true>(v, entries, by, has_row), entries, by, has_row);
        else
            v = substitute_rows<LANES, false, true>(
                substitute_rows<LANES, true, false>(v, entries, by, has_row), entries, by, has_row);
        __syncwarp();
        if (j < cols)
            b[(plain ? row : source) * in.b.step] = failed ? not_a_number<T>() : v;
    }
}

/* One row of the factors. The padding spreads the rows over the banks. */
template <typename T, int LANES> struct shared_row {
    pack<T> entries[LANES / pack<T>::size];
    divisor<T> diagonal;
    char padding[sizeof(divisor<T>) == 16 ? 32 : 16];
};

/* A lane solves for its row of the inverse, reading the factors from shared memory. */
template <typename T, int LANES>
__global__ void __launch_bounds__(INVERT_THREADS) warp_getri(batch_arguments in)
{
    constexpr int PACK = pack<T>::size;
    const int row = thread_index() % LANES;
    const int64_t k = min(group_index<LANES>(), in.a.count - 1);
    const matrix<T> lu = find_member<T>(in.a, k);
    const bool has_row = group_index<LANES>() == k && row < lu.rows && !is_skipped(in.a, k);
    const int length = has_row ? lu.rows : 0;
    shared_row<T, LANES> *rows = (shared_row<T, LANES> *)shared_memory() + (thread_index() - row);
    const int32_t pivot = load_pivot<LANES>(in.p, k, has_row);
    const matrix<T> inverse = find_member<T>(in.b, k);
    const T *own = lu.data + row * lu.step;
    T x[LANES];
#pragma unroll
    for (int j = 0; j < LANES; j++, own = opaque(own + lu.ld))
        x[j] = j < length ? *in_global(own) : T{};
    const T diagonal = has_row ? lu(row, row) : T{};
    rows[row].diagonal = prepare_divisor(diagonal);
    const int source = checked_source_row<LANES>(in, pivot, has_row);
    /* A failed member starts from NaN in the place of the identity, and so ends as NaN. */
    const T one = has_failed(in, k, has_row, x, diagonal) ? not_a_number<T>() : make<T>(1);
#pragma unroll
    for (int j = 0; j < LANES; j++) {
        rows[row].entries[j / PACK].at[j % PACK] = x[j];
        x[j] = j == row ? one : T{};
    }
    __syncwarp();
    invert_row<PACK>(
        x, (int)in.a.rows, [&](int i, int j) { return rows[i].entries[j / PACK]; },
        [&](int i) { return rows[i].diagonal; });
    T *target = opaque(inverse.data + row * inverse.step);
#pragma unroll
    for (int j = 0; j < LANES; j++) {
        const unsigned column = shuffled(source, j, LANES);
        if (j < length)
            in_global(target)[column * inverse.ld] = x[j];
    }
}

cudaError_t launch_getrs(const launcher *on, const batch_job *job)
{
    const view &b = job->b;
    return with_group<4>(b.type, job->a.rows, [&](auto zero, auto lanes) {
        constexpr int LANES = decltype(lanes)::value;
        /* A group's columns share one reading of the factors but go in turn, so it takes several
         * only if the device is full anyway. */
        const int64_t resident = 512 * (int64_t)on->limits->multiprocessors;
        const int64_t most = min64(MOST_COLUMNS, ceil_div(b.count * b.cols * LANES, resident));
        const int64_t groups = ceil_div(b.cols, max64(most, 1));
        return launch(
            warp_getrs<decltype(zero), LANES>,
            plain_grid(ceil_div(b.count * groups * LANES, SOLVE_THREADS), SOLVE_THREADS), on,
            solve_arguments{{*job, on->flags}, (int)ceil_div(b.cols, max64(groups, 1)), groups});
    });
}

cudaError_t launch_getri(const launcher *on, const batch_job *job)
{
    return with_group<4>(job->a.type, job->a.rows, [&](auto zero, auto lanes) {
        using T = decltype(zero);
        constexpr int LANES = decltype(lanes)::value;
        return launch(warp_getri<T, LANES>,
                      plain_grid(ceil_div(job->a.count * LANES, INVERT_THREADS), INVERT_THREADS,
                                 INVERT_THREADS * sizeof(shared_row<T, LANES>)),
                      on, batch_arguments{*job, on->flags});
    });
}

} // namespace

extern "C" const batch_kernel warp_getrs_kernel = {fits_in_group, launch_getrs};
extern "C" const batch_kernel warp_getri_kernel = {fits_in_group, launch_getri};
