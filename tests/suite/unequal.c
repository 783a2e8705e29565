/* Batches whose members differ in shape. */
#include "gpu.h"
#include "harness.h"
#include "limit.h"
#include "reference.h"

/* The members' values, each in an array of its own with guards. */
typedef struct unequal {
    int64_t count;
    dense *values;
    array **arrays;
    int64_t *rows, *cols, *ld;
    void **data;
    gpulu_matrix *handle;
} unequal;

static const layout mixed = {.kind = MIXED, .pad = 1, .misaligned = true};

/* Random members, not yet wrapped. */
static unequal members_of(const int64_t *rows, const int64_t *cols, int64_t count, layout how)
{
    unequal u = {count,
                 scratch(count, sizeof(dense)),
                 (array **)scratch(count, sizeof(array *)),
                 scratch(count, sizeof(int64_t)),
                 scratch(count, sizeof(int64_t)),
                 scratch(count, sizeof(int64_t)),
                 (void **)scratch(count, sizeof(void *)),
                 NULL};
    for (int64_t k = 0; k < count; k++) {
        u.rows[k] = rows[k];
        u.cols[k] = cols[k];
        u.ld[k] = larger(rows[k], 1) + how.pad * (k % 3);
        u.values[k] = random_matrix(rows[k], cols[k]);
        u.arrays[k] = array_strided(u.values[k], own_element(),
                                    how.kind == MIXED ? place_at((size_t)k) : how.where,
                                    (steps){1, u.ld[k], 0}, how.misaligned && k % 3 == 1);
        u.data[k] = elements(u.values[k]) > 0 ? u.arrays[k]->data : NULL;
    }
    return u;
}

static gpulu_status wrap(gpulu_context *c, unequal *u)
{
    return gpulu_matrix_wrap_variable(c, suite.type, u->rows, u->cols, u->count, u->data, u->ld,
                                      &u->handle);
}

static unequal unequal_of(gpulu_context *c, const int64_t *rows, const int64_t *cols, int64_t count,
                          layout how)
{
    unequal u = members_of(rows, cols, count, how);
    MUST(wrap(c, &u));
    owned(u.handle);
    return u;
}

/* From 0 to 5 columns. */
static unequal sides_for(gpulu_context *c, const unequal *a, layout how)
{
    int64_t *cols = scratch(a->count, sizeof *cols);
    for (int64_t k = 0; k < a->count; k++)
        cols[k] = (k + 1) % 6;
    return unequal_of(c, a->rows, cols, a->count, how);
}

static void refill(const unequal *u)
{
    for (int64_t k = 0; k < u->count; k++)
        array_write(u->arrays[k], u->values[k]);
}

static void expect_unchanged(const unequal *u)
{
    for (int64_t k = 0; k < u->count; k++)
        expect(array_unchanged(u->arrays[k]), "member %" PRId64 " has changed", k);
}

static int64_t first_pivot(const unequal *a, int64_t k)
{
    int64_t total = 0;
    for (int64_t before = 0; before < k; before++)
        total += smaller(a->rows[before], a->cols[before]);
    return total;
}

static int32_t *pivots_of(const unequal *a)
{
    array *found = array_blank(INT32, first_pivot(a, a->count), home());
    MUST(gpulu_get_pivots(a->handle, found->data));
    return array_integers(found);
}

static int32_t *info_of(const unequal *a)
{
    int32_t *info = scratch(a->count, sizeof *info);
    MUST(gpulu_get_info(a->handle, info));
    return info;
}

/* Bit k % 32 of `spared` says that member k must be as it was. */
static bool is_done(const unequal *u, int64_t k, uint32_t spared)
{
    if (spared >> k % 32 & 1)
        expect(array_unchanged(u->arrays[k]), "member %" PRId64 " has changed", k);
    return !(spared >> k % 32 & 1) && elements(u->values[k]) > 0;
}

