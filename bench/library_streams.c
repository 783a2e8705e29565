/* gpulu as a peer of its own batches: each member is a call on a context and a stream of its own.
 */
#include <stdio.h>

#include "device.h"
#include "trial.h"

enum { MOST_STREAMS = 8 };

static gpulu_context *contexts[MOST_STREAMS];
static gpulu_matrix *members[MOST_STREAMS];

static bool takes(const problem *p)
{
    return p->count <= MOST_STREAMS;
}

static bool succeeded(trial *t, gpulu_status status)
{
    if (status != GPULU_OK)
        (void)snprintf(t->failure, sizeof t->failure, "%s", gpulu_last_error());
    return status == GPULU_OK;
}

static bool open_context(trial *t, gpulu_context **context)
{
    cudaStream_t stream = NULL;
    device_require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    return succeeded(t, gpulu_context_create(GPULU_BACKEND_CUDA, -1, context)) &&
           succeeded(t, gpulu_set_stream(*context, stream)) &&
           succeeded(t, gpulu_set_option(*context, GPULU_OPTION_ASYNC, 1));
}

static bool prepare(trial *t)
{
    bool ready = true;
    for (int64_t k = 0; k < t->a.count && ready; k++) {
        const array a = array_members(t->a, k, 1);
        ready = (contexts[k] != NULL || open_context(t, &contexts[k])) &&
                succeeded(t, gpulu_matrix_wrap(contexts[k], a.type, a.rows, a.cols, 1, a.data, a.ld,
                                               a.ld * a.cols, &members[k]));
    }
    return ready;
}

static bool execute(trial *t)
{
    const bool factors = t->problem.operation == FACTOR;
    bool ran = true;
    for (int64_t k = 0; k < t->a.count && ran; k++)
        ran = succeeded(t, factors ? gpulu_getrf(members[k]) : gpulu_inverse(members[k]));
    for (int64_t k = 0; k < t->a.count && ran; k++)
        ran = succeeded(t, gpulu_synchronize(contexts[k]));
    return ran;
}

static void finish(trial *t)
{
    for (int64_t k = 0; k < t->a.count; k++) {
        if (t->problem.operation == FACTOR && t->failure[0] == '\0' &&
            succeeded(t, gpulu_get_pivots(members[k], (int32_t *)t->pivots + k * t->a.rows)))
            succeeded(t, gpulu_synchronize(contexts[k]));
        gpulu_matrix_destroy(members[k]);
        members[k] = NULL;
    }
}

const library streams_library = {prepare, execute, finish, false, takes};
