/* Runs gpulu_solve_refined and checks all that it promises. */
#ifndef SUITE_REFINED_H
#define SUITE_REFINED_H

#include "operand.h"

/* B - A X for one matrix, summed in extended precision: a refined solution's residual is as small
 * as the rounding errors of a plain sum. */
dense extended_residual(dense a, dense b, dense x);
/* Returns the first member's iterations. */
int32_t exercise_refined(gpulu_context *context, dense a, int64_t nrhs, layout how);
/* Returns every member's. */
const int32_t *run_refined(gpulu_context *context, dense a, int64_t nrhs, layout how);

#endif
