/* Solves that factor in a faster precision and refine. */
#include "harness.h"
#include "refined.h"

/* A single-precision type has no faster one to factor in at these sizes, so it may fall back. */
static void expect_converged(int32_t iterations)
{
    expect(iterations >= 0 || is_single(), "it fell back, with iterations = %d", iterations);
}

static void sizes_and_layouts(void)
{
    static const int64_t shapes[][2] = {{1, 1}, {7, 3}, {33, 1}, {70, 20}, {300, 2}, {1100, 1}};
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][0] <= sized(70, 300, 1100); s++) {
        if (!sampled(s))
            continue;
        begin_case("random");
        dense a = random_matrix(shapes[s][0], shapes[s][0]);
        expect_converged(exercise_refined(context(), a, shapes[s][1], varied(s)));
        end_case();
    }
}

static void conditions(void)
{
    static const double powers[] = {2, 4, 6, 7, 8, 9, 10, 12, 14, 16, 17};
    for (size_t p = 0; p < COUNT(powers); p++) {
        if (suite.level == REDUCED && powers[p] != 8)
            continue;
        begin_case("condition 1e%g", powers[p]);
        dense a = conditioned(sized(40, 120, 120), pow(10, powers[p]));
        int32_t iterations = exercise_refined(context(), a, 2, at_home());
        if (powers[p] <= 6)
            expect_converged(iterations);
        end_case();
    }
}

static void scalings(void)
{
    double decades = is_single() ? 8 : 30;
    for (int c = 0; c < 3; c++) {
        begin_case("%s scaled by 1e+-%g", c == 0 ? "rows" : c == 1 ? "columns" : "both", decades);
        dense a = grade(random_matrix(90, 90), c == 1 ? 0 : decades, c == 0 ? 0 : decades);
        int32_t iterations = exercise_refined(context(), a, 2, at_home());
        if (c < 2)
            expect_converged(iterations);
        end_case();
    }
}

static void outside_single_range(void)
{
    static const double factors[] = {1e-280, 1e-60, 1e60, 1e280};
    for (size_t f = 0; f < COUNT(factors); f++) {
        begin_case("times %g", factors[f]);
        dense a = scaled(random_matrix(60, 60), factors[f]);
        expect_converged(exercise_refined(context(), a, 2, at_home()));
        end_case();
    }
}

/* Rounded to single precision, its first two columns are equal. */
static void singular_only_in_single(void)
{
    dense a = identity(40);
    *at(a, 0, 1) = *at(a, 1, 0) = 1;
    *at(a, 1, 1) = 1 + 0x1p-40;
    exercise_refined(context(), a, 2, at_home());
}

static void failed_members(void)
{
    enum { N = 36 };
    dense a = random_batch(N, N, 4);
    exercise_refined(context(), a, 2, on_host());
    assign(column(member(a, 1), 5), zeros(N, 1, 1));
    exercise_refined(context(), a, 1, (layout){.kind = LISTED, .where = home()});
    *at(member(a, 2), 3, 4) = NAN;
    exercise_refined(context(), a, 1, at_home());
}

/* A test for failure would take NaN for convergence; a zero column has nothing to divide by. */
static void zero_and_nan_in_b(void)
{
    enum { N = 40 };
    dense a = random_matrix(N, N);
    dense b = random_matrix(N, 3);
    assign(column(b, 0), zeros(N, 1, 1));
    const operand *matrix = operand_of(context(), a, at_home());
    for (int spoiled = 0; spoiled < 2; spoiled++) {
        *at(b, 7, 2) = spoiled ? NAN : 1;
        const operand *x = operand_of(context(), b, at_home());
        double error = 0;
        int32_t iterations = 0;
        EXPECT_OK(gpulu_solve_refined(matrix->handle, operand_of(context(), b, at_home())->handle,
                                      x->handle, &error, spoiled ? &iterations : NULL));
        dense got = operand_read(x);
        EXPECT_NEAR(norm_max(column(got, 0)), 0, 0);
        check_solution(NULL, a, GPULU_NO_TRANS, column(b, 1), column(got, 1));
        if (spoiled)
            EXPECT(all_nan(column(got, 2)) && iterations < 0 && isnan(error));
        else
            EXPECT_NEAR(error, 0, N * epsilon());
    }
}

/* The faster factors then come from split products on tensor cores, in every type. */
static void on_tensor_cores(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "fast_from", 32);
    tune(c, "fast_depth", 16);
    int64_t n = sized(130, 0, 500);
    expect_converged(exercise_refined(c, random_matrix(n, n), 1, at_home()));
    if (suite.level == REDUCED)
        return;
    exercise_refined(c, conditioned(300, 1e5), 3, at_home());
    exercise_refined(c, conditioned(300, 1e11), 1, at_home());
    exercise_refined(c, grade(random_matrix(300, 300), 8, 8), 1, at_home());
}

const test refine_tests[] = {
    {"sizes", sizes_and_layouts, "sdcz", ON_ALL, REDUCED},
    {"conditions", conditions, "sDcZ", ON_BACKENDS, REDUCED},
    {"scalings", scalings, "sdcz", ON_BACKENDS, NORMAL},
    {"outside-single-range", outside_single_range, "dz", ON_ALL, NORMAL},
    {"singular-only-in-single", singular_only_in_single, "dz", ON_ALL, NORMAL},
    {"failed-members", failed_members, "sdcz", ON_ALL, NORMAL},
    {"zero-and-nan-in-b", zero_and_nan_in_b, "sdcz", ON_BACKENDS, NORMAL},
    {"tensor-cores", on_tensor_cores, "sdcz", ON_NATIVE, REDUCED},
    {0},
};
