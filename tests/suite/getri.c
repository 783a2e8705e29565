/* The inverse of one matrix, and all three operations on matrices that are hard for them. */
#include "harness.h"

static void sizes(void)
{
    static const int64_t orders[] = {1,  2,  3,  8,   9,   16,  17,  31,  32,  33,   63,
                                     64, 65, 97, 128, 129, 255, 257, 512, 513, 1025, 1600};
    for (size_t s = 0; s < COUNT(orders) && orders[s] <= sized(129, 513, 1600); s++) {
        if (orders[s] < 1025 ? !sampled(s) : !dealt(s))
            continue;
        begin_case("n=%" PRId64 " %s", orders[s], layout_name(varied(s + 3)));
        problem p = run_getrf(context(), random_matrix(orders[s], orders[s]), varied(s + 3));
        run_getri(&p);
        end_case();
    }
}

static void exercise_hard(dense a, size_t index)
{
    begin_shape(a, varied(index));
    problem p = run_getrf(context(), a, varied(index));
    run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
    run_getrs(&p, GPULU_TRANS, 3, at_home());
    run_getrs(&p, index % 2 ? GPULU_NO_TRANS : GPULU_CONJ_TRANS, 16, at_home());
    run_getrs(&p, index % 2 ? GPULU_CONJ_TRANS : GPULU_NO_TRANS, 80, at_home());
    run_getri(&p);
    end_case();
}

static void ill_conditioned(void)
{
    const double conditions[] = {1e3, sqrt(0.1 / epsilon()), 0.1 / epsilon()};
    const int64_t orders[] = {30, 100, sized(0, 260, 520)};
    for (size_t c = 0; c < COUNT(conditions) * COUNT(orders); c++) {
        if (c / 3 == 2 && c % 3 != 2)
            continue;
        begin_case("condition %.1e", conditions[c % 3]);
        exercise_hard(conditioned(orders[c / 3], conditions[c % 3]), c);
        end_case();
    }
}

static void graded(void)
{
    double decades = is_single() ? 6 : 40;
    for (size_t c = 0; c < 6; c++) {
        int64_t n = c < 3 ? 24 : 200;
        double rows = c % 3 == 1 ? 0 : decades;
        double columns = c % 3 == 0 ? 0 : decades;
        begin_case("rows 1e+-%g, columns 1e+-%g", rows, columns);
        exercise_hard(grade(random_matrix(n, n), rows, columns), c);
        end_case();
    }
}

/* Near both ends of the range, where a squared modulus or a norm would leave it. */
static void scaled_far(void)
{
    double far = is_single() ? 0x1p90 : 0x1p900;
    for (size_t c = 0; c < 4; c++) {
        int64_t n = c < 2 ? 12 : 100;
        double by = c % 2 ? far : 1 / far;
        begin_case("times %g", by);
        exercise_hard(scaled(random_matrix(n, n), by), c);
        end_case();
    }
}

/* Each diagonal block of U is ill-conditioned, so multiplying by its inverse would show. */
static void ill_conditioned_triangle(void)
{
    enum { N = 200, BLOCK = 32 };
    dense a = identity(N);
    double growth = pow(0.01 / epsilon(), 1.0 / BLOCK) - 1;
    for (int64_t j = 0; j < N; j++)
        for (int64_t i = j - j % BLOCK; i < j; i++)
            *at(a, i, j) = rounded(-growth * (1 + random_real() / 8));
    exercise_hard(a, 0);
    exercise_hard(transposed(a, GPULU_TRANS), 0);
}

const test getri_tests[] = {
    {"sizes", sizes, "sdcz", ON_ALL, REDUCED},
    {"ill-conditioned", ill_conditioned, "sdcz", ON_ALL, NORMAL},
    {"graded", graded, "sdcz", ON_ALL, NORMAL},
    {"scaled-far", scaled_far, "sdcz", ON_ALL &ON_OURS, NORMAL},
    {"ill-conditioned-triangle", ill_conditioned_triangle, "sdcz", ON_ALL, NORMAL},
    {0},
};
