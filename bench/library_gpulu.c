/* gpulu, through its public calls. */
#include <stdio.h>
#include <string.h>

#include "device.h"
#include "members.h"
#include "testing.h"
#include "trial.h"

static bool succeeded(trial *t, gpulu_status status)
{
    /* Among a million tiny matrices in single precision, rounding can leave a zero pivot. */
    if (status == GPULU_SINGULAR && t->problem.sampled && is_single_type(t->problem.type))
        return true;
    /* A file may be singular, and its factors are checked all the same. */
    if (status == GPULU_SINGULAR && t->problem.file != NULL)
        return true;
    if (status != GPULU_OK)
        (void)snprintf(t->failure, sizeof t->failure, "%s: %s", gpulu_status_string(status),
                       gpulu_last_error());
    return status == GPULU_OK;
}

static bool wrap(trial *t, array a, gpulu_matrix **matrix)
{
    return succeeded(t, gpulu_matrix_wrap(t->context, a.type, a.rows, a.cols, a.count, a.data, a.ld,
                                          a.ld * a.cols, matrix));
}

static bool wrap_unequal(trial *t)
{
    const member_lists members = members_list(t->a, t->pivots, true);
    return succeeded(t, gpulu_matrix_wrap_variable(t->context, t->a.type, members.orders,
                                                   members.orders, t->a.count, members.data,
                                                   members.orders, &t->matrix));
}

/* Factors every member first, so that those which are skipped have pivots and info to keep. */
static bool set_mask(trial *t)
{
    if (!succeeded(t, gpulu_getrf(t->matrix)))
        return false;
    trial_restore(t);
    return succeeded(t, gpulu_set_active(t->matrix, members_mask(t->a.count)));
}

/* The corner starts as NaN, so that it fails the check if it is left unwritten. */
static bool wrap_corner(trial *t)
{
    const int64_t order = t->b.cols;
    t->corner = (array){t->b.type, NULL, order, order, order, 1};
    t->corner.data = device_buffer(BUFFER_WORKSPACE, array_bytes(t->corner));
    device_require(cudaMemset(t->corner.data, 0xff, array_bytes(t->corner)), "clearing a corner");
    device_wait();
    return wrap(t, t->corner, &t->block);
}

/* A corner alone has no residual, so it replaces the first rows of getrs's solution. */
static void complete_corner(trial *t)
{
    if (!succeeded(t, gpulu_getrs(t->matrix, GPULU_NO_TRANS, t->solution)))
        return;
    const size_t columns = (size_t)t->b.cols;
    const size_t width = array_bytes(t->corner) / columns;
    device_require(cudaMemcpy2DAsync(t->b.data, array_bytes(t->b) / columns, t->corner.data, width,
                                     width, columns, cudaMemcpyDeviceToDevice, NULL),
                   "copying a corner");
}

/* The batched calls share these handles' pivots, and so can use their factors. */
static bool wrap_lists(trial *t)
{
    const array a = t->a;
    const array b = t->b;
    __typeof__(gpulu_matrix_wrap_list) *wrap_list =
        t->who->lists == COPIED_LISTS ? gpulu_matrix_wrap_pointers : gpulu_matrix_wrap_list;
    return succeeded(t, wrap_list(t->context, a.type, a.rows, a.cols, a.count, t->a_list, a.ld,
                                  &t->matrix)) &&
           succeeded(t, gpulu_matrix_wrap_pivots(t->matrix, t->pivots, t->info)) &&
           succeeded(t, wrap_list(t->context, b.type, b.rows, b.cols, b.count, t->b_list, b.ld,
                                  &t->solution));
}

static bool prepare_lists(trial *t)
{
    const operation op = t->problem.operation;
    return wrap_lists(t) &&
           ((op != SOLVE && op != INVERT_FACTORS) || succeeded(t, gpulu_getrf(t->matrix)));
}

static bool uses_handles(const trial *t)
{
    const problem *p = &t->problem;
    if (p->on_host)
        return p->operation == INVERT;
    return p->operation != FACTOR || p->count > 1 || p->listed || p->unequal || t->who->masked;
}

static bool prepare(trial *t)
{
    if (!uses_handles(t))
        return true;
    if (t->problem.listed)
        return prepare_lists(t);
    const operation op = t->problem.operation;
    array a = t->a;
    if (t->problem.on_host)
        a.data = t->host_a;
    if (!(t->problem.unequal ? wrap_unequal(t) : wrap(t, a, &t->matrix)))
        return false;
    if (t->who->masked && !set_mask(t))
        return false;
    if (t->problem.nrhs > 0 && !wrap(t, t->b, &t->solution))
        return false;
    if ((t->who->refined || t->who->expert) && !wrap(t, t->original_b, &t->right_side))
        return false;
    if (t->who->by_block && op == SOLVE && !wrap_corner(t))
        return false;
    return (op != SOLVE && op != INVERT_FACTORS) || succeeded(t, gpulu_getrf(t->matrix));
}

