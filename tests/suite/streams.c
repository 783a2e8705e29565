/* The caller's streams, asynchronous calls and graphs. */
#include "harness.h"

#if GPULU_HAVE_CUDA

#include "clock.h"
#include "gpu.h"

/* Long enough for a host that does not wait to get well ahead; and for one that does to be seen. */
static const double a_moment = 0.05;
static const double patience = 3;

/* The matrix holds zeros until a copy that is stuck behind a gate fills it. */
static void check_waits(gpulu_context *c, cudaStream_t stream, int64_t n, place where)
{
    begin_case("n=%" PRId64 " %s, %s stream", n, place_name(where), stream ? "own" : "default");
    dense a = random_matrix(n, n);
    dense b = random_matrix(n, 1);
    const array *source = array_of(a, DEVICE, 0);
    const array *lu = array_of(a, where, 0);
    array *x = array_of(b, where, 0);
    int32_t *pivots = scratch(n, sizeof *pivots);
    /* Allocating, or loading a kernel, would wait too. */
    EXPECT_OK(xgesv(c, n, 1, lu->data, n, pivots, x->data, n, NULL));
    array_write(x, b);
    memory_copy(where, lu->data, scratch(bytes_of(a), 1), (size_t)bytes_of(a));
    close_gate(stream, a_moment);
    CUDA(cudaMemcpyAsync(lu->data, source->data, (size_t)bytes_of(a), cudaMemcpyDefault, stream));
    EXPECT_OK(xgesv(c, n, 1, lu->data, n, pivots, x->data, n, NULL));
    check_solution(NULL, a, GPULU_NO_TRANS, b, array_read(x));
    end_case();
}

static void waits_for_the_callers_work(void)
{
    for (int own = 0; own < 2; own++) {
        cudaStream_t stream = own ? new_stream() : NULL;
        gpulu_context *c = context_on(stream, false);
        check_waits(c, stream, 8, PINNED);
        tune_small(c);
        check_waits(c, stream, sized(50, 0, 150), DEVICE);
        check_waits(c, stream, sized(70, 0, 300), PINNED);
    }
}

/* Every call that can be asynchronous, with every array on the device. */
typedef struct pipeline {
    gpulu_context *context;
    dense a, b;
    array *a_in, *b_in, *factors, *pivots, *info, *log_abs, *phase, *norm, *one;
    operand *lu, *x, *whole, *corner;
} pipeline;

typedef struct pipeline_shape {
    int64_t n, count, nrhs;
    storage kind;
    arrangement order;
} pipeline_shape;

static const pipeline_shape shapes[] = {
    {7, 50, 1, STRIDED, COLUMN_MAJOR},   {30, 9, 2, LISTED, COLUMN_MAJOR},
    {45, 4, 3, CREATED, COLUMN_MAJOR},   {20, 1, 1, STRIDED, COLUMN_MAJOR},
    {70, 1, 1, CREATED, COLUMN_MAJOR},   {70, 3, 1, LISTED, COLUMN_MAJOR},
    {100, 1, 40, STRIDED, COLUMN_MAJOR}, {9, 5, 2, STRIDED, INTERLEAVED},
    {40, 2, 3, STRIDED, ROW_MAJOR},      {1200, 1, 2, STRIDED, COLUMN_MAJOR},
};

/* Opens a case. */
static pipeline begin_pipeline(gpulu_context *c, pipeline_shape s)
{
    layout how = {.kind = s.kind, .where = DEVICE, .pad = 1, .order = s.order};
    begin_shape((dense){s.n, s.n, s.count, NULL}, how);
    pipeline p = {.context = c, .a = zeros(s.n, s.n, s.count), .b = zeros(s.n, s.nrhs, s.count)};
    p.a_in = array_of(p.a, DEVICE, 0);
    p.b_in = array_of(p.b, DEVICE, 0);
    p.factors = array_of(p.a, DEVICE, 0);
    p.pivots = array_blank(INT32, s.n * s.count, DEVICE);
    p.info = array_blank(INT32, s.count, DEVICE);
    p.log_abs = array_blank(REAL64, s.count, DEVICE);
    p.phase = array_blank(REAL64, s.count, DEVICE);
    p.norm = array_blank(REAL64, s.count, DEVICE);
    p.one = array_of(identity(1), DEVICE, 0);
    p.lu = operand_of(c, p.a, how);
    p.x = operand_of(c, p.b, how);
    p.whole = operand_of(c, p.a, how);
    p.corner = operand_of(c, zeros(3, 2, s.count), how);
    return p;
}

