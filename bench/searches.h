/* What gpulu_tune times to choose each constant of a family's table. */
#ifndef GPULU_BENCH_SEARCHES_H
#define GPULU_BENCH_SEARCHES_H

#include <stddef.h>

#include "trial.h"
#include "tuning.h"

/* There is a search for each constant before the first derived one. */
enum { SEARCHES = offsetof(tuning, wide_triangle) / sizeof(int64_t), MOST_VALUES = 8 };

typedef enum search_kind {
    AMONG_VALUES, /* tries each value on single matrices */
    /* The constant is the last order of a batch that one kernel takes, or the next one's first. */
    LAST_ORDER,
    FIRST_ORDER
} search_kind;

typedef struct search {
    const char *name;
    search_kind kind;
    operation operation;
    int64_t first, last, step; /* the orders of the batches */
    /* For AMONG_VALUES. A zero ends each list, unless it is the first value. */
    int64_t values[MOST_VALUES];
    const int64_t *orders;
    bool no_pivoting;
} search;

/* In the order in which they are searched. */
extern const search searches[];

#endif
