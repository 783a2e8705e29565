/* getri in place, in 4n^3/3 flops: solve Y U = I, then X L = Y, then undo the swaps on the columns.
 * Each row of X comes from substitution, which is what keeps |I - XA| small. */
#include "ops/getri/getri.h"

/* Right-looking: each block row of U moves to the workspace, leaving that of the identity.
 * Returns where the last one starts. Its diagonal block stays in the workspace. */
static int64_t invert_upper(const queue *q, view a, const workspace *w)
{
    const int64_t width = w->columns.cols;
    for (int64_t k = 0;; k += width) {
        const int64_t size = min64(width, a.rows - k);
        const view row = block(a, k, k, size, a.cols - k);
        const view u = work_like(w, row);
        const view solved = block(a, 0, k, k + size, size);
        q->lu->exchange(q, TAKE_ALL, row, u);
        trsm_right(q, UPPER, some_columns(u, 0, size), solved);
        if (k + size == a.rows || stopped(q))
            return k;
        subtract_product(q, block(a, 0, k + size, k + size, a.cols - k - size), solved,
                         columns_from(u, size));
        q->lu->exchange(q, RESTORE_LOWER, some_columns(row, 0, size), some_columns(u, 0, size));
    }
}

/* Left-looking, from the last block column to the first: each of L's moves to the workspace. */
static void divide_by_lower(const queue *q, view a, int64_t last, const workspace *w)
{
    for (int64_t k = last; k >= 0 && !stopped(q); k -= w->columns.cols) {
        const int64_t size = min64(w->columns.cols, a.cols - k);
        const view column = some_columns(a, k, size);
        const view l = work_like(w, rows_from(column, k));
        if (k != last)
            q->lu->exchange(q, TAKE_LOWER, rows_from(column, k), l);
        subtract_product(q, column, columns_from(a, k + size), rows_from(l, size));
        trsm_right(q, LOWER, some_rows(l, 0, size), column);
    }
}

/* Solving for the transpose makes |I - XA| small, as LAPACK's getri does. */
static void invert_by_vendor(const queue *q, view lu, pivots p, const workspace *w)
{
    const view x = work_like(w, lu);
    q->blas->fill(q, x, FILL_IDENTITY);
    q->lu->vendor_getrs(q, lu, p, GPULU_TRANS, x);
    q->blas->copy(q, resident(q, lu), transposed(resident(q, x)));
}

static void vendor_workspace(const task *t, workspace_needs *needs)
{
    raise_to(&needs->columns, t->a.cols);
    raise_to(&needs->least_columns, t->a.cols);
    need_vendor(needs);
}

/* The vendor's routine cannot skip a member, so it is given the runs between the failed ones. */
static void vendor_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    runs r;
    if (!failed_members(t, k))
        invert_by_vendor(q, k->a, k->p, &t->work);
    else
        for (runs_start(&r); next_run(q, &r, resident(q, integers(k->info, 1, k->count)));)
            if (r.info == 0)
                invert_by_vendor(q, some_members(k->a, r.first, r.count),
                                 member_pivots(k->p, r.first), &t->work);
    mark_failed(t, k, k->a);
}

static bool one_kernel_applies(const task *t)
{
    return one_kernel_does(t, BATCH_GETRI);
}

static void one_kernel_run(const task *t, const chunk *k)
{
    batch_job job = job_of(t, k, BATCH_GETRI);
    job.a.skip = failed_members(t, k);
    t->queue.lu->run_batch(&t->queue, &job);
    mark_failed(t, k, k->a);
}

static bool copied_applies(const task *t)
{
    const batch_job job = job_on_copy(t, NULL, BATCH_GETRI);
    return in_core(t) && !t->low_memory && t->queue.lu->takes_batch(&t->queue, &job);
}

/* One kernel reads a copy of the factors, and writes the inverse over them. */
static void copied_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    batch_job job = job_on_copy(t, k, BATCH_GETRI);
    job.a.skip = failed_members(t, k);
    copy_view(q, job.a, k->a);
    q->lu->run_batch(q, &job);
    mark_failed(t, k, k->a);
}

static int64_t block_width(const task *t)
{
    const tuning *tune = tuned(&t->queue, t->a);
    const int64_t least =
        t->a.count > tune->few_members ? tune->least_block : tune->inverse_block / 4;
    const int64_t share = t->a.rows / WORKSPACE_SHARE / least * least;
    return min64(t->a.rows, max64(least, min64(share, tune->inverse_block)));
}

static void blocked_workspace(const task *t, workspace_needs *needs)
{
    raise_to(&needs->columns, block_width(t));
    needs->backend.gemm = true;
    if (t->chunk == 1)
        return;
    /* For the list of the sound members. */
    raise_to(&needs->bytes, view_bytes(pointers(NULL, t->chunk)));
    raise_to(&needs->host_bytes, view_bytes(pointers(NULL, t->chunk)));
    needs->backend.lists = true;
}

/* The chunk's members that have not failed, as one batch. Inverting them in several would let
 * cuBLAS choose several kernels, and give equal members different bits. It waits for the info. */
static view sound_members(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    void **list = t->host_memory;
    view sound = k->a;
    view given = k->a;
    runs r;
    sound.count = 0;
    for (runs_start(&r); next_run(q, &r, resident(q, integers(k->info, 1, k->count)));)
        sound.count += r.info == 0 ? r.count : 0;
    if (sound.count == 0 || sound.count == k->count)
        return sound;
    if (given.list) {
        download(q, pointers(list, k->count), pointers(given.list, k->count));
        given.list = list;
    }
    sound.count = sound.offset = 0;
    for (runs_start(&r); next_run(q, &r, resident(q, integers(k->info, 1, k->count)));)
        for (int64_t m = r.first; m < r.first + r.count && r.info == 0; m++)
            list[sound.count++] = member(given, m);
    sound.list = t->memory;
    sound.data = NULL;
    upload(q, pointers(sound.list, sound.count), pointers(list, sound.count));
    return sound;
}

/* gemm cannot skip a member. Where the call may not wait for the info, it is given zeros to
 * subtract from the failed ones. That leaves them as they were, except that NaN can spread within
 * one. */
static void blocked_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    workspace w = t->work;
    view lu = k->a;
    w.columns.cols = min64(w.columns.cols, block_width(t));
    lu.skip = failed_members(t, k);
    const view inverted = lu.skip && !t->call->async ? sound_members(t, k) : lu;
    if (inverted.count == k->count)
        lu.skip = inverted.skip;
    if (inverted.count > 0 && !stopped(q)) {
        divide_by_lower(q, inverted, invert_upper(q, inverted, &w), &w);
        permute_columns(q, lu, k->p, true, &w);
    }
    mark_failed(t, k, k->a);
}

static const variant variants[] = {
    {"vendor", vendor_applies, vendor_workspace, vendor_run, NULL},
    {"one kernel", one_kernel_applies, finds_members, one_kernel_run, NULL},
    {"copied", copied_applies, finds_members_and_copy, copied_run, NULL},
    {"blocked", in_core, blocked_workspace, blocked_run, NULL},
    {"out-of-core", is_streamed, getri_out_of_core_workspace, getri_out_of_core_run, NULL},
    {0},
};

const variant *getri_variant(const task *t)
{
    const variant *v = variants;
    while (!v->applies(t))
        v++;
    return v;
}

const operation getri_operation = {
    .operands = {[OPERAND_A] = READ | WRITE, [OPERAND_PIVOTS] = READ, [OPERAND_INFO] = READ},
    .variants = variants,
    .flops = getri_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
};
