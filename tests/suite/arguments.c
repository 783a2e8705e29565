/* Every invalid argument is refused, with a message that names it, and nothing is changed. */
#include <stdio.h>

#include "harness.h"

#define REFUSED(call, cause) refused(call, cause, ORIGIN(#call))

static const int64_t too_long = (int64_t)INT32_MAX + 1;

/* The message begins with the function's name, which here is the start of the call's text. */
static void refused(gpulu_status status, const char *cause, origin from)
{
    if (!expect_status(status, GPULU_INVALID_ARGUMENT, from))
        return;
    char name[64];
    int length = (int)strcspn(from.text, "(");
    if (from.text[0] == 'x')
        snprintf(name, sizeof name, "gpulu_%c%.*s: ", "sdcz"[suite.type], length - 1,
                 from.text + 1);
    else
        snprintf(name, sizeof name, "%.*s: ", length, from.text);
    expect_text(gpulu_last_error(), name, from);
    expect_text(gpulu_last_error(), cause, from);
}

static void contexts(void)
{
    gpulu_context *c = context();
    gpulu_context *made = c;
    int64_t value = 0;
    REFUSED(gpulu_context_create((gpulu_backend)3, -1, &made), "backend = 3");
    EXPECT(made == NULL);
    REFUSED(gpulu_context_create(GPULU_BACKEND_AUTO, -2, &made), "device = -2");
    REFUSED(gpulu_context_create(GPULU_BACKEND_CPU, -1, NULL), "context");
    REFUSED(gpulu_context_borrow(NULL), "context");
    REFUSED(gpulu_set_option(NULL, GPULU_OPTION_ASYNC, 0), "context");
    REFUSED(gpulu_set_option(c, (gpulu_option)99, 0), "option = 99");
    REFUSED(gpulu_set_option(c, GPULU_OPTION_BACKEND, GPULU_BACKEND_CPU), "read-only");
    REFUSED(gpulu_set_option(c, GPULU_OPTION_MEMORY_USED, 0), "read-only");
    REFUSED(gpulu_set_option(c, GPULU_OPTION_FP64_RATIO, 2), "read-only");
    REFUSED(gpulu_set_option(c, GPULU_OPTION_ALGORITHM, 3), "3");
    REFUSED(gpulu_set_option(c, GPULU_OPTION_ALGORITHM, 1LL << 32), "4294967296");
    REFUSED(gpulu_set_option(c, GPULU_OPTION_ASYNC, 2), "2");
    REFUSED(gpulu_set_option(c, GPULU_OPTION_FAST_MATH, -1), "-1");
    REFUSED(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, -1), "-1");
    REFUSED(gpulu_get_option(NULL, GPULU_OPTION_ASYNC, &value), "context");
    REFUSED(gpulu_get_option(c, (gpulu_option)99, &value), "option = 99");
    REFUSED(gpulu_get_option(c, GPULU_OPTION_ASYNC, NULL), "value");
    REFUSED(gpulu_set_stream(NULL, NULL), "context");
    REFUSED(gpulu_synchronize(NULL), "context");
    REFUSED(gpulu_set_progress(NULL, NULL, NULL), "context");
    REFUSED(gpulu_copy_bytes(c, &value, &made, -1), "bytes = -1");
    REFUSED(gpulu_copy_bytes(c, NULL, &value, 4), "target");
    REFUSED(gpulu_copy_bytes(c, &value, NULL, 4), "source");
    REFUSED(gpulu_copy_bytes(c, &value, &made, 3), "bytes = 3");
    REFUSED(gpulu_copy_bytes(c, &value, &value, 8), "overlap");
    EXPECT(gpulu_last_path(NULL) != NULL);
}

