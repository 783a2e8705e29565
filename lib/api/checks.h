/* Argument checks. Each message names the argument, its value and the rule. */
#ifndef GPULU_CHECKS_H
#define GPULU_CHECKS_H

#include "band_shape.h"
#include "runtime/call.h"
#include "runtime/failures.h"
#include "support/layout.h"

void argument_is_null(const char *name);

static inline gpulu_status require(const void *pointer, const char *name)
{
    if (pointer)
        return GPULU_OK;
    argument_is_null(name);
    return GPULU_INVALID_ARGUMENT;
}

gpulu_status require_between(int64_t value, const char *name, int64_t low, int64_t high);
gpulu_status require_size(int64_t value, const char *name);
gpulu_status require_ld(int64_t ld, const char *name, int64_t rows, const char *rows_name);
/* The three sizes of a band, and that of its storage. */
gpulu_status require_band(band_shape shape, const char *rows_name);
gpulu_status require_trans(gpulu_trans trans);
/* The array's size and its span must both fit in 64 bits. */
gpulu_status require_span(view v, const char *name);
/* No two elements at one address, as far as the steps can tell. */
gpulu_status require_distinct(view v, const char *name);
/* Refuses two arrays whose first members overlap. Their lists, if any, are on the host. */
gpulu_status require_apart(array a, const char *a_name, array b, const char *b_name);
/* The same for a contiguous list and a single matrix, of any two types. */
gpulu_status require_outside(view list, const char *list_name, view a, const char *a_name);
/* A packed batch of lists, as the single matrix that require_outside takes. */
static inline view one_column(view lists)
{
    return packed(lists.type, lists.data, lists.rows * lists.count, 1, 1);
}

/* Checks that pivots are in range. `values` is on the host, and has integers of `bytes` each. */
gpulu_status require_pivots(const void *values, int bytes, int64_t length, int64_t count,
                            int64_t rows, const char *name);

/* Checks and locates an array argument, whose pointer may be NULL if it is empty. */
gpulu_status require_array(call *c, const char *name, view v, array *found);

/* The status and message for a batch's first failure: GPULU_OK unless there is a known one.
 * `pivoting` is how the factors were made. */
gpulu_status failure_status(first_failure first, const char *name, int64_t count,
                            gpulu_pivoting pivoting);

#endif
