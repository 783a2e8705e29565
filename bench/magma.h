/* MAGMA with 32-bit integers, opened at run time. */
#ifndef GPULU_BENCH_MAGMA_H
#define GPULU_BENCH_MAGMA_H

#include <cuda_runtime_api.h>

typedef struct magma_stream {
    void *file; /* for dlsym */
    void *queue;
    cudaStream_t stream; /* the queue's */
} magma_stream;

/* NULL if it cannot be used. The first call says why, or which version it is. */
const magma_stream *magma_open(void);
/* Its function of this name, without the prefix magma_. A library that lacks it ends the program.
 */
void *magma_find(const char *name);

#endif
