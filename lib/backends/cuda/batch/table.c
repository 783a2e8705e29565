/* Chooses a batch's kernel: the first row of the table that suits the job and fits it. */
#include "backends/cuda/state.h"

/* Most kernels take only batches of squares, and always search for pivots. */
static bool is_usual(const batch_job *job)
{
    return job->planned_count > 1 && job->searches && job->a.rows == job->a.cols;
}

static bool is_small(const tuning *t, const batch_job *job)
{
    return max64(job->a.rows, job->a.cols) <= t->small_order;
}

/* A row to a lane pays where the order fills most of a group of 8, 16 or 32 lanes. */
static bool suits_warp(const tuning *t, const batch_job *job)
{
    const int64_t n = job->a.rows;
    const int64_t from = n <= 8 ? t->warp_8_from : n <= 16 ? t->warp_16_from : t->warp_32_from;
    return is_small(t, job) && (!is_usual(job) || n >= from);
}

static bool suits_lanes(const tuning *t, const batch_job *job)
{
    return is_usual(job) && job->b.cols <= BATCH_SOLVE_COLUMNS &&
           job->a.rows <= min64(t->lanes_order, t->block_order);
}

/* Beyond block_order the blocked algorithm is faster, unless it needs a copy of the members. */
static bool suits_block(const tuning *t, const batch_job *job)
{
    return job->planned_count > 1 && job->searches && job->b.cols <= BATCH_SOLVE_COLUMNS &&
           (job->a.cols <= t->block_order || job->a.selection.entries[HOST_SIDE]);
}

static bool suits_inverse(const tuning *t, const batch_job *job)
{
    return is_usual(job) && job->a.rows <= t->inverse_order;
}

/* A warp for each column is the fastest way for a large batch with few columns each. It is also
 * the fastest for few columns in all, up to the order at which a warp takes longer than the
 * launches of the blocked solve. */
static bool suits_columns(const tuning *t, const batch_job *job)
{
    const int64_t count = job->planned_count;
    return (job->b.cols <= BATCH_SOLVE_COLUMNS && count >= t->batch_solve_from) ||
           (job->a.rows <= t->column_solve_order &&
            count * job->b.cols / BATCH_SOLVE_COLUMNS <= t->batch_solve_from);
}

extern const batch_kernel thread_kernel, warp_getrf_kernel, warp_getrs_kernel, warp_getri_kernel,
    lanes_kernel_s, lanes_kernel_d, lanes_kernel_c, lanes_kernel_z, block_kernel,
    column_getrs_kernel, thread_gecon_kernel;

/* clang-format off */
#define ALL(kernel) {&(kernel), &(kernel), &(kernel), &(kernel)}
#define LANES {&lanes_kernel_s, &lanes_kernel_d, &lanes_kernel_c, &lanes_kernel_z}

static const struct row {
    const char *name;
    batch_operation operation;
    bool (*suits)(const tuning *t, const batch_job *job);
    const batch_kernel *by_type[4];
} table[] = {
    {"warp_getrf",     BATCH_GETRF,   suits_warp,    ALL(warp_getrf_kernel)},
    {"thread_getrf",   BATCH_GETRF,   suits_lanes,   ALL(thread_kernel)},
    {"lanes_getrf",    BATCH_GETRF,   suits_lanes,   LANES},
    {"block_getrf",    BATCH_GETRF,   suits_block,   ALL(block_kernel)},
    {"thread_gesv",    BATCH_GESV,    suits_lanes,   ALL(thread_kernel)},
    {"lanes_gesv",     BATCH_GESV,    suits_lanes,   LANES},
    {"block_gesv",     BATCH_GESV,    suits_block,   ALL(block_kernel)},
    {"thread_inverse", BATCH_INVERSE, suits_inverse, ALL(thread_kernel)},
    {"lanes_inverse",  BATCH_INVERSE, suits_inverse, LANES},
    {"warp_getrs",     BATCH_GETRS,   is_small,      ALL(warp_getrs_kernel)},
    {"column_getrs",   BATCH_GETRS,   suits_columns, ALL(column_getrs_kernel)},
    {"warp_getri",     BATCH_GETRI,   is_small,      ALL(warp_getri_kernel)},
    {"thread_gecon",   BATCH_GECON,   is_small,      ALL(thread_gecon_kernel)},
};
/* clang-format on */

static const struct row *row_for(const queue *q, const batch_job *job)
{
    for (const struct row *r = table; r < table + sizeof table / sizeof *table; r++)
        if (r->operation == job->operation && r->suits(tuned(q, job->a), job) &&
            r->by_type[job->a.type]->fits(on(q), job))
            return r;
    return NULL;
}

bool cuda_takes_batch(const queue *q, const batch_job *job)
{
    return row_for(q, job) != NULL;
}

void cuda_run_batch(const queue *q, const batch_job *job)
{
    const struct row *r = row_for(q, job);
    if (stopped(q))
        return;
    note_kernel(q->engine, r->name);
    check(q->engine, r->by_type[job->a.type]->launch(on(q), job), r->name);
}
