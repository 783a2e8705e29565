/* Overridden constants take small matrices down the routes that large ones take by themselves. */
#include "harness.h"

static void exercise_random(gpulu_context *c, int64_t rows, int64_t cols, int64_t count, layout how)
{
    begin_case("random");
    exercise(c, random_batch(rows, cols, count), how);
    end_case();
}

static gpulu_context *small_context(void)
{
    gpulu_context *c = fresh_context();
    tune_small(c);
    return c;
}

static void look_ahead(void)
{
    static const int64_t shapes[][2] = {{49, 49}, {130, 50}, {50, 300}, {97, 97}, {450, 450}};
    gpulu_context *c = small_context();
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][0] <= sized(130, 450, 450); s++)
        if (sampled(s))
            exercise_random(c, shapes[s][0], shapes[s][1], 1, at_home());
    if (suite.level == REDUCED)
        return;
    exercise_ties(c, 150, 140, 1, at_home());
    exercise(c, conditioned(120, 0.1 / epsilon()), at_home());
    dense a = random_matrix(100, 100);
    *at(a, 0, 70) = NAN;
    exercise(c, a, at_home());
}

/* More pivots in a step than one list of swaps holds. */
static void wide_steps(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "short_rows", 0);
    tune(c, "look_ahead_from", 100);
    tune(c, "defer_from", 600);
    for (size_t t = 0; t < 3; t++) {
        int64_t n = (256 << t) + 70;
        tune(c, "least_block", 256 << t);
        if (t == 0 || (dealt(t) && n <= sized(0, 600, 1100)))
            exercise_random(c, n, n, 1, varied(t));
    }
}

static void overlapped_travel(void)
{
    static const int64_t shapes[][2] = {{70, 70}, {140, 64}, {64, 140}, {131, 131}, {600, 600}};
    gpulu_context *c = small_context();
    for (size_t s = 0; s < COUNT(shapes) && shapes[s][0] <= sized(140, 140, 600); s++) {
        if (s == 4 ? !dealt(s) : !sampled(s))
            continue;
        layout how = {.where = s % 2 && on(ON_GPU) ? PINNED : HOST, .pad = (int64_t)s};
        exercise_random(c, shapes[s][0], shapes[s][1], 1, how);
    }
    if (suite.level == REDUCED)
        return;
    exercise_ties(c, 120, 120, 1, on_host());
    dense a = random_matrix(90, 90);
    *at(a, 3, 80) = INFINITY;
    exercise(c, a, on_host());
}

static void solves_in_pieces(void)
{
    gpulu_context *c = small_context();
    int64_t n = sized(70, 200, 200);
    problem p = run_getrf(c, random_matrix(n, n), at_home());
    for (size_t t = 0; t < 6; t++)
        if (sampled(t))
            run_getrs(&p, (gpulu_trans)(t % 3), t < 3 ? 5 : 170, t % 2 ? at_home() : on_host());
}

/* Each length of the wide triangle's loop, and a triangle of two such leaves. */
static void wide_triangles(void)
{
    static const int64_t orders[] = {65, 130, 223, 256, 290};
    gpulu_context *c = fresh_context();
    tune(c, "few_columns", 0);
    tune(c, "column_solve_order", 0);
    for (size_t s = 0; s < COUNT(orders) && orders[s] <= sized(223, 0, 290); s++) {
        if (!sampled(s))
            continue;
        const problem p = run_getrf(c, random_matrix(orders[s], orders[s]), varied(s));
        for (size_t t = 0; t < 3; t++)
            run_getrs(&p, (gpulu_trans)t, s == 3 ? 2203 : 3 + 8 * (int64_t)t, varied(s + t));
        if (orders[s] <= sized(130, 0, 290))
            run_getri(&p);
    }
}

/* Our own products, with ragged tiles and one to four of them along the inner size; then cuBLAS's
 * in their place. */
static void small_products(void)
{
    static const int64_t cases[][3] = {{45, 45, 7}, {97, 75, 33}, {70, 130, 64}, {230, 230, 100}};
    gpulu_context *c = fresh_context();
    tune(c, "short_rows", 0);
    tune(c, "wide_triangle", 0);
    for (size_t s = 0; s < COUNT(cases) && cases[s][0] <= sized(97, 230, 230); s++) {
        if (!sampled(s))
            continue;
        tune(c, "least_block", cases[s][2]);
        tune(c, "small_product", INT32_MAX);
        exercise_random(c, cases[s][0], cases[s][1], 1, varied(s));
        tune(c, "small_product", 0);
        exercise_random(c, cases[s][0], cases[s][1], 1, varied(s));
    }
}

static void batches_in_chunks(void)
{
    const layout layouts[] = {at_home(),
                              on_host(),
                              {.kind = LISTED, .where = home(), .gap = 1},
                              {.kind = MIXED, .pad = 1}};
    gpulu_context *c = small_context();
    for (size_t l = 0; l < 2 * COUNT(layouts); l++) {
        if (!sampled(l))
            continue;
        int64_t n = l % 2 ? 40 : 16;
        int64_t count = (l % 2 ? sized(10, 23, 23) : 150) / (suite.type == GPULU_FLOAT ? 1 : 2);
        begin_case("two failed members");
        dense a = random_batch(n, n, count);
        assign(column(member(a, count - 1), 2), zeros(n, 1, 1));
        *at(member(a, count / 2), 1, 1) = NAN;
        exercise(c, a, layouts[l / 2]);
        end_case();
    }
}

