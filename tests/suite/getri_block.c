/* Blocks of the inverse, against the same blocks of getri's result. */
#include "harness.h"
#include "limit.h"

typedef struct window {
    int64_t i, j, rows, cols;
} window;

/* Well-conditioned members, so that two ways to their inverses agree closely. */
static dense sound_batch(int64_t n, int64_t count)
{
    dense a = zeros(n, n, smaller(count, 5));
    for (int64_t k = 0; k < a.count; k++)
        assign(member(a, k), conditioned(n, 10));
    return repeated(a, count);
}

static dense inverse_of(dense a)
{
    problem p = run_getrf(context(), a, at_home());
    if (!p.sound)
        abandon("the matrix could not be factored");
    return run_getri(&p);
}

static void check_block(const problem *p, dense inverse, window w, layout how)
{
    begin_case("%" PRId64 "x%" PRId64 " at (%" PRId64 ", %" PRId64 ") %s", w.rows, w.cols, w.i, w.j,
               layout_name(how));
    /* What the block held must not matter. */
    dense before = repeated(constant(w.rows, w.cols, 7), inverse.count);
    for (int64_t e = 0; e < elements(before); e += 3)
        before.values[e] = INFINITY;
    const operand *block = operand_of(p->context, before, how);
    EXPECT_STATUS(gpulu_getri_block(p->stored->handle, w.i, w.j, block->handle),
                  elements(before) > 0 ? p->status : GPULU_OK);
    dense wanted = part_of(inverse, w.i, w.j, w.rows, w.cols);
    for (int64_t k = 0; k < inverse.count; k++)
        if (p->info[k] != 0)
            assign(member(wanted, k), member(before, k));
    expect_matrix(operand_read(block), wanted, 2000 * epsilon(), "the block");
    end_case();
}

static layout any_layout(size_t index)
{
    if (index % 3 != 2)
        return varied(index);
    return (layout){.where = place_at(index / 3), .order = ROW_MAJOR + index / 3 % 4};
}

static void check_blocks(gpulu_context *c, dense a, layout how, size_t start)
{
    const int64_t n = a.rows;
    const int64_t few = smaller(n, 3);
    const int64_t some = smaller(n, 18);
    const int64_t i = random_below(n);
    const int64_t j = random_below(n);
    const window windows[] = {{0, 0, n, n},
                              {0, 0, some, some},
                              {n - some, n - some, some, some},
                              {n - few, 0, few, n},
                              {0, n - few, n, few},
                              {i, j, 1 + random_below(n - i), 1 + random_below(n - j)},
                              {n / 5, n / 5, n - n / 5, n - n / 5},
                              {n - few, n - some, few, some},
                              {0, 0, n, n},
                              {i, j, 1, 1},
                              {n, 0, 0, n}};
    begin_shape(a, how);
    dense inverse = inverse_of(a);
    problem p = run_getrf(c, a, how);
    for (size_t w = 0; w < COUNT(windows) && p.sound; w++)
        if (suite.level > REDUCED || (w + start) % 2 == 0)
            check_block(&p, inverse, windows[w], any_layout(start + w));
    if (p.sound)
        expect_matrix(operand_read(p.stored), p.lu, 0, "the factors afterwards");
    end_case();
}

static void sizes(void)
{
    static const int64_t shapes[][2] = {{1, 1},  {2, 3},  {9, 40},  {32, 1},  {33, 3},
                                        {70, 1}, {70, 2}, {131, 1}, {300, 1}, {40, 300}};
    for (size_t s = 0; s < (size_t)sized(8, 9, COUNT(shapes)); s++)
        if (sampled(s))
            check_blocks(context(), sound_batch(shapes[s][0], shapes[s][1]), any_layout(s), s);
}

static void failed_members(void)
{
    for (size_t s = 0; s < 6; s++) {
        const int64_t n = s % 2 ? 12 : 40;
        dense a = sound_batch(n, s < 4 ? 5 : 1);
        assign(column(member(a, a.count / 2), 3), zeros(n, 1, 1));
        if (s > 1)
            *at(member(a, a.count - 1), 1, 2) = NAN;
        if (sampled(s))
            check_blocks(context(), a, s / 2 == 1 ? on_host() : at_home(), s);
    }
}

static void in_pieces_and_chunks(void)
{
    gpulu_context *c = fresh_context();
    tune_small(c);
    tune(c, "async_columns", 5);
    tune(c, "work_bytes", 1);
    check_blocks(c, sound_batch(sized(70, 150, 150), 1), at_home(), 1);
    if (suite.level > REDUCED)
        check_blocks(c, sound_batch(40, 70), on_host(), 0);
}

static void streamed(void)
{
    const int64_t n = streamed_order();
    gpulu_context *c = limited_context(n, n);
    dense a = sound_batch(n, 1);
    dense inverse = inverse_of(a);
    problem p = run_getrf(c, a, on_host());
    const window windows[] = {{n - 20, 70, 18, 18}, {66, 3, 4, 50}, {0, 0, n, n}};
    for (size_t w = 0; w < (size_t)sized(2, 3, 3) && p.sound; w++) {
        check_block(&p, inverse, windows[w], w == 1 ? at_home() : on_host());
        EXPECT_TEXT(gpulu_last_path(c), " out-of-core");
    }
    EXPECT(context_peak_memory(c) <= option(c, GPULU_OPTION_MEMORY_LIMIT));
}

