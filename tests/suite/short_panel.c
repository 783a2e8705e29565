/* The panel kernel whose blocks share the columns, in each of its shapes. */
#include <string.h>

#include "harness.h"

/* Both ends of each shape's range of heights, with last strips and blocks that are not full. */
static const int64_t shapes[][2] = {{33, 33},  {65, 65},   {512, 19},
                                    {513, 41}, {1024, 18}, {1100, 1100}};

static void every_shape(void)
{
    gpulu_context *c = fresh_context();
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][1] <= sized(65, 1100, 1100); s++) {
        exercise(c, random_matrix(shapes[s][0], shapes[s][1]), varied(s));
        if (shapes[s][1] < 100 && sampled(s))
            exercise_ties(c, shapes[s][0], shapes[s][1], 1, at_home());
    }
}

/* The search first compares only the leading bits. Here the last one decides, between two rows of a
 * thread, of a warp, and of a block. */
static void near_ties(void)
{
    enum { ROWS = 128, COLS = 35 };
    static const int64_t distances[] = {64, 1, 32};
    gpulu_context *c = fresh_context();
    for (size_t d = 0; d < 2 * COUNT(distances); d++) {
        const int64_t rows[2] = {COLS + 5, COLS + 5 + distances[d / 2]};
        dense a = zeros(ROWS, COLS, 1);
        for (int64_t j = 0; j < COLS - 1; j++)
            *at(a, j, j) = 1;
        *at(a, rows[d % 2], COLS - 1) = -(1 + 2 * epsilon());
        *at(a, rows[1 - d % 2], COLS - 1) = 1;
        const problem p = run_getrf(c, a, at_home());
        EXPECT(p.sound && p.pivots[COLS - 1] == rows[d % 2] + 1);
    }
}

/* All ones is a NaN, and also how a message looks before it is posted. */
static void all_ones(void)
{
    enum { N = 70 };
    gpulu_context *c = fresh_context();
    for (gpulu_pivoting way = GPULU_PIVOTING_PARTIAL; way <= GPULU_PIVOTING_NONE; way++) {
        double complex *ones = scratch((int64_t)N * N, sizeof *ones);
        gpulu_matrix *a = NULL;
        memset(ones, 0xff, (size_t)N * N * sizeof *ones);
        MUST(gpulu_set_option(c, GPULU_OPTION_PIVOTING, way));
        MUST(gpulu_matrix_create(c, suite.type, N, N, 1, &a));
        EXPECT_OK(gpulu_upload(a, ones, N));
        EXPECT_STATUS(gpulu_getrf(a), GPULU_NOT_FINITE);
        gpulu_matrix_destroy(a);
    }
}

const test short_panel_tests[] = {
    {"every-shape", every_shape, "sdcz", ON_NATIVE, REDUCED},
    {"near-ties", near_ties, "sdcz", ON_NATIVE, REDUCED},
    {"all-ones", all_ones, "sdcz", ON_NATIVE, REDUCED},
    {0},
};
