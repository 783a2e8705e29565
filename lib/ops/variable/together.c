/* The members of an unequal batch that share launches: one for each step and size class, largest
 * first. Members that kernels cannot use in place are packed on the host, and cross in one copy for
 * as many as the workspace holds. */
#include "ops/common.h"
#include "ops/variable/variable.h"
#include "runtime/progress.h"
#include "support/host.h"

enum { SMALLEST_CLASS = 32 }; /* a warp's rows; each next class has twice as many */

static const struct method {
    const operation *operation;
    int steps;
    variable_step step[2];
} methods[] = {
    {&getrf_operation, 1, {VARIABLE_GETRF}},
    {&getrs_operation, 1, {VARIABLE_GETRS}},
    {&getri_operation, 1, {VARIABLE_GETRI}},
    {&gesv_operation, 2, {VARIABLE_GETRF, VARIABLE_GETRS}},
    {&inverse_operation, 2, {VARIABLE_GETRF, VARIABLE_GETRI}},
    {&check_factors_operation, 1, {VARIABLE_CHECK_FACTORS}},
    {&det_operation, 1, {VARIABLE_DET}},
    {&lange_operation, 1, {VARIABLE_LANGE}},
    {&gecon_operation, 1, {VARIABLE_GECON}},
    {&scale_operation, 1, {VARIABLE_SCALE}},
};

static const joint_request *joint_of(const request *r)
{
    return (const joint_request *)r;
}

static const struct method *method_of(const joint_request *j)
{
    const struct method *m = methods;
    while (m->operation != j->whole->operation)
        m++;
    return m;
}

static int64_t count_of(const joint_request *j)
{
    return j->batches[OPERAND_A]->a.v.count;
}

static int64_t size_at(const joint_request *j, int64_t rank)
{
    const batch *a = j->batches[OPERAND_A];
    return entry_size(batch_entry(a, member_at_rank(a, rank)));
}

/* ---- What is staged ---- */

static bool is_staged(const joint_request *j, operand which)
{
    const array a = j->whole->operands[which];
    return j->whole->operation->operands[which] && !is_empty(a.v) && !suits_kernels(a);
}

static bool stages_members(const joint_request *j)
{
    return is_staged(j, OPERAND_A) || is_staged(j, OPERAND_B);
}

/* The most elements of the workspace that the members of one rank can take. */
static int64_t staged_elements(const joint_request *j, int64_t rank)
{
    const int64_t k = member_at_rank(j->batches[OPERAND_A], rank);
    int64_t elements = 0;
    for (operand i = OPERAND_A; i <= OPERAND_B; i++) {
        const member_entry e = is_staged(j, i) ? batch_entry(j->batches[i], k) : (member_entry){0};
        elements += (int64_t)e.rows * e.cols;
    }
    return elements;
}

/* Room beside the staged members. Only what is staged has any. */
typedef struct buffers {
    member_entry *tables[2]; /* of A and B, by rank */
    view order;
    view arrays[OPERAND_COUNT]; /* from the pivots on */
} buffers;

static int64_t lay_out(const joint_request *j, buffers *b, char *base)
{
    bump_allocator memory = {base, 0};
    const int64_t count = count_of(j);
    const bool stages_order = is_staged(j, OPERAND_A) && j->batches[OPERAND_A]->table;
    for (operand i = OPERAND_A; i <= OPERAND_B; i++)
        b->tables[i] =
            bump_allocate(&memory, is_staged(j, i) ? count * (int64_t)sizeof(member_entry) : 0);
    b->order = allocate_vectors(&memory, TYPE_INT32, stages_order ? count : 0, 1);
    for (operand i = OPERAND_PIVOTS; i < OPERAND_COUNT; i++) {
        const view v = j->whole->operands[i].v;
        b->arrays[i] = allocate_vectors(&memory, v.type, v.rows, is_staged(j, i) ? v.count : 0);
    }
    return memory.used;
}

/* The host has one table, and then its image of the staged members. */
static int64_t host_table_bytes(const joint_request *j)
{
    return round_up(count_of(j) * (int64_t)sizeof(member_entry), BUMP_ALIGNMENT);
}

static void joint_workspace(const task *t, workspace_needs *needs)
{
    const joint_request *j = joint_of(t->request);
    const int64_t size = element_size(t->a.type);
    buffers unused;
    needs->bytes = lay_out(j, &unused, NULL);
    needs->waits = needs->bytes > 0;
    needs->kernel_key = (uint64_t)((method_of(j) - methods) << 48 |
                                   size_at(j, j->first_rank) << 24 | size_at(j, count_of(j) - 1));
    if (!stages_members(j))
        return;
    int64_t total = 0;
    for (int64_t rank = j->first_rank; rank < count_of(j); rank++) {
        const int64_t elements = staged_elements(j, rank);
        total += elements;
        raise_to(&needs->least_columns, elements);
    }
    /* The task's A has one row, so its columns are elements. */
    needs->columns =
        max64(needs->least_columns, min64(total, tuned(&t->queue, t->a)->chunk_bytes / 4 / size));
    needs->backend.transfer_bytes = needs->columns * size;
    needs->host_bytes = host_table_bytes(j) + needs->columns * size;
}

