/* The bound of gpulu_gesvx and LAPACK's gesvx is the norm of |inv(A)| w, where w is the residual's
 * magnitude plus the rounding that it may hide. They estimate that norm with further solves. The
 * solver has the inverse, so it multiplies: that takes no second factorization or copy of A, and
 * serves a matrix that was streamed or spread over ranks too. */
#include "error_bound.h"

#include <float.h>
#include <math.h>

static double magnitude(const double *entry, int parts)
{
    return hypot(entry[0], parts == 2 ? entry[1] : 0);
}

double error_bound(const square *a, const square *inverse, const double *b, const double *x,
                   double *scratch)
{
    const int64_t n = a->n;
    const int parts = a->parts;
    double *weights = scratch;
    double *product = scratch + n;
    double x_norm = 0;
    square_multiply(a, 1, x, 1, product, weights);
    for (int64_t k = 0; k < n * parts; k++)
        product[k] -= b[k];
    for (int64_t i = 0; i < n; i++)
        x_norm = fmax(x_norm, magnitude(x + i * parts, parts));

    /* A row's sum times the norm of x stands for |A| |x|, which it equals where x is all ones. */
    for (int64_t i = 0; i < n; i++) {
        const double terms = weights[i] * x_norm + magnitude(b + i * parts, parts);
        const double rounding = (double)(n + 1) * (DBL_EPSILON / 2 * terms + DBL_TRUE_MIN);
        weights[i] = magnitude(product + i * parts, parts) + rounding;
    }
    square_multiply_magnitudes(inverse, weights, product);
    const value_range errors = range_of(product, n);
    if (errors.not_finite >= 0)
        return INFINITY;
    return n == 0 ? 0 : errors.largest / x_norm;
}
