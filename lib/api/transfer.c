/* Moving data in and out of matrices. */
#include <inttypes.h>

#include "api/views.h"
#include "support/host.h"

/* The caller's side of a copy. */
typedef struct layout {
    const char *name;
    const void *data;
    int64_t row_step, col_step, stride;
} layout;

static gpulu_status describe(call *c, view shape, layout l, bool written, array *found)
{
    view v = strided(shape.type, l.data, shape.rows, shape.cols, l.col_step, l.stride, shape.count);
    v.step = l.row_step;
    TRY(require_array(c, l.name, v, found));
    return written ? require_distinct(v, l.name) : GPULU_OK;
}

static gpulu_status column_major(view shape, const char *name, const void *data, int64_t ld,
                                 layout *l)
{
    TRY(require_ld(ld, "ld", shape.rows, "rows"));
    *l = (layout){name, data, 1, ld, 0};
    if (shape.count > 1 && __builtin_mul_overflow(ld, shape.cols, &l->stride))
        l->stride = INT64_MAX; /* for require_span to report */
    return GPULU_OK;
}

/* The target is the matrix's block at (i, j). */
static gpulu_status overwrite(call *c, gpulu_matrix *m, int64_t i, int64_t j, array target,
                              array source)
{
    const gpulu_status status = call_copy(c, target, source);
    if (may_have_written(status))
        matrix_note_block_write(m, i, j, target.v);
    return status;
}

static gpulu_status upload_matrix(call *c, gpulu_matrix *m, layout l)
{
    array source;
    TRY(require_one_shape(m, "matrix"));
    TRY(describe(c, m->a.v, l, false, &source));
    return overwrite(c, m, 0, 0, m->a, source);
}

static gpulu_status download_matrix(call *c, const gpulu_matrix *m, layout l)
{
    array target;
    TRY(require_one_shape(m, "matrix"));
    TRY(describe(c, m->a.v, l, true, &target));
    return call_copy(c, target, m->a);
}

gpulu_status gpulu_upload(gpulu_matrix *matrix, const void *source, int64_t ld)
{
    call c;
    layout l;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    const gpulu_status status = column_major(matrix->a.v, "source", source, ld, &l);
    return call_end(&c, status == GPULU_OK ? upload_matrix(&c, matrix, l) : status);
}

gpulu_status gpulu_download(const gpulu_matrix *matrix, void *target, int64_t ld)
{
    call c;
    layout l;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    const gpulu_status status = column_major(matrix->a.v, "target", target, ld, &l);
    return call_end(&c, status == GPULU_OK ? download_matrix(&c, matrix, l) : status);
}

gpulu_status gpulu_upload_strided(gpulu_matrix *matrix, const void *source, int64_t row_step,
                                  int64_t col_step, int64_t stride)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(
        &c, upload_matrix(&c, matrix, (layout){"source", source, row_step, col_step, stride}));
}

gpulu_status gpulu_download_strided(const gpulu_matrix *matrix, void *target, int64_t row_step,
                                    int64_t col_step, int64_t stride)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(
        &c, download_matrix(&c, matrix, (layout){"target", target, row_step, col_step, stride}));
}

/* The real (0) or imaginary (1) parts, as a real array. */
static array component(array a, int part)
{
    if (!is_complex(a.v.type))
        return a;
    a.v.type = real_type(a.v.type);
    a.v.offset += part * element_size(a.v.type);
    a.v.step *= 2;
    a.v.ld *= 2;
    a.v.stride *= 2;
    return a;
}

/* Describes the caller's two arrays. The second is empty if `imag` is NULL. */
static gpulu_status describe_split(call *c, const gpulu_matrix *m, const void *real,
                                   const void *imag, int64_t ld, bool written, array parts[2])
{
    const view shape = component(m->a, 0).v;
    layout l;
    TRY(require_one_shape(m, "matrix"));
    TRY(column_major(shape, "real", real, ld, &l));
    TRY(describe(c, shape, l, written, &parts[0]));
    l.name = "imag";
    l.data = imag;
    TRY(describe(c, imag ? shape : nothing_like(shape), l, written, &parts[1]));
    /* Copying a host array has to wait, which a capture forbids. Wait now, so that the call cannot
     * fail after the real parts have been written. */
    return imag && !is_empty(shape) && !on_device(parts[1].space) ? call_wait(c) : GPULU_OK;
}

static gpulu_status upload_split(call *c, gpulu_matrix *m, const void *real, const void *imag,
                                 int64_t ld)
{
    const double zero = 0;
    array parts[2];
    if (imag && !is_complex(m->a.v.type))
        return FAIL(GPULU_INVALID_ARGUMENT, "imag is not NULL, but the matrix is real");
    TRY(describe_split(c, m, real, imag, ld, false, parts));
    TRY(overwrite(c, m, 0, 0, component(m->a, 0), parts[0]));
    if (!is_complex(m->a.v.type) || is_empty(m->a.v))
        return GPULU_OK;
    return call_copy(c, component(m->a, 1), imag ? parts[1] : repeated(parts[0].v, &zero));
}

gpulu_status gpulu_upload_split(gpulu_matrix *matrix, const void *real, const void *imag,
                                int64_t ld)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, upload_split(&c, matrix, real, imag, ld));
}