/* ---- Running ---- */

/* One operand's members of some ranks, and the elements of the workspace that hold them. */
typedef struct piece {
    operand which;
    int64_t first_rank, end_rank;
    int64_t start, length;
} piece;

static view device_elements(const task *t, int64_t start, int64_t length)
{
    return packed(t->a.type, member(columns_from(t->work.columns, start), 0), length, 1, 1);
}

static view host_elements(const task *t, int64_t start, int64_t rows, int64_t cols)
{
    char *image = (char *)t->host_memory + host_table_bytes(joint_of(t->request));
    return packed(t->a.type, image + start * element_size(t->a.type), rows, cols, 1);
}

static void copy_member(const task *t, array target, array source)
{
    if (on_host(target.space) && on_host(source.space))
        host_copy(target, source);
    else
        task_copy(t, target, source);
}

/* Copies the members to the host's image, or back, and fills in the host's table. Sets p->length.
 */
static void pack_members(const task *t, piece *p, bool back)
{
    const joint_request *j = joint_of(t->request);
    member_entry *table = t->host_memory;
    p->length = 0;
    for (int64_t rank = p->first_rank; rank < p->end_rank && !stopped(&t->queue); rank++) {
        const int64_t k = member_at_rank(j->batches[OPERAND_A], rank);
        const array given = batch_member(j->batches[p->which], k);
        table[rank] = batch_entry(j->batches[p->which], k);
        if (is_empty(given.v) || suits_kernels(given))
            continue;
        const int64_t start = p->start + p->length;
        const array image =
            in_space(host_elements(t, start, given.v.rows, given.v.cols), SPACE_HOST);
        copy_member(t, back ? given : image, back ? image : given);
        table[rank].data = device_elements(t, start, 0).data;
        table[rank].ld = given.v.rows;
        p->length += given.v.rows * given.v.cols;
    }
}

static view entries_as_integers(const member_entry *table, const piece *p)
{
    const int64_t each = sizeof *table / sizeof(int32_t);
    return integers((const int32_t *)(table + p->first_rank), (p->end_rank - p->first_rank) * each,
                    1);
}

static void stage_in(const task *t, piece *p, member_entry *table)
{
    pack_members(t, p, false);
    upload(&t->queue, entries_as_integers(table, p), entries_as_integers(t->host_memory, p));
    if (p->length > 0)
        upload(&t->queue, device_elements(t, p->start, p->length),
               host_elements(t, p->start, p->length, 1));
}

static void stage_out(const task *t, piece *p)
{
    if (p->length == 0)
        return;
    download(&t->queue, host_elements(t, p->start, p->length, 1),
             device_elements(t, p->start, p->length));
    pack_members(t, p, true);
}

/* The first rank after the class that has this size. */
static int64_t end_of_class(const joint_request *j, int64_t size)
{
    int64_t top = SMALLEST_CLASS;
    while (top < size)
        top *= 2;
    return top == SMALLEST_CLASS ? count_of(j) : first_rank_within(j->batches[OPERAND_A], top / 2);
}

/* The largest class goes on the queue of high priority. Its members take longest and end far apart,
 * and the other classes fill the multiprocessors that they leave. */
static void launch_classes(const task *t, variable_job job, int64_t first, int64_t end)
{
    const joint_request *j = joint_of(t->request);
    const queue *q = &t->queue;
    queue leader = *q;
    const struct method *m = method_of(j);
    for (job.first = first; job.first < end; job.first += job.count) {
        job.largest = size_at(j, job.first);
        job.count = min64(end_of_class(j, job.largest), end) - job.first;
        if (job.first == first && job.count < end - first) {
            leader = sibling(q, QUEUE_PANEL);
            order_after(&leader, q);
        }
        for (int i = 0; i < m->steps; i++) {
            job.step = m->step[i];
            q->lu->variable(job.first == first ? &leader : q, &job);
        }
    }
    order_after(q, &leader);
}

