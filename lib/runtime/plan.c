/* Where a request runs, by which variants, and how it is cut up to fit. The plan depends on how
 * much memory is free only if the ideal one does not fit. */
#include "runtime/plan.h"

#include "runtime/defaults.h"
#include "runtime/locate.h"

enum {
    LARGEST_CHUNK = 1 << 22, /* members, so that a launch's blocks can be counted in 32 bits */
    NARROW_COLUMNS = 16      /* workspace gets narrower than this only as a last resort */
};
/* With less room than the first, streaming gives cuBLAS its least workspace. With no more than the
 * second, it does without fast math, whose workspace would take much of it. */
#define LOW_MEMORY_ROOM ((int64_t)256 << 20)
#define FAST_MATH_ROOM ((int64_t)4 << 30)

static const tuning *tuning_of(const task *t)
{
    return tuned(&t->queue, t->a);
}

static unsigned use_of(const request *r, operand which)
{
    return is_empty(r->operands[which].v) ? 0 : r->operation->operands[which];
}

static bool is_matrix(const request *r, operand which)
{
    return which <= OPERAND_B || r->operation->operands[which] & MATRIX;
}

/* ---- The CPU or the GPU ---- */

bool stays_on_cpu(const gpulu_context *context, const request *r)
{
    if (!may_use_gpu(context))
        return true;
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++)
        if ((is_matrix(r, i) || i == OPERAND_PIVOTS) &&
            (!on_host(r->operands[i].space) || is_selected(&r->operands[i].v)))
            return false;
    const tuning *gpu = &context->gpu.engine.tuning[r->operands[OPERAND_A].v.type];
    return !r->operation->cpu_is_faster ||
           (context->may_choose_cpu && context->settings.algorithm == GPULU_ALGORITHM_AUTO &&
            r->operation->cpu_is_faster(gpu, r));
}

bool runs_on_cpu_at_once(const call *c, const request *r)
{
    if (c->async || !r->operation->flops || !stays_on_cpu(c->context, r))
        return false;
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++)
        if (!needs_no_wait(c, r->operands[i]))
            return false;
    return true;
}

/* Whether the host will touch the caller's arrays, or needs results before it can go on. */
static bool needs_host(const task *t)
{
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++)
        if (use_of(t->request, i) && !on_device(t->request->operands[i].space))
            return true;
    return t->needs.waits;
}

/* ---- Variants ---- */

/* Appends the variants that do the operation to the task's steps. False if none applies. */
static bool append_steps(task *t, const operation *op)
{
    const int before = t->steps;
    for (const variant *v = op->variants; v->name; v++) {
        bool applies = v->applies(t);
        if (applies && v->run)
            t->step[t->steps++] = v;
        for (int i = 0; v->steps && v->steps[i] && applies; i++)
            applies = append_steps(t, v->steps[i]);
        if (applies)
            return true;
        t->steps = before;
    }
    return false;
}

/* Chooses for the plan as it now stands, and asks what that needs. */
static bool ask_variants(task *t)
{
    t->steps = 0;
    if (!append_steps(t, t->request->operation))
        return false;
    const bool lists = t->a.list || t->request->operands[OPERAND_B].v.list;
    t->needs = (workspace_needs){.backend = {.a = some_members(t->a, 0, t->chunk),
                                             .lists = lists,
                                             .splits = t->fast_math && !is_double(t->a.type),
                                             .emulates = t->fast_math && is_double(t->a.type),
                                             .low_memory = t->low_memory,
                                             .queue = t->queue.name},
                                 .rows = t->a.rows};
    unsigned all_find = ~0U;
    for (int i = 0; i < t->steps; i++) {
        t->needs.finds = 0;
        if (t->step[i]->workspace)
            t->step[i]->workspace(t, &t->needs);
        all_find &= t->needs.finds;
    }
    t->needs.finds = all_find;
    t->work_columns = t->needs.columns;
    t->staged[OPERAND_A] |= t->needs.no_list && t->a.list;
    /* Our kernels clamp pivots as they read them. The vendor's get a clamped copy. */
    t->staged[OPERAND_PIVOTS] |= t->request->pivots_unchecked && t->needs.backend.vendor;
    const view b = t->request->operands[OPERAND_B].v;
    raise_to(&t->needs.backend.transfer_bytes,
             max64(t->staged[OPERAND_A] ? view_bytes(t->needs.backend.a) : 0,
                   t->staged[OPERAND_B] ? view_bytes(b) : 0));
    return true;
}

