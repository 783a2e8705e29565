/* Each kind of call, set up and ready to make, for tests that interfere with it. */
#ifndef SUITE_JOB_H
#define SUITE_JOB_H

#include "operand.h"

typedef enum job_kind {
    JOB_GETRF,
    JOB_GETRS,
    JOB_GETRI,
    JOB_GESV,
    JOB_REFINE,
    JOB_GESVX,
    JOB_GETRI_BLOCK,
    JOB_RCOND,
    JOB_LOGDET,
    JOB_NORM,
    JOB_SET_PIVOTS,
    JOB_UPLOAD,
    JOB_KINDS
} job_kind;

typedef struct job {
    job_kind kind;
    gpulu_context *context;
    dense a, b;
    operand *matrix, *sides, *solution;
    array *source, *pivots, *numbers[2];
} job;

/* Opens a case. JOB_GESV needs one member, wrapped. */
job begin_job(job_kind kind, gpulu_context *context, dense a, layout how);
gpulu_status job_run(const job *j);
/* Puts the inputs back, to run it again. */
void job_reset(const job *j);
/* Everything that any job can write, as one column. */
dense job_state(const job *j);

#endif
