/* What a test is, and what it may know of the run that it is part of. */
#ifndef SUITE_SUITE_H
#define SUITE_SUITE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gpulu.h"

#define COUNT(list) (sizeof(list) / sizeof((list)[0]))

typedef enum suite_path {
    ON_CPU = 1,
    ON_SHUFFLED = 2,
    ON_NATIVE = 4,
    ON_VENDOR = 8,
    ON_AUTO = 16
} suite_path;

/* Sets of paths. */
enum {
    ON_GPU = ON_NATIVE | ON_VENDOR | ON_AUTO,
    ON_ALL = ON_CPU | ON_SHUFFLED | ON_GPU,
    ON_OURS = ON_ALL & ~ON_VENDOR,
    ON_BACKENDS = ON_CPU | ON_SHUFFLED | ON_NATIVE
};

typedef enum suite_level { REDUCED, NORMAL, FULL } suite_level;

typedef struct test {
    const char *name;
    void (*run)(void);
    /* It runs once for each of these letters of "sdcz". If some are capitals, the reduced level
     * runs only those. */
    const char *types;
    unsigned paths;
    suite_level level; /* the lowest at which it runs */
} test;

/* Each topic's tests, ended by one with no name. */
extern const test allocation_tests[], argument_tests[], batch_tests[], case_tests[],
    combined_tests[], context_tests[], determinant_tests[], fast_math_tests[], getrf_tests[],
    on_chip_tests[], middle_tests[], getri_tests[], getri_block_tests[], layout_tests[],
    view_tests[], getrs_tests[], huge_tests[], lapack_call_tests[], mask_tests[],
    matrix_file_tests[], out_of_core_tests[], process_tests[], range_tests[], progress_tests[],
    refine_tests[], result_tests[], scaled_tests[], shuffle_tests[], state_tests[], stream_tests[],
    transfer_tests[], tuned_tests[], unequal_tests[], unpivoted_tests[], unswapped_tests[],
    short_panel_tests[], tile_tests[], batched_call_tests[], cheap_handle_tests[],
    device_function_tests[], band_tests[], gesvx_tests[];

/* The body of the child processes that process_tests start. Returns the exit status. */
int run_child(const char *scenario);

extern struct suite_state {
    suite_path path;
    suite_level level;
    gpulu_type type;
    const char *name; /* PATH/TOPIC/TEST/TYPE */
} suite;

static inline bool on(unsigned paths)
{
    return (suite.path & paths) != 0;
}

/* A size or a count to suit the level and the speed of the backend. */
static inline int64_t sized(int64_t reduced, int64_t cpu, int64_t gpu)
{
    if (suite.level == REDUCED)
        return reduced;
    return on(ON_GPU) ? gpu : cpu;
}

/* Deals the cases of a list out among the four types. */
static inline bool dealt(size_t index)
{
    return (index + index / 4 + index / 16 + index / 64) % 4 == (size_t)suite.type;
}

/* The same, at the reduced level only. */
static inline bool sampled(size_t index)
{
    return suite.level > REDUCED || dealt(index);
}

#endif
