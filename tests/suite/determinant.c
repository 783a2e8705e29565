/* gpulu_det and gpulu_logdet, with each result in each kind of memory. */
#include <float.h>

#include "harness.h"

/* ---- The determinant itself ---- */

typedef struct scaled_value {
    double complex fraction;
    int64_t exponent;
} scaled_value;

/* The three results go to different kinds of memory, which depend on `turn`. */
static scaled_value *determinants(const gpulu_matrix *lu, int64_t count, size_t turn,
                                  gpulu_status wanted)
{
    array *real = array_blank(REAL64, count, place_at(turn));
    array *imag = array_blank(REAL64, count, place_at(turn / 2));
    array *exponent = array_blank(INT64, count, place_at(turn + suite.type));
    EXPECT_STATUS(gpulu_det(lu, real->data, imag->data, exponent->data), wanted);
    const dense parts[] = {array_read(real), array_read(imag), array_read(exponent)};
    scaled_value *found = scratch(count, sizeof *found);
    for (int64_t k = 0; k < count; k++)
        found[k] =
            (scaled_value){__builtin_complex(creal(parts[0].values[k]), creal(parts[1].values[k])),
                           (int64_t)creal(parts[2].values[k])};
    return found;
}

static void expect_exactly(scaled_value got, double complex fraction, int64_t exponent)
{
    EXPECT_NEAR(got.fraction, fraction, 0);
    EXPECT_EQUAL(got.exponent, exponent);
}

/* Compares with the product of the pivots in long double, from which the exponent is taken out at
 * each step. */
static bool expect_product(scaled_value got, dense lu, const int32_t *pivots)
{
    long double complex wanted = 1;
    int64_t exponent = 0;
    for (int64_t j = 0; j < lu.rows; j++) {
        wanted *= pivots[j] == j + 1 ? *at(lu, j, j) : -*at(lu, j, j);
        const int shift = ilogbl(cabsl(wanted));
        wanted *= ldexpl(1, -shift);
        exponent += shift;
    }
    const double larger_part = fmax(fabs(creal(got.fraction)), fabs(cimag(got.fraction)));
    return EXPECT(larger_part >= 0.5 && larger_part < 1) &&
           EXPECT(is_complex() || cimag(got.fraction) == 0) &&
           EXPECT_NEAR(got.fraction * ldexp(1, (int)(got.exponent - exponent)), wanted,
                       4 * (double)lu.rows * DBL_EPSILON);
}

/* The columns are scaled over most of the type's range, so the products are far outside it. */
static void products(void)
{
    static const int64_t shapes[][2] = {{1, 9}, {5, 40}, {33, 3}, {100, 1}, {300, 1}, {2, 700}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        const int64_t n = shapes[s][0];
        if (!sampled(s))
            continue;
        const dense a = grade(random_batch(n, n, shapes[s][1]), 0, is_single() ? 15 : 150);
        begin_shape(a, varied(s));
        const problem p = run_getrf_unchecked(context(), a, operand_of(context(), a, varied(s)));
        const scaled_value *got = determinants(p.stored->handle, a.count, s, GPULU_OK);
        for (int64_t k = 0; p.sound && k < a.count; k++)
            if (!expect_product(got[k], member(p.lu, k), p.pivots + k * n))
                break;
        end_case();
    }
}

static void exact_values(void)
{
    dense a = repeated(identity(3), 4);
    assign(member(a, 0), scaled(identity(3), 2));
    swap_rows(member(a, 1), 0, 1);
    assign(member(a, 2), scaled(identity(3), is_complex() ? 3 * I : -3));
    assign(member(a, 3), scaled(identity(3), is_single() ? 0x1p-149 : 0x1p-1074));
    const problem p = run_getrf_unchecked(context(), a, operand_of(context(), a, at_home()));
    const scaled_value *got = determinants(p.stored->handle, a.count, 0, GPULU_OK);
    expect_exactly(got[0], 0.5, 4);
    expect_exactly(got[1], -0.5, 1);
    expect_exactly(got[2], (is_complex() ? -27 * I : -27) / 32.0, 5);
    expect_exactly(got[3], 0.5, 1 - 3 * (is_single() ? 149 : 1074));
}

static void failed_and_empty_members(void)
{
    dense a = repeated(scaled(identity(10), 2), 3);
    *at(member(a, 1), 4, 4) = 0;
    gpulu_matrix *lu = run_getrf(context(), a, at_home()).stored->handle;
    expect_exactly(determinants(lu, 3, 0, GPULU_OK)[1], 0, 0);

    *at(member(a, 2), 0, 9) = NAN;
    lu = run_getrf(context(), a, at_home()).stored->handle;
    const scaled_value *got = determinants(lu, 3, 1, GPULU_NOT_FINITE);
    expect_exactly(got[0], 0.5, 11);
    EXPECT(isnan(creal(got[2].fraction)) && isnan(cimag(got[2].fraction)) && got[2].exponent == 0);

    lu = created(context(), suite.type, 0, 0, 2);
    MUST(gpulu_getrf(lu));
    expect_exactly(determinants(lu, 2, 1, GPULU_OK)[1], 0.5, 1);
}

