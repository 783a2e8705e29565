#include "python/operators.h"

#include "api/measures.h"
#include "runtime/stream_contexts.h"

static const char *const routine_names[] = {[OPERATOR_GESV] = "gpulu.solve",
                                            [OPERATOR_INVERSE] = "gpulu.inv",
                                            [OPERATOR_DET] = "gpulu.det",
                                            [OPERATOR_GETRS] = "gpulu.getrs",
                                            [OPERATOR_GETRI] = "gpulu.getri"};

/* ---- The arrays ---- */

static view shape_of(const operator_call *given, operator_array which)
{
    const datatype type = (datatype)given->type;
    const int64_t n = given->n, count = given->count;
    const bool solves = given->routine == OPERATOR_GESV || given->routine == OPERATOR_GETRS;
    switch (which) {
    case ARRAY_B:
    case ARRAY_X:
        return packed(type, NULL, n, solves ? given->nrhs : n, count);
    case ARRAY_PIVOTS:
        return integers(NULL, n, count);
    case ARRAY_INFO:
        return integers(NULL, 1, count);
    case ARRAY_VALUE:
        return packed(type, NULL, 1, 1, count);
    case ARRAY_LOG_ABS:
        return packed(real_type(type), NULL, 1, 1, count);
    default:
        return packed(type, NULL, n, n, count);
    }
}

/* An array that the call lacks is left empty. */
static gpulu_status describe(call *c, const operator_call *given, array *arrays)
{
    static const char *const names[] = {"a", "b", "lu", "piv", "x", "info", "value", "log_abs"};
    call_shape(c, shape_of(given, ARRAY_A));
    for (operator_array i = ARRAY_A; i < ARRAY_COUNT; i++) {
        view v = shape_of(given, i);
        v.data = (char *)(intptr_t)given->arrays[i];
        v.count = v.data ? v.count : 0;
        if (given->row_major >> i & 1) {
            v.step = v.cols;
            v.ld = 1;
        }
        TRY(require_array(c, names[i], v, &arrays[i]));
        arrays[i] = simplified(arrays[i]);
    }
    return GPULU_OK;
}

static gpulu_status copy_unless_same(call *c, array target, array source)
{
    return target.v.data == source.v.data ? GPULU_OK : call_copy(c, target, source);
}

static gpulu_status fill(call *c, array target, filling with)
{
    if (is_empty(target.v))
        return GPULU_OK;
    executor *s = on_device(target.space) ? &c->context->gpu : &c->context->cpu;
    const queue q = main_queue(&s->engine);
    q.blas->fill(&q, target.v, with);
    return call_finish(c, s);
}

/* A matrix of order 0 has the determinant 1. */
static gpulu_status store_empty_determinants(call *c, array value, array log_abs)
{
    TRY(fill(c, value, FILL_IDENTITY));
    return fill(c, log_abs, FILL_ZERO);
}

/* JAX runs the branch of a `cond` that is not taken on arrays of zeros, and pivots count from 1.
 * The GPU's kernels force a pivot into range themselves; the CPU's loops get a copy that is. */
static gpulu_status force_into_range(call *c, array *swaps)
{
    const queue q = main_queue(&c->context->cpu.engine);
    const view given = swaps->v;
    void *copy = NULL;
    if (on_device(swaps->space))
        return GPULU_OK;
    TRY(context_host_memory(c->context, FOR_ARGUMENTS, view_bytes(given), &copy));
    q.lu->clamp(&q, copy, (const int32_t *)given.data, given.rows * given.count, 1,
                (int32_t)given.rows, false);
    *swaps = in_space(integers(copy, given.rows, given.count), SPACE_HOST);
    return call_finish(c, &c->context->cpu);
}

/* ---- The routines ---- */

static gpulu_status solve(call *c, const array *arrays, request *r)
{
    r->operation = is_empty(arrays[ARRAY_X].v) ? &getrf_operation : &gesv_operation;
    r->operands[OPERAND_B] = arrays[ARRAY_X];
    TRY(require_apart(r->operands[OPERAND_A], "a", arrays[ARRAY_X], "b"));
    TRY(copy_unless_same(c, arrays[ARRAY_X], arrays[ARRAY_B]));
    return execute(c, r);
}

static gpulu_status take_determinants(call *c, const array *arrays, request *r)
{
    r->operation = &getrf_operation;
    TRY(execute(c, r));
    r->operation = &det_operation;
    r->operands[OPERAND_A] = diagonal_or_whole(r->operands[OPERAND_A]);
    r->operands[DET_VALUE] = arrays[ARRAY_VALUE];
    r->operands[DET_LOG_ABS] = arrays[ARRAY_LOG_ABS];
    const gpulu_status status = execute(c, r);
    /* A shortage tells the caller that nothing has changed, and that it may try again. */
    const bool has_changed = arrays[ARRAY_LU].v.data == arrays[ARRAY_A].v.data;
    return status == GPULU_OUT_OF_MEMORY && has_changed ? GPULU_DEVICE_ERROR : status;
}

/* The routines that factor work on a copy of a. The inverse's is x; the others' is lu, or else one
 * in the backend's memory, so that a host array makes one trip. */