static void expect_factors(const unequal *a, uint32_t spared)
{
    const int32_t *pivots = pivots_of(a);
    const int32_t *info = info_of(a);
    for (int64_t k = 0; k < a->count; k++) {
        begin_case("factors of member %" PRId64, k);
        EXPECT_EQUAL(info[k], spared >> k % 32 & 1 ? GPULU_INFO_NOT_FACTORED : 0);
        if (is_done(a, k, spared))
            check_factors(NULL, a->values[k], array_read(a->arrays[k]), pivots + first_pivot(a, k));
        for (int64_t i = 0; i < smaller(a->rows[k], a->cols[k]) && info[k] != 0; i++)
            EXPECT_EQUAL(pivots[first_pivot(a, k) + i], i + 1);
        end_case();
    }
}

static void expect_solutions(const unequal *a, gpulu_trans trans, const unequal *b, uint32_t spared)
{
    for (int64_t k = 0; k < a->count; k++) {
        begin_case("solution %" PRId64 ", trans %d", k, trans);
        if (is_done(b, k, spared))
            check_solution(NULL, a->values[k], trans, b->values[k], array_read(b->arrays[k]));
        end_case();
    }
}

static void expect_inverses(const unequal *a, uint32_t spared)
{
    for (int64_t k = 0; k < a->count; k++) {
        begin_case("inverse %" PRId64, k);
        if (is_done(a, k, spared))
            check_inverse(NULL, a->values[k], array_read(a->arrays[k]));
        end_case();
    }
}

/* Against the same calls on each member's factors as a single matrix. */
static void expect_measures(const unequal *a, array *norms)
{
    array *log_abs = array_blank(REAL64, a->count, norms->where);
    array *phase = array_blank(REAL64, a->count, HOST);
    array *rcond = array_blank(REAL64, a->count, norms->where);
    array *real = array_blank(REAL64, a->count, HOST);
    array *imag = array_blank(REAL64, a->count, norms->where);
    array *exponent = array_blank(INT64, a->count, norms->where);
    const int32_t *pivots = pivots_of(a);
    EXPECT_OK(gpulu_det(a->handle, real->data, imag->data, exponent->data));
    EXPECT_OK(gpulu_logdet(a->handle, log_abs->data, NULL));
    EXPECT_OK(gpulu_logdet(a->handle, log_abs->data, phase->data));
    EXPECT_OK(gpulu_rcond(a->handle, norms->data, rcond->data));
    for (int64_t k = 0; k < a->count; k++) {
        begin_case("measures of member %" PRId64, k);
        const double norm = array_value(norms, k);
        double wanted[3];
        gpulu_matrix *single = operand_of(context(), array_read(a->arrays[k]), on_host())->handle;
        MUST(gpulu_set_pivots(single, pivots + first_pivot(a, k)));
        MUST(gpulu_logdet(single, &wanted[0], &wanted[1]));
        MUST(gpulu_rcond(single, &norm, &wanted[2]));
        EXPECT_NEAR(norm, a->rows[k] > 0 ? norm1(a->values[k]) : 0, 1e-12 * norm);
        EXPECT_NEAR(array_value(log_abs, k), wanted[0], 1e-9);
        EXPECT_NEAR(cexp(I * array_value(phase, k)), cexp(I * wanted[1]), 1e-9);
        EXPECT_NEAR(array_value(real, k) + I * array_value(imag, k),
                    cexp(wanted[0] - array_value(exponent, k) * M_LN2 + I * wanted[1]), 1e-9);
        /* Two estimates, whose searches start from differently ordered vectors. */
        EXPECT_NEAR(log(array_value(rcond, k) / wanted[2]), 0, log(4));
        end_case();
    }
}

static void exercise_orders(gpulu_context *c, const int64_t *orders, int64_t count, layout how,
                            layout sides)
{
    begin_case("%" PRId64 " members %s", count, layout_name(how));
    const unequal a = unequal_of(c, orders, orders, count, how);
    const unequal b = sides_for(c, &a, sides);
    array *norms = array_blank(REAL64, count, sides.where);
    EXPECT_OK(gpulu_norm1(a.handle, norms->data));
    EXPECT_OK(gpulu_gesv(a.handle, b.handle));
    expect_factors(&a, 0);
    expect_solutions(&a, GPULU_NO_TRANS, &b, 0);
    expect_measures(&a, norms);
    for (gpulu_trans trans = GPULU_TRANS; trans <= GPULU_CONJ_TRANS; trans++) {
        refill(&b);
        EXPECT_OK(gpulu_getrs(a.handle, trans, b.handle));
        expect_solutions(&a, trans, &b, 0);
    }
    EXPECT_OK(gpulu_getri(a.handle));
    expect_inverses(&a, 0);
    refill(&a);
    EXPECT_OK(gpulu_inverse(a.handle));
    expect_inverses(&a, 0);
    end_case();
}