static void creating(void)
{
    gpulu_context *c = context();
    gpulu_type t = suite.type;
    gpulu_matrix *m = created(c, t, 1, 1, 1);
    REFUSED(gpulu_matrix_create(NULL, t, 2, 2, 1, &m), "context");
    EXPECT(m == NULL);
    REFUSED(gpulu_matrix_create(c, (gpulu_type)4, 2, 2, 1, &m), "type = 4");
    REFUSED(gpulu_matrix_create(c, t, -1, 2, 1, &m), "rows = -1");
    REFUSED(gpulu_matrix_create(c, t, 2, -1, 1, &m), "cols = -1");
    REFUSED(gpulu_matrix_create(c, t, 2, 2, -1, &m), "count = -1");
    REFUSED(gpulu_matrix_create(c, t, too_long, 1, 1, &m), "rows = 2147483648");
    REFUSED(gpulu_matrix_create(c, t, 1, too_long, 1, &m), "cols = 2147483648");
    REFUSED(gpulu_matrix_create(c, t, INT32_MAX, INT32_MAX, 1, &m), "overflow");
    REFUSED(gpulu_matrix_create(c, t, 1 << 16, 1 << 16, 1LL << 32, &m), "overflow");
    REFUSED(gpulu_matrix_create(c, t, 2, 2, INT64_MAX, &m), "overflow");
    REFUSED(gpulu_matrix_create(c, t, 2, 2, 1, NULL), "matrix");
}

static void wrapping(void)
{
    gpulu_context *c = context();
    gpulu_type t = suite.type;
    const array *a = array_of(zeros(4, 3, 3), home(), 0);
    gpulu_matrix *m = created(c, t, 1, 1, 1);
    REFUSED(gpulu_matrix_wrap(NULL, t, 4, 3, 1, a->data, 4, 0, &m), "context");
    EXPECT(m == NULL);
    REFUSED(gpulu_matrix_wrap(c, (gpulu_type)-1, 4, 3, 1, a->data, 4, 0, &m), "type");
    REFUSED(gpulu_matrix_wrap(c, t, -4, 3, 1, a->data, 4, 0, &m), "rows = -4");
    REFUSED(gpulu_matrix_wrap(c, t, 4, 3, 1, NULL, 4, 0, &m), "data");
    REFUSED(gpulu_matrix_wrap(c, t, 4, 3, 1, (char *)a->data + 1, 4, 0, &m), "align");
    REFUSED(gpulu_matrix_wrap(c, t, 4, 3, 1, a->data, 3, 0, &m), "ld = 3");
    REFUSED(gpulu_matrix_wrap(c, t, 0, 3, 1, a->data, 0, 0, &m), "ld = 0");
    REFUSED(gpulu_matrix_wrap(c, t, 4, 3, 1, a->data, INT64_MAX / 4, 0, &m), "overflow");
    REFUSED(gpulu_matrix_wrap(c, t, 4, 3, 3, a->data, 4, INT64_MAX / 4, &m), "overflow");
    REFUSED(gpulu_matrix_wrap(c, t, 4, 3, 2, a->data, 4, 0, &m), "overlap");
    REFUSED(gpulu_matrix_wrap(c, t, 4, 3, 2, a->data, 4, 11, &m), "overlap");
    REFUSED(gpulu_matrix_wrap(c, t, 2, 3, 3, a->data, 5, 2, &m), "overlap");
    REFUSED(gpulu_matrix_wrap(c, t, 4, 3, 1, a->data, 4, 0, NULL), "matrix");

    void *third = array_address(a, 0, 0, 2);
    void *const good[] = {a->data, third};
    void *const twice[] = {a->data, third, a->data};
    void *const across[] = {third, array_address(a, 1, 0, 1)};
    void *const missing[] = {a->data, NULL};
    m = created(c, t, 1, 1, 1);
    REFUSED(gpulu_matrix_wrap_pointers(NULL, t, 4, 3, 2, good, 4, &m), "context");
    EXPECT(m == NULL);
    REFUSED(gpulu_matrix_wrap_pointers(c, t, 4, 3, -2, good, 4, &m), "count = -2");
    REFUSED(gpulu_matrix_wrap_pointers(c, t, 4, 3, 2, NULL, 4, &m), "data");
    REFUSED(gpulu_matrix_wrap_pointers(c, t, 4, 3, 2, good, 3, &m), "ld = 3");
    REFUSED(gpulu_matrix_wrap_pointers(c, t, 4, 3, 2, missing, 4, &m), "data[1]");
    REFUSED(gpulu_matrix_wrap_pointers(c, t, 4, 3, 3, twice, 4, &m), "overlap");
    REFUSED(gpulu_matrix_wrap_pointers(c, t, 4, 3, 2, across, 4, &m), "overlap");
    REFUSED(gpulu_matrix_wrap_pointers(c, t, 4, 3, 2, good, 4, NULL), "matrix");
}

