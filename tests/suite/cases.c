/* Inputs on which LU libraries have failed their users. */
#include <sys/mman.h>

#include "clock.h"
#include "harness.h"

/* The factors of a small matrix that was set into a larger identity, or into a batch. */
typedef struct corner {
    const problem *p;
    int64_t offset, k;
    int32_t info; /* as if the matrix stood alone */
} corner;

static double complex entry(corner c, int64_t i, int64_t j)
{
    return *at(member(c.p->lu, c.k), c.offset + i, c.offset + j);
}

static int64_t pivot(corner c, int64_t j)
{
    return c.p->pivots[c.k * c.p->a.rows + c.offset + j] - c.offset;
}

static dense embedded(dense small, int64_t n, int64_t offset)
{
    dense a = identity(n);
    for (int64_t j = 0; j < small.cols; j++)
        for (int64_t i = 0; i < small.rows; i++)
            *at(a, offset + i, offset + j) = *at(small, i, j);
    return a;
}

/* The offsets put the small matrix across the edge of a panel. An order of 0 is its own. */
static void in_every_form(dense small, void (*check)(corner))
{
    static const struct {
        int64_t n, offset, count;
    } forms[] = {{0, 0, 1}, {0, 0, 3}, {20, 15, 2}, {70, 31, 1}, {70, 63, 2}, {270, 255, 1}};
    for (size_t f = 0; f < COUNT(forms); f++) {
        begin_case("at %" PRId64, forms[f].offset);
        int64_t n = larger(forms[f].n, small.rows);
        dense a = repeated(embedded(small, n, forms[f].offset), forms[f].count);
        begin_shape(a, at_home());
        problem p = run_getrf_unchecked(context(), a, operand_of(context(), a, at_home()));
        for (int64_t k = 0; p.sound && k < a.count; k++) {
            int32_t info = p.info[k] > 0 ? p.info[k] - (int32_t)forms[f].offset : p.info[k];
            if (check_pivot_range(p.pivots + k * n, n, n))
                check((corner){&p, forms[f].offset, k, info});
        }
        end_case();
        end_case();
    }
}

static double rcond_of(const problem *p, int64_t k)
{
    double *norms = scratch(p->a.count, sizeof *norms);
    double *rconds = scratch(p->a.count, sizeof *rconds);
    for (int64_t m = 0; m < p->a.count; m++)
        norms[m] = norm1(member(p->a, m));
    EXPECT_OK(gpulu_rcond(p->stored->handle, norms, rconds));
    return rconds[k];
}

static void check_ones(corner c)
{
    for (int64_t j = 0; j < 3; j++)
        EXPECT_EQUAL(pivot(c, j), j + 1);
    EXPECT_EQUAL(c.info, 2);
}

static void ones(void)
{
    in_every_form(constant(3, 3, 1), check_ones);
}

static void check_as_good_as_singular(corner c)
{
    EXPECT(all_finite(c.p->lu));
    if (c.info <= 0)
        EXPECT_NEAR(rcond_of(c.p, c.k), 0, 2 * epsilon());
}

static void nearly_singular(void)
{
    in_every_form(constant(3, 3, 0.8909), check_as_good_as_singular);
    in_every_form(by_rows(3, 3, (double complex[]){1, 2, 3, 2, 5, 6, 3, 6, 9}),
                  check_as_good_as_singular);
}

static void check_nilpotent(corner c)
{
    expect_matrix(c.p->lu, c.p->a, 0, "the factors");
    EXPECT_EQUAL(pivot(c, 0), 1);
    EXPECT_EQUAL(pivot(c, 1), 2);
    EXPECT_EQUAL(c.info, 1);
}

static void nilpotent(void)
{
    in_every_form(by_rows(2, 2, (double complex[]){0, 1, 0, 0}), check_nilpotent);
}

