/* Every allocation passes through here, so that the tests can count them and make them fail. */
#ifndef GPULU_ALLOCATION_H
#define GPULU_ALLOCATION_H

#include <stdbool.h>
#include <stdint.h>

#include "view.h"

/* Aligned to 256 bytes and not cleared; NULL if there is no room. */
void *host_allocate(int64_t bytes);
void host_release(void *memory);
/* Sets the message for a failed host_allocate. */
void host_memory_error(int64_t bytes);
#define NO_HOST_MEMORY(bytes) (host_memory_error(bytes), GPULU_OUT_OF_MEMORY)

/* For other allocators: ask first, and report each block gained (+1) or given back (-1). */
bool allocation_permitted(void);
void allocation_tally(int change);

/* Hands out consecutive aligned pieces of one block. With no block it only measures. */
typedef struct bump_allocator {
    char *base;
    int64_t used;
} bump_allocator;

enum { BUMP_ALIGNMENT = 256 };

static inline void *bump_allocate(bump_allocator *memory, int64_t bytes)
{
    void *piece = memory->base ? memory->base + memory->used : memory->base;
    memory->used += round_up(bytes, BUMP_ALIGNMENT);
    return piece;
}

/* One after another, with no gaps. */
static inline view allocate_vectors(bump_allocator *memory, datatype type, int64_t length,
                                    int64_t count)
{
    return packed(type, bump_allocate(memory, length * count * element_size(type)), length, 1,
                  count);
}

/* Columns longer than a warp kernel's are aligned, since gemm is faster on those. */
static inline view allocate_matrices(bump_allocator *memory, datatype type, int64_t rows,
                                     int64_t cols, int64_t count)
{
    const int64_t ld = rows > 32 ? round_up(rows, 4) : rows;
    void *data = bump_allocate(memory, ld * cols * count * element_size(type));
    return some_rows(packed(type, data, ld, cols, count), 0, rows);
}

#endif