/* The same, leaving A and B where they lie on the device if the variants can find them there. */
static bool choose_variants(task *t)
{
    unsigned in_place = 0;
    for (operand i = OPERAND_A; i <= OPERAND_B; i++) {
        const array a = t->request->operands[i];
        if (use_of(t->request, i) && is_aligned_on_device(a) && !usable_in_place(t, a)) {
            in_place |= 1U << i;
            t->staged[i] = false;
        }
    }
    while (ask_variants(t)) {
        const unsigned missed = in_place & ~t->needs.finds;
        if (missed == 0)
            return true;
        in_place &= ~missed;
        for (operand i = OPERAND_A; i <= OPERAND_B; i++)
            t->staged[i] |= missed >> i & 1;
    }
    return false;
}

/* ---- Workspace ---- */

static view allocate_buffer(const task *t, bump_allocator *memory, operand which)
{
    const request *r = t->request;
    const bool absent = is_absent(r, which);
    /* Without the caller's info, the status is read from ours, after the last chunk. */
    if (which == OPERAND_INFO)
        return allocate_vectors(memory, TYPE_INT32, 1, absent ? t->a.count : t->chunk);
    const view v = absent ? r->operation->shapes[which](r) : r->operands[which].v;
    if (!is_matrix(r, which))
        return allocate_vectors(memory, v.type, v.rows, t->chunk);
    const int64_t cols = which == OPERAND_B                  ? t->b_columns
                         : which == OPERAND_A && t->streamed ? t->slab_columns
                                                             : v.cols;
    return allocate_matrices(memory, v.type, v.rows, cols, t->chunk);
}

/* Returns the bytes that the plan needs. Unless `base` is NULL, points the task at them. */
static int64_t lay_out(task *t, char *base)
{
    const view a = t->a;
    bump_allocator memory = {base, 0};
    bump_allocate(&memory, t->queue.runtime->scratch(t->queue.engine, &t->needs.backend, base));
    for (int slot = 0; slot < t->slots; slot++)
        for (operand i = OPERAND_A; i < OPERAND_COUNT; i++)
            if (t->staged[i] && (slot == 0 || !has_one_buffer(t->request, i)))
                t->buffers[slot][i] = allocate_buffer(t, &memory, i);
    for (int i = 0; i < 2 && t->streamed; i++)
        t->strips[i] = allocate_matrices(&memory, a.type, a.rows, t->strip_columns, 1);
    for (int i = 0; i < 2 && is_masked(t->request); i++)
        t->skip[i] = bump_allocate(&memory, view_bytes(integers(NULL, 1, t->chunk)));
    t->work.columns = allocate_matrices(&memory, a.type, t->needs.rows, t->work_columns, t->chunk);
    t->work.map = bump_allocate(
        &memory, t->work_columns > 0 ? t->needs.rows * t->chunk * (int64_t)sizeof(int32_t) : 0);
    t->memory = bump_allocate(&memory, t->needs.bytes);
    return memory.used;
}

/* ---- The ideal plan ---- */

bool usable_in_place(const task *t, array a)
{
    if (t->queue.runtime->space == SPACE_HOST) /* BLAS takes a 32-bit ld */
        return on_host(a.space) && is_column_major(a) &&
               (a.v.ld <= INT32_MAX || !t->request->operation->flops);
    return is_aligned_on_device(a) && is_column_major(a) && !is_selected(&a.v) &&
           a.v.ld <= INT32_MAX;
}

static void choose_staging(task *t)
{
    const request *r = t->request;
    const int64_t limit = t->executor->memory.limit;
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++)
        t->staged[i] = is_absent(r, i) ? i == OPERAND_INFO || r->operation->shapes[i]
                                       : use_of(r, i) && !(use_of(r, i) & UNSTAGED) &&
                                             !usable_in_place(t, r->operands[i]);
    /* The CPU takes its limit as a GPU would: what is larger has to stream through. */
    t->staged[OPERAND_A] |= r->operation->flops && limit > 0 && !r->a_is_counted &&
                            on_host(r->operands[OPERAND_A].space) &&
                            view_bytes(some_members(t->a, 0, 1)) > limit;
}

