#include "check.h"

#include <float.h>
#include <math.h>

#include "device.h"
#include "kernels.h"

enum { VECTOR_SETS = 4, NORM_SETS = 3 };

/* Room to check one result. */
typedef struct space {
    wide *vectors;
    double *scratch, *norms;
    int64_t longest, count;
} space;

static space make_room(array a, array other)
{
    int64_t longest = a.rows > a.cols ? a.rows : a.cols;
    longest = other.cols > longest ? other.cols : longest;
    const size_t rows = (size_t)(longest * a.count);
    wide *vectors = device_buffer(BUFFER_PROBES, rows * VECTOR_SETS * PROBE_COUNT * sizeof(wide));
    double *scratch =
        device_buffer(BUFFER_NORMS, (rows + NORM_SETS * (size_t)a.count) * sizeof(double));
    return (space){vectors, scratch, scratch + rows, longest, a.count};
}

static probes vector_set(const space *room, int set, int64_t rows)
{
    return (probes){room->vectors + room->longest * room->count * PROBE_COUNT * set, rows,
                    room->count};
}

static probes random_set(const space *room, int64_t rows)
{
    const probes v = vector_set(room, 0, rows);
    probes_fill(v);
    return v;
}

/* The product a x, in the given set. */
static probes times(const space *room, int set, array a, probes x)
{
    const probes y = vector_set(room, set, a.rows);
    probes_multiply(a, WHOLE, x, y);
    return y;
}

double worse_of(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

/* The largest |u - v| / (|a| |x|) of any member. x may be NULL. */
static double worst_quotient(const space *room, norm_kind kind, probes u, probes v, array a,
                             const array *x)
{
    const int64_t count = room->count;
    probes_distances(u, v, kind, room->scratch, room->norms);
    array_norms(a, kind, room->scratch, room->norms + count);
    if (x != NULL)
        array_norms(*x, kind, room->scratch, room->norms + 2 * count);
    const size_t bytes = (size_t)count * (x != NULL ? 3 : 2) * sizeof(double);
    double *norms = host_buffer(BUFFER_NORMS, bytes);
    device_transfer(norms, room->norms, bytes, cudaMemcpyDeviceToHost);
    double worst = 0;
    for (int64_t k = 0; k < count; k++)
        worst = worse_of(worst, norms[k] / (norms[count + k] * (x ? norms[2 * count + k] : 1)));
    return worst;
}

static double unit_roundoff(array a)
{
    return (is_single_type(a.type) ? (double)FLT_EPSILON : DBL_EPSILON) / 2;
}

double check_factors(array a, array lu, const void *pivots, int pivot_bytes)
{
    const int64_t steps = a.rows < a.cols ? a.rows : a.cols;
    const space room = make_room(a, lu);
    const probes v = random_set(&room, a.cols);
    const probes pav = times(&room, 1, a, v);
    const probes uv = vector_set(&room, 2, steps);
    const probes luv = vector_set(&room, 3, a.rows);
    if (pivots != NULL)
        probes_interchange(pav, pivots, pivot_bytes, steps);
    probes_multiply(lu, UPPER, v, uv);
    probes_multiply(lu, UNIT_LOWER, uv, luv);
    return worst_quotient(&room, NORM_FROBENIUS, pav, luv, a, NULL) /
           ((double)steps * unit_roundoff(a));
}

static double solution_quotient(norm_kind kind, array a, part which, array b, array x)
{
    const space room = make_room(a, b);
    const probes v = random_set(&room, b.cols);
    const probes axv = vector_set(&room, 2, a.rows);
    probes_multiply(a, which, times(&room, 1, x, v), axv);
    return worst_quotient(&room, kind, times(&room, 3, b, v), axv, a, &x);
}

double check_solution(array a, bool transposed, array b, array x)
{
    return solution_quotient(NORM_FROBENIUS, a, transposed ? TRANSPOSED : WHOLE, b, x) /
           (sqrt((double)a.rows) * unit_roundoff(a));
}

double check_inverse(array a, array x, bool from_left)
{
    const space room = make_room(a, x);
    const probes v = random_set(&room, a.cols);
    const probes back = times(&room, 2, from_left ? x : a, times(&room, 1, from_left ? a : x, v));
    return worst_quotient(&room, NORM_FROBENIUS, v, back, a, &x) /
           (sqrt((double)a.rows) * unit_roundoff(a));
}

double backward_error(array a, array b, array x)
{
    return solution_quotient(NORM_INFINITY, a, WHOLE, b, x);
}

double forward_error(array truth, array x)
{
    const space room = make_room(truth, x);
    const probes one = random_set(&room, 1);
    return worst_quotient(&room, NORM_INFINITY, times(&room, 1, truth, one),
                          times(&room, 2, x, one), truth, NULL);
}

void multiply_exactly(array a, array x, array b)
{
    const space room = make_room(a, b);
    probes_store(times(&room, 2, a, times(&room, 1, x, random_set(&room, 1))), b);
}
