/* Solves that factor in a faster precision and refine. */
#include <stdlib.h>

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

/* Members that converge, that fall back and that fail, side by side. */
static void whole_batches(void)
{
    gpulu_context *in_single = fresh_context(), *in_own_type = fresh_context();
    tune(in_single, "refine_single_from", 0);
    tune(in_own_type, "refine_single_from", 1000);
    static const int64_t shapes[][3] = {{3, 1, 150}, {8, 2, 77}, {20, 9, 30},
                                        {33, 1, 11}, {70, 3, 8}, {150, 1, 8}};
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][0] <= sized(33, 150, 150); s++) {
        if (!sampled(s))
            continue;
        const int64_t n = shapes[s][0], count = shapes[s][2];
        begin_case("%d members of order %d", (int)count, (int)n);
        dense a = zeros(n, n, count);
        for (int64_t k = 0; k < count; k++)
            assign(member(a, k), conditioned(n, k % 4 == 1 && !is_single() ? 1e13 : 10));
        assign(column(member(a, 6), 1), zeros(n, 1, 1));
        const int32_t *iterations = run_refined(in_single, a, shapes[s][1], varied(s));
        int64_t surprises = 0; /* rounding can keep a tiny member from its tolerance */
        for (int64_t k = 0; k < count && !is_single(); k++)
            surprises += (iterations[k] < 0) != (k % 4 == 1 || k == 6);
        expect(surprises <= count / 25, "%d members went the other way", (int)surprises);
        expect_converged(exercise_refined(in_own_type, a, shapes[s][1], varied(s + 1)));
        end_case();
    }
}

/* As in boundary elements, a few entries of each row hold most of its weight. */
static dense decaying(int64_t n)
{
    dense a = random_matrix(n, n);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            *at(a, i, j) = i == j ? 4 : *at(a, i, j) / sqrt((double)llabs(i - j));
    return round_all(a);
}

static gpulu_context *with_small_fast_products(void)
{
    gpulu_context *c = fresh_context();
    tune_small(c);
    tune(c, "fast_from", 32);
    tune(c, "fast_depth", 8);
    tune(c, "half_block", sized(24, 50, 100));
    return c;
}

/* Half-precision factors take more steps than single ones, to the same accuracy. Where they are not
 * enough, the next level is. With its rows in order, the matrix is factored without swaps. */
static void half_precision(void)
{
    gpulu_context *single = with_small_fast_products(), *half = with_small_fast_products();
    const int64_t n = sized(131, 230, 531);
    tune(half, "half_from", 32);
    for (int is_shuffled = 0; is_shuffled < 2; is_shuffled++) {
        begin_case(is_shuffled ? "rows shuffled" : "rows in order");
        dense a = decaying(n);
        for (int64_t i = 1; i < n && is_shuffled; i++)
            swap_rows(a, i, random_below(i + 1));
        const int32_t steps = exercise_refined(single, a, 1, at_home());
        EXPECT(steps >= 0 && exercise_refined(half, a, 1, at_home()) >= steps + on(ON_GPU));
        for (int64_t j = 0; j < n; j++)
            *at(a, 3, j) = *at(a, 0, j) + 1e-4 * *at(a, 3, j);
        expect_converged(exercise_refined(half, a, 20, at_home()));
        expect_converged(exercise_refined(half, a, 1, at_home()));
        end_case();
    }
}

/* The diagonal is large, but a pivot would be zero without swaps. */
static void misleading_diagonal(void)
{
    gpulu_context *c = with_small_fast_products();
    dense a = decaying(sized(70, 230, 530));
    tune(c, "half_from", 32);
    *at(a, 0, 1) = *at(a, 1, 0) = 4;
    expect_converged(exercise_refined(c, a, 2, at_home()));
}

/* The factors of a hopeless matrix are given up before the first step. */
static void falling_pivots(void)
{
    gpulu_context *c = fresh_context();
    const int64_t n = sized(130, 300, 300);
    tune_small(c);
    EXPECT_EQUAL(exercise_refined(c, conditioned(n, 1e15), 1, at_home()), -1);
    expect_converged(exercise_refined(c, conditioned(n, 1e4), 1, at_home()));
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
    {"batches", whole_batches, "sdcz", ON_ALL, REDUCED},
    {"half-precision", half_precision, "dZ", ON_NATIVE | ON_SHUFFLED, REDUCED},
    {"misleading-diagonal", misleading_diagonal, "sDCz", ON_NATIVE | ON_SHUFFLED, REDUCED},
    {"falling-pivots", falling_pivots, "Dz", ON_BACKENDS, REDUCED},
    {0},
};
