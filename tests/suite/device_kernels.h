/* Kernels that call gpulu_device.cuh as a user's would, in several shapes. */
#ifndef SUITE_DEVICE_KERNELS_H
#define SUITE_DEVICE_KERNELS_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { RIGHT_SIDES = 5 };

/* For each member: factor a, solve for b, and invert c. All three have one ld, and no gaps between
 * members. Every thread stores the info of getrf, and then that of the inverse. */
typedef struct device_call {
    void *a, *b, *c;
    int32_t *pivots, *info;
    int ld, count;
    bool in_shared; /* if it fits there */
} device_call;

typedef struct device_shape {
    const char *scope;
    int n, threads; /* of one member */
    cudaError_t (*run)(const device_call *call);
} device_shape;

/* For a gpulu_type. The list ends with a NULL scope. */
const device_shape *device_shapes(int type);

#ifdef __cplusplus
}
#endif
#endif
