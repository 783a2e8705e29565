/* gpulu_?getrf_batched and its kin. */
#include "gpu.h"
#include "harness.h"
#include "limit.h"

/* Where each array of a call lies. */
typedef struct places {
    place members, lists, pivots;
} places;

typedef struct shape {
    int64_t n, nrhs, count;
} shape;

/* A batch with its right-hand sides, and room for the results. */
typedef struct batch {
    gpulu_context *context;
    dense a, b;
    array *lu, *x, *inverse, *pivots, *info;
    void *lu_list, *x_list, *inverse_list;
    int32_t *wanted; /* each member's info */
} batch;

/* They reach each kernel that solves, inverts, or finds a failure. */
static const shape shapes[] = {{1, 1, 5},  {3, 2, 70},  {8, 1, 9},  {12, 11, 6},
                               {17, 4, 5}, {32, 1, 7},  {33, 2, 6}, {70, 1, 5},
                               {67, 6, 5}, {66, 20, 4}, {45, 3, 1}, {20, 1, 1}};

static places at_home_all(void)
{
    return (places){home(), home(), home()};
}

/* Opens a case. */
static batch begin_batch(gpulu_context *c, dense a, int64_t nrhs, places where)
{
    begin_case("n=%" PRId64 " nrhs=%" PRId64 " count=%" PRId64 ", members %s, lists %s, pivots %s",
               a.rows, nrhs, a.count, place_name(where.members), place_name(where.lists),
               place_name(where.pivots));
    batch s = {.context = c, .a = a, .b = random_batch(a.rows, nrhs, a.count)};
    s.lu = array_of(a, where.members, 1);
    s.x = array_of(s.b, where.members, 2);
    s.inverse = array_of(zeros(a.rows, a.cols, a.count), where.members, 3);
    s.pivots = array_blank(INT32, smaller(a.rows, a.cols) * a.count, where.pivots);
    s.info = array_blank(INT32, a.count, where.pivots);
    s.lu_list = array_list(s.lu, where.lists);
    s.x_list = array_list(s.x, where.lists);
    s.inverse_list = array_list(s.inverse, where.lists);
    s.wanted = scratch(a.count, sizeof *s.wanted);
    return s;
}

static gpulu_status factor(const batch *s)
{
    return xgetrf_batched(s->context, s->a.rows, s->a.cols, s->lu_list, s->lu->ld, s->pivots->data,
                          s->info->data, s->a.count);
}

static gpulu_status solve(const batch *s, gpulu_trans trans)
{
    return xgetrs_batched(s->context, trans, s->a.rows, s->b.cols, s->lu_list, s->lu->ld,
                          s->pivots->data, s->x_list, s->x->ld, s->a.count);
}

static gpulu_status invert(const batch *s, bool in_place, int32_t *info)
{
    return xgetri_batched(s->context, s->a.rows, s->lu_list, s->lu->ld, s->pivots->data,
                          in_place ? s->lu_list : s->inverse_list,
                          in_place ? s->lu->ld : s->inverse->ld, info, s->a.count);
}

static gpulu_status factor_and_solve(const batch *s, int32_t *ipiv, int32_t *info)
{
    return xgesv_batched(s->context, s->a.rows, s->b.cols, s->lu_list, s->lu->ld, ipiv, s->x_list,
                         s->x->ld, info, s->a.count);
}

static gpulu_status wanted_status(const batch *s)
{
    gpulu_status status = GPULU_OK;
    for (int64_t k = 0; k < s->a.count && status != GPULU_NOT_FINITE; k++)
        if (s->wanted[k] != 0)
            status = s->wanted[k] < 0 ? GPULU_NOT_FINITE : GPULU_SINGULAR;
    return status;
}

/* Also makes the info unwritten again. */
static void check_info(const batch *s)
{
    const int32_t *info = array_integers(s->info);
    for (int64_t k = 0; k < s->a.count; k++)
        EXPECT_EQUAL(info[k], s->wanted[k]);
    array_write(s->info, constant(s->a.count, 1, UNWRITTEN));
}

static void check_all_factors(const batch *s)
{
    const dense lu = array_read(s->lu);
    const int32_t *pivots = array_integers(s->pivots);
    for (int64_t k = 0; k < s->a.count; k++)
        if (s->wanted[k] >= 0)
            check_factors(NULL, member(s->a, k), member(lu, k),
                          pivots + k * smaller(lu.rows, lu.cols));
}

