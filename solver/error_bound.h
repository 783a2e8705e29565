/* A bound on the solution's error, which needs no knowledge of the true solution. */
#ifndef GPULU_SOLVER_ERROR_BOUND_H
#define GPULU_SOLVER_ERROR_BOUND_H

#include "square.h"

/* Bounds |x - true x| / |x| in the infinity norm, or is infinite if that overflows. `scratch` holds
 * n (parts + 1) doubles. */
double error_bound(const square *a, const square *inverse, const double *b, const double *x,
                   double *scratch);

#endif
