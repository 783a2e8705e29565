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

/* Rounds to the precision of `type`, and stores real number i of an array. */
HOST_OR_DEVICE void store_real(void *reals, datatype type, int64_t i, double value)
{
    if (is_double(type))
        ((double *)reals)[i] = value;
    else
        ((float *)reals)[i] = (float)value;
}

HOST_OR_DEVICE void store_number(void *numbers, datatype type, int64_t k, double real, double imag)
{
    const bool has_two_parts = is_complex(type);
    store_real(numbers, type, has_two_parts ? 2 * k : k, real);
    if (has_two_parts)
        store_real(numbers, type, 2 * k + 1, imag);
}

/* Writes member k's results. `det` is read only if info is 0. */
HOST_OR_DEVICE void store_determinant(determinants out, int64_t k, scaled_number det, int32_t info)
{
    const bool singular = info > 0 && !out.unpivoted;
    const double failed = singular ? 0 : (double)NAN;
    /* Adding zero turns a negative zero into a positive one. */
    const scaled_number z = {info == 0 ? det.real + 0.0 : failed,
                             info == 0 ? det.imag + 0.0 : failed, info == 0 ? det.exponent : 0};
    const double log_abs = info == 0 ? log_of_modulus(det) : singular ? -HUGE_VAL : failed;
    if (out.log_abs) {
        const double modulus = info == 0 ? hypot(z.real, z.imag) : 1;
        store_number(out.value, out.type, k, z.real / modulus, z.imag / modulus);
        store_real(out.log_abs, out.type, k, log_abs);
    } else if (out.value) {
        const int64_t beyond_range = 4000; /* and small enough for ldexp's int */
        const int exponent = (int)max64(-beyond_range, min64(z.exponent, beyond_range));
        store_number(out.value, out.type, k, ldexp(z.real, exponent), ldexp(z.imag, exponent));
    } else if (out.exponent) {
        out.first[k] = z.real;
        out.exponent[k] = z.exponent;
    } else {
        out.first[k] = log_abs;
    }
    if (out.second)
        out.second[k] = out.exponent || info != 0 ? z.imag : phase_of(det);
}

#endif
