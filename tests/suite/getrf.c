/* The factorization of one matrix, with the library's own block sizes. */
#include "harness.h"

typedef struct shape {
    int64_t rows, cols;
} shape;

static void factor_case(dense a, layout how)
{
    begin_shape(a, how);
    problem p = run_getrf(context(), a, how);
    if (p.sound)
        EXPECT_STATUS(p.status, GPULU_OK);
    end_case();
}

static void factor_random(int64_t rows, int64_t cols, size_t index)
{
    begin_case("random");
    factor_case(random_matrix(rows, cols), varied(index));
    end_case();
}

static void square(void)
{
    static const int64_t sizes[] = {1,   2,   3,   4,   5,   7,   8,   9,    15,   16,   17,
                                    31,  32,  33,  47,  63,  64,  65,  96,   127,  128,  129,
                                    255, 256, 257, 385, 511, 512, 513, 1023, 1024, 1025, 2049};
    for (size_t s = 0; s < COUNT(sizes) && sizes[s] <= sized(129, 1025, 2049); s++)
        if (sizes[s] < 1023 ? sampled(s) : dealt(s))
            factor_random(sizes[s], sizes[s], s);
}

static void rectangular(void)
{
    static const shape shapes[] = {{2, 1},     {9, 1},    {8, 5},     {17, 8},    {32, 16},
                                   {33, 32},   {40, 7},   {65, 33},   {100, 64},  {300, 1},
                                   {129, 127}, {260, 65}, {300, 129}, {520, 257}, {1030, 515}};
    for (size_t s = 0; s < COUNT(shapes) && shapes[s].rows <= sized(100, 520, 1030); s++) {
        if (!sampled(s))
            continue;
        factor_random(shapes[s].rows, shapes[s].cols, s);
        factor_random(shapes[s].cols, shapes[s].rows, s + 1);
    }
}

/* A block of the panel kernel holds 256 to 2048 rows, and a cluster up to 16 blocks. */
static const shape tall_shapes[] = {{256, 70},   {257, 130}, {512, 33},   {513, 70},   {1024, 65},
                                    {1025, 130}, {2048, 40}, {2049, 70},  {4096, 33},  {4097, 70},
                                    {8192, 24},  {8193, 40}, {16384, 17}, {16385, 36}, {32768, 9},
                                    {32769, 34}, {70001, 18}};

static void tall(void)
{
    for (size_t s = 0; s < COUNT(tall_shapes); s++)
        if (tall_shapes[s].rows <= sized(1025, 4097, 70001) && sampled(s))
            factor_random(tall_shapes[s].rows, tall_shapes[s].cols, s);
}

static void very_tall(void)
{
    factor_case(random_matrix(300000, is_complex() ? 10 : 18), at_home());
    if (on(ON_NATIVE))
        factor_case(random_batch(280001, 3, 2), varied(0));
}

static void very_tall_and_broad(void)
{
    factor_case(random_matrix(300000, 66), at_home());
    factor_case(random_matrix(32769, 270), at_home());
}

static void very_wide(void)
{
    factor_random(3, sized(300, 70001, 70001), 0);
    factor_random(40, sized(300, 5000, 20001), 1);
}

static void ties(void)
{
    static const shape shapes[] = {{4, 4},     {8, 8},     {16, 16},   {32, 32},  {30, 11},
                                   {20, 70},   {65, 65},   {140, 130}, {600, 70}, {300, 300},
                                   {2100, 40}, {9000, 20}, {40000, 12}};
    for (size_t s = 0; s < COUNT(shapes) && shapes[s].rows <= sized(140, 2100, 40000); s++)
        if (sampled(s))
            exercise_ties(context(), shapes[s].rows, shapes[s].cols, 1, varied(s));
}

