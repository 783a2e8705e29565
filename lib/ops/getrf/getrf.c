/* getrf: PA = LU, with partial pivoting or none. */
#include "ops/getrf/getrf.h"

#include "ops/band/band.h"

static bool one_kernel_applies(const task *t)
{
    return one_kernel_does(t, BATCH_GETRF);
}

static void one_kernel_run(const task *t, const chunk *k)
{
    const batch_job job = job_of(t, k, BATCH_GETRF);
    t->queue.lu->run_batch(&t->queue, &job);
}

static const variant variants[] = {
    {"band", is_band, band_getrf_workspace, band_getrf_run, NULL},
    {"vendor", vendor_applies, getrf_vendor_workspace, getrf_vendor_run, NULL},
    {"overlapped", getrf_overlapped_applies, getrf_overlapped_workspace, getrf_overlapped_run,
     NULL},
    {"one kernel", one_kernel_applies, finds_members, one_kernel_run, NULL},
    {"masked", getrf_masked_applies, getrf_masked_workspace, getrf_masked_run, NULL},
    {"blocked", in_core, getrf_blocked_workspace, getrf_blocked_run, NULL},
    {"out-of-core", is_streamed, getrf_out_of_core_workspace, getrf_out_of_core_run, NULL},
    {0},
};

const operation getrf_operation = {
    .operands = {[OPERAND_A] = READ | WRITE,
                 [OPERAND_PIVOTS] = WRITE,
                 [OPERAND_INFO] = WRITE,
                 [OPERAND_ACTIVE] = READ},
    .shapes = {[OPERAND_PIVOTS] = pivots_shape},
    .variants = variants,
    .flops = getrf_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
};

void getrf(const queue *q, view a, pivots p, int32_t *info, const workspace *w)
{
    const batch_job job = {BATCH_GETRF,
                           .a = a,
                           .p = p,
                           .info = info,
                           .searches = swaps_rows(q),
                           .planned_count = a.count};
    if (stopped(q))
        return;
    if (q->lu->takes_batch(q, &job)) {
        q->lu->run_batch(q, &job);
        return;
    }
    getrf_blocked(q, a, p, w);
    if (!stopped(q))
        q->lu->compute_info(q, a, false, info);
}
