/* gpulu_tune: searches a family's tuned constants on the GPU at hand, and writes its table.
 *
 * It takes the constants one at a time, from the values that the library was built with, and
 * changes one only for a gain beyond the noise. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "searches.h"
#include "support/variables.h"
#include "testing.h"

enum { TYPES = 4 };

static const double deadline_seconds = 540;
static const double longest_case_seconds = 0.7;
/* A value must be this much faster on average, twice. At one order of a batch, less than the second
 * share counts as no difference. */
static const double least_mean_gain = 0.005;
static const double least_order_gain = 0.02;

/* The search in one type. */
typedef struct tuner {
    gpulu_type type;
    gpulu_context *context;
    int64_t largest_order; /* of a single matrix that is quick enough to time */
} tuner;

static void set(const tuner *t, const search *s, int64_t value)
{
    require(tuning_override(t->context, s->name, value), "a search names no constant");
}

static problem generated(const tuner *t, const search *s, int64_t n)
{
    const int64_t members = (int64_t)fmin(2e5, fmax(16, 3e7 / (double)(n * n)));
    const problem p = {.operation = s->operation,
                       .type = t->type,
                       .rows = n,
                       .cols = n,
                       .ld = n,
                       .count = s->kind == AMONG_VALUES ? 1 : members,
                       .nrhs = s->operation == FACTOR_AND_SOLVE,
                       .kind = s->no_pivoting ? SHIFTED : UNIFORM,
                       .sampled = true};
    problem_generate(&p);
    return p;
}

/* The least time of a few runs, or of one that is long. */
static double seconds_for(const tuner *t, const problem *p)
{
    static const contender gpulu = {.name = "gpulu", .library = &gpulu_library};
    trial run = trial_open(p, &gpulu, 0);
    run.context = t->context;
    require(gpulu_library.prepare(&run), run.failure);
    double least = INFINITY;
    for (int runs = 0; runs == 0 || (runs < 4 && runs * least < 0.004); runs++) {
        if (runs > 0)
            trial_restore(&run);
        const double start = seconds_now();
        require(gpulu_library.execute(&run), run.failure);
        least = fmin(least, seconds_now() - start);
    }
    gpulu_library.finish(&run);
    return least;
}

/* Each value's least time on the problem. The values take turns, so that a GPU that slows as it
 * warms up treats them alike. */
static void time_values(const tuner *t, const search *s, const problem *p, const int64_t *values,
                        int count, double *seconds)
{
    for (int round = 0; round < 2; round++)
        for (int v = 0; v < count; v++) {
            set(t, s, values[v]);
            seconds[v] = fmin(round > 0 ? seconds[v] : (double)INFINITY, seconds_for(t, p));
        }
}

/* Which of the values is fastest over the search's orders. The first wins unless it is beaten. */
static int64_t fastest_of(const tuner *t, const search *s, const int64_t *values, int count)
{
    double losses[MOST_VALUES + 1] = {0}; /* sums of ln(time / the first value's) */
    int orders = 0;
    for (; s->orders[orders] > 0 && s->orders[orders] <= t->largest_order; orders++) {
        const problem p = generated(t, s, s->orders[orders]);
        double seconds[MOST_VALUES + 1];
        time_values(t, s, &p, values, count, seconds);
        for (int v = 0; v < count; v++)
            losses[v] += log(seconds[v] / seconds[0]);
    }
    int best = 0;
    for (int v = 1; v < count; v++)
        best = losses[v] < losses[best] ? v : best;
    return values[losses[best] < -least_mean_gain * orders ? best : 0];
}

static int64_t search_values(const tuner *t, const search *s, int64_t present)
{
    int64_t values[MOST_VALUES + 1] = {present};
    int count = 1;
    for (int v = 0; v < MOST_VALUES && (v == 0 || s->values[v] > 0); v++)
        if (s->values[v] != present)
            values[count++] = s->values[v];
    values[1] = fastest_of(t, s, values, count);
    return values[1] == present ? present : fastest_of(t, s, values, 2);
}

/* Times each order on both sides of the threshold, and puts that where the total is least. */
static int64_t search_crossing(const tuner *t, const search *s, int64_t present)
{
    const bool is_last = s->kind == LAST_ORDER;
    int64_t best = is_last ? s->first - s->step : s->first;
    /* Sums of ln(time below the threshold / time above it), over the orders that are below. */
    double loss = 0;
    double least_loss = 0;
    double present_loss = 0;
    for (int64_t n = s->first; n <= s->last; n += s->step) {
        const problem p = generated(t, s, n);
        double seconds[2];
        time_values(t, s, &p, (const int64_t[]){n + 1, n - 1}, 2, seconds);
        const double difference = log(seconds[0] / seconds[1]);
        loss += fabs(difference) < least_order_gain ? 0 : difference;
        const int64_t threshold = is_last ? n : n + 1;
        present_loss = threshold <= present ? loss : present_loss;
        best = loss < least_loss ? threshold : best;
        least_loss = fmin(least_loss, loss);
    }
    return least_loss < present_loss ? best : present;
}

