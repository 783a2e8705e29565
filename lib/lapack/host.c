/* Calls the LAPACK that the program would have used without this library. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "call.h"
#include "drop_in/log.h"
#include "drop_in/lookup.h"

/* Weak, because there may be none. Naming it makes the linker export a program's own. */
extern void xerbla_(const char *name, const int32_t *position, size_t length) __attribute__((weak));

/* The call that this thread has handed to the host and is waiting for, if function is not NULL. */
static _Thread_local struct forwarded {
    struct call call;
    void *function;
} forwarded;

/* A host's gesv may call getrf_, and its getrf may call getrf_ on a part: those end. The very same
 * call coming back means that the "host" is only a wrapper around this library. */
static bool came_back(const struct call *call)
{
    const struct call *sent = &forwarded.call;
    return sent->symbol == call->symbol && sent->a == call->a && sent->b == call->b &&
           sent->m == call->m && sent->n == call->n && sent->nrhs == call->nrhs &&
           sent->lwork == call->lwork;
}

static void *find_host(const struct call *call)
{
    if (came_back(call))
        return NULL;
    /* A host's LAPACKE_dgetrf ends in a tail call of LAPACKE_dgetrf_work, which returns to us. */
    const bool from_host = forwarded.function && is_in_drop_in(call->caller);
    return find_routine(call, from_host ? forwarded.function : call->caller);
}

bool host_has(const struct call *call)
{
    return find_host(call) != NULL;
}

bool host_run(const struct call *call, const char *reason)
{
    void *function = find_host(call);
    if (!function)
        return false;
    log_detour(call->symbol, (logged_shape){call->m, call->n, 1}, "host-lapack", reason);
    const struct forwarded outer = forwarded;
    /* The host's own inner calls are part of the call that it was given. */
    if (!outer.function)
        count_passed_on();
    forwarded = (struct forwarded){*call, function};
    call->forward(function, call);
    forwarded = outer;
    return true;
}

static bool call_xerbla(const struct call *call, int32_t position)
{
    union {
        __typeof__(xerbla_) *function;
        void *address;
    } handler = {xerbla_};
    if (!handler.function)
        handler.address = dlsym(RTLD_DEFAULT, "xerbla_");
    if (!handler.address)
        handler.address = find_beside_caller(call->caller, "xerbla_");
    if (!handler.address)
        return false;

    /* Upper case whatever the locale, and padded to six characters: "DGESV ". */
    char name[] = "      ";
    for (size_t i = 0; call->symbol[i] != '_'; i++)
        name[i] = (char)(call->symbol[i] - 'a' + 'A');
    handler.function(name, &position, strlen(name));
    return true;
}

void host_report_argument(const struct call *call, int32_t position)
{
    set_info(call, -position);
    if (call->interface != FORTRAN || !call_xerbla(call, position))
        (void)fprintf(stderr, "gpulu: %s: argument %d has an illegal value\n", call->symbol,
                      (int)position);
}
