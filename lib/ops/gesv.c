/* gesv: factor A, and solve for B. */
#include "ops/band/band.h"

static bool one_kernel_applies(const task *t)
{
    return !t->staged[OPERAND_B] && one_kernel_does(t, BATCH_GESV);
}

static void one_kernel_run(const task *t, const chunk *k)
{
    const batch_job job = job_of(t, k, BATCH_GESV);
    t->queue.lu->run_batch(&t->queue, &job);
    mark_failed(t, k, k->b);
}

static const variant variants[] = {
    {"band", band_gesv_applies, band_gesv_workspace, band_gesv_run, NULL},
    {"one kernel", one_kernel_applies, finds_members, one_kernel_run, NULL},
    {"composed", always, NULL, NULL, STEPS(&getrf_operation, &getrs_operation)},
    {0},
};

const operation gesv_operation = {
    .operands = {[OPERAND_A] = READ | WRITE,
                 [OPERAND_B] = READ | WRITE | BY_COLUMNS,
                 [OPERAND_PIVOTS] = WRITE,
                 [OPERAND_INFO] = WRITE,
                 [OPERAND_ACTIVE] = READ},
    .shapes = {[OPERAND_PIVOTS] = pivots_shape},
    .variants = variants,
    .flops = gesv_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
};
