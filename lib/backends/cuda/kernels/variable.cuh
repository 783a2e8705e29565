/* For batches whose members differ in shape, a block owns a member. */
#ifndef GPULU_VARIABLE_CUH
#define GPULU_VARIABLE_CUH

#include "backends/cuda/batch_kernels.h"
#include "reductions.cuh"

namespace
{

constexpr int MOST_THREADS = 1024;

struct variable_arguments {
    variable_job job;
    int *flag;
};

/* The block's member of one operand. An empty one has no rows and no columns. */
template <typename T> struct own_matrix {
    T *data;
    int64_t ld;
    int rows, cols;
    int64_t first_pivot;

    DEVICE T &operator()(int i, int j) const
    {
        T *element = data + i + j * ld;
#ifdef __CUDA_ARCH__
        __builtin_assume(__isGlobal(element));
#endif
        return *element;
    }
};

DEVICE int64_t own_index(const variable_job &job)
{
    const int64_t rank = job.first + blockIdx.x;
    return job.order ? job.order[rank] : rank;
}

template <typename T>
DEVICE own_matrix<T> own_member(const variable_job &job, const member_set &set)
{
    const int64_t k = own_index(job);
    const view &v = set.v;
    if (!set.table)
        return {elements<T>(v, k), v.ld, (int)v.rows, (int)v.cols, k * min(v.rows, v.cols)};
    const member_entry e = set.table[set.by_rank ? job.first + blockIdx.x : k];
    const bool empty = e.rows == 0 || e.cols == 0;
    return {(T *)e.data, e.ld, empty ? 0 : e.rows, empty ? 0 : e.cols, e.first_pivot};
}

DEVICE bool is_inactive(const variable_job &job)
{
    return job.active && job.active[own_index(job)] == 0;
}

/* `zero_pivot` is the same in all threads, and `finite` is about the thread's own elements. */
DEVICE void store_info(const variable_arguments &in, int zero_pivot, bool finite)
{
    const int info = over_block(false, finite ? 0 : 1) > 0 ? GPULU_INFO_NOT_FINITE : zero_pivot;
    if (thread_index() != 0)
        return;
    in.job.info[own_index(in.job)] = info;
    if (info != 0)
        *in.flag = 1;
}

template <typename T> DEVICE double modulus(T value)
{
    const double re = fabs((double)real_part(value));
    const double im = fabs((double)imag_part(value));
    return !complex_kind<T> || re != re || im != im ? re + im : hypot(re, im);
}

/* A kernel's own shared memory, which follows the part that reductions use. */
template <typename Layout> DEVICE Layout *own_shared_memory()
{
    return (Layout *)(shared_memory() + REDUCTION_BYTES);
}

inline int64_t threads_for(const variable_job *job, int rows_each = 1)
{
    return round_up(ceil_div(max64(job->largest, 1), rows_each), 32);
}

inline cudaError_t launch_blocks(void (*kernel)(variable_arguments), const launcher *on,
                                 const variable_job *job, size_t shared_bytes, int rows_each = 1)
{
    return launch(
        kernel, plain_grid(job->count, threads_for(job, rows_each), REDUCTION_BYTES + shared_bytes),
        on, variable_arguments{*job, on->flags + FLAG_FAILED_MEMBER});
}

} // namespace

#endif
