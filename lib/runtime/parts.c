#include "runtime/parts.h"

#include "runtime/plan.h"

typedef struct whole_progress {
    const settings *options;
    double total, done, part; /* flops: of all parts, of the finished ones, and of this one */
    double reported;
    bool is_last;
} whole_progress;

/* The end of a part is left for the start of the next to report, which can still cancel. */
static int report_part(double fraction, void *user)
{
    whole_progress *p = user;
    const bool finished = fraction == 1 && p->is_last;
    const double whole = finished ? 1 : (p->done + fraction * p->part) / p->total;
    if (!finished && (fraction == 1 || whole >= 1 || whole < p->reported + 0.01))
        return 0;
    p->reported = whole;
    return p->options->progress(whole, p->options->progress_user);
}

/* Never 0, so that it can be divided by. */
static double flops_of(const request *r)
{
    return 1 + (r->operation->flops ? r->operation->flops(r) : 0);
}

/* The parts come largest first. They are dealt to the queues forth and back, which evens them out.
 * The first get queues of high priority, since they take longest. */
static const queue_name queues[QUEUE_COUNT] = {QUEUE_PANEL, QUEUE_MAIN, QUEUE_COPY, QUEUE_SWAP};

static int64_t turn_of(int64_t index)
{
    return index / QUEUE_COUNT % 2 ? QUEUE_COUNT - 1 - index % QUEUE_COUNT : index % QUEUE_COUNT;
}

gpulu_status reserve_parts(call *c, parts *p)
{
    memory *m = &c->context->gpu.memory;
    const settings *options = &c->context->settings;
    int64_t total = 0;
    task t;
    *p = (parts){.next = p->next, .source = p->source, .end = p->end, .on_device = p->on_device};
    /* Workspace only grows, so what suits each part in turn suits them all at the end. */
    for (int64_t position = 0; position < p->end;) {
        request *r = p->next(p->source, &position);
        if (!r)
            continue;
        TRY(make_plan(c, r, &t));
        p->flops += flops_of(r);
        raise_to(&p->bytes[turn_of(p->count++)], t.bytes);
    }
    for (int turn = 0; turn < QUEUE_COUNT; turn++)
        total += p->bytes[turn];
    /* cuSOLVER's handle is tied to the main queue. */
    p->side_by_side = p->on_device && p->count > 1 && (c->async || !options->progress) &&
                      options->algorithm != GPULU_ALGORITHM_VENDOR &&
                      (total <= m->arena.bytes || (!c->capturing && total <= memory_room(m)));
    return p->side_by_side ? memory_reserve(m, total, c->capturing) : GPULU_OK;
}

static gpulu_status run_side_by_side(call *c, const parts *p, bool *failed)
{
    executor *gpu = &c->context->gpu;
    const queue main = main_queue(&gpu->engine);
    const int64_t used = min64(p->count, QUEUE_COUNT);
    int64_t offsets[QUEUE_COUNT + 1] = {0};
    task t;
    gpu->engine.events_taken = 0;
    for (int turn = 0; turn < used; turn++) {
        const queue q = sibling(&main, queues[turn]);
        order_after(&q, &main);
        offsets[turn + 1] = offsets[turn] + p->bytes[turn];
    }
    for (int64_t position = 0, index = 0; position < p->end && !stopped(&main);) {
        request *r = p->next(p->source, &position);
        const int64_t turn = turn_of(index);
        if (!r)
            continue;
        index++;
        if (place_plan(c, r, &t, queues[turn], offsets[turn], p->bytes[turn]) != GPULU_OK)
            gpu->engine.status = GPULU_DEVICE_ERROR;
        else
            start_plan(&t);
    }
    for (int turn = 0; turn < used; turn++) {
        const queue q = sibling(&main, queues[turn]);
        order_after(&main, &q);
    }
    if (call_finish(c, gpu) != GPULU_OK)
        return GPULU_DEVICE_ERROR;
    *failed |= !c->async && main.runtime->take_flag(main.engine, FLAG_FAILED_MEMBER);
    return GPULU_OK;
}

gpulu_status run_parts(call *c, const parts *p, bool *failed)
{
    if (p->side_by_side)
        return run_side_by_side(c, p, failed);
    whole_progress progress = {.options = &c->context->settings, .total = p->flops, .reported = -1};
    task t;
    for (int64_t position = 0, index = 0; index < p->count;) {
        request *r = p->next(p->source, &position);
        if (!r)
            continue;
        /* Every part has been planned, so this fails only if someone else has taken device memory
         * since. Earlier parts are written by now, so the status cannot be GPULU_OUT_OF_MEMORY. */
        if (make_plan(c, r, &t) != GPULU_OK)
            return GPULU_DEVICE_ERROR;
        progress.done += progress.part;
        progress.part = flops_of(r);
        progress.is_last = ++index == p->count;
        TRY(run_plan(&t, progress.options->progress ? report_part : NULL, &progress));
        *failed |= !c->async && may_have_failed(&t);
    }
    return GPULU_OK;
}
