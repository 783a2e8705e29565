/* A context's options, stream and progress callback. */
#include <inttypes.h>

#include "api/checks.h"

static gpulu_status set_option(gpulu_context *context, gpulu_option option, int64_t value)
{
    switch (option) {
    case GPULU_OPTION_ALGORITHM:
        TRY(require_between(value, "value", GPULU_ALGORITHM_AUTO, GPULU_ALGORITHM_VENDOR));
        if (value == GPULU_ALGORITHM_VENDOR)
            TRY(start_gpu(context));
        if (value == GPULU_ALGORITHM_VENDOR && !context->has_gpu)
            return FAIL(GPULU_UNAVAILABLE, "GPULU_ALGORITHM_VENDOR needs the CUDA backend");
        context->settings.algorithm = (gpulu_algorithm)value;
        return GPULU_OK;
    case GPULU_OPTION_ASYNC:
        TRY(require_between(value, "value", 0, 1));
        if (value)
            TRY(start_gpu(context));
        context->settings.async = value;
        return GPULU_OK;
    case GPULU_OPTION_FAST_MATH:
        TRY(require_between(value, "value", 0, 1));
        context->settings.fast_math = value;
        return GPULU_OK;
    case GPULU_OPTION_PIVOTING:
        TRY(require_between(value, "value", GPULU_PIVOTING_PARTIAL, GPULU_PIVOTING_NONE));
        context->settings.pivoting = (gpulu_pivoting)value;
        return GPULU_OK;
    case GPULU_OPTION_SHARED_DEVICE:
        TRY(require_between(value, "value", 0, 1));
        context->settings.shared_device = value;
        return GPULU_OK;
    case GPULU_OPTION_MEMORY_LIMIT:
        TRY(require_between(value, "value", 0, INT64_MAX));
        if (value)
            TRY(start_gpu(context));
        return memory_set_limit(&main_executor(context)->memory, value);
    default:
        return FAIL(GPULU_INVALID_ARGUMENT, "option = %d is read-only", (int)option);
    }
}

static gpulu_status require_option(gpulu_option option)
{
    if ((unsigned)option <= GPULU_OPTION_FP64_RATIO)
        return GPULU_OK;
    return FAIL(GPULU_INVALID_ARGUMENT, "option = %d is not a gpulu_option", (int)option);
}

gpulu_status gpulu_set_option(gpulu_context *context, gpulu_option option, int64_t value)
{
    error_enter(__func__);
    TRY(require(context, "context"));
    TRY(require_option(option));
    return set_option(context, option, value);
}

gpulu_status gpulu_get_option(const gpulu_context *context, gpulu_option option, int64_t *value)
{
    error_enter(__func__);
    TRY(require(context, "context"));
    TRY(require_option(option));
    TRY(require(value, "value"));
    /* These are known only after an automatic context has tried its GPU. */
    if (option == GPULU_OPTION_BACKEND || option == GPULU_OPTION_MEMORY_USED ||
        option == GPULU_OPTION_FP64_RATIO)
        TRY(start_gpu((gpulu_context *)context));
    const memory *held = context->has_gpu ? &context->gpu.memory : &context->cpu.memory;
    const int64_t values[] = {
        [GPULU_OPTION_BACKEND] = context->has_gpu ? GPULU_BACKEND_CUDA : GPULU_BACKEND_CPU,
        [GPULU_OPTION_ALGORITHM] = context->settings.algorithm,
        [GPULU_OPTION_ASYNC] = context->settings.async,
        [GPULU_OPTION_MEMORY_LIMIT] = held->limit,
        [GPULU_OPTION_FAST_MATH] = context->settings.fast_math,
        [GPULU_OPTION_MEMORY_USED] = held->used,
        [GPULU_OPTION_PIVOTING] = context->settings.pivoting,
        [GPULU_OPTION_SHARED_DEVICE] = context->settings.shared_device,
        [GPULU_OPTION_FP64_RATIO] = context->has_gpu ? context->gpu.engine.traits.fp64_ratio : 2,
    };
    *value = values[option];
    return GPULU_OK;
}

gpulu_status gpulu_set_stream(gpulu_context *context, void *cuda_stream)
{
    error_enter(__func__);
    TRY(require(context, "context"));
    if (cuda_stream)
        TRY(start_gpu(context));
    if (context->has_gpu)
        TRY(cuda_backend()->runtime->set_stream(&context->gpu.engine, cuda_stream));
    else if (cuda_stream)
        return FAIL(GPULU_UNAVAILABLE, "cuda_stream is not NULL, but the backend is the CPU");
    context->settings.stream = cuda_stream;
    return GPULU_OK;
}

static gpulu_status synchronize(call *c)
{
    engine *e = &main_executor(c->context)->engine;
    TRY(call_wait(c));
    const bool bad = e->backend->runtime->take_flag(e, FLAG_BAD_PIVOT) || c->context->had_bad_pivot;
    c->context->pivots_unchecked = c->context->had_bad_pivot = false;
    if (bad)
        return FAIL(GPULU_INVALID_ARGUMENT,
                    "a pivot given to an asynchronous call was out of range; it was replaced by "
                    "the nearest valid one, so what was computed with it is wrong");
    return GPULU_OK;
}

gpulu_status gpulu_synchronize(gpulu_context *context)
{
    call c;
    TRY(call_begin(&c, __func__, context));
    return call_end(&c, synchronize(&c));
}

gpulu_status gpulu_set_progress(gpulu_context *context, gpulu_progress callback, void *user)
{
    error_enter(__func__);
    TRY(require(context, "context"));
    context->settings.progress = callback;
    context->settings.progress_user = user;
    return GPULU_OK;
}
