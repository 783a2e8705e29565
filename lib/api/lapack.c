/* The calls with LAPACK's arguments. */
#include "api/pivots.h"
#include "api/plain.h"

gpulu_status require_sizes(const arguments *given)
{
    const char *rows_name = given->routine == LAPACK_GETRF ? "m" : "n";
    const bool solving = given->routine == LAPACK_GETRS || given->routine == LAPACK_GESV;
    TRY(require_trans(given->trans));
    TRY(require_size(given->m, rows_name));
    TRY(require_size(given->n, "n"));
    TRY(require_band(given->band, rows_name));
    TRY(require_size(given->nrhs, "nrhs"));
    if (given->band.exists)
        TRY(require_ld(given->lda, "ldab", 2 * given->band.kl + given->band.ku + 1,
                       "2 kl + ku + 1"));
    else
        TRY(require_ld(given->lda, "lda", given->m, rows_name));
    return solving ? require_ld(given->ldb, "ldb", given->m, rows_name) : GPULU_OK;
}

static gpulu_status describe_matrix(call *c, datatype type, const void *data, const char *name,
                                    int64_t rows, int64_t cols, int64_t ld, array *found)
{
    return require_array(c, name, strided(type, data, rows, cols, ld, 0, 1), found);
}

/* Sizes first, then arrays, each in the order of the arguments. */
static gpulu_status describe(call *c, const arguments *given, request *r)
{
    const int64_t rows = rows_in_use(given);
    const char *a_name = given->band.exists ? "ab" : "a";
    TRY(require_sizes(given));
    const int64_t stored_rows = given->band.exists && rows > 0 ? storage_rows(given->band) : rows;
    TRY(describe_matrix(c, given->type, given->a, a_name, stored_rows, given->n, given->lda,
                        &r->operands[OPERAND_A]));
    call_shape(c, some_rows(r->operands[OPERAND_A].v, 0, rows));
    TRY(require_array(c, "ipiv", integers(given->ipiv, min64(rows, given->n), 1),
                      &r->operands[OPERAND_PIVOTS]));
    TRY(describe_matrix(c, given->type, given->b, "b", rows, given->nrhs, given->ldb,
                        &r->operands[OPERAND_B]));
    TRY(require_array(c, "info", integers(given->info, 1, given->info ? 1 : 0),
                      &r->operands[LAPACK_INFO]));
    for (operand i = OPERAND_A; i <= OPERAND_B; i++) {
        const char *name = i == OPERAND_A ? a_name : "b";
        TRY(require_outside(r->operands[OPERAND_PIVOTS].v, "ipiv", r->operands[i].v, name));
        TRY(require_outside(r->operands[LAPACK_INFO].v, "info", r->operands[i].v, name));
    }
    TRY(require_outside(r->operands[LAPACK_INFO].v, "info", r->operands[OPERAND_PIVOTS].v, "ipiv"));
    return require_apart(r->operands[OPERAND_A], a_name, r->operands[OPERAND_B], "b");
}

gpulu_status run_single(call *c, const arguments *given)
{
    request r = {.band = given->band, .trans = given->trans};
    TRY(describe(c, given, &r));
    if (is_empty(r.operands[OPERAND_A].v))
        return call_clear(c, r.operands[LAPACK_INFO]);
    if (factors_a(given))
        r.pivoting = c->context->settings.pivoting;
    else
        TRY(check_given_pivots(c, &r));
    TRY(execute_lapack_style(c, given->routine, &r));
    return failure_status(r.failure, r.band.exists ? "ab" : "a", 1, c->context->settings.pivoting);
}
