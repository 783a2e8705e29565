/* The operations. Each is written once, for all four types and both backends. */
#ifndef GPULU_OPS_H
#define GPULU_OPS_H

#include "runtime/operation.h"

/* A further matrix, for the operations that say so. */
enum { OPERAND_X = FIRST_OWN_OPERAND };

extern const operation getrf_operation, getrs_operation, getri_operation;
extern const operation gesv_operation, inverse_operation;
/* X is the block of the inverse at the request's top and left. */
extern const operation getri_block_operation;
/* The info of factors that were made elsewhere. */
extern const operation check_factors_operation;
/* For factors that come with no info, under NAN_IF_FAILED. They write the info. */
extern const operation getrs_unchecked_operation, getri_unchecked_operation;
/* That getri, and this inverse, read X and write A, whose members may be X's own. */
extern const operation inverse_of_copy_operation;
/* These solve for X. Both report a backward error; the first its steps, and the second the rest. */
extern const operation gesv_mixed_operation, gesvx_operation;
enum { REFINED_ERROR = OPERAND_X + 1, REFINED_STEPS, REFINED_RCOND, REFINED_BOUND };
/* The reciprocal condition number, from A's 1-norm, or with `trans` set its infinity norm. */
extern const operation gecon_operation;
enum { GECON_NORM = FIRST_OWN_OPERAND, GECON_RCOND };
/* The arrays of `determinants`. A may be just the diagonal, as one column. */
extern const operation det_operation;
enum { DET_FIRST = FIRST_OWN_OPERAND, DET_SECOND, DET_EXPONENT, DET_VALUE, DET_LOG_ABS };
/* A holds a result of each member, and gets NaN where the info is not 0. */
extern const operation void_failed_operation;
/* The 1-norm, or with `trans` set the infinity norm. */
extern const operation lange_operation;
enum { LANGE_NORM = FIRST_OWN_OPERAND };
extern const operation scale_operation;
enum { SCALE_FACTOR = FIRST_OWN_OPERAND };

typedef enum lapack_routine {
    LAPACK_GETRF,
    LAPACK_GETRS,
    LAPACK_GETRI,
    LAPACK_GESV
} lapack_routine;

/* Chooses the request's operation, and executes it. */
gpulu_status execute_lapack_style(call *c, lapack_routine routine, request *r);
enum { LAPACK_INFO = FIRST_OWN_OPERAND };

#endif
