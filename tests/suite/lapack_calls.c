/* The sixteen calls on plain arrays. */
#include "harness.h"

/* The arguments of gesv, each in a place of its own. */
typedef struct system {
    int64_t n;
    dense a, b;
    array *lu, *pivots, *x, *info;
} linear_system;

/* Each digit of `places`, in base place_count(), places one argument. */
static linear_system begin_system(dense a, int64_t nrhs, size_t places)
{
    place where[4];
    for (size_t p = 0; p < COUNT(where); p++, places /= place_count())
        where[p] = place_at(places);
    begin_case("%" PRId64 "x%" PRId64 ", a %s, ipiv %s, b %s, info %s", a.rows, a.cols,
               place_name(where[0]), place_name(where[1]), place_name(where[2]),
               place_name(where[3]));
    linear_system s = {.n = a.rows, .a = a, .b = random_matrix(a.rows, nrhs)};
    s.lu = array_of(a, where[0], 3);
    s.pivots = array_blank(INT32, smaller(a.rows, a.cols), where[1]);
    s.x = array_of(s.b, where[2], 1);
    s.info = array_blank(INT32, 1, where[3]);
    return s;
}

static gpulu_status gesv(gpulu_context *c, linear_system s)
{
    return xgesv(c, s.n, s.b.cols, s.lu->data, s.lu->ld, s.pivots->data, s.x->data, s.x->ld,
                 s.info->data);
}

static gpulu_status getrf(gpulu_context *c, linear_system s)
{
    return xgetrf(c, s.a.rows, s.a.cols, s.lu->data, s.lu->ld, s.pivots->data, s.info->data);
}

static gpulu_status getrs(gpulu_context *c, gpulu_trans trans, linear_system s)
{
    return xgetrs(c, trans, s.n, s.b.cols, s.lu->data, s.lu->ld, s.pivots->data, s.x->data,
                  s.x->ld);
}

static gpulu_status getri(gpulu_context *c, linear_system s)
{
    return xgetri(c, s.n, s.lu->data, s.lu->ld, s.pivots->data, s.info->data);
}

/* Checks info, and spoils it for the next call. */
static void take_info(linear_system s, int32_t wanted)
{
    EXPECT_EQUAL((int64_t)array_value(s.info, 0), wanted);
    array_write(s.info, constant(1, 1, UNWRITTEN));
}

static void check_all_four(gpulu_context *c, int64_t n, size_t places, bool by_gesv)
{
    linear_system s = begin_system(random_matrix(n, n), 2, places);
    bool factored = EXPECT_OK(by_gesv ? gesv(c, s) : getrf(c, s));
    take_info(s, 0);
    if (factored && check_factors(NULL, s.a, array_read(s.lu), array_integers(s.pivots))) {
        if (by_gesv)
            check_solution(NULL, s.a, GPULU_NO_TRANS, s.b, array_read(s.x));
        gpulu_trans trans = (gpulu_trans)random_below(3);
        array_write(s.x, s.b);
        EXPECT_OK(getrs(c, trans, s));
        check_solution(NULL, s.a, trans, s.b, array_read(s.x));
        EXPECT(array_unchanged(s.lu));
        EXPECT_OK(getri(c, s));
        take_info(s, 0);
        check_inverse(NULL, s.a, array_read(s.lu));
        EXPECT(array_unchanged(s.pivots));
    }
    end_case();
}

static size_t placements(void)
{
    return place_count() * place_count() * place_count() * place_count();
}

/* Between them, the four types take all 256 placements through gesv, and all 64 of the arguments
 * that it has through getrf. */
static void every_placement(void)
{
    for (size_t places = 0; places < placements(); places++) {
        if (on(ON_GPU) && (!dealt(places) || random_below(sized(16, 1, 1)) != 0))
            continue;
        check_all_four(context(), places % 5 ? 5 : 37, places, true);
        if (places / 16 % 4 == 0)
            check_all_four(context(), 5, places, false);
    }
}

