/* The streams behind the queues, the caller's among them, and their multiprocessors. */
#include "backends/cuda/state.h"
#include "support/error.h"

/* The green context that confines the stream to some multiprocessors, and their number; or NULL. */
static void *green_context_of(cudaStream_t stream, int *multiprocessors)
{
#if CUDA_VERSION >= 12040
    CUgreenCtx green = NULL;
    CUdevResource share;
    if (driver.StreamGetGreenCtx && driver.StreamGetGreenCtx(stream, &green) == CUDA_SUCCESS &&
        green &&
        driver.GreenCtxGetDevResource(green, &share, CU_DEV_RESOURCE_TYPE_SM) == CUDA_SUCCESS) {
        *multiprocessors = (int)share.sm.smCount;
        return green;
    }
#endif
    (void)stream, (void)multiprocessors;
    return NULL;
}

/* Makes it the main queue's. The streams that we made are outside a green context of the caller's,
 * so then the queues that compute use the caller's stream too. */
static void adopt_stream(cuda_state *s, cudaStream_t stream)
{
    s->limits = s->own_limits;
    const void *green = stream ? green_context_of(stream, &s->limits.multiprocessors) : NULL;
    const bool confined = green && green != s->own_green;
    if (confined) {
        s->limits.cluster_blocks = largest_cluster(stream, s->limits.cluster_blocks);
        s->limits.grid_blocks = s->limits.grid_blocks ? s->limits.multiprocessors : 0;
    }
    for (queue_name name = QUEUE_MAIN; name < QUEUE_COUNT; name++) {
        cuda_queue *cq = &s->queues[name];
        cq->on.stream = name == QUEUE_MAIN || (confined && name != QUEUE_COPY) ? stream : cq->own;
    }
}

/* It asks about a stream of ours. Asking about the default stream would spoil a capture of a
 * blocking one. */
static void measure_own_limits(cuda_state *s, const gpu_traits *traits)
{
    cudaStream_t own = s->queues[QUEUE_PANEL].own;
    device_limits *limits = &s->own_limits;
    limits->multiprocessors = device_attribute(s->device, cudaDevAttrMultiProcessorCount);
    s->own_green = green_context_of(own, &limits->multiprocessors);
    limits->shared_bytes = traits->shared_bytes;
    limits->fp64_mma = traits->fp64_ratio <= 2 && traits->family != SM75;
    limits->cluster_blocks = largest_cluster(own, traits->cluster_blocks);
    /* Starting a kernel early (programmatic dependent launch) needs code built for clusters. Graphs
     * could not capture it in the first releases of CUDA 12, so require 13. */
    limits->early_starts = limits->cluster_blocks > 0 && CUDART_VERSION >= 13000;
    if (device_attribute(s->device, cudaDevAttrCooperativeLaunch))
        limits->grid_blocks = limits->multiprocessors;
}

cudaError_t queues_open(engine *e, cuda_state *s)
{
    int lowest = 0;
    int highest = 0;
    cudaError_t error = cudaDeviceGetStreamPriorityRange(&lowest, &highest);
    for (queue_name name = QUEUE_MAIN; name < QUEUE_COUNT && error == cudaSuccess; name++) {
        cuda_queue *cq = &s->queues[name];
        cq->on = (launcher){.limits = &s->limits,
                            .tuning = e->tuning,
                            .flags = s->flags,
                            .background = name == QUEUE_SWAP};
        if (name != QUEUE_MAIN)
            error = cudaStreamCreateWithPriority(&cq->own, cudaStreamNonBlocking, highest);
    }
    for (int i = 0; i < EVENT_POOL && error == cudaSuccess; i++)
        error = cudaEventCreateWithFlags(&s->events[i], cudaEventDisableTiming);
    measure_own_limits(s, &e->traits);
    adopt_stream(s, NULL);
    return error;
}

void queues_close(cuda_state *s)
{
    for (queue_name name = QUEUE_MAIN; name < QUEUE_COUNT; name++)
        if (s->queues[name].own)
            (void)cudaStreamDestroy(s->queues[name].own);
    if (s->loan_stream)
        (void)cudaStreamDestroy(s->loan_stream);
    for (int i = 0; i < EVENT_POOL; i++)
        if (s->events[i])
            (void)cudaEventDestroy(s->events[i]);
}

