/* Calls that gpulu declines, or in which it fails. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backends/backend.h"
#include "harness.h"
#include "support/error.h"
#include "support/host.h"
#include "testing.h"

static const shape small = {TYPE_DOUBLE, 24, 24, 6, 4, 1, 1, 1};

/* A problem that is ready for the routine, so factored if that needs it. */
static void prepare(problem *p, routine which)
{
    restore(p);
    if (which == GETRS || which == GETRI)
        CHECK(perform_on_host(call_of(p, GETRF)) == 0);
}

static void check_answer(const problem *p, routine which)
{
    if (which == GETRF)
        check_factors(p);
    else if (which == GETRI)
        check_inverse(p);
    else
        check_solution(p, 'N');
}

/* ---- Bad arguments ---- */

#define FIELD(name) offsetof(scalapack_call, name)
enum { ALL = 15, SOLVERS = 1 << GETRS | 1 << GESV, EVERY_RANK = -1 };

/* In the routines of the set, adding `change` to the integer makes it wrong. */
static const struct {
    unsigned routines;
    size_t field;
    int change, rank;
} mistakes[] = {
    {1 << GETRF, FIELD(m), -25, EVERY_RANK},
    {ALL, FIELD(n), -25, EVERY_RANK},
    {ALL, FIELD(n), 9, EVERY_RANK},
    {ALL, FIELD(n), -1, 2},
    {ALL, FIELD(a.i), 1, EVERY_RANK},
    {ALL, FIELD(a.j), -1, EVERY_RANK},
    {ALL, FIELD(a.j), -8, EVERY_RANK},
    {ALL, FIELD(a.desc.type), 1, EVERY_RANK},
    {ALL, FIELD(a.desc.context), -100, EVERY_RANK},
    {ALL, FIELD(a.desc.col_block), -2, EVERY_RANK},
    {ALL, FIELD(a.desc.row_source), 1, EVERY_RANK},
    {ALL, FIELD(a.desc.ld), -9, 3},
    {SOLVERS, FIELD(nrhs), -7, EVERY_RANK},
    {SOLVERS, FIELD(b.i), 1, EVERY_RANK},
    {SOLVERS, FIELD(b.i), -4, EVERY_RANK},
    {SOLVERS, FIELD(b.j), -1, 1},
    {SOLVERS, FIELD(b.desc.row_block), -2, EVERY_RANK},
    {SOLVERS, FIELD(b.desc.ld), -9, 1},
};

/* It must be refused just as ScaLAPACK refuses it. */
static void expect_refusal(const problem *p, scalapack_call c)
{
    const int expected = perform_on_host(c);
    const struct complaint theirs = complaint;
    CHECK(expected < 0 && perform(c) == expected);
    CHECK(complaint.position == -expected && strcmp(complaint.routine, theirs.routine) == 0);
    CHECK(is_unchanged(p, &p->call.a) && is_unchanged(p, &p->call.b));
}

static void try_workspace(problem *p)
{
    scalapack_call c = call_of(p, GETRI);
    c.lwork = -1;
    CHECK(perform(c) == 0 && logged("a workspace query") && is_unchanged(p, &p->call.a));
    const int lwork = (int)*(double *)c.work;
    const int liwork = *c.iwork;
    c.lwork = lwork - (here.rank == 1);
    c.liwork = liwork;
    expect_refusal(p, c);
    c.lwork = lwork;
    c.liwork = liwork - (here.rank == 2);
    expect_refusal(p, c);

    prepare(p, GETRI);
    c.liwork = liwork;
    *(double *)c.work = *c.iwork = 0;
    CHECK(perform(c) == 0 && was_served() && *(double *)c.work == lwork && *c.iwork == liwork);
    check_inverse(p);
}

static void try_bad_pivots(problem *p)
{
    prepare(p, GETRS);
    if (here.rank == 3)
        p->call.ipiv[6] = 1; /* a row above the submatrix */
    CHECK(perform(call_of(p, GETRS)) == -8 && is_unchanged(p, &p->call.b));
    CHECK(complaint.position == 8 && strcmp(complaint.routine, "PDGETRS") == 0);
    CHECK(perform(call_of(p, GETRI)) == -6 && complaint.position == 6);
}

