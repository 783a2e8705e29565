/* Band matrices, against LAPACK's gbtrf and gbtrs and against the dense calls. */
#include "band.h"

#include "gpu.h"
#include "harness.h"

/* The routes that a band can take. The CPU has the same loops for the first two. */
typedef enum route { BY_THREADS, BY_BLOCKS, BY_WINDOWS, ROUTES } route;

static gpulu_context *context_for(route way)
{
    gpulu_context *c = fresh_context();
    tune(c, "band_thread_from", way == BY_THREADS ? 0 : INT32_MAX);
    if (way == BY_WINDOWS) {
        tune(c, "band_widest", -1);
        tune(c, "band_step", 6);
    }
    return c;
}

static layout any_layout(size_t index)
{
    const layout layouts[] = {
        {.where = home()},
        {.where = home(), .order = INTERLEAVED},
        {.where = home(), .pad = 3, .gap = 5},
        {.where = home(), .order = ROW_MAJOR},
        {.where = HOST, .pad = 1},
        {.where = home(), .order = SECTION},
        {.where = home(), .pad = 2, .misaligned = true},
        {.where = home(), .order = UPSIDE_DOWN},
        {.where = place_at(index), .order = INTERLEAVED, .pad = 1},
    };
    return layouts[(index + 2 * (size_t)suite.type) % COUNT(layouts)];
}

static void begin_band(band a, route way, layout how)
{
    begin_case("%d x %d, kl %d, ku %d, %d members, route %d, %s", (int)a.rows, (int)a.storage.cols,
               (int)a.kl, (int)a.ku, (int)a.storage.count, (int)way, layout_name(how));
}

static band_factors factors_in(const operand *m, band a)
{
    band_factors f = {a, scratch(smaller(a.rows, m->cols) * m->count, sizeof(int32_t)),
                      scratch(m->count, sizeof(int32_t))};
    f.lu.storage = operand_read(m);
    MUST(gpulu_get_pivots(m->handle, f.pivots));
    MUST(gpulu_get_info(m->handle, f.info));
    return f;
}

/* Rounding can break a near tie the other way, after which the factors have nothing in common. So
 * the factors must multiply out to A, and be LAPACK's where the pivots are; most must be. Returns
 * whether they are. */
static bool expect_factors(band a, band_factors got, band_factors wanted, int64_t k)
{
    const int64_t steps = smaller(a.rows, a.storage.cols), width = a.kl + a.ku + 1;
    const dense given = band_member(a, k), ours = member(got.lu.storage, k);
    EXPECT_EQUAL(got.info[k], wanted.info[k]);
    EXPECT(distance1(band_product(got, k), given) <= 30 * epsilon() * (double)width * norm1(given));
    if (memcmp(got.pivots + k * steps, wanted.pivots + k * steps, (size_t)steps * 4) != 0)
        return false;
    /* The corners stay NaN, where LAPACK may clear them. */
    const band theirs = {a.rows, a.kl, a.ku, copy_of(member(wanted.lu.storage, k))};
    for (int64_t j = 0; j < ours.cols; j++)
        for (int64_t i = j - a.kl - a.ku; i <= j + a.kl; i++)
            if (i < 0 || i >= a.rows)
                *band_at(theirs, i, j, 0) = NAN;
    return expect_matrix(ours, theirs.storage, 20 * sqrt(epsilon()) * (double)width, "the factors");
}

static void expect_solution(band a, int64_t k, gpulu_trans trans, dense x, dense b)
{
    const dense op = transposed(band_member(a, k), trans);
    const double scale = epsilon() * (double)(a.kl + a.ku + 1) * norm1(op) * norm1(member(x, k));
    const double residual = distance1(product(op, member(x, k)), member(b, k));
    expect(residual <= 30 * scale, "member %d, trans %d: the residual is %g", (int)k, (int)trans,
           residual / scale);
}

/* A triangular or lopsided random band is too ill-conditioned for its solution to be in range. */
static band solvable_band(int64_t n, int64_t kl, int64_t ku, int64_t count)
{
    const band a = random_band(n, n, kl, ku, count);
    for (int64_t k = 0; k < count && (2 * kl < ku || 2 * ku < kl); k++)
        for (int64_t i = 0; i < n; i++)
            *band_at(a, i, i, k) = rounded(*band_at(a, i, i, k) + 1 + sqrt((double)(kl + ku)));
    return a;
}

