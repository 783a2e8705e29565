/* One call that is made of several requests. */
#ifndef GPULU_PARTS_H
#define GPULU_PARTS_H

#include "runtime/operation.h"

typedef struct parts {
    /* The request at *position, which it moves on. It is valid until the next is asked for, and
     * NULL if there is nothing to do there. */
    request *(*next)(void *source, int64_t *position);
    void *source;
    int64_t end;    /* of the positions */
    bool on_device; /* all their arrays are, so they may run side by side */

    /* From reserve_parts: */
    int64_t count;
    double flops;
    int64_t bytes[QUEUE_COUNT]; /* of workspace for each queue, if they do run side by side */
    bool side_by_side;
} parts;

/* Reserves for all the parts, and writes nothing. */
gpulu_status reserve_parts(call *c, parts *p);
/* Then runs them, and reports their progress as one. Unless the call is asynchronous, `failed`
 * becomes true if a member may have failed. */
gpulu_status run_parts(call *c, const parts *p, bool *failed);

#endif