static const int64_t orders[] = {5, 0,  33,  1,  17,  2,   16,  40,  65,  32,   8,
                                 0, 64, 129, 31, 100, 200, 257, 512, 513, 1024, 1100};

static void every_operation(void)
{
    exercise_orders(context(), orders, sized(9, 17, dealt(0) || dealt(1) ? 22 : 20), at_home(),
                    at_home());
}

static void every_memory(void)
{
    const layout cases[][2] = {
        {on_host(), on_host()}, {at_home(), on_host()}, {on_host(), at_home()}, {mixed, mixed}};
    for (size_t i = 0; i < COUNT(cases); i++)
        if (sampled(i))
            exercise_orders(context(), orders, sized(8, 14, 17), cases[i][0], cases[i][1]);
}

/* The large members go alone, and the host's small ones in several pieces. */
static void huge_among_tiny(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "alone_above", 20);
    tune(c, "chunk_bytes", 4096);
    exercise_orders(c, orders, 8, on_host(), on_host());
    exercise_orders(c, orders, 7, at_home(), at_home());
}

/* Many members in each of several classes. The last class is too large for one kernel. */
static void classes(void)
{
    static const int64_t largest[] = {4, 12, 40, 170};
    const int64_t count = sized(24, 200, 200);
    int64_t *n = scratch(count, sizeof *n);
    int64_t *cols = scratch(count, sizeof *cols);
    for (int64_t k = 0; k < count; k++) {
        n[k] = largest[k % 4] - k / 4 % 5;
        cols[k] = largest[k % 4] - k / 4 % 3;
    }
    gpulu_context *c = fresh_context();
    if (dealt(0))
        tune(c, "chunk_bytes", 1 << 20);
    exercise_orders(c, n, count, dealt(1) ? on_host() : at_home(), at_home());
    const unequal rectangles = unequal_of(c, n, cols, count, at_home());
    EXPECT_OK(gpulu_getrf(rectangles.handle));
    expect_factors(&rectangles, 0);
}

/* A padded copy does not fit, so each member is factored where it lies. */
static void no_room_for_padding(void)
{
    static const int64_t n[] = {200, 199, 198, 197, 196, 195};
    gpulu_context *c = fresh_context();
    const unequal a = unequal_of(c, n, n, COUNT(n), at_home());
    const unequal first = unequal_of(c, n, n, 1, at_home());
    EXPECT_OK(gpulu_getrf(first.handle));
    MUST(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, context_peak_memory(c) + 65536));
    EXPECT_OK(gpulu_getrf(a.handle));
    expect_factors(&a, 0);
}

static void singular_after_a_sound_call(void)
{
    static const int64_t n[] = {6, 170, 169, 20, 9};
    const unequal a = unequal_of(context(), n, n, COUNT(n), at_home());
    const unequal b = sides_for(context(), &a, at_home());
    EXPECT_OK(gpulu_gesv(a.handle, b.handle));
    assign(column(a.values[1], 18), zeros(170, 1, 1));
    refill(&a);
    refill(&b);
    EXPECT_STATUS(gpulu_gesv(a.handle, b.handle), GPULU_SINGULAR);
    expect_solutions(&a, GPULU_NO_TRANS, &b, 0x2);
}

static void out_of_core(void)
{
    const int64_t n[] = {3, streamed_order(), 0, 9};
    gpulu_context *c = limited_context(n[1], n[1]);
    tune(c, "alone_above", 20);
    const unequal a = unequal_of(c, n, n, 4, on_host());
    const unequal b = sides_for(c, &a, on_host());
    const int64_t limit = option(c, GPULU_OPTION_MEMORY_LIMIT);
    MUST(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, limit / 8));
    EXPECT_STATUS(gpulu_inverse(a.handle), GPULU_OUT_OF_MEMORY);
    expect_unchanged(&a);
    MUST(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, limit + 4096));
    EXPECT_OK(gpulu_gesv(a.handle, b.handle));
    expect_factors(&a, 0);
    expect_solutions(&a, GPULU_NO_TRANS, &b, 0);
    EXPECT_OK(gpulu_getri(a.handle));
    expect_inverses(&a, 0);
}

