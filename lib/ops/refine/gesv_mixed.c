/* gesv in mixed precision: equilibrate, factor in the cheapest precision that promises to converge,
 * and refine in the working one. Where that stalls, a single matrix goes on by GMRES, and then with
 * better factors. The last resort is plain getrf and getrs. */
#include "ops/getrf/getrf.h"
#include "ops/getrs.h"
#include "ops/refine/gmres.h"
#include "ops/refine/refine.h"

enum { MOST_STEPS_WITHOUT_GMRES = 30, KRYLOV_COLUMNS = 16 };

/* A kind of fast factors. */
typedef struct level {
    precision precision;
    double least_pivot_ratio; /* see pivot_watch */
    int krylov_budget;        /* steps for a column, which cost about as much as the next level */
} level;

static const level HALF = {PRECISION_HALF, 0x1p-7, 20};
static const level SINGLE = {PRECISION_EQUILIBRATED, 0x1p-17, 60};

static bool goes_alone(const task *t)
{
    return t->a.count == 1 || t->a.rows >= tuned(&t->queue, t->a)->refine_alone_from;
}

/* Returns the bytes that it takes. Unless `base` is NULL, points r and s at them. */
static int64_t lay_out(const task *t, int64_t count, refinement *r, krylov *s, char *base)
{
    bump_allocator memory = {base, 0};
    refinement_take(r, &memory, t, count);
    if (goes_alone(t))
        krylov_take(s, &memory, t->a);
    return memory.used;
}

static void mixed_workspace(const task *t, workspace_needs *needs)
{
    refinement r;
    krylov s;
    refinement_needs(t, lay_out(t, t->chunk, &r, &s, NULL), needs);
    needs->one_by_one = goes_alone(t);
    needs->backend.splits = goes_alone(t) && !t->low_memory;
}

/* The same memory, holding single-precision numbers. */
static view in_single(view v)
{
    v.type = single_type(v.type);
    return v;
}

/* ---- One matrix ---- */

/* Rounding every entry to half precision does harm in proportion to how many of them count. A row
 * of a random matrix sums to about n / 2 times its largest entry, and such factors do not converge.
 * A row of boundary elements sums to about the root of n times it. */
static bool suits_half(const task *t, const queue *q, const krylov *s)
{
    const refinement *r = s->system;
    const tuning *tune = tuned(q, r->lu);
    double norm = NAN;
    if (r->a.rows < tune->half_from || tune->fast_from == 0 || t->low_memory)
        return false;
    q->blas->reduce(q, doubles(r->scaled_sums, r->a.rows, 1), EACH_COLUMN, REDUCE_MAX, UNSCALED,
                    s->rhs_scale);
    download(q, doubles(&norm, 1, 1), doubles(s->rhs_scale, 1, 1));
    return norm <= 8 * sqrt((double)r->a.rows);
}

/* Returns the column whose excess is largest, or NaN. */
static int64_t find_worst(const queue *q, const refinement *r, column_state *worst)
{
    column_state states[KRYLOV_COLUMNS] = {0};
    const int64_t words = r->b.cols * (int64_t)(sizeof *states / sizeof(double));
    int64_t found = 0;
    download(q, doubles(&states->norm, words, 1), doubles(&r->columns->norm, words, 1));
    for (int64_t j = 1; j < r->b.cols; j++)
        found = states[j].excess > states[found].excess || isnan(states[j].excess) ? j : found;
    *worst = states[found];
    return found;
}

/* Works on the worst column in turn, while that gets anywhere. Returns the steps taken. */
static int32_t go_on_by_gmres(const queue *q, refinement *r, const krylov *s, int budget)
{
    int spent[KRYLOV_COLUMNS] = {0};
    int32_t total = 0;
    column_state now;
    r->remeasures = true;
    for (int64_t j = find_worst(q, r, &now); now.excess > 1 && isfinite(now.excess);) {
        const int64_t column = j;
        const double before = now.excess;
        const int steps = correct_by_gmres(q, s, j, 4 * before, budget - spent[j]);
        total += steps < 0 ? -steps : steps;
        if (steps <= 0)
            break;
        spent[j] += steps;
        judge(q, r);
        j = find_worst(q, r, &now);
        if (j == column && now.excess * 2 > before)
            break;
    }
    r->remeasures = false;
    return total;
}

/* Returns false if the factors were given up half way. */
static bool factor(const task *t, const queue *q, const refinement *r, const workspace *w, level at)
{
    queue fast = with_precision(q, at.precision);
    pivot_watch watch = {.least_ratio = at.least_pivot_ratio};
    fast.pivoting = t->queue.pivoting;
    if (!goes_alone(t) || r->a.rows < tuned(q, r->lu)->defer_from) {
        getrf(&fast, r->lu, r->p, r->info, w);
        return true;
    }
    getrf_few(&fast, r->lu, r->p, w, &watch);
    if (!stopped(q) && !watch.gave_up)
        q->lu->compute_info(q, r->lu, false, r->info);
    return !watch.gave_up;
}

