/* gpulu: dense LU factorization, solve and inverse on NVIDIA GPUs.
 *
 * Matrices are column-major, unless a call takes steps. Indices start at 0; pivots and info start
 * at 1, as in LAPACK.
 * Every array argument may be in host, pinned, managed or device memory, in any mix.
 * No function aborts or exits. */
#ifndef GPULU_H
#define GPULU_H

#include <stdint.h>

/* The release that this header belongs to. gpulu_version gives that of the library in use. */
#define GPULU_VERSION_MAJOR 1
#define GPULU_VERSION_MINOR 2

/* Any (real, imaginary) pair will do: to pass cuComplex without a cast, define
 * gpulu_complex_float and gpulu_complex_double before including this file. */
#ifndef gpulu_complex_float
#ifdef __cplusplus
#include <complex>
#define gpulu_complex_float std::complex<float>
#define gpulu_complex_double std::complex<double>
#else
#define gpulu_complex_float float _Complex
#define gpulu_complex_double double _Complex
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef enum gpulu_status {
    GPULU_OK = 0,
    GPULU_SINGULAR = 1,         /* a pivot is exactly zero; info says which */
    GPULU_NOT_FINITE = 2,       /* the matrix or its factors hold NaN or infinity */
    GPULU_INVALID_ARGUMENT = 3, /* nothing was changed */
    GPULU_INVALID_STATE = 4,    /* e.g. getrs before getrf; nothing was changed */
    GPULU_OUT_OF_MEMORY = 5,    /* nothing was changed */
    GPULU_UNAVAILABLE = 6,      /* no such device, driver or feature; nothing was changed */
    GPULU_DEVICE_ERROR = 7,     /* outputs are unspecified */
    GPULU_CANCELLED = 8,        /* by the progress callback; outputs are unspecified */
    GPULU_INACCURATE = 9        /* from gpulu_gesvx: outputs are complete, but not to be trusted */
} gpulu_status;

const char *gpulu_status_string(gpulu_status status);
/* Why this thread's last failing call failed: the function, the argument and its value. */
const char *gpulu_last_error(void);
const char *gpulu_version(void);

/* ---- Context: a device, a stream and reusable workspace ----
 * A context and its matrices serve one thread at a time. */

typedef struct gpulu_context gpulu_context;

typedef enum gpulu_backend {
    GPULU_BACKEND_AUTO = 0, /* $GPULU_BACKEND (cpu or cuda), else CUDA if a GPU works, else CPU */
    GPULU_BACKEND_CUDA = 1,
    GPULU_BACKEND_CPU = 2
} gpulu_backend;

typedef enum gpulu_option {
    GPULU_OPTION_BACKEND = 0,       /* read-only: the backend in use */
    GPULU_OPTION_ALGORITHM = 1,     /* a gpulu_algorithm */
    GPULU_OPTION_ASYNC = 2,         /* 1: calls on device data enqueue and return */
    GPULU_OPTION_MEMORY_LIMIT = 3,  /* bytes of backend memory; 0: whatever is free */
    GPULU_OPTION_FAST_MATH = 4,     /* 1: allow split tensor-core and 3M products */
    GPULU_OPTION_MEMORY_USED = 5,   /* read-only: bytes of backend memory that the context holds */
    GPULU_OPTION_PIVOTING = 6,      /* a gpulu_pivoting */
    GPULU_OPTION_SHARED_DEVICE = 7, /* 1: do not wait for the end of kernels that run beside ours */
    GPULU_OPTION_FP64_RATIO = 8     /* read-only: the FP32 rate over the FP64 rate */
} gpulu_option;

typedef enum gpulu_algorithm {
    GPULU_ALGORITHM_AUTO = 0,   /* GPULU_ALGORITHM_NATIVE, or the CPU; never the vendor's */
    GPULU_ALGORITHM_NATIVE = 1, /* gpulu's own */
    GPULU_ALGORITHM_VENDOR = 2  /* cuSOLVER's and cuBLAS's; CUDA backend only */
} gpulu_algorithm;

/* Without pivoting the pivots are 1, 2, 3, ..., and the caller answers for stability. A zero pivot
 * is not divided by: it is GPULU_SINGULAR, info names it, and the factors are unspecified. It does
 * not show that the matrix is singular, so logdet and rcond are then NaN. */