/* Sizes on both sides of the one from which host arrays are worth moving. */
static void host_arrays(void)
{
    static const int64_t sizes[] = {1, 8, 33, 130, 300, 700, 1500};
    for (size_t s = 0; s < COUNT(sizes) && sizes[s] <= sized(33, 300, 1500); s++)
        if (sizes[s] < 700 || dealt(s))
            check_all_four(context(), sizes[s], 0, s % 2 == 0);
}

static void default_context(void)
{
    check_all_four(NULL, 9, 0, true);
    check_all_four(NULL, 70, 0x55, false);
    check_all_four(NULL, 70, 0x01, true);
}

static void rectangular_without_info(void)
{
    for (size_t c = 0; c < 4; c++) {
        dense a = c % 2 ? random_matrix(50, 13) : random_matrix(13, 50);
        linear_system s = begin_system(a, 1, c / 2 * 0x55);
        EXPECT_OK(xgetrf(context(), a.rows, a.cols, s.lu->data, s.lu->ld, s.pivots->data, NULL));
        check_factors(NULL, a, array_read(s.lu), array_integers(s.pivots));
        end_case();
    }
}

static void no_right_hand_side_still_factors(void)
{
    for (size_t places = 0; places <= 0x55; places += 0x55) {
        linear_system s = begin_system(random_matrix(12, 12), 0, places);
        EXPECT_OK(
            xgesv(context(), 12, 0, s.lu->data, s.lu->ld, s.pivots->data, NULL, 12, s.info->data));
        take_info(s, 0);
        check_factors(NULL, s.a, array_read(s.lu), array_integers(s.pivots));
        end_case();
    }
}

static void singular(void)
{
    for (size_t c = 0; c < 4; c++) {
        int64_t n = c % 2 ? 70 : 6;
        dense a = random_matrix(n, n);
        assign(column(a, 4), zeros(n, 1, 1));
        linear_system s = begin_system(a, 2, c / 2 * 0x55);
        EXPECT_STATUS(gesv(context(), s), GPULU_SINGULAR);
        EXPECT_TEXT(gpulu_last_error(), "gesv");
        take_info(s, 5);
        check_factors(NULL, a, array_read(s.lu), array_integers(s.pivots));
        EXPECT_STATUS(getrs(context(), GPULU_NO_TRANS, s), GPULU_SINGULAR);
        EXPECT_STATUS(getri(context(), s), GPULU_SINGULAR);
        take_info(s, 5);
        EXPECT(array_unchanged(s.x) && array_unchanged(s.lu));
        array_write(s.lu, a);
        EXPECT_STATUS(getrf(context(), s), GPULU_SINGULAR);
        take_info(s, 5);
        end_case();
    }
}

/* A caller who looks only at info must not take an untouched b for the solution. */
static void not_finite(void)
{
    for (size_t c = 0; c < 4; c++) {
        int64_t n = c % 2 ? 70 : 6;
        dense a = identity(n);
        *at(a, 0, 0) = 0;
        *at(a, 2, n - 1) = c < 2 ? NAN : INFINITY;
        linear_system s = begin_system(a, 2, c / 2 * 0x55);
        EXPECT_STATUS(getrf(context(), s), GPULU_NOT_FINITE);
        take_info(s, 0);
        array_write(s.lu, a);
        EXPECT_STATUS(gesv(context(), s), GPULU_NOT_FINITE);
        EXPECT_TEXT(gpulu_last_error(), "gesv");
        take_info(s, 0);
        EXPECT(all_nan(array_read(s.x)));
        check_pivot_range(array_integers(s.pivots), n, n);

        array_write(s.x, s.b);
        EXPECT_STATUS(getrs(context(), GPULU_TRANS, s), GPULU_NOT_FINITE);
        EXPECT(all_nan(array_read(s.x)));
        EXPECT_STATUS(getri(context(), s), GPULU_NOT_FINITE);
        take_info(s, 0);
        EXPECT(all_nan(array_read(s.lu)));
        end_case();
    }
}

