/* gpulu_bands: gesv of band matrices, with one right-hand side and everything on the device.
 * Usage: gpulu_bands [PART | NAME=VALUE]...
 * The parts are magma, tridiagonal and widths; by default it runs all. NAME=VALUE sets a constant
 * of lib/tuning.h for the parts after it. */
#include <complex.h>
#include <cusparse.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "kernels.h"
#include "magma.h"
#include "testing.h"

enum { RUNS = 7 };

typedef struct problem {
    gpulu_type type;
    int64_t n, kl, ku, count;
    /* If so, the members' entries are side by side, and each diagonal is one array, as cuSPARSE has
     * them. Otherwise each member is LAPACK's array. */
    bool interleaved;
    array a, b, original_a, original_b;
    gpulu_matrix *band, *sides;
} problem;

/* What is timed, after the problem's arrays have been restored. */
typedef void (*solver)(const problem *p);

static gpulu_context *context;

static void must(gpulu_status status)
{
    if (status != GPULU_OK)
        give_up(gpulu_last_error());
}

static int64_t height_of(const problem *p)
{
    return 2 * p->kl + p->ku + 1;
}

/* Of row r and column j of member k's storage. */
static int64_t index_in_a(const problem *p, int64_t r, int64_t j, int64_t k)
{
    return p->interleaved ? k + p->count * (j + p->n * r) : r + height_of(p) * (j + p->n * k);
}

static int64_t index_in_b(const problem *p, int64_t i, int64_t k)
{
    return p->interleaved ? k + p->count * i : i + p->n * k;
}

static array random_array(array shape, buffer own, buffer original, array *copy)
{
    *copy = shape;
    shape.data = device_buffer(own, array_bytes(shape));
    copy->data = device_buffer(original, array_bytes(shape));
    fill_uniform(*copy, (uint64_t)own);
    return shape;
}

static void set_up(problem *p)
{
    const int64_t n = p->n, height = height_of(p);
    p->a = random_array((array){p->type, NULL, height * n, 1, height * n, p->count}, BUFFER_A,
                        BUFFER_ORIGINAL_A, &p->original_a);
    p->b = random_array((array){p->type, NULL, n, 1, n, p->count}, BUFFER_B, BUFFER_ORIGINAL_B,
                        &p->original_b);
    must(gpulu_matrix_wrap_band(context, p->type, n, n, p->kl, p->ku, p->count, p->a.data,
                                index_in_a(p, 1, 0, 0), index_in_a(p, 0, 1, 0),
                                index_in_a(p, 0, 0, 1), &p->band));
    must(gpulu_matrix_wrap_strided(context, p->type, n, 1, p->count, p->b.data, index_in_b(p, 1, 0),
                                   index_in_b(p, n, 0), index_in_b(p, 0, 1), &p->sides));
}

/* Copies `length` entries, `step` apart, to the host as doubles. */
static double complex *fetch(array from, int64_t first, int64_t step, int64_t length)
{
    const size_t size = array_bytes((array){from.type, NULL, 1, 1, 1, 1});
    const size_t parts = is_complex_type(from.type) ? 2 : 1, count = (size_t)length;
    void *raw = host_buffer(BUFFER_PROBES, size * count);
    double complex *values = calloc(count, sizeof *values);
    const char *start = (char *)from.data + (size_t)first * size;
    if (values == NULL)
        give_up("out of host memory");
    device_require(step == 1 ? cudaMemcpy(raw, start, size * count, cudaMemcpyDeviceToHost)
                             : cudaMemcpy2D(raw, size, start, (size_t)step * size, size, count,
                                            cudaMemcpyDeviceToHost),
                   "copying a member");
    for (size_t e = 0; e < count * parts; e++)
        ((double *)values)[e * 2 / parts] =
            is_single_type(from.type) ? ((float *)raw)[e] : ((double *)raw)[e];
    return values;
}

