/* Reads pivots while the factorization goes on. Rounding errors are in proportion to the largest
 * entries of U, so a run of pivots that are far smaller than those holds few correct bits. */
#include "ops/getrf/getrf.h"
#include "support/host.h"

enum { SAMPLE = 16 }; /* pivots */

bool pivots_have_fallen(const queue *q, pivot_watch *watch, view column, event factored)
{
    const queue reader = sibling(q, QUEUE_COPY);
    const int64_t count = min64(SAMPLE, column.cols);
    view diagonal = block(column, column.cols - count, column.cols - count, 1, count);
    double complex sample[SAMPLE] = {0};
    double size = 0;
    diagonal.ld++;
    wait_event(&reader, factored);
    download(&reader, packed(column.type, sample, 1, count, 1), diagonal);
    for (int64_t i = 0; i < count; i++)
        size = worse(size, modulus(load_element(column.type, sample, i)));
    watch->largest = worse(watch->largest, size);
    watch->gave_up = !(size > watch->least_ratio * watch->largest);
    return watch->gave_up;
}
