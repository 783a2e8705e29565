/* gpulu_set_active. */
#include "gpu.h"
#include "harness.h"
#include "limit.h"

/* A batch with its right-hand sides and its mask, and what they held after the last call. */
typedef struct masked {
    dense a, b;
    const operand *stored, *sides;
    array *mask;
    dense lu, x;
    int32_t *pivots, *info;
} masked;

/* Member k is active if bit k % 8 of the pattern is set. Any value but 0 will do for that. */
static bool is_active(unsigned pattern, int64_t k)
{
    return pattern >> k % 8 & 1;
}

static void set_pattern(const masked *m, unsigned pattern)
{
    dense values = zeros(m->a.count, 1, 1);
    for (int64_t k = 0; k < m->a.count; k++)
        *at(values, k, 0) = is_active(pattern, k) ? (k % 2 ? -5 : 1) : 0;
    array_write(m->mask, values);
}

static masked masked_of(gpulu_context *c, dense a, layout how, place mask_place)
{
    masked m = {.a = a, .b = random_batch(a.rows, 3, a.count)};
    m.stored = operand_of(c, a, how);
    m.sides = operand_of(c, m.b, how);
    m.mask = array_blank(INT32, a.count, mask_place);
    MUST(gpulu_set_active(m.stored->handle, m.mask->data));
    return m;
}

static void read_back(masked *m)
{
    m->pivots = scratch(smaller(m->a.rows, m->a.cols) * m->a.count, sizeof(int32_t));
    m->info = scratch(m->a.count, sizeof(int32_t));
    MUST(gpulu_get_pivots(m->stored->handle, m->pivots));
    MUST(gpulu_get_info(m->stored->handle, m->info));
    m->lu = operand_read(m->stored);
    m->x = operand_read(m->sides);
}

/* The members of the two patterns have been factored and solved once. The rest are untouched. */
static void check_members(masked *m, unsigned factored, unsigned solved)
{
    const int64_t length = smaller(m->a.rows, m->a.cols);
    read_back(m);
    for (int64_t k = 0; k < m->a.count; k++) {
        begin_case("member %" PRId64, k);
        const int32_t *pivots = m->pivots + k * length;
        EXPECT_EQUAL(m->info[k], is_active(factored, k) ? 0 : GPULU_INFO_NOT_FACTORED);
        if (is_active(factored, k))
            check_factors(NULL, member(m->a, k), member(m->lu, k), pivots);
        else
            expect_matrix(member(m->lu, k), member(m->a, k), 0, "a skipped member");
        for (int64_t i = 0; i < length && !is_active(factored, k); i++)
            EXPECT_EQUAL(pivots[i], i + 1);
        if (is_active(solved, k))
            check_solution(NULL, member(m->a, k), GPULU_NO_TRANS, member(m->b, k), member(m->x, k));
        else
            EXPECT(same_bits(member(m->x, k), member(m->b, k)));
        end_case();
    }
}

/* Three calls, each on members of its own. Members 3, 11, ... are never active, and hold NaN. */
static void exercise_masks(gpulu_context *c, dense a, layout how, place mask_place)
{
    begin_shape(a, how);
    for (int64_t k = 3; k < a.count; k += 8)
        *at(member(a, k), 0, 0) = NAN;
    masked m = masked_of(c, a, how, mask_place);
    const bool square = a.rows == a.cols;
    set_pattern(&m, 0x46);
    EXPECT_OK(gpulu_getrf(m.stored->handle));
    check_members(&m, 0x46, 0);
    set_pattern(&m, 0x31);
    EXPECT_OK(square ? gpulu_gesv(m.stored->handle, m.sides->handle)
                     : gpulu_getrf(m.stored->handle));
    check_members(&m, 0x77, square ? 0x31 : 0);
    if (square) {
        set_pattern(&m, 0x42);
        EXPECT_OK(gpulu_getrs(m.stored->handle, GPULU_NO_TRANS, m.sides->handle));
        check_members(&m, 0x77, 0x73);
    }
    end_case();
}

