/* The kernels that keep each member of a batch on the chip, in each of their shapes. */
#include "harness.h"

/* Both ends of each shape's range of orders, and widths that leave a first pass of one column. */
static const int64_t orders[] = {1,  2,  4,  5,  6,  7,  8,  9,  12, 13, 16,  17,  24,  25, 32,
                                 33, 48, 49, 59, 64, 65, 81, 83, 96, 97, 128, 129, 144, 160};

static gpulu_context *on_chip_context(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "block_order", 160);
    tune(c, "warp_8_from", 9);
    tune(c, "warp_16_from", 17);
    tune(c, "warp_32_from", 33);
    return c;
}

/* Member 1 is singular, 2 is not finite, 3 is badly conditioned, and the last is the first again.
 */
static dense mixed_batch(int64_t n, int64_t count)
{
    dense a = random_batch(n, n, count);
    assign(column(member(a, 1), n / 2), zeros(n, 1, 1));
    *at(member(a, 2), n / 3, n - 1) = NAN;
    assign(member(a, 3), suite.level > REDUCED ? gaussian_kernel(n) : random_matrix(n, n));
    assign(member(a, count - 1), member(a, 0));
    return a;
}

static void check_batch(gpulu_context *c, int64_t n, int64_t count, int64_t nrhs, layout how)
{
    dense a = mixed_batch(n, count);
    dense b = repeated(random_matrix(n, nrhs), count);
    begin_shape(a, how);
    problem p = run_getrf(c, a, how);
    const operand *lu = operand_of(c, a, how);
    const operand *x = operand_of(c, b, how);
    const operand *inverse = operand_of(c, a, how);
    int32_t *info = scratch(2 * count, sizeof *info);
    EXPECT_STATUS(gpulu_gesv(lu->handle, x->handle), GPULU_NOT_FINITE);
    EXPECT_STATUS(gpulu_inverse(inverse->handle), GPULU_NOT_FINITE);
    EXPECT_OK(gpulu_get_info(lu->handle, info));
    EXPECT_OK(gpulu_get_info(inverse->handle, info + count));
    dense factors = operand_read(lu), solutions = operand_read(x), inverses = operand_read(inverse);
    for (int64_t k = 0; k < count && p.sound; k++) {
        const int32_t expected = k == 1 ? (int32_t)(n / 2 + 1) : k == 2 ? GPULU_INFO_NOT_FINITE : 0;
        EXPECT(info[k] == expected && info[count + k] == expected);
        if (k != 2)
            check_factors(NULL, member(a, k), member(factors, k), p.pivots + k * n);
        if (expected != 0)
            expect_matrix(member(solutions, k), member(b, k), 0, "a failed member's b");
        if (expected > 0)
            check_factors(NULL, member(a, k), member(inverses, k), p.pivots + k * n);
        if (expected == 0) {
            check_solution(NULL, member(a, k), GPULU_NO_TRANS, member(b, k), member(solutions, k));
            check_inverse(NULL, member(a, k), member(inverses, k));
        }
    }
    EXPECT(same_bits(member(solutions, count - 1), member(solutions, 0)));
    EXPECT(same_bits(member(inverses, count - 1), member(inverses, 0)));
    end_case();
}

static void every_shape(void)
{
    gpulu_context *c = on_chip_context();
    for (size_t s = 0; s < COUNT(orders); s++) {
        const int64_t n = orders[s];
        const int64_t count = n <= 6 ? 70 : n <= 16 ? 19 : 5;
        if (sampled(s) && n <= sized(129, 160, 160))
            check_batch(c, n, count, 1 + (int64_t)s % 4, s % 2 ? varied(s) : at_home());
    }
}

/* By default a warp keeps several of the smallest members, and the largest go in panels. */
static void by_strips(void)
{
    gpulu_context *c = on_chip_context();
    tune(c, "lanes_order", 0);
    for (int64_t n = 1; n <= 32; n += n < 8 ? 6 : 9)
        check_batch(c, n, 5, 1 + n % 4, varied((size_t)n));
    tune(c, "block_order", 64);
    for (int64_t n = 67; n <= sized(67, 170, 170); n += 31)
        check_batch(c, n, 5, 1, varied((size_t)n));
}

