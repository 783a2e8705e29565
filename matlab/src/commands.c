/* The gateway's commands. A singular or non-finite matrix is no error here: it is reported in info,
 * one entry for each page, as gpulu_get_info gives it. Without pivoting a zero pivot proves
 * nothing, so it is an error, and a positive info always means a singular page. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gateway.h"

/* Makes *array a report with one entry for each page of an operand, and returns its entries. */
static void *per_page_of(const struct operand *operand, mxArray **array, mxClassID class_id)
{
    *array = create_report(class_id, 1, operand->shape.count);
    return mxGetData(*array);
}

static void *per_page(mxArray **array, mxClassID class_id)
{
    return per_page_of(session_operand(SLOT_A), array, class_id);
}

static gpulu_matrix *matrix_in(enum slot slot)
{
    return session_operand(slot)->matrix;
}

static gpulu_status load_a(const mxArray *array, enum placement placement)
{
    return operand_load(session_operand(SLOT_A), session_context(), array, shape_of(array).type,
                        placement);
}

/* For a matrix that the command returns, so that the host holds no second copy of it. */
static enum placement returned(enum placement placement)
{
    return placement == ON_HOST ? IN_RESULT : placement;
}

static bool pivoting_is_off(void)
{
    int64_t pivoting = GPULU_PIVOTING_PARTIAL;
    check(gpulu_get_option(session_context(), GPULU_OPTION_PIVOTING, &pivoting));
    return pivoting == GPULU_PIVOTING_NONE;
}

static void refuse_zero_pivots(const int32_t *info, int64_t count)
{
    for (int64_t k = 0; k < count; k++) {
        if (info[k] <= 0)
            continue;
        char page[32] = "the matrix";
        char message[160];
        if (count > 1)
            (void)snprintf(page, sizeof page, "page %" PRId64, k + 1);
        (void)snprintf(message, sizeof message,
                       "pivot %" PRId32 " of %s is exactly zero, and pivoting is off: "
                       "try gpulu_option('pivoting', true)",
                       info[k], page);
        fail("gpulu:zeroPivot", message);
    }
}

/* Factors SLOT_A. */
static gpulu_status factor(mxArray **info, mxArray **norm, mxArray **growth)
{
    TRY(gpulu_norm1(matrix_in(SLOT_A), per_page(norm, mxDOUBLE_CLASS)));
    TRY(gpulu_getrf(matrix_in(SLOT_A)));
    TRY(gpulu_get_info(matrix_in(SLOT_A), per_page(info, mxINT32_CLASS)));
    const struct operand *factors = session_operand(SLOT_A);
    if (!pivoting_is_off())
        return measure_growth(factors, mxGetData(*norm), per_page(growth, mxDOUBLE_CLASS));
    refuse_zero_pivots(mxGetData(*info), factors->shape.count);
    return measure_unpivoted_growth(factors, mxGetData(*norm), per_page(growth, mxDOUBLE_CLASS));
}

/* Factors SLOT_A for a command that checks the factors only if pivoting is off. With pivoting, the
 * growth is given as 0. */
static gpulu_status factor_only(mxArray **growth)
{
    mxArray *info = NULL, *norm = NULL;
    if (pivoting_is_off())
        return factor(&info, &norm, growth);
    per_page(growth, mxDOUBLE_CLASS);
    return gpulu_getrf(matrix_in(SLOT_A));
}

/* Factors SLOT_A, and gives [info, rcond, growth]. */
static gpulu_status examine(mxArray **out)
{
    mxArray *norm = NULL;
    TRY(factor(&out[0], &norm, &out[2]));
    TRY(gpulu_rcond(matrix_in(SLOT_A), mxGetData(norm), per_page(&out[1], mxDOUBLE_CLASS)));
    return GPULU_OK;
}

/* [info, rcond, growth] = examine(A), which leaves the factors in SLOT_A */
static gpulu_status run_examine(const mxArray *const *in, mxArray **out, enum placement placement)
{
    TRY(load_a(in[0], placement));
    return examine(out);
}