/* Heavy rows set the two norms, and the two condition numbers, far apart. */
static void infinity_norm(void)
{
    enum { MEMBERS = 8 };
    double norms[MEMBERS], rconds[MEMBERS];
    const unequal a = unequal_of(context(), orders, orders, MEMBERS, at_home());
    for (int64_t k = 0; k < MEMBERS; k++)
        assign(a.values[k], heavy_row(orders[k]));
    refill(&a);
    EXPECT_OK(gpulu_norm_inf(a.handle, norms));
    EXPECT_OK(gpulu_getrf(a.handle));
    EXPECT_OK(gpulu_rcond_inf(a.handle, norms, rconds));
    for (int64_t k = 0; k < MEMBERS; k++) {
        const double n = (double)orders[k];
        EXPECT_NEAR(norms[k], n, 0);
        const double ratio = rconds[k] * fmax(n * n, 1);
        expect(ratio > 0.99 && ratio < 2, "the estimate at order %g is %g times rcond", n, ratio);
    }
}

/* The members of A have one order, but only their table says so. */
static void strided_right_sides(void)
{
    const int64_t n[] = {9, 9, 9};
    const unequal a = unequal_of(context(), n, n, 3, at_home());
    EXPECT_OK(gpulu_getrf(a.handle));
    for (arrangement order = ROW_MAJOR; order < ARRANGEMENTS; order++) {
        dense b = random_batch(9, 4, 3);
        const operand *x = operand_of(context(), b, (layout){.where = home(), .order = order});
        EXPECT_OK(gpulu_getrs(a.handle, GPULU_NO_TRANS, x->handle));
        dense solved = operand_read(x);
        for (int64_t k = 0; k < 3; k++)
            check_solution(NULL, a.values[k], GPULU_NO_TRANS, member(b, k), member(solved, k));
    }
    gpulu_matrix *part = NULL;
    EXPECT_STATUS(gpulu_matrix_view(a.handle, 0, 0, 1, 1, &part), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "one shape");
    part = created(context(), suite.type, 1, 1, 3);
    EXPECT_STATUS(gpulu_getri_block(a.handle, 0, 0, part), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "one shape");
}

/* On unimodular members the factors and pivots are exactly the textbook's. */
static void rectangles_and_ties(void)
{
    static const int64_t rows[] = {1, 7, 0, 9, 20, 50, 16, 33, 150, 3, 48, 520, 12, 300};
    static const int64_t cols[] = {7, 1, 6, 0, 50, 20, 40, 33, 35, 70, 48, 11, 600, 170};
    const unequal a = unequal_of(context(), rows, cols, sized(12, 14, 14), at_home());
    EXPECT_OK(gpulu_getrf(a.handle));
    expect_factors(&a, 0);
    for (int64_t k = 0; k < a.count; k++)
        if (elements(a.values[k]) > 0)
            assign(a.values[k], unimodular(rows[k], cols[k], 1));
    refill(&a);
    const gpulu_status status = gpulu_getrf(a.handle);
    EXPECT(status == GPULU_OK || status == GPULU_SINGULAR);
    const int32_t *pivots = pivots_of(&a);
    const int32_t *info = info_of(&a);
    for (int64_t k = 0; k < a.count; k++) {
        begin_case("member %" PRId64, k);
        const size_t length = (size_t)smaller(rows[k], cols[k]);
        int32_t *wanted = scratch((int64_t)length, sizeof *wanted);
        EXPECT_EQUAL(info[k], textbook_getrf(a.values[k], wanted));
        EXPECT(memcmp(pivots + first_pivot(&a, k), wanted, length * sizeof *wanted) == 0);
        expect_matrix(array_read(a.arrays[k]), a.values[k], 0, "the factors");
        end_case();
    }
}

