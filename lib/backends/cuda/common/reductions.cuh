/* Sums and maxima over a block, each taken in a fixed order. */
#ifndef GPULU_REDUCTIONS_CUH
#define GPULU_REDUCTIONS_CUH

#include "common/views.cuh"

namespace
{

/* This much shared memory is enough for any function here. */
constexpr size_t REDUCTION_BYTES = 32 * sizeof(double);

struct sum_or_maximum {
    bool summing;

    DEVICE double combined(double a, double b) const
    {
        return summing ? a + b : worse(a, b);
    }
};

/* Combines the values of a warp's lanes, two at a time with by.combined. */
template <typename Rule, typename Value> DEVICE Value over_lanes(const Rule &by, Value value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value = by.combined(value, __shfl_xor_sync(~0u, value, distance));
    return value;
}

/* Needs a double of shared memory for each warp. Maxima are of values that are not negative. */
DEVICE double over_block(bool summing, double value)
{
    double *by_warp = (double *)shared_memory();
    value = over_lanes(sum_or_maximum{summing}, value);
    if (thread_count() == 32)
        return value;
    __syncthreads();
    if (lane_index() == 0)
        by_warp[warp_index()] = value;
    __syncthreads();
    return over_lanes(sum_or_maximum{summing},
                      lane_index() < thread_count() / 32 ? by_warp[lane_index()] : 0);
}

} // namespace

#endif
