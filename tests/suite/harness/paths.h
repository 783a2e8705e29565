/* The ways through the library, and contexts that take the current one. */
#ifndef SUITE_PATHS_H
#define SUITE_PATHS_H

#include "suite.h"

enum { PATH_COUNT = 5 };
/* Path i is the suite_path 1 << i. */
extern const char *const path_names[PATH_COUNT];

/* Makes this the current path. Returns why this machine cannot take it, or NULL. */
const char *path_enter(suite_path path);
void path_leave(void);
/* Puts the shared context's options back after a test, or drops it if the test failed. */
void path_tidy(bool failed);

/* Most tests share this one, since a CUDA context is slow to make. Only for the main thread. */
gpulu_context *context(void);
/* For tuning, threads and measuring memory. Destroyed when the case ends. */
gpulu_context *fresh_context(void);
/* The same, for the caller to destroy. */
gpulu_status create_context(gpulu_context **made);
/* The reference on the GPU. NULL on any thread but the main one. */
gpulu_context *vendor_context(void);

int64_t option(const gpulu_context *of, gpulu_option which);
/* What gpulu_last_path should begin with, for data where the backend computes. */
const char *expected_path(void);
/* Sets a variable, or unsets it with NULL, until the case ends. */
void set_environment(const char *name, const char *value);

#endif
