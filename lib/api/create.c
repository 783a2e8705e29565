/* Making and destroying matrix handles. */
#include "api/list.h"
#include "api/unequal.h"
#include "api/views.h"
#include "runtime/defaults.h"

/* What the ways of making a matrix are given. */
typedef struct recipe {
    view v;
    member_lists lists;
    gpulu_status (*fill_in)(call *c, gpulu_matrix *m, const struct recipe *r);
    band_shape band;
} recipe;

static gpulu_status allocate_elements(call *c, gpulu_matrix *m, const recipe *r)
{
    TRY(require_span(r->v, "the matrix"));
    TRY(call_start_gpu(c));
    executor *s = main_executor(c->context);
    m->created = true;
    m->a.space = s->engine.backend->runtime->space;
    if (is_empty(r->v))
        return GPULU_OK;
    m->a.v = packed(r->v.type, NULL, r->v.rows, r->v.cols, r->v.count);
    const gpulu_status status = call_take_memory(c, s, FOR_ELEMENTS, view_bytes(r->v), &m->storage);
    if (status == GPULU_OUT_OF_MEMORY)
        error_set("%s; gpulu_matrix_wrap can work on a larger matrix in host memory",
                  error_cause());
    TRY(status);
    m->a.v.data = m->storage.data;
    const queue q = main_queue(&s->engine);
    q.blas->fill(&q, m->a.v, FILL_ZERO);
    return call_finish(c, s);
}

static gpulu_status adopt_strided(call *c, gpulu_matrix *m, const recipe *r)
{
    TRY(require_array(c, "data", r->v, &m->a));
    m->a = simplified(m->a);
    return require_distinct(r->v, "data");
}

static gpulu_status adopt_column_major(call *c, gpulu_matrix *m, const recipe *r)
{
    TRY(require_ld(r->v.ld, "ld", r->v.rows, "rows"));
    return adopt_strided(c, m, r);
}

/* Rows that are adjacent need the leading dimension that LAPACK asks for. */
static gpulu_status adopt_band(call *c, gpulu_matrix *m, const recipe *r)
{
    recipe storage = *r;
    TRY(require_band(r->band, "rows"));
    storage.v.rows = storage_rows(r->band);
    if (r->v.step == 1 && r->v.cols > 1 && r->v.ld >= 0)
        TRY(require_ld(r->v.ld, "col_step", storage.v.rows, "2 kl + ku + 1"));
    m->band = r->band;
    return adopt_strided(c, m, &storage);
}

static gpulu_status adopt_list(call *c, gpulu_matrix *m, const recipe *r, bool in_place)
{
    given_list list;
    TRY(require_ld(r->v.ld, "ld", r->v.rows, "rows"));
    TRY(require_list(c, "data", r->lists.data, r->v, true, &list));
    if (is_empty(r->v))
        return GPULU_OK;
    if (!in_place || !on_device(list.addresses.space))
        return copy_list(c, &list, &m->a, &m->host_list, &m->storage);
    m->a = listed_in_place(r->v, &list);
    return GPULU_OK;
}

static gpulu_status adopt_copy_of_list(call *c, gpulu_matrix *m, const recipe *r)
{
    return adopt_list(c, m, r, false);
}

static gpulu_status adopt_list_in_place(call *c, gpulu_matrix *m, const recipe *r)
{
    return adopt_list(c, m, r, true);
}

static gpulu_status adopt_lists(call *c, gpulu_matrix *m, const recipe *r)
{
    return adopt_members(c, m, &r->lists);
}

static gpulu_status make(call *c, const recipe *r, gpulu_matrix **matrix)
{
    TRY(require(matrix, "matrix"));
    TRY(require_between((int)r->v.type, "type", TYPE_FLOAT, TYPE_COMPLEX_DOUBLE));
    TRY(require_size(r->v.rows, "rows"));
    TRY(require_size(r->v.cols, "cols"));
    TRY(require_between(r->v.count, "count", 0, INT64_MAX));
    call_shape(c, r->v);
    gpulu_matrix *m = host_allocate(sizeof *m);
    if (!m)
        return NO_HOST_MEMORY(sizeof *m);
    *m = (gpulu_matrix){
        .context = c->context, .a = in_space(r->v, SPACE_HOST), .made_in_capture = c->capturing};
    c->context->references++;
    const gpulu_status status = r->fill_in(c, m, r);
    if (status == GPULU_OK)
        *matrix = m;
    else
        gpulu_matrix_destroy(m);
    return status;
}