static void exercise_band(gpulu_context *c, band a, layout how, layout how_b, int64_t nrhs)
{
    const operand *m = band_operand(c, a, how);
    const band_factors wanted = lapack_band_factors(a);
    int64_t same = 0;
    MUST(gpulu_getrf(m->handle));
    const char *factored_on = gpulu_last_path(c);
    const band_factors got = factors_in(m, a);
    for (int64_t k = 0; k < m->count; k++)
        same += expect_factors(a, got, wanted, k);
    EXPECT(same >= m->count - (is_single() ? 1 + m->count / 16 : 0));
    for (gpulu_trans trans = GPULU_NO_TRANS; trans <= GPULU_CONJ_TRANS && a.rows == m->cols;
         trans++) {
        const dense b = random_batch(a.rows, nrhs, m->count);
        const operand *x = operand_of(c, b, how_b);
        EXPECT_OK(gpulu_getrs(m->handle, trans, x->handle));
        const dense ours = operand_read(x), lapacks = lapack_band_solution(got, trans, b);
        for (int64_t k = 0; k < m->count; k++) {
            expect_solution(a, k, trans, ours, b);
            expect_solution(a, k, trans, lapacks, b);
        }
        if (trans != GPULU_NO_TRANS)
            continue;
        const operand *again = band_operand(c, a, how), *y = operand_of(c, b, how_b);
        EXPECT_OK(gpulu_gesv(again->handle, y->handle));
        const band_factors by_gesv = factors_in(again, a);
        const dense solved = operand_read(y);
        if (strcmp(gpulu_last_path(c), factored_on) ==
            0) { /* the work decides between CPU and GPU */
            EXPECT(same_bits(by_gesv.lu.storage, got.lu.storage));
            EXPECT(memcmp(by_gesv.pivots, got.pivots, (size_t)(a.rows * m->count) * 4) == 0);
        }
        for (int64_t k = 0; k < m->count; k++)
            expect_solution(a, k, trans, solved, b);
    }
}

/* Orders around the tiles and steps, kl or ku of 0 or beyond the order, and rectangles. */
static void shapes(void)
{
    static const int64_t cases[][4] = {
        {1, 1, 0, 0},     {1, 1, 2, 3},   {2, 2, 1, 1},    {9, 9, 0, 0},    {8, 8, 1, 1},
        {77, 77, 1, 1},   {33, 33, 1, 0}, {12, 12, 0, 1},  {67, 67, 2, 2},  {16, 16, 2, 3},
        {19, 19, 3, 1},   {30, 30, 0, 3}, {3, 3, 9, 7},    {6, 6, 1, 20},   {7, 7, 11, 2},
        {41, 41, 10, 7},  {50, 50, 4, 0}, {60, 60, 0, 40}, {70, 70, 24, 9}, {75, 75, 33, 33},
        {90, 90, 57, 30}, {20, 9, 2, 1},  {9, 20, 1, 3},   {31, 14, 6, 5},  {14, 31, 5, 9},
        {3, 25, 8, 2},    {25, 3, 2, 8},  {1, 9, 1, 1},    {9, 1, 3, 3}};
    for (route way = BY_THREADS; way < ROUTES; way++) {
        gpulu_context *c = context_for(way);
        for (size_t s = 0; s < COUNT(cases); s++) {
            const int64_t m = cases[s][0], n = cases[s][1], kl = cases[s][2], ku = cases[s][3];
            const int64_t count = way == BY_THREADS ? 35 : s % 3 ? 2 : s % 2 ? 9 : 1;
            if ((way == BY_THREADS && smaller(larger(kl, ku), larger(m, n) - 1) > 3) ||
                !sampled(s + way))
                continue;
            const band a =
                m == n ? solvable_band(n, kl, ku, count) : random_band(m, n, kl, ku, count);
            begin_band(a, way, any_layout(s + way));
            exercise_band(c, a, any_layout(s + way), any_layout(s / 2), s % 4 ? 1 : 3);
            end_case();
        }
    }
}

