#include "problem.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "check.h"
#include "generate.h"
#include "reference.h"
#include "residual.h"

void begin_shape(dense a, layout how)
{
    begin_case("%" PRId64 "x%" PRId64 "x%" PRId64 " %s", a.rows, a.cols, a.count, layout_name(how));
}

static bool under_limit(double residual, const char *what)
{
    return expect(residual < RESIDUAL_LIMIT, "the residual of the %s is %g", what, residual);
}

/* An error of a few roundoffs in all is as good as any: ratios of such errors are noise. */
static bool worth_comparing(const gpulu_context *context, dense a, double residual)
{
    return context && residual * (double)smaller(a.rows, a.cols) > 8 && reference_exists();
}

static bool near_reference(double residual, double theirs, reference r, const char *what)
{
    return expect(!(residual > 4 * theirs), "the residual of the %s is %g, against %s's %g", what,
                  residual, r.vendor ? "cuSOLVER" : "LAPACK", theirs);
}

bool check_pivot_range(const int32_t *pivots, int64_t rows, int64_t cols)
{
    for (int64_t j = 0; j < smaller(rows, cols); j++)
        if (pivots[j] <= j || pivots[j] > rows)
            return expect(false, "the pivot of column %" PRId64 " is %d", j, pivots[j]);
    return true;
}

/* No entry that was eliminated is larger than its pivot. cuBLAS's batched routine ranks complex
 * entries another way, and is held only to what both ways imply. */
static bool check_multipliers(dense lu)
{
    double limit = (1 + 16 * epsilon()) * (on(ON_VENDOR) && is_complex() ? M_SQRT2 : 1);
    for (int64_t j = 0; j < smaller(lu.rows, lu.cols); j++) {
        double complex pivot = *at(lu, j, j);
        double complex direction = pivot == 0 ? 0 : pivot / abs1(pivot);
        for (int64_t i = j + 1; i < lu.rows; i++) {
            double complex l = *at(lu, i, j);
            if (pivot == 0 ? l != 0 : !(abs1(l * direction) <= limit))
                return expect(false,
                              "L(%" PRId64 ", %" PRId64 ") is %.17g%+.17gi under a pivot of %g%+gi",
                              i, j, creal(l), cimag(l), creal(pivot), cimag(pivot));
        }
    }
    return true;
}

bool check_factors(const gpulu_context *context, dense a, dense lu, const int32_t *pivots)
{
    if (!check_pivot_range(pivots, a.rows, a.cols))
        return false;
    double residual = factor_residual(a, lu, pivots);
    bool pivoted = check_multipliers(lu);
    if (!under_limit(residual, "factors") || !pivoted)
        return false;
    if (!worth_comparing(context, a, residual))
        return true;
    reference r = reference_factor(context, a);
    return near_reference(equilibrated_factor_residual(a, lu, pivots),
                          equilibrated_factor_residual(a, array_read(r.lu), r.pivots), r,
                          "factors");
}

bool check_solution(const gpulu_context *context, dense a, gpulu_trans trans, dense b, dense x)
{
    double residual = solve_residual(a, trans, b, x);
    if (!under_limit(residual, "solution"))
        return false;
    if (!worth_comparing(context, a, residual))
        return true;
    reference r = reference_factor(context, a);
    double theirs = solve_residual(a, trans, b, reference_solve(r, trans, b));
    return near_reference(residual, theirs, r, "solution");
}

bool check_inverse(const gpulu_context *context, dense a, dense x)
{
    double residual = inverse_residual(a, x);
    if (!under_limit(residual, "inverse"))
        return false;
    if (!worth_comparing(context, a, residual))
        return true;
    reference r = reference_factor(context, a);
    return near_reference(residual, inverse_residual(a, reference_invert(r)), r, "inverse");
}

static bool repeats(dense m, int64_t k)
{
    return k >= PERIOD && same_bits(member(m, k), member(m, k - PERIOD));
}