/* Of the last member. With `by_rows`, its diagonals are read as cuSPARSE reads them. */
static void require_small_residual(const problem *p, bool by_rows)
{
    const int64_t k = p->count - 1, n = p->n, step = p->interleaved ? p->count : 1;
    const int64_t first = index_in_a(p, 0, 0, k);
    double complex *a = fetch(p->original_a, first, step, height_of(p) * n);
    double complex *b = fetch(p->original_b, index_in_b(p, 0, k), step, n);
    double complex *x = fetch(p->b, index_in_b(p, 0, k), step, n);
    double residual = 0, size = 0;
    for (int64_t j = 0; j < n; j++)
        for (int64_t i = j < p->ku ? 0 : j - p->ku; i < n && i <= j + p->kl; i++)
            b[i] -=
                a[(index_in_a(p, p->kl + p->ku + i - j, by_rows ? i : j, k) - first) / step] * x[j];
    for (int64_t i = 0; i < n; i++) {
        residual += cabs(b[i]);
        size += cabs(x[i]);
    }
    const double epsilon = is_single_type(p->type) ? FLT_EPSILON : DBL_EPSILON;
    require(residual <= 30 * epsilon * (double)height_of(p) * size, "the residual is too large");
    free(a);
    free(b);
    free(x);
}

static void restore(array target, array original)
{
    device_require(
        cudaMemcpy(target.data, original.data, array_bytes(target), cudaMemcpyDeviceToDevice),
        "restoring a batch");
}

/* The median, in ms. The first run warms up, and one run that takes long stands for all. */
static double time_of(solver solve, const problem *p)
{
    double times[1 + RUNS];
    size_t runs = 0;
    for (; runs <= RUNS && (runs < 2 || times[runs - 1] < 50); runs++) {
        restore(p->a, p->original_a);
        restore(p->b, p->original_b);
        device_wait();
        const double start = seconds_now();
        solve(p);
        times[runs] = 1e3 * (seconds_now() - start);
    }
    return median_of(times + 1, runs - 1);
}

static void by_gpulu(const problem *p)
{
    /* Among millions of pivots in single precision, rounding can leave a zero. */
    const gpulu_status status = gpulu_gesv(p->band, p->sides);
    must(status == GPULU_SINGULAR && is_single_type(p->type) ? GPULU_OK : status);
}

static void by_magma(const problem *p)
{
    static int (*gbsv)(int n, int kl, int ku, int nrhs, void *a, int lda, int a_stride,
                       void *pivots, int pivot_stride, void *b, int ldb, int b_stride, void *info,
                       void *work, int *work_bytes, int count, void *queue);
    const int n = (int)p->n, ld = (int)height_of(p), count = (int)p->count;
    void *pivots = device_buffer(BUFFER_PIVOTS, (size_t)(p->n * p->count) * sizeof(int));
    void *info = device_buffer(BUFFER_INFO, (size_t)count * sizeof(int));
    int bytes = -1; /* so that the first call only asks how many it needs */
    if (gbsv == NULL)
        *(void **)&gbsv = magma_find("dgbsv_batched_strided_work");
    for (int call = 0; call < 2; call++) {
        void *work = bytes > 0 ? device_buffer(BUFFER_WORKSPACE, (size_t)bytes) : NULL;
        require(gbsv(n, (int)p->kl, (int)p->ku, 1, p->a.data, ld, ld * n, pivots, n, p->b.data, n,
                     n, info, work, &bytes, count, magma_open()->queue) == 0,
                "magma_dgbsv_batched_strided_work failed");
    }
    device_require(cudaStreamSynchronize(magma_open()->stream), "MAGMA's gbsv");
}

static void by_cusparse(const problem *p)
{
    enum { LU_WITH_PIVOTING = 1 };
    static cusparseHandle_t handle;
    const int n = (int)p->n, count = (int)p->count;
    double *above = (double *)p->a.data + index_in_a(p, 1, 0, 0);
    double *diagonal = above + p->n * p->count, *below = diagonal + p->n * p->count;
    size_t bytes = 0;
    require(handle != NULL || cusparseCreate(&handle) == 0, "cusparseCreate failed");
    require(cusparseDgtsvInterleavedBatch_bufferSizeExt(handle, LU_WITH_PIVOTING, n, below,
                                                        diagonal, above, p->b.data, count,
                                                        &bytes) == 0 &&
                cusparseDgtsvInterleavedBatch(handle, LU_WITH_PIVOTING, n, below, diagonal, above,
                                              p->b.data, count,
                                              device_buffer(BUFFER_WORKSPACE, bytes)) == 0,
            "cusparseDgtsvInterleavedBatch failed");
    device_require(cudaStreamSynchronize(NULL), "cuSPARSE's gtsv");
}

