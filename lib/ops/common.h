/* What several operations share: their cost, and the handling of failed members. */
#ifndef GPULU_OPS_COMMON_H
#define GPULU_OPS_COMMON_H

#include "ops/blas/blas.h"
#include "ops/ops.h"

double factor_flops(view a);
/* Each of these counts the whole batch. */
double getrf_flops(const request *r);
double solve_flops(const request *r, int64_t columns);
double getrs_flops(const request *r);
double getri_flops(const request *r);
double gesv_flops(const request *r);
double inverse_flops(const request *r);

/* Workspace that only makes a large call faster takes at most one part in this many of A. */
enum { WORKSPACE_SHARE = 16 };

/* The CPU solves for this many right-hand sides sooner than it could send the factors. */
enum { CPU_COLUMNS = 2 };
/* Whether this much work on host arrays is too little to repay the trip to the GPU. */
bool suits_cpu(const tuning *gpu, datatype type, double flops);
/* Two rules for an operation's cpu_is_faster. */
bool has_few_flops(const tuning *gpu, const request *r);
bool has_few_right_sides(const tuning *gpu, const request *r);

/* cuSOLVER waits for the device, and is called on addresses that the host knows. */
static inline void need_vendor(workspace_needs *needs)
{
    needs->backend.vendor = needs->backend.gemm = needs->waits = needs->no_list = true;
}

/* For an operation's `shapes`. */
view pivots_shape(const request *r);

/* The chunk's job for one kernel. If k is NULL it has only the shapes. */
batch_job job_of(const task *t, const chunk *k, batch_operation op);
bool one_kernel_does(const task *t, batch_operation op);
/* The workspace of a variant that is one such kernel: none, and A and B in any layout. */
void finds_members(const task *t, workspace_needs *needs);
/* The same, however large interleaved members are. */
void finds_any_layout(const task *t, workspace_needs *needs);
/* finds_members, with room for a copy of A. */
void finds_members_and_copy(const task *t, workspace_needs *needs);
/* job_of, with that room as its a and the chunk's A as its b. It copies nothing. */
batch_job job_on_copy(const task *t, const chunk *k, batch_operation op);
/* For a variant whose kernels find the members of a selection, if they are column-major. */
void finds_selection(const task *t, workspace_needs *needs);

/* The chunk's factors, resident or streamed. */
factors factors_of(const task *t, const chunk *k);
/* The `skip` that spares the chunk's failed and inactive members. NULL if there are known to be
 * none, or if their results are to be NaN anyway. */
const int32_t *failed_members(const task *t, const chunk *k);
/* Puts NaN in the results of the members that the request's nan_rule names. */
void mark_failed(const task *t, const chunk *k, view result);
/* The backend's compute_info, for streamed factors too. */
void compute_chunk_info(const task *t, const chunk *k, bool whole);

#endif
