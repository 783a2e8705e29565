/* Batches. Every member is checked. */
#include "harness.h"

typedef struct batch_shape {
    int64_t rows, cols, count;
} batch_shape;

static void exercise_random(batch_shape shape, layout how)
{
    begin_case("random");
    exercise(context(), periodic_batch(shape.rows, shape.cols, shape.count), how);
    end_case();
}

/* Counts that leave a warp, and a block, partly filled. */
static void small_orders(void)
{
    for (int64_t n = 1; n <= 33; n++)
        if (suite.level > REDUCED || n % 8 < 2)
            exercise_random((batch_shape){n, n, n <= 16 ? sized(19, 67, 67) : 11},
                            varied((size_t)n));
}

static void larger_orders(void)
{
    static const batch_shape shapes[] = {
        {40, 40, 5},   {50, 50, 3},   {64, 64, 9},   {65, 65, 2},   {100, 100, 7}, {128, 128, 3},
        {129, 129, 3}, {171, 171, 2}, {256, 256, 3}, {257, 257, 2}, {48, 48, 700}, {520, 520, 2}};
    for (size_t s = 0; s < COUNT(shapes); s++)
        if (shapes[s].rows * shapes[s].count <= sized(200, 800, 40000) && sampled(s))
            exercise_random(shapes[s], varied(s));
}

static void rectangular(void)
{
    static const batch_shape shapes[] = {{1, 7, 9},   {7, 1, 9},   {5, 8, 33},   {16, 3, 17},
                                         {9, 32, 5},  {32, 20, 5}, {33, 4, 6},   {4, 33, 6},
                                         {90, 40, 3}, {40, 90, 3}, {600, 20, 4}, {2500, 36, 20}};
    for (size_t s = 0; s < COUNT(shapes) && shapes[s].rows <= sized(600, 600, 2500); s++)
        if (sampled(s))
            exercise_random(shapes[s], varied(s));
}

static void ties(void)
{
    static const batch_shape shapes[] = {{3, 3, 40},   {8, 8, 40},  {16, 16, 20}, {32, 32, 10},
                                         {32, 13, 10}, {60, 60, 4}, {300, 70, 3}, {130, 130, 2}};
    for (size_t s = 0; s < COUNT(shapes); s++)
        if (sampled(s))
            exercise_ties(context(), shapes[s].rows, shapes[s].cols, shapes[s].count, varied(s));
}

static void right_hand_side_widths(void)
{
    static const int64_t orders[] = {7, 16, 30, 70};
    static const int64_t widths[] = {1, 3, 16, 45};
    for (size_t o = 0; o < COUNT(orders); o++) {
        if (!sampled(o))
            continue;
        dense a = random_batch(orders[o], orders[o], 5);
        begin_shape(a, varied(o));
        problem p = run_getrf(context(), a, varied(o));
        for (size_t c = 0; c < 3 * COUNT(widths); c++)
            run_getrs(&p, (gpulu_trans)(c % 3), widths[c / 3], varied(c));
        end_case();
    }
}

static void storage_and_places(void)
{
    static const storage kinds[] = {STRIDED, LISTED, MIXED};
    for (size_t c = 0; c < COUNT(kinds) * place_count(); c++) {
        layout how = {.kind = kinds[c % 3], .where = place_at(c / 3), .pad = 1, .gap = 2};
        how.misaligned = c % 2 == 1;
        if (dealt(c) || (place_count() == 1 && suite.level > REDUCED)) {
            exercise_random((batch_shape){6, 6, 10}, how);
            exercise_random((batch_shape){40, 40, 6}, how);
        }
    }
}

/* Members side by side in the rows of one array: the stride is less than ld, yet none overlap. */
static void interleaved_members(void)
{
    enum { N = 5, MEMBERS = 4 };
    dense a = random_batch(N, N, MEMBERS);
    array *stored = array_strided(a, own_element(), home(), (steps){1, N * MEMBERS, N}, false);
    operand m = {.rows = N, .cols = N, .count = MEMBERS, .parts = 1, .part = {stored}};
    MUST(gpulu_matrix_wrap(context(), suite.type, N, N, MEMBERS, stored->data, stored->ld, N,
                           &m.handle));
    problem p = run_getrf_on(context(), a, &m);
    run_getri(&p);
    gpulu_matrix_destroy(m.handle);
}

