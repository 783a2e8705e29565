/* Device and pinned memory.
 *
 * cudaFree waits for every kernel on the device, the caller's too. So workspace, which comes and
 * goes between calls, is mapped with the virtual-memory functions, which wait for nothing. */
#include <inttypes.h>

#include "backends/cuda/state.h"
#include "support/error.h"

static CUmemAllocationProp device_memory(const cuda_state *s)
{
    return (CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                 .location = {CU_MEM_LOCATION_TYPE_DEVICE, s->device}};
}

int64_t mapping_granularity(const cuda_state *s)
{
    const CUmemAllocationProp kind = device_memory(s);
    size_t bytes = 0;
    int supported = 0;
    (void)driver.DeviceGetAttribute(
        &supported, CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, s->device);
    if (supported)
        (void)driver.MemGetAllocationGranularity(&bytes, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    return (int64_t)bytes;
}

static void unmap(CUdeviceptr address, size_t bytes)
{
    (void)driver.MemUnmap(address, bytes);
    (void)driver.MemAddressFree(address, bytes);
}

static void *map(const cuda_state *s, size_t bytes)
{
    const CUmemAllocationProp kind = device_memory(s);
    const CUmemAccessDesc access = {kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUmemGenericAllocationHandle pages = 0;
    CUdeviceptr address = 0;
    if (driver.MemCreate(&pages, bytes, &kind, 0) != CUDA_SUCCESS)
        return NULL;
    if (driver.MemAddressReserve(&address, bytes, 0, 0, 0) == CUDA_SUCCESS &&
        (driver.MemMap(address, bytes, 0, pages, 0) != CUDA_SUCCESS ||
         driver.MemSetAccess(address, bytes, &access, 1) != CUDA_SUCCESS)) {
        unmap(address, bytes);
        address = 0;
    }
    /* Release our handle now. The pages stay allocated for as long as they are mapped. */
    (void)driver.MemRelease(pages);
    return (void *)address;
}

static bool is_mapped(const cuda_state *s, int64_t bytes, bool workspace)
{
    return workspace && s->granularity > 0 && 2 * bytes > s->granularity;
}

void *cuda_allocate(engine *e, int64_t bytes, bool workspace)
{
    const cuda_state *s = e->state;
    void *memory = NULL;
    if (!allocation_permitted())
        return NULL;
    if (is_mapped(s, bytes, workspace))
        memory = map(s, (size_t)round_up(bytes, s->granularity));
    else if (cudaMalloc(&memory, (size_t)bytes) != cudaSuccess)
        return NULL;
    allocation_tally(memory != NULL);
    return memory;
}

void cuda_release(engine *e, void *memory, int64_t bytes, bool workspace)
{
    const cuda_state *s = e->state;
    const bool mapped = is_mapped(s, bytes, workspace);
    void *previous = NULL;
    const bool alive = bind_context(e, &previous);
    if (alive && !mapped)
        (void)cudaFree(memory);
    else if (alive && e->may_be_busy)
        (void)cudaDeviceSynchronize();
    /* A mapping outlives its CUDA context. */
    if (mapped && !why_cuda_has_ended())
        unmap((CUdeviceptr)memory, (size_t)round_up(bytes, s->granularity));
    if (alive)
        cuda_leave(e, previous);
    allocation_tally(-1);
}

int64_t cuda_free_bytes(engine *e)
{
    size_t unused = 0;
    size_t total = 0;
    (void)e;
    return cudaMemGetInfo(&unused, &total) == cudaSuccess ? (int64_t)unused : 0;
}

gpulu_status require_free_bytes(engine *e, int64_t bytes, const char *purpose)
{
    const int64_t unused = cuda_free_bytes(e);
    bytes += HEADROOM;
    if (unused >= bytes)
        return GPULU_OK;
    return FAIL(GPULU_OUT_OF_MEMORY,
                "needs %" PRId64 " bytes of device memory for %s, but %" PRId64 " are free", bytes,
                purpose, unused);
}

void *pinned_allocate(int64_t bytes)
{
    void *memory = NULL;
    if (!allocation_permitted() ||
        cudaHostAlloc(&memory, (size_t)bytes, cudaHostAllocMapped) != cudaSuccess)
        return NULL;
    allocation_tally(1);
    return memory;
}

void pinned_release(void *memory, bool alive)
{
    if (memory && alive)
        (void)cudaFreeHost(memory);
    allocation_tally(memory ? -1 : 0);
}
