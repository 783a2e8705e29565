/* A batch's getrs, getri and triangular solves by block_solve.cuh: the shapes, and who takes which
 * vectors. */
#include "batch/block_solve.cuh"
#include "blas/triangle.cuh"

namespace
{

template <typename Shape>
__global__ void __launch_bounds__(32 * Shape::RESIDENT_WARPS, 1)
    solve_in_blocks(const __grid_constant__ solve_arguments in)
{
    Shape::run(in);
}

/* Calls body((Shape *)NULL). Wide pieces read the solution back less often, but leave room for
 * fewer warps. */
template <typename Body> auto with_shape(const launcher *on, view b, Body body)
{
    return with_arithmetic(on, b.type, [&](auto zero, auto tensor) {
        using T = decltype(zero);
        constexpr bool MMA = decltype(tensor)::value;
        if constexpr (complex_kind<T>)
            if (b.cols <= 8)
                return body((block_solve<T, MMA, 1, 4> *)nullptr);
        if constexpr (MMA || sizeof(T) == 4)
            if (b.cols > 32 && (!complex_kind<T> || b.rows > 256))
                return body((block_solve < T, MMA, sizeof(T) == 4 ? 4 : 2, 8 > *)nullptr);
        return body((block_solve<T, MMA, 2, 4> *)nullptr);
    });
}

cudaError_t launch_solve(const launcher *on, solve_kind kind, view t, view b, pivots p,
                         orientation first, orientation second)
{
    return with_shape(on, b, [&](auto *shape) {
        using Shape = std::remove_pointer_t<decltype(shape)>;
        const int64_t multiprocessors = on->limits->multiprocessors;
        const int64_t warps = ceil_div(b.cols, Shape::WARP_VECTORS);
        /* Large blocks read the factors less often, but their warps wait longer for each other. */
        const int64_t blocks = ceil_div(warps, is_complex(b.type) && warps > 5 ? 4 : 8);
        /* Lone warps that fill the device hide each other's waits, and more fit with one stage. */
        const int stages = warps == 1 && b.count > 3 * multiprocessors ? 1 : 2;
        /* The first rows of an inverse take longest, so in a short grid they all start first. */
        const bool by_members =
            kind != solve_kind::GETRI || b.count * warps > 128 * multiprocessors;
        return launch(solve_in_blocks<Shape>,
                      plain_grid(blocks * b.count, 32 * ceil_div(warps, blocks),
                                 (size_t)Shape::shared_bytes(t.rows, stages)),
                      on,
                      solve_arguments{kind, t, b, p, first, second, on->flags, (int)blocks, stages,
                                      by_members});
    });
}

bool fits(const launcher *on, const batch_job *job)
{
    const int64_t n = job->a.rows;
    return !job->checks && with_shape(on, job->b, [&](auto *shape) {
        using Shape = std::remove_pointer_t<decltype(shape)>;
        /* A stage must hold the map of the inverse's columns, or a column of B. */
        const int64_t stage = Shape::CHUNK;
        return Shape::shared_bytes(n, 2) <= on->limits->shared_bytes &&
               (job->operation == BATCH_GETRS
                    ? n <= stage
                    : job->apart && n * 4 <= stage * element_size(job->a.type));
    });
}

cudaError_t launch_job(const launcher *on, const batch_job *job)
{
    /* A row of the inverse solves the transposed system. */
    const bool inverts = job->operation == BATCH_GETRI;
    const gpulu_trans trans = inverts ? GPULU_TRANS : job->trans;
    const bool plain = trans == GPULU_NO_TRANS;
    view b = job->b;
    b.skip = inverts ? job->a.skip : b.skip;
    return launch_solve(on, inverts ? solve_kind::GETRI : solve_kind::GETRS, job->a, b, job->p,
                        orient(plain ? LOWER : UPPER, trans), orient(plain ? UPPER : LOWER, trans));
}

} // namespace

cudaError_t launch_block_trsm(const launcher *on, triangle part, gpulu_trans trans, view t, view b)
{
    const orientation o = orient(part, trans);
    t.selection = b.selection = {}; /* a padded copy counts in full */
    return launch_solve(on, solve_kind::TRSM, t, b, {}, o, o);
}

extern "C" const batch_kernel block_solve_kernel = {fits, launch_job};
