/* The condition estimator, for the algorithms that estimate as they go. */
#ifndef GPULU_GECON_H
#define GPULU_GECON_H

#include "ops/common.h"

/* Gives e the memory for `count` members of a's type and order. */
void estimation_take(estimation *e, bump_allocator *memory, view a, int64_t count);
/* Runs e's searches to their ends, on the chunk's factors. The task must have asked for solves with
 * two right-hand sides. It waits for the queue. */
void estimate(const task *t, const chunk *k, estimation e);

#endif
