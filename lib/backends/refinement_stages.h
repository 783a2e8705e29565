/* The stages of refinement.h that work on vectors. A team takes one column, or one member. Teams
 * may share a warp, so one that has nothing to do still goes through each over_team, with vectors
 * of no length. A backend defines `raise_word`. */
#ifndef GPULU_REFINEMENT_STAGES_H
#define GPULU_REFINEMENT_STAGES_H

#include <float.h>

#include "backends/refinement.h"
#include "backends/team_vector.h"

/* Atomically makes the word no less than `value`. */
IN_TEAM void raise_word(int32_t *word, int32_t value);

/* A thread of the team that has column j of member k. */
typedef struct worker {
    const refinement *r;
    int64_t k, j;
    int64_t n; /* the order, or 0 if there is nothing to do */
    int thread, threads;
} worker;

IN_TEAM team_vector own_column(const worker *w, const view *v)
{
    return column_of(v, w->k, w->j, w->thread, w->threads);
}

/* The member's part of an array that has an entry for each row. */
IN_TEAM double *own_rows(const worker *w, double *all)
{
    return all + w->k * w->r->a.rows;
}

IN_TEAM column_state *own_state(const worker *w)
{
    return &w->r->columns[w->k * w->r->b.cols + w->j];
}

/* Whether this is the one thread that stores the team's results. */
IN_TEAM bool leads(const worker *w)
{
    return w->thread == 0 && w->n > 0;
}

IN_TEAM double team_maximum(const worker *w, double value)
{
    return over_team(w->threads, false, value);
}

IN_TEAM double largest_of(const worker *w, const double *values)
{
    double largest = 0;
    for (int64_t i = w->thread; i < w->n; i += w->threads)
        largest = worse(largest, values[i]);
    return team_maximum(w, largest);
}

IN_TEAM double unit_roundoff(const refinement *r)
{
    return (is_double(r->a.type) ? DBL_EPSILON : (double)FLT_EPSILON) / 2;
}

IN_TEAM double abs1_of_entry(const team_vector *x, int64_t i)
{
    return fabs(part_of(x, i, 0)) + fabs(part_of(x, i, 1));
}

/* Looking first keeps thousands of teams from queueing at one word. */
IN_TEAM void send_signal(const refinement *r)
{
    if (*r->signal != r->stamp)
        *r->signal = r->stamp;
}

/* ---- For each column ---- */

/* correction = R v, scaled into the range of the factors' type. `largest` is R v's largest entry.
 * Returns that scale. */
IN_TEAM double make_correction(const worker *w, const team_vector *v, double largest)
{
    const team_vector correction = own_column(w, &w->r->correction);
    const double *rows = own_rows(w, w->r->row_scale);
    const double scale = scale_for(largest);
    for (int64_t i = w->thread; i < w->n; i += w->threads)
        set_entry(&correction, i, part_of(v, i, 0) * rows[i] * scale,
                  part_of(v, i, 1) * rows[i] * scale);
    return scale;
}

IN_TEAM void start_column(const worker *w)
{
    const refinement *r = w->r;
    const team_vector b = own_column(w, &r->b);
    const double *rows = own_rows(w, r->row_scale);
    column_state s = {0, 0, 0, 0, (double)NAN, HUGE_VAL, 0, 0, r->info[w->k] != 0};
    double largest = 0;
    for (int64_t i = w->thread; i < w->n; i += w->threads)
        largest = worse(largest, size_of_entry(&b, i) * rows[i]);
    s.scale = make_correction(w, &b, team_maximum(w, largest));
    if (!r->magnitudes) {
        s.norm = largest_of(w, own_rows(w, r->sums));
        s.scaled_norm = largest_of(w, own_rows(w, r->scaled_sums));
    }
    if (!leads(w))
        return;
    *own_state(w) = s;
    r->skip[w->k] = s.is_over;
    if (w->k + w->j == 0)
        *r->signal = 0;
}

IN_TEAM void update_column(const worker *w)
{
    const refinement *r = w->r;
    const team_vector x = own_column(w, &r->x);
    const team_vector correction = own_column(w, &r->correction);
    const double *cols = own_rows(w, r->col_scale);
    const double unscale = 1 / own_state(w)->scale;
    for (int64_t i = w->thread; i < w->n; i += w->threads) {
        double parts[2];
        for (int part = 0; part < 2; part++)
            parts[part] = part_of(&correction, i, part) * cols[i] * unscale +
                          (r->step > 0 ? part_of(&x, i, part) : 0);
        set_entry(&x, i, parts[0], parts[1]);
    }
    if (leads(w))
        r->skip[w->k] = 1; /* until the judgment of some column asks for another step */
}

IN_TEAM double normwise_error(double residual, double matrix, double solution)
{
    if (!(solution < HUGE_VAL))
        return (double)NAN;
    return residual == 0 ? 0 : matrix < HUGE_VAL ? residual / matrix / solution : (double)NAN;
}

/* Measures the column's error, and returns the largest entry of R times its residual.
 *
 * The normwise tolerance is dsgesv's. A badly scaled system can meet that with no correct digit in
 * its small unknowns, so the equilibrated system has to meet it too. */