static gpulu_status factor(call *c, operator_routine routine, const array *arrays, request *r)
{
    const view a = arrays[ARRAY_A].v;
    array *copy = &r->operands[OPERAND_A];
    allocation taken = {0};
    executor *s = NULL;
    *copy = arrays[routine == OPERATOR_INVERSE ? ARRAY_X : ARRAY_LU];
    if (is_empty(copy->v)) {
        TRY(call_start_gpu(c));
        s = main_executor(c->context);
        TRY(call_take_memory(c, s, FOR_ELEMENTS, view_bytes(a), &taken));
        *copy = in_space(packed(a.type, taken.data, a.rows, a.cols, a.count),
                         s->engine.backend->runtime->space);
        r->a_is_counted = true;
    }
    r->operation = &inverse_operation;
    gpulu_status status = copy_unless_same(c, *copy, arrays[ARRAY_A]);
    if (status == GPULU_OK)
        status = routine == OPERATOR_GESV  ? solve(c, arrays, r)
                 : routine == OPERATOR_DET ? take_determinants(c, arrays, r)
                                           : execute(c, r);
    if (s)
        memory_give_back(&s->memory, &taken);
    return status;
}

static gpulu_status use_factors(call *c, operator_routine routine, const array *arrays, request *r)
{
    if (is_empty(arrays[ARRAY_X].v))
        return GPULU_OK;
    TRY(force_into_range(c, &r->operands[OPERAND_PIVOTS]));
    if (routine == OPERATOR_GETRI) {
        r->operation = &getri_unchecked_operation;
        r->operands[OPERAND_X] = arrays[ARRAY_LU];
        r->operands[OPERAND_A] = arrays[ARRAY_X];
    } else {
        r->operation = &getrs_unchecked_operation;
        r->operands[OPERAND_A] = arrays[ARRAY_LU];
        r->operands[OPERAND_B] = arrays[ARRAY_X];
        TRY(copy_unless_same(c, arrays[ARRAY_X], arrays[ARRAY_B]));
    }
    return execute(c, r);
}

static gpulu_status run(call *c, const operator_call *given)
{
    const operator_routine routine = (operator_routine)given->routine;
    array arrays[ARRAY_COUNT];
    if (given->reports && c->capturing)
        return FAIL(
            GPULU_INVALID_STATE,
            "cannot be captured in a CUDA graph, because it waits to learn whether to "
            "raise LinAlgError; solve_ex and inv_ex can, as can det and slogdet that pivot");
    c->async &= !given->reports;
    TRY(describe(c, given, arrays));
    if (given->n == 0 || given->count == 0) {
        TRY(call_clear(c, arrays[ARRAY_INFO]));
        return store_empty_determinants(c, arrays[ARRAY_VALUE], arrays[ARRAY_LOG_ABS]);
    }
    request r = {
        .operands = {[OPERAND_PIVOTS] = arrays[ARRAY_PIVOTS], [OPERAND_INFO] = arrays[ARRAY_INFO]},
        .trans = (gpulu_trans)given->trans,
        /* A call that raises leaves a singular member's b as it was, since x may be b itself. */
        .nan_rule = given->reports ? NAN_IF_NOT_FINITE : NAN_IF_FAILED};
    if (routine == OPERATOR_GETRS || routine == OPERATOR_GETRI)
        return use_factors(c, routine, arrays, &r);
    r.pivoting = (gpulu_pivoting)given->pivoting;
    TRY(factor(c, routine, arrays, &r));
    return given->reports ? failure_status(r.failure, "a", given->count, r.pivoting) : GPULU_OK;
}

/* ---- The entry points ---- */

gpulu_status gpulu_python_run(gpulu_context *context, const operator_call *given)
{
    call c;
    TRY(call_begin_borrowing(&c, routine_names[given->routine], context, (call_arrays){0}));
    c.context->settings.fast_math = given->fast_math;
    return call_end_borrowing(&c, run(&c, given));
}

gpulu_status gpulu_python_enqueue(int device, void *stream, const operator_call *given)
{
    gpulu_context *context = NULL;
    error_enter(routine_names[given->routine]);
    if (!cuda_backend())
        return FAIL(GPULU_UNAVAILABLE, "the arrays are on a GPU, but this build of gpulu is "
                                       "CPU-only: it was made without CUDA");
    /* Opening a context or cuBLAS must not spoil another thread's capture. */
    const int mode = cuda_backend()->runtime->relax_capture();
    gpulu_status status = take_stream_context(device, stream, &context);
    if (status == GPULU_OK) {
        status = gpulu_python_run(context, given);
        return_stream_context(context);
    }
    cuda_backend()->runtime->restore_capture(mode);
    return status;
}

static gpulu_status det(call *c, const gpulu_matrix *lu, void *value, void *log_abs)
{
    const view a = lu->a.v;
    request r = matrix_request(lu, &det_operation);
    TRY(require_array(c, "value", packed(a.type, value, 1, 1, a.count), &r.operands[DET_VALUE]));
    TRY(require_array(c, "log_abs", packed(real_type(a.type), log_abs, 1, 1, log_abs ? a.count : 0),
                      &r.operands[DET_LOG_ABS]));
    return is_empty(a) ? store_empty_determinants(c, r.operands[DET_VALUE], r.operands[DET_LOG_ABS])
                       : multiply_pivots(c, lu, &r);
}

gpulu_status gpulu_python_det(const gpulu_matrix *lu, void *value, void *log_abs)
{
    call c;
    TRY(matrix_call_begin(&c, routine_names[OPERATOR_DET], lu, "lu"));
    return call_end(&c, det(&c, lu, value, log_abs));
}

void gpulu_python_trim(void)
{
    trim_stream_contexts();
}
