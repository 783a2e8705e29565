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

/* getrf of a chunk into the workspace, and getri from there. If k is NULL, only their shapes. */
static void jobs_apart(const task *t, const chunk *k, batch_job jobs[2])
{
    jobs[0] = job_of(t, k, BATCH_GETRF);
    jobs[1] = job_of(t, k, BATCH_GETRI);
    for (int i = 0; i < 2; i++) {
        jobs[i].b = jobs[i].a;
        jobs[i].a =
            k ? copy_in_work(t, k->a) : packed(t->a.type, NULL, t->a.rows, t->a.cols, t->a.count);
        jobs[i].apart = true;
    }
}

static bool apart_applies(const task *t)
{
    const queue *q = &t->queue;
    batch_job jobs[2];
    jobs_apart(t, NULL, jobs);
    return in_core(t) && !t->wants_vendor && !t->low_memory &&
           t->a.rows > tuned(q, t->a)->small_order && q->lu->takes_batch(q, &jobs[0]) &&
           q->lu->takes_batch(q, &jobs[1]);
}

static void apart_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    batch_job jobs[2];
    jobs_apart(t, k, jobs);
    q->lu->run_batch(q, &jobs[0]);
    jobs[1].a.skip = k->info;
    q->lu->run_batch(q, &jobs[1]);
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
