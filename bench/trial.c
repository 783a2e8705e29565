#include "trial.h"

#include <math.h>
#include <string.h>

#include "check.h"
#include "device.h"
#include "kernels.h"
#include "matrices.h"
#include "members.h"

/* How many members a sample takes from each end of a batch, together or one at a time. */
enum { SAMPLE_TOGETHER = 256, SAMPLE_ONE_BY_ONE = 100 };

static array on_device(array shape, buffer which)
{
    shape.data = device_buffer(which, array_bytes(shape));
    return shape;
}

static array matrix_shape(const problem *p)
{
    return (array){p->type, NULL, p->rows, p->cols, p->ld, p->count};
}

static array right_side_shape(const problem *p, int64_t cols)
{
    return (array){p->type, NULL, p->rows, cols, p->rows, p->count};
}

size_t problem_bytes(const problem *p)
{
    return array_bytes(matrix_shape(p));
}

double problem_flops(const problem *p)
{
    /* The mean of n^3 for n from 1 to N is N (N + 1)^2 / 4. */
    const double share = p->unequal ? pow(1 + 1 / (double)p->rows, 2) / 4 : 1;
    const double m = fmax((double)p->rows, (double)p->cols);
    const double n = fmin((double)p->rows, (double)p->cols);
    const double factor = n * n * (m - n / 3);
    const double solve = 2 * n * n * (double)p->nrhs;
    const double product = 2 * m * n * (double)p->nrhs;
    const double real[] = {[FACTOR] = factor,
                           [INVERT] = 3 * factor,
                           [SOLVE] = solve,
                           [INVERT_FACTORS] = 2 * factor,
                           [FACTOR_AND_SOLVE] = factor + solve,
                           [MULTIPLY] = product,
                           [UPDATE] = UPDATE_REPEATS * product};
    return real[p->operation] * share * (double)p->count * (is_complex_type(p->type) ? 4 : 1);
}

void problem_generate(const problem *p)
{
    const array a = on_device(matrix_shape(p), BUFFER_ORIGINAL_A);
    const array b = on_device(right_side_shape(p, p->nrhs), BUFFER_ORIGINAL_B);
    if (p->condition > 0) {
        const array left = on_device(a, BUFFER_A);
        const array right = on_device(a, BUFFER_B);
        fill_conditioned_pair(left, right, p->condition);
        device_wait();
        require(nvidia_multiply(left, right, a), "cuBLAS's gemm failed");
    } else if (p->file != NULL) {
        fill_from_file(a, p->file);
    } else if (p->kind == SPHERE) {
        fill_sphere(a);
    } else if (p->kind == SHIFTED) {
        fill_shifted(a, 1);
    } else {
        fill_uniform(a, 1);
    }
    if (p->known_solution) {
        const array x = on_device(b, BUFFER_TRUE_X);
        fill_uniform(x, 2);
        multiply_exactly(a, x, b);
    } else if (p->unit_vectors) {
        fill_identity(b);
    } else {
        fill_uniform(b, 2);
    }
}

static size_t pivot_count(const trial *t)
{
    return (size_t)((t->a.rows < t->a.cols ? t->a.rows : t->a.cols) * t->a.count);
}

static void copy_input(const trial *t, array original, array copy, void *host_copy)
{
    if (t->problem.on_host)
        device_transfer(host_copy, original.data, array_bytes(original), cudaMemcpyDeviceToHost);
    else
        device_require(cudaMemcpyAsync(copy.data, original.data, array_bytes(original),
                                       cudaMemcpyDeviceToDevice, NULL),
                       "restoring the input");
}

static bool solves_identity(const trial *t)
{
    return t->problem.operation == INVERT && t->who->library->inverts_into_b;
}

static void restore_right_side(const trial *t)
{
    if (solves_identity(t))
        fill_identity(t->b);
    else if (t->problem.nrhs > 0)
        copy_input(t, t->original_b, t->b, t->host_b);
    device_wait();
}

static void list_members(trial *t)
{
    t->a_list = (void **)device_buffer(BUFFER_POINTERS, 2 * (size_t)t->a.count * sizeof(void *));
    t->b_list = t->a_list + t->a.count;
    fill_pointers(t->a_list, t->a);
    fill_pointers(t->b_list, t->b);
}

void trial_restore(trial *t)
{
    if (t->problem.operation != SOLVE)
        copy_input(t, t->original_a, t->a, t->host_a);
    restore_right_side(t);
    if (t->problem.operation == INVERT_FACTORS && gpulu_getrf(t->matrix) != GPULU_OK)
        give_up(gpulu_last_error());
    device_wait();
}

trial trial_open(const problem *p, const contender *who, int64_t order)
{
    trial t = {.problem = *p, .who = who, .pivot_bytes = (int)sizeof(int32_t)};
    if (order > 0) {
        t.problem.rows = p->rows < order ? p->rows : order;
        t.problem.cols = p->cols < order ? p->cols : order;
        t.problem.nrhs = p->nrhs < order ? p->nrhs : order;
    }
    p = &t.problem;
    t.original_a = on_device(matrix_shape(p), BUFFER_ORIGINAL_A);
    t.original_b = on_device(right_side_shape(p, p->nrhs), BUFFER_ORIGINAL_B);
    t.a = on_device(t.original_a, BUFFER_A);
    t.b = on_device(right_side_shape(p, solves_identity(&t) ? p->cols : p->nrhs), BUFFER_B);
    t.info = device_buffer(BUFFER_INFO, (size_t)p->count * sizeof(int32_t));

    /* Cleared, so that the last contender's pivots cannot pass for this one's. */
    const size_t pivot_bytes = pivot_count(&t) * sizeof(int64_t);
    t.pivots = device_buffer(BUFFER_PIVOTS, pivot_bytes);
    device_require(cudaMemset(t.pivots, 0, pivot_bytes), "clearing the pivots");
    if (p->on_host) {
        t.host_a = host_buffer(BUFFER_A, array_bytes(t.a));
        t.host_b = host_buffer(BUFFER_B, array_bytes(t.b));
        t.host_pivots = memset(host_buffer(BUFFER_PIVOTS, pivot_bytes), 0, pivot_bytes);
    }
    list_members(&t);
    copy_input(&t, t.original_a, t.a, t.host_a);
    restore_right_side(&t);
    return t;
}