/* With `failures`, the first member is singular and the last of several is not finite. */
static void feed(const pipeline *p, bool failures)
{
    assign(p->a, random_batch(p->a.rows, p->a.cols, p->a.count));
    assign(p->b, random_batch(p->b.rows, p->b.cols, p->b.count));
    if (failures)
        assign(column(p->a, 2), zeros(p->a.rows, 1, 1));
    if (failures && p->a.count > 1)
        *at(member(p->a, p->a.count - 1), 1, 3) = NAN;
    array_write(p->a_in, p->a);
    array_write(p->b_in, p->b);
}

static void enqueue(const pipeline *p)
{
    gpulu_matrix *lu = p->lu->handle;
    int64_t n = p->a.rows;
    EXPECT_OK(gpulu_upload(lu, p->a_in->data, n));
    EXPECT_OK(gpulu_upload_strided(p->x->handle, p->b_in->data, 1, n, n * p->b.cols));
    EXPECT_OK(gpulu_scale(p->x->handle, p->one->data));
    EXPECT_OK(gpulu_norm1(lu, p->norm->data));
    EXPECT_OK(gpulu_getrf(lu));
    EXPECT_OK(gpulu_download(lu, p->factors->data, n));
    EXPECT_OK(gpulu_get_pivots(lu, p->pivots->data));
    EXPECT_OK(gpulu_logdet(lu, p->log_abs->data, p->phase->data));
    EXPECT_OK(gpulu_getrs(lu, GPULU_NO_TRANS, p->x->handle));
    EXPECT_OK(gpulu_set_pivots(lu, p->pivots->data));
    EXPECT_OK(gpulu_upload(p->whole->handle, p->a_in->data, n));
    EXPECT_OK(gpulu_getri_block(lu, 0, 0, p->whole->handle));
    EXPECT_OK(gpulu_getri_block(lu, n - 3, n - 2, p->corner->handle));
    EXPECT_OK(gpulu_getri(lu));
    EXPECT_OK(gpulu_get_info(lu, p->info->data));
}

static void check_pipeline(const pipeline *p, bool failures)
{
    begin_case("%s", failures ? "with failed members" : "regular");
    int64_t n = p->a.rows;
    dense factors = array_read(p->factors);
    dense inverse = operand_read(p->lu);
    dense x = operand_read(p->x);
    dense whole = operand_read(p->whole);
    dense corner = operand_read(p->corner);
    dense log_abs = array_read(p->log_abs);
    dense norm = array_read(p->norm);
    const int32_t *pivots = array_integers(p->pivots);
    const int32_t *info = array_integers(p->info);
    for (int64_t k = 0; k < p->a.count; k++) {
        dense a = member(p->a, k);
        int32_t wanted = !all_finite(a) ? GPULU_INFO_NOT_FINITE : failures && k == 0 ? 3 : 0;
        EXPECT_EQUAL(info[k], wanted);
        if (wanted != 0)
            expect_matrix(member(x, k), member(p->b, k), 0, "a failed member's b");
        if (wanted != 0)
            expect_matrix(member(whole, k), a, 0, "a failed member's block");
        if (wanted > 0)
            expect_matrix(member(inverse, k), member(factors, k), 0, "a singular member's getri");
        if (wanted != 0 || !check_factors(NULL, a, member(factors, k), pivots + k * n))
            continue;
        check_solution(NULL, a, GPULU_NO_TRANS, member(p->b, k), member(x, k));
        check_inverse(NULL, a, member(inverse, k));
        check_inverse(NULL, a, member(whole, k));
        double size = norm1(member(inverse, k));
        expect_matrix(member(corner, k), part_of(member(inverse, k), n - 3, n - 2, 3, 2),
                      30 * epsilon() * norm1(a) * size * size, "the corner of the inverse");
        double sum = 0;
        for (int64_t j = 0; j < n; j++)
            sum += log(modulus(*at(member(factors, k), j, j)));
        EXPECT_NEAR(log_abs.values[k], sum, 1e-9);
        EXPECT_NEAR(norm.values[k] / norm1(a), 1, 100 * epsilon());
    }
    end_case();
}

