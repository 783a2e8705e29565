#include "support/error.h"

#include <stdarg.h>
#include <stdio.h>

static _Thread_local const char *current_function = "gpulu";
static _Thread_local error_state last;

#define STATUS(constant, text) [constant] = {#constant, text}

static const struct {
    const char *name, *text;
} statuses[] = {
    STATUS(GPULU_OK, "success"),
    STATUS(GPULU_SINGULAR, "the matrix is singular"),
    STATUS(GPULU_NOT_FINITE, "the matrix is not finite"),
    STATUS(GPULU_INVALID_ARGUMENT, "invalid argument"),
    STATUS(GPULU_INVALID_STATE, "invalid state"),
    STATUS(GPULU_OUT_OF_MEMORY, "out of memory"),
    STATUS(GPULU_UNAVAILABLE, "unavailable"),
    STATUS(GPULU_DEVICE_ERROR, "device error"),
    STATUS(GPULU_CANCELLED, "cancelled"),
    STATUS(GPULU_INACCURATE, "the solution may be inaccurate"),
};

const char *gpulu_status_string(gpulu_status status)
{
    const size_t index = (size_t)status;
    return index < sizeof statuses / sizeof statuses[0] ? statuses[index].text : "unknown status";
}

const char *status_name(gpulu_status status)
{
    return statuses[status].name;
}

const char *gpulu_last_error(void)
{
    return last.message;
}

void error_enter(const char *function)
{
    current_function = function;
}

const char *error_function(void)
{
    return current_function;
}

void error_set(const char *format, ...)
{
    /* Format into a copy, since an argument may point into the present message. */
    error_state next;
    next.cause = snprintf(next.message, sizeof next.message, "%s: ", current_function);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(next.message + next.cause, sizeof next.message - (size_t)next.cause, format,
                    arguments);
    va_end(arguments);
    last = next;
}

const char *error_cause(void)
{
    return last.message + last.cause;
}

error_state error_save(void)
{
    return last;
}

void error_restore(const error_state *saved)
{
    last = *saved;
}
