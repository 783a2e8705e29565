/* cuBLAS and cuSOLVER on OpenBLAS. The program is linked with --wrap=dlopen and --wrap=dlsym, so
 * the backend finds these when it opens the real libraries. */
#include <cublas_v2.h>
#include <cuda_fp16.h>
#include <cusolverDn.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "emulator.h"

using namespace emulator;

/* Fortran passes everything by address, so one signature serves a routine's four types. */
using in = const void *;
using gemm_routine = void(in, in, in, in, in, in, in, in, in, in, in, void *, in, size_t, size_t);
using getrf_routine = void(in, in, void *, in, int *, int *);
using getrs_routine = void(in, in, in, in, in, in, void *, in, int *, size_t);

extern "C" {
gemm_routine sgemm_, dgemm_, cgemm_, zgemm_, zgemm3m_;
getrf_routine sgetrf_, dgetrf_, cgetrf_, zgetrf_;
getrs_routine sgetrs_, dgetrs_, cgetrs_, zgetrs_;
void openblas_set_num_threads(int);
void *__real_dlopen(const char *, int);
void *__real_dlsym(void *, const char *);
}

struct cublasContext {
    cudaStream_t stream;
    bool has_workspace;
    size_t workspace_bytes;
    cublasMath_t math;
};

struct cusolverDnContext {
    cudaStream_t stream;
};

struct cusolverDnParams {
};

