/* The solve that bounds its error. */
#include <float.h>

#include "expert.h"
#include "harness.h"

/* On the GPU, a small member's bound comes from its inverse, and a large one's from the estimator.
 * This runs a test both ways. */
static void by_inverse_and_estimate(void (*body)(gpulu_context *))
{
    for (int inverts = on(ON_GPU); inverts >= 0; inverts--) {
        begin_case(inverts ? "by the inverse" : "by the estimator");
        gpulu_context *c = fresh_context();
        if (!inverts)
            tune(c, "inverted_order", 0);
        body(c);
        end_case();
    }
}

static void sizes_and_layouts(void)
{
    static const int64_t shapes[][3] = {{1, 1, 1},   {2, 2, 70},  {7, 3, 41},  {16, 1, 9},
                                        {33, 1, 5},  {37, 5, 3},  {70, 20, 1}, {40, 70, 2},
                                        {129, 2, 3}, {300, 2, 1}, {1100, 1, 1}};
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][0] <= sized(70, 300, 1100); s++) {
        const int64_t n = shapes[s][0];
        if (sampled(s))
            EXPECT_OK(exercise_gesvx(context(), random_batch(n, n, shapes[s][2]), shapes[s][1],
                                     varied(s)));
    }
}

/* The eleven types of LAPACK's own tests of gesvx. */
enum {
    DIAGONAL,
    UPPER_TRIANGLE,
    LOWER_TRIANGLE,
    WELL_CONDITIONED,
    FIRST_COLUMN_ZERO,
    LAST_COLUMN_ZERO,
    HALF_THE_COLUMNS_ZERO,
    ILL_CONDITIONED,
    NEARLY_SINGULAR,
    NEAR_UNDERFLOW,
    NEAR_OVERFLOW,
    LAPACK_TYPES
};

static bool is_kept(int type, int64_t n, int64_t i, int64_t j)
{
    return type == DIAGONAL                ? i == j
           : type == UPPER_TRIANGLE        ? i <= j
           : type == LOWER_TRIANGLE        ? i >= j
           : type == FIRST_COLUMN_ZERO     ? j > 0
           : type == LAST_COLUMN_ZERO      ? j < n - 1
           : type == HALF_THE_COLUMNS_ZERO ? j < n / 2
                                           : true;
}

static dense lapack_matrix(int type, int64_t n)
{
    const double small = (is_single() ? (double)FLT_MIN : DBL_MIN) / epsilon() / 4;
    const double worst = 0.1 / epsilon();
    dense a = conditioned(n, type == ILL_CONDITIONED   ? sqrt(worst)
                             : type == NEARLY_SINGULAR ? worst
                                                       : 2);
    for (int64_t j = 0; j < n; j++) {
        *at(a, j, j) += type < WELL_CONDITIONED ? 2 : 0;
        for (int64_t i = 0; i < n; i++)
            *at(a, i, j) = is_kept(type, n, i, j) ? *at(a, i, j) : 0;
    }
    return round_all(scaled(a, type == NEAR_UNDERFLOW  ? small
                               : type == NEAR_OVERFLOW ? 1 / small
                                                       : 1));
}

static void lapack_types_in(gpulu_context *c)
{
    static const int64_t orders[] = {1, 2, 3, 5, 10, 50, 140};
    for (int type = 0; type < LAPACK_TYPES; type++)
        for (size_t s = 0; s < COUNT(orders); s++) {
            begin_case("LAPACK's type %d", type + 1);
            const gpulu_status status =
                exercise_gesvx(c, lapack_matrix(type, orders[s]), s % 2 ? 1 : 15, at_home());
            if (type >= FIRST_COLUMN_ZERO && type <= HALF_THE_COLUMNS_ZERO)
                EXPECT_STATUS(status, GPULU_SINGULAR);
            else if (type != NEARLY_SINGULAR)
                EXPECT_OK(status);
            end_case();
        }
}

static void lapack_types(void)
{
    by_inverse_and_estimate(lapack_types_in);
}