static bool is_capturing(cudaStream_t stream)
{
    return capture_of(stream).id != 0;
}

gpulu_status cuda_enter(engine *e, void **previous, bool *capturing)
{
    const cuda_state *s = e->state;
    if (!bind_context(e, previous))
        return FAIL(GPULU_UNAVAILABLE, "%s",
                    why_cuda_has_ended()
                        ? why_cuda_has_ended()
                        : "the CUDA context that this context works in has been destroyed, as "
                          "cudaDeviceReset does; destroy this one too, and make another");
    *capturing = is_capturing(s->queues[QUEUE_MAIN].on.stream);
    return GPULU_OK;
}

/* Whether the stream belongs to another CUDA context, where our events and memory cannot be used. A
 * green context shares those of its device, so its streams are not foreign. */
static bool is_foreign(const cuda_state *s, cudaStream_t stream)
{
    CUcontext owner = NULL;
    int multiprocessors = 0;
    return !s->own_green && !green_context_of(stream, &multiprocessors) &&
           driver.StreamGetCtx(stream, &owner) == CUDA_SUCCESS && owner != s->context;
}

static gpulu_status switch_streams(const engine *e, cudaStream_t stream, bool capturing)
{
    cuda_state *s = e->state;
    const bool outside_captures = !capturing && !is_capturing(stream);
    if (outside_captures && is_foreign(s, stream))
        return FAIL(GPULU_INVALID_ARGUMENT,
                    "cuda_stream belongs to another CUDA context, or device, than this context");
    /* The event would also hold the new stream up for the caller's kernels on the old one, so it is
     * recorded only if work of ours may be pending. It cannot cross the edge of a capture. Between
     * calls, every event is free. */
    if (outside_captures && e->may_be_busy) {
        const char *doing = "ordering cuda_stream after the context's stream";
        TRY(status_of(cudaEventRecord(s->events[0], s->queues[QUEUE_MAIN].on.stream), doing));
        TRY(status_of(cudaStreamWaitEvent(stream, s->events[0], 0), doing));
    }
    adopt_stream(s, stream);
    return GPULU_OK;
}

gpulu_status cuda_set_stream(engine *e, void *stream)
{
    cuda_state *s = e->state;
    void *previous = NULL;
    bool capturing = false;
    if (s->queues[QUEUE_MAIN].on.stream == stream)
        return GPULU_OK;
    TRY(cuda_enter(e, &previous, &capturing));
    const gpulu_status status = switch_streams(e, stream, capturing);
    cuda_leave(e, previous);
    return status;
}

/* Whether work for `stream` may go on our own streams, which last had work for another. */
static bool own_streams_can_serve(cuda_state *s, cudaStream_t stream, bool may_queue)
{
    const unsigned long long joining = capture_of(stream).id;
    bool idle = true;
    for (queue_name name = QUEUE_MAIN + 1; name < QUEUE_COUNT; name++) {
        /* A stream that has joined a capture stays in it to the end. */
        const unsigned long long joined = capture_of(s->queues[name].own).id;
        if (joined != 0)
            return joined == joining;
        idle = idle && cudaStreamQuery(s->queues[name].own) == cudaSuccess;
    }
    s->forked = !idle;
    /* Captured work goes into the graph, and waits for nothing that is pending. */
    return idle || may_queue || joining != 0;
}

bool cuda_try_stream(engine *e, void *stream, bool may_queue)
{
    cuda_state *s = e->state;
    const bool same =
        s->queues[QUEUE_MAIN].on.stream == stream &&
        (stream != cudaStreamPerThread || pthread_equal(s->stream_user, pthread_self()));
    void *previous = NULL;
    if (!bind_context(e, &previous))
        return false;
    const bool available = same || !s->forked || own_streams_can_serve(s, stream, may_queue);
    /* Even an equal handle may be a new stream, in another green context. */
    if (available) {
        adopt_stream(s, stream);
        s->stream_user = pthread_self();
    }
    cuda_leave(e, previous);
    return available;
}
