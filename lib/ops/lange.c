/* The 1-norm and the infinity norm: the largest of the columns' sums, and of the rows'. */
#include "ops/band/band.h"

static axis sums_along(const task *t)
{
    return t->request->trans == GPULU_NO_TRANS ? EACH_COLUMN : EACH_ROW;
}

static int64_t sum_count(const task *t)
{
    return sums_along(t) == EACH_COLUMN ? t->a.cols
           : is_band(t)                 ? t->request->band.rows
                                        : t->a.rows;
}

static void sums_workspace(const task *t, workspace_needs *needs)
{
    raise_to(&needs->bytes, view_bytes(doubles(NULL, sum_count(t), t->chunk)));
    (is_band(t) ? finds_any_layout : finds_selection)(t, needs);
}

static void sums_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    double *sums = t->memory;
    if (is_band(t)) {
        band_job job = band_job_of(t, k, BAND_SUMS);
        job.sums = sums;
        q->lu->run_band(q, &job);
    } else {
        q->blas->reduce(q, k->a, sums_along(t), REDUCE_SUM, UNSCALED, sums);
    }
    q->blas->reduce(q, doubles(sums, sum_count(t), k->count), EACH_COLUMN, REDUCE_MAX, UNSCALED,
                    chunk_values(t, k, LANGE_NORM));
}

static const variant variants[] = {{"sums", in_core, sums_workspace, sums_run, NULL}, {0}};

const operation lange_operation = {
    .operands = {[OPERAND_A] = READ, [LANGE_NORM] = WRITE},
    .variants = variants,
    .takes_transpose = true,
};
