#include "job.h"

#include "harness.h"

enum { NRHS = 20 };

static void upload(const operand *m, dense values)
{
    MUST(gpulu_upload(m->handle, array_of(values, HOST, 0)->data, values.rows));
}

void job_reset(const job *j)
{
    upload(j->matrix, j->a);
    upload(j->sides, j->b);
    upload(j->solution, j->b);
    if (j->kind == JOB_GETRS || j->kind == JOB_GETRI || j->kind == JOB_RCOND ||
        j->kind == JOB_LOGDET || j->kind == JOB_GETRI_BLOCK)
        MUST(gpulu_getrf(j->matrix->handle));
}

job begin_job(job_kind kind, gpulu_context *context, dense a, layout how)
{
    static const char *const names[JOB_KINDS] = {"getrf",  "getrs", "getri",       "gesv",
                                                 "refine", "gesvx", "getri_block", "rcond",
                                                 "logdet", "norm1", "set_pivots",  "upload"};
    begin_case("%s %" PRId64 "x%" PRId64 " %s", names[kind], a.rows, a.count, layout_name(how));
    job j = {.kind = kind, .context = context, .a = a, .b = zeros(a.rows, NRHS, a.count)};
    for (int64_t e = 0; e < elements(j.b); e++)
        j.b.values[e] = a.values[e % elements(a)];
    j.matrix = operand_of(context, a, how);
    j.sides = operand_of(context, j.b, how);
    j.solution = operand_of(context, j.b, how);
    j.source = array_of(a, HOST, 0);
    j.pivots = array_blank(INT32, a.rows * a.count, HOST);
    array_write(j.pivots, constant(a.rows * a.count, 1, 1));
    for (size_t n = 0; n < COUNT(j.numbers); n++) {
        j.numbers[n] = array_blank(REAL64, a.count, how.where);
        array_write(j.numbers[n], constant(a.count, 1, 1));
    }
    job_reset(&j);
    return j;
}

gpulu_status job_run(const job *j)
{
    gpulu_matrix *m = j->matrix->handle;
    double *first = j->numbers[0]->data;
    double *second = j->numbers[1]->data;
    const array *a = j->matrix->part[0];
    const array *b = j->sides->part[0];
    int64_t n = j->a.rows;
    switch (j->kind) {
    case JOB_GETRF:
        return gpulu_getrf(m);
    case JOB_GETRS:
        return gpulu_getrs(m, GPULU_NO_TRANS, j->sides->handle);
    case JOB_GETRI:
        return gpulu_getri(m);
    case JOB_GESV:
        return xgesv(j->context, n, NRHS, a->data, a->ld, j->pivots->data, b->data, b->ld, NULL);
    case JOB_REFINE:
        return gpulu_solve_refined(m, j->sides->handle, j->solution->handle, NULL, NULL);
    case JOB_GESVX:
        return gpulu_gesvx(m, j->sides->handle, j->solution->handle, first, second, NULL);
    case JOB_GETRI_BLOCK:
        return gpulu_getri_block(m, 0, 0, j->solution->handle);
    case JOB_RCOND:
        return gpulu_rcond(m, first, second);
    case JOB_LOGDET:
        return gpulu_logdet(m, first, second);
    case JOB_NORM:
        return gpulu_norm1(m, first);
    case JOB_SET_PIVOTS:
        return gpulu_set_pivots(m, j->pivots->data);
    default:
        return gpulu_upload_strided(m, j->source->data, n, 1, n * n);
    }
}

dense job_state(const job *j)
{
    const dense parts[] = {operand_read(j->matrix),   operand_read(j->sides),
                           operand_read(j->solution), array_read(j->pivots),
                           array_read(j->numbers[0]), array_read(j->numbers[1])};
    int64_t length = 0;
    for (size_t p = 0; p < COUNT(parts); p++)
        length += elements(parts[p]);
    dense state = zeros(length, 1, 1);
    dense rest = state;
    for (size_t p = 0; p < COUNT(parts); p++) {
        assign(rest, parts[p]);
        rest.values += elements(parts[p]);
    }
    return state;
}