static void moving(void)
{
    const operand *stored = operand_of(context(), random_batch(4, 3, 2), at_home());
    const array *outside = array_of(random_batch(4, 3, 2), HOST, 0);
    gpulu_matrix *m = stored->handle;
    void *p = outside->data;
    void *data = NULL;
    int64_t ld = 0;
    REFUSED(gpulu_matrix_shape(NULL, NULL, NULL, NULL, NULL), "matrix");
    REFUSED(gpulu_matrix_data(NULL, 0, &data, &ld), "matrix");
    REFUSED(gpulu_matrix_data(m, 2, &data, &ld), "k = 2");
    REFUSED(gpulu_matrix_data(m, -1, &data, &ld), "k = -1");
    REFUSED(gpulu_upload(NULL, p, 4), "matrix");
    REFUSED(gpulu_upload(m, NULL, 4), "source");
    REFUSED(gpulu_upload(m, p, 3), "ld = 3");
    REFUSED(gpulu_upload(m, p, INT64_MAX / 2), "overflow");
    REFUSED(gpulu_download(NULL, p, 4), "matrix");
    REFUSED(gpulu_download(m, NULL, 4), "target");
    REFUSED(gpulu_download(m, p, -4), "ld = -4");
    REFUSED(gpulu_upload_strided(NULL, p, 1, 4, 12), "matrix");
    REFUSED(gpulu_upload_strided(m, NULL, 1, 4, 12), "source");
    REFUSED(gpulu_upload_strided(m, p, INT64_MIN, 4, 12), "overflow");
    REFUSED(gpulu_download_strided(NULL, p, 1, 4, 12), "matrix");
    REFUSED(gpulu_download_strided(m, NULL, 1, 4, 12), "target");
    REFUSED(gpulu_download_strided(m, p, 1, 4, INT64_MAX), "overflow");
    REFUSED(gpulu_upload_split(NULL, p, NULL, 4), "matrix");
    REFUSED(gpulu_upload_split(m, NULL, NULL, 4), "real");
    REFUSED(gpulu_upload_split(m, p, NULL, 3), "ld = 3");
    REFUSED(gpulu_download_split(NULL, p, NULL, 4), "matrix");
    REFUSED(gpulu_download_split(m, NULL, NULL, 4), "real");
    REFUSED(gpulu_download_split(m, p, NULL, 3), "ld = 3");
    REFUSED(gpulu_set_element(NULL, 0, 0, 0, 1, 0), "matrix");
    REFUSED(gpulu_set_element(m, 4, 0, 0, 1, 0), "i = 4");
    REFUSED(gpulu_set_element(m, 0, 3, 0, 1, 0), "j = 3");
    REFUSED(gpulu_set_element(m, 0, 0, 2, 1, 0), "k = 2");
    if (!is_complex())
        REFUSED(gpulu_set_element(m, 0, 0, 0, 1, 2), "imag");
    REFUSED(gpulu_get_element(NULL, 0, 0, 0, p, NULL), "matrix");
    REFUSED(gpulu_get_element(m, -1, 0, 0, p, NULL), "i = -1");
    REFUSED(gpulu_get_element(m, 0, -1, 0, p, NULL), "j = -1");
    REFUSED(gpulu_get_element(m, 0, 0, -1, p, NULL), "k = -1");
    REFUSED(gpulu_get_element(m, 0, 0, 0, NULL, NULL), "real");
    REFUSED(gpulu_scale(NULL, p), "matrix");
    REFUSED(gpulu_scale(m, NULL), "alpha");
    EXPECT(array_unchanged(stored->part[0]) && array_unchanged(outside));
}