/* Whether A goes in small chunks, so that one is staged while another is worked on. Copies within
 * the device are too quick for that to pay. */
static bool overlaps_staging(const task *t)
{
    return t->staged[OPERAND_A] && !on_device(t->request->operands[OPERAND_A].space);
}

static int64_t ideal_chunk(const task *t)
{
    const view a = t->a;
    const bool overlaps = overlaps_staging(t);
    /* On the CPU a chunk stays in the cache from step to step, and can be cancelled soon. */
    const int64_t copies =
        overlaps || t->queue.runtime->space == SPACE_HOST ? 2 : t->staged[OPERAND_A];
    int64_t elements = copies * a.rows * a.cols + t->needs.rows * t->work_columns;
    for (operand i = OPERAND_B; i < OPERAND_COUNT; i++)
        if (t->staged[i] && is_matrix(t->request, i))
            elements += t->request->operands[i].v.rows * t->request->operands[i].v.cols;
    const int64_t bytes = elements * element_size(a.type) + t->needs.member_bytes;
    const int64_t fit = tuning_of(t)->chunk_bytes / (overlaps ? 4 : 1) / (bytes + 1);
    const int64_t most = t->needs.one_by_one ? 1 : max64(1, min64(fit, LARGEST_CHUNK));
    return ceil_div(a.count, ceil_div(a.count, most));
}

static void plan_ideally(task *t)
{
    const settings *options = &t->call->context->settings;
    t->wants_vendor = options->algorithm == GPULU_ALGORITHM_VENDOR && swaps_rows(&t->queue) &&
                      !t->request->band.exists && !is_selected(&t->a) &&
                      !is_selected(&t->request->operands[OPERAND_B].v);
    t->fast_math = options->fast_math && t->a.count == 1;
    t->streamed = t->low_memory = false;
    t->b_columns = t->request->operands[OPERAND_B].v.cols;
    t->slab_columns = t->strip_columns = 0;
    t->chunk = t->a.count;
    choose_staging(t);
    choose_variants(t);
    if (t->fast_math && (t->needs.backend.vendor || !t->needs.backend.gemm)) {
        t->fast_math = false;
        choose_variants(t);
    }
    /* A smaller chunk may take another variant, which may in turn want a smaller chunk. */
    while (t->chunk > 1 && ideal_chunk(t) < t->chunk) {
        t->chunk = ideal_chunk(t);
        choose_variants(t);
    }
    t->slots = overlaps_staging(t) && t->chunk < t->a.count && !t->needs.one_by_one ? 2 : 1;
}

/* ---- Making it fit ---- */

static bool halve(int64_t *value, int64_t least)
{
    if (*value <= least)
        return false;
    *value = max64(least, ceil_div(*value, 2));
    return true;
}

/* Gives up one thing, the least missed first. False if nothing is left. */
static bool economize(task *t)
{
    if (halve(&t->chunk, 1))
        return choose_variants(t);
    if (!t->low_memory) {
        if (t->slots > 1)
            t->slots = 1;
        else if (t->fast_math)
            t->fast_math = false;
        else
            t->low_memory = true;
        return choose_variants(t);
    }
    const int64_t least = max64(1, t->needs.least_columns);
    const bool b_narrows = t->staged[OPERAND_B] && use_of(t->request, OPERAND_B) & BY_COLUMNS;
    return (b_narrows && t->b_columns >= t->work_columns && halve(&t->b_columns, NARROW_COLUMNS)) ||
           halve(&t->work_columns, max64(NARROW_COLUMNS, least)) ||
           (b_narrows && halve(&t->b_columns, 1)) || halve(&t->work_columns, least);
}

/* The strips get a quarter of the room. If A is written, B gets up to a quarter and A's slab the
 * rest. If not, half goes to B, or without a B to the workspace. False if no variant can stream. */