typedef enum gpulu_pivoting { GPULU_PIVOTING_PARTIAL = 0, GPULU_PIVOTING_NONE = 1 } gpulu_pivoting;

/* device: a CUDA ordinal, or -1 for the calling thread's current device. */
gpulu_status gpulu_context_create(gpulu_backend backend, int device, gpulu_context **context);
/* Lends a default context of $GPULU_DEVICE or else the current device, with default options and
 * warm workspace. gpulu_context_destroy gives it back. Cheap, and safe from any thread. */
gpulu_status gpulu_context_borrow(gpulu_context **context);
void gpulu_context_destroy(gpulu_context *context);
gpulu_status gpulu_set_option(gpulu_context *context, gpulu_option option, int64_t value);
gpulu_status gpulu_get_option(const gpulu_context *context, gpulu_option option, int64_t *value);
gpulu_status gpulu_set_stream(gpulu_context *context, void *cuda_stream);
gpulu_status gpulu_synchronize(gpulu_context *context);
/* How the context's last factorization, solve or inverse ran: "native", "vendor" or "cpu", followed
 * by " out-of-core" where it streamed. "none" before the first. The text is static. */
const char *gpulu_last_path(const gpulu_context *context);
/* Why an automatic context has no GPU and runs on the CPU, such as "no NVIDIA driver is installed".
 * Empty if it has one, or if the CPU was asked for. The text lasts until the context's next call.
 */
const char *gpulu_fallback_reason(const gpulu_context *context);

/* Called on the calling thread during long operations, with fraction from 0 to 1.
 * A nonzero result cancels the operation. */
typedef int (*gpulu_progress)(double fraction, void *user);
gpulu_status gpulu_set_progress(gpulu_context *context, gpulu_progress callback, void *user);

/* ---- Matrix: `count` matrices of one shape, with their pivots once factored ---- */

typedef struct gpulu_matrix gpulu_matrix;

typedef enum gpulu_type {
    GPULU_FLOAT = 0,
    GPULU_DOUBLE = 1,
    GPULU_COMPLEX_FLOAT = 2,
    GPULU_COMPLEX_DOUBLE = 3
} gpulu_type;

/* Zeros, in the backend's memory. */
gpulu_status gpulu_matrix_create(gpulu_context *context, gpulu_type type, int64_t rows,
                                 int64_t cols, int64_t count, gpulu_matrix **matrix);
/* In the caller's memory. Matrix k starts `k * stride` elements after `data`. */
gpulu_status gpulu_matrix_wrap(gpulu_context *context, gpulu_type type, int64_t rows, int64_t cols,
                               int64_t count, void *data, int64_t ld, int64_t stride,
                               gpulu_matrix **matrix);
/* In the caller's memory, with the steps of gpulu_upload_strided: row-major is row_step = cols,
 * col_step = 1. Element (i, j) of the factors is where element (i, j) of the matrix was. Steps
 * under which elements overlap are refused, so a binding that broadcasts copies. */
gpulu_status gpulu_matrix_wrap_strided(gpulu_context *context, gpulu_type type, int64_t rows,
                                       int64_t cols, int64_t count, void *data, int64_t row_step,
                                       int64_t col_step, int64_t stride, gpulu_matrix **matrix);
/* In the caller's memory. Matrix k starts at data[k]; the list is copied. */
gpulu_status gpulu_matrix_wrap_pointers(gpulu_context *context, gpulu_type type, int64_t rows,
                                        int64_t cols, int64_t count, void *const *data, int64_t ld,
                                        gpulu_matrix **matrix);
/* The same, but a list in device or managed memory is not copied. Kernels alone read it, in each
 * call, so keep it alive; its members must be on the device, apart, and aligned to their element's
 * size. Wrapping it never waits, and can be captured. */
gpulu_status gpulu_matrix_wrap_list(gpulu_context *context, gpulu_type type, int64_t rows,
                                    int64_t cols, int64_t count, void *const *data, int64_t ld,
                                    gpulu_matrix **matrix);
/* A batch whose members differ in shape; member k is rows[k] x cols[k] at data[k]. The lists are
 * copied. Pivot lists follow one another without gaps. Right-hand sides may be any batch whose
 * count and members' rows match. gpulu_matrix_shape gives -1 for its rows and cols. Calls that
 * assume one shape refuse it: uploads, downloads, views, refinement, gpulu_getri_block and the
 * strided pivot calls. */