/* Also puts b back. */
static void check_solutions(const batch *s, gpulu_trans trans)
{
    const dense x = array_read(s->x);
    for (int64_t k = 0; k < s->a.count; k++)
        if (s->wanted[k] == 0)
            check_solution(NULL, member(s->a, k), trans, member(s->b, k), member(x, k));
        else
            expect(all_nan(member(x, k)), "failed member %" PRId64 "'s solution is not all NaN", k);
    array_write(s->x, s->b);
}

static void check_inverses(const batch *s, array *stored)
{
    const dense x = array_read(stored);
    for (int64_t k = 0; k < s->a.count; k++)
        if (s->wanted[k] == 0)
            check_inverse(NULL, member(s->a, k), member(x, k));
        else
            expect(all_nan(member(x, k)), "failed member %" PRId64 "'s inverse is not all NaN", k);
}

static void use_factors(const batch *s)
{
    const gpulu_status status = wanted_status(s);
    for (gpulu_trans trans = GPULU_NO_TRANS; trans <= GPULU_CONJ_TRANS; trans++) {
        EXPECT_STATUS(solve(s, trans), status);
        check_solutions(s, trans);
    }
    EXPECT_STATUS(invert(s, false, s->info->data), status);
    check_info(s);
    check_inverses(s, s->inverse);
    EXPECT(array_unchanged(s->lu) && array_unchanged(s->pivots));
    EXPECT_STATUS(invert(s, true, NULL), status);
    check_inverses(s, s->lu);
}

static void run_all_calls(const batch *s)
{
    const gpulu_status status = wanted_status(s);
    EXPECT_STATUS(factor(s), status);
    check_info(s);
    check_all_factors(s);
    use_factors(s);
    array_write(s->lu, s->a);
    EXPECT_STATUS(factor_and_solve(s, s->pivots->data, s->info->data), status);
    check_info(s);
    check_all_factors(s);
    check_solutions(s, GPULU_NO_TRANS);
    array_write(s->lu, s->a);
    EXPECT_STATUS(factor_and_solve(s, NULL, NULL), status);
    check_solutions(s, GPULU_NO_TRANS);
}

/* The last member becomes singular, and the second, if it is another, not finite. */
static void spoil(const batch *s)
{
    const int64_t n = s->a.rows;
    const int64_t last = s->a.count - 1;
    assign(column(member(s->a, last), n / 2), zeros(n, 1, 1));
    s->wanted[last] = (int32_t)(n / 2 + 1);
    if (last > 1) {
        *at(member(s->a, 1), n - 1, 0) = NAN;
        s->wanted[1] = GPULU_INFO_NOT_FINITE;
    }
    array_write(s->lu, s->a);
}

/* Above order 32, only a batch of five or more takes the kernel in which a warp does a whole solve.
 */
static gpulu_context *tuned(gpulu_context *c)
{
    if (on(ON_GPU)) {
        tune(c, "batch_solve_from", 5);
        tune(c, "column_solve_order", 0);
    }
    return c;
}

static void exercise_batch(gpulu_context *c, shape size, places where, bool failures)
{
    const batch s = begin_batch(c, random_batch(size.n, size.n, size.count), size.nrhs, where);
    if (failures)
        spoil(&s);
    run_all_calls(&s);
    end_case();
}

static void every_kernel(void)
{
    gpulu_context *c = tuned(fresh_context());
    for (size_t i = 0; i < 2 * COUNT(shapes); i++)
        if (sampled(i))
            exercise_batch(c, shapes[i / 2], at_home_all(), i % 2);
    if (suite.level > REDUCED && on(ON_NATIVE)) {
        exercise_batch(context(), (shape){300, 2, 3}, at_home_all(), true);
        exercise_batch(context(), (shape){1400, 1, 1}, at_home_all(), false);
    }
}

/* A list on the device has its members there. */
static void any_memory(void)
{
    const size_t count = place_count();
    for (size_t i = 0; i < count * count; i++) {
        const places where = {place_at(i), place_at(i / count), place_at(i + i / count)};
        if (where.lists != DEVICE || where.members == DEVICE || where.members == MANAGED)
            exercise_batch(context(), (shape){i % 2 ? 6 : 35, 2, 3}, where, true);
    }
    exercise_batch(NULL, (shape){5, 1, 4}, at_home_all(), true);
}

static void rectangles(void)
{
    static const int64_t sizes[][2] = {{9, 4}, {4, 9}, {70, 40}, {40, 70}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const batch s =
            begin_batch(context(), random_batch(sizes[i][0], sizes[i][1], 3), 0, at_home_all());
        EXPECT_OK(factor(&s));
        check_info(&s);
        check_all_factors(&s);
        end_case();
    }
}