static bool plan_streaming(task *t, int64_t room)
{
    const view a = t->a;
    const tuning *tune = tuning_of(t);
    const bool has_slab = use_of(t->request, OPERAND_A) & WRITE;
    const int64_t column_bytes = round_up(a.rows, 4) * element_size(a.type);
    const int64_t quarter = max64(1, room / 4 / column_bytes);
    plan_ideally(t);
    t->streamed = true;
    /* Reserve room for the pivots and info even if they are on the device already. The slabs'
     * width, which decides the result's last bits, then does not depend on where they lie. */
    t->staged[OPERAND_PIVOTS] = t->staged[OPERAND_INFO] = true;
    t->chunk = t->slots = 1;
    t->low_memory = room < LOW_MEMORY_ROOM;
    t->fast_math &= room > FAST_MATH_ROOM;
    if (!choose_variants(t))
        return false;
    const int64_t work_share = has_slab || t->b_columns > 0 ? quarter / 8 : 2 * quarter;
    t->work_columns = min64(t->work_columns, max64(max64(1, t->needs.least_columns), work_share));
    t->b_columns = min64(t->b_columns, has_slab ? quarter : 2 * quarter);
    t->strip_columns = min64(min64(tune->strip, a.cols), max64(NARROW_COLUMNS, quarter) / 2);
    if (!has_slab)
        return true;
    const int64_t least = min64(NARROW_COLUMNS, a.cols);
    const int64_t most = (room - lay_out(t, NULL) - BUMP_ALIGNMENT) / column_bytes;
    const int64_t unit = most >= 8 * (int64_t)GEMM_TILE ? GEMM_TILE : 1;
    const int64_t slabs = ceil_div(a.cols, max64(least, most / unit * unit));
    t->slab_columns = max64(least, round_up(ceil_div(a.cols, slabs), unit));
    return true;
}

/* Returns the bytes of the plan that fits `room`, or else of the smallest. */
static int64_t fit_into(task *t, int64_t room)
{
    int64_t in_core = lay_out(t, NULL);
    while (in_core > room && economize(t))
        in_core = lay_out(t, NULL);
    if (in_core <= room || !t->staged[OPERAND_A] || is_selected(&t->a) || t->request->band.exists ||
        !on_host(t->request->operands[OPERAND_A].space) || !plan_streaming(t, room))
        return in_core;
    if (lay_out(t, NULL) > room)
        plan_streaming(t, 0);
    return min64(lay_out(t, NULL), in_core);
}

/* ---- Reserving ---- */

/* Kernels are loaded at their first launch, which takes device memory in mid-call. Calls with the
 * same hash launch the same ones. */
static uint64_t hash_of(const task *t)
{
    uint64_t hash = (uint64_t)t->request->trans << 8 | (uint64_t)t->a.type << 4 |
                    (uint64_t)t->queue.pivoting << 2 | (uint64_t)t->fast_math << 1 |
                    (uint64_t)t->queue.shares_device;
    const uint64_t odd = 0x9e3779b97f4a7c15;
    hash = hash * odd + t->needs.kernel_key;
    for (int i = 0; i < t->steps; i++)
        hash = hash * odd + (uintptr_t)t->step[i];
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++) {
        const array a = t->request->operands[i];
        const int64_t facts[] = {a.v.rows,
                                 a.v.cols,
                                 a.v.count,
                                 a.v.ld,
                                 a.v.step,
                                 a.space,
                                 !a.v.list + 2 * is_selected(&a.v),
                                 ((intptr_t)a.v.data + a.v.offset) % 16};
        for (size_t f = 0; f < sizeof facts / sizeof facts[0] && use_of(t->request, i); f++)
            hash = hash * odd + (uint64_t)facts[f];
    }
    return hash * odd | 1;
}

static gpulu_status prepare(task *t)
{
    /* Making staged operands fit can lead from one kernel to a variant with products. */
    workspace_query query = t->needs.backend;
    query.capturing = t->call->capturing;
    query.gemm |= t->request->operation->flops && (t->staged[OPERAND_A] || t->staged[OPERAND_B]);
    const gpulu_status status = t->queue.runtime->prepare(t->queue.engine, &query);
    if (status != GPULU_OUT_OF_MEMORY)
        return status;
    defaults_shed();
    memory_release_idle(&t->executor->memory);
    return t->queue.runtime->prepare(t->queue.engine, &query);
}

/* With `starved`, the arena may have to shrink to leave room for kernels. */
static gpulu_status fit_and_reserve(task *t, bool starved)
{
    memory *m = &t->executor->memory;
    int64_t bytes = lay_out(t, NULL);
    if (t->call->capturing) {
        /* A capture allows no allocation or query. The call made before the capture has already
         * reserved the workspace. */
        if (bytes > m->arena.bytes && m->limit > 0)
            bytes = fit_into(t, m->arena.bytes);
    } else if (bytes > m->arena.bytes || starved) {
        if (bytes > memory_room(m) && t->executor == &t->call->context->gpu)
            defaults_shed();
        const int64_t room = starved ? memory_room(m) : max64(m->arena.bytes, memory_room(m));
        bytes = fit_into(t, room);
        if (bytes > room) {
            memory_shortage(m, bytes);
            return GPULU_OUT_OF_MEMORY;
        }
        if (starved)
            memory_release_idle(m);
    }
    return memory_reserve(m, bytes, t->call->capturing);
}