/* Calls the form of a routine that suits the trial's type. Give it arrays as void pointers. */
#define BY_TYPE(t, routine, ...)                                                                   \
    ((t)->a.type == GPULU_FLOAT           ? gpulu_s##routine((t)->context, __VA_ARGS__)            \
     : (t)->a.type == GPULU_DOUBLE        ? gpulu_d##routine((t)->context, __VA_ARGS__)            \
     : (t)->a.type == GPULU_COMPLEX_FLOAT ? gpulu_c##routine((t)->context, __VA_ARGS__)            \
                                          : gpulu_z##routine((t)->context, __VA_ARGS__))

static gpulu_status typed_getrf(const trial *t, void *a, int32_t *pivots, int32_t *info)
{
    return BY_TYPE(t, getrf, t->a.rows, t->a.cols, a, t->a.ld, pivots, info);
}

static gpulu_status typed_gesv(const trial *t, void *a, int32_t *pivots, void *b, int32_t *info)
{
    return BY_TYPE(t, gesv, t->a.rows, t->b.cols, a, t->a.ld, pivots, b, t->b.ld, info);
}

static gpulu_status call_batched(const trial *t)
{
    const array a = t->a;
    const array b = t->b;
    void *as = (void *)t->a_list;
    void *bs = (void *)t->b_list;
    switch (t->problem.operation) {
    case FACTOR:
        return BY_TYPE(t, getrf_batched, a.rows, a.cols, as, a.ld, t->pivots, t->info, a.count);
    case SOLVE:
        return BY_TYPE(t, getrs_batched, GPULU_NO_TRANS, a.rows, b.cols, as, a.ld, t->pivots, bs,
                       b.ld, a.count);
    case INVERT_FACTORS:
        return BY_TYPE(t, getri_batched, a.rows, as, a.ld, t->pivots, as, a.ld, t->info, a.count);
    default:
        return BY_TYPE(t, gesv_batched, a.rows, b.cols, as, a.ld, t->pivots, bs, b.ld, t->info,
                       a.count);
    }
}

static gpulu_status solve_with_reports(const trial *t)
{
    const int64_t count = t->a.count;
    double *reports = device_buffer(BUFFER_WORKSPACE, 3 * (size_t)count * sizeof *reports);
    return gpulu_gesvx(t->matrix, t->right_side, t->solution, reports, reports + count,
                       reports + 2 * count);
}

static gpulu_status call(trial *t)
{
    const operation op = t->problem.operation;
    int32_t info = 0;
    if (t->problem.on_host && !uses_handles(t))
        return op == FACTOR ? typed_getrf(t, t->host_a, t->host_pivots, &info)
                            : typed_gesv(t, t->host_a, t->host_pivots, t->host_b, &info);
    if (!uses_handles(t))
        return typed_getrf(t, t->a.data, t->pivots, t->info);
    if (t->who->lists == BATCHED_CALLS)
        return call_batched(t);
    if (t->who->refined)
        return gpulu_solve_refined(t->matrix, t->right_side, t->solution, NULL,
                                   t->a.count == 1 ? &t->iterations : t->info);
    if (t->who->expert)
        return solve_with_reports(t);
    if (t->who->by_block)
        return gpulu_getri_block(t->matrix, 0, 0, op == SOLVE ? t->block : t->solution);
    switch (op) {
    case FACTOR:
        return gpulu_getrf(t->matrix);
    case INVERT:
        return gpulu_inverse(t->matrix);
    case INVERT_FACTORS:
        return gpulu_getri(t->matrix);
    case SOLVE:
        return gpulu_getrs(t->matrix, t->problem.transposed ? GPULU_TRANS : GPULU_NO_TRANS,
                           t->solution);
    default:
        return gpulu_gesv(t->matrix, t->solution);
    }
}

static bool execute(trial *t)
{
    if (t->who->lists >= NEW_HANDLES) {
        gpulu_matrix_destroy(t->matrix);
        gpulu_matrix_destroy(t->solution);
        t->solution = NULL;
        if (!wrap_lists(t))
            return false;
    }
    const gpulu_status status = call(t);
    const char *kernels = context_kernels(t->context);
    memcpy(t->kernels, kernels, strlen(kernels) + 1);
    return succeeded(t, status) && (!t->who->async || succeeded(t, gpulu_synchronize(t->context)));
}

static void finish(trial *t)
{
    if (t->matrix != NULL && t->problem.operation == FACTOR && !t->problem.listed &&
        t->failure[0] == '\0')
        succeeded(t, gpulu_get_pivots(t->matrix, t->pivots));
    if (t->block != NULL && t->failure[0] == '\0')
        complete_corner(t);
    gpulu_matrix_destroy(t->block);
    gpulu_matrix_destroy(t->matrix);
    gpulu_matrix_destroy(t->right_side);
    gpulu_matrix_destroy(t->solution);
}

const library gpulu_library = {prepare, execute, finish, false, NULL};
