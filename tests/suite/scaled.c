/* Solves, inverses and determinants against LAPACK's, on matrices whose rows or columns are scaled
 * over the whole range of exponents, in every layout and kind of batch.
 *
 * Each matrix is a diagonally dominant one whose rows are scaled in falling order, and then
 * shuffled. So its pivots are unambiguous, and once the scales are taken out again, every entry of
 * a result must agree with LAPACK's to a few roundoffs. Factoring the transpose instead, or scaling
 * anything on the way, fails that. */
#include <stdlib.h>

#include "harness.h"
#include "openblas.h"

typedef enum scaled_lines { ROWS, COLUMNS, BOTH, KINDS_OF_LINES } scaled_lines;

/* The powers of two by which one member's rows and columns are scaled. */
typedef struct exponents {
    int *rows, *cols;
} exponents;

static int between(int low, int high)
{
    return low + (int)random_below(high - low + 1);
}

static int falling(const void *a, const void *b)
{
    return *(const int *)b - *(const int *)a;
}

/* The scales lie anywhere in the range, but those of one matrix are at most `reach` apart. Beyond
 * that LAPACK's own multipliers underflow, and the products in its inverse overflow. */
static exponents fill_scaled(dense a, scaled_lines which)
{
    const int64_t n = a.rows;
    const int reach = is_single() ? 105 : 1000;
    const int low = which == BOTH ? -reach / 2 : between(-reach, 0);
    const exponents e = {scratch(n, sizeof(int)), scratch(n, sizeof(int))};
    for (int64_t i = 0; i < n; i++) {
        e.rows[i] = which == COLUMNS ? 0 : between(low, low + reach);
        e.cols[i] = which == ROWS ? 0 : between(low, low + reach);
    }
    qsort(e.rows, (size_t)n, sizeof(int), falling);
    assign(a, random_matrix(n, n));
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = 0; i < n; i++)
            *at(a, i, j) = (*at(a, i, j) + (i == j ? 4 * n : 0)) * ldexp(1, e.rows[i] + e.cols[j]);
    for (int64_t i = n - 1; i > 0; i--) {
        const int64_t other = random_below(i + 1);
        const int held = e.rows[i];
        swap_rows(a, i, other);
        e.rows[i] = e.rows[other];
        e.rows[other] = held;
    }
    round_all(a);
    return e;
}

/* Entry (i, j) times 2^(by_row[i] + by_column[j]). by_column may be NULL. */
static dense with_exponents(dense m, const int *by_row, const int *by_column)
{
    const dense result = copy_of(m);
    for (int64_t j = 0; j < m.cols; j++)
        for (int64_t i = 0; i < m.rows; i++)
            *at(result, i, j) *= ldexp(1, by_row[i] + (by_column ? by_column[j] : 0));
    return result;
}

static double tolerance(int64_t n)
{
    return (16 + (double)n) * epsilon();
}

static void expect_as_lapack(dense got, array *lapack, const int *by_row, const int *by_column,
                             const char *what)
{
    const dense wanted = with_exponents(array_read(lapack), by_row, by_column);
    EXPECT(all_finite(wanted));
    expect_matrix(with_exponents(got, by_row, by_column), wanted,
                  tolerance(got.rows) * norm_max(wanted), what);
}

/* What gpulu made of a batch. */
typedef struct outcome {
    dense x, transposed_x, inverse, inverse_of_factors;
    int32_t *pivots;
    double *real, *imag;
    int64_t *exponent;
} outcome;

/* With `unequal`, the same members as a batch whose sizes might differ. */
static gpulu_matrix *handle_of(const operand *m, bool unequal)
{
    if (!unequal)
        return m->handle;
    int64_t *sizes = scratch(3 * m->count, sizeof *sizes);
    int64_t *rows = sizes, *cols = sizes + m->count, *ld = cols + m->count;
    void **data = (void **)scratch(m->count, sizeof *data);
    gpulu_matrix *handle = NULL;
    for (int64_t k = 0; k < m->count; k++) {
        MUST(gpulu_matrix_member_shape(m->handle, k, &rows[k], &cols[k]));
        MUST(gpulu_matrix_data(m->handle, k, &data[k], &ld[k]));
    }
    MUST(
        gpulu_matrix_wrap_variable(context(), suite.type, rows, cols, m->count, data, ld, &handle));
    return owned(handle);
}

static outcome run_all(dense a, dense b, dense transposed_b, layout how, bool unequal)
{
    const operand *factors = operand_of(context(), a, how);
    const operand *inverse = operand_of(context(), a, how);
    const operand *x = operand_of(context(), b, how);
    const operand *transposed_x = operand_of(context(), transposed_b, how);
    gpulu_matrix *lu = handle_of(factors, unequal);
    outcome got = {.pivots = scratch(a.rows * a.count, sizeof(int32_t)),
                   .real = scratch(a.count, sizeof(double)),
                   .imag = scratch(a.count, sizeof(double)),
                   .exponent = scratch(a.count, sizeof(int64_t))};
    MUST(gpulu_gesv(lu, handle_of(x, unequal)));
    MUST(gpulu_getrs(lu, GPULU_CONJ_TRANS, handle_of(transposed_x, unequal)));
    MUST(gpulu_get_pivots(lu, got.pivots));
    MUST(gpulu_det(lu, got.real, got.imag, got.exponent));
    MUST(gpulu_getri(lu));
    MUST(gpulu_inverse(handle_of(inverse, unequal)));
    got.x = operand_read(x);
    got.transposed_x = operand_read(transposed_x);
    got.inverse_of_factors = operand_read(factors);
    got.inverse = operand_read(inverse);
    return got;
}

