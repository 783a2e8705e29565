/* Chooses the tests and runs each under cmocka. Its TAP goes to stdout; failures, slow tests, skips
 * and the totals go to stderr. */
#include <fnmatch.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "check.h"
#include "clock.h"
#include "paths.h"
#include "places.h"
#include "random.h"
#include "restart.h"

enum { EXIT_USAGE = 2, EXIT_SKIPPED = 77, MOST_FILTERS = 32, MOST_RUNS = 4096, MOST_FATAL = 20 };

struct suite_state suite = {.level = NORMAL, .name = ""};

static const struct topic {
    const char *name;
    const test *tests;
} topics[] = {
    {"getrf", getrf_tests},
    {"getrs", getrs_tests},
    {"getri", getri_tests},
    {"getri-block", getri_block_tests},
    {"layouts", layout_tests},
    {"views", view_tests},
    {"batch", batch_tests},
    {"tuned", tuned_tests},
    {"on-chip", on_chip_tests},
    {"middle", middle_tests},
    {"band", band_tests},
    {"device", device_function_tests},
    {"cases", case_tests},
    {"scaled", scaled_tests},
    {"results", result_tests},
    {"determinant", determinant_tests},
    {"transfer", transfer_tests},
    {"lapack", lapack_call_tests},
    {"batched-calls", batched_call_tests},
    {"cheap-handles", cheap_handle_tests},
    {"state", state_tests},
    {"arguments", argument_tests},
    {"combined", combined_tests},
    {"context", context_tests},
    {"refine", refine_tests},
    {"gesvx", gesvx_tests},
    {"fast-math", fast_math_tests},
    {"out-of-core", out_of_core_tests},
    {"progress", progress_tests},
    {"allocation", allocation_tests},
    {"files", matrix_file_tests},
    {"shuffle", shuffle_tests},
    {"streams", stream_tests},
    {"process", process_tests},
    {"huge", huge_tests},
    {"range", range_tests},
    {"mask", mask_tests},
    {"unequal", unequal_tests},
    {"unpivoted", unpivoted_tests},
    {"unswapped", unswapped_tests},
    {"short-panel", short_panel_tests},
    {"tiles", tile_tests},
};

static struct options {
    unsigned paths;
    const char *filters[MOST_FILTERS];
    size_t filter_count;
    const char *exclusions[MOST_FILTERS];
    size_t exclusion_count;
    unsigned timeout;
    unsigned long shard, shards; /* of every `shards` tests, it runs the one of this number */
    bool list;
} options = {.shard = 1, .shards = 1};

/* One test, for one type, on one path. */
typedef struct run {
    const test *test;
    suite_path path;
    gpulu_type type;
    char name[96];
} run;

static run runs[MOST_RUNS];
static size_t run_count;
static char *outcomes;

static _Noreturn void usage(const char *complaint)
{
    fprintf(stderr,
            "gpulu_suite: cannot use \"%s\"\n"
            "Usage: gpulu_suite [--path cpu|shuffled|native|vendor|auto]...\n"
            "                   [--level reduced|normal|full] [--filter GLOB]...\n"
            "                   [--exclude GLOB]... [--shard K/N] [--timeout SECONDS] [--list]\n"
            "A glob matches PATH/TOPIC/TEST/TYPE, or the same without PATH/.\n",
            complaint);
    exit(EXIT_USAGE);
}

static unsigned index_of(const char *word, const char *const *words, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (strcmp(word, words[i]) == 0)
            return i;
    usage(word);
}

static void take_shard(const char *text)
{
    char *end = NULL;
    options.shard = strtoul(text, &end, 10);
    options.shards = *end == '/' ? strtoul(end + 1, &end, 10) : 0;
    if (*end || options.shard < 1 || options.shard > options.shards)
        usage(text);
}