static void arguments(void)
{
    double real = UNWRITTEN;
    int64_t exponent = UNWRITTEN;
    gpulu_matrix *m = operand_of(context(), constant(1, 1, -6), at_home())->handle;
    gpulu_matrix *tall = created(context(), suite.type, 3, 2, 1);
    EXPECT_STATUS(gpulu_det(m, &real, NULL, &exponent), GPULU_INVALID_STATE);
    MUST(gpulu_getrf(m));
    EXPECT_STATUS(gpulu_det(m, NULL, NULL, &exponent), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "real");
    EXPECT_STATUS(gpulu_det(m, &real, NULL, NULL), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "exponent");
    EXPECT_STATUS(gpulu_det(tall, &real, NULL, &exponent), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "square");
    EXPECT(real == UNWRITTEN && exponent == UNWRITTEN);
    EXPECT_OK(gpulu_det(m, &real, NULL, &exponent));
    EXPECT(real == -0.75 && exponent == 3);
}

/* ---- Its logarithm and phase ---- */

static double complex logarithm_of_determinant(dense lu, const int32_t *pivots)
{
    double complex sum = 0;
    for (int64_t j = 0; j < lu.rows; j++)
        sum += clog(pivots[j] == j + 1 ? *at(lu, j, j) : -*at(lu, j, j));
    return sum;
}

static void logdet(void)
{
    static const int64_t shapes[][2] = {{1, 9}, {5, 40}, {33, 3}, {100, 1}, {300, 1}, {2, 700}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        int64_t n = shapes[s][0];
        if (!sampled(s))
            continue;
        dense a = periodic_batch(n, n, shapes[s][1]);
        begin_shape(a, varied(s));
        problem p = run_getrf(context(), a, varied(s));
        array *log_abs = array_blank(REAL64, a.count, place_at(s + suite.type));
        array *phase = array_blank(REAL64, a.count, place_at(s / 2));
        EXPECT_OK(gpulu_logdet(p.stored->handle, log_abs->data, phase->data));
        dense moduli = array_read(log_abs);
        dense angles = array_read(phase);
        for (int64_t k = 0; p.sound && k < a.count; k++) {
            double complex wanted = logarithm_of_determinant(member(p.lu, k), p.pivots + k * n);
            double angle = creal(angles.values[k]);
            EXPECT_NEAR(moduli.values[k], creal(wanted), 1e-12 * (double)n);
            EXPECT_NEAR(cexp(I * angle), cexp(I * cimag(wanted)), 1e-12 * (double)n);
            EXPECT(angle > -M_PI && angle <= M_PI);
            EXPECT(is_complex() || angle == 0 || angle == M_PI);
        }
        end_case();
    }
}

/* A determinant of -1 has phase pi, however the signs of its zero imaginary parts fall. */
static void phase_of_minus_one(void)
{
    dense a = repeated(identity(2), 3);
    *at(member(a, 0), 0, 0) = -1;
    *at(member(a, 1), 1, 1) = is_complex() ? __builtin_complex(-1.0, -0.0) : -1;
    swap_rows(member(a, 2), 0, 1);
    double log_abs[3];
    double phase[3];
    MUST(gpulu_logdet(run_getrf(context(), a, at_home()).stored->handle, log_abs, phase));
    for (int k = 0; k < 3; k++) {
        EXPECT_NEAR(log_abs[k], 0, 0);
        EXPECT_NEAR(phase[k], M_PI, 1e-15);
    }
}

static void logdet_without_phase(void)
{
    double log_abs[2] = {0};
    problem p = run_getrf(context(), repeated(scaled(identity(3), -2), 2), at_home());
    EXPECT_OK(gpulu_logdet(p.stored->handle, log_abs, NULL));
    EXPECT_NEAR(log_abs[1], 3 * M_LN2, 1e-14);
}

/* The logarithm of a determinant near one is small, and must keep its own digits. */
static void logdet_near_one(void)
{
    double log_abs[2] = {0};
    dense a = repeated(identity(2), 2);
    *at(member(a, 0), 1, 1) = 1 + 0x1p-40;
    *at(member(a, 1), 1, 1) = 1 - 0x1p-40;
    EXPECT_OK(gpulu_logdet(run_getrf(context(), a, at_home()).stored->handle, log_abs, NULL));
    EXPECT_NEAR(log_abs[0], log1p(0x1p-40), 0x1p-90);
    EXPECT_NEAR(log_abs[1], log1p(-0x1p-40), 0x1p-90);
}

const test determinant_tests[] = {
    {"products", products, "sdcz", ON_ALL, REDUCED},
    {"exact-values", exact_values, "sdcz", ON_BACKENDS, REDUCED},
    {"failed-and-empty", failed_and_empty_members, "sDcz", ON_BACKENDS, REDUCED},
    {"arguments", arguments, "d", ON_BACKENDS, REDUCED},
    {"logdet", logdet, "sdcz", ON_ALL, REDUCED},
    {"phase-of-minus-one", phase_of_minus_one, "sdcz", ON_BACKENDS, NORMAL},
    {"logdet-without-phase", logdet_without_phase, "d", ON_BACKENDS, REDUCED},
    {"logdet-near-one", logdet_near_one, "dz", ON_BACKENDS, REDUCED},
    {0},
};