/* Takes the ideal plan's workspace, or fails. With `loads`, it must leave room for kernels. */
static gpulu_status borrow_workspace(task *t, bool loads)
{
    const runtime_table *runtime = t->queue.runtime;
    const int64_t bytes = lay_out(t, NULL);
    const int64_t limit = t->executor->memory.limit;
    if (limit == 0 || bytes <= limit) {
        if (bytes > 0)
            TRY(runtime->borrow(t->queue.engine, bytes, &t->loan));
        if (!loads || runtime->free_bytes(t->queue.engine) >= runtime->headroom)
            return GPULU_OK;
        runtime->give_back(t->queue.engine, &t->loan);
    }
    memory_shortage(&t->executor->memory, bytes);
    return GPULU_OUT_OF_MEMORY;
}

static gpulu_status reserve(task *t)
{
    executor *x = t->executor;
    gpulu_context *context = t->call->context;
    const int64_t headroom = t->queue.runtime->headroom;
    const uint64_t hash = headroom > 0 ? hash_of(t) : 0;
    uint64_t *known = &x->known_calls[(hash >> 32) % (sizeof x->known_calls / sizeof hash)];
    const bool loads = headroom > 0 && *known != hash && !t->call->capturing;
    if (!context->borrows_workspace)
        TRY(fit_and_reserve(t, loads && t->queue.runtime->free_bytes(&x->engine) < headroom));
    TRY(context_host_memory(context, FOR_WORK, t->needs.host_bytes, &t->host_memory));
    /* This comes last, so that no failure leaves a loan behind. */
    if (context->borrows_workspace)
        TRY(borrow_workspace(t, loads));
    *known = hash;
    t->bytes = lay_out(t, context->borrows_workspace ? t->loan.data : x->memory.arena.data);
    return GPULU_OK;
}

static gpulu_status begin_plan(call *c, request *r, task *t, queue_name name)
{
    gpulu_context *context = c->context;
    const bool wants_gpu = !stays_on_cpu(context, r);
    if (wants_gpu)
        TRY(call_start_gpu(c));
    t->call = c;
    t->request = r;
    t->a = r->operands[OPERAND_A].v;
    t->executor = wants_gpu ? main_executor(context) : &context->cpu;
    t->queue = main_queue(&t->executor->engine);
    t->queue.name = name;
    t->queue.pivoting = r->pivoting;
    t->queue.shares_device = context->settings.shared_device;
    t->async = c->async;
    t->loan = (loan){0};
    plan_ideally(t);
    if (needs_host(t) && !runs_on_cpu_at_once(c, r))
        TRY(call_wait(c));
    return prepare(t);
}

gpulu_status make_plan(call *c, request *r, task *t)
{
    TRY(begin_plan(c, r, t, QUEUE_MAIN));
    TRY(reserve(t));
    t->queue.precision = t->fast_math ? PRECISION_FAST : PRECISION_FULL;
    return GPULU_OK;
}

gpulu_status place_plan(call *c, request *r, task *t, queue_name name, int64_t offset,
                        int64_t bytes)
{
    TRY(begin_plan(c, r, t, name));
    fit_into(t, bytes);
    TRY(context_host_memory(c->context, FOR_WORK, t->needs.host_bytes, &t->host_memory));
    t->bytes = lay_out(t, bytes > 0 ? t->executor->memory.arena.data + offset : NULL);
    t->queue.precision = t->fast_math ? PRECISION_FAST : PRECISION_FULL;
    return GPULU_OK;
}

gpulu_status refuse_with_whole_need(call *c, request *r, executor *short_of, int64_t bytes)
{
    task t;
    TRY(begin_plan(c, r, &t, QUEUE_MAIN));
    memory_shortage(&short_of->memory, bytes + (t.executor == short_of ? fit_into(&t, 0) : 0));
    return GPULU_OUT_OF_MEMORY;
}