static void for_each_pipeline(void (*check)(const pipeline *, cudaStream_t))
{
    cudaStream_t stream = new_stream();
    gpulu_context *c = context_on(stream, true);
    tune(c, "look_ahead_from", 70);
    tune(c, "defer_from", 70);
    for (size_t s = 0; s < COUNT(shapes) && shapes[s].n <= sized(100, 0, 1200); s++) {
        if (shapes[s].n > 100 ? suite.type != GPULU_FLOAT : !sampled(s))
            continue;
        pipeline p = begin_pipeline(c, shapes[s]);
        /* The warm call. */
        feed(&p, false);
        enqueue(&p);
        MUST(gpulu_synchronize(c));
        check(&p, stream);
        end_case();
    }
}

static int count_call(double fraction, void *calls)
{
    (void)fraction;
    ++*(int *)calls;
    return 0;
}

static void check_no_wait(const pipeline *p, cudaStream_t stream)
{
    for (int failures = 0; failures < 2; failures++) {
        int reports = 0;
        feed(p, failures);
        EXPECT_OK(gpulu_set_progress(p->context, count_call, &reports));
        gate *g = close_gate(stream, patience * (double)sized(20, 0, 1));
        enqueue(p);
        expect(open_gate(g), "the host waited for the stream");
        EXPECT_OK(gpulu_set_progress(p->context, NULL, NULL));
        EXPECT_EQUAL(reports, 0);
        /* The caller's stream alone must cover all the work. */
        CUDA(cudaStreamSynchronize(stream));
        check_pipeline(p, failures);
    }
}

static void async_never_waits(void)
{
    for_each_pipeline(check_no_wait);
}

static void check_replay(const pipeline *p, cudaStream_t stream)
{
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    enqueue(p);
    cudaGraphExec_t replay = end_capture(stream);
    for (int round = 0; round < 3; round++) {
        /* A larger problem in between moves the context to new workspace. */
        if (round == 2 && suite.level > REDUCED && p->a.rows <= 100)
            run_getrf(p->context, random_batch(60, 60, p->a.rows), on_host());
        feed(p, round == 1);
        CUDA(cudaGraphLaunch(replay, stream));
        CUDA(cudaStreamSynchronize(stream));
        check_pipeline(p, round == 1);
    }
}

static void graph_replays_on_new_data(void)
{
    for_each_pipeline(check_replay);
}

