/* Division, moduli, norms and the choice of a pivot over the whole range of exponents, against long
 * double, in a caller that traps floating-point exceptions. */
#include <fenv.h>
#include <float.h>

#include "harness.h"

typedef long double complex wide;

#define TRAPPED(call) (trap(true), untrapped(call))

static void trap(bool wanted)
{
    feclearexcept(FE_ALL_EXCEPT);
    if (wanted)
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    else
        fedisableexcept(FE_ALL_EXCEPT);
}

static gpulu_status untrapped(gpulu_status status)
{
    trap(false);
    return status;
}

/* ---- Numbers ---- */

/* The exponents of the smallest subnormal number and of the largest number. */
static int lowest(void)
{
    return is_single() ? FLT_MIN_EXP - FLT_MANT_DIG : DBL_MIN_EXP - DBL_MANT_DIG;
}

static int highest(void)
{
    return (is_single() ? FLT_MAX_EXP : DBL_MAX_EXP) - 1;
}

static double largest(void)
{
    return is_single() ? FLT_MAX : DBL_MAX;
}

/* In [low, high], and within the type's range. Half of the time it is near an end. */
static int exponent_between(int low, int high)
{
    if (LDBL_MAX_EXP < 4 * DBL_MAX_EXP)
        skip_because("long double has too narrow a range to be the reference");
    low = (int)larger(low, lowest());
    high = (int)smaller(high, highest());
    int step = (int)random_below(smaller(high - low + 1, random_below(2) ? 2 : 40));
    if (random_below(2))
        return low + (int)random_below(high - low + 1);
    return random_below(2) ? low + step : high - step;
}

static int any_exponent(void)
{
    return exponent_between(lowest(), highest());
}

/* Some have only three bits, which makes ties. */
static double real_at(int exponent)
{
    double fraction = random_below(3) ? 0.999 * fabs(random_real()) : (double)random_below(4) / 4;
    return ldexp(random_below(2) ? 1 + fraction : -1 - fraction, exponent);
}

/* One part has this exponent; the other has the same, or any lower one. */
static double complex number_at(int exponent)
{
    double big = real_at(exponent);
    double other = real_at(random_below(2) ? exponent : exponent_between(lowest(), exponent));
    return rounded(is_complex() && random_below(2) ? other + big * I : big + other * I);
}

/* Within a few roundoffs of the modulus, or a few steps between subnormal numbers. */
static bool expect_close(wide got, wide wanted, const char *what)
{
    long double within = 8 * epsilon() * cabsl(wanted) + ldexpl(3, lowest());
    return expect(cabsl(got - wanted) <= within, "%s is %La%+Lai, not %La%+Lai", what, creall(got),
                  cimagl(got), creall(wanted), cimagl(wanted));
}

/* ---- Matrices ---- */

/* The numbers under test stand in row and column `at` of an identity of order n. */
typedef struct form {
    int64_t n, at, count, nrhs;
} form;

/* A batch of many, so that pairs of exponents are dense; then each kernel of a larger order. */
static void in_every_form(void (*check)(form, gpulu_context *))
{
    const form forms[] = {{1, 0, sized(150, 3000, 3000), 1}, {1, 0, 1, 1},
                          {7, 3, sized(10, 60, 60), 5},      {20, 15, sized(4, 30, 30), 1},
                          {40, 33, sized(4, 30, 600), 2},    {70, 31, 1, 1},
                          {70, 63, sized(2, 12, 12), 20},    {sized(66, 180, 300), 64, 1, 40}};
    for (size_t f = 0; f < COUNT(forms); f++)
        for (int64_t round = 0; round < (forms[f].count > 1 ? 1 : sized(2, 10, 10)); round++) {
            begin_case("n=%" PRId64 " count=%" PRId64, forms[f].n, forms[f].count);
            check(forms[f], context());
            end_case();
        }
    if (!on(ON_NATIVE))
        return;
    /* The kernels for very tall panels, for large batches, and for many rows from the right. */
    gpulu_context *tuned = fresh_context();
    tune(tuned, "panel_threads", 16);
    tune(tuned, "cluster_blocks", 0);
    tune(tuned, "grid_blocks", 0);
    tune(tuned, "batch_solve_from", 2);
    tune(tuned, "warp_rows", 0);
    begin_case("tuned");
    check((form){40, 3, sized(6, 60, 60), 2}, tuned);
    end_case();
}

