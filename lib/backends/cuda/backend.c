/* The CUDA backend's tables: queues, scratch, and the operations that are one launcher each. */
#include "backends/cuda/state.h"
#include "support/error.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#else
#define nvtxRangePushA(name) (void)(name)
#define nvtxRangePop() (void)0
#endif

static gpulu_status prepare(engine *e, const workspace_query *query)
{
    cuda_state *s = e->state;
    /* If the ring of pinned buffers cannot grow, copies use fewer threads, which is no error. */
    (void)ring_grow(s, workers_for(query->transfer_bytes));
    if (query->gemm)
        TRY(blas_prepare(e, query->capturing));
    return query->vendor ? vendor_prepare(e, query) : GPULU_OK;
}

static int64_t scratch(engine *e, const workspace_query *query, char *base)
{
    cuda_state *s = e->state;
    bump_allocator memory = {base, 0};
    const int64_t few = min64(query->right_sides, e->tuning[query->a.type].few_columns);
    const int64_t panel = query->panels ? panel_message_bytes(&s->limits, query->a.rows) : 0;
    const int64_t trsv = few > 0 ? trsv_message_bytes(query->a, few) : 0;
    s->queues[QUEUE_MAIN].on.messages = bump_allocate(&memory, max64(panel, trsv));
    s->queues[QUEUE_PANEL].on.messages = bump_allocate(&memory, panel);
    panel_scratch(e, query, &memory);
    gemm_scratch(e, query, &memory);
    if (query->vendor)
        vendor_scratch(s, query, &memory);
    if (query->queue != QUEUE_MAIN) { /* that queue takes the main one's scratch */
        cuda_queue *first = &s->queues[query->queue];
        const cuda_queue kept = *first;
        *first = s->queues[QUEUE_MAIN];
        first->own = kept.own;
        first->on = kept.on;
        first->on.messages = s->queues[QUEUE_MAIN].on.messages;
    }
    return memory.used;
}

static bool take_flag(engine *e, device_flag kind)
{
    volatile int *flag = ((cuda_state *)e->state)->flags + kind;
    const bool raised = *flag != 0;
    *flag = 0;
    return raised;
}

static void record(const queue *q, event mark)
{
    check(q->engine, cudaEventRecord(state_of(q)->events[mark], on(q)->stream), "cudaEventRecord");
}

static void wait_for(const queue *q, event mark)
{
    state_of(q)->forked |= q->name != QUEUE_MAIN;
    check(q->engine, cudaStreamWaitEvent(on(q)->stream, state_of(q)->events[mark], 0),
          "cudaStreamWaitEvent");
}

static void await(engine *e, event mark)
{
    check(e, cudaEventSynchronize(((cuda_state *)e->state)->events[mark]), "work on the device");
}

static void synchronize(const queue *q)
{
    check(q->engine, cudaStreamSynchronize(on(q)->stream), "work on the device");
}

static void phase(const char *name)
{
    if (name)
        nvtxRangePushA(name);
    else
        nvtxRangePop();
}

/* Defines the slot NAME, which checks launch_NAME. After a failure it launches nothing, since what
 * a kernel would read as an index may never have been written. */
