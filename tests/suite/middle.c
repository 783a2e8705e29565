/* Batches of middle orders: the slab kernel, the block solve, and the routes of a few large
 * members. */
#include "harness.h"

/* In which five members count as a large batch, and small ones as middling. */
static gpulu_context *crowded_context(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "few_members", 1);
    tune(c, "batch_solve_from", 1);
    tune(c, "block_order", 0);
    tune(c, "inverse_order", 0);
    tune(c, "lone_order", 512);
    return c;
}

/* Member 1 is singular, 2 is not finite, and the last is the first again. */
static dense batch_with_failures(int64_t n)
{
    dense a = random_batch(n, n, 4);
    assign(column(member(a, 1), 2 * n / 3), zeros(n, 1, 1));
    *at(member(a, 2), 1, n - 1) = NAN;
    assign(member(a, 3), member(a, 0));
    return a;
}

static void expect_kernel(gpulu_context *c, dense a, const char *name)
{
    EXPECT_OK(gpulu_getrf(operand_of(c, a, at_home())->handle));
    EXPECT_TEXT(context_kernels(c), name);
}

/* One slab and several, with and without a narrow first one, lone strips, and a ragged last strip.
 */
static void slabs(void)
{
    static const struct {
        int64_t rows, cols, widest;
    } cases[] = {{33, 33, 8},   {72, 72, 24},   {47, 47, 64},   {75, 75, 32},
                 {90, 41, 16},  {130, 130, 40}, {300, 27, 16},  {600, 35, 24},
                 {1020, 20, 8}, {2040, 17, 8},  {199, 199, 56}, {330, 330, 999}};
    gpulu_context *c = crowded_context();
    for (size_t s = 0; s < COUNT(cases); s++) {
        if (cases[s].rows * cases[s].cols > sized(35000, 40000, 200000) || !sampled(s))
            continue;
        tune(c, "widest_slab", cases[s].widest);
        dense a = random_batch(cases[s].rows, cases[s].cols, 2);
        begin_shape(a, at_home());
        run_getrf(c, a, s % 2 ? at_home() : varied(s));
        end_case();
    }
    expect_kernel(c, random_batch(40, 40, 2), "slab_getrf");
}

static void ties(void)
{
    gpulu_context *c = crowded_context();
    tune(c, "widest_slab", 24);
    exercise_ties(c, 70, 70, 2, at_home());
    exercise_ties(c, sized(150, 150, 700), 30, 2, at_home());
    exercise(c, zeros(50, 50, 2), at_home());
}

/* Pivots that differ in their last bit alone, where the first of the larger ones must win. */
static void near_ties(void)
{
    gpulu_context *c = crowded_context();
    for (int64_t rows = 40; rows <= 160; rows += 60) {
        dense a = scaled(random_batch(rows, 9, 2), 0.5);
        *at(a, 3, 0) = 1;
        *at(a, rows - 7, 0) = *at(a, rows - 1, 0) = -1 - 2 * epsilon();
        begin_shape(a, at_home());
        const problem p = run_getrf(c, a, at_home());
        EXPECT(p.sound && p.pivots[0] == rows - 6);
        end_case();
    }
}

/* Each sum is taken in the same order in a pivot row and in the rows below it. A large entry
 * decides in which column the repeated row becomes the pivot row. The slabs start at 0, 8, 32 and
 * 56, so these are in a lone strip, in the first and the second of a pair, and in the last slab. */
