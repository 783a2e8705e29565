/* Row and column swaps. */
#include "ops/blas/blas.h"

void laswp(const queue *q, view a, pivots p)
{
    if (!stopped(q) && swaps_rows(q))
        q->lu->laswp_trsm(q, a, nothing_like(a), nothing_like(a), p);
}

/* In pieces that fit the workspace. */
static void permute(const queue *q, view a, axis along, pivots p, bool undo, const workspace *w)
{
    if (stopped(q) || !swaps_rows(q) || is_empty(a) || p.length == 0)
        return;
    const bool rows_move = along == EACH_ROW;
    const int64_t moving = rows_move ? a.rows : a.cols;
    const int64_t fixed = rows_move ? a.cols : a.rows;
    const int64_t width = w->columns.stride / moving;
    q->lu->pivot_map(q, p, moving, a.count, undo, w->map);
    for (int64_t first = 0; first < fixed; first += width) {
        const int64_t size = min64(width, fixed - first);
        const view piece = rows_move ? some_columns(a, first, size) : some_rows(a, first, size);
        q->lu->permute(q, piece, work_like(w, piece), along, w->map);
    }
}

void permute_rows(const queue *q, view a, pivots p, bool undo, const workspace *w)
{
    permute(q, a, EACH_ROW, p, undo, w);
}

void permute_columns(const queue *q, view a, pivots p, bool undo, const workspace *w)
{
    permute(q, a, EACH_COLUMN, p, undo, w);
}
