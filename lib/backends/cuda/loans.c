/* Loans: memory from CUDA's stream-ordered allocator, out of a pool of ours on each device.
 *
 * During a capture that allocator would add memory nodes to the graph, which could then not be
 * cloned, nested or instantiated twice. So there the block is allocated outside the graph, and a
 * user object tells us when the graph, its copies and their launches have all ended. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backends/cuda/state.h"
#include "support/error.h"

enum { MOST_DEVICES = 64 };
/* Between calls a pool keeps at most one part in this many of the device's memory. */
enum { POOL_SHARE = 64 };

typedef struct graph_block {
    struct graph_block *next;
    char *data;
    int64_t bytes;
    int device;
    unsigned long long capture_id;
    cudaStream_t stream;
    pthread_t thread; /* cudaStreamPerThread is another stream in each */
    atomic_bool lent, in_graph;
} graph_block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Pools and their memory belong to no CUDA context, and last as long as the process. */
static cudaMemPool_t pools[MOST_DEVICES];
static graph_block *blocks;
static atomic_bool some_have_ended[MOST_DEVICES];

static cudaError_t open_pool(int device)
{
    const struct cudaMemPoolProps kind = {.allocType = cudaMemAllocationTypePinned,
                                          .location = {cudaMemLocationTypeDevice, device}};
    size_t unused = 0;
    size_t total = 0;
    cudaError_t error = cudaMemGetInfo(&unused, &total);
    if (error == cudaSuccess)
        error = cudaMemPoolCreate(&pools[device], &kind);
    if (error != cudaSuccess)
        return error;
    uint64_t kept = total / POOL_SHARE;
    (void)cudaMemPoolSetAttribute(pools[device], cudaMemPoolAttrReleaseThreshold, &kept);
    /* Otherwise CUDA may make one stream wait for another, to reuse the memory that it frees. */
    int allowed = 0;
    return cudaMemPoolSetAttribute(pools[device], cudaMemPoolReuseAllowInternalDependencies,
                                   &allowed);
}

static cudaError_t allocate(int device, int64_t bytes, cudaStream_t stream, char **data)
{
    const cudaError_t error = pools[device] ? cudaSuccess : open_pool(device);
    if (error != cudaSuccess)
        return error;
    return cudaMallocFromPoolAsync((void **)data, (size_t)bytes, pools[device], stream);
}

static cudaError_t open_loan_stream(cuda_state *s)
{
    return s->loan_stream ? cudaSuccess
                          : cudaStreamCreateWithFlags(&s->loan_stream, cudaStreamNonBlocking);
}

/* Clears one of the block's two claims. Once both are clear, another thread may free it. */
static void drop_claim(const graph_block *block, atomic_bool *claim)
{
    atomic_bool *note = &some_have_ended[block->device];
    *claim = false;
    *note = true;
}

/* CUDA calls this on a thread of its own, where it may not be called in turn. */
static void note_end_of_graph(void *object)
{
    graph_block *block = object;
    drop_claim(block, &block->in_graph);
}

static void free_ended_blocks(cuda_state *s)
{
    if (!atomic_exchange(&some_have_ended[s->device], false) || open_loan_stream(s) != cudaSuccess)
        return;
    for (graph_block **link = &blocks; *link;) {
        graph_block *block = *link;
        if (block->device != s->device || block->in_graph || block->lent) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        (void)cudaFreeAsync(block->data, s->loan_stream);
        free(block);
    }
}

/* Lists the block, which is freed later even if this fails. */
static cudaError_t give_to_graph(graph_block *block, cudaGraph_t graph)
{
    cudaUserObject_t object = NULL;
    block->next = blocks;
    blocks = block;
    cudaError_t error =
        cudaUserObjectCreate(&object, block, note_end_of_graph, 1, cudaUserObjectNoDestructorSync);
    if (error != cudaSuccess) {
        note_end_of_graph(block);
        return error;
    }
    error = cudaGraphRetainUserObject(graph, object, 1, 0);
    (void)cudaUserObjectRelease(object, 1);
    return error;
}