gpulu_status gpulu_matrix_wrap_variable(gpulu_context *context, gpulu_type type,
                                        const int64_t *rows, const int64_t *cols, int64_t count,
                                        void *const *data, const int64_t *ld,
                                        gpulu_matrix **matrix);
/* Band matrices with kl diagonals below the main one and ku above, in LAPACK's storage. rows and
 * cols are A's. Each member is stored in an array of 2 kl + ku + 1 rows and `cols` columns, with
 * the steps of gpulu_matrix_wrap_strided. A(i, j) is in its row kl + ku + i - j and column j. The
 * first kl rows are for the factors. They, and the corners outside A, may hold anything on entry,
 * NaN included. Uploads and downloads move that array; the element calls take A's indices. Views,
 * inverses in place, gpulu_solve_refined and gpulu_gesvx refuse a band. */
gpulu_status gpulu_matrix_wrap_band(gpulu_context *context, gpulu_type type, int64_t rows,
                                    int64_t cols, int64_t kl, int64_t ku, int64_t count, void *data,
                                    int64_t row_step, int64_t col_step, int64_t stride,
                                    gpulu_matrix **matrix);
/* The block of each member that starts at (i, j), in the same memory. It keeps a created matrix's
 * memory alive; wrapped memory must outlive it. It starts plain, with pivots and info of its own
 * and no mask. A write through any handle makes each parent or view that it overlaps plain. */
gpulu_status gpulu_matrix_view(gpulu_matrix *matrix, int64_t i, int64_t j, int64_t rows,
                               int64_t cols, gpulu_matrix **view);
/* Makes the matrix plain, and from now on keeps its pivots and info in the caller's arrays, laid
 * out as gpulu_get_pivots and gpulu_get_info give them. Either may be NULL, for the handle's own.
 * Do not write them while the matrix is factored. gpulu_set_pivots accepts `pivots` itself. */
gpulu_status gpulu_matrix_wrap_pivots(gpulu_matrix *matrix, int32_t *pivots, int32_t *info);
void gpulu_matrix_destroy(gpulu_matrix *matrix);
/* Any result may be NULL. */
gpulu_status gpulu_matrix_shape(const gpulu_matrix *matrix, gpulu_type *type, int64_t *rows,
                                int64_t *cols, int64_t *count);
gpulu_status gpulu_matrix_member_shape(const gpulu_matrix *matrix, int64_t k, int64_t *rows,
                                       int64_t *cols);
/* Where matrix k lies, until destroyed; for the caller's own kernels. It refuses a matrix that is
 * not column-major. */
gpulu_status gpulu_matrix_data(gpulu_matrix *matrix, int64_t k, void **data, int64_t *ld);

/* ---- Moving data ---- */

/* Matrix k of a batch starts `k * ld * cols` elements in. */
gpulu_status gpulu_upload(gpulu_matrix *matrix, const void *source, int64_t ld);
gpulu_status gpulu_download(const gpulu_matrix *matrix, void *target, int64_t ld);
/* Element (i, j) of matrix k is at i * row_step + j * col_step + k * stride.
 * Any of the three may be negative. */
gpulu_status gpulu_upload_strided(gpulu_matrix *matrix, const void *source, int64_t row_step,
                                  int64_t col_step, int64_t stride);
gpulu_status gpulu_download_strided(const gpulu_matrix *matrix, void *target, int64_t row_step,
                                    int64_t col_step, int64_t stride);
/* Separate real and imaginary arrays. A NULL `imag` uploads zeros, or is not downloaded. */
gpulu_status gpulu_upload_split(gpulu_matrix *matrix, const void *real, const void *imag,
                                int64_t ld);
gpulu_status gpulu_download_split(const gpulu_matrix *matrix, void *real, void *imag, int64_t ld);

/* Element (i, j) of matrix k. For a real matrix, imag is 0; get's may be NULL. */
gpulu_status gpulu_set_element(gpulu_matrix *matrix, int64_t i, int64_t j, int64_t k, double real,
                               double imag);
gpulu_status gpulu_get_element(const gpulu_matrix *matrix, int64_t i, int64_t j, int64_t k,
                               double *real, double *imag);
