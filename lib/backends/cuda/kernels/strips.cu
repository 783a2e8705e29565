/* The shapes of the kernel that factors a batch by strips. */
#include "strips.cuh"

#include <type_traits>

namespace
{

constexpr int LARGEST_ORDER = 160;
constexpr int MOST_USEFUL_WARPS = 6; /* more would only wait for the one that factors */

/* Calls body((Shape *)NULL). Small members get a shape of their own, which needs few registers. */
template <typename Body> auto with_shape(view a, Body body)
{
    return with_type(a.type, [&](auto zero) {
        using T = decltype(zero);
        constexpr int MOST_ROWS = sizeof(T) < 16 ? LARGEST_ORDER / 32 : 4;
        return a.rows <= 32   ? body((by_strips<T, 1> *)nullptr)
               : a.rows <= 64 ? body((by_strips<T, 2> *)nullptr)
                              : body((by_strips<T, MOST_ROWS> *)nullptr);
    });
}

} // namespace

bool fits_by_strips(const launcher *on, view a, int64_t right_sides)
{
    return with_shape(a, [&](auto *shape) {
        using Shape = std::remove_pointer_t<decltype(shape)>;
        return a.rows <= Shape::TALLEST &&
               Shape::shared_bytes(a, right_sides) <= on->limits->shared_bytes;
    });
}

cudaError_t launch_by_strips(const launcher *on, view a, pivots p, int32_t *info, view b)
{
    return with_shape(a, [&](auto *shape) {
        using Shape = std::remove_pointer_t<decltype(shape)>;
        const int64_t bytes = Shape::shared_bytes(a, b.cols);
        const int64_t resident = max64(1, on->limits->shared_bytes / (bytes + 1024));
        /* The members on a multiprocessor share its warps. One gets a second warp, to update while
         * the first factors, unless there are so many that they hide each other's waits. */
        const int64_t share = min64(16, Shape::MOST_WARPS) / resident;
        const int64_t wanted = max64(share, resident <= 10 ? 2 : 1);
        const int64_t warps = min64(wanted, min64(MOST_USEFUL_WARPS, Shape::MOST_WARPS));
        return launch(factor_by_strips<Shape>, plain_grid(a.count, 32 * warps, (size_t)bytes), on,
                      strip_arguments{a, b, p, info, on->flags + FLAG_FAILED_MEMBER});
    });
}
