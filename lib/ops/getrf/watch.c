/* Reads samples of the diagonal, to choose how to factor, and whether to go on. */
#include "ops/getrf/getrf.h"
#include "support/host.h"

enum { MOST_SAMPLED = 64, SAMPLED_PIVOTS = 16 };

typedef struct sizes {
    double least, largest;
} sizes;

/* Of `count` diagonal entries, `spacing` apart. The largest is NaN if any is. */
static sizes sample_diagonal(const queue *q, view a, int64_t count, int64_t spacing)
{
    view diagonal = block(a, 0, 0, 1, count);
    double complex sample[MOST_SAMPLED] = {0};
    sizes found = {HUGE_VAL, 0};
    diagonal.ld = (a.ld + 1) * spacing;
    download(q, packed(a.type, sample, 1, count, 1), diagonal);
    for (int64_t i = 0; i < count; i++) {
        const double size = modulus(load_element(a.type, sample, i));
        found = (sizes){fmin(found.least, size), worse(found.largest, size)};
    }
    return found;
}

/* Rounding errors are in proportion to the largest entries of U, so a run of pivots that are far
 * smaller than those holds few correct bits. */
bool pivots_have_fallen(const queue *q, pivot_watch *watch, view column, event factored)
{
    const queue reader = sibling(q, QUEUE_COPY);
    const int64_t count = min64(SAMPLED_PIVOTS, column.cols), first = column.cols - count;
    wait_event(&reader, factored);
    const double size =
        sample_diagonal(&reader, block(column, first, first, count, count), count, 1).largest;
    watch->largest = worse(watch->largest, size);
    watch->gave_up = !(size > watch->least_ratio * watch->largest);
    return watch->gave_up;
}

/* Equilibration has left each column's largest entry below 2. */
bool diagonal_dominates(const queue *q, view a)
{
    const int64_t count = min64(MOST_SAMPLED, a.rows);
    return sample_diagonal(q, a, count, a.rows / count).least >= 0.5;
}
