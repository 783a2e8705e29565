/* Handles of batches whose members differ in shape. */
#ifndef GPULU_API_UNEQUAL_H
#define GPULU_API_UNEQUAL_H

#include "api/matrix.h"

/* The caller's lists, each in any memory. */
typedef struct member_lists {
    const int64_t *rows, *cols, *ld;
    void *const *data;
} member_lists;

/* Checks the lists, and completes a handle that has only its type and count. */
gpulu_status adopt_members(call *c, gpulu_matrix *m, const member_lists *lists);
/* Each member of b has the rows of a's. The counts are equal. */
gpulu_status require_member_rows(const gpulu_matrix *a, const char *a_name, const gpulu_matrix *b,
                                 const char *b_name);
/* Room for one element where the members are, or else `host`. */
array spare_element(const gpulu_matrix *m, void *host);

#endif
