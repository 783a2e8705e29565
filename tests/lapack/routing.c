/* Who serves a call. The drop-in reads its environment once, so each test is a process of its own,
 * named on the command line. Built twice: beside a spy LAPACK, and with no other LAPACK at all. */
#include <dlfcn.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "gpulu.h"
#include "lapack.h"
#include "spy_lapack.h"

/* ---- These replace libgpulu's functions for the drop-in, to limit its memory or to fail ---- */

static int64_t memory_limit;
static gpulu_status next_synchronize, next_gesv;
static _Atomic(const char *) last_path = "none";
static _Atomic int borrowed;

gpulu_status gpulu_context_borrow(gpulu_context **context)
{
    borrowed++;
    if (memory_limit) {
        assert_int_equal(gpulu_context_create(GPULU_BACKEND_AUTO, -1, context), GPULU_OK);
        return gpulu_set_option(*context, GPULU_OPTION_MEMORY_LIMIT, memory_limit);
    }
    return ((__typeof__(&gpulu_context_borrow))dlsym(RTLD_NEXT, __func__))(context);
}

void gpulu_context_destroy(gpulu_context *context)
{
    if (context)
        last_path = gpulu_last_path(context);
    ((__typeof__(&gpulu_context_destroy))dlsym(RTLD_NEXT, __func__))(context);
}

static gpulu_status take(gpulu_status *fault)
{
    const gpulu_status status = *fault;
    *fault = GPULU_OK;
    return status;
}

gpulu_status gpulu_synchronize(gpulu_context *context)
{
    if (next_synchronize)
        return take(&next_synchronize);
    return ((__typeof__(&gpulu_synchronize))dlsym(RTLD_NEXT, __func__))(context);
}

gpulu_status gpulu_dgesv(gpulu_context *context, int64_t n, int64_t nrhs, double *a, int64_t lda,
                         int32_t *ipiv, double *b, int64_t ldb, int32_t *info)
{
    if (next_gesv)
        return take(&next_gesv);
    return ((__typeof__(&gpulu_dgesv))dlsym(RTLD_NEXT, __func__))(context, n, nrhs, a, lda, ipiv, b,
                                                                  ldb, info);
}

/* ---- A seeded system whose solution is all ones ---- */

enum { LARGE = 1500 }; /* above getrf's and gesv's thresholds */
static const int one = 1;

struct system {
    int n, info;
    double *a, *b;
    int *ipiv;
};

static struct system create_system(int n)
{
    const size_t size = (size_t)n;
    struct system s = {n, -99, malloc(size * size * sizeof *s.a), calloc(size, sizeof *s.b),
                       calloc(size, sizeof *s.ipiv)};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t at = 0; at < size * size; at++) {
        s.a[at] = erand48(seed) - 0.5;
        s.b[at % size] += s.a[at];
    }
    return s;
}

static void destroy_system(struct system *s)
{
    free(s->a);
    free(s->b);
    free(s->ipiv);
}

static bool is_solved(const struct system *s)
{
    for (int i = 0; i < s->n; i++) {
        if (!(fabs(s->b[i] - 1) < 1e-7))
            return false;
    }
    return s->info == 0;
}

static void gesv(struct system *s)
{
    dgesv_(&s->n, &one, s->a, &s->n, s->ipiv, s->b, &s->n, &s->info);
}

static bool gpulu_solves(int n)
{
    struct system s = create_system(n);
    gesv(&s);
    const bool solved = is_solved(&s);
    destroy_system(&s);
    return solved;
}

static void configure(const char *min_n, const char *backend)
{
    assert_int_equal(setenv("GPULU_LAPACK_MIN_N", min_n, 1), 0);
    assert_int_equal(backend ? setenv("GPULU_BACKEND", backend, 1) : unsetenv("GPULU_BACKEND"), 0);
    assert_int_equal(setenv("CUDA_VISIBLE_DEVICES", "", 1), 0);
}

/* The fault strikes once. So the spy's gesv solves too, by calling the drop-in back, if it was
 * given the arguments whole. With no spy, the CPU backend solves. */
static void assert_falls_back(gpulu_status *fault, gpulu_status status)
{
    *fault = status;
    assert_true(gpulu_solves(5));
    assert_int_equal(*fault, GPULU_OK);
#if HAVE_SPY
    assert_string_equal(spy_calls(), "gesv ");
#endif
}

