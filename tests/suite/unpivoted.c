/* GPULU_PIVOTING_NONE. */
#include "gpu.h"
#include "harness.h"
#include "limit.h"
#include "refined.h"

static gpulu_context *unpivoted(gpulu_context *c)
{
    MUST(gpulu_set_option(c, GPULU_OPTION_PIVOTING, GPULU_PIVOTING_NONE));
    return c;
}

static void expect_no_swaps(const int32_t *pivots, int64_t rank, int64_t count)
{
    for (int64_t i = 0; i < rank * count; i++)
        if (!expect(pivots[i] == i % rank + 1, "pivot %" PRId64 " is %d", i, pivots[i]))
            return;
}

/* Multipliers of 4 would make partial pivoting swap in nearly every column. */
static void check_exact(gpulu_context *c, int64_t rows, int64_t cols, int64_t count, layout how)
{
    begin_case("exact");
    const dense lu = exact_factors(rows, cols, count, 4);
    const dense a = product_of_factors(lu);
    begin_shape(a, how);
    const problem p = run_getrf_unchecked(c, a, operand_of(c, a, how));
    if (p.sound && EXPECT_OK(p.status)) {
        expect_no_swaps(p.pivots, smaller(rows, cols), count);
        expect_matrix(p.lu, lu, 0, "the factors");
    }
    end_case();
    end_case();
}

/* A dominant diagonal makes it stable without swaps; its scaled rows would still cause some. */
static dense stable_without_swaps(int64_t n, int64_t count)
{
    dense a = random_batch(n, n, count);
    for (int64_t j = 0; j < n * count; j++)
        for (int64_t i = 0; i < n; i++)
            *at(a, i, j) = (*at(a, i, j) + (i == j % n ? 2.0 * (double)n : 0)) *
                           (i % 2 ? 16.0 * (double)n : 1);
    return round_all(a);
}

/* The identity with two rows swapped: regular, but pivot `zero` + 1 is zero. What lies around that
 * would overflow if it were used as it is. */
static dense with_zero_pivot(int64_t n, int64_t zero)
{
    dense a = identity(n);
    swap_rows(a, zero, n - 1);
    *at(a, n - 1, zero) = *at(a, zero, n - 1) = is_single() ? 0x1p100 : 0x1p900;
    return a;
}

static void the_option(void)
{
    gpulu_context *c = fresh_context();
    EXPECT_EQUAL(option(c, GPULU_OPTION_PIVOTING), GPULU_PIVOTING_PARTIAL);
    EXPECT_STATUS(gpulu_set_option(unpivoted(c), GPULU_OPTION_PIVOTING, 2), GPULU_INVALID_ARGUMENT);
    EXPECT_STATUS(gpulu_set_option(c, GPULU_OPTION_PIVOTING, -1), GPULU_INVALID_ARGUMENT);
    EXPECT_EQUAL(option(c, GPULU_OPTION_PIVOTING), GPULU_PIVOTING_NONE);
    for (int borrower = 0; borrower < 2; borrower++) {
        MUST(gpulu_context_borrow(&c));
        EXPECT_EQUAL(option(c, GPULU_OPTION_PIVOTING), GPULU_PIVOTING_PARTIAL);
        gpulu_context_destroy(unpivoted(c));
    }
}

static void shapes(void)
{
    static const int64_t list[][3] = {{1, 1, 1},   {7, 7, 9},     {13, 16, 5},  {32, 20, 3},
                                      {33, 33, 1}, {40, 40, 4},   {70, 37, 2},  {37, 70, 1},
                                      {97, 97, 1}, {131, 131, 2}, {20, 300, 3}, {600, 600, 1}};
    gpulu_context *c = unpivoted(fresh_context());
    for (size_t s = 0; s < COUNT(list) && list[s][1] <= sized(100, 300, 600); s++)
        check_exact(c, list[s][0], list[s][1], list[s][2], varied(s));
    tune_small(c); /* look-ahead and overlapped travel */
    check_exact(c, 110, 110, 1, on_host());
    check_exact(c, 75, 110, 1, at_home());
}

static void check_panel(gpulu_context *c, int64_t rows, int64_t cols)
{
    check_exact(c, rows, cols, 1, at_home());
}

static void panel_shapes(void)
{
    for_each_panel_shape(unpivoted(fresh_context()), "", check_panel);
}

