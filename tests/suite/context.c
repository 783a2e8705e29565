/* Contexts, their options, messages and the log. */
#include <stdio.h>
#include <unistd.h>

#include "harness.h"

static void options_round_trip(void)
{
    static const gpulu_option settable[] = {GPULU_OPTION_ASYNC, GPULU_OPTION_FAST_MATH};
    gpulu_context *c = fresh_context();
    EXPECT_TEXT(gpulu_last_path(c), "none");
    EXPECT_EQUAL(option(c, GPULU_OPTION_BACKEND),
                 on(ON_GPU) ? GPULU_BACKEND_CUDA : GPULU_BACKEND_CPU);
    for (size_t s = 0; s < COUNT(settable); s++) {
        EXPECT_EQUAL(option(c, settable[s]), 0);
        EXPECT_OK(gpulu_set_option(c, settable[s], 1));
        EXPECT_EQUAL(option(c, settable[s]), 1);
    }
    EXPECT_EQUAL(option(c, GPULU_OPTION_MEMORY_LIMIT), 0);
    EXPECT_OK(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, 1LL << 40));
    EXPECT_EQUAL(option(c, GPULU_OPTION_MEMORY_LIMIT), 1LL << 40);
    EXPECT_OK(gpulu_set_stream(c, NULL));
    EXPECT_OK(gpulu_synchronize(c));
    exercise(c, random_matrix(40, 40), on_host());
}

static void last_path(void)
{
    exercise(context(), random_matrix(40, 40), at_home());
    EXPECT(strcmp(gpulu_last_path(context()), expected_path()) == 0 ||
           (on(ON_AUTO) && strcmp(gpulu_last_path(context()), "vendor") == 0));
}

static void memory_used(void)
{
    gpulu_context *c = fresh_context();
    int64_t before = option(c, GPULU_OPTION_MEMORY_USED);
    int64_t bytes = bytes_of((dense){100, 100, 3, NULL});
    begin_case("with a matrix");
    created(c, suite.type, 100, 100, 3);
    EXPECT(option(c, GPULU_OPTION_MEMORY_USED) >= before + bytes);
    EXPECT(context_peak_memory(c) >= before + bytes);
    EXPECT_STATUS(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, bytes - 1),
                  GPULU_INVALID_ARGUMENT);
    end_case();
    /* The context may keep the block for the next matrix, but not against a limit. */
    EXPECT_OK(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, bytes - 1));
    EXPECT(option(c, GPULU_OPTION_MEMORY_USED) < bytes);
}

static void create_that_cannot_fit(void)
{
    gpulu_matrix *m = created(context(), suite.type, 1, 1, 1);
    EXPECT_STATUS(gpulu_matrix_create(context(), suite.type, 1 << 22, 1 << 22, 1, &m),
                  GPULU_OUT_OF_MEMORY);
    EXPECT(m == NULL);
    EXPECT_TEXT(gpulu_last_error(), "gpulu_matrix_wrap");
    gpulu_context *c = fresh_context();
    MUST(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, 1 << 20));
    EXPECT_STATUS(gpulu_matrix_create(c, suite.type, 600, 600, 1, &m), GPULU_OUT_OF_MEMORY);
    EXPECT_TEXT(gpulu_last_error(), "gpulu_matrix_wrap");
    exercise(context(), random_matrix(40, 40), at_home());
}

static void cpu_lacks_gpu_features(void)
{
    int stream = 0;
    EXPECT_STATUS(gpulu_set_stream(context(), &stream), GPULU_UNAVAILABLE);
    EXPECT_STATUS(gpulu_set_option(context(), GPULU_OPTION_ALGORITHM, GPULU_ALGORITHM_VENDOR),
                  GPULU_UNAVAILABLE);
    EXPECT_EQUAL(option(context(), GPULU_OPTION_ALGORITHM), GPULU_ALGORITHM_AUTO);
    /* Accepted, and no different. */
    MUST(gpulu_set_option(context(), GPULU_OPTION_ASYNC, 1));
    exercise(context(), zeros(40, 40, 2), at_home());
}