/* matrix *= *alpha, of the matrix's type. alpha is read first: it may point into the matrix. */
gpulu_status gpulu_scale(gpulu_matrix *matrix, const void *alpha);

/* ---- Factor, solve, invert ---- */

typedef enum gpulu_trans { GPULU_NO_TRANS = 0, GPULU_TRANS = 1, GPULU_CONJ_TRANS = 2 } gpulu_trans;

/* PA = LU, in place, in LAPACK's layout. Pivoting is partial unless the context turns it off. */
gpulu_status gpulu_getrf(gpulu_matrix *a);
/* Overwrites b with the solution of op(A) X = B. */
gpulu_status gpulu_getrs(const gpulu_matrix *lu, gpulu_trans trans, gpulu_matrix *b);
/* Overwrites the factors with the inverse. */
gpulu_status gpulu_getri(gpulu_matrix *lu);
/* Fills `block` with the part of inv(A) that starts at (i, j), and makes it plain. The factors
 * stay. It has lu's type, count and context, and does not overlap it. A failed member's block is
 * unchanged. */
gpulu_status gpulu_getri_block(const gpulu_matrix *lu, int64_t i, int64_t j, gpulu_matrix *block);
/* getrf and then getrs, or getri, in one call: host memory makes one trip, and nothing is written
 * unless there is room for both steps. */
gpulu_status gpulu_gesv(gpulu_matrix *a, gpulu_matrix *b);
gpulu_status gpulu_inverse(gpulu_matrix *a);

/* getrf, getrs and gesv with this matrix as first operand skip member k where active[k] is 0: its
 * contents, pivots, info and right-hand sides stay as they are, and it does not affect the status.
 * Other calls disregard the mask. It is not copied: each call reads it, so a graph sees its
 * changes, and during a capture it must be on the device. NULL, the default, is every member. */
gpulu_status gpulu_set_active(gpulu_matrix *matrix, const int32_t *active);

/* Solves A X = B to the accuracy of A's type by factoring in a faster one and refining. Where that
 * does not converge it factors in A's type and reports negative iterations. Reports may be NULL. */
gpulu_status gpulu_solve_refined(const gpulu_matrix *a, const gpulu_matrix *b, gpulu_matrix *x,
                                 double *backward_error, int32_t *iterations);

/* Scales rows and columns, factors in A's type, refines, and bounds the error, as LAPACK's gesvx.
 * a and b stay as they are, and x overlaps neither. Each report is NULL or has one entry a member,
 * for its worst column: rcond of the scaled matrix, an estimated bound on |x - true x| / |x| in the
 * infinity norm, and the componentwise backward error. A singular member has rcond 0, and NaN for
 * the rest and for x; a non-finite one has NaN throughout. Failing those, the status is
 * GPULU_INACCURATE if a member's rcond is below eps, or its bound is not below 1.
 * It always pivots, disregards masks, and waits for its result. */
gpulu_status gpulu_gesvx(const gpulu_matrix *a, const gpulu_matrix *b, gpulu_matrix *x,
                         double *rcond, double *forward_error, double *backward_error);

/* ---- Results: one for each matrix of the batch ---- */

#define GPULU_INFO_NOT_FINITE (-1)
/* The info of a member that was skipped when its plain matrix was factored, until it is factored
 * itself. It is a failed member, whose status is GPULU_INVALID_STATE: solves and getri leave its
 * result as it is, its pivots are 1, 2, 3, ..., and its logdet and rcond are NaN. */
#define GPULU_INFO_NOT_FACTORED (-2)

/* Of the last factorization: 0, the index of the first zero pivot, or one of those two. */
gpulu_status gpulu_get_info(const gpulu_matrix *lu, int32_t *info);
/* min(rows, cols) pivots for each matrix. Setting them declares the contents to be factors. */
gpulu_status gpulu_get_pivots(const gpulu_matrix *lu, int32_t *pivots);
gpulu_status gpulu_set_pivots(gpulu_matrix *lu, const int32_t *pivots);
/* The same for integers of `bytes` = 4 or 8 each. Entry i of matrix k is at i * step + k * stride,
 * counted in integers; either may be negative. */
gpulu_status gpulu_get_info_strided(const gpulu_matrix *lu, void *info, int bytes, int64_t stride);
gpulu_status gpulu_get_pivots_strided(const gpulu_matrix *lu, void *pivots, int bytes, int64_t step,
                                      int64_t stride);