static void compare_member(const outcome *got, int64_t k, dense a, dense b, dense transposed_b,
                           exponents e)
{
    const int64_t n = a.rows;
    array *lu = array_of(a, HOST, 0);
    array *x = array_of(b, HOST, 0);
    array *transposed_x = array_of(transposed_b, HOST, 0);
    int32_t *pivots = scratch(n, sizeof *pivots);
    lapack_getrf(n, n, lu->data, pivots);
    const dense factors = array_read(lu);
    /* Our determinant over LAPACK's, with the exponents kept apart. */
    double complex ratio = got->real[k] + I * got->imag[k];
    int64_t exponent = got->exponent[k];
    for (int64_t i = 0; i < n && EXPECT_EQUAL(got->pivots[k * n + i], pivots[i]); i++) {
        const int shift = ilogb(cabs(*at(factors, i, i)) / cabs(ratio));
        ratio /= *at(factors, i, i) * ldexp(pivots[i] == i + 1 ? 1 : -1, -shift);
        exponent -= shift;
    }
    EXPECT_NEAR(ratio * ldexp(1, (int)exponent), 1, 4 * tolerance(n));
    lapack_getrs(GPULU_NO_TRANS, n, b.cols, lu->data, pivots, x->data);
    expect_as_lapack(member(got->x, k), x, e.cols, NULL, "the solution");
    lapack_getrs(GPULU_CONJ_TRANS, n, b.cols, lu->data, pivots, transposed_x->data);
    expect_as_lapack(member(got->transposed_x, k), transposed_x, e.rows, NULL,
                     "the transposed solution");
    lapack_getri(n, lu->data, pivots);
    expect_as_lapack(member(got->inverse, k), lu, e.cols, e.rows, "the inverse");
    expect_as_lapack(member(got->inverse_of_factors, k), lu, e.cols, e.rows, "getri's inverse");
}

static void compare(int64_t n, int64_t count, int64_t nrhs, layout how, bool unequal)
{
    begin_shape((dense){n, n, count, NULL}, how);
    const dense a = zeros(n, n, count);
    const dense b = random_batch(n, nrhs, count);
    const dense transposed_b = copy_of(b);
    exponents *e = scratch(count, sizeof *e);
    for (int64_t k = 0; k < count; k++) {
        e[k] = fill_scaled(member(a, k), (scaled_lines)random_below(KINDS_OF_LINES));
        assign(member(b, k), round_all(with_exponents(member(b, k), e[k].rows, NULL)));
        assign(member(transposed_b, k),
               round_all(with_exponents(member(transposed_b, k), e[k].cols, NULL)));
    }
    const outcome got = run_all(a, b, transposed_b, how, unequal);
    for (int64_t k = 0; k < count; k++) {
        begin_case("member %" PRId64, k);
        compare_member(&got, k, member(a, k), member(b, k), member(transposed_b, k), e[k]);
        end_case();
    }
    end_case();
}

/* The orders and numbers of right-hand sides reach each kernel. Each order takes the layouts in
 * turn, from another start in each type. */
static void in_each_layout(int64_t count, const layout *layouts, size_t kinds, bool unequal)
{
    static const int64_t orders[] = {2, 7, 13, 20, 32, 33, 70, 130, 300};
    static const int64_t right_sides[] = {1, 3, 20};
    if (!openblas_present())
        skip_because("OpenBLAS, which is the reference, cannot be loaded");
    for (size_t s = 0; s < COUNT(orders) && orders[s] <= sized(70, 130, 300); s++)
        for (size_t round = 0; round < (size_t)sized(sampled(s), 3, 6); round++)
            compare(orders[s], count, right_sides[(s + round) % COUNT(right_sides)],
                    layouts[(s + round + suite.type) % kinds], unequal);
}

static void in_each_arrangement(int64_t count)
{
    layout layouts[ARRANGEMENTS + 2] = {on_host(), {.kind = CREATED}};
    for (arrangement order = COLUMN_MAJOR; order < ARRANGEMENTS; order++)
        layouts[2 + order] = (layout){.where = home(), .pad = 1, .order = order};
    in_each_layout(count, layouts, COUNT(layouts), false);
}

static void alone(void)
{
    in_each_arrangement(1);
}

static void stacked(void)
{
    in_each_arrangement(3);
}

static void in_lists(void)
{
    const layout layouts[] = {{.kind = LISTED, .where = home(), .gap = 1}, {.kind = MIXED}};
    in_each_layout(2, layouts, COUNT(layouts), false);
    in_each_layout(2, layouts, COUNT(layouts), true);
}

/* The vendor's factorization and solves are not held to the ends of the range. */
const test scaled_tests[] = {
    {"alone", alone, "sdcz", ON_OURS &ON_ALL, REDUCED},
    {"stacked", stacked, "sdcz", ON_OURS &ON_ALL, REDUCED},
    {"in-lists", in_lists, "sdcz", ON_OURS &ON_ALL, REDUCED},
    {0},
};
