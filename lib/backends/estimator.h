/* Hager's estimate of |inv(A)|_1, as Higham refined it (ACM TOMS 14, 1988): what is done to a
 * member's vectors between the solves. The CPU's loops and the kernels both use it. They define
 * `over_team`, which gives the threads of a member the sum or the maximum of their values. */
#ifndef GPULU_ESTIMATOR_H
#define GPULU_ESTIMATOR_H

#include "backends/operands.h"

#ifdef __CUDACC__
#define IN_TEAM static inline __device__
#else
#define IN_TEAM static inline
#endif

/* A member's two vectors, `ld` elements apart, and this thread's part of them. */
typedef struct estimate_vector {
    char *data;
    bool is_double;
    int parts; /* of an element: 2 if it is complex */
    int64_t n, ld;
    int thread, threads;
} estimate_vector;

IN_TEAM double over_team(int threads, bool summing, double value);

IN_TEAM double part_of(const estimate_vector *x, int64_t i, int part)
{
    const int64_t index = i * x->parts + part;
    return part >= x->parts ? 0
           : x->is_double   ? ((const double *)x->data)[index]
                            : ((const float *)x->data)[index];
}

IN_TEAM void set_entry(const estimate_vector *x, int64_t i, double real, double imag)
{
    for (int part = 0; part < x->parts; part++)
        if (x->is_double)
            ((double *)x->data)[i * x->parts + part] = part ? imag : real;
        else
            ((float *)x->data)[i * x->parts + part] = (float)(part ? imag : real);
}

IN_TEAM double size_of_entry(const estimate_vector *x, int64_t i)
{
    return x->parts == 1 ? fabs(part_of(x, i, 0)) : hypot(part_of(x, i, 0), part_of(x, i, 1));
}

/* Returns the vector's 1-norm, and replaces each entry with its sign times `scale`. */
IN_TEAM double take_signs(const estimate_vector *x, double scale)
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
IN_TEAM int64_t take_steepest(const estimate_vector *x, double scale)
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
IN_TEAM norm_search start_search(const estimate_vector *x, double norm, int32_t info)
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
IN_TEAM void advance_search(norm_search *s, estimate_vector x, int step)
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
    x.data += x.ld * x.parts * (x.is_double ? 8 : 4);
    s->ramp = step == 1 ? take_signs(&x, s->scale) : s->ramp;
}

/* Step 0 starts member k's search. Later ones write its rcond so far. Its whole team calls this. */
IN_TEAM void advance_estimate(const estimation *e, int64_t k, side where, int thread, int threads)
{
    const batch_job *job = &e->job;
    const bool is_double = job->b.type == TYPE_DOUBLE || job->b.type == TYPE_COMPLEX_DOUBLE;
    const int parts = job->b.type >= TYPE_COMPLEX_FLOAT ? 2 : 1;
    const int64_t size = (int64_t)parts * (is_double ? 8 : 4);
    if (e->step > 1 && e->skip[k])
        return;
    char *const data = job->b.data + job->b.offset + k * job->b.stride * size;
    const int64_t n = entry_at(&job->a, k, where, size).rows;
    const estimate_vector x = {data, is_double, parts, n, job->b.ld, thread, threads};
    norm_search s = e->step == 0 ? start_search(&x, job->norms[k], job->info[k]) : e->searches[k];
    if (e->step > 0 && !s.is_over)
        advance_search(&s, x, e->step);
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
