/* The benchmark's own memory, copies and clock. A failure here ends the program. */
#ifndef GPULU_BENCH_DEVICE_H
#define GPULU_BENCH_DEVICE_H

#include <cuda_runtime_api.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Buffers are kept from case to case, and only grow. */
typedef enum buffer {
    BUFFER_ORIGINAL_A,
    BUFFER_ORIGINAL_B,
    BUFFER_TRUE_X,
    BUFFER_A,
    BUFFER_B,
    BUFFER_PIVOTS,
    BUFFER_INFO,
    BUFFER_POINTERS,
    BUFFER_PIVOT_POINTERS,
    BUFFER_ORDERS,
    BUFFER_MASK,
    BUFFER_WORKSPACE,
    BUFFER_PROBES,
    BUFFER_NORMS,
    BUFFER_SUMMARY,
    BUFFER_COUNT
} buffer;

__attribute__((noreturn)) void give_up(const char *why);
void require(bool holds, const char *what);
void device_require(cudaError_t error, const char *what);
/* NULL if `path` is. Exits with status 2 and the cause if the file cannot be opened. */
FILE *open_output(const char *path, const char *mode);

/* The contents last until the buffer has to grow. */
void *device_buffer(buffer which, size_t bytes);
/* The device buffer, filled with a copy of host memory. */
void *device_upload(buffer which, const void *source, size_t bytes);
/* From malloc. The contents last even when it grows. */
void *host_buffer(buffer which, size_t bytes);
void device_buffer_release(buffer which);

void device_wait(void);
/* Between malloc and device memory; large copies use several threads and pinned buffers. */
void device_transfer(void *target, const void *source, size_t bytes, enum cudaMemcpyKind kind);

double seconds_now(void);
/* Sorts the times. */
double median_of(double *times, size_t count);

#ifdef __cplusplus
}
#endif
#endif