/* Tall members whose last strip is narrow, and swaps with rows below it. */
static void ragged_panels(void)
{
    gpulu_context *c = fresh_context();
    for (int64_t cols = 5; cols <= sized(23, 47, 47); cols += sized(9, 3, 1))
        exercise(c, random_batch(cols + 33 + cols % 4 * 20, cols, 3), varied((size_t)cols));
}

/* A thread has a member. Whole warps of adjacent members are moved in a way of their own. */
static void tiny(void)
{
    gpulu_context *c = fresh_context();
    for (int64_t n = 2; n <= 9; n++) {
        check_batch(c, n, 70, 1 + n % 4, at_home());
        if (n > 2 && !sampled((size_t)n))
            continue;
        check_batch(c, n, 37, 1 + n % 3, varied((size_t)n));
        exercise_ties(c, n, n, 40, at_home());
        exercise(c, zeros(n, n, 3), at_home());
    }
}

static void kernels_are_named(void)
{
    static const struct {
        int64_t n, count;
        const char *name;
    } cases[] = {{3, 5, "thread_getrf"}, {16, 5, "warp_getrf"},  {18, 5, "lanes_getrf"},
                 {40, 5, "block_getrf"}, {100, 2, "slab_getrf"}, {40, 1, "short_panel"}};
    gpulu_context *c = fresh_context();
    tune(c, "warp_8_from", 9);
    tune(c, "warp_16_from", 16);
    tune(c, "warp_32_from", 32);
    tune(c, "lanes_order", 20);
    tune(c, "block_order", 40);
    for (size_t i = 0; i < COUNT(cases); i++) {
        dense a = random_batch(cases[i].n, cases[i].n, cases[i].count);
        EXPECT_OK(gpulu_getrf(operand_of(c, a, at_home())->handle));
        EXPECT_TEXT(context_kernels(c), cases[i].name);
    }
}

static void ties(void)
{
    gpulu_context *c = on_chip_context();
    for (size_t s = 0; s < COUNT(orders); s++)
        if (sampled(s) && orders[s] <= sized(65, 160, 160))
            exercise_ties(c, orders[s], orders[s], 3, at_home());
}

/* Rows and columns of very different sizes, where a careless order of operations overflows. */
static void graded_inverses(void)
{
    gpulu_context *c = on_chip_context();
    const double huge = is_single() ? 0x1p100 : 0x1p900;
    for (int64_t n = 2; n <= 70; n += 17) {
        begin_case("n=%" PRId64, n);
        dense a = identity(n);
        dense right = identity(n);
        *at(a, 0, 0) = *at(a, 0, n - 1) = *at(right, n - 1, n - 1) = huge;
        *at(a, n - 1, n - 1) = *at(right, 0, 0) = 1 / huge;
        *at(right, 0, n - 1) = -huge;
        const operand *m = operand_of(c, repeated(a, 2), at_home());
        EXPECT_OK(gpulu_inverse(m->handle));
        dense got = member(operand_read(m), 1);
        for (int64_t e = 0; e < n * n; e++)
            EXPECT_NEAR(got.values[e], right.values[e], 4 * epsilon() * modulus(right.values[e]));
        end_case();
    }
}

const test on_chip_tests[] = {
    {"every-shape", every_shape, "sdcz", ON_NATIVE, REDUCED},
    {"by-strips", by_strips, "sdcz", ON_NATIVE, REDUCED},
    {"ragged-panels", ragged_panels, "sdcz", ON_NATIVE, REDUCED},
    {"tiny", tiny, "sdcz", ON_NATIVE, REDUCED},
    {"names", kernels_are_named, "d", ON_NATIVE, REDUCED},
    {"ties", ties, "sdcz", ON_NATIVE, REDUCED},
    {"graded-inverses", graded_inverses, "sDcz", ON_NATIVE, REDUCED},
    {0},
};
