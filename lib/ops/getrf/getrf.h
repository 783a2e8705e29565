/* getrf's variants. */
#ifndef GPULU_GETRF_H
#define GPULU_GETRF_H

#include "ops/common.h"

/* watch.c: gives up the factors of one matrix as soon as its pivots show that it is too
 * ill-conditioned for their precision. */
typedef struct pivot_watch {
    double least_ratio; /* of a block column's last pivots to the largest of such pivots so far */
    double largest;
    bool gave_up;
} pivot_watch;

/* Waits for the event, at which the block column is factored. */
bool pivots_have_fallen(const queue *q, pivot_watch *watch, view column, event factored);
/* Whether, in a sample of an equilibrated matrix's columns, the diagonal entry is within a factor
 * of four of the largest. It waits for the queue. */
bool diagonal_dominates(const queue *q, view a);

/* rough.c */
typedef struct rough_workspace {
    view inverses, spare;
} rough_workspace;

void rough_workspace_take(rough_workspace *w, bump_allocator *memory, const tuning *t, view a);
/* For one square matrix, on a queue that does not pivot. */
void getrf_rough(const queue *q, view a, pivots p, const rough_workspace *w, pivot_watch *watch);

/* blocked.c */
int64_t getrf_blocked_columns(const tuning *t, view a);
/* PA = LU, without info. */
void getrf_blocked(const queue *q, view a, pivots p, const workspace *w);
/* The same for a few members. `watch` may be NULL. */
void getrf_few(const queue *q, view a, pivots p, const workspace *w, pivot_watch *watch);
/* Given factored columns, brings those to their right to the same stage. */
void eliminate(const queue *q, view done, view right, pivots p);
void getrf_blocked_workspace(const task *t, workspace_needs *needs);
void getrf_blocked_run(const task *t, const chunk *k);

/* masked.c */
/* Calls `body` on each run of the chunk's active members. Under a mask it waits for the queue. */
void for_each_active_run(const task *t, const chunk *k,
                         void (*body)(const task *t, const chunk *run));
bool getrf_masked_applies(const task *t);
void getrf_masked_workspace(const task *t, workspace_needs *needs);
void getrf_masked_run(const task *t, const chunk *k);

/* overlapped.c */
bool getrf_overlapped_applies(const task *t);
void getrf_overlapped_workspace(const task *t, workspace_needs *needs);
void getrf_overlapped_run(const task *t, const chunk *k);

/* getrf_out_of_core.c */
void getrf_out_of_core_workspace(const task *t, workspace_needs *needs);
void getrf_out_of_core_run(const task *t, const chunk *k);

/* vendor.c */
void getrf_vendor_workspace(const task *t, workspace_needs *needs);
void getrf_vendor_run(const task *t, const chunk *k);

/* getrf.c: one kernel or blocked, for an algorithm that factors a matrix of its own. */
void getrf(const queue *q, view a, pivots p, int32_t *info, const workspace *w);

#endif
