/* The solver's residuals tell right from wrong at any scale, and its own problem is physics. */
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "error_bound.h"
#include "prelude.h"
#include "residual.h"

/* 2^exponent (I + weight u v'), for u = (1, 1, ...) and v = (1, -1, ...), times i^turns. With an
 * even n the opposite weight gives its inverse. */
static square rank_one_update(int64_t n, int parts, int exponent, double weight, int turns)
{
    const square a = {n, parts, calloc(n * n * parts, sizeof(double)), NULL};
    assert_non_null(a.values);
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            a.values[(i + j * n + 1) * parts - 1] =
                (parts == 2 ? turns : 1) * ldexp((i == j) + (j % 2 ? -weight : weight), exponent);
    return a;
}

static void assert_close(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance * fabs(expected)))
        fail_msg("%.9g is not %.9g", value, expected);
}

static void check_residuals(int64_t n, int parts, int exponent)
{
    const square a = rank_one_update(n, parts, exponent, 0.5, 1);
    const square inverse = rank_one_update(n, parts, -exponent, -0.5, -1);
    const double largest = square_range(&a).largest;
    const double norm = 1 + (double)n / 2; /* of both, apart from the scale */
    const double slip = 0x1p-20;
    double *b = calloc(2 * n * parts + residual_scratch_length(&a), sizeof(double));
    assert_non_null(b);
    double *x = b + n * parts;
    double *scratch = x + n * parts;
    for (int64_t i = 0; i < n; i++)
        x[i * parts] = 1;
    square_multiply(&a, 1, x, 1, b, NULL);

    assert_true(residual_of_solution(&a, largest, b, x, scratch) == 0);
    assert_true(residual_of_inverse(&a, largest, &inverse, scratch) == 0);

    x[0] -= slip;
    assert_close(residual_of_solution(&a, largest, b, x, scratch),
                 1.5 * slip / (norm * (double)n * DBL_EPSILON), 1e-6);
    /* This adds `slip` times a row of A to XA. */
    inverse.values[parts - 1] += ldexp(slip, -exponent);
    const double whole = slip / (norm * (double)n * DBL_EPSILON);
    const double found = residual_of_inverse(&a, largest, &inverse, scratch);
    if (n <= FULL_CHECK_ORDER)
        assert_close(found, whole, 1e-5);
    else
        assert_true(found <= whole && found > whole / (2 * sqrt((double)n)));

    x[n * parts - 1] = inverse.values[n * n * parts - 1] = NAN;
    assert_true(isinf(residual_of_solution(&a, largest, b, x, scratch)));
    assert_true(isinf(residual_of_inverse(&a, largest, &inverse, scratch)));
    free(b);
    free(a.values);
    free(inverse.values);
}

static void residuals_have_their_defined_values(void **state)
{
    (void)state;
    for (int parts = 1; parts <= 2; parts++)
        for (int exponent = -1022; exponent <= 1022; exponent += 511) {
            check_residuals(10, parts, exponent);
            check_residuals(FULL_CHECK_ORDER + 100, parts, exponent);
        }
}

static void check_bound(int parts, int exponent)
{
    enum { N = 10 };
    const square a = rank_one_update(N, parts, exponent, 0.5, 1);
    const square inverse = rank_one_update(N, parts, -exponent, -0.5, -1);
    const double slip = 0x1p-20;
    double x[2 * N] = {0};
    double b[2 * N];
    double scratch[3 * N];
    for (int64_t i = 0; i < N; i++)
        x[i * parts] = 1;
    square_multiply(&a, 1, x, 1, b, NULL);

    /* With no residual, only rounding is left. The rows of |A| sum to 6 and 5 in turn, and those of
     * the inverse to 5 and 6, so the largest entry of |inverse| (|A| 1 + |b|) is 38.5. */
    assert_close(error_bound(&a, &inverse, b, x, scratch), (N + 1) * DBL_EPSILON / 2 * 38.5, 1e-12);
    /* The residual is `slip` times A's first column, (1.5, 0.5, 0.5, ...). */
    x[0] -= slip;
    assert_close(error_bound(&a, &inverse, b, x, scratch), 3.5 * slip, 1e-6);
    x[0] = INFINITY;
    assert_true(isinf(error_bound(&a, &inverse, b, x, scratch)));
    free(a.values);
    free(inverse.values);
}

static void bound_has_its_defined_value(void **state)
{
    (void)state;
    for (int parts = 1; parts <= 2; parts++)
        for (int exponent = -900; exponent <= 900; exponent += 900)
            check_bound(parts, exponent);
}

static void range_finds_the_first_bad_value(void **state)
{
    (void)state;
    const square a = rank_one_update(200, 2, 0, 0.25, 1);
    value_range range = square_range(&a);
    assert_true(range.smallest == 0.25 && range.largest == 1.25 && range.not_finite == -1);
    a.values[70001] = NAN;
    a.values[30001] = INFINITY;
    range = square_range(&a);
    assert_int_equal(range.not_finite, 30001);
    free(a.values);
}

/* A density of 1 on the unit sphere has the potential exp(ik) sin(k) / k there. */
static void sphere_matches_the_exact_potential(void **state)
{
    (void)state;
    enum { N = 2000 };
    static double complex density[N];
    static double complex potential[N];
    sphere *s = sphere_create(N);
    for (int i = 0; i < N; i++)
        density[i] = 1;
    square_multiply(&(square){N, 2, NULL, s}, 1, (double *)density, 1, (double *)potential, NULL);
    const double complex exact = cexp(I * s->wavenumber) * sin(s->wavenumber) / s->wavenumber;
    for (int i = 0; i < N; i++)
        assert_true(cabs(potential[i] - exact) < 0.04 * cabs(exact));
    free(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(residuals_have_their_defined_values),
        cmocka_unit_test(bound_has_its_defined_value),
        cmocka_unit_test(range_finds_the_first_bad_value),
        cmocka_unit_test(sphere_matches_the_exact_potential),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
