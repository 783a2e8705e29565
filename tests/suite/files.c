/* Matrices from applications, in the folder that $GPULU_MATRICES names. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "expert.h"
#include "harness.h"
#include "matrix_market.h"
#include "refined.h"

/* From reference LAPACK in double precision. A condition of 0 is beyond that precision. */
typedef struct known {
    const char *name;
    int64_t n;
    bool is_complex;
    double condition, log_abs, phase;
} known;

static const known regular_files[] = {
    {"west0067", 67, false, 4.291e2, -10.10816958, M_PI},
    {"plskz362", 362, false, 1.934e6, -922.59958606, 0},
    {"west0479", 479, false, 1.422e12, 307.61759629, 0},
    {"494_bus", 494, false, 3.891e6, 1628.40603261, 0},
    {"young1c", 841, true, 1.005e3, 4062.62975362, 1.69542260},
    {"olm1000", 1000, false, 3.055e6, 4728.91474180, 0},
    {"orsirr_1", 1030, false, 1.672e5, 9148.28596748, 0},
    {"mhd1280b", 1280, true, 5.988e12, -7960.33371407, 0},
    {"bcsstk13", 2003, false, 4.570e10, 38330.04461650, 0},
    {"cryg2500", 2500, false, 0, 5631.9786, 0},
    {"sherman5", 3312, false, 3.902e5, 6803.64634800, 0},
};

static dense load(const char *name, int64_t n)
{
    const char *folder = getenv("GPULU_MATRICES");
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.mtx", folder ? folder : "", name);
    if (!folder || access(folder, R_OK) != 0)
        skip_because("GPULU_MATRICES names no folder");
    dense a = zeros(n, n, 1);
    matrix_market file;
    if (!matrix_market_read(path, &file))
        abandon("%s", file.error);
    bool fits = EXPECT(file.rows == n && file.cols == n);
    for (int64_t e = 0; fits && e < n * n; e++)
        a.values[e] =
            file.is_complex ? file.values[2 * e] + I * file.values[2 * e + 1] : file.values[e];
    matrix_market_free(&file);
    return round_all(a);
}

static double estimated_rcond(const problem *p)
{
    double norm = norm1(p->a);
    double rcond = NAN;
    EXPECT_OK(gpulu_rcond(p->stored->handle, &norm, &rcond));
    return rcond;
}

static void check_against_table(const problem *p, const known *file)
{
    double log_abs = 0;
    double phase = 0;
    EXPECT_OK(gpulu_logdet(p->stored->handle, &log_abs, &phase));
    EXPECT_NEAR(log_abs, file->log_abs, 1e-4);
    EXPECT_NEAR(phase, file->phase, 1e-4);
    double rcond = estimated_rcond(p);
    double ratio = rcond * file->condition;
    expect(file->condition == 0 ? rcond < 2 * epsilon() : ratio > 0.99 && ratio < 10,
           "rcond is %g, and the condition number %g", rcond, file->condition);
}

static void check_files(int64_t least, int64_t most)
{
    for (size_t f = 0; f < COUNT(regular_files); f++) {
        const known *file = &regular_files[f];
        if (file->n < least || file->n > most || file->is_complex != is_complex())
            continue;
        begin_case("%s", file->name);
        problem p = run_getrf(context(), load(file->name, file->n), at_home());
        if (p.sound && !is_single())
            check_against_table(&p, file);
        run_getrs(&p, GPULU_NO_TRANS, 1, at_home());
        run_getrs(&p, GPULU_CONJ_TRANS, 2, at_home());
        run_getri(&p);
        if (!is_single() && !on(ON_VENDOR))
            exercise_refined(context(), p.a, 1, at_home());
        if (!on(ON_VENDOR)) {
            const gpulu_status status = exercise_gesvx(context(), p.a, 2, at_home());
            EXPECT(status == GPULU_OK || is_single() || file->condition == 0);
        }
        end_case();
    }
}

static void small_files(void)
{
    check_files(0, 900);
}

static void middling_files(void)
{
    check_files(901, 1300);
}

static void large_files(void)
{
    check_files(1301, INT32_MAX);
}

static void zenios(void)
{
    dense a = load("zenios", 2873);
    problem p = run_getrf_unchecked(context(), a, operand_of(context(), a, at_home()));
    EXPECT(p.sound && p.info[0] == 1 && all_finite(p.lu));
    EXPECT_NEAR(estimated_rcond(&p), 0, 0);
}

/* Whether it meets an exact zero depends on rounding. */
static void gent113(void)
{
    problem p = run_getrf(context(), load("gent113", 113), at_home());
    EXPECT_NEAR(estimated_rcond(&p), 0, 2 * epsilon());
    EXPECT(exercise_gesvx(context(), p.a, 1, at_home()) != GPULU_OK);
}

const test matrix_file_tests[] = {
    {"small", small_files, "sdcz", ON_ALL & ~ON_AUTO, NORMAL},
    {"middling", middling_files, "dz", ON_CPU | ON_NATIVE | ON_VENDOR, NORMAL},
    {"large", large_files, "d", ON_CPU | ON_AUTO, NORMAL},
    {"zenios", zenios, "d", ON_CPU | ON_AUTO | ON_VENDOR, NORMAL},
    {"gent113", gent113, "sd", ON_ALL, NORMAL},
    {0},
};
