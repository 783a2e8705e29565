#include "paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "check.h"
#include "settings.h"
#include "shuffled.h"
#include "testing.h"

const char *const path_names[PATH_COUNT] = {"cpu", "shuffled", "native", "vendor", "auto"};

static gpulu_context *shared;
static gpulu_context *vendor;
static _Thread_local bool is_main_thread;

static gpulu_algorithm algorithm(void)
{
    if (on(ON_VENDOR))
        return GPULU_ALGORITHM_VENDOR;
    return on(ON_NATIVE) ? GPULU_ALGORITHM_NATIVE : GPULU_ALGORITHM_AUTO;
}

gpulu_status create_context(gpulu_context **made)
{
    gpulu_backend backend = on(ON_GPU) ? GPULU_BACKEND_CUDA : GPULU_BACKEND_CPU;
    gpulu_status status =
        gpulu_context_create(on(ON_AUTO) ? GPULU_BACKEND_AUTO : backend, -1, made);
    if (status != GPULU_OK)
        return status;
    if (on(ON_SHUFFLED))
        tune_small(*made);
    /* Otherwise a warp would do nearly every solve of so small a size. */
    if (on(ON_GPU) && suite.level == REDUCED)
        tune(*made, "column_solve_order", 40);
    return gpulu_set_option(*made, GPULU_OPTION_ALGORITHM, algorithm());
}

/* Some parts of the library are loaded only when first used, so this uses them. */
static gpulu_status try_path(void)
{
    gpulu_context *trial = NULL;
    gpulu_status status =
        gpulu_context_create(on(ON_GPU) ? GPULU_BACKEND_CUDA : GPULU_BACKEND_CPU, -1, &trial);
    if (status == GPULU_OK && on(ON_VENDOR)) {
        double one = 1;
        int32_t pivot = 0;
        status = gpulu_set_option(trial, GPULU_OPTION_ALGORITHM, GPULU_ALGORITHM_VENDOR);
        if (status == GPULU_OK)
            status = gpulu_dgetrf(trial, 1, 1, &one, 1, &pivot, NULL);
    }
    gpulu_context_destroy(trial);
    return status;
}

const char *path_enter(suite_path path)
{
    suite.path = path;
    is_main_thread = true;
    /* Default contexts follow the path too, as far as they can. */
    if (on(ON_AUTO))
        unsetenv("GPULU_BACKEND");
    else
        setenv("GPULU_BACKEND", on(ON_GPU) ? "cuda" : "cpu", 1);
    /* Any other failure is left for the tests to report. */
    if (try_path() == GPULU_UNAVAILABLE)
        return gpulu_last_error();
    if (on(ON_SHUFFLED))
        shuffled_install();
    return NULL;
}

static void drop_contexts(void)
{
    gpulu_context_destroy(shared);
    gpulu_context_destroy(vendor);
    shared = vendor = NULL;
    gpulu_shutdown();
}

void path_leave(void)
{
    drop_contexts();
    context_replace_cpu_backend(NULL);
}

void path_tidy(bool failed)
{
    allocation_fail_at(0);
    if (failed)
        drop_contexts();
    if (!shared)
        return;
    gpulu_set_progress(shared, NULL, NULL);
    gpulu_set_option(shared, GPULU_OPTION_ALGORITHM, algorithm());
    gpulu_set_option(shared, GPULU_OPTION_ASYNC, 0);
    gpulu_set_option(shared, GPULU_OPTION_FAST_MATH, 0);
    gpulu_set_option(shared, GPULU_OPTION_MEMORY_LIMIT, 0);
}

gpulu_context *context(void)
{
    if (!shared)
        MUST(create_context(&shared));
    return shared;
}

static void destroy_context(void *made)
{
    gpulu_context_destroy(made);
}

gpulu_context *fresh_context(void)
{
    gpulu_context *made = NULL;
    gpulu_status status = create_context(&made);
    defer(destroy_context, made);
    MUST(status);
    return made;
}

gpulu_context *vendor_context(void)
{
    if (!is_main_thread)
        return NULL;
    if (!vendor) {
        MUST(gpulu_context_create(GPULU_BACKEND_CUDA, -1, &vendor));
        MUST(gpulu_set_option(vendor, GPULU_OPTION_ALGORITHM, GPULU_ALGORITHM_VENDOR));
    }
    return vendor;
}

int64_t option(const gpulu_context *of, gpulu_option which)
{
    int64_t value = -1;
    EXPECT_OK(gpulu_get_option(of, which, &value));
    return value;
}

const char *expected_path(void)
{
    if (on(ON_VENDOR))
        return "vendor";
    return on(ON_GPU) ? "native" : "cpu";
}

typedef struct variable {
    const char *name;
    char *value;
} variable;

static void put_variable(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

static void restore_variable(void *object)
{
    variable *before = object;
    put_variable(before->name, before->value);
    free(before->value);
}

void set_environment(const char *name, const char *value)
{
    variable *before = scratch(1, sizeof *before);
    const char *old = getenv(name);
    *before = (variable){name, old ? strdup(old) : NULL};
    defer(restore_variable, before);
    put_variable(name, value);
}
