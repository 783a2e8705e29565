#include "backends/devices.h"

#include "backends/cuda/state.h"
#include "support/error.h"
#include "support/threads.h"

int device_count(void)
{
    bool has_devices = false;
    int count = 0;
    const error_state callers = error_save();
    const sigset_t before = block_signals(); /* the driver starts threads */
    if (start_cuda(0, &has_devices) != GPULU_OK || cudaGetDeviceCount(&count) != cudaSuccess)
        count = 0;
    restore_signals(&before);
    error_restore(&callers);
    return count;
}

bool read_device_uuid(int device, device_uuid *uuid)
{
    _Static_assert(sizeof *uuid == sizeof(CUuuid), "device_uuid holds a CUuuid");
    return device < device_count() && driver.DeviceGetUuid_v2 &&
           driver.DeviceGetUuid_v2((CUuuid *)uuid, device) == CUDA_SUCCESS;
}

gpulu_status read_fp64_ratio(int device, int *ratio)
{
    const gpu_traits *profile = NULL;
    gpu_traits traits = {.fp64_ratio = 2};
    TRY(read_profile(&profile));
    if (device < device_count())
        TRY(find_traits(device, profile, &traits));
    *ratio = traits.fp64_ratio;
    return GPULU_OK;
}

bool pin_host_memory(void *memory, int64_t bytes)
{
    const bool pinned =
        allocation_permitted() &&
        cudaHostRegister(memory, (size_t)bytes, cudaHostRegisterMapped) == cudaSuccess;
    /* Clear any error, or the next launch would report it as its own. */
    (void)cudaGetLastError();
    return pinned;
}

void unpin_host_memory(void *memory)
{
    (void)cudaHostUnregister(memory);
}
