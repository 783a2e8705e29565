#include "support/host.h"

#include <string.h>

#include "support/threads.h"

enum { TILE_BYTES = 1 << 20, SQUARE = 32, SWAP_PIECE = 256 };

static double complex shifted(double complex z, int exponent)
{
    return CMPLX(ldexp(creal(z), exponent), ldexp(cimag(z), exponent));
}

/* b is brought to about one. a moves only away from the ends of the range, so that a small part
 * beside a large one is kept. */
double complex scaled_quotient(double complex a, double complex b)
{
    const double above = fmax(fabs(creal(a)), fabs(cimag(a)));
    const double below = fmax(fabs(creal(b)), fabs(cimag(b)));
    const int a_shift = above > 0x1p1000 ? -4 : above < 0x1p-900 ? 200 : 0;
    const int b_shift = below > 0 && isfinite(below) ? -ilogb(below) : 0;
    return shifted(plain_quotient(shifted(a, a_shift), shifted(b, b_shift)), b_shift - a_shift);
}

/* Goes square by square, so that a transposition stays in the cache. */
static inline void copy_elements(char *to, array target, const char *from, array source,
                                 int64_t size)
{
    const int64_t rows = source.v.rows;
    const int64_t cols = source.v.cols;
    for (int64_t left = 0; left < cols; left += SQUARE)
        for (int64_t top = 0; top < rows; top += SQUARE)
            for (int64_t j = left; j < min64(left + SQUARE, cols); j++)
                for (int64_t i = top; i < min64(top + SQUARE, rows); i++)
                    memmove(to + (i * target.v.step + j * target.v.ld) * size,
                            from + (i * source.v.step + j * source.v.ld) * size, (size_t)size);
}

static void copy_member(char *to, array target, const char *from, array source)
{
    const int64_t size = element_size(source.v.type);
    const int64_t rows = source.v.rows;
    if (target.v.step != 1 || source.v.step != 1) {
        /* A constant size turns each memmove into one load and one store. */
        if (size == 4)
            copy_elements(to, target, from, source, 4);
        else if (size == 8)
            copy_elements(to, target, from, source, 8);
        else
            copy_elements(to, target, from, source, 16);
    } else if (target.v.ld == rows && source.v.ld == rows) {
        memmove(to, from, (size_t)(rows * source.v.cols * size));
    } else {
        for (int64_t j = 0; j < source.v.cols; j++)
            memmove(to + j * target.v.ld * size, from + j * source.v.ld * size,
                    (size_t)(rows * size));
    }
}

void host_copy(array target, array source)
{
    if (is_empty(source.v))
        return;
    const bool selected = is_selected(&target.v) || is_selected(&source.v);
    for (int64_t k = 0; k < source.v.count; k++) {
        if (target.v.skip && target.v.skip[k] != 0)
            continue;
        if (!selected) {
            copy_member(member(target.v, k), target, member(source.v, k), source);
            continue;
        }
        const view to = single_member(target.v, k);
        const view from = single_member(source.v, k);
        const view both = block(from, 0, 0, min64(to.rows, from.rows), min64(to.cols, from.cols));
        if (from.data && !is_empty(both))
            copy_member(to.data, in_space(to, SPACE_HOST), from.data, in_space(both, SPACE_HOST));
    }
}

tiling tile_up(view v, int64_t tile_bytes)
{
    const int64_t elements = tile_bytes / element_size(v.type);
    tiling t;
    t.rows = min64(v.rows, elements);
    t.cols = min64(v.cols, elements / t.rows);
    t.members = min64(v.count, elements / (t.rows * t.cols));
    t.down = ceil_div(v.rows, t.rows);
    t.across = ceil_div(v.cols, t.cols);
    t.count = t.down * t.across * ceil_div(v.count, t.members);
    return t;
}

array tile_of(array a, const tiling *t, int64_t index)
{
    const int64_t row = index % t->down * t->rows;
    const int64_t col = index / t->down % t->across * t->cols;
    const int64_t first = index / t->down / t->across * t->members;
    a = array_members(a, first, min64(t->members, a.v.count - first));
    return array_block(a, row, col, min64(t->rows, a.v.rows - row), min64(t->cols, a.v.cols - col));
}

