/* What a process among many asks of NVIDIA's driver: which GPUs there are, and to pin memory that
 * it shares with the others. Each function starts the driver, but none starts a CUDA context, which
 * would take device memory. */
#ifndef GPULU_DEVICES_H
#define GPULU_DEVICES_H

#include <stdbool.h>
#include <stdint.h>

#include "gpulu.h"

/* 0 without a driver, and in a build without CUDA. */
int device_count(void);

/* The same in every process that uses this GPU or MIG slice, whatever ordinal it has there. */
typedef struct device_uuid {
    char bytes[16];
} device_uuid;

/* False if there is no such device. */
bool read_device_uuid(int device, device_uuid *uuid);

/* As GPULU_OPTION_FP64_RATIO would be on that device, under GPULU_PROFILE too. */
gpulu_status read_fp64_ratio(int device, int *ratio);

/* These two need a current CUDA context. */
bool pin_host_memory(void *memory, int64_t bytes);
void unpin_host_memory(void *memory);

#endif