/* Factors made elsewhere can hold NaN or infinity that never reached the diagonal. NaN in b is no
 * failure, and stays in its column. */
static void factors_from_elsewhere(void)
{
    gpulu_context *c = tuned(fresh_context());
    static const shape sizes[] = {{7, 2, 6}, {30, 2, 6}, {40, 2, 6}, {70, 5, 6}, {70, 18, 6}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        const int64_t n = sizes[i].n;
        const batch s =
            begin_batch(c, repeated(identity(n), sizes[i].count), sizes[i].nrhs, at_home_all());
        MUST(factor(&s));
        const dense lu = copy_of(s.a);
        *at(member(lu, 0), n - 1, 1) = NAN;
        *at(member(lu, 1), 0, n - 2) = INFINITY;
        *at(member(lu, 2), n / 2, n / 2) = INFINITY;
        *at(member(lu, 3), n - 1, n - 1) = *at(member(lu, 3), n - 2, n - 2) = 0;
        s.wanted[0] = s.wanted[1] = s.wanted[2] = GPULU_INFO_NOT_FINITE;
        s.wanted[3] = (int32_t)n - 1;
        array_write(s.lu, lu);
        array_integers(s.pivots);
        use_factors(&s);

        array_write(s.lu, s.a);
        *at(s.b, 2, 0) = NAN;
        array_write(s.x, s.b);
        EXPECT_OK(solve(&s, GPULU_NO_TRANS));
        expect_matrix(column(array_read(s.x), 1), column(s.b, 1), 0, "the column beside the NaN");
        end_case();
    }
}

/* Without the caller's info, a failure in an early chunk must still show in the status. */
static void in_chunks(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "chunk_bytes", 1 << 13);
    for (size_t i = 0; i < 2; i++) {
        const place members = i == 0 ? HOST : home();
        const batch s = begin_batch(c, random_batch(34, 34, 7), 5, (places){members, HOST, home()});
        assign(column(s.a, 3), zeros(34, 1, 1));
        s.wanted[0] = 4;
        array_write(s.lu, s.a);
        run_all_calls(&s);
        end_case();
    }
}

static void members_that_stream(void)
{
    const int64_t n = streamed_order();
    gpulu_context *c = limited_context(n, n);
    const batch s = begin_batch(c, random_batch(n, n, 2), 1, (places){HOST, HOST, HOST});
    spoil(&s);
    run_all_calls(&s);
    EXPECT_TEXT(gpulu_last_path(c), "out-of-core");
    end_case();
}

/* Many right-hand sides may share one member's factors, and some inverses may be in place. */
static void repeated_members(void)
{
    for (int64_t n = 5; n < 50; n += 35) {
        const batch s = begin_batch(context(), repeated(random_matrix(n, n), 2), 1,
                                    (places){home(), HOST, home()});
        void **factors = (void **)s.lu_list;
        void **inverses = (void **)s.inverse_list;
        MUST(factor(&s));
        void *second = factors[1];
        factors[1] = factors[0];
        EXPECT_OK(solve(&s, GPULU_NO_TRANS));
        check_solutions(&s, GPULU_NO_TRANS);
        EXPECT_STATUS(factor(&s), GPULU_INVALID_ARGUMENT);
        array *other = array_of(zeros(n, n, 1), home(), 1);
        inverses[0] = other->data;
        inverses[1] = factors[1] = second;
        EXPECT_OK(xgetri_batched(s.context, n, (void *)factors, n + 1, s.pivots->data,
                                 (void *)inverses, n + 1, NULL, 2));
        check_inverse(NULL, member(s.a, 0), array_read(other));
        check_inverse(NULL, member(s.a, 1), member(array_read(s.lu), 1));
        end_case();
    }
}

static void nothing_to_do(void)
{
    const batch s = begin_batch(context(), random_batch(4, 4, 3), 0, at_home_all());
    EXPECT_OK(xgetrf_batched(s.context, 4, 4, NULL, 4, NULL, NULL, 0));
    EXPECT_OK(xgetrs_batched(s.context, GPULU_TRANS, 4, 0, NULL, 4, NULL, NULL, 4, 3));
    EXPECT_OK(xgetrf_batched(s.context, 0, 4, NULL, 1, NULL, s.info->data, 3));
    check_info(&s);
    EXPECT_OK(xgetri_batched(s.context, 0, NULL, 1, NULL, NULL, 1, s.info->data, 3));
    check_info(&s);
    EXPECT_OK(
        xgesv_batched(s.context, 4, 0, s.lu_list, 5, s.pivots->data, NULL, 4, s.info->data, 3));
    check_info(&s);
    check_all_factors(&s);
    end_case();
}

