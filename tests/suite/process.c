/* Threads, and the end of the process. */
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static void solve_a_system(gpulu_context *c, int64_t n, place where)
{
    begin_case("n=%" PRId64 " %s", n, place_name(where));
    dense a = random_matrix(n, n);
    dense b = random_matrix(n, 1);
    const array *lu = array_of(a, where, 0);
    array *x = array_of(b, where, 0);
    EXPECT_OK(xgesv(c, n, 1, lu->data, n, scratch(n, sizeof(int32_t)), x->data, n, NULL));
    check_solution(NULL, a, GPULU_NO_TRANS, b, array_read(x));
    end_case();
}

/* One of them keeps freeing the default contexts under the others. */
static void solve_several(int index)
{
    gpulu_context *c = index % 2 ? fresh_context() : NULL;
    for (int64_t round = 0; round < sized(1, 4, 4); round++) {
        solve_a_system(c, 5 + random_below(sized(40, 150, 300)), place_at(random_bits() % 2));
        if (index == 0)
            gpulu_shutdown();
    }
}

static void sixteen_threads(void)
{
    run_threads((int)sized(3, 16, 16), solve_several);
    gpulu_shutdown();
}

static void solve_one(int index)
{
    (void)index;
    solve_a_system(NULL, 4, HOST);
}

static void a_thousand_threads_in_turn(void)
{
    run_threads(1, solve_one);
    int64_t live = allocation_live();
    for (int t = 0; t < 1000; t++)
        run_threads(1, solve_one);
    EXPECT_EQUAL(allocation_live(), live);
}

/* The child's, and still reachable when it ends. */
static gpulu_context *volatile kept_context;
static gpulu_matrix *volatile kept_matrix;

static void destroy_at_exit(void)
{
    gpulu_context_destroy(kept_context);
    gpulu_matrix_destroy(kept_matrix);
    gpulu_shutdown();
}

int run_child(const char *scenario)
{
    /* Registered first, so it runs after the CUDA runtime's own handler. */
    if (strcmp(scenario, "atexit") == 0 && atexit(destroy_at_exit) != 0)
        return EXIT_FAILURE;
    enum { N = 600 };
    static double a[N * N];
    static int32_t pivots[N];
    for (int i = 0; i < N; i++)
        a[i + i * N] = 2;
    gpulu_context *c = NULL;
    gpulu_matrix *m = NULL;
    bool solved = gpulu_context_create(GPULU_BACKEND_AUTO, -1, &c) == GPULU_OK &&
                  gpulu_matrix_create(c, GPULU_DOUBLE, N, N, 1, &m) == GPULU_OK &&
                  gpulu_upload(m, a, N) == GPULU_OK && gpulu_getrf(m) == GPULU_OK &&
                  gpulu_dgetrf(NULL, N, N, a, N, pivots, NULL) == GPULU_OK;
    kept_context = c;
    kept_matrix = m;
    return solved ? EXIT_SUCCESS : EXIT_FAILURE;
}

static void exit_with_contexts_alive(void)
{
    char *scenarios[] = {"exit", "atexit"};
    pid_t children[COUNT(scenarios)];
    for (size_t s = 0; s < COUNT(scenarios); s++) {
        char *arguments[] = {"gpulu_suite", "--child", scenarios[s], NULL};
        if (posix_spawn(&children[s], "/proc/self/exe", NULL, NULL, arguments, environ) != 0)
            abandon("cannot start a child process");
    }
    for (size_t s = 0; s < COUNT(scenarios); s++) {
        int status = -1;
        waitpid(children[s], &status, 0);
        expect(status == 0, "the %s child ended with wait status %#x", scenarios[s], status);
    }
}

const test process_tests[] = {
    {"sixteen-threads", sixteen_threads, "d", ON_ALL, REDUCED},
    {"a-thousand-threads", a_thousand_threads_in_turn, "s", ON_CPU | ON_NATIVE, NORMAL},
    {"exit", exit_with_contexts_alive, "d", ON_CPU | ON_AUTO, NORMAL},
    {0},
};