static gpulu_status substitute(const struct operand *factors, gpulu_trans trans, const mxArray *b,
                               mxArray **x)
{
    TRY(operand_load(session_operand(SLOT_X), factors->context, b, factors->shape.type, IN_RESULT));
    TRY(gpulu_getrs(factors->matrix, trans, matrix_in(SLOT_X)));
    return operand_store(session_operand(SLOT_X), x);
}

static gpulu_status report_logdet(const struct operand *factors, mxArray **out)
{
    TRY(gpulu_logdet(factors->matrix, per_page_of(factors, &out[0], mxDOUBLE_CLASS),
                     per_page_of(factors, &out[1], mxDOUBLE_CLASS)));
    return GPULU_OK;
}

/* Gives [real, imag, exponent], as gpulu_det does. With `whole`, the two parts are multiplied by
 * that power of two, and so may overflow or underflow. */
static gpulu_status report_det(const struct operand *factors, bool whole, mxArray **out)
{
    /* Any double times two to this power is infinite or zero, and ldexp takes only an int. */
    const double beyond_range = 4096;
    double *real = per_page_of(factors, &out[0], mxDOUBLE_CLASS);
    double *imag = per_page_of(factors, &out[1], mxDOUBLE_CLASS);
    int64_t *exponent = per_page_of(factors, &out[2], mxINT64_CLASS);
    TRY(gpulu_det(factors->matrix, real, imag, exponent));
    for (int64_t k = 0; whole && k < factors->shape.count; k++) {
        const int power = (int)fmax(-beyond_range, fmin((double)exponent[k], beyond_range));
        real[k] = ldexp(real[k], power);
        imag[k] = ldexp(imag[k], power);
    }
    return GPULU_OK;
}

/* [X, info, norm_of_A, norm_of_X, growth] = inv(A) */
static gpulu_status run_inv(const mxArray *const *in, mxArray **out, enum placement placement)
{
    TRY(load_a(in[0], returned(placement)));
    TRY(factor(&out[1], &out[2], &out[4]));
    TRY(gpulu_getri(matrix_in(SLOT_A)));
    TRY(gpulu_norm1(matrix_in(SLOT_A), per_page(&out[3], mxDOUBLE_CLASS)));
    return operand_store(session_operand(SLOT_A), &out[0]);
}

/* [X, info, rcond, growth] = solve(A, B) */
static gpulu_status run_solve(const mxArray *const *in, mxArray **out, enum placement placement)
{
    TRY(run_examine(in, &out[1], placement));
    return substitute(session_operand(SLOT_A), GPULU_NO_TRANS, in[1], &out[0]);
}

/* Fills the three slots for a solve that only reads A and B. */
static gpulu_status borrow_system(const mxArray *const *in)
{
    gpulu_context *context = session_context();
    const gpulu_type type = shape_of(in[0]).type;
    struct operand *b = session_operand(SLOT_B);
    TRY(operand_borrow(session_operand(SLOT_A), context, in[0], type));
    TRY(operand_borrow(b, context, in[1], type));
    return operand_create(session_operand(SLOT_X), context, b->shape, IN_RESULT);
}

/* [X, backward_error, iterations] = refine(A, B). A failed page of X is NaN. */
static gpulu_status run_refine(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)placement;
    TRY(borrow_system(in));
    TRY(operand_fill_nan(session_operand(SLOT_X)));
    TRY(gpulu_solve_refined(matrix_in(SLOT_A), matrix_in(SLOT_B), matrix_in(SLOT_X),
                            per_page(&out[1], mxDOUBLE_CLASS), per_page(&out[2], mxINT32_CLASS)));
    return operand_store(session_operand(SLOT_X), &out[0]);
}

/* [X, rcond, forward_error, backward_error] = gesvx(A, B) */
static gpulu_status run_gesvx(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)placement;
    TRY(borrow_system(in));
    TRY(gpulu_gesvx(matrix_in(SLOT_A), matrix_in(SLOT_B), matrix_in(SLOT_X),
                    per_page(&out[1], mxDOUBLE_CLASS), per_page(&out[2], mxDOUBLE_CLASS),
                    per_page(&out[3], mxDOUBLE_CLASS)));
    return operand_store(session_operand(SLOT_X), &out[0]);
}

