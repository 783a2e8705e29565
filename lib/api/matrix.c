#include "api/matrix.h"

#include <inttypes.h>

#include "api/list.h"
#include "api/unequal.h"

gpulu_status matrix_call_begin(call *c, const char *function, const gpulu_matrix *m,
                               const char *name)
{
    error_enter(function);
    TRY(require(m, name));
    TRY(call_begin(c, function, m->context));
    call_shape(c, m->a.v);
    c->rows = matrix_rows(m);
    call_note(c, name, m->a.space);
    return GPULU_OK;
}

batch matrix_batch(const gpulu_matrix *m)
{
    view addresses = m->a.v;
    addresses.list = m->host_list;
    return (batch){m->a, addresses, m->shapes ? &m->shapes->table : NULL};
}

gpulu_status matrix_member(call *c, const gpulu_matrix *m, int64_t k, array *found)
{
    batch all = matrix_batch(m);
    void *address = NULL;
    if (has_device_list(m)) {
        TRY(read_list(c, array_members(m->a, k, 1), &address));
        all.addresses.data = address; /* with a stride of 0 */
    }
    *found = batch_member(&all, k);
    return GPULU_OK;
}

/* matrix_batch, with every member's address. With a device list it waits, and the addresses last
 * until the context's next use of FOR_ARGUMENTS. */
static gpulu_status batch_with_addresses(call *c, const gpulu_matrix *m, batch *found)
{
    void *list = NULL;
    *found = matrix_batch(m);
    if (!has_device_list(m))
        return GPULU_OK;
    TRY(context_host_memory(c->context, FOR_ARGUMENTS, view_bytes(pointers(NULL, m->a.v.count)),
                            &list));
    found->addresses.list = (void **)list;
    return read_list(c, m->a, (void **)list);
}

executor *record_executor(const gpulu_matrix *m)
{
    return on_device(m->a.space) ? &m->context->gpu : &m->context->cpu;
}

/* The handle's own integers, from the `first` on. They have their shape even before they are
 * allocated. */
static array in_record(const gpulu_matrix *m, int64_t first, int64_t length, int64_t count)
{
    const int32_t *all = (int32_t *)(m->record.data ? m->record.data : m->graph_record.data);
    return in_space(integers(all ? all + first : NULL, length, count),
                    on_device(m->a.space) ? SPACE_DEVICE : SPACE_HOST);
}

static array own_pivots(const gpulu_matrix *m)
{
    const view v = m->a.v;
    return m->shapes ? in_record(m, v.count, m->shapes->pivot_count, 1)
                     : in_record(m, v.count, min64(matrix_rows(m), v.cols), v.count);
}

array matrix_info(const gpulu_matrix *m)
{
    return m->given_info.v.data ? m->given_info : in_record(m, 0, 1, m->a.v.count);
}

array matrix_pivots(const gpulu_matrix *m)
{
    return m->given_pivots.v.data ? m->given_pivots : own_pivots(m);
}

gpulu_status matrix_reserve_record(call *c, gpulu_matrix *m, const operation *op,
                                   const gpulu_matrix *b)
{
    if ((matrix_info(m).v.data && matrix_pivots(m).v.data) || is_empty(m->a.v))
        return GPULU_OK;
    const int64_t bytes = view_bytes(matrix_info(m).v) + view_bytes(matrix_pivots(m).v);
    executor *owner = record_executor(m);
    /* No call can have warmed such a handle, and its graph may outlive it. */
    if (m->made_in_capture && c->capturing && owner == &c->context->gpu)
        return owner->engine.backend->runtime->borrow(&owner->engine, bytes, &m->graph_record);
    const gpulu_status status = call_take_memory(c, owner, FOR_NOTES, bytes, &m->record);
    if (status != GPULU_OUT_OF_MEMORY || owner->memory.limit == 0 || m->shapes || (b && b->shapes))
        return status;
    request r = matrix_request(m, op);
    if (b)
        r.operands[OPERAND_B] = b->a;
    return refuse_with_whole_need(c, &r, owner, memory_block_size(FOR_NOTES, bytes));
}

