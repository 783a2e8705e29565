/* BLAS and LAPACK's auxiliaries at any size, built from the backend's kernels. Like every
 * algorithm, each returns with its work enqueued on q or ordered before it, and allocates nothing.
 */
#ifndef GPULU_OPS_BLAS_H
#define GPULU_OPS_BLAS_H

#include "runtime/operation.h"

static inline double flops_for(datatype type, double multiply_adds)
{
    return (is_complex(type) ? 8 : 2) * multiply_adds;
}

/* The workspace as a batch of another shape, which must fit. */
static inline view work_like(const workspace *w, view shape)
{
    view v = packed(shape.type, member(w->columns, 0), shape.rows, shape.cols, shape.count);
    v.stride = w->columns.stride;
    if (round_up(v.rows, 4) * v.cols <= v.stride) /* gemm is faster on aligned columns */
        v.ld = round_up(v.ld, 4);
    return v;
}

/* gemm.c: these count as progress. */
void gemm(const queue *q, product p);
/* c -= a * b */
void subtract_product(const queue *q, view c, view a, view b);

/* trsm.c */
/* Where to cut a size above `leaf` in two, so that the pieces end in whole leaves. */
int64_t split_point(int64_t size, int64_t leaf);
/* b = inv(op(t)) * b, and b = b * inv(t). */
void trsm_left(const queue *q, triangle part, gpulu_trans trans, view t, view b);
void trsm_right(const queue *q, triangle part, view t, view b);

/* laswp.c */
/* Applies the swaps one by one, which needs no workspace. */
void laswp(const queue *q, view a, pivots p);
/* These apply them as one permutation, or undo them. */
void permute_rows(const queue *q, view a, pivots p, bool undo, const workspace *w);
void permute_columns(const queue *q, view a, pivots p, bool undo, const workspace *w);

/* Factors in the backend's memory, or on the host and streamed through two buffers. */
typedef struct factors {
    array lu;
    pivots p;
    bool streamed;
    view strips[2];
} factors;

static inline factors resident_factors(const queue *q, view lu, pivots p)
{
    const factors f = {.lu = resident(q, lu), .p = p};
    return f;
}

/* Their rows and columns from `first` on. */
static inline factors factors_from(const factors *f, int64_t first)
{
    factors rest = *f;
    rest.lu = array_block(f->lu, first, first, f->lu.v.rows - first, f->lu.v.cols - first);
    return rest;
}

/* strips.c: pieces of streamed factors take turns in two buffers, so that one is uploaded while the
 * other is used. */
typedef struct strip_stream {
    const queue *q;
    const view *buffers;
    event used[2];
    int turn;
} strip_stream;

/* For resident factors, the stream does nothing. */
strip_stream stream_open(const queue *q, const factors *f);
view stream_buffer(const strip_stream *s);
/* Uploads into a part of that buffer, once the work that read it last is done. */
void stream_upload(strip_stream *s, view target, array piece);
/* The work that reads the buffer has been enqueued, and it is the other one's turn. */
void stream_advance(strip_stream *s);
void stream_close(const strip_stream *s);

/* substitution.c: trsm_left with one triangle of the factors, which may be a tall LOWER trapezoid
 * if it is not transposed. */
void substitute(const queue *q, const factors *f, triangle part, gpulu_trans trans, view b);
/* Whether that is one trsv for resident factors. */
bool takes_trsv(const queue *q, view b);

#endif
