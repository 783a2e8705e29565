/* What gesv_mixed and gesvx share: a chunk's refinement, and the loop over its stages. */
#ifndef GPULU_REFINE_H
#define GPULU_REFINE_H

#include "ops/common.h"

/* Takes the memory for `count` members, and leaves the factors in A's type. */
void refinement_take(refinement *r, bump_allocator *memory, const task *t, int64_t count);
/* Asks for all that the loop takes, given the bytes for a whole chunk. */
void refinement_needs(const task *t, int64_t bytes, workspace_needs *needs);

void run_refinement_stage(const queue *q, refinement *r, refinement_stage stage);
/* The same. Returns whether the stage signalled, and so waits for the queue. */
bool stage_signals(const queue *q, refinement *r, refinement_stage stage);
/* Finds the residual and judges it. Returns whether some column asks for another step. */
bool judge(const queue *q, refinement *r);
/* Solves with the factors, and refines until no column asks for another step. */
void iterate(const queue *q, refinement *r, const workspace *w);

#endif