/* This also loads the kernels. */
static int64_t find_largest_order(const tuner *t)
{
    size_t unused = 0;
    size_t total = 0;
    device_require(cudaMemGetInfo(&unused, &total), "asking for the device's memory");
    const search plain = {.kind = AMONG_VALUES, .operation = FACTOR};
    for (int64_t n = 1000;; n += n / 4) {
        const problem p = generated(t, &plain, n);
        const double seconds = fmin(seconds_for(t, &p), seconds_for(t, &p));
        /* The next order needs twice the time, and two copies of over 1.5 times the bytes. */
        if (2 * seconds > longest_case_seconds || 8 * problem_bytes(&p) > total)
            return (int64_t)((double)n * fmin(1.25, cbrt(longest_case_seconds / seconds)));
    }
}

static void search_in_type(gpulu_type type, double deadline, int64_t found[][TYPES])
{
    tuner t = {.type = type};
    require(gpulu_context_create(GPULU_BACKEND_CUDA, -1, &t.context) == GPULU_OK,
            gpulu_last_error());
    t.largest_order = find_largest_order(&t);
    printf("%c, up to order %lld:\n", TYPE_LETTERS[type], (long long)t.largest_order);
    for (int row = 0; row < SEARCHES; row++) {
        const search *s = &searches[row];
        const int64_t present = tuning_value(t.context, type, s->name);
        const gpulu_pivoting pivoting =
            s->no_pivoting ? GPULU_PIVOTING_NONE : GPULU_PIVOTING_PARTIAL;
        require(gpulu_set_option(t.context, GPULU_OPTION_PIVOTING, pivoting) == GPULU_OK,
                gpulu_last_error());
        const bool late = seconds_now() > deadline;
        found[row][type] = late                      ? present
                           : s->kind == AMONG_VALUES ? search_values(&t, s, present)
                                                     : search_crossing(&t, s, present);
        set(&t, s, found[row][type]);
        if (late)
            printf("  %s: not searched, for lack of time\n", s->name);
        else if (found[row][type] != present)
            printf("  %s: %lld -> %lld\n", s->name, (long long)present,
                   (long long)found[row][type]);
    }
    gpulu_context_destroy(t.context);
}

static void write_table(FILE *file, int64_t found[][TYPES])
{
    struct cudaDeviceProp gpu;
    device_require(cudaGetDeviceProperties(&gpu, 0), "finding a GPU");
    (void)fprintf(
        file,
        "/* Written by gpulu_tune, for s, d, c and z. lib/tuning.h says what each means.\n"
        " * GPU: %s%s. CUDA %d.%d. */\n",
        gpu.name, value_of("GPULU_PROFILE") ? ", under GPULU_PROFILE" : "", CUDART_VERSION / 1000,
        CUDART_VERSION % 1000 / 10);
    for (int row = 0; row < SEARCHES; row++) {
        (void)fprintf(file, "TUNED(%s", searches[row].name);
        for (int type = 0; type < TYPES; type++)
            if (found[row][type] == NEVER)
                (void)fprintf(file, ", NEVER");
            else
                (void)fprintf(file, ", %lld", (long long)found[row][type]);
        (void)fprintf(file, ")\n");
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 || argv[1][0] == '-') {
        puts(
            "usage: gpulu_tune lib/backends/cuda/tuning\n"
            "Searches the constants of this GPU's family, or of the one that GPULU_PROFILE names,\n"
            "and replaces that family's table in the folder. It takes under 10 minutes, and needs\n"
            "the GPU to itself.");
        return argc == 2 && strcmp(argv[1], "--help") == 0 ? 0 : 2;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    const double begun = seconds_now();
    gpulu_context *context = NULL;
    require(gpulu_context_create(GPULU_BACKEND_CUDA, -1, &context) == GPULU_OK, gpulu_last_error());
    char *path = NULL;
    require(asprintf(&path, "%s/%s.inc", argv[1], context_family(context)) > 0, "out of memory");
    gpulu_context_destroy(context);
    /* Find a wrong folder now, but keep the old table until there is a new one. */
    (void)fclose(open_output(path, "a"));

    int64_t found[SEARCHES][TYPES];
    for (int type = 0; type < TYPES; type++)
        search_in_type((gpulu_type)type, begun + deadline_seconds * (type + 1) / TYPES, found);
    FILE *file = open_output(path, "w");
    write_table(file, found);
    require(!ferror(file) && fclose(file) == 0, "cannot write the table");
    printf("wrote %s after %.0f s\n", path, seconds_now() - begun);
    free(path);
    return 0;
}
