/* The reciprocal condition number, from Hager's estimate of |inv(A)|_1 as Higham refined it
 * (ACM TOMS 14, 1988). The solves run on the backend for all members in step; the few vector
 * operations between them run on the host. The infinity norm is the 1-norm of the adjoint. */
#include "ops/getrs.h"
#include "support/host.h"

enum { MOST_ROUNDS = 5 };

typedef struct search {
    double scale;    /* of the vectors, chosen so that neither they nor the solutions overflow */
    double estimate; /* times scale */
    int64_t column;  /* of the inverse, last tried */
    bool over;
} search;

typedef struct estimator {
    const queue *q;
    const factors *f;
    const workspace *w;
    view vectors, host;
    search *searches;
    bool of_adjoint; /* it is that matrix's condition that is estimated */
} estimator;

static void apply_inverse(const estimator *e, bool adjoint)
{
    const gpulu_trans trans = adjoint != e->of_adjoint ? GPULU_CONJ_TRANS : GPULU_NO_TRANS;
    upload(e->q, e->vectors, e->host);
    getrs(e->q, e->f, trans, e->vectors, e->w);
    download(e->q, e->host, e->vectors);
}

static double sum_of_moduli(view x, int64_t k)
{
    double sum = 0;
    for (int64_t i = 0; i < x.rows; i++)
        sum += modulus(load_element(x.type, member(x, k), i));
    return sum;
}

/* Takes in inv(A) x, and replaces it with its signs. Returns whether any search goes on. */
static bool weigh(const estimator *e)
{
    const view x = e->host;
    bool going = false;
    for (int64_t k = 0; k < x.count; k++) {
        search *s = &e->searches[k];
        const double sum = sum_of_moduli(x, k);
        if (!s->over) {
            s->over = !(sum > s->estimate) || isinf(sum);
            s->estimate = worse(s->estimate, sum);
        }
        going |= !s->over;
        for (int64_t i = 0; i < x.rows; i++) {
            const double complex value = load_element(x.type, member(x, k), i);
            const double size = modulus(value);
            store_element(x.type, member(x, k), i, (size > 0 ? value / size : 1) * s->scale);
        }
    }
    return going;
}

/* Takes in the gradient, and replaces it with the unit vector along which it is steepest. */
static bool choose_column(const estimator *e)
{
    const view x = e->host;
    bool going = false;
    for (int64_t k = 0; k < x.count; k++) {
        search *s = &e->searches[k];
        int64_t best = 0;
        double steepest = 0;
        for (int64_t i = 0; i < x.rows; i++) {
            const double size = modulus(load_element(x.type, member(x, k), i));
            best = size > steepest ? i : best;
            steepest = fmax(size, steepest);
            store_element(x.type, member(x, k), i, 0);
        }
        store_element(x.type, member(x, k), best, s->scale);
        s->over |= best == s->column;
        s->column = best;
        going |= !s->over;
    }
    return going;
}

/* A vector of 1-norm `scale`: level, or a ramp of alternating signs, which catches the matrices
 * that fool the search. */
static void start_from(const estimator *e, bool ramp)
{
    const view x = e->host;
    const double n = (double)x.rows;
    for (int64_t k = 0; k < x.count; k++)
        for (int64_t i = 0; i < x.rows; i++) {
            const double shape = ramp ? (i % 2 ? -1 : 1) * (1 + (double)i / (n - 1)) / 1.5 : 1;
            store_element(x.type, member(x, k), i, shape / n * e->searches[k].scale);
        }
    apply_inverse(e, false);
}

static void run_searches(const estimator *e)
{
    start_from(e, false);
    for (int round = 1; weigh(e) && round < MOST_ROUNDS && !stopped(e->q); round++) {
        apply_inverse(e, true);
        if (!choose_column(e))
            break;
        apply_inverse(e, false);
    }
    if (e->host.rows == 1)
        return;
    start_from(e, true);
    for (int64_t k = 0; k < e->host.count; k++)
        e->searches[k].estimate = worse(e->searches[k].estimate, sum_of_moduli(e->host, k));
}

/* What the host keeps for a chunk. */
typedef struct host_layout {
    view vectors;
    search *searches;
    double *rconds;
    int32_t *info;
} host_layout;

/* Returns the bytes that it takes. Unless `base` is NULL, points h at them. */
static int64_t lay_out_host(view a, int64_t count, host_layout *h, char *base)
{
    bump_allocator memory = {base, 0};
    h->vectors = allocate_vectors(&memory, a.type, a.rows, count);
    h->searches = bump_allocate(&memory, count * (int64_t)sizeof *h->searches);
    h->rconds = bump_allocate(&memory, count * (int64_t)sizeof *h->rconds);
    h->info = bump_allocate(&memory, count * (int64_t)sizeof *h->info);
    return memory.used;
}

static void estimate_workspace(const task *t, workspace_needs *needs)
{
    host_layout unused;
    bump_allocator memory = {NULL, 0};
    allocate_matrices(&memory, t->a.type, t->a.rows, 1, t->chunk);
    raise_to(&needs->bytes, memory.used);
    raise_to(&needs->host_bytes, lay_out_host(t->a, t->chunk, &unused, NULL));
    getrs_needs(t, 1, needs);
    needs->waits = true;
}

static void estimate_run(const task *t, const chunk *part)
{
    const queue *q = &t->queue;
    const int64_t count = part->count;
    const double *norms =
        (const double *)member(t->request->operands[OPERAND_VALUE_0].v, part->first);
    const factors f = factors_of(t, part);
    bump_allocator memory = {t->memory, 0};
    host_layout h;
    lay_out_host(t->a, count, &h, t->host_memory);
    const view vectors = allocate_matrices(&memory, t->a.type, t->a.rows, 1, count);
    const estimator e = {
        q, &f, &t->work, vectors, h.vectors, h.searches, t->request->trans != GPULU_NO_TRANS};
    download(q, integers(h.info, 1, count), integers(part->info, 1, count));
    for (int64_t k = 0; k < count && !stopped(q); k++) {
        const bool usable = h.info[k] == 0 && norms[k] > 0 && isfinite(norms[k]);
        h.searches[k] = (search){usable ? ldexp(1, ilogb(norms[k]) / 2) : 1, 0, -1, !usable};
    }
    if (!stopped(q))
        run_searches(&e);
    for (int64_t k = 0; k < count && !stopped(q); k++) {
        const double condition = h.searches[k].estimate * (norms[k] / h.searches[k].scale);
        /* A solve that overflowed leaves NaN: the matrix is singular to working precision. */
        h.rconds[k] = h.info[k] < 0 || isnan(norms[k])  ? NAN
                      : h.info[k] == 0 && condition > 0 ? 1 / condition
                                                        : 0;
    }
    task_report(t, part, OPERAND_VALUE_1, h.rconds);
}

/* The search usually ends after about six solves. */
static double gecon_flops(const request *r)
{
    const view a = r->operands[OPERAND_A].v;
    return flops_for(a.type, 6 * (double)a.count * (double)a.rows * (double)a.cols);
}

static const variant variants[] = {{"estimate", always, estimate_workspace, estimate_run, NULL},
                                   {0}};

const operation gecon_operation = {
    .operands = {[OPERAND_A] = READ,
                 [OPERAND_PIVOTS] = READ,
                 [OPERAND_INFO] = READ,
                 [OPERAND_VALUE_0] = READ | UNSTAGED,
                 [OPERAND_VALUE_1] = WRITE | UNSTAGED},
    .variants = variants,
    .flops = gecon_flops,
    .cpu_is_faster = has_few_right_sides,
};
