#include "runtime/call.h"

#include <inttypes.h>
#include <stdio.h>

#include "backends/probe.h"

static gpulu_status enter_gpu(call *c)
{
    return cuda_backend()->runtime->enter(&c->context->gpu.engine, &c->previous, &c->capturing);
}

gpulu_status call_begin(call *c, const char *function, gpulu_context *context)
{
    error_enter(function);
    if (!context)
        return FAIL(GPULU_INVALID_ARGUMENT, "context is NULL");
    c->context = context;
    c->has_driver = driver_is_loaded();
    c->capturing = c->waited = false;
    c->located = (extent){0, 0};
    c->path = NULL;
    c->rows = -1;
    c->arrays = 0;
    context->cpu.engine.status = context->gpu.engine.status = GPULU_OK;
    context->gpu.engine.kernels[0] = 0;
    if (context->logs)
        clock_gettime(CLOCK_MONOTONIC, &c->start);
    if (context->has_gpu)
        TRY(enter_gpu(c));
    fp_hold(&c->caller_fp);
    c->async = context->has_gpu && (context->settings.async || c->capturing);
    return GPULU_OK;
}

static void log_call(const call *c, gpulu_status status)
{
    static const char *const spaces[] = {"host", "pinned", "managed", "device", "mixed"};
    static const char letters[] = "sdcz";
    const char *reason = c->context->fallback_reason;
    const char *kernels = c->context->gpu.engine.kernels;
    struct timespec end;
    char details[256] = "";
    size_t used = 0;
    clock_gettime(CLOCK_MONOTONIC, &end);
    if (c->rows >= 0)
        used += (size_t)snprintf(details, sizeof details, " %c %" PRId64 "x%" PRId64 "x%" PRId64,
                                 letters[c->type], c->rows, c->cols, c->count);
    for (int i = 0; i < c->arrays; i++)
        used += (size_t)snprintf(details + used, sizeof details - used, " %s=%s", c->names[i],
                                 spaces[c->spaces[i]]);
    if (c->context->has_gpu && c->context->gpu.engine.profile)
        (void)snprintf(details + used, sizeof details - used, " profile=%s",
                       c->context->gpu.engine.profile->name);
    (void)fprintf(stderr, "gpulu: %s%s path=%s%s%s %.3f ms %s%s%s%s%s\n", error_function(), details,
                  c->path ? c->path : "none", *kernels ? " kernel=" : "", kernels,
                  (double)(end.tv_sec - c->start.tv_sec) * 1e3 +
                      (double)(end.tv_nsec - c->start.tv_nsec) / 1e6,
                  status_name(status), c->async ? " (enqueued)" : "", *reason ? " (no GPU: " : "",
                  reason, *reason ? ")" : "");
}

gpulu_status call_end(call *c, gpulu_status status)
{
    if (c->context->has_gpu)
        cuda_backend()->runtime->leave(&c->context->gpu.engine, c->previous);
    if (c->context->logs)
        log_call(c, status);
    fp_restore(&c->caller_fp);
    return status;
}

gpulu_status call_begin_borrowing(call *c, const char *function, gpulu_context *context,
                                  call_arrays near)
{
    error_enter(function);
    if (context)
        context->references++;
    else
        TRY(default_borrow(near, &context));
    const gpulu_status status = call_begin(c, function, context);
    if (status != GPULU_OK)
        context_release(context);
    return status;
}

gpulu_status call_end_borrowing(call *c, gpulu_status status)
{
    call_end(c, status);
    context_release(c->context);
    return status;
}

gpulu_status start_gpu(gpulu_context *context)
{
    const gpulu_status status = context_start_gpu(context);
    return status == GPULU_OUT_OF_MEMORY && defaults_shed() ? context_start_gpu(context) : status;
}

gpulu_status call_start_gpu(call *c)
{
    if (!c->context->gpu_untried)
        return GPULU_OK;
    TRY(start_gpu(c->context));
    return c->context->has_gpu ? enter_gpu(c) : GPULU_OK;
}

gpulu_status call_take_memory(call *c, executor *from, handle_memory use, int64_t bytes,
                              allocation *taken)
{
    const gpulu_status status = memory_take(&from->memory, use, bytes, c->capturing, taken);
    const bool again = status == GPULU_OUT_OF_MEMORY && from == &c->context->gpu && defaults_shed();
    return again ? memory_take(&from->memory, use, bytes, c->capturing, taken) : status;
}

void call_shape(call *c, view v)
{
    c->type = v.type;
    c->rows = v.rows;
    c->cols = v.cols;
    c->count = v.count;
}

void call_note(call *c, const char *name, memory_space where)
{
    if (c->arrays == LOGGED_ARRAYS)
        return;
    c->names[c->arrays] = name;
    c->spaces[c->arrays++] = where;
}

gpulu_status call_wait(call *c)
{
    if (c->capturing)
        return FAIL(GPULU_INVALID_STATE,
                    "has to wait for the device, which it cannot while its stream is being "
                    "captured; only native calls with every array on the device can be");
    c->async = false;
    if (c->waited)
        return GPULU_OK;
    c->waited = true;
    if (c->context->gpu_untried && c->has_driver && cuda_backend())
        cuda_backend()->runtime->await_default_stream(c->context->device);
    return c->context->has_gpu ? call_finish(c, &c->context->gpu) : GPULU_OK;
}

gpulu_status call_finish(call *c, executor *s)
{
    const queue q = main_queue(&s->engine);
    if (!c->async || s == &c->context->cpu)
        q.runtime->synchronize(&q);
    else
        s->engine.may_be_busy = true;
    return s->engine.status;
}

gpulu_status call_copy(call *c, array target, array source)
{
    if (is_empty(source.v))
        return GPULU_OK;
    const bool host_only = on_host(target.space) && on_host(source.space);
    executor *s = host_only ? &c->context->cpu : &c->context->gpu;
    const queue q = main_queue(&s->engine);
    if (!on_device(target.space) || !on_device(source.space)) {
        const workspace_query query = {.transfer_bytes = view_bytes(source.v)};
        TRY(call_wait(c));
        TRY(q.runtime->prepare(q.engine, &query));
    }
    q.blas->copy(&q, target, source);
    return call_finish(c, s);
}

gpulu_status call_clear(call *c, array target)
{
    const int32_t zero = 0;
    if (!on_device(target.space))
        return call_copy(c, target, repeated(target.v, &zero));
    const queue q = main_queue(&c->context->gpu.engine);
    target.v.type = TYPE_FLOAT; /* fill takes no integers, and 0.0 has the same bits as 0 */
    q.blas->fill(&q, target.v, FILL_ZERO);
    return call_finish(c, &c->context->gpu);
}
