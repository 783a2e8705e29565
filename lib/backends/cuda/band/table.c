/* Chooses a band's kernel: the first row of the table that suits the job and fits it. */
#include "backends/cuda/state.h"

static int64_t vectors_of(const band_job *job)
{
    return job->planned_count * (job->operation == BAND_GETRS ? job->b.cols : 1);
}

static bool always(const tuning *t, const band_job *job)
{
    (void)t;
    (void)job;
    return true;
}

static bool suits_blocks(const tuning *t, const band_job *job)
{
    return job->lower + job->upper <= t->band_widest;
}

/* Beyond a tridiagonal, a thread's steps take longer than a warp's, and the more so the wider the
 * band. So it takes enough of them to fill the device. */
static bool suits_threads(const tuning *t, const band_job *job)
{
    const int64_t width = max64(job->lower, job->upper);
    return suits_blocks(t, job) && vectors_of(job) >= (width - 1) * t->band_thread_from;
}

/* Each block reads all the factors, where gemm reads them once for many right-hand sides. */
static bool suits_block_solves(const tuning *t, const band_job *job)
{
    return suits_blocks(t, job) &&
           (job->lower + job->upper < t->band_wide || job->b.cols < t->few_columns ||
            vectors_of(job) < t->batch_solve_from);
}

extern const band_kernel thread_band_kernel, block_gbtrf_kernel, block_gbtrs_kernel,
    band_pass_kernel, band_window_kernel;

/* In a gesv, the first of these also takes b through L, and the second does only U. */
static bool both_fit(const launcher *on, const band_job *job)
{
    return block_gbtrf_kernel.fits(on, job) && block_gbtrs_kernel.fits(on, job);
}

static cudaError_t launch_both(const launcher *on, const band_job *job)
{
    const cudaError_t error = block_gbtrf_kernel.launch(on, job);
    return error != cudaSuccess ? error : block_gbtrs_kernel.launch(on, job);
}

static const band_kernel block_gbsv_kernel = {both_fit, launch_both};

/* clang-format off */
static const struct row {
    const char *name;
    band_operation operation;
    bool (*suits)(const tuning *t, const band_job *job);
    const band_kernel *kernel;
} table[] = {
    {"thread_gbtrf", BAND_GETRF,      suits_threads,      &thread_band_kernel},
    {"block_gbtrf",  BAND_GETRF,      suits_blocks,       &block_gbtrf_kernel},
    {"thread_gbtrs", BAND_GETRS,      suits_threads,      &thread_band_kernel},
    {"block_gbtrs",  BAND_GETRS,      suits_block_solves, &block_gbtrs_kernel},
    {"thread_gbsv",  BAND_GESV,       suits_threads,      &thread_band_kernel},
    {"block_gbsv",   BAND_GESV,       suits_blocks,       &block_gbsv_kernel},
    {"band_pass",    BAND_INFO,       always,             &band_pass_kernel},
    {"band_pass",    BAND_SUMS,       always,             &band_pass_kernel},
    {"band_window",  BAND_TAKE_STEP,  always,             &band_window_kernel},
    {"band_window",  BAND_PUT_STEP,   always,             &band_window_kernel},
    {"band_window",  BAND_TAKE_LOWER, always,             &band_window_kernel},
    {"band_window",  BAND_TAKE_UPPER, always,             &band_window_kernel},
};
/* clang-format on */

static const struct row *row_for(const queue *q, const band_job *job)
{
    for (const struct row *r = table; r < table + sizeof table / sizeof *table; r++)
        if (r->operation == job->operation && r->suits(tuned(q, job->a), job) &&
            r->kernel->fits(on(q), job))
            return r;
    return NULL;
}

bool cuda_takes_band(const queue *q, const band_job *job)
{
    return row_for(q, job) != NULL;
}

void cuda_run_band(const queue *q, const band_job *job)
{
    const struct row *r = row_for(q, job);
    if (stopped(q))
        return;
    note_kernel(q->engine, r->name);
    check(q->engine, r->kernel->launch(on(q), job), r->name);
}
