/* The peer: cuSOLVER for one matrix and cuBLAS for a batch, on a stream of their own. The same
 * calls also time the drop-in. */
#include <cublas_v2.h>
#include <cusolverDn.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "device.h"
#include "kernels.h"
#include "trial.h"

enum { MATINV_LARGEST_ORDER = 32 };

static const cudaDataType data_types[] = {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F};

static cudaStream_t stream;
static cublasHandle_t blas;
static cusolverDnHandle_t solver;
static cusolverDnParams_t parameters;

/* The workspace of the trial in progress. */
static struct {
    void *device, *host;
    size_t device_bytes, host_bytes;
} workspace;

/* The LU routines of the trial in progress, in its type. */
static struct {
    __typeof__(cusolverDnXgetrf) *wide_getrf;
    __typeof__(cusolverDnXgetrs) *wide_getrs;
    int (*getrf_size)(cusolverDnHandle_t, int m, int n, void *a, int lda, int *elements);
    int (*getrf)(cusolverDnHandle_t, int m, int n, void *a, int lda, void *work, int *ipiv,
                 int *info);
    int (*getrs)(cusolverDnHandle_t, cublasOperation_t, int n, int nrhs, void *a, int lda,
                 int *ipiv, void *b, int ldb, int *info);
    int (*getrf_batched)(cublasHandle_t, int n, void **a, int lda, int *ipiv, int *info, int count);
    int (*getrs_batched)(cublasHandle_t, cublasOperation_t, int n, int nrhs, void **a, int lda,
                         int *ipiv, void **b, int ldb, int *info, int count);
    int (*getri_batched)(cublasHandle_t, int n, void **a, int lda, int *ipiv, void **c, int ldc,
                         int *info, int count);
    int (*matinv_batched)(cublasHandle_t, int n, void **a, int lda, void **c, int ldc, int *info,
                          int count);
} routines;

/* Stores the routine's address at `target`. A ? in its name stands for the type's letter. */
static void find(void *library, const char *pattern, gpulu_type type, void *target)
{
    char name[32];
    (void)snprintf(name, sizeof name, "%s", pattern);
    char *letter = strchr(name, '?');
    if (letter != NULL)
        *letter = "SDCZ"[type];
    void *address = dlsym(library, name);
    require(address != NULL, name);
    memcpy(target, (const void *)&address, sizeof address);
}

static void find_routines(const trial *t)
{
    const gpulu_type type = t->a.type;
    void *program = dlopen(NULL, RTLD_NOW);
    void *from = t->who->drop_in ? dlopen("libgpulu_cusolver.so", RTLD_NOW | RTLD_LOCAL) : program;
    if (from == NULL)
        give_up(dlerror());
    find(program, "cusolverDn?getrf_bufferSize", type, (void *)&routines.getrf_size);
    find(from, "cusolverDnXgetrf", type, (void *)&routines.wide_getrf);
    find(from, "cusolverDnXgetrs", type, (void *)&routines.wide_getrs);
    find(from, "cusolverDn?getrf", type, (void *)&routines.getrf);
    find(from, "cusolverDn?getrs", type, (void *)&routines.getrs);
    find(from, "cublas?getrfBatched", type, (void *)&routines.getrf_batched);
    find(from, "cublas?getrsBatched", type, (void *)&routines.getrs_batched);
    find(from, "cublas?getriBatched", type, (void *)&routines.getri_batched);
    find(from, "cublas?matinvBatched", type, (void *)&routines.matinv_batched);
}

static bool is_batch(const trial *t)
{
    return t->a.count > 1 || t->problem.listed;
}

static void start_cublas(void)
{
    if (blas != NULL)
        return;
    device_require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS &&
                cublasSetStream(blas, stream) == CUBLAS_STATUS_SUCCESS,
            "cannot start cuBLAS");
}

static void start_cusolver(void)
{
    if (solver != NULL)
        return;
    require(cusolverDnCreate(&solver) == CUSOLVER_STATUS_SUCCESS &&
                cusolverDnSetStream(solver, stream) == CUSOLVER_STATUS_SUCCESS &&
                cusolverDnCreateParams(&parameters) == CUSOLVER_STATUS_SUCCESS,
            "cannot start cuSOLVER");
}