static void no_such_device(void)
{
    gpulu_context *c = context();
    EXPECT_STATUS(gpulu_context_create(GPULU_BACKEND_CUDA, 999, &c), GPULU_UNAVAILABLE);
    EXPECT(c == NULL);
    EXPECT_TEXT(gpulu_last_error(), "gpulu_context_create: ");
}

static void backend_from_the_environment(void)
{
    gpulu_context *c = NULL;
    set_environment("GPULU_BACKEND", "cpu");
    MUST(gpulu_context_create(GPULU_BACKEND_AUTO, -1, &c));
    EXPECT_EQUAL(option(c, GPULU_OPTION_BACKEND), GPULU_BACKEND_CPU);
    gpulu_context_destroy(c);

    set_environment("GPULU_BACKEND", "%s%n");
    EXPECT_STATUS(gpulu_context_create(GPULU_BACKEND_AUTO, -1, &c), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "GPULU_BACKEND");
    EXPECT_TEXT(gpulu_last_error(), "%s%n");
    /* An explicit choice outranks it. */
    fresh_context();
}

static int never_go_on(double fraction, void *user)
{
    (void)fraction;
    (void)user;
    return 1;
}

static void borrowing(void)
{
    gpulu_context *first = NULL;
    gpulu_context *second = NULL;
    gpulu_shutdown();
    MUST(gpulu_context_borrow(&first));
    MUST(gpulu_context_borrow(&second));
    EXPECT(first != second);
    /* A borrowed context outlives a shutdown. */
    gpulu_context_destroy(second);
    gpulu_shutdown();
    exercise(first, random_matrix(40, 40), at_home());
    EXPECT_OK(gpulu_set_option(first, GPULU_OPTION_FAST_MATH, 1));
    EXPECT_OK(gpulu_set_option(first, GPULU_OPTION_ASYNC, 1));
    EXPECT_OK(gpulu_set_option(first, GPULU_OPTION_MEMORY_LIMIT, 1LL << 40));
    EXPECT_OK(gpulu_set_progress(first, never_go_on, NULL));
    gpulu_context_destroy(first);

    int64_t allocations = allocation_count();
    MUST(gpulu_context_borrow(&second));
    EXPECT_EQUAL(allocation_count(), allocations);
    EXPECT_EQUAL(option(second, GPULU_OPTION_FAST_MATH), 0);
    EXPECT_EQUAL(option(second, GPULU_OPTION_ASYNC), 0);
    EXPECT_EQUAL(option(second, GPULU_OPTION_MEMORY_LIMIT), 0);

    /* Nor is it lent again while one of its matrices lives. */
    begin_case("with a matrix");
    const operand *m = operand_of(second, identity(40), at_home());
    gpulu_context_destroy(second);
    MUST(gpulu_context_borrow(&first));
    EXPECT(first != second);
    gpulu_context_destroy(first);
    EXPECT_OK(gpulu_getrf(m->handle));
    end_case();
    int64_t live = allocation_live();
    gpulu_shutdown();
    EXPECT(allocation_live() < live);
}

static void borrowed_without_the_last_ones_bad_pivot(void)
{
    const array *bad = array_of_integers((int32_t[]){1, 99}, 2, DEVICE);
    const array *lu = array_of(identity(2), DEVICE, 0);
    const array *b = array_of(identity(2), DEVICE, 0);
    gpulu_context *first = NULL;
    gpulu_context *second = NULL;
    MUST(gpulu_context_borrow(&first));
    EXPECT_OK(gpulu_set_option(first, GPULU_OPTION_ASYNC, 1));
    EXPECT_OK(xgetrs(first, GPULU_NO_TRANS, 2, 2, lu->data, 2, bad->data, b->data, 2));
    gpulu_context_destroy(first);
    MUST(gpulu_context_borrow(&second));
    EXPECT(second == first);
    EXPECT_OK(gpulu_synchronize(second));
    gpulu_context_destroy(second);
}

