/* Divides a batch of unequal members into ordinary requests. On the GPU each class is one, on a
 * selection of the operands. Few or large members, and all on the CPU, are one each. */
#include "ops/unequal.h"

#include "backends/determinant.h"
#include "backends/probe.h"
#include "ops/ops.h"
#include "runtime/parts.h"

enum { SPARE_BYTES = 32 }; /* at the start of a table on the device */
/* Above this order, factoring single matrices on queues of their own beats a batch of as many. */
enum { FEW_ABOVE = 256 };

array batch_member(const batch *b, int64_t k)
{
    const view v =
        b->table ? entry_view(b->a.v.type, b->table->entries[k]) : single_member(b->addresses, k);
    const bool mixed = b->a.space == SPACE_MIXED;
    return in_space(v, !mixed ? b->a.space : is_empty(v) ? SPACE_HOST : probe_space(v.data));
}

/* The entries and the order are adjacent on the host and on the device, so one copy moves both. */
gpulu_status upload_table(call *c, member_table *table, int64_t count)
{
    const int64_t length = count * (int64_t)(sizeof(member_entry) / sizeof(int32_t) + 1);
    const view host = integers((const int32_t *)table->entries, length, 1);
    if (table->device.data)
        return GPULU_OK;
    TRY(call_take_memory(c, &c->context->gpu, FOR_NOTES, SPARE_BYTES + view_bytes(host),
                         &table->device));
    const view copy = integers((const int32_t *)(table->device.data + SPARE_BYTES), length, 1);
    const gpulu_status status =
        call_copy(c, in_space(copy, SPACE_DEVICE), in_space(host, SPACE_HOST));
    if (status != GPULU_OK)
        memory_give_back(&c->context->gpu.memory, &table->device);
    return status;
}

typedef struct division {
    const request *whole;
    const batch *a, *b;
    const member_table *table; /* whose classes are used: B's if it has one */
    const size_class *current;
    bool on_gpu;
    int64_t alone_above;
    request part;
} division;

static const member_entry *device_entries(const member_table *table)
{
    return table && table->device.data ? (const member_entry *)(table->device.data + SPARE_BYTES)
                                       : NULL;
}

/* Makes the part a request on these members, which have at most this shape. */
static void select_members(division *d, size_class c)
{
    const int64_t all = d->a->a.v.count;
    const int32_t *device_order =
        d->on_gpu ? (const int32_t *)(device_entries(d->table) + all) + c.first : NULL;
    const bool of_b = d->table != d->a->table;
    const bool empty = c.rows == 0 || (c.cols == 0 && !of_b);
    const int64_t rows = empty ? 1 : c.rows;
    const int64_t cols = empty || of_b ? rows : c.cols;
    d->part = *d->whole;
    d->part.failure.known &= d->whole->failure.info == 0;
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++) {
        const unsigned use = d->whole->operation->operands[i];
        const member_table *own = i == OPERAND_A || i == OPERAND_PIVOTS ? d->a->table
                                  : i == OPERAND_B && d->b              ? d->b->table
                                                                        : NULL;
        view *v = &d->part.operands[i].v;
        if (!use || use & ONE_FOR_ALL || is_empty(*v) || (!own && c.count == all))
            continue;
        if (own && i == OPERAND_PIVOTS)
            *v = integers((int32_t *)v->data, min64(rows, cols), 0);
        else if (own)
            *v = packed(v->type, NULL, rows, i == OPERAND_A ? cols : c.cols, 0);
        v->count = c.count;
        v->selection = (selection){.numbers = {d->table->order + c.first, device_order},
                                   .entries = {own ? own->entries : NULL, device_entries(own)}};
    }
}

static request *next_part(void *source, int64_t *position)
{
    division *d = source;
    request *r = &d->part;
    if (*position == 0)
        d->current = d->table->classes;
    if (*position == d->current->first + d->current->count)
        d->current++;
    size_class c = *d->current;
    const int64_t size = d->table == d->a->table ? max64(c.rows, c.cols) : c.rows;
    const int64_t k = d->table->order[*position];
    const bool factors = d->whole->operation->operands[OPERAND_PIVOTS] & WRITE;
    const bool alone = c.count == 1 || size > d->alone_above ||
                       (factors && c.count <= QUEUE_COUNT && size > FEW_ABOVE);
    if (alone)
        c = (size_class){*position, 1, d->table->entries[k].rows, d->table->entries[k].cols};
    *position += c.count;
    select_members(d, c);
    const array a = alone ? batch_member(d->a, k) : r->operands[OPERAND_A];
    if (alone && !is_empty(a.v)) {
        for (operand i = OPERAND_PIVOTS; i < OPERAND_COUNT; i++)
            if (is_selected(&r->operands[i].v))
                r->operands[i].v = single_member(r->operands[i].v, 0);
        r->operands[OPERAND_A] = a;
        if (d->b)
            r->operands[OPERAND_B] = batch_member(d->b, k);
    }
    if (d->b && (c.rows == 0 || is_empty(r->operands[OPERAND_B].v)))
        r->operation = r->operation == &gesv_operation ? &getrf_operation : NULL;
    return r->operation && (d->on_gpu || !is_empty(a.v)) ? r : NULL;
}