/* cuSPARSE asks for zeros where the outer diagonals end. */
static void clear_corners(const problem *p)
{
    const size_t bytes = (size_t)p->count * sizeof(double);
    double *a = p->original_a.data;
    device_require(cudaMemset(a + index_in_a(p, 1, p->n - 1, 0), 0, bytes), "clearing a corner");
    device_require(cudaMemset(a + index_in_a(p, 3, 0, 0), 0, bytes), "clearing a corner");
}

/* Prints a row. The flops are those of a band whose factors fill all their diagonals. */
static void measure(const char *part, problem p, const char *peer_name, solver peer)
{
    const double each_column = (double)(p.kl * (p.kl + p.ku) + p.kl + height_of(&p));
    const double flops = (is_complex_type(p.type) ? 8 : 2) * each_column * (double)(p.n * p.count);
    set_up(&p);
    const double ms = time_of(by_gpulu, &p);
    require_small_residual(&p, false);
    if (peer == by_cusparse)
        clear_corners(&p);
    const double peer_ms = peer ? time_of(peer, &p) : NAN;
    if (peer)
        require_small_residual(&p, peer == by_cusparse);
    printf("%s %c %lld %lld %lld %lld %.5g %.4g %s %.5g %.2f %s\n", part, TYPE_LETTERS[p.type],
           (long long)p.n, (long long)p.kl, (long long)p.ku, (long long)p.count, ms,
           flops / ms / 1e9, peer ? peer_name : "-", peer_ms, peer_ms / ms,
           context_kernels(context));
    (void)fflush(stdout);
    gpulu_matrix_destroy(p.band);
    gpulu_matrix_destroy(p.sides);
}

static void against_magma(void)
{
    static const int64_t cases[][4] = {
        {128, 1, 1, 100000}, {1024, 1, 1, 10000},   {64, 2, 3, 100000},
        {512, 2, 3, 10000},  {128, 10, 7, 10000},   {1024, 10, 7, 1000},
        {992, 33, 33, 1000}, {2048, 100, 100, 100}, {20000, 400, 400, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        measure(
            "magma",
            (problem){GPULU_DOUBLE, cases[i][0], cases[i][1], cases[i][2], .count = cases[i][3]},
            "MAGMA", magma_open() ? by_magma : NULL);
}

static void tridiagonal(void)
{
    static const int64_t orders[] = {32, 75, 128, 333, 1024};
    for (int64_t count = 1000; count <= 100000; count *= 10)
        for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
            measure("tridiagonal",
                    (problem){GPULU_DOUBLE, orders[i], 1, 1, count, .interleaved = true},
                    "cuSPARSE", by_cusparse);
}

/* Batches of 10^8 stored entries. The widths lie on both sides of each change of kernel. */
static void widths(void)
{
    static const int64_t all[] = {1,  2,  3,  4,  6,  8,  12,  16,  17,  24,  25,  32,  33,  44,
                                  56, 57, 64, 72, 80, 96, 104, 112, 120, 121, 160, 256, 384, 512};
    for (gpulu_type type = GPULU_FLOAT; type <= GPULU_COMPLEX_DOUBLE; type++)
        for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
            const int64_t n = all[i] < 64 ? 512 : 8 * all[i];
            const int64_t count = 100000000 / (n * (3 * all[i] + 1));
            measure("widths", (problem){type, n, all[i], all[i], .count = count}, NULL, NULL);
        }
}

static void run_argument(const char *argument)
{
    char name[64];
    const char *equals = strchr(argument, '=');
    if (equals != NULL) {
        (void)snprintf(name, sizeof name, "%.*s", (int)(equals - argument), argument);
        require(tuning_override(context, name, strtoll(equals + 1, NULL, 10)), "no such constant");
        printf("# %s\n", argument);
    } else if (strcmp(argument, "magma") == 0) {
        against_magma();
    } else if (strcmp(argument, "tridiagonal") == 0) {
        tridiagonal();
    } else {
        require(strcmp(argument, "widths") == 0, "the parts are magma, tridiagonal and widths");
        widths();
    }
}

int main(int argc, char **argv)
{
    must(gpulu_context_create(GPULU_BACKEND_CUDA, -1, &context));
    printf("# part, type, order, kl, ku, members, ms, TFLOP/s, peer, its ms, speed-up, kernels\n");
    for (int i = 1; i < argc; i++)
        run_argument(argv[i]);
    if (argc == 1) {
        against_magma();
        tridiagonal();
        widths();
    }
    gpulu_context_destroy(context);
    return EXIT_SUCCESS;
}
