#include "measure.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "device.h"
#include "testing.h"
#include "trace.h"
#include "watch.h"

enum { FEWEST_RUNS = 3, MOST_RUNS = 50, WARM_UP_ORDER = 4096 };

/* Above this many flops a warm-up at full size would take tenths of a second. */
static const double long_case_flops = 8e12;

/* Two runs in a row that are this long, and agree to within this fraction, stand for FEWEST_RUNS:
 * the median of those two and any third would lie between them. The first may be the warm-up. */
static const double steady_seconds = 2e-3;
static const double steady_fraction = 0.02;

/* The contexts that small cases reuse, by backend and by variant + 1. A peer's variant is -1. */
static gpulu_context *kept[GPULU_BACKEND_CPU + 1][MOST_CHOICES + 1];

static void tune(gpulu_context *context, const char *variant)
{
    for (const char *rest = variant; *rest != '\0';) {
        const int length = (int)strcspn(rest, "=");
        char name[128];
        (void)snprintf(name, sizeof name, "%.*s", length, rest);
        char *end = NULL;
        const int64_t value = rest[length] == '=' ? strtoll(rest + length + 1, &end, 10) : 0;
        if (end == NULL || end == rest + length + 1 || (*end != ',' && *end != '\0') ||
            !tuning_override(context, name, value)) {
            (void)fprintf(stderr, "gpulu_bench: '%s' is not NAME=INTEGER for a known constant\n",
                          rest);
            exit(2);
        }
        rest = end + (*end == ',');
    }
}

void measure_check_variants(const options *o)
{
    gpulu_context *context = NULL;
    const gpulu_status status = gpulu_context_create(GPULU_BACKEND_AUTO, -1, &context);
    require(status == GPULU_OK, gpulu_last_error());
    for (int v = 0; v < o->variant_count; v++)
        tune(context, o->variants[v]);
    gpulu_context_destroy(context);
}

void measure_release(void)
{
    for (int backend = 0; backend <= GPULU_BACKEND_CPU; backend++)
        for (int v = 0; v <= MOST_CHOICES; v++) {
            gpulu_context_destroy(kept[backend][v]);
            kept[backend][v] = NULL;
        }
}

static gpulu_status create_context(const contender *who, gpulu_context **context)
{
    if (who->profile == NULL)
        return gpulu_context_create(who->backend, -1, context);
    const char *callers = getenv("GPULU_PROFILE");
    char before[16];
    (void)snprintf(before, sizeof before, "%s", callers != NULL ? callers : "");
    setenv("GPULU_PROFILE", who->profile, 1);
    const gpulu_status status = gpulu_context_create(GPULU_BACKEND_CUDA, -1, context);
    setenv("GPULU_PROFILE", before, 1);
    return status;
}

/* Creates *context if it is NULL, and gives it the contender's options. */
static bool set_up(gpulu_context **context, const contender *who, const char *variant,
                   int64_t limit)
{
    if (*context == NULL) {
        if (create_context(who, context) != GPULU_OK)
            return false;
        tune(*context, variant);
    }
    const gpulu_pivoting pivoting = who->no_pivoting ? GPULU_PIVOTING_NONE : GPULU_PIVOTING_PARTIAL;
    return gpulu_set_option(*context, GPULU_OPTION_PIVOTING, pivoting) == GPULU_OK &&
           gpulu_set_option(*context, GPULU_OPTION_ASYNC, who->async) == GPULU_OK &&
           gpulu_set_option(*context, GPULU_OPTION_FAST_MATH, who->fast_math) == GPULU_OK &&
           gpulu_set_option(*context, GPULU_OPTION_MEMORY_LIMIT, limit) == GPULU_OK;
}

/* Expects the input in place, and leaves the last run's result there. Returns NaN on failure.
 * `warm_up` is the time of a run of the same case just before, or NaN. */
static double median_seconds(trial *t, double budget, double warm_up)
{
    double times[MOST_RUNS];
    size_t runs = 0;
    for (const double begun = seconds_now();;) {
        const double start = seconds_now();
        if (!t->who->library->execute(t))
            return NAN;
        const double stop = seconds_now();
        const double seconds = stop - start;
        const double previous = runs > 0 ? times[runs - 1] : warm_up;
        times[runs++] = seconds;
        const bool steady =
            seconds > steady_seconds && fabs(previous - seconds) < steady_fraction * seconds;
        const bool out_of_time = stop - begun + seconds > budget;
        if (runs == MOST_RUNS || (out_of_time && (steady || runs >= FEWEST_RUNS)))
            break;
        trial_restore(t);
    }
    return median_of(times, runs);
}