static void equal_members_and_tiny_pivots(void)
{
    static const int64_t n[] = {21, 40, 21, 3, 21};
    const unequal a = unequal_of(context(), n, n, 5, (layout){.where = home(), .pad = 1});
    assign(a.values[4], a.values[0]);
    assign(a.values[2], a.values[0]);
    /* Subnormal, with a reciprocal that overflows. */
    const double tiny = is_single() ? 0x1p-140 : 0x1p-1060;
    assign(a.values[3],
           scaled(by_rows(3, 3, (const double complex[]){1, 1, 0, 2, 0, 0, 0, 1, 4}), tiny));
    refill(&a);
    EXPECT_OK(gpulu_getrf(a.handle));
    EXPECT(same_bits(array_read(a.arrays[0]), array_read(a.arrays[2])));
    EXPECT(same_bits(array_read(a.arrays[0]), array_read(a.arrays[4])));
    const double complex wanted[] = {2 * tiny, 0, 0, 0.5, tiny, 0, 0, 1, 4 * tiny};
    expect_matrix(array_read(a.arrays[3]), by_rows(3, 3, wanted), 0, "the tiny factors");
}

static void failed_members(void)
{
    static const int64_t n[] = {6, 35, 0, 20, 9};
    const unequal a = unequal_of(context(), n, n, 5, dealt(0) ? on_host() : at_home());
    const unequal b = sides_for(context(), &a, at_home());
    double norm[5], log_abs[5], rcond[5];
    assign(column(a.values[1], 18), zeros(35, 1, 1));
    refill(&a);
    EXPECT_STATUS(gpulu_getrf(a.handle), GPULU_SINGULAR);
    EXPECT_TEXT(gpulu_last_error(), "matrix 1 of a");
    *at(a.values[3], 2, 19) = NAN;
    refill(&a);
    EXPECT_OK(gpulu_norm1(a.handle, norm));
    EXPECT_STATUS(gpulu_gesv(a.handle, b.handle), GPULU_NOT_FINITE);
    expect_solutions(&a, GPULU_NO_TRANS, &b, 0xa);
    const int32_t wanted[] = {0, 19, 0, GPULU_INFO_NOT_FINITE, 0};
    EXPECT(memcmp(info_of(&a), wanted, sizeof wanted) == 0);

    /* The same is found from the factors alone, once the pivots are in range. */
    int32_t *pivots = pivots_of(&a);
    pivots[5] = 7;
    EXPECT_STATUS(gpulu_set_pivots(a.handle, pivots), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "member 0");
    pivots[5] = 6;
    MUST(gpulu_set_element(a.handle, 0, 0, 3, INFINITY, 0));
    EXPECT_OK(gpulu_set_pivots(a.handle, pivots));
    EXPECT(memcmp(info_of(&a), wanted, sizeof wanted) == 0);
    EXPECT_STATUS(gpulu_logdet(a.handle, log_abs, NULL), GPULU_NOT_FINITE);
    EXPECT_STATUS(gpulu_rcond(a.handle, norm, rcond), GPULU_NOT_FINITE);
    EXPECT(log_abs[1] == -HUGE_VAL && rcond[1] == 0 && log_abs[2] == 0 && rcond[2] == 1);
    EXPECT(isnan(norm[3]) && isnan(log_abs[3]) && isnan(rcond[3]));
    for (int64_t k = 0; k < a.count; k++)
        array_read(a.arrays[k]);
    EXPECT_STATUS(gpulu_getri(a.handle), GPULU_NOT_FINITE);
    expect_inverses(&a, 0xa);
}

static void write_mask(array *mask, uint32_t inactive)
{
    dense values = zeros(mask->rows, 1, 1);
    for (int64_t k = 0; k < mask->rows; k++)
        *at(values, k, 0) = !(inactive >> k & 1);
    array_write(mask, values);
}

