/* Hager's estimate of |inv(A)|_1, as Higham refined it (ACM TOMS 14, 1988): what is done to a
 * member's two vectors between the solves. */
#ifndef GPULU_ESTIMATOR_H
#define GPULU_ESTIMATOR_H

#include "backends/team_vector.h"

/* Returns the vector's 1-norm, and replaces each entry with its sign times `scale`. */
IN_TEAM double take_signs(const team_vector *x, double scale)
{
    double sum = 0;
    for (int64_t i = x->thread; i < x->n; i += x->threads) {
        const double size = size_of_entry(x, i);
        sum += size;
        if (x->parts == 2 && size > 0)
            set_entry(x, i, part_of(x, i, 0) / size * scale, part_of(x, i, 1) / size * scale);
        else
            set_entry(x, i, part_of(x, i, 0) < 0 ? -scale : scale, 0);
    }
    return over_team(x->threads, true, sum);
}

/* Replaces a gradient with the unit vector along which it is steepest, and returns its index. */
IN_TEAM int64_t take_steepest(const team_vector *x, double scale)
{
    double steepest = 0;
    int64_t best = 0;
    for (int64_t i = x->thread; i < x->n; i += x->threads) {
        const double size = size_of_entry(x, i);
        best = size > steepest ? i : best;
        steepest = fmax(size, steepest);
    }
    /* The first among equals is the farthest from the end. */
    const bool leads = over_team(x->threads, false, steepest) == steepest;
    best = x->n - (int64_t)over_team(x->threads, false, leads ? (double)(x->n - best) : 0);
    for (int64_t i = x->thread; i < x->n; i += x->threads)
        set_entry(x, i, i == best ? scale : 0, 0);
    return best;
}

/* Fills in two vectors of 1-norm `scale`, and pads them with zeros. The search starts from a level
 * one. A ramp of alternating signs catches the matrices that fool it. */
IN_TEAM norm_search start_search(const team_vector *x, double norm, int32_t info)
{
    const bool is_over = info != 0 || x->n == 0 || !(norm > 0 && norm < HUGE_VAL);
    const norm_search s = {norm, is_over ? 1 : ldexp(1.0, ilogb(norm) / 2), 0, 0, -1, is_over};
    const double level = s.scale / (double)x->n;
    const double slope = 1 / fmax((double)x->n - 1, 1.0);
    for (int64_t i = x->thread; i < x->ld; i += x->threads) {
        const double ramp = (1 + (double)i * slope) * (level / 1.5);
        set_entry(x, i, i < x->n ? level : 0, 0);
        set_entry(x, i + x->ld, i >= x->n ? 0 : i % 2 ? -ramp : ramp, 0);
    }
    return s;
}

/* A solve that overflowed leaves NaN: the matrix is singular to working precision. */
IN_TEAM double rcond_of(const norm_search *s, int32_t info, int64_t n)
{
    const double condition = worse(s->estimate, s->ramp) * (s->norm / s->scale);
    return info < 0                     ? (double)NAN
           : n == 0                     ? 1
           : s->norm != s->norm         ? s->norm
           : info == 0 && condition > 0 ? 1 / condition
                                        : 0;
}

/* Steps count from 1. Before an odd one the first vector has been solved for with A, and before an
 * even one with its adjoint. Before step 1 the ramp has been solved for too. */
IN_TEAM void advance_search(norm_search *s, team_vector x, int step)
{
    if (step % 2 == 0) {
        const int32_t best = (int32_t)take_steepest(&x, s->scale);
        s->is_over = best == s->column;
        s->column = best;
        return;
    }
    const double sum = take_signs(&x, s->scale);
    s->is_over = !(sum > s->estimate && sum < HUGE_VAL) || step == 9; /* as LAPACK's five rounds */
    s->estimate = worse(s->estimate, sum);
    x = next_column(x);
    s->ramp = step == 1 ? take_signs(&x, s->scale) : s->ramp;
}

/* Multiplies the first `columns` vectors by the member's diagonal, if there are diagonals. */
IN_TEAM void weigh(team_vector x, int columns, const double *diagonals, int64_t k)
{
    for (int column = 0; column < columns && diagonals; column++, x = next_column(x))
        for (int64_t i = x.thread; i < x.n; i += x.threads) {
            const double weight = diagonals[k * x.n + i];
            set_entry(&x, i, part_of(&x, i, 0) * weight, part_of(&x, i, 1) * weight);
        }
}

/* Step 0 starts member k's search. Later ones write its rcond so far. Its whole team calls this. */
IN_TEAM void advance_estimate(const estimation *e, int64_t k, side where, int thread, int threads)
{
    const batch_job *job = &e->job;
    if (e->step > 1 && e->skip[k])
        return;
    team_vector x = column_of(&job->b, k, 0, thread, threads);
    x.n = entry_at(&job->a, k, where, 0).rows;
    const double *diagonals = e->step % 2 == 1 ? e->left : e->right;
    norm_search s = e->step == 0 ? start_search(&x, job->norms ? job->norms[k] : 1, job->info[k])
                                 : e->searches[k];
    if (e->step > 0 && !s.is_over) {
        weigh(x, e->step == 1 ? 2 : 1, diagonals, k);
        advance_search(&s, x, e->step);
    }
    weigh(x, e->step == 0 ? 2 : 1, diagonals, k);
    if (thread != 0)
        return;
    e->searches[k] = s;
    e->skip[k] = s.is_over;
    if (e->step > 0)
        job->rconds[k] = rcond_of(&s, job->info[k], x.n);
    if (e->step == 0 ? k == 0 : !s.is_over)
        *e->last_busy_step = e->step;
}

#endif