static void one_singular_identity(void)
{
    dense a = repeated(identity(3), 2);
    *at(a, 2, 2) = 0;
    problem p = run_getrf(context(), a, at_home());
    if (!p.sound)
        return;
    EXPECT_EQUAL(p.info[0], 3);
    EXPECT_EQUAL(p.info[1], 0);
    run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
    expect_matrix(member(run_getri(&p), 1), identity(3), 0, "the second inverse");
}

static void check_equal_subnormals(corner c)
{
    EXPECT_NEAR(entry(c, 1, 0), 1, 0);
    EXPECT_EQUAL(c.info, 2);
}

static void check_half(corner c)
{
    EXPECT_NEAR(entry(c, 1, 0), 0.5, 0);
    EXPECT_EQUAL(c.info, 0);
}

static void subnormal_pivots(void)
{
    double tiny = is_single() ? 0x1p-134 : 0x1p-1030;
    in_every_form(constant(2, 2, is_single() ? 1e-40 : 1e-310), check_equal_subnormals);
    in_every_form(scaled(by_rows(2, 2, (double complex[]){2, 1, 1, 2}), tiny), check_half);
}

static void random_subnormals(void)
{
    int64_t n = on(ON_GPU) && suite.type == GPULU_DOUBLE ? 1537 : 130;
    dense a = scaled(random_matrix(n, n), is_single() ? 0x1p-130 : 0x1p-1030);
    operand *stored = operand_of(context(), a, at_home());
    double start = seconds_now();
    problem p = run_getrf_unchecked(context(), a, stored);
    EXPECT_NEAR(seconds_now() - start, 0, 15);
    EXPECT(p.sound && all_finite(p.lu) && check_pivot_range(p.pivots, n, n));
}

static void check_huge_pivot(corner c)
{
    EXPECT_NEAR(entry(c, 1, 0), 0.5 - 0.5 * I, 4 * epsilon());
    EXPECT_EQUAL(c.info, 0);
}

static void huge_complex_pivot(void)
{
    dense a = by_rows(2, 2, (double complex[]){1 + I, 1, 1, 0});
    in_every_form(scaled(a, is_single() ? 0x1p127 : 0x1p1023), check_huge_pivot);
}

static void check_first_row_stays(corner c)
{
    EXPECT_EQUAL(pivot(c, 0), 1);
}

static void pivot_by_sum_of_parts(void)
{
    in_every_form(by_rows(2, 2, (double complex[]){3 + 3 * I, 1, 5, 1}), check_first_row_stays);
}

static void check_imaginary_swap(corner c)
{
    if (c.k < c.p->a.count - 1)
        return;
    EXPECT_NEAR(rcond_of(c.p, c.k), 1, 8 * epsilon());
    dense inverse = by_rows(2, 2, (double complex[]){0, -I, -I, 0});
    expect_matrix(member(run_getri(c.p), c.k), embedded(inverse, c.p->a.rows, c.offset), 0,
                  "the inverse");
}

static void imaginary_swap(void)
{
    in_every_form(by_rows(2, 2, (double complex[]){0, I, I, 0}), check_imaginary_swap);
}

static void check_nan(corner c)
{
    double log_abs[3] = {0};
    double phase[3] = {0};
    EXPECT_EQUAL(c.info, GPULU_INFO_NOT_FINITE);
    EXPECT_STATUS(gpulu_logdet(c.p->stored->handle, log_abs, phase), GPULU_NOT_FINITE);
    EXPECT(isnan(log_abs[c.k]));
}

static void nan_below_the_pivot(void)
{
    in_every_form(by_rows(3, 3, (double complex[]){-1, 2, 3, NAN, 5, 6, 7, 8, 10}), check_nan);
}