gpulu_status gpulu_set_pivots_strided(gpulu_matrix *lu, const void *pivots, int bytes, int64_t step,
                                      int64_t stride);
/* det = exp(log_abs + i * phase), phase in (-pi, pi]. A singular matrix gives -infinity and 0. */
gpulu_status gpulu_logdet(const gpulu_matrix *lu, double *log_abs, double *phase);
/* det = (real + i * imag) * 2^exponent, the larger part in [0.5, 1). It is the product of the
 * pivots, with no logarithm or angle on the way. A singular matrix gives zeros; other failures are
 * as in gpulu_logdet, with an exponent of 0. imag may be NULL. */
gpulu_status gpulu_det(const gpulu_matrix *lu, double *real, double *imag, int64_t *exponent);
gpulu_status gpulu_norm1(const gpulu_matrix *a, double *norm);
/* Estimates 1 / (|A|_1 |inv(A)|_1), given gpulu_norm1 of A. A singular matrix gives 0. */
gpulu_status gpulu_rcond(const gpulu_matrix *lu, const double *norm, double *rcond);
/* gpulu_norm1 and gpulu_rcond, in the infinity norm. */
gpulu_status gpulu_norm_inf(const gpulu_matrix *a, double *norm);
gpulu_status gpulu_rcond_inf(const gpulu_matrix *lu, const double *norm, double *rcond);

/* Copies a multiple of 4 bytes between any two memories, after the work on the context's stream.
 * For bindings, which must store a result without knowing where it lives. context may be NULL. */
gpulu_status gpulu_copy_bytes(gpulu_context *context, void *target, const void *source,
                              int64_t bytes);

/* ---- LAPACK's calls, on plain arrays ----
 * info is 0 or the index of the first zero pivot, and may be NULL.
 * A non-finite matrix gives GPULU_NOT_FINITE, info 0, and NaN in the solution or inverse.
 * A NULL context borrows a default one, and is safe from any thread. */

gpulu_status gpulu_sgetrf(gpulu_context *context, int64_t m, int64_t n, float *a, int64_t lda,
                          int32_t *ipiv, int32_t *info);
gpulu_status gpulu_sgetrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                          const float *a, int64_t lda, const int32_t *ipiv, float *b, int64_t ldb);
gpulu_status gpulu_sgetri(gpulu_context *context, int64_t n, float *a, int64_t lda,
                          const int32_t *ipiv, int32_t *info);
gpulu_status gpulu_sgesv(gpulu_context *context, int64_t n, int64_t nrhs, float *a, int64_t lda,
                         int32_t *ipiv, float *b, int64_t ldb, int32_t *info);

gpulu_status gpulu_dgetrf(gpulu_context *context, int64_t m, int64_t n, double *a, int64_t lda,
                          int32_t *ipiv, int32_t *info);
gpulu_status gpulu_dgetrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                          const double *a, int64_t lda, const int32_t *ipiv, double *b,
                          int64_t ldb);
gpulu_status gpulu_dgetri(gpulu_context *context, int64_t n, double *a, int64_t lda,
                          const int32_t *ipiv, int32_t *info);
gpulu_status gpulu_dgesv(gpulu_context *context, int64_t n, int64_t nrhs, double *a, int64_t lda,
                         int32_t *ipiv, double *b, int64_t ldb, int32_t *info);

gpulu_status gpulu_cgetrf(gpulu_context *context, int64_t m, int64_t n, gpulu_complex_float *a,
                          int64_t lda, int32_t *ipiv, int32_t *info);
gpulu_status gpulu_cgetrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                          const gpulu_complex_float *a, int64_t lda, const int32_t *ipiv,
                          gpulu_complex_float *b, int64_t ldb);
gpulu_status gpulu_cgetri(gpulu_context *context, int64_t n, gpulu_complex_float *a, int64_t lda,
                          const int32_t *ipiv, int32_t *info);
gpulu_status gpulu_cgesv(gpulu_context *context, int64_t n, int64_t nrhs, gpulu_complex_float *a,
                         int64_t lda, int32_t *ipiv, gpulu_complex_float *b, int64_t ldb,
                         int32_t *info);

