/* Residuals in O(n^2) on the device. Random vectors of 1 and -1 estimate Frobenius norms, and
 * |A| below is |A|_F / sqrt(n). Each is the worst member's, or NaN if any member's is. */
#ifndef GPULU_BENCH_CHECK_H
#define GPULU_BENCH_CHECK_H

#include "array.h"

/* |PA - LU|_F / (|A|_F n eps). Without pivots, P = I. */
double check_factors(array a, array lu, const void *pivots, int pivot_bytes);
/* |B - AX|_F / (|A| |X|_F n eps), or the same for the transpose of A. */
double check_solution(array a, bool transposed, array b, array x);
/* |I - XA|_F / (|A| |X|_F n eps), or the same of I - AX. */
double check_inverse(array a, array x, bool from_left);

/* For one right-hand side, in the infinity norm: |b - Ax| / (|A| |x|) and |x - truth| / |truth|. */
double backward_error(array a, array b, array x);
double forward_error(array truth, array x);
/* b = A x, correctly rounded. */
void multiply_exactly(array a, array x, array b);

/* Unlike fmax, keeps NaN. */
double worse_of(double a, double b);

#endif
