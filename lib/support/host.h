/* Elements and arrays in host memory, of any type. */
#ifndef GPULU_HOST_H
#define GPULU_HOST_H

#include <complex.h>
#include <math.h>

#include "view.h"

#ifndef CMPLX /* glibc defines it for gcc only */
#define CMPLX(real, imag) __builtin_complex((double)(real), (double)(imag))
#define CMPLXF(real, imag) __builtin_complex((float)(real), (float)(imag))
#endif

static inline double complex load_element(datatype type, const void *data, int64_t index)
{
    const float *singles = data;
    const double *full = data;
    switch (type) {
    case TYPE_FLOAT:
        return singles[index];
    case TYPE_DOUBLE:
        return full[index];
    case TYPE_COMPLEX_FLOAT:
        return CMPLX(singles[2 * index], singles[2 * index + 1]);
    default:
        return CMPLX(full[2 * index], full[2 * index + 1]);
    }
}

static inline void store_element(datatype type, void *data, int64_t index, double complex value)
{
    float *singles = data;
    double *full = data;
    switch (type) {
    case TYPE_FLOAT:
        singles[index] = (float)creal(value);
        break;
    case TYPE_DOUBLE:
        full[index] = creal(value);
        break;
    case TYPE_COMPLEX_FLOAT:
        singles[2 * index] = (float)creal(value);
        singles[2 * index + 1] = (float)cimag(value);
        break;
    default:
        full[2 * index] = creal(value);
        full[2 * index + 1] = cimag(value);
    }
}

/* cabs, but quick where nothing can overflow. */
static inline double modulus(double complex z)
{
    if (cimag(z) == 0)
        return fabs(creal(z));
    const double square = creal(z) * creal(z) + cimag(z) * cimag(z);
    return square > 0x1p-900 && square < 0x1p900 ? sqrt(square) : isnan(square) ? square : cabs(z);
}

/* The textbook's a / b, for when no product of two parts can leave the range. */
static inline double complex plain_quotient(double complex a, double complex b)
{
#ifdef __clang__ /* which would fuse one product of a pair, so that b / b was not real */
#pragma STDC FP_CONTRACT OFF
#endif
    const double square = creal(b) * creal(b) + cimag(b) * cimag(b);
    return CMPLX((creal(a) * creal(b) + cimag(a) * cimag(b)) / square,
                 (cimag(a) * creal(b) - creal(a) * cimag(b)) / square);
}

/* The same for any exponents, by scaling with powers of two. */
double complex scaled_quotient(double complex a, double complex b);

/* a / b, to a few roundoffs of its modulus whatever the exponents. It is exactly 1 for equal
 * numbers, even where the compiler fuses multiplications with additions. */
static inline double complex quotient(double complex a, double complex b)
{
    const double above = fabs(creal(a)) + fabs(cimag(a));
    const double below = fabs(creal(b)) + fabs(cimag(b));
    if (!(below > 0x1p-100 && below < 0x1p100 && above < 0x1p800) ||
        (above < 0x1p-900 && above != 0))
        return scaled_quotient(a, b);
    /* With b at least 1, a part of a underflows in a product only if it does in the result. */
    const double lift = below < 1 ? 0x1p101 : 1;
    return a == b ? 1 : plain_quotient(a * lift, b * lift);
}

/* Copies on the calling thread, obeying target.v.skip. It leaves padding as it is. */
void host_copy(array target, array source);
/* The same, with as many threads as pay. */
void host_copy_parallel(array target, array source);
void host_fill_nan(array a);
/* Applies the swaps to the rows of every member. */
void host_swap_rows(view a, pivots p);
/* The same for one matrix with any steps; or undoes them. */
void host_swap_array_rows(array a, pivots p, bool undo);

/* A cut of a batch into tiles of about equal size, as contiguous as they can be. */
typedef struct tiling {
    int64_t rows, cols, members; /* of one tile */
    int64_t down, across, count; /* tiles in a column, in a row, and in all */
} tiling;

tiling tile_up(view v, int64_t tile_bytes);
array tile_of(array a, const tiling *t, int64_t index);

#endif
