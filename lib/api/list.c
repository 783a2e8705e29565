#include "api/list.h"

#include <inttypes.h>

#include "runtime/locate.h"
#include "support/allocation.h"

/* As one column, which moves in one piece. */
static array addresses_in(void *const *data, int64_t count, memory_space space)
{
    return in_space(packed(TYPE_POINTER, (void *)data, count, 1, 1), space);
}

gpulu_status require_list(call *c, const char *name, void *const *data, view members, bool written,
                          given_list *found)
{
    *found = (given_list){.name = name, .written = written};
    TRY(require_span(members, name));
    const array list = addresses_in(data, is_empty(members) ? 0 : members.count, SPACE_HOST);
    return require_array(c, name, list.v, &found->addresses);
}

array listed_in_place(view members, const given_list *list)
{
    members.list = (void *const *)list->addresses.v.data;
    return in_space(members, SPACE_DEVICE);
}

/* A list counts as on the device only if kernels can use every member where it is. */
static gpulu_status locate_members(call *c, const char *name, view v, memory_space *where)
{
    const uintptr_t alignment = (uintptr_t)element_alignment(v.type);
    uintptr_t low_bits = 0;
    bool all_host = true;
    bool all_device = true;
    for (int64_t k = 0; k < v.count; k++) {
        const uintptr_t address = (uintptr_t)v.list[k];
        if (address == 0 || (address & (alignment - 1)) != 0)
            return FAIL(GPULU_INVALID_ARGUMENT, "%s[%" PRId64 "] is %s", name, k,
                        address == 0 ? "NULL" : "not aligned for its type");
        const gpulu_status status = locate(c, v.list[k], "it", where);
        if (status != GPULU_OK)
            return FAIL(status, "member %" PRId64 " of %s: %s", k, name, error_cause());
        all_host &= on_host(*where);
        all_device &= on_device(*where);
        low_bits |= address;
    }
    all_device &= low_bits % (uintptr_t)element_size(v.type) == 0;
    *where = all_device ? SPACE_DEVICE : all_host ? SPACE_HOST : SPACE_MIXED;
    return GPULU_OK;
}

/* A radix sort, since qsort takes ten times as long as all the rest of wrapping a list. It works in
 * `room`, which is for twice `count` addresses. A list that is in order is returned as it is. */
static void *const *in_order(void *const *list, int64_t count, void **room)
{
    enum { BITS = 11, DIGITS = 1 << BITS };
    uintptr_t lowest = (uintptr_t)list[0];
    uintptr_t varying = 0; /* the bits that any distance from the lowest has */
    bool rising = true;
    for (int64_t k = 1; k < count; k++) {
        lowest = (uintptr_t)list[k] < lowest ? (uintptr_t)list[k] : lowest;
        rising &= (uintptr_t)list[k] >= (uintptr_t)list[k - 1];
    }
    for (int64_t k = 0; k < count && !rising; k++)
        varying |= (uintptr_t)list[k] - lowest;
    while (varying != 0) {
        const int shift = __builtin_ctzll(varying);
        void **target = list == room ? room + count : room;
        int64_t next[DIGITS + 1] = {0};
        for (int64_t k = 0; k < count; k++)
            next[(((uintptr_t)list[k] - lowest) >> shift) % DIGITS + 1]++;
        for (int digit = 1; digit < DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (int64_t k = 0; k < count; k++)
            target[next[(((uintptr_t)list[k] - lowest) >> shift) % DIGITS]++] = list[k];
        varying &= ~((uintptr_t)(DIGITS - 1) << shift);
        list = target;
    }
    return list;
}

static gpulu_status require_separate_members(call *c, const char *name, view v)
{
    const uintptr_t span = (uintptr_t)view_span(some_members(v, 0, 1));
    void *room = NULL;
    TRY(context_host_memory(c->context, FOR_ARGUMENTS, view_bytes(pointers(NULL, 2 * v.count)),
                            &room));
    v.list = in_order(v.list, v.count, (void **)room);
    const array all = in_space(v, SPACE_HOST);
    for (int64_t k = 0; k < v.count; k++)
        for (int64_t other = k + 1;
             other < v.count && (uintptr_t)v.list[other] - (uintptr_t)v.list[k] < span; other++)
            if (overlap(array_members(all, k, 1), array_members(all, other, 1)))
                return FAIL(GPULU_INVALID_ARGUMENT, "the members of %s at %p and %p overlap", name,
                            v.list[k], v.list[other]);
    return GPULU_OK;
}

gpulu_status copy_list(call *c, const given_list *list, array *members, void ***on_the_host,
                       allocation *on_the_device)
{
    const int64_t count = members->v.count;
    const int64_t bytes = view_bytes(list->addresses.v);
    *on_the_host = (void **)host_allocate(bytes);
    if (!*on_the_host)
        return NO_HOST_MEMORY(bytes);
    const array kept = addresses_in(*on_the_host, count, SPACE_HOST);
    members->v.list = *on_the_host;
    TRY(call_copy(c, kept, list->addresses));
    TRY(locate_members(c, list->name, members->v, &members->space));
    if (list->written)
        TRY(require_separate_members(c, list->name, members->v));
    if (members->space != SPACE_DEVICE)
        return GPULU_OK;
    TRY(call_take_memory(c, &c->context->gpu, FOR_NOTES, bytes, on_the_device));
    members->v.list = (void *const *)on_the_device->data;
    return call_copy(c, addresses_in(members->v.list, count, SPACE_DEVICE),
                     on_device(list->addresses.space) ? list->addresses : kept);
}

gpulu_status read_list(call *c, array members, void **target)
{
    return call_copy(c, addresses_in(target, members.v.count, SPACE_HOST),
                     addresses_in(members.v.list, members.v.count, members.space));
}