static void shared_device(void)
{
    EXPECT_EQUAL(option(fresh_context(), GPULU_OPTION_SHARED_DEVICE), 0);
    set_environment("GPULU_SHARED_DEVICE", "1");
    gpulu_context *c = fresh_context();
    EXPECT_EQUAL(option(c, GPULU_OPTION_SHARED_DEVICE), 1);
    exercise(c, random_matrix(sized(1100, 300, 9000), sized(9, 70, 200)), at_home());
    EXPECT_STATUS(gpulu_set_option(c, GPULU_OPTION_SHARED_DEVICE, 2), GPULU_INVALID_ARGUMENT);
    EXPECT_OK(gpulu_set_option(c, GPULU_OPTION_SHARED_DEVICE, 0));
    EXPECT_EQUAL(option(c, GPULU_OPTION_SHARED_DEVICE), 0);
}

static void texts(void)
{
    for (int status = GPULU_OK; status <= GPULU_INACCURATE; status++)
        for (int other = -1; other < status; other++)
            EXPECT(strcmp(gpulu_status_string((gpulu_status)status),
                          gpulu_status_string((gpulu_status)other)) != 0);
    EXPECT(strcmp(gpulu_version(), GPULU_VERSION) == 0);
    char release[32];
    (void)snprintf(release, sizeof release, "%d.%d.", GPULU_VERSION_MAJOR, GPULU_VERSION_MINOR);
    EXPECT(strncmp(gpulu_version(), release, strlen(release)) == 0);
}

static void fail_in_another_way(int index)
{
    EXPECT(gpulu_last_error()[0] == '\0');
    EXPECT_STATUS(xgetrf(NULL, -2 - index, 1, NULL, 1, NULL, NULL), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), index ? "m = -3" : "m = -2");
}

static void last_error_is_this_threads(void)
{
    EXPECT_STATUS(gpulu_getri(NULL), GPULU_INVALID_ARGUMENT);
    run_threads(2, fail_in_another_way);
    run_getrf(context(), identity(2), at_home());
    EXPECT_TEXT(gpulu_last_error(), "gpulu_getri: ");
}

/* What one solve, in a new context, prints to stdout and stderr. */
static const char *output_of_a_solve(void)
{
    enum { LENGTH = 4096 };
    gpulu_context *c = fresh_context();
    const array *a = array_of(random_matrix(40, 40), HOST, 0);
    const array *b = array_of(random_matrix(40, 1), home(), 0);
    int32_t pivots[40];
    FILE *file = tmpfile();
    if (!file)
        skip_because("cannot make a temporary file");
    fflush(NULL);
    const int saved[] = {dup(STDOUT_FILENO), dup(STDERR_FILENO)};
    for (int s = 0; s < 2; s++)
        dup2(fileno(file), STDOUT_FILENO + s);
    gpulu_status status = xgesv(c, 40, 1, a->data, 40, pivots, b->data, 40, NULL);
    fflush(NULL);
    for (int s = 0; s < 2; s++) {
        dup2(saved[s], STDOUT_FILENO + s);
        close(saved[s]);
    }
    EXPECT_OK(status);
    char *text = scratch(LENGTH, 1);
    EXPECT(pread(fileno(file), text, LENGTH - 1, 0) >= 0);
    fclose(file);
    return text;
}

static void log_only_when_asked(void)
{
    set_environment("GPULU_LOG", NULL);
    EXPECT_EQUAL((int64_t)strlen(output_of_a_solve()), 0);
    set_environment("GPULU_LOG", "1");
    const char *line = output_of_a_solve();
    char path[32];
    snprintf(path, sizeof path, "path=%s", expected_path());
    EXPECT_TEXT(line, "gpulu: gpulu_dgesv");
    EXPECT_TEXT(line, path);
    EXPECT_TEXT(line, "40x40");
    EXPECT_EQUAL(strstr(line, " kernel=") != NULL, strcmp(expected_path(), "native") == 0);
    EXPECT_TEXT(line, "a=host");
    EXPECT_TEXT(line, on(ON_GPU) ? "b=device" : "b=host");
    EXPECT_EQUAL((int64_t)strcspn(line, "\n") + 1, (int64_t)strlen(line));
}

