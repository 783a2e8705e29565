#include "calls.h"

#define TYPED(routine, ...)                                                                        \
    (suite.type == GPULU_FLOAT           ? gpulu_s##routine(__VA_ARGS__)                           \
     : suite.type == GPULU_DOUBLE        ? gpulu_d##routine(__VA_ARGS__)                           \
     : suite.type == GPULU_COMPLEX_FLOAT ? gpulu_c##routine(__VA_ARGS__)                           \
                                         : gpulu_z##routine(__VA_ARGS__))

gpulu_status xgetrf(gpulu_context *context, int64_t m, int64_t n, void *a, int64_t lda,
                    int32_t *ipiv, int32_t *info)
{
    return TYPED(getrf, context, m, n, a, lda, ipiv, info);
}

gpulu_status xgetrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                    const void *a, int64_t lda, const int32_t *ipiv, void *b, int64_t ldb)
{
    return TYPED(getrs, context, trans, n, nrhs, a, lda, ipiv, b, ldb);
}

gpulu_status xgetri(gpulu_context *context, int64_t n, void *a, int64_t lda, const int32_t *ipiv,
                    int32_t *info)
{
    return TYPED(getri, context, n, a, lda, ipiv, info);
}

gpulu_status xgesv(gpulu_context *context, int64_t n, int64_t nrhs, void *a, int64_t lda,
                   int32_t *ipiv, void *b, int64_t ldb, int32_t *info)
{
    return TYPED(gesv, context, n, nrhs, a, lda, ipiv, b, ldb, info);
}

gpulu_status xgetrf_batched(gpulu_context *context, int64_t m, int64_t n, void *a, int64_t lda,
                            int32_t *ipiv, int32_t *info, int64_t count)
{
    return TYPED(getrf_batched, context, m, n, a, lda, ipiv, info, count);
}

gpulu_status xgetrs_batched(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                            void *a, int64_t lda, const int32_t *ipiv, void *b, int64_t ldb,
                            int64_t count)
{
    return TYPED(getrs_batched, context, trans, n, nrhs, a, lda, ipiv, b, ldb, count);
}

gpulu_status xgetri_batched(gpulu_context *context, int64_t n, void *a, int64_t lda,
                            const int32_t *ipiv, void *c, int64_t ldc, int32_t *info, int64_t count)
{
    return TYPED(getri_batched, context, n, a, lda, ipiv, c, ldc, info, count);
}

gpulu_status xgesv_batched(gpulu_context *context, int64_t n, int64_t nrhs, void *a, int64_t lda,
                           int32_t *ipiv, void *b, int64_t ldb, int32_t *info, int64_t count)
{
    return TYPED(gesv_batched, context, n, nrhs, a, lda, ipiv, b, ldb, info, count);
}

gpulu_status xgbtrf(gpulu_context *context, int64_t m, int64_t n, int64_t kl, int64_t ku, void *ab,
                    int64_t ldab, int32_t *ipiv, int32_t *info)
{
    return TYPED(gbtrf, context, m, n, kl, ku, ab, ldab, ipiv, info);
}

gpulu_status xgbtrs(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t kl, int64_t ku,
                    int64_t nrhs, const void *ab, int64_t ldab, const int32_t *ipiv, void *b,
                    int64_t ldb)
{
    return TYPED(gbtrs, context, trans, n, kl, ku, nrhs, ab, ldab, ipiv, b, ldb);
}

gpulu_status xgbsv(gpulu_context *context, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                   void *ab, int64_t ldab, int32_t *ipiv, void *b, int64_t ldb, int32_t *info)
{
    return TYPED(gbsv, context, n, kl, ku, nrhs, ab, ldab, ipiv, b, ldb, info);
}