/* Each refusal leaves the capture intact. */
static void capture_refuses_what_would_wait(void)
{
    enum { N = 40 };
    cudaStream_t stream = new_stream();
    gpulu_context *c = context_on(stream, false);
    dense a = random_matrix(N, N);
    problem p = run_getrf(c, a, at_home());
    gpulu_matrix *lu = p.stored->handle;
    const operand *b = operand_of(c, random_matrix(N, 1), at_home());
    const operand *x = operand_of(c, random_matrix(N, 1), at_home());
    const operand *b_on_host = operand_of(c, random_matrix(N, 1), on_host());
    const operand *cold = operand_of(c, zeros(N, N, 300), at_home());
    const array *number = array_of(identity(1), DEVICE, 0);
    const array *source = array_of(a, DEVICE, 0);
    gpulu_matrix *made = NULL;
    int32_t info = 0;

    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    EXPECT_STATUS(gpulu_getrs(lu, GPULU_NO_TRANS, b_on_host->handle), GPULU_INVALID_STATE);
    EXPECT_TEXT(gpulu_last_error(), "captur");
    EXPECT_STATUS(gpulu_get_info(lu, &info), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_rcond(lu, number->data, number->data), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_solve_refined(lu, b->handle, x->handle, NULL, NULL), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_gesvx(lu, b->handle, x->handle, NULL, NULL, NULL), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_matrix_create(c, suite.type, 500, 500, 1, &made), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_getrf(cold->handle), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_synchronize(c), GPULU_INVALID_STATE);
    EXPECT_OK(gpulu_set_option(c, GPULU_OPTION_ALGORITHM, GPULU_ALGORITHM_VENDOR));
    EXPECT_STATUS(gpulu_getrs(lu, GPULU_NO_TRANS, b->handle), GPULU_INVALID_STATE);
    EXPECT_OK(gpulu_set_option(c, GPULU_OPTION_ALGORITHM, GPULU_ALGORITHM_NATIVE));
    EXPECT_OK(gpulu_upload(lu, source->data, N));
    EXPECT_OK(gpulu_getrf(lu));
    cudaGraphExec_t replay = end_capture(stream);

    array_write(p.stored->part[0], zeros(N, N, 1));
    CUDA(cudaGraphLaunch(replay, stream));
    run_getrs(&p, GPULU_NO_TRANS, 1, on_host());
}

static void new_stream_follows_the_old(void)
{
    cudaStream_t first = new_stream();
    cudaStream_t second = new_stream();
    gpulu_context *c = context_on(second, true);
    pipeline p = begin_pipeline(c, (pipeline_shape){50, 1, 1, STRIDED, COLUMN_MAJOR});
    feed(&p, false);
    enqueue(&p);
    MUST(gpulu_set_stream(c, first));
    enqueue(&p);
    MUST(gpulu_synchronize(c));

    /* The new matrix reaches the pipeline only by a copy that is held up on the old stream. */
    feed(&p, false);
    const array *late = array_of(p.a, DEVICE, 0);
    array_write(p.a_in, scaled(p.a, 0));
    close_gate(first, a_moment);
    EXPECT_OK(gpulu_copy_bytes(c, p.a_in->data, late->data, bytes_of(p.a)));
    MUST(gpulu_set_stream(c, second));
    enqueue(&p);
    CUDA(cudaStreamSynchronize(second));
    check_pipeline(&p, false);
    end_case();
}

/* Handles on members that are given by a list, of one size or several. */
static void use_and_destroy_handles(gpulu_context *c, const array *members, int64_t count)
{
    void **list = (void **)scratch(count, sizeof *list);
    int64_t *orders = scratch(count, sizeof *orders);
    gpulu_matrix *handles[2] = {NULL};
    for (int64_t k = 0; k < count; k++) {
        list[k] = array_address(members, 0, 0, k);
        orders[k] = 1;
    }
    MUST(gpulu_matrix_wrap_pointers(c, suite.type, 1, 1, count, list, 1, &handles[0]));
    MUST(gpulu_matrix_wrap_variable(c, suite.type, orders, orders, count, list, orders,
                                    &handles[1]));
    for (size_t h = 0; h < COUNT(handles); h++)
        EXPECT_OK(gpulu_getrf(handles[h]));
    for (size_t h = 0; h < COUNT(handles); h++)
        gpulu_matrix_destroy(handles[h]);
}

/* The default stream is held up, and the context moves from it to another and back. Neither that,
 * nor destroying handles of any size, may wait for it. */
static void other_streams_do_not_hold_it_up(void)
{
    const int64_t counts[] = {3, 40, sized(100, 0, 200000)};
    cudaStream_t side = new_stream();
    gpulu_context *c = context_on(NULL, false);
    const array *members = array_of(repeated(identity(1), counts[2]), DEVICE, 0);
    /* Loading a kernel, or growing the workspace, may wait. */
    for (size_t k = 0; k < COUNT(counts); k++)
        use_and_destroy_handles(c, members, counts[k]);
    gate *held = close_gate(NULL, 10);
    for (size_t k = 0; k < COUNT(counts); k++) {
        MUST(gpulu_set_stream(c, side));
        use_and_destroy_handles(c, members, counts[k]);
        MUST(gpulu_set_stream(c, NULL));
    }
    EXPECT(open_gate(held));
}