static operand *stored(gpulu_context *c, dense m)
{
    return operand_of(c, m, on(ON_AUTO) && random_below(2) ? on_host() : at_home());
}

static double complex *diagonal(dense a, form f, int64_t k)
{
    return at(member(a, k), f.at, f.at);
}

/* Identities with one other number on the diagonal, whose exponent is at least `low`. */
static dense diagonals(form f, int low)
{
    dense a = repeated(identity(f.n), f.count);
    for (int64_t k = 0; k < f.count; k++)
        *diagonal(a, f, k) = number_at(exponent_between(low, highest()));
    return a;
}

static operand *factored(gpulu_context *c, dense a)
{
    operand *lu = stored(c, a);
    MUST(TRAPPED(gpulu_getrf(lu->handle)));
    return lu;
}

static int exponent_of(double complex z)
{
    return ilogb(fmax(fabs(creal(z)), fabs(cimag(z))));
}

/* ---- Pivots and multipliers ---- */

/* |re| + |im|, rounded as LAPACK's is, but with no largest number. */
static long double pivot_size(double complex z)
{
    double sum = creal(rounded(abs1(z)));
    return isfinite(sum) ? sum : 2.0L * creal(rounded(abs1(z / 2)));
}

/* Column f.at has candidates on and below the diagonal, and is the last, so none is updated. */
static void check_pivots(form f, gpulu_context *c)
{
    const int64_t rows = f.n + 3;
    dense a = zeros(rows, f.at + 1, f.count);
    for (int64_t k = 0; k < f.count; k++) {
        int top = any_exponent();
        for (int64_t i = 0; i < rows; i++)
            *at(member(a, k), i, smaller(i, f.at)) =
                i < f.at ? 1 : number_at(random_below(2) ? top : exponent_between(lowest(), top));
    }
    operand *lu = factored(c, a);
    dense factors = operand_read(lu);
    int32_t *pivots = scratch(a.cols * f.count, sizeof *pivots);
    MUST(gpulu_get_pivots(lu->handle, pivots));
    bool right = true;
    for (int64_t k = 0; k < f.count && right; k++) {
        double complex *column = diagonal(a, f, k);
        int64_t best = 0;
        for (int64_t i = 1; i < rows - f.at; i++)
            best = pivot_size(column[i]) > pivot_size(column[best]) ? i : best;
        right = EXPECT_EQUAL(pivots[k * a.cols + f.at], f.at + best + 1);
        for (int64_t i = 1; i < rows - f.at && right; i++)
            right = expect_close(diagonal(factors, f, k)[i],
                                 (wide)column[i == best ? 0 : i] / column[best], "a multiplier");
    }
}

static void pivots_and_multipliers(void)
{
    in_every_form(check_pivots);
}

static void sums_that_overflow(void)
{
    double complex most = (1 + I) * largest();
    dense a = round_all(by_rows(2, 2, (double complex[]){0.6 * most, 1, 0.9 * most, 0}));
    operand *lu = factored(context(), a);
    int32_t pivots[2];
    MUST(gpulu_get_pivots(lu->handle, pivots));
    EXPECT_EQUAL(pivots[0], 2);
    EXPECT_NEAR(*at(operand_read(lu), 1, 0), 2.0 / 3, 4 * epsilon());
}

/* Below the pivot stand the pivot itself, and its multiples by other fourth roots of one and by
 * powers of two. An inexact multiplier would hide that such rows make a matrix singular. */
