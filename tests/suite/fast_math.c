/* GPULU_OPTION_FAST_MATH: other products, the same bounds on the error. */
#include "harness.h"
#include "testing.h"

static gpulu_context *fast_context(void)
{
    gpulu_context *c = fresh_context();
    tune(c, "fast_from", 32);
    tune(c, "fast_depth", 16);
    tune(c, "fast_tile", 128);
    tune(c, "look_ahead_from", 100);
    tune(c, "short_rows", 0); /* or a small matrix is one panel, and has no products */
    MUST(gpulu_set_option(c, GPULU_OPTION_FAST_MATH, 1));
    return c;
}

static void accuracy(void)
{
    gpulu_context *c = fast_context();
    int64_t n = sized(131, 131, 531);
    begin_case("n=%" PRId64, n);
    problem p = run_getrf(c, random_matrix(n, n), varied(1));
    for (size_t t = 0; t < 3; t++)
        if (sampled(t))
            run_getrs(&p, (gpulu_trans)t, 70, varied(t));
    run_getri(&p);
    end_case();
    if (suite.level == REDUCED)
        return;
    exercise(c, random_matrix(500, 190), on_host());
    exercise(c, random_matrix(190, 500), at_home());
    exercise(c, random_batch(150, 150, 2), at_home());
}

/* Half precision has a narrow range, so the parts of a split product must be scaled. */
static void hard_matrices(void)
{
    enum { N = 260 };
    gpulu_context *c = fast_context();
    const dense matrices[] = {
        conditioned(N, 0.1 / epsilon()),      gaussian_kernel(N),
        grade(random_matrix(N, N), 6, 0),     grade(random_matrix(N, N), 0, 6),
        scaled(random_matrix(N, N), 0x1p-60), scaled(random_matrix(N, N), 0x1p60),
    };
    for (size_t m = 0; m < COUNT(matrices); m++) {
        begin_case("matrix %zu", m);
        exercise(c, matrices[m], at_home());
        end_case();
    }
    dense a = random_matrix(N, N);
    assign(column(a, 200), zeros(N, 1, 1));
    exercise(c, a, at_home());
    *at(a, 10, 220) = INFINITY;
    exercise(c, a, at_home());
}

/* The scales of rows and columns together pass the range of single precision. */
static void extreme_scales(void)
{
    enum { N = 131 };
    gpulu_context *c = fast_context();
    run_getrf(c, scaled(random_matrix(N, N), 0x1p-110), at_home());
    run_getrf(c, scaled(random_matrix(N, N), 0x1p115), at_home());
    /* The first product meets a row of U that is all zeros, and so has no scale. */
    const dense a = random_matrix(N, N);
    for (int64_t j = 0; j < N; j++)
        *at(a, 0, j) = j == 0 ? 2 : 0;
    run_getrf(c, a, at_home());
}

static dense factors_of(gpulu_context *c, dense a, int64_t fast)
{
    MUST(gpulu_set_option(c, GPULU_OPTION_FAST_MATH, fast));
    const operand *m = operand_of(c, a, at_home());
    EXPECT_OK(gpulu_getrf(m->handle));
    return operand_read(m);
}

/* Without this, the other tests might never have left the ordinary products. */
static void only_when_asked(void)
{
    gpulu_context *c = fast_context();
    /* cuBLAS keeps to its ordinary product for small three-multiplication ones. */
    int64_t n = on(ON_GPU) && suite.type == GPULU_COMPLEX_DOUBLE ? 4500 : 300;
    dense a = random_matrix(n, n);
    dense before = factors_of(c, a, 0);
    dense fast = factors_of(c, a, 1);
    expect_matrix(factors_of(c, a, 1), fast, 0, "a second fast run");
    expect_matrix(factors_of(c, a, 0), before, 0, "with fast math off again");
    EXPECT_EQUAL(same_bits(fast, before), !on(ON_GPU) || suite.type == GPULU_DOUBLE);
}

#if GPULU_HAVE_CUDA

/* cuBLAS's FP64 emulation, forced on. Its workspace shows that the route was taken. */
static void emulation(void)
{
    const int64_t n = sized(131, 0, 1100);
    gpulu_context *c = fast_context();
    tune(c, "emulation_from", 32);
    tune(c, "fast_tile", sized(128, 0, 1024));
    tune(c, "emulation_forced", 1);
    tune(c, "least_block", sized(64, 0, 256));
    problem p = run_getrf(c, random_matrix(n, n), at_home());
    if (!cublas_can_emulate())
        skip_because("cuBLAS emulates FP64 from version 13.1");
    EXPECT(option(c, GPULU_OPTION_MEMORY_USED) > 128 << 20);
    for (size_t t = 0; t < 3; t++)
        run_getrs(&p, (gpulu_trans)t, 70, at_home());
    run_getri(&p);
    exercise(c, grade(random_matrix(n, n), 12, 12), at_home());
    dense a = random_matrix(n, n);
    *at(a, 10, n - 10) = NAN;
    exercise(c, a, at_home());

    /* With no room for that workspace, the products are the ordinary ones. */
    MUST(gpulu_set_option(c, GPULU_OPTION_MEMORY_LIMIT, 100 << 20));
    run_getrf(c, random_matrix(n, n), at_home());
    EXPECT(option(c, GPULU_OPTION_MEMORY_USED) <= 100 << 20);
}

/* As on a GPU with weak FP64: the default algorithm, and cuBLAS judges each product. */
static void unforced_emulation(void)
{
    const int64_t n = sized(131, 0, 2600);
    gpulu_context *c = fast_context();
    tune(c, "emulation_from", sized(32, 0, 1024));
    tune(c, "fast_tile", 4096);
    MUST(gpulu_set_option(c, GPULU_OPTION_ALGORITHM, GPULU_ALGORITHM_AUTO));
    const problem p = run_getrf(c, random_matrix(n, n), at_home());
    if (!cublas_can_emulate())
        skip_because("cuBLAS emulates FP64 from version 13.1");
    EXPECT(option(c, GPULU_OPTION_MEMORY_USED) > 128 << 20);
    run_getri(&p);
}

#endif

/* A host batch of large members is staged one at a time, and is still a batch. */
static void never_in_a_batch(void)
{
    gpulu_context *c = fast_context();
    tune(c, "chunk_bytes", 4);
    dense a = random_batch(sized(131, 131, 300), sized(131, 131, 300), 2);
    dense factors[2];
    for (int fast = 0; fast < 2; fast++) {
        MUST(gpulu_set_option(c, GPULU_OPTION_FAST_MATH, fast));
        const operand *m = operand_of(c, a, on_host());
        EXPECT_OK(gpulu_getrf(m->handle));
        factors[fast] = operand_read(m);
    }
    expect_matrix(factors[1], factors[0], 0, "with fast math");
}

const test fast_math_tests[] = {
    {"accuracy", accuracy, "sdcz", ON_CPU | ON_NATIVE, REDUCED},
    {"hard-matrices", hard_matrices, "scz", ON_NATIVE, NORMAL},
    {"extreme-scales", extreme_scales, "sc", ON_NATIVE, REDUCED},
    {"only-when-asked", only_when_asked, "sdcz", ON_CPU | ON_NATIVE, NORMAL},
    {"never-in-a-batch", never_in_a_batch, "Sc", ON_NATIVE, REDUCED},
#if GPULU_HAVE_CUDA
    {"emulation", emulation, "dz", ON_NATIVE, REDUCED},
    {"unforced-emulation", unforced_emulation, "dz", ON_NATIVE, REDUCED},
#endif
    {0},
};