request matrix_request(const gpulu_matrix *m, const operation *op)
{
    request r = {
        .operation = op, .band = m->band, .a_is_counted = m->created, .failure = m->failure};
    r.operands[OPERAND_A] = m->a;
    if (op->takes_transpose && !m->band.exists && !is_column_major(m->a)) {
        r.operands[OPERAND_A] = simplified(transposed(m->a));
        r.trans = GPULU_TRANS;
    }
    r.operands[OPERAND_PIVOTS] = matrix_pivots(m);
    r.operands[OPERAND_INFO] = matrix_info(m);
    if (op->operands[OPERAND_ACTIVE] && !is_empty(m->active.v)) {
        r.operands[OPERAND_ACTIVE] = m->active;
        r.resets_inactive = !m->factored;
        r.failure = (first_failure){false, 0, 0};
    }
    return r;
}

gpulu_status matrix_execute(call *c, request *r, const gpulu_matrix *a, const gpulu_matrix *b)
{
    if (!a->shapes && !(b && b->shapes))
        return execute(c, r);
    batch first;
    batch second;
    TRY(batch_with_addresses(c, a, &first));
    TRY(batch_with_addresses(c, b ? b : a, &second));
    return execute_unequal(c, r, &first, b ? &second : NULL);
}

void matrix_set_factored(gpulu_matrix *m, bool factored)
{
    if (m->family && factored && !m->factored)
        rectangles_insert(&m->family->factored, &m->place);
    if (m->family && !factored && m->factored)
        rectangles_remove(&m->family->factored, &m->place);
    m->factored = factored;
}

void matrix_note_factors(const call *c, gpulu_matrix *m, const request *r, gpulu_status status)
{
    if (!may_have_written(status))
        return;
    /* Older factors can survive this call: in members that a mask skips, or when a graph is
     * replayed. If any may have been made without pivoting, the handle must go on saying so. */
    const bool replaces_all = !m->in_graph && (!is_masked(r) || r->resets_inactive);
    if (replaces_all || r->pivoting == GPULU_PIVOTING_NONE)
        m->pivoting = r->pivoting;
    m->has_info = status == GPULU_OK;
    matrix_set_factored(m, m->has_info);
    m->in_graph |= c->capturing;
    m->failure = r->failure;
    m->failure.known &= !m->in_graph && !is_masked(r);
}

gpulu_status require_factored(const gpulu_matrix *m, const char *name)
{
    if (m->factored)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_STATE, "%s has not been factored; call gpulu_getrf first", name);
}

gpulu_status require_one_shape(const gpulu_matrix *m, const char *name)
{
    if (!m->shapes)
        return GPULU_OK;
    return FAIL(
        GPULU_INVALID_ARGUMENT,
        "%s was made by gpulu_matrix_wrap_variable, but this call needs members of one shape",
        name);
}

gpulu_status require_dense(const gpulu_matrix *m, const char *name)
{
    if (!m->band.exists)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT,
                "%s was made by gpulu_matrix_wrap_band, but this call needs a dense matrix there",
                name);
}

gpulu_status require_square(const gpulu_matrix *m, const char *name)
{
    if (m->shapes && m->shapes->first_rectangle >= 0) {
        const int64_t k = m->shapes->first_rectangle;
        const member_entry e = m->shapes->table.entries[k];
        return FAIL(GPULU_INVALID_ARGUMENT, "member %" PRId64 " of %s is %d x %d, not square", k,
                    name, e.rows, e.cols);
    }
    if (matrix_rows(m) == m->a.v.cols)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT, "%s is %" PRId64 " x %" PRId64 ", not square", name,
                matrix_rows(m), m->a.v.cols);
}

gpulu_status require_alike(const gpulu_matrix *a, const char *a_name, const gpulu_matrix *b,
                           const char *b_name)
{
    static const char *const types[] = {"GPULU_FLOAT", "GPULU_DOUBLE", "GPULU_COMPLEX_FLOAT",
                                        "GPULU_COMPLEX_DOUBLE"};
    TRY(require(b, b_name));
    TRY(require_dense(b, b_name));
    const view left = a->a.v;
    const view right = b->a.v;
    if (a->context != b->context)
        return FAIL(GPULU_INVALID_ARGUMENT, "%s and %s belong to different contexts", a_name,
                    b_name);
    if (left.type != right.type)
        return FAIL(GPULU_INVALID_ARGUMENT, "%s has type %s, but %s has %s", b_name,
                    types[right.type], a_name, types[left.type]);
    if (left.count != right.count)
        return FAIL(GPULU_INVALID_ARGUMENT, "%s has count = %" PRId64 ", but %s has %" PRId64,
                    b_name, right.count, a_name, left.count);
    return GPULU_OK;
}

