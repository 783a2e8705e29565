/* The shapes in which the on-chip kernel is built for one type. */
#ifndef GPULU_ON_CHIP_SHAPES_CUH
#define GPULU_ON_CHIP_SHAPES_CUH

#include <type_traits>

#include "on_chip.cuh"

namespace
{

template <typename T, datatype TYPE> struct on_chip_shapes {
    /* The columns of a pass. Wider ones would leave room for too few warps. */
    static constexpr int WIDE = sizeof(T) < 16 ? 16 : 8;
    static constexpr int NARROW = sizeof(T) < 16 ? 12 : 6;
    /* What a block of at most 12 warps holds in its registers. */
    static constexpr int LARGEST = sizeof(T) == 4 ? 160 : sizeof(T) == 8 ? 144 : 96;

    template <int LANES, int ROWS, int WIDTH, bool BLOCK = false>
    static constexpr on_chip<T, LANES, ROWS, WIDTH, BLOCK> *shape = nullptr;

    template <typename Body> static auto with_shape(const launcher *on, int64_t n, Body body)
    {
        const tuning &t = on->tuning[TYPE];
        if (n <= 4)
            return body(shape<1, 4, 4>);
        if (n <= 6)
            return body(shape<2, 3, 6>);
        if (n <= 8)
            return body(shape<4, 2, 8>);
        if (n <= 12)
            return body(shape<4, 3, NARROW>);
        if (n <= 16)
            return body(shape<8, 2, 16>);
        if (n <= 24)
            return body(shape<8, 3, NARROW>);
        if (n <= 32)
            return body(shape<16, 2, 16>);
        if (n <= 64)
            return n <= t.two_row_order ? body(shape<32, 2, WIDE>) : body(shape<32, 2, 16, true>);
        if constexpr (LARGEST == 96)
            return body(shape<32, 3, 8, true>);
        else if (n <= 96)
            return n <= t.three_row_order ? body(shape<32, 3, 16>) : body(shape<32, 3, 16, true>);
        else
            return n <= 128 ? body(shape<32, 4, 16, true>)
                            : body(shape < 32, 5, sizeof(T) == 4 ? 16 : 12, true >);
    }

    static bool fits(const launcher *on, int64_t n)
    {
        return n <= LARGEST && with_shape(on, n, [&](auto *chosen) {
                   using team = typename std::remove_pointer_t<decltype(chosen)>::team_type;
                   return team::lay_out((int)n).bytes <= on->limits->shared_bytes;
               });
    }

    static cudaError_t start(const launcher *on, view a, pivots p, int32_t *info, view b,
                             bool invert)
    {
        return with_shape(on, a.rows, [&](auto *chosen) {
            using Shape = std::remove_pointer_t<decltype(chosen)>;
            using team = typename Shape::team_type;
            const on_chip_layout layout = team::lay_out((int)a.rows);
            /* CUDA reserves shared memory for each block, so put up to four small teams in one. */
            const int64_t teams =
                team::IS_BLOCK ? 1 : max64(1, min64(4, (24 << 10) / layout.bytes));
            const int64_t threads =
                team::IS_BLOCK ? 32 * ceil_div(a.rows, Shape::PASS_WIDTH) : 32 * teams;
            constexpr bool ONLY_INVERTS = team::MEMBERS == 1;
            return launch(
                invert ? work_on_chip<Shape, true> : work_on_chip<Shape, ONLY_INVERTS>,
                plain_grid(ceil_div(a.count, teams * team::MEMBERS), threads,
                           (size_t)(teams * layout.bytes)),
                on,
                on_chip_arguments{a, b, p, info, on->flags + FLAG_FAILED_MEMBER, invert, layout});
        });
    }

    static constexpr on_chip_kernels table = {fits, start};
};

} // namespace

#endif
