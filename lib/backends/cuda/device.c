/* Opening and closing a device. */
#include "backends/cuda/state.h"
#include "backends/probe.h"
#include "support/error.h"

static gpulu_status set_up(engine *e, cuda_state *s)
{
    const cudaError_t runs = kernels_can_run();
    if (runs == cudaErrorMemoryAllocation)
        return FAIL(GPULU_OUT_OF_MEMORY, "device %d has no memory left to load kernels", s->device);
    if (runs != cudaSuccess)
        return FAIL(GPULU_UNAVAILABLE,
                    "device %d (compute capability %d.%d) cannot run this build: %s", s->device,
                    device_attribute(s->device, cudaDevAttrComputeCapabilityMajor),
                    device_attribute(s->device, cudaDevAttrComputeCapabilityMinor),
                    cudaGetErrorString(runs));
    TRY(find_traits(s->device, e->profile, &e->traits));
    s->granularity = mapping_granularity(s);
    s->flags = pinned_allocate(FLAG_COUNT * sizeof(int));
    s->flags_id = probe_range(s->flags).id;
    if (!s->flags || !ring_grow(s, 1))
        return FAIL(GPULU_OUT_OF_MEMORY,
                    "needs %d bytes of pinned host memory, which could not be allocated",
                    2 * RING_BUFFER_BYTES);
    for (int i = 0; i < FLAG_COUNT; i++)
        s->flags[i] = 0;
    TRY(status_of(queues_open(e, s), "creating streams"));
    TRY(tune_engine(e, s));
    /* Fail now if memory is short. The cluster query fails then too, and we would cache its answer
     * as "no clusters". */
    return require_free_bytes(e, 0, "its kernels");
}

static gpulu_status open_device(engine *e, int device)
{
    void *previous = NULL;
    bool capturing = false;
    TRY(start_cuda(device, &e->has_devices));
    cuda_state *s = host_allocate(sizeof *s);
    if (!s)
        return NO_HOST_MEMORY(sizeof *s);
    *s = (cuda_state){.device = device};
    e->state = s;
    gpulu_status status = binding_open(s);
    if (status == GPULU_OK)
        status = cuda_enter(e, &previous, &capturing);
    if (status != GPULU_OK) {
        host_release(s);
        return status;
    }
    status = set_up(e, s);
    cuda_leave(e, previous);
    if (status != GPULU_OK)
        cuda_close(e);
    return status;
}

gpulu_status cuda_open(engine *e, int device)
{
    const sigset_t before = block_signals(); /* the driver starts threads */
    const gpulu_status status = open_device(e, device);
    restore_signals(&before);
    return status;
}

void cuda_close_libraries(engine *e)
{
    void *previous = NULL;
    const bool alive = bind_context(e, &previous);
    vendor_close(e->state, alive);
    blas_close(e->state, alive);
    e->library_bytes = 0;
    if (alive)
        cuda_leave(e, previous);
}

/* The caller's stream is not touched: it may be gone. */
void cuda_close(engine *e)
{
    cuda_state *s = e->state;
    void *previous = NULL;
    cuda_close_libraries(e);
    const bool alive = bind_context(e, &previous);
    ring_close(s, alive);
    if (alive)
        queues_close(s);
    pinned_release(s->flags, alive);
    if (alive)
        cuda_leave(e, previous);
    host_release(s);
}