gpulu_status gpulu_zgetrf(gpulu_context *context, int64_t m, int64_t n, gpulu_complex_double *a,
                          int64_t lda, int32_t *ipiv, int32_t *info);
gpulu_status gpulu_zgetrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                          const gpulu_complex_double *a, int64_t lda, const int32_t *ipiv,
                          gpulu_complex_double *b, int64_t ldb);
gpulu_status gpulu_zgetri(gpulu_context *context, int64_t n, gpulu_complex_double *a, int64_t lda,
                          const int32_t *ipiv, int32_t *info);
gpulu_status gpulu_zgesv(gpulu_context *context, int64_t n, int64_t nrhs, gpulu_complex_double *a,
                         int64_t lda, int32_t *ipiv, gpulu_complex_double *b, int64_t ldb,
                         int32_t *info);

/* The same for a band, stored as for gpulu_matrix_wrap_band. ldab is at least 2 kl + ku + 1. */

gpulu_status gpulu_sgbtrf(gpulu_context *context, int64_t m, int64_t n, int64_t kl, int64_t ku,
                          float *ab, int64_t ldab, int32_t *ipiv, int32_t *info);
gpulu_status gpulu_sgbtrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t kl,
                          int64_t ku, int64_t nrhs, const float *ab, int64_t ldab,
                          const int32_t *ipiv, float *b, int64_t ldb);
gpulu_status gpulu_sgbsv(gpulu_context *context, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                         float *ab, int64_t ldab, int32_t *ipiv, float *b, int64_t ldb,
                         int32_t *info);

gpulu_status gpulu_dgbtrf(gpulu_context *context, int64_t m, int64_t n, int64_t kl, int64_t ku,
                          double *ab, int64_t ldab, int32_t *ipiv, int32_t *info);
gpulu_status gpulu_dgbtrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t kl,
                          int64_t ku, int64_t nrhs, const double *ab, int64_t ldab,
                          const int32_t *ipiv, double *b, int64_t ldb);
gpulu_status gpulu_dgbsv(gpulu_context *context, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                         double *ab, int64_t ldab, int32_t *ipiv, double *b, int64_t ldb,
                         int32_t *info);

gpulu_status gpulu_cgbtrf(gpulu_context *context, int64_t m, int64_t n, int64_t kl, int64_t ku,
                          gpulu_complex_float *ab, int64_t ldab, int32_t *ipiv, int32_t *info);
gpulu_status gpulu_cgbtrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t kl,
                          int64_t ku, int64_t nrhs, const gpulu_complex_float *ab, int64_t ldab,
                          const int32_t *ipiv, gpulu_complex_float *b, int64_t ldb);
gpulu_status gpulu_cgbsv(gpulu_context *context, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                         gpulu_complex_float *ab, int64_t ldab, int32_t *ipiv,
                         gpulu_complex_float *b, int64_t ldb, int32_t *info);

gpulu_status gpulu_zgbtrf(gpulu_context *context, int64_t m, int64_t n, int64_t kl, int64_t ku,
                          gpulu_complex_double *ab, int64_t ldab, int32_t *ipiv, int32_t *info);
gpulu_status gpulu_zgbtrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t kl,
                          int64_t ku, int64_t nrhs, const gpulu_complex_double *ab, int64_t ldab,
                          const int32_t *ipiv, gpulu_complex_double *b, int64_t ldb);
gpulu_status gpulu_zgbsv(gpulu_context *context, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                         gpulu_complex_double *ab, int64_t ldab, int32_t *ipiv,
                         gpulu_complex_double *b, int64_t ldb, int32_t *info);

/* ---- Batches on plain arrays, as in cuBLAS ----
 * Member k is a[k]; its pivots start at ipiv + k * min(m, n), and its info is info[k], which is
 * GPULU_INFO_NOT_FINITE for a non-finite member. info may be NULL. So may gesv's ipiv, and it still
 * pivots, unlike cuBLAS; elsewhere a NULL ipiv is refused.
 * A list in device memory is read by kernels alone, so its members must be on the device and
 * aligned to their element's size. A singular or non-finite member's solution or inverse is all
 * NaN, since an asynchronous caller gets no status. getrs and getri do not change the factors,
 * unless c[k] is a[k]; their lists lack a const only so that C accepts a `double **`. */