/* Enqueues c = alpha a b + beta c, with the first a.cols rows of b. */
static int gemm(double alpha, array a, array b, double beta, array c)
{
    _Alignas(8) const float single_scalars[2][2] = {{(float)alpha, 0}, {(float)beta, 0}};
    _Alignas(16) const double double_scalars[2][2] = {{alpha, 0}, {beta, 0}};
    const bool single = is_single_type(a.type);
    const void *typed_alpha = single ? (const void *)single_scalars[0] : double_scalars[0];
    const void *typed_beta = single ? (const void *)single_scalars[1] : double_scalars[1];
    const cudaDataType type = data_types[a.type];
    return (int)cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, (int)c.rows, (int)c.cols, (int)a.cols,
                             typed_alpha, a.data, type, (int)a.ld, b.data, type, (int)b.ld,
                             typed_beta, c.data, type, (int)c.ld,
                             single ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT);
}

bool nvidia_multiply(array a, array b, array c)
{
    start_cublas();
    return gemm(1, a, b, 0, c) == 0 && cudaStreamSynchronize(stream) == cudaSuccess;
}

static bool update(trial *t)
{
    for (int k = 0; k < UPDATE_REPEATS; k++)
        if (!call_succeeded(t, "cublasGemmEx", gemm(-1, t->a, t->original_b, 1, t->b)))
            return false;
    return true;
}

static bool factor(trial *t)
{
    const array a = t->a;
    const cudaDataType type = data_types[a.type];
    if (is_batch(t))
        return call_succeeded(t, "getrfBatched",
                              routines.getrf_batched(blas, (int)a.rows, t->a_list, (int)a.ld,
                                                     t->pivots, t->info, (int)a.count));
    if (t->who->narrow_pivots)
        return call_succeeded(t, "getrf",
                              routines.getrf(solver, (int)a.rows, (int)a.cols, a.data, (int)a.ld,
                                             workspace.device, t->pivots, t->info));
    return call_succeeded(t, "cusolverDnXgetrf",
                          (int)routines.wide_getrf(solver, parameters, a.rows, a.cols, type, a.data,
                                                   a.ld, t->pivots, type, workspace.device,
                                                   workspace.device_bytes, workspace.host,
                                                   workspace.host_bytes, t->info));
}

static bool invert_batch(trial *t)
{
    const array a = t->a;
    if (t->who->matinv && a.rows <= MATINV_LARGEST_ORDER)
        return call_succeeded(t, "matinvBatched",
                              routines.matinv_batched(blas, (int)a.rows, t->a_list, (int)a.ld,
                                                      t->b_list, (int)t->b.ld, t->info,
                                                      (int)a.count));
    return factor(t) &&
           call_succeeded(t, "getriBatched",
                          routines.getri_batched(blas, (int)a.rows, t->a_list, (int)a.ld, t->pivots,
                                                 t->b_list, (int)t->b.ld, t->info, (int)a.count));
}

static bool solve(trial *t)
{
    const array a = t->a;
    const array b = t->b;
    const cudaDataType type = data_types[a.type];
    int host_info = 0;
    if (is_batch(t))
        return call_succeeded(
            t, "getrsBatched",
            routines.getrs_batched(blas, t->problem.transposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                                   (int)a.rows, (int)b.cols, t->a_list, (int)a.ld, t->pivots,
                                   t->b_list, (int)b.ld, &host_info, (int)a.count));
    if (t->who->narrow_pivots)
        return call_succeeded(t, "getrs",
                              routines.getrs(solver, CUBLAS_OP_N, (int)a.rows, (int)b.cols, a.data,
                                             (int)a.ld, t->pivots, b.data, (int)b.ld, t->info));
    return call_succeeded(t, "cusolverDnXgetrs",
                          (int)routines.wide_getrs(solver, parameters, CUBLAS_OP_N, a.rows, b.cols,
                                                   type, a.data, a.ld, t->pivots, type, b.data,
                                                   b.ld, t->info));
}

