/* The small values that every layer passes around: batches of matrices and their pivots. */
#ifndef GPULU_VIEW_H
#define GPULU_VIEW_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "gpulu.h"

/* The first four have gpulu_type's values. Only copies take the others. */
typedef enum datatype {
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_COMPLEX_FLOAT,
    TYPE_COMPLEX_DOUBLE,
    TYPE_INT32,
    TYPE_INT64,
    TYPE_POINTER
} datatype;

/* For the functions that the CPU's loops and the kernels share. */
#ifdef __CUDACC__
#define HOST_OR_DEVICE static inline __host__ __device__
#else
#define HOST_OR_DEVICE static inline
#endif

/* One member of a batch whose members differ in shape. */
typedef struct member_entry {
    char *data;
    int64_t ld;
    int64_t first_pivot; /* where its list starts among the batch's */
    int32_t rows, cols;
} member_entry;

/* Which copy of a selection's tables to read. */
typedef enum side { HOST_SIDE, DEVICE_SIDE } side;

/* Some members of an unequal batch, or their right-hand sides, pivots or results. The view then has
 * a shape that holds each of them. A smaller member counts as padded to it: a matrix with zeros,
 * and ones on the diagonal beyond its longer side, and a list of pivots with no swaps. That leaves
 * its factors, solutions and inverse as they are. */
typedef struct selection {
    const int32_t *numbers[2];      /* member k is the batch's numbers[k]; NULL for no selection */
    const member_entry *entries[2]; /* by number, if shapes differ; A's, in a view of its pivots */
    int32_t top, left;              /* where the view starts in each member */
    bool is_copy;                   /* the view is a padded copy, and these give only the shapes */
} selection;

/* `count` matrices. It owns nothing. Element (i, j) is i * step + j * ld elements into a member.
 * Only copies, and functions that say that they find members, take a step other than 1 or a
 * selection that is not a copy. */
typedef struct view {
    datatype type;
    char *data;        /* member k starts k * stride elements in, */
    void *const *list; /* or at list[k] if there is a list, */
    int64_t offset;    /* and then this many bytes further */
    int64_t rows, cols, step, ld, stride, count;
    const int32_t *skip; /* if set, member k is to be left alone where skip[k] != 0 */
    selection selection;
} view;

typedef enum memory_space {
    SPACE_HOST,
    SPACE_PINNED,
    SPACE_MANAGED,
    SPACE_DEVICE,
    SPACE_MIXED /* a list on the host, whose members may be anywhere */
} memory_space;

/* A view in any memory. A list is in the same space as its members. */
typedef struct array {
    view v;
    memory_space space;
} array;

/* Row k of a view was swapped with its row data[k] - 1 - base. */
typedef struct pivots {
    int32_t *data;
    int64_t length, stride, base;
} pivots;

HOST_OR_DEVICE int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

HOST_OR_DEVICE int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ceil_div(int64_t total, int64_t piece)
{
    return (total + piece - 1) / piece;
}

static inline int64_t round_up(int64_t value, int64_t unit)
{
    return ceil_div(value, unit) * unit;
}

/* The larger, or NaN if either is. */
HOST_OR_DEVICE double worse(double a, double b)
{
    return a != a || a > b ? a : b;
}

/* The power of two that takes `size` into [1, 2), kept within 2^-1000 and 2^1000. */
HOST_OR_DEVICE double scale_for(double size)
{
    if (!(size < HUGE_VAL))
        return 1;
    return size < 0x1p-1000 ? 0x1p1000 : size > 0x1p1000 ? 0x1p-1000 : ldexp(1.0, -ilogb(size));
}

HOST_OR_DEVICE bool is_complex(datatype type)
{
    return type == TYPE_COMPLEX_FLOAT || type == TYPE_COMPLEX_DOUBLE;
}

HOST_OR_DEVICE bool is_double(datatype type)
{
    return type == TYPE_DOUBLE || type == TYPE_COMPLEX_DOUBLE;
}

static inline datatype real_type(datatype type)
{
    return is_double(type) ? TYPE_DOUBLE : TYPE_FLOAT;
}

static inline datatype single_type(datatype type)
{
    return is_complex(type) ? TYPE_COMPLEX_FLOAT : TYPE_FLOAT;
}

static inline int64_t element_size(datatype type)
{
    const int64_t sizes[] = {4, 8, 8, 16, sizeof(int32_t), sizeof(int64_t), sizeof(void *)};
    return sizes[type];
}

/* What C asks of an element's address. Kernels need the whole element's size. */
static inline int64_t element_alignment(datatype type)
{
    return element_size(type) / (is_complex(type) ? 2 : 1);
}

static inline bool on_host(memory_space where)
{
    return where == SPACE_HOST || where == SPACE_PINNED;
}

static inline bool on_device(memory_space where)
{
    return where == SPACE_DEVICE || where == SPACE_MANAGED;
}

static inline view strided(datatype type, const void *data, int64_t rows, int64_t cols, int64_t ld,
                           int64_t stride, int64_t count)
{
    const view v = {type,   (char *)data, NULL, 0,
                    rows,   cols,         1,    ld,
                    stride, count,        NULL, {{NULL, NULL}, {NULL, NULL}, 0, 0, false}};
    return v;
}

static inline view packed(datatype type, void *data, int64_t rows, int64_t cols, int64_t count)
{
    return strided(type, data, rows, cols, max64(rows, 1), max64(rows, 1) * cols, count);
}

static inline bool is_empty(view v)
{
    return v.rows == 0 || v.cols == 0 || v.count == 0;
}

static inline int64_t view_bytes(view v)
{
    return v.rows * v.cols * v.count * element_size(v.type);
}