/* With the library's own choice of route. */
static void random_shapes(void)
{
    for (int64_t round = 0; round < sized(2, 8, 10); round++) {
        const int64_t n = 1 + random_below(sized(60, 250, 400));
        const int64_t kl = random_below(1 + (n >> random_below(6)));
        const int64_t ku = random_below(1 + (n >> random_below(6)));
        const band a = solvable_band(n, kl, ku, 1 + random_below(3));
        const layout how = any_layout((size_t)random_below(9));
        begin_band(a, ROUTES, how);
        exercise_band(context(), a, how, at_home(), round % 3 ? 1 : sized(2, 20, 450));
        end_case();
    }
}

static void routes(void)
{
    static const struct {
        int64_t n, width, count;
        const char *kernels;
    } cases[] = {{5, 1, 3, "thread_gbsv"},
                 {5, 2, 5000, "thread_gbsv"},
                 {5, 2, 3, "block_gbsv"},
                 {30, 12, 3, "block_gbsv"},
                 {140, 125, 1, "band_window"}};
    for (size_t s = 0; s < COUNT(cases); s++) {
        const band a =
            random_band(cases[s].n, cases[s].n, cases[s].width, cases[s].width, cases[s].count);
        const dense b = random_batch(cases[s].n, 1, cases[s].count);
        const operand *x = operand_of(context(), b, at_home());
        EXPECT_OK(gpulu_gesv(band_operand(context(), a, at_home())->handle, x->handle));
        EXPECT_TEXT(context_kernels(context()), cases[s].kernels);
        expect_solution(a, cases[s].count - 1, GPULU_NO_TRANS, operand_read(x), b);
    }
}

/* Calls `body` with a band of `count` members that suits each route. */
static void on_each_route(int64_t count, void (*body)(gpulu_context *c, band a, layout how))
{
    for (route way = BY_THREADS; way < ROUTES; way++) {
        const band a =
            way == BY_THREADS ? solvable_band(23, 2, 3, count) : solvable_band(37, 7, 5, count);
        const layout how = any_layout((size_t)random_below(9));
        begin_band(a, way, how);
        body(context_for(way), a, how);
        end_case();
    }
}

/* Member 1 has a zero column, 2 a NaN far above the diagonal, and 3 a repeated row. */
static void fail_members(gpulu_context *c, band a, layout how, int64_t nrhs)
{
    const int64_t n = a.rows, row = 9;
    for (int64_t i = 11 - a.ku; i <= 11 + a.kl; i++)
        *band_at(a, i, 11, 1) = 0;
    *band_at(a, n - 1 - a.ku, n - 1, 2) = NAN;
    *band_at(a, row, row - a.kl, 3) = *band_at(a, row + 1, row + 1 + a.ku, 3) = 0;
    for (int64_t j = row + 1 - a.kl; j <= row + a.ku; j++)
        *band_at(a, row + 1, j, 3) = *band_at(a, row, j, 3);
    const dense b = random_batch(n, nrhs, a.storage.count);
    const operand *m = band_operand(c, a, how), *x = operand_of(c, b, at_home());
    EXPECT_STATUS(gpulu_gesv(m->handle, x->handle), GPULU_NOT_FINITE);
    const band_factors got = factors_in(m, a);
    const dense solved = operand_read(x);
    EXPECT(got.info[0] == 0 && got.info[1] == 12 && got.info[2] == GPULU_INFO_NOT_FINITE);
    EXPECT(expect_factors(a, got, lapack_band_factors(a), 1));
    EXPECT(same_bits(member(solved, 1), member(b, 1)));
    EXPECT(same_bits(member(solved, 2), member(b, 2)));
    expect_solution(a, 0, GPULU_NO_TRANS, solved, b);
    expect_solution(a, 4, GPULU_NO_TRANS, solved, b);
    /* gemm and the dense solve need not round alike, so only the kernels promise this. */
    EXPECT(got.info[3] > 0 || tuning_value(c, suite.type, "band_widest") < 0);
}

/* One right-hand side has kernels of its own. */
static void check_failed_members(gpulu_context *c, band a, layout how)
{
    fail_members(c, a, how, 1);
    fail_members(c, a, how, 2);
}

static void failed_members(void)
{
    on_each_route(5, check_failed_members);
}