#define REFUSED(call, message)                                                                     \
    (EXPECT_STATUS(call, GPULU_INVALID_ARGUMENT), EXPECT_TEXT(gpulu_last_error(), message))

static void bad_arguments(void)
{
    gpulu_context *c = context();
    const batch s = begin_batch(c, random_batch(4, 4, 3), 1, at_home_all());
    void *a = s.lu_list;
    void *b = s.x_list;
    int32_t *ipiv = s.pivots->data;
    MUST(factor(&s));
    check_info(&s);
    check_all_factors(&s);
    REFUSED(xgetrf_batched(c, -1, 4, a, 5, ipiv, NULL, 3), "getrf_batched: m = -1 is negative");
    REFUSED(xgetrf_batched(c, 4, 4, a, 3, ipiv, NULL, 3), "lda = 3 is less than m = 4");
    REFUSED(xgetrf_batched(c, 4, 4, a, 5, ipiv, NULL, -3), "count = -3 is negative");
    REFUSED(xgetrf_batched(c, 4, 4, a, 5, ipiv, NULL, INT64_MAX), "overflows");
    REFUSED(xgetrf_batched(c, 4, 4, NULL, 5, ipiv, NULL, 3), "a is NULL");
    REFUSED(xgetrf_batched(c, 4, 4, a, 5, NULL, NULL, 3), "ipiv is NULL");
    REFUSED(xgetrf_batched(c, 4, 4, a, 5, ipiv, ipiv + 11, 3), "info overlaps ipiv");
    REFUSED(xgetrs_batched(c, GPULU_TRANS, 4, 1, a, 5, NULL, b, 6, 3), "ipiv is NULL");
    REFUSED(xgetrs_batched(c, GPULU_TRANS, 4, 1, a, 5, ipiv, b, 3, 3), "ldb = 3 is less than n");
    REFUSED(xgetrs_batched(c, GPULU_TRANS, 4, 1, a, 5, ipiv, a, 5, 3), "b overlaps a");
    REFUSED(xgetri_batched(c, 4, a, 5, NULL, a, 5, NULL, 3), "ipiv is NULL");
    REFUSED(xgetri_batched(c, 4, a, 5, ipiv, b, 3, NULL, 3), "ldc = 3 is less than n");
    REFUSED(xgetri_batched(c, 4, a, 5, ipiv, a, 4, NULL, 3), "c overlaps a");
    REFUSED(xgesv_batched(c, 4, 1, a, 5, ipiv, NULL, 6, NULL, 3), "b is NULL");

    void **factors = (void **)array_list(s.lu, HOST);
    void **sides = (void **)array_list(s.x, HOST);
    sides[2] = NULL;
    REFUSED(xgesv_batched(c, 4, 1, a, 5, ipiv, (void *)sides, 6, NULL, 3), "b[2] is NULL");
    sides[2] = sides[0];
    REFUSED(xgesv_batched(c, 4, 1, a, 5, ipiv, (void *)sides, 6, NULL, 3), "the members of b at");
    sides[2] = array_address(s.lu, 0, 3, 2);
    REFUSED(xgesv_batched(c, 4, 1, (void *)factors, 5, ipiv, (void *)sides, 6, NULL, 3),
            "b[2] overlaps a[2]");
    for (size_t p = 0; p < 2 * place_count(); p++) {
        const int32_t values[] = {1, 2, 3, 4, 1, 2, 3, 4, 1, p % 2 ? 5 : 0, 3, 4};
        const int32_t *bad = array_of_integers(values, 12, place_at(p / 2))->data;
        REFUSED(xgetrs_batched(c, GPULU_NO_TRANS, 4, 1, a, 5, bad, b, 6, 3), "ipiv[9] = ");
        REFUSED(xgetri_batched(c, 4, a, 5, bad, a, 5, s.info->data, 3), "ipiv[9] = ");
    }
    EXPECT(array_unchanged(s.lu) && array_unchanged(s.x) && array_unchanged(s.pivots) &&
           array_unchanged(s.info));
    use_factors(&s);
    end_case();
}

#if GPULU_HAVE_CUDA

