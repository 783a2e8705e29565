/* Triangular solves, by recursion into gemm. No diagonal block is ever inverted: that would lose
 * accuracy where one is ill-conditioned. */
#include "ops/blas/blas.h"

int64_t split_point(int64_t size, int64_t leaf)
{
    return ceil_div(ceil_div(size, leaf), 2) * leaf;
}

/* The largest triangle that the backend solves with in one step, for b's columns or its rows. */
static int64_t leaf_order(const queue *q, view b, axis vectors)
{
    const tuning *t = tuned(q, b);
    if (solves_wide(t, b.count, vectors == EACH_COLUMN ? b.cols : b.rows))
        return max64(t->triangle_leaf, t->wide_triangle);
    if (b.count > 1 && vectors == EACH_COLUMN)
        return max64(t->triangle_leaf, t->batch_triangle);
    return t->triangle_leaf;
}

/* A triangle cut in two, and the rectangle between the halves. */
typedef struct halves {
    int64_t start[2];
    view diagonal[2];
    view between;
} halves;

static halves halve(triangle part, view t, int64_t leaf)
{
    const int64_t top = split_point(t.rows, leaf);
    const int64_t rest = t.rows - top;
    return (halves){{0, top},
                    {block(t, 0, 0, top, top), block(t, top, top, rest, rest)},
                    part == LOWER ? block(t, top, 0, rest, top) : block(t, 0, top, top, rest)};
}

void trsm_left(const queue *q, triangle part, gpulu_trans trans, view t, view b)
{
    if (stopped(q) || is_empty(b))
        return;
    const int64_t leaf = leaf_order(q, b, EACH_COLUMN);
    if (t.rows <= leaf) {
        q->blas->trsm_left(q, part, trans, t, b);
        return;
    }
    const halves h = halve(part, t, leaf);
    const int first = (part == LOWER) == (trans == GPULU_NO_TRANS) ? 0 : 1;
    const view early = some_rows(b, h.start[first], h.diagonal[first].rows);
    const view late = some_rows(b, h.start[1 - first], h.diagonal[1 - first].rows);
    trsm_left(q, part, trans, h.diagonal[first], early);
    gemm(q, (product){trans, -1, h.between, early, 1, late});
    trsm_left(q, part, trans, h.diagonal[1 - first], late);
}

void trsm_right(const queue *q, triangle part, view t, view b)
{
    if (stopped(q) || is_empty(b))
        return;
    const int64_t leaf = leaf_order(q, b, EACH_ROW);
    if (t.rows <= leaf) {
        q->blas->trsm_right(q, part, t, b);
        return;
    }
    const halves h = halve(part, t, leaf);
    const int first = part == UPPER ? 0 : 1;
    const view early = some_columns(b, h.start[first], h.diagonal[first].rows);
    const view late = some_columns(b, h.start[1 - first], h.diagonal[1 - first].rows);
    trsm_right(q, part, h.diagonal[first], early);
    subtract_product(q, late, early, h.between);
    trsm_right(q, part, h.diagonal[1 - first], late);
}