IN_TEAM double measure_column(const worker *w, column_state *s)
{
    const refinement *r = w->r;
    const team_vector x = own_column(w, &r->x);
    const team_vector residual = own_column(w, &r->residual);
    const double *rows = own_rows(w, r->row_scale), *cols = own_rows(w, r->col_scale);
    const int64_t first = (w->k * r->b.cols + w->j) * r->a.rows;
    double size = 0, scaled_size = 0, error = 0, scaled_residual = 0;
    for (int64_t i = w->thread; i < w->n; i += w->threads) {
        const double unknown = size_of_entry(&x, i), left = size_of_entry(&residual, i);
        size = worse(size, unknown);
        scaled_residual = worse(scaled_residual, left * rows[i]);
        if (r->magnitudes) {
            scaled_size = worse(scaled_size, r->magnitudes[first + i] * rows[i]);
            if (left != 0)
                error = worse(error, abs1_of_entry(&residual, i) / r->magnitudes[first + i]);
        } else {
            error = worse(error, left);
            scaled_size = worse(scaled_size, unknown / cols[i]);
        }
    }
    s->size = team_maximum(w, size);
    s->error = team_maximum(w, error);
    scaled_residual = team_maximum(w, scaled_residual);
    scaled_size = team_maximum(w, scaled_size);
    if (r->magnitudes) {
        s->instability = scaled_residual == 0 ? 0 : scaled_residual / scaled_size;
        s->excess = s->error / (2 * unit_roundoff(r));
        return scaled_residual;
    }
    const double scaled_error = normwise_error(scaled_residual, s->scaled_norm, scaled_size);
    s->error = normwise_error(s->error, s->norm, s->size);
    s->excess = worse(s->error, scaled_error) / (sqrt((double)r->a.rows) * unit_roundoff(r));
    return scaled_residual;
}

IN_TEAM void judge_column(const worker *w)
{
    const refinement *r = w->r;
    const team_vector residual = own_column(w, &r->residual);
    column_state s = *own_state(w);
    const double before = s.excess;
    const double largest = measure_column(w, &s);
    s.steps = r->remeasures ? s.steps : r->step;
    s.is_over = r->remeasures ||
                !(s.excess > 1 && s.excess * r->least_gain < before && s.steps < r->most_steps);
    if (!s.is_over)
        s.scale = make_correction(w, &residual, largest);
    if (!leads(w))
        return;
    *own_state(w) = s;
    if (s.is_over)
        return;
    r->skip[w->k] = 0;
    send_signal(r);
}

/* ---- For each member ---- */

/* The worst of each measure over the member's columns. */
IN_TEAM column_state worst_column(const worker *w)
{
    const column_state *columns = own_state(w);
    column_state worst = {0, 0, 0, 0, 0, 0, 0, 0, 1};
    for (int64_t j = 0; j < w->r->b.cols; j++) {
        worst.error = worse(worst.error, columns[j].error);
        worst.excess = worse(worst.excess, columns[j].excess);
        worst.steps = (int32_t)max64(worst.steps, columns[j].steps);
    }
    return worst;
}

/* `step` counts the steps that the states do not. With `remeasures`, the members that had not
 * converged have been solved by full factors, and the signal is for those that failed. */
IN_TEAM void conclude_member(const worker *w)
{
    const refinement *r = w->r;
    const int64_t k = w->k;
    if (!leads(w))
        return;
    if (r->remeasures && r->skip[k]) {
        r->info[k] = 0; /* a backend need not have skipped it */
        return;
    }
    const column_state worst = worst_column(w);
    const bool is_done = r->remeasures ? r->info[k] == 0 : worst.excess <= 1;
    const int32_t steps = worst.steps + r->step;
    if (r->errors)
        r->errors[k] = is_done ? worst.error : (double)NAN;
    if (r->steps)
        r->steps[k] = is_done && !r->remeasures ? steps : -1 - steps;
    r->skip[k] = is_done;
    if (!is_done)
        send_signal(r);
}

/* What row i of the true residual can be, over the size of x, in the member's worst column. The
 * residual was summed in double precision, and then rounded, perhaps to a subnormal number.
 *
 * A residual that stays far above that shows factors that have grown. Solves with those lose whole
 * rows, which the estimator would then overlook, so every row gets the same allowance. */
IN_TEAM double residual_bound(const worker *w, int64_t i)
{
    const refinement *r = w->r;
    const double terms = (double)r->a.rows + 1;
    const double rounding = fmax(terms * DBL_EPSILON / 2, unit_roundoff(r));
    const double underflow = is_double(r->a.type) ? terms * 0x1p-1074 : 0x1p-149;
    team_vector residual = own_column(w, &r->residual);
    double worst = 0;
    for (int64_t j = 0; j < r->b.cols; j++, residual = next_column(residual)) {
        const double magnitude = r->magnitudes[(w->k * r->b.cols + j) * r->a.rows + i];
        const column_state *s = own_state(w) + j;
        const double allowance = fmax(rounding, s->instability) * magnitude + underflow;
        if (magnitude != 0)
            worst = worse(worst, (abs1_of_entry(&residual, i) + allowance) / s->size);
    }
    return worst;
}

