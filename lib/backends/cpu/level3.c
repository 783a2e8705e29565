/* Our own trsm, and a gemm for small products and for when no BLAS can be called. They use no
 * memory but a little of the stack. */
#include <string.h>

#include "backends/cpu/cpu.h"
#include "support/threads.h"

enum {
    DEPTH = 128,      /* columns of a in one packed panel of gemm */
    TILE_VECTORS = 2, /* a tile of c is this high, */
    TILE_REALS = 6,   /* and this wide in real numbers: its sums fill 12 of 16 registers */
    SOLVE_VECTORS = 4 /* for each unknown of trsm, so that their sums overlap in time */
};

/* The piece of c that a thread takes at a time: a whole number of tiles in every type. */
enum { PIECE_ROWS = 256, PIECE_COLS = 192 };

/* Entry (i, k) of a triangle, or unknown i of system k, is i * down + k * across elements in.
 * Transposing, and counting backwards, make every solve a forward one with a lower triangle. */
typedef struct stepped {
    void *data;
    int64_t down, across;
} stepped;

typedef struct forward_solve {
    stepped t, x;
    int64_t order, systems;
    bool unit, conjugate;
} forward_solve;

#define TEMPLATE "backends/cpu/level3.inc"
#include "backends/cpu/each_type.inc"

void own_gemm(const product *p)
{
    static void (*const by_type[])(const product *) = {gemm_s, gemm_d, gemm_c, gemm_z};
    by_type[p->c.type](p);
}

static void multiply_piece(void *shared, int worker, int64_t index)
{
    product p = *(const product *)shared;
    const int64_t down = ceil_div(p.c.rows, PIECE_ROWS);
    const int64_t top = index % down * PIECE_ROWS;
    const int64_t left = index / down * PIECE_COLS;
    (void)worker;
    p.c = block(p.c, top, left, min64(PIECE_ROWS, p.c.rows - top),
                min64(PIECE_COLS, p.c.cols - left));
    p.a = p.trans == GPULU_NO_TRANS ? some_rows(p.a, top, p.c.rows)
                                    : some_columns(p.a, top, p.c.rows);
    p.b = some_columns(p.b, left, p.c.cols);
    own_gemm(&p);
}

void own_gemm_parallel(const product *p, int threads)
{
    product whole = *p;
    parallel_for((int)min64(threads, MOST_WORKERS),
                 ceil_div(p->c.rows, PIECE_ROWS) * ceil_div(p->c.cols, PIECE_COLS), multiply_piece,
                 &whole);
}

void own_trsm(bool left, triangle part, gpulu_trans trans, view t, view b)
{
    static void (*const by_type[])(const forward_solve *) = {trsm_s, trsm_d, trsm_c, trsm_z};
    const bool transposed = !left || trans != GPULU_NO_TRANS;
    const bool backward = (part == LOWER) == transposed;
    const int64_t first = backward ? t.rows - 1 : 0;
    const int64_t sign = backward ? -1 : 1;
    const forward_solve s = {.t = {member(block(t, first, first, 1, 1), 0),
                                   sign * (transposed ? t.ld : 1), sign * (transposed ? 1 : t.ld)},
                             .x = {member(left ? rows_from(b, first) : columns_from(b, first), 0),
                                   sign * (left ? 1 : b.ld), left ? b.ld : 1},
                             .order = t.rows,
                             .systems = left ? b.cols : b.rows,
                             .unit = part == LOWER,
                             .conjugate = trans == GPULU_CONJ_TRANS};
    by_type[b.type](&s);
}
