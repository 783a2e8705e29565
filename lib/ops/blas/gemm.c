/* Matrix products. A long one is cut into slices, so that it can be reported and cancelled. */
#include <math.h>

#include "ops/blas/blas.h"
#include "runtime/progress.h"

void gemm(const queue *q, product p)
{
    if (is_empty(p.c) || p.b.rows == 0)
        return;
    const tuning *t = tuned(q, p.c);
    const double per_column =
        flops_for(p.c.type, (double)p.c.rows * (double)p.b.rows * (double)p.c.count);
    const double slices = ceil(per_column * (double)p.c.cols / (double)t->slice_flops);
    const int64_t width =
        slices <= 1 ? p.c.cols : round_up(ceil_div(p.c.cols, (int64_t)slices), GEMM_TILE);
    for (int64_t first = 0; first < p.c.cols && !stopped(q); first += width) {
        const int64_t cols = min64(width, p.c.cols - first);
        product slice = p;
        slice.b = some_columns(p.b, first, cols);
        slice.c = some_columns(p.c, first, cols);
        q->blas->gemm(q, slice);
        progress_advance(q, per_column * (double)cols);
    }
}

void subtract_product(const queue *q, view c, view a, view b)
{
    gemm(q, (product){GPULU_NO_TRANS, -1, a, b, 1, c});
}