/* The first member stands for the batch in the comparison with the reference. */
static const gpulu_context *begin_member(const problem *p, int64_t k)
{
    begin_case("member %" PRId64 ", %s", k, gpulu_last_path(p->context));
    return k == 0 ? p->context : NULL;
}

static int32_t first_zero_pivot(dense lu)
{
    for (int64_t j = 0; j < smaller(lu.rows, lu.cols); j++)
        if (*at(lu, j, j) == 0)
            return (int32_t)j + 1;
    return 0;
}

static bool check_member_factors(const problem *p, int64_t k)
{
    int64_t rank = smaller(p->a.rows, p->a.cols);
    const int32_t *pivots = p->pivots + k * rank;
    if (repeats(p->a, k) && repeats(p->lu, k) && p->info[k] == p->info[k - PERIOD] &&
        memcmp(pivots, pivots - PERIOD * rank, (size_t)rank * sizeof *pivots) == 0)
        return true;
    const gpulu_context *peer = begin_member(p, k);
    dense a = member(p->a, k);
    dense lu = member(p->lu, k);
    bool right = all_finite(a) ? check_factors(peer, a, lu, pivots) &&
                                     EXPECT_EQUAL(p->info[k], first_zero_pivot(lu))
                               : check_pivot_range(pivots, a.rows, a.cols) &&
                                     EXPECT_EQUAL(p->info[k], GPULU_INFO_NOT_FINITE);
    end_case();
    return right;
}

static gpulu_status status_of(const int32_t *info, int64_t count)
{
    gpulu_status status = GPULU_OK;
    for (int64_t k = 0; k < count && status != GPULU_NOT_FINITE; k++)
        if (info[k] != 0)
            status = info[k] < 0 ? GPULU_NOT_FINITE : GPULU_SINGULAR;
    return status;
}

problem read_problem(gpulu_context *context, dense a, operand *stored, gpulu_status status)
{
    problem p = {.context = context, .a = a, .stored = stored, .status = status};
    if (!expect(p.status <= GPULU_NOT_FINITE, "getrf gave %d: %s", p.status, gpulu_last_error()))
        return p;
    array *pivots = array_blank(INT32, smaller(a.rows, a.cols) * a.count, HOST);
    array *info = array_blank(INT32, a.count, HOST);
    if (!EXPECT_OK(gpulu_get_pivots(stored->handle, pivots->data)) ||
        !EXPECT_OK(gpulu_get_info(stored->handle, info->data)))
        return p;
    p.lu = operand_read(stored);
    p.pivots = array_integers(pivots);
    p.info = array_integers(info);
    p.sound = EXPECT_STATUS(p.status, status_of(p.info, a.count));
    return p;
}

problem run_getrf_unchecked(gpulu_context *context, dense a, operand *stored)
{
    return read_problem(context, a, stored, gpulu_getrf(stored->handle));
}

problem run_getrf_on(gpulu_context *context, dense a, operand *stored)
{
    problem p = run_getrf_unchecked(context, a, stored);
    for (int64_t k = 0; k < a.count && p.sound; k++)
        p.sound = check_member_factors(&p, k);
    return p;
}

problem run_getrf(gpulu_context *context, dense a, layout how)
{
    return run_getrf_on(context, a, operand_of(context, a, how));
}

dense periodic_batch(int64_t rows, int64_t cols, int64_t count)
{
    dense first = random_batch(rows, cols, smaller(count, PERIOD));
    return count <= PERIOD ? first : repeated(first, count);
}

dense right_hand_sides(dense a, gpulu_trans trans, int64_t nrhs)
{
    dense b = periodic_batch(a.rows, nrhs, a.count);
    for (int64_t k = 0; k < a.count; k++) {
        if (repeats(a, k)) {
            assign(member(b, k), member(b, k - PERIOD));
        } else if (all_finite(member(a, k))) {
            begin_case("right-hand sides");
            dense half = {a.rows, (nrhs + 1) / 2, 1, member(b, k).values};
            assign(half, round_all(product(transposed(member(a, k), trans), half)));
            end_case();
        }
    }
    return b;
}

