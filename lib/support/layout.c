#include "support/layout.h"

array simplified(array a)
{
    if (a.v.rows <= 1 || a.v.cols == 0)
        a.v.step = 1;
    if ((a.v.cols <= 1 || a.v.rows == 0) && (a.v.ld < max64(1, a.v.rows) || a.v.ld > INT32_MAX))
        a.v.ld = max64(1, a.v.rows);
    if (a.v.count == 1)
        a.v.stride = 0;
    return a;
}

extent extent_of(array a)
{
    const int64_t size = element_size(a.v.type);
    const int64_t reaches[] = {(a.v.rows - 1) * a.v.step, (a.v.cols - 1) * a.v.ld,
                               (a.v.count - 1) * a.v.stride};
    extent e = {(uintptr_t)member(a.v, 0), (uintptr_t)member(a.v, 0) + (uintptr_t)size};
    for (int i = 0; i < 3; i++) {
        e.start += (uintptr_t)(min64(reaches[i], 0) * size);
        e.end += (uintptr_t)(max64(reaches[i], 0) * size);
    }
    return e;
}

/* The multiples of a positive step, from `first` to `last` times it. */
typedef struct multiples {
    int64_t step, first, last;
} multiples;

/* By falling step, each step once. */
typedef struct terms {
    multiples at[6];
    int count;
} terms;

/* Adds the multiples 0 to size - 1 of a step of either sign. */
static void add_term(terms *t, int64_t step, int64_t size)
{
    if (size == 1 || step == 0)
        return;
    multiples m = step > 0 ? (multiples){step, 0, size - 1} : (multiples){-step, 1 - size, 0};
    for (int i = 0; i < t->count; i++) {
        const multiples held = t->at[i];
        if (held.step == m.step) {
            t->at[i] = (multiples){m.step, held.first + m.first, held.last + m.last};
            return;
        }
        if (held.step < m.step) {
            t->at[i] = m;
            m = held;
        }
    }
    t->at[t->count++] = m;
}

/* Whether one multiple from each term can add up to `sum`. Only those multiples of the first are
 * tried that leave the rest within the reach of the others. */
static bool can_add_up(const multiples *term, int count, int64_t sum)
{
    if (count == 0)
        return sum == 0;
    int64_t least = 0;
    int64_t most = 0;
    for (int i = 1; i < count; i++) {
        least += term[i].first * term[i].step;
        most += term[i].last * term[i].step;
    }
    const int64_t last = min64(term->last, (sum - least) / term->step);
    for (int64_t m = max64(term->first, (sum - most) / term->step); m <= last; m++)
        if (can_add_up(term + 1, count - 1, sum - m * term->step))
            return true;
    return false;
}

/* They overlap if moves within a, less moves within b, can make up the distance from a to b. */
bool overlap(array a, array b)
{
    const extent first = extent_of(array_members(a, 0, 1));
    const extent second = extent_of(array_members(b, 0, 1));
    if (first.end <= second.start || second.end <= first.start)
        return false;
    const int64_t size = element_size(a.v.type);
    const int64_t part = element_alignment(a.v.type); /* real or imaginary */
    terms t = {.count = 0};
    for (int64_t sign = 1; sign >= -1; sign -= 2) {
        const array x = sign > 0 ? a : b;
        add_term(&t, sign * part, size / part);
        add_term(&t, x.v.rows > 1 ? sign * size * x.v.step : 0, x.v.rows);
        add_term(&t, x.v.cols > 1 ? sign * size * x.v.ld : 0, x.v.cols);
    }
    return can_add_up(t.at, t.count,
                      (int64_t)((uintptr_t)member(b.v, 0) - (uintptr_t)member(a.v, 0)));
}
