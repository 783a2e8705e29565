#include "report.h"

#include <math.h>
#include <stdio.h>

#include "error_bound.h"
#include "progress.h"
#include "residual.h"

/* LAPACK's own tests accept scaled residuals up to this. */
static const double residual_threshold = 30;
/* With an error this large, some entry of the solution has no correct digit. */
static const double error_threshold = 0.1;

static exit_status report_residual(const char *name, const char *result, double residual)
{
    if (!isfinite(residual))
        return complain(EXIT_NO_SOLUTION, "the %s is not finite: it overflows double precision",
                        result);
    printf("%s: %.3e\n", name, residual);
    if (residual >= residual_threshold)
        complain(EXIT_SOLVED, "warning: the %s is above %g, so the %s is inaccurate", name,
                 residual_threshold, result);
    return EXIT_SOLVED;
}

/* A small residual does not make x right, and here the right x is known. */
static void report_error(const linear_system *system)
{
    const int parts = system->work.parts;
    double error = 0;
    for (int64_t k = 0; k < system->work.n * parts; k += parts)
        error = fmax(error, hypot(system->x[k] - 1, parts == 2 ? system->x[k + 1] : 0));
    printf("forward error: %.3e\n", error);
    if (error >= error_threshold)
        complain(EXIT_SOLVED, "warning: the solution should be all ones, but is off by %.2g",
                 error);
}

exit_status report_solution(const linear_system *system)
{
    progress_begin("checking", false);
    const double residual = residual_of_solution(&system->original, system->largest, system->b,
                                                 system->x, system->scratch);
    (void)progress_end();
    const exit_status checked = report_residual("residual", "solution", residual);
    if (checked == EXIT_SOLVED)
        report_error(system);
    return checked;
}

static void report_bound(const linear_system *system)
{
    progress_begin("bounding", false);
    const double bound =
        error_bound(&system->original, &system->work, system->b, system->x, system->scratch);
    (void)progress_end();
    printf("error bound: %.3e\n", bound);
    if (bound >= 1)
        complain(EXIT_SOLVED, "warning: the error bound is 1 or more, so the solution may have no "
                              "correct digit");
}

exit_status report_inverse(const linear_system *system)
{
    progress_begin("checking", false);
    const double residual =
        residual_of_inverse(&system->original, system->largest, &system->work, system->scratch);
    (void)progress_end();
    if (system->work.n > FULL_CHECK_ORDER)
        printf("inverse check: %d random vectors\n", RANDOM_PROBES);
    else
        printf("inverse check: every column\n");
    const exit_status checked = report_residual("inverse residual", "inverse", residual);
    if (checked == EXIT_SOLVED)
        report_bound(system);
    return checked;
}