static void take_option(const char *name, const char *value)
{
    static const char *const levels[] = {"reduced", "normal", "full"};
    if (strcmp(name, "--path") == 0)
        options.paths |= 1U << index_of(value, path_names, PATH_COUNT);
    else if (strcmp(name, "--level") == 0)
        suite.level = (suite_level)index_of(value, levels, COUNT(levels));
    else if (strcmp(name, "--filter") == 0 && options.filter_count < MOST_FILTERS)
        options.filters[options.filter_count++] = value;
    else if (strcmp(name, "--exclude") == 0 && options.exclusion_count < MOST_FILTERS)
        options.exclusions[options.exclusion_count++] = value;
    else if (strcmp(name, "--shard") == 0)
        take_shard(value);
    else if (strcmp(name, "--timeout") == 0 && strtol(value, NULL, 10) > 0)
        options.timeout = (unsigned)strtol(value, NULL, 10);
    else
        usage(name);
}

static void parse(int count, char **arguments)
{
    for (int i = 1; i < count; i++) {
        if (strcmp(arguments[i], "--list") == 0) {
            options.list = true;
            continue;
        }
        if (i + 1 == count)
            usage(arguments[i]);
        take_option(arguments[i], arguments[i + 1]);
        i++;
    }
    if (options.paths == 0)
        options.paths = ON_ALL;
}

static const char *without_path(const char *name)
{
    return name + strcspn(name, "/") + 1;
}

static bool matches_any(const char *name, const char *const *globs, size_t count)
{
    for (size_t g = 0; g < count; g++)
        if (fnmatch(globs[g], name, 0) == 0 || fnmatch(globs[g], without_path(name), 0) == 0)
            return true;
    return false;
}

static bool runs_in(const test *t, gpulu_type type)
{
    if (strchr(t->types, "SDCZ"[type]))
        return true;
    return strchr(t->types, "sdcz"[type]) && (suite.level > REDUCED || !strpbrk(t->types, "SDCZ"));
}

/* The turns shift after each round, so that no shard gets all the tests of one type. */
static bool is_this_shards_turn(void)
{
    static unsigned long seen;
    const unsigned long turn = (seen + seen / options.shards) % options.shards;
    seen++;
    return turn + 1 == options.shard;
}

static void plan_test(unsigned path_index, const char *topic, const test *t)
{
    suite_path path = (suite_path)(1U << path_index);
    if (!(path & t->paths & options.paths) || t->level > suite.level)
        return;
    for (gpulu_type type = GPULU_FLOAT; type <= GPULU_COMPLEX_DOUBLE; type++) {
        run next = {t, path, type, ""};
        snprintf(next.name, sizeof next.name, "%s/%s/%s/%c", path_names[path_index], topic, t->name,
                 "sdcz"[type]);
        if (!runs_in(t, type) ||
            (options.filter_count &&
             !matches_any(next.name, options.filters, options.filter_count)) ||
            matches_any(next.name, options.exclusions, options.exclusion_count) ||
            !is_this_shards_turn())
            continue;
        if (run_count == MOST_RUNS)
            usage("so many tests");
        runs[run_count++] = next;
    }
}

static void plan(void)
{
    for (unsigned p = 0; p < PATH_COUNT; p++)
        for (size_t t = 0; t < COUNT(topics); t++)
            for (const test *each = topics[t].tests; each->name; each++)
                plan_test(p, topics[t].name, each);
}

/* The same test has the same data on every path, whatever else runs. */
static void seed_from(const char *name)
{
    uint64_t seed = 0;
    for (const char *c = without_path(name); *c; c++) {
        seed += (unsigned char)*c;
        seed = random_step(&seed);
    }
    random_seed(seed);
}

static void call_test(void *argument)
{
    ((const run *)argument)->test->run();
}

static void run_under_cmocka(void **state)
{
    /* A memory checker or an emulator is slow; time on a GPU is dear. */
    unsigned usual = (unsigned)sized(600, 300, suite.level == FULL ? 60 : 30);
    restart_arm(options.timeout ? options.timeout : usual);
    run_guarded(call_test, *state);
    const char *fault = device_fault();
    if (!expect(!fault, "the GPU is left unusable: %s", fault ? fault : ""))
        restart_now();
    path_tidy(checks_failed() > 0);
    restart_disarm();
    assert_int_equal(checks_failed(), 0);
    if (checks_skip_reason())
        skip();
}

static size_t count_outcomes(outcome which)
{
    size_t count = 0;
    for (size_t r = 0; r < run_count; r++)
        count += outcomes[r] == (char)which;
    return count;
}

