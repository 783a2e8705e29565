/* getrf, getrs and gesv of bands: by the backend's kernel if it has one, and otherwise by windows.
 */
#include "ops/band/band.h"

band_job band_job_of(const task *t, const chunk *k, band_operation op)
{
    const band_shape shape = t->request->band;
    const view storage = k ? k->a : t->a;
    return (band_job){.operation = op,
                      .a = band_as_dense(storage, shape),
                      .lower = band_lower(shape, storage.cols),
                      .upper = band_upper(shape, storage.cols),
                      .p = k ? k->p : (pivots){0},
                      .info = k ? k->info : NULL,
                      .trans = t->request->trans,
                      .searches = swaps_rows(&t->queue),
                      .planned_count = t->chunk};
}

static bool has_kernel(const task *t, band_job job)
{
    return t->queue.lu->takes_band(&t->queue, &job);
}

static void run(const task *t, band_job job)
{
    if (!stopped(&t->queue))
        t->queue.lu->run_band(&t->queue, &job);
}

/* What every kernel of a band needs. Which one runs depends on the band's width. */
static void kernel_needs(const task *t, workspace_needs *needs)
{
    finds_any_layout(t, needs);
    needs->kernel_key = (uint64_t)band_lower(t->request->band, t->a.cols);
}

void band_getrf_workspace(const task *t, workspace_needs *needs)
{
    const band_job job = band_job_of(t, NULL, BAND_GETRF);
    kernel_needs(t, needs);
    if (!has_kernel(t, job))
        need_windows(t, job, 0, needs);
}

void band_getrf_run(const task *t, const chunk *k)
{
    const band_job job = band_job_of(t, k, BAND_GETRF);
    if (has_kernel(t, job)) {
        run(t, job);
        return;
    }
    factor_by_windows(t, job);
    band_info_run(t, k);
}

void band_info_run(const task *t, const chunk *k)
{
    run(t, band_job_of(t, k, BAND_INFO));
}

static band_job solve_job(const task *t, const chunk *k, view b)
{
    band_job job = band_job_of(t, k, BAND_GETRS);
    job.b = b;
    job.a.skip = b.skip;
    return job;
}

/* A kernel that takes some right-hand sides takes fewer too. */
static bool solves_by_kernel(const task *t, int64_t columns)
{
    return has_kernel(t, solve_job(t, NULL, packed(t->a.type, NULL, t->a.cols, columns, t->chunk)));
}

void band_solve_needs(const task *t, int64_t columns, int64_t offset, workspace_needs *needs)
{
    kernel_needs(t, needs);
    needs->rows = t->a.cols;
    if (!solves_by_kernel(t, columns))
        need_windows(t, band_job_of(t, NULL, BAND_GETRS), offset, needs);
}

void band_solve(const task *t, const chunk *k, gpulu_trans trans, view x, int64_t offset)
{
    band_job job = solve_job(t, k, x);
    job.trans = trans;
    if (has_kernel(t, job))
        run(t, job);
    else
        solve_by_windows(t, job, offset);
}

void band_getrs_workspace(const task *t, workspace_needs *needs)
{
    const int64_t columns = t->request->operands[OPERAND_B].v.cols;
    band_solve_needs(t, columns, 0, needs);
    if (!solves_by_kernel(t, columns))
        raise_to(&needs->columns, min64(columns, tuned(&t->queue, t->a)->async_columns));
}

/* gemm cannot skip a member, nor take any layout, so windows solve on a copy. */
static void solve_piece(const task *t, const chunk *k, view b)
{
    const queue *q = &t->queue;
    const int64_t width = t->work.columns.cols;
    b.skip = failed_members(t, k);
    if (width == 0)
        band_solve(t, k, t->request->trans, b, 0);
    for (int64_t first = 0; first < b.cols && width > 0 && !stopped(q); first += width) {
        const view piece = some_columns(b, first, min64(width, b.cols - first));
        view x = work_like(&t->work, piece);
        copy_view(q, x, piece);
        x.skip = b.skip;
        band_solve(t, k, t->request->trans, x, 0);
        if (!stopped(q))
            copy_view(q, piece, x);
    }
    mark_failed(t, k, b);
}

void band_getrs_run(const task *t, const chunk *k)
{
    for_each_piece(t, k, solve_piece);
}

static band_job gesv_job(const task *t, const chunk *k)
{
    band_job job = band_job_of(t, k, BAND_GESV);
    job.b = k ? k->b : t->request->operands[OPERAND_B].v;
    job.room = t->memory;
    return job;
}

bool band_gesv_applies(const task *t)
{
    return is_band(t) && !t->staged[OPERAND_B] && t->request->trans == GPULU_NO_TRANS &&
           t->request->operands[OPERAND_B].v.cols == 1 && has_kernel(t, gesv_job(t, NULL));
}

void band_gesv_workspace(const task *t, workspace_needs *needs)
{
    kernel_needs(t, needs);
    raise_to(&needs->bytes, view_bytes(packed(t->a.type, NULL, t->a.cols, 1, t->chunk)));
}

void band_gesv_run(const task *t, const chunk *k)
{
    run(t, gesv_job(t, k));
    mark_failed(t, k, k->b);
}