static void out_of_core(void)
{
    const int64_t n = streamed_order();
    gpulu_context *c = unpivoted(limited_context(n, n));
    check_exact(c, n, n, 1, on_host());
    EXPECT_TEXT(gpulu_last_path(c), "out-of-core");
}

static void check_one_calls(gpulu_context *c, int64_t n, int64_t count, layout how)
{
    const dense a = stable_without_swaps(n, count);
    const dense b = right_hand_sides(a, GPULU_NO_TRANS, 2);
    const operand *lu = operand_of(c, a, how);
    const operand *x = operand_of(c, b, how);
    const operand *inverse = operand_of(c, a, how);
    int32_t *pivots = scratch(n * count, sizeof *pivots);
    begin_shape(a, how);
    EXPECT_OK(gpulu_gesv(lu->handle, x->handle));
    MUST(gpulu_get_pivots(lu->handle, pivots));
    expect_no_swaps(pivots, n, count);
    EXPECT_OK(gpulu_inverse(inverse->handle));
    for (int64_t k = 0; k < count; k++) {
        check_solution(NULL, member(a, k), GPULU_NO_TRANS, member(b, k),
                       member(operand_read(x), k));
        check_inverse(NULL, member(a, k), member(operand_read(inverse), k));
    }
    end_case();
}

static void gesv_and_inverse(void)
{
    gpulu_context *c = unpivoted(fresh_context());
    check_one_calls(c, 6, 7, at_home());
    check_one_calls(c, 40, 3, on_host());
    check_one_calls(c, sized(70, 200, 500), 1, at_home());
}

/* The option is about factoring. Factors that have swaps keep them. */
static void pivoted_factors_still_solve(void)
{
    gpulu_context *c = fresh_context();
    const problem p = run_getrf(c, random_matrix(70, 70), at_home());
    unpivoted(c);
    run_getrs(&p, GPULU_NO_TRANS, 20, at_home());
    run_getri(&p);
}

static void lapack_style(void)
{
    gpulu_context *c = unpivoted(fresh_context());
    for (int64_t n = 3; n <= 50; n += 47) {
        const dense lu = exact_factors(n, n, 1, 4);
        array *a = array_of(product_of_factors(lu), home(), 1);
        array *b = array_of(random_matrix(n, 1), home(), 0);
        array *pivots = array_blank(INT32, n, home());
        int32_t info = UNWRITTEN;
        EXPECT_OK(xgetrf(c, n, n, a->data, a->ld, pivots->data, &info));
        expect_matrix(array_read(a), lu, 0, "the factors");
        expect_no_swaps(array_integers(pivots), n, 1);
        array_write(a, with_zero_pivot(n, 1));
        EXPECT_STATUS(xgesv(c, n, 1, a->data, a->ld, pivots->data, b->data, b->ld, &info),
                      GPULU_SINGULAR);
        EXPECT_TEXT(gpulu_last_error(), "pivoting is off");
        EXPECT_EQUAL(info, 2);
        EXPECT(array_unchanged(b));
    }
}

/* Whether member 1 alone has NaN for its logdet, phase, rcond and determinant. */
static void expect_measures(const gpulu_matrix *lu, int64_t count, place where, bool undefined)
{
    array *results[] = {array_blank(REAL64, count, where), array_blank(REAL64, count, where),
                        array_blank(REAL64, count, where), array_blank(REAL64, count, where),
                        array_blank(REAL64, count, where)};
    double *norms = scratch(count, sizeof *norms);
    for (int64_t k = 0; k < count; k++)
        norms[k] = 1;
    EXPECT_OK(gpulu_logdet(lu, results[0]->data, results[1]->data));
    EXPECT_OK(gpulu_rcond(lu, norms, results[2]->data));
    EXPECT_OK(gpulu_det(lu, results[3]->data, results[4]->data, scratch(count, sizeof(int64_t))));
    for (size_t r = 0; r < COUNT(results); r++)
        for (int64_t k = 0; k < count; k++)
            expect((isnan(array_value(results[r], k)) != 0) == (undefined && k == 1),
                   "result %zu of member %" PRId64 " is %g", r, k, array_value(results[r], k));
}

