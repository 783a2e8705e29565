/* The arguments of the backend's operations that the kernels share with the C code. */
#ifndef GPULU_OPERANDS_H
#define GPULU_OPERANDS_H

#include "view.h"

/* Set by kernels as they run, where the host can read them without a copy. */
typedef enum device_flag { FLAG_FAILED_MEMBER, FLAG_BAD_PIVOT, FLAG_COUNT } device_flag;

/* LOWER has a unit diagonal, which is not stored. */
typedef enum triangle { LOWER, UPPER } triangle;

typedef enum axis { EACH_ROW, EACH_COLUMN } axis;

/* Those with NaN come last. */
typedef enum filling {
    FILL_ZERO,
    FILL_IDENTITY,
    FILL_NAN,          /* only the members whose skip is GPULU_INFO_NOT_FINITE */
    FILL_NAN_IF_FAILED /* only those whose skip is not 0 */
} filling;

/* Moves between a block of the factors and a copy of it. A skipped member's copy is zero. */
typedef enum exchange {
    TAKE_ALL,     /* leaving the identity */
    TAKE_LOWER,   /* what is below the diagonal, leaving zeros; the rest of the copy is zero */
    RESTORE_LOWER /* what is below the diagonal */
} exchange;

/* Where 32-bit pivots come from, or go to. */
typedef enum pivot_conversion {
    TO_64_BITS,
    FROM_64_BITS, /* forced into range */
    FROM_NO_SWAPS /* 1, 2, 3, ... */
} pivot_conversion;

typedef enum reduction {
    REDUCE_SUM,  /* of moduli */
    REDUCE_MAX,  /* of moduli; NaN if there is one */
    REDUCE_SCALE /* the power of two that takes the largest component into [1, 2): see scale_for */
} reduction;

/* Element (i, j) is multiplied by rows[i], then multiplied or divided by cols[j]. NULL is all ones.
 * For single matrices only. */
typedef struct scaling {
    const double *rows, *cols;
    bool divide_cols;
} scaling;

static const scaling UNSCALED = {NULL, NULL, false};

typedef enum mask_rule {
    SKIP_INACTIVE,
    /* Those also get GPULU_INFO_NOT_FACTORED and the pivots 1, 2, 3, ... */
    SKIP_AND_RESET_INACTIVE,
    /* An active member whose info is not 0 also raises FLAG_FAILED_MEMBER. */
    SKIP_INACTIVE_AND_FAILED
} mask_rule;

/* How a caller's mask of active members becomes the `skip` that kernels obey. */
typedef struct masking {
    mask_rule rule;
    int64_t count;
    const int32_t *active;
    int32_t *skip, *info;
    pivots p;
} masking;

typedef enum batch_operation {
    BATCH_GETRF,   /* of b into a, if `apart`; a member whose factors fail gets them in b too */
    BATCH_GESV,    /* a member whose factors fail keeps its b */
    BATCH_INVERSE, /* in place; such a member keeps its factors */
    BATCH_GETRS,
    BATCH_GETRI, /* into b, which may be a unless `apart` */
    BATCH_GECON  /* in the 1-norm, or with `trans` set the infinity norm */
} batch_operation;

/* A whole operation, for a kernel that reads and writes each member once. It obeys a.skip, but
 * getrs obeys b.skip. */
typedef struct batch_job {
    batch_operation operation;
    view a, b;
    pivots p;
    int32_t *info;
    const double *norms; /* gecon reads these and the info */
    double *rconds;
    gpulu_trans trans;
    bool searches; /* for pivots */
    bool apart;    /* a is a copy, and b the member itself */
    /* getrs and getri write the info as compute_info does, and NaN in a failed member's result. */
    bool checks;
    int64_t planned_count; /* chooses the kernel, so that a last, smaller chunk gets the same */
} batch_job;

/* The condition estimator's state for one member. */
typedef struct norm_search {
    double norm;           /* of A */
    double scale;          /* of the vectors, chosen so that neither they nor solutions overflow */
    double estimate, ramp; /* of the inverse's norm, times scale: the search's, and the ramp's */
    int32_t column;        /* of the inverse, last tried */
    int32_t is_over;
} norm_search;

/* One step of that estimator for a chunk. */
typedef struct estimation {
    int32_t step;
    batch_job job; /* whose b is each member's two vectors; with no norms, they count as 1 */
    /* Unless NULL, the inverse is multiplied from the left and the right by these diagonals. */
    const double *left, *right;
    norm_search *searches;
    int32_t *skip;           /* the searches that are over */
    int32_t *last_busy_step; /* after which any search went on */
} estimation;

/* Where the members' determinants go. With `exponent`, `first` and `second` get the real and
 * imaginary parts, as from gpulu_det. Without, they get ln|det| and the phase, as from
 * gpulu_logdet. `second` may be NULL.
 * If there is a `value`, it gets the determinant instead, rounded to `type`. With `log_abs` too,
 * that gets ln|det| in the real type, and `value` gets det / |det|. */
typedef struct determinants {
    double *first, *second;
    int64_t *exponent;
    void *value, *log_abs;
    datatype type;
    bool unpivoted; /* so a zero pivot gives NaN: it does not show that the matrix is singular */
} determinants;

#endif
