/* Operations on batches whose members differ in shape. */
#ifndef GPULU_OPS_UNEQUAL_H
#define GPULU_OPS_UNEQUAL_H

#include "runtime/operation.h"

/* Members of like shape, which go through the kernels together. */
typedef struct size_class {
    int64_t first, count; /* in the table's order */
    int64_t rows, cols;   /* the most of any */
} size_class;

/* Made once, with the handle. */
typedef struct member_table {
    member_entry *entries;
    int32_t *order;      /* the members' numbers, by class, and rising within each */
    size_class *classes; /* the largest first */
    allocation device;   /* room for one element, then those two lists, once the GPU needs them */
    double mean_cube;    /* of the members' longer sides */
    int64_t widest;      /* the most columns of any */
    int64_t largest;     /* the number of the first member with the most elements */
} member_table;

/* An operand of a call in which the members of A or B differ in shape. */
typedef struct batch {
    array a;
    view addresses;      /* a's view, with its list on the host */
    member_table *table; /* if set, those two have only the type, the count and the space */
} batch;

static inline view entry_view(datatype type, member_entry e)
{
    return strided(type, e.data, e.rows, e.cols, e.ld, 0, 1);
}

/* Member k as a single matrix, in the space where it lies. */
array batch_member(const batch *b, int64_t k);
/* Does nothing if it is there already. */
gpulu_status upload_table(call *c, member_table *table, int64_t count);
/* `execute` for such a request. Its A and B are `a` and `b`, which is NULL if there is none. A
 * factor for scaling must not lie in A. */
gpulu_status execute_unequal(call *c, request *r, const batch *a, const batch *b);

#endif
