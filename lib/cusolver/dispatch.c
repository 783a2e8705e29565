/* Decides who serves a call, and turns gpulu's outcomes into NVIDIA's. */
#include <stdio.h>
#include <string.h>

#include "api/matrix.h"
#include "cusolver/call.h"
#include "cusolver/nvidia.h"
#include "drop_in/log.h"
#include "runtime/environment.h"
#include "runtime/stream_contexts.h"

static struct nvidia_library {
    const char *get_stream;
    /* For a plug-in's tail call, whose return address does not lead to the plug-in. */
    const char *const files[3];
    unsigned execution_failed;
    lookup get_stream_found;
} libraries[] = {
    {.get_stream = "cusolverDnGetStream",
     .files = {"libcusolver.so.12", "libcusolver.so.11"},
     .execution_failed = SOLVER_EXECUTION_FAILED},
    {.get_stream = "cublasGetStream_v2",
     .files = {"libcublas.so.13", "libcublas.so.12"},
     .execution_failed = BLAS_EXECUTION_FAILED},
};

/* The handle is NVIDIA's, so only the library that holds `their_routine` can read it. */
static gpulu_status find_stream(const nvidia_call *given, const void *their_routine, void **stream)
{
    struct nvidia_library *library = &libraries[given->batched];
    void *address = find_replaced(&library->get_stream_found, library->get_stream, their_routine,
                                  library->files);
    unsigned (*get_stream)(void *handle, void **stream) = NULL;
    memcpy((void *)&get_stream, (const void *)&address, sizeof address);
    if (get_stream && get_stream(given->handle, stream) == NVIDIA_SUCCESS)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT, "%s failed", library->get_stream);
}

static gpulu_status take_context(void *stream, gpulu_context **context)
{
    /* A bit for each device that cannot run this build. Finding that out again would take long. */
    static _Atomic uint64_t unusable;
    const int device = context_current_device();
    const uint64_t bit = device < 64 ? (uint64_t)1 << device : 0;
    default_settings chosen;
    TRY(read_default_settings(&chosen));
    if (unusable & bit)
        return FAIL(GPULU_UNAVAILABLE, "device %d could not be used in an earlier call", device);
    const gpulu_status status = take_stream_context(device, stream, context);
    if (status == GPULU_UNAVAILABLE)
        unusable |= bit;
    TRY(status);
    (*context)->gpu.memory.limit = chosen.memory_limit;
    return GPULU_OK;
}

static gpulu_status run_on(void *stream, const nvidia_call *given)
{
    gpulu_context *context = NULL;
    call c;
    TRY(take_context(stream, &context));
    gpulu_status status = call_begin(&c, given->symbol, context);
    if (status == GPULU_OK)
        status = call_end(&c, enqueue(&c, given));
    return_stream_context(context);
    return status;
}

static gpulu_status run(const nvidia_call *given, const void *their_routine)
{
    const runtime_table *runtime = cuda_backend()->runtime;
    void *stream = NULL;
    error_enter(given->symbol);
    TRY(require_servable(given));
    TRY(find_stream(given, their_routine, &stream));
    /* NVIDIA's routines allocate nothing, so they cannot spoil a capture, even another thread's. */
    const int mode = runtime->relax_capture();
    const gpulu_status status = run_on(stream, given);
    runtime->restore_capture(mode);
    return status;
}

unsigned serve(const nvidia_call *given, void *theirs)
{
    const struct nvidia_library *library = &libraries[given->batched];
    void *their_routine =
        find_replaced(given->lookup, given->symbol, given->caller, library->files);
    if (!their_routine) {
        (void)fprintf(stderr,
                      "gpulu: %s failed: the drop-in needs NVIDIA's shared library beside it\n",
                      given->symbol);
        return NVIDIA_NOT_INITIALIZED;
    }
    const char *reason = reason_to_prefer_nvidia(given);
    const gpulu_status status = reason ? GPULU_UNAVAILABLE : run(given, their_routine);
    if (!may_have_written(status)) {
        log_detour(given->symbol, (logged_shape){given->m, given->n, given->count}, "nvidia",
                   reason ? reason : error_cause());
        count_passed_on();
        memcpy(theirs, (const void *)&their_routine, sizeof their_routine);
        return NVIDIA_SUCCESS;
    }
    count_served();
    if (status == GPULU_OK)
        return NVIDIA_SUCCESS;
    (void)fprintf(stderr, "gpulu: %s\n", gpulu_last_error());
    return library->execution_failed;
}