/* The one-step getrs that large batches of middling order get. */
static void batch_solves(void)
{
    static const int64_t orders[] = {33, 64, 81, 129, 256};
    gpulu_context *c = fresh_context();
    tune(c, "batch_solve_from", 1);
    for (size_t s = 0; s < COUNT(orders) && orders[s] <= sized(81, 256, 256); s++) {
        begin_case("n=%" PRId64, orders[s]);
        dense a = random_batch(orders[s], orders[s], 5);
        assign(member(a, 1), conditioned(orders[s], 0.1 / epsilon()));
        assign(member(a, 3), zeros(orders[s], orders[s], 1));
        problem p = run_getrf(c, a, varied(s));
        for (size_t t = 0; t < 3; t++)
            run_getrs(&p, (gpulu_trans)t, 1 + (int64_t)((s + t) % 4), varied(s + t));
        end_case();
    }
}

/* No whole-matrix kernels, and leaves that are not full. */
static void small_leaves(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "small_order", 0);
    for (int64_t n = 1; n <= 31; n += 10)
        if (sampled((size_t)n / 10))
            exercise_random(c, n, n, 1 + n / 10 % 2 * 4, varied((size_t)n));
    tune(c, "short_rows", 0);
    tune(c, "triangle_leaf", 16);
    tune(c, "panel_width", 4);
    tune(c, "few_columns", 0);
    tune(c, "column_solve_order", 0);
    exercise_random(c, sized(18, 75, 75), sized(18, 75, 75), 1, at_home());
}

static void check_panel(gpulu_context *c, int64_t rows, int64_t cols)
{
    exercise_random(c, rows, cols, 1, at_home());
    if (suite.level > REDUCED) {
        exercise_ties(c, rows - 1, cols, 1, varied((size_t)rows));
        dense a = random_matrix(rows, cols);
        assign(column(a, cols / 2), constant(rows, 1, NAN));
        exercise(c, a, at_home());
    }
}

static void panel_shapes(void)
{
    for_each_panel_shape(fresh_context(), "", check_panel);
}

static gpulu_context *grid_context(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "short_rows", 0);
    tune(c, "cluster_blocks", 0);
    tune(c, "panel_threads", 32);
    return c;
}

/* A call with more launches of a grid than there are tags for. */
static void many_grids(void)
{
    gpulu_context *c = grid_context();
    tune(c, "panel_width", 1);
    exercise_random(c, 270, sized(70, 0, 140), 1, at_home());
}

/* Members that share a launch, more of them than fit one, and one to a launch. */
static void batches_in_grids(void)
{
    exercise_random(grid_context(), 300, 9, 3, varied(1));
    exercise_random(grid_context(), 2100, 3, sized(16, 0, 31), at_home());
    gpulu_context *shared = grid_context();
    MUST(gpulu_set_option(shared, GPULU_OPTION_SHARED_DEVICE, 1));
    exercise_random(shared, 2100, 3, 2, at_home());
}

static void widest_panels(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "short_rows", 0);
    tune(c, "panel_width", 256);
    tune(c, "least_block", 256);
    tune(c, "wide_rows", 0);
    tune(c, "panel_passes", 16);
    exercise_random(c, 256, 256, 1, at_home());
    exercise_random(c, 1300, 300, 1, at_home());
    exercise_random(c, 300, 260, 3, at_home());
    exercise_ties(c, 700, 260, 1, at_home());
}

const test tuned_tests[] = {
    {"look-ahead", look_ahead, "sdcz", ON_BACKENDS, REDUCED},
    {"wide-steps", wide_steps, "sdcz", ON_BACKENDS, NORMAL},
    {"overlapped-travel", overlapped_travel, "sdcZ", ON_BACKENDS, REDUCED},
    {"solves-in-pieces", solves_in_pieces, "sdCz", ON_BACKENDS | ON_VENDOR, REDUCED},
    {"wide-triangles", wide_triangles, "sdcz", ON_NATIVE, REDUCED},
    {"small-products", small_products, "sdcz", ON_NATIVE, REDUCED},
    {"batches-in-chunks", batches_in_chunks, "Sdcz", ON_BACKENDS | ON_VENDOR, REDUCED},
    {"batch-solves", batch_solves, "sdcz", ON_CPU | ON_NATIVE, REDUCED},
    {"small-leaves", small_leaves, "sDcz", ON_BACKENDS, REDUCED},
    {"panel-shapes", panel_shapes, "sdcz", ON_NATIVE, REDUCED},
    {"many-grids", many_grids, "sDcz", ON_NATIVE, REDUCED},
    {"batches-in-grids", batches_in_grids, "sdCz", ON_NATIVE, REDUCED},
    {"widest-panels", widest_panels, "sdcz", ON_CPU | ON_NATIVE, NORMAL},
    {0},
};
