/* Chooses a batch's kernel: the first row of the table that suits the job and fits it. */
#include "backends/cuda/state.h"

/* Most kernels take only batches of squares, and always search for pivots. */
static bool is_usual(const batch_job *job)
{
    return job->planned_count > 1 && job->searches && job->a.rows == job->a.cols;
}

static bool is_small(const queue *q, const batch_job *job)
{
    const tuning *t = tuned(q, job->a);
    return max64(job->a.rows, job->a.cols) <= t->small_order;
}

/* A row to a lane pays where the order fills most of a group of 8, 16 or 32 lanes. */
static bool suits_warp(const queue *q, const batch_job *job)
{
    const tuning *t = tuned(q, job->a);
    const int64_t n = job->a.rows;
    const int64_t from = n <= 8 ? t->warp_8_from : n <= 16 ? t->warp_16_from : t->warp_32_from;
    return is_small(q, job) && (!is_usual(job) || n >= from);
}

static bool suits_lanes(const queue *q, const batch_job *job)
{
    const tuning *t = tuned(q, job->a);
    return is_usual(job) && job->b.cols <= BATCH_SOLVE_COLUMNS &&
           job->a.rows <= min64(t->lanes_order, t->block_order);
}

/* Above block_order the slab kernel factors sooner, but by less than a second kernel would take for
 * the solve. */
static bool suits_block(const queue *q, const batch_job *job)
{
    return job->planned_count > 1 && job->searches && job->b.cols <= BATCH_SOLVE_COLUMNS &&
           (job->operation == BATCH_GESV || job->a.cols <= tuned(q, job->a)->block_order);
}

int64_t slab_elements(const queue *q, datatype type, int64_t count)
{
    const tuning *t = &q->engine->tuning[type];
    const int64_t most = t->slab_order * t->slab_order;
    const int64_t least = t->lone_order * t->lone_order;
    return min64(most, max64(least, most * count / on(q)->limits->multiprocessors));
}

/* Beyond slab_elements the blocked algorithm is faster, unless it needs a copy of the members. */
static bool suits_slabs(const queue *q, const batch_job *job)
{
    const int64_t gain = job->a.selection.entries[HOST_SIDE] ? 2 : 1;
    return job->planned_count > 1 && job->searches &&
           job->a.rows * job->a.cols <= gain * slab_elements(q, job->a.type, job->planned_count);
}

static bool suits_inverse(const queue *q, const batch_job *job)
{
    const tuning *t = tuned(q, job->a);
    return is_usual(job) && job->a.rows <= t->inverse_order;
}

/* The block kernel reads the factors once for all columns, but gives only one warp to every 16.
 * That pays in a small triangle, or once there are enough warps to fill the device. */
static bool suits_block_getrs(const queue *q, const batch_job *job)
{
    const tuning *t = tuned(q, job->a);
    const int64_t n = job->a.rows, columns = job->b.cols, count = job->planned_count;
    const int64_t work = max64(ceil_div(min64(columns, 16), BATCH_SOLVE_COLUMNS), columns / 16);
    if (n <= t->small_order)
        return n > 16 && columns * element_size(job->b.type) > 64 && count >= t->batch_solve_from;
    return columns > 1 && count > t->few_members && n <= t->solve_order &&
           (count * work >= t->batch_solve_from ||
            (n <= t->lone_order && columns > BATCH_SOLVE_COLUMNS));
}

static bool suits_warp_getrs(const queue *q, const batch_job *job)
{
    return is_small(q, job) && !suits_block_getrs(q, job);
}

/* A warp for each column is the fastest way for a large batch with one column each. It is also the
 * fastest for few columns in all, up to the order at which a warp takes longer than the launches of
 * the blocked solve. */
static bool suits_columns(const queue *q, const batch_job *job)
{
    const tuning *t = tuned(q, job->a);
    const int64_t count = job->planned_count;
    return (job->b.cols == 1 && count >= t->batch_solve_from) ||
           (job->a.rows <= t->column_solve_order && !suits_block_getrs(q, job) &&
            count * job->b.cols / BATCH_SOLVE_COLUMNS <= t->batch_solve_from);
}

/* A few members leave it too few warps, unless they are so small that only launches count. */
static bool suits_block_getri(const queue *q, const batch_job *job)
{
    const tuning *t = tuned(q, job->a);
    const int64_t count = job->planned_count;
    return job->a.rows <= (count > t->few_members ? t->solve_order
                           : count > 1            ? t->column_solve_order
                                                  : t->triangle_leaf);
}

extern const batch_kernel thread_kernel, warp_getrf_kernel, warp_getrs_kernel, warp_getri_kernel,
    lanes_kernel_s, lanes_kernel_d, lanes_kernel_c, lanes_kernel_z, block_kernel, slab_kernel,
    block_solve_kernel, column_getrs_kernel, thread_gecon_kernel;

/* clang-format off */
#define ALL(kernel) {&(kernel), &(kernel), &(kernel), &(kernel)}
#define LANES {&lanes_kernel_s, &lanes_kernel_d, &lanes_kernel_c, &lanes_kernel_z}

static const struct row {
    const char *name;
    batch_operation operation;
    bool (*suits)(const queue *q, const batch_job *job);
    const batch_kernel *by_type[4];
} table[] = {
    {"warp_getrf",     BATCH_GETRF,   suits_warp,        ALL(warp_getrf_kernel)},
    {"thread_getrf",   BATCH_GETRF,   suits_lanes,       ALL(thread_kernel)},
    {"lanes_getrf",    BATCH_GETRF,   suits_lanes,       LANES},
    {"block_getrf",    BATCH_GETRF,   suits_block,       ALL(block_kernel)},
    {"slab_getrf",     BATCH_GETRF,   suits_slabs,       ALL(slab_kernel)},
    {"thread_gesv",    BATCH_GESV,    suits_lanes,       ALL(thread_kernel)},
    {"lanes_gesv",     BATCH_GESV,    suits_lanes,       LANES},
    {"block_gesv",     BATCH_GESV,    suits_block,       ALL(block_kernel)},
    {"thread_inverse", BATCH_INVERSE, suits_inverse,     ALL(thread_kernel)},
    {"lanes_inverse",  BATCH_INVERSE, suits_inverse,     LANES},
    {"warp_getrs",     BATCH_GETRS,   suits_warp_getrs,  ALL(warp_getrs_kernel)},
    {"column_getrs",   BATCH_GETRS,   suits_columns,     ALL(column_getrs_kernel)},
    {"block_getrs",    BATCH_GETRS,   suits_block_getrs, ALL(block_solve_kernel)},
    {"warp_getri",     BATCH_GETRI,   is_small,          ALL(warp_getri_kernel)},
    {"block_getri",    BATCH_GETRI,   suits_block_getri, ALL(block_solve_kernel)},
    {"thread_gecon",   BATCH_GECON,   is_small,          ALL(thread_gecon_kernel)},
};
/* clang-format on */

static const struct row *row_for(const queue *q, const batch_job *job)
{
    for (const struct row *r = table; r < table + sizeof table / sizeof *table; r++)
        if (r->operation == job->operation && r->suits(q, job) &&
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
