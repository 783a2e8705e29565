/* Overrides of lib/tuning.h, which bring the logic of large problems down to small ones. */
#ifndef SUITE_SETTINGS_H
#define SUITE_SETTINGS_H

#include "suite.h"

/* Fails the test if there is no such constant. */
void tune(gpulu_context *context, const char *name, int64_t value);
/* Small steps, look-ahead, deferred swaps, overlapped travel, and batches in chunks. */
void tune_small(gpulu_context *context);
/* Calls `body` for each way of sharing a panel's rows among blocks, with each number of rows for a
 * thread. The context is tuned so that a matrix of that shape goes that way. A prefix of "one
 * block", "cluster" or "grid" picks those ways alone. */
void for_each_panel_shape(gpulu_context *context, const char *prefix,
                          void (*body)(gpulu_context *context, int64_t rows, int64_t cols));

#endif