/* The bytes from its first element to the end of its last, if it has no list. */
static inline int64_t view_span(view v)
{
    return ((v.count - 1) * v.stride + (v.cols - 1) * v.ld + v.rows) * element_size(v.type);
}

/* Whether its members have to be looked up by their numbers. */
HOST_OR_DEVICE bool is_selected(const view *v)
{
    return v->selection.numbers[HOST_SIDE] && !v->selection.is_copy;
}

/* Whether its members lie closer together than the neighbours in a column. */
HOST_OR_DEVICE bool is_interleaved(const view *v)
{
    return !v->list && v->count > 1 && max64(v->stride, -v->stride) < max64(v->step, -v->step) &&
           !is_selected(v);
}

/* Where member k of any view lies, and its own shape. An element has `size` bytes. */
HOST_OR_DEVICE member_entry entry_at(const view *v, int64_t k, side s, int64_t size)
{
    const selection *of = &v->selection;
    const int64_t number = of->numbers[s] ? of->numbers[s][k] : k;
    const int64_t index = of->is_copy ? k : number;
    member_entry found = {v->list ? (char *)v->list[index] : v->data, v->ld, 0, (int32_t)v->rows,
                          (int32_t)v->cols};
    int64_t offset = v->offset + (v->list ? 0 : index * v->stride * size);
    if (of->entries[s]) {
        const member_entry e = of->entries[s][number];
        const bool pivots = v->type == TYPE_INT32;
        const int64_t rows = pivots ? min64(e.rows, e.cols) : e.rows;
        found.rows = (int32_t)max64(0, min64(rows - of->top, v->rows));
        found.cols = (int32_t)max64(0, min64((pivots ? 1 : e.cols) - of->left, v->cols));
        if (!of->is_copy) {
            found.data = pivots ? v->data : e.data;
            found.ld = e.ld;
            offset = ((pivots ? e.first_pivot : 0) + of->top + of->left * e.ld) * size;
        }
    }
    if (found.data)
        found.data += offset;
    return found;
}

/* Member k of any view, as a single matrix. A list must be on the host. */
static inline view single_member(view v, int64_t k)
{
    const member_entry e = entry_at(&v, k, HOST_SIDE, element_size(v.type));
    view one = strided(v.type, e.data, e.rows, e.cols, e.ld, 0, 1);
    one.step = v.step;
    return one;
}

/* Only for a view that is not selected, and whose list, if any, is on the host. */
static inline char *member(view v, int64_t k)
{
    return (v.list ? (char *)v.list[k] : v.data + k * v.stride * element_size(v.type)) + v.offset;
}

static inline view block(view v, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    v.offset += (row * v.step + col * v.ld) * element_size(v.type);
    v.selection.top += (int32_t)(v.selection.entries[HOST_SIDE] ? row : 0);
    v.selection.left += (int32_t)(v.selection.entries[HOST_SIDE] ? col : 0);
    v.rows = rows;
    v.cols = cols;
    return v;
}

static inline view some_rows(view v, int64_t first, int64_t rows)
{
    return block(v, first, 0, rows, v.cols);
}

static inline view rows_from(view v, int64_t first)
{
    return block(v, first, 0, v.rows - first, v.cols);
}

static inline view some_columns(view v, int64_t first, int64_t cols)
{
    return block(v, 0, first, v.rows, cols);
}

static inline view columns_from(view v, int64_t first)
{
    return block(v, 0, first, v.rows, v.cols - first);
}

static inline view some_members(view v, int64_t first, int64_t count)
{
    for (int s = HOST_SIDE; s <= DEVICE_SIDE && v.selection.numbers[s]; s++)
        v.selection.numbers[s] += first;
    if (!is_selected(&v) && v.list)
        v.list += first;
    else if (!is_selected(&v))
        v.offset += first * v.stride * element_size(v.type);
    if (v.skip)
        v.skip += first;
    v.count = count;
    return v;
}

static inline view nothing_like(view v)
{
    return block(v, 0, 0, 0, 0);
}

static inline array in_space(view v, memory_space where)
{
    const array a = {v, where};
    return a;
}

static inline array array_block(array a, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    a.v = block(a.v, row, col, rows, cols);
    return a;
}

static inline array array_members(array a, int64_t first, int64_t count)
{
    a.v = some_members(a.v, first, count);
    return a;
}

/* One host value, seen as an array of any shape. */
static inline array repeated(view shape, const void *value)
{
    array a = {strided(shape.type, value, shape.rows, shape.cols, 0, 0, shape.count), SPACE_HOST};
    a.v.step = 0;
    return a;
}

static inline array transposed(array a)
{
    array t = a;
    t.v.step = a.v.ld;
    t.v.ld = a.v.step;
    t.v.rows = a.v.cols;
    t.v.cols = a.v.rows;
    return t;
}

/* `length` 32-bit integers for each of `count` members. */
static inline view integers(const int32_t *data, int64_t length, int64_t count)
{
    return packed(TYPE_INT32, (void *)data, length, 1, count);
}

static inline view doubles(const double *data, int64_t length, int64_t count)
{
    return packed(TYPE_DOUBLE, (void *)data, length, 1, count);
}

static inline view pointers(void *const *data, int64_t count)
{
    return packed(TYPE_POINTER, (void *)data, 1, 1, count);
}

/* The pivots that go with the view's rows from `first` on. */
static inline pivots some_pivots(pivots p, int64_t first, int64_t length)
{
    p.data += first;
    p.base += first;
    p.length = length;
    return p;
}

static inline pivots pivots_from(pivots p, int64_t first)
{
    return some_pivots(p, first, p.length - first);
}

static inline pivots member_pivots(pivots p, int64_t k)
{
    p.data += k * p.stride;
    return p;
}

#endif
