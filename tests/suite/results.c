/* Info, pivots, the norms and rcond, with each result in each kind of memory. */
#include "harness.h"

static void norm(void)
{
    static const int64_t shapes[][3] = {{1, 1, 1},    {1, 300, 2},   {300, 1, 2},
                                        {7, 5, 100},  {65, 33, 3},   {257, 257, 1},
                                        {5000, 3, 1}, {2, 2, 66000}, {2, 70000, 1}};
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][2] <= sized(100, 66000, 66000); s++) {
        if (!sampled(s))
            continue;
        dense a = random_batch(shapes[s][0], shapes[s][1], shapes[s][2]);
        begin_shape(a, varied(s));
        const operand *stored = operand_of(context(), a, varied(s));
        array *got = array_blank(REAL64, a.count, place_at(s + suite.type));
        EXPECT_OK(gpulu_norm1(stored->handle, got->data));
        dense wanted = zeros(a.count, 1, 1);
        for (int64_t k = 0; k < a.count; k++)
            wanted.values[k] = norm1(member(a, k));
        expect_matrix(array_read(got), wanted, 100 * epsilon() * norm_max(wanted), "the norms");
        EXPECT_OK(gpulu_norm_inf(stored->handle, got->data));
        for (int64_t k = 0; k < a.count; k++)
            wanted.values[k] = norm_inf(member(a, k));
        expect_matrix(array_read(got), wanted, 100 * epsilon() * norm_max(wanted),
                      "the infinity norms");
        end_case();
    }
}

static void norm_at_the_extremes(void)
{
    double far = is_single() ? 0x1p120 : 0x1p1000;
    dense a = random_batch(40, 40, 5);
    *at(member(a, 0), 3, 0) = NAN;
    *at(member(a, 1), 39, 39) = NAN;
    *at(member(a, 2), 5, 7) = -INFINITY;
    assign(member(a, 3), scaled(member(a, 3), far));
    assign(member(a, 4), scaled(member(a, 4), 1 / far));
    const gpulu_matrix *stored = operand_of(context(), a, at_home())->handle;
    for (int by_rows = 0; by_rows < 2; by_rows++) {
        double got[5];
        MUST((by_rows ? gpulu_norm_inf : gpulu_norm1)(stored, got));
        EXPECT(isnan(got[0]) && isnan(got[1]));
        EXPECT(got[2] == INFINITY);
        for (int64_t k = 3; k < 5; k++)
            EXPECT_NEAR(got[k] / (by_rows ? norm_inf : norm1)(member(a, k)), 1, 100 * epsilon());
    }
}

/* The estimate of |inv(A)| is a lower bound, and seldom off by more than a factor of 3. */
static void check_rcond(dense a, size_t index)
{
    begin_shape(a, varied(index));
    operand *stored = operand_of(context(), a, varied(index));
    array *norms = array_blank(REAL64, a.count, place_at(index));
    array *rconds = array_blank(REAL64, a.count, place_at(index + suite.type));
    EXPECT_OK(gpulu_norm1(stored->handle, norms->data));
    problem p = run_getrf_on(context(), a, stored);
    EXPECT_OK(gpulu_rcond(stored->handle, norms->data, rconds->data));
    dense got = array_read(rconds);
    dense inverse = run_getri(&p);
    for (int64_t k = 0; p.sound && k < a.count; k++) {
        double wanted = 1 / (norm1(member(a, k)) * norm1(member(inverse, k)));
        double ratio = creal(got.values[k]) / wanted;
        expect(ratio > 0.9 && ratio < 10, "member %" PRId64 " has rcond %g, estimated as %g", k,
               wanted, creal(got.values[k]));
    }
    end_case();
}

/* The two condition numbers are 4 and n * n, and swaps must not matter. */
static void rcond_in_both_norms(void)
{
    for (size_t c = 0; c < 4; c++) {
        const int64_t n = c < 2 ? 20 : 70;
        dense one = scaled(heavy_row(n), is_complex() ? I : -1);
        swap_rows(one, 0, n / 2);
        dense a = repeated(one, c % 2 ? 3 : 1);
        begin_shape(a, varied(c));
        gpulu_matrix *m = operand_of(context(), a, varied(c))->handle;
        double norms[2][3], rconds[2][3];
        EXPECT_OK(gpulu_norm1(m, norms[0]));
        EXPECT_OK(gpulu_norm_inf(m, norms[1]));
        EXPECT_STATUS(gpulu_rcond_inf(m, norms[1], rconds[1]), GPULU_INVALID_STATE);
        EXPECT_OK(gpulu_getrf(m));
        EXPECT_OK(gpulu_rcond(m, norms[0], rconds[0]));
        EXPECT_OK(gpulu_rcond_inf(m, norms[1], rconds[1]));
        EXPECT(rconds[0][a.count - 1] > 0.24 && rconds[0][a.count - 1] < 0.51);
        EXPECT_NEAR(rconds[1][a.count - 1] * (double)(n * n), 1, 1e3 * epsilon());
        end_case();
    }
}

