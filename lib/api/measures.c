/* Determinants, the norms and rcond. */
#include "api/measures.h"

#include <inttypes.h>

#include "api/pivots.h"

/* A double for each member. It may be NULL if it is optional, or the matrices are empty. */
static gpulu_status describe(call *c, const gpulu_matrix *m, const char *name, const double *data,
                             bool optional, array *found)
{
    const bool absent = !data && (optional || is_empty(m->a.v));
    return require_array(c, name, doubles(data, 1, absent ? 0 : m->a.v.count), found);
}

static gpulu_status set_all(call *c, array target, double value)
{
    return call_copy(c, target, repeated(target.v, &value));
}

/* A singular member has a determinant and a condition number; the other failures are errors. */
static gpulu_status finiteness(call *c, request *r)
{
    if (c->async)
        return GPULU_OK;
    if (!r->failure.known)
        TRY(read_first_failure(c->context, r->operands[OPERAND_INFO], r->operands[OPERAND_ACTIVE],
                               &r->failure));
    return r->failure.info < 0 ? failure_status(r->failure, "lu", r->operands[OPERAND_A].v.count,
                                                GPULU_PIVOTING_PARTIAL)
                               : GPULU_OK;
}

/* Without pivoting, a zero pivot says nothing about the condition number. */
static gpulu_status void_failed_members(call *c, const gpulu_matrix *lu, array values)
{
    const bool all_sound = lu->failure.known && lu->failure.info == 0 && !c->capturing;
    if (lu->pivoting == GPULU_PIVOTING_PARTIAL || all_sound || is_empty(values.v))
        return GPULU_OK;
    request r = {.operation = &void_failed_operation,
                 .operands = {[OPERAND_A] = values, [OPERAND_INFO] = matrix_info(lu)}};
    return execute(c, &r);
}

static array diagonal_of(array lu)
{
    lu.v.step += lu.v.ld;
    lu.v.cols = 1;
    return simplified(lu);
}

array diagonal_or_whole(array lu)
{
    return is_column_major(lu) ? lu : diagonal_of(lu);
}

gpulu_status multiply_pivots(call *c, const gpulu_matrix *lu, request *r)
{
    r->operands[OPERAND_A] =
        lu->band.exists ? diagonal_of(in_space(band_as_dense(lu->a.v, lu->band), lu->a.space))
                        : diagonal_or_whole(lu->a);
    r->pivoting = lu->pivoting;
    TRY(matrix_execute(c, r, lu, NULL));
    return finiteness(c, r);
}

static gpulu_status det(call *c, const gpulu_matrix *lu, double *real, double *imag,
                        int64_t *exponent)
{
    request r = matrix_request(lu, &det_operation);
    array *exponents = &r.operands[DET_EXPONENT];
    const int64_t count = !exponent && is_empty(lu->a.v) ? 0 : lu->a.v.count;
    TRY(require_square(lu, "lu"));
    TRY(describe(c, lu, "real", real, false, &r.operands[DET_FIRST]));
    TRY(describe(c, lu, "imag", imag, true, &r.operands[DET_SECOND]));
    TRY(require_array(c, "exponent", packed(TYPE_INT64, exponent, 1, 1, count), exponents));
    TRY(require_factored(lu, "lu"));
    if (!is_empty(lu->a.v))
        return multiply_pivots(c, lu, &r);
    /* An empty matrix has the determinant 1, which is 0.5 * 2^1. */
    const int64_t one = 1;
    TRY(set_all(c, r.operands[DET_FIRST], 0.5));
    TRY(set_all(c, r.operands[DET_SECOND], 0));
    return call_copy(c, *exponents, repeated(exponents->v, &one));
}

gpulu_status gpulu_det(const gpulu_matrix *lu, double *real, double *imag, int64_t *exponent)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, det(&c, lu, real, imag, exponent));
}

