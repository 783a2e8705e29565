/* The backend's operations on band matrices, and the indexing that its loops and kernels share. */
#ifndef GPULU_BAND_H
#define GPULU_BAND_H

#include "backends/operands.h"

/* The TAKE operations copy a block of A into a dense window, with zeros outside the band, so that
 * dense kernels can work on it. A member that is skipped gets the identity. */
typedef enum band_operation {
    BAND_GETRF, /* with the info, as compute_info gives it */
    BAND_GETRS,
    BAND_GESV,       /* with one right-hand side, which a failed member keeps */
    BAND_INFO,       /* of factors, from all their entries */
    BAND_SUMS,       /* of the moduli in each column, or with `trans` set in each row */
    BAND_TAKE_STEP,  /* all that factoring the next columns changes */
    BAND_PUT_STEP,   /* the same back, with the window's pivots */
    BAND_TAKE_LOWER, /* some columns of L and their pivots, as a dense panel has them */
    BAND_TAKE_UPPER  /* some columns of U */
} band_operation;

/* `a` has A's shape and indices, but only the diagonals from lower + upper above the main one to
 * `lower` below it exist. The top `lower` of those are for the factors, and hold anything before.
 *
 * The factors are LAPACK's. A swap is not applied to the columns of L before it, so that L stays in
 * the band. getrs obeys b.skip, and the others a.skip. */
typedef struct band_job {
    band_operation operation;
    view a;
    int64_t lower, upper;
    view b; /* the right-hand sides, or the window */
    pivots p;
    int32_t *info;
    double *sums;
    void *room; /* for gesv: as many elements as b has */
    gpulu_trans trans;
    bool searches;         /* for pivots */
    int64_t top, left;     /* of the window, in A */
    pivots window_pivots;  /* one for each column that is, or has been, factored in it */
    int64_t planned_count; /* chooses the kernel, so that a last, smaller chunk gets the same */
} band_job;

/* The row that step i swaps with row i. A pivot that no factorization gives is forced into
 * the band, and sets *is_bad. */
HOST_OR_DEVICE int64_t band_pivot(const band_job *job, int32_t given, int64_t i, bool *is_bad)
{
    const int64_t row = max64(i, min64(given - 1LL, min64(i + job->lower, job->a.rows - 1)));
    *is_bad |= row != given - 1LL;
    return row;
}

/* The row of the window that its step c swaps with row c, in member k. */
HOST_OR_DEVICE int64_t window_pivot(const band_job *job, int64_t k, int64_t c, bool *is_bad)
{
    const bool is_new = job->operation == BAND_PUT_STEP;
    const int32_t given =
        is_new ? job->window_pivots.data[k * job->window_pivots.stride + c] + (int32_t)job->top
               : job->p.data[k * job->p.stride + job->top + c];
    return band_pivot(job, given, job->top + c, is_bad) - job->top;
}

/* A dense panel has taken each column's multipliers through the later swaps, and the band has not.
 * So these copies apply or undo those swaps. */
HOST_OR_DEVICE bool moves_multipliers(const band_job *job)
{
    return job->operation == BAND_PUT_STEP || job->operation == BAND_TAKE_LOWER;
}

typedef struct row_range {
    int64_t first, end;
} row_range;

/* The rows of the window's column c that are copied, before any swap. The others are zero. */
HOST_OR_DEVICE row_range rows_in_band(const band_job *job, int64_t c)
{
    const int64_t width = job->lower + job->upper, diagonal = job->left + c - job->top;
    /* Outside the last step's window, the diagonals for the factors have not been written yet. */
    const bool is_untouched = job->operation == BAND_TAKE_STEP && (job->top == 0 || c >= width);
    const int64_t above = job->operation == BAND_TAKE_LOWER ? -1
                          : is_untouched                    ? job->upper
                                                            : width;
    const int64_t below = job->operation == BAND_TAKE_UPPER ? 0 : job->lower;
    const row_range rows = {max64(0, diagonal - above), min64(job->b.rows, diagonal + below + 1)};
    return rows;
}

#endif
