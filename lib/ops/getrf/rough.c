/* Rough factors, without swaps, for a matrix whose diagonal dominates. Each step factors a diagonal
 * block and inverts its triangles, so that all other work is gemm. That loses accuracy where a
 * block is ill-conditioned, so these factors are only for refinement, which checks its result. */
#include "ops/getrf/getrf.h"

void rough_workspace_take(rough_workspace *w, bump_allocator *memory, const tuning *t, view a)
{
    const int64_t width = min64(t->half_block, a.rows);
    w->inverses = allocate_matrices(memory, a.type, round_up(width, 4), width, 2);
    w->spare = allocate_matrices(memory, a.type, round_up(a.rows, 4), round_up(width, 4), 1);
}

static view diagonal_block(view a, int64_t k, const rough_workspace *w)
{
    const int64_t width = min64(w->inverses.cols, a.rows - k);
    return block(a, k, k, width, width);
}

static view inverse_of(const rough_workspace *w, triangle part, int64_t order)
{
    return block(some_members(w->inverses, part == UPPER, 1), 0, 0, order, order);
}

static void invert(const queue *q, triangle part, view corner, const rough_workspace *w)
{
    const view inverse = inverse_of(w, part, corner.rows);
    if (!stopped(q))
        q->blas->fill(q, inverse, FILL_IDENTITY);
    trsm_left(q, part, GPULU_NO_TRANS, corner, inverse);
}

/* Factors the diagonal block at k. Unless that is the last, it inverts both triangles at once. */
static void factor_corner(const queue *q, view a, pivots p, int64_t k, const rough_workspace *w)
{
    const queue helper = sibling(q, QUEUE_SWAP);
    const view corner = diagonal_block(a, k, w);
    getrf_few(q, corner, some_pivots(p, k, corner.rows), &(workspace){0}, NULL);
    if (k + corner.rows == a.rows)
        return;
    order_after(&helper, q);
    invert(q, UPPER, corner, w);
    invert(&helper, LOWER, corner, w);
    order_after(q, &helper);
}

/* Turns the rows beside a factored diagonal block into U's, or the columns below it into L's. */
static void divide(const queue *q, triangle part, view strip, const rough_workspace *w)
{
    view copy = packed(strip.type, member(w->spare, 0), strip.rows, strip.cols, 1);
    copy.ld = round_up(copy.ld, 4);
    copy_view(q, copy, strip);
    if (part == LOWER)
        gemm(q, (product){GPULU_NO_TRANS, 1, inverse_of(w, part, strip.rows), copy, 0, strip});
    else
        gemm(q, (product){GPULU_NO_TRANS, 1, copy, inverse_of(w, part, strip.cols), 0, strip});
}

/* The next diagonal block is updated first, and factored while the rest is. */
void getrf_rough(const queue *q, view a, pivots p, const rough_workspace *w, pivot_watch *watch)
{
    const queue ahead = sibling(q, QUEUE_PANEL);
    factor_corner(q, a, p, 0, w);
    for (int64_t k = 0; a.rows - k > w->inverses.cols && !stopped(q); k += w->inverses.cols) {
        const event factored = record_event(q);
        const int64_t width = w->inverses.cols, end = k + width, left = a.rows - end;
        const int64_t next = diagonal_block(a, end, w).rows;
        const view l = block(a, end, k, left, width), u = block(a, k, end, width, left);
        const view rest = block(a, end, end, left, left);
        divide(q, LOWER, u, w);
        divide(q, UPPER, l, w);
        subtract_product(q, some_columns(rest, 0, next), l, some_columns(u, 0, next));
        order_after(&ahead, q);
        factor_corner(&ahead, a, p, end, w);
        subtract_product(q, columns_from(rest, next), l, columns_from(u, next));
        order_after(q, &ahead);
        if (pivots_have_fallen(q, watch, diagonal_block(a, k, w), factored))
            return;
    }
}
