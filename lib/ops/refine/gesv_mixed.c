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
    bool is_rough;            /* see getrf_rough */
    double least_pivot_ratio; /* see pivot_watch */
    int krylov_budget;        /* steps for a column, which cost about as much as the next level */
} level;

static const level ROUGH = {PRECISION_HALF, true, 0x1p-7, 20};
static const level HALF = {PRECISION_HALF, false, 0x1p-7, 20};
static const level SINGLE = {PRECISION_EQUILIBRATED, false, 0x1p-14, 60};

typedef struct mixed_solve {
    refinement r;
    krylov s;
    rough_workspace rough;
} mixed_solve;

static bool goes_alone(const task *t)
{
    return t->a.count == 1 || t->a.rows >= tuned(&t->queue, t->a)->refine_alone_from;
}

/* The same memory, in the type of the fast factors. A batch of small members keeps its own type,
 * since their steps of refinement would cost more than single precision saves. */
static view in_fast_type(const task *t, view v)
{
    if (goes_alone(t) || t->a.rows >= tuned(&t->queue, t->a)->refine_single_from)
        v.type = single_type(v.type);
    return v;
}

static bool may_use_half(const task *t)
{
    const tuning *tune = tuned(&t->queue, in_fast_type(t, t->a));
    return goes_alone(t) && t->a.rows >= tune->half_from && tune->fast_from > 0 && !t->low_memory;
}

/* Returns the bytes that it takes. Unless `base` is NULL, points m at them. */
static int64_t lay_out(const task *t, int64_t count, mixed_solve *m, char *base)
{
    bump_allocator memory = {base, 0};
    const view fast = in_fast_type(t, t->a);
    refinement_take(&m->r, &memory, t, count);
    if (goes_alone(t))
        krylov_take(&m->s, &memory, t->a);
    if (may_use_half(t))
        rough_workspace_take(&m->rough, &memory, tuned(&t->queue, fast), fast);
    return memory.used;
}

static void mixed_workspace(const task *t, workspace_needs *needs)
{
    mixed_solve unused;
    refinement_needs(t, lay_out(t, t->chunk, &unused, NULL), needs);
    needs->one_by_one = goes_alone(t);
    needs->backend.splits = goes_alone(t) && !t->low_memory;
}

/* ---- One matrix ---- */

/* Rounding every entry to half precision does harm in proportion to how many of them count. A row
 * of a random matrix sums to about n / 2 times its largest entry, and such factors do not converge.
 * A row of boundary elements sums to about the root of n times it. */
static bool suits_half(const queue *q, const krylov *s)
{
    const refinement *r = s->system;
    double norm = NAN;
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
static bool factor(const task *t, const queue *q, const mixed_solve *m, level at)
{
    const refinement *r = &m->r;
    queue fast = with_precision(q, at.precision);
    pivot_watch watch = {.least_ratio = at.least_pivot_ratio};
    fast.pivoting = at.is_rough ? GPULU_PIVOTING_NONE : t->queue.pivoting;
    if (at.is_rough)
        getrf_rough(&fast, r->lu, r->p, &m->rough, &watch);
    else if (goes_alone(t) && r->a.rows >= tuned(q, r->lu)->defer_from)
        getrf_few(&fast, r->lu, r->p, &m->s.w, &watch);
    else {
        getrf(&fast, r->lu, r->p, r->info, &m->s.w);
        return true;
    }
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
static bool attempt(const task *t, const queue *q, mixed_solve *m, level at, int32_t *spent)
{
    refinement *r = &m->r;
    const krylov *s = &m->s;
    const bool has_gmres = goes_alone(t) && r->b.cols <= KRYLOV_COLUMNS;
    /* A slow member holds up its whole batch, and is soon solved by full factors. */
    r->least_gain = !goes_alone(t) ? 64 : has_gmres ? 8 : 2;
    r->most_steps = MOST_STEPS_WITHOUT_GMRES;
    if (factor(t, q, m, at))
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

static bool converges(const task *t, const queue *q, mixed_solve *m)
{
    int32_t spent = 0;
    run_refinement_stage(q, &m->r, REFINE_EQUILIBRATE);
    if (may_use_half(t) && suits_half(q, &m->s)) {
        if (attempt(t, q, m, diagonal_dominates(q, m->r.lu) ? ROUGH : HALF, &spent))
            return true;
        run_refinement_stage(q, &m->r, REFINE_EQUILIBRATE);
    }
    return attempt(t, q, m, SINGLE, &spent);
}

static void mixed_run(const task *t, const chunk *k)
{
    queue q = with_precision(&t->queue, PRECISION_FULL);
    q.pivoting = GPULU_PIVOTING_PARTIAL;
    mixed_solve m = {.r = {.a = k->a,
                           .b = k->b,
                           .errors = chunk_values(t, k, REFINED_ERROR),
                           .steps = chunk_values(t, k, REFINED_STEPS)},
                     .s = {.system = &m.r, .w = {in_fast_type(t, t->work.columns), t->work.map}}};
    lay_out(t, k->count, &m, t->memory);
    m.r.lu = in_fast_type(t, m.r.lu);
    m.r.correction = in_fast_type(t, m.r.correction);
    if (converges(t, &q, &m) || !fall_back(t, &q, &m.r))
        task_copy(t, caller_part(t, k, OPERAND_X), resident(&q, m.r.x));
    else
        deliver_sound(t, k, &m.r);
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