static void solving(void)
{
    gpulu_context *c = context();
    gpulu_type t = suite.type;
    gpulu_type other_type = (gpulu_type)((t + 1) % 4);
    const operand *factors = run_getrf(c, random_batch(4, 4, 2), at_home()).stored;
    const operand *sides = operand_of(c, random_batch(4, 1, 2), at_home());
    gpulu_matrix *lu = factors->handle;
    gpulu_matrix *tall = run_getrf(c, random_batch(4, 3, 2), at_home()).stored->handle;
    gpulu_matrix *b = sides->handle;
    gpulu_matrix *foreign = created(fresh_context(), t, 4, 1, 2);
    gpulu_matrix *inside = NULL;
    MUST(
        gpulu_matrix_wrap(c, t, 4, 1, 2, array_address(factors->part[0], 0, 3, 0), 4, 16, &inside));
    owned(inside);
    REFUSED(gpulu_getrf(NULL), "a");
    REFUSED(gpulu_getrs(NULL, GPULU_NO_TRANS, b), "lu");
    REFUSED(gpulu_getrs(lu, GPULU_NO_TRANS, NULL), "b");
    REFUSED(gpulu_getrs(lu, (gpulu_trans)3, b), "trans = 3");
    REFUSED(gpulu_getrs(tall, GPULU_NO_TRANS, b), "square");
    REFUSED(gpulu_getrs(lu, GPULU_NO_TRANS, created(c, t, 5, 1, 2)), "5");
    REFUSED(gpulu_getrs(lu, GPULU_NO_TRANS, created(c, t, 4, 1, 3)), "3");
    REFUSED(gpulu_getrs(lu, GPULU_NO_TRANS, created(c, other_type, 4, 1, 2)), "type");
    REFUSED(gpulu_getrs(lu, GPULU_NO_TRANS, foreign), "context");
    REFUSED(gpulu_getrs(lu, GPULU_NO_TRANS, lu), "overlap");
    REFUSED(gpulu_getrs(lu, GPULU_NO_TRANS, inside), "overlap");
    REFUSED(gpulu_getri(NULL), "lu");
    REFUSED(gpulu_getri(tall), "square");

    gpulu_matrix *a = created(c, t, 4, 4, 2);
    gpulu_matrix *x = created(c, t, 4, 1, 2);
    REFUSED(gpulu_solve_refined(NULL, b, x, NULL, NULL), "a");
    REFUSED(gpulu_solve_refined(a, NULL, x, NULL, NULL), "b");
    REFUSED(gpulu_solve_refined(a, b, NULL, NULL, NULL), "x");
    REFUSED(gpulu_solve_refined(created(c, t, 4, 3, 2), b, x, NULL, NULL), "square");
    REFUSED(gpulu_solve_refined(a, created(c, t, 5, 1, 2), x, NULL, NULL), "5");
    REFUSED(gpulu_solve_refined(a, b, created(c, t, 4, 7, 2), NULL, NULL), "7");
    REFUSED(gpulu_solve_refined(a, b, created(c, other_type, 4, 1, 2), NULL, NULL), "type");
    REFUSED(gpulu_solve_refined(a, b, foreign, NULL, NULL), "context");
    REFUSED(gpulu_solve_refined(a, b, b, NULL, NULL), "overlap");
    REFUSED(gpulu_solve_refined(a, created(c, t, 4, 4, 2), a, NULL, NULL), "overlap");
    REFUSED(gpulu_gesvx(NULL, b, x, NULL, NULL, NULL), "a");
    REFUSED(gpulu_gesvx(created(c, t, 4, 3, 2), b, x, NULL, NULL, NULL), "square");
    REFUSED(gpulu_gesvx(a, b, created(c, t, 4, 7, 2), NULL, NULL, NULL), "7");
    REFUSED(gpulu_gesvx(a, b, b, NULL, NULL, NULL), "overlap");
    EXPECT(array_unchanged(factors->part[0]) && array_unchanged(sides->part[0]));
}

