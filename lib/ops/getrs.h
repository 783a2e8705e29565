/* getrs, for the algorithms that solve as they go. */
#ifndef GPULU_GETRS_H
#define GPULU_GETRS_H

#include "ops/common.h"

/* Asks for what `getrs` takes with this many right-hand sides. */
void getrs_needs(const task *t, int64_t right_sides, workspace_needs *needs);
/* The same for the request's B. */
void getrs_workspace(const task *t, workspace_needs *needs);
bool getrs_is_one_kernel(const task *t, int64_t right_sides);
/* One kernel, or blocked. Obeys b.skip. */
void getrs(const queue *q, const factors *f, gpulu_trans trans, view b, const workspace *w);

#endif
