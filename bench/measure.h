/* Times one contender on the problem last generated, and checks its result. */
#ifndef GPULU_BENCH_MEASURE_H
#define GPULU_BENCH_MEASURE_H

#include "options.h"
#include "trial.h"

/* From this order up each measurement has a context of its own, and reports its workspace. */
enum { FRESH_CONTEXT_ORDER = 8192 };

/* A figure that was not measured is NaN. */
typedef struct measurement {
    double seconds;
    double residual; /* infinite if the result holds NaN */
    double backward_error, forward_error, iterations;
    double workspace_bytes, limit_bytes, device_bytes, host_bytes;
    const char *path;
    char kernels[KERNELS_LENGTH];
    char failure[FAILURE_LENGTH];
} measurement;

/* `variant` numbers the options' variants; -1 is a peer, which is neither tuned nor traced.
 * `label` names the case in a trace. */
measurement measure(const problem *p, const contender *who, int variant, const options *o,
                    const char *label);
/* Exits with status 2 if a variant is malformed or names an unknown constant. */
void measure_check_variants(const options *o);
/* Destroys the contexts that are kept from one small case to the next. */
void measure_release(void);

#endif
