/* getrf for order up to 32, in registers. Rows are relabelled, and stored where they end up. */
#include "pivoting.cuh"
#include "small.cuh"

namespace
{

constexpr int THREADS = 128;

struct factor_arguments {
    view a;
    pivots p;
    int32_t *info;
    int *flag;
};

template <typename T, int LANES, bool SEARCHES>
__global__ void __launch_bounds__(THREADS) getrf_fused(factor_arguments in)
{
    const int row = thread_index() % LANES;
    const int cols = (int)in.a.cols;
    const int steps = (int)in.p.length;
    /* Groups that are skipped or past the end have no rows, but take part in the shuffles. */
    const bool real = group_index<LANES>() < in.a.count && !is_skipped(in.a, group_index<LANES>());
    const int64_t member = real ? group_index<LANES>() : in.a.count - 1;
    T *matrix = elements<T>(in.a, member);
    int position = real && row < in.a.rows ? row : -1;
    int swap = 0;
    int info = 0;
    T a[LANES];
#pragma unroll
    for (int j = 0; j < LANES; j++)
        a[j] = position >= 0 && j < cols ? matrix[row + j * in.a.ld] : T{};

#pragma unroll
    for (int k = 0; k < LANES; k++) {
        if (k >= steps)
            break;
        const int lane =
            SEARCHES ? winning_lane<LANES>(position >= k ? key_of(a[k], position) : no_key()) : k;
        const int chosen = __shfl_sync(~0u, position, lane, LANES);
        const T pivot = shuffled(a[k], lane, LANES);
        position = position < 0 ? -1 : position == chosen ? k : position == k ? chosen : position;
        swap = row == k ? chosen : swap;
        info = info == 0 && is_zero(pivot) ? k + 1 : info;
        const T quotient = multiplier(a[k], pivot, divisor_of<SEARCHES>(pivot));
        const T factor = position > k ? quotient : T{};
        a[k] = position > k ? quotient : a[k];
#pragma unroll
        for (int j = k + 1; j < LANES; j++) {
            if (j >= LANES - 3 && j >= cols) /* shuffles are the cost */
                break;
            a[j] = minus_product(a[j], factor, shuffled(a[j], lane, LANES));
        }
    }

    bool finite = true;
#pragma unroll
    for (int j = 0; j < LANES; j++)
        if (position >= 0 && j < cols) {
            matrix[position + j * in.a.ld] = a[j];
            finite &= is_finite(a[j]);
        }
    info = group_ballot<LANES>(!finite) ? GPULU_INFO_NOT_FINITE : info;
    if (real && row < steps)
        in.p.data[member * in.p.stride + row] = swap + 1 + (int)in.p.base;
    if (real && row == 0) {
        in.info[member] = info;
        if (info != 0)
            *in.flag = 1;
    }
}

} // namespace

cudaError_t launch_getrf_fused(const launcher *on, view a, pivots p, int32_t *info, bool searches)
{
    return with_group(a.type, max64(a.rows, a.cols), [&](auto zero, auto lanes) {
        constexpr int LANES = decltype(lanes)::value;
        using T = decltype(zero);
        return launch(searches ? getrf_fused<T, LANES, true> : getrf_fused<T, LANES, false>,
                      plain_grid(ceil_div(a.count * LANES, THREADS), THREADS), on->stream,
                      factor_arguments{a, p, info, on->flags + FLAG_FAILED_MEMBER});
    });
}