/* Turns a sequence of row swaps into the order in which they leave the rows. */
static void order_rows(const int32_t *pivots, int64_t swaps, double *order, int64_t rows)
{
    for (int64_t i = 0; i < rows; i++)
        order[i] = (double)(i + 1);
    for (int64_t i = 0; i < swaps; i++) {
        const double row = order[i];
        order[i] = order[pivots[i] - 1];
        order[pivots[i] - 1] = row;
    }
}

/* [factors, p, growth] = lu(A) */
static gpulu_status run_lu(const mxArray *const *in, mxArray **out, enum placement placement)
{
    const struct shape shape = shape_of(in[0]);
    const int64_t swaps = shape.rows < shape.cols ? shape.rows : shape.cols;
    int32_t *pivots = mxGetData(create_report(mxINT32_CLASS, swaps, shape.count));
    out[1] = create_report(mxDOUBLE_CLASS, shape.rows, shape.count);
    double *order = mxGetData(out[1]);

    TRY(load_a(in[0], returned(placement)));
    TRY(factor_only(&out[2]));
    TRY(gpulu_get_pivots(matrix_in(SLOT_A), pivots));
    for (int64_t k = 0; k < shape.count; k++)
        order_rows(pivots + k * swaps, swaps, order + k * shape.rows, shape.rows);
    return operand_store(session_operand(SLOT_A), &out[0]);
}

/* [log_abs, phase, growth] = logdet(A) */
static gpulu_status run_logdet(const mxArray *const *in, mxArray **out, enum placement placement)
{
    TRY(load_a(in[0], placement));
    TRY(factor_only(&out[2]));
    return report_logdet(session_operand(SLOT_A), out);
}

/* [real, imag, exponent, growth] = det(A, whole) */
static gpulu_status run_det(const mxArray *const *in, mxArray **out, enum placement placement)
{
    TRY(load_a(in[0], placement));
    TRY(factor_only(&out[3]));
    return report_det(session_operand(SLOT_A), mxGetScalar(in[1]) != 0, out);
}

/* [key, info, rcond, growth, norm_inf] = keep(A) */
static gpulu_status run_keep(const mxArray *const *in, mxArray **out, enum placement placement)
{
    out[0] = mxCreateDoubleScalar(0);
    TRY(load_a(in[0], placement));
    TRY(gpulu_norm_inf(matrix_in(SLOT_A), per_page(&out[4], mxDOUBLE_CLASS)));
    TRY(examine(&out[1]));
    *(double *)mxGetData(out[0]) = session_keep(session_operand(SLOT_A));
    return GPULU_OK;
}

/* X = kept_solve(key, B, transposed) */
static gpulu_status run_kept_solve(const mxArray *const *in, mxArray **out,
                                   enum placement placement)
{
    (void)placement;
    const gpulu_trans trans = mxGetScalar(in[2]) != 0 ? GPULU_TRANS : GPULU_NO_TRANS;
    return substitute(session_find(mxGetScalar(in[0])), trans, in[1], &out[0]);
}

/* X = kept_inv(key). A failed page of X is unspecified. */
static gpulu_status run_kept_inv(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)placement;
    const struct operand *factors = session_find(mxGetScalar(in[0]));
    TRY(operand_create(session_operand(SLOT_X), factors->context, factors->shape, IN_RESULT));
    TRY(gpulu_getri_block(factors->matrix, 0, 0, matrix_in(SLOT_X)));
    return operand_store(session_operand(SLOT_X), &out[0]);
}

/* [log_abs, phase] = kept_logdet(key) */
static gpulu_status run_kept_logdet(const mxArray *const *in, mxArray **out,
                                    enum placement placement)
{
    (void)placement;
    return report_logdet(session_find(mxGetScalar(in[0])), out);
}

/* [real, imag, exponent] = kept_det(key, whole) */
static gpulu_status run_kept_det(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)placement;
    return report_det(session_find(mxGetScalar(in[0])), mxGetScalar(in[1]) != 0, out);
}