/* A search that compares only the leading bits takes an earlier, smaller entry. */
static void near_ties(void)
{
    static const int64_t heights[] = {7, 32, 200, 3000, 20000};
    for (size_t h = 0; h < COUNT(heights) && heights[h] <= sized(200, 3000, 20000); h++) {
        int64_t rows = heights[h];
        int64_t largest = rows / 2 + random_below(rows / 2);
        dense a = random_matrix(rows, rows <= 32 ? rows : 5);
        begin_shape(a, at_home());
        assign(column(a, 0), constant(rows, 1, 1));
        *at(a, largest, 0) = -1 - 2 * epsilon();
        problem p = run_getrf(context(), a, at_home());
        if (p.sound)
            EXPECT_EQUAL(p.pivots[0], largest + 1);
        end_case();
    }
}

/* The factorization goes on past a zero pivot, and info names the first. */
static void zero_columns(void)
{
    static const shape where[] = {{1, 0},   {8, 7},     {30, 0},    {33, 32},  {70, 15},
                                  {70, 64}, {300, 128}, {300, 299}, {600, 513}};
    for (size_t w = 0; w < COUNT(where) && where[w].rows <= sized(70, 300, 600); w++) {
        int64_t n = where[w].rows;
        int64_t first = where[w].cols;
        if (!sampled(w))
            continue;
        begin_case("n=%" PRId64 ", column %" PRId64, n, first);
        dense a = random_matrix(n, n);
        assign(column(a, first), zeros(n, 1, 1));
        assign(column(a, (first + n) / 2), zeros(n, 1, 1));
        problem p = run_getrf(context(), a, varied(w));
        if (p.sound)
            EXPECT_EQUAL(p.info[0], first + 1);
        run_getrs(&p, GPULU_NO_TRANS, 2, varied(w));
        run_getri(&p);
        end_case();
    }
}

static void zero_matrix(void)
{
    exercise(context(), zeros(5, 5, 1), at_home());
    exercise(context(), zeros(70, 70, 1), at_home());
    exercise(context(), zeros(3, 40, 1), at_home());
}

/* Wherever it lies, even where no pivot search and no update would carry it to the diagonal. */
static void not_finite(void)
{
    static const shape shapes[] = {{1, 1},     {6, 6},     {32, 32},   {20, 5},   {5, 20},
                                   {1, 90},    {90, 1},    {70, 70},   {40, 300}, {300, 300},
                                   {5000, 20}, {600, 600}, {17000, 3}, {2, 17000}};
    const double complex spoilers[] = {NAN, INFINITY, -INFINITY,
                                       is_complex() ? __builtin_complex(0.0, (double)NAN) : NAN};
    size_t index = 0;
    for (size_t s = 0; s < COUNT(shapes); s++) {
        int64_t rows = shapes[s].rows;
        int64_t cols = shapes[s].cols;
        for (int corner = 0; corner < 5 && rows * cols <= sized(4900, 100000, 360000); corner++) {
            if (!dealt(index++))
                continue;
            int64_t i = corner == 4 ? random_below(rows) : corner % 2 * (rows - 1);
            int64_t j = corner == 4 ? random_below(cols) : corner / 2 * (cols - 1);
            begin_case("at (%" PRId64 ", %" PRId64 ")", i, j);
            dense a = index % 3 ? random_matrix(rows, cols) : zeros(rows, cols, 1);
            for (int64_t d = 0; index % 3 == 0 && index % 2 && d < smaller(rows, cols); d++)
                *at(a, d, d) = 1;
            *at(a, i, j) = spoilers[random_below(COUNT(spoilers))];
            exercise(context(), a, varied(index));
            end_case();
        }
    }
}

/* Finite input whose factors are not. */
static void overflow(void)
{
    static const int64_t sizes[] = {2, 20, 70};
    double huge = is_single() ? 0x1.8p127 : 0x1.8p1023;
    for (size_t s = 0; s < COUNT(sizes); s++) {
        int64_t n = sizes[s];
        dense a = identity(n);
        *at(a, n - 1, 0) = -1;
        *at(a, 0, n - 1) = *at(a, n - 1, n - 1) = huge;
        begin_shape(a, at_home());
        gpulu_matrix *handle = operand_of(context(), a, at_home())->handle;
        int32_t info = 0;
        EXPECT_STATUS(gpulu_getrf(handle), GPULU_NOT_FINITE);
        EXPECT_OK(gpulu_get_info(handle, &info));
        EXPECT_EQUAL(info, GPULU_INFO_NOT_FINITE);
        end_case();
    }
}

