#include "runtime/context.h"

#include <stdio.h>

#include "runtime/environment.h"
#include "support/allocation.h"
#include "support/error.h"
#include "support/variables.h"
#include "testing.h"

static const backend *replaced_cpu_backend;

static gpulu_status open_executor(executor *s, const backend *table, int device)
{
    s->engine.backend = table;
    s->memory.engine = &s->engine;
    return table->runtime->open(&s->engine, device);
}

static void close_executor(executor *s)
{
    memory_close(&s->memory);
    s->engine.backend->runtime->close(&s->engine);
}

static gpulu_status open_gpu(gpulu_context *context)
{
    if (!cuda_backend())
        return FAIL(GPULU_UNAVAILABLE, "this build of gpulu is CPU-only: it was made without CUDA");
    fp_env caller;
    fp_hold(&caller);
    const gpulu_status status = open_executor(&context->gpu, cuda_backend(), context->device);
    fp_restore(&caller);
    TRY(status);
    context->has_gpu = true;
    /* A default context's limit is set before it is known to have a GPU. */
    context->gpu.memory.limit = context->cpu.memory.limit;
    context->cpu.memory.limit = 0;
    return GPULU_OK;
}

gpulu_status context_start_gpu(gpulu_context *context)
{
    if (!context->gpu_untried)
        return GPULU_OK;
    /* Finding no GPU is not a failure here, so it must leave no message. */
    const error_state before = error_save();
    const gpulu_status status = open_gpu(context);
    if (status != GPULU_OK && status != GPULU_UNAVAILABLE)
        return status;
    context->gpu_untried = false;
    (void)snprintf(context->fallback_reason, sizeof context->fallback_reason, "%s",
                   status == GPULU_OK ? "" : error_cause());
    error_restore(&before);
    return GPULU_OK;
}

int context_current_device(void)
{
    return cuda_backend() ? cuda_backend()->runtime->current_device() : 0;
}

gpulu_status context_open(gpulu_backend wanted, int device, gpulu_context **context)
{
    const gpu_traits *profile = NULL;
    if (wanted == GPULU_BACKEND_AUTO)
        TRY(read_backend_variable(&wanted));
    if (wanted != GPULU_BACKEND_CPU)
        TRY(read_profile(&profile));
    gpulu_context *made = host_allocate(sizeof *made);
    if (!made)
        return NO_HOST_MEMORY(sizeof *made);
    *made = (gpulu_context){.device = device < 0 ? context_current_device() : device,
                            .gpu_untried = wanted == GPULU_BACKEND_AUTO,
                            .may_choose_cpu = wanted == GPULU_BACKEND_AUTO,
                            .logs = is_switched_on("GPULU_LOG"),
                            .shared_by_default = is_switched_on("GPULU_SHARED_DEVICE"),
                            .references = 1};
    made->gpu.engine.profile = profile;
    tuning_for_any_gpu(made->gpu.engine.tuning);
    context_reset(made);
    gpulu_status status =
        open_executor(&made->cpu, replaced_cpu_backend ? replaced_cpu_backend : cpu_backend(), -1);
    if (status != GPULU_OK) {
        host_release(made);
        return status;
    }
    if (wanted == GPULU_BACKEND_CUDA)
        status = open_gpu(made);
    if (status == GPULU_OK)
        *context = made;
    else
        context_close(made);
    return status;
}

/* Clears the flag for a bad pivot, so that a default context's next borrower does not get the last
 * one's error. */
static void forget_bad_pivots(engine *gpu)
{
    const queue q = main_queue(gpu);
    const error_state before = error_save();
    void *previous = NULL;
    bool capturing = false;
    if (q.runtime->enter(gpu, &previous, &capturing) == GPULU_OK) {
        q.runtime->synchronize(&q);
        q.runtime->take_flag(gpu, FLAG_BAD_PIVOT);
        q.runtime->leave(gpu, previous);
    }
    error_restore(&before);
}

void context_reset(gpulu_context *context)
{
    if (context->pivots_unchecked)
        forget_bad_pivots(&context->gpu.engine);
    context->pivots_unchecked = context->had_bad_pivot = false;
    context->settings = (settings){.shared_device = context->shared_by_default};
    context->last_path = "none";
    main_executor(context)->memory.limit = 0;
    /* A GPU that another process held may be free by the next call. */
    if (!context->has_gpu && context->gpu.engine.has_devices) {
        context->gpu_untried = true;
        context->fallback_reason[0] = '\0';
    }
}

void context_shed(gpulu_context *context)
{
    memory_close(&context->gpu.memory);
    cuda_backend()->runtime->close_libraries(&context->gpu.engine);
}

void context_close(gpulu_context *context)
{
    if (context->has_gpu)
        close_executor(&context->gpu);
    close_executor(&context->cpu);
    for (int use = 0; use < HOST_USES; use++)
        host_release(context->host[use].data);
    host_release(context);
}

gpulu_status context_host_memory(gpulu_context *context, host_use use, int64_t bytes, void **data)
{
    allocation *kept = &context->host[use];
    if (bytes > kept->bytes) {
        host_release(kept->data);
        kept->data = host_allocate(bytes);
        kept->bytes = kept->data ? bytes : 0;
        if (!kept->data)
            return NO_HOST_MEMORY(bytes);
    }
    *data = kept->data;
    return GPULU_OK;
}

bool tuning_override(gpulu_context *context, const char *name, int64_t value)
{
    if (context_start_gpu(context) != GPULU_OK || !tuning_find(context->cpu.engine.tuning, name))
        return false;
    for (int type = 0; type < 4; type++)
        *tuning_find(&context->cpu.engine.tuning[type], name) =
            *tuning_find(&context->gpu.engine.tuning[type], name) = value;
    return true;
}

int64_t tuning_value(gpulu_context *context, gpulu_type type, const char *name)
{
    return *tuning_find(&main_executor(context)->engine.tuning[type], name);
}

const char *context_family(const gpulu_context *context)
{
    return context->gpu.engine.traits.name;
}

const char *context_kernels(const gpulu_context *context)
{
    return context->gpu.engine.kernels;
}

int64_t context_peak_memory(const gpulu_context *context)
{
    return (context->has_gpu ? &context->gpu : &context->cpu)->memory.peak;
}

void context_replace_cpu_backend(const struct backend *table)
{
    replaced_cpu_backend = table;
}
