/* Handles on the library's insides, for its own tests and benchmark. None of this is exported. */
#ifndef GPULU_TESTING_H
#define GPULU_TESTING_H

#include <stdbool.h>
#include <stdint.h>

#include "gpulu.h"

/* Overrides a constant of lib/tuning.h, for all four types and both backends of this context.
 * False if there is no such name. */
bool tuning_override(gpulu_context *context, const char *name, int64_t value);
/* The present value of a constant that exists, in the context's backend. */
int64_t tuning_value(gpulu_context *context, gpulu_type type, const char *name);
/* The family whose constants a CUDA context has, as GPULU_PROFILE names it. */
const char *context_family(const gpulu_context *context);
/* The batch and panel kernels of its last call, as the log names them. */
const char *context_kernels(const gpulu_context *context);

/* Makes the nth allocation from now fail, once; 0 cancels that. Host, pinned and device
 * allocations all count. */
void allocation_fail_at(int64_t nth);
/* Allocations attempted by this process so far, and those not yet freed. */
int64_t allocation_count(void);
int64_t allocation_live(void);

/* The most backend memory that the context has held at once. */
int64_t context_peak_memory(const gpulu_context *context);

/* Makes new contexts use this table as their CPU backend; NULL restores the real one. */
struct backend;
void context_replace_cpu_backend(const struct backend *table);

/* Whether cuBLAS, once a call has opened it, has FP64 emulation. Only in a build with CUDA. */
bool cublas_can_emulate(void);

#endif
