/* One call of cuSOLVER or cuBLAS, in a form common to all the entry points, and the steps that
 * serve it. */
#ifndef GPULU_CUSOLVER_CALL_H
#define GPULU_CUSOLVER_CALL_H

#include "drop_in/lookup.h"
#include "runtime/call.h"

typedef enum routine { GETRF, GETRS, GETRI, MATINV } routine;

/* Arguments that the routine lacks are zero, except that m = n for the square ones, nrhs = n for
 * the inverses, and count = 1 for cuSOLVER. */
typedef struct nvidia_call {
    const char *symbol;
    const void *caller; /* a code address in the calling program or plug-in */
    lookup *lookup;     /* for NVIDIA's routine of that name */
    void *handle;
    routine routine;
    bool batched; /* it is cuBLAS's, and a and b are lists */
    datatype type;
    bool has_other_type; /* one that gpulu lacks, or two */
    unsigned trans;
    int64_t m, n, nrhs, lda, ldb, count;
    const void *a, *b; /* b is also the inverse */
    const void *ipiv;
    bool wide_pivots; /* of 64 bits */
    int *info;
} nvidia_call;

/* dispatch.c. Returns the call's status, unless it sets the function pointer at `theirs` to
 * NVIDIA's routine, which is then to have the call. */
unsigned serve(const nvidia_call *given, void *theirs);

/* size_rule.c. Why NVIDIA's routine is the faster for this call, or NULL if gpulu is. */
const char *reason_to_prefer_nvidia(const nvidia_call *given);

/* enqueue.c */
gpulu_status require_servable(const nvidia_call *given);
gpulu_status enqueue(call *c, const nvidia_call *given);

#endif