static void check_zero_pivot(int64_t n, layout how, place results)
{
    gpulu_context *c = unpivoted(fresh_context());
    const dense a = stable_without_swaps(n, 3);
    begin_shape(a, how);
    assign(member(a, 1), with_zero_pivot(n, n / 2));
    const problem p = run_getrf_unchecked(c, a, operand_of(c, a, how));
    EXPECT_STATUS(p.status, GPULU_SINGULAR);
    EXPECT_TEXT(gpulu_last_error(), "matrix 1 of a is exactly zero, and pivoting is off");
    EXPECT(p.sound && p.info[0] == 0 && p.info[1] == n / 2 + 1 && p.info[2] == 0);

    /* The factors remember how they were made. */
    MUST(gpulu_set_option(c, GPULU_OPTION_PIVOTING, GPULU_PIVOTING_PARTIAL));
    expect_measures(p.stored->handle, 3, results, true);
    EXPECT_STATUS(gpulu_getrs(p.stored->handle, GPULU_NO_TRANS,
                              operand_of(c, random_batch(n, 1, 3), how)->handle),
                  GPULU_SINGULAR);
    EXPECT_TEXT(gpulu_last_error(), "pivoting is off");

    assign(member(a, 1), zeros(n, n, 1));
    MUST(gpulu_upload(p.stored->handle, array_of(a, HOST, 0)->data, n));
    EXPECT_STATUS(gpulu_getrf(p.stored->handle), GPULU_SINGULAR);
    EXPECT_TEXT(gpulu_last_error(), "is singular");
    expect_measures(p.stored->handle, 3, results, false);
    end_case();
}

static void zero_pivots(void)
{
    check_zero_pivot(5, at_home(), HOST);
    check_zero_pivot(40, on_host(), home());
    check_zero_pivot(sized(70, 150, 300), at_home(), home());
}

/* Even where a zero pivot has made the multipliers zero. */
static void not_finite(void)
{
    static const int64_t list[][2] = {{6, 6}, {70, 70}, {70, 40}, {40, 70}};
    gpulu_context *c = unpivoted(fresh_context());
    for (size_t s = 0; s < 4 * COUNT(list); s++) {
        dense a = product_of_factors(exact_factors(list[s / 4][0], list[s / 4][1], 1, 4));
        begin_case("case %zu", s);
        *at(a, 0, 0) = s % 2;
        *(s / 2 % 2 ? at(a, a.rows - 2, 0) : at(a, 0, a.cols - 2)) = s % 3 ? NAN : INFINITY;
        EXPECT_STATUS(gpulu_getrf(operand_of(c, a, at_home())->handle), GPULU_NOT_FINITE);
        end_case();
    }
}

static void unequal_members(void)
{
    enum { MEMBERS = 6 };
    static const int64_t rows[MEMBERS] = {5, 90, 0, 140, 33, 20};
    static const int64_t cols[MEMBERS] = {5, 70, 0, 140, 50, 20};
    static const int64_t ld[MEMBERS] = {5, 90, 1, 140, 33, 20};
    gpulu_context *c = unpivoted(fresh_context());
    dense factors[MEMBERS];
    array *arrays[MEMBERS];
    void *data[MEMBERS];
    int32_t info[MEMBERS];
    double log_abs[MEMBERS];
    gpulu_matrix *m = NULL;
    tune(c, "alone_above", 100);
    for (int k = 0; k < MEMBERS; k++) {
        factors[k] = exact_factors(rows[k], cols[k], 1, 4);
        arrays[k] =
            array_of(k == 5 ? with_zero_pivot(20, 9) : product_of_factors(factors[k]), home(), 0);
        data[k] = arrays[k]->data;
    }
    MUST(gpulu_matrix_wrap_variable(c, suite.type, rows, cols, MEMBERS, data, ld, &m));
    EXPECT_STATUS(gpulu_getrf(owned(m)), GPULU_SINGULAR);
    MUST(gpulu_get_info(m, info));
    for (int k = 0; k < MEMBERS; k++) {
        EXPECT_EQUAL(info[k], k == 5 ? 10 : 0);
        if (k != 5)
            expect_matrix(array_read(arrays[k]), factors[k], 0, "the factors");
    }

    const int64_t orders[] = {140, 20};
    array_write(arrays[3], identity(140));
    array_write(arrays[5], with_zero_pivot(20, 9));
    MUST(gpulu_matrix_wrap_variable(c, suite.type, orders, orders, 2, (void *[]){data[3], data[5]},
                                    orders, &m));
    EXPECT_STATUS(gpulu_getrf(owned(m)), GPULU_SINGULAR);
    EXPECT_OK(gpulu_logdet(m, log_abs, NULL));
    EXPECT(log_abs[0] == 0 && isnan(log_abs[1]));
}

