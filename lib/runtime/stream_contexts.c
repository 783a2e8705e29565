/* Such a context keeps no workspace, so any may serve any stream. But a large getrf leaves work on
 * the context's own streams, which must not hold up a call on another of the program's. So there
 * are as many as there have been such calls in flight. They stay open, since a graph that one has
 * captured uses its flags and its cuBLAS handle. */
#include "runtime/stream_contexts.h"

#include <pthread.h>

#include "support/error.h"

/* Each may hold a cuBLAS handle. With this many busy, new work queues behind the oldest's. */
enum { MOST_BUSY = 8 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpulu_context *idle;

static gpulu_context *unlinked(gpulu_context **link)
{
    gpulu_context *context = *link;
    *link = context->next_idle;
    return context;
}

static gpulu_context *take_idle(int device, void *stream)
{
    const runtime_table *runtime = cuda_backend()->runtime;
    gpulu_context **oldest = NULL;
    int busy = 0;
    for (gpulu_context **link = &idle; *link; link = &(*link)->next_idle) {
        engine *e = &(*link)->gpu.engine;
        if (!runtime->serves(e, device))
            continue;
        if (runtime->try_stream(e, stream, false))
            return unlinked(link);
        oldest = link;
        busy++;
    }
    const bool shares =
        busy >= MOST_BUSY && runtime->try_stream(&(*oldest)->gpu.engine, stream, true);
    return shares ? unlinked(oldest) : NULL;
}

/* Those whose CUDA context has been destroyed. */
static void close_dead(void)
{
    for (gpulu_context **link = &idle; *link;)
        if (cuda_backend()->runtime->is_alive(&(*link)->gpu.engine))
            link = &(*link)->next_idle;
        else
            context_close(unlinked(link));
}

gpulu_status take_stream_context(int device, void *stream, gpulu_context **context)
{
    pthread_mutex_lock(&lock);
    *context = take_idle(device, stream);
    if (!*context)
        close_dead();
    pthread_mutex_unlock(&lock);
    if (*context)
        return GPULU_OK;
    TRY(context_open(GPULU_BACKEND_CUDA, device, context));
    (*context)->settings.async = (*context)->borrows_workspace = true;
    /* A new context has no work, so this cannot fail. */
    (void)cuda_backend()->runtime->try_stream(&(*context)->gpu.engine, stream, true);
    return GPULU_OK;
}

static bool has_started_cublas(const gpulu_context *context)
{
    return context->gpu.engine.library_bytes > 0;
}

/* The last used comes first, but not ahead of those that have started cuBLAS. A capture cannot
 * start it, and so has to get a context that the calls before the capture have prepared. */
void return_stream_context(gpulu_context *context)
{
    pthread_mutex_lock(&lock);
    gpulu_context **link = &idle;
    while (*link && has_started_cublas(*link) && !has_started_cublas(context))
        link = &(*link)->next_idle;
    context->next_idle = *link;
    *link = context;
    pthread_mutex_unlock(&lock);
}

void trim_stream_contexts(void)
{
    pthread_mutex_lock(&lock);
    for (gpulu_context *context = idle; context; context = context->next_idle)
        cuda_backend()->runtime->trim_loans(&context->gpu.engine);
    pthread_mutex_unlock(&lock);
}
