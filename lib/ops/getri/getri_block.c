/* A block of the inverse, from the factors, which stay. Its columns solve A x = e, and its rows
 * solve the transposed system; whichever are fewer are solved for. X is the block. */
#include "ops/band/band.h"
#include "ops/getri/getri.h"
#include "ops/getrs.h"

static view block_of(const request *r)
{
    return r->operands[OPERAND_X].v;
}

/* A large square goes by rows too. That skips more zeros, and has getri's error bound. */
static bool goes_by_rows(const request *r)
{
    const view x = block_of(r);
    return x.rows < x.cols || (x.rows == x.cols && 2 * x.rows > r->operands[OPERAND_A].v.cols);
}

static int64_t solves_for(const request *r)
{
    return min64(block_of(r).rows, block_of(r).cols);
}

/* Copies to the chunk's members of the block, from (i, j) on, except for the failed ones. Only a
 * copy within the backend's memory can skip those by itself. */
static void store(const task *t, const chunk *k, int64_t i, int64_t j, array source)
{
    const queue *q = &t->queue;
    const int32_t *skip = failed_members(t, k);
    array target = array_block(caller_part(t, k, OPERAND_X), i, j, source.v.rows, source.v.cols);
    if (!skip || (q->runtime->space == SPACE_HOST ? on_host : on_device)(target.space)) {
        target.v.skip = skip;
        task_copy(t, target, source);
        return;
    }
    runs r;
    for (runs_start(&r); next_run(q, &r, resident(q, integers(skip, 1, k->count)));)
        if (r.info == 0)
            task_copy(t, array_members(target, r.first, r.count),
                      array_members(source, r.first, r.count));
}

static void need_transfer(const task *t, workspace_needs *needs)
{
    if (!on_device(t->request->operands[OPERAND_X].space))
        raise_to(&needs->backend.transfer_bytes,
                 view_bytes(some_members(block_of(t->request), 0, t->chunk)));
}

/* ---- The whole inverse: getri on a copy of the factors ---- */

/* getri runs on a staged A, which is a copy already, or else on a copy made in the block. In the
 * second case no member may have failed without our knowing: its block must stay unchanged. */
static bool whole_applies(const task *t)
{
    const request *r = t->request;
    const array x = r->operands[OPERAND_X];
    const bool sees_failures = !t->async || (r->failure.known && r->failure.info == 0);
    return in_core(t) && solves_for(r) == t->a.rows &&
           (t->staged[OPERAND_A] ||
            (usable_in_place(t, x) && sees_failures && !(t->wants_vendor && x.v.list)));
}

static void whole_workspace(const task *t, workspace_needs *needs)
{
    if (getri_variant(t)->workspace)
        getri_variant(t)->workspace(t, needs);
    needs->backend.lists |= block_of(t->request).list != NULL;
    need_transfer(t, needs);
}

static void whole_run(const task *t, const chunk *k)
{
    const array lu = resident(&t->queue, k->a);
    chunk copy = *k;
    if (!t->staged[OPERAND_A]) {
        store(t, k, 0, 0, lu);
        copy.a = caller_part(t, k, OPERAND_X).v;
    }
    if (!stopped(&t->queue))
        getri_variant(t)->run(t, &copy);
    if (t->staged[OPERAND_A])
        store(t, k, 0, 0, lu);
}

/* ---- Solving for unit vectors ---- */

typedef struct unit_vectors {
    gpulu_trans trans;
    view x, spare;
    int64_t first;  /* column c of x is zero but for a one in row first + c */
    int64_t l_from; /* the rows and columns of L before this one play no part */
} unit_vectors;

/* Returns x or spare, whichever has the solutions. */
typedef view (*unit_solver)(const task *t, const chunk *k, const unit_vectors *e);

/* The workspace is two pieces: a permutation goes from one to the other. */
static void pieces_workspace(const task *t, workspace_needs *needs)
{
    const tuning *tune = tuned(&t->queue, t->a);
    const int64_t fit =
        max64(tune->async_columns, tune->work_bytes / (t->a.cols * element_size(t->a.type)));
    raise_to(&needs->columns, 2 * min64(solves_for(t->request), fit));
    raise_to(&needs->least_columns, 2);
    raise_to(&needs->backend.right_sides, solves_for(t->request));
    need_transfer(t, needs);
}

static void solve_in_pieces(const task *t, const chunk *k, int64_t l_from, unit_solver solve)
{
    const queue *q = &t->queue;
    const request *r = t->request;
    const view x = block_of(r);
    const bool by_rows = goes_by_rows(r);
    const int64_t width = t->work.columns.cols / 2;
    const view both = work_like(&t->work, some_members(t->work.columns, 0, k->count));
    for (int64_t done = 0; done < solves_for(r) && !stopped(q); done += width) {
        const int64_t size = min64(width, solves_for(r) - done);
        const unit_vectors e = {by_rows ? GPULU_TRANS : GPULU_NO_TRANS, some_columns(both, 0, size),
                                some_columns(both, width, size),
                                done + (by_rows ? r->top : r->left), l_from};
        q->blas->fill(q, some_rows(e.x, 0, e.first), FILL_ZERO);
        q->blas->fill(q, rows_from(e.x, e.first), FILL_IDENTITY);
        const view solved = solve(t, k, &e);
        if (by_rows)
            store(t, k, done, 0, transposed(resident(q, some_rows(solved, r->left, x.cols))));
        else
            store(t, k, 0, done, resident(q, some_rows(solved, r->top, x.rows)));
    }
}

static void band_workspace(const task *t, workspace_needs *needs)
{
    pieces_workspace(t, needs);
    band_solve_needs(t, solves_for(t->request), 0, needs);
}

