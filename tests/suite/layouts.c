/* Matrices in the caller's memory with any steps. */
#include "harness.h"
#include "limit.h"

static layout arranged(arrangement order, size_t index)
{
    return (layout){.where = index % 2 ? place_at(index / 2) : home(),
                    .pad = (int64_t)index % 3,
                    .misaligned = index % 5 == 4,
                    .order = order};
}

static void factor_solve_and_invert(void)
{
    static const int64_t shapes[][3] = {{1, 1, 3},   {5, 5, 40},  {1, 6, 2},
                                        {6, 1, 2},   {9, 20, 1},  {40, 7, 3},
                                        {37, 37, 2}, {70, 70, 1}, {150, 150, 1}};
    size_t index = 0;
    for (size_t s = 0; s < (size_t)sized(8, 9, 9); s++)
        for (arrangement order = ROW_MAJOR; order < ARRANGEMENTS; order++, index++)
            if (sampled(index))
                exercise(context(), random_batch(shapes[s][0], shapes[s][1], shapes[s][2]),
                         arranged(order, s + order));
}

/* Travel that overlaps the factorization, and batches in chunks. */
static void staged_in_parts(void)
{
    gpulu_context *c = fresh_context();
    tune_small(c);
    for (arrangement order = ROW_MAJOR; order < ARRANGEMENTS; order++) {
        if (!sampled(order))
            continue;
        exercise(c, random_matrix(90, 90), (layout){.where = HOST, .order = order});
        exercise(c, periodic_batch(12, 12, 130), arranged(order, order));
    }
}

static void append(dense *results, dense more)
{
    assign((dense){elements(more), 1, 1, results->values + results->rows}, more);
    results->rows += elements(more);
}

/* What the other calls give for a and b in this layout, as one column. */
static dense other_calls(dense a, dense b, layout how)
{
    dense results = zeros(8 * elements(a) + 8 * elements(b), 1, 1);
    results.rows = 0;
    gpulu_context *c = context();
    const operand *m = operand_of(c, zeros(a.rows, a.cols, a.count), how);
    const operand *sides = operand_of(c, b, how);
    const operand *x = operand_of(c, b, how);
    array *numbers[6];
    for (size_t i = 0; i < COUNT(numbers); i++)
        numbers[i] = array_blank(REAL64, a.count, how.where);
    array *copy = array_of(a, home(), 1);
    array *pivots = array_blank(INT32, a.rows * a.count, HOST);
    double real = 0;

    EXPECT_OK(gpulu_upload(m->handle, copy->data, copy->ld));
    EXPECT_OK(gpulu_scale(m->handle, array_of(constant(1, 1, -2), HOST, 0)->data));
    EXPECT_OK(gpulu_set_element(m->handle, 1, 2, a.count - 1, 0.25, 0));
    EXPECT_OK(gpulu_get_element(m->handle, 2, 0, 0, &real, NULL));
    EXPECT_NEAR(real, -2 * creal(*at(a, 2, 0)), 0);
    EXPECT_OK(gpulu_norm1(m->handle, numbers[0]->data));
    EXPECT_OK(gpulu_norm_inf(m->handle, numbers[1]->data));
    EXPECT_OK(gpulu_download(m->handle, copy->data, copy->ld));
    append(&results, array_read(copy));
    EXPECT_OK(gpulu_solve_refined(m->handle, sides->handle, x->handle, NULL, NULL));
    append(&results, operand_read(x));
    EXPECT_OK(gpulu_gesvx(m->handle, sides->handle, x->handle, NULL, NULL, NULL));
    append(&results, operand_read(x));
    EXPECT_OK(gpulu_gesv(m->handle, sides->handle));
    append(&results, operand_read(sides));
    EXPECT_OK(gpulu_get_pivots(m->handle, pivots->data));
    EXPECT_OK(gpulu_set_pivots(m->handle, pivots->data));
    EXPECT_OK(gpulu_logdet(m->handle, numbers[2]->data, numbers[3]->data));
    EXPECT_OK(gpulu_rcond(m->handle, numbers[0]->data, numbers[4]->data));
    EXPECT_OK(gpulu_rcond_inf(m->handle, numbers[1]->data, numbers[5]->data));
    for (size_t i = 0; i < COUNT(numbers); i++)
        append(&results, array_read(numbers[i]));
    EXPECT_OK(gpulu_inverse(m->handle));
    append(&results, array_read(pivots));
    return results;
}

static void agree_with_column_major(void)
{
    for (size_t s = 0; s < 2; s++) {
        dense a = repeated(conditioned(s ? 40 : 6, 10), s ? 1 : 3);
        dense b = random_batch(a.rows, 3, a.count);
        dense wanted = other_calls(a, b, at_home());
        for (arrangement order = ROW_MAJOR; order < ARRANGEMENTS; order++) {
            begin_shape(a, arranged(order, s + order));
            if (sampled(order + s))
                expect_matrix(other_calls(a, b, arranged(order, s + order)), wanted,
                              1e4 * epsilon(), "the results");
            end_case();
        }
    }
}

