/* GPULU_PROFILE, and what gpulu learns of a GPU by itself. On the emulator each GPU needs a
 * process.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scenario.h"

enum { N = 200 }; /* too large to stay on the CPU */

static void unknown_profile(void)
{
    const linear_system s = make_system(8);
    gpulu_context *context = NULL;
    setenv("GPULU_PROFILE", "a100%s", 1);
    CHECK(solve(NULL, s) == GPULU_INVALID_ARGUMENT && is_untouched(s));
    CHECK(strstr(gpulu_last_error(), "GPULU_PROFILE = \"a100%s\" is not sm75, sm80, "));
    CHECK(gpulu_context_create(GPULU_BACKEND_CUDA, -1, &context) == GPULU_INVALID_ARGUMENT);

    /* The CPU has no profile. */
    CHECK_OK(gpulu_context_create(GPULU_BACKEND_CPU, -1, &context));
    solve_one(context, 8);
    gpulu_context_destroy(context);
    setenv("GPULU_PROFILE", "", 1);
    solve_one(NULL, 8);
    free_system(s);
}

#ifdef EMULATED
#include "testing.h"
#include "tuning.h"

static const struct {
    const char *gpu, *profile;
    const char *family;  /* whose constants it gets, or NULL */
    const char *refusal; /* or else what the message says */
    int fp64_ratio;
    bool emulates, splits;
} cases[] = {
    {"sm75", "", "sm75", NULL, 32, false, false},
    {"sm80", "", "sm80", NULL, 2, false, true},
    {"sm86", "", "sm86", NULL, 64, true, true},
    {"sm90", "", "sm90", NULL, 2, false, true},
    {"h20", "", "sm90", NULL, 32, true, true},
    {"sm100", "", "sm100", NULL, 2, false, true},
    {"sm120", "", "sm120", NULL, 64, true, true},
    {"sm90", "sm75", "sm75", NULL, 32, false, false},
    {"sm90", "SM86", "sm86", NULL, 64, true, true},
    {"h20", "sm100", "sm100", NULL, 2, false, true},
    {"sm120", "sm86", "sm86", NULL, 64, true, true},
    {"sm86", "sm80",
     .refusal = "GPULU_PROFILE = sm80 needs 163 KiB of shared memory for a block, "
                "but device 0 (compute capability 8.6) has 99"},
    {"sm80", "sm120", .refusal = "GPULU_PROFILE = sm120 needs thread-block clusters"},
};

/* Solves a system, and returns the call's line of the log. */
static const char *logged_solve(gpulu_context *context)
{
    static char line[512];
    FILE *log = tmpfile();
    const int saved = dup(STDERR_FILENO);
    CHECK(log && dup2(fileno(log), STDERR_FILENO) >= 0);
    solve_one(context, N);
    CHECK(dup2(saved, STDERR_FILENO) >= 0 && fseek(log, 0, SEEK_SET) == 0);
    CHECK(fgets(line, sizeof line, log) && fclose(log) == 0);
    return line;
}

static void try_case(int index)
{
    gpulu_context *context = NULL;
    setenv("GPULU_EMULATOR_GPU", cases[index].gpu, 1);
    setenv("GPULU_PROFILE", cases[index].profile, 1);
    setenv("GPULU_LOG", "1", 1);
    CHECK_OK(gpulu_context_create(GPULU_BACKEND_AUTO, -1, &context));
    if (cases[index].refusal) {
        /* It is an error, and no reason to use the CPU instead. */
        const linear_system s = make_system(N);
        CHECK(solve(context, s) == GPULU_INVALID_ARGUMENT && is_untouched(s));
        CHECK(strstr(gpulu_last_error(), cases[index].refusal));
        solve_one(context, 8);
        free_system(s);
    } else {
        char named[32];
        int64_t ratio = 0;
        snprintf(named, sizeof named, " profile=%s path=native ", cases[index].family);
        CHECK(!strstr(logged_solve(context), named) == !*cases[index].profile);
        CHECK(strcmp(context_family(context), cases[index].family) == 0);
        CHECK_OK(gpulu_get_option(context, GPULU_OPTION_FP64_RATIO, &ratio));
        CHECK(ratio == cases[index].fp64_ratio);
        CHECK((tuning_value(context, GPULU_DOUBLE, "emulation_from") < NEVER) ==
              cases[index].emulates);
        CHECK((tuning_value(context, GPULU_FLOAT, "fast_from") > 0) == cases[index].splits);
    }
    gpulu_context_destroy(context);
}

static void families(void)
{
    for (int i = 0; i < (int)(sizeof cases / sizeof *cases); i++)
        in_child(try_case, i, 60);
}
#endif

const scenario scenarios[] = {
    {"unknown-profile", unknown_profile},
#ifdef EMULATED
    {"families", families},
#endif
    {NULL, NULL},
};