static void results(void)
{
    gpulu_matrix *lu = run_getrf(context(), random_matrix(3, 3), at_home()).stored->handle;
    gpulu_matrix *tall = run_getrf(context(), random_matrix(4, 3), at_home()).stored->handle;
    int32_t narrow[3] = {1, 2, 3};
    /* In range only if cut down to 32 bits. */
    int64_t wide[3] = {1, (1LL << 32) + 2, 3};
    double x = 1;
    double y = 1;
    REFUSED(gpulu_get_info(NULL, narrow), "lu");
    REFUSED(gpulu_get_info(lu, NULL), "info");
    REFUSED(gpulu_get_info_strided(lu, narrow, 2, 1), "bytes = 2");
    REFUSED(gpulu_get_pivots(NULL, narrow), "lu");
    REFUSED(gpulu_get_pivots(lu, NULL), "pivots");
    REFUSED(gpulu_get_pivots_strided(lu, narrow, 16, 1, 3), "bytes = 16");
    REFUSED(gpulu_get_pivots_strided(lu, narrow, 4, INT64_MAX, 3), "overflow");
    REFUSED(gpulu_set_pivots(NULL, narrow), "lu");
    REFUSED(gpulu_set_pivots(lu, NULL), "pivots");
    REFUSED(gpulu_set_pivots(lu, ((int32_t[]){1, 0, 3})), "0");
    REFUSED(gpulu_set_pivots(lu, ((int32_t[]){1, 2, 4})), "4");
    REFUSED(gpulu_set_pivots_strided(lu, narrow, 0, 1, 3), "bytes = 0");
    REFUSED(gpulu_set_pivots_strided(lu, wide, 8, 1, 3), "4294967298");
    void *placed = memory_new(home(), sizeof wide);
    memory_copy(home(), placed, wide, sizeof wide);
    REFUSED(gpulu_set_pivots_strided(lu, placed, 8, 1, 3), "pivots");
    REFUSED(gpulu_logdet(NULL, &x, &y), "lu");
    REFUSED(gpulu_logdet(tall, &x, &y), "square");
    REFUSED(gpulu_norm1(NULL, &x), "a");
    REFUSED(gpulu_norm1(lu, NULL), "norm");
    REFUSED(gpulu_rcond(NULL, &x, &y), "lu");
    REFUSED(gpulu_rcond(lu, NULL, &y), "norm");
    REFUSED(gpulu_rcond(lu, &x, NULL), "rcond");
    REFUSED(gpulu_rcond(lu, &(double){-1}, &y), "norm");
    REFUSED(gpulu_rcond(tall, &x, &y), "square");
    EXPECT(x == 1 && y == 1 && narrow[0] == 1);
}

