#include "ops/common.h"

#include <stdlib.h>

#include "support/host.h"

double factor_flops(view a)
{
    const double small = (double)min64(a.rows, a.cols);
    const double big = (double)max64(a.rows, a.cols);
    return flops_for(a.type, small * small * (big / 2 - small / 6));
}

double getrf_flops(const request *r)
{
    const view a = r->operands[OPERAND_A].v;
    if (!r->band.exists)
        return (double)a.count * factor_flops(a);
    const double lower = (double)band_lower(r->band, a.cols);
    const double width = lower + (double)band_upper(r->band, a.cols);
    return flops_for(a.type, (double)(a.count * a.cols) * (lower + 1) * (width + 1));
}

double solve_flops(const request *r, int64_t columns)
{
    const view a = r->operands[OPERAND_A].v;
    const double entries = (double)min64(a.rows, a.cols) * (double)a.cols; /* of a band too */
    return flops_for(a.type, (double)a.count * entries * (double)columns);
}

double getrs_flops(const request *r)
{
    return solve_flops(r, r->operands[OPERAND_B].v.cols);
}

double getri_flops(const request *r)
{
    return 2 * getrf_flops(r);
}

double gesv_flops(const request *r)
{
    return getrf_flops(r) + getrs_flops(r);
}

double inverse_flops(const request *r)
{
    return getrf_flops(r) + getri_flops(r);
}

bool suits_cpu(const tuning *gpu, datatype type, double flops)
{
    const double most = factor_flops(packed(type, NULL, gpu->cpu_order, gpu->cpu_order, 1));
    return flops <= 1.1 * most; /* the tenth is for a few right-hand sides */
}

bool has_few_flops(const tuning *gpu, const request *r)
{
    const view a = r->operands[OPERAND_A].v;
    const double flops = r->operation->flops(r);
    /* The columns of a band go in turn. For each, the GPU takes at least as long as the CPU does
     * for `column_flops`. The CPU's own start on a member's column counts as `start_flops`. */
    const double column_flops = 1500, start_flops = 40;
    if (r->band.exists && flops / (double)a.cols + start_flops * (double)a.count <= column_flops)
        return true;
    return suits_cpu(gpu, a.type, flops);
}

bool has_few_right_sides(const tuning *gpu, const request *r)
{
    (void)gpu;
    return r->operands[OPERAND_B].v.cols <= CPU_COLUMNS;
}

view pivots_shape(const request *r)
{
    const view a = r->operands[OPERAND_A].v;
    return integers(NULL, min64(a.rows, a.cols), 1);
}

batch_job job_of(const task *t, const chunk *k, batch_operation op)
{
    const view a = k ? k->a : t->a;
    const view b = k ? k->b : t->request->operands[OPERAND_B].v;
    const bool solves = op == BATCH_GESV || op == BATCH_GETRS;
    return (batch_job){.operation = op,
                       .a = a,
                       .b = solves              ? b
                            : op == BATCH_GETRI ? a
                                                : (view){0},
                       .p = k ? k->p : (pivots){0},
                       .info = k ? k->info : NULL,
                       .trans = t->request->trans,
                       .searches = swaps_rows(&t->queue),
                       .planned_count = op == BATCH_GETRS ? t->chunk : t->a.count};
}

bool one_kernel_does(const task *t, batch_operation op)
{
    const batch_job job = job_of(t, NULL, op);
    return in_core(t) && !t->wants_vendor && !t->request->band.exists &&
           t->queue.lu->takes_batch(&t->queue, &job);
}

void finds_members(const task *t, workspace_needs *needs)
{
    const bool copies =
        is_interleaved(&t->a) && t->a.rows > tuned(&t->queue, t->a)->interleaved_order;
    needs->finds = (copies ? 0 : 1U << OPERAND_A) | 1U << OPERAND_B;
}

void finds_any_layout(const task *t, workspace_needs *needs)
{
    (void)t;
    needs->finds = 1U << OPERAND_A | 1U << OPERAND_B;
}

void finds_members_and_copy(const task *t, workspace_needs *needs)
{
    finds_members(t, needs);
    raise_to(&needs->columns, t->a.cols);
    raise_to(&needs->least_columns, t->a.cols);
}

static view copy_in_work(const task *t, view a)
{
    view copy = work_like(&t->work, a);
    copy.selection = a.selection;
    copy.selection.is_copy = true;
    return copy;
}

batch_job job_on_copy(const task *t, const chunk *k, batch_operation op)
{
    batch_job job = job_of(t, k, op);
    const view a = job.a;
    job.a = k ? copy_in_work(t, a) : packed(a.type, NULL, a.rows, a.cols, a.count);
    job.b = a;
    job.apart = true;
    return job;
}

void finds_selection(const task *t, workspace_needs *needs)
{
    needs->finds = is_column_major(t->request->operands[OPERAND_A]) ? 1U << OPERAND_A : 0;
}

factors factors_of(const task *t, const chunk *k)
{
    if (!t->streamed)
        return resident_factors(&t->queue, k->a, k->p);
    return (factors){caller_part(t, k, OPERAND_A), k->p, true, {t->strips[0], t->strips[1]}};
}

const int32_t *failed_members(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    const first_failure first = t->request->failure;
    if (k->active) {
        q->lu->apply_mask(
            q, (masking){SKIP_INACTIVE_AND_FAILED, k->count, k->active, t->skip[1], k->info, k->p});
        return t->skip[1];
    }
    const bool none = first.known && first.info == 0;
    return none || t->request->nan_rule == NAN_IF_FAILED ? NULL : k->info;
}

void mark_failed(const task *t, const chunk *k, view result)
{
    const queue *q = &t->queue;
    const nan_rule rule = t->request->nan_rule;
    result.skip = k->info;
    if (rule != NAN_NEVER && !stopped(q))
        q->blas->fill(q, result, rule == NAN_IF_FAILED ? FILL_NAN_IF_FAILED : FILL_NAN);
}

/* compute_info, for one matrix on the host with any steps. It reads every element. */
static int32_t strided_info(array lu)
{
    const array a = llabs(lu.v.step) <= llabs(lu.v.ld) ? lu : transposed(lu);
    const char *data = member(a.v, 0);
    int32_t info = 0;
    for (int64_t j = 0; j < a.v.cols; j++)
        for (int64_t i = 0; i < a.v.rows; i++) {
            const double complex value = load_element(a.v.type, data, i * a.v.step + j * a.v.ld);
            if (!isfinite(creal(value)) || !isfinite(cimag(value)))
                return GPULU_INFO_NOT_FINITE;
            if (i == j && info == 0 && value == 0)
                info = (int32_t)i + 1;
        }
    return info;
}

void compute_chunk_info(const task *t, const chunk *k, bool whole)
{
    const queue *q = &t->queue;
    if (stopped(q))
        return;
    if (!t->streamed) {
        q->lu->compute_info(q, k->a, whole, k->info);
        return;
    }
    const queue host = main_queue(&t->call->context->cpu.engine);
    const array lu = caller_part(t, k, OPERAND_A);
    int32_t info = 0;
    if (is_column_major(lu))
        host.lu->compute_info(&host, lu.v, whole, &info);
    else
        info = strided_info(lu);
    host.runtime->synchronize(&host);
    upload(q, integers(k->info, 1, 1), integers(&info, 1, 1));
}
