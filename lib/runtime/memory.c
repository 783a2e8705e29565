#include "runtime/memory.h"

#include <inttypes.h>

#include "support/allocation.h"
#include "support/error.h"

#define LARGEST_SPARE ((int64_t)64 << 20)
/* CUDA and cuBLAS allocate for themselves too. They get this much of any large limit. */
#define MARGIN ((int64_t)192 << 20)
#define LARGE_LIMIT ((int64_t)1 << 30)
/* Notes up to this size are rounded up to a power of two, so that any block of a size class serves.
 * Larger ones are not, to save memory; the backend frees those without waiting. */
#define LARGEST_ROUNDED ((int64_t)1 << 20)

typedef struct kept_block {
    allocation block;
    struct kept_block *next;
} kept_block;

static bool is_gpu(const memory *m)
{
    return m->engine->backend->runtime->space == SPACE_DEVICE;
}

static void release(memory *m, allocation *block)
{
    if (block->data)
        m->engine->backend->runtime->release(m->engine, block->data, block->bytes,
                                             block->workspace);
    m->used -= block->bytes;
    *block = (allocation){0};
}

/* Moves the block to the head of a list. False if the host has no memory for that. */
static bool push(kept_block **list, allocation *block)
{
    kept_block *head = host_allocate(sizeof *head);
    if (!head)
        return false;
    *head = (kept_block){*block, *list};
    *list = head;
    *block = (allocation){0};
    return true;
}

/* The block is empty if the list is. */
static allocation pop(kept_block **list)
{
    kept_block *head = *list;
    if (!head)
        return (allocation){0};
    const allocation block = head->block;
    *list = head->next;
    host_release(head);
    return block;
}

static void release_list(memory *m, kept_block **list)
{
    while (*list) {
        allocation block = pop(list);
        release(m, &block);
    }
}

/* What is held for matrices and graphs, and so cannot be freed to make room. */
static int64_t committed(const memory *m)
{
    return m->used - m->spare.bytes - m->pooled_bytes - (m->arena_captured ? 0 : m->arena.bytes);
}

void memory_release_idle(memory *m)
{
    release(m, &m->spare);
    for (int k = 0; k < SIZE_CLASSES; k++)
        release_list(m, &m->pool[k]);
    m->pooled_bytes = 0;
    if (!m->arena_captured)
        release(m, &m->arena);
}

static int64_t room_within_limit(const memory *m)
{
    if (m->limit == 0)
        return INT64_MAX;
    return m->limit - (is_gpu(m) && m->limit >= LARGE_LIMIT ? MARGIN : 0) - committed(m);
}

int64_t memory_room(const memory *m)
{
    const int64_t unused = m->engine->backend->runtime->free_bytes(m->engine);
    const int64_t for_others =
        max64(m->engine->backend->runtime->headroom, min64(2 * MARGIN, unused / 4));
    return min64(max64(room_within_limit(m), 0), unused + m->used - committed(m) - for_others);
}

void memory_shortage(const memory *m, int64_t bytes)
{
    const char *kind = is_gpu(m) ? "device" : "host";
    if (bytes <= room_within_limit(m)) {
        error_set("needs %" PRId64 " bytes of %s memory, which could not be allocated",
                  bytes + m->engine->backend->runtime->headroom, kind);
        return;
    }
    const int64_t total = committed(m) + bytes;
    error_set("needs %" PRId64 " bytes of %s memory, but GPULU_OPTION_MEMORY_LIMIT is %" PRId64,
              total + (is_gpu(m) && total >= LARGE_LIMIT - MARGIN ? MARGIN : 0), kind, m->limit);
}

static gpulu_status refuse_during_capture(void)
{
    return FAIL(GPULU_INVALID_STATE, "needs to allocate while its stream is being captured; make "
                                     "the same call once before the capture");
}

