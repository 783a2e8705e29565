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

static const variant variants[] = {
    {"one kernel", one_kernel_applies, finds_members, one_kernel_run, NULL},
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