static void async_lapack_calls(void)
{
    enum { N = 40 };
    cudaStream_t stream = new_stream();
    gpulu_context *c = context_on(stream, true);
    dense b = random_matrix(N, 2);
    array *lu = array_of(identity(N), DEVICE, 0);
    array *x = array_of(b, DEVICE, 0);
    array *pivots = array_blank(INT32, N, DEVICE);
    array *info = array_blank(INT32, 1, DEVICE);
    for (int round = 0; round < 4; round++) {
        dense a = random_matrix(N, N);
        if (round >= 2)
            assign(column(a, 6), constant(N, 1, round == 2 ? 0 : NAN));
        array_write(lu, a);
        array_write(x, b);
        gate *g = round > 0 ? close_gate(stream, patience) : NULL;
        EXPECT_OK(xgesv(c, N, 2, lu->data, N, pivots->data, x->data, N, info->data));
        expect(!g || open_gate(g), "the host waited for the stream");
        EXPECT_OK(gpulu_synchronize(c));
        EXPECT_EQUAL((int64_t)array_value(info, 0), round == 2 ? 7 : 0);
        if (round < 2)
            check_solution(NULL, a, GPULU_NO_TRANS, b, array_read(x));
        else
            EXPECT(round == 2 ? array_unchanged(x) : all_nan(array_read(x)));
    }
}

/* With a host array an asynchronous call waits, so it has an outcome to return. */
static void async_with_host_arrays(void)
{
    gpulu_context *c = context_on(new_stream(), true);
    exercise(c, random_matrix(50, 50), on_host());
    exercise(c, zeros(50, 50, 1), on_host());
}

static void async_bad_pivots(void)
{
    enum { N = 4 };
    gpulu_context *c = context_on(new_stream(), true);
    const array *bad = array_of_integers((int32_t[N]){1, 1000000, -5, 4}, N, DEVICE);
    const operand *lu = operand_of(c, identity(N), at_home());
    const operand *b = operand_of(c, random_matrix(N, 1), at_home());
    EXPECT_OK(gpulu_set_pivots(lu->handle, bad->data));
    EXPECT_OK(gpulu_getrs(lu->handle, GPULU_NO_TRANS, b->handle));
    EXPECT_STATUS(gpulu_synchronize(c), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "pivot");
    EXPECT_OK(gpulu_synchronize(c));
    EXPECT_OK(xgetrs(c, GPULU_TRANS, N, 1, lu->part[0]->data, N, bad->data, b->part[0]->data, N));
    EXPECT_STATUS(gpulu_synchronize(c), GPULU_INVALID_ARGUMENT);
    EXPECT(all_finite(operand_read(b)) && array_unchanged(bad));
}

/* A batch's pivots on the device are checked there, by a call that waits. That must neither blame
 * it for an asynchronous call's bad pivot, nor lose the report of that one. */
static void bad_pivots_of_two_calls(void)
{
    gpulu_context *c = context_on(new_stream(), true);
    gpulu_matrix *lu = operand_of(c, repeated(identity(2), 2), at_home())->handle;
    const array *good = array_of_integers((int32_t[]){1, 2, 2, 2}, 4, DEVICE);
    const array *bad = array_of_integers((int32_t[]){1, 2, 3, 2}, 4, DEVICE);
    EXPECT_OK(gpulu_set_pivots(lu, bad->data));
    MUST(gpulu_set_option(c, GPULU_OPTION_ASYNC, 0));
    EXPECT_OK(gpulu_set_pivots(lu, good->data));
    EXPECT_STATUS(gpulu_synchronize(c), GPULU_INVALID_ARGUMENT);
    EXPECT_STATUS(gpulu_set_pivots(lu, bad->data), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "= 3");
    EXPECT_OK(gpulu_synchronize(c));
}