static gpulu_status download_split(call *c, const gpulu_matrix *m, void *real, void *imag,
                                   int64_t ld)
{
    const double zero = 0;
    array parts[2];
    TRY(describe_split(c, m, real, imag, ld, true, parts));
    TRY(require_apart(parts[0], "real", parts[1], "imag"));
    TRY(call_copy(c, parts[0], component(m->a, 0)));
    if (!imag)
        return GPULU_OK;
    return call_copy(c, parts[1],
                     is_complex(m->a.v.type) ? component(m->a, 1) : repeated(parts[1].v, &zero));
}

gpulu_status gpulu_download_split(const gpulu_matrix *matrix, void *real, void *imag, int64_t ld)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, download_split(&c, matrix, real, imag, ld));
}

/* Until a band is factored, the diagonals that are kept for the factors are no part of it. */
static bool is_stored(const gpulu_matrix *m, int64_t i, int64_t j, bool in_factors)
{
    const band_shape band = m->band;
    return !band.exists || (i - j <= band.kl && j - i <= band.ku + (in_factors ? band.kl : 0));
}

/* Its place may be used only if it is_stored. */
static gpulu_status find_element(call *c, const gpulu_matrix *m, int64_t i, int64_t j, int64_t k,
                                 array *element)
{
    const batch all = matrix_batch(m);
    /* Members of unequal shapes bound i and j differently, so check k first. */
    if (m->shapes)
        TRY(require_between(k, "k", 0, m->a.v.count - 1));
    const view shape = m->shapes ? batch_member(&all, k).v : some_rows(m->a.v, 0, matrix_rows(m));
    TRY(require_between(i, "i", 0, shape.rows - 1));
    TRY(require_between(j, "j", 0, shape.cols - 1));
    TRY(require_between(k, "k", 0, m->a.v.count - 1));
    TRY(matrix_member(c, m, k, element));
    *element = array_block(*element, m->band.exists ? m->band.kl + m->band.ku + i - j : i, j, 1, 1);
    return GPULU_OK;
}

static gpulu_status set_element(call *c, gpulu_matrix *m, int64_t i, int64_t j, int64_t k,
                                double real, double imag)
{
    array element;
    double complex raw = 0;
    TRY(find_element(c, m, i, j, k, &element));
    if (imag != 0 && !is_complex(m->a.v.type))
        return FAIL(GPULU_INVALID_ARGUMENT, "imag = %g is not 0, but the matrix is real", imag);
    if (!is_stored(m, i, j, false))
        return real == 0 && imag == 0 && !m->factored
                   ? GPULU_OK
                   : FAIL(GPULU_INVALID_ARGUMENT,
                          "i = %" PRId64 ", j = %" PRId64 " is outside the band of kl = %" PRId64
                          " and ku = %" PRId64,
                          i, j, m->band.kl, m->band.ku);
    store_element(element.v.type, &raw, 0, CMPLX(real, imag));
    return overwrite(c, m, i, j, element,
                     in_space(packed(element.v.type, &raw, 1, 1, 1), SPACE_HOST));
}

gpulu_status gpulu_set_element(gpulu_matrix *matrix, int64_t i, int64_t j, int64_t k, double real,
                               double imag)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, set_element(&c, matrix, i, j, k, real, imag));
}

static gpulu_status get_element(call *c, const gpulu_matrix *m, int64_t i, int64_t j, int64_t k,
                                double *real, double *imag)
{
    array element;
    array targets[2];
    double complex raw = 0;
    TRY(find_element(c, m, i, j, k, &element));
    TRY(require_array(c, "real", doubles(real, 1, 1), &targets[0]));
    TRY(require_array(c, "imag", doubles(imag, 1, imag ? 1 : 0), &targets[1]));
    if (is_stored(m, i, j, m->factored))
        TRY(call_copy(c, in_space(packed(element.v.type, &raw, 1, 1, 1), SPACE_HOST), element));
    const double complex value = load_element(element.v.type, &raw, 0);
    const double parts[] = {creal(value), cimag(value)};
    for (int part = 0; part < 2; part++)
        TRY(call_copy(c, targets[part], repeated(targets[part].v, &parts[part])));
    return GPULU_OK;
}

gpulu_status gpulu_get_element(const gpulu_matrix *matrix, int64_t i, int64_t j, int64_t k,
                               double *real, double *imag)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, get_element(&c, matrix, i, j, k, real, imag));
}

static gpulu_status copy_bytes(call *c, void *target, const void *source, int64_t bytes)
{
    array to;
    array from;
    TRY(require_between(bytes, "bytes", 0, INT64_MAX));
    if (bytes % 4 != 0)
        return FAIL(GPULU_INVALID_ARGUMENT, "bytes = %lld is not a multiple of 4",
                    (long long)bytes);
    TRY(require_array(c, "target", integers(target, bytes / 4, 1), &to));
    TRY(require_array(c, "source", integers(source, bytes / 4, 1), &from));
    TRY(require_apart(from, "source", to, "target"));
    return call_copy(c, to, from);
}

gpulu_status gpulu_copy_bytes(gpulu_context *context, void *target, const void *source,
                              int64_t bytes)
{
    call c;
    TRY(call_begin_borrowing(&c, __func__, context, (call_arrays){{target, source}}));
    return call_end_borrowing(&c, copy_bytes(&c, target, source, bytes));
}
