/* The Python package's operators. Each is one call on a stack of squares, reads its inputs and
 * writes arrays that the array library has allocated. Only that package may use them. */
#ifndef GPULU_PYTHON_OPERATORS_H
#define GPULU_PYTHON_OPERATORS_H

#include "gpulu.h"

typedef enum operator_routine {
    OPERATOR_GESV,    /* a, b -> x, info, lu, pivots */
    OPERATOR_INVERSE, /* a -> x, info */
    OPERATOR_DET,     /* a -> value, perhaps log_abs, info, lu, pivots */
    OPERATOR_GETRS,   /* lu, pivots, b -> x */
    OPERATOR_GETRI    /* lu, pivots -> x */
} operator_routine;

typedef enum operator_array {
    ARRAY_A,
    ARRAY_B,
    ARRAY_LU,
    ARRAY_PIVOTS,
    ARRAY_X,
    ARRAY_INFO,
    ARRAY_VALUE, /* the determinant, or its sign if there is a log_abs */
    ARRAY_LOG_ABS,
    ARRAY_COUNT
} operator_array;

/* _operators.py packs this, so every member has 64 bits. */
typedef struct operator_call {
    int64_t routine, type, n, nrhs, count;
    int64_t trans, pivoting, fast_math;
    /* If set, the call waits and its status tells of failed members. If not, their results are NaN.
     */
    int64_t reports;
    int64_t row_major; /* a bit for each array whose members are; the others are column-major */
    /* Each array is packed, and is 0 if the routine has none. lu or x may be a, and x may be b.
     * Factors of host arrays that nobody wants need no lu, and then stay on the GPU. */
    int64_t arrays[ARRAY_COUNT];
} operator_call;

/* Runs it with the context's stream and memory. A NULL context borrows a default one. */
gpulu_status gpulu_python_run(gpulu_context *context, const operator_call *given);
/* Enqueues it on a stream, which may be captured. Its arrays are on that device. */
gpulu_status gpulu_python_enqueue(int device, void *stream, const operator_call *given);
/* OPERATOR_DET's value and log_abs, from a handle's factors. */
gpulu_status gpulu_python_det(const gpulu_matrix *lu, void *value, void *log_abs);
/* Frees the memory that is kept for later calls of gpulu_python_enqueue. */
void gpulu_python_trim(void);

#endif