static void masks(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "alone_above", 20);
    for (size_t i = 0; i < 3; i++) {
        const unequal a = unequal_of(c, orders, orders, 8, i == 0 ? at_home() : on_host());
        const unequal b = sides_for(c, &a, i == 0 ? at_home() : on_host());
        array *mask = array_blank(INT32, 8, i == 2 ? HOST : home());
        MUST(gpulu_set_active(a.handle, mask->data));
        write_mask(mask, 0x16);
        EXPECT_OK(gpulu_gesv(a.handle, b.handle));
        expect_factors(&a, 0x16);
        expect_solutions(&a, GPULU_NO_TRANS, &b, 0x16);
        write_mask(mask, 0xef);
        EXPECT_STATUS(gpulu_getrs(a.handle, GPULU_NO_TRANS, b.handle), GPULU_INVALID_STATE);
        expect_unchanged(&b);
        write_mask(mask, 0xe9);
        EXPECT_OK(gpulu_getrf(a.handle));
        expect_factors(&a, 0);
    }
}

/* Either operand may be an ordinary batch, if the rows match. */
static void equal_partners(void)
{
    static const int64_t n[] = {18, 18, 18};
    const unequal a = unequal_of(context(), n, n, 3, at_home());
    const dense sides = random_batch(18, 2, 3);
    const operand *b = operand_of(context(), sides, varied(1));
    EXPECT_OK(gpulu_gesv(a.handle, b->handle));
    const dense equal = random_batch(18, 18, 3);
    const unequal x = sides_for(context(), &a, at_home());
    EXPECT_OK(gpulu_gesv(operand_of(context(), equal, varied(2))->handle, x.handle));
    for (int64_t k = 0; k < 3; k++) {
        check_solution(NULL, a.values[k], GPULU_NO_TRANS, member(sides, k),
                       member(operand_read(b), k));
        check_solution(NULL, member(equal, k), GPULU_NO_TRANS, x.values[k],
                       array_read(x.arrays[k]));
    }
}

static void shapes_and_elements(void)
{
    static const int64_t rows[] = {2, 0, 30};
    static const int64_t cols[] = {3, 4, 5};
    gpulu_context *c = fresh_context();
    tune(c, "alone_above", 20);
    unequal a = members_of(rows, cols, 3, at_home());
    const size_t bytes = sizeof rows;
    int64_t *placed = memory_new(home(), bytes);
    memory_copy(home(), placed, rows, bytes);
    MUST(gpulu_matrix_wrap_variable(c, suite.type, placed, a.cols, 3, a.data, a.ld, &a.handle));
    owned(a.handle);
    memset(a.cols, 0, bytes);
    int64_t m = 0, n = 0, count = 0;
    void *data = NULL;
    double value = 0;
    EXPECT_OK(gpulu_matrix_shape(a.handle, NULL, &m, &n, &count));
    EXPECT(m == -1 && n == -1 && count == 3);
    EXPECT_OK(gpulu_matrix_member_shape(a.handle, 1, &m, &n));
    EXPECT(m == 0 && n == 4);
    EXPECT_OK(gpulu_matrix_member_shape(created(c, suite.type, 6, 7, 2), 1, &m, &n));
    EXPECT(m == 6 && n == 7);
    EXPECT_STATUS(gpulu_matrix_member_shape(a.handle, 3, &m, NULL), GPULU_INVALID_ARGUMENT);
    EXPECT_OK(gpulu_matrix_data(a.handle, 2, &data, &m));
    EXPECT(data == a.data[2] && m == 30);
    EXPECT_STATUS(gpulu_set_element(a.handle, 2, 0, 0, 1, 0), GPULU_INVALID_ARGUMENT);

    /* The factor lies in the member that is scaled first. */
    EXPECT_OK(gpulu_set_element(a.handle, 0, 0, 2, 4, 0));
    EXPECT_OK(gpulu_scale(a.handle, data));
    EXPECT_OK(gpulu_get_element(a.handle, 0, 0, 2, &value, NULL));
    EXPECT(value == 16);
    expect_matrix(array_read(a.arrays[0]), scaled(a.values[0], 4), 0, "the scaled member");

    gpulu_matrix *none = NULL;
    MUST(gpulu_matrix_wrap_variable(c, suite.type, NULL, NULL, 0, NULL, NULL, &none));
    EXPECT_OK(gpulu_inverse(owned(none)));
    const unequal empty = unequal_of(c, rows + 1, rows + 1, 1, at_home());
    EXPECT_OK(gpulu_getrf(empty.handle));
    EXPECT_EQUAL(info_of(&empty)[0], 0);
}

