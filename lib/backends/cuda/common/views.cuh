/* What every kernel starts from: the arithmetic of gpulu_device, and access to views. */
#ifndef GPULU_VIEWS_CUH
#define GPULU_VIEWS_CUH

#include <limits.h>

#include "backends/cuda/kernels.h"
#include "common/intrinsics.cuh"

#define GPULU_FLAT_BLOCKS
#include "gpulu_device/pivoting.cuh"

#define DEVICE GPULU_INLINE

namespace
{

using namespace gpulu::detail;

/* Calls body(T{}) for the type. */
template <typename Body> auto with_type(datatype type, Body body)
{
    switch (type) {
    case TYPE_FLOAT:
        return body(float{});
    case TYPE_DOUBLE:
        return body(double{});
    case TYPE_COMPLEX_FLOAT:
        return body(complex_of<float>{});
    default:
        return body(complex_of<double>{});
    }
}

/* Tells the compiler that the address is in global memory, which makes accesses cheaper. */
template <typename T> DEVICE T *in_global(T *address)
{
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(address));
#endif
    return address;
}

/* Member k of a view with no selection, or of a padded copy. */
template <typename T> DEVICE T *elements(const view &v, int64_t k)
{
    char *start = v.list ? (char *)v.list[k] : v.data + k * v.stride * (int64_t)sizeof(T);
    return in_global((T *)(start + v.offset));
}

DEVICE bool is_skipped(const view &v, int64_t k)
{
    return v.skip && v.skip[k] != 0;
}

/* Member k of such a view, as a view of one matrix. */
template <typename T> DEVICE view one_member(view v, int64_t k)
{
    v.data = (char *)elements<T>(v, k);
    v.list = nullptr;
    v.offset = 0;
    return v;
}

/* One member, in its own shape. */
template <typename T> struct matrix {
    T *data;
    int64_t step, ld;
    int rows, cols;

    DEVICE bool has(int64_t i, int64_t j) const
    {
        return i < rows && j < cols;
    }

    DEVICE T &operator()(int64_t i, int64_t j) const
    {
        return *in_global(data + i * step + j * ld);
    }

    /* An element beyond the member: see `selection` in view.h. */
    DEVICE T padding(int64_t i, int64_t j) const
    {
        return i == j && i >= max(rows, cols) ? T{1} : T{};
    }
};

/* Whether each column is a run of whole, aligned packs. */
template <typename T> DEVICE bool is_in_packs(const matrix<T> &a)
{
    return a.step == 1 && ((uintptr_t)a.data | (uint64_t)(a.ld | a.rows) * sizeof(T)) % 16 == 0;
}

/* Neighbours in shared memory, a pack at a time. */
template <typename T, int COUNT> DEVICE void read_packs(T (&values)[COUNT], const T *from)
{
#pragma unroll
    for (int first = 0; first < COUNT; first += pack<T>::size) {
        const pack<T> some = *(const pack<T> *)(from + first);
#pragma unroll
        for (int e = 0; e < pack<T>::size; e++)
            values[first + e] = some.at[e];
    }
}

template <typename T, int COUNT> DEVICE void write_packs(T *to, const T (&values)[COUNT])
{
#pragma unroll
    for (int first = 0; first < COUNT; first += pack<T>::size) {
        pack<T> some;
#pragma unroll
        for (int e = 0; e < pack<T>::size; e++)
            some.at[e] = values[first + e];
        *(pack<T> *)(to + first) = some;
    }
}

/* Member k of any view: strided, listed or selected, in any layout. */
template <typename T> DEVICE matrix<T> find_member(const view &v, int64_t k)
{
    if (!v.selection.numbers[DEVICE_SIDE])
        return {elements<T>(v, k), v.step, v.ld, (int)v.rows, (int)v.cols};
    const member_entry e = entry_at(&v, k, DEVICE_SIDE, sizeof(T));
    return {(T *)e.data, v.step, e.ld, e.rows, e.cols};
}

__host__ DEVICE bool has_unequal_members(const view &v)
{
    return v.selection.entries[DEVICE_SIDE] != nullptr;
}

DEVICE int thread_index()
{
    return (int)threadIdx.x;
}

DEVICE int thread_count()
{
    return (int)blockDim.x;
}

inline launch_shape plain_grid(int64_t blocks, int64_t threads, size_t shared_bytes = 0)
{
    return {(unsigned)blocks, (unsigned)threads, shared_bytes, 0, false, false};
}

/* For a kernel that begins with await_previous_kernel. That takes a microsecond out of the gap
 * between two, which counts in getrf's chain of short ones. */
inline launch_shape starting_early(const launcher *on, launch_shape shape)
{
    shape.starts_early = on->limits->early_starts;
    return shape;
}

} // namespace

#endif
