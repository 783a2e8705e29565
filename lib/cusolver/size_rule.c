/* Which calls NVIDIA's routines finish sooner. */
#include <pthread.h>

#include "cusolver/call.h"
#include "support/variables.h"

/* cuSOLVER is never the faster. cuBLAS is where one short launch does its whole call, since gpulu
 * makes two or more. So gpulu takes a batch from some order on, or with enough elements in all to
 * take longer than the launches. `gpulu_bench rule` measured these on an H200, and docs/cusolver.md
 * repeats them. */
static const struct threshold {
    int64_t order;
    int64_t elements, with_order; /* the least order at which that many elements are enough */
} thresholds[] = {
    [GETRF] = {21, 2000000, 3},
    [GETRS] = {1, 0, 1},
    [GETRI] = {12, 2000000, 3},
    [MATINV] = {24, 1000000, 1},
};

static int64_t chosen_min_n = -1;

static void read_min_n(void)
{
    chosen_min_n = read_least_order("GPULU_CUSOLVER_MIN_N");
}

const char *reason_to_prefer_nvidia(const nvidia_call *given)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const int64_t n = min64(given->m, given->n);
    pthread_once(&once, read_min_n);
    if (chosen_min_n >= 0)
        return n >= chosen_min_n ? NULL : "below GPULU_CUSOLVER_MIN_N";
    if (!given->batched)
        return NULL;
    const struct threshold *least = &thresholds[given->routine];
    const bool is_large =
        n >= least->order || (n >= least->with_order && n * n * given->count >= least->elements);
    return is_large ? NULL : "size rule";
}
