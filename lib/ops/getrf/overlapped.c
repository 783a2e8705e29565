/* getrf on a large host matrix, overlapped with its own transfers: the left half is factored while
 * the right is uploaded, and the top is downloaded while the rest is factored. A copy keeps the
 * host busy but not the device, so each is started after the work beside it has been enqueued. */
#include "ops/getrf/getrf.h"

bool getrf_overlapped_applies(const task *t)
{
    return in_core(t) && t->staged[OPERAND_A] && t->a.count == 1 && !is_masked(t->request) &&
           on_host(t->request->operands[OPERAND_A].space) &&
           !t->request->operation->writes_a_twice &&
           min64(t->a.rows, t->a.cols) >= max64(2, tuned(&t->queue, t->a)->overlap_from);
}

void getrf_overlapped_workspace(const task *t, workspace_needs *needs)
{
    getrf_blocked_workspace(t, needs);
    needs->moves_a = true;
}

void getrf_overlapped_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    const queue mover = sibling(q, QUEUE_COPY);
    const array host = caller_part(t, k, OPERAND_A);
    const view a = k->a;
    const int64_t unit = 2 * (int64_t)GEMM_TILE;
    const int64_t half = split_point(k->p.length, k->p.length > 2 * unit ? unit : 1);
    const view left = some_columns(a, 0, half);
    const view right = columns_from(a, half);
    order_after(&mover, q);
    task_copy(t, resident(q, left), array_block(host, 0, 0, a.rows, half));
    getrf_blocked(q, left, some_pivots(k->p, 0, half), &t->work);
    if (!stopped(q))
        q->blas->copy(&mover, resident(q, right), array_block(host, 0, half, a.rows, right.cols));
    order_after(q, &mover);
    eliminate(q, left, right, some_pivots(k->p, 0, half));
    order_after(&mover, q);
    getrf_blocked(q, rows_from(right, half), pivots_from(k->p, half), &t->work);
    laswp(q, rows_from(left, half), pivots_from(k->p, half));
    if (!stopped(q))
        q->blas->copy(&mover, array_block(host, 0, 0, half, a.cols),
                      resident(q, some_rows(a, 0, half)));
    order_after(q, &mover);
    task_copy(t, array_block(host, half, 0, a.rows - half, a.cols),
              resident(q, rows_from(a, half)));
    compute_chunk_info(t, k, false);
}