dense run_getrs(const problem *p, gpulu_trans trans, int64_t nrhs, layout how)
{
    if (!p->sound)
        return (dense){0};
    dense x = zeros(p->a.rows, nrhs, p->a.count);
    begin_case("getrs %c nrhs=%" PRId64 " %s", "NTC"[trans], nrhs, layout_name(how));
    dense b = right_hand_sides(p->a, trans, nrhs);
    const operand *stored = operand_of(p->context, b, how);
    bool right = EXPECT_STATUS(gpulu_getrs(p->stored->handle, trans, stored->handle), p->status);
    assign(x, operand_read(stored));
    for (int64_t k = 0; k < x.count && right; k++) {
        if (repeats(p->a, k) && repeats(b, k) && repeats(x, k))
            continue;
        const gpulu_context *peer = begin_member(p, k);
        right = p->info[k] != 0
                    ? expect_matrix(member(x, k), member(b, k), 0, "a failed member's b")
                    : check_solution(peer, member(p->a, k), trans, member(b, k), member(x, k));
        end_case();
    }
    end_case();
    return x;
}

dense run_getri(const problem *p)
{
    if (!p->sound)
        return (dense){0};
    bool right = EXPECT_STATUS(gpulu_getri(p->stored->handle), p->status);
    dense x = operand_read(p->stored);
    for (int64_t k = 0; k < x.count && right; k++) {
        if (repeats(p->a, k) && repeats(x, k))
            continue;
        const gpulu_context *peer = begin_member(p, k);
        right = p->info[k] != 0
                    ? expect_matrix(member(x, k), member(p->lu, k), 0, "a failed member's getri")
                    : check_inverse(peer, member(p->a, k), member(x, k));
        end_case();
    }
    return x;
}

void exercise(gpulu_context *context, dense a, layout how)
{
    begin_shape(a, how);
    problem p = run_getrf(context, a, how);
    if (a.rows == a.cols) {
        run_getrs(&p, GPULU_NO_TRANS, 1, how);
        run_getrs(&p, a.rows % 2 ? GPULU_TRANS : GPULU_CONJ_TRANS, 2, how);
        run_getri(&p);
    }
    end_case();
}

bool matches_textbook(const problem *p, int64_t k)
{
    int64_t rank = smaller(p->a.rows, p->a.cols);
    const int32_t *got = p->pivots + k * rank;
    int32_t *wanted = scratch(rank, sizeof *wanted);
    dense lu = copy_of(member(p->a, k));
    int32_t info = textbook_getrf(lu, wanted);
    for (int64_t j = 0; j < rank; j++)
        if (got[j] != wanted[j])
            return expect(false, "column %" PRId64 " took row %d; the first largest is row %d", j,
                          got[j], wanted[j]);
    return EXPECT_EQUAL(p->info[k], info) && expect_matrix(member(p->lu, k), lu, 0, "the factors");
}

void exercise_exact(gpulu_context *context, dense a, layout how)
{
    const problem p = run_getrf_unchecked(context, a, operand_of(context, a, how));
    EXPECT(p.status <= GPULU_SINGULAR);
    EXPECT(p.sound && matches_textbook(&p, 0));
}

void exercise_ties(gpulu_context *context, int64_t rows, int64_t cols, int64_t count, layout how)
{
    begin_case("ties");
    dense a = unimodular(rows, cols, count);
    begin_shape(a, how);
    problem p = run_getrf(context, a, how);
    bool right = p.sound;
    for (int64_t k = 0; k < count && right; k++) {
        begin_member(&p, k);
        right = matches_textbook(&p, k);
        end_case();
    }
    end_case();
    end_case();
}
