/* Runs an operator for JAX, on XLA's buffers and stream. */
#include "python/xla.h"

#include <stdbool.h>
#include <string.h>

#include "backends/probe.h"
#include "python/operators.h"

/* We claim no traits, so XLA keeps our calls out of its own CUDA graphs. */
static bool answers_query(const xla_frame *frame)
{
    const xla_query *query = frame->head.query;
    if (!query || query->kind != XLA_QUERY_KIND)
        return false;
    query->answer->version = (xla_version){{sizeof(xla_version), NULL}, XLA_MAJOR, XLA_MINOR};
    query->answer->traits = 0;
    return true;
}

static void *error_for(const xla_frame *frame, gpulu_status status)
{
    if (status == GPULU_OK)
        return NULL;
    xla_failure failure = {{sizeof failure, NULL},
                           gpulu_last_error(),
                           status == GPULU_OUT_OF_MEMORY ? XLA_OUT_OF_MEMORY : XLA_OTHER_FAILURE};
    return frame->services->make_error(&failure);
}

/* Counted from 0, over the operands and then the results. */
static void *buffer_at(const xla_frame *frame, int64_t index)
{
    const int64_t operands = frame->operands.count;
    return (index < operands ? frame->operands.at[index] : frame->results.at[index - operands])
        ->data;
}

static operator_call call_in(const xla_frame *frame)
{
    operator_call given;
    memcpy(&given, frame->attributes.at[0]->data, sizeof given);
    for (operator_array i = ARRAY_A; i < ARRAY_COUNT; i++)
        if (given.arrays[i] != 0)
            given.arrays[i] = (intptr_t)buffer_at(frame, given.arrays[i] - 1);
    return given;
}

void *gpulu_python_xla_host(const xla_frame *frame)
{
    if (answers_query(frame))
        return NULL;
    const operator_call given = call_in(frame);
    return error_for(frame, gpulu_python_run(NULL, &given));
}

/* The device that holds the results, or -1 if they are all empty. */
static int device_of_results(const xla_frame *frame)
{
    for (int64_t i = 0; i < frame->results.count; i++)
        if (frame->results.at[i]->data && driver_is_loaded())
            return probe_range(frame->results.at[i]->data).device;
    return -1;
}

void *gpulu_python_xla_device(const xla_frame *frame)
{
    if (answers_query(frame))
        return NULL;
    const operator_call given = call_in(frame);
    const int device = device_of_results(frame);
    xla_stream_request request = {{sizeof request, NULL}, frame->execution, NULL};
    void *error = frame->services->get_stream(&request);
    if (error || device < 0)
        return error;
    return error_for(frame, gpulu_python_enqueue(device, request.stream, &given));
}
