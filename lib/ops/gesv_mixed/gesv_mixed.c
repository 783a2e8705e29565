/* gesv in mixed precision: the memory for refine.c, and its reports. Members go one by one. */
#include "ops/gesv_mixed/refine.h"
#include "ops/getrf/getrf.h"

enum { SOLVE_COLUMNS = 64 }; /* right-hand sides that are solved for at once */

static view allocate_aligned(bump_allocator *memory, datatype type, int64_t rows, int64_t cols)
{
    return some_rows(allocate_matrices(memory, type, round_up(rows, 4), cols, 1), 0, rows);
}

static double *allocate_doubles(bump_allocator *memory, int64_t count)
{
    return bump_allocate(memory, count * (int64_t)sizeof(double));
}

/* Returns the bytes that it takes. Unless `base` is NULL, points s at them. */
static int64_t lay_out(const task *t, refinement *s, char *base)
{
    const datatype type = t->a.type;
    const int64_t n = t->a.rows;
    const int64_t cols = t->b_columns;
    const int64_t work_columns =
        max64(min64(cols, SOLVE_COLUMNS),
              getrf_blocked_columns(tuned(&t->queue, t->a), some_members(t->a, 0, 1)));
    bump_allocator memory = {base, 0};
    s->x = allocate_aligned(&memory, type, n, cols);
    s->lu = allocate_aligned(&memory, type, n, n);
    s->residual = allocate_aligned(&memory, type, n, cols);
    s->fast_x = allocate_aligned(&memory, single_type(type), n, cols);
    s->basis = allocate_aligned(&memory, type, n, KRYLOV_STEPS + 1);
    s->directions = allocate_aligned(&memory, type, n, KRYLOV_STEPS);
    s->coefficients = allocate_aligned(&memory, type, KRYLOV_STEPS + 1, 1);
    s->p = (pivots){bump_allocate(&memory, n * (int64_t)sizeof(int32_t)), n, n, 0};
    s->info = bump_allocate(&memory, sizeof(int32_t));
    s->row_scale = allocate_doubles(&memory, n);
    s->col_scale = allocate_doubles(&memory, n);
    s->col_unscale = allocate_doubles(&memory, n);
    s->sums = allocate_doubles(&memory, n);
    s->rhs_scale = allocate_doubles(&memory, cols);
    s->norms = allocate_doubles(&memory, 4 * cols);
    s->w.columns = allocate_aligned(&memory, type, n, work_columns);
    s->w.map = bump_allocate(&memory, n * (int64_t)sizeof(int32_t));
    return memory.used;
}

static void refined_workspace(const task *t, workspace_needs *needs)
{
    refinement unused;
    raise_to(&needs->bytes, lay_out(t, &unused, NULL));
    raise_to(&needs->host_bytes, view_bytes(doubles(NULL, 4 * t->b_columns, 1)));
    raise_to(&needs->backend.right_sides, t->b_columns);
    needs->backend.gemm = needs->backend.panels = true;
    needs->backend.splits = !t->low_memory;
    needs->backend.emulates = false;
    needs->backend.lists = false; /* gemm never sees the caller's B, nor a list of A */
    needs->waits = needs->one_by_one = needs->no_list = true;
}

static void refined_run(const task *t, const chunk *k)
{
    queue q = with_precision(&t->queue, PRECISION_FULL);
    q.pivoting = GPULU_PIVOTING_PARTIAL;
    refinement s = {
        .a = k->a, .b = k->b, .fast_pivoting = t->queue.pivoting, .host_norms = t->host_memory};
    lay_out(t, &s, t->memory);
    const refinement_report report = refine(&q, &s);
    note_failure(&t->request->failure, report.info, k->first);
    if (report.info == 0)
        task_copy(t, caller_part(t, k, OPERAND_X), resident(&q, s.x));
    task_report(t, k, REFINED_ERROR, &report.backward_error);
    task_report(t, k, REFINED_STEPS, &report.iterations);
}

/* The factorization, and about a quarter more for the refinement. */
static double gesv_mixed_flops(const request *r)
{
    return 1.25 * getrf_flops(r);
}

static bool has_small_members(const tuning *gpu, const request *r)
{
    const view a = r->operands[OPERAND_A].v;
    return suits_cpu(gpu, a.type, factor_flops(a));
}

static const variant variants[] = {{"refined", in_core, refined_workspace, refined_run, NULL}, {0}};

const operation gesv_mixed_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_B] = READ,
                 [OPERAND_X] = MATRIX | WRITE | UNSTAGED,
                 [REFINED_ERROR] = WRITE | UNSTAGED,
                 [REFINED_STEPS] = WRITE | UNSTAGED},
    .variants = variants,
    .flops = gesv_mixed_flops,
    .cpu_is_faster = has_small_members,
    .sets_last_path = true,
};