static void masks(void)
{
    static const int32_t active[] = {1, 0, 1};
    gpulu_context *c = unpivoted(fresh_context());
    for (int64_t n = 9; n <= 70; n += 61) {
        const dense wanted = exact_factors(n, n, 3, 4);
        const dense a = product_of_factors(wanted);
        const operand *m = operand_of(c, a, at_home());
        assign(member(wanted, 1), member(a, 1));
        MUST(gpulu_set_active(m->handle, active));
        EXPECT_OK(gpulu_getrf(m->handle));
        expect_matrix(operand_read(m), wanted, 0, "the batch");
    }
}

static void refinement(void)
{
    const int64_t n = sized(50, 150, 300);
    gpulu_context *c = unpivoted(fresh_context());
    dense a = with_zero_pivot(n, 3);
    *at(a, n - 1, 3) = *at(a, 3, n - 1) = 1;
    EXPECT(exercise_refined(c, stable_without_swaps(n, 1), 2, at_home()) >= 0);

    /* Only a fall back that pivots can solve this. */
    const dense b = random_matrix(n, 1);
    const operand *x = operand_of(c, zeros(n, 1, 1), at_home());
    int32_t iterations = 0;
    EXPECT_OK(gpulu_solve_refined(operand_of(c, a, at_home())->handle,
                                  operand_of(c, b, at_home())->handle, x->handle, NULL,
                                  &iterations));
    EXPECT_EQUAL(iterations, -1);
    check_solution(NULL, a, GPULU_NO_TRANS, b, operand_read(x));
}

#if GPULU_HAVE_CUDA

static void graph(void)
{
    enum { N = 40 };
    cudaStream_t stream = new_stream();
    gpulu_context *c = unpivoted(context_on(stream, true));
    const operand *m = operand_of(c, identity(N), at_home());
    array *log_abs = array_blank(REAL64, 1, DEVICE);
    EXPECT_OK(gpulu_getrf(m->handle));
    EXPECT_OK(gpulu_logdet(m->handle, log_abs->data, NULL));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_OK(gpulu_getrf(m->handle));
    EXPECT_OK(gpulu_logdet(m->handle, log_abs->data, NULL));
    cudaGraphExec_t replay = end_capture(stream);
    for (int round = 0; round < 2; round++) {
        CUDA(cudaStreamSynchronize(stream));
        array_write(m->part[0], round == 0 ? with_zero_pivot(N, 7) : identity(N));
        CUDA(cudaGraphLaunch(replay, stream));
        CUDA(cudaStreamSynchronize(stream));
        EXPECT(round == 0 ? isnan(array_value(log_abs, 0)) : array_value(log_abs, 0) == 0);
    }
}

#endif

/* gpulu's own kernels serve it, under the vendor algorithm too. */
static void path_taken(void)
{
    gpulu_context *c = unpivoted(fresh_context());
    check_exact(c, 40, 40, 1, at_home());
    EXPECT_TEXT(gpulu_last_path(c), "native");
}

const test unpivoted_tests[] = {
    {"option", the_option, "d", ON_CPU | ON_NATIVE, REDUCED},
    {"shapes", shapes, "sdcz", ON_ALL, REDUCED},
    {"panel-shapes", panel_shapes, "SdcZ", ON_NATIVE, REDUCED},
    {"out-of-core", out_of_core, "sDcz", ON_BACKENDS, REDUCED},
    {"gesv-and-inverse", gesv_and_inverse, "sDCz", ON_ALL, REDUCED},
    {"pivoted-factors", pivoted_factors_still_solve, "d", ON_BACKENDS, REDUCED},
    {"lapack", lapack_style, "SdcZ", ON_ALL, REDUCED},
    {"zero-pivots", zero_pivots, "SdcZ", ON_ALL, REDUCED},
    {"not-finite", not_finite, "sDCz", ON_BACKENDS, REDUCED},
    {"unequal", unequal_members, "SdcZ", ON_ALL, REDUCED},
    {"masks", masks, "sDCz", ON_ALL, REDUCED},
    {"refinement", refinement, "Dz", ON_ALL, REDUCED},
#if GPULU_HAVE_CUDA
    {"graph", graph, "sDcz", ON_NATIVE, REDUCED},
#endif
    {"path", path_taken, "d", ON_VENDOR | ON_AUTO, REDUCED},
    {0},
};
