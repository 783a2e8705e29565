/* Copies between any two memories. Pageable memory goes through a ring of pinned buffers, a tile at
 * a time, with several threads filling or emptying them; layouts are converted on the way. */
#include <stdatomic.h>

#include "backends/cuda/state.h"
#include "backends/probe.h"
#include "support/host.h"

enum { SHORTEST_DMA_ROW = 512, LARGE_COPY = 32 << 20 };

static void lane_close(lane *l, bool alive)
{
    for (int i = 0; i < 2; i++)
        if (l->used[i] && alive)
            (void)cudaEventDestroy(l->used[i]);
    pinned_release(l->buffers, alive);
}

bool ring_grow(cuda_state *s, int lanes)
{
    while (s->lane_count < lanes) {
        lane l = {.buffers = pinned_allocate((int64_t)2 * RING_BUFFER_BYTES)};
        if (!l.buffers ||
            cudaEventCreateWithFlags(&l.used[0], cudaEventDisableTiming) != cudaSuccess ||
            cudaEventCreateWithFlags(&l.used[1], cudaEventDisableTiming) != cudaSuccess) {
            lane_close(&l, true);
            return false;
        }
        s->lanes[s->lane_count++] = l;
    }
    return true;
}

void ring_close(cuda_state *s, bool alive)
{
    while (s->lane_count > 0)
        lane_close(&s->lanes[--s->lane_count], alive);
}

/* Whether it is one run of columns, ld apart. */
static bool is_regular(array a)
{
    return !a.v.list && !is_selected(&a.v) && a.v.step == 1 && a.v.ld >= a.v.rows &&
           a.v.ld * element_size(a.v.type) <= INT32_MAX &&
           (a.v.count == 1 || a.v.stride == a.v.ld * a.v.cols);
}

static bool is_contiguous(array a)
{
    return is_regular(a) && (a.v.ld == a.v.rows || a.v.cols * a.v.count == 1);
}

static bool suits_dma(array target, array source)
{
    return (is_contiguous(target) && is_contiguous(source)) ||
           (is_regular(target) && is_regular(source) &&
            source.v.rows * element_size(source.v.type) >= SHORTEST_DMA_ROW);
}

/* Between the device and pinned memory, which a kernel can reach too. */
static cudaError_t cross(const launcher *where, array target, array source)
{
    const size_t size = (size_t)element_size(source.v.type);
    const view v = source.v;
    target.v.skip = NULL;
    if (!suits_dma(target, source))
        return launch_copy(where, target.v, source.v);
    if (is_contiguous(target) && is_contiguous(source))
        return cudaMemcpyAsync(member(target.v, 0), member(v, 0), (size_t)view_bytes(v),
                               cudaMemcpyDefault, where->stream);
    return cudaMemcpy2DAsync(member(target.v, 0), (size_t)target.v.ld * size, member(v, 0),
                             (size_t)v.ld * size, (size_t)v.rows * size, (size_t)(v.cols * v.count),
                             cudaMemcpyDefault, where->stream);
}

typedef struct ring_copy {
    cuda_state *state;
    const launcher *where;
    array host, device;
    bool upward;
    tiling tiles;
    _Atomic int error;
} ring_copy;

static cudaError_t move_tile(const ring_copy *c, lane *l, int64_t index)
{
    const array host = tile_of(c->host, &c->tiles, index);
    const array device = tile_of(c->device, &c->tiles, index);
    l->turn = 1 - l->turn;
    cudaEvent_t used = l->used[l->turn];
    const array buffer =
        in_space(packed(host.v.type, l->buffers + (ptrdiff_t)l->turn * RING_BUFFER_BYTES,
                        host.v.rows, host.v.cols, host.v.count),
                 SPACE_PINNED);
    cudaError_t error = cudaEventSynchronize(used);
    if (error == cudaSuccess && c->upward)
        host_copy(buffer, host);
    if (error == cudaSuccess)
        error = c->upward ? cross(c->where, device, buffer) : cross(c->where, buffer, device);
    if (error == cudaSuccess)
        error = cudaEventRecord(used, c->where->stream);
    if (error == cudaSuccess && !c->upward)
        error = cudaEventSynchronize(used);
    if (error == cudaSuccess && !c->upward)
        host_copy(host, buffer);
    return error;
}

