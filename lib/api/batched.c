/* The calls on a batch in plain arrays, as in cuBLAS. */
#include <inttypes.h>

#include "api/list.h"
#include "api/pivots.h"
#include "api/plain.h"
#include "support/allocation.h"

/* One of a call's two lists, and its copies if it needs any. */
typedef struct listed {
    array members;
    given_list list;
    void **host;
    allocation device;
} listed;

static gpulu_status describe_list(call *c, const char *name, const void *data, view members,
                                  bool written, listed *l)
{
    l->members = in_space(members, SPACE_HOST);
    return require_list(c, name, (void *const *)data, members, written, &l->list);
}

/* A managed list may name members on the host, so it is checked if the call waits anyway. */
static gpulu_status find_members(call *c, listed *l)
{
    const memory_space where = l->list.addresses.space;
    if (is_empty(l->members.v))
        return GPULU_OK;
    if (where != SPACE_DEVICE && !(where == SPACE_MANAGED && c->async))
        return copy_list(c, &l->list, &l->members, &l->host, &l->device);
    l->members = listed_in_place(l->members.v, &l->list);
    return GPULU_OK;
}

/* Member k, of a list that has been copied. */
static array member_of(const listed *l, int64_t k)
{
    array one = array_members(l->members, k, 1);
    one.v.list = l->host + k;
    return one;
}

/* No result overlaps its member of a, unless it `may_be_a` and is that very member. */
static gpulu_status require_results_apart(const listed *a, const listed *b, bool may_be_a)
{
    const bool in_place = may_be_a && a->members.v.ld == b->members.v.ld;
    if (is_empty(b->members.v))
        return GPULU_OK;
    if (a->list.addresses.v.data == b->list.addresses.v.data && !in_place)
        return FAIL(GPULU_INVALID_ARGUMENT, "%s overlaps a", b->list.name);
    for (int64_t k = 0; k < a->members.v.count && a->host && b->host; k++)
        if (!(in_place && a->host[k] == b->host[k]) && overlap(member_of(a, k), member_of(b, k)))
            return FAIL(GPULU_INVALID_ARGUMENT, "%s[%" PRId64 "] overlaps a[%" PRId64 "]",
                        b->list.name, k, k);
    return GPULU_OK;
}

/* Sizes first, then arrays, each in the order of the arguments; then the lists' members. */
static gpulu_status describe(call *c, const arguments *given, listed *a, listed *b, request *r)
{
    const bool inverts = given->routine == LAPACK_GETRI;
    const bool has_pivots = given->ipiv || given->routine != LAPACK_GESV;
    const int64_t rows = rows_in_use(given);
    const int64_t count = given->count;
    const view left = strided(given->type, NULL, rows, given->n, given->lda, 0, count);
    const view right =
        strided(given->type, NULL, rows, inverts ? given->n : given->nrhs, given->ldb, 0, count);
    array *swaps = &r->operands[OPERAND_PIVOTS];
    array *info = &r->operands[OPERAND_INFO];
    TRY(require_sizes(given));
    if (inverts)
        TRY(require_ld(given->ldb, "ldc", given->n, "n"));
    TRY(require_between(count, "count", 0, INT64_MAX));
    call_shape(c, left);
    TRY(describe_list(c, "a", given->a, left, factors_a(given), a));
    TRY(require_array(c, "ipiv",
                      integers(given->ipiv, min64(rows, given->n), has_pivots ? count : 0), swaps));
    TRY(describe_list(c, inverts ? "c" : "b", given->b, right, true, b));
    TRY(require_array(c, "info", integers(given->info, 1, given->info ? count : 0), info));
    TRY(require_outside(info->v, "info", one_column(swaps->v), "ipiv"));
    TRY(find_members(c, a));
    TRY(find_members(c, b));
    return require_results_apart(a, b, inverts);
}

static gpulu_status run(call *c, const arguments *given, listed *a, listed *b)
{
    static const operation *const operations[] = {[LAPACK_GETRF] = &getrf_operation,
                                                  [LAPACK_GETRS] = &getrs_unchecked_operation,
                                                  [LAPACK_GETRI] = &getri_unchecked_operation,
                                                  [LAPACK_GESV] = &gesv_operation};
    request r = {
        .operation = operations[given->routine], .trans = given->trans, .nan_rule = NAN_IF_FAILED};
    TRY(describe(c, given, a, b, &r));
    if (is_empty(a->members.v))
        return call_clear(c, r.operands[OPERAND_INFO]);
    if (given->routine == LAPACK_GETRI) {
        r.operands[OPERAND_X] = a->members;
        r.operands[OPERAND_A] = b->members;
    } else {
        r.operands[OPERAND_A] = a->members;
        r.operands[OPERAND_B] = b->members;
    }
    if (is_empty(b->members.v))
        r.operation = &getrf_operation;
    if (factors_a(given))
        r.pivoting = c->context->settings.pivoting;
    else
        TRY(check_given_pivots(c, &r));
    TRY(execute(c, &r));
    return failure_status(r.failure, "a", given->count, c->context->settings.pivoting);
}

gpulu_status run_batched(call *c, const arguments *given)
{
    listed lists[2] = {0};
    const gpulu_status status = run(c, given, &lists[0], &lists[1]);
    for (int i = 0; i < 2; i++) {
        host_release((void *)lists[i].host);
        if (lists[i].device.data)
            memory_give_back(&c->context->gpu.memory, &lists[i].device);
    }
    return status;
}
