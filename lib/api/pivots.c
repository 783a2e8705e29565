/* Pivots and info, to and from the caller's integers. */
#include "api/pivots.h"

#include <inttypes.h>

#include "api/matrix.h"
#include "runtime/locate.h"

/* The caller's integers. */
typedef struct integer_layout {
    const char *name;
    const void *data;
    int bytes;
    int64_t step, stride;
} integer_layout;

static gpulu_status describe(call *c, integer_layout l, int64_t length, int64_t count, bool written,
                             array *found)
{
    if (l.bytes != 4 && l.bytes != 8)
        return FAIL(GPULU_INVALID_ARGUMENT, "bytes = %d is not 4 or 8", l.bytes);
    view v = packed(l.bytes == 4 ? TYPE_INT32 : TYPE_INT64, (void *)l.data, length, 1, count);
    v.stride = l.stride;
    v.step = l.step;
    TRY(require_array(c, l.name, v, found));
    return written ? require_distinct(v, l.name) : GPULU_OK;
}

static array on_the_host(view shape, datatype type, void *buffer)
{
    return in_space(packed(type, buffer, shape.rows, 1, shape.count), SPACE_HOST);
}

array halves(array wide, int which)
{
    wide.v.type = TYPE_INT32;
    wide.v.offset += which * element_size(TYPE_INT32);
    wide.v.stride *= 2;
    wide.v.step *= 2;
    return wide;
}

/* Whether kernels should check or widen the caller's pivots. Those of a batch can take twenty times
 * as long to pass through the host as to solve with; those of one matrix are few. */
static bool is_device_batch(const gpulu_matrix *lu, array theirs)
{
    return on_device(matrix_pivots(lu).space) && on_device(theirs.space) && theirs.v.count > 1 &&
           !is_empty(theirs.v);
}

/* Copies 32-bit integers into the caller's, of either size. */
static gpulu_status export_integers(call *c, array target, array source)
{
    if (target.v.type == source.v.type || is_empty(target.v))
        return call_copy(c, target, source);
    const int64_t total = target.v.rows * target.v.count;
    void *buffer = NULL;
    TRY(context_host_memory(c->context, FOR_ARGUMENTS, 12 * total, &buffer));
    int64_t *wide = buffer;
    int32_t *narrow = (int32_t *)(wide + total);
    TRY(call_copy(c, on_the_host(target.v, TYPE_INT32, narrow), source));
    for (int64_t i = 0; i < total; i++)
        wide[i] = narrow[i];
    return call_copy(c, target, on_the_host(target.v, TYPE_INT64, wide));
}

static gpulu_status get_info(call *c, const gpulu_matrix *lu, integer_layout l)
{
    const int64_t zero = 0;
    const view a = lu->a.v;
    array target;
    TRY(describe(c, l, 1, is_empty(a) && !l.data ? 0 : a.count, true, &target));
    if (!lu->has_info)
        return FAIL(GPULU_INVALID_STATE, "lu has never been factored; call gpulu_getrf first");
    return export_integers(c, target, is_empty(a) ? repeated(target.v, &zero) : matrix_info(lu));
}

/* export_integers for 64-bit pivots, within the device. Their high halves are zero. */
static gpulu_status widen_on_device(call *c, array target, array source)
{
    executor *gpu = &c->context->gpu;
    const queue q = main_queue(&gpu->engine);
    view zeros = target.v;
    zeros.type = TYPE_DOUBLE; /* fill takes no integers, and 0.0 has the same bits as 0 */
    TRY(call_wait(c));
    q.blas->fill(&q, zeros, FILL_ZERO);
    q.blas->copy(&q, halves(target, 0), source);
    return call_finish(c, gpu);
}

static gpulu_status get_pivots(call *c, const gpulu_matrix *lu, integer_layout l)
{
    array target;
    TRY(describe(c, l, matrix_pivots(lu).v.rows, matrix_pivots(lu).v.count, true, &target));
    TRY(require_factored(lu, "lu"));
    if (target.v.type == TYPE_INT64 && target.v.step == 1 && is_device_batch(lu, target))
        return widen_on_device(c, target, matrix_pivots(lu));
    return export_integers(c, target, matrix_pivots(lu));
}

/* Fetches the pivots and checks them. `given` then names a copy on the host, in 32-bit integers. */
static gpulu_status import_pivots(call *c, array *given, int64_t rows, const char *name)
{
    const view shape = given->v;
    const int64_t total = shape.rows * shape.count;
    const int bytes = (int)element_size(shape.type);
    void *raw = NULL;
    TRY(context_host_memory(c->context, FOR_ARGUMENTS, total * (bytes == 8 ? 12 : 4), &raw));
    TRY(call_copy(c, on_the_host(shape, shape.type, raw), *given));
    TRY(require_pivots(raw, bytes, shape.rows, shape.count, rows, name));
    int32_t *narrow = bytes == 8 ? (void *)((int64_t *)raw + total) : raw;
    for (int64_t i = 0; i < total && bytes == 8; i++)
        narrow[i] = (int32_t)((const int64_t *)raw)[i];
    *given = on_the_host(shape, TYPE_INT32, narrow);
    return GPULU_OK;
}

