/* The runtime's allocations and copies. */
#include <algorithm>
#include <cstring>
#include <map>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

#include "emulator.h"

namespace emulator
{
namespace
{

constexpr size_t page = 4096;
constexpr size_t alignment = 256;
constexpr size_t device_bytes = size_t(2) << 30;

struct allocation {
    size_t bytes;
    cudaMemoryType type;
    int device;
    CUcontext context; /* with which it ends; none if it is mapped */
    unsigned long long id;
    bool registered;
};

std::map<const char *, allocation, std::greater<>> allocations;
size_t device_bytes_used; /* the devices share one pool */
unsigned long long allocations_made;
const int device_key = pkey_alloc(0, PKEY_DISABLE_ACCESS);

size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

auto find_allocation(const void *pointer)
{
    const char *byte = static_cast<const char *>(pointer);
    const auto found = allocations.lower_bound(byte);
    const bool inside = found != allocations.end() && byte < found->first + found->second.bytes;
    return inside ? found : allocations.end();
}

/* An allocation ends as near to the faulting page as its alignment allows. */
cudaError_t allocate(void **pointer, size_t bytes, cudaMemoryType type)
{
    const big_lock lock;
    if (const cudaError_t error = refuse_during_capture())
        return error;
    *pointer = nullptr;
    if (bytes > device_bytes - (type == cudaMemoryTypeDevice ? device_bytes_used : 0))
        return report(cudaErrorMemoryAllocation);
    if (bytes == 0)
        return cudaSuccess;
    const size_t mapped = round_up(bytes, page);
    char *pages = map_guarded(mapped);
    if (type == cudaMemoryTypeDevice) {
        device_bytes_used += bytes;
        if (device_key >= 0)
            pkey_mprotect(pages, mapped, PROT_READ | PROT_WRITE, device_key);
    }
    char *start = pages + mapped - round_up(bytes, alignment);
    CUcontext context = current_owner().context;
    allocations[start] = {bytes, type, context->device, context, ++allocations_made, false};
    *pointer = start;
    return cudaSuccess;
}

void check_poison(const char *first, const char *end)
{
    for (const char *byte = first; byte < end; byte++)
        if (*byte != char(poison >> uintptr_t(byte) % 8 * 8))
            fail("%p, just outside an allocation, was overwritten", byte);
}

cudaError_t release(void *pointer, bool pinned, bool waits = true)
{
    const big_lock lock;
    if (!pointer)
        return cudaSuccess;
    if (const cudaError_t error = refuse_during_capture())
        return error;
    char *start = static_cast<char *>(pointer);
    const auto found = allocations.find(start);
    if (found == allocations.end() || (found->second.type == cudaMemoryTypeHost) != pinned)
        fail("%p is freed twice, or by the wrong function", pointer);
    if (waits)
        finish_all_streams();
    const size_t bytes = found->second.bytes, mapped = round_up(bytes, page);
    char *pages = start - uintptr_t(start) % page;
    allow_device_access(true);
    check_poison(pages, start);
    check_poison(start + bytes, pages + mapped);
    allow_device_access(false);
    munmap(pages - page, mapped + 2 * page);
    if (found->second.type == cudaMemoryTypeDevice)
        device_bytes_used -= bytes;
    allocations.erase(found);
    return cudaSuccess;
}

void copy_rows(void *target, size_t target_pitch, const void *source, size_t source_pitch,
               size_t width, size_t height)
{
    for (size_t row = 0; row < height; row++)
        memcpy(static_cast<char *>(target) + row * target_pitch,
               static_cast<const char *>(source) + row * source_pitch, width);
}

bool valid_side(const void *pointer, size_t pitch, size_t width, size_t height, bool on_device)
{
    if (!pointer || pitch < width)
        return false;
    if (memory_type(pointer) == cudaMemoryTypeUnregistered)
        return !on_device;
    return device_can_reach(pointer, (height - 1) * pitch + width);
}

/* Waits no more than CUDA promises to: a pageable source is only set aside before returning. */
cudaError_t copy(void *target, size_t target_pitch, const void *source, size_t source_pitch,
                 size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream, bool async)
{
    const big_lock lock;
    if (width == 0 || height == 0)
        return cudaSuccess;
    const bool within = kind == cudaMemcpyDeviceToDevice;
    if (!valid_side(target, target_pitch, width, height,
                    within || kind == cudaMemcpyHostToDevice) ||
        !valid_side(source, source_pitch, width, height, within || kind == cudaMemcpyDeviceToHost))
        return report(cudaErrorInvalidValue);
    const cudaMemoryType to = memory_type(target), from = memory_type(source);
    if (from == cudaMemoryTypeUnregistered && to == cudaMemoryTypeDevice) {
        if (const cudaError_t error = async ? cudaSuccess : cudaStreamSynchronize(stream))
            return error;
        std::vector<char> kept(width * height);
        copy_rows(kept.data(), width, source, source_pitch, width, height);
        return enqueue(stream, [=, kept = std::move(kept)] {
            copy_rows(target, target_pitch, kept.data(), width, width, height);
        });
    }
    const cudaError_t error = enqueue(
        stream, [=] { copy_rows(target, target_pitch, source, source_pitch, width, height); });
    const bool waits = async
                           ? to == cudaMemoryTypeUnregistered || from == cudaMemoryTypeUnregistered
                           : to != cudaMemoryTypeDevice || from != cudaMemoryTypeDevice;
    return error || !waits ? error : cudaStreamSynchronize(stream);
}

} // namespace

/* Private views of one poisoned file, so that pages never touched cost nothing. */
char *map_guarded(size_t bytes)
{
    constexpr size_t file_bytes = size_t(4) << 20;
    static const int file = [] {
        const std::vector<uint64_t> words(file_bytes / 8, poison);
        const int created = memfd_create("poison", MFD_CLOEXEC);
        return write(created, words.data(), file_bytes) == ssize_t(file_bytes) ? created : -1;
    }();
    void *whole = mmap(nullptr, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
    char *pages = static_cast<char *>(whole) + page;
    for (size_t done = 0; done < bytes; done += file_bytes)
        if (whole == MAP_FAILED ||
            mmap(pages + done, std::min(file_bytes, bytes - done), PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_FIXED, file, 0) == MAP_FAILED)
            fail("cannot map %zu bytes", bytes);
    return pages;
}

cudaMemoryType memory_type(const void *pointer)
{
    const big_lock lock;
    const auto found = find_allocation(pointer);
    return found == allocations.end() ? cudaMemoryTypeUnregistered : found->second.type;
}

bool device_can_reach(const void *pointer, size_t bytes)
{
    const auto found = find_allocation(pointer);
    return found != allocations.end() &&
           bytes <= size_t(found->first + found->second.bytes - static_cast<const char *>(pointer));
}

void free_memory_of(CUcontext context)
{
    for (auto next = allocations.begin(); next != allocations.end();) {
        const auto [start, held] = *next++;
        if (held.context == context && !held.registered)
            release(const_cast<char *>(start), held.type == cudaMemoryTypeHost);
    }
}

bool take_device_bytes(int64_t bytes)
{
    const big_lock lock;
    if (bytes > int64_t(device_bytes - device_bytes_used))
        return false;
    device_bytes_used += size_t(bytes);
    return true;
}

void allow_device_access(bool allowed)
{
    if (device_key >= 0)
        pkey_set(device_key, allowed ? 0 : PKEY_DISABLE_ACCESS);
}

} // namespace emulator

using namespace emulator;

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
    return allocate(pointer, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned)
{
    return allocate(pointer, bytes, cudaMemoryTypeManaged);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    return allocate(pointer, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned)
{
    return allocate(pointer, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaFree(void *pointer)
{
    return release(pointer, false);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return release(pointer, true);
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned)
{
    const big_lock lock;
    CUcontext context = current_owner().context;
    allocations[static_cast<char *>(pointer)] = {bytes,   cudaMemoryTypeHost, context->device,
                                                 context, ++allocations_made, true};
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *pointer)
{
    const big_lock lock;
    return report(allocations.erase(static_cast<char *>(pointer)) ? cudaSuccess
                                                                  : cudaErrorInvalidValue);
}

cudaError_t cudaMemGetInfo(size_t *unused, size_t *total)
{
    const big_lock lock;
    *unused = device_bytes - device_bytes_used;
    *total = device_bytes;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer)
{
    *attributes = {};
    attributes->type = memory_type(pointer);
    const bool known = attributes->type != cudaMemoryTypeUnregistered;
    attributes->device = known ? 0 : cudaInvalidDeviceId;
    if (known)
        attributes->devicePointer = const_cast<void *>(pointer);
    if (attributes->type != cudaMemoryTypeDevice)
        attributes->hostPointer = const_cast<void *>(pointer);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *target, const void *source, size_t bytes, cudaMemcpyKind kind)
{
    return copy(target, bytes, source, bytes, bytes, 1, kind, nullptr, false);
}

cudaError_t cudaMemcpyAsync(void *target, const void *source, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return copy(target, bytes, source, bytes, bytes, 1, kind, stream, true);
}

cudaError_t cudaMemcpy2DAsync(void *target, size_t target_pitch, const void *source,
                              size_t source_pitch, size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    if (std::max(target_pitch, source_pitch) > INT32_MAX ||
        std::min(target_pitch, source_pitch) < width)
        return report(cudaErrorInvalidPitchValue);
    return copy(target, target_pitch, source, source_pitch, width, height, kind, stream, true);
}

cudaError_t cudaMemsetAsync(void *target, int value, size_t bytes, cudaStream_t stream)
{
    const big_lock lock;
    if (bytes > 0 && !device_can_reach(target, bytes))
        return report(cudaErrorInvalidValue);
    return enqueue(stream, [=] { memset(target, value, bytes); });
}

cudaError_t cudaMemset(void *target, int value, size_t bytes)
{
    return cudaMemsetAsync(target, value, bytes, nullptr);
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *attributes, void **values,
                                CUdeviceptr pointer)
{
    const big_lock lock;
    const auto found = find_allocation(reinterpret_cast<void *>(pointer));
    for (unsigned i = 0; i < count && found != allocations.end(); i++) {
        const allocation &held = found->second;
        const auto store = [&](auto value) { memcpy(values[i], &value, sizeof value); };
        switch (attributes[i]) {
        case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
            store(held.type == cudaMemoryTypeHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
            break;
        case CU_POINTER_ATTRIBUTE_IS_MANAGED:
            store(unsigned(held.type == cudaMemoryTypeManaged));
            break;
        case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
            store(held.device);
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
            store(found->first);
            break;
        case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
            store(held.bytes);
            break;
        case CU_POINTER_ATTRIBUTE_BUFFER_ID:
            store(held.id);
            break;
        default:
            fail("pointer attribute %d is not emulated", attributes[i]);
        }
    }
    return CUDA_SUCCESS;
}

/* ---- Pools. Their memory belongs to no context, and is freed when its stream gets there. ---- */

struct CUmemPoolHandle_st {
};

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool, const cudaMemPoolProps *)
{
    static CUmemPoolHandle_st only;
    *pool = &only;
    return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *)
{
    return cudaSuccess;
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t)
{
    return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes, cudaMemPool_t,
                                    cudaStream_t stream)
{
    const big_lock lock;
    cudaStreamCaptureStatus status;
    cudaStreamIsCapturing(stream, &status);
    if (status != cudaStreamCaptureStatusNone)
        fail("a graph's memory nodes are not emulated");
    const cudaError_t error = allocate(pointer, bytes, cudaMemoryTypeDevice);
    if (!error)
        allocations.at(static_cast<char *>(*pointer)).context = nullptr;
    return error;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
    return enqueue(stream, [=] { release(pointer, false, false); });
}

/* ---- Mapped memory. The range of addresses stands for all of it, and is freed without waiting. */

CUresult cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *,
                                       CUmemAllocationGranularity_flags)
{
    *bytes = alignment;
    return CUDA_SUCCESS;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t, CUdeviceptr,
                             unsigned long long)
{
    const big_lock lock;
    void *start = nullptr;
    if (allocate(&start, bytes, cudaMemoryTypeDevice) != cudaSuccess)
        return CUDA_ERROR_OUT_OF_MEMORY;
    allocations.at(static_cast<char *>(start)).context = nullptr;
    *address = CUdeviceptr(start);
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t)
{
    return CUresult(release(reinterpret_cast<void *>(address), false, false));
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *, size_t, const CUmemAllocationProp *,
                     unsigned long long)
{
    return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle)
{
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr, size_t, size_t, CUmemGenericAllocationHandle, unsigned long long)
{
    return CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr, size_t)
{
    return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr, size_t, const CUmemAccessDesc *, size_t)
{
    return CUDA_SUCCESS;
}