/* rcond = kept_rcond_inf(key, norm_inf). The estimate costs several solves, so it is made once. */
static gpulu_status run_kept_rcond_inf(const mxArray *const *in, mxArray **out,
                                       enum placement placement)
{
    (void)placement;
    struct operand *factors = session_find(mxGetScalar(in[0]));
    double *rcond = per_page_of(factors, &out[0], mxDOUBLE_CLASS);
    const size_t bytes = (size_t)factors->shape.count * sizeof *rcond;
    if (factors->rcond_inf) {
        memcpy(rcond, factors->rcond_inf, bytes);
    } else if (bytes > 0) {
        TRY(gpulu_rcond_inf(factors->matrix, mxGetData(in[1]), rcond));
        factors->rcond_inf = malloc(bytes);
        if (factors->rcond_inf)
            memcpy(factors->rcond_inf, rcond, bytes);
    }
    return GPULU_OK;
}

/* forget(key) */
static gpulu_status run_forget(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)out, (void)placement;
    session_forget(mxGetScalar(in[0]));
    return GPULU_OK;
}

/* value = get(option), with the option's number in gpulu.h */
static gpulu_status run_get(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)placement;
    int64_t value = 0;
    TRY(gpulu_get_option(session_context(), (gpulu_option)(int)mxGetScalar(in[0]), &value));
    out[0] = mxCreateDoubleScalar((double)value);
    return GPULU_OK;
}

/* set(option, value) */
static gpulu_status run_set(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)out, (void)placement;
    return gpulu_set_option(session_context(), (gpulu_option)(int)mxGetScalar(in[0]),
                            (int64_t)mxGetScalar(in[1]));
}

/* ordinal = device() */
static gpulu_status run_device(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)in, (void)placement;
    out[0] = mxCreateDoubleScalar(session_device());
    return GPULU_OK;
}

/* choose_device(ordinal) */
static gpulu_status run_choose_device(const mxArray *const *in, mxArray **out,
                                      enum placement placement)
{
    (void)out, (void)placement;
    session_choose_device((int)mxGetScalar(in[0]));
    return GPULU_OK;
}

/* text = path() */
static gpulu_status run_path(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)in, (void)placement;
    out[0] = mxCreateString(gpulu_last_path(session_context()));
    return GPULU_OK;
}

/* text = reason() */
static gpulu_status run_reason(const mxArray *const *in, mxArray **out, enum placement placement)
{
    (void)in, (void)placement;
    out[0] = mxCreateString(gpulu_fallback_reason(session_context()));
    return GPULU_OK;
}

const struct command *find_command(const char *name)
{
    static const struct command commands[] = {
        {"inv", 1, 5, ON_HOST, ON_BACKEND, run_inv},
        {"solve", 2, 4, ON_HOST, ON_BACKEND, run_solve},
        {"refine", 2, 3, ON_HOST, ON_HOST, run_refine},
        {"gesvx", 2, 4, ON_HOST, ON_HOST, run_gesvx},
        {"examine", 1, 3, ON_HOST, ON_BACKEND, run_examine},
        {"lu", 1, 3, ON_HOST, ON_BACKEND, run_lu},
        {"logdet", 1, 3, ON_HOST, ON_BACKEND, run_logdet},
        {"det", 2, 4, ON_HOST, ON_BACKEND, run_det},
        {"keep", 1, 5, ON_BACKEND, ON_BACKEND, run_keep},
        {"kept_solve", 3, 1, ON_HOST, ON_HOST, run_kept_solve},
        {"kept_inv", 1, 1, ON_HOST, ON_HOST, run_kept_inv},
        {"kept_logdet", 1, 2, ON_HOST, ON_HOST, run_kept_logdet},
        {"kept_det", 2, 3, ON_HOST, ON_HOST, run_kept_det},
        {"kept_rcond_inf", 2, 1, ON_HOST, ON_HOST, run_kept_rcond_inf},
        {"forget", 1, 0, ON_HOST, ON_HOST, run_forget},
        {"get", 1, 1, ON_HOST, ON_HOST, run_get},
        {"set", 2, 0, ON_HOST, ON_HOST, run_set},
        {"device", 0, 1, ON_HOST, ON_HOST, run_device},
        {"choose_device", 1, 0, ON_HOST, ON_HOST, run_choose_device},
        {"path", 0, 1, ON_HOST, ON_HOST, run_path},
        {"reason", 0, 1, ON_HOST, ON_HOST, run_reason},
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    }
    return NULL;
}
