/* Passes over a square matrix that is either stored or computed entry by entry. */
#ifndef GPULU_SOLVER_SQUARE_H
#define GPULU_SOLVER_SQUARE_H

#include <stdbool.h>
#include <stdint.h>

#include "sphere.h"

typedef struct square {
    int64_t n;
    int parts;      /* doubles in an entry: 1 or 2 */
    double *values; /* column-major; NULL if the entries come from `sphere` */
    const sphere *sphere;
} square;

/* Over the real and imaginary parts. */
typedef struct value_range {
    double smallest, largest; /* magnitudes, leaving out zeros; 0 if there are only zeros */
    int64_t not_finite;       /* the index of the first NaN or infinity, or -1 */
} value_range;

value_range range_of(const double *values, int64_t count);

/* Of a stored matrix. */
value_range square_range(const square *a);
void square_scale(const square *a, int exponent);

void square_copy(const square *a, double *target);

/* y = factor A x, for `count` vectors of A's type. Unless NULL, row_sums gets the sum of the
 * magnitudes in each row of factor A. */
void square_multiply(const square *a, double factor, const double *x, int64_t count, double *y,
                     double *row_sums);
/* y = |A| x, for real vectors, where |A| holds the entries' magnitudes. */
void square_multiply_magnitudes(const square *a, const double *x, double *y);

#endif
