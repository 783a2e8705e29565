/* gpulu_device.cuh: getrf, getrs and the inverse for a thread, a warp and a block. */
#include "harness.h"

#if GPULU_HAVE_CUDA

#include "device_kernels.h"
#include "gpu.h"
#include "reference.h"

typedef struct outcome {
    dense b, lu, x, inverse;
    const int32_t *pivots;
    int32_t *info;
} outcome;

/* Also checks that all threads get one info, from both calls, and that no padding is written. */
static outcome run(const device_shape *shape, dense a, bool in_shared)
{
    const int64_t each = 2 * (int64_t)shape->threads;
    const int64_t pad = in_shared ? 1 : 3;
    outcome o = {.b = zeros(a.rows, RIGHT_SIDES, a.count),
                 .info = scratch(a.count, sizeof(int32_t))};
    for (int64_t k = 0; k < a.count; k++)
        assign(member(o.b, k), right_hand_sides(member(a, k), GPULU_NO_TRANS, RIGHT_SIDES));
    array *lu = array_of(a, DEVICE, pad);
    array *x = array_of(o.b, DEVICE, pad);
    array *inverse = array_of(a, DEVICE, pad);
    array *pivots = array_blank(INT32, a.rows * a.count, DEVICE);
    array *info = array_blank(INT32, each * a.count, DEVICE);
    const device_call call = {lu->data,   x->data,     inverse->data, pivots->data,
                              info->data, (int)lu->ld, (int)a.count,  in_shared};
    CUDA(shape->run(&call));
    const int32_t *all = array_integers(info);
    for (int64_t i = 0; i < each * a.count; i++)
        o.info[i / each] = EXPECT_EQUAL(all[i], all[i / each * each]) ? all[i] : UNWRITTEN;
    o.lu = array_read(lu);
    o.x = array_read(x);
    o.inverse = array_read(inverse);
    o.pivots = array_integers(pivots);
    return o;
}

static void for_each_shape(void (*body)(const device_shape *shape, bool in_shared))
{
    size_t turn = 0;
    for (const device_shape *s = device_shapes(suite.type); s->scope; s++, turn++)
        for (size_t shared = 0; shared < (s->threads > 1 ? 2 : 1); shared++) {
            if (suite.level == REDUCED && s->threads > 1 && shared == (turn + suite.type) % 2)
                continue;
            begin_case("%s, n=%d, %d threads, in %s memory", s->scope, s->n, s->threads,
                       shared ? "shared" : "global");
            body(s, shared);
            end_case();
        }
}

/* The residuals are held to the reference's, as the library's own are. */
static void check_hard(const device_shape *shape, bool in_shared)
{
    const int64_t n = shape->n;
    const double decades = is_single() ? 8 : 60;
    dense a = random_batch(n, n, sized(3, 7, 7));
    assign(member(a, 1), conditioned(n, 0.1 / epsilon()));
    assign(member(a, 2), grade(random_matrix(n, n), decades, 0));
    if (suite.level > REDUCED) {
        assign(member(a, 3), grade(random_matrix(n, n), 0, decades));
        assign(member(a, 4), gaussian_kernel(n));
        assign(member(a, 5), heavy_row(n));
        assign(member(a, 6), member(a, 0));
    }
    const outcome o = run(shape, a, in_shared);
    for (int64_t k = 0; k < a.count; k++) {
        begin_case("member %" PRId64, k);
        EXPECT_EQUAL(o.info[k], 0);
        check_factors(context(), member(a, k), member(o.lu, k), o.pivots + k * n);
        check_solution(context(), member(a, k), GPULU_NO_TRANS, member(o.b, k), member(o.x, k));
        check_inverse(context(), member(a, k), member(o.inverse, k));
        end_case();
    }
    EXPECT(a.count < 7 || same_bits(member(o.inverse, 6), member(o.inverse, 0)));
}

/* Ties go to the first row, as in the textbook, and subnormal pivots are divided by exactly. */
static void check_exact(const device_shape *shape, bool in_shared)
{
    const int64_t n = shape->n;
    dense a = unimodular(n, n, 2);
    const double tiny = is_single() ? 0x1p-140 : 0x1p-1060;
    assign(member(a, 1), scaled(member(a, 0), tiny));
    const outcome o = run(shape, a, in_shared);
    int32_t *pivots = scratch(n, sizeof *pivots);
    dense wanted = copy_of(member(a, 0));
    const int32_t info = textbook_getrf(wanted, pivots);
    for (int64_t k = 0; k < 2; k++) {
        EXPECT_EQUAL(o.info[k], info);
        EXPECT(memcmp(o.pivots + k * n, pivots, (size_t)n * sizeof *pivots) == 0);
        expect_matrix(member(o.lu, k), wanted, 0, "the factors");
        for (int64_t e = 0; e < n * n; e++)
            wanted.values[e] *= e % n <= e / n ? tiny : 1;
    }
}

static void check_failures(const device_shape *shape, bool in_shared)
{
    const int64_t n = shape->n;
    const int32_t wanted[] = {(int32_t)(n / 2 + 1), GPULU_INFO_NOT_FINITE, 0, GPULU_INFO_NOT_FINITE,
                              1};
    dense a = random_batch(n, n, sized(3, 5, 5));
    assign(column(member(a, 0), n / 2), zeros(n, 1, 1));
    *at(member(a, 1), n / 3, n - 1) = NAN;
    if (suite.level > REDUCED) {
        *at(member(a, 3), n - 1, 0) = INFINITY;
        assign(member(a, 4), zeros(n, n, 1));
    }
    const outcome o = run(shape, a, in_shared);
    for (int64_t k = 0; k < a.count; k++) {
        begin_case("member %" PRId64, k);
        EXPECT_EQUAL(o.info[k], wanted[k]);
        check_pivot_range(o.pivots + k * n, n, n);
        if (wanted[k] >= 0)
            check_factors(NULL, member(a, k), member(o.lu, k), o.pivots + k * n);
        if (wanted[k] == 0)
            check_inverse(NULL, member(a, k), member(o.inverse, k));
        else
            EXPECT(all_nan(member(o.x, k)) && all_nan(member(o.inverse, k)));
        end_case();
    }
}

static void hard_matrices(void)
{
    for_each_shape(check_hard);
}

static void ties_and_tiny_pivots(void)
{
    for_each_shape(check_exact);
}

static void failures(void)
{
    for_each_shape(check_failures);
}

#endif

const test device_function_tests[] = {
#if GPULU_HAVE_CUDA
    {"hard", hard_matrices, "sdcz", ON_NATIVE, REDUCED},
    {"exact", ties_and_tiny_pivots, "sdcz", ON_NATIVE, REDUCED},
    {"failures", failures, "sdcz", ON_NATIVE, REDUCED},
#endif
    {0},
};
