/* Band matrices in LAPACK's storage, and LAPACK's own results for them. */
#ifndef SUITE_BAND_H
#define SUITE_BAND_H

#include "operand.h"

typedef struct band {
    int64_t rows, kl, ku;
    dense storage;
} band;

/* The rows for the factors, and the corners, are NaN. */
band random_band(int64_t rows, int64_t cols, int64_t kl, int64_t ku, int64_t count);
/* Where element (i, j) of member k is stored. */
double complex *band_at(band a, int64_t i, int64_t j, int64_t k);
/* Member k, before it is factored, with its zeros. */
dense band_member(band a, int64_t k);
/* A band handle, in a STRIDED layout. operand_read gives its storage. */
operand *band_operand(gpulu_context *context, band a, layout how);

typedef struct band_factors {
    band lu;
    int32_t *pivots, *info;
} band_factors;

band_factors lapack_band_factors(band a);
dense lapack_band_solution(band_factors f, gpulu_trans trans, dense b);
/* Member k's factors, multiplied out with their swaps. */
dense band_product(band_factors f, int64_t k);

#endif