static void rcond(void)
{
    check_rcond(random_batch(6, 6, 20), 0);
    check_rcond(conditioned(40, 1e-3 / epsilon()), 1);
    if (suite.level == REDUCED)
        return;
    check_rcond(random_matrix(1, 1), 2);
    check_rcond(random_batch(70, 70, 3), 3);
    check_rcond(random_matrix(260, 260), 4);
    check_rcond(grade(random_matrix(50, 50), 4, 0), 5);
    if (!on(ON_VENDOR))
        check_rcond(scaled(random_matrix(30, 30), is_single() ? 0x1p70 : 0x1p800), 6);
}

/* The inverse overflows, so the estimate must be 0 or tiny, and not NaN. */
static void rcond_beyond_the_range(void)
{
    dense a = identity(12);
    for (int64_t i = 0; i + 1 < a.rows; i++)
        *at(a, i, i + 1) = is_single() ? 0x1p20 : 0x1p200;
    double norm = norm1(a);
    double got = 1;
    EXPECT_OK(gpulu_rcond(run_getrf(context(), a, at_home()).stored->handle, &norm, &got));
    EXPECT_NEAR(got, 0, 1e-30);
}

static void failed_members(void)
{
    enum { N = 10 };
    dense a = repeated(scaled(identity(N), 2), 3);
    *at(member(a, 1), 4, 4) = 0;
    for (int spoiled = 0; spoiled < 2; spoiled++) {
        if (spoiled)
            *at(member(a, 2), 0, 9) = NAN;
        gpulu_status wanted = spoiled ? GPULU_NOT_FINITE : GPULU_OK;
        const gpulu_matrix *lu = run_getrf(context(), a, at_home()).stored->handle;
        double log_abs[3] = {0};
        double phase[3] = {1, 1, 1};
        double got[3] = {-1, -1, -1};
        EXPECT_STATUS(gpulu_logdet(lu, log_abs, phase), wanted);
        EXPECT_STATUS(gpulu_rcond(lu, (double[]){2, 2, 2}, got), wanted);
        EXPECT_NEAR(log_abs[0], N * M_LN2, 1e-13);
        EXPECT_NEAR(got[0], 1, 8 * epsilon());
        EXPECT(log_abs[1] == -INFINITY && phase[1] == 0 && got[1] == 0);
        EXPECT(!spoiled || (isnan(log_abs[2]) && isnan(got[2])));
    }
}

static void negative_norm_in_a_batch(void)
{
    const gpulu_matrix *lu = run_getrf(context(), random_batch(4, 4, 3), at_home()).stored->handle;
    array *norms = array_blank(REAL64, 3, home());
    array *rconds = array_blank(REAL64, 3, home());
    array_write(norms, by_rows(3, 1, (const double complex[]){1, 1, -1}));
    EXPECT_STATUS(gpulu_rcond(lu, norms->data, rconds->data), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "norm");
    EXPECT(array_unchanged(rconds));
    array_write(norms, by_rows(3, 1, (const double complex[]){1, 1, -0.0}));
    EXPECT_OK(gpulu_rcond(lu, norms->data, rconds->data));
    EXPECT_NEAR(array_value(rconds, 2), 0, 0);
}

/* Factors made elsewhere may hold NaN anywhere. Member k has it in its k-th chosen place, and the
 * last member has none. */
