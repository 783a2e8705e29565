#include "api/unequal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "runtime/locate.h"

enum { MOST_KEYS = 128 * 128 }; /* rounded_size has fewer than 128 values */

typedef struct keyed_member {
    uint64_t key;
    int64_t index;
} keyed_member;

static int by_key(const void *a, const void *b)
{
    const keyed_member *left = a;
    const keyed_member *right = b;
    if (left->key != right->key)
        return left->key > right->key ? 1 : -1;
    return (left->index > right->index) - (left->index < right->index);
}

/* `buffer` has room for the four lists. */
static gpulu_status copy_lists(call *c, const member_lists *given, int64_t count, int64_t *buffer,
                               member_lists *copy)
{
    const char *const names[] = {"rows", "cols", "ld", "data"};
    const void *const lists[] = {given->rows, given->cols, given->ld, (const void *)given->data};
    for (int i = 0; i < 4; i++) {
        const datatype type = i < 3 ? TYPE_INT64 : TYPE_POINTER;
        array found;
        TRY(require_array(c, names[i], packed(type, (void *)lists[i], 1, 1, count), &found));
        TRY(call_copy(c, in_space(packed(type, buffer + i * count, 1, 1, count), SPACE_HOST),
                      found));
    }
    *copy = (member_lists){buffer, buffer + count, buffer + 2 * count,
                           (void *const *)(buffer + 3 * count)};
    return GPULU_OK;
}

static gpulu_status check_member(call *c, view v, memory_space *where)
{
    TRY(require_size(v.rows, "rows"));
    TRY(require_size(v.cols, "cols"));
    TRY(require_ld(v.ld, "ld", v.rows, "rows"));
    if (is_empty(v))
        return GPULU_OK;
    TRY(require(v.data, "data"));
    TRY(require_span(v, "data"));
    if ((uintptr_t)v.data % (uintptr_t)element_alignment(v.type) != 0)
        return FAIL(GPULU_INVALID_ARGUMENT, "data = %p is not aligned for its type",
                    (void *)v.data);
    return locate(c, v.data, "data", where);
}

/* The batch counts as on the device only if kernels can use every member where it is. */
static gpulu_status enter_members(call *c, gpulu_matrix *m, const member_lists *lists)
{
    unequal_shapes *s = m->shapes;
    const datatype type = m->a.v.type;
    bool all_host = true;
    bool all_device = true;
    for (int64_t k = 0; k < m->a.v.count; k++) {
        const view v =
            strided(type, lists->data[k], lists->rows[k], lists->cols[k], lists->ld[k], 0, 1);
        memory_space where = SPACE_HOST;
        const gpulu_status status = check_member(c, v, &where);
        if (status != GPULU_OK)
            return FAIL(status, "member %" PRId64 ": %s", k, error_cause());
        const member_entry e = {is_empty(v) ? NULL : v.data, v.ld, s->pivot_count, (int32_t)v.rows,
                                (int32_t)v.cols};
        const double size = is_empty(v) ? 0 : (double)max64(v.rows, v.cols);
        s->table.entries[k] = e;
        s->table.mean_cube += size * size * size / (double)m->a.v.count;
        s->table.widest = max64(s->table.widest, v.cols);
        if (v.rows * v.cols > (int64_t)s->table.entries[s->table.largest].rows *
                                  s->table.entries[s->table.largest].cols)
            s->table.largest = k;
        s->common_rows = k == 0 || s->common_rows == v.rows ? v.rows : -1;
        s->pivot_count += min64(v.rows, v.cols);
        if (v.rows != v.cols && s->first_rectangle < 0)
            s->first_rectangle = k;
        all_host &= on_host(where);
        all_device &= is_empty(v) ||
                      (on_device(where) && (uintptr_t)v.data % (uintptr_t)element_size(type) == 0);
    }
    m->a.space = all_host ? SPACE_HOST : all_device ? SPACE_DEVICE : SPACE_MIXED;
    return GPULU_OK;
}

static gpulu_status require_separate(const gpulu_matrix *m, keyed_member *sorted)
{
    const member_entry *entries = m->shapes->table.entries;
    int64_t count = 0;
    for (int64_t k = 0; k < m->a.v.count; k++)
        if (entries[k].data)
            sorted[count++] = (keyed_member){(uintptr_t)entries[k].data, k};
    qsort(sorted, (size_t)count, sizeof *sorted, by_key);
    for (int64_t i = 0; i < count; i++) {
        const view low = entry_view(m->a.v.type, entries[sorted[i].index]);
        const uint64_t end = sorted[i].key + (uint64_t)view_span(low);
        for (int64_t j = i + 1; j < count && sorted[j].key < end; j++)
            if (overlap(in_space(low, SPACE_HOST),
                        in_space(entry_view(low.type, entries[sorted[j].index]), SPACE_HOST)))
                return FAIL(GPULU_INVALID_ARGUMENT, "member %" PRId64 " overlaps member %" PRId64,
                            sorted[j].index, sorted[i].index);
    }
    return GPULU_OK;
}

/* Rounds a size up to one of four steps in each octave. */
static int64_t rounded_size(int64_t size)
{
    int64_t unit = 2;
    while (8 * unit < size)
        unit *= 2;
    return round_up(size, unit);
}

/* Members that are equal after rounding have equal keys, and larger ones have lower keys. */
static uint64_t key_of(member_entry e)
{
    const int64_t longer = max64(e.rows, e.cols);
    const bool small = longer <= 32; /* one kernel takes all such shapes */
    return ~((uint64_t)rounded_size(small ? longer : e.rows) << 32 |
             (uint64_t)rounded_size(small ? longer : e.cols));
}

/* Roughly the microseconds that an H200 takes for a class, without its launches. It serves for
 * right-hand sides too. */