/* Whether every array that the call uses is in such a space. */
static bool all_are(const request *r, bool (*in)(memory_space))
{
    for (operand i = OPERAND_A; i < OPERAND_COUNT; i++)
        if (r->operation->operands[i] && !is_empty(r->operands[i].v) && !in(r->operands[i].space))
            return false;
    return true;
}

/* Asks about an equal batch of about as much work. */
static bool suits_cpu_as_whole(const call *c, const request *r, const batch *a, const batch *b)
{
    request equal = *r;
    view *v = &equal.operands[OPERAND_A].v;
    if (a->table)
        v->rows = v->cols = (int64_t)ceil(cbrt(a->table->mean_cube));
    if (b && b->table)
        equal.operands[OPERAND_B].v = block(b->a.v, 0, 0, v->rows, b->table->widest);
    return all_are(r, on_host) && stays_on_cpu(c->context, &equal);
}

static void *entry_of(const request *r, operand which, int64_t k)
{
    return is_empty(r->operands[which].v) ? NULL : member(r->operands[which].v, k);
}

/* No request can be made of an empty member. This is for the CPU, so the arrays are on the host. */
static void finish_empty_member(const request *r, int64_t k)
{
    const operation *op = r->operation;
    const int32_t *active = entry_of(r, OPERAND_ACTIVE, k);
    const bool skipped = active && *active == 0;
    int32_t *info = op->operands[OPERAND_INFO] ? entry_of(r, OPERAND_INFO, k) : NULL;
    if (info && op->operands[OPERAND_INFO] & WRITE && (!skipped || r->resets_inactive))
        *info = skipped ? GPULU_INFO_NOT_FACTORED : 0;
    const int32_t failure = info ? *info : 0;
    if (op == &det_operation)
        store_determinant((determinants){entry_of(r, DET_FIRST, k), entry_of(r, DET_SECOND, k),
                                         entry_of(r, DET_EXPONENT, k), entry_of(r, DET_VALUE, k),
                                         entry_of(r, DET_LOG_ABS, k), r->operands[OPERAND_A].v.type,
                                         r->pivoting == GPULU_PIVOTING_NONE},
                          0, make_scaled(1, 0, 0), failure);
    if (op == &lange_operation)
        *(double *)member(r->operands[LANGE_NORM].v, k) = 0;
    if (op == &gecon_operation)
        *(double *)member(r->operands[GECON_RCOND].v, k) = failure != 0 ? NAN : 1;
}

gpulu_status execute_unequal(call *c, request *r, const batch *a, const batch *b)
{
    const view all = a->a.v;
    const bool wants_gpu = !suits_cpu_as_whole(c, r, a, b);
    if (wants_gpu)
        TRY(call_start_gpu(c));
    division d = {.whole = r,
                  .a = a,
                  .b = b,
                  .table = b && b->table ? b->table : a->table,
                  .on_gpu = wants_gpu && c->context->has_gpu,
                  .alone_above = -1};
    parts p = {
        .next = next_part, .source = &d, .end = all.count, .on_device = all_are(r, on_device)};
    if (!p.on_device)
        TRY(call_wait(c));
    if (d.on_gpu) {
        TRY(a->table ? upload_table(c, a->table, all.count) : GPULU_OK);
        TRY(b && b->table ? upload_table(c, b->table, all.count) : GPULU_OK);
        d.alone_above = c->context->gpu.engine.tuning[all.type].alone_above;
    }
    if (finds_failures(r))
        r->failure = (first_failure){false, 0, 0};
    gpulu_status status = reserve_parts(c, &p);
    /* A single matrix needs no padded copy, and can be streamed. A capture must find the same
     * plan as the call before it, though it fails with another status. */
    if (d.on_gpu && (status == GPULU_OUT_OF_MEMORY ||
                     (status != GPULU_OK && c->capturing && c->context->gpu.memory.limit > 0))) {
        d.alone_above = -1;
        status = reserve_parts(c, &p);
    }
    TRY(status);

    /* Info on the host is as quick to read as a flag. */
    bool failed = on_host(r->operands[OPERAND_INFO].space);
    TRY(run_parts(c, &p, &failed));
    for (int64_t k = 0; k < all.count && !d.on_gpu; k++)
        if (is_empty(batch_member(a, k).v))
            finish_empty_member(r, k);
    if (!finds_failures(r))
        return GPULU_OK;
    r->failure = (first_failure){!c->async, 0, 0};
    if (c->async || !failed)
        return GPULU_OK;
    return read_first_failure(c->context, r->operands[OPERAND_INFO], r->operands[OPERAND_ACTIVE],
                              &r->failure);
}
