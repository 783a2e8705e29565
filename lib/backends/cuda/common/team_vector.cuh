/* The teams of backends/team_vector.h. A team is a whole block, or a power of two of a warp's
 * lanes; then all the lanes of the warp have to call over_team together. */
#ifndef GPULU_TEAM_VECTOR_CUH
#define GPULU_TEAM_VECTOR_CUH

#include "common/reductions.cuh"

#include "backends/team_vector.h"

IN_TEAM double over_team(int threads, bool summing, double value)
{
    if (threads > 32)
        return over_block(summing, value);
    for (int distance = threads / 2; distance > 0; distance /= 2)
        value = sum_or_maximum{summing}.combined(value, __shfl_xor_sync(~0u, value, distance));
    return value;
}

namespace
{

/* Teams that take one item each. */
struct teams {
    int64_t items;
    int shift; /* log2 of the threads in a team */

    DEVICE int threads() const
    {
        return 1 << shift;
    }
    DEVICE int thread() const
    {
        return thread_index() & (threads() - 1);
    }
    /* The last block may have teams beyond the last item. */
    DEVICE int64_t item() const
    {
        return ((int64_t)blockIdx.x * thread_count() + thread_index()) >> shift;
    }
    launch_shape shape() const
    {
        const int64_t block = shift > 5 ? 1 << shift : 128;
        return plain_grid(ceil_div(items << shift, block), block, REDUCTION_BYTES);
    }
};

constexpr int LARGEST_TEAM = 512;

/* For vectors of n entries. A thread gets about four, but a warp takes up to 256 alone. */
inline teams teams_for(int64_t items, int64_t n)
{
    int shift = 1;
    while (4 << shift < n && 1 << shift < (n <= 256 ? 32 : LARGEST_TEAM))
        shift++;
    return {items, shift};
}

} // namespace

#endif
