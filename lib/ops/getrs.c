/* getrs, on factors that are resident or streamed from the host. */
#include "ops/getrs.h"

#include "ops/band/band.h"

static void substitute_both(const queue *q, const factors *f, gpulu_trans trans, view b)
{
    substitute(q, f, trans == GPULU_NO_TRANS ? LOWER : UPPER, trans, b);
    substitute(q, f, trans == GPULU_NO_TRANS ? UPPER : LOWER, trans, b);
}

static void solve_in_place(const queue *q, const factors *f, gpulu_trans trans, view b,
                           const workspace *w)
{
    if (trans == GPULU_NO_TRANS)
        permute_rows(q, b, f->p, false, w);
    substitute_both(q, f, trans, b);
    if (trans != GPULU_NO_TRANS)
        permute_rows(q, b, f->p, true, w);
}

/* Applies the swaps while copying b into the workspace, or back. Only that last copy writes b, so a
 * skipped member is left alone although gemm cannot skip. */
static void solve_in_workspace(const queue *q, const factors *f, gpulu_trans trans, view b,
                               const workspace *w)
{
    const bool plain = trans == GPULU_NO_TRANS;
    q->lu->pivot_map(q, f->p, b.rows, b.count, !plain, w->map);
    for (int64_t first = 0; first < b.cols && !stopped(q); first += w->columns.cols) {
        const view piece = some_columns(b, first, min64(w->columns.cols, b.cols - first));
        const view x = work_like(w, piece);
        if (plain)
            q->lu->gather(q, x, piece, EACH_ROW, w->map);
        else
            copy_view(q, x, piece);
        substitute_both(q, f, trans, x);
        if (plain)
            copy_view(q, piece, x);
        else
            q->lu->gather(q, piece, x, EACH_ROW, w->map);
    }
}

static void getrs_blocked(const queue *q, const factors *f, gpulu_trans trans, view b,
                          const workspace *w)
{
    if (b.skip || b.cols <= w->columns.cols)
        solve_in_workspace(q, f, trans, b, w);
    else
        solve_in_place(q, f, trans, b, w);
}

void getrs(const queue *q, const factors *f, gpulu_trans trans, view b, const workspace *w)
{
    /* The workspace has room for a whole chunk, which is what the call was planned for. */
    const batch_job job = {BATCH_GETRS, f->lu.v,        b,
                           f->p,        .trans = trans, .planned_count = w->columns.count};
    if (stopped(q) || is_empty(b))
        return;
    if (!f->streamed && q->lu->takes_batch(q, &job))
        q->lu->run_batch(q, &job);
    else
        getrs_blocked(q, f, trans, b, w);
}

/* A call may solve for fewer columns than it planned, as in B's last piece. A range of widths that
 * no kernel takes always includes a power of two, so it is enough to ask for those. */
bool getrs_is_one_kernel(const task *t, int64_t right_sides)
{
    batch_job job = job_of(t, NULL, BATCH_GETRS);
    for (int64_t width = 1; in_core(t); width *= 2) {
        job.b = packed(t->a.type, NULL, t->a.rows, min64(width, right_sides), t->chunk);
        if (!t->queue.lu->takes_batch(&t->queue, &job))
            return false;
        if (width >= right_sides)
            return true;
    }
    return false;
}

/* A solve that cannot run in place makes a pass over the factors for each piece of b, so it gets
 * wider pieces. */
static void need_columns(const task *t, int64_t right_sides, bool may_run_in_place,
                         workspace_needs *needs)
{
    const tuning *tune = tuned(&t->queue, t->a);
    const int64_t fit = max64(may_run_in_place ? tune->few_columns : tune->async_columns,
                              tune->work_bytes / (t->a.rows * element_size(t->a.type)));
    raise_to(&needs->columns, max64(1, min64(right_sides, fit)));
    raise_to(&needs->backend.right_sides, right_sides);
    needs->backend.gemm = true;
}

/* A solve in place cannot spare a failed member, so it has to wait for the info or not need it. */
static bool runs_in_place(const task *t)
{
    return !t->async || t->request->nan_rule == NAN_IF_FAILED;
}

void getrs_needs(const task *t, int64_t right_sides, workspace_needs *needs)
{
    if (getrs_is_one_kernel(t, right_sides)) {
        finds_members(t, needs);
        return;
    }
    need_columns(t, right_sides, runs_in_place(t), needs);
    if (takes_trsv(&t->queue, packed(t->a.type, NULL, t->a.rows, right_sides, t->chunk)))
        finds_selection(t, needs);
}

/* ---- The variants. Each solves for one piece of B at a time. ---- */

static void vendor_workspace(const task *t, workspace_needs *needs)
{
    need_columns(t, t->request->operands[OPERAND_B].v.cols, false, needs);
    need_vendor(needs);
}

/* On a copy, since the vendor's routine cannot skip a member. */
static void vendor_piece(const task *t, const chunk *k, view b)
{
    const queue *q = &t->queue;
    const int64_t width = t->work.columns.cols;
    b.skip = failed_members(t, k);
    for (int64_t first = 0; first < b.cols && !stopped(q); first += width) {
        const view piece = some_columns(b, first, min64(width, b.cols - first));
        const view x = work_like(&t->work, piece);
        copy_view(q, x, piece);
        q->lu->vendor_getrs(q, k->a, k->p, t->request->trans, x);
        copy_view(q, piece, x);
    }
    mark_failed(t, k, b);
}

static void vendor_run(const task *t, const chunk *k)
{
    for_each_piece(t, k, vendor_piece);
}

void getrs_workspace(const task *t, workspace_needs *needs)
{
    getrs_needs(t, t->request->operands[OPERAND_B].v.cols, needs);
}

/* A solve that is wider than the workspace is faster in place, where it cannot skip. So a call that
 * may wait reads which members to skip, and solves for the runs between them. */
static void native_piece(const task *t, const chunk *k, view b)
{
    const queue *q = &t->queue;
    const factors f = factors_of(t, k);
    const int32_t *skip = failed_members(t, k);
    const bool by_runs =
        skip && !t->call->async && t->work.columns.cols > 0 && b.cols > t->work.columns.cols;
    runs r;
    b.skip = by_runs ? NULL : skip;
    if (!by_runs)
        getrs(q, &f, t->request->trans, b, &t->work);
    for (runs_start(&r); by_runs && next_run(q, &r, resident(q, integers(skip, 1, k->count)));) {
        factors some = f;
        some.lu = array_members(f.lu, r.first, r.count);
        some.p = member_pivots(f.p, r.first);
        if (r.info == 0)
            getrs(q, &some, t->request->trans, some_members(b, r.first, r.count), &t->work);
    }
    mark_failed(t, k, b);
}

static void native_run(const task *t, const chunk *k)
{
    for_each_piece(t, k, native_piece);
}

static const variant variants[] = {
    {"band", is_band, band_getrs_workspace, band_getrs_run, NULL},
    {"vendor", vendor_applies, vendor_workspace, vendor_run, NULL},
    {"native", always, getrs_workspace, native_run, NULL},
    {0},
};

const operation getrs_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_B] = READ | WRITE | BY_COLUMNS,
                 [OPERAND_PIVOTS] = READ,
                 [OPERAND_INFO] = READ,
                 [OPERAND_ACTIVE] = READ},
    .variants = variants,
    .flops = getrs_flops,
    .cpu_is_faster = has_few_right_sides,
    .sets_last_path = true,
};