gpulu_status require_handles_apart(const gpulu_matrix *a, const char *a_name, const gpulu_matrix *b,
                                   const char *b_name)
{
    batch left = matrix_batch(a);
    batch right = matrix_batch(b);
    if (a->a.v.count == 0 ||
        ((has_device_list(a) || has_device_list(b)) && a->a.v.list != b->a.v.list))
        return GPULU_OK;
    /* Handles on one device list differ by their offsets alone, so any address will do. */
    if (has_device_list(a))
        left.addresses.data = right.addresses.data = (char *)a->a.v.list;
    const int64_t k = a->shapes ? a->shapes->table.largest : 0;
    return require_apart(batch_member(&left, k), a_name, batch_member(&right, k), b_name);
}

gpulu_status require_partner(const gpulu_matrix *a, const char *a_name, const gpulu_matrix *b,
                             const char *b_name)
{
    TRY(require_alike(a, a_name, b, b_name));
    if (a->band.exists)
        TRY(require_one_shape(b, b_name));
    if (a->shapes || b->shapes)
        return require_member_rows(a, a_name, b, b_name);
    if (matrix_rows(a) == b->a.v.rows)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT, "%s has %" PRId64 " rows, but %s has %" PRId64, b_name,
                b->a.v.rows, a_name, matrix_rows(a));
}

gpulu_status gpulu_matrix_shape(const gpulu_matrix *matrix, gpulu_type *type, int64_t *rows,
                                int64_t *cols, int64_t *count)
{
    error_enter(__func__);
    TRY(require(matrix, "matrix"));
    if (type)
        *type = (gpulu_type)matrix->a.v.type;
    if (rows)
        *rows = matrix_rows(matrix);
    if (cols)
        *cols = matrix->a.v.cols;
    if (count)
        *count = matrix->a.v.count;
    return GPULU_OK;
}

gpulu_status gpulu_matrix_member_shape(const gpulu_matrix *matrix, int64_t k, int64_t *rows,
                                       int64_t *cols)
{
    error_enter(__func__);
    TRY(require(matrix, "matrix"));
    TRY(require_between(k, "k", 0, matrix->a.v.count - 1));
    const member_entry *own = matrix->shapes ? &matrix->shapes->table.entries[k] : NULL;
    if (rows)
        *rows = own ? own->rows : matrix_rows(matrix);
    if (cols)
        *cols = own ? own->cols : matrix->a.v.cols;
    return GPULU_OK;
}

static gpulu_status find_data(call *c, const gpulu_matrix *matrix, int64_t k, void **data,
                              int64_t *ld)
{
    array found;
    TRY(require_between(k, "k", 0, matrix->a.v.count - 1));
    TRY(require(data, "data"));
    if (!is_column_major(matrix->a))
        return FAIL(GPULU_INVALID_ARGUMENT,
                    "matrix is not column-major: its rows are %" PRId64
                    " apart, and its columns %" PRId64,
                    matrix->a.v.step, matrix->a.v.ld);
    TRY(matrix_member(c, matrix, k, &found));
    *data = found.v.data;
    if (ld)
        *ld = found.v.ld;
    return GPULU_OK;
}

gpulu_status gpulu_matrix_data(gpulu_matrix *matrix, int64_t k, void **data, int64_t *ld)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, find_data(&c, matrix, k, data, ld));
}

static gpulu_status set_active(call *c, gpulu_matrix *m, const int32_t *active)
{
    array mask;
    TRY(require_array(c, "active", integers(active, 1, active ? m->a.v.count : 0), &mask));
    m->active = mask;
    return GPULU_OK;
}

gpulu_status gpulu_set_active(gpulu_matrix *matrix, const int32_t *active)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, set_active(&c, matrix, active));
}