/* The units of the equations change neither the digits that are right, nor the verdict. */
static void mixed_units_in(gpulu_context *c)
{
    const int64_t n = 40;
    const double decades = is_single() ? 8 : 25;
    dense a = grade(conditioned(n, 10), decades, 0);
    const expert_result got =
        run_gesvx(c, a, round_all(product(a, random_matrix(n, 2))), at_home());
    EXPECT_OK(got.status);
    EXPECT(creal(got.rcond.values[0]) > 1e-3 && creal(got.bound.values[0]) < 1e4 * epsilon());
    exercise_gesvx(c, grade(conditioned(n, 10), 0, decades), 2, at_home());
    exercise_gesvx(c, grade(conditioned(n, 10), decades / 2, decades / 2), 1, at_home());

    /* In the infinity norm, this rcond would be 1 / n^2. */
    a = heavy_row(n);
    for (int64_t j = 0; j < n; j++)
        *at(a, 0, j) *= 0x1p40;
    EXPECT_NEAR(run_gesvx(c, a, random_matrix(n, 1), at_home()).rcond.values[0], 0.25, 1e-6);
}

static void mixed_units(void)
{
    by_inverse_and_estimate(mixed_units_in);
}

/* Its rcond is 1 / n, but its last column doubles with each step of elimination. */
static dense wilkinson(int64_t n)
{
    dense a = identity(n);
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < i; j++)
            *at(a, i, j) = -1;
        *at(a, i, n - 1) = 1;
    }
    return a;
}

/* Refinement repairs the smaller ones. Of the others, the bound has to tell. The solution is known
 * since b is exact. */
static void growth_in(gpulu_context *c)
{
    for (int64_t n = 20; n <= (is_single() ? 70 : 150); n++) {
        begin_case("order %d", (int)n);
        const dense a = wilkinson(n);
        dense x = random_matrix(n, 1);
        for (int64_t i = 0; i < n; i++)
            x.values[i] = round(creal(x.values[i]) / (256 * epsilon())) * (256 * epsilon());
        const expert_result got = call_gesvx(c, a, product(a, x), at_home());
        const double bound = creal(got.bound.values[0]);
        EXPECT_STATUS(got.status, bound < 1 && creal(got.rcond.values[0]) >= epsilon()
                                      ? GPULU_OK
                                      : GPULU_INACCURATE);
        if (got.status == GPULU_OK)
            expect_matrix(got.x, x, 10 * bound * norm_max(got.x), "x");
        if (n <= (is_single() ? 25 : 55))
            EXPECT(bound < 1e4 * epsilon());
        end_case();
    }
}

static void growth(void)
{
    by_inverse_and_estimate(growth_in);
}

/* Each worse member outranks those before it, and the sound ones are solved all the same. */
static void failed_members_in(gpulu_context *c)
{
    enum { N = 12, MEMBERS = 9 };
    dense a = random_batch(N, N, MEMBERS);
    const dense b = random_batch(N, 2, MEMBERS);
    dense nearly = member(a, 3);
    assign(nearly, identity(N));
    *at(nearly, 0, 1) = *at(nearly, 1, 0) = 1;
    *at(nearly, 1, 1) = 1 + 2 * epsilon();
    const expert_result got = run_gesvx(c, a, b, at_home());
    EXPECT_STATUS(got.status, GPULU_INACCURATE);
    EXPECT_TEXT(gpulu_last_error(), "matrix 3");
    EXPECT(all_finite(got.x) && all_finite(got.bound) && all_finite(got.backward));
    assign(column(member(a, 7), 5), zeros(N, 1, 1));
    EXPECT_STATUS(run_gesvx(c, a, b, on_host()).status, GPULU_SINGULAR);
    *at(member(a, 8), 3, 4) = INFINITY;
    EXPECT_STATUS(run_gesvx(c, a, b, (layout){.kind = LISTED, .where = home()}).status,
                  GPULU_NOT_FINITE);
}

static void failed_members(void)
{
    by_inverse_and_estimate(failed_members_in);
}

