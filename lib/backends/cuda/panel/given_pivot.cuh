/* For the panel kernels that first try to do without swaps. */
#ifndef GPULU_GIVEN_PIVOT_CUH
#define GPULU_GIVEN_PIVOT_CUH

#include "common/views.cuh"

namespace
{

/* This lane's entry among the first 32 of a column; zero past the column's end. */
template <typename T> DEVICE T leading_entry(const T *column, int64_t rows)
{
    return lane_index() < rows ? column[lane_index()] : T{};
}

/* Whether none of a column's first 32 entries is larger than its first. This cheap test keeps
 * nearly all random panels from being tried without swaps. */
template <typename T> DEVICE bool starts_without_swap(T leading)
{
    return !__any_sync(~0u, key_of(leading, 0).size > key_of(shuffled(leading, 0), 0).size);
}

/* A pivot that was not searched for. Partial pivoting would have chosen it too, unless an entry
 * below it is larger: it takes the first among equals. */
template <typename T> struct given_pivot {
    pivot_divisor<T> by;
    T value;
    uint64_t size;

    static DEVICE given_pivot of(T value)
    {
        return {divisor_of<false>(value), value, key_of(value, 0).size};
    }

    DEVICE bool is_outgrown_by(T entry) const
    {
        return key_of(entry, 0).size > size;
    }

    DEVICE T multiplier_for(T entry) const
    {
        return multiplier(entry, value, by);
    }
};

} // namespace

#endif
