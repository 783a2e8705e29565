/* Views: blocks of a matrix, in its own memory. */
#include <stdio.h>
#include <time.h>

#include "harness.h"

static gpulu_matrix *view_of(gpulu_matrix *parent, int64_t i, int64_t j, int64_t rows, int64_t cols)
{
    gpulu_matrix *view = NULL;
    MUST(gpulu_matrix_view(parent, i, j, rows, cols, &view));
    return owned(view);
}

static dense contents(const gpulu_matrix *m)
{
    dense shape = {0};
    MUST(gpulu_matrix_shape(m, NULL, &shape.rows, &shape.cols, &shape.count));
    array *target = array_of(zeros(shape.rows, shape.cols, shape.count), HOST, 0);
    MUST(gpulu_download(m, target->data, target->ld));
    return array_read(target);
}

static bool is_factored(const gpulu_matrix *m)
{
    int32_t pivots[64];
    return gpulu_get_pivots(m, pivots) == GPULU_OK;
}

/* [A B] lies inside a border of two, which must stay as it is. */
static void check_augmented(int64_t n, int64_t count, layout how)
{
    dense all = random_batch(n + 4, n + 7, count);
    begin_shape(all, how);
    const operand *parent = operand_of(context(), all, how);
    gpulu_matrix *inner = view_of(parent->handle, 2, 2, n, n + 3);
    gpulu_matrix *a = view_of(inner, 0, 0, n, n);
    EXPECT_OK(gpulu_gesv(a, view_of(inner, 0, n, n, 3)));
    EXPECT_OK(gpulu_getri(a));
    dense after = operand_read(parent);
    for (int64_t k = 0; k < count; k++) {
        dense old = member(all, k), now = member(after, k);
        check_solution(NULL, part_of(old, 2, 2, n, n), GPULU_NO_TRANS, part_of(old, 2, n + 2, n, 3),
                       part_of(now, 2, n + 2, n, 3));
        check_inverse(NULL, part_of(old, 2, 2, n, n), part_of(now, 2, 2, n, n));
        for (int64_t e = 0; e < n * (n + 3); e++)
            *at(now, 2 + e % n, 2 + e / n) = *at(old, 2 + e % n, 2 + e / n);
    }
    expect_matrix(after, all, 0, "the border");
    end_case();
}

static void of_every_kind_of_matrix(void)
{
    const layout layouts[] = {at_home(),
                              on_host(),
                              {.kind = CREATED, .where = home()},
                              {.kind = LISTED, .where = home(), .pad = 1},
                              {.kind = MIXED},
                              {.where = home(), .misaligned = true},
                              {.where = home(), .order = ROW_MAJOR},
                              {.where = HOST, .order = SECTION}};
    static const int64_t shapes[][2] = {{1, 2}, {6, 5}, {41, 3}, {70, 1}};
    for (size_t c = 0; c < COUNT(layouts) * COUNT(shapes); c++)
        if (sampled(c))
            check_augmented(shapes[c % 4][0], shapes[c % 4][1], layouts[c / 4]);
}

static void outlive_their_parent(void)
{
    gpulu_context *c = fresh_context();
    dense a = random_batch(8, 8, 3);
    array *source = array_of(a, home(), 0);
    void *const list[] = {source->data, array_address(source, 0, 0, 1),
                          array_address(source, 0, 0, 2)};
    for (int listed = 0; listed < 2; listed++) {
        gpulu_matrix *parent = NULL, *view = NULL;
        MUST(listed ? gpulu_matrix_wrap_pointers(c, suite.type, 8, 8, 3, list, 8, &parent)
                    : gpulu_matrix_create(c, suite.type, 8, 8, 3, &parent));
        MUST(gpulu_upload(parent, array_of(a, HOST, 0)->data, 8));
        MUST(gpulu_matrix_view(parent, 1, 2, 6, 6, &view));
        gpulu_matrix *inner = view_of(view, 1, 1, 4, 4);
        gpulu_matrix_destroy(parent);
        gpulu_matrix_destroy(view);
        /* These would take the memory, had it been given back. */
        created(c, suite.type, 8, 8, 3);
        operand_of(c, a, (layout){.kind = LISTED, .where = home()});
        expect_matrix(contents(inner), part_of(a, 2, 3, 4, 4), 0, "the last view");
    }
}

static void last_one_frees_the_memory(void)
{
    gpulu_context *c = fresh_context();
    gpulu_matrix *parent = NULL, *view = NULL;
    MUST(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, bytes_of((dense){100, 150, 1, NULL})));
    MUST(gpulu_matrix_create(c, suite.type, 100, 100, 1, &parent));
    MUST(gpulu_matrix_view(parent, 0, 0, 1, 1, &view));
    gpulu_matrix_destroy(parent);
    EXPECT_STATUS(gpulu_matrix_create(c, suite.type, 100, 100, 1, &parent), GPULU_OUT_OF_MEMORY);
    gpulu_matrix_destroy(view);
    created(c, suite.type, 100, 100, 1);
}

