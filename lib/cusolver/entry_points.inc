/* One type's six routines. entry_points.c includes it with SCALAR, TYPE, SOLVER and BLAS set. */

unsigned SOLVER(getrf)(solver_handle handle, int m, int n, SCALAR *a, int lda, SCALAR *work,
                       int *ipiv, int *info)
{
    SERVE(SOLVER(getrf), (handle, m, n, a, lda, work, ipiv, info), .routine = GETRF, .type = TYPE,
          .m = m, .n = n, .count = 1, .a = a, .lda = lda, .ipiv = ipiv);
}

unsigned SOLVER(getrs)(solver_handle handle, unsigned trans, int n, int nrhs, const SCALAR *a,
                       int lda, const int *ipiv, SCALAR *b, int ldb, int *info)
{
    SERVE(SOLVER(getrs), (handle, trans, n, nrhs, a, lda, ipiv, b, ldb, info), .routine = GETRS,
          .type = TYPE, .trans = trans, .m = n, .n = n, .nrhs = nrhs, .count = 1, .a = a,
          .lda = lda, .ipiv = ipiv, .b = b, .ldb = ldb);
}

unsigned BLAS(getrf)(blas_handle handle, int n, SCALAR *const a[], int lda, int *ipiv, int *info,
                     int count)
{
    SERVE(BLAS(getrf), (handle, n, a, lda, ipiv, info, count), .routine = GETRF, .batched = true,
          .type = TYPE, .m = n, .n = n, .count = count, .a = (const void *)a, .lda = lda,
          .ipiv = ipiv);
}

unsigned BLAS(getrs)(blas_handle handle, unsigned trans, int n, int nrhs, const SCALAR *const a[],
                     int lda, const int *ipiv, SCALAR *const b[], int ldb, int *info, int count)
{
    SERVE(BLAS(getrs), (handle, trans, n, nrhs, a, lda, ipiv, b, ldb, info, count),
          .routine = GETRS, .batched = true, .type = TYPE, .trans = trans, .m = n, .n = n,
          .nrhs = nrhs, .count = count, .a = (const void *)a, .lda = lda, .ipiv = ipiv,
          .b = (const void *)b, .ldb = ldb);
}

unsigned BLAS(getri)(blas_handle handle, int n, const SCALAR *const a[], int lda, const int *ipiv,
                     SCALAR *const c[], int ldc, int *info, int count)
{
    SERVE(BLAS(getri), (handle, n, a, lda, ipiv, c, ldc, info, count), .routine = GETRI,
          .batched = true, .type = TYPE, .m = n, .n = n, .nrhs = n, .count = count,
          .a = (const void *)a, .lda = lda, .ipiv = ipiv, .b = (const void *)c, .ldb = ldc);
}

unsigned BLAS(matinv)(blas_handle handle, int n, const SCALAR *const a[], int lda,
                      SCALAR *const c[], int ldc, int *info, int count)
{
    SERVE(BLAS(matinv), (handle, n, a, lda, c, ldc, info, count), .routine = MATINV,
          .batched = true, .type = TYPE, .m = n, .n = n, .nrhs = n, .count = count,
          .a = (const void *)a, .lda = lda, .b = (const void *)c, .ldb = ldc);
}

#undef SCALAR
#undef TYPE
#undef SOLVER
#undef BLAS
