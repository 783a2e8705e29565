#include "refined.h"

#include "harness.h"

static double row_norm(dense a)
{
    begin_case("norm");
    double norm = norm1(transposed(a, GPULU_TRANS));
    end_case();
    return norm;
}

dense extended_residual(dense a, dense b, dense x)
{
    long double *re = scratch(a.rows, sizeof *re);
    long double *im = scratch(a.rows, sizeof *im);
    dense r = zeros(a.rows, b.cols, 1);
    for (int64_t c = 0; c < b.cols; c++) {
        for (int64_t i = 0; i < a.rows; i++) {
            re[i] = creal(*at(b, i, c));
            im[i] = cimag(*at(b, i, c));
        }
        for (int64_t j = 0; j < a.cols; j++) {
            long double x_re = creal(*at(x, j, c));
            long double x_im = cimag(*at(x, j, c));
            for (int64_t i = 0; i < a.rows; i++) {
                re[i] -= creal(*at(a, i, j)) * x_re - cimag(*at(a, i, j)) * x_im;
                im[i] -= creal(*at(a, i, j)) * x_im + cimag(*at(a, i, j)) * x_re;
            }
        }
        for (int64_t i = 0; i < a.rows; i++)
            *at(r, i, c) = __builtin_complex((double)re[i], (double)im[i]);
    }
    return r;
}

/* The largest, over the columns, of |b - A x|inf / (|A|inf |x|inf). */
static double backward_error(dense a, dense b, dense x)
{
    double norm = row_norm(a);
    dense r = extended_residual(a, b, x);
    dense errors = zeros(b.cols, 1, 1);
    for (int64_t c = 0; c < b.cols; c++) {
        double left = norm_max(column(r, c));
        errors.values[c] = left == 0 ? 0 : left / norm / norm_max(column(x, c));
    }
    return norm_max(errors);
}

/* By getrf and getrs. No values if that fails. */
static dense plain_solution(gpulu_context *c, dense a, dense b)
{
    const operand *lu = operand_of(c, a, at_home());
    const operand *x = operand_of(c, b, at_home());
    if (gpulu_getrf(lu->handle) != GPULU_OK)
        return (dense){0};
    EXPECT_OK(gpulu_getrs(lu->handle, GPULU_NO_TRANS, x->handle));
    return operand_read(x);
}

/* Returns the status that this member calls for. */
static gpulu_status check_member(gpulu_context *c, dense a, dense b, dense x, double reported,
                                 int32_t iterations)
{
    dense untouched = constant(x.rows, x.cols, UNWRITTEN);
    if (!all_finite(a)) {
        expect_matrix(x, untouched, 0, "a failed member's x");
        return GPULU_NOT_FINITE;
    }
    double goal = sqrt((double)a.rows) * epsilon();
    /* What the library's own residual, in working precision, cannot resolve. */
    double noise = goal + 2 * epsilon();
    if (iterations < 0) {
        dense plain = plain_solution(c, a, b);
        if (!plain.values) {
            expect_matrix(x, untouched, 0, "a singular member's x");
            return GPULU_SINGULAR;
        }
        goal = fmax(goal, 2 * backward_error(a, b, plain));
    }
    double measured = backward_error(a, b, x);
    expect(measured <= goal + noise && fabs(reported - measured) <= noise + measured / 2 &&
               (iterations < 0 || reported <= goal * (1 + 1e-6)),
           "after %d iterations the backward error is %g, reported as %g; the goal is %g",
           iterations, measured, reported, goal);
    return GPULU_OK;
}

const int32_t *run_refined(gpulu_context *c, dense a, int64_t nrhs, layout how)
{
    dense b = right_hand_sides(a, GPULU_NO_TRANS, nrhs);
    const operand *matrix = operand_of(c, a, how);
    const operand *sides = operand_of(c, b, how);
    const operand *solution =
        operand_of(c, repeated(constant(a.rows, nrhs, UNWRITTEN), a.count), how);
    array *errors = array_blank(REAL64, a.count, place_at(random_bits()));
    array *counts = array_blank(INT32, a.count, place_at(random_bits()));
    gpulu_status status = gpulu_solve_refined(matrix->handle, sides->handle, solution->handle,
                                              errors->data, counts->data);
    expect(status <= GPULU_NOT_FINITE, "solve_refined gave %d: %s", status, gpulu_last_error());
    expect_matrix(operand_read(matrix), a, 0, "A afterwards");
    expect_matrix(operand_read(sides), b, 0, "B afterwards");

    dense x = operand_read(solution);
    dense reported = array_read(errors);
    const int32_t *iterations = array_integers(counts);
    gpulu_status wanted = GPULU_OK;
    for (int64_t k = 0; k < a.count && status <= GPULU_NOT_FINITE; k++) {
        begin_case("member %" PRId64, k);
        gpulu_status own = check_member(c, member(a, k), member(b, k), member(x, k),
                                        creal(reported.values[k]), iterations[k]);
        wanted = own > wanted ? own : wanted;
        end_case();
    }
    EXPECT_STATUS(status, wanted);
    return iterations;
}

int32_t exercise_refined(gpulu_context *c, dense a, int64_t nrhs, layout how)
{
    begin_shape(a, how);
    begin_case("nrhs=%" PRId64, nrhs);
    int32_t first = run_refined(c, a, nrhs, how)[0];
    end_case();
    end_case();
    return first;
}