static void try_arguments(void)
{
    problem p = make_problem(small);
    for (routine which = GETRF; which <= GESV; which++) {
        for (int i = 0; i < COUNT(mistakes); i++) {
            scalapack_call c = call_of(&p, which);
            if (mistakes[i].rank == EVERY_RANK || mistakes[i].rank == here.rank)
                *(int *)((char *)&c + mistakes[i].field) += mistakes[i].change;
            if (mistakes[i].routines & 1U << which)
                expect_refusal(&p, c);
        }
    }
    scalapack_call c = call_of(&p, GETRS);
    c.trans = 'X';
    expect_refusal(&p, c);
    try_workspace(&p);
    try_bad_pivots(&p);
    free_problem(&p);
}

void test_arguments(void)
{
    on_grid(2, 2, try_arguments);
}

/* ---- Valid calls that go to the program's ScaLAPACK, and singular matrices ---- */

static void try_sizes(problem *p)
{
    scalapack_settings *settings = drop_in_settings();
    scalapack_call empty = call_of(p, GESV);
    empty.n = 0;
    CHECK(perform(empty) == 0 && logged("(nothing to compute)") && is_unchanged(p, &p->call.a));

    /* A launcher may pass a variable to some ranks only. */
    settings->min_n = here.rank == 3 ? small.n + 1 : small.n;
    CHECK(perform(call_of(p, GETRF)) == 0);
    CHECK(logged("path=host-scalapack (rank 3: below GPULU_LAPACK_MIN_N)"));
    check_factors(p);

    settings->min_n = -1;
    CHECK(perform(call_of(p, GETRI)) == 0 && logged("path=host-scalapack (size rule)"));
    check_inverse(p);

    restore(p);
    if (on_cuda) {
        /* This profile's FP64 is 16 times slower, so it needs 4 times the order. */
        settings->rule_order = small.n / 4 + 1;
        setenv("GPULU_PROFILE", "sm75", 1);
        CHECK(perform(call_of(p, GETRF)) == 0 && logged("(size rule for weak FP64)"));
        check_factors(p);
        unsetenv("GPULU_PROFILE");
        restore(p);
    }
    settings->rule_order = on_cuda ? small.n / 6 : small.n; /* low enough for any GPU */
    CHECK(perform(call_of(p, GESV)) == 0 && logged("pdgetrf_ 24x24 path=") && logged("workers="));
    CHECK(logged("pdgetrs_ 24x24 path=host-scalapack (size rule)"));
    check_solution(p, 'N');
    settings->min_n = 0;

    restore(p);
    const char *backend = on_cuda ? "cuda" : "cpu";
    settings->logs = false;
    setenv("GPULU_BACKEND", here.rank == 3 ? "abacus" : backend, 1);
    CHECK(perform(call_of(p, GETRF)) == 0 && logged("(rank 3: GPULU_BACKEND = \"abacus\" is not"));
    check_factors(p);
    settings->logs = true;
    setenv("GPULU_BACKEND", backend, 1);
}

static void try_singular(void)
{
    problem p = make_problem(small);
    for (int i = 0; i < small.n; i++) {
        set_entry(&p, &p.call.a, i, 13, 0);
        set_entry(&p, &p.call.a, i, 18, 0);
    }
    CHECK(perform(call_of(&p, GESV)) == 14 && was_served() && is_unchanged(&p, &p.call.b));
    check_factors(&p);
    CHECK(perform(call_of(&p, GETRI)) == 14 && was_served());
    check_factors(&p);
    CHECK(perform(call_of(&p, GETRS)) == 0 && logged("(a zero pivot)"));
    free_problem(&p);
}

static void try_not_finite(routine which, double value)
{
    problem p = make_problem(small);
    const submatrix *result = which == GETRS ? &p.call.b : &p.call.a;
    const size_t bytes = local_bytes(small.type, result);
    set_entry(&p, result, 21, 5, value);
    prepare(&p, which);
    const int expected = perform_on_host(call_of(&p, which));
    void *theirs = memcpy(malloc(bytes), result->data, bytes);
    prepare(&p, which);
    CHECK(perform(call_of(&p, which)) == expected && logged("NaN or infinity)"));
    CHECK(memcmp(theirs, result->data, bytes) == 0);
    free(theirs);
    free_problem(&p);
}

