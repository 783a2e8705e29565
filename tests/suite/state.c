/* Plain and factored matrices, wrapped memory, empty shapes and lifetimes. */
#include "harness.h"

enum { N = 6 };

static void expect_plain(gpulu_matrix *m)
{
    const operand *b = operand_of(context(), random_matrix(N, 1), at_home());
    double norm = 1;
    double first = UNWRITTEN;
    double second = UNWRITTEN;
    int32_t pivots[N] = {UNWRITTEN};
    EXPECT_STATUS(gpulu_getrs(m, GPULU_NO_TRANS, b->handle), GPULU_INVALID_STATE);
    EXPECT_TEXT(gpulu_last_error(), "gpulu_getrs");
    EXPECT_TEXT(gpulu_last_error(), "gpulu_getrf");
    EXPECT_STATUS(gpulu_getri(m), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_logdet(m, &first, &second), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_rcond(m, &norm, &first), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_get_pivots(m, pivots), GPULU_INVALID_STATE);
    EXPECT_STATUS(gpulu_get_pivots_strided(m, pivots, 4, 1, N), GPULU_INVALID_STATE);
    EXPECT(first == UNWRITTEN && second == UNWRITTEN && pivots[0] == UNWRITTEN);
    EXPECT(array_unchanged(b->part[0]));
}

static void new_matrices_are_plain(void)
{
    expect_plain(created(context(), suite.type, N, N, 1));
    expect_plain(operand_of(context(), identity(N), on_host())->handle);
}

static gpulu_status overwrite(gpulu_matrix *m, int way)
{
    const array *values = array_of(random_matrix(N, N), HOST, 0);
    const gpulu_matrix *other = operand_of(context(), identity(N), at_home())->handle;
    switch (way) {
    case 0:
        return gpulu_upload(m, values->data, N);
    case 1:
        return gpulu_upload_strided(m, values->data, N, 1, 0);
    case 2:
        return gpulu_upload_split(m, values->data, NULL, N);
    case 3:
        return gpulu_set_element(m, 0, 0, 0, 1, 0);
    case 4:
        return gpulu_scale(m, values->data);
    case 5:
        return gpulu_getri(m);
    case 6:
        return gpulu_getrs(run_getrf(context(), identity(N), at_home()).stored->handle, GPULU_TRANS,
                           m);
    default:
        return gpulu_solve_refined(other, operand_of(context(), identity(N), at_home())->handle, m,
                                   NULL, NULL);
    }
}

static void writing_makes_plain(void)
{
    for (int way = 0; way < 8; way++) {
        begin_case("way %d", way);
        gpulu_matrix *m =
            run_getrf(context(), random_matrix(N, N), varied((size_t)way)).stored->handle;
        EXPECT_OK(overwrite(m, way));
        expect_plain(m);
        end_case();
    }
}

static void reading_and_refusals_keep_factors(void)
{
    problem p = run_getrf(context(), random_matrix(N, N), at_home());
    gpulu_matrix *m = p.stored->handle;
    const array *values = array_of(p.a, HOST, 0);
    double number = 0;
    void *data = NULL;
    int64_t ld = 0;
    EXPECT_OK(gpulu_download(m, values->data, N));
    EXPECT_OK(gpulu_get_element(m, 0, 0, 0, &number, NULL));
    EXPECT_OK(gpulu_norm1(m, &number));
    EXPECT_OK(gpulu_matrix_data(m, 0, &data, &ld));
    EXPECT_STATUS(gpulu_upload(m, values->data, N - 1), GPULU_INVALID_ARGUMENT);
    EXPECT_STATUS(gpulu_set_element(m, N, 0, 0, 1, 0), GPULU_INVALID_ARGUMENT);
    for (size_t where = 0; where < place_count(); where++) {
        const array *bad = array_of_integers((int32_t[N]){6, 6, 6, 6, 6, 7}, N, place_at(where));
        EXPECT_STATUS(gpulu_set_pivots(m, bad->data), GPULU_INVALID_ARGUMENT);
    }
    run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
}

