/* The condition estimator and the stages of refinement, where a team is one thread. */
#include "backends/cpu/cpu.h"
#include "backends/estimator.h"
#include "backends/refinement_stages.h"
#include "support/host.h"
#include "support/threads.h"

IN_TEAM double over_team(int threads, bool summing, double value)
{
    (void)threads, (void)summing;
    return value;
}

IN_TEAM void raise_word(int32_t *word, int32_t value)
{
    *word = (int32_t)max64(*word, value);
}

void cpu_estimate(const queue *q, const estimation *e)
{
    (void)q;
    for (int64_t k = 0; k < e->job.b.count; k++)
        advance_estimate(e, k, HOST_SIDE, 0, 1);
}

static void equilibrate(const queue *q, const refinement *r, int64_t k)
{
    const view a = some_members(r->a, k, 1), lu = some_members(r->lu, k, 1);
    const int64_t first = k * a.rows;
    double *rows = r->row_scale + first, *cols = r->col_scale + first;
    cpu_reduce(q, a, EACH_ROW, REDUCE_SCALE, UNSCALED, rows);
    cpu_reduce(q, a, EACH_COLUMN, REDUCE_SCALE, (scaling){rows, NULL, false}, cols);
    cpu_convert(q, lu, a, (scaling){rows, cols, false}, false);
    cpu_reduce(q, lu, r->magnitudes ? EACH_COLUMN : EACH_ROW, REDUCE_SUM, UNSCALED,
               r->scaled_sums + first);
    if (!r->magnitudes)
        cpu_reduce(q, a, EACH_ROW, REDUCE_SUM, UNSCALED, r->sums + first);
}

enum { ROWS_PER_ITEM = 256 };

static inline double abs1(double complex z)
{
    return fabs(creal(z)) + fabs(cimag(z));
}

/* Inlined once for each type, which takes the test of the type out of the loop. */
static inline __attribute__((always_inline)) void residual_rows_of(const refinement *r,
                                                                   datatype type, int64_t item)
{
    const int64_t n = r->a.rows, groups = ceil_div(n, ROWS_PER_ITEM);
    const int64_t column = item / groups, k = column / r->b.cols, j = column % r->b.cols;
    const int64_t top = item % groups * ROWS_PER_ITEM, height = min64(ROWS_PER_ITEM, n - top);
    if (!is_being_refined(r, k, j))
        return;
    const char *a = member(r->a, k), *b = member(r->b, k), *x = member(r->x, k);
    double real[ROWS_PER_ITEM], imag[ROWS_PER_ITEM], magnitudes[ROWS_PER_ITEM];
    for (int64_t i = 0; i < height; i++) {
        const double complex given = load_element(type, b, top + i + j * r->b.ld);
        real[i] = creal(given), imag[i] = cimag(given), magnitudes[i] = abs1(given);
    }
    for (int64_t l = 0; l < n; l++) {
        const double complex unknown = load_element(type, x, l + j * r->x.ld);
        for (int64_t i = 0; i < height; i++) {
            const double complex entry = load_element(type, a, top + i + l * r->a.ld);
            real[i] -= creal(entry) * creal(unknown);
            if (is_complex(type)) {
                real[i] += cimag(entry) * cimag(unknown);
                imag[i] -= creal(entry) * cimag(unknown) + cimag(entry) * creal(unknown);
            }
            magnitudes[i] += abs1(entry) * abs1(unknown);
        }
    }
    for (int64_t i = 0; i < height; i++) {
        store_element(type, member(r->residual, k), top + i + j * r->residual.ld,
                      __builtin_complex(real[i], imag[i]));
        if (r->magnitudes)
            r->magnitudes[column * n + top + i] = magnitudes[i];
    }
}

static void residual_rows(void *shared, int thread, int64_t item)
{
    const refinement *r = shared;
    (void)thread;
    if (r->a.type == TYPE_FLOAT)
        residual_rows_of(r, TYPE_FLOAT, item);
    else if (r->a.type == TYPE_DOUBLE)
        residual_rows_of(r, TYPE_DOUBLE, item);
    else if (r->a.type == TYPE_COMPLEX_FLOAT)
        residual_rows_of(r, TYPE_COMPLEX_FLOAT, item);
    else
        residual_rows_of(r, TYPE_COMPLEX_DOUBLE, item);
}

void cpu_refine(const queue *q, const refinement *r)
{
    if (r->stage == REFINE_EQUILIBRATE)
        for (int64_t k = 0; k < r->a.count; k++)
            equilibrate(q, r, k);
    else if (r->stage == REFINE_RESIDUAL)
        parallel_for(workers_for(view_bytes(r->a) * r->b.cols),
                     ceil_div(r->a.rows, ROWS_PER_ITEM) * items_of_stage(r), residual_rows,
                     (void *)r);
    else
        for (int64_t item = 0; item < items_of_stage(r); item++)
            run_stage(r, r->stage, item, 0, 1);
}
