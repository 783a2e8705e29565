/* The operations behind the calls with LAPACK's arguments. No handle keeps their info, so getrs and
 * getri first find it from the factors, and the others end by reporting it. */
#include "ops/common.h"

/* LAPACK's info has no value for a non-finite matrix. */
static void report_run(const task *t, const chunk *k)
{
    int32_t *info = chunk_values(t, k, LAPACK_INFO);
    if (info)
        t->queue.lu->clamp(&t->queue, info, k->info, k->count, 0, INT32_MAX, false);
}

static const variant report_variants[] = {{"info", always, NULL, report_run, NULL}, {0}};
static const operation report = {.variants = report_variants};

static const variant variants[][2] = {
    [LAPACK_GETRF] = {{"composed", always, NULL, NULL, STEPS(&getrf_operation, &report)}},
    [LAPACK_GETRS] = {{"composed", always, NULL, NULL,
                       STEPS(&check_factors_operation, &getrs_operation)}},
    [LAPACK_GETRI] = {{"composed", always, NULL, NULL,
                       STEPS(&check_factors_operation, &getri_operation, &report)}},
    [LAPACK_GESV] = {{"composed", always, NULL, NULL, STEPS(&gesv_operation, &report)}},
};

static const operation *const plain[] = {
    [LAPACK_GETRF] = &getrf_operation,
    [LAPACK_GETRS] = &getrs_operation,
    [LAPACK_GETRI] = &getri_operation,
    [LAPACK_GESV] = &gesv_operation,
};

/* Whether planning would cost more than the arithmetic, and the CPU's own loops need no plan. */
static bool is_tiny(const call *c, const request *r)
{
    const executor *cpu = &c->context->cpu;
    const view a = r->operands[OPERAND_A].v;
    const view b = r->operands[OPERAND_B].v;
    return !r->band.exists &&
           max64(max64(a.rows, a.cols), b.cols) <= cpu->engine.tuning[a.type].small_order &&
           max64(a.ld, b.ld) <= INT32_MAX && on_host(r->operands[LAPACK_INFO].space) &&
           cpu->memory.limit == 0 && !c->context->settings.progress && runs_on_cpu_at_once(c, r);
}

static void run_tiny(call *c, request *r, bool factoring)
{
    queue q = main_queue(&c->context->cpu.engine);
    q.pivoting = r->pivoting;
    const view a = r->operands[OPERAND_A].v;
    const view ipiv = r->operands[OPERAND_PIVOTS].v;
    const view lapack_info = r->operands[LAPACK_INFO].v;
    const pivots p = {(int32_t *)ipiv.data, ipiv.rows, 0, 0};
    view b = r->operands[OPERAND_B].v;
    int32_t info = 0;
    b.skip = &info;
    c->path = c->context->last_path = "cpu";
    batch_job job = {BATCH_GETRF, a, b, p, &info, .trans = r->trans, .planned_count = 1};
    if (factoring)
        q.lu->run_batch(&q, &job);
    else
        q.lu->compute_info(&q, a, true, &info);
    q.runtime->synchronize(&q);
    job.operation = BATCH_GETRS;
    if (!is_empty(b) && info == 0)
        q.lu->run_batch(&q, &job);
    else if (!is_empty(b))
        q.blas->fill(&q, b, FILL_NAN);
    q.runtime->synchronize(&q);
    if (!is_empty(lapack_info))
        *(int32_t *)lapack_info.data = (int32_t)max64(info, 0);
    r->failure = (first_failure){true, info, 0};
}

gpulu_status execute_lapack_style(call *c, lapack_routine routine, request *r)
{
    if (routine == LAPACK_GESV && is_empty(r->operands[OPERAND_B].v))
        routine = LAPACK_GETRF;
    operation op = *plain[routine];
    op.operands[OPERAND_INFO] = op.operands[LAPACK_INFO] = WRITE;
    op.variants = variants[routine];
    r->operation = &op;
    r->nan_rule = NAN_IF_NOT_FINITE;
    gpulu_status status = GPULU_OK;
    if (routine != LAPACK_GETRI && is_tiny(c, r))
        run_tiny(c, r, routine != LAPACK_GETRS);
    else
        status = execute(c, r);
    r->operation = NULL;
    return status;
}
