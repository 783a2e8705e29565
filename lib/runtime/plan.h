#ifndef GPULU_PLAN_H
#define GPULU_PLAN_H

#include "runtime/operation.h"

/* Chooses the executor and the variants, and reserves everything, having written nothing. */
gpulu_status make_plan(call *c, request *r, task *t);

/* For a request on the device that has been planned before: plans it for another queue, in `bytes`
 * of the arena from `offset` on. */
gpulu_status place_plan(call *c, request *r, task *t, queue_name name, int64_t offset,
                        int64_t bytes);

/* execute.c. The first only enqueues the work. The second reports its progress, and ends with the
 * call's wait. */
void start_plan(const task *t);
gpulu_status run_plan(const task *t, gpulu_progress callback, void *user);
/* After a run that has been waited for. */
bool may_have_failed(const task *t);

/* Whether a staged operand does without a buffer for each slot. */
static inline bool has_one_buffer(const request *r, operand which)
{
    return r->operation->operands[which] & BY_COLUMNS ||
           (which == OPERAND_INFO && is_absent(r, which));
}

#endif
