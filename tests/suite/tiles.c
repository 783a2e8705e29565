/* The tile kernel: alone without pivoting, and as a first try before the short panel kernel. */
#include "harness.h"

/* One tile and several, with last ones that are not full, and more of them than blocks. */
static const int64_t shapes[][2] = {{33, 33}, {130, 7},   {64, 64},   {97, 66},
                                    {99, 99}, {513, 130}, {700, 700}, {1024, 1024}};

static gpulu_context *always_trying(gpulu_context *c)
{
    tune(c, "tiles_try_from", 1);
    return c;
}

/* The short panel kernel must take over from the first tile that needs a swap, wherever that is. */
static void handing_over(void)
{
    gpulu_context *c = always_trying(fresh_context());
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][1] <= sized(99, 0, 700); s++) {
        const int64_t rows = shapes[s][0];
        const int64_t cols = shapes[s][1];
        const int64_t swaps[][2] = {{0, 0},
                                    {0, rows - 1},
                                    {cols / 2, cols / 2 + 1},
                                    {cols / 2, rows - 1},
                                    {cols - 2, rows - 1}};
        const dense a = product_of_factors(exact_factors(rows, cols, 1, 0.5));
        for (size_t w = 0; w < COUNT(swaps); w++) {
            if (!sampled(s + w))
                continue;
            begin_case("%" PRId64 " x %" PRId64 ", swap %zu", rows, cols, w);
            dense swapped = copy_of(a);
            swap_rows(swapped, swaps[w][0], swaps[w][1]);
            exercise_exact(c, swapped, varied(s + w));
            end_case();
        }
    }
}

static void ties_and_failures(void)
{
    enum { N = 70 };
    gpulu_context *c = always_trying(fresh_context());
    exercise_exact(c, product_of_factors(exact_factors(N, N, 1, 1)), at_home());
    exercise_exact(c, zeros(N, N, 1), at_home());
    for (int64_t place = 0; place < 4; place++) {
        const dense a = identity(N);
        *at(a, place % 2 ? N - 1 : 5, place / 2 ? N - 2 : 5) = place == 3 ? INFINITY : NAN;
        exercise(c, a, at_home());
    }
    /* The last entry is larger than its pivot by one bit. */
    const dense a = part_of(identity(N), 0, 0, N, N - 30);
    *at(a, N - 1, a.cols - 1) = -(1 + 2 * epsilon());
    const problem p = run_getrf(c, a, at_home());
    EXPECT(p.sound && p.pivots[a.cols - 1] == N);
}

/* Inexact arithmetic, and the same bits from blocks that finish in another order. */
static void shifted_random(void)
{
    gpulu_context *c = always_trying(fresh_context());
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][1] <= sized(66, 0, 1024); s++) {
        const dense a = random_matrix(shapes[s][0], shapes[s][1]);
        for (int64_t j = 0; j < a.cols - (int64_t)(s % 2) * a.cols / 3; j++)
            *at(a, j, j) = rounded(*at(a, j, j) + 4 * sqrt((double)a.rows));
        const problem first = run_getrf(c, a, at_home());
        const problem second = run_getrf_unchecked(c, a, operand_of(c, a, at_home()));
        EXPECT(first.sound && second.sound && same_bits(first.lu, second.lu));
    }
}

/* Multipliers of 4 would make partial pivoting swap in nearly every column. */
static void without_pivoting(void)
{
    gpulu_context *c = fresh_context();
    MUST(gpulu_set_option(c, GPULU_OPTION_PIVOTING, GPULU_PIVOTING_NONE));
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][1] <= sized(99, 0, 700); s++) {
        tune(c, "tile_order", s % 2 ? 0 : 1024);
        tune(c, "least_block", 10);
        const dense lu = exact_factors(shapes[s][0], shapes[s][1], 1, 4);
        const dense a = product_of_factors(lu);
        const problem p = run_getrf_unchecked(c, a, operand_of(c, a, varied(s)));
        if (p.sound && EXPECT_OK(p.status))
            expect_matrix(p.lu, lu, 0, "the factors");
    }
}

static void equal_rows_cancel(void)
{
    enum { N = 60 };
    gpulu_context *c = fresh_context();
    const dense a = random_matrix(N, N);
    MUST(gpulu_set_option(c, GPULU_OPTION_PIVOTING, GPULU_PIVOTING_NONE));
    for (int64_t j = 0; j < N; j++)
        *at(a, N - 5, j) = *at(a, 7, j);
    const problem p = run_getrf_unchecked(c, a, operand_of(c, a, at_home()));
    EXPECT_STATUS(p.status, GPULU_SINGULAR);
    EXPECT(p.sound && p.info[0] == N - 4);
}

const test tile_tests[] = {
    {"handing-over", handing_over, "sdcz", ON_NATIVE, REDUCED},
    {"ties-and-failures", ties_and_failures, "sDCz", ON_NATIVE, REDUCED},
    {"shifted-random", shifted_random, "SdcZ", ON_NATIVE, REDUCED},
    {"without-pivoting", without_pivoting, "sdcz", ON_NATIVE, REDUCED},
    {"equal-rows-cancel", equal_rows_cancel, "sd", ON_NATIVE, REDUCED},
    {0},
};
