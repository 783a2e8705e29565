/* The geometry of arrays whose rows and columns may be any distance apart. */
#ifndef GPULU_LAYOUT_H
#define GPULU_LAYOUT_H

#include "view.h"

/* As BLAS and most kernels need. */
static inline bool is_column_major(array a)
{
    return a.v.step == 1 && a.v.ld >= max64(1, a.v.rows);
}

/* A list or a table is on the device only if all its members are aligned. */
static inline bool is_aligned_on_device(array a)
{
    return on_device(a.space) && (uintptr_t)a.v.data % (uintptr_t)element_size(a.v.type) == 0;
}

/* Gives the steps that are never taken, such as the ld of one column, values that BLAS accepts. */
array simplified(array a);

/* Addresses from `start` up to, but not including, `end`. */
typedef struct extent {
    uintptr_t start, end;
} extent;

/* The addresses that an array spans. It is not empty, and has no list. */
extent extent_of(array a);

/* Whether the first members of two arrays of one type share a byte. Their lists, if any, are on
 * the host, and neither is empty. */
bool overlap(array a, array b);

#endif