static cudaError_t add_block(cuda_state *s, int64_t bytes, capture current, graph_block **made)
{
    graph_block *block = malloc(sizeof *block);
    if (!block)
        return cudaErrorMemoryAllocation;
    *block = (graph_block){.bytes = bytes,
                           .device = s->device,
                           .capture_id = current.id,
                           .stream = s->queues[QUEUE_MAIN].on.stream,
                           .thread = pthread_self(),
                           .in_graph = true};
    cudaError_t error = open_loan_stream(s);
    if (error == cudaSuccess)
        error = allocate(s->device, bytes, s->loan_stream, &block->data);
    if (error != cudaSuccess) {
        free(block);
        return error;
    }
    *made = block;
    error = give_to_graph(block, current.graph);
    return error != cudaSuccess ? error : cudaStreamSynchronize(s->loan_stream);
}

/* Calls on one stream of one capture run in turn, and so can share a block. */
static bool can_share(const graph_block *block, const cuda_state *s, capture current)
{
    return block->capture_id == current.id && block->stream == s->queues[QUEUE_MAIN].on.stream &&
           pthread_equal(block->thread, pthread_self()) && block->in_graph && !block->lent;
}

static cudaError_t borrow_for_graph(cuda_state *s, int64_t bytes, capture current, loan *taken)
{
    graph_block *block = blocks;
    while (block && !(block->bytes >= bytes && can_share(block, s, current)))
        block = block->next;
    const cudaError_t error = block ? cudaSuccess : add_block(s, bytes, current, &block);
    if (error != cudaSuccess)
        return error;
    block->lent = true;
    *taken = (loan){block->data, block};
    return cudaSuccess;
}

gpulu_status cuda_borrow(engine *e, int64_t bytes, loan *taken)
{
    cuda_state *s = e->state;
    cudaStream_t stream = s->queues[QUEUE_MAIN].on.stream;
    const capture current = capture_of(stream);
    *taken = (loan){0};
    if (s->device >= MOST_DEVICES)
        return FAIL(GPULU_UNAVAILABLE, "has pools of memory only for devices below %d",
                    MOST_DEVICES);
    const int mode = cuda_relax_capture();
    pthread_mutex_lock(&lock);
    free_ended_blocks(s);
    const cudaError_t error = current.id != 0 ? borrow_for_graph(s, bytes, current, taken)
                                              : allocate(s->device, bytes, stream, &taken->data);
    pthread_mutex_unlock(&lock);
    cuda_restore_capture(mode);
    if (error == cudaSuccess)
        return GPULU_OK;
    return FAIL(error == cudaErrorMemoryAllocation ? GPULU_OUT_OF_MEMORY : GPULU_UNAVAILABLE,
                "needs %" PRId64 " bytes of device memory, which could not be allocated: %s", bytes,
                cudaGetErrorString(error));
}

void cuda_give_back(engine *e, loan *taken)
{
    const cuda_state *s = e->state;
    if (taken->graph)
        drop_claim(taken->graph, &taken->graph->lent);
    else if (taken->data)
        (void)cudaFreeAsync(taken->data, s->queues[QUEUE_MAIN].on.stream);
    *taken = (loan){0};
}

void cuda_trim_loans(engine *e)
{
    cuda_state *s = e->state;
    void *previous = NULL;
    if (s->device >= MOST_DEVICES || !bind_context(e, &previous))
        return;
    const int mode = cuda_relax_capture();
    pthread_mutex_lock(&lock);
    free_ended_blocks(s);
    /* The pool keeps a block until the host has seen its stream get past the free. */
    if (s->loan_stream)
        (void)cudaStreamSynchronize(s->loan_stream);
    if (pools[s->device])
        (void)cudaMemPoolTrimTo(pools[s->device], 0);
    pthread_mutex_unlock(&lock);
    cuda_restore_capture(mode);
    cuda_leave(e, previous);
}
