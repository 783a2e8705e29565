/* LAPACK's storage of a band matrix: an array of 2 kl + ku + 1 rows and A's columns, with A(i, j)
 * in its row kl + ku + i - j and column j. */
#ifndef GPULU_BAND_SHAPE_H
#define GPULU_BAND_SHAPE_H

#include "view.h"

typedef struct band_shape {
    bool exists;  /* if not, the matrix is dense */
    int64_t rows; /* of A */
    int64_t kl, ku;
} band_shape;

/* A matrix with no rows needs no storage. */
static inline int64_t storage_rows(band_shape shape)
{
    return shape.rows == 0 ? 0 : 2 * shape.kl + shape.ku + 1;
}

/* kl and ku, without the diagonals that lie wholly outside the matrix and its factors. */
static inline int64_t band_lower(band_shape shape, int64_t cols)
{
    return min64(shape.kl, max64(shape.rows, cols) - 1);
}

static inline int64_t band_upper(band_shape shape, int64_t cols)
{
    return min64(shape.ku, cols - 1);
}

/* The storage with A's shape and indices. Only the elements in the band exist. */
static inline view band_as_dense(view storage, band_shape shape)
{
    view a = block(storage, shape.kl + shape.ku, 0, shape.rows, storage.cols);
    a.ld -= a.step;
    return a;
}

#endif