static void mask(void)
{
    const int32_t active[] = {1, 0, 1};
    for (arrangement order = ROW_MAJOR; order < ARRANGEMENTS; order++) {
        dense a = random_batch(7, 7, 3);
        dense b = random_batch(7, 2, 3);
        const operand *m = operand_of(context(), a, arranged(order, order));
        const operand *x = operand_of(context(), b, arranged(order, order));
        MUST(gpulu_set_active(m->handle, active));
        EXPECT_OK(gpulu_gesv(m->handle, x->handle));
        expect_matrix(member(operand_read(m), 1), member(a, 1), 0, "the inactive member");
        expect_matrix(member(operand_read(x), 1), member(b, 1), 0, "its right-hand sides");
        check_solution(NULL, member(a, 2), GPULU_NO_TRANS, member(b, 2),
                       member(operand_read(x), 2));
    }
}

static void column_major_stays_in_place(void)
{
    enum { N = 100 };
    const array *a = array_of(random_matrix(N + 9, N), home(), 0);
    int64_t peaks[2];
    for (int strided = 0; strided < 2; strided++) {
        gpulu_context *c = fresh_context();
        gpulu_matrix *m = NULL;
        MUST(gpulu_matrix_wrap_strided(c, suite.type, N + 9, N, 1, a->data, 1, a->ld, -5, &m));
        owned(m);
        MUST(strided ? gpulu_matrix_view(m, 9, 0, N, N, &m)
                     : gpulu_matrix_wrap(c, suite.type, N, N, 1, a->data, a->ld, 0, &m));
        EXPECT_OK(gpulu_inverse(owned(m)));
        peaks[strided] = context_peak_memory(c);
        void *data = NULL;
        int64_t ld = 0;
        EXPECT_OK(gpulu_matrix_data(m, 0, &data, &ld));
        EXPECT(data == array_address(a, strided ? 9 : 0, 0, 0) && ld == a->ld);
    }
    EXPECT_EQUAL(peaks[1], peaks[0]);
}

static void small_members_stay_in_place(void)
{
    static const int64_t orders[] = {4, 12, 36};
    for (size_t i = 0; i < COUNT(orders); i++) {
        int64_t peaks[ARRANGEMENTS];
        for (arrangement order = 0; order < ARRANGEMENTS; order++) {
            gpulu_context *c = fresh_context();
            const layout how = {.where = home(), .order = order};
            const operand *a = operand_of(c, random_batch(orders[i], orders[i], 40), how);
            const operand *b = operand_of(c, random_batch(orders[i], 1, 40), how);
            EXPECT_OK(gpulu_gesv(a->handle, b->handle));
            peaks[order] = context_peak_memory(c);
            EXPECT_EQUAL(peaks[order], peaks[0]);
        }
    }
}

static void auto_stays_on_the_gpu(void)
{
    dense a = random_batch(40, 40, 2);
    gpulu_context *c = fresh_context();
    MUST(gpulu_set_option(c, GPULU_OPTION_ALGORITHM, GPULU_ALGORITHM_AUTO));
    exercise(c, a, (layout){.where = DEVICE, .order = ROW_MAJOR});
    EXPECT_TEXT(gpulu_last_path(c), "native");

    const operand *plain = operand_of(c, a, at_home());
    const operand *block = operand_of(c, a, at_home());
    EXPECT_OK(gpulu_getrf(plain->handle));
    EXPECT_OK(gpulu_getri_block(plain->handle, 0, 0, block->handle));
    EXPECT_TEXT(gpulu_last_path(c), "native");
    check_inverse(NULL, member(a, 1), member(operand_read(block), 1));

    const int64_t n = sized(130, 0, 520);
    c = limited_context(n, n);
    MUST(gpulu_set_option(c, GPULU_OPTION_ALGORITHM, GPULU_ALGORITHM_AUTO));
    problem p = run_getrf(c, random_matrix(n, n), on_host());
    run_getri(&p);
    EXPECT_TEXT(gpulu_last_path(c), "native out-of-core");
}

enum { CELLS = 400, CENTRE = 200 };

/* A small matrix with random steps, somewhere in a buffer of CELLS. */
typedef struct placed {
    int64_t start, rows, cols, row_step, col_step;
} placed;

static placed random_placing(int64_t rows, int64_t cols)
{
    return (placed){CENTRE - 12 + random_below(25), rows, cols, random_below(19) - 9,
                    random_below(19) - 9};
}