static void enqueue(const batch *s)
{
    EXPECT_OK(factor(s));
    EXPECT_OK(solve(s, GPULU_TRANS));
    EXPECT_OK(invert(s, false, s->info->data));
    EXPECT_OK(xgetrf_batched(s->context, 0, 0, NULL, 1, NULL, s->pivots->data, 1));
}

static void enqueue_gesv(const batch *s)
{
    EXPECT_OK(factor_and_solve(s, NULL, s->info->data));
}

/* First directly, behind a gate; then from a graph, with failed members. */
static void enqueue_and_replay(gpulu_context *c, cudaStream_t stream, shape size,
                               void (*calls)(const batch *))
{
    const batch s =
        begin_batch(c, random_batch(size.n, size.n, size.count), size.nrhs, at_home_all());
    calls(&s);
    for (int captured = 0; captured < 2; captured++) {
        MUST(gpulu_synchronize(c));
        array_write(s.x, s.b);
        array_write(s.lu, s.a);
        if (captured) {
            CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
            calls(&s);
            cudaGraphExec_t replay = end_capture(stream);
            spoil(&s);
            CUDA(cudaGraphLaunch(replay, stream));
        } else {
            gate *g = suite.level > REDUCED ? close_gate(stream, 3) : NULL;
            calls(&s);
            expect(!g || open_gate(g), "the host waited for the stream");
        }
        CUDA(cudaStreamSynchronize(stream));
        check_info(&s);
        check_solutions(&s, calls == enqueue ? GPULU_TRANS : GPULU_NO_TRANS);
        if (calls == enqueue)
            check_inverses(&s, s.inverse);
    }
    end_case();
}

static void asynchronous(void)
{
    cudaStream_t stream = new_stream();
    gpulu_context *c = tuned(context_on(stream, true));
    for (size_t i = 0; i < 2 * COUNT(shapes); i++)
        if (sampled(i))
            enqueue_and_replay(c, stream, shapes[i / 2], i % 2 ? enqueue : enqueue_gesv);
}

/* Each kernel forces them into range, in the last member too, and leaves the caller's alone. */
static void asynchronous_bad_pivots(void)
{
    gpulu_context *c = tuned(context_on(new_stream(), true));
    static const shape sizes[] = {{6, 1, 3}, {40, 1, 6}, {40, 6, 3}, {260, 1, 1}};
    for (size_t i = 0; i < COUNT(sizes) && sizes[i].n <= sized(40, 0, 260); i++) {
        const int64_t n = sizes[i].n;
        batch s =
            begin_batch(c, repeated(identity(n), sizes[i].count), sizes[i].nrhs, at_home_all());
        int32_t *values = scratch(n * s.a.count, sizeof *values);
        for (int64_t e = 0; e < n * s.a.count; e++)
            values[e] = (int32_t)(e % n + 1);
        values[n * s.a.count - 1] = INT32_MAX;
        values[n * s.a.count - n] = INT32_MIN;
        s.pivots = array_of_integers(values, n * s.a.count, DEVICE);
        EXPECT_OK(solve(&s, GPULU_NO_TRANS));
        REFUSED(gpulu_synchronize(c), "pivot");
        EXPECT_OK(invert(&s, false, NULL));
        REFUSED(gpulu_synchronize(c), "pivot");
        check_solutions(&s, GPULU_NO_TRANS);
        check_inverses(&s, s.inverse);
        EXPECT(array_unchanged(s.pivots));
        end_case();
    }
}

#endif

const test batched_call_tests[] = {
    {"every-kernel", every_kernel, "sdcz", ON_ALL, REDUCED},
    {"any-memory", any_memory, "sZ", ON_ALL, REDUCED},
    {"rectangles", rectangles, "Dc", ON_ALL, REDUCED},
    {"factors-from-elsewhere", factors_from_elsewhere, "sDCz", ON_ALL, REDUCED},
    {"in-chunks", in_chunks, "d", ON_BACKENDS, REDUCED},
    {"streamed", members_that_stream, "d", ON_BACKENDS, NORMAL},
    {"repeated-members", repeated_members, "c", ON_ALL, REDUCED},
    {"nothing-to-do", nothing_to_do, "d", ON_ALL, REDUCED},
    {"bad-arguments", bad_arguments, "z", ON_ALL, REDUCED},
#if GPULU_HAVE_CUDA
    {"asynchronous", asynchronous, "sdcz", ON_NATIVE, REDUCED},
    {"asynchronous-bad-pivots", asynchronous_bad_pivots, "d", ON_NATIVE, REDUCED},
#endif
    {0},
};