/* A restart costs seconds, so one fault is not met again in every type. */
static const char *reason_to_pass_over(size_t index)
{
    if (count_outcomes(FATAL) >= MOST_FATAL)
        return "too many tests have ended the process";
    for (size_t r = 0; r < index; r++)
        if (runs[r].test == runs[index].test && runs[r].path == runs[index].path &&
            outcomes[r] == FATAL)
            return "it ended the process in another type";
    return NULL;
}

static outcome run_one(size_t index)
{
    run *r = &runs[index];
    const char *reason = reason_to_pass_over(index);
    if (reason) {
        fprintf(stderr, "SKIP %s: %s\n", r->name, reason);
        return SKIPPED;
    }
    suite.type = r->type;
    suite.name = r->name;
    seed_from(r->name);
    checks_reset();
    outcomes[index] = FATAL;
    double start = seconds_now();
    const struct CMUnitTest one[] = {{r->name, run_under_cmocka, NULL, NULL, r}};
    bool failed = cmocka_run_group_tests_name(r->name, one, NULL, NULL) != 0;
    fflush(stdout);
    if (seconds_now() - start > 1)
        fprintf(stderr, "SLOW %s: %.1f s\n", r->name, seconds_now() - start);
    if (failed)
        return FAILED;
    if (checks_skip_reason())
        fprintf(stderr, "SKIP %s: %s\n", r->name, checks_skip_reason());
    return checks_skip_reason() ? SKIPPED : PASSED;
}

/* What a test comes to when this machine or this build lacks its path. */
static outcome outcome_without(suite_path path)
{
    const char *required = getenv("GPULU_REQUIRE_GPU");
    return (path & ON_GPU) && required && strcmp(required, "1") == 0 ? FAILED : SKIPPED;
}

static void run_path(unsigned path_index)
{
    suite_path path = (suite_path)(1U << path_index);
    const char *missing = NULL;
    bool entered = false;
    for (size_t r = 0; r < run_count; r++) {
        if (runs[r].path != path || outcomes[r] != PENDING)
            continue;
        if (!entered && (missing = path_enter(path)) != NULL)
            fprintf(stderr, "%s %s: %s\n",
                    outcome_without(path) == SKIPPED ? "SKIP" : "FAIL (GPULU_REQUIRE_GPU=1)",
                    path_names[path_index], missing);
        entered = true;
        outcomes[r] = (char)(missing ? outcome_without(path) : run_one(r));
    }
    if (entered)
        path_leave();
}

static int summarize(double seconds)
{
    size_t failed = count_outcomes(FAILED) + count_outcomes(FATAL);
    if (failed) {
        fputs("Failed:", stderr);
        for (size_t r = 0; r < run_count; r++)
            if (outcomes[r] == FAILED || outcomes[r] == FATAL)
                fprintf(stderr, " %s", runs[r].name);
        fputs("\n", stderr);
    }
    fprintf(stderr, "%zu passed, %zu failed, %zu skipped; %.1f s since the last start\n",
            count_outcomes(PASSED), failed, count_outcomes(SKIPPED), seconds);
    if (failed)
        return EXIT_FAILURE;
    return count_outcomes(PASSED) ? EXIT_SUCCESS : EXIT_SKIPPED;
}

int main(int count, char **arguments)
{
    if (count == 3 && strcmp(arguments[1], "--child") == 0)
        return run_child(arguments[2]);
    parse(count, arguments);
    plan();
    if (options.list) {
        for (size_t r = 0; r < run_count; r++)
            puts(runs[r].name);
        return EXIT_SUCCESS;
    }
    outcomes = restart_prepare(arguments, run_count);
    if (!outcomes)
        usage("so many tests");
    /* Paths often run side by side, and most products here are small. */
    setenv("OPENBLAS_NUM_THREADS", "2", 0);
    /* Otherwise each large array is mapped afresh, and page faults take half of the time. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    cmocka_set_message_output(CM_OUTPUT_TAP);
    double start = seconds_now();
    for (unsigned p = 0; p < PATH_COUNT; p++)
        run_path(p);
    return summarize(seconds_now() - start);
}