static void ring_task(void *shared, int worker, int64_t index)
{
    ring_copy *c = shared;
    cudaError_t error =
        worker == 0 ? cudaSuccess : (cudaError_t)driver.CtxSetCurrent(c->state->context);
    if (error == cudaSuccess && c->error == cudaSuccess)
        error = move_tile(c, &c->state->lanes[worker], index);
    if (error != cudaSuccess)
        c->error = (int)error;
}

static cudaError_t through_ring(const queue *q, array host, array device, bool upward)
{
    cuda_state *s = state_of(q);
    const int64_t bytes = view_bytes(host.v);
    host.v.skip = NULL;
    ring_copy c = {
        s,          on(q),
        host,       device,
        upward,     tile_up(host.v, bytes < LARGE_COPY ? RING_BUFFER_BYTES / 4 : RING_BUFFER_BYTES),
        cudaSuccess};
    /* cudaStreamPerThread means another stream in each thread, so copy without helper threads. */
    const bool alone = on(q)->stream == cudaStreamPerThread;
    parallel_for(alone ? 1 : (int)min64(workers_for(bytes), s->lane_count), c.tiles.count,
                 ring_task, &c);
    return (cudaError_t)c.error;
}

static array located_member(array a, int64_t k)
{
    if (a.space != SPACE_MIXED)
        return array_members(a, k, 1);
    const view one = single_member(a.v, k);
    return in_space(one, is_empty(one) ? SPACE_HOST : probe_space(one.data));
}

/* One copy may not span pinned and pageable memory, nor two pinned ranges. */
static bool is_pinned_in_one_piece(array a)
{
    if (a.space != SPACE_PINNED)
        return false;
    const probed_range range = probe_range(member(a.v, 0));
    return (uintptr_t)member(a.v, 0) + (uintptr_t)view_span(a.v) <= range.start + range.bytes;
}

/* All but padding. */
static void copy_elements(const queue *q, array target, array source)
{
    if (is_empty(source.v) || stopped(q))
        return;
    if (target.space == SPACE_MIXED || source.space == SPACE_MIXED) {
        for (int64_t k = 0; k < source.v.count; k++) {
            array to = located_member(target, k);
            array from = located_member(source, k);
            to.v.rows = from.v.rows = min64(to.v.rows, from.v.rows);
            to.v.cols = from.v.cols = min64(to.v.cols, from.v.cols);
            copy_elements(q, to, from);
        }
        return;
    }
    const bool upward = on_host(source.space);
    const array host = upward ? source : target;
    cudaError_t error = cudaSuccess;
    if (on_device(target.space) && on_device(source.space)) {
        error = launch_copy(on(q), target.v, source.v);
    } else if (on_host(target.space) && on_host(source.space)) {
        error = cudaStreamSynchronize(on(q)->stream);
        host_copy_parallel(target, source);
    } else if (suits_dma(target, source) && is_pinned_in_one_piece(host)) {
        error = cross(on(q), target, source);
    } else {
        /* An earlier copy of ours may still be writing pinned memory. */
        if (source.space == SPACE_PINNED)
            error = cudaStreamSynchronize(on(q)->stream);
        if (error == cudaSuccess)
            error = through_ring(q, host, upward ? target : source, upward);
    }
    check(q->engine, error, "a copy");
}

/* A kernel pads as it copies. So for unequal members that the host moves, their copy on the device
 * is copied onto itself. */
static void pad_copy(const queue *q, view copy, array members)
{
    if (on_device(members.space) || !members.v.selection.entries[HOST_SIDE] || stopped(q))
        return;
    copy.selection = members.v.selection;
    copy.selection.is_copy = true;
    check(q->engine, launch_copy(on(q), copy, copy), "padding a copy");
}

void cuda_copy(const queue *q, array target, array source)
{
    if (target.v.type == TYPE_INT32) /* that also forces pivots into their members */
        pad_copy(q, source.v, target);
    copy_elements(q, target, source);
    pad_copy(q, target.v, source);
}