static void expect_refusal(gpulu_status status, const char *text)
{
    EXPECT_STATUS(status, GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), text);
}

static void refusals(void)
{
    static const int64_t n[] = {4, 6, 5};
    gpulu_context *c = context();
    unequal a = members_of(n, n, 3, at_home());
    void *const kept = a.data[2];
    a.rows[1] = -6;
    expect_refusal(wrap(c, &a), "member 1: rows = -6 is negative");
    a.rows[1] = 7;
    expect_refusal(wrap(c, &a), "member 1: ld = 6 is less than rows = 7");
    a.rows[1] = 6;
    a.data[2] = NULL;
    expect_refusal(wrap(c, &a), "member 2: data is NULL");
    a.data[2] = (char *)kept + 1;
    expect_refusal(wrap(c, &a), "member 2: data");
    a.data[2] = array_address(a.arrays[1], 1, 1, 0);
    expect_refusal(wrap(c, &a), "member 2 overlaps member 1");
    a.data[2] = kept;
    expect_refusal(gpulu_matrix_wrap_variable(c, suite.type, n, n, 3, a.data, NULL, &a.handle),
                   "ld is NULL");
    EXPECT(!a.handle);
    MUST(wrap(c, &a));
    gpulu_matrix *m = owned(a.handle);

    double buffer[256] = {0};
    expect_refusal(gpulu_upload(m, buffer, 6), "one shape");
    expect_refusal(gpulu_download_strided(m, buffer, 1, 6, 36), "one shape");
    expect_refusal(gpulu_upload_split(m, buffer, NULL, 6), "one shape");
    expect_refusal(gpulu_get_pivots_strided(m, buffer, 4, 1, 6), "one shape");
    expect_refusal(gpulu_set_pivots_strided(m, buffer, 4, 1, 6), "one shape");
    expect_refusal(gpulu_solve_refined(m, m, m, NULL, NULL), "one shape");
    expect_refusal(gpulu_gesvx(m, m, m, NULL, NULL, NULL), "one shape");
    expect_refusal(gpulu_gesv(m, created(c, suite.type, 4, 1, 3)), "member 1 of b has 4 rows");
    expect_refusal(gpulu_gesv(m, m), "overlaps");
    expect_refusal(gpulu_inverse(sides_for(c, &a, at_home()).handle), "member 0 of a is 4 x 1");
    expect_unchanged(&a);
    EXPECT_OK(gpulu_getrf(m));
    expect_factors(&a, 0);
}

/* Whichever allocation fails, no member has been written. */
static void allocation_failures(void)
{
    gpulu_status status = GPULU_OUT_OF_MEMORY;
    for (int64_t nth = 1; status != GPULU_OK && EXPECT(nth < 100); nth++) {
        begin_case("allocation %" PRId64, nth);
        gpulu_context *c = fresh_context();
        tune(c, "alone_above", 20);
        unequal a = members_of(orders, orders, 5, on_host());
        const unequal b = sides_for(c, &a, on_host());
        const int64_t before = allocation_count();
        allocation_fail_at(nth);
        status = wrap(c, &a);
        if (status == GPULU_OK)
            status = gpulu_gesv(owned(a.handle), b.handle);
        allocation_fail_at(0);
        EXPECT(status == GPULU_OK || status == GPULU_OUT_OF_MEMORY);
        expect_solutions(&a, GPULU_NO_TRANS, &b, status == GPULU_OK ? 0 : ~0U);
        if (status != GPULU_OK)
            expect_unchanged(&a);
        status = allocation_count() - before >= nth ? GPULU_OUT_OF_MEMORY : GPULU_OK;
        end_case();
    }
}

typedef struct watcher {
    double last, stop_at;
} watcher;

static int watch(double fraction, void *user)
{
    watcher *w = user;
    EXPECT(w->last < 0 ? fraction == 0 : fraction > w->last && fraction <= 1);
    w->last = fraction;
    return fraction >= w->stop_at;
}

