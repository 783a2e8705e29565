/* getrf of squares and tall matrices with up to 64 rows, and gesv. A block owns a member, in shared
 * memory, and works on it in its own size. */
#include <type_traits>

#include "batch/members.cuh"
#include "gpulu_device/block.cuh"
#include "gpulu_device/column.cuh"

namespace
{

constexpr int MOST_USEFUL_WARPS = 6; /* more would only wait for the one that factors */

template <typename T, int MOST_ROWS> struct block_shape {
    using lu_type = block_lu<T, MOST_ROWS, true>;
    static constexpr int PACK = lu_type::PACK;
    static constexpr int TALLEST = 32 * MOST_ROWS;
    static constexpr int MOST_WARPS = MOST_ROWS == 1 ? 1 : 16;

    static __host__ __device__ int in_packs(int64_t cols)
    {
        return ((int)cols + PACK - 1) / PACK * PACK;
    }

    /* An odd number of packs, against bank conflicts. */
    static __host__ __device__ int pitch_of(const batch_job &job)
    {
        return (in_packs(job.a.cols) + in_packs(job.b.cols)) | PACK;
    }

    static int64_t shared_bytes(const batch_job &job)
    {
        return (int64_t)sizeof(strip_moves) + pitch_of(job) * job.a.rows * (int64_t)sizeof(T);
    }

    static DEVICE void load(const lu_type &lu, const view &v, const matrix<T> &m, T *start)
    {
        for_elements(v, m.rows, m.cols, lane_index(), 32, lu.warp, lu.warps,
                     [&](int i, int j) { copy_async(start + i * lu.pitch + j, &m(i, j)); });
    }

    /* The first warp solves, and the others store the factors meanwhile. */
    static DEVICE void finish(const lu_type &lu, const batch_arguments &in)
    {
        const int solving = in.b.cols > 0 && lu.warps > 1;
        const matrix<T> a = find_member<T>(in.a, blockIdx.x);
        if (lu.warp >= solving)
            for_elements(in.a, a.rows, a.cols, lane_index(), 32, lu.warp - solving,
                         lu.warps - solving,
                         [&](int i, int j) { a(i, j) = lu.matrix[i * lu.pitch + j]; });
        if (lu.warp > 0 && lu.warp >= in.b.cols)
            return;
        const int info = lu.info();
        const matrix<T> b = member_or_none<T>(in.b, blockIdx.x);
#pragma unroll 1
        for (int j = lu.warp; j < uniform(b.cols) && info == 0; j += lu.warps) {
            T *x = lu.matrix + lu.b_at + j;
            substitute_column<4>(lu.matrix, lu.pitch, 1, lu.n, {false, false, false, true}, x,
                                 lu.pitch);
#pragma unroll 1
            for (int i = lane_index(); i < b.rows; i += 32)
                b(i, j) = x[i * lu.pitch];
        }
        if (lu.warp == 0 && lane_index() == 0)
            report_info(in, blockIdx.x, info);
    }

    static DEVICE void run(const batch_arguments &in)
    {
        strip_moves &moves = *(strip_moves *)shared_memory();
        const matrix<T> a = find_member<T>(in.a, blockIdx.x);
        const matrix<T> b = member_or_none<T>(in.b, blockIdx.x);
        const bool ragged = has_unequal_members(in.a);
        const int n = ragged ? uniform(a.cols) : (int)in.a.cols;
        const int m = ragged ? max(uniform(a.rows), n) : (int)in.a.rows;
        const int warps = MOST_WARPS == 1 ? 1 : thread_count() / 32;
        /* Rotated, so that the blocks' factoring warps are on different schedulers. */
        const int warp =
            MOST_WARPS == 1 ? 0 : uniform((int)((warp_index() + blockIdx.x) % (unsigned)warps));
        const lu_type lu = {moves,
                            (T *)(&moves + 1),
                            pitch_of(in),
                            1,
                            m,
                            n,
                            in_packs(n),
                            in_packs(n) + in_packs(in.b.cols),
                            warps,
                            warp,
                            in.p.data + blockIdx.x * in.p.stride,
                            1 + (int)in.p.base};
        load(lu, in.a, a, lu.matrix);
        load(lu, in.b, b, lu.matrix + lu.b_at);
        /* Rows of zeros make a wide member square. Its pivots are padded too. */
#pragma unroll 1
        for (int e = a.rows * lu.pitch + thread_index(); ragged && e < n * lu.pitch;
             e += thread_count())
            lu.matrix[e] = T{};
#pragma unroll 1
        for (int i = n + thread_index(); ragged && i < in.p.length; i += thread_count())
            lu.pivots[i] = i + 1;
        finish_copies();
        lu.sync();
        lu.factor();
        finish(lu, in);
    }
};

/* Blocks of one warp that a multiprocessor should hold. Some before Hopper hold 16 at most. */
#if __CUDA_ARCH__ >= 900
constexpr int WARP_BLOCKS = 20;
#else
constexpr int WARP_BLOCKS = 16;
#endif

template <typename Shape>
__global__ void __launch_bounds__(32 * Shape::MOST_WARPS, Shape::MOST_WARPS == 1 ? WARP_BLOCKS : 1)
    block_getrf(batch_arguments in)
{
    if (!is_skipped(in.a, blockIdx.x))
        Shape::run(in);
}

/* Calls body((Shape *)NULL). Small members get a shape of their own, which needs few registers. */
template <typename Body> auto with_shape(view a, Body body)
{
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        return a.rows <= 32 ? body((block_shape<T, 1> *)nullptr)
                            : body((block_shape<T, 2> *)nullptr);
    });
}

bool fits(const launcher *on, const batch_job *job)
{
    return with_shape(job->a, [&](auto *shape) {
        using Shape = std::remove_pointer_t<decltype(shape)>;
        return job->a.rows <= Shape::TALLEST && job->a.cols <= job->a.rows &&
               Shape::shared_bytes(*job) <= on->limits->shared_bytes;
    });
}

cudaError_t launch_job(const launcher *on, const batch_job *job)
{
    return with_shape(job->a, [&](auto *shape) {
        using Shape = std::remove_pointer_t<decltype(shape)>;
        const int64_t bytes = Shape::shared_bytes(*job);
        const int64_t resident = max64(1, on->limits->shared_bytes / (bytes + 1024));
        /* The members on a multiprocessor share its warps. One gets a second warp, to update while
         * the first factors, unless there are so many that they hide each other's waits. */
        const int64_t wanted = max64(Shape::MOST_WARPS / resident, resident <= 10 ? 2 : 1);
        const int64_t warps = min64(wanted, min64(MOST_USEFUL_WARPS, Shape::MOST_WARPS));
        return launch(block_getrf<Shape>, plain_grid(job->a.count, 32 * warps, (size_t)bytes), on,
                      batch_arguments{*job, on->flags});
    });
}

} // namespace

extern "C" const batch_kernel block_kernel = {fits, launch_job};