/* Marks its cells, and returns whether any was marked already. */
static bool mark(bool *taken, placed p)
{
    bool twice = false;
    for (int64_t e = 0; e < p.rows * p.cols; e++) {
        bool *cell = &taken[p.start + e % p.rows * p.row_step + e / p.rows * p.col_step];
        twice |= *cell;
        *cell = true;
    }
    return twice;
}

/* NULL if it is refused, as it must be exactly when its elements overlap. */
static gpulu_matrix *wrap_placed(const array *buffer, placed p)
{
    bool taken[CELLS] = {false};
    gpulu_matrix *m = NULL;
    EXPECT_STATUS(gpulu_matrix_wrap_strided(context(), suite.type, p.rows, p.cols, 1,
                                            array_address(buffer, p.start, 0, 0), p.row_step,
                                            p.col_step, 0, &m),
                  mark(taken, p) ? GPULU_INVALID_ARGUMENT : GPULU_OK);
    if (!m)
        EXPECT_TEXT(gpulu_last_error(), "overlap");
    return owned(m);
}

/* Arguments are checked before state, so a plain matrix shows whether b was accepted. */
static void overlap_is_found_exactly(void)
{
    const array *buffer = array_of(zeros(CELLS, 1, 1), HOST, 0);
    int outcomes[2] = {0, 0};
    for (int round = 0; round < 3000; round++) {
        begin_case("round %d", round);
        const int64_t n = 1 + random_below(4);
        const placed a = random_placing(n, n);
        const placed b = random_placing(n, 1 + random_below(3));
        const gpulu_matrix *left = wrap_placed(buffer, a);
        gpulu_matrix *right = wrap_placed(buffer, b);
        bool taken[CELLS] = {false};
        if (left && right) {
            const bool shared = mark(taken, a) || mark(taken, b);
            EXPECT_STATUS(gpulu_getrs(left, GPULU_NO_TRANS, right),
                          shared ? GPULU_INVALID_ARGUMENT : GPULU_INVALID_STATE);
            outcomes[shared]++;
        }
        end_case();
    }
    EXPECT(outcomes[0] > 100 && outcomes[1] > 100);
}

static void refusals(void)
{
    const array *a = array_of(zeros(16, 1, 1), home(), 0);
    const struct {
        int64_t rows, count;
        void *data;
        int64_t row_step, stride;
        const char *cause;
    } cases[] = {
        {-2, 1, a->data, 2, 0, "rows = -2"},       {2, 1, NULL, 2, 0, "data is NULL"},
        {2, 2, a->data, 2, 0, "overlap"},          {2, 2, a->data, 2, 3, "overlap"},
        {2, 1, a->data, INT64_MIN, 0, "overflow"}, {2, 1, (char *)a->data + 1, 2, 0, "aligned"},
    };
    gpulu_matrix *m = NULL;
    for (size_t k = 0; k < COUNT(cases); k++) {
        EXPECT_STATUS(gpulu_matrix_wrap_strided(context(), suite.type, cases[k].rows, 2,
                                                cases[k].count, cases[k].data, cases[k].row_step, 1,
                                                cases[k].stride, &m),
                      GPULU_INVALID_ARGUMENT);
        EXPECT_TEXT(gpulu_last_error(), cases[k].cause);
    }
    void *data = NULL;
    MUST(gpulu_matrix_wrap_strided(context(), suite.type, 2, 2, 1, a->data, 2, 1, 0, &m));
    EXPECT_STATUS(gpulu_matrix_data(owned(m), 0, &data, NULL), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "not column-major");
    /* Steps that are never taken may be anything. */
    MUST(gpulu_matrix_wrap_strided(context(), suite.type, 1, 1, 1, a->data, INT64_MIN, 0, INT64_MAX,
                                   &m));
    EXPECT_OK(gpulu_matrix_data(owned(m), 0, &data, NULL));
    MUST(gpulu_matrix_wrap_strided(context(), suite.type, 0, 0, 2, NULL, 0, 0, 0, &m));
    EXPECT_OK(gpulu_inverse(owned(m)));
}

const test layout_tests[] = {
    {"factor-solve-invert", factor_solve_and_invert, "sdcz", ON_ALL, REDUCED},
    {"staged-in-parts", staged_in_parts, "sDcz", ON_BACKENDS, REDUCED},
    {"other-calls", agree_with_column_major, "sdcz", ON_ALL, REDUCED},
    {"mask", mask, "Dz", ON_ALL, REDUCED},
    {"in-place", column_major_stays_in_place, "d", ON_BACKENDS, REDUCED},
    {"small-in-place", small_members_stay_in_place, "d", ON_NATIVE, REDUCED},
    {"auto-stays-on-gpu", auto_stays_on_the_gpu, "Dz", ON_NATIVE, REDUCED},
    {"overlap", overlap_is_found_exactly, "sz", ON_CPU, REDUCED},
    {"refusals", refusals, "z", ON_BACKENDS, REDUCED},
    {0},
};
