/* The reciprocal condition number. The solves of backends/estimator.h run for all members in step,
 * and skip those whose search is over. The infinity norm is the 1-norm of the adjoint. */
#include "ops/gecon.h"

#include "ops/band/band.h"
#include "ops/getrs.h"

void estimation_take(estimation *e, bump_allocator *memory, view a, int64_t count)
{
    e->job.b = allocate_matrices(memory, a.type, a.cols, 2, count);
    e->searches = bump_allocate(memory, count * (int64_t)sizeof *e->searches);
    e->skip = bump_allocate(memory, count * (int64_t)sizeof *e->skip);
    e->last_busy_step = bump_allocate(memory, sizeof *e->last_busy_step);
}

/* Returns the bytes that it takes. Unless `base` is NULL, points e at them. */
static int64_t lay_out(view a, int64_t count, estimation *e, char *base)
{
    bump_allocator memory = {base, 0};
    estimation_take(e, &memory, a, count);
    return memory.used;
}

static void estimate_workspace(const task *t, workspace_needs *needs)
{
    estimation unused;
    const int64_t bytes = lay_out(t->a, t->chunk, &unused, NULL);
    raise_to(&needs->bytes, bytes);
    if (is_band(t))
        band_solve_needs(t, 2, bytes, needs);
    else
        getrs_needs(t, 2, needs);
    needs->waits = true;
}

static batch_job gecon_job(const task *t, const chunk *k)
{
    batch_job job = job_of(t, k, BATCH_GECON);
    job.a.rows = t->a.cols; /* the order, where A is a band's storage */
    job.norms = chunk_values(t, k, GECON_NORM);
    job.rconds = chunk_values(t, k, GECON_RCOND);
    return job;
}

void estimate(const task *t, const chunk *k, estimation e)
{
    const queue *q = &t->queue;
    const factors f = factors_of(t, k);
    const bool of_adjoint = e.job.trans != GPULU_NO_TRANS;
    estimation unused;
    const int64_t bytes = lay_out(t->a, k->count, &unused, NULL);
    for (int32_t busy = 0; !stopped(q); e.step++) {
        q->lu->estimate(q, &e);
        if (e.step > 0)
            download(q, integers(&busy, 1, 1), integers(e.last_busy_step, 1, 1));
        if (busy != e.step)
            break;
        view x = some_columns(e.job.b, 0, e.step == 0 ? 2 : 1);
        x.skip = k->count > 1 ? e.skip : NULL;
        const gpulu_trans trans =
            (e.step % 2 == 1) != of_adjoint ? GPULU_CONJ_TRANS : GPULU_NO_TRANS;
        if (is_band(t))
            band_solve(t, k, trans, x, bytes);
        else
            getrs(q, &f, trans, x, &t->work);
    }
}

static void estimate_run(const task *t, const chunk *k)
{
    estimation e = {.job = gecon_job(t, k)};
    lay_out(t->a, k->count, &e, t->memory);
    estimate(t, k, e);
}

static bool one_kernel_applies(const task *t)
{
    return one_kernel_does(t, BATCH_GECON);
}

static void one_kernel_run(const task *t, const chunk *k)
{
    const batch_job job = gecon_job(t, k);
    t->queue.lu->run_batch(&t->queue, &job);
}

/* The search usually ends after about six solves. */
static double gecon_flops(const request *r)
{
    return solve_flops(r, 6);
}

static const variant variants[] = {
    {"one kernel", one_kernel_applies, finds_members, one_kernel_run, NULL},
    {"estimate", always, estimate_workspace, estimate_run, NULL},
    {0}};

const operation gecon_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_PIVOTS] = READ,
                 [OPERAND_INFO] = READ,
                 [GECON_NORM] = READ,
                 [GECON_RCOND] = WRITE},
    .variants = variants,
    .flops = gecon_flops,
    .cpu_is_faster = has_few_right_sides,
};
