/* GMRES, for one system on which plain refinement has stalled. */
#ifndef GPULU_GMRES_H
#define GPULU_GMRES_H

#include "ops/common.h"

typedef struct krylov {
    const refinement *system;
    workspace w; /* for solves with its factors */
    view basis, directions, coefficients;
    double *rhs_scale;
} krylov;

/* Gives s the memory for a matrix of a's type and order. */
void krylov_take(krylov *s, bump_allocator *memory, view a);
/* Adds to one column of x the correction for its residual, which is to shrink by `gain`. Returns
 * the steps taken, negated if they were not getting there within `budget`. */
int correct_by_gmres(const queue *q, const krylov *s, int64_t column, double gain, int budget);

#endif
