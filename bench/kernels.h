/* Making matrices and probing results on the device. Everything runs on the default stream. */
#ifndef GPULU_BENCH_KERNELS_H
#define GPULU_BENCH_KERNELS_H

#include "array.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Real and imaginary parts uniform in [-1, 1]. */
void fill_uniform(array a, uint64_t seed);
/* The same, plus twice the square root of the order on the diagonal of one square matrix. That is
 * far from dominant, but outweighs every entry that elimination makes. */
void fill_shifted(array a, uint64_t seed);
/* What sphere_column computes, for centres that are (x, y, z) on the device. */
void fill_single_layer(array a, const double *centres, double wavenumber, double patch_area,
                       double diagonal_real, double diagonal_imag);
/* Copies one matrix into another type. */
void fill_converted(array a, array source);
void fill_identity(array a);
/* Two square matrices whose product has singular values log-spaced from 1 to 1 / condition. */
void fill_conditioned_pair(array left, array right, double condition);
/* The address of each member. */
void fill_pointers(void **list, array a);

enum { PROBE_COUNT = 4 };

/* A complex number in twice double precision, so that a check adds no error of its own. */
typedef struct wide {
    double real, real_low, imag, imag_low;
} wide;

/* PROBE_COUNT vectors of `rows` entries for each of `count` members. */
typedef struct probes {
    wide *data;
    int64_t rows, count;
} probes;

typedef enum part { WHOLE, TRANSPOSED, UPPER, UNIT_LOWER } part;
typedef enum norm_kind { NORM_FROBENIUS, NORM_INFINITY } norm_kind;

/* Entries of 1 and -1; the first of each vector is 1. */
void probes_fill(probes v);
/* y = part(a) x, on the leading y.rows by x.rows block of a. */
void probes_multiply(array a, part which, probes x, probes y);
/* Applies `steps` interchanges to each member. A pivot out of range leaves NaN. */
void probes_interchange(probes v, const void *pivots, int pivot_bytes, int64_t steps);
/* Rounds each member's first vector into the first column of b. */
void probes_store(probes v, array b);

/* Each member's norm of a, or of u - v (the root mean square or the maximum over the probes).
 * `scratch` holds a double for each row of each member. */
void array_norms(array a, norm_kind kind, double *scratch, double *norms);
void probes_distances(probes u, probes v, norm_kind kind, double *scratch, double *norms);

#ifdef __cplusplus
}
#endif
#endif