typedef struct tiled_copy {
    array target, source;
    tiling tiles;
} tiled_copy;

static void copy_tile(void *shared, int worker, int64_t index)
{
    const tiled_copy *c = shared;
    (void)worker;
    host_copy(tile_of(c->target, &c->tiles, index), tile_of(c->source, &c->tiles, index));
}

void host_copy_parallel(array target, array source)
{
    const int workers = workers_for(view_bytes(source.v));
    if (workers == 1) {
        host_copy(target, source);
        return;
    }
    tiled_copy c = {target, source, tile_up(source.v, TILE_BYTES)};
    parallel_for(workers, c.tiles.count, copy_tile, &c);
}

void host_fill_nan(array a)
{
    double complex value = 0;
    store_element(a.v.type, &value, 0, CMPLX(NAN, NAN));
    host_copy_parallel(a, repeated(a.v, &value));
}

typedef struct row_swaps {
    view a;
    pivots p;
} row_swaps;

static inline void swap_elements(char *column, int64_t cols, int64_t ld, pivots p, int64_t size)
{
    for (int64_t j = 0; j < cols; j++, column += ld * size)
        for (int64_t i = 0; i < p.length; i++) {
            char *other = column + (p.data[i] - 1 - p.base) * size;
            char held[16];
            memcpy(held, other, (size_t)size);
            memmove(other, column + i * size, (size_t)size);
            memcpy(column + i * size, held, (size_t)size);
        }
}

static void swap_in_columns(void *shared, int worker, int64_t item)
{
    const row_swaps *s = shared;
    const int64_t groups = ceil_div(s->a.cols, SQUARE);
    const int64_t first = item % groups * SQUARE;
    const int64_t cols = min64(SQUARE, s->a.cols - first);
    char *column = member(columns_from(s->a, first), item / groups);
    const pivots p = member_pivots(s->p, item / groups);
    (void)worker;
    if (s->a.type == TYPE_FLOAT)
        swap_elements(column, cols, s->a.ld, p, 4);
    else if (s->a.type == TYPE_COMPLEX_DOUBLE)
        swap_elements(column, cols, s->a.ld, p, 16);
    else
        swap_elements(column, cols, s->a.ld, p, 8);
}

void host_swap_rows(view a, pivots p)
{
    if (is_empty(a))
        return;
    row_swaps s = {a, p};
    parallel_for(workers_for(view_bytes(some_rows(a, 0, p.length))),
                 ceil_div(a.cols, SQUARE) * a.count, swap_in_columns, &s);
}

typedef struct array_swaps {
    array a;
    pivots p;
    bool undo;
} array_swaps;

/* Swaps a piece of each row at a time, since a row's elements may well be neighbours. */
static void swap_in_piece(void *shared, int worker, int64_t item)
{
    const array_swaps *s = shared;
    const int64_t first = item * SWAP_PIECE;
    const int64_t cols = min64(SWAP_PIECE, s->a.v.cols - first);
    double complex buffer[SWAP_PIECE];
    const array held = in_space(packed(s->a.v.type, buffer, cols, 1, 1), SPACE_HOST);
    (void)worker;
    for (int64_t step = 0; step < s->p.length; step++) {
        const int64_t i = s->undo ? s->p.length - 1 - step : step;
        const int64_t other = s->p.data[i] - 1 - s->p.base;
        if (other == i)
            continue;
        const array here = transposed(array_block(s->a, i, first, 1, cols));
        const array there = transposed(array_block(s->a, other, first, 1, cols));
        host_copy(held, here);
        host_copy(here, there);
        host_copy(there, held);
    }
}

void host_swap_array_rows(array a, pivots p, bool undo)
{
    array_swaps s = {a, p, undo};
    if (a.v.step == 1 && !undo)
        host_swap_rows(a.v, p);
    else
        parallel_for(workers_for(view_bytes(some_rows(a.v, 0, p.length))),
                     ceil_div(a.v.cols, SWAP_PIECE), swap_in_piece, &s);
}
