/* The panel kernel that first tries without swaps: its pivots must be partial pivoting's. */
#include "gpu.h"
#include "harness.h"

static gpulu_context *without_short_panels(gpulu_context *c)
{
    tune(c, "short_rows", 0);
    return c;
}

static void check_exact(gpulu_context *c, dense a, layout how, const char *name)
{
    begin_case("%s", name);
    exercise_exact(c, a, how);
    end_case();
}

/* Partial pivoting swaps these two rows back, and no others. */
static dense with_swap(dense a, int64_t column, int64_t row)
{
    dense swapped = copy_of(a);
    swap_rows(swapped, column, row);
    return swapped;
}

static void check_shape(gpulu_context *c, int64_t rows, int64_t cols)
{
    const dense a = product_of_factors(exact_factors(rows, cols, 1, 0.5));
    const int64_t late = cols - 2 - random_below(cols / 2);
    check_exact(c, product_of_factors(exact_factors(rows, cols, 1, 1)), at_home(), "all ties");
    check_exact(c, with_swap(a, late, rows - 1), at_home(), "a swap that only the last row sees");
    check_exact(c, with_swap(a, late, late + 1), at_home(), "a swap that every block sees");
    if (suite.level == REDUCED)
        return;
    check_exact(c, with_swap(a, 0, rows / 2), at_home(), "a swap at the start");
    exercise_ties(c, rows - 1, cols, 1, at_home());
    exercise(c, random_matrix(rows, cols), at_home());
}

static void in_one_block(void)
{
    for_each_panel_shape(fresh_context(), "one block", check_shape);
}

static void in_clusters(void)
{
    for_each_panel_shape(fresh_context(), "cluster", check_shape);
}

static void in_grids(void)
{
    for_each_panel_shape(fresh_context(), "grid", check_shape);
}

static void swaps_now_and_then(void)
{
    gpulu_context *c = fresh_context();
    tune_small(c);
    for (size_t round = 0; round < (size_t)sized(3, 0, 24); round++) {
        const int64_t rows = 33 + random_below(sized(80, 0, 400));
        const int64_t cols = round % 2 ? rows : 33 + random_below(sized(80, 0, 400));
        dense a = product_of_factors(exact_factors(rows, cols, 1, 0.5));
        for (size_t swap = 0; swap < round; swap++)
            swap_rows(a, random_below(rows), random_below(rows));
        begin_shape(a, varied(round));
        check_exact(c, a, varied(round), "random swaps");
        end_case();
    }
}

static void failures(void)
{
    enum { N = 70 };
    gpulu_context *c = without_short_panels(fresh_context());
    dense a = product_of_factors(exact_factors(N, N, 1, 0.5));
    assign(column(a, N - 1), column(a, 3));
    check_exact(c, a, at_home(), "singular at the end");
    check_exact(c, zeros(N, N, 1), at_home(), "zero");
    for (int64_t place = 0; place < 4; place++) {
        a = identity(N);
        *at(a, place % 2 ? N - 1 : 5, place / 2 ? N - 2 : 5) = place == 3 ? INFINITY : NAN;
        exercise(c, a, at_home());
    }
}

/* The last entry is larger than its pivot by one bit. */
static void nearest_miss(void)
{
    enum { ROWS = 300, COLS = 40 };
    dense a = zeros(ROWS, COLS, 1);
    for (int64_t j = 0; j < COLS; j++)
        *at(a, j, j) = 1;
    *at(a, ROWS - 1, COLS - 1) = -(1 + 2 * epsilon());
    const problem p = run_getrf(without_short_panels(fresh_context()), a, at_home());
    EXPECT(p.sound && p.pivots[COLS - 1] == ROWS);
}

#if GPULU_HAVE_CUDA

/* The choice is made on the device, so one graph serves matrices of both kinds. */
static void graph(void)
{
    const int64_t n = sized(80, 0, 700);
    cudaStream_t stream = new_stream();
    gpulu_context *c = without_short_panels(context_on(stream, true));
    const dense a = product_of_factors(exact_factors(n, n, 1, 0.5));
    operand *m = operand_of(c, a, at_home());
    EXPECT_OK(gpulu_getrf(m->handle));
    MUST(gpulu_synchronize(c));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_OK(gpulu_getrf(m->handle));
    cudaGraphExec_t replay = end_capture(stream);
    for (int round = 0; round < 2; round++) {
        const dense input = round == 0 ? with_swap(a, n / 2, n - 1) : a;
        array_write(m->part[0], input);
        CUDA(cudaGraphLaunch(replay, stream));
        CUDA(cudaStreamSynchronize(stream));
        const problem p = read_problem(c, input, m, GPULU_OK);
        EXPECT(p.sound && matches_textbook(&p, 0));
    }
}

#endif

const test unswapped_tests[] = {
    {"one-block", in_one_block, "sdcz", ON_NATIVE, REDUCED},
    {"clusters", in_clusters, "sdcz", ON_NATIVE, REDUCED},
    {"grids", in_grids, "sdcz", ON_NATIVE, REDUCED},
    {"now-and-then", swaps_now_and_then, "sDcZ", ON_NATIVE, REDUCED},
    {"failures", failures, "SdcZ", ON_NATIVE, REDUCED},
    {"nearest-miss", nearest_miss, "sdcz", ON_NATIVE, REDUCED},
#if GPULU_HAVE_CUDA
    {"graph", graph, "sDcz", ON_NATIVE, REDUCED},
#endif
    {0},
};
