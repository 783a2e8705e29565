#include "expert.h"

#include "harness.h"
#include "openblas.h"
#include "refined.h"

/* LAPACK's gesvx in that type. Returns its bound. */
static double solve_by_lapack(gpulu_type type, dense a, dense b, dense *x)
{
    const element kind = (element)type;
    const steps packed = {1, a.rows, 0};
    array *solution = array_strided(b, kind, HOST, packed, false);
    const double bound =
        lapack_gesvx(type, a.rows, b.cols, array_strided(a, kind, HOST, packed, false)->data,
                     array_strided(b, kind, HOST, packed, false)->data, solution->data);
    *x = array_read(solution);
    return bound;
}

/* The true solution is x + inv(A) (b - A x), with the residual in extended precision. */
static double forward_error(dense a, dense residual, dense x)
{
    dense errors = zeros(x.cols, 1, 1), correction;
    solve_by_lapack(is_complex() ? GPULU_COMPLEX_DOUBLE : GPULU_DOUBLE, a, residual, &correction);
    for (int64_t c = 0; c < x.cols; c++) {
        const double error = norm_max(column(correction, c));
        errors.values[c] = error == 0 ? 0 : error / norm_max(column(x, c));
    }
    return norm_max(errors);
}

/* The largest entry of |b - A x| / (|A| |x| + |b|). */
static double componentwise_error(dense a, dense b, dense residual, dense x)
{
    dense shares = zeros(b.rows, b.cols, 1);
    for (int64_t c = 0; c < b.cols; c++) {
        for (int64_t j = 0; j < a.cols; j++)
            for (int64_t i = 0; i < a.rows; i++)
                *at(shares, i, c) += abs1(*at(a, i, j)) * abs1(*at(x, j, c));
        for (int64_t i = 0; i < a.rows; i++) {
            const double left = abs1(*at(residual, i, c));
            *at(shares, i, c) =
                left == 0 ? 0 : left / (creal(*at(shares, i, c)) + abs1(*at(b, i, c)));
        }
    }
    return norm_max(shares);
}

/* Returns the status that member k calls for. */
static gpulu_status check_member(dense a, dense b, const expert_result *got, int64_t k)
{
    const dense x = member(got->x, k);
    const double rcond = creal(got->rcond.values[k]), bound = creal(got->bound.values[k]);
    const double backward = creal(got->backward.values[k]);
    if (!all_finite(a) || (rcond == 0 && isnan(backward) && all_finite(b))) {
        EXPECT(all_nan(x) && isnan(bound) && isnan(backward) && isnan(rcond) == !all_finite(a));
        return all_finite(a) ? GPULU_SINGULAR : GPULU_NOT_FINITE;
    }
    if (!(rcond >= epsilon() && bound < 1))
        return GPULU_INACCURATE;
    dense unused;
    const dense residual = extended_residual(a, b, x);
    const double error = forward_error(a, residual, x);
    const double theirs = solve_by_lapack(suite.type, a, b, &unused);
    expect(error <= 10 * bound && bound <= 10 * theirs,
           "the error is %g, the bound %g, and LAPACK's bound %g", error, bound, theirs);
    EXPECT_NEAR(backward, componentwise_error(a, b, residual, x),
                (sqrt((double)a.rows) + 4) * epsilon() + backward / 4);
    EXPECT(rcond <= 1 + 8 * epsilon());
    return GPULU_OK;
}

expert_result call_gesvx(gpulu_context *c, dense a, dense b, layout how)
{
    const operand *matrix = operand_of(c, a, how);
    const operand *sides = operand_of(c, b, how);
    const operand *x = operand_of(c, repeated(constant(b.rows, b.cols, UNWRITTEN), a.count), how);
    array *reports[3];
    for (size_t i = 0; i < COUNT(reports); i++)
        reports[i] = array_blank(REAL64, a.count, place_at(random_bits()));
    const gpulu_status status = gpulu_gesvx(matrix->handle, sides->handle, x->handle,
                                            reports[0]->data, reports[1]->data, reports[2]->data);
    if (status > GPULU_NOT_FINITE && status != GPULU_INACCURATE)
        abandon("gesvx gave %d: %s", status, gpulu_last_error());
    expect_matrix(operand_read(matrix), a, 0, "A afterwards");
    expect_matrix(operand_read(sides), b, 0, "B afterwards");
    return (expert_result){status, operand_read(x), array_read(reports[0]), array_read(reports[1]),
                           array_read(reports[2])};
}

expert_result run_gesvx(gpulu_context *c, dense a, dense b, layout how)
{
    const expert_result got = call_gesvx(c, a, b, how);
    gpulu_status failure = GPULU_OK, doubt = GPULU_OK;
    for (int64_t k = 0; k < a.count; k++) {
        begin_case("member %" PRId64, k);
        const gpulu_status own = check_member(member(a, k), member(b, k), &got, k);
        if (own == GPULU_INACCURATE)
            doubt = own;
        else if (own > failure)
            failure = own;
        end_case();
    }
    EXPECT_STATUS(got.status, failure != GPULU_OK ? failure : doubt);
    return got;
}

gpulu_status exercise_gesvx(gpulu_context *c, dense a, int64_t nrhs, layout how)
{
    begin_shape(a, how);
    begin_case("nrhs=%" PRId64, nrhs);
    const gpulu_status status =
        run_gesvx(c, a, right_hand_sides(a, GPULU_NO_TRANS, nrhs), how).status;
    end_case();
    end_case();
    return status;
}