gpulu_status gpulu_sgetrf_batched(gpulu_context *context, int64_t m, int64_t n, float *const *a,
                                  int64_t lda, int32_t *ipiv, int32_t *info, int64_t count);
gpulu_status gpulu_sgetrs_batched(gpulu_context *context, gpulu_trans trans, int64_t n,
                                  int64_t nrhs, float *const *a, int64_t lda, const int32_t *ipiv,
                                  float *const *b, int64_t ldb, int64_t count);
gpulu_status gpulu_sgetri_batched(gpulu_context *context, int64_t n, float *const *a, int64_t lda,
                                  const int32_t *ipiv, float *const *c, int64_t ldc, int32_t *info,
                                  int64_t count);
gpulu_status gpulu_sgesv_batched(gpulu_context *context, int64_t n, int64_t nrhs, float *const *a,
                                 int64_t lda, int32_t *ipiv, float *const *b, int64_t ldb,
                                 int32_t *info, int64_t count);

gpulu_status gpulu_dgetrf_batched(gpulu_context *context, int64_t m, int64_t n, double *const *a,
                                  int64_t lda, int32_t *ipiv, int32_t *info, int64_t count);
gpulu_status gpulu_dgetrs_batched(gpulu_context *context, gpulu_trans trans, int64_t n,
                                  int64_t nrhs, double *const *a, int64_t lda, const int32_t *ipiv,
                                  double *const *b, int64_t ldb, int64_t count);
gpulu_status gpulu_dgetri_batched(gpulu_context *context, int64_t n, double *const *a, int64_t lda,
                                  const int32_t *ipiv, double *const *c, int64_t ldc, int32_t *info,
                                  int64_t count);
gpulu_status gpulu_dgesv_batched(gpulu_context *context, int64_t n, int64_t nrhs, double *const *a,
                                 int64_t lda, int32_t *ipiv, double *const *b, int64_t ldb,
                                 int32_t *info, int64_t count);

gpulu_status gpulu_cgetrf_batched(gpulu_context *context, int64_t m, int64_t n,
                                  gpulu_complex_float *const *a, int64_t lda, int32_t *ipiv,
                                  int32_t *info, int64_t count);
gpulu_status gpulu_cgetrs_batched(gpulu_context *context, gpulu_trans trans, int64_t n,
                                  int64_t nrhs, gpulu_complex_float *const *a, int64_t lda,
                                  const int32_t *ipiv, gpulu_complex_float *const *b, int64_t ldb,
                                  int64_t count);
gpulu_status gpulu_cgetri_batched(gpulu_context *context, int64_t n, gpulu_complex_float *const *a,
                                  int64_t lda, const int32_t *ipiv, gpulu_complex_float *const *c,
                                  int64_t ldc, int32_t *info, int64_t count);
gpulu_status gpulu_cgesv_batched(gpulu_context *context, int64_t n, int64_t nrhs,
                                 gpulu_complex_float *const *a, int64_t lda, int32_t *ipiv,
                                 gpulu_complex_float *const *b, int64_t ldb, int32_t *info,
                                 int64_t count);

gpulu_status gpulu_zgetrf_batched(gpulu_context *context, int64_t m, int64_t n,
                                  gpulu_complex_double *const *a, int64_t lda, int32_t *ipiv,
                                  int32_t *info, int64_t count);
gpulu_status gpulu_zgetrs_batched(gpulu_context *context, gpulu_trans trans, int64_t n,
                                  int64_t nrhs, gpulu_complex_double *const *a, int64_t lda,
                                  const int32_t *ipiv, gpulu_complex_double *const *b, int64_t ldb,
                                  int64_t count);
gpulu_status gpulu_zgetri_batched(gpulu_context *context, int64_t n, gpulu_complex_double *const *a,
                                  int64_t lda, const int32_t *ipiv, gpulu_complex_double *const *c,
                                  int64_t ldc, int32_t *info, int64_t count);
gpulu_status gpulu_zgesv_batched(gpulu_context *context, int64_t n, int64_t nrhs,
                                 gpulu_complex_double *const *a, int64_t lda, int32_t *ipiv,
                                 gpulu_complex_double *const *b, int64_t ldb, int32_t *info,
                                 int64_t count);

/* Frees the default contexts that are idle. A later call makes a new one. */
void gpulu_shutdown(void);

#ifdef __cplusplus
}
#endif
#endif