static bool reserve_for_narrow_pivots(trial *t)
{
    const array a = t->a;
    int elements = 0;
    if (!call_succeeded(
            t, "getrf_bufferSize",
            routines.getrf_size(solver, (int)a.rows, (int)a.cols, a.data, (int)a.ld, &elements)))
        return false;
    workspace.device_bytes = array_bytes((array){a.type, NULL, elements, 1, elements, 1});
    workspace.device = device_buffer(BUFFER_WORKSPACE, workspace.device_bytes);
    return true;
}

static bool reserve_for_one(trial *t)
{
    const array a = t->a;
    const cudaDataType type = data_types[a.type];
    start_cusolver();
    if (t->who->narrow_pivots)
        return reserve_for_narrow_pivots(t);
    t->pivot_bytes = (int)sizeof(int64_t);
    if (t->who->no_pivoting)
        t->pivots = NULL;
    if (!call_succeeded(
            t, "cusolverDnXgetrf_bufferSize",
            (int)cusolverDnXgetrf_bufferSize(solver, parameters, a.rows, a.cols, type, a.data, a.ld,
                                             type, &workspace.device_bytes, &workspace.host_bytes)))
        return false;
    workspace.device = device_buffer(BUFFER_WORKSPACE, workspace.device_bytes);
    workspace.host = host_buffer(BUFFER_WORKSPACE, workspace.host_bytes);
    return true;
}

static bool prepare(trial *t)
{
    start_cublas();
    find_routines(t);
    if (!is_batch(t) && !is_product(&t->problem) && !reserve_for_one(t))
        return false;
    device_wait();
    const bool ready = t->problem.operation != SOLVE || factor(t);
    device_wait();
    return ready;
}

/* The same staged copy that cudaMemcpy makes of pageable memory, in the peer's stream. */
static bool copy(trial *t, void *target, const void *source, size_t bytes, enum cudaMemcpyKind kind)
{
    return call_succeeded(t, "cudaMemcpyAsync",
                          (int)cudaMemcpyAsync(target, source, bytes, kind, stream));
}

static bool solve_from_host(trial *t)
{
    const size_t a_bytes = array_bytes(t->a);
    const size_t b_bytes = array_bytes(t->b);
    return copy(t, t->a.data, t->host_a, a_bytes, cudaMemcpyHostToDevice) &&
           copy(t, t->b.data, t->host_b, b_bytes, cudaMemcpyHostToDevice) && factor(t) &&
           solve(t) && copy(t, t->host_a, t->a.data, a_bytes, cudaMemcpyDeviceToHost) &&
           copy(t, t->host_b, t->b.data, b_bytes, cudaMemcpyDeviceToHost) &&
           copy(t, t->host_pivots, t->pivots, (size_t)t->a.rows * sizeof(int64_t),
                cudaMemcpyDeviceToHost);
}

static bool enqueue(trial *t)
{
    if (t->problem.on_host)
        return solve_from_host(t);
    switch (t->problem.operation) {
    case FACTOR:
        return factor(t);
    case SOLVE:
        return solve(t);
    case INVERT:
        return is_batch(t) ? invert_batch(t) : factor(t) && solve(t);
    case FACTOR_AND_SOLVE:
        return factor(t) && solve(t);
    case UPDATE:
        return update(t);
    default:
        return call_succeeded(t, "cublasGemmEx", !nvidia_multiply(t->a, t->original_b, t->b));
    }
}

static bool execute(trial *t)
{
    return enqueue(t) &&
           call_succeeded(t, "cudaStreamSynchronize", (int)cudaStreamSynchronize(stream));
}

static void finish(trial *t)
{
    (void)t;
    /* Free a large workspace: it can be as large as the matrix, and gpulu may need the room. */
    if (workspace.device_bytes > (size_t)1 << 30U)
        device_buffer_release(BUFFER_WORKSPACE);
    workspace.device_bytes = 0;
}

const library nvidia_library = {prepare, execute, finish, true, NULL};
