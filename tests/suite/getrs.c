/* Solves with the factors of one matrix. */
#include "harness.h"
#include "reference.h"

static const gpulu_trans every_trans[] = {GPULU_NO_TRANS, GPULU_TRANS, GPULU_CONJ_TRANS};

static void sizes_and_transposes(void)
{
    static const int64_t sizes[] = {1, 2, 8, 17, 32, 33, 64, 65, 129, 257, 513, 1100};
    static const int64_t widths[] = {1, 3, 16, 75};
    size_t index = 0;
    for (size_t s = 0; s < COUNT(sizes) && sizes[s] <= sized(129, 513, 1100); s++) {
        if (!sampled(s))
            continue;
        dense a = random_matrix(sizes[s], sizes[s]);
        begin_shape(a, varied(s));
        problem p = run_getrf(context(), a, varied(s));
        for (size_t c = 0; c < COUNT(widths) * COUNT(every_trans); c++, index++)
            if (sizes[s] < 500 || dealt(c))
                run_getrs(&p, every_trans[c % 3], widths[c / 3], varied(index));
        if (p.sound)
            expect_matrix(operand_read(p.stored), p.lu, 0, "the factors after getrs");
        end_case();
    }
}

static void every_width(void)
{
    static const int64_t widths[] = {2, 4, 5, 7, 8, 9, 15, 17, 31, 32, 33, 64, 65, 150, 600};
    int64_t n = sized(70, 150, 150);
    problem p = run_getrf(context(), random_matrix(n, n), at_home());
    for (size_t w = 0; w < COUNT(widths) && widths[w] <= sized(33, 600, 600); w++) {
        if (!sampled(w))
            continue;
        run_getrs(&p, GPULU_NO_TRANS, widths[w], varied(w));
        run_getrs(&p, GPULU_CONJ_TRANS, widths[w], varied(w + 1));
    }
}

static void very_many_columns(void)
{
    int64_t n = dealt(0) ? 40 : 3;
    problem p = run_getrf(context(), random_matrix(n, n), at_home());
    run_getrs(&p, every_trans[suite.type % 3], 66000, at_home());
}

/* More blocks of rows than the GPU can hold at once must still hand on in order. */
static void large(void)
{
    problem p = run_getrf(context(), random_matrix(4500, 4500), at_home());
    run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
    run_getrs(&p, GPULU_TRANS, 16, at_home());
}

static void nan_reaches_its_own_column(void)
{
    static const int64_t sizes[] = {5, 100, 100};
    static const int64_t widths[] = {3, 3, 40};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        dense a = random_matrix(sizes[s], sizes[s]);
        dense b = random_matrix(sizes[s], widths[s]);
        *at(b, sizes[s] / 2, 1) = NAN;
        begin_shape(b, at_home());
        problem p = run_getrf(context(), a, at_home());
        const operand *stored = operand_of(context(), b, at_home());
        EXPECT_OK(gpulu_getrs(p.stored->handle, every_trans[s], stored->handle));
        dense x = operand_read(stored);
        EXPECT(all_nan(column(x, 1)));
        check_solution(NULL, a, every_trans[s], column(b, 0), column(x, 0));
        check_solution(NULL, a, every_trans[s], column(b, 2), column(x, 2));
        end_case();
    }
}

static void factors_from_lapack(void)
{
    int64_t n = sized(40, 150, 150);
    dense a = random_matrix(n, n);
    reference r = reference_factor(NULL, a);
    int32_t info = 0;
    problem p = {.context = context(), .a = a, .info = &info, .sound = true};
    p.stored = operand_of(context(), array_read(r.lu), at_home());
    MUST(gpulu_set_pivots(p.stored->handle, r.pivots));
    run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
    run_getrs(&p, GPULU_CONJ_TRANS, 20, on_host());
    run_getri(&p);
}

/* LAPACK takes any pivot from 1 to n, even one above the diagonal or named many times. */
static void any_pivots_in_range(void)
{
    static const int64_t sizes[] = {6, 31, 100, 1100};
    for (size_t s = 0; s < COUNT(sizes) && sizes[s] <= sized(100, 1100, 1100); s++) {
        int64_t n = sizes[s];
        if (n > 100 && !dealt(0))
            continue;
        begin_case("n=%" PRId64, n);
        int32_t *pivots = scratch(n, sizeof *pivots);
        dense permutation = identity(n);
        for (int64_t i = 0; i < n; i++) {
            pivots[i] = (int32_t)(i % 5 == 0 ? n / 2 : random_below(n)) + 1;
            swap_rows(permutation, i, pivots[i] - 1);
        }
        int32_t info = 0;
        problem p = {.context = context(), .info = &info, .sound = true};
        p.a = transposed(permutation, GPULU_TRANS);
        p.stored = operand_of(context(), identity(n), at_home());
        MUST(gpulu_set_pivots(p.stored->handle, pivots));
        run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
        run_getrs(&p, GPULU_TRANS, 1, at_home());
        run_getrs(&p, GPULU_NO_TRANS, 40, at_home());
        run_getrs(&p, GPULU_TRANS, 40, at_home());
        expect_matrix(run_getri(&p), permutation, 0, "the inverse");
        end_case();
    }
}

const test getrs_tests[] = {
    {"sizes", sizes_and_transposes, "sdcz", ON_ALL, REDUCED},
    {"widths", every_width, "sdcz", ON_ALL, REDUCED},
    {"very-many-columns", very_many_columns, "sz", ON_ALL, NORMAL},
    {"large", large, "d", ON_NATIVE, FULL},
    {"nan-in-b", nan_reaches_its_own_column, "sdcz", ON_ALL, NORMAL},
    {"factors-from-lapack", factors_from_lapack, "sdcz", ON_ALL, NORMAL},
    {"any-pivots", any_pivots_in_range, "SdcZ", ON_ALL, REDUCED},
    {0},
};