/* Leaves the columns as if the factors were singular. */
static void give_up(const queue *q, refinement *r)
{
    const int32_t singular = 1;
    upload(q, integers(r->info, 1, 1), integers(&singular, 1, 1));
    run_refinement_stage(q, r, REFINE_START);
    r->step = 0;
}

/* ---- A chunk ---- */

/* Factors the equilibrated matrices, and refines. Returns whether every member has converged. Adds
 * to `spent` the steps that the columns' states will not count. */
static bool attempt(const task *t, const queue *q, refinement *r, const krylov *s, level at,
                    int32_t *spent)
{
    const bool has_gmres = goes_alone(t) && r->b.cols <= KRYLOV_COLUMNS;
    /* A slow member holds up its whole batch, and is soon solved by full factors. */
    r->least_gain = !goes_alone(t) ? 64 : has_gmres ? 8 : 2;
    r->most_steps = MOST_STEPS_WITHOUT_GMRES;
    if (factor(t, q, r, &s->w, at))
        iterate(q, r, &s->w);
    else
        give_up(q, r);
    const int32_t plain_steps = r->step;
    r->step = *spent;
    bool has_stalled = stage_signals(q, r, REFINE_CONCLUDE);
    if (has_stalled && has_gmres) {
        r->step = *spent += go_on_by_gmres(q, r, s, at.krylov_budget);
        has_stalled = stage_signals(q, r, REFINE_CONCLUDE);
    }
    *spent += plain_steps;
    return !has_stalled;
}

/* Solves for the members that are not skipped. Returns whether any of them has failed. */
static bool fall_back(const task *t, const queue *q, refinement *r)
{
    view lu = r->lu, x = r->x;
    lu.type = x.type;
    const factors f = resident_factors(q, lu, r->p);
    lu.skip = x.skip = r->a.count > 1 ? r->skip : NULL;
    copy_view(q, lu, r->a);
    getrf(q, lu, r->p, r->info, &t->work);
    copy_view(q, x, r->b);
    getrs(q, &f, GPULU_NO_TRANS, x, &t->work);
    r->remeasures = true;
    judge(q, r);
    return stage_signals(q, r, REFINE_CONCLUDE);
}

/* A failed member's x stays as it was. */
static void deliver_sound(const task *t, const chunk *k, const refinement *r)
{
    const queue *q = &t->queue;
    runs run;
    for (runs_start(&run); next_run(q, &run, resident(q, integers(r->info, 1, k->count)));) {
        note_failure(&t->request->failure, run.info, k->first + run.first);
        if (run.info == 0)
            task_copy(t, array_members(caller_part(t, k, OPERAND_X), run.first, run.count),
                      resident(q, some_members(r->x, run.first, run.count)));
    }
}

static bool converges(const task *t, const queue *q, refinement *r, const krylov *s)
{
    int32_t spent = 0;
    run_refinement_stage(q, r, REFINE_EQUILIBRATE);
    if (goes_alone(t) && suits_half(t, q, s)) {
        if (attempt(t, q, r, s, HALF, &spent))
            return true;
        run_refinement_stage(q, r, REFINE_EQUILIBRATE);
    }
    return attempt(t, q, r, s, SINGLE, &spent);
}

static void mixed_run(const task *t, const chunk *k)
{
    queue q = with_precision(&t->queue, PRECISION_FULL);
    q.pivoting = GPULU_PIVOTING_PARTIAL;
    refinement r = {.a = k->a,
                    .b = k->b,
                    .errors = chunk_values(t, k, REFINED_ERROR),
                    .steps = chunk_values(t, k, REFINED_STEPS)};
    krylov s = {.system = &r, .w = {in_single(t->work.columns), t->work.map}};
    lay_out(t, k->count, &r, &s, t->memory);
    r.lu = in_single(r.lu);
    r.correction = in_single(r.correction);
    if (converges(t, &q, &r, &s) || !fall_back(t, &q, &r))
        task_copy(t, caller_part(t, k, OPERAND_X), resident(&q, r.x));
    else
        deliver_sound(t, k, &r);
}

/* The factorization, and about a quarter more for the refinement. */
static double gesv_mixed_flops(const request *r)
{
    return 1.25 * getrf_flops(r);
}

static const variant variants[] = {{"refined", in_core, mixed_workspace, mixed_run, NULL}, {0}};

const operation gesv_mixed_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_B] = READ,
                 [OPERAND_X] = MATRIX | WRITE | UNSTAGED,
                 [REFINED_ERROR] = WRITE,
                 [REFINED_STEPS] = WRITE},
    .variants = variants,
    .flops = gesv_mixed_flops,
    .cpu_is_faster = has_few_flops,
    .sets_last_path = true,
};
