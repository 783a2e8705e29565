/* The arguments of the calls on plain arrays: one matrix's, as in LAPACK, or a batch's. */
#ifndef GPULU_PLAIN_H
#define GPULU_PLAIN_H

#include "api/checks.h"
#include "ops/ops.h"

typedef struct arguments {
    lapack_routine routine;
    datatype type;
    gpulu_trans trans;
    int64_t m, n, nrhs;
    const void *a; /* a batch's a and b are lists */
    int64_t lda;
    const int32_t *ipiv;
    const void *b; /* or the c of a batch's getri */
    int64_t ldb;
    int32_t *info;
    int64_t count;
    band_shape band; /* if it exists, a and lda are its storage */
} arguments;

static inline bool factors_a(const arguments *given)
{
    return given->routine == LAPACK_GETRF || given->routine == LAPACK_GESV;
}

/* Without right-hand sides getrs has nothing to do, but gesv still factors. */
static inline int64_t rows_in_use(const arguments *given)
{
    return given->routine == LAPACK_GETRS && given->nrhs == 0 ? 0 : given->m;
}

/* lapack.c. The sizes, in the order of the arguments, up to ldb. */
gpulu_status require_sizes(const arguments *given);
gpulu_status run_single(call *c, const arguments *given);
/* batched.c */
gpulu_status run_batched(call *c, const arguments *given);

#endif
