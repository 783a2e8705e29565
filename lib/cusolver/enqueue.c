/* Makes a request of one of NVIDIA's calls: gpulu's operation, between steps that convert the
 * pivots and the info. */
#include "api/list.h"
#include "cusolver/call.h"
#include "cusolver/nvidia.h"
#include "ops/ops.h"

typedef struct nvidia_request {
    request request;
    const nvidia_call *given;
} nvidia_request;

/* getrsBatched's info is one integer on the host. */
static bool has_host_info(const nvidia_call *given)
{
    return given->batched && given->routine == GETRS;
}

static const nvidia_call *given_to(const task *t)
{
    return ((const nvidia_request *)t->request)->given;
}

/* NULL pivots mean that no rows were swapped. */
static void take_pivots_run(const task *t, const chunk *k)
{
    const nvidia_call *given = given_to(t);
    if (is_absent(t->request, OPERAND_PIVOTS))
        t->queue.lu->convert_pivots(&t->queue, given->ipiv ? FROM_64_BITS : FROM_NO_SWAPS, k->a,
                                    k->p, (int64_t *)given->ipiv);
}

/* NVIDIA's info is negative only for a bad argument, and getrs's is about nothing else. */
static void report_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    const nvidia_call *given = given_to(t);
    if (given->routine == GETRF && given->wide_pivots && given->ipiv)
        q->lu->convert_pivots(q, TO_64_BITS, k->a, k->p, (int64_t *)given->ipiv);
    if (!is_absent(t->request, OPERAND_INFO))
        q->lu->clamp(q, k->info, k->info, k->count, 0, given->routine == GETRS ? 0 : INT32_MAX,
                     false);
}

static const variant take_pivots_variants[] = {{"pivots", always, NULL, take_pivots_run, NULL},
                                               {0}};
static const variant report_variants[] = {{"info", always, NULL, report_run, NULL}, {0}};
static const operation take_pivots = {.variants = take_pivots_variants};
static const operation report = {.variants = report_variants};

static const struct method {
    const operation *operation;
    variant variants[2];
} methods[] = {
    [GETRF] = {&getrf_operation,
               {{"composed", always, NULL, NULL, STEPS(&getrf_operation, &report)}}},
    [GETRS] = {&getrs_unchecked_operation,
               {{"composed", always, NULL, NULL,
                 STEPS(&take_pivots, &getrs_unchecked_operation, &report)}}},
    [GETRI] = {&getri_unchecked_operation,
               {{"composed", always, NULL, NULL,
                 STEPS(&take_pivots, &getri_unchecked_operation, &report)}}},
    [MATINV] = {&inverse_of_copy_operation,
                {{"composed", always, NULL, NULL, STEPS(&inverse_of_copy_operation, &report)}}},
};

/* NVIDIA's routine knows best what to say to a bad argument, and to a call with nothing to do. */
gpulu_status require_servable(const nvidia_call *given)
{
    TRY(require(given->handle, "handle"));
    if (given->has_other_type)
        return FAIL(GPULU_UNAVAILABLE, "its types are not one of s, d, c and z");
    TRY(require_between(given->trans, "trans", GPULU_NO_TRANS, GPULU_CONJ_TRANS));
    TRY(require_between(given->n, "n", 1, given->routine == MATINV ? LARGEST_MATINV : INT32_MAX));
    TRY(require_between(given->m, "m", 1, INT32_MAX));
    TRY(require_between(given->count, "count", 1, INT32_MAX));
    TRY(require_ld(given->lda, "lda", given->m, "its rows"));
    if (given->routine != GETRF) {
        TRY(require_between(given->nrhs, "nrhs", 1, INT32_MAX));
        TRY(require_ld(given->ldb, "ldb", given->n, "n"));
    }
    return require(given->info, "info");
}

static gpulu_status require_on_device(array a, const char *name)
{
    if (is_empty(a.v) || on_device(a.space))
        return GPULU_OK;
    return FAIL(GPULU_UNAVAILABLE, "%s is not in device memory", name);
}

static gpulu_status describe_array(call *c, const char *name, view v, array *found)
{
    TRY(require_array(c, name, v, found));
    return require_on_device(*found, name);
}

static gpulu_status describe_matrices(call *c, const nvidia_call *given, const char *name,
                                      const void *data, int64_t cols, int64_t ld, array *found)
{
    view v = strided(given->type, NULL, given->m, cols, ld, 0, given->count);
    given_list list;
    if (!given->batched) {
        v.data = (char *)data;
        return describe_array(c, name, v, found);
    }
    TRY(require_list(c, name, (void *const *)data, v, true, &list));
    *found = listed_in_place(v, &list);
    return require_on_device(list.addresses, name);
}

/* Pivots of 64 bits, or NULL ones, are no operand: the runtime keeps ours in the workspace. */
static gpulu_status describe(call *c, const nvidia_call *given, request *r)
{
    const bool inverts = given->routine == GETRI || given->routine == MATINV;
    const view swaps = packed(given->wide_pivots ? TYPE_INT64 : TYPE_INT32, (void *)given->ipiv,
                              min64(given->m, given->n), 1, given->ipiv ? given->count : 0);
    array wide;
    TRY(describe_matrices(c, given, "a", given->a, given->n, given->lda,
                          &r->operands[inverts ? OPERAND_X : OPERAND_A]));
    TRY(describe_array(c, "ipiv", swaps,
                       given->wide_pivots ? &wide : &r->operands[OPERAND_PIVOTS]));
    if (given->routine != GETRF)
        TRY(describe_matrices(c, given, inverts ? "c" : "b", given->b, given->nrhs, given->ldb,
                              &r->operands[inverts ? OPERAND_A : OPERAND_B]));
    call_shape(c, r->operands[OPERAND_A].v);
    if (has_host_info(given))
        return GPULU_OK;
    return describe_array(c, "info", integers(given->info, 1, given->count),
                          &r->operands[OPERAND_INFO]);
}

gpulu_status enqueue(call *c, const nvidia_call *given)
{
    operation op = *methods[given->routine].operation;
    op.variants = methods[given->routine].variants;
    nvidia_request whole = {
        {.operation = &op, .trans = (gpulu_trans)given->trans, .nan_rule = NAN_IF_FAILED}, given};
    request *r = &whole.request;
    TRY(describe(c, given, r));
    if (given->routine == GETRF && !given->ipiv)
        r->pivoting = GPULU_PIVOTING_NONE;
    TRY(execute(c, r));
    if (has_host_info(given))
        *given->info = 0;
    return GPULU_OK;
}
