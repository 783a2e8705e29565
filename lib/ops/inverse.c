/* The inverse of a plain matrix, in place. */
#include "ops/common.h"

static bool one_kernel_applies(const task *t)
{
    return one_kernel_does(t, BATCH_INVERSE);
}

static void one_kernel_run(const task *t, const chunk *k)
{
    const batch_job job = job_of(t, k, BATCH_INVERSE);
    t->queue.lu->run_batch(&t->queue, &job);
    mark_failed(t, k, k->a);
}

static bool apart_applies(const task *t)
{
    const queue *q = &t->queue;
    const batch_job factor = job_on_copy(t, NULL, BATCH_GETRF);
    const batch_job invert = job_on_copy(t, NULL, BATCH_GETRI);
    return in_core(t) && !t->wants_vendor && !t->low_memory &&
           t->a.rows > tuned(q, t->a)->small_order && q->lu->takes_batch(q, &factor) &&
           q->lu->takes_batch(q, &invert);
}

/* getrf of a chunk into the workspace, and getri from there. */
static void apart_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    const batch_job factor = job_on_copy(t, k, BATCH_GETRF);
    batch_job invert = job_on_copy(t, k, BATCH_GETRI);
    invert.a.skip = k->info;
    q->lu->run_batch(q, &factor);
    q->lu->run_batch(q, &invert);
    mark_failed(t, k, k->a);
}

static const variant variants[] = {
    {"one kernel", one_kernel_applies, finds_members, one_kernel_run, NULL},
    {"two kernels", apart_applies, finds_members_and_copy, apart_run, NULL},
    {"composed", always, NULL, NULL, STEPS(&getrf_operation, &getri_operation)},
    {0},
};

const operation inverse_operation = {
    .operands = {[OPERAND_A] = READ | WRITE, [OPERAND_PIVOTS] = WRITE, [OPERAND_INFO] = WRITE},
    .shapes = {[OPERAND_PIVOTS] = pivots_shape},
    .variants = variants,
    .flops = inverse_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
    .writes_a_twice = true,
};