namespace
{

struct routines {
    size_t size;
    gemm_routine *gemm;
    getrf_routine *getrf;
    getrs_routine *getrs;
};

const std::map<cudaDataType, routines> by_type = {{CUDA_R_32F, {4, sgemm_, sgetrf_, sgetrs_}},
                                                  {CUDA_R_64F, {8, dgemm_, dgetrf_, dgetrs_}},
                                                  {CUDA_C_32F, {8, cgemm_, cgetrf_, cgetrs_}},
                                                  {CUDA_C_64F, {16, zgemm_, zgetrf_, zgetrs_}}};

template <typename T> constexpr cudaDataType type_of = CUDA_R_32F;
template <> constexpr cudaDataType type_of<double> = CUDA_R_64F;
template <> constexpr cudaDataType type_of<cuComplex> = CUDA_C_32F;
template <> constexpr cudaDataType type_of<cuDoubleComplex> = CUDA_C_64F;

/* Where the real library would fault, or return an error that the backend must never cause. */
void require(bool condition, const char *rule)
{
    if (!condition)
        fail("cuBLAS or cuSOLVER requires %s", rule);
}

void check_array(const void *data, size_t size, int64_t rows, int64_t cols = 1, int64_t ld = 0)
{
    const big_lock lock;
    require(rows >= 0 && cols >= 0, "sizes that are not negative");
    if (rows == 0 || cols == 0)
        return;
    require(uintptr_t(data) % size == 0, "arrays aligned to their elements");
    require(device_can_reach(data, size * size_t((cols - 1) * ld + rows)),
            "arrays that lie in the device's memory");
}

void check_matrix(const void *data, size_t size, int64_t rows, int64_t cols, int64_t ld)
{
    require(ld >= std::max<int64_t>(1, rows), "ld >= max(1, rows)");
    check_array(data, size, rows, cols, ld);
}

/* LAPACK here has 32-bit integers. */
struct integer {
    int value;
    integer(int64_t wide) : value(int(wide))
    {
        require(value == wide, "(in this emulation) sizes below 2^31");
    }
};

const char *letter(cublasOperation_t op)
{
    return op == CUBLAS_OP_N ? "N" : op == CUBLAS_OP_T ? "T" : "C";
}

template <typename T, bool THREE_PRODUCTS = false>
void multiply(cublasOperation_t op_a, cublasOperation_t op_b, integer m, integer n, integer k,
              T alpha, const T *a, integer lda, const T *b, integer ldb, T beta, T *c, integer ldc)
{
    gemm_routine *routine = THREE_PRODUCTS ? zgemm3m_ : by_type.at(type_of<T>).gemm;
    routine(letter(op_a), letter(op_b), &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc, 1, 1);
}

void check_operand(const void *data, size_t size, cublasOperation_t op, int64_t rows, int64_t cols,
                   int64_t ld)
{
    check_matrix(data, size, op == CUBLAS_OP_N ? rows : cols, op == CUBLAS_OP_N ? cols : rows, ld);
}

void factor(const routines &type, integer m, integer n, void *a, integer lda, int *pivots,
            int *info)
{
    check_matrix(a, type.size, m.value, n.value, lda.value);
    check_array(info, sizeof *info, 1);
    type.getrf(&m, &n, a, &lda, pivots, info);
}

void solve(const routines &type, cublasOperation_t op, integer n, integer nrhs, const void *a,
           integer lda, const int *pivots, void *b, integer ldb)
{
    check_matrix(a, type.size, n.value, n.value, lda.value);
    check_matrix(b, type.size, n.value, nrhs.value, ldb.value);
    require(std::all_of(pivots, pivots + n.value, [&](int p) { return p >= 1 && p <= n.value; }),
            "pivots in range");
    int info;
    type.getrs(letter(op), &n, &nrhs, a, &lda, pivots, b, &ldb, &info, 1);
}

/* ---- Handles ---- */

/* What the real ones take on an H100. */
template <typename Handle> constexpr int64_t handle_bytes = 0;
template <> constexpr int64_t handle_bytes<cublasContext> = 64 << 20;
template <> constexpr int64_t handle_bytes<cusolverDnContext> = 96 << 20;

template <typename Status, typename Handle> Status create(Handle **handle)
{
    if (refuse_during_capture() || !take_device_bytes(handle_bytes<Handle>))
        return Status(1);
    *handle = new Handle{};
    return Status(0);
}

template <typename Status, typename Handle> Status destroy(Handle *handle)
{
    take_device_bytes(-handle_bytes<Handle>);
    delete handle;
    return Status(0);
}

template <typename Status, typename Handle> Status set_stream(Handle *handle, cudaStream_t stream)
{
    if constexpr (std::is_same_v<Handle, cublasContext>)
        *handle = {stream, false, 0, handle->math};
    handle->stream = stream;
    return Status(0);
}

cublasStatus_t set_multiprocessors(cublasHandle_t, int count)
{
    require(count >= 0, "a count of multiprocessors that is not negative");
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_workspace(cublasHandle_t handle, void *workspace, size_t bytes)
{
    require(uintptr_t(workspace) % 256 == 0, "workspace aligned to 256 bytes");
    check_array(workspace, 1, int64_t(bytes));
    handle->has_workspace = true;
    handle->workspace_bytes = bytes;
    return CUBLAS_STATUS_SUCCESS;
}

/* No mode changes the arithmetic here. */
cublasStatus_t set_math_mode(cublasHandle_t handle, cublasMath_t mode)
{
    handle->math = mode;
    return CUBLAS_STATUS_SUCCESS;
}

#if CUBLAS_VERSION >= 130100
template <typename Setting> cublasStatus_t set_emulation(cublasHandle_t, Setting)
{
    return CUBLAS_STATUS_SUCCESS;
}
#endif

cublasStatus_t submit(cublasHandle_t handle, std::function<void()> action)
{
    const bool failed = (!handle->has_workspace && refuse_during_capture()) ||
                        enqueue(handle->stream, std::move(action));
    return failed ? CUBLAS_STATUS_EXECUTION_FAILED : CUBLAS_STATUS_SUCCESS;
}

cusolverStatus_t submit(cusolverDnHandle_t handle, std::function<void()> action)
{
    const bool failed = refuse_during_capture() || enqueue(handle->stream, std::move(action));
    return failed ? CUSOLVER_STATUS_EXECUTION_FAILED : CUSOLVER_STATUS_SUCCESS;
}

/* ---- cuBLAS ---- */

template <typename T, bool THREE_PRODUCTS = false>
cublasStatus_t gemm_strided(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            int64_t m, int64_t n, int64_t k, const T *alpha, const T *a,
                            int64_t lda, long long stride_a, const T *b, int64_t ldb,
                            long long stride_b, const T *beta, T *c, int64_t ldc,
                            long long stride_c, int64_t count)
{
    constexpr bool single = std::is_same_v<T, float> || std::is_same_v<T, cuComplex>;
    const bool plain = handle->math == CUBLAS_DEFAULT_MATH || handle->math == CUBLAS_PEDANTIC_MATH;
    const bool in_tf32 = single && handle->math == CUBLAS_TF32_TENSOR_OP_MATH;
    require(plain || in_tf32 || handle->workspace_bytes > 128 << 20,
            "a large workspace for FP64 emulation, or it allocates its own");
    require(handle->math == CUBLAS_PEDANTIC_MATH || in_tf32 ||
                !getenv(single ? "NVIDIA_TF32_OVERRIDE" : "CUBLAS_EMULATE_DOUBLE_PRECISION"),
            "pedantic math, or the environment changes the precision");
    T one = {};
    if constexpr (std::is_arithmetic_v<T>)
        one = 1;
    else
        one.x = 1;
    return submit(handle, [=, alpha = *alpha, beta = *beta] {
        for (int64_t i = 0; i < count; i++) {
            check_operand(a + i * stride_a, sizeof(T), op_a, m, k, lda);
            check_operand(b + i * stride_b, sizeof(T), op_b, k, n, ldb);
            check_matrix(c + i * stride_c, sizeof(T), m, n, ldc);
            /* cuBLAS may sum a batch's products in another order than a single one's. */
            const int64_t early =
                count > 1 && op_a == CUBLAS_OP_N && op_b == CUBLAS_OP_N ? k / 2 : 0;
            if (early > 0)
                multiply<T>(op_a, op_b, m, n, early, alpha, a + i * stride_a, lda, b + i * stride_b,
                            ldb, beta, c + i * stride_c, ldc);
            multiply<T, THREE_PRODUCTS>(
                op_a, op_b, m, n, k - early, alpha, a + i * stride_a + early * lda, lda,
                b + i * stride_b + early, ldb, early > 0 ? one : beta, c + i * stride_c, ldc);
        }
    });
}

template <typename T, bool THREE_PRODUCTS = false>
cublasStatus_t gemm(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                    int64_t m, int64_t n, int64_t k, const T *alpha, const T *a, int64_t lda,
                    const T *b, int64_t ldb, const T *beta, T *c, int64_t ldc)
{
    return gemm_strided<T, THREE_PRODUCTS>(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0,
                                           beta, c, ldc, 0, 1);
}

cublasStatus_t gemm_halves(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                           int64_t m, int64_t n, int64_t k, const void *alpha, const void *a,
                           cudaDataType a_type, int64_t lda, const void *b, cudaDataType b_type,
                           int64_t ldb, const void *beta, void *c, cudaDataType c_type, int64_t ldc,
                           cublasComputeType_t compute, cublasGemmAlgo_t)
{
    require(a_type == CUDA_R_16F && b_type == CUDA_R_16F && c_type == CUDA_R_32F &&
                compute == CUBLAS_COMPUTE_32F,
            "(in this emulation) half operands and float sums in GemmEx");
    const auto widen = [](const void *data, cublasOperation_t op, int64_t rows, int64_t cols,
                          int64_t ld) {
        check_operand(data, sizeof(__half), op, rows, cols, ld);
        if (op != CUBLAS_OP_N)
            std::swap(rows, cols);
        const __half *first = static_cast<const __half *>(data);
        return std::vector<float>(first, first + (rows && cols ? (cols - 1) * ld + rows : 0));
    };
    return submit(handle, [=, alpha = *static_cast<const float *>(alpha),
                           beta = *static_cast<const float *>(beta)] {
        check_matrix(c, sizeof(float), m, n, ldc);
        multiply(op_a, op_b, m, n, k, alpha, widen(a, op_a, m, k, lda).data(), lda,
                 widen(b, op_b, k, n, ldb).data(), ldb, beta, static_cast<float *>(c), ldc);
    });
}

template <typename T>
cublasStatus_t gemm_batched(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                            int64_t m, int64_t n, int64_t k, const T *alpha, const T *const a[],
                            int64_t lda, const T *const b[], int64_t ldb, const T *beta,
                            T *const c[], int64_t ldc, int64_t count)
{
    for (const void *list : {in(a), in(b), in(c)})
        check_array(list, sizeof(void *), count);
    return submit(handle, [=, alpha = *alpha, beta = *beta] {
        for (int64_t i = 0; i < count; i++) {
            check_operand(a[i], sizeof(T), op_a, m, k, lda);
            check_operand(b[i], sizeof(T), op_b, k, n, ldb);
            check_matrix(c[i], sizeof(T), m, n, ldc);
            multiply(op_a, op_b, m, n, k, alpha, a[i], lda, b[i], ldb, beta, c[i], ldc);
        }
    });
}

template <typename T>
cublasStatus_t getrf_batched(cublasHandle_t handle, int n, T *const a[], int lda, int *pivots,
                             int *info, int count)
{
    check_array(a, sizeof(void *), count);
    check_array(pivots, sizeof *pivots, n, count, n);
    return submit(handle, [=] {
        for (int64_t i = 0; i < count; i++)
            factor(by_type.at(type_of<T>), n, n, a[i], lda, pivots + i * n, info + i);
    });
}

template <typename T>
cublasStatus_t getrs_batched(cublasHandle_t handle, cublasOperation_t op, int n, int nrhs,
                             const T *const a[], int lda, const int *pivots, T *const b[], int ldb,
                             int *host_info, int count)
{
    check_array(a, sizeof(void *), count);
    check_array(b, sizeof(void *), count);
    check_array(pivots, sizeof *pivots, n, count, n);
    *host_info = 0;
    return submit(handle, [=] {
        for (int64_t i = 0; i < count; i++)
            solve(by_type.at(type_of<T>), op, n, nrhs, a[i], lda, pivots + i * n, b[i], ldb);
    });
}

/* ---- cuSOLVER ---- */

cusolverStatus_t getrf_sizes(cusolverDnHandle_t, cusolverDnParams_t, int64_t m, int64_t n,
                             cudaDataType type, const void *, int64_t lda, cudaDataType compute,
                             size_t *device_bytes, size_t *host_bytes)
{
    require(m >= 0 && n >= 0 && lda >= std::max<int64_t>(1, m) && compute == type,
            "a valid shape, and one type");
    *device_bytes = size_t(m + n) * by_type.at(type).size + 512;
    *host_bytes = 64;
    return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t getrf_wide(cusolverDnHandle_t handle, cusolverDnParams_t params, int64_t m,
                            int64_t n, cudaDataType type, void *a, int64_t lda, int64_t *pivots,
                            cudaDataType compute, void *device_work, size_t device_bytes,
                            void *host_work, size_t host_bytes, int *info)
{
    size_t device_need, host_need;
    getrf_sizes(handle, params, m, n, type, a, lda, compute, &device_need, &host_need);
    require(device_bytes >= device_need && host_bytes >= host_need, "the workspace it asked for");
    check_array(device_work, 16, int64_t(device_bytes / 16));
    check_array(pivots, sizeof *pivots, std::min(m, n));
    memset(host_work, 0xff, host_need);
    return submit(handle, [=] {
        std::vector<int> narrow(size_t(std::min(m, n)));
        memset(device_work, 0xff, device_need);
        factor(by_type.at(type), m, n, a, lda, narrow.data(), info);
        std::copy(narrow.begin(), narrow.end(), pivots);
    });
}

cusolverStatus_t getrs_wide(cusolverDnHandle_t handle, cusolverDnParams_t, cublasOperation_t op,
                            int64_t n, int64_t nrhs, cudaDataType type, const void *a, int64_t lda,
                            const int64_t *pivots, cudaDataType b_type, void *b, int64_t ldb,
                            int *info)
{
    require(type == b_type, "one type");
    check_array(pivots, sizeof *pivots, n);
    check_array(info, sizeof *info, 1);
    return submit(handle, [=] {
        const std::vector<int> narrow(pivots, pivots + n);
        solve(by_type.at(type), op, n, nrhs, a, lda, narrow.data(), b, ldb);
        *info = 0;
    });
}

using symbol = std::pair<const std::string, void *>;

/* The real header's declaration picks the template's instance, and checks its signature. */
template <typename Declared> symbol named(const char *name, Declared *function)
{
    return {name, reinterpret_cast<void *>(function)};
}

#define SYMBOL(name, function) named<decltype(name)>(#name, function)
#define FOUR_SYMBOLS(name, function)                                                               \
    SYMBOL(cublasS##name, function), SYMBOL(cublasD##name, function),                              \
        SYMBOL(cublasC##name, function), SYMBOL(cublasZ##name, function)

const std::map<std::string, void *> symbols = {
    SYMBOL(cublasCreate_v2, create),
    SYMBOL(cublasDestroy_v2, destroy),
    SYMBOL(cublasSetStream_v2, set_stream),
    SYMBOL(cublasSetSmCountTarget, set_multiprocessors),
    SYMBOL(cublasSetWorkspace_v2, set_workspace),
    SYMBOL(cublasSetMathMode, set_math_mode),
#if CUBLAS_VERSION >= 130100
    named<cublasStatus_t(cublasHandle_t, cublasEmulationStrategy_t)>("cublasSetEmulationStrategy",
                                                                     set_emulation),
    SYMBOL(cublasSetFixedPointEmulationMantissaControl, set_emulation),
    SYMBOL(cublasSetFixedPointEmulationMaxMantissaBitCount, set_emulation),
#endif
    FOUR_SYMBOLS(gemm_v2_64, gemm),
    FOUR_SYMBOLS(gemmStridedBatched_64, gemm_strided),
    FOUR_SYMBOLS(gemmBatched_64, gemm_batched),
    SYMBOL(cublasZgemm3m_64, (gemm<cuDoubleComplex, true>)),
    SYMBOL(cublasGemmEx_64, gemm_halves),
    FOUR_SYMBOLS(getrfBatched, getrf_batched),
    FOUR_SYMBOLS(getrsBatched, getrs_batched),
    SYMBOL(cusolverDnCreate, create),
    SYMBOL(cusolverDnDestroy, destroy),
    SYMBOL(cusolverDnSetStream, set_stream),
    SYMBOL(cusolverDnCreateParams, create),
    SYMBOL(cusolverDnDestroyParams, destroy),
    SYMBOL(cusolverDnXgetrf_bufferSize, getrf_sizes),
    SYMBOL(cusolverDnXgetrf, getrf_wide),
    SYMBOL(cusolverDnXgetrs, getrs_wide),
};

char library, driver;

} // namespace

extern "C" void *__wrap_dlopen(const char *file, int flags)
{
    if (file && strstr(file, "libcuda.so"))
        return &driver;
    if (!file || !(strstr(file, "libcublas.") || strstr(file, "libcusolver.")))
        return __real_dlopen(file, flags);
    openblas_set_num_threads(1); /* other threads could not touch device memory */
    return &library;
}

extern "C" void *__wrap_dlsym(void *handle, const char *name)
{
    if (handle == &driver)
        return driver_symbol(name);
    if (handle != &library)
        return __real_dlsym(handle, name);
    return symbols.count(name) ? symbols.at(name) : nullptr;
}