static void check_exact_multipliers(form f, gpulu_context *c)
{
    const double complex units[] = {1, -1, 0.25, is_complex() ? I : -0.5};
    const dense a = zeros(f.n + (int64_t)COUNT(units), f.at + 1, f.count);
    for (int64_t k = 0; k < f.count; k++) {
        for (int64_t i = 0; i < f.at; i++)
            *at(member(a, k), i, i) = 1;
        /* Rounding a quarter first keeps the multiples exact where they are subnormal. */
        double complex *column = diagonal(a, f, k);
        column[0] = 4 * number_at(exponent_between(lowest(), highest() - 2));
        for (size_t u = 0; u < COUNT(units); u++)
            column[u + 1] = column[0] * units[u];
    }
    const dense factors = operand_read(factored(c, a));
    bool right = true;
    /* Once scaled, the smaller part of a fraction of the pivot can underflow. */
    for (int64_t k = 0; k < f.count && right; k++)
        for (size_t u = 0; u < COUNT(units) && right; u++)
            right = EXPECT_NEAR(diagonal(factors, f, k)[u + 1], units[u],
                                cabs(units[u]) == 1 ? 0 : ldexp(4, lowest()));
}

static void exact_multipliers(void)
{
    in_every_form(check_exact_multipliers);
}

/* ---- Quotients ---- */

static void check_solves(form f, gpulu_context *c)
{
    dense a = diagonals(f, lowest());
    operand *lu = factored(c, a);
    for (gpulu_trans trans = GPULU_NO_TRANS; trans <= GPULU_CONJ_TRANS; trans++) {
        dense b = zeros(f.n, f.nrhs, f.count);
        /* Any dividend whose quotient does not overflow. */
        for (int64_t j = 0; j < f.nrhs * f.count; j++)
            *at(b, f.at, j) = number_at(exponent_between(
                lowest(), exponent_of(*diagonal(a, f, j / f.nrhs)) + highest() - 2));
        operand *x = stored(c, b);
        MUST(TRAPPED(gpulu_getrs(lu->handle, trans, x->handle)));
        dense got = operand_read(x);
        for (int64_t j = 0; j < f.nrhs * f.count; j++) {
            wide divisor = *diagonal(a, f, j / f.nrhs);
            divisor = trans == GPULU_CONJ_TRANS ? conjl(divisor) : divisor;
            if (!expect_close(*at(got, f.at, j), *at(b, f.at, j) / divisor, "a quotient"))
                break;
        }
        EXPECT(all_finite(got));
    }
}

static void solves(void)
{
    in_every_form(check_solves);
}

/* Half of the time it is near zero, where a diagonal entry looks harmless. */
static int exponent_near(int low, int high)
{
    const int near_zero = (int)random_below(57) - 28;
    return random_below(2) && low <= near_zero && near_zero <= high ? near_zero
                                                                    : exponent_between(low, high);
}

/* The triangle [d u; 0 e] stands in rows f.at and f.at + 1 of an identity. The unknown that is
 * found first is multiplied by u. That product and both unknowns are in range, but the quotients of
 * u by d and e need not be. */
static void check_triangles(form f, gpulu_context *c, gpulu_trans trans)
{
    const int reach = highest() - 8;
    const int64_t first = f.at + (trans == GPULU_NO_TRANS);
    const int64_t second = f.at + (trans != GPULU_NO_TRANS);
    const dense a = repeated(identity(f.n + 1), f.count);
    const dense b = zeros(a.rows, f.nrhs, f.count);
    for (int64_t k = 0; k < f.count; k++) {
        const dense t = member(a, k);
        const int u = exponent_between(-reach, reach);
        const int x = exponent_between(-reach - (int)smaller(u, 0), reach - (int)larger(u, 0));
        const int own = exponent_near(-reach - (int)smaller(x, 0), reach - (int)larger(x, 0));
        *at(t, f.at, f.at + 1) = number_at(u);
        *at(t, first, first) = number_at(own);
        *at(t, second, second) = number_at(
            exponent_near(-reach + (int)larger(u + x, 0), reach + (int)smaller(u + x, 0)));
        for (int64_t j = 0; j < f.nrhs; j++) {
            *at(member(b, k), first, j) = number_at(own + x);
            *at(member(b, k), second, j) = number_at(u + x);
        }
    }
    const operand *solution = stored(c, b);
    MUST(TRAPPED(gpulu_getrs(factored(c, a)->handle, trans, solution->handle)));
    const dense got = operand_read(solution);
    bool right = EXPECT(all_finite(got));
    for (int64_t j = 0; j < f.nrhs * f.count && right; j++) {
        const dense t = member(a, j / f.nrhs);
        const wide known = (wide)*at(b, first, j) / *at(t, first, first);
        const wide terms[] = {(wide)*at(b, second, j) / *at(t, second, second),
                              known * *at(t, f.at, f.at + 1) / *at(t, second, second)};
        const wide wanted = terms[0] - terms[1];
        right =
            expect_close(*at(got, first, j), known, "the first unknown") &&
            expect(cabsl(*at(got, second, j) - wanted) <=
                       16 * epsilon() * (cabsl(terms[0]) + cabsl(terms[1])),
                   "the second unknown is %a, not %La", creal(*at(got, second, j)), creall(wanted));
    }
}

