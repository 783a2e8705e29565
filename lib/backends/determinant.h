/* A determinant as the product of the pivots, with the exponent kept apart so that no product can
 * overflow or underflow. The CPU's loops and the kernels both use this arithmetic. */
#ifndef GPULU_DETERMINANT_H
#define GPULU_DETERMINANT_H

#include "backends/operands.h"

/* (real + i imag) * 2^exponent, where the larger of the two parts is in [0.5, 1). */
typedef struct scaled_number {
    double real, imag;
    int64_t exponent;
} scaled_number;

HOST_OR_DEVICE scaled_number make_scaled(double real, double imag, int64_t exponent)
{
    int shift = 0;
    (void)frexp(fmax(fabs(real), fabs(imag)), &shift);
    const scaled_number made = {ldexp(real, -shift), ldexp(imag, -shift), exponent + shift};
    return made;
}

HOST_OR_DEVICE scaled_number scaled_product(scaled_number a, scaled_number b)
{
    return make_scaled(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real,
                       a.exponent + b.exponent);
}

/* The determinant so far, times one more pivot. A swap of rows changes the sign. */
HOST_OR_DEVICE scaled_number times_pivot(scaled_number so_far, double real, double imag,
                                         bool swapped)
{
    return scaled_product(so_far, make_scaled(swapped ? -real : real, swapped ? -imag : imag, 0));
}

HOST_OR_DEVICE double log_of_modulus(scaled_number z)
{
    const double ln_2 = 0.693147180559945309417;
    const double size = hypot(z.real, z.imag);
    /* A modulus near one gets the exponent 0, so that the two terms do not cancel. */
    const int shift = size < 0.75;
    return log(ldexp(size, shift)) + (double)(z.exponent - shift) * ln_2;
}

/* In (-pi, pi]. */
HOST_OR_DEVICE double phase_of(scaled_number z)
{
    const double pi = 3.14159265358979323846;
    const double angle = z.imag != 0 ? atan2(z.imag, z.real) : z.real < 0 ? pi : 0;
    return angle > -pi ? angle : pi;
}

/* Writes member k's results. `det` is read only if info is 0. */
HOST_OR_DEVICE void store_determinant(determinants out, int64_t k, scaled_number det, int32_t info)
{
    const double failed = info > 0 ? 0 : (double)NAN;
    /* Adding zero turns a negative zero into a positive one. */
    if (out.exponent) {
        out.first[k] = info == 0 ? det.real + 0.0 : failed;
        out.exponent[k] = info == 0 ? det.exponent : 0;
    } else {
        out.first[k] = info == 0 ? log_of_modulus(det) : info > 0 ? -HUGE_VAL : failed;
    }
    if (out.second)
        out.second[k] = info != 0 ? failed : out.exponent ? det.imag + 0.0 : phase_of(det);
}

#endif