static gpulu_status logdet(call *c, const gpulu_matrix *lu, double *log_abs, double *phase)
{
    request r = matrix_request(lu, &det_operation);
    TRY(require_square(lu, "lu"));
    TRY(describe(c, lu, "log_abs", log_abs, false, &r.operands[DET_FIRST]));
    TRY(describe(c, lu, "phase", phase, true, &r.operands[DET_SECOND]));
    TRY(require_factored(lu, "lu"));
    if (!is_empty(lu->a.v))
        return multiply_pivots(c, lu, &r);
    TRY(set_all(c, r.operands[DET_FIRST], 0));
    return set_all(c, r.operands[DET_SECOND], 0);
}

gpulu_status gpulu_logdet(const gpulu_matrix *lu, double *log_abs, double *phase)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, logdet(&c, lu, log_abs, phase));
}

typedef enum norm_kind { ONE_NORM, INFINITY_NORM } norm_kind;

/* The infinity norm of a matrix is the 1-norm of its transpose. */
static request request_in_norm(const gpulu_matrix *m, const operation *op, norm_kind kind)
{
    request r = matrix_request(m, op);
    if (kind == INFINITY_NORM)
        r.trans = r.trans == GPULU_NO_TRANS ? GPULU_TRANS : GPULU_NO_TRANS;
    return r;
}

static gpulu_status take_norm(call *c, const gpulu_matrix *a, norm_kind kind, double *norm)
{
    request r = request_in_norm(a, &lange_operation, kind);
    TRY(describe(c, a, "norm", norm, false, &r.operands[LANGE_NORM]));
    return is_empty(a->a.v) ? set_all(c, r.operands[LANGE_NORM], 0)
                            : matrix_execute(c, &r, a, NULL);
}

gpulu_status gpulu_norm1(const gpulu_matrix *a, double *norm)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, a, "a"));
    return call_end(&c, take_norm(&c, a, ONE_NORM, norm));
}

gpulu_status gpulu_norm_inf(const gpulu_matrix *a, double *norm)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, a, "a"));
    return call_end(&c, take_norm(&c, a, INFINITY_NORM, norm));
}

/* A batch's norms on the device come to the host only if one has its sign bit set. */
static gpulu_status require_no_negative(call *c, array norms)
{
    const int64_t count = norms.v.count;
    bool suspect = true;
    void *memory = NULL;
    if (on_device(norms.space) && count > 1)
        TRY(screen_on_device(c, halves(norms, 1), 0, INT32_MAX, &suspect));
    if (!suspect)
        return GPULU_OK;
    TRY(context_host_memory(c->context, FOR_ARGUMENTS, view_bytes(norms.v), &memory));
    const double *copy = memory;
    TRY(call_copy(c, in_space(doubles(copy, 1, count), SPACE_HOST), norms));
    for (int64_t k = 0; k < count; k++)
        if (copy[k] < 0)
            return FAIL(GPULU_INVALID_ARGUMENT, "norm[%" PRId64 "] = %g is negative", k, copy[k]);
    return GPULU_OK;
}

static gpulu_status estimate(call *c, const gpulu_matrix *lu, norm_kind kind, array norms,
                             array target)
{
    request r = request_in_norm(lu, &gecon_operation, kind);
    r.operands[GECON_NORM] = norms;
    r.operands[GECON_RCOND] = target;
    TRY(require_no_negative(c, norms));
    TRY(matrix_execute(c, &r, lu, NULL));
    TRY(void_failed_members(c, lu, target));
    return finiteness(c, &r);
}

static gpulu_status condition(call *c, const gpulu_matrix *lu, norm_kind kind, const double *norm,
                              double *rcond)
{
    array norms;
    array target;
    TRY(require_square(lu, "lu"));
    TRY(describe(c, lu, "norm", norm, false, &norms));
    TRY(describe(c, lu, "rcond", rcond, false, &target));
    TRY(require_factored(lu, "lu"));
    return is_empty(lu->a.v) ? set_all(c, target, 1) : estimate(c, lu, kind, norms, target);
}

gpulu_status gpulu_rcond(const gpulu_matrix *lu, const double *norm, double *rcond)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, condition(&c, lu, ONE_NORM, norm, rcond));
}

gpulu_status gpulu_rcond_inf(const gpulu_matrix *lu, const double *norm, double *rcond)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, condition(&c, lu, INFINITY_NORM, norm, rcond));
}