static void check_triangles_both_ways(form f, gpulu_context *c)
{
    check_triangles(f, c, GPULU_NO_TRANS);
    check_triangles(f, c, GPULU_TRANS);
}

static void triangular_solves(void)
{
    in_every_form(check_triangles_both_ways);
}

static void small_over_small(void)
{
    operand *a = stored(context(), constant(1, 1, 1e-151));
    operand *b = stored(context(), constant(1, 1, 1e-300));
    MUST(TRAPPED(gpulu_gesv(a->handle, b->handle)));
    expect_close(*at(operand_read(b), 0, 0), 1e-149, "x");
}

static void check_inverses(form f, gpulu_context *c)
{
    dense a = diagonals(f, -highest());
    operand *lu = factored(c, a);
    MUST(TRAPPED(gpulu_getri(lu->handle)));
    dense got = operand_read(lu);
    for (int64_t k = 0; k < f.count; k++)
        if (!expect_close(*diagonal(got, f, k), 1 / (wide)*diagonal(a, f, k), "a reciprocal"))
            break;
    EXPECT(all_finite(got));
}

static void inverses(void)
{
    in_every_form(check_inverses);
}

/* ---- Moduli ---- */

static void check_norms(form f, gpulu_context *c)
{
    dense a = zeros(f.n, 2, f.count);
    for (int64_t k = 0; k < f.count; k++) {
        int top = any_exponent();
        for (int64_t i = 0; i < 3; i++)
            *at(member(a, k), random_below(f.n), random_below(2)) = number_at(top);
    }
    operand *m = stored(c, a);
    double *norms = scratch(f.count, sizeof *norms);
    MUST(TRAPPED(gpulu_norm1(m->handle, norms)));
    for (int64_t k = 0; k < f.count; k++) {
        long double sums[2] = {0};
        for (int64_t i = 0; i < 2 * f.n; i++)
            sums[i / f.n] += cabsl(member(a, k).values[i]);
        long double wanted = fmaxl(sums[0], sums[1]);
        if (wanted > DBL_MAX ? !EXPECT(norms[k] >= DBL_MAX)
                             : !expect_close(norms[k], wanted, "a norm"))
            break;
    }
}

static void norms(void)
{
    in_every_form(check_norms);
}

/* A multiple of the identity has rcond 1, whatever the multiple. */
static void check_measures(form f, gpulu_context *c)
{
    dense a = zeros(f.n, f.n, f.count);
    double *norms = scratch(4 * f.count, sizeof *norms);
    double *rconds = norms + f.count, *logs = rconds + f.count, *phases = logs + f.count;
    for (int64_t k = 0; k < f.count; k++) {
        double complex z = number_at(any_exponent());
        for (int64_t i = 0; i < f.n; i++)
            *at(member(a, k), i, i) = z;
        norms[k] = fmin(cabs(z), DBL_MAX);
    }
    operand *lu = factored(c, a);
    MUST(TRAPPED(gpulu_logdet(lu->handle, logs, phases)));
    MUST(TRAPPED(gpulu_rcond(lu->handle, norms, rconds)));
    const double n = (double)f.n;
    bool right = true;
    for (int64_t k = 0; k < f.count && right; k++) {
        wide z = *diagonal(a, f, k);
        double log_abs = n * (double)logl(cabsl(z));
        right = EXPECT_NEAR(logs[k], log_abs, n * DBL_EPSILON * (4 + fabs(log_abs))) &&
                EXPECT_NEAR(cexp(I * phases[k]), cexpl(I * n * cargl(z)), 16 * n * DBL_EPSILON) &&
                EXPECT_NEAR(rconds[k], cabsl(z) / norms[k], (16 + n) * epsilon());
    }
}

