/* Contexts that are lent for one call on a stream of the program's, whose workspace is a loan. A
 * captured call's workspace then belongs to its graph, and no later call can disturb it. */
#ifndef GPULU_STREAM_CONTEXTS_H
#define GPULU_STREAM_CONTEXTS_H

#include "runtime/context.h"

/* Call it between the backend's relax_capture and restore_capture. The context has the settings
 * that its last borrower left; a new one is asynchronous. */
gpulu_status take_stream_context(int device, void *stream, gpulu_context **context);
void return_stream_context(gpulu_context *context);
/* Gives the driver the memory that is kept for loans to come. */
void trim_stream_contexts(void);

#endif