static void shapes_and_layouts(void)
{
    static const int64_t shapes[][3] = {
        {1, 1, 9},  {5, 5, 37},  {16, 16, 9}, {32, 32, 9},   {53, 53, 9},    {7, 40, 5},
        {40, 7, 5}, {40, 40, 1}, {9, 4, 11},  {150, 150, 5}, {40, 40, 1100}, {1030, 1030, 3}};
    for (size_t s = 0; s < (size_t)sized(9, 10, 12); s++)
        if (sampled(s) && (s < 10 || dealt(s)))
            exercise_masks(context(), random_batch(shapes[s][0], shapes[s][1], shapes[s][2]),
                           varied(s), place_at(s));
}

/* Host batches in several chunks, and the algorithms of large members. */
static void chunks_and_large_members(void)
{
    gpulu_context *c = fresh_context();
    tune_small(c);
    tune(c, "alone_above", 0);
    exercise_masks(c, random_batch(20, 20, 43), on_host(), home());
    exercise_masks(c, random_batch(140, 35, 7), on_host(), HOST);
    exercise_masks(c, random_batch(sized(40, 170, 170), sized(40, 170, 170), 7), at_home(), home());
    exercise_masks(c, random_matrix(70, 70), on_host(), HOST);
}

static void out_of_core(void)
{
    const int64_t n = streamed_order();
    gpulu_context *c = limited_context(n, n);
    /* That limit is made for getrf, and gesv needs a little more. */
    MUST(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT,
                          option(c, GPULU_OPTION_MEMORY_LIMIT) + 4096));
    exercise_masks(c, random_batch(n, n, 2), on_host(), home());
    EXPECT_TEXT(gpulu_last_path(c), " out-of-core");
}

static void check_statuses(int64_t n)
{
    begin_case("n=%" PRId64, n);
    dense a = random_batch(n, n, 4);
    assign(column(member(a, 1), 2), zeros(n, 1, 1));
    *at(member(a, 2), 1, 1) = INFINITY;
    masked m = masked_of(context(), a, at_home(), home());
    gpulu_matrix *lu = m.stored->handle;
    set_pattern(&m, 0x3);
    EXPECT_STATUS(gpulu_getrf(lu), GPULU_SINGULAR);
    set_pattern(&m, 0x4);
    EXPECT_STATUS(gpulu_getrf(lu), GPULU_NOT_FINITE);
    set_pattern(&m, 0);
    EXPECT_OK(gpulu_gesv(lu, m.sides->handle));
    EXPECT_OK(gpulu_getrs(lu, GPULU_TRANS, m.sides->handle));
    set_pattern(&m, 0x2);
    EXPECT_STATUS(gpulu_getrs(lu, GPULU_NO_TRANS, m.sides->handle), GPULU_SINGULAR);
    EXPECT_TEXT(gpulu_last_error(), "matrix 1 of lu");
    set_pattern(&m, 0x8);
    EXPECT_STATUS(gpulu_getrs(lu, GPULU_NO_TRANS, m.sides->handle), GPULU_INVALID_STATE);
    EXPECT_TEXT(gpulu_last_error(), "matrix 3 of lu has not been factored");
    read_back(&m);
    EXPECT(same_bits(m.x, m.b));
    EXPECT(m.info[0] == 0 && m.info[1] == 3 && m.info[2] == GPULU_INFO_NOT_FINITE &&
           m.info[3] == GPULU_INFO_NOT_FACTORED);

    /* Without the mask, the sound member is solved and the others are left. */
    MUST(gpulu_set_active(lu, NULL));
    EXPECT_STATUS(gpulu_getrs(lu, GPULU_NO_TRANS, m.sides->handle), GPULU_INVALID_STATE);
    read_back(&m);
    check_solution(NULL, member(a, 0), GPULU_NO_TRANS, member(m.b, 0), member(m.x, 0));
    for (int64_t k = 1; k < 4; k++)
        EXPECT(same_bits(member(m.x, k), member(m.b, k)));
    end_case();
}

static void statuses(void)
{
    check_statuses(6);
    check_statuses(45);
}