gpulu_status screen_on_device(call *c, array values, int32_t low, int32_t high, bool *suspect)
{
    executor *gpu = &c->context->gpu;
    const queue q = main_queue(&gpu->engine);
    const view v = values.v;
    const bool has_gaps = v.step != 1 || v.stride != v.rows;
    TRY(call_wait(c));
    *suspect = view_bytes(v) > gpu->memory.arena.bytes && view_bytes(v) > memory_room(&gpu->memory);
    if (*suspect)
        return GPULU_OK;
    TRY(memory_reserve(&gpu->memory, view_bytes(v), false));
    int32_t *scratch = (int32_t *)gpu->memory.arena.data;
    c->context->had_bad_pivot |= q.runtime->take_flag(q.engine, FLAG_BAD_PIVOT);
    if (has_gaps)
        q.blas->copy(&q, resident(&q, integers(scratch, v.rows, v.count)), values);
    q.lu->clamp(&q, scratch, has_gaps ? scratch : (const int32_t *)member(v, 0), v.rows * v.count,
                low, high, true);
    TRY(call_finish(c, gpu));
    *suspect = q.runtime->take_flag(q.engine, FLAG_BAD_PIVOT);
    return GPULU_OK;
}

/* import_pivots, but good pivots stay on the device: `given` then names them as 32-bit integers.
 * They go to the host only to find the bad one for the message, or if there is no workspace. */
static gpulu_status import_on_device(call *c, array *given, int64_t rows, const char *name)
{
    const bool wide = given->v.type == TYPE_INT64;
    const array narrow = wide ? halves(*given, 0) : *given;
    bool suspect = false;
    TRY(screen_on_device(c, narrow, 1, (int32_t)rows, &suspect));
    if (wide && !suspect)
        TRY(screen_on_device(c, halves(*given, 1), 0, 0, &suspect));
    if (suspect)
        return import_pivots(c, given, rows, name);
    *given = narrow;
    return GPULU_OK;
}

/* import_pivots, for a band. Its step i can reach only the rows from i to i + kl. */
static gpulu_status import_band_pivots(call *c, array *given, band_shape band, const char *name)
{
    TRY(import_pivots(c, given, band.rows, name));
    const int32_t *values = (const int32_t *)given->v.data;
    for (int64_t e = 0, i = 1; e < given->v.rows * given->v.count; e++, i = i % given->v.rows + 1)
        if (values[e] < i || values[e] > i + band.kl)
            return FAIL(GPULU_INVALID_ARGUMENT,
                        "%s[%" PRId64 "] = %d is outside %" PRId64 " to %" PRId64
                        ", the rows of the band that its step can reach",
                        name, e, values[e], i, min64(i + band.kl, band.rows));
    return GPULU_OK;
}

static gpulu_status check_pivots(call *c, array given, int64_t rows, const char *name)
{
    if (on_host(given.space) && needs_no_wait(c, given))
        return require_pivots(given.v.data, 4, given.v.rows, given.v.count, rows, name);
    const bool by_kernels = on_device(given.space) && given.v.count > 1;
    return (by_kernels ? import_on_device : import_pivots)(c, &given, rows, name);
}

gpulu_status check_given_pivots(call *c, request *r)
{
    array given = r->operands[OPERAND_PIVOTS];
    r->pivots_unchecked = c->async && on_device(given.space);
    c->context->pivots_unchecked |= r->pivots_unchecked;
    if (r->pivots_unchecked)
        return GPULU_OK;
    return r->band.exists ? import_band_pivots(c, &given, r->band, "ipiv")
                          : check_pivots(c, given, given.v.rows, "ipiv");
}

/* import_pivots, for the lists of unequal members. */
static gpulu_status import_member_pivots(call *c, const gpulu_matrix *lu, array *given)
{
    void *copy = NULL;
    TRY(context_host_memory(c->context, FOR_ARGUMENTS, view_bytes(given->v), &copy));
    TRY(call_copy(c, on_the_host(given->v, TYPE_INT32, copy), *given));
    *given = on_the_host(given->v, TYPE_INT32, copy);
    for (int64_t k = 0; k < lu->a.v.count; k++) {
        const member_entry e = lu->shapes->table.entries[k];
        for (int64_t i = e.first_pivot; i < e.first_pivot + min64(e.rows, e.cols); i++) {
            const int32_t value = ((const int32_t *)copy)[i];
            if (value < 1 || value > e.rows)
                return FAIL(GPULU_INVALID_ARGUMENT,
                            "pivots[%" PRId64 "] = %d, of member %" PRId64 ", is outside 1 to %d",
                            i, value, k, e.rows);
        }
    }
    return GPULU_OK;
}

static bool are_the_same(array a, array b)
{
    return member(a.v, 0) == member(b.v, 0) && a.v.step == b.v.step && a.v.stride == b.v.stride;
}

