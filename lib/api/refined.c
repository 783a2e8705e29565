/* gpulu_solve_refined. */
#include <inttypes.h>

#include "api/views.h"

static gpulu_status check(const gpulu_matrix *a, const gpulu_matrix *b, const gpulu_matrix *x)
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
    return require_handles_apart(b, "b", x, "x");
}

static gpulu_status solve_refined(call *c, const gpulu_matrix *a, const gpulu_matrix *b,
                                  gpulu_matrix *x, double *backward_error, int32_t *iterations)
{
    const double zero = 0;
    const int64_t count = a->a.v.count;
    TRY(check(a, b, x));
    request r = {.operation = &gesv_mixed_operation,
                 .operands = {[OPERAND_A] = a->a, [OPERAND_B] = b->a, [OPERAND_X] = x->a},
                 .pivoting = c->context->settings.pivoting,
                 .a_is_counted = a->created,
                 .failure = {.known = true}};
    array *errors = &r.operands[REFINED_ERROR];
    array *steps = &r.operands[REFINED_STEPS];
    call_note(c, "b", b->a.space);
    call_note(c, "x", x->a.space);
    TRY(require_array(c, "backward_error", doubles(backward_error, 1, backward_error ? count : 0),
                      errors));
    TRY(require_array(c, "iterations", integers(iterations, 1, iterations ? count : 0), steps));
    TRY(call_wait(c));
    if (is_empty(b->a.v)) {
        TRY(call_copy(c, *errors, repeated(errors->v, &zero)));
        return call_copy(c, *steps, repeated(steps->v, &zero));
    }
    const gpulu_status status = execute(c, &r);
    matrix_note_write(x, status);
    TRY(status);
    return failure_status(r.failure, "a", count, GPULU_PIVOTING_PARTIAL);
}

gpulu_status gpulu_solve_refined(const gpulu_matrix *a, const gpulu_matrix *b, gpulu_matrix *x,
                                 double *backward_error, int32_t *iterations)
{
    call c;
    TRY(matrix_call_begin(&c, __func__, a, "a"));
    return call_end(&c, solve_refined(&c, a, b, x, backward_error, iterations));
}