static gpulu_status make_matrix(const char *function, gpulu_context *context, recipe r,
                                gpulu_matrix **matrix)
{
    call c;
    if (matrix)
        *matrix = NULL;
    TRY(call_begin(&c, function, context));
    return call_end(&c, make(&c, &r, matrix));
}

gpulu_status gpulu_matrix_create(gpulu_context *context, gpulu_type type, int64_t rows,
                                 int64_t cols, int64_t count, gpulu_matrix **matrix)
{
    const view v = strided((datatype)type, NULL, rows, cols, max64(1, rows), 0, count);
    return make_matrix(__func__, context, (recipe){v, .fill_in = allocate_elements}, matrix);
}

gpulu_status gpulu_matrix_wrap(gpulu_context *context, gpulu_type type, int64_t rows, int64_t cols,
                               int64_t count, void *data, int64_t ld, int64_t stride,
                               gpulu_matrix **matrix)
{
    const view v = strided((datatype)type, data, rows, cols, ld, stride, count);
    return make_matrix(__func__, context, (recipe){v, .fill_in = adopt_column_major}, matrix);
}

gpulu_status gpulu_matrix_wrap_strided(gpulu_context *context, gpulu_type type, int64_t rows,
                                       int64_t cols, int64_t count, void *data, int64_t row_step,
                                       int64_t col_step, int64_t stride, gpulu_matrix **matrix)
{
    view v = strided((datatype)type, data, rows, cols, col_step, stride, count);
    v.step = row_step;
    return make_matrix(__func__, context, (recipe){v, .fill_in = adopt_strided}, matrix);
}

gpulu_status gpulu_matrix_wrap_band(gpulu_context *context, gpulu_type type, int64_t rows,
                                    int64_t cols, int64_t kl, int64_t ku, int64_t count, void *data,
                                    int64_t row_step, int64_t col_step, int64_t stride,
                                    gpulu_matrix **matrix)
{
    view v = strided((datatype)type, data, rows, cols, col_step, stride, count);
    v.step = row_step;
    return make_matrix(__func__, context, (recipe){v, {0}, adopt_band, {true, rows, kl, ku}},
                       matrix);
}

gpulu_status gpulu_matrix_wrap_pointers(gpulu_context *context, gpulu_type type, int64_t rows,
                                        int64_t cols, int64_t count, void *const *data, int64_t ld,
                                        gpulu_matrix **matrix)
{
    const view v = strided((datatype)type, NULL, rows, cols, ld, 0, count);
    return make_matrix(__func__, context,
                       (recipe){v, {.data = data}, .fill_in = adopt_copy_of_list}, matrix);
}

gpulu_status gpulu_matrix_wrap_list(gpulu_context *context, gpulu_type type, int64_t rows,
                                    int64_t cols, int64_t count, void *const *data, int64_t ld,
                                    gpulu_matrix **matrix)
{
    const view v = strided((datatype)type, NULL, rows, cols, ld, 0, count);
    return make_matrix(__func__, context,
                       (recipe){v, {.data = data}, .fill_in = adopt_list_in_place}, matrix);
}

gpulu_status gpulu_matrix_wrap_variable(gpulu_context *context, gpulu_type type,
                                        const int64_t *rows, const int64_t *cols, int64_t count,
                                        void *const *data, const int64_t *ld, gpulu_matrix **matrix)
{
    const view v = packed((datatype)type, NULL, 0, 0, count);
    return make_matrix(__func__, context,
                       (recipe){v, {rows, cols, ld, data}, .fill_in = adopt_lists}, matrix);
}

void gpulu_matrix_destroy(gpulu_matrix *matrix)
{
    if (!matrix)
        return;
    gpulu_context *context = matrix->context;
    if (!leave_family(matrix)) {
        memory_give_back(&main_executor(context)->memory, &matrix->storage);
        host_release(matrix->host_list);
    }
    memory_give_back(&record_executor(matrix)->memory, &matrix->record);
    if (matrix->graph_record.data)
        cuda_backend()->runtime->give_back(&context->gpu.engine, &matrix->graph_record);
    if (matrix->shapes)
        memory_give_back(&context->gpu.memory, &matrix->shapes->table.device);
    host_release(matrix->shapes);
    host_release(matrix);
    context_release(context);
}