/* Returns the run's time, or NaN on failure. */
static double run_and_restore(trial *t)
{
    const double start = seconds_now();
    const bool ran = t->who->library->execute(t);
    const double seconds = seconds_now() - start;
    trial_restore(t);
    return ran ? seconds : (double)NAN;
}

/* Runs the leading block of a long case, and leaves the whole trial's input in place. */
static void warm_up_smaller(const trial *whole)
{
    trial t = trial_open(&whole->problem, whole->who, WARM_UP_ORDER);
    t.context = whole->context;
    if (t.who->library->prepare(&t))
        t.who->library->execute(&t);
    t.who->library->finish(&t);
    /* Where only the matrix was overwritten, putting back the block's columns is enough. */
    (void)trial_open(&whole->problem, whole->who,
                     t.problem.operation == FACTOR ? WARM_UP_ORDER : 0);
}

static void trace_one_run(trial *t, double seconds, const char *label, int variant)
{
    if (!trace_start())
        return;
    trial_restore(t);
    /* CUPTI prepares each kernel at its first launch, which would swamp a short case. */
    if (!(seconds > 0.2))
        run_and_restore(t);
    trace_discard();
    t->who->library->execute(t);
    trace_stop(label, variant);
}

static void run(trial *t, const options *o, measurement *m)
{
    const problem *p = &t->problem;
    const bool is_long = problem_flops(p) > long_case_flops && p->count == 1;
    if (is_long)
        warm_up_smaller(t);
    if (!t->who->library->prepare(t))
        return;
    if (p->known_solution) {
        t->who->library->execute(t);
        return;
    }
    const double warm_up = is_long ? (double)NAN : run_and_restore(t);
    if (is_long || !isnan(warm_up))
        m->seconds = median_seconds(t, o->seconds, warm_up);
}

/* Fails a measurement that timed the wrong thing, such as the CPU in a case meant for the GPU. */
static void reject(measurement *m, const char *reason)
{
    (void)snprintf(m->failure, sizeof m->failure, "%s", reason);
    m->seconds = NAN;
}

static void check_path(const trial *t, measurement *m)
{
    if ((t->who->quarter_memory || !t->problem.on_host) && strstr(m->path, "cpu") != NULL)
        reject(m, "it ran on the CPU");
    else if (t->who->quarter_memory && strstr(m->path, "out-of-core") == NULL)
        reject(m, "it did not stream");
}

static void check(trial *t, measurement *m)
{
    if (t->problem.kind != UNIFORM && t->problem.operation == FACTOR && trial_swapped_rows(t))
        reject(m, "the pivots are not 1, 2, 3, ...");
    m->residual = trial_residual(t);
    if (isnan(m->residual))
        m->residual = INFINITY;
    if (t->problem.known_solution || t->who->refined)
        m->backward_error = backward_error(t->original_a, t->original_b, t->b);
    if (t->problem.known_solution)
        m->forward_error = trial_forward_error(t);
}

measurement measure(const problem *p, const contender *who, int variant, const options *o,
                    const char *label)
{
    measurement m = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, "", "", ""};
    trial t = trial_open(p, who, 0);
    const bool fresh = p->cols >= FRESH_CONTEXT_ORDER || who->quarter_memory;
    const int64_t limit = who->quarter_memory ? (int64_t)problem_bytes(p) / 4 : 0;
    gpulu_context *own = NULL;
    gpulu_context **context = fresh ? &own : &kept[who->backend][variant + 1];

    if (limit > 0)
        watch_start();
    if (who->library == &gpulu_library) {
        if (!set_up(context, who, variant < 0 ? "" : o->variants[variant], limit))
            (void)snprintf(t.failure, sizeof t.failure, "%s", gpulu_last_error());
        t.context = *context;
    }
    if (t.failure[0] == '\0')
        run(&t, o, &m);
    if (limit > 0) {
        watch_stop(&m.device_bytes, &m.host_bytes);
        m.limit_bytes = (double)limit;
    }
    if (o->trace && variant >= 0 && t.failure[0] == '\0')
        trace_one_run(&t, m.seconds, label, variant);
    if (t.context != NULL)
        m.path = gpulu_last_path(t.context);
    memcpy(m.kernels, t.kernels, sizeof m.kernels);
    if (own != NULL)
        m.workspace_bytes = (double)context_peak_memory(own);
    if (who->refined && p->count == 1)
        m.iterations = t.iterations;
    who->library->finish(&t);
    gpulu_context_destroy(own);

    memcpy(m.failure, t.failure, sizeof m.failure);
    if (m.failure[0] == '\0')
        check_path(&t, &m);
    if (m.failure[0] == '\0' && o->check && !is_product(p))
        check(&t, &m);
    return m;
}
