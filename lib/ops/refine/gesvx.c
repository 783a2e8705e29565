/* gesvx: equilibrate, factor, refine until the componentwise backward error stops falling, and
 * bound the forward error. The method is that of LAPACK's gesvx and gerfs (Arioli, Demmel and Duff,
 * 1989). */
#include "ops/gecon.h"
#include "ops/getrf/getrf.h"
#include "ops/getrs.h"
#include "ops/refine/refine.h"

enum { MOST_REFINEMENTS = 5 };

static batch_job inversion(const task *t, view lu, view inverse)
{
    return (batch_job){BATCH_GETRI, lu, inverse, .apart = true, .planned_count = t->a.count};
}

/* A small member's inverse costs less than the ten or so solves of two estimates. */
static bool inverts(const task *t)
{
    const view shape = packed(t->a.type, NULL, t->a.rows, t->a.cols, t->chunk);
    const batch_job job = inversion(t, shape, shape);
    return t->a.rows <= tuned(&t->queue, t->a)->inverted_order &&
           t->queue.lu->takes_batch(&t->queue, &job);
}

/* Returns the bytes that it takes. Unless `base` is NULL, points r and e at them. */
static int64_t lay_out(const task *t, int64_t count, refinement *r, estimation *e, char *base)
{
    bump_allocator memory = {base, 0};
    const int64_t bytes = count * (int64_t)sizeof(double);
    refinement_take(r, &memory, t, count);
    r->magnitudes = bump_allocate(&memory, bytes * t->a.rows * t->b_columns);
    r->norms = bump_allocate(&memory, bytes);
    r->bound_factors = bump_allocate(&memory, bytes);
    if (inverts(t)) {
        r->inverse = allocate_matrices(&memory, t->a.type, t->a.rows, t->a.cols, count);
    } else {
        r->estimated_rconds = bump_allocate(&memory, bytes);
        r->estimated_bounds = bump_allocate(&memory, bytes);
        estimation_take(e, &memory, t->a, count);
    }
    return memory.used;
}

static void gesvx_workspace(const task *t, workspace_needs *needs)
{
    refinement r;
    estimation e;
    refinement_needs(t, lay_out(t, t->chunk, &r, &e, NULL), needs);
}

static void invert(const task *t, const refinement *r)
{
    batch_job job = inversion(t, r->lu, r->inverse);
    job.p = r->p;
    job.a.skip = r->info;
    t->queue.lu->run_batch(&t->queue, &job);
}

static void estimate_both(const task *t, const refinement *r, estimation e)
{
    const chunk factored = {.count = r->a.count, .a = r->lu, .p = r->p, .info = r->info};
    e.job = (batch_job){BATCH_GECON, r->lu, e.job.b, .info = r->info};
    estimation of_rcond = e, of_bound = e;
    of_rcond.job.norms = r->norms;
    of_rcond.job.rconds = r->estimated_rconds;
    estimate(t, &factored, of_rcond);
    /* The estimator finds a 1-norm, so it is given the adjoint, whose diagonals change sides. */
    of_bound.job.trans = GPULU_CONJ_TRANS;
    of_bound.job.rconds = r->estimated_bounds;
    of_bound.left = r->sums;
    of_bound.right = r->col_scale;
    estimate(t, &factored, of_bound);
}

static void note_verdict(const task *t, const chunk *k, const refinement *r)
{
    const queue *q = &t->queue;
    int32_t verdict = 0, info = 0;
    download(q, integers(&verdict, 1, 1), integers(r->signal, 1, 1));
    const int64_t member = VERDICT_MEMBERS - 1 - verdict % VERDICT_MEMBERS;
    if (verdict / VERDICT_MEMBERS == VERDICT_INACCURATE && t->request->inaccurate == 0)
        t->request->inaccurate = 1 + k->first + member;
    if (verdict / VERDICT_MEMBERS <= VERDICT_INACCURATE || stopped(q))
        return;
    view x = r->x;
    x.skip = r->info;
    q->blas->fill(q, x, FILL_NAN_IF_FAILED);
    download(q, integers(&info, 1, 1), integers(r->info + member, 1, 1));
    note_failure(&t->request->failure, info, k->first + member);
}

static void gesvx_run(const task *given, const chunk *k)
{
    task t = *given;
    t.queue.precision = PRECISION_FULL; /* the bound does not allow for fast math */
    const queue *q = &t.queue;
    refinement r = {.a = k->a,
                    .b = k->b,
                    .most_steps = MOST_REFINEMENTS,
                    .least_gain = 2,
                    .errors = chunk_values(&t, k, REFINED_ERROR),
                    .rconds = chunk_values(&t, k, REFINED_RCOND),
                    .bounds = chunk_values(&t, k, REFINED_BOUND)};
    estimation e = {0};
    lay_out(&t, k->count, &r, &e, t.memory);
    run_refinement_stage(q, &r, REFINE_EQUILIBRATE);
    getrf(q, r.lu, r.p, r.info, &t.work);
    if (r.b.cols > 0)
        iterate(q, &r, &t.work);
    run_refinement_stage(q, &r, REFINE_WEIGH);
    if (inverts(&t))
        invert(&t, &r);
    else
        estimate_both(&t, &r, e);
    run_refinement_stage(q, &r, REFINE_BOUND);
    note_verdict(&t, k, &r);
    task_copy(&t, caller_part(&t, k, OPERAND_X), resident(q, r.x));
}

/* Refinement takes about three solves, and the estimates ten. */
static double gesvx_flops(const request *r)
{
    return getrf_flops(r) + 3 * getrs_flops(r) + solve_flops(r, 10);
}

static const variant variants[] = {{"gesvx", in_core, gesvx_workspace, gesvx_run, NULL}, {0}};

const operation gesvx_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_B] = READ,
                 [OPERAND_X] = MATRIX | WRITE | UNSTAGED,
                 [REFINED_ERROR] = WRITE,
                 [REFINED_RCOND] = WRITE,
                 [REFINED_BOUND] = WRITE},
    .variants = variants,
    .flops = gesvx_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
};