/* With kl = 0 nothing carries a NaN to the diagonal. */
static void nan_in_triangle(void)
{
    for (route way = BY_THREADS; way < ROUTES; way++) {
        const band a = solvable_band(12, 0, 2, 1);
        *band_at(a, 3, 5, 0) = INFINITY;
        EXPECT_STATUS(gpulu_getrf(band_operand(context_for(way), a, at_home())->handle),
                      GPULU_NOT_FINITE);
    }
}

static void mask_members(gpulu_context *c, band a, layout how, int64_t nrhs)
{
    const int32_t active[] = {1, 0, 1};
    const dense b = random_batch(a.rows, nrhs, 3);
    const operand *m = band_operand(c, a, how), *x = operand_of(c, b, how);
    MUST(gpulu_set_active(m->handle, array_of_integers(active, 3, home())->data));
    EXPECT_OK(gpulu_gesv(m->handle, x->handle));
    const band_factors got = factors_in(m, a);
    EXPECT_EQUAL(got.info[1], GPULU_INFO_NOT_FACTORED);
    expect_matrix(member(got.lu.storage, 1), member(a.storage, 1), 0, "the inactive member");
    EXPECT(same_bits(member(operand_read(x), 1), member(b, 1)));
    expect_solution(a, 2, GPULU_NO_TRANS, operand_read(x), b);
}

static void check_mask(gpulu_context *c, band a, layout how)
{
    mask_members(c, a, how, 1);
    mask_members(c, a, how, 2);
}

static void masks(void)
{
    on_each_route(3, check_mask);
}

static void check_unpivoted(gpulu_context *c, band a, layout how)
{
    for (int64_t i = 0; i < a.rows; i++)
        *band_at(a, i, i, 0) = *band_at(a, i, i, 1) = 16;
    *band_at(a, 5, 4, 0) = 20;
    *band_at(a, 0, 0, 1) = 0;
    const dense b = random_batch(a.rows, 1, 2);
    const operand *m = band_operand(c, a, how), *x = operand_of(c, b, at_home());
    MUST(gpulu_set_option(c, GPULU_OPTION_PIVOTING, GPULU_PIVOTING_NONE));
    EXPECT_STATUS(gpulu_gesv(m->handle, x->handle), GPULU_SINGULAR);
    const band_factors got = factors_in(m, a);
    EXPECT(got.info[0] == 0 && got.info[1] == 1);
    for (int64_t i = 0; i < a.rows; i++)
        EXPECT_EQUAL(got.pivots[i], i + 1);
    expect_solution(a, 0, GPULU_NO_TRANS, operand_read(x), b);
    expect_solution(a, 0, GPULU_NO_TRANS, lapack_band_solution(got, GPULU_NO_TRANS, b), b);
}

static void unpivoted(void)
{
    on_each_route(2, check_unpivoted);
}

typedef struct measures {
    double values[6][2]; /* two norms, two rconds, ln|det| and the phase, of two members */
    double complex det;  /* of the second */
    dense blocks[2];
} measures;

static measures measures_of(gpulu_context *c, gpulu_matrix *m)
{
    measures found;
    double real[2], imag[2];
    int64_t exponent[2];
    const dense two = zeros(1, 1, 1);
    two.values[0] = 2;
    MUST(gpulu_scale(m, array_of(two, HOST, 0)->data));
    MUST(gpulu_norm1(m, found.values[0]));
    MUST(gpulu_norm_inf(m, found.values[1]));
    MUST(gpulu_getrf(m));
    MUST(gpulu_rcond(m, found.values[0], found.values[2]));
    MUST(gpulu_rcond_inf(m, found.values[1], found.values[3]));
    MUST(gpulu_logdet(m, found.values[4], found.values[5]));
    MUST(gpulu_det(m, real, imag, exponent));
    found.det = CMPLX(real[1], imag[1]) * exp2((double)exponent[1]);
    for (int i = 0; i < 2; i++) { /* by columns, and by rows */
        const operand *block = operand_of(c, zeros(i ? 3 : 9, 5, 2), i ? on_host() : at_home());
        MUST(gpulu_getri_block(m, 11, 7, block->handle));
        found.blocks[i] = operand_read(block);
    }
    return found;
}

