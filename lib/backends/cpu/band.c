/* Band matrices. They are column-major here: the runtime stages any other layout. */
#include <string.h>

#include "backends/cpu/cpu.h"

#define TEMPLATE "backends/cpu/band.inc"
#include "backends/cpu/each_type.inc"

static const struct {
    void (*factor)(const band_job *job, void *a, int32_t *swaps);
    void (*solve)(const band_job *job, const void *lu, const int32_t *swaps, void *x);
    int32_t (*info_of)(const band_job *job, const void *lu);
    void (*move_window)(const band_job *job, int64_t k);
} loops[] = {
    {factor_band_s, solve_band_s, info_of_band_s, move_window_s},
    {factor_band_d, solve_band_d, info_of_band_d, move_window_d},
    {factor_band_c, solve_band_c, info_of_band_c, move_window_c},
    {factor_band_z, solve_band_z, info_of_band_z, move_window_z},
};

static void sum_lines(const band_job *job, int64_t k)
{
    const view a = job->a;
    const bool by_rows = job->trans != GPULU_NO_TRANS;
    const int64_t lines = by_rows ? a.rows : a.cols;
    double *sums = job->sums + k * lines;
    for (int64_t line = 0; line < lines; line++)
        sums[line] = 0;
    for (int64_t j = 0; j < a.cols; j++)
        for (int64_t i = max64(0, j - job->upper); i < min64(a.rows, j + job->lower + 1); i++)
            sums[by_rows ? i : j] += modulus(load_element(a.type, member(a, k), i + j * a.ld));
}

static void move_pivots(const band_job *job, int64_t k)
{
    bool unused = false;
    for (int64_t c = 0; c < job->window_pivots.length; c++) {
        const int64_t row = skipped(job->a, k) ? c : window_pivot(job, k, c, &unused);
        if (job->operation == BAND_TAKE_LOWER)
            member_pivots(job->window_pivots, k).data[c] = (int32_t)row + 1;
        else if (!skipped(job->a, k))
            member_pivots(job->p, k).data[job->top + c] = (int32_t)(job->top + row + 1);
    }
}

static void run_on_member(const queue *q, const band_job *job, int64_t k)
{
    const band_operation operation = job->operation;
    const datatype type = job->a.type;
    if (operation == BAND_GETRS) {
        for (int64_t j = 0; j < job->b.cols && !skipped(job->b, k); j++)
            loops[type].solve(job, member(job->a, k), member_pivots(job->p, k).data,
                              member(columns_from(job->b, j), k));
    } else if (operation == BAND_SUMS) {
        sum_lines(job, k);
    } else if (operation != BAND_GETRF && operation != BAND_INFO) {
        loops[type].move_window(job, k);
        if (moves_multipliers(job))
            move_pivots(job, k);
    } else if (!skipped(job->a, k)) {
        if (operation == BAND_GETRF)
            loops[type].factor(job, member(job->a, k), member_pivots(job->p, k).data);
        job->info[k] = loops[type].info_of(job, member(job->a, k));
        if (job->info[k] != 0)
            raise_flag(q, FLAG_FAILED_MEMBER);
    }
}

/* Windows pay once gemm has enough rows and columns to work on. */
bool cpu_takes_band(const queue *q, const band_job *job)
{
    const tuning *t = tuned(q, job->a);
    const int64_t width = job->lower + job->upper;
    if (width > t->band_widest || job->operation == BAND_GESV)
        return false;
    return job->operation == BAND_GETRF ? job->lower < t->band_wide
                                        : width < t->band_wide || job->b.cols < t->band_step;
}

void cpu_run_band(const queue *q, const band_job *job)
{
    for (int64_t k = 0; k < job->a.count; k++)
        run_on_member(q, job, k);
}
