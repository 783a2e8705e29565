/* The calls on plain arrays, for the type under test. */
#ifndef SUITE_CALLS_H
#define SUITE_CALLS_H

#include "suite.h"

gpulu_status xgetrf(gpulu_context *context, int64_t m, int64_t n, void *a, int64_t lda,
                    int32_t *ipiv, int32_t *info);
gpulu_status xgetrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                    const void *a, int64_t lda, const int32_t *ipiv, void *b, int64_t ldb);
gpulu_status xgetri(gpulu_context *context, int64_t n, void *a, int64_t lda, const int32_t *ipiv,
                    int32_t *info);
gpulu_status xgesv(gpulu_context *context, int64_t n, int64_t nrhs, void *a, int64_t lda,
                   int32_t *ipiv, void *b, int64_t ldb, int32_t *info);

/* a, b and c are lists. */
gpulu_status xgetrf_batched(gpulu_context *context, int64_t m, int64_t n, void *a, int64_t lda,
                            int32_t *ipiv, int32_t *info, int64_t count);
gpulu_status xgetrs_batched(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                            void *a, int64_t lda, const int32_t *ipiv, void *b, int64_t ldb,
                            int64_t count);
gpulu_status xgetri_batched(gpulu_context *context, int64_t n, void *a, int64_t lda,
                            const int32_t *ipiv, void *c, int64_t ldc, int32_t *info,
                            int64_t count);
gpulu_status xgesv_batched(gpulu_context *context, int64_t n, int64_t nrhs, void *a, int64_t lda,
                           int32_t *ipiv, void *b, int64_t ldb, int32_t *info, int64_t count);
gpulu_status xgbtrf(gpulu_context *context, int64_t m, int64_t n, int64_t kl, int64_t ku, void *ab,
                    int64_t ldab, int32_t *ipiv, int32_t *info);
gpulu_status xgbtrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t kl, int64_t ku,
                    int64_t nrhs, const void *ab, int64_t ldab, const int32_t *ipiv, void *b,
                    int64_t ldb);
gpulu_status xgbsv(gpulu_context *context, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                   void *ab, int64_t ldab, int32_t *ipiv, void *b, int64_t ldb, int32_t *info);

#endif
