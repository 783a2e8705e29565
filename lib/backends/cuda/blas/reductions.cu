/* Norms, scales, info and determinants. Each sum is taken in a fixed order. */
#include "blas/lines.cuh"
#include "common/each.cuh"
#include "common/reductions.cuh"

#include "backends/determinant.h"

namespace
{

/* A measure for lines.cuh: what launch_reduce finds. */
struct line_size {
    using value = double;
    static constexpr double NONE = 0;

    reduction kind;
    scaling by;
    double *results;

    template <typename T> DEVICE double of(T element, int64_t i, int64_t j) const
    {
        const complex_of<double> z = scaled(element, by, i, j);
        if (!complex_kind<T>)
            return fabs(z.re);
        const double largest = worse(fabs(z.re), fabs(z.im));
        return kind == REDUCE_SCALE || largest != largest ? largest : hypot(z.re, z.im);
    }
    DEVICE double combined(double a, double b) const
    {
        return sum_or_maximum{kind == REDUCE_SUM}.combined(a, b);
    }
    DEVICE void store(int64_t line, double size) const
    {
        results[line] = kind == REDUCE_SCALE ? scale_for(size) : size;
    }
};

/* A thread owns a row of one member of a batch. */
template <typename T>
__global__ void __launch_bounds__(COLUMN_THREADS) reduce_rows_of_batch(line_arguments<line_size> in)
{
    const int64_t line = (int64_t)blockIdx.x * COLUMN_THREADS + thread_index();
    if (line >= in.a.rows * in.a.count)
        return;
    const int64_t i = line % in.a.rows;
    const matrix<T> a = find_member<T>(in.a, line / in.a.rows);
    double result = line_size::NONE;
#pragma unroll 4
    for (int64_t j = 0; j < (i < a.rows ? a.cols : 0); j++)
        result = in.measure.combined(result, in.measure.of(a(i, j), i, j));
    in.measure.store(line, result);
}

struct compute_info_arguments {
    view lu;
    int32_t *info;
    int *flag;
};

/* The block that finds a member's info reads up to this many elements beyond the diagonal. */
constexpr int64_t LARGEST_SCANNED_BY_BLOCK = 128 * 128;
constexpr int SCANNED_AT_ONCE = 8; /* by one thread */

/* Whether this thread's elements are finite. They lie a block's size apart, in storage order. */
template <typename T> DEVICE bool are_finite(const T *a, int rows, int cols, int64_t ld)
{
    const int down = thread_count() % rows;
    const int across = thread_count() / rows;
    bool finite = true;
    for (int i = thread_index() % rows, j = thread_index() / rows; j < cols;) {
        T held[SCANNED_AT_ONCE];
#pragma unroll
        for (int e = 0; e < SCANNED_AT_ONCE; e++) {
            held[e] = j < cols ? a[i + j * ld] : T{};
            const bool wraps = i + down >= rows;
            i += wraps ? down - rows : down;
            j += across + wraps;
        }
#pragma unroll
        for (int e = 0; e < SCANNED_AT_ONCE; e++)
            finite &= is_finite(held[e]);
    }
    return finite;
}

/* Finds and stores the info of the block's member, and returns it in every thread. It reads the
 * diagonal and the edge that continues it, and if it `scans` everything else too. */
template <typename T> DEVICE int32_t find_info(const compute_info_arguments &in, bool scans)
{
    constexpr double NOT_FINITE = 0x1p40;
    /* A zero pivot scores this less its index, so that the maximum names the first one. */
    constexpr double ZERO_AT = 0x1p32;
    const matrix<T> lu = find_member<T>(in.lu, blockIdx.x);
    const int end = min(lu.rows, lu.cols) > 0 ? max(lu.rows, lu.cols) : 0;
    double gravest = scans && end > 0 && !are_finite(in_global(lu.data), lu.rows, lu.cols, lu.ld)
                         ? NOT_FINITE
                         : 0;
#pragma unroll 4
    for (int64_t i = thread_index(); i < end; i += thread_count()) {
        const T value = lu(min(i, (int64_t)lu.rows - 1), min(i, (int64_t)lu.cols - 1));
        const bool zero_pivot = is_zero(value) && i < min(lu.rows, lu.cols);
        gravest = fmax(gravest, !is_finite(value) ? NOT_FINITE
                                : zero_pivot      ? ZERO_AT - (double)i
                                                  : 0);
    }
    gravest = over_block(false, gravest);
    const int32_t info = gravest == NOT_FINITE ? GPULU_INFO_NOT_FINITE
                         : gravest > 0         ? (int32_t)(ZERO_AT - gravest) + 1
                                               : 0;
    if (thread_index() == 0)
        in.info[blockIdx.x] = info;
    if (thread_index() == 0 && info != 0)
        *in.flag = 1;
    return info;
}

/* A block owns a member. */
template <typename T, bool SCANS>
__global__ void __launch_bounds__(1024) compute_info(compute_info_arguments in)
{
    if (!is_skipped(in.lu, blockIdx.x))
        find_info<T>(in, SCANS);
}

struct check_solution_arguments {
    compute_info_arguments factors;
    view x;
};

/* A block owns a member. NaN or infinity off the factors' diagonal reaches every solution, so they
 * are scanned only if the first column of x is not finite. */
template <typename T>
__global__ void __launch_bounds__(1024) check_solution(check_solution_arguments in)
{
    T *x = elements<T>(in.x, blockIdx.x);
    const bool scans = over_block(false, are_finite(x, (int)in.x.rows, 1, in.x.ld) ? 0 : 1) > 0;
    if (find_info<T>(in.factors, scans) == 0)
        return;
    for (int64_t j = 0; j < in.x.cols; j++)
        for (int64_t i = thread_index(); i < in.x.rows; i += thread_count())
            x[i + j * in.x.ld] = make<T>(NAN, NAN);
}

template <typename T> struct scanning {
    compute_info_arguments in;

    DEVICE T load(int64_t i, int64_t j, int64_t k) const
    {
        const matrix<T> lu = find_member<T>(in.lu, k);
        return lu.has(i, j) && !is_skipped(in.lu, k) ? lu(i, j) : T{};
    }
    DEVICE void store(int64_t, int64_t, int64_t k, T value) const
    {
        /* Looking first keeps a matrix full of NaN from flooding the bus with flags. */
        if (!is_finite(value) && *(volatile int32_t *)&in.info[k] != GPULU_INFO_NOT_FINITE) {
            in.info[k] = GPULU_INFO_NOT_FINITE;
            *in.flag = 1;
        }
    }
};

struct det_arguments {
    view lu;
    pivots p;
    const int32_t *info;
    determinants out;
};

/* The result is lane 0's. */
DEVICE scaled_number product_over_warp(scaled_number z)
{
    for (int distance = 16; distance > 0; distance /= 2)
        z = scaled_product(z, {__shfl_xor_sync(~0u, z.real, distance),
                               __shfl_xor_sync(~0u, z.imag, distance),
                               __shfl_xor_sync(~0u, (long long)z.exponent, distance)});
    return z;
}

/* A block owns a member. */
template <typename T> __global__ void __launch_bounds__(1024) det(det_arguments in)
{
    const int64_t k = blockIdx.x;
    const matrix<T> lu = find_member<T>(in.lu, k);
    const int32_t *swaps = in.p.data + k * in.p.stride;
    const int32_t info = in.info[k];
    scaled_number *by_warp = (scaled_number *)shared_memory();
    const scaled_number one = make_scaled(1, 0, 0);
    scaled_number z = one;
    for (int64_t i = thread_index(); i < lu.rows && info == 0; i += thread_count())
        z = times_pivot(z, real_part(lu(i, i)), imag_part(lu(i, i)), swaps[i] != i + 1);
    z = product_over_warp(z);
    if (thread_count() > 32) {
        if (lane_index() == 0)
            by_warp[warp_index()] = z;
        __syncthreads();
        z = product_over_warp(lane_index() < thread_count() / 32 ? by_warp[lane_index()] : one);
    }
    if (thread_index() == 0)
        store_determinant(in.out, k, z, info);
}

launch_shape block_for_each_member(view v, int64_t threads)
{
    return plain_grid(v.count, min64(round_up(threads, 32), 1024), 32 * sizeof(scaled_number));
}

launch_shape along_diagonals(view v)
{
    return block_for_each_member(v, ceil_div(max64(v.rows, v.cols), v.count > 1 ? 4 : 1));
}

} // namespace