static void other_calls_disregard_it(void)
{
    const int64_t n = dealt(0) || dealt(1) ? 7 : 36;
    masked m = masked_of(context(), random_batch(n, n, 2), at_home(), home());
    gpulu_matrix *lu = m.stored->handle;
    double norm[2], log_abs[2], phase[2], rcond[2];
    set_pattern(&m, 0x1);
    EXPECT_OK(gpulu_norm1(lu, norm));
    EXPECT(norm[1] > 0);
    EXPECT_OK(gpulu_getrf(lu));
    set_pattern(&m, 0);
    EXPECT_STATUS(gpulu_logdet(lu, log_abs, phase), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_rcond(lu, norm, rcond), GPULU_INVALID_STATE);
    EXPECT(isfinite(log_abs[0]) && rcond[0] > 0);
    EXPECT(isnan(log_abs[1]) && isnan(phase[1]) && isnan(rcond[1]));
    EXPECT_STATUS(gpulu_getri(lu), GPULU_INVALID_STATE);
    const dense once = operand_read(m.stored);
    check_inverse(NULL, member(m.a, 0), member(once, 0));
    EXPECT(same_bits(member(once, 1), member(m.a, 1)));
    EXPECT_OK(gpulu_inverse(lu));
    check_inverse(NULL, member(m.a, 1), member(operand_read(m.stored), 1));

    /* It is plain again, so a skipped member's earlier info does not last. */
    m.a = operand_read(m.stored);
    set_pattern(&m, 0x2);
    EXPECT_OK(gpulu_getrf(lu));
    check_members(&m, 0x2, 0);
}

static void refusals(void)
{
    masked m = masked_of(context(), random_batch(4, 4, 3), on_host(), HOST);
    set_pattern(&m, 0x2);
    EXPECT_STATUS(gpulu_set_active(NULL, m.mask->data), GPULU_INVALID_ARGUMENT);
    EXPECT_STATUS(gpulu_set_active(m.stored->handle, (void *)((char *)m.mask->data + 1)),
                  GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "active");
    EXPECT_OK(gpulu_getrf(m.stored->handle));
    check_members(&m, 0x2, 0);
}

#if GPULU_HAVE_CUDA

static void check_graph(int64_t n, int64_t count, int64_t alone_above)
{
    begin_case("n=%" PRId64 " count=%" PRId64, n, count);
    cudaStream_t stream = new_stream();
    gpulu_context *c = context_on(stream, true);
    tune(c, "alone_above", alone_above);
    masked m = masked_of(c, random_batch(n, n, count), at_home(), DEVICE);
    gpulu_matrix *a = m.stored->handle;
    set_pattern(&m, 0);
    EXPECT_OK(gpulu_gesv(a, m.sides->handle));
    check_members(&m, 0, 0);

    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    MUST(gpulu_set_active(a, scratch(count, sizeof(int32_t))));
    EXPECT_STATUS(gpulu_getrf(a), GPULU_INVALID_STATE);
    MUST(gpulu_set_active(a, m.mask->data));
    EXPECT_OK(gpulu_gesv(a, m.sides->handle));
    cudaGraphExec_t replay = end_capture(stream);
    set_pattern(&m, 0x0a);
    CUDA(cudaGraphLaunch(replay, stream));
    check_members(&m, 0x0a, 0x0a);
    set_pattern(&m, 0x11);
    CUDA(cudaGraphLaunch(replay, stream));
    check_members(&m, 0x1b, 0x1b);
    end_case();
}

static void graph_sees_changes(void)
{
    check_graph(6, 21, 1024);
    check_graph(sized(40, 150, 150), 5, 1024);
    check_graph(sized(40, 150, 150), 5, 0);
    check_graph(sized(40, 150, 150), 1, 0);
}

#endif

const test mask_tests[] = {
    {"shapes", shapes_and_layouts, "sdcz", ON_ALL, REDUCED},
    {"chunks", chunks_and_large_members, "sDz", ON_BACKENDS, REDUCED},
    {"out-of-core", out_of_core, "sD", ON_ALL & ~ON_AUTO, REDUCED},
    {"statuses", statuses, "sDcz", ON_ALL, REDUCED},
    {"other-calls", other_calls_disregard_it, "SdCz", ON_ALL, REDUCED},
    {"refusals", refusals, "d", ON_ALL, REDUCED},
#if GPULU_HAVE_CUDA
    {"graph", graph_sees_changes, "sDz", ON_NATIVE, REDUCED},
#endif
    {0},
};