static void pivots_out_of_range(void)
{
    enum { N = 4 };
    static const int32_t bad[] = {0, N + 1, -1, INT32_MAX};
    for (size_t c = 0; c < COUNT(bad) * place_count(); c++) {
        linear_system s = begin_system(identity(N), 1, (size_t)random_below(4) + c / 4 * 4);
        int32_t pivots[N] = {1, 2, 3, 4};
        pivots[random_below(N)] = bad[c % 4];
        s.pivots = array_of_integers(pivots, N, s.pivots->where);
        EXPECT_STATUS(getrs(context(), GPULU_NO_TRANS, s), GPULU_INVALID_ARGUMENT);
        EXPECT_STATUS(getri(context(), s), GPULU_INVALID_ARGUMENT);
        EXPECT(array_unchanged(s.x) && array_unchanged(s.lu) && array_unchanged(s.info));
        end_case();
    }
}

/* ipiv and info may lie in the padding between columns, but not on an element or on each other. */
static void integers_inside_a_matrix(void)
{
    enum { N = 6, LD = 16 };
    const int64_t per_element = (int64_t)element_size(own_element()) / (int64_t)sizeof(int32_t);
    const int64_t end = ((N - 1) * LD + N) * per_element;
    for (size_t p = 0; p < place_count(); p++) {
        begin_case("%s", place_name(place_at(p)));
        array *a = array_of(identity(N), place_at(p), LD - N);
        array *b = array_of(random_matrix(N, N), place_at(p), LD - N);
        int32_t *in_a = a->data;
        int32_t *in_b = b->data;
        int32_t ipiv[N];
        int32_t *const refused[][2] = {{in_a, NULL},
                                       {in_a + end - 1, NULL},
                                       {in_a + LD * per_element - N + 1, NULL},
                                       {in_b + 1, NULL},
                                       {ipiv, in_a + LD * per_element},
                                       {ipiv, in_b + end - 1},
                                       {ipiv, ipiv + N - 1}};
        for (size_t r = 0; r < COUNT(refused); r++) {
            EXPECT_STATUS(
                xgesv(context(), N, N, a->data, LD, refused[r][0], b->data, LD, refused[r][1]),
                GPULU_INVALID_ARGUMENT);
            EXPECT_TEXT(gpulu_last_error(), refused[r][1] ? "info overlaps" : "ipiv overlaps");
        }
        EXPECT_STATUS(xgetrf(context(), N, N, a->data, LD, in_a + 2, NULL), GPULU_INVALID_ARGUMENT);
        EXPECT_STATUS(xgetri(context(), N, a->data, LD, in_a + 2, NULL), GPULU_INVALID_ARGUMENT);
        EXPECT(array_unchanged(a) && array_unchanged(b));
        EXPECT_OK(xgesv(context(), N, N, a->data, LD, in_a + LD * per_element - N, b->data, LD,
                        in_b + N * per_element));
        memory_copy(place_at(p), ipiv, in_a + LD * per_element - N, sizeof ipiv);
        EXPECT_EQUAL(ipiv[N - 1], N);
        end_case();
    }
}

const test lapack_call_tests[] = {
    {"every-placement", every_placement, "sdCz", ON_ALL, REDUCED},
    {"host-arrays", host_arrays, "sdcz", ON_ALL, NORMAL},
    {"default-context", default_context, "sdcz", ON_BACKENDS | ON_AUTO, NORMAL},
    {"rectangular", rectangular_without_info, "sdcz", ON_ALL, NORMAL},
    {"no-right-hand-side", no_right_hand_side_still_factors, "sdcz", ON_ALL, NORMAL},
    {"singular", singular, "sdcz", ON_ALL, NORMAL},
    {"not-finite", not_finite, "sDcz", ON_ALL, REDUCED},
    {"pivots-out-of-range", pivots_out_of_range, "dc", ON_ALL, REDUCED},
    {"integers-inside-a-matrix", integers_inside_a_matrix, "sDcz", ON_BACKENDS, REDUCED},
    {0},
};
