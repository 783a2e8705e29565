/* Scaling, factoring, solving and inverting, on handles. */
#include "api/unequal.h"
#include "api/views.h"

static gpulu_status scale(call *c, gpulu_matrix *m, const void *alpha)
{
    if (is_empty(m->a.v))
        return GPULU_OK;
    request r = matrix_request(m, &scale_operation);
    TRY(require_array(c, "alpha", packed(m->a.v.type, (void *)alpha, 1, 1, 1),
                      &r.operands[SCALE_FACTOR]));
    /* alpha may be an element of a member that is scaled before the others are begun. */
    typed_scalar held;
    if (m->shapes) {
        TRY(call_copy(c, spare_element(m, &held), r.operands[SCALE_FACTOR]));
        r.operands[SCALE_FACTOR] = spare_element(m, &held);
    }
    const gpulu_status status = matrix_execute(c, &r, m, NULL);
    matrix_note_write(m, status);
    return status;
}

gpulu_status gpulu_scale(gpulu_matrix *matrix, const void *alpha)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, matrix, "matrix"));
    return call_end(&c, scale(&c, matrix, alpha));
}

/* Runs an operation that starts by factoring a. `result` is b, or a for an inverse, or NULL. */
static gpulu_status factor(call *c, const operation *op, gpulu_matrix *a, gpulu_matrix *result)
{
    const gpulu_matrix *b = op == &gesv_operation ? result : NULL;
    TRY(matrix_reserve_record(c, a, op, b));
    request r = matrix_request(a, op);
    r.pivoting = c->context->settings.pivoting;
    if (b)
        r.operands[OPERAND_B] = b->a;
    const gpulu_status status = is_empty(a->a.v) ? GPULU_OK : matrix_execute(c, &r, a, b);
    matrix_note_write(a, status);
    matrix_note_factors(c, a, &r, status);
    /* As after getrs and getri, a single matrix's failure leaves the result as it was. */
    if (result && (a->a.v.count != 1 || r.failure.info == 0))
        matrix_note_write(result, status);
    TRY(status);
    return failure_status(r.failure, "a", a->a.v.count, r.pivoting);
}

gpulu_status gpulu_getrf(gpulu_matrix *a)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, a, "a"));
    return call_end(&c, factor(&c, &getrf_operation, a, NULL));
}

static gpulu_status require_right_sides(call *c, const gpulu_matrix *a, const char *name,
                                        const gpulu_matrix *b)
{
    TRY(require_partner(a, name, b, "b"));
    call_note(c, "b", b->a.space);
    return require_handles_apart(a, name, b, "b");
}

static gpulu_status gesv(call *c, gpulu_matrix *a, gpulu_matrix *b)
{
    TRY(require_square(a, "a"));
    TRY(require_right_sides(c, a, "a", b));
    return is_empty(b->a.v) ? factor(c, &getrf_operation, a, NULL)
                            : factor(c, &gesv_operation, a, b);
}

gpulu_status gpulu_gesv(gpulu_matrix *a, gpulu_matrix *b)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, a, "a"));
    return call_end(&c, gesv(&c, a, b));
}

static gpulu_status inverse(call *c, gpulu_matrix *a)
{
    TRY(require_dense(a, "a"));
    TRY(require_square(a, "a"));
    return factor(c, &inverse_operation, a, a);
}

gpulu_status gpulu_inverse(gpulu_matrix *a)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, a, "a"));
    return call_end(&c, inverse(&c, a));
}

/* Runs a request on factors. `result` becomes plain unless nothing was written to it. */
static gpulu_status use_factors(call *c, request *r, const gpulu_matrix *lu, gpulu_matrix *result)
{
    const int64_t count = r->operands[OPERAND_A].v.count;
    const bool waits = !c->async || !on_device(r->operands[OPERAND_A].space) ||
                       !on_device(result->a.space) ||
                       !on_device(r->operands[OPERAND_PIVOTS].space) ||
                       !on_device(r->operands[OPERAND_INFO].space);
    /* Under a mask a batch's solve finds the failures itself, which is quicker. */
    if (waits && !r->failure.known && (count == 1 || !is_masked(r))) {
        TRY(call_wait(c));
        TRY(read_first_failure(c->context, r->operands[OPERAND_INFO], r->operands[OPERAND_ACTIVE],
                               &r->failure));
    }
    if (waits && count == 1)
        TRY(failure_status(r->failure, "lu", count, lu->pivoting));
    const gpulu_status status = matrix_execute(c, r, lu, result == lu ? NULL : result);
    matrix_note_write(result, status);
    TRY(status);
    return c->async ? GPULU_OK : failure_status(r->failure, "lu", count, lu->pivoting);
}

/* While capturing, forget the known failures: the graph may be replayed on other factors. */
static request request_on_factors(const call *c, const gpulu_matrix *lu, const operation *op)
{
    request r = matrix_request(lu, op);
    r.failure.known &= !c->capturing;
    return r;
}

static gpulu_status getrs(call *c, const gpulu_matrix *lu, gpulu_trans trans, gpulu_matrix *b)
{
    TRY(require_square(lu, "lu"));
    TRY(require_trans(trans));
    TRY(require_right_sides(c, lu, "lu", b));
    TRY(require_factored(lu, "lu"));
    if (is_empty(b->a.v))
        return GPULU_OK;
    request r = request_on_factors(c, lu, &getrs_operation);
    r.operands[OPERAND_B] = b->a;
    r.trans = trans;
    return use_factors(c, &r, lu, b);
}

gpulu_status gpulu_getrs(const gpulu_matrix *lu, gpulu_trans trans, gpulu_matrix *b)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, getrs(&c, lu, trans, b));
}

static gpulu_status getri(call *c, gpulu_matrix *lu)
{
    TRY(require_dense(lu, "lu"));
    TRY(require_square(lu, "lu"));
    TRY(require_factored(lu, "lu"));
    if (is_empty(lu->a.v)) {
        matrix_set_factored(lu, false);
        return GPULU_OK;
    }
    request r = request_on_factors(c, lu, &getri_operation);
    return use_factors(c, &r, lu, lu);
}

gpulu_status gpulu_getri(gpulu_matrix *lu)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, getri(&c, lu));
}

static gpulu_status getri_block(call *c, const gpulu_matrix *lu, int64_t i, int64_t j,
                                gpulu_matrix *result)
{
    TRY(require_one_shape(lu, "lu"));
    TRY(require_square(lu, "lu"));
    TRY(require_alike(lu, "lu", result, "block"));
    TRY(require_one_shape(result, "block"));
    TRY(require_block(lu, "lu", i, j, result->a.v.rows, result->a.v.cols));
    TRY(require_handles_apart(lu, "lu", result, "block"));
    TRY(require_factored(lu, "lu"));
    call_note(c, "block", result->a.space);
    if (is_empty(result->a.v)) {
        matrix_set_factored(result, false);
        return GPULU_OK;
    }
    request r = request_on_factors(c, lu, &getri_block_operation);
    r.operands[OPERAND_X] = result->a;
    r.top = i;
    r.left = j;
    return use_factors(c, &r, lu, result);
}

gpulu_status gpulu_getri_block(const gpulu_matrix *lu, int64_t i, int64_t j, gpulu_matrix *block)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, lu, "lu"));
    return call_end(&c, getri_block(&c, lu, i, j, block));
}