static gpulu_status store_pivots(call *c, gpulu_matrix *lu, array given)
{
    const int64_t rows = matrix_rows(lu);
    const bool on_stream = c->async && on_device(given.space) &&
                           on_device(matrix_pivots(lu).space) && given.v.type == TYPE_INT32 &&
                           !lu->shapes;
    if (lu->shapes)
        TRY(import_member_pivots(c, lu, &given));
    else if (!on_stream && lu->band.exists)
        TRY(import_band_pivots(c, &given, lu->band, "pivots"));
    else if (!on_stream && is_device_batch(lu, given))
        TRY(import_on_device(c, &given, rows, "pivots"));
    else if (!on_stream)
        TRY(import_pivots(c, &given, rows, "pivots"));
    TRY(matrix_reserve_record(c, lu, &check_factors_operation, NULL));
    request r = matrix_request(lu, &check_factors_operation);
    gpulu_status status = matrix_execute(c, &r, lu, NULL);
    const array kept = r.operands[OPERAND_PIVOTS];
    if (status == GPULU_OK && !are_the_same(kept, given))
        status = call_copy(c, kept, given);
    if (status == GPULU_OK && on_stream) {
        c->context->pivots_unchecked = true;
        executor *gpu = &c->context->gpu;
        int32_t *stored = (int32_t *)r.operands[OPERAND_PIVOTS].v.data;
        const queue q = main_queue(&gpu->engine);
        q.lu->clamp(&q, stored, stored, given.v.rows * given.v.count, 1, (int32_t)rows, true);
        status = call_finish(c, gpu);
    }
    matrix_note_factors(c, lu, &r, status);
    return status;
}

static gpulu_status set_pivots(call *c, gpulu_matrix *lu, integer_layout l)
{
    array given;
    TRY(describe(c, l, matrix_pivots(lu).v.rows, matrix_pivots(lu).v.count, false, &given));
    if (is_empty(lu->a.v)) {
        lu->has_info = true;
        matrix_set_factored(lu, true);
        return GPULU_OK;
    }
    return store_pivots(c, lu, given);
}

static integer_layout plain_pivots(const gpulu_matrix *lu, const int32_t *data)
{
    return (integer_layout){"pivots", data, 4, 1, matrix_pivots(lu).v.rows};
}

static gpulu_status wrap_pivots(call *c, gpulu_matrix *m, const int32_t *ipiv, const int32_t *info)
{
    const view shape = matrix_pivots(m).v;
    const bool is_single = m->a.v.count == 1 && !m->a.v.list && !m->shapes && is_column_major(m->a);
    array swaps;
    array results;
    TRY(require_array(c, "pivots", integers(ipiv, shape.rows, ipiv ? shape.count : 0), &swaps));
    TRY(require_array(c, "info", integers(info, 1, info ? m->a.v.count : 0), &results));
    TRY(require_outside(results.v, "info", one_column(swaps.v), "pivots"));
    if (is_single) {
        TRY(require_outside(swaps.v, "pivots", m->a.v, "matrix"));
        TRY(require_outside(results.v, "info", m->a.v, "matrix"));
    }
    /* No later call writes the info of empty members. */
    if (is_empty(m->a.v))
        TRY(call_clear(c, results));
    m->given_pivots = is_empty(swaps.v) ? (array){0} : swaps;
    m->given_info = is_empty(results.v) ? (array){0} : results;
    m->has_info = false;
    matrix_set_factored(m, false);
    return GPULU_OK;
}

gpulu_status gpulu_matrix_wrap_pivots(gpulu_matrix *matrix, int32_t *pivots, int32_t *info)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, wrap_pivots(&c, matrix, pivots, info));
}

gpulu_status gpulu_get_info(const gpulu_matrix *lu, int32_t *info)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, get_info(&c, lu, (integer_layout){"info", info, 4, 1, 1}));
}

gpulu_status gpulu_get_info_strided(const gpulu_matrix *lu, void *info, int bytes, int64_t stride)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, get_info(&c, lu, (integer_layout){"info", info, bytes, 1, stride}));
}

gpulu_status gpulu_get_pivots(const gpulu_matrix *lu, int32_t *pivots)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, get_pivots(&c, lu, plain_pivots(lu, pivots)));
}

gpulu_status gpulu_get_pivots_strided(const gpulu_matrix *lu, void *pivots, int bytes, int64_t step,
                                      int64_t stride)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    const integer_layout l = {"pivots", pivots, bytes, step, stride};
    const gpulu_status status = require_one_shape(lu, "lu");
    return call_end(&c, status == GPULU_OK ? get_pivots(&c, lu, l) : status);
}

gpulu_status gpulu_set_pivots(gpulu_matrix *lu, const int32_t *pivots)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, set_pivots(&c, lu, plain_pivots(lu, pivots)));
}

gpulu_status gpulu_set_pivots_strided(gpulu_matrix *lu, const void *pivots, int bytes, int64_t step,
                                      int64_t stride)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    const integer_layout l = {"pivots", pivots, bytes, step, stride};
    const gpulu_status status = require_one_shape(lu, "lu");
    return call_end(&c, status == GPULU_OK ? set_pivots(&c, lu, l) : status);
}
