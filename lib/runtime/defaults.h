/* The default contexts, which serve the calls that are given none. */
#ifndef GPULU_DEFAULTS_H
#define GPULU_DEFAULTS_H

#include "runtime/context.h"

typedef struct call_arrays {
    const void *at[4];
} call_arrays;

/* The device of the one that this thread would borrow for host arrays. */
gpulu_status default_device(int *device);
/* `near` is the call's arrays, any of which may be NULL. One on a device chooses that device. */
gpulu_status default_borrow(call_arrays near, gpulu_context **context);
/* Drops one reference to any context. After the last, it is closed or becomes an idle default. */
void context_release(gpulu_context *context);
/* Frees the device memory that the idle ones keep. False if there was none. */
bool defaults_shed(void);
void defaults_close_idle(void);

#endif