static double time_of(size_class c)
{
    const double rows = (double)c.rows;
    return 5.5e-8 * (double)c.count * rows * (rows + (double)c.cols) * (rows + 45);
}

/* Each run of equal keys joins the class before it while all their padding takes less time than
 * another class's launches would. */
static void make_classes(member_table *table, int64_t count, keyed_member *sorted)
{
    size_class *last = NULL;
    double useful = 0; /* the time of the last class, if its runs were not padded */
    for (int64_t k = 0; k < count; k++)
        sorted[k] = (keyed_member){key_of(table->entries[k]), k};
    qsort(sorted, (size_t)count, sizeof *sorted, by_key);
    for (int64_t i = 0; i < count;) {
        size_class run = {i, 0, 0, 0};
        for (; i < count && sorted[i].key == sorted[run.first].key; i++, run.count++) {
            run.rows = max64(run.rows, table->entries[sorted[i].index].rows);
            run.cols = max64(run.cols, table->entries[sorted[i].index].cols);
        }
        const size_class joined =
            !last ? run
                  : (size_class){last->first, last->count + run.count, max64(last->rows, run.rows),
                                 max64(last->cols, run.cols)};
        /* Among small members, one more row costs less than parting neighbours in memory does. */
        const bool is_cheap =
            time_of(joined) - useful - time_of(run) < 0.2 * (double)(joined.rows + 45) ||
            (joined.rows <= 64 && joined.rows <= run.rows + 1 && joined.cols <= run.cols + 1);
        const bool joins = last && is_cheap && (joined.rows <= 64 || 2 * run.rows >= joined.rows) &&
                           joined.cols <= 2 * max64(64, min64(last->cols, run.cols));
        useful = time_of(run) + (joins ? useful : 0);
        last = joins ? last : last ? last + 1 : table->classes;
        *last = joins ? joined : run;
    }
    /* In rising order, the members of a class tend to be neighbours in memory. */
    for (const size_class *c = table->classes; c <= last; c++)
        for (int64_t i = c->first; i < c->first + c->count; i++)
            sorted[i].key = (uint64_t)c->first;
    qsort(sorted, (size_t)count, sizeof *sorted, by_key);
    for (int64_t i = 0; i < count; i++)
        table->order[i] = (int32_t)sorted[i].index;
}

/* `buffer` holds the lists, and then what is sorted. */
static gpulu_status fill_table(call *c, gpulu_matrix *m, const member_lists *given, void *buffer)
{
    member_lists lists;
    TRY(copy_lists(c, given, m->a.v.count, buffer, &lists));
    TRY(enter_members(c, m, &lists));
    TRY(require_separate(m, buffer));
    make_classes(&m->shapes->table, m->a.v.count, buffer);
    return m->a.space == SPACE_DEVICE ? upload_table(c, &m->shapes->table, m->a.v.count) : GPULU_OK;
}

gpulu_status adopt_members(call *c, gpulu_matrix *m, const member_lists *lists)
{
    static _Atomic uint64_t last_id;
    const int64_t count = m->a.v.count;
    TRY(require_size(count, "count"));
    const int64_t classes = min64(count, MOST_KEYS);
    const int64_t bytes = (int64_t)sizeof *m->shapes + classes * (int64_t)sizeof(size_class) +
                          count * (int64_t)(sizeof(member_entry) + sizeof(int32_t));
    unequal_shapes *s = m->shapes = host_allocate(bytes);
    if (!s)
        return NO_HOST_MEMORY(bytes);
    *s = (unequal_shapes){
        .table.classes = (size_class *)(s + 1), .id = ++last_id, .first_rectangle = -1};
    s->table.entries = (member_entry *)(s->table.classes + classes);
    s->table.order = (int32_t *)(s->table.entries + count);
    m->a.v.rows = m->a.v.cols = -1;
    if (count == 0)
        return GPULU_OK;
    const int64_t buffer_bytes = 4 * count * (int64_t)sizeof(int64_t);
    void *buffer = host_allocate(buffer_bytes);
    if (!buffer)
        return NO_HOST_MEMORY(buffer_bytes);
    const gpulu_status status = fill_table(c, m, lists, buffer);
    host_release(buffer);
    return status;
}

static int64_t rows_of(const gpulu_matrix *m, int64_t k)
{
    return m->shapes ? m->shapes->table.entries[k].rows : m->a.v.rows;
}

gpulu_status require_member_rows(const gpulu_matrix *a, const char *a_name, const gpulu_matrix *b,
                                 const char *b_name)
{
    const int64_t count = a->a.v.count;
    const int64_t common = a->shapes ? a->shapes->common_rows : a->a.v.rows;
    /* Comparing a million members takes ten times as long as solving with them. */
    if ((common >= 0 && common == (b->shapes ? b->shapes->common_rows : b->a.v.rows)) ||
        (a->shapes && b->shapes && b->shapes->partner == a->shapes->id))
        return GPULU_OK;
    for (int64_t k = 0; k < count; k++)
        if (rows_of(a, k) != rows_of(b, k))
            return FAIL(GPULU_INVALID_ARGUMENT,
                        "member %" PRId64 " of %s has %" PRId64
                        " rows, but that of %s has %" PRId64,
                        k, b_name, rows_of(b, k), a_name, rows_of(a, k));
    if (a->shapes && b->shapes)
        b->shapes->partner = a->shapes->id;
    return GPULU_OK;
}

array spare_element(const gpulu_matrix *m, void *host)
{
    const bool device = m->a.space == SPACE_DEVICE;
    return in_space(packed(m->a.v.type, device ? m->shapes->table.device.data : host, 1, 1, 1),
                    device ? SPACE_DEVICE : SPACE_HOST);
}