static const char *path_of_getrf(gpulu_context *c, int64_t n, layout how)
{
    run_getrf(c, random_matrix(n, n), how);
    return gpulu_last_path(c);
}

static void where_work_runs(void)
{
    gpulu_context *c = context();
    if (!on(ON_AUTO)) {
        EXPECT_TEXT(path_of_getrf(c, 4, on_host()), expected_path());
        return;
    }
    EXPECT_TEXT(path_of_getrf(c, 4, on_host()), "cpu");
    EXPECT_TEXT(path_of_getrf(c, 4, at_home()), "native");
    EXPECT_TEXT(path_of_getrf(c, 4, (layout){.where = MANAGED}), "native");
    problem p = run_getrf(c, random_matrix(900, 900), on_host());
    EXPECT_TEXT(gpulu_last_path(c), "native");
    run_getrs(&p, GPULU_NO_TRANS, 1, on_host());
    EXPECT_TEXT(gpulu_last_path(c), "cpu");
    run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
    EXPECT_TEXT(gpulu_last_path(c), "native");
}

static void cpu_refuses_device_pointers(void)
{
    gpulu_context *c = NULL;
    gpulu_matrix *m = NULL;
    const array *on_device = array_of(identity(3), DEVICE, 0);
    const array *a = array_of(identity(3), HOST, 0);
    MUST(gpulu_context_create(GPULU_BACKEND_CPU, -1, &c));
    gpulu_matrix *own = created(c, suite.type, 3, 3, 1);
    EXPECT_STATUS(gpulu_matrix_wrap(c, suite.type, 3, 3, 1, on_device->data, 3, 0, &m),
                  GPULU_INVALID_ARGUMENT);
    EXPECT_STATUS(gpulu_upload(own, on_device->data, 3), GPULU_INVALID_ARGUMENT);
    EXPECT_STATUS(gpulu_norm1(own, on_device->data), GPULU_INVALID_ARGUMENT);
    EXPECT_STATUS(xgetrf(c, 3, 3, a->data, 3, on_device->data, NULL), GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "device");
    EXPECT(array_unchanged(a) && array_unchanged(on_device));
    gpulu_context_destroy(c);
}

const test context_tests[] = {
    {"options", options_round_trip, "d", ON_ALL, REDUCED},
    {"last-path", last_path, "d", ON_ALL, NORMAL},
    {"memory-used", memory_used, "z", ON_BACKENDS, REDUCED},
    {"cannot-fit", create_that_cannot_fit, "s", ON_BACKENDS, NORMAL},
    {"cpu-lacks-gpu-features", cpu_lacks_gpu_features, "d", ON_CPU, REDUCED},
    {"no-such-device", no_such_device, "d", ON_BACKENDS, NORMAL},
    {"environment", backend_from_the_environment, "d", ON_BACKENDS, REDUCED},
    {"borrowing", borrowing, "d", ON_BACKENDS | ON_AUTO, REDUCED},
    {"borrowed-clean", borrowed_without_the_last_ones_bad_pivot, "d", ON_NATIVE | ON_AUTO, REDUCED},
    {"shared-device", shared_device, "sDcz", ON_CPU | ON_NATIVE, REDUCED},
    {"texts", texts, "d", ON_CPU, REDUCED},
    {"last-error", last_error_is_this_threads, "d", ON_CPU, REDUCED},
    {"log", log_only_when_asked, "d", ON_CPU | ON_NATIVE | ON_VENDOR, NORMAL},
    {"where-work-runs", where_work_runs, "d", ON_GPU &ON_ALL, NORMAL},
    {"cpu-refuses-device-pointers", cpu_refuses_device_pointers, "d", ON_NATIVE, REDUCED},
    {0},
};
