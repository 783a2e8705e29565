/* Forward and back substitution, a block column of the factors at a time. */
#include "ops/blas/blas.h"

bool takes_trsv(const queue *q, view b)
{
    const tuning *t = tuned(q, b);
    /* trsv reads the factors again for every few columns, which costs nothing until a batch fills
     * the device. */
    const int64_t few =
        b.count < t->batch_solve_from ? t->few_columns : min64(t->few_columns, BATCH_SOLVE_COLUMNS);
    return b.cols <= few && b.rows > t->triangle_leaf;
}

void substitute(const queue *q, const factors *f, triangle part, gpulu_trans trans, view b)
{
    const view lu = f->lu.v;
    const tuning *t = tuned(q, b);
    if (!f->streamed && takes_trsv(q, b)) {
        if (!stopped(q))
            q->blas->trsv(q, part, trans, lu, b);
        return;
    }
    const int64_t width = f->streamed ? f->strips[0].cols : t->solve_block;
    const int64_t steps = ceil_div(lu.cols, width);
    const bool forward = (part == LOWER) == (trans == GPULU_NO_TRANS);
    strip_stream stream = stream_open(q, f);
    for (int64_t step = 0; step < steps && !stopped(q); step++) {
        const int64_t k = (forward ? step : steps - 1 - step) * width;
        const int64_t size = min64(width, lu.cols - k);
        /* The strip is the block column's part of the triangle: a square and what lies beyond. */
        const int64_t top = part == LOWER ? k : 0;
        const int64_t beyond = part == LOWER ? lu.rows - k - size : k;
        const array piece = array_block(f->lu, top, k, size + beyond, size);
        const view strip =
            f->streamed ? block(stream_buffer(&stream), 0, 0, piece.v.rows, size) : piece.v;
        if (f->streamed)
            stream_upload(&stream, strip, piece);
        const view outside = some_rows(strip, part == LOWER ? size : 0, beyond);
        const view here = some_rows(b, k, size);
        const view there = some_rows(b, part == LOWER ? k + size : 0, beyond);
        if (trans != GPULU_NO_TRANS)
            gemm(q, (product){trans, -1, outside, there, 1, here});
        trsm_left(q, part, trans, some_rows(strip, k - top, size), here);
        if (trans == GPULU_NO_TRANS)
            subtract_product(q, there, outside, here);
        stream_advance(&stream);
    }
    stream_close(&stream);
}
