#ifndef GPULU_PIVOTS_H
#define GPULU_PIVOTS_H

#include "runtime/operation.h"

/* Checks the pivots of a request on plain arrays. If that would make an asynchronous call wait, it
 * leaves them to the kernels. */
gpulu_status check_given_pivots(call *c, request *r);
/* The low (0) or high (1) halves of 64-bit numbers. Every host of a GPU is little-endian. */
array halves(array wide, int which);
/* Waits for kernels to check 32-bit integers on the device. They are `suspect` if any is outside
 * [low, high], or if there is no workspace for the check. */
gpulu_status screen_on_device(call *c, array values, int32_t low, int32_t high, bool *suspect);

#endif
