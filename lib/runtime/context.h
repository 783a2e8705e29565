/* Contexts. */
#ifndef GPULU_CONTEXT_H
#define GPULU_CONTEXT_H

#include "runtime/memory.h"

/* An engine with its memory. */
typedef struct executor {
    engine engine;
    memory memory;
    uint64_t known_calls[512]; /* hashes of calls whose kernels are loaded */
} executor;

typedef struct settings {
    gpulu_algorithm algorithm;
    gpulu_pivoting pivoting;
    bool async, fast_math, shared_device;
    void *stream;
    gpulu_progress progress;
    void *progress_user;
} settings;

/* Host memory that a context keeps between calls, by what it holds. */
typedef enum host_use { FOR_ARGUMENTS, FOR_WORK, HOST_USES } host_use;

struct gpulu_context {
    executor cpu; /* always open: it also serves a GPU context's work on host arrays */
    executor gpu;
    int device;
    bool has_gpu;
    bool gpu_untried; /* an automatic context starts CUDA only when it first needs it */
    bool may_choose_cpu;
    bool logs, shared_by_default;
    bool borrows_workspace; /* for each call, and so keeps none; it serves only whole requests */
    bool pivots_unchecked;  /* pending work may raise FLAG_BAD_PIVOT */
    bool had_bad_pivot;     /* FLAG_BAD_PIVOT was raised; gpulu_synchronize is yet to report it */
    settings settings;
    allocation host[HOST_USES];
    const char *last_path;
    char fallback_reason[256];
    int64_t references; /* the caller's, and one for each matrix */
    bool is_default;
    gpulu_context *next_idle;
};

static inline executor *main_executor(gpulu_context *context)
{
    return context->has_gpu ? &context->gpu : &context->cpu;
}

static inline bool may_use_gpu(const gpulu_context *context)
{
    return context->has_gpu || context->gpu_untried;
}

static inline int64_t context_device_bytes(const gpulu_context *context)
{
    return context->gpu.memory.used + context->gpu.engine.library_bytes;
}

/* The calling thread's, found without starting CUDA. */
int context_current_device(void);
gpulu_status context_open(gpulu_backend wanted, int device, gpulu_context **context);
/* Settles whether it has a GPU. Finding none is no error; after an error it is still untried. */
gpulu_status context_start_gpu(gpulu_context *context);
/* Makes it as new for another borrower, but for its workspace. */
void context_reset(gpulu_context *context);
/* Frees all the device memory of a context that has no matrices. */
void context_shed(gpulu_context *context);
void context_close(gpulu_context *context);
/* At least `bytes`, valid until the next request for the same use. */
gpulu_status context_host_memory(gpulu_context *context, host_use use, int64_t bytes, void **data);

#endif
