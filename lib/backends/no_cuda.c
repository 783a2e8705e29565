/* Stands for backends/cuda in a build without it. */
#include "backends/backend.h"
#include "backends/devices.h"

const backend *cuda_backend(void)
{
    return NULL;
}

int device_count(void)
{
    return 0;
}

bool read_device_uuid(int device, device_uuid *uuid)
{
    (void)device, (void)uuid;
    return false;
}

gpulu_status read_fp64_ratio(int device, int *ratio)
{
    (void)device;
    *ratio = 2;
    return GPULU_OK;
}

bool pin_host_memory(void *memory, int64_t bytes)
{
    (void)memory, (void)bytes;
    return false;
}

void unpin_host_memory(void *memory)
{
    (void)memory;
}