static void try_detours(void)
{
    problem p = make_problem(small);
    drop_in_settings()->all_workers = true;
    try_sizes(&p);
    try_singular();
    try_not_finite(GETRF, INFINITY);
    try_not_finite(GETRS, NAN);
    try_not_finite(GETRI, INFINITY);

    /* What lies around the submatrix is not looked at. */
    restore(&p);
    if (here.rank == 3)
        store_element(small.type, p.call.a.data, 0, NAN);
    CHECK(perform(call_of(&p, GETRF)) == 0 && was_served());
    free_problem(&p);
}

void test_detours(void)
{
    on_grid(2, 2, try_detours);
}

/* ---- Failures on one rank ---- */

static bool on_any_rank(bool holds)
{
    MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_C_BOOL, MPI_LOR, here.comm);
    return holds;
}

/* Fails each of the rank's allocations in turn, starting from a cold library. */
static void fail_allocations(problem *p, routine which, int rank)
{
    int detours = 0;
    bool reached = true;
    for (int nth = 1; reached; nth++) {
        prepare(p, which);
        const int64_t before = allocation_count();
        allocation_fail_at(here.rank == rank ? nth : 0);
        CHECK(perform(call_of(p, which)) == 0);
        allocation_fail_at(0);
        reached = on_any_rank(here.rank == rank && allocation_count() - before >= nth);
        CHECK(was_served() || (reached && logged("path=host-scalapack") && logged("memory")));
        detours += !was_served();
        check_answer(p, which);
        gpulu_shutdown();
        CHECK(allocation_live() == 0);
    }
    CHECK(detours >= 4);
}

static void try_allocation_failures(void)
{
    problem p = make_problem(small);
    gpulu_shutdown();
    drop_in_settings()->least_block = 8;
    drop_in_settings()->ranks_per_node = 2;
    fail_allocations(&p, GETRF, 0); /* a worker */
    fail_allocations(&p, GETRF, 3); /* not a worker */
    drop_in_settings()->all_workers = true;
    fail_allocations(&p, GETRS, 1);
    fail_allocations(&p, GETRI, 2);
    free_problem(&p);
}

void test_allocation_failures(void)
{
    on_grid(2, 2, try_allocation_failures);
}

static int copies_left;

/* A device that has failed leaves anything in the target, such as pivots far out of range. */
static void failing_copy(const queue *q, array target, array source)
{
    static const char rubbish[16] = "\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f";
    if (--copies_left == 0)
        q->engine->status = FAIL(GPULU_DEVICE_ERROR, "the device was unplugged");
    host_copy(target, stopped(q) ? repeated(target.v, rubbish) : source);
}

/* Fails each of the rank's copies in turn. */
static void fail_copies(problem *p, routine which, int rank)
{
    static const int positions[] = {[GETRF] = 3, [GETRS] = 4, [GETRI] = 2, [GESV] = 3};
    const bool solves = which == GETRS || which == GESV;
    int repeated_calls = 0;
    int spoiled_calls = 0;
    for (int nth = 1;; nth++) {
        prepare(p, which);
        copies_left = here.rank == rank ? nth : 0;
        const int info = perform(call_of(p, which));
        if (!on_any_rank(here.rank == rank && copies_left <= 0))
            break;
        CHECK(logged("the device was unplugged"));
        if (info == 0) {
            check_answer(p, which);
            repeated_calls++;
        } else {
            CHECK(info == -positions[which] && logged("its result is NaN"));
            CHECK(is_all_nan(p, solves ? &p->call.b : &p->call.a));
            spoiled_calls++;
        }
    }
    CHECK(was_served() && repeated_calls > 0 && spoiled_calls > 0);
}

static void try_device_failures(void)
{
    blas_table blas = *cpu_backend()->blas;
    const backend failing = {cpu_backend()->runtime, &blas, cpu_backend()->lu};
    problem p = make_problem(small);
    blas.copy = failing_copy;
    gpulu_shutdown();
    context_replace_cpu_backend(&failing);
    drop_in_settings()->least_block = 8;
    drop_in_settings()->round_bytes = 400;
    drop_in_settings()->ranks_per_node = 2;
    for (routine which = GETRF; which <= GESV; which++)
        fail_copies(&p, which, (int)which % 2);
    gpulu_shutdown();
    context_replace_cpu_backend(NULL);
    free_problem(&p);
}

void test_device_failures(void)
{
    on_grid(2, 2, try_device_failures);
}
