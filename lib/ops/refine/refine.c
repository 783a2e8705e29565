/* Iterative refinement. All members of a chunk take each step together, and the kernels leave out
 * those that are done. The host reads one word for each step. */
#include "ops/refine/refine.h"

#include "ops/getrf/getrf.h"
#include "ops/getrs.h"

enum { SOLVE_COLUMNS = 64 }; /* right-hand sides that are solved for at once */
enum { GEMM_COLUMNS = 8 };   /* for more than these, gemm finds the residual sooner */

static double *allocate_doubles(bump_allocator *memory, int64_t count)
{
    return bump_allocate(memory, count * (int64_t)sizeof(double));
}

void refinement_take(refinement *r, bump_allocator *memory, const task *t, int64_t count)
{
    const datatype type = t->a.type;
    const int64_t n = t->a.rows, cols = t->b_columns;
    r->lu = allocate_matrices(memory, type, n, n, count);
    r->x = allocate_matrices(memory, type, n, cols, count);
    r->residual = allocate_matrices(memory, type, n, cols, count);
    r->correction = allocate_matrices(memory, type, n, cols, count);
    r->p = (pivots){bump_allocate(memory, count * n * (int64_t)sizeof(int32_t)), n, n, 0};
    r->info = bump_allocate(memory, count * (int64_t)sizeof *r->info);
    r->skip = bump_allocate(memory, count * (int64_t)sizeof *r->skip);
    r->signal = bump_allocate(memory, sizeof *r->signal);
    r->row_scale = allocate_doubles(memory, count * n);
    r->col_scale = allocate_doubles(memory, count * n);
    r->sums = allocate_doubles(memory, count * n);
    r->scaled_sums = allocate_doubles(memory, count * n);
    r->columns = bump_allocate(memory, count * cols * (int64_t)sizeof *r->columns);
}

void refinement_needs(const task *t, int64_t bytes, workspace_needs *needs)
{
    const int64_t right_sides = max64(t->b_columns, 2); /* the estimator has two */
    raise_to(&needs->bytes, bytes);
    needs->member_bytes = bytes / t->chunk;
    raise_to(&needs->columns, min64(right_sides, SOLVE_COLUMNS));
    raise_to(&needs->columns,
             getrf_blocked_columns(tuned(&t->queue, t->a), some_members(t->a, 0, 1)));
    raise_to(&needs->backend.right_sides, right_sides);
    needs->backend.gemm = needs->backend.panels = true;
    needs->backend.splits = needs->backend.emulates = false;
    needs->backend.lists = false; /* gemm never sees the caller's B, nor a list of A */
    needs->waits = needs->no_list = true;
}

void run_refinement_stage(const queue *q, refinement *r, refinement_stage stage)
{
    r->stage = stage;
    if (!stopped(q))
        q->lu->refine(q, r);
}

bool stage_signals(const queue *q, refinement *r, refinement_stage stage)
{
    int32_t heard = 0;
    r->stamp++;
    run_refinement_stage(q, r, stage);
    download(q, integers(&heard, 1, 1), integers(r->signal, 1, 1));
    return heard == r->stamp && !stopped(q);
}

bool judge(const queue *q, refinement *r)
{
    if (r->magnitudes || r->b.cols <= GEMM_COLUMNS) {
        run_refinement_stage(q, r, REFINE_RESIDUAL);
    } else {
        copy_view(q, r->residual, r->b);
        subtract_product(q, r->residual, r->a, r->x);
    }
    return stage_signals(q, r, REFINE_JUDGE);
}

void iterate(const queue *q, refinement *r, const workspace *w)
{
    const factors f = resident_factors(q, r->lu, r->p);
    view correction = r->correction;
    correction.skip = r->a.count > 1 ? r->skip : NULL; /* one matrix is faster without */
    r->remeasures = false;
    run_refinement_stage(q, r, REFINE_START);
    for (r->step = 0;; r->step++) {
        getrs(q, &f, GPULU_NO_TRANS, correction, w);
        run_refinement_stage(q, r, REFINE_UPDATE);
        if (!judge(q, r))
            return;
    }
}
