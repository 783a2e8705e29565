/* Each allocation of each kind of call is made to fail in turn. */
#include "harness.h"
#include "job.h"
#include "limit.h"

enum { MOST_ALLOCATIONS = 200 };

typedef struct setting {
    int64_t n, count;
    layout how;
    bool streamed;
} setting;

/* Either the call does without, or it changes nothing and then works. Returns whether it got as far
 * as its nth allocation. With nth = 0, `right` is filled in instead of compared with. */
static bool survives_failure(job_kind kind, dense a, setting s, int64_t nth, dense *right)
{
    begin_case("allocation %" PRId64, nth);
    gpulu_context *c = s.streamed ? limited_context(s.n, s.n) : fresh_context();
    job j = begin_job(kind, c, a, s.how);
    dense before = job_state(&j);
    int64_t attempts = allocation_count();
    allocation_fail_at(nth);
    gpulu_status status = job_run(&j);
    allocation_fail_at(0);
    bool reached = nth > 0 && allocation_count() - attempts >= nth;
    if (reached && status != GPULU_OK) {
        EXPECT_STATUS(status, GPULU_OUT_OF_MEMORY);
        EXPECT_TEXT(gpulu_last_error(), " bytes");
        expect_matrix(job_state(&j), before, 0, "after the failure");
        status = job_run(&j);
    }
    EXPECT_OK(status);
    dense after = job_state(&j);
    if (nth == 0) {
        right->rows = after.rows;
        assign(*right, after);
    }
    expect_matrix(after, *right, 1e4 * epsilon(), "the result");
    end_case();
    end_case();
    return reached;
}

static int64_t fail_each_allocation(job_kind kind, setting s)
{
    begin_case("%s", s.streamed ? "streamed" : "in core");
    dense a = repeated(conditioned(s.n, 10), s.count);
    dense right = zeros(3 * elements(a) + 100 * s.n * s.count, 1, 1);
    survives_failure(kind, a, s, 0, &right);
    int64_t live = allocation_live();
    int64_t nth = 1;
    while (nth < MOST_ALLOCATIONS && survives_failure(kind, a, s, nth, &right))
        nth++;
    EXPECT(nth < MOST_ALLOCATIONS);
    EXPECT_EQUAL(allocation_live(), live);
    end_case();
    return nth - 1;
}

static void in_each_call(void)
{
    const setting settings[] = {
        {70, 1, on_host(), false},
        {40, 3, {.kind = LISTED, .where = home()}, false},
    };
    for (job_kind kind = 0; kind < JOB_KINDS; kind++) {
        int64_t injected = 0;
        for (size_t s = 0; s < COUNT(settings); s++)
            if (s == 0 || (kind != JOB_GESV && (kind <= JOB_GETRI || !on(ON_GPU))))
                injected += fail_each_allocation(kind, settings[s]);
        /* The others may find all that they need in the workspace that setting them up has left. */
        if (kind == JOB_REFINE || kind == JOB_GESVX ||
            (kind == JOB_GETRF && !on(ON_CPU | ON_SHUFFLED)))
            expect(injected > 0, "job %d allocated nothing", (int)kind);
    }
}

static void out_of_core(void)
{
    EXPECT(fail_each_allocation(JOB_GESV, (setting){streamed_order(), 1, on_host(), true}) > 0);
}

static gpulu_status make_something(int what, gpulu_context **c, gpulu_matrix **m)
{
    static double data[8] = {1, 0, 0, 1, 1, 0, 0, 1};
    void *const list[] = {data, data + 4};
    int32_t pivots[2];
    switch (what) {
    case 0:
        return create_context(c);
    case 1:
        return gpulu_context_borrow(c);
    case 2:
        return gpulu_matrix_create(context(), GPULU_DOUBLE, 2000, 3, 2, m);
    case 3:
        return gpulu_matrix_wrap(context(), GPULU_DOUBLE, 2, 2, 2, data, 2, 4, m);
    case 4:
        return gpulu_matrix_wrap_pointers(context(), GPULU_DOUBLE, 2, 2, 2, list, 2, m);
    default:
        return gpulu_dgetrf(NULL, 2, 2, data, 2, pivots, NULL);
    }
}

static void in_each_constructor(void)
{
    context();
    for (int what = 0; what < 6; what++) {
        bool reached = true;
        int64_t live = 0;
        /* The round with no failure lets the context keep whatever it keeps. */
        for (int64_t nth = 0; reached && nth < MOST_ALLOCATIONS; nth++) {
            begin_case("constructor %d, allocation %" PRId64, what, nth);
            gpulu_context *c = NULL;
            gpulu_matrix *m = NULL;
            int64_t attempts = allocation_count();
            allocation_fail_at(nth);
            gpulu_status status = make_something(what, &c, &m);
            allocation_fail_at(0);
            reached = allocation_count() - attempts >= nth;
            EXPECT_STATUS(status, reached && nth > 0 ? GPULU_OUT_OF_MEMORY : GPULU_OK);
            EXPECT(status == GPULU_OK || (!c && !m));
            EXPECT(reached || nth > 1);
            gpulu_matrix_destroy(m);
            gpulu_context_destroy(c);
            gpulu_shutdown();
            live = nth == 0 ? allocation_live() : live;
            EXPECT_EQUAL(allocation_live(), live);
            end_case();
        }
    }
}

static void repeated_call_allocates_nothing(void)
{
    for (size_t c = 0; c < 3 * (size_t)JOB_KINDS; c++) {
        job_kind kind = (job_kind)(c / 3);
        int64_t count = c % 3 == 2 && kind != JOB_GESV ? 5 : 1;
        job j = begin_job(kind, context(), random_batch(70, 70, count),
                          c % 3 == 1 ? on_host() : at_home());
        EXPECT_OK(job_run(&j));
        job_reset(&j);
        int64_t before = allocation_count();
        EXPECT_OK(job_run(&j));
        EXPECT_EQUAL(allocation_count() - before, 0);
        end_case();
    }
}

const test allocation_tests[] = {
    {"in-each-call", in_each_call, "d", ON_BACKENDS | ON_VENDOR, NORMAL},
    {"out-of-core", out_of_core, "z", ON_BACKENDS, NORMAL},
    {"in-each-constructor", in_each_constructor, "d", ON_BACKENDS | ON_AUTO, NORMAL},
    {"repeated-call", repeated_call_allocates_nothing, "z", ON_ALL, NORMAL},
    {0},
};