/* These need many blocks at once, which wait for one another. */
static void factor_beside_others(gpulu_context *c, int64_t rows, int64_t cols,
                                 void (*disturb)(void))
{
    dense a = random_matrix(rows, cols);
    dense b = random_matrix(rows, 1);
    begin_shape(a, at_home());
    const array *source = array_of(a, DEVICE, 0);
    const array *sides = array_of(b, DEVICE, 0);
    problem p = run_getrf(c, a, at_home());
    const operand *x = operand_of(c, b, at_home());
    disturb();
    for (int round = 0; round < 4; round++) {
        EXPECT_OK(gpulu_upload(p.stored->handle, source->data, rows));
        EXPECT_OK(gpulu_getrf(p.stored->handle));
        EXPECT_OK(gpulu_upload(x->handle, sides->data, rows));
        if (rows == cols)
            EXPECT_OK(gpulu_getrs(p.stored->handle, GPULU_NO_TRANS, x->handle));
    }
    if (p.sound)
        expect_matrix(operand_read(p.stored), p.lu, 0, "the factors, against the first run");
    if (rows == cols)
        check_solution(NULL, a, GPULU_NO_TRANS, b, operand_read(x));
    end_case();
}

enum { THREADS = 8 };
static _Atomic int arrived;

/* For no more than a while: one of the others may have failed. */
static void meet_the_others(void)
{
    arrived++;
    for (double start = seconds_now(); arrived < THREADS && seconds_now() - start < patience;)
        pause_briefly();
}

static void factor_on_own_stream(int index)
{
    static const int64_t sizes[][2] = {{1100, 1100}, {16000, 70}, {40000, 36}, {4000, 200}};
    factor_beside_others(context_on(new_stream(), false), sizes[index % 4][0], sizes[index % 4][1],
                         meet_the_others);
}

static void eight_threads(void)
{
    arrived = 0;
    run_threads(THREADS, factor_on_own_stream);
}

static void start_products(void)
{
    keep_busy(new_stream(), 30);
}

static void busy_gpu(void)
{
    gpulu_context *c = context_on(new_stream(), false);
    factor_beside_others(c, 1100, 1100, start_products);
    factor_beside_others(c, 40000, 20, start_products);
}

static void current_device_is_kept(void)
{
    int devices = 0;
    int current = -1;
    CUDA(cudaGetDeviceCount(&devices));
    if (devices < 2)
        skip_because("needs two GPUs");
    gpulu_context *c = NULL;
    MUST(gpulu_context_create(GPULU_BACKEND_CUDA, 1, &c));
    exercise(c, random_matrix(70, 70), on_host());
    gpulu_context_destroy(c);
    CUDA(cudaGetDevice(&current));
    EXPECT_EQUAL(current, 0);
}

const test stream_tests[] = {
    {"waits-for-callers-work", waits_for_the_callers_work, "d", ON_GPU &ON_ALL, REDUCED},
    {"async-never-waits", async_never_waits, "sdcz", ON_NATIVE, NORMAL},
    {"graph", graph_replays_on_new_data, "Sdcz", ON_NATIVE, REDUCED},
    {"capture-refusals", capture_refuses_what_would_wait, "d", ON_NATIVE, REDUCED},
    {"new-stream-follows-old", new_stream_follows_the_old, "d", ON_NATIVE, REDUCED},
    {"other-streams", other_streams_do_not_hold_it_up, "d", ON_NATIVE, NORMAL},
    {"async-lapack-calls", async_lapack_calls, "sz", ON_NATIVE | ON_AUTO, NORMAL},
    {"async-host-arrays", async_with_host_arrays, "d", ON_NATIVE | ON_AUTO, REDUCED},
    {"async-bad-pivots", async_bad_pivots, "d", ON_NATIVE, REDUCED},
    {"bad-pivots-of-two-calls", bad_pivots_of_two_calls, "d", ON_NATIVE, REDUCED},
    {"eight-threads", eight_threads, "d", ON_NATIVE, NORMAL},
    {"busy-gpu", busy_gpu, "d", ON_NATIVE, NORMAL},
    {"current-device", current_device_is_kept, "d", ON_NATIVE, NORMAL},
    {0},
};

#else

/* They are all for paths that this build lacks. */
const test stream_tests[] = {{0}};

#endif