static void check_measures(gpulu_context *c, band a, layout how)
{
    const dense whole = zeros(a.rows, a.rows, 2);
    for (int64_t k = 0; k < 2; k++)
        assign(member(whole, k), band_member(a, k));
    const measures got = measures_of(c, band_operand(c, a, how)->handle);
    const measures wanted = measures_of(c, operand_of(c, whole, at_home())->handle);
    const double error = 100 * epsilon() / fmin(wanted.values[2][0], wanted.values[2][1]);
    for (int i = 0; i < 12; i++) {
        const double value = wanted.values[i / 2][i % 2];
        EXPECT_NEAR(got.values[i / 2][i % 2], value,
                    i < 4   ? 100 * epsilon() * value
                    : i < 8 ? error * value
                            : error);
    }
    EXPECT_NEAR(got.det, wanted.det, error * cabs(wanted.det));
    for (int i = 0; i < 2; i++)
        expect_matrix(got.blocks[i], wanted.blocks[i], error * norm_max(wanted.blocks[i]),
                      "a block");
}

static void as_dense(void)
{
    on_each_route(2, check_measures);
}

static void check_lapacks_factors(gpulu_context *c, band a, layout how)
{
    const band_factors theirs = lapack_band_factors(a);
    const dense b = random_batch(a.rows, 1, 2);
    const operand *m = band_operand(c, theirs.lu, how), *x = operand_of(c, b, at_home());
    MUST(gpulu_set_pivots(m->handle, array_of_integers(theirs.pivots, 2 * a.rows, home())->data));
    EXPECT_OK(gpulu_getrs(m->handle, GPULU_TRANS, x->handle));
    expect_solution(a, 1, GPULU_TRANS, operand_read(x), b);

    int64_t *wide = scratch(2 * a.rows, sizeof *wide);
    MUST(gpulu_get_pivots_strided(m->handle, wide, 8, 2, 1));
    for (int64_t i = 0; i < 2 * a.rows; i++)
        EXPECT_EQUAL(wide[i], theirs.pivots[i / 2 + i % 2 * a.rows]);
    EXPECT_OK(gpulu_set_pivots_strided(m->handle, wide, 8, 2, 1));
    wide[2] = a.kl + 3;
    EXPECT_STATUS(gpulu_set_pivots_strided(m->handle, wide, 8, 2, 1), GPULU_INVALID_ARGUMENT);

    theirs.pivots[a.rows + 1] = (int32_t)a.kl + 3; /* as a dense factorization may have it */
    const array *beyond = array_of_integers(theirs.pivots, 2 * a.rows, home());
    EXPECT_STATUS(gpulu_set_pivots(m->handle, beyond->data), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "the rows of the band that its step can reach");
    if (!on(ON_GPU))
        return;
    const operand *on_device = band_operand(c, theirs.lu, at_home());
    MUST(gpulu_set_option(c, GPULU_OPTION_ASYNC, 1));
    EXPECT_OK(gpulu_set_pivots(on_device->handle, beyond->data));
    EXPECT_OK(gpulu_getrs(on_device->handle, GPULU_NO_TRANS, x->handle));
    EXPECT_STATUS(gpulu_synchronize(c), GPULU_INVALID_ARGUMENT);
}

static void lapacks_factors(void)
{
    on_each_route(2, check_lapacks_factors);
}

static void plain_arrays(void)
{
    enum { N = 30, KL = 4, KU = 2 };
    const band a = solvable_band(N, KL, KU, 1);
    const dense b = random_matrix(N, 2);
    for (size_t p = 0; p < place_count(); p++) {
        array *ab = array_of(a.storage, place_at(p), 2), *x = array_of(b, place_at(p + 1), 1);
        array *y = array_of(b, place_at(p), 0), *again = array_of(a.storage, place_at(p), 0);
        array *ipiv = array_blank(INT32, N, place_at(p + 2)),
              *info = array_blank(INT32, 1, place_at(p));
        EXPECT_OK(xgbsv(context(), N, KL, KU, 2, ab->data, ab->ld, ipiv->data, x->data, x->ld,
                        info->data));
        const band_factors got = {
            {N, KL, KU, array_read(ab)}, array_integers(ipiv), array_integers(info)};
        EXPECT(expect_factors(a, got, lapack_band_factors(a), 0));
        expect_solution(a, 0, GPULU_NO_TRANS, array_read(x), b);
        EXPECT_OK(xgbtrf(NULL, N, N, KL, KU, again->data, again->ld, ipiv->data, NULL));
        EXPECT_OK(xgbtrs(NULL, GPULU_CONJ_TRANS, N, KL, KU, 2, again->data, again->ld, ipiv->data,
                         y->data, N));
        expect_solution(a, 0, GPULU_CONJ_TRANS, array_read(y), b);
    }
    *band_at(a, 0, 1, 0) = NAN;
    array *ab = array_of(a.storage, home(), 0), *x = array_of(b, home(), 0);
    EXPECT_STATUS(xgbsv(context(), N, KL, KU, 2, ab->data, ab->ld, scratch(N, 4), x->data, N, NULL),
                  GPULU_NOT_FINITE);
    EXPECT(all_nan(array_read(x)));
    EXPECT_OK(xgbtrf(context(), 0, N, KL, KU, NULL, ab->ld, NULL, NULL));
}