static void missing_gpu_falls_back(void **state)
{
    (void)state;
    configure("0", "cuda");
    assert_int_equal(gpulu_solves(5), !HAVE_SPY);
    assert_true(borrowed > 0);
#if HAVE_SPY
    assert_string_equal(spy_calls(), "gesv getrf(5,5,5) getrs(N,5,1,5,5) ");
#endif
}

static void failure_before_writing_falls_back(void **state)
{
    (void)state;
    configure("0", "cpu");
    assert_falls_back(&next_gesv, GPULU_OUT_OF_MEMORY);
    assert_falls_back(&next_gesv, GPULU_UNAVAILABLE);
    assert_falls_back(&next_synchronize, GPULU_DEVICE_ERROR);
}

static void failure_while_writing_gives_nan(void **state)
{
    (void)state;
    configure("0", "cpu");
    struct system s = create_system(5);
    next_gesv = GPULU_DEVICE_ERROR;
    gesv(&s);
    assert_int_equal(s.info, -3);
    for (int i = 0; i < s.n; i++)
        assert_true(isnan(s.b[i]) && isnan(s.a[i * s.n]) && s.ipiv[i] == i + 1);
    destroy_system(&s);
    assert_true(gpulu_solves(5));
}

static void streams_what_does_not_fit(void **state)
{
    (void)state;
    configure("0", "cpu");
    memory_limit = sizeof(double) * LARGE * LARGE / 3;
    assert_true(gpulu_solves(LARGE));
    assert_string_equal(last_path, "cpu out-of-core");

    struct system s = create_system(LARGE);
    dgetrf_(&s.n, &s.n, s.a, &s.n, s.ipiv, &s.info);
    assert_string_equal(last_path, "cpu out-of-core");
    dgetrs_("N", &s.n, &one, s.a, &s.n, s.ipiv, s.b, &s.n, &s.info, 1);
    assert_string_equal(last_path, "cpu out-of-core");
    assert_true(is_solved(&s));

    dgetri_(&s.n, s.a, &s.n, s.ipiv, s.b, &s.n, &s.info);
    assert_string_equal(last_path, "cpu out-of-core");
    assert_int_equal(s.info, 0);
    destroy_system(&s);
}

#if HAVE_SPY
static void default_rule_splits_by_size(void **state)
{
    (void)state;
    configure("", "cpu");
    struct system s = create_system(LARGE);
    const int two = 2, three = 3, four = 4, query = -1;
    dgetrf_(&three, &two, s.a, &four, s.ipiv, &s.info);
    dgetrs_("t", &two, &one, s.a, &three, s.ipiv, s.b, &four, &s.info, 1);
    dgetri_(&two, s.a, &three, s.ipiv, s.b, &query, &s.info);
    dgesv_(&two, &one, s.a, &three, s.ipiv, s.b, &four, &s.info);
    assert_string_equal(spy_calls(), "getrf(3,2,4) getrs(t,2,1,3,4) getri(2,3,-1) "
                                     "gesv getrf(2,2,3) getrs(N,2,1,3,4) ");
    assert_int_equal(s.info, SPY_INFO);

    /* Large but thin. */
    dgetrf_(&s.n, &two, s.a, &s.n, s.ipiv, &s.info);
    dgetrs_("N", &s.n, &one, s.a, &s.n, s.ipiv, s.b, &s.n, &s.info, 1);
    assert_string_equal(spy_calls(), "getrf(1500,2,1500) getrs(N,1500,1,1500,1500) ");
    assert_int_equal(borrowed, 0);

    assert_true(gpulu_solves(LARGE));
    assert_string_equal(spy_calls(), "");
    destroy_system(&s);
}

/* Solves with the identity, and says whether gpulu did. */
static bool gpulu_gets_getrs(char type, int n, int nrhs)
{
    const size_t parts = type == 'z' ? 2 : 1;
    double *a = calloc(parts * n * n, sizeof *a);
    double *b = calloc(parts * n * nrhs, sizeof *b);
    int *ipiv = calloc(n, sizeof *ipiv);
    for (int i = 0; i < n; i++) {
        a[parts * i * (n + 1)] = 1;
        ipiv[i] = i + 1;
    }
    int info = -99;
    (type == 'z' ? zgetrs_ : dgetrs_)("N", &n, &nrhs, a, &n, ipiv, b, &n, &info, 1);
    free(a);
    free(b);
    free(ipiv);
    assert_true(info == 0 || info == SPY_INFO);
    return info == 0;
}