static void all_nan_promptly(void)
{
    const int64_t sizes[] = {sized(0, 300, 1537), is_complex() ? 33 : sized(0, 33, 4096)};
    for (size_t s = 0; s < COUNT(sizes); s++) {
        int64_t n = sizes[s];
        begin_case("n=%" PRId64, n);
        gpulu_matrix *a = created(context(), suite.type, n, n, 1);
        int32_t *pivots = scratch(n, sizeof *pivots);
        EXPECT_OK(gpulu_scale(a, array_of(constant(1, 1, NAN), HOST, 0)->data));
        double start = seconds_now();
        EXPECT_STATUS(gpulu_getrf(a), GPULU_NOT_FINITE);
        EXPECT_NEAR(seconds_now() - start, 0, 15);
        EXPECT_OK(gpulu_get_pivots(a, pivots));
        check_pivot_range(pivots, n, n);
        end_case();
    }
}

/* Random matrices hide the unstable orders of inversion. */
static void gaussian(void)
{
    exercise(context(), gaussian_kernel(64), at_home());
    exercise(context(), gaussian_kernel(suite.type == GPULU_DOUBLE ? 1000 : 280), at_home());
}

static void determinant_below_the_range(void)
{
    dense a = zeros(100, 100, 1);
    for (int64_t i = 0; i < 100; i++)
        *at(a, i, i) = rounded(pow(10, -4 + (double)i / 99));
    double log_abs = 0;
    double phase = 1;
    EXPECT_OK(gpulu_logdet(run_getrf(context(), a, at_home()).stored->handle, &log_abs, &phase));
    EXPECT_NEAR(log_abs, -805.9047825, is_single() ? 1e-5 : 1e-7);
    EXPECT_NEAR(phase, 0, 0);
}

static void identity_plus_ones(void)
{
    for (int64_t c = 0; c < 4; c++) {
        int64_t n = c % 2 ? 33 : 17;
        dense a = constant(n, n, 1);
        dense inverse = constant(n, n, -1 / (double)(n + 1));
        for (int64_t i = 0; i < n; i++) {
            *at(a, i, i) += 1;
            *at(inverse, i, i) += 1;
        }
        problem p = run_getrf(context(), repeated(a, 1 + c / 2), at_home());
        if (p.sound)
            expect_matrix(run_getri(&p), repeated(inverse, p.a.count), 200 * epsilon(),
                          "the inverse");
    }
}

/* As a MEX file does it, with the imaginary parts NULL for a real input. */
static void magic_square_in_two_arrays(void)
{
    dense magic = by_rows(3, 3, (double complex[]){8, 1, 6, 3, 5, 7, 4, 9, 2});
    dense adjugate = by_rows(3, 3, (double complex[]){53, -52, 23, -22, 8, 38, -7, 68, -37});
    for (int imaginary = 0; imaginary < 2; imaginary++) {
        array *re = array_strided(magic, part_element(), HOST, (steps){1, 3, 9}, false);
        array *im = array_strided(magic, part_element(), HOST, (steps){1, 3, 9}, false);
        gpulu_matrix *a = created(context(), suite.type, 3, 3, 1);
        EXPECT_OK(gpulu_upload_split(a, re->data, imaginary ? im->data : NULL, 3));
        EXPECT_OK(gpulu_getrf(a));
        EXPECT_OK(gpulu_getri(a));
        EXPECT_OK(gpulu_download_split(a, re->data, im->data, 3));
        expect_matrix(array_read(re), scaled(adjugate, imaginary ? 1.0 / 720 : 1.0 / 360),
                      4 * epsilon(), "the real parts");
        expect_matrix(array_read(im), scaled(adjugate, imaginary ? -1.0 / 720 : 0), 4 * epsilon(),
                      "the imaginary parts");
    }
}

static void row_major(void)
{
    dense rows = by_rows(4, 1, (double complex[]){1, 2, 3, 4});
    gpulu_matrix *a = created(context(), suite.type, 2, 2, 1);
    const operand *b = operand_of(context(), by_rows(2, 1, (double complex[]){1, 2}), on_host());
    EXPECT_OK(gpulu_upload_strided(a, array_of(rows, HOST, 0)->data, 2, 1, 0));
    EXPECT_OK(gpulu_getrf(a));
    EXPECT_OK(gpulu_getrs(a, GPULU_NO_TRANS, b->handle));
    expect_matrix(operand_read(b), by_rows(2, 1, (double complex[]){0, 0.5}), 8 * epsilon(), "x");
}

