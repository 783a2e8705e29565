/* Another build of gpulu as a peer, such as a release. It is opened at run time, and does getrf and
 * the inverse. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "device.h"
#include "trial.h"

static void *file;
static gpulu_context *context;

static void *find(const char *name)
{
    void *symbol = file != NULL ? dlsym(file, name) : NULL;
    if (symbol == NULL)
        give_up(dlerror());
    return symbol;
}

/* That build's function of this name. */
#define ITS(function) (__extension__(__typeof__(function) *) find(#function))

static bool takes(const problem *p)
{
    (void)p;
    const char *name = getenv("GPULU_BASELINE");
    if (file == NULL && name != NULL && *name) {
        file = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        if (ITS(gpulu_context_create)(GPULU_BACKEND_CUDA, -1, &context) != GPULU_OK)
            give_up(ITS(gpulu_last_error)());
        printf("The baseline is gpulu %s.\n", ITS(gpulu_version)());
    }
    return context != NULL;
}

static bool succeeded(trial *t, gpulu_status status)
{
    if (status == GPULU_OK || status == GPULU_SINGULAR)
        return true;
    (void)snprintf(t->failure, sizeof t->failure, "%s", gpulu_status_string(status));
    return false;
}

static gpulu_status (*routine)(gpulu_matrix *matrix);

static bool prepare(trial *t)
{
    const array a = t->a;
    routine = t->problem.operation == FACTOR ? ITS(gpulu_getrf) : ITS(gpulu_inverse);
    return succeeded(t, ITS(gpulu_matrix_wrap)(context, a.type, a.rows, a.cols, a.count, a.data,
                                               a.ld, a.ld * a.cols, &t->matrix));
}

static bool execute(trial *t)
{
    return succeeded(t, routine(t->matrix));
}

static void finish(trial *t)
{
    if (t->problem.operation == FACTOR && t->failure[0] == '\0')
        succeeded(t, ITS(gpulu_get_pivots)(t->matrix, t->pivots));
    ITS(gpulu_matrix_destroy)(t->matrix);
}

const library baseline_library = {prepare, execute, finish, false, takes};