cudaError_t launch_reduce(const launcher *on, view a, axis along, reduction kind, scaling by,
                          double *results)
{
    const line_size measure = {kind, by, results};
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        if (along == EACH_ROW && (a.count > 1 || has_unequal_members(a)))
            return launch(reduce_rows_of_batch<T>,
                          plain_grid(ceil_div(a.rows * a.count, COLUMN_THREADS), COLUMN_THREADS),
                          on, line_arguments<line_size>{a, measure});
        return reduce_lines<T>(on, a, along, measure);
    });
}

cudaError_t launch_compute_info(const launcher *on, view lu, bool whole, int32_t *info)
{
    int *flag = on->flags + FLAG_FAILED_MEMBER;
    const int64_t size = lu.rows * lu.cols;
    const int64_t order = min64(lu.rows, lu.cols);
    const view edge = block(lu, order - 1, order - 1, lu.rows - order + 1, lu.cols - order + 1);
    const view rest = whole ? lu : edge;
    return with_type(lu.type, [&](auto zero) {
        using T = decltype(zero);
        if (rest.rows * rest.cols <= LARGEST_SCANNED_BY_BLOCK ||
            (!whole && has_unequal_members(lu)))
            return launch(whole ? compute_info<T, true> : compute_info<T, false>,
                          whole ? block_for_each_member(lu, ceil_div(size, 2 * SCANNED_AT_ONCE))
                                : along_diagonals(lu),
                          on, compute_info_arguments{lu, info, flag});
        /* Too many elements lie off the diagonal for one block. So compute_info reads only the
         * diagonal, and a second kernel scans the rest. */
        const view square = block(lu, 0, 0, order, order);
        const cudaError_t error = launch(compute_info<T, false>, along_diagonals(square), on,
                                         compute_info_arguments{square, info, flag});
        return error != cudaSuccess ? error : for_each(on, rest, scanning<T>{{rest, info, flag}});
    });
}

cudaError_t launch_check_solution(const launcher *on, view lu, view x, int32_t *info)
{
    return with_type(lu.type, [&](auto zero) {
        return launch(check_solution<decltype(zero)>, along_diagonals(lu), on,
                      check_solution_arguments{{lu, info, on->flags + FLAG_FAILED_MEMBER}, x});
    });
}

cudaError_t launch_det(const launcher *on, view lu, pivots p, const int32_t *info, determinants out)
{
    return with_type(lu.type, [&](auto zero) {
        return launch(det<decltype(zero)>, along_diagonals(lu), on,
                      det_arguments{lu, p, info, out});
    });
}