enum { WRITES = 11 };

/* Each call that writes a matrix, on a 4 x 4 one. `other` is factored. */
static gpulu_status write_to(gpulu_matrix *m, int which, gpulu_matrix *other)
{
    const void *values = array_of(conditioned(4, 2), HOST, 0)->data;
    gpulu_matrix *fresh = operand_of(context(), conditioned(4, 2), at_home())->handle;
    switch (which) {
    case 0:
        return gpulu_upload(m, values, 4);
    case 1:
        return gpulu_upload_split(m, values, NULL, 4);
    case 2:
        return gpulu_set_element(m, 3, 3, 0, 1, 0);
    case 3:
        return gpulu_scale(m, values);
    case 4:
        return gpulu_getrf(m);
    case 5:
        return gpulu_getri(m);
    case 6:
        return gpulu_inverse(m);
    case 7:
        return gpulu_getrs(other, GPULU_NO_TRANS, m);
    case 8:
        return gpulu_gesv(fresh, m);
    case 9:
        return gpulu_solve_refined(fresh, other, m, NULL, NULL);
    default:
        return gpulu_getri_block(other, 0, 0, m);
    }
}

static void a_write_makes_what_it_overlaps_plain(void)
{
    static const int32_t no_swaps[] = {1, 2, 3, 4, 5, 6, 7, 8};
    gpulu_matrix *other = operand_of(context(), conditioned(4, 2), at_home())->handle;
    MUST(gpulu_getrf(other));
    for (int which = 0; which < WRITES; which++) {
        begin_case("write %d", which);
        gpulu_matrix *parent = operand_of(context(), random_matrix(8, 8), at_home())->handle;
        gpulu_matrix *written = view_of(parent, 0, 0, 4, 4);
        gpulu_matrix *lower = view_of(parent, 3, 0, 5, 8);
        gpulu_matrix *const all[] = {written, parent, view_of(lower, 0, 3, 2, 2),
                                     view_of(lower, 1, 0, 4, 4), view_of(parent, 0, 4, 4, 4)};
        /* Declaring factors writes no element. */
        for (size_t m = 0; m < COUNT(all); m++)
            MUST(gpulu_set_pivots(all[m], no_swaps));
        for (size_t m = 0; m < COUNT(all); m++)
            EXPECT(is_factored(all[m]));
        EXPECT_OK(write_to(written, which, other));
        EXPECT(is_factored(written) == (which == 4));
        EXPECT(!is_factored(parent) && !is_factored(all[2]));
        EXPECT(is_factored(all[3]) && is_factored(all[4]));

        EXPECT_OK(gpulu_set_element(parent, 0, 7, 0, 1, 0));
        EXPECT(is_factored(all[3]) && !is_factored(all[4]));
        end_case();
    }
}

/* Random views are declared factored, written and replaced, beside a plain record of which must
 * then be factored. */
static void random_writes(void)
{
    enum { N = 24, VIEWS = 60, LARGEST = 5 };
    static const int32_t no_swaps[LARGEST] = {1, 2, 3, 4, 5};
    struct record {
        gpulu_matrix *handle;
        int64_t i, j, rows, cols;
        bool factored;
    } views[VIEWS] = {{0}};
    gpulu_matrix *parent = operand_of(context(), random_matrix(N, N), on_host())->handle;
    bool right = true;
    for (int64_t step = 0; step < sized(500, 5000, 500) && right; step++) {
        struct record *v = &views[random_below(VIEWS)];
        const int64_t action = v->handle ? random_below(8) : 0;
        if (action == 0) {
            gpulu_matrix_destroy(v->handle);
            *v = (struct record){.i = random_below(N - LARGEST), .j = random_below(N - LARGEST)};
            v->rows = 1 + random_below(LARGEST);
            v->cols = 1 + random_below(LARGEST);
            EXPECT_OK(gpulu_matrix_view(parent, v->i, v->j, v->rows, v->cols, &v->handle));
        } else if (action == 1) {
            EXPECT_OK(gpulu_scale(v->handle, &(double){1}));
            for (struct record *w = views; w < views + VIEWS; w++)
                w->factored &= w->i >= v->i + v->rows || v->i >= w->i + w->rows ||
                               w->j >= v->j + v->cols || v->j >= w->j + w->cols;
        } else {
            v->factored = EXPECT_OK(gpulu_set_pivots(v->handle, no_swaps));
        }
        for (const struct record *w = views; w < views + VIEWS && right; w++)
            right = !w->handle || EXPECT_EQUAL(is_factored(w->handle), w->factored);
    }
    for (size_t w = 0; w < VIEWS; w++)
        gpulu_matrix_destroy(views[w].handle);
}