/* Runs the ranks from `first` on that fit in the workspace together. Returns the next. */
static int64_t run_piece(const task *t, const variable_job *job, const buffers *b, int64_t first)
{
    const joint_request *j = joint_of(t->request);
    int64_t end = stages_members(j) ? first : count_of(j);
    for (int64_t room = t->work.columns.cols; end < count_of(j); end++) {
        room -= staged_elements(j, end);
        if (room < 0)
            break;
    }
    piece pieces[2] = {{OPERAND_A, first, end, 0, 0}, {OPERAND_B, first, end, 0, 0}};
    if (is_staged(j, OPERAND_A))
        stage_in(t, &pieces[OPERAND_A], b->tables[OPERAND_A]);
    pieces[OPERAND_B].start = pieces[OPERAND_A].length;
    if (is_staged(j, OPERAND_B))
        stage_in(t, &pieces[OPERAND_B], b->tables[OPERAND_B]);
    launch_classes(t, *job, first, end);
    for (operand i = OPERAND_A; i <= OPERAND_B; i++)
        if (j->whole->operation->operands[i] & WRITE)
            stage_out(t, &pieces[i]);
    return end;
}

static member_set members_of(const joint_request *j, const buffers *b, operand which)
{
    const batch *given = j->batches[which];
    if (!given)
        return (member_set){0};
    if (is_staged(j, which))
        return (member_set){given->a.v, b->tables[which], true};
    return (member_set){given->a.v, given->table ? given->table->device_entries : NULL, false};
}

/* Where kernels find an array. One that is only written is copied in too, since they write only
 * their own members' entries. */
static void *stage_array(const task *t, const buffers *b, operand which)
{
    const joint_request *j = joint_of(t->request);
    const array given = j->whole->operands[which];
    if (!is_staged(j, which))
        return is_empty(given.v) ? NULL : given.v.data;
    task_copy(t, resident(&t->queue, b->arrays[which]), given);
    return b->arrays[which].data;
}

static void joint_run(const task *t, const chunk *k)
{
    const queue *q = &t->queue;
    const joint_request *j = joint_of(t->request);
    const request *whole = j->whole;
    const member_table *table = j->batches[OPERAND_A]->table;
    buffers b;
    (void)k;
    lay_out(j, &b, t->memory);
    variable_job job = {.a = members_of(j, &b, OPERAND_A),
                        .b = members_of(j, &b, OPERAND_B),
                        .order = table ? table->device_order : NULL,
                        .trans = whole->trans,
                        .resets_inactive = whole->resets_inactive,
                        .active = stage_array(t, &b, OPERAND_ACTIVE),
                        .pivots = stage_array(t, &b, OPERAND_PIVOTS),
                        .info = stage_array(t, &b, OPERAND_INFO),
                        .values = {stage_array(t, &b, OPERAND_VALUE_0),
                                   stage_array(t, &b, OPERAND_VALUE_1),
                                   stage_array(t, &b, OPERAND_VALUE_2)}};
    if (table && !is_empty(b.order)) {
        upload(q, b.order, integers(table->order, count_of(j), 1));
        job.order = (const int32_t *)b.order.data;
    }
    for (int64_t rank = j->first_rank; rank < count_of(j) && !stopped(q);) {
        rank = run_piece(t, &job, &b, rank);
        progress_reach(q, (double)rank / (double)count_of(j));
    }
    for (operand i = OPERAND_PIVOTS; i < OPERAND_COUNT; i++)
        if (is_staged(j, i) && whole->operation->operands[i] & WRITE)
            task_copy(t, whole->operands[i], resident(q, b.arrays[i]));
}

/* Only for progress: as if all were as large as the middle one. */
static double joint_flops(const request *r)
{
    const joint_request *j = joint_of(r);
    const int64_t count = count_of(j) - j->first_rank;
    const int64_t size = max64(1, size_at(j, j->first_rank + count / 2));
    request equal = *j->whole;
    equal.operands[OPERAND_A].v = packed(r->operands[OPERAND_A].v.type, NULL, size, size, count);
    equal.operands[OPERAND_B].v = some_columns(equal.operands[OPERAND_A].v, 0, 1);
    return equal.operation->flops(&equal);
}

void make_joint_request(joint_request *j, const request *whole, const batch *a, const batch *b,
                        int64_t first_rank)
{
    static const variant variants[] = {{"unequal", always, joint_workspace, joint_run, NULL}, {0}};
    const array one = in_space(packed(a->a.v.type, NULL, 1, 1, 1), SPACE_DEVICE);
    *j = (joint_request){.request = {.operation = &j->operation,
                                     .operands = {[OPERAND_A] = one},
                                     .pivoting = whole->pivoting},
                         .operation = {.variants = variants,
                                       .flops = whole->operation->flops ? joint_flops : NULL,
                                       .sets_last_path = whole->operation->sets_last_path},
                         .whole = whole,
                         .batches = {a, b},
                         .first_rank = first_rank};
}
