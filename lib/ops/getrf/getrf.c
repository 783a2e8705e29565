/* getrf: PA = LU, with partial pivoting or none. */
#include "ops/getrf/getrf.h"

static bool fits_one_kernel(const queue *q, view a)
{
    return q->lu->getrf_fused && max64(a.rows, a.cols) <= tuned(q, a)->small_order;
}

static bool fused_applies(const task *t)
{
    return in_core(t) && fits_one_kernel(&t->queue, t->a);
}

static void fused_run(const task *t, const chunk *k)
{
    t->queue.lu->getrf_fused(&t->queue, k->a, k->p, k->info);
}

static bool on_chip_applies(const task *t)
{
    const tuning *tune = tuned(&t->queue, t->a);
    const int64_t n = t->a.rows;
    const bool fills_lanes = n >= (n <= 8    ? tune->fused_8_from
                                   : n <= 16 ? tune->fused_16_from
                                             : tune->fused_32_from);
    return suits_on_chip(t, 0, false) && !(fits_one_kernel(&t->queue, t->a) && fills_lanes);
}

static void on_chip_run(const task *t, const chunk *k)
{
    t->queue.lu->on_chip(&t->queue, k->a, k->p, k->info, nothing_like(k->a), false);
}

static const variant variants[] = {
    {"vendor", vendor_applies, getrf_vendor_workspace, getrf_vendor_run, NULL},
    {"overlapped", getrf_overlapped_applies, getrf_overlapped_workspace, getrf_overlapped_run,
     NULL},
    {"on-chip", on_chip_applies, NULL, on_chip_run, NULL},
    {"fused", fused_applies, NULL, fused_run, NULL},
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
    .variants = variants,
    .flops = getrf_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
};

void getrf(const queue *q, view a, pivots p, int32_t *info, const workspace *w)
{
    if (stopped(q))
        return;
    if (fits_one_kernel(q, a)) {
        q->lu->getrf_fused(q, a, p, info);
        return;
    }
    getrf_blocked(q, a, p, w);
    if (!stopped(q))
        q->lu->compute_info(q, a, false, info);
}
