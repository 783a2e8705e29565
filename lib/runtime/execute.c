/* Runs a planned request, a chunk of members at a time. With two slots, a chunk is staged in while
 * the one before it is worked on, and staged out while the one after it is. */
#include "runtime/plan.h"
#include "runtime/progress.h"

/* A copy on q. The CPU has to ask the GPU to reach a value that is on the device. */
static void copy_on(const task *t, const queue *q, array target, array source)
{
    if (stopped(q) || is_empty(target.v) || is_empty(source.v))
        return;
    if (q->runtime->space == SPACE_DEVICE || (on_host(target.space) && on_host(source.space))) {
        q->blas->copy(q, target, source);
        return;
    }
    q->runtime->synchronize(q);
    q->engine->status = call_copy(t->call, target, source);
}

void task_copy(const task *t, array target, array source)
{
    copy_on(t, &t->queue, target, source);
}

void for_each_piece(const task *t, const chunk *k,
                    void (*body)(const task *t, const chunk *k, view piece))
{
    const array b = caller_part(t, k, OPERAND_B);
    if (!t->staged[OPERAND_B]) {
        body(t, k, b.v);
        return;
    }
    for (int64_t first = 0; first < b.v.cols && !stopped(&t->queue); first += t->b_columns) {
        const int64_t cols = min64(t->b_columns, b.v.cols - first);
        const array piece = array_block(b, 0, first, b.v.rows, cols);
        const view staged = some_columns(k->b, 0, cols);
        task_copy(t, resident(&t->queue, staged), piece);
        body(t, k, staged);
        task_copy(t, piece, resident(&t->queue, staged));
    }
}

/* One operand of the chunk that starts at `first`, where the variants will find it. */
static view part_in_memory(const task *t, operand which, int64_t first, int64_t count)
{
    const unsigned use = t->request->operation->operands[which];
    const int64_t slot = has_one_buffer(t->request, which) ? 0 : first / t->chunk % t->slots;
    if (which == OPERAND_INFO && is_absent(t->request, which))
        return some_members(t->buffers[0][which], first, count);
    if (!t->staged[which] && (!use || is_empty(t->request->operands[which].v)))
        return packed(t->a.type, NULL, 0, 0, 0);
    const view given = some_members(t->request->operands[which].v, first, count);
    if (!t->staged[which])
        return given;
    view copy = some_members(t->buffers[slot][which], 0, count);
    if (which == OPERAND_A && given.selection.entries[HOST_SIDE]) {
        copy.selection = given.selection;
        copy.selection.is_copy = true;
    }
    return copy;
}

static void *start_of(view v)
{
    return v.data ? member(v, 0) : NULL;
}

void *chunk_values(const task *t, const chunk *k, operand which)
{
    return start_of(part_in_memory(t, which, k->first, k->count));
}

static chunk chunk_at(const task *t, int64_t index)
{
    const int64_t first = index * t->chunk;
    const int64_t count = min64(t->chunk, t->a.count - first);
    const view p = part_in_memory(t, OPERAND_PIVOTS, first, count);
    return (chunk){.first = first,
                   .count = count,
                   .a = part_in_memory(t, OPERAND_A, first, count),
                   .b = part_in_memory(t, OPERAND_B, first, count),
                   .p = {start_of(p), p.rows, p.rows, 0},
                   .info = start_of(part_in_memory(t, OPERAND_INFO, first, count))};
}

/* Whether the runtime itself copies the operand in (READ) or out (WRITE). */
static bool is_moved(const task *t, operand which, unsigned direction)
{
    unsigned use = t->request->operation->operands[which];
    if (use & WRITE && is_masked(t->request)) /* inactive members go back as they came */
        use |= READ;
    return t->staged[which] && !is_absent(t->request, which) && use & direction &&
           !(use & BY_COLUMNS) && !(which == OPERAND_A && (t->streamed || t->needs.moves_a));
}

static void stage_in(const task *t, const queue *mover, const chunk *k)
{
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++) {
        if (!is_moved(t, i, READ))
            continue;
        const array given = caller_part(t, k, i);
        if (i == OPERAND_PIVOTS && t->request->pivots_unchecked)
            mover->lu->clamp(mover, k->p.data, start_of(given.v), k->p.length * k->count, 1,
                             (int32_t)k->a.rows, true);
        else
            copy_on(t, mover, resident(mover, part_in_memory(t, i, k->first, k->count)), given);
    }
}

static void stage_out(const task *t, const queue *mover, const chunk *k)
{
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++)
        if (is_moved(t, i, WRITE))
            copy_on(t, mover, caller_part(t, k, i),
                    resident(mover, part_in_memory(t, i, k->first, k->count)));
}

