/* The solves that refine: gpulu_solve_refined and gpulu_gesvx. */
#include <inttypes.h>

#include "api/views.h"

static gpulu_status check(call *c, const gpulu_matrix *a, const gpulu_matrix *b,
                          const gpulu_matrix *x)
{
    TRY(require_dense(a, "a"));
    TRY(require_one_shape(a, "a"));
    TRY(require_square(a, "a"));
    TRY(require_partner(a, "a", b, "b"));
    TRY(require_partner(a, "a", x, "x"));
    TRY(require_one_shape(b, "b"));
    TRY(require_one_shape(x, "x"));
    if (x->a.v.cols != b->a.v.cols)
        return FAIL(GPULU_INVALID_ARGUMENT, "x has %" PRId64 " columns, but b has %" PRId64,
                    x->a.v.cols, b->a.v.cols);
    TRY(require_handles_apart(a, "a", x, "x"));
    call_note(c, "b", b->a.space);
    call_note(c, "x", x->a.space);
    return require_handles_apart(b, "b", x, "x");
}

static request request_for(const operation *op, const gpulu_matrix *a, const gpulu_matrix *b,
                           const gpulu_matrix *x)
{
    return (request){.operation = op,
                     .operands = {[OPERAND_A] = a->a, [OPERAND_B] = b->a, [OPERAND_X] = x->a},
                     .a_is_counted = a->created,
                     .failure = {.known = true}};
}

/* A report is NULL, or has an entry for each member. */
static gpulu_status add_report(call *c, request *r, operand which, const char *name, datatype type,
                               void *values)
{
    const int64_t count = values ? r->operands[OPERAND_A].v.count : 0;
    return require_array(c, name, packed(type, values, 1, 1, count), &r->operands[which]);
}

/* The reports of systems with nothing to solve for. */
static gpulu_status report_empty(call *c, const request *r)
{
    const double zero = 0, one = 1;
    for (operand i = REFINED_ERROR; i <= REFINED_BOUND; i++)
        TRY(call_copy(c, r->operands[i],
                      repeated(r->operands[i].v, i == REFINED_RCOND ? &one : &zero)));
    return GPULU_OK;
}

static gpulu_status solve(call *c, request *r, bool has_work, gpulu_matrix *x)
{
    TRY(call_wait(c));
    if (!has_work)
        return report_empty(c, r);
    const gpulu_status status = execute(c, r);
    matrix_note_write(x, status);
    TRY(status);
    return failure_status(r->failure, "a", x->a.v.count, GPULU_PIVOTING_PARTIAL);
}

static gpulu_status solve_refined(call *c, const gpulu_matrix *a, const gpulu_matrix *b,
                                  gpulu_matrix *x, double *backward_error, int32_t *iterations)
{
    TRY(check(c, a, b, x));
    request r = request_for(&gesv_mixed_operation, a, b, x);
    r.pivoting = c->context->settings.pivoting;
    TRY(add_report(c, &r, REFINED_ERROR, "backward_error", TYPE_DOUBLE, backward_error));
    TRY(add_report(c, &r, REFINED_STEPS, "iterations", TYPE_INT32, iterations));
    return solve(c, &r, !is_empty(b->a.v), x);
}

gpulu_status gpulu_solve_refined(const gpulu_matrix *a, const gpulu_matrix *b, gpulu_matrix *x,
                                 double *backward_error, int32_t *iterations)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, a, "a"));
    return call_end(&c, solve_refined(&c, a, b, x, backward_error, iterations));
}

static gpulu_status inaccuracy_status(const request *r)
{
    static const char cause[] = "may have no correct digit: its rcond is below eps, or its error "
                                "bound is not below 1";
    if (r->inaccurate == 0)
        return GPULU_OK;
    if (r->operands[OPERAND_A].v.count == 1)
        return FAIL(GPULU_INACCURATE, "the solution %s", cause);
    return FAIL(GPULU_INACCURATE, "the solution for matrix %" PRId64 " of a %s", r->inaccurate - 1,
                cause);
}

static gpulu_status gesvx(call *c, const gpulu_matrix *a, const gpulu_matrix *b, gpulu_matrix *x,
                          double *rcond, double *forward_error, double *backward_error)
{
    TRY(check(c, a, b, x));
    request r = request_for(&gesvx_operation, a, b, x);
    r.pivoting = GPULU_PIVOTING_PARTIAL;
    TRY(add_report(c, &r, REFINED_RCOND, "rcond", TYPE_DOUBLE, rcond));
    TRY(add_report(c, &r, REFINED_BOUND, "forward_error", TYPE_DOUBLE, forward_error));
    TRY(add_report(c, &r, REFINED_ERROR, "backward_error", TYPE_DOUBLE, backward_error));
    TRY(solve(c, &r, !is_empty(a->a.v), x));
    return inaccuracy_status(&r);
}

gpulu_status gpulu_gesvx(const gpulu_matrix *a, const gpulu_matrix *b, gpulu_matrix *x,
                         double *rcond, double *forward_error, double *backward_error)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, a, "a"));
    return call_end(&c, gesvx(&c, a, b, x, rcond, forward_error, backward_error));
}
