/* gpulu_solve: solves A x = A * 1, inverts A, and says how well and how fast. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "gpulu.h"
#include "progress.h"
#include "report.h"

/* The unit roundoff. As in LAPACK's gesvx, a smaller rcond is singular to working precision. */
static const double eps = DBL_EPSILON / 2;

typedef struct solver {
    linear_system system;
    gpulu_context *context;
    gpulu_matrix *a, *x;
} solver;

static exit_status outcome(gpulu_status status)
{
    if (status == GPULU_CANCELLED || progress_interrupted())
        return complain(EXIT_INTERRUPTED, "interrupted");
    if (status == GPULU_OK)
        return EXIT_SOLVED;
    if (status == GPULU_NOT_FINITE)
        return complain(EXIT_NO_SOLUTION, "the factors are not finite: elimination overflowed");
    const bool bad_input = status == GPULU_OUT_OF_MEMORY || status == GPULU_INVALID_ARGUMENT;
    return complain(bad_input ? EXIT_BAD_INPUT : EXIT_BROKEN, "%s", gpulu_last_error());
}

static void report_backend(const gpulu_context *context, int64_t backend)
{
    printf("backend: %s\n", backend == GPULU_BACKEND_CUDA ? "cuda" : "cpu");
    const char *reason = gpulu_fallback_reason(context);
    if (*reason != '\0')
        printf("fallback reason: %s\n", reason);
}

static exit_status start(solver *s, int64_t memory_limit)
{
    const square *work = &s->system.work;
    const gpulu_type type = work->parts == 2 ? GPULU_COMPLEX_DOUBLE : GPULU_DOUBLE;
    const int64_t n = work->n;
    const int64_t ld = n > 0 ? n : 1;
    int64_t backend = 0;
    gpulu_status status = gpulu_context_create(GPULU_BACKEND_AUTO, -1, &s->context);
    if (status == GPULU_OK)
        status = gpulu_get_option(s->context, GPULU_OPTION_BACKEND, &backend);
    if (status == GPULU_OK)
        status = gpulu_set_option(s->context, GPULU_OPTION_MEMORY_LIMIT, memory_limit);
    if (status == GPULU_OK)
        status = gpulu_set_progress(s->context, progress_report, NULL);
    if (status == GPULU_OK)
        status = gpulu_matrix_wrap(s->context, type, n, n, 1, work->values, ld, ld * n, &s->a);
    if (status == GPULU_OK)
        status = gpulu_matrix_wrap(s->context, type, n, 1, 1, s->system.x, ld, ld, &s->x);
    if (status == GPULU_OK) {
        report_backend(s->context, backend);
        printf("n: %lld\ntype: %s\n", (long long)n, work->parts == 2 ? "complex" : "real");
    }
    return outcome(status);
}

static exit_status report_singular(const solver *s)
{
    int32_t info = 0;
    const gpulu_status status = gpulu_get_info(s->a, &info);
    if (status != GPULU_OK)
        return outcome(status);
    printf("logdet: -inf\nrcond: 0\n");
    return complain(EXIT_NO_SOLUTION, "the matrix is singular: pivot %d is zero", (int)info);
}

static exit_status factor(const solver *s, double *norm)
{
    progress_begin("measuring", true);
    gpulu_status status = gpulu_norm1(s->a, norm);
    (void)progress_end();
    if (status != GPULU_OK || progress_interrupted())
        return outcome(status);

    progress_begin("factoring", true);
    status = gpulu_getrf(s->a);
    const double seconds = progress_end();
    if (status == GPULU_OK || status == GPULU_SINGULAR)
        printf("path: %s\nfactor time: %.3f s\n", gpulu_last_path(s->context), seconds);
    return status == GPULU_SINGULAR ? report_singular(s) : outcome(status);
}

static exit_status describe(const solver *s, double norm)
{
    double log_abs = 0;
    double phase = 0;
    double rcond = 0;
    progress_begin("estimating", true);
    gpulu_status status = gpulu_logdet(s->a, &log_abs, &phase);
    /* A norm that overflowed leaves rcond 0. */
    if (status == GPULU_OK && isfinite(norm))
        status = gpulu_rcond(s->a, &norm, &rcond);
    const double seconds = progress_end();
    if (status != GPULU_OK || progress_interrupted())
        return outcome(status);
    log_abs -= (double)s->system.work.n * s->system.exponent * M_LN2;
    printf("logdet: %.8f\nphase: %.8f\nrcond: %.3e\nrcond time: %.3f s\n", log_abs, phase, rcond,
           seconds);
    if (!(rcond >= eps))
        complain(EXIT_SOLVED, "warning: rcond is below eps: the matrix is singular to working "
                              "precision, or badly scaled; see the error bound");
    return EXIT_SOLVED;
}

static exit_status solve(const solver *s)
{
    progress_begin("solving", true);
    const gpulu_status status = gpulu_getrs(s->a, GPULU_NO_TRANS, s->x);
    const double seconds = progress_end();
    if (status != GPULU_OK || progress_interrupted())
        return outcome(status);
    printf("solve time: %.3f s\n", seconds);
    return report_solution(&s->system);
}

static exit_status invert(const solver *s)
{
    progress_begin("inverting", true);
    const gpulu_status status = gpulu_getri(s->a);
    const double seconds = progress_end();
    if (status == GPULU_OUT_OF_MEMORY) {
        printf("inverse: skipped, as it does not fit (%s)\n", gpulu_last_error());
        return outcome(GPULU_OK);
    }
    if (status != GPULU_OK || progress_interrupted())
        return outcome(status);
    printf("inverse time: %.3f s\n", seconds);
    return report_inverse(&s->system);
}

static exit_status run(solver *s, const arguments *given)
{
    double norm = 0;
    exit_status status = system_open(given, &s->system);
    if (status == EXIT_SOLVED)
        status = start(s, given->memory_limit);
    if (status == EXIT_SOLVED)
        status = system_assemble(&s->system);
    if (status == EXIT_SOLVED)
        status = factor(s, &norm);
    if (status == EXIT_SOLVED)
        status = describe(s, norm);
    if (status == EXIT_SOLVED)
        status = solve(s);
    return status == EXIT_SOLVED ? invert(s) : status;
}

int main(int argc, char **argv)
{
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    arguments given;
    exit_status status = arguments_parse(argc, argv, &given);
    if (status == EXIT_SOLVED && !given.only_help) {
        solver s = {0};
        progress_catch_interrupts();
        status = run(&s, &given);
        gpulu_matrix_destroy(s.a);
        gpulu_matrix_destroy(s.x);
        gpulu_context_destroy(s.context);
        system_close(&s.system);
    }
    if (status == EXIT_SOLVED && (fflush(stdout) != 0 || ferror(stdout)))
        status = complain(EXIT_BROKEN, "cannot write the results");
    return (int)status;
}