static void plain_arrays(void)
{
    gpulu_context *c = context();
    const array *matrix = array_of(random_matrix(3, 3), home(), 0);
    const array *sides = array_of(random_matrix(3, 2), home(), 0);
    void *a = matrix->data;
    void *b = sides->data;
    int32_t p[3] = {1, 2, 3};
    int32_t info = UNWRITTEN;
    gpulu_trans n = GPULU_NO_TRANS;
    REFUSED(xgetrf(c, -1, 3, a, 3, p, &info), "m = -1");
    REFUSED(xgetrf(c, 3, -1, a, 3, p, &info), "n = -1");
    REFUSED(xgetrf(c, too_long, 1, a, too_long, p, &info), "m = 2147483648");
    REFUSED(xgetrf(c, 3, 3, NULL, 3, p, &info), "a");
    REFUSED(xgetrf(c, 3, 3, a, 2, p, &info), "lda = 2");
    REFUSED(xgetrf(c, 0, 3, a, 0, p, &info), "lda = 0");
    REFUSED(xgetrf(c, 3, 3, a, INT64_MAX / 2, p, &info), "overflow");
    REFUSED(xgetrf(c, 3, 3, a, 3, NULL, &info), "ipiv");
    REFUSED(xgetrs(c, (gpulu_trans)'N', 3, 2, a, 3, p, b, 3), "trans = 78");
    REFUSED(xgetrs(c, n, -1, 2, a, 3, p, b, 3), "n = -1");
    REFUSED(xgetrs(c, n, 3, -2, a, 3, p, b, 3), "nrhs = -2");
    REFUSED(xgetrs(c, n, 3, 2, NULL, 3, p, b, 3), "a");
    REFUSED(xgetrs(c, n, 3, 2, a, 2, p, b, 3), "lda = 2");
    REFUSED(xgetrs(c, n, 3, 2, a, 3, NULL, b, 3), "ipiv");
    REFUSED(xgetrs(c, n, 3, 2, a, 3, p, NULL, 3), "b");
    REFUSED(xgetrs(c, n, 3, 2, a, 3, p, b, 2), "ldb = 2");
    REFUSED(xgetri(c, -1, a, 3, p, &info), "n = -1");
    REFUSED(xgetri(c, 3, NULL, 3, p, &info), "a");
    REFUSED(xgetri(c, 3, a, 2, p, &info), "lda = 2");
    REFUSED(xgetri(c, 3, a, 3, NULL, &info), "ipiv");
    REFUSED(xgesv(c, -1, 2, a, 3, p, b, 3, &info), "n = -1");
    REFUSED(xgesv(c, 3, too_long, a, 3, p, b, 3, &info), "nrhs = 2147483648");
    REFUSED(xgesv(c, 3, 2, NULL, 3, p, b, 3, &info), "a");
    REFUSED(xgesv(NULL, 3, 2, a, 2, p, b, 3, &info), "lda = 2 is less than n = 3");
    REFUSED(xgesv(c, 3, 2, a, 3, NULL, b, 3, &info), "ipiv");
    REFUSED(xgesv(c, 3, 2, a, 3, p, NULL, 3, &info), "b");
    REFUSED(xgesv(c, 3, 2, a, 3, p, b, 2, &info), "ldb = 2");
    EXPECT(array_unchanged(matrix) && array_unchanged(sides));
    EXPECT(info == UNWRITTEN && p[0] == 1 && p[1] == 2 && p[2] == 3);
}

/* [A b] in one array, and b in the rows below A, are apart although their ranges meet. */
static void neighbours_do_not_overlap(void)
{
    dense whole = random_matrix(8, 5);
    array *stored = array_of(whole, home(), 0);
    int32_t pivots[4];
    EXPECT_OK(
        xgesv(context(), 4, 1, stored->data, 8, pivots, array_address(stored, 0, 4, 0), 8, NULL));
    EXPECT_OK(xgetrs(context(), GPULU_NO_TRANS, 4, 2, stored->data, 8, pivots,
                     array_address(stored, 4, 1, 0), 8));
    EXPECT(all_finite(array_read(stored)));
}

const test argument_tests[] = {
    {"contexts", contexts, "d", ON_BACKENDS, REDUCED},
    {"creating", creating, "sz", ON_BACKENDS, REDUCED},
    {"wrapping", wrapping, "sz", ON_BACKENDS, REDUCED},
    {"moving", moving, "sz", ON_BACKENDS, REDUCED},
    {"solving", solving, "d", ON_BACKENDS, REDUCED},
    {"results", results, "d", ON_BACKENDS, REDUCED},
    {"plain-arrays", plain_arrays, "sdcz", ON_BACKENDS, REDUCED},
    {"neighbours", neighbours_do_not_overlap, "d", ON_BACKENDS, REDUCED},
    {0},
};