static view solve_with_band(const task *t, const chunk *k, const unit_vectors *e)
{
    band_solve(t, k, e->trans, e->x, 0);
    return e->x;
}

static void band_run(const task *t, const chunk *k)
{
    solve_in_pieces(t, k, 0, solve_with_band);
}

static void vendor_workspace(const task *t, workspace_needs *needs)
{
    pieces_workspace(t, needs);
    need_vendor(needs);
}

static view vendor_solve(const task *t, const chunk *k, const unit_vectors *e)
{
    t->queue.lu->vendor_getrs(&t->queue, k->a, k->p, e->trans, e->x);
    return e->x;
}

static void vendor_run(const task *t, const chunk *k)
{
    solve_in_pieces(t, k, 0, vendor_solve);
}

static bool one_kernel_applies(const task *t)
{
    return getrs_is_one_kernel(t, solves_for(t->request));
}

static view one_kernel_solve(const task *t, const chunk *k, const unit_vectors *e)
{
    const factors f = factors_of(t, k);
    getrs(&t->queue, &f, e->trans, e->x, &t->work);
    return e->x;
}

static void one_kernel_run(const task *t, const chunk *k)
{
    solve_in_pieces(t, k, 0, one_kernel_solve);
}

static void trimmed_workspace(const task *t, workspace_needs *needs)
{
    pieces_workspace(t, needs);
    raise_to(&needs->host_bytes, view_bytes(integers(NULL, t->a.rows, 1)));
    needs->kernel_key = (uint64_t)(t->request->top << 32 | t->request->left);
    needs->backend.gemm = true;
}

/* Substitutes with a triangle's rows and columns from `first` on, or from a little earlier so that
 * they stay aligned. */
static void substitute_from(const queue *q, const factors *f, triangle part, gpulu_trans trans,
                            view b, int64_t first)
{
    const int64_t start = first - first % tuned(q, b)->triangle_leaf;
    const factors rest = factors_from(f, start);
    substitute(q, &rest, part, trans, rows_from(b, start));
}

/* Each triangle is used only in part. The first solve skips the zeros with which its right-hand
 * sides start, and the second stops before the entries that nobody wants. */
static view trimmed_solve(const task *t, const chunk *k, const unit_vectors *e)
{
    const queue *q = &t->queue;
    const factors f = factors_of(t, k);
    const bool by_rows = e->trans != GPULU_NO_TRANS;
    q->lu->pivot_map(q, k->p, t->a.rows, k->count, by_rows, t->work.map);
    if (by_rows) {
        substitute_from(q, &f, UPPER, e->trans, e->x, e->first);
        substitute_from(q, &f, LOWER, e->trans, e->x, e->l_from);
    }
    if (!stopped(q))
        q->lu->gather(q, e->spare, e->x, EACH_ROW, t->work.map);
    if (!by_rows) {
        substitute_from(q, &f, LOWER, e->trans, e->spare, e->l_from);
        substitute_from(q, &f, UPPER, e->trans, e->spare, t->request->top);
    }
    return e->spare;
}

/* The swaps take none of the rows from `first` up to `end` above the row that this returns. */
static int64_t highest_reached(const int32_t *swaps, int64_t n, int64_t first, int64_t end)
{
    int64_t highest = first;
    for (int64_t i = 0; i < n; i++) {
        const int64_t other = swaps[i] - 1;
        if (other < i) /* only pivots from elsewhere point up */
            return 0;
        if (other >= first && other < end)
            highest = min64(highest, i);
    }
    return highest;
}

/* Which part of L matters depends on the pivots. One matrix's are read, if the call may wait. */
static void trimmed_run(const task *t, const chunk *k)
{
    const request *r = t->request;
    const int64_t n = t->a.rows;
    int64_t l_from = 0;
    if (t->a.count == 1 && !t->call->async && r->left >= tuned(&t->queue, t->a)->triangle_leaf) {
        download(&t->queue, integers(t->host_memory, n, 1), integers(k->p.data, n, 1));
        if (!stopped(&t->queue))
            l_from = highest_reached(t->host_memory, n, r->left, r->left + block_of(r).cols);
    }
    solve_in_pieces(t, k, l_from, trimmed_solve);
}

/* Each solve takes at most the whole of L, and U from the block's first row on. */
static double getri_block_flops(const request *r)
{
    const view a = r->operands[OPERAND_A].v;
    const double n = (double)a.rows;
    const double rest = n - (double)r->top;
    if (r->band.exists)
        return solve_flops(r, solves_for(r));
    if (solves_for(r) == a.rows)
        return getri_flops(r);
    return flops_for(a.type, (double)a.count * (double)solves_for(r) * (n * n + rest * rest) / 2);
}

static bool cpu_is_faster(const tuning *gpu, const request *r)
{
    return solves_for(r) <= CPU_COLUMNS || has_few_flops(gpu, r);
}

static const variant variants[] = {
    {"band", is_band, band_workspace, band_run, NULL},
    {"whole", whole_applies, whole_workspace, whole_run, NULL},
    {"vendor", vendor_applies, vendor_workspace, vendor_run, NULL},
    {"one kernel", one_kernel_applies, pieces_workspace, one_kernel_run, NULL},
    {"trimmed", always, trimmed_workspace, trimmed_run, NULL},
    {0},
};

const operation getri_block_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_X] = MATRIX | WRITE | UNSTAGED,
                 [OPERAND_PIVOTS] = READ,
                 [OPERAND_INFO] = READ},
    .variants = variants,
    .flops = getri_block_flops,
    .cpu_is_faster = cpu_is_faster,
    .sets_last_path = true,
};