static gpulu_status allocate(memory *m, int64_t bytes, bool workspace, allocation *taken)
{
    engine *e = m->engine;
    char *data = NULL;
    if (bytes <= room_within_limit(m)) {
        const int64_t idle = m->used - committed(m);
        if (idle > 0 &&
            (bytes > room_within_limit(m) - idle ||
             ((is_gpu(m) || bytes > LARGEST_SPARE) &&
              bytes + e->backend->runtime->headroom > e->backend->runtime->free_bytes(e))))
            memory_release_idle(m);
        data = e->backend->runtime->allocate(e, bytes, workspace);
    }
    if (!data) {
        memory_shortage(m, bytes);
        return GPULU_OUT_OF_MEMORY;
    }
    *taken = (allocation){data, bytes, workspace};
    m->used += bytes;
    m->peak = max64(m->peak, m->used);
    return GPULU_OK;
}

static int size_class(int64_t bytes)
{
    return bytes <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)bytes - 1);
}

int64_t memory_block_size(handle_memory use, int64_t bytes)
{
    return use == FOR_NOTES && bytes <= LARGEST_ROUNDED ? (int64_t)1 << size_class(bytes) : bytes;
}

static gpulu_status take_notes(memory *m, int64_t bytes, allocation *taken)
{
    *taken = pop(&m->pool[size_class(bytes)]);
    m->pooled_bytes -= taken->bytes;
    if (taken->bytes >= bytes)
        return GPULU_OK;
    release(m, taken);
    return allocate(m, memory_block_size(FOR_NOTES, bytes), true, taken);
}

gpulu_status memory_take(memory *m, handle_memory use, int64_t bytes, bool capturing,
                         allocation *taken)
{
    if (capturing)
        return refuse_during_capture();
    if (use == FOR_NOTES)
        return take_notes(m, bytes, taken);
    if (!m->spare.data || m->spare.bytes < bytes || m->spare.bytes > 2 * bytes + 4096)
        return allocate(m, bytes, false, taken);
    *taken = m->spare;
    m->spare = (allocation){0};
    return GPULU_OK;
}

void memory_give_back(memory *m, allocation *taken)
{
    const int64_t bytes = taken->bytes;
    if (taken->workspace && push(&m->pool[size_class(bytes)], taken)) {
        m->pooled_bytes += bytes;
    } else if (taken->data && !taken->workspace && bytes <= LARGEST_SPARE) {
        release(m, &m->spare);
        m->spare = *taken;
        *taken = (allocation){0};
    } else {
        release(m, taken);
    }
}

gpulu_status memory_reserve(memory *m, int64_t bytes, bool capturing)
{
    if (bytes <= m->arena.bytes) {
        m->arena_captured |= capturing;
        return GPULU_OK;
    }
    if (capturing)
        return refuse_during_capture();
    if (m->arena_captured && !push(&m->retired, &m->arena))
        return NO_HOST_MEMORY(sizeof(kept_block));
    m->arena_captured = false;
    /* A small arena is kept and sized as notes are, so that growing it waits for no kernel. Under a
     * limit the plan has counted its bytes exactly. */
    if (m->limit == 0 && m->arena.bytes <= LARGEST_ROUNDED)
        memory_give_back(m, &m->arena);
    release(m, &m->arena);
    return allocate(m, m->limit == 0 ? memory_block_size(FOR_NOTES, bytes) : bytes, true,
                    &m->arena);
}

gpulu_status memory_set_limit(memory *m, int64_t limit)
{
    if (limit != 0 && limit < committed(m))
        return FAIL(GPULU_INVALID_ARGUMENT,
                    "value = %" PRId64 " is less than the %" PRId64
                    " bytes that the context's matrices hold",
                    limit, committed(m));
    m->limit = limit;
    if (m->used - committed(m) > room_within_limit(m))
        memory_release_idle(m);
    return GPULU_OK;
}

void memory_close(memory *m)
{
    m->arena_captured = false;
    memory_release_idle(m);
    release_list(m, &m->retired);
}
