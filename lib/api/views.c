#include "api/views.h"

#include <inttypes.h>

static rectangle block_of(const gpulu_matrix *m, int64_t i, int64_t j, int64_t rows, int64_t cols)
{
    const int64_t top = m->place.own.top + i;
    const int64_t left = m->place.own.left + j;
    return (rectangle){top, left, top + rows, left + cols};
}

static gpulu_matrix *owner_of(rectangle_node *place)
{
    return (gpulu_matrix *)((char *)place - offsetof(gpulu_matrix, place));
}

void matrix_note_block_write(gpulu_matrix *m, int64_t i, int64_t j, view written)
{
    const rectangle area = block_of(m, i, j, written.rows, written.cols);
    rectangle_node *overlapped = NULL;
    matrix_set_factored(m, false);
    while (m->family && (overlapped = rectangles_find(m->family->factored, area)))
        matrix_set_factored(owner_of(overlapped), false);
}

void matrix_note_write(gpulu_matrix *m, gpulu_status status)
{
    if (may_have_written(status))
        matrix_note_block_write(m, 0, 0, m->a.v);
}

static gpulu_status start_family(gpulu_matrix *m)
{
    m->family = host_allocate(sizeof *m->family);
    if (!m->family)
        return NO_HOST_MEMORY(sizeof *m->family);
    *m->family = (family){.handles = 1};
    m->place.own = block_of(m, 0, 0, m->a.v.rows, m->a.v.cols);
    if (m->factored)
        rectangles_insert(&m->family->factored, &m->place);
    return GPULU_OK;
}

bool leave_family(gpulu_matrix *m)
{
    matrix_set_factored(m, false);
    if (m->family && --m->family->handles > 0)
        return true;
    host_release(m->family);
    return false;
}

gpulu_status require_block(const gpulu_matrix *m, const char *name, int64_t i, int64_t j,
                           int64_t rows, int64_t cols)
{
    const view whole = some_rows(m->a.v, 0, matrix_rows(m));
    TRY(require_size(i, "i"));
    TRY(require_size(j, "j"));
    if (i + rows <= whole.rows && j + cols <= whole.cols)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT,
                "a block of %" PRId64 " x %" PRId64 " at i = %" PRId64 ", j = %" PRId64
                " reaches outside %s, which is %" PRId64 " x %" PRId64,
                rows, cols, i, j, name, whole.rows, whole.cols);
}

static gpulu_status make_view(const call *c, gpulu_matrix *parent, int64_t i, int64_t j,
                              int64_t rows, int64_t cols, gpulu_matrix **result)
{
    TRY(require(result, "view"));
    TRY(require_dense(parent, "matrix"));
    TRY(require_one_shape(parent, "matrix"));
    TRY(require_size(rows, "rows"));
    TRY(require_size(cols, "cols"));
    TRY(require_block(parent, "matrix", i, j, rows, cols));
    if (!parent->family)
        TRY(start_family(parent));
    gpulu_matrix *m = host_allocate(sizeof *m);
    if (!m)
        return NO_HOST_MEMORY(sizeof *m);
    *m = (gpulu_matrix){.context = parent->context,
                        .a = simplified(array_block(parent->a, i, j, rows, cols)),
                        .host_list = parent->host_list,
                        .storage = parent->storage,
                        .created = parent->created,
                        .made_in_capture = c->capturing,
                        .family = parent->family,
                        .place.own = block_of(parent, i, j, rows, cols)};
    m->family->handles++;
    m->context->references++;
    *result = m;
    return GPULU_OK;
}

gpulu_status gpulu_matrix_view(gpulu_matrix *matrix, int64_t i, int64_t j, int64_t rows,
                               int64_t cols, gpulu_matrix **view)
{
    call c;
    if (view)
        *view = NULL;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, make_view(&c, matrix, i, j, rows, cols, view));
}