static void nan_in_given_factors(void)
{
    static const int64_t shapes[][2] = {{1, 1},  {5, 5},     {20, 20},  {3, 70},
                                        {67, 9}, {128, 128}, {129, 130}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        const int64_t size = shapes[s][0] * shapes[s][1];
        const int64_t spoiled = smaller(size, size > 1000 ? 5 : sized(30, 400, 400));
        const int64_t steps = smaller(shapes[s][0], shapes[s][1]);
        const dense lu = repeated(constant(shapes[s][0], shapes[s][1], 1), spoiled + 1);
        begin_shape(lu, varied(s));
        int32_t *pivots = scratch(steps * lu.count, sizeof *pivots);
        int32_t *info = scratch(lu.count, sizeof *info);
        for (int64_t i = 0; i < steps * lu.count; i++)
            pivots[i] = 1;
        for (int64_t k = 0; k < spoiled; k++)
            member(lu, k).values[k * (size - 1) / larger(spoiled - 1, 1)] = NAN;
        gpulu_matrix *m = operand_of(context(), lu, varied(s))->handle;
        EXPECT_OK(gpulu_set_pivots(m, pivots));
        EXPECT_OK(gpulu_get_info(m, info));
        for (int64_t k = 0; k < lu.count; k++)
            EXPECT_EQUAL(info[k], k < spoiled ? GPULU_INFO_NOT_FINITE : 0);
        end_case();
    }
}

static dense as_dense(const int32_t *values, int64_t length, int64_t count)
{
    dense m = zeros(length, 1, count);
    for (int64_t e = 0; e < elements(m); e++)
        m.values[e] = values[e];
    return m;
}

static void check_strided_integers(const problem *p, element kind, place where, steps step)
{
    int bytes = (int)element_size(kind);
    int64_t n = p->a.rows;
    int64_t count = p->a.count;
    gpulu_matrix *lu = p->stored->handle;
    array *info = array_strided(zeros(1, 1, count), kind, where, step, false);
    EXPECT_OK(gpulu_get_info_strided(lu, info->data, bytes, step.member));
    expect_matrix(array_read(info), as_dense(p->info, 1, count), 0, "info");

    array *pivots = array_strided(zeros(n, 1, count), kind, where, step, false);
    EXPECT_OK(gpulu_get_pivots_strided(lu, pivots->data, bytes, step.row, step.member));
    expect_matrix(array_read(pivots), as_dense(p->pivots, n, count), 0, "the pivots");

    gpulu_matrix *twin = operand_of(context(), p->lu, at_home())->handle;
    EXPECT_OK(gpulu_set_pivots_strided(twin, pivots->data, bytes, step.row, step.member));
    array *packed = array_blank(INT32, n * count, where);
    array *found = array_blank(INT32, count, where);
    EXPECT_OK(gpulu_get_pivots(twin, packed->data));
    EXPECT_OK(gpulu_get_info(twin, found->data));
    expect_matrix(array_read(packed), as_dense(p->pivots, n * count, 1), 0, "the pivots as set");
    expect_matrix(array_read(found), as_dense(p->info, count, 1), 0, "info after set_pivots");
}

static void strided_integers(void)
{
    enum { N = 9 };
    static const steps walks[] = {{1, 0, N}, {2, 0, 2 * N + 1}, {-1, 0, -N}, {4, 0, -1}};
    dense a = random_batch(N, N, 4);
    assign(column(member(a, 1), 3), zeros(N, 1, 1));
    *at(member(a, 2), 0, 0) = INFINITY;
    problem p = run_getrf(context(), a, at_home());
    for (size_t c = 0; p.sound && c < 2 * COUNT(walks) * place_count(); c++) {
        steps walk = walks[c / 2 % COUNT(walks)];
        begin_case("%d bytes, %s, step %d, stride %d", c % 2 ? 8 : 4, place_name(place_at(c / 8)),
                   (int)walk.row, (int)walk.member);
        check_strided_integers(&p, c % 2 ? INT64 : INT32, place_at(c / 8), walk);
        end_case();
    }
}

const test result_tests[] = {
    {"norm1", norm, "sdcz", ON_BACKENDS | ON_AUTO, REDUCED},
    {"norm1-extremes", norm_at_the_extremes, "sdcz", ON_BACKENDS, NORMAL},
    {"rcond", rcond, "sdCz", ON_ALL, REDUCED},
    {"rcond-both-norms", rcond_in_both_norms, "sdcZ", ON_ALL, REDUCED},
    {"rcond-beyond-range", rcond_beyond_the_range, "sdcz", ON_ALL, NORMAL},
    {"failed-members", failed_members, "sdcz", ON_ALL, NORMAL},
    {"nan-in-given-factors", nan_in_given_factors, "SdcZ", ON_BACKENDS, REDUCED},
    {"strided-integers", strided_integers, "d", ON_ALL, REDUCED},
    {"negative-norm", negative_norm_in_a_batch, "d", ON_BACKENDS, REDUCED},
    {0},
};