static void odd_right_sides_in(gpulu_context *c)
{
    enum { N = 20 };
    const dense a = conditioned(N, 10);
    const expert_result zero = run_gesvx(c, a, zeros(N, 1, 1), at_home());
    EXPECT(zero.status == GPULU_OK && norm_max(zero.x) == 0 && zero.bound.values[0] == 0 &&
           zero.backward.values[0] == 0);
    const expert_result none = call_gesvx(c, a, zeros(N, 0, 1), (layout){.kind = CREATED});
    EXPECT(none.status == GPULU_OK && none.bound.values[0] == 0 && none.backward.values[0] == 0);
    EXPECT_NEAR(none.rcond.values[0], zero.rcond.values[0], 0);
    dense b = random_matrix(N, 3);
    assign(column(b, 0), zeros(N, 1, 1));
    assign(column(b, 1), round_all(scaled(column(b, 1), 1e-20)));
    EXPECT_OK(run_gesvx(c, a, b, at_home()).status);
    *at(b, 7, 2) = NAN;
    const expert_result spoiled = run_gesvx(c, a, b, at_home());
    EXPECT(spoiled.status == GPULU_INACCURATE && all_nan(spoiled.bound));
    check_solution(NULL, a, GPULU_NO_TRANS, column(b, 1), column(spoiled.x, 1));
}

static void odd_right_sides(void)
{
    by_inverse_and_estimate(odd_right_sides_in);
}

/* Neither its neighbours nor the chunks change what a member gets. */
static void in_chunks(void)
{
    enum { N = 9, MEMBERS = 4 * PERIOD };
    gpulu_context *c = fresh_context();
    tune_small(c);
    dense a = periodic_batch(N, N, MEMBERS);
    const dense b = periodic_batch(N, 1, MEMBERS);
    assign(column(member(a, MEMBERS - 2), 0), zeros(N, 1, 1));
    const expert_result got = run_gesvx(c, a, b, on_host());
    EXPECT_STATUS(got.status, GPULU_SINGULAR);
    EXPECT_TEXT(gpulu_last_error(), "matrix 386");
    for (int64_t k = PERIOD; k < MEMBERS - 2; k++)
        EXPECT(same_bits(member(got.x, k), member(got.x, k - PERIOD)) &&
               got.bound.values[k] == got.bound.values[k - PERIOD]);
}

/* It pivots and uses full precision, whatever the options say. */
static void options(void)
{
    gpulu_context *c = fresh_context();
    const int64_t n = sized(70, 70, 300);
    dense a = conditioned(n, 100);
    const dense b = random_matrix(n, 1);
    *at(a, 0, 0) = 0;
    tune(c, "fast_from", 32);
    tune(c, "fast_depth", 16);
    const expert_result plain = run_gesvx(c, a, b, at_home());
    MUST(gpulu_set_option(c, GPULU_OPTION_PIVOTING, GPULU_PIVOTING_NONE));
    MUST(gpulu_set_option(c, GPULU_OPTION_FAST_MATH, 1));
    MUST(gpulu_set_option(c, GPULU_OPTION_ASYNC, 1));
    const expert_result got = call_gesvx(c, a, b, at_home());
    EXPECT(got.status == GPULU_OK && same_bits(got.x, plain.x) &&
           same_bits(got.bound, plain.bound));
}

const test gesvx_tests[] = {
    {"sizes", sizes_and_layouts, "sdcz", ON_ALL, REDUCED},
    {"lapack-types", lapack_types, "sdcz", ON_CPU | ON_NATIVE, NORMAL},
    {"mixed-units", mixed_units, "sdcz", ON_BACKENDS, NORMAL},
    {"growth", growth, "sdcz", ON_CPU | ON_NATIVE, NORMAL},
    {"failed-members", failed_members, "sDCz", ON_ALL, REDUCED},
    {"odd-right-sides", odd_right_sides, "SdcZ", ON_BACKENDS, REDUCED},
    {"chunks", in_chunks, "dc", ON_BACKENDS, NORMAL},
    {"options", options, "sz", ON_CPU | ON_NATIVE, NORMAL},
    {0},
};