static void getrf_factors_what_is_there(void)
{
    problem p = run_getrf(context(), random_matrix(40, 40), at_home());
    if (p.sound)
        p = run_getrf_on(context(), p.lu, p.stored);
    dense inverse = run_getri(&p);
    if (p.sound)
        run_getrf_on(context(), inverse, p.stored);
}

static void info_outlives_getri_but_not_getrf(void)
{
    dense a = repeated(identity(N), 2);
    *at(member(a, 1), 2, 2) = 0;
    problem p = run_getrf(context(), a, at_home());
    run_getri(&p);
    int32_t info[2] = {UNWRITTEN, UNWRITTEN};
    EXPECT_OK(gpulu_get_info(p.stored->handle, info));
    EXPECT(info[0] == 0 && info[1] == 3);

    for (int round = 0; round < 2; round++) {
        a = random_batch(N, N, 2);
        *at(a, 1, 1) = round == 0 ? NAN : 1;
        array_write(p.stored->part[0], a);
        run_getrf_on(context(), a, p.stored);
    }
}

/* The library keeps no copy of wrapped memory between calls. */
static void owner_may_change_wrapped_memory(void)
{
    for (size_t where = 0; where < place_count(); where++) {
        begin_case("%s", place_name(place_at(where)));
        problem p = run_getrf(context(), random_matrix(50, 50), (layout){.where = place_at(where)});
        run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
        for (int64_t j = 0; p.sound && j < 50; j++)
            for (int64_t i = 0; i <= j; i++)
                *at(p.lu, i, j) *= 4;
        if (p.sound)
            array_write(p.stored->part[0], p.lu);
        p.a = scaled(p.a, 4);
        run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
        run_getri(&p);
        end_case();
    }
}

static void check_empty(gpulu_matrix *m, int64_t rows, int64_t cols, int64_t count)
{
    int32_t info[2] = {UNWRITTEN, UNWRITTEN};
    double numbers[3][2] = {{1, 1}, {1, 1}, {1, 1}};
    int64_t ld = larger(rows, 1);
    EXPECT_OK(gpulu_upload(m, NULL, ld));
    EXPECT_OK(gpulu_upload_strided(m, NULL, 1, ld, 0));
    EXPECT_OK(gpulu_upload_split(m, NULL, NULL, ld));
    EXPECT_OK(gpulu_download(m, NULL, ld));
    EXPECT_OK(gpulu_download_strided(m, NULL, 1, ld, 0));
    EXPECT_OK(gpulu_download_split(m, NULL, NULL, ld));
    EXPECT_OK(gpulu_scale(m, numbers));
    EXPECT_OK(gpulu_norm1(m, count ? numbers[0] : NULL));
    EXPECT_OK(gpulu_set_pivots(m, NULL));
    EXPECT_OK(gpulu_getrf(m));
    EXPECT_OK(gpulu_get_pivots(m, NULL));
    EXPECT_OK(gpulu_get_info(m, count ? info : NULL));
    EXPECT(count == 0 || (info[0] == 0 && info[1] == 0 && numbers[0][1] == 0));
    if (rows != cols)
        return;
    gpulu_matrix *b = created(context(), suite.type, rows, 2, count);
    EXPECT_OK(gpulu_getrs(m, GPULU_NO_TRANS, b));
    EXPECT_OK(gpulu_logdet(m, count ? numbers[1] : NULL, count ? numbers[2] : NULL));
    EXPECT(count == 0 || (numbers[1][1] == 0 && numbers[2][1] == 0));
    EXPECT_OK(gpulu_rcond(m, count ? numbers[0] : NULL, count ? numbers[1] : NULL));
    EXPECT(count == 0 || numbers[1][1] == 1);
    EXPECT_OK(gpulu_getri(m));
    EXPECT_OK(
        gpulu_solve_refined(m, b, created(context(), suite.type, rows, 2, count), NULL, NULL));
    EXPECT_OK(gpulu_gesvx(m, b, created(context(), suite.type, rows, 2, count), numbers[0],
                          numbers[1], numbers[2]));
    EXPECT(count == 0 || (numbers[0][1] == 1 && numbers[1][1] == 0 && numbers[2][1] == 0));
}

