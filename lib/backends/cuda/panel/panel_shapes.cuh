/* The shapes in which a panel kernel is built for one type. */
#ifndef GPULU_PANEL_SHAPES_CUH
#define GPULU_PANEL_SHAPES_CUH

#include "panel/panel.cuh"

namespace
{

template <typename Panel> struct shape_tag {
    using type = Panel;
};

template <typename T> struct panel_shapes {
    /* A thread holds about 128 registers of elements, or half that with one narrow row. */
    template <typename Body> static auto with_shape(const panel_plan *plan, Body body)
    {
        constexpr int full = 512 / (int)sizeof(T);
        constexpr int narrow = sizeof(T) == 16 ? 16 : 32;
        if (plan->wide)
            return body(shape_tag<panel<T, 1, 2 * narrow, false>>{});
        if (plan->rows == 1)
            return body(shape_tag<panel<T, 1, narrow, true>>{});
        if (plan->rows == 2)
            return body(shape_tag<panel<T, 2, narrow, true>>{});
        if (plan->rows == 4)
            return body(shape_tag<panel<T, 4, full / 4, true>>{});
        return body(shape_tag<panel<T, PANEL_MOST_ROWS, full / PANEL_MOST_ROWS, true>>{});
    }

    static int pass_width(const panel_plan *plan)
    {
        return with_shape(plan, [](auto tag) { return decltype(tag)::type::PASS_WIDTH; });
    }

    static int64_t shared_bytes(const panel_plan *plan, int64_t cols)
    {
        return with_shape(plan, [&](auto tag) {
            using layout = typename decltype(tag)::type::layout;
            return (int64_t)layout(plan->method, plan->kind, plan->blocks, plan->threads, (int)cols)
                .end;
        });
    }

    static cudaError_t start(const launcher *on, const panel_plan *plan, view a, pivots p)
    {
        const launch_shape grid = {(unsigned)(plan->blocks * a.count),
                                   (unsigned)plan->threads,
                                   (size_t)shared_bytes(plan, a.cols),
                                   plan->kind == CLUSTER ? (unsigned)plan->blocks : 0,
                                   plan->kind == GRID,
                                   false};
        return with_shape(plan, [&](auto tag) {
            using shape = typename decltype(tag)::type;
            return launch(
                getrf_panel<shape>, starting_early(on, grid), on,
                panel_arguments{a, p, plan->method, plan->kind, plan->blocks, plan->mail});
        });
    }

    static constexpr panel_kernels table = {pass_width, shared_bytes, start};
};

} // namespace

#endif