/* The processor time to make `count` views of blocks that lie in `across` columns, to factor each,
 * and to destroy each. */
static double seconds_for_views(int64_t count, int64_t across)
{
    begin_case("%" PRId64 " views, %" PRId64 " across", count, across);
    gpulu_context *c = fresh_context();
    const int64_t down = count / across;
    gpulu_matrix *parent = operand_of(c, random_matrix(2 * down, 2 * across), at_home())->handle;
    gpulu_matrix **views = (gpulu_matrix **)scratch(count, sizeof(gpulu_matrix *));
    const clock_t start = clock();
    for (int64_t k = 0; k < count; k++)
        MUST(gpulu_matrix_view(parent, k / across * 2, k % across * 2, 2, 2, &views[k]));
    for (int64_t k = 0; k < count; k++)
        MUST(gpulu_getrf(views[k]));
    EXPECT(is_factored(views[0]) && is_factored(views[count - 1]));
    for (int64_t k = 0; k < count; k++)
        gpulu_matrix_destroy(views[k]);
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    end_case();
    return seconds;
}

static void many_views(void)
{
    static const int64_t widths[] = {1, 100, 3000};
    for (size_t w = 0; w < COUNT(widths); w++) {
        const double few = seconds_for_views(3000, widths[w]);
        const double many = seconds_for_views(30000, widths[w]);
        (void)fprintf(stderr, "3000 views: %.1f ms; 30000: %.1f ms\n", 1e3 * few, 1e3 * many);
        /* Ten times, with room for the caches; a search through all the views takes a hundred. */
        EXPECT(many < 35 * few);
    }
}

static void starts_plain_and_unmasked(void)
{
    const int32_t active[] = {0, 1};
    int32_t info[2];
    gpulu_matrix *parent = operand_of(context(), random_batch(5, 5, 2), at_home())->handle;
    MUST(gpulu_set_active(parent, active));
    MUST(gpulu_getrf(parent));
    gpulu_matrix *view = view_of(parent, 0, 0, 5, 5);
    EXPECT(is_factored(parent) && !is_factored(view));
    EXPECT_STATUS(gpulu_get_info(view, info), GPULU_INVALID_STATE);
    EXPECT_OK(gpulu_getrf(view));
    EXPECT_OK(gpulu_get_info(view, info));
    EXPECT(info[0] == 0 && info[1] == 0);
}

static void refusals(void)
{
    gpulu_matrix *parent = created(context(), suite.type, 5, 6, 1);
    const struct {
        int64_t i, j, rows, cols;
        const char *cause;
    } cases[] = {{-1, 0, 1, 1, "i = -1"},
                 {0, -1, 1, 1, "j = -1"},
                 {0, 0, -1, 1, "rows = -1"},
                 {0, 0, 1, INT64_MAX, "cols = "},
                 {3, 0, 3, 1, "3 x 1 at i = 3, j = 0 reaches outside matrix, which is 5 x 6"},
                 {0, 7, 0, 0, "reaches outside"}};
    for (size_t k = 0; k < COUNT(cases); k++) {
        gpulu_matrix *view = parent;
        EXPECT_STATUS(
            gpulu_matrix_view(parent, cases[k].i, cases[k].j, cases[k].rows, cases[k].cols, &view),
            GPULU_INVALID_ARGUMENT);
        EXPECT_TEXT(gpulu_last_error(), cases[k].cause);
        EXPECT(view == NULL);
    }
    EXPECT_STATUS(gpulu_matrix_view(parent, 0, 0, 1, 1, NULL), GPULU_INVALID_ARGUMENT);
    EXPECT_STATUS(gpulu_gesv(view_of(parent, 1, 0, 4, 4), view_of(parent, 0, 3, 4, 2)),
                  GPULU_INVALID_ARGUMENT);
    EXPECT_TEXT(gpulu_last_error(), "b overlaps a");
    EXPECT_OK(gpulu_inverse(view_of(parent, 5, 6, 0, 0)));
}

const test view_tests[] = {
    {"every-kind", of_every_kind_of_matrix, "sdcz", ON_ALL, REDUCED},
    {"outlive-parent", outlive_their_parent, "z", ON_BACKENDS, REDUCED},
    {"last-frees", last_one_frees_the_memory, "d", ON_BACKENDS, REDUCED},
    {"writes", a_write_makes_what_it_overlaps_plain, "d", ON_BACKENDS, REDUCED},
    {"random-writes", random_writes, "d", ON_CPU, REDUCED},
    {"many", many_views, "d", ON_CPU, NORMAL},
    {"many-on-an-idle-gpu", many_views, "d", ON_NATIVE, FULL},
    {"start-plain", starts_plain_and_unmasked, "d", ON_BACKENDS, REDUCED},
    {"refusals", refusals, "d", ON_BACKENDS, REDUCED},
    {0},
};
