/* The peer for a refined solve: cusolverDnIRSXgesv, in d and z. On an H200 its classical refinement
 * is faster than its GMRES. Boundary elements are fastest in half precision, and random matrices in
 * single, since they take dozens of steps even in TF32. */
#include <cusolverDn.h>

#include "device.h"
#include "trial.h"

static cusolverDnHandle_t solver;

/* Of the trial in progress. */
static cusolverDnIRSParams_t parameters;
static cusolverDnIRSInfos_t reports;
static size_t workspace_bytes;

static bool takes(const problem *p)
{
    return !is_single_type(p->type);
}

static bool prepare(trial *t)
{
    const bool is_real = !is_complex_type(t->a.type);
    const cusolverPrecType_t working = is_real ? CUSOLVER_R_64F : CUSOLVER_C_64F;
    const cusolverPrecType_t lowest = t->who->in_half ? (is_real ? CUSOLVER_R_16F : CUSOLVER_C_16F)
                                                      : (is_real ? CUSOLVER_R_32F : CUSOLVER_C_32F);
    require((solver != NULL || cusolverDnCreate(&solver) == CUSOLVER_STATUS_SUCCESS) &&
                cusolverDnIRSParamsCreate(&parameters) == CUSOLVER_STATUS_SUCCESS &&
                cusolverDnIRSInfosCreate(&reports) == CUSOLVER_STATUS_SUCCESS,
            "cannot start cuSOLVER");
    return call_succeeded(
               t, "SetSolverPrecisions",
               (int)cusolverDnIRSParamsSetSolverPrecisions(parameters, working, lowest)) &&
           call_succeeded(t, "SetRefinementSolver",
                          (int)cusolverDnIRSParamsSetRefinementSolver(
                              parameters, CUSOLVER_IRS_REFINE_CLASSICAL)) &&
           call_succeeded(t, "cusolverDnIRSXgesv_bufferSize",
                          (int)cusolverDnIRSXgesv_bufferSize(solver, parameters, (int)t->a.rows,
                                                             (int)t->b.cols, &workspace_bytes));
}

static bool execute(trial *t)
{
    const array a = t->a;
    const array x = t->b;
    const cusolverStatus_t status = cusolverDnIRSXgesv(
        solver, parameters, reports, (int)a.rows, (int)x.cols, a.data, (int)a.ld,
        t->original_b.data, (int)x.ld, x.data, (int)x.ld,
        device_buffer(BUFFER_WORKSPACE, workspace_bytes), workspace_bytes, &t->iterations, t->info);
    device_wait();
    return call_succeeded(t, "cusolverDnIRSXgesv", (int)status);
}

static void finish(trial *t)
{
    (void)t;
    cusolverDnIRSInfosDestroy(reports);
    cusolverDnIRSParamsDestroy(parameters);
    device_buffer_release(BUFFER_WORKSPACE);
}

const library nvidia_refined_library = {prepare, execute, finish, false, takes};