static void elements_and_transfers(void)
{
    const band a = random_band(7, 9, 2, 1, 2);
    const operand *m = band_operand(context(), a, any_layout(3));
    int64_t rows = 0, cols = 0;
    double value = 0, imag = 0;
    MUST(gpulu_matrix_shape(m->handle, NULL, &rows, &cols, NULL));
    EXPECT(rows == 7 && cols == 9);
    for (int64_t e = 0; e < rows * cols; e++) {
        MUST(gpulu_get_element(m->handle, e % rows, e / rows, 1, &value, &imag));
        EXPECT_NEAR(CMPLX(value, imag), band_member(a, 1).values[e], 0);
    }
    EXPECT_OK(gpulu_set_element(m->handle, 6, 4, 1, 5, 0));
    EXPECT_OK(gpulu_set_element(m->handle, 0, 2, 1, 0, 0));
    EXPECT_STATUS(gpulu_set_element(m->handle, 0, 2, 1, 5, 0), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "i = 0, j = 2 is outside the band");
    *band_at(a, 6, 4, 1) = 5;
    array *copy = array_of(zeros(6, 9, 2), HOST, 0);
    EXPECT_OK(gpulu_download(m->handle, copy->data, 6));
    expect_matrix(array_read(copy), a.storage, 0, "the storage");
    const dense other = random_band(7, 9, 2, 1, 2).storage;
    EXPECT_OK(gpulu_upload(m->handle, array_of(other, HOST, 0)->data, 6));
    expect_matrix(operand_read(m), other, 0, "the new storage");
}

static void expect_refusal(gpulu_status status, const char *cause)
{
    EXPECT_STATUS(status, GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), cause);
}

static void refusals(void)
{
    gpulu_context *c = context();
    const band a = random_band(6, 6, 1, 2, 1);
    const operand *m = band_operand(c, a, at_home()), *other = band_operand(c, a, at_home());
    const operand *b = operand_of(c, random_matrix(6, 6), at_home());
    void *data = m->part[0]->data;
    int32_t ipiv[6];
    gpulu_matrix *made = NULL;
    const char *by_name = "was made by gpulu_matrix_wrap_band";
    expect_refusal(gpulu_inverse(m->handle), by_name);
    expect_refusal(gpulu_getri(m->handle), by_name);
    expect_refusal(gpulu_matrix_view(m->handle, 0, 0, 2, 2, &made), by_name);
    expect_refusal(gpulu_solve_refined(m->handle, b->handle, b->handle, NULL, NULL), by_name);
    expect_refusal(gpulu_gesvx(m->handle, b->handle, b->handle, NULL, NULL, NULL), by_name);
    expect_refusal(gpulu_gesv(b->handle, m->handle), by_name);
    expect_refusal(gpulu_gesv(m->handle, other->handle), by_name);
    expect_refusal(gpulu_gesv(m->handle, created(c, suite.type, 5, 1, 1)),
                   "b has 5 rows, but a has 6");
    expect_refusal(gpulu_matrix_wrap_band(c, suite.type, 6, 6, -1, 2, 1, data, 1, 5, 0, &made),
                   "kl = -1");
    expect_refusal(gpulu_matrix_wrap_band(c, suite.type, 6, 6, 1, 2, 1, data, 1, 4, 0, &made),
                   "col_step = 4 is less than 2 kl + ku + 1 = 5");
    expect_refusal(
        gpulu_matrix_wrap_band(c, suite.type, 6, 6, INT32_MAX, 2, 1, data, 1, 4, 0, &made),
        "2 kl + ku + 1 =");
    expect_refusal(xgbtrf(c, 6, 6, 1, -2, data, 5, ipiv, NULL), "ku = -2");
    expect_refusal(xgbsv(c, 6, 1, 2, 1, data, 4, ipiv, b->part[0]->data, 6, NULL),
                   "ldab = 4 is less than 2 kl + ku + 1 = 5");
    EXPECT(!made && array_unchanged(m->part[0]) && array_unchanged(b->part[0]));
}