#define SLOT(name, parameters, ...)                                                                \
    static void name##_slot parameters                                                             \
    {                                                                                              \
        if (!stopped(q))                                                                           \
            check(q->engine, launch_##name(on(q), __VA_ARGS__), "the kernel " #name);              \
    }

SLOT(fill, (const queue *q, view a, filling with), a, with)
SLOT(scale, (const queue *q, view a, const void *alpha), a, alpha)
SLOT(convert, (const queue *q, view target, view source, scaling by, bool add), target, source, by,
     add)
SLOT(reduce, (const queue *q, view a, axis along, reduction kind, scaling by, double *results), a,
     along, kind, by, results)
SLOT(clamp,
     (const queue *q, int32_t *target, const int32_t *source, int64_t length, int32_t low,
      int32_t high, bool report),
     target, source, length, low, high, report)
SLOT(apply_mask, (const queue *q, masking m), m)
SLOT(laswp_trsm, (const queue *q, view left, view l, view right, pivots p), left, l, right, p)
SLOT(trsm_left, (const queue *q, triangle part, gpulu_trans trans, view t, view b), part, trans, t,
     b)
SLOT(trsm_right, (const queue *q, triangle part, view t, view b), part, t, b)
SLOT(trsv, (const queue *q, triangle part, gpulu_trans trans, view t, view b), part, trans, t, b)
SLOT(pivot_map, (const queue *q, pivots p, int64_t rows, int64_t count, bool undo, int32_t *map), p,
     rows, count, undo, map)
SLOT(permute, (const queue *q, view a, view spare, axis along, const int32_t *map), a, spare, along,
     map)
SLOT(gather, (const queue *q, view target, view source, axis along, const int32_t *map), target,
     source, along, map)
SLOT(exchange, (const queue *q, exchange move, view a, view copy), move, a, copy)
SLOT(compute_info, (const queue *q, view lu, bool whole, int32_t *info), lu, whole, info)
SLOT(det, (const queue *q, view lu, pivots p, const int32_t *info, determinants out), lu, p, info,
     out)
SLOT(estimate, (const queue *q, const estimation *e), e)
SLOT(refine, (const queue *q, const refinement *r), r)
SLOT(check_solution, (const queue *q, view lu, view x, int32_t *info), lu, x, info)
SLOT(convert_pivots, (const queue *q, pivot_conversion how, view a, pivots p, int64_t *wide), how,
     a, p, wide)

static const runtime_table runtime = {
    .space = SPACE_DEVICE,
    .headroom = HEADROOM,
    .open = cuda_open,
    .close = cuda_close,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .free_bytes = cuda_free_bytes,
    .prepare = prepare,
    .scratch = scratch,
    .take_flag = take_flag,
    .record = record,
    .wait = wait_for,
    .await = await,
    .synchronize = synchronize,
    .phase = phase,
    .current_device = cuda_current_device,
    .reaches_pageable = cuda_reaches_pageable,
    .await_default_stream = cuda_await_default_stream,
    .is_alive = cuda_is_alive,
    .serves = cuda_serves,
    .enter = cuda_enter,
    .leave = cuda_leave,
    .set_stream = cuda_set_stream,
    .try_stream = cuda_try_stream,
    .relax_capture = cuda_relax_capture,
    .restore_capture = cuda_restore_capture,
    .borrow = cuda_borrow,
    .give_back = cuda_give_back,
    .trim_loans = cuda_trim_loans,
    .close_libraries = cuda_close_libraries,
};

static const blas_table blas_kernels = {
    .copy = cuda_copy,
    .fill = fill_slot,
    .scale = scale_slot,
    .convert = convert_slot,
    .reduce = reduce_slot,
    .gemm = cuda_gemm,
    .trsm_left = trsm_left_slot,
    .trsm_right = trsm_right_slot,
    .trsv = trsv_slot,
};

static const lu_table lu_kernels = {
    .panel_width = cuda_panel_width,
    .getrf_panel = cuda_getrf_panel,
    .laswp_trsm = laswp_trsm_slot,
    .pivot_map = pivot_map_slot,
    .gather = gather_slot,
    .permute = permute_slot,
    .exchange = exchange_slot,
    .clamp = clamp_slot,
    .apply_mask = apply_mask_slot,
    .compute_info = compute_info_slot,
    .det = det_slot,
    .estimate = estimate_slot,
    .refine = refine_slot,
    .takes_batch = cuda_takes_batch,
    .run_batch = cuda_run_batch,
    .takes_band = cuda_takes_band,
    .run_band = cuda_run_band,
    .check_solution = check_solution_slot,
    .convert_pivots = convert_pivots_slot,
    .vendor_getrf = cuda_vendor_getrf,
    .vendor_getrs = cuda_vendor_getrs,
};

const backend *cuda_backend(void)
{
    static const backend tables = {&runtime, &blas_kernels, &lu_kernels};
    return &tables;
}