/* The trial of some of the members of an equal batch. */
static trial part_of(const trial *t, int64_t first, int64_t count)
{
    trial part = *t;
    part.original_a = array_members(t->original_a, first, count);
    part.original_b = array_members(t->original_b, first, count);
    part.a = array_members(t->a, first, count);
    part.b = array_members(t->b, first, count);
    part.pivots = (char *)t->pivots + first * t->a.rows * t->pivot_bytes;
    return part;
}

/* The trial of one member of an unequal batch, which has no right-hand sides. */
static trial member_of(const trial *t, member_lists members, int64_t k)
{
    const int64_t n = members.orders[k];
    trial member = *t;
    member.a = member.original_a = (array){t->a.type, members.data[k], n, n, n, 1};
    member.original_a.data =
        (char *)t->original_a.data + ((char *)members.data[k] - (char *)t->a.data);
    member.pivots = members.pivots[k];
    return member;
}

static double worst_residual(const trial *t)
{
    const operation op = t->problem.operation;
    /* Each inverse is held to the side on which its method is stable. */
    if (op == INVERT)
        return check_inverse(t->original_a, solves_identity(t) ? t->b : t->a,
                             !solves_identity(t) || (t->who->drop_in && t->problem.listed));
    if (op == INVERT_FACTORS)
        return check_inverse(t->original_a, t->who->by_block ? t->b : t->a, true);
    double worst = 0;
    if (op == FACTOR || t->problem.on_host)
        worst = check_factors(t->original_a, t->a, t->pivots, t->pivot_bytes);
    if (op != FACTOR)
        worst = worse_of(worst,
                         check_solution(t->original_a, t->problem.transposed, t->original_b, t->b));
    return worst;
}

static bool same_bits(array x, array y)
{
    const size_t bytes = array_bytes(x);
    char *copies = host_buffer(BUFFER_PROBES, 2 * bytes);
    device_transfer(copies, x.data, bytes, cudaMemcpyDeviceToHost);
    device_transfer(copies + bytes, y.data, bytes, cudaMemcpyDeviceToHost);
    return memcmp(copies, copies + bytes, bytes) == 0;
}

/* For an unequal or masked batch. NaN if a member that was to be skipped has changed. */
static double residual_one_by_one(const trial *t)
{
    const int64_t count = t->a.count;
    const member_lists members = members_list(t->a, t->pivots, t->problem.unequal);
    double worst = 0;
    for (int64_t k = 0; k < count; k++) {
        if (k >= SAMPLE_ONE_BY_ONE && k < count - SAMPLE_ONE_BY_ONE)
            continue;
        const trial one = t->problem.unequal ? member_of(t, members, k) : part_of(t, k, 1);
        if (!t->who->masked || member_is_active(k))
            worst = worse_of(worst, worst_residual(&one));
        else if (!same_bits(one.a, one.original_a) || !same_bits(one.b, one.original_b))
            return NAN;
    }
    return worst;
}

double trial_residual(trial *t)
{
    if (t->problem.on_host) {
        device_transfer(t->a.data, t->host_a, array_bytes(t->a), cudaMemcpyHostToDevice);
        device_transfer(t->b.data, t->host_b, array_bytes(t->b), cudaMemcpyHostToDevice);
        device_transfer(t->pivots, t->host_pivots, pivot_count(t) * (size_t)t->pivot_bytes,
                        cudaMemcpyHostToDevice);
    }
    if (t->problem.unequal || t->who->masked)
        return residual_one_by_one(t);
    const bool sampled =
        t->problem.sampled || (t->problem.operation == INVERT && t->who->loose_inverse);
    if (!sampled || t->a.count <= SAMPLE_TOGETHER)
        return worst_residual(t);
    const trial first = part_of(t, 0, SAMPLE_TOGETHER);
    const trial last = part_of(t, t->a.count - SAMPLE_TOGETHER, SAMPLE_TOGETHER);
    return worse_of(worst_residual(&first), worst_residual(&last));
}

bool trial_swapped_rows(const trial *t)
{
    if (t->pivots == NULL)
        return false;
    const size_t bytes = pivot_count(t) * (size_t)t->pivot_bytes;
    void *pivots = host_buffer(BUFFER_PROBES, bytes);
    device_transfer(pivots, t->pivots, bytes, cudaMemcpyDeviceToHost);
    for (int64_t i = 0; i < (int64_t)pivot_count(t); i++)
        if ((t->pivot_bytes == 8 ? ((int64_t *)pivots)[i] : ((int32_t *)pivots)[i]) != i + 1)
            return true;
    return false;
}

double trial_forward_error(const trial *t)
{
    return forward_error(on_device(t->b, BUFFER_TRUE_X), t->b);
}
