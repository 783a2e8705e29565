/* Runs getrf, getrs and getri on a matrix or a batch, and checks everything that must hold for any
 * input: statuses, info, pivots, multipliers, residuals, guards, and failed members left alone. */
#ifndef SUITE_PROBLEM_H
#define SUITE_PROBLEM_H

#include "operand.h"

/* A member that equals the one this far before it, in input and output, is not checked again. */
enum { PERIOD = 97 };

typedef struct problem {
    gpulu_context *context;
    dense a, lu;
    operand *stored;
    int32_t *pivots, *info;
    gpulu_status status;
    bool sound; /* false after a failure that leaves nothing to go on with */
} problem;

problem run_getrf(gpulu_context *context, dense a, layout how);
/* The same for a handle that already holds a. */
problem run_getrf_on(gpulu_context *context, dense a, operand *stored);
/* The same without judging the factors, for entries at the very ends of the range. */
problem run_getrf_unchecked(gpulu_context *context, dense a, operand *stored);
/* The same for a handle that has been factored already, with this status. */
problem read_problem(gpulu_context *context, dense a, operand *stored, gpulu_status status);
/* Checks member k's pivots, info and factors, for a matrix on which elimination is exact. */
bool matches_textbook(const problem *p, int64_t k);
/* These return what was computed, or no values if the problem was not sound. */
dense run_getrs(const problem *p, gpulu_trans trans, int64_t nrhs, layout how);
dense run_getri(const problem *p);

/* As a case of its own: factors a and, if it is square, solves both ways and inverts. */
void exercise(gpulu_context *context, dense a, layout how);
/* As a case of its own: on a unimodular batch, the factors and pivots are exactly the textbook's.
 */
void exercise_ties(gpulu_context *context, int64_t rows, int64_t cols, int64_t count, layout how);
/* The same for one given matrix on which elimination is exact. It may be singular. */
void exercise_exact(gpulu_context *context, dense a, layout how);

/* Half the columns are op(A) times a random vector, which shows instability that a random
 * right-hand side hides behind a huge solution. */
dense right_hand_sides(dense a, gpulu_trans trans, int64_t nrhs);
/* A random batch that repeats with PERIOD. */
dense periodic_batch(int64_t rows, int64_t cols, int64_t count);

/* For one finite matrix. With a context, the residual is also held to 4 times the reference's. */
bool check_factors(const gpulu_context *context, dense a, dense lu, const int32_t *pivots);
bool check_solution(const gpulu_context *context, dense a, gpulu_trans trans, dense b, dense x);
bool check_inverse(const gpulu_context *context, dense a, dense x);
bool check_pivot_range(const int32_t *pivots, int64_t rows, int64_t cols);

/* Opens a case labelled with the shape and layout. */
void begin_shape(dense a, layout how);

#endif