static void apply_mask(const task *t, chunk *k)
{
    const queue *q = &t->queue;
    if (!is_masked(t->request) || stopped(q))
        return;
    const mask_rule rule = t->request->resets_inactive ? SKIP_AND_RESET_INACTIVE : SKIP_INACTIVE;
    const int32_t *active = chunk_values(t, k, OPERAND_ACTIVE);
    q->lu->apply_mask(q, (masking){rule, k->count, active, t->skip[0], k->info, k->p});
    k->active = active;
    k->a.skip = t->skip[0];
}

static void run_steps(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    for (int i = 0; i < t->steps && !stopped(q); i++) {
        q->runtime->phase(t->step[i]->name);
        t->step[i]->run(t, k);
        q->runtime->phase(NULL);
    }
}

static void run_chunks(const task *t)
{
    const queue *q = &t->queue;
    const queue mover = t->slots > 1 ? sibling(q, QUEUE_COPY) : *q;
    const int64_t chunks = ceil_div(t->a.count, t->chunk);
    const int64_t lag = t->slots - 1;
    event finished[2] = {NO_EVENT, NO_EVENT};
    chunk in_slot[2];
    order_after(&mover, q);
    for (int64_t index = 0; index < chunks + lag && !stopped(q); index++) {
        if (index < chunks) {
            chunk *k = &in_slot[index % 2];
            *k = chunk_at(t, index);
            stage_in(t, &mover, k);
            order_after(q, &mover);
            apply_mask(t, k);
            run_steps(t, k);
            finished[index % 2] = lag ? record_event(q) : NO_EVENT;
            progress_reach(q, (double)(k->first + k->count) / (double)t->a.count);
        }
        if (index >= lag) {
            wait_event(&mover, finished[(index - lag) % 2]);
            stage_out(t, &mover, &in_slot[(index - lag) % 2]);
        }
    }
    order_after(q, &mover);
}

static const char *path_of(const task *t)
{
    if (t->queue.runtime->space == SPACE_HOST)
        return t->streamed ? "cpu out-of-core" : "cpu";
    return t->streamed ? "native out-of-core" : t->needs.backend.vendor ? "vendor" : "native";
}

bool may_have_failed(const task *t)
{
    /* The flag is only a hint: an earlier asynchronous call may have raised it. */
    return t->queue.runtime->take_flag(t->queue.engine, FLAG_FAILED_MEMBER) || t->streamed;
}

static gpulu_status find_first_failure(const task *t)
{
    request *r = t->request;
    const array info = r->operands[OPERAND_INFO];
    r->failure.known = !t->call->async;
    if (t->call->async || !may_have_failed(t))
        return GPULU_OK;
    return read_first_failure(t->call->context,
                              is_empty(info.v) ? resident(&t->queue, t->buffers[0][OPERAND_INFO])
                                               : info,
                              r->operands[OPERAND_ACTIVE], &r->failure);
}

void start_plan(const task *t)
{
    t->call->path = path_of(t);
    if (t->request->operation->sets_last_path)
        t->call->context->last_path = t->call->path;
    /* Free the pool of events: a call that stopped early may not have given all of them back. */
    t->queue.engine->events_taken = 0;
    run_chunks(t);
}

gpulu_status run_plan(const task *t, gpulu_progress callback, void *user)
{
    call *c = t->call;
    const operation *op = t->request->operation;
    engine *e = t->queue.engine;
    t->queue.runtime->phase(error_function());
    progress_start(e, op->flops && !c->async ? callback : NULL, user, &c->caller_fp,
                   op->flops ? op->flops(t->request) : 0);
    start_plan(t);
    const gpulu_status status = call_finish(c, t->executor);
    progress_finish(e);
    t->queue.runtime->phase(NULL);
    /* Someone else has taken the room for kernels in mid-call, and outputs may be half written. */
    return status == GPULU_OUT_OF_MEMORY ? GPULU_DEVICE_ERROR : status;
}

gpulu_status execute(call *c, request *r)
{
    const settings *options = &c->context->settings;
    task t;
    TRY(make_plan(c, r, &t));
    if (finds_failures(r))
        r->failure = (first_failure){false, 0, 0};
    const gpulu_status status = run_plan(&t, options->progress, options->progress_user);
    if (t.loan.data)
        t.queue.runtime->give_back(t.queue.engine, &t.loan);
    TRY(status);
    return finds_failures(r) ? find_first_failure(&t) : GPULU_OK;
}
