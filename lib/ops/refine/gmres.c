/* One cycle of flexible GMRES (Saad, 1993) on the equilibrated system, preconditioned on the right
 * by the fast factors. The vectors stay on the backend; the small least-squares problem is here. */
#include "ops/refine/gmres.h"

#include "ops/getrs.h"
#include "support/host.h"

enum { KRYLOV_STEPS = 30, PATIENCE = 5 /* steps before the rate is judged */ };

typedef double complex short_vector[KRYLOV_STEPS + 1];

/* The Hessenberg matrix, made triangular by rotations as it grows. */
typedef struct least_squares {
    short_vector columns[KRYLOV_STEPS];
    short_vector right, cosines, sines;
} least_squares;

void krylov_take(krylov *s, bump_allocator *memory, view a)
{
    s->basis = allocate_matrices(memory, a.type, a.rows, KRYLOV_STEPS + 1, 1);
    s->directions = allocate_matrices(memory, a.type, a.rows, KRYLOV_STEPS, 1);
    s->coefficients = allocate_vectors(memory, a.type, KRYLOV_STEPS + 1, 1);
    s->rhs_scale = bump_allocate(memory, sizeof *s->rhs_scale);
}

/* Adds basis^H v to `sums`, and leaves it in s->coefficients. */
static void project(const queue *q, const krylov *s, view basis, view v, double complex *sums)
{
    short_vector raw = {0};
    const view found = some_rows(s->coefficients, 0, basis.cols);
    gemm(q, (product){GPULU_CONJ_TRANS, 1, basis, v, 0, found});
    download(q, packed(v.type, raw, basis.cols, 1, 1), found);
    for (int64_t i = 0; i < basis.cols; i++)
        sums[i] += load_element(v.type, raw, i);
}

static view send_coefficients(const queue *q, const krylov *s, const double complex *values,
                              int count)
{
    short_vector raw;
    const view sent = some_rows(s->coefficients, 0, count);
    for (int i = 0; i < count; i++)
        store_element(sent.type, raw, i, values[i]);
    upload(q, sent, packed(sent.type, raw, count, 1, 1));
    return sent;
}

/* Returns the length that v had. */
static double normalize(const queue *q, const krylov *s, view v)
{
    double complex square = 0;
    project(q, s, v, v, &square);
    const double length = sqrt(creal(square));
    const double complex inverse = length > 0 ? 1 / length : 0;
    q->blas->scale(q, v, member(send_coefficients(q, s, &inverse, 1), 0));
    return length;
}

/* Arnoldi's step k, with Gram-Schmidt run twice. */
static void extend_basis(const queue *q, const krylov *s, int k, double complex *column)
{
    const refinement *r = s->system;
    const factors f = resident_factors(q, r->lu, r->p);
    const view known = some_columns(s->basis, 0, k + 1);
    const view next = some_columns(s->basis, k + 1, 1);
    const view direction = some_columns(s->directions, k, 1);
    const view fast = some_columns(r->correction, 0, 1);
    q->blas->convert(q, fast, some_columns(s->basis, k, 1), UNSCALED, false);
    getrs(q, &f, GPULU_NO_TRANS, fast, &s->w);
    q->blas->convert(q, direction, fast, (scaling){r->col_scale, NULL, false}, false);
    gemm(q, (product){GPULU_NO_TRANS, 1, r->a, direction, 0, next});
    q->blas->convert(q, next, next, (scaling){r->row_scale, NULL, false}, false);
    for (int pass = 0; pass < 2; pass++) {
        project(q, s, known, next, column);
        subtract_product(q, next, known, some_rows(s->coefficients, 0, k + 1));
    }
    column[k + 1] = normalize(q, s, next);
}

static void rotate(const least_squares *problem, int i, double complex *v)
{
    const double complex upper = v[i];
    v[i] = conj(problem->cosines[i]) * upper + conj(problem->sines[i]) * v[i + 1];
    v[i + 1] = problem->cosines[i] * v[i + 1] - problem->sines[i] * upper;
}

/* Takes in column k, and returns the length of the residual that is now possible. */
static double triangulate(least_squares *problem, int k)
{
    double complex *column = problem->columns[k];
    for (int i = 0; i < k; i++)
        rotate(problem, i, column);
    const double length = hypot(cabs(column[k]), cabs(column[k + 1]));
    problem->cosines[k] = column[k] / length;
    problem->sines[k] = column[k + 1] / length;
    rotate(problem, k, column);
    rotate(problem, k, problem->right);
    return cabs(problem->right[k + 1]);
}

static void apply_solution(const queue *q, const krylov *s, least_squares *problem, int steps,
                           view x)
{
    double complex *y = problem->right;
    for (int k = steps - 1; k >= 0; k--) {
        y[k] /= problem->columns[k][k];
        for (int i = 0; i < k; i++)
            y[i] -= problem->columns[k][i] * y[k];
    }
    const view sum = some_columns(s->basis, 0, 1);
    const view weights = send_coefficients(q, s, y, steps);
    gemm(q, (product){GPULU_NO_TRANS, 1, some_columns(s->directions, 0, steps), weights, 0, sum});
    q->blas->convert(q, x, sum, (scaling){NULL, s->rhs_scale, true}, true);
}

int correct_by_gmres(const queue *q, const krylov *s, int64_t column, double gain, int budget)
{
    const refinement *r = s->system;
    const view residual = some_columns(r->residual, column, 1);
    const view first = some_columns(s->basis, 0, 1);
    least_squares problem = {0};
    q->blas->reduce(q, residual, EACH_COLUMN, REDUCE_SCALE, (scaling){r->row_scale, NULL, false},
                    s->rhs_scale);
    q->blas->convert(q, first, residual, (scaling){r->row_scale, s->rhs_scale, false}, false);
    const double start = normalize(q, s, first);
    problem.right[0] = start;
    int steps = 0;
    for (double gained = 1; gained < gain && steps < min64(KRYLOV_STEPS, budget);) {
        extend_basis(q, s, steps, problem.columns[steps]);
        gained = start / triangulate(&problem, steps);
        steps++;
        if (stopped(q) || isnan(gained) ||
            (steps >= PATIENCE && log(gained) / steps * budget < log(gain)))
            return -steps;
    }
    if (steps > 0)
        apply_solution(q, s, &problem, steps, some_columns(r->x, column, 1));
    return steps;
}