static void progress_is_that_of_the_whole(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "alone_above", 20);
    const unequal a = unequal_of(c, orders, orders, 8, at_home());
    watcher w = {-1, 2};
    MUST(gpulu_set_progress(c, watch, &w));
    EXPECT_OK(gpulu_getrf(a.handle));
    EXPECT(w.last == 1);
    w = (watcher){-1, 0.1};
    EXPECT_STATUS(gpulu_getrf(a.handle), GPULU_CANCELLED);
}

#if GPULU_HAVE_CUDA

static void graph(void)
{
    cudaStream_t stream = new_stream();
    gpulu_context *c = context_on(stream, true);
    tune(c, "alone_above", 35);
    const unequal a = unequal_of(c, orders, orders, 8, at_home());
    const unequal b = sides_for(c, &a, at_home());
    array *mask = array_blank(INT32, 8, DEVICE);
    array *norms = array_blank(REAL64, 8, DEVICE);
    array *log_abs = array_blank(REAL64, 8, DEVICE);
    cudaGraphExec_t replay = NULL;
    MUST(gpulu_set_active(a.handle, mask->data));
    for (int capturing = 0; capturing < 2; capturing++) {
        if (capturing)
            CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        EXPECT_OK(gpulu_norm1(a.handle, norms->data));
        EXPECT_OK(gpulu_gesv(a.handle, b.handle));
        EXPECT_OK(gpulu_logdet(a.handle, log_abs->data, NULL));
        EXPECT_OK(gpulu_getri(a.handle));
        replay = capturing ? end_capture(stream) : NULL;
        CUDA(cudaStreamSynchronize(stream));
    }
    static const uint32_t inactive[] = {0x81, 0x0c};
    for (size_t round = 0; round < COUNT(inactive); round++) {
        refill(&a);
        refill(&b);
        write_mask(mask, inactive[round]);
        CUDA(cudaGraphLaunch(replay, stream));
        CUDA(cudaStreamSynchronize(stream));
        expect_solutions(&a, GPULU_NO_TRANS, &b, inactive[round]);
        expect_inverses(&a, inactive[round]);
        EXPECT_NEAR(array_value(norms, 2), norm1(a.values[2]), 1e-10);
        EXPECT_EQUAL(!isnan(array_value(log_abs, 2)), round == 0);
    }
}

#endif

const test unequal_tests[] = {
    {"infinity-norm", infinity_norm, "sDcZ", ON_BACKENDS | ON_AUTO, REDUCED},
    {"strided-right-sides", strided_right_sides, "sZ", ON_BACKENDS | ON_AUTO, REDUCED},
    {"operations", every_operation, "sDcZ", ON_ALL, REDUCED},
    {"memories", every_memory, "sdcz", ON_ALL, REDUCED},
    {"huge-among-tiny", huge_among_tiny, "Sz", ON_ALL, REDUCED},
    {"classes", classes, "sDcz", ON_BACKENDS, REDUCED},
    {"no-room-for-padding", no_room_for_padding, "d", ON_NATIVE, REDUCED},
    {"singular-later", singular_after_a_sound_call, "d", ON_BACKENDS, REDUCED},
    {"out-of-core", out_of_core, "d", ON_BACKENDS, REDUCED},
    {"rectangles", rectangles_and_ties, "sdcz", ON_BACKENDS, REDUCED},
    {"equal-and-tiny", equal_members_and_tiny_pivots, "sdcz", ON_BACKENDS, REDUCED},
    {"failures", failed_members, "sdcz", ON_ALL, REDUCED},
    {"masks", masks, "Dc", ON_ALL, REDUCED},
    {"equal-partners", equal_partners, "sdcz", ON_ALL, REDUCED},
    {"elements", shapes_and_elements, "sz", ON_ALL, REDUCED},
    {"refusals", refusals, "d", ON_ALL, REDUCED},
    {"allocation", allocation_failures, "d", ON_BACKENDS, REDUCED},
    {"progress", progress_is_that_of_the_whole, "d", ON_BACKENDS, REDUCED},
#if GPULU_HAVE_CUDA
    {"graph", graph, "Sz", ON_NATIVE, REDUCED},
#endif
    {0},
};