/* The error is at most |inv(A)| times the residual's bound, as in LAPACK's gerfs. Both diagonals
 * are scaled to a largest entry of 1. C is also raised to where the estimator cannot lose its
 * smallest entries to underflow, which leaves the bound a bound. */
IN_TEAM void weigh_member(const worker *w)
{
    const refinement *r = w->r;
    const double *rows = own_rows(w, r->row_scale);
    double *cols = own_rows(w, r->col_scale), *weights = own_rows(w, r->sums);
    const double least = is_double(r->a.type) ? 0x1p-500 : 0x1p-50;
    for (int64_t i = w->thread; i < w->n; i += w->threads)
        weights[i] = r->info[w->k] == 0 ? residual_bound(w, i) * rows[i] : 0;
    const double heaviest = largest_of(w, weights), widest = largest_of(w, cols);
    const double norm = largest_of(w, own_rows(w, r->scaled_sums));
    for (int64_t i = w->thread; i < w->n; i += w->threads) {
        weights[i] = heaviest > 0 ? weights[i] / heaviest : 0;
        cols[i] = fmax(cols[i] / widest, least);
    }
    if (!leads(w))
        return;
    r->norms[w->k] = norm;
    r->bound_factors[w->k] = heaviest * widest;
    if (w->k == 0)
        *r->signal = 0;
}

/* The inverse's 1-norm, and its infinity norm between the two diagonals. */
IN_TEAM void measure_inverse(const worker *w, double *plain, double *weighed)
{
    const team_vector inverse = own_column(w, &w->r->inverse);
    const double *cols = own_rows(w, w->r->col_scale), *weights = own_rows(w, w->r->sums);
    double tallest = 0, longest = 0;
    for (int64_t i = w->thread; i < w->n; i += w->threads) {
        double column = 0, row = 0;
        for (int64_t j = 0; j < w->n; j++) {
            column += size_of_entry(&inverse, j + i * inverse.ld);
            row += size_of_entry(&inverse, i + j * inverse.ld) * weights[j];
        }
        tallest = worse(tallest, column);
        longest = worse(longest, row * cols[i]);
    }
    *plain = team_maximum(w, tallest);
    *weighed = team_maximum(w, longest);
}

IN_TEAM void bound_member(const worker *w)
{
    const refinement *r = w->r;
    const int64_t k = w->k;
    const int32_t info = r->info[k];
    double rcond = 0, bound = 0;
    if (r->inverse.rows > 0) {
        measure_inverse(w, &rcond, &bound);
        /* An inverse that overflowed holds NaN. */
        rcond = rcond < HUGE_VAL ? 1 / (rcond * r->norms[k]) : 0;
        bound = bound < HUGE_VAL ? bound : HUGE_VAL;
    } else {
        rcond = r->estimated_rconds[k];
        bound = 1 / r->estimated_bounds[k];
    }
    if (!leads(w))
        return;
    bound = r->bound_factors[k] == 0 ? 0 : bound * r->bound_factors[k];
    if (r->rconds)
        r->rconds[k] = info == 0 ? rcond : info > 0 ? 0 : (double)NAN;
    if (r->bounds)
        r->bounds[k] = info == 0 ? bound : (double)NAN;
    if (r->errors)
        r->errors[k] = info == 0 ? worst_column(w).error : (double)NAN;
    if (info != 0 || !(rcond >= unit_roundoff(r) && bound < 1)) {
        const int gravity = info < 0   ? VERDICT_NOT_FINITE
                            : info > 0 ? VERDICT_SINGULAR
                                       : VERDICT_INACCURATE;
        raise_word(r->signal, (gravity + 1) * VERDICT_MEMBERS - 1 - (int32_t)k);
    }
}

/* ---- The stage ---- */

/* How many teams it takes. */
HOST_OR_DEVICE int64_t items_of_stage(const refinement *r)
{
    return r->a.count * (r->stage < REFINE_CONCLUDE ? r->b.cols : 1);
}

/* `item` may be beyond the last. */
IN_TEAM void run_stage(const refinement *r, refinement_stage stage, int64_t item, int thread,
                       int threads)
{
    const bool exists = item < items_of_stage(r);
    const int64_t columns = stage < REFINE_CONCLUDE ? r->b.cols : 1;
    const int64_t k = !exists ? 0 : columns == 1 ? item : item / columns;
    const int64_t j = exists ? item - k * columns : 0;
    const bool is_step = stage == REFINE_UPDATE || stage == REFINE_JUDGE;
    const bool works = exists && (!is_step || is_being_refined(r, k, j));
    const worker w = {r, k, j, works ? r->a.rows : 0, thread, threads};
    if (stage == REFINE_START)
        start_column(&w);
    else if (stage == REFINE_UPDATE)
        update_column(&w);
    else if (stage == REFINE_JUDGE)
        judge_column(&w);
    else if (stage == REFINE_CONCLUDE)
        conclude_member(&w);
    else if (stage == REFINE_WEIGH)
        weigh_member(&w);
    else
        bound_member(&w);
}

#endif