/* With few swaps, the last corner depends only on the last corner of the factors. So the rest can
 * be spoiled behind the handle's back. */
static void skips_the_zeros(void)
{
    enum { N = 200, UNUSED = 64 };
    dense a = scaled(random_matrix(N, N), 0x1p-8);
    for (int64_t i = 0; i < N; i++)
        *at(a, i, i) = 1;
    swap_rows(a, UNUSED + 5, N - 2);
    swap_rows(a, 3, 100);
    dense inverse = inverse_of(a);
    problem p = run_getrf(context(), a, at_home());
    dense spoiled = copy_of(p.lu);
    for (int64_t e = 0; e < elements(spoiled); e++)
        if (e % N < UNUSED || e / N < UNUSED)
            spoiled.values[e] = NAN;
    array_write(p.stored->part[0], spoiled);
    check_block(&p, inverse, (window){N - 18, N - 18, 18, 18}, at_home());
    check_block(&p, inverse, (window){N - 2, N - 18, 2, 18}, at_home());
}

/* LAPACK never names a row above the diagonal, but gpulu_set_pivots accepts it. */
static void pivots_that_point_up(void)
{
    enum { N = 100 };
    dense factors = scaled(random_matrix(N, N), 0x1p-8);
    int32_t pivots[N];
    for (int64_t i = 0; i < N; i++) {
        *at(factors, i, i) = 1;
        pivots[i] = i == N - 1 ? 2 : (int32_t)i + 1;
    }
    const operand *whole = operand_of(context(), factors, at_home());
    MUST(gpulu_set_pivots(whole->handle, pivots));
    MUST(gpulu_getri(whole->handle));
    problem p = {.context = context(),
                 .stored = operand_of(context(), factors, at_home()),
                 .info = (int32_t[]){0}};
    MUST(gpulu_set_pivots(p.stored->handle, pivots));
    check_block(&p, operand_read(whole), (window){0, N - 3, N, 3}, at_home());
}

static void refusals(void)
{
    gpulu_context *c = context();
    dense a = sound_batch(6, 1);
    const operand *lu = operand_of(c, a, at_home());
    const operand *block = operand_of(c, identity(2), at_home());
    EXPECT_STATUS(gpulu_getri_block(lu->handle, 0, 0, block->handle), GPULU_INVALID_STATE);
    MUST(gpulu_getrf(lu->handle));
    gpulu_matrix *inside = NULL;
    MUST(gpulu_matrix_view(lu->handle, 4, 4, 2, 2, &inside));
    const gpulu_type other = suite.type == GPULU_FLOAT ? GPULU_DOUBLE : GPULU_FLOAT;
    const struct {
        const gpulu_matrix *lu;
        int64_t i, j;
        gpulu_matrix *block;
        const char *cause;
    } cases[] = {
        {NULL, 0, 0, block->handle, "lu is NULL"},
        {lu->handle, 0, 0, NULL, "block is NULL"},
        {lu->handle, -1, 0, block->handle, "i = -1"},
        {lu->handle, 0, INT64_MAX, block->handle, "j = 9223372036854775807"},
        {lu->handle, 5, 0, block->handle,
         "2 x 2 at i = 5, j = 0 reaches outside lu, which is 6 x 6"},
        {lu->handle, 0, 5, block->handle, "reaches outside"},
        {lu->handle, 0, 0, lu->handle, "block overlaps lu"},
        {lu->handle, 0, 0, owned(inside), "block overlaps lu"},
        {lu->handle, 0, 0, created(c, other, 2, 2, 1), "type"},
        {lu->handle, 0, 0, created(c, suite.type, 2, 2, 2), "count = 2"},
        {lu->handle, 0, 0, created(fresh_context(), suite.type, 2, 2, 1), "contexts"},
        {created(c, suite.type, 6, 5, 1), 0, 0, block->handle, "not square"},
    };
    for (size_t k = 0; k < COUNT(cases); k++) {
        EXPECT_STATUS(gpulu_getri_block(cases[k].lu, cases[k].i, cases[k].j, cases[k].block),
                      GPULU_INVALID_ARGUMENT);
        EXPECT_TEXT(gpulu_last_error(), cases[k].cause);
    }
    expect_matrix(operand_read(block), identity(2), 0, "the block after the refusals");

    /* The factors stay, and a block that was factored becomes plain. */
    MUST(gpulu_getrf(block->handle));
    EXPECT_OK(gpulu_getri_block(lu->handle, 4, 4, block->handle));
    EXPECT_STATUS(gpulu_getri(block->handle), GPULU_INVALID_STATE);
    EXPECT_OK(gpulu_getri(lu->handle));
    check_inverse(NULL, a, operand_read(lu));
}

const test getri_block_tests[] = {
    {"sizes", sizes, "sdcz", ON_ALL, REDUCED},
    {"failed-members", failed_members, "sdcz", ON_ALL, REDUCED},
    {"pieces-and-chunks", in_pieces_and_chunks, "sDcz", ON_BACKENDS, REDUCED},
    {"streamed", streamed, "sdCz", ON_BACKENDS, REDUCED},
    {"skips-zeros", skips_the_zeros, "Sz", ON_BACKENDS, REDUCED},
    {"pivots-point-up", pivots_that_point_up, "d", ON_BACKENDS, REDUCED},
    {"refusals", refusals, "d", ON_BACKENDS, REDUCED},
    {0},
};
