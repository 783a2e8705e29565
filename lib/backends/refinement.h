/* Iterative refinement of a chunk of systems A X = B, in the stages that a backend runs. The
 * factors are those of R A C, where the diagonals R and C hold powers of two. */
#ifndef GPULU_REFINEMENT_H
#define GPULU_REFINEMENT_H

#include "view.h"

typedef enum refinement_stage {
    /* These two pass over A. */
    REFINE_EQUILIBRATE, /* finds R, C and the sums, and writes R A C to lu */
    REFINE_RESIDUAL,    /* of the columns that are being refined, with their magnitudes */
    /* These work on each column. Where one makes a correction, getrs is to solve for it next. */
    REFINE_START,  /* makes the first correction, from b */
    REFINE_UPDATE, /* adds the solved correction to x */
    REFINE_JUDGE, /* measures the error; if another step is due, makes its correction and signals */
    /* These work on each member. */
    REFINE_CONCLUDE, /* reports; signals if it has not converged, and otherwise sets its skip */
    REFINE_WEIGH,    /* finds what its error bound needs, besides the inverse */
    REFINE_BOUND     /* reports that bound, and gives a verdict */
} refinement_stage;

typedef struct column_state {
    double norm, scaled_norm; /* of A and R A C, for a normwise error */
    double scale;             /* the power of two by which its correction has been multiplied */
    double size;              /* of x, in the infinity norm */
    double error;             /* backward */
    double excess;            /* of the error over its tolerance, so 1 is enough */
    double instability;       /* for a componentwise error: |R residual| / |R magnitudes| */
    int32_t steps, is_over;
} column_state;

/* What REFINE_BOUND leaves in `signal` is the largest of the members' verdicts: gravity, and then
 * nearness to the chunk's start. A member that is sound has none. */
enum { VERDICT_INACCURATE = 1, VERDICT_SINGULAR, VERDICT_NOT_FINITE, VERDICT_MEMBERS = 1 << 24 };

/* An array of doubles has one entry for each row of each member, unless it says otherwise. */
typedef struct refinement {
    refinement_stage stage;
    view a, b, x, residual;
    view lu, correction; /* in the type of the factors; the second has b's shape */
    pivots p;
    int32_t *info;
    double *row_scale, *col_scale;
    /* |A| |x| + |b|, of b's shape. With these the error is componentwise. If NULL it is normwise.
     */
    double *magnitudes;
    /* Of moduli. For a normwise error: along the rows of A, and of R A C. For a componentwise one
     * only the second, along the columns. */
    double *sums, *scaled_sums;
    column_state *columns; /* member after member */
    int32_t *skip;         /* the members that a solve or a factorization is to leave out */

    int32_t step;       /* 0 while the first correction is the whole solution */
    int32_t most_steps; /* of a column, */
    double least_gain;  /* and the factor by which each has to cut its error */
    /* x has been changed by other means. The errors of all members that are not skipped are then
     * measured again, and no step follows. */
    bool remeasures;
    int32_t *signal; /* a stage that signals stores `stamp` here; REFINE_START stores 0 */
    int32_t stamp;

    /* The bound is bound_factor |diag(col_scale) inv(R A C) diag(sums)|, in the infinity norm,
     * where REFINE_WEIGH has rewritten both diagonals. That norm and rcond come from the inverse,
     * unless that is empty; then the estimator has left their reciprocals. One entry a member. */
    view inverse;
    double *norms, *bound_factors, *estimated_rconds, *estimated_bounds;

    /* The caller's reports: NULL, or one entry a member. */
    double *errors, *rconds, *bounds;
    int32_t *steps;
} refinement;

/* Whether the next residual, and the next judgment, are for this column too. */
HOST_OR_DEVICE bool is_being_refined(const refinement *r, int64_t k, int64_t j)
{
    return r->remeasures ? !r->skip[k] : !r->columns[k * r->b.cols + j].is_over;
}

#endif