static void failed_members(void)
{
    static const int64_t orders[] = {2, 8, 15, 32, 45, 140};
    for (size_t o = 0; o < COUNT(orders) && orders[o] <= sized(45, 140, 140); o++) {
        int64_t n = orders[o];
        if (!sampled(o))
            continue;
        begin_case("failed members");
        dense a = random_batch(n, n, 9);
        assign(column(member(a, 1), n / 2), zeros(n, 1, 1));
        assign(member(a, 8), zeros(n, n, 1));
        exercise(context(), a, varied(o));
        *at(member(a, 0), n - 1, 0) = NAN;
        *at(member(a, 3), 0, n - 1) = INFINITY;
        assign(member(a, 6), constant(n, n, NAN));
        exercise(context(), a, varied(o + 1));
        end_case();
    }
}

static void ill_conditioned_members(void)
{
    static const int64_t orders[] = {8, 16, 32, 64, 100};
    for (size_t o = 0; o < COUNT(orders); o++) {
        int64_t n = orders[o];
        dense a = zeros(n, n, 3);
        assign(member(a, 0), conditioned(n, 0.1 / epsilon()));
        assign(member(a, 1), gaussian_kernel(n));
        assign(member(a, 2), grade(random_matrix(n, n), 4, 4));
        exercise(context(), a, at_home());
    }
}

/* One dimension of a CUDA grid ends at 65535. */
static void beyond_65535(void)
{
    for (int64_t count = 65535; count <= 65537; count++) {
        if (count < 65537 && !dealt((size_t)count))
            continue;
        begin_case("singular last member");
        dense a = periodic_batch(2, 2, count);
        assign(column(member(a, count - 1), 1), zeros(2, 1, 1));
        exercise(context(), a, varied((size_t)count));
        end_case();
    }
}

static void host_batch_in_chunks(void)
{
    exercise_random((batch_shape){16, 16, sized(0, 1000, 9000)}, on_host());
}

/* One sound member stands alone between failed ones, and its twins do not. */
static void equal_members_among_failed_ones(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "inverse_order", 0);
    for (size_t s = 0; s < 3; s++) {
        const int64_t n = sized(70, 129, 129);
        const layout how = {.kind = s == 1 ? LISTED : STRIDED, .where = s == 2 ? HOST : home()};
        if (suite.level == REDUCED && s == 2)
            continue;
        dense a = repeated(random_matrix(n, n), 5);
        assign(column(member(a, 1), 3), zeros(n, 1, 1));
        *at(member(a, 4), 2, n - 1) = NAN;
        begin_shape(a, how);
        problem p = run_getrf(c, a, how);
        dense x = run_getri(&p);
        EXPECT(p.sound && same_bits(member(x, 0), member(x, 2)) &&
               same_bits(member(x, 0), member(x, 3)));
        end_case();
    }
}

const test batch_tests[] = {
    {"equal-among-failed", equal_members_among_failed_ones, "sdcZ", ON_BACKENDS, REDUCED},
    {"small-orders", small_orders, "sdcz", ON_ALL, REDUCED},
    {"larger-orders", larger_orders, "sdcz", ON_ALL, REDUCED},
    {"rectangular", rectangular, "sdcz", ON_ALL, REDUCED},
    {"ties", ties, "sdcz", ON_OURS, REDUCED},
    {"widths", right_hand_side_widths, "sdcz", ON_ALL, REDUCED},
    {"storage", storage_and_places, "sdCz", ON_ALL, REDUCED},
    {"interleaved", interleaved_members, "sdcz", ON_ALL, NORMAL},
    {"failed-members", failed_members, "sdcz", ON_ALL, REDUCED},
    {"ill-conditioned", ill_conditioned_members, "sdcz", ON_ALL, NORMAL},
    {"beyond-65535", beyond_65535, "sdcz", ON_ALL, NORMAL},
    {"host-chunks", host_batch_in_chunks, "sz", ON_ALL, NORMAL},
    {0},
};