static void empty_handles(void)
{
    static const int64_t shapes[][3] = {{0, 0, 2}, {0, 4, 2}, {4, 0, 2}, {4, 4, 0}, {0, 0, 0}};
    for (size_t s = 0; s < COUNT(shapes); s++) {
        int64_t rows = shapes[s][0];
        int64_t cols = shapes[s][1];
        int64_t count = shapes[s][2];
        begin_case("%dx%dx%d", (int)rows, (int)cols, (int)count);
        check_empty(created(context(), suite.type, rows, cols, count), rows, cols, count);
        gpulu_matrix *m = NULL;
        MUST(gpulu_matrix_wrap(context(), suite.type, rows, cols, count, NULL, 4, 16, &m));
        check_empty(owned(m), rows, cols, count);
        MUST(gpulu_matrix_wrap_pointers(context(), suite.type, rows, cols, count, NULL, 4, &m));
        check_empty(owned(m), rows, cols, count);
        end_case();
    }
    problem p = run_getrf(context(), identity(N), at_home());
    gpulu_matrix *none = created(context(), suite.type, N, 0, 1);
    EXPECT_OK(gpulu_getrs(p.stored->handle, GPULU_TRANS, none));
    EXPECT_OK(gpulu_solve_refined(operand_of(context(), identity(N), at_home())->handle, none,
                                  created(context(), suite.type, N, 0, 1), NULL, NULL));
}

static void empty_arrays(void)
{
    int32_t info[4] = {UNWRITTEN, UNWRITTEN, UNWRITTEN, UNWRITTEN};
    EXPECT_OK(xgetrf(context(), 0, 5, NULL, 1, NULL, &info[0]));
    EXPECT_OK(xgetrf(context(), 5, 0, NULL, 5, NULL, &info[1]));
    EXPECT_OK(xgetri(context(), 0, NULL, 1, NULL, &info[2]));
    EXPECT_OK(xgesv(context(), 0, 3, NULL, 1, NULL, NULL, 1, &info[3]));
    EXPECT(info[0] == 0 && info[1] == 0 && info[2] == 0 && info[3] == 0);
    EXPECT_OK(xgetrs(context(), GPULU_NO_TRANS, 0, 3, NULL, 1, NULL, NULL, 1));
    EXPECT_OK(xgetrs(context(), GPULU_NO_TRANS, 2, 0, array_of(identity(2), HOST, 0)->data, 2,
                     (int32_t[]){1, 2}, NULL, 2));
    EXPECT_OK(gpulu_copy_bytes(context(), NULL, NULL, 0));
}

static void matrices_keep_their_context_alive(void)
{
    int64_t live = 0;
    /* The first round lets the process set up what it keeps for good. */
    for (int round = 0; round < 2; round++) {
        live = allocation_live();
        begin_case("round %d", round);
        gpulu_context *c = NULL;
        MUST(create_context(&c));
        dense a = random_matrix(40, 40);
        const operand *m = operand_of(c, a, (layout){.kind = CREATED});
        gpulu_context_destroy(c);
        EXPECT_OK(gpulu_getrf(m->handle));
        EXPECT_OK(gpulu_getri(m->handle));
        check_inverse(NULL, a, operand_read(m));
        end_case();
    }
    EXPECT_EQUAL(allocation_live(), live);
    gpulu_context_destroy(NULL);
    gpulu_matrix_destroy(NULL);
}

const test state_tests[] = {
    {"new-is-plain", new_matrices_are_plain, "s", ON_ALL, REDUCED},
    {"writing-makes-plain", writing_makes_plain, "z", ON_ALL, NORMAL},
    {"reading-keeps-factors", reading_and_refusals_keep_factors, "c", ON_ALL, NORMAL},
    {"factor-again", getrf_factors_what_is_there, "d", ON_ALL, NORMAL},
    {"info", info_outlives_getri_but_not_getrf, "sz", ON_ALL, NORMAL},
    {"wrapped-memory", owner_may_change_wrapped_memory, "d", ON_ALL, NORMAL},
    {"empty-handles", empty_handles, "sz", ON_ALL, REDUCED},
    {"empty-arrays", empty_arrays, "sdcz", ON_ALL, REDUCED},
    {"lifetimes", matrices_keep_their_context_alive, "d", ON_ALL, REDUCED},
    {0},
};