/* A host batch that is far above the limit goes in chunks, and a long band needs no n^2. */
static void little_memory(void)
{
    const int64_t n = sized(200, 2000, 2000), count = sized(70, 200, 3000);
    const band a = {n, 1, 1, repeated(solvable_band(n, 1, 1, 3).storage, count)};
    const dense b = repeated(random_batch(n, 1, 3), count);
    gpulu_context *c = fresh_context();
    const operand *m = band_operand(c, a, on_host()), *x = operand_of(c, b, on_host());
    MUST(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, bytes_of(a.storage) / 3));
    EXPECT_OK(gpulu_gesv(m->handle, x->handle));
    EXPECT(context_peak_memory(c) <= bytes_of(a.storage) / 3);
    expect_solution(a, 0, GPULU_NO_TRANS, operand_read(x), b);
    expect_solution(a, count - 1, GPULU_NO_TRANS, operand_read(x), b);
}

#if GPULU_HAVE_CUDA
static void check_graph(gpulu_context *c, band a, layout how)
{
    cudaStream_t stream = new_stream();
    const dense b = random_batch(a.rows, 2, 3);
    how.where = DEVICE;
    const operand *m = band_operand(c, a, how), *x = operand_of(c, b, at_home());
    MUST(gpulu_set_stream(c, stream));
    MUST(gpulu_set_option(c, GPULU_OPTION_ASYNC, 1));
    MUST(gpulu_gesv(m->handle, x->handle));
    MUST(gpulu_synchronize(c));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_OK(gpulu_gesv(m->handle, x->handle));
    cudaGraphExec_t graph = end_capture(stream);

    const band next = solvable_band(a.rows, a.kl, a.ku, 3);
    *band_at(next, 1, 1, 1) = NAN;
    array_write(m->part[0], next.storage);
    array_write(x->part[0], b);
    CUDA(cudaGraphLaunch(graph, stream));
    CUDA(cudaStreamSynchronize(stream));
    expect_solution(next, 2, GPULU_NO_TRANS, operand_read(x), b);
    EXPECT(same_bits(member(operand_read(x), 1), member(b, 1)));
    MUST(gpulu_set_stream(c, NULL));
}

static void graphs(void)
{
    on_each_route(3, check_graph);
}
#endif

const test band_tests[] = {
    {"shapes", shapes, "sdcz", ON_BACKENDS, REDUCED},
    {"random-shapes", random_shapes, "sdcz", ON_ALL, REDUCED},
    {"routes", routes, "sdcz", ON_NATIVE, REDUCED},
    {"failed-members", failed_members, "sdcz", ON_BACKENDS, REDUCED},
    {"nan-in-triangle", nan_in_triangle, "dc", ON_BACKENDS, REDUCED},
    {"masks", masks, "dc", ON_BACKENDS, REDUCED},
    {"unpivoted", unpivoted, "sdcz", ON_BACKENDS, REDUCED},
    {"as-dense", as_dense, "sdcz", ON_BACKENDS, REDUCED},
    {"lapacks-factors", lapacks_factors, "dc", ON_BACKENDS, REDUCED},
    {"plain-arrays", plain_arrays, "sdcz", ON_ALL, REDUCED},
    {"elements", elements_and_transfers, "dz", ON_OURS, REDUCED},
    {"refusals", refusals, "d", ON_ALL, REDUCED},
    {"little-memory", little_memory, "d", ON_CPU | ON_NATIVE, REDUCED},
#if GPULU_HAVE_CUDA
    {"graphs", graphs, "dc", ON_NATIVE, REDUCED},
#endif
    {0},
};
