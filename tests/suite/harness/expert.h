/* Runs gpulu_gesvx and checks all that it promises. */
#ifndef SUITE_EXPERT_H
#define SUITE_EXPERT_H

#include "operand.h"

/* Each report has a row for each member. */
typedef struct expert_result {
    gpulu_status status;
    dense x, rcond, bound, backward;
} expert_result;

/* Checks only that A and B stay as they are. */
expert_result call_gesvx(gpulu_context *context, dense a, dense b, layout how);
expert_result run_gesvx(gpulu_context *context, dense a, dense b, layout how);
/* As a case of its own, with right_hand_sides. */
gpulu_status exercise_gesvx(gpulu_context *context, dense a, int64_t nrhs, layout how);

#endif
