/* The variants for band matrices. The runtime sees a band's storage as A, and stages, chunks and
 * masks it as any other. A narrow band takes one kernel, and a wide one goes through the dense
 * algorithms, on a window that slides down the diagonal. */
#ifndef GPULU_OPS_BAND_H
#define GPULU_OPS_BAND_H

#include "ops/common.h"

static inline bool is_band(const task *t)
{
    return t->request->band.exists;
}

/* band.c. The chunk's job. If k is NULL it has only the shapes. */
band_job band_job_of(const task *t, const chunk *k, band_operation op);
void band_getrf_workspace(const task *t, workspace_needs *needs);
void band_getrf_run(const task *t, const chunk *k);
void band_getrs_workspace(const task *t, workspace_needs *needs);
void band_getrs_run(const task *t, const chunk *k);
/* With one right-hand side, a kernel can take it through L while it factors. */
bool band_gesv_applies(const task *t);
void band_gesv_workspace(const task *t, workspace_needs *needs);
void band_gesv_run(const task *t, const chunk *k);
void band_info_run(const task *t, const chunk *k);
/* For an algorithm that solves for column-major vectors of its own, perhaps in failed members too.
 * The solve's workspace comes after the first `offset` bytes of t->memory. */
void band_solve_needs(const task *t, int64_t columns, int64_t offset, workspace_needs *needs);
void band_solve(const task *t, const chunk *k, gpulu_trans trans, view x, int64_t offset);

/* windows.c. Each takes the job that the backend has no kernel for. */
void need_windows(const task *t, band_job job, int64_t offset, workspace_needs *needs);
void factor_by_windows(const task *t, band_job job);
void solve_by_windows(const task *t, band_job job, int64_t offset);

#endif