static void getrs_rule_depends_on_both_sizes(void **state)
{
    (void)state;
    configure("", "cpu");
    const struct {
        char type;
        int n, nrhs;
    } smallest[] = {
        {'d', 768, 64}, {'d', 2048, 16}, {'z', 512, 64}, {'z', 1024, 32}, {'z', 2048, 16}};
    for (size_t i = 0; i < sizeof smallest / sizeof *smallest; i++) {
        assert_true(gpulu_gets_getrs(smallest[i].type, smallest[i].n, smallest[i].nrhs));
        assert_false(gpulu_gets_getrs(smallest[i].type, smallest[i].n - 1, smallest[i].nrhs));
        assert_false(gpulu_gets_getrs(smallest[i].type, smallest[i].n, smallest[i].nrhs - 1));
    }
}

static void without_a_gpu_the_host_gets_everything(void **state)
{
    (void)state;
    configure("", "auto");
    assert_false(gpulu_solves(LARGE));
    assert_string_equal(spy_calls(), "gesv getrf(1500,1500,1500) getrs(N,1500,1,1500,1500) ");
}

static void min_n_is_the_whole_rule(void **state)
{
    (void)state;
    configure("4", NULL);
    assert_true(gpulu_solves(4));
    assert_string_equal(spy_calls(), "");
    assert_false(gpulu_solves(3));
    assert_string_equal(spy_calls(), "gesv getrf(3,3,3) getrs(N,3,1,3,3) ");
}

static void bad_min_n_is_ignored(void **state)
{
    (void)state;
    configure("0x", "cpu");
    assert_false(gpulu_solves(3));
    assert_string_equal(spy_calls(), "gesv getrf(3,3,3) getrs(N,3,1,3,3) ");
}

/* Through every step that is the drop-in's alone. Even comparing a signalling NaN would raise one.
 */
static void raises_no_floating_point_exception(void **state)
{
    (void)state;
    configure("1", "cpu");
    struct system s = create_system(LARGE);
    const int query = -1;
    const uint64_t signalling_nan = 0x7ff0000000000001U;
    double *last = &s.a[LARGE * LARGE - 1];
    float work = 0;
    feclearexcept(FE_ALL_EXCEPT);

    memcpy(last, &signalling_nan, sizeof *last);
    gesv(&s);
    assert_string_equal(spy_calls(), "gesv getrf(1500,1500,1500) getrs(N,1500,1,1500,1500) ");
    sgetri_(&s.n, NULL, &s.n, NULL, &work, &query, &s.info);
    assert_true(work >= LARGE);
    *last = 1;
    next_gesv = GPULU_DEVICE_ERROR;
    gesv(&s);
    assert_int_equal(s.info, -3);

    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    destroy_system(&s);
}
#else
static void *solve_many(void *solved)
{
    for (int n = 1; n <= 40; n++)
        *(int *)solved += gpulu_solves(n);
    return NULL;
}

static void serves_small_calls_from_many_threads(void **state)
{
    (void)state;
    enum { THREADS = 8 };
    pthread_t threads[THREADS];
    int solved[THREADS] = {0};
    configure("", NULL);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, solve_many, &solved[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
        assert_int_equal(solved[i], 40);
    }
}

static void bad_argument_without_xerbla_returns(void **state)
{
    (void)state;
    int info = 0;
    dgetrf_(&(int){2}, &one, NULL, &one, NULL, &info);
    assert_int_equal(info, -4);
}
#endif

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_gpu_falls_back),
        cmocka_unit_test(failure_before_writing_falls_back),
        cmocka_unit_test(failure_while_writing_gives_nan),
        cmocka_unit_test(streams_what_does_not_fit),
#if HAVE_SPY
        cmocka_unit_test(default_rule_splits_by_size),
        cmocka_unit_test(getrs_rule_depends_on_both_sizes),
        cmocka_unit_test(without_a_gpu_the_host_gets_everything),
        cmocka_unit_test(min_n_is_the_whole_rule),
        cmocka_unit_test(bad_min_n_is_ignored),
        cmocka_unit_test(raises_no_floating_point_exception),
#else
        cmocka_unit_test(serves_small_calls_from_many_threads),
        cmocka_unit_test(bad_argument_without_xerbla_returns),
#endif
    };
    for (size_t i = 0; argc == 2 && i < sizeof tests / sizeof *tests; i++) {
        if (strcmp(argv[1], tests[i].name) == 0) {
            const struct CMUnitTest chosen[] = {tests[i]};
            return cmocka_run_group_tests(chosen, NULL, NULL);
        }
    }
    print_error("give the name of one test\n");
    return 2;
}
