/* One type's calls. typed.c includes this with SCALAR, TYPE and NAME defined. */

gpulu_status NAME(getrf)(gpulu_context *context, int64_t m, int64_t n, SCALAR *a, int64_t lda,
                         int32_t *ipiv, int32_t *info)
{
    return plain_call(__func__, context, run_single,
                      (arguments){LAPACK_GETRF, TYPE, GPULU_NO_TRANS, m, n, 0, a, lda, ipiv, NULL,
                                  1, info, .count = 1});
}

gpulu_status NAME(getrs)(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                         const SCALAR *a, int64_t lda, const int32_t *ipiv, SCALAR *b, int64_t ldb)
{
    return plain_call(
        __func__, context, run_single,
        (arguments){LAPACK_GETRS, TYPE, trans, n, n, nrhs, a, lda, ipiv, b, ldb, NULL, .count = 1});
}

gpulu_status NAME(getri)(gpulu_context *context, int64_t n, SCALAR *a, int64_t lda,
                         const int32_t *ipiv, int32_t *info)
{
    return plain_call(__func__, context, run_single,
                      (arguments){LAPACK_GETRI, TYPE, GPULU_NO_TRANS, n, n, 0, a, lda, ipiv, NULL,
                                  1, info, .count = 1});
}

gpulu_status NAME(gesv)(gpulu_context *context, int64_t n, int64_t nrhs, SCALAR *a, int64_t lda,
                        int32_t *ipiv, SCALAR *b, int64_t ldb, int32_t *info)
{
    return plain_call(__func__, context, run_single,
                      (arguments){LAPACK_GESV, TYPE, GPULU_NO_TRANS, n, n, nrhs, a, lda, ipiv, b,
                                  ldb, info, .count = 1});
}

gpulu_status NAME(gbtrf)(gpulu_context *context, int64_t m, int64_t n, int64_t kl, int64_t ku,
                         SCALAR *ab, int64_t ldab, int32_t *ipiv, int32_t *info)
{
    return plain_call(__func__, context, run_single,
                      (arguments){LAPACK_GETRF,
                                  TYPE,
                                  GPULU_NO_TRANS,
                                  m,
                                  n,
                                  0,
                                  ab,
                                  ldab,
                                  ipiv,
                                  NULL,
                                  1,
                                  info,
                                  1,
                                  {true, m, kl, ku}});
}

gpulu_status NAME(gbtrs)(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t kl,
                         int64_t ku, int64_t nrhs, const SCALAR *ab, int64_t ldab,
                         const int32_t *ipiv, SCALAR *b, int64_t ldb)
{
    return plain_call(__func__, context, run_single,
                      (arguments){LAPACK_GETRS,
                                  TYPE,
                                  trans,
                                  n,
                                  n,
                                  nrhs,
                                  ab,
                                  ldab,
                                  ipiv,
                                  b,
                                  ldb,
                                  NULL,
                                  1,
                                  {true, n, kl, ku}});
}

gpulu_status NAME(gbsv)(gpulu_context *context, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                        SCALAR *ab, int64_t ldab, int32_t *ipiv, SCALAR *b, int64_t ldb,
                        int32_t *info)
{
    return plain_call(__func__, context, run_single,
                      (arguments){LAPACK_GESV,
                                  TYPE,
                                  GPULU_NO_TRANS,
                                  n,
                                  n,
                                  nrhs,
                                  ab,
                                  ldab,
                                  ipiv,
                                  b,
                                  ldb,
                                  info,
                                  1,
                                  {true, n, kl, ku}});
}

gpulu_status NAME(getrf_batched)(gpulu_context *context, int64_t m, int64_t n, SCALAR *const *a,
                                 int64_t lda, int32_t *ipiv, int32_t *info, int64_t count)
{
    return plain_call(__func__, context, run_batched,
                      (arguments){LAPACK_GETRF, TYPE, GPULU_NO_TRANS, m, n, 0, (const void *)a, lda,
                                  ipiv, NULL, 1, info, .count = count});
}

gpulu_status NAME(getrs_batched)(gpulu_context *context, gpulu_trans trans, int64_t n, int64_t nrhs,
                                 SCALAR *const *a, int64_t lda, const int32_t *ipiv,
                                 SCALAR *const *b, int64_t ldb, int64_t count)
{
    return plain_call(__func__, context, run_batched,
                      (arguments){LAPACK_GETRS, TYPE, trans, n, n, nrhs, (const void *)a, lda, ipiv,
                                  (const void *)b, ldb, NULL, .count = count});
}

gpulu_status NAME(getri_batched)(gpulu_context *context, int64_t n, SCALAR *const *a, int64_t lda,
                                 const int32_t *ipiv, SCALAR *const *c, int64_t ldc, int32_t *info,
                                 int64_t count)
{
    return plain_call(__func__, context, run_batched,
                      (arguments){LAPACK_GETRI, TYPE, GPULU_NO_TRANS, n, n, 0, (const void *)a, lda,
                                  ipiv, (const void *)c, ldc, info, .count = count});
}

gpulu_status NAME(gesv_batched)(gpulu_context *context, int64_t n, int64_t nrhs, SCALAR *const *a,
                                int64_t lda, int32_t *ipiv, SCALAR *const *b, int64_t ldb,
                                int32_t *info, int64_t count)
{
    return plain_call(__func__, context, run_batched,
                      (arguments){LAPACK_GESV, TYPE, GPULU_NO_TRANS, n, n, nrhs, (const void *)a,
                                  lda, ipiv, (const void *)b, ldb, info, .count = count});
}

#undef SCALAR
#undef TYPE
#undef NAME
