/* OpenBLAS, opened privately: products for residuals, and LAPACK as the reference. */
#ifndef SUITE_OPENBLAS_H
#define SUITE_OPENBLAS_H

#include "dense.h"

bool openblas_present(void);
/* c = a b. False if OpenBLAS is absent. */
bool openblas_multiply(dense a, dense b, dense c);

/* LAPACK's routines for the type under test, on packed host arrays of that type. */
void lapack_getrf(int64_t rows, int64_t cols, void *a, int32_t *pivots);
void lapack_getrs(gpulu_trans trans, int64_t n, int64_t nrhs, const void *lu, const int32_t *pivots,
                  void *b);
void lapack_getri(int64_t n, void *lu, const int32_t *pivots);
/* With equilibration, in any type. Returns the largest of the columns' error bounds, which is
 * infinite for a singular matrix. */
double lapack_gesvx(gpulu_type type, int64_t n, int64_t nrhs, void *a, void *b, void *x);
/* These two take a packed band. The first returns the info. */
int32_t lapack_gbtrf(int64_t rows, int64_t cols, int64_t kl, int64_t ku, void *ab, int32_t *pivots);
void lapack_gbtrs(gpulu_trans trans, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                  const void *lu, const int32_t *pivots, void *b);

#endif