static void equal_rows_cancel(void)
{
    static const int64_t columns[] = {7, 22, 24, 53, 62};
    enum { N = 75, SINGULAR = COUNT(columns) };
    gpulu_context *c = crowded_context();
    tune(c, "widest_slab", 24);
    dense a = random_batch(N, N, SINGULAR + 1);
    for (int64_t k = 0; k < SINGULAR; k++) {
        const dense repeats = member(a, k);
        for (int64_t j = 0; j < N; j++) {
            *at(repeats, 5, j) *= j == columns[k] ? 1e3 : 1e-3;
            *at(repeats, N - 2, j) = *at(repeats, 5, j);
        }
    }
    const operand *m = operand_of(c, a, at_home());
    int32_t info[SINGULAR + 1];
    EXPECT_STATUS(gpulu_getrf(m->handle), GPULU_SINGULAR);
    EXPECT_TEXT(context_kernels(c), "slab_getrf");
    EXPECT_OK(gpulu_get_info(m->handle, info));
    for (int64_t k = 0; k <= SINGULAR; k++)
        EXPECT_EQUAL(info[k], k < SINGULAR ? N : 0);
}

/* Each shape of the block solve, with orders on both sides of whole tiles, chunks and pieces. */
static void solves(void)
{
    static const int64_t cases[][2] = {{33, 2},  {64, 17}, {19, 17},  {71, 9},
                                       {97, 40}, {130, 5}, {170, 33}, {257, 150}};
    gpulu_context *c = crowded_context();
    for (size_t s = 0; s < COUNT(cases) && cases[s][0] <= sized(170, 170, 257); s++) {
        if (!sampled(s))
            continue;
        const int64_t n = cases[s][0];
        begin_case("n=%" PRId64 " nrhs=%" PRId64, n, cases[s][1]);
        dense a = batch_with_failures(n);
        assign(member(a, 0), conditioned(n, 0.1 / epsilon()));
        const problem p = run_getrf(c, a, s % 2 ? varied(s) : at_home());
        for (size_t t = 0; t < 3; t++) {
            run_getrs(&p, (gpulu_trans)t, cases[s][1], t == 1 ? varied(s + 1) : at_home());
        }
        if (p.sound) {
            const operand *b = operand_of(c, random_batch(n, cases[s][1], 4), at_home());
            EXPECT_STATUS(gpulu_getrs(p.stored->handle, GPULU_NO_TRANS, b->handle),
                          GPULU_NOT_FINITE);
            EXPECT_TEXT(context_kernels(c), "block_getrs");
        }
        end_case();
    }
}

static void check_inverses(gpulu_context *c, dense a, layout how)
{
    const int64_t n = a.rows;
    begin_shape(a, how);
    const problem p = run_getrf(c, a, how);
    const dense from_factors = run_getri(&p);
    const operand *m = operand_of(c, a, how);
    EXPECT_STATUS(gpulu_inverse(m->handle), GPULU_NOT_FINITE);
    EXPECT_TEXT(context_kernels(c), "block_getri");
    const dense x = operand_read(m);
    if (p.sound) {
        check_inverse(c, member(a, 0), member(x, 0));
        check_factors(NULL, member(a, 1), member(x, 1), p.pivots + n);
        EXPECT(same_bits(member(x, 0), member(x, 3)));
        EXPECT(same_bits(member(x, 0), member(from_factors, 0)));
    }
    end_case();
}

/* getri on a copy, and the inverse in two kernels. A singular member is left with its factors. */
static void inverses(void)
{
    static const int64_t orders[] = {33, 48, 65, 100, 164, 203, 300};
    gpulu_context *c = crowded_context();
    tune(c, "widest_slab", 40);
    for (size_t s = 0; s < COUNT(orders) && orders[s] <= sized(164, 164, 300); s++)
        if (sampled(s))
            check_inverses(c, batch_with_failures(orders[s]), s % 2 ? at_home() : varied(s));
}