/* Complex data need only the alignment of their parts. */
static void misaligned(void)
{
    for (size_t p = 0; p < place_count(); p++) {
        layout how = {.where = place_at(p), .misaligned = true};
        if (!sampled(p) && how.where != home())
            continue;
        exercise(context(), random_matrix(7, 7), how);
        exercise(context(), random_matrix(sized(40, 150, 150), sized(40, 150, 150)), how);
    }
}

typedef struct mapping {
    char *start;
    size_t bytes;
} mapping;

static void unmap(void *object)
{
    const mapping *m = object;
    munmap(m->start, m->bytes);
}

/* Only the pages that the columns touch ever exist. */
static char *spread_out(dense m, int64_t ld)
{
    size_t size = element_size(own_element());
    mapping *map = scratch(1, sizeof *map);
    map->bytes = (size_t)(ld * m.cols) * size;
    map->start = mmap(NULL, map->bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (map->start == MAP_FAILED)
        skip_because("cannot map %zu GiB of address space", map->bytes >> 30);
    defer(unmap, map);
    madvise(map->start, map->bytes, MADV_NOHUGEPAGE);
    const array *packed = array_of(m, HOST, 0);
    for (int64_t j = 0; j < m.cols; j++)
        memcpy(map->start + (size_t)(j * ld) * size, array_address(packed, 0, j, 0),
               (size_t)m.rows * size);
    return map->start;
}

static dense gathered(const char *start, int64_t rows, int64_t cols, int64_t ld)
{
    size_t size = element_size(own_element());
    array *packed = array_of(zeros(rows, cols, 1), HOST, 0);
    for (int64_t j = 0; j < cols; j++)
        memcpy(array_address(packed, 0, j, 0), start + (size_t)(j * ld) * size,
               (size_t)rows * size);
    return array_read(packed);
}

/* First j * ld passes 2^31, then ld itself, which no longer fits a 32-bit BLAS. */
static void huge_leading_dimension(void)
{
    enum { N = 70, NRHS = 5 };
    static const int64_t lds[] = {(1 << 25) + 1, (1LL << 31) + 3};
    for (size_t l = 0; l < COUNT(lds); l++) {
        int64_t ld = lds[l];
        begin_case("ld=%" PRId64, ld);
        dense a = random_matrix(N, N);
        dense b = random_matrix(N, NRHS);
        char *lu = spread_out(a, ld);
        char *x = spread_out(b, ld);
        int32_t pivots[N];
        EXPECT_OK(xgesv(context(), N, NRHS, lu, ld, pivots, x, ld, NULL));
        check_factors(NULL, a, gathered(lu, N, N, ld), pivots);
        check_solution(NULL, a, GPULU_NO_TRANS, b, gathered(x, N, NRHS, ld));
        EXPECT_OK(xgetri(context(), N, lu, ld, pivots, NULL));
        check_inverse(NULL, a, gathered(lu, N, N, ld));
        end_case();
    }
}

/* The members lie one below another. With such an ld even the CPU has to stage them, which takes
 * the shuffled path through overlapped chunks. */
static void huge_leading_dimension_batch(void)
{
    enum { N = 36, MEMBERS = 30 };
    int64_t ld = (1LL << 31) + 3;
    dense a = random_batch(N, N, MEMBERS);
    array *stacked = array_strided(a, own_element(), HOST, (steps){1, N * MEMBERS, N}, false);
    array tall = *stacked;
    tall.rows = N * MEMBERS;
    tall.count = 1;
    char *data = spread_out(array_read(&tall), ld);
    gpulu_matrix *m = NULL;
    MUST(gpulu_matrix_wrap(context(), suite.type, N, N, MEMBERS, data, ld, N, &m));
    EXPECT_OK(gpulu_getrf(owned(m)));
    EXPECT_OK(gpulu_getri(m));
    array_write(&tall, gathered(data, tall.rows, N, ld));
    dense x = array_read(stacked);
    for (int64_t k = 0; k < MEMBERS; k++)
        check_inverse(NULL, member(a, k), member(x, k));
}

static void check_second_pivot_is_zero(corner c)
{
    EXPECT_NEAR(entry(c, 1, 0), 1, 0);
    EXPECT_EQUAL(c.info, 2);
}

static void equal_complex_rows(void)
{
    in_every_form(by_rows(2, 2, (double complex[]){3 + 3 * I, 3, 3 + 3 * I, 3}),
                  check_second_pivot_is_zero);
}

/* Dividing the first row by its diagonal entry would overflow, or underflow. */
static void uneven_row(void)
{
    const int64_t orders[] = {33, sized(70, 500, 500)};
    for (size_t s = 0; s < 2 * COUNT(orders); s++) {
        const int sign = s % 2 ? 1 : -1;
        const double far = ldexp(1, sign * (is_single() ? 125 : 1020));
        const dense a = identity(orders[s / 2]);
        const dense b = zeros(a.rows, 1, 1);
        begin_shape(a, at_home());
        *at(a, 0, 0) = ldexp(1, -29 * sign);
        *at(a, 0, 1) = far;
        b.values[0] = 2;
        b.values[1] = 1 / far;
        const operand *x = operand_of(context(), b, at_home());
        EXPECT_OK(gpulu_gesv(operand_of(context(), a, at_home())->handle, x->handle));
        b.values[0] = ldexp(1, 29 * sign);
        expect_matrix(operand_read(x), b, 0, "the solution");
        end_case();
    }
}

/* cuSOLVER and cuBLAS get some of these wrong, and the vendor's path is excused from those. */
enum { NOT_VENDOR = ON_OURS & ON_ALL };

const test case_tests[] = {
    {"ones", ones, "sdcz", ON_ALL, NORMAL},
    {"nearly-singular", nearly_singular, "sdcz", ON_ALL, NORMAL},
    {"nilpotent", nilpotent, "sdcz", ON_ALL, NORMAL},
    {"one-singular-identity", one_singular_identity, "sdcz", ON_ALL, NORMAL},
    {"subnormal-pivots", subnormal_pivots, "sdcz", ON_OURS, NORMAL},
    {"random-subnormals", random_subnormals, "sdcz", ON_OURS, NORMAL},
    {"huge-complex-pivot", huge_complex_pivot, "cz", NOT_VENDOR, NORMAL},
    {"pivot-by-sum-of-parts", pivot_by_sum_of_parts, "cz", NOT_VENDOR, NORMAL},
    {"equal-complex-rows", equal_complex_rows, "cZ", ON_OURS, REDUCED},
    {"uneven-row", uneven_row, "Sdcz", NOT_VENDOR, REDUCED},
    {"imaginary-swap", imaginary_swap, "cz", ON_ALL, NORMAL},
    {"nan-below-the-pivot", nan_below_the_pivot, "sdcz", ON_ALL, NORMAL},
    {"all-nan", all_nan_promptly, "sdcz", ON_ALL, NORMAL},
    {"gaussian", gaussian, "sdcz", ON_ALL, NORMAL},
    {"small-determinant", determinant_below_the_range, "sdcz", ON_ALL, NORMAL},
    {"identity-plus-ones", identity_plus_ones, "sdcz", ON_ALL, NORMAL},
    {"magic-square", magic_square_in_two_arrays, "cz", ON_ALL, REDUCED},
    {"row-major", row_major, "sdcz", ON_ALL, NORMAL},
    {"misaligned", misaligned, "cZ", ON_ALL, REDUCED},
    {"huge-ld", huge_leading_dimension, "sz", ON_ALL, NORMAL},
    {"huge-ld-batch", huge_leading_dimension_batch, "sz", ON_BACKENDS, NORMAL},
    {0},
};