static void logdet_and_rcond(void)
{
    in_every_form(check_measures);
}

static void scaling(void)
{
    for (int64_t round = 0; round < sized(20, 200, 200); round++) {
        begin_case("round %" PRId64, round);
        dense alpha = constant(1, 1, number_at(any_exponent()));
        dense a = zeros(40, 1, 1);
        for (int64_t i = 0; i < a.rows; i++)
            a.values[i] = number_at(exponent_between(
                lowest(), (int)larger(lowest(), highest() - 3 - exponent_of(*alpha.values))));
        operand *m = stored(context(), a);
        const array *factor = array_of(alpha, HOST, 0);
        MUST(TRAPPED(gpulu_scale(m->handle, factor->data)));
        dense got = operand_read(m);
        for (int64_t i = 0; i < a.rows; i++)
            expect_close(got.values[i], (wide)a.values[i] * *alpha.values, "a product");
        end_case();
    }
}

/* A product of two parts overflows, though neither part of the result does. */
static void scaling_at_the_top(void)
{
    const double complex near_root = (7.38e18 + 1.94e19 * I) * (is_single() ? 1 : 0x1p448);
    const double complex pairs[][2] = {{(0.9 + 0.37 * I) * largest(), 1.1875 + 0.5 * I},
                                       {(0.37 + 0.9 * I) * largest(), 0.5 + 1.1875 * I},
                                       {near_root, near_root}};
    for (size_t p = 0; p < 2 * COUNT(pairs); p++) {
        const dense a = round_all(constant(1, 1, pairs[p / 2][0]));
        const dense alpha = round_all(constant(1, 1, pairs[p / 2][1]));
        array *element = array_of(a, home(), 0);
        const int64_t one = 1;
        gpulu_matrix *m = NULL;
        MUST(p % 2 ? gpulu_matrix_wrap(context(), suite.type, 1, 1, 1, element->data, 1, 1, &m)
                   : gpulu_matrix_wrap_variable(context(), suite.type, &one, &one, 1,
                                                &element->data, &one, &m));
        MUST(TRAPPED(gpulu_scale(owned(m), array_of(alpha, HOST, 0)->data)));
        expect_close(*array_read(element).values, (wide)*a.values * *alpha.values, "the product");
    }
}

/* The vendor's factorization and solves are not held to the ends of the range. */
const test range_tests[] = {
    {"pivots", pivots_and_multipliers, "sdcz", ON_OURS, REDUCED},
    {"exact-multipliers", exact_multipliers, "sdcz", ON_OURS, REDUCED},
    {"sums-that-overflow", sums_that_overflow, "cz", ON_OURS, REDUCED},
    {"solves", solves, "sdcz", ON_OURS &ON_ALL, REDUCED},
    {"triangles", triangular_solves, "sdcz", ON_OURS &ON_ALL, REDUCED},
    {"small-over-small", small_over_small, "dz", ON_OURS &ON_ALL, REDUCED},
    {"inverses", inverses, "sdcz", ON_OURS &ON_ALL, REDUCED},
    {"norms", norms, "sdcz", ON_ALL, REDUCED},
    {"logdet-and-rcond", logdet_and_rcond, "sdcz", ON_OURS &ON_ALL, REDUCED},
    {"scale", scaling, "sdcz", ON_ALL, REDUCED},
    {"scale-at-the-top", scaling_at_the_top, "cz", ON_ALL, REDUCED},
    {0},
};