/* Partial pivoting's worst case: no row moves, and the last column doubles at each step. */
static void wilkinson_growth(void)
{
    enum { N = 20 };
    dense a = identity(N);
    for (int64_t i = 0; i < N; i++) {
        for (int64_t j = 0; j < i; j++)
            *at(a, i, j) = -1;
        *at(a, i, N - 1) = 1;
    }
    problem p = run_getrf(context(), a, at_home());
    for (int64_t i = 0; p.sound && i < N; i++) {
        EXPECT_EQUAL(p.pivots[i], i + 1);
        EXPECT_NEAR(*at(p.lu, i, N - 1), ldexp(1, (int)i), 0);
    }
}

static void expect_same_bits(int64_t rows, int64_t cols, int64_t count, layout how)
{
    dense a = periodic_batch(rows, cols, count);
    dense b = periodic_batch(rows, 3, count);
    begin_shape(a, how);
    dense first[3] = {{0}};
    for (int round = 0; round < 3; round++) {
        gpulu_context *c = round == 2 ? fresh_context() : context();
        const operand *lu = operand_of(c, a, how);
        const operand *x = operand_of(c, b, how);
        dense results[3];
        EXPECT_OK(gpulu_getrf(lu->handle));
        results[0] = operand_read(lu);
        if (rows == cols) {
            EXPECT_OK(gpulu_getrs(lu->handle, GPULU_NO_TRANS, x->handle));
            EXPECT_OK(gpulu_getri(lu->handle));
        }
        results[1] = operand_read(x);
        results[2] = operand_read(lu);
        for (size_t r = 0; r < COUNT(results); r++) {
            static const char *const names[] = {"factors", "solution", "inverse"};
            if (round == 0)
                first[r] = results[r];
            expect_matrix(results[r], first[r], 0, names[r]);
        }
    }
    end_case();
}

static void same_bits_every_run(void)
{
    int64_t n = sized(70, 300, 1100);
    if (dealt(0))
        expect_same_bits(n, n, 1, at_home());
    if (dealt(1))
        expect_same_bits(n, n, 1, on_host());
    if (dealt(2))
        expect_same_bits(sized(600, 3000, 20000), 40, 1, at_home());
    if (dealt(3))
        expect_same_bits(50, 50, sized(3, 20, 300), at_home());
}

const test getrf_tests[] = {
    {"square", square, "sdcz", ON_ALL, REDUCED},
    {"rectangular", rectangular, "sdcz", ON_ALL, REDUCED},
    {"tall", tall, "sdcz", ON_ALL, REDUCED},
    {"very-tall", very_tall, "sdcz", ON_GPU & ~ON_AUTO, NORMAL},
    {"very-tall-and-broad", very_tall_and_broad, "s", ON_NATIVE, FULL},
    {"very-wide", very_wide, "sdcz", ON_ALL, NORMAL},
    {"ties", ties, "sdcz", ON_OURS, REDUCED},
    {"near-ties", near_ties, "sdcz", ON_OURS, NORMAL},
    {"zero-columns", zero_columns, "sdcz", ON_ALL, REDUCED},
    {"zero-matrix", zero_matrix, "sdcz", ON_ALL, NORMAL},
    {"not-finite", not_finite, "sdcz", ON_ALL, REDUCED},
    {"overflow", overflow, "sdcz", ON_ALL, NORMAL},
    {"wilkinson-growth", wilkinson_growth, "sdcz", ON_ALL, NORMAL},
    {"same-bits", same_bits_every_run, "sdcz", ON_OURS, NORMAL},
    {0},
};
