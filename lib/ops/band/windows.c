/* Wide bands, a block of columns at a time. Each block is copied into a dense window, with zeros
 * outside the band, where the dense panel, solve and gemm work on it. */
#include "ops/band/band.h"
#include "ops/getrf/getrf.h"

typedef struct slider {
    const queue *q;
    band_job job;
    int64_t step; /* columns in a block */
    workspace room;
    int32_t *swaps;
} slider;

/* A wider step makes fewer launches, but spends more of its work on zeros. */
static int64_t step_for(const task *t, const band_job *job)
{
    const tuning *tune = tuned(&t->queue, t->a);
    const int64_t step = (job->planned_count <= tune->few_members ? 2 : 1) * tune->band_step;
    return min64(step, min64(job->a.rows, job->a.cols));
}

/* Takes its room from `memory`, which may be only measuring. */
static slider slider_for(const task *t, band_job job, bump_allocator *memory)
{
    const int64_t step = step_for(t, &job), width = job.lower + job.upper;
    const bool factors = job.operation == BAND_GETRF;
    const int64_t rows = min64(job.a.rows, step + (factors ? job.lower : width));
    const int64_t cols = min64(job.a.cols, step + (factors ? width : 0));
    slider s = {&t->queue, job, step, {{0}, NULL}, NULL};
    s.room.columns = allocate_matrices(memory, t->a.type, rows, cols, t->chunk);
    s.room.map = bump_allocate(memory, view_bytes(integers(NULL, rows, t->chunk)));
    s.swaps = bump_allocate(memory, view_bytes(integers(NULL, step, t->chunk)));
    return s;
}

void need_windows(const task *t, band_job job, int64_t offset, workspace_needs *needs)
{
    bump_allocator memory = {NULL, offset};
    const slider s = slider_for(t, job, &memory);
    raise_to(&needs->bytes, memory.used);
    needs->backend.gemm = true;
    /* The backend prepares for the window, not for the storage. gesv's getrf comes first. */
    if (!needs->backend.panels)
        needs->backend.a = s.room.columns;
    needs->backend.panels |= job.operation == BAND_GETRF;
}

static void move(slider *s, band_operation how)
{
    s->job.operation = how;
    if (!stopped(s->q))
        s->q->lu->run_band(s->q, &s->job);
}

/* Fills the window with A's rows from `top` up to `bottom`, and its columns from k up to `right`.
 * The block starts at k. */
static view take(slider *s, band_operation what, int64_t top, int64_t bottom, int64_t k,
                 int64_t right)
{
    const view a = s->job.a;
    const int64_t size = min64(s->step, min64(a.rows, a.cols) - k);
    s->job.top = top;
    s->job.left = k;
    s->job.b = block(some_members(s->room.columns, 0, a.count), 0, 0, min64(bottom, a.rows) - top,
                     min64(right, a.cols) - k);
    s->job.window_pivots = (pivots){s->swaps, size, s->step, 0};
    move(s, what);
    return s->job.b;
}

void factor_by_windows(const task *t, band_job job)
{
    bump_allocator memory = {t->memory, 0};
    slider s = slider_for(t, job, &memory);
    const workspace none = {nothing_like(s.room.columns), NULL};
    for (int64_t k = 0; k < min64(job.a.rows, job.a.cols) && !stopped(s.q); k += s.step) {
        const int64_t bottom = k + s.step + job.lower;
        const view window = take(&s, BAND_TAKE_STEP, k, bottom, k, bottom + job.upper);
        const pivots p = s.job.window_pivots;
        const view panel = some_columns(window, 0, p.length);
        getrf_blocked(s.q, panel, p, &none);
        eliminate(s.q, panel, columns_from(window, p.length), p);
        move(&s, BAND_PUT_STEP);
    }
}

/* x = inv(op(L)) x, for the block of L that starts at k, and its swaps. */
static void solve_lower(slider *s, gpulu_trans trans, view x, int64_t k)
{
    const view l = take(s, BAND_TAKE_LOWER, k, k + s->step + s->job.lower, k, k + s->step);
    const view rows = some_rows(x, k, l.rows), own = some_rows(x, k, l.cols);
    if (trans == GPULU_NO_TRANS) {
        eliminate(s->q, l, rows, s->job.window_pivots);
        return;
    }
    gemm(s->q, (product){trans, -1, rows_from(l, l.cols), rows_from(rows, l.cols), 1, own});
    trsm_left(s->q, LOWER, trans, some_rows(l, 0, l.cols), own);
    permute_rows(s->q, rows, s->job.window_pivots, true, &s->room);
}

static void solve_upper(slider *s, gpulu_trans trans, view x, int64_t k)
{
    const int64_t top = max64(0, k - s->job.lower - s->job.upper);
    const view u = take(s, BAND_TAKE_UPPER, top, k + s->step, k, k + s->step);
    const view above = some_rows(x, top, k - top), own = some_rows(x, k, u.cols);
    if (trans != GPULU_NO_TRANS)
        gemm(s->q, (product){trans, -1, some_rows(u, 0, above.rows), above, 1, own});
    trsm_left(s->q, UPPER, trans, rows_from(u, above.rows), own);
    if (trans == GPULU_NO_TRANS)
        subtract_product(s->q, above, some_rows(u, 0, above.rows), own);
}

void solve_by_windows(const task *t, band_job job, int64_t offset)
{
    bump_allocator memory = {t->memory, offset};
    slider s = slider_for(t, job, &memory);
    const bool plain = job.trans == GPULU_NO_TRANS;
    const int64_t last = (job.a.cols - 1) / s.step * s.step;
    view x = job.b;
    x.skip = NULL; /* a skipped member's windows are the identity */
    for (int64_t k = 0; k <= last && !stopped(s.q); k += s.step)
        (plain ? solve_lower : solve_upper)(&s, job.trans, x, k);
    for (int64_t k = last; k >= 0 && !stopped(s.q); k -= s.step)
        (plain ? solve_upper : solve_lower)(&s, job.trans, x, k);
}
