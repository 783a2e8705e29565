/* getrf under a mask, where one kernel cannot do it. gemm cannot skip a member, so it works on a
 * copy of the active ones, with gaps for the others. If members are few and large, or on the CPU, a
 * call that may wait reads the mask instead, and factors the runs of active members. */
#include "ops/getrf/getrf.h"

void for_each_active_run(const task *t, const chunk *k,
                         void (*body)(const task *t, const chunk *run))
{
    const queue *q = &t->queue;
    if (!k->a.skip) {
        body(t, k);
        return;
    }
    runs r;
    for (runs_start(&r); next_run(q, &r, resident(q, integers(k->a.skip, 1, k->count)));) {
        chunk run = {.first = k->first + r.first,
                     .count = r.count,
                     .a = some_members(k->a, r.first, r.count),
                     .p = member_pivots(k->p, r.first),
                     .info = k->info + r.first};
        run.a.skip = NULL;
        if (r.info == 0)
            body(t, &run);
    }
}

bool getrf_masked_applies(const task *t)
{
    return in_core(t) && is_masked(t->request);
}

static bool works_on_copy(const task *t)
{
    const bool many =
        t->chunk > 1 && max64(t->a.rows, t->a.cols) <= tuned(&t->queue, t->a)->alone_above;
    return many || (t->async && on_device(t->request->operands[OPERAND_A].space));
}

void getrf_masked_workspace(const task *t, workspace_needs *needs)
{
    getrf_blocked_workspace(t, needs);
    if (!works_on_copy(t))
        return;
    raise_to(&needs->columns, t->a.cols);
    raise_to(&needs->least_columns, t->a.cols);
    /* The copy's info, and then its pivots. */
    raise_to(&needs->bytes, view_bytes(integers(NULL, 1 + min64(t->a.rows, t->a.cols), t->chunk)));
}

static void keep_active(const queue *q, const chunk *k, view target, view source)
{
    target.skip = k->a.skip;
    if (!stopped(q))
        copy_view(q, target, source);
}

static void factor_copy(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    const workspace none = {nothing_like(k->a), NULL};
    view copy = work_like(&t->work, k->a);
    const int64_t length = k->p.length;
    int32_t *info = t->memory;
    const pivots p = {info + k->count, length, length, 0};
    copy.selection = k->a.selection;
    copy.skip = k->count > 1 ? k->a.skip : NULL; /* one matrix's fastest kernels cannot skip */
    copy_view(q, copy, k->a);
    getrf_blocked(q, copy, p, &none);
    if (!stopped(q))
        q->lu->compute_info(q, copy, false, info);
    keep_active(q, k, k->a, copy);
    keep_active(q, k, integers(k->p.data, length, k->count), integers(p.data, length, k->count));
    keep_active(q, k, integers(k->info, 1, k->count), integers(info, 1, k->count));
}

void getrf_masked_run(const task *t, const chunk *k)
{
    if (works_on_copy(t))
        factor_copy(t, k);
    else
        for_each_active_run(t, k, getrf_blocked_run);
}