/* Pivots at both ends of the range, whose reciprocals do not exist. */
static void extreme_pivots(void)
{
    enum { N = 70, COLUMNS = 5 };
    const double tiny = is_single() ? 0x1p-140 : 0x1p-1060, huge = is_single() ? 0x1p127 : 0x1p1023;
    gpulu_context *c = crowded_context();
    dense a = identity(N);
    dense b = constant(N, COLUMNS, 1);
    *at(a, 3, 3) = tiny;
    *at(a, 60, 60) = huge;
    for (int64_t j = 0; j < COLUMNS; j++) {
        *at(b, 3, j) = tiny;
        *at(b, 60, j) = huge;
    }
    const operand *m = operand_of(c, repeated(a, 2), at_home());
    EXPECT_OK(gpulu_getrf(m->handle));
    for (size_t t = 0; t < 3; t++) {
        const operand *x = operand_of(c, repeated(b, 2), at_home());
        EXPECT_OK(gpulu_getrs(m->handle, (gpulu_trans)t, x->handle));
        EXPECT_TEXT(context_kernels(c), "block_getrs");
        expect_matrix(member(operand_read(x), 1), constant(N, COLUMNS, 1), 4 * epsilon(), "x");
    }
}

/* The estimate solves for two columns, which one kernel does, and then for one, which none does. */
static void narrower_than_planned(void)
{
    dense a = identity(257);
    *at(a, 200, 200) = 0.25;
    const operand *m = operand_of(crowded_context(), repeated(a, 2), at_home());
    const double norms[] = {1, 1};
    double rconds[] = {0, 0};
    EXPECT_OK(gpulu_getrf(m->handle));
    EXPECT_OK(gpulu_rcond(m->handle, norms, rconds));
    EXPECT(rconds[0] == 0.25 && rconds[1] == 0.25);
}

/* Members too large for one kernel: slabs as panels, whole columns swapped, and block triangles. */
static void in_panels(void)
{
    gpulu_context *c = crowded_context();
    tune(c, "lone_order", 60);
    tune(c, "slab_order", 300);
    tune(c, "solve_order", 0);
    tune(c, "batch_triangle", 48);
    exercise(c, batch_with_failures(sized(101, 150, 270)), at_home());
    exercise(c, random_batch(70, 150, 2), varied(1));
    expect_kernel(c, random_batch(70, 70, 2), "slab_panel");
    tune(c, "look_ahead_from", 0);
    exercise(c, random_batch(130, 130, 2), at_home());
}

/* A few members take the steps of one matrix together: short panels, look-ahead, wide triangles. */
static void few_members(void)
{
    gpulu_context *c = fresh_context();
    const int64_t n = sized(140, 150, 600);
    tune(c, "lone_order", 0);
    expect_kernel(c, random_batch(70, 70, 2), "short_panel");
    for (size_t t = 0; t < 2; t++) {
        const layout how = {.kind = t ? LISTED : STRIDED, .where = home(), .gap = 1};
        dense a = batch_with_failures(n);
        begin_shape(a, how);
        const problem p = run_getrf(c, a, how);
        run_getrs(&p, GPULU_TRANS, 20, how);
        const dense x = run_getri(&p);
        EXPECT(p.sound && same_bits(member(x, 0), member(x, 3)));
        end_case();
        tune(c, "short_rows", 64);
        tune(c, "look_ahead_from", 100);
    }
}

const test middle_tests[] = {
    {"slabs", slabs, "sdcz", ON_NATIVE, REDUCED},
    {"ties", ties, "sdcz", ON_NATIVE, REDUCED},
    {"near-ties", near_ties, "sdcz", ON_NATIVE, REDUCED},
    {"equal-rows-cancel", equal_rows_cancel, "sdcz", ON_NATIVE, REDUCED},
    {"solves", solves, "sdcz", ON_NATIVE, REDUCED},
    {"narrower-than-planned", narrower_than_planned, "d", ON_NATIVE, REDUCED},
    {"inverses", inverses, "sdcz", ON_NATIVE, REDUCED},
    {"extreme-pivots", extreme_pivots, "sdcz", ON_NATIVE, REDUCED},
    {"in-panels", in_panels, "sdcz", ON_NATIVE, REDUCED},
    {"few-members", few_members, "sdcz", ON_NATIVE, REDUCED},
    {0},
};
