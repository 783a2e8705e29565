/* Times pzgetrf, gpulu's and then ScaLAPACK's, on one random matrix, and checks both.
 * Usage: mpirun -n P*Q scalapack_benchmark [--no-peer] N P Q [BLOCK] */
#include <complex.h>
#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "routines.h"

enum { WARM_RUNS = 3, RESIDUAL_LIMIT = 30 };

void pzgemv_(const char *trans, const int *m, const int *n, const double complex *alpha,
             const void *a, const int *ia, const int *ja, const descriptor *desca, const void *x,
             const int *ix, const int *jx, const descriptor *descx, const int *incx,
             const double complex *beta, void *y, const int *iy, const int *jy,
             const descriptor *descy, const int *incy);
double pzlange_(const char *norm, const int *m, const int *n, const void *a, const int *ia,
                const int *ja, const descriptor *desca, double *work, size_t norm_length);

static const int one = 1;
static int rank;

typedef struct matrix {
    descriptor desc;
    size_t entries;
    double complex *data;
} matrix;

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory) {
        fprintf(stderr, "rank %d cannot allocate %zu bytes\n", rank, count * size);
        exit(2);
    }
    return memory;
}

static matrix make_matrix(int context, int m, int n, int block)
{
    const int source = 0;
    int rows, cols, row, col;
    Cblacs_gridinfo(context, &rows, &cols, &row, &col);
    const int local_rows = numroc_(&m, &block, &row, &source, &rows);
    const size_t entries = (size_t)local_rows * numroc_(&n, &block, &col, &source, &cols);
    return (matrix){{1, context, m, n, block, block, 0, 0, local_rows > 0 ? local_rows : 1},
                    entries,
                    allocate(entries, sizeof(double complex))};
}

/* The same entries for the same seed, so that no second copy of the matrix is needed. */
static void randomize(const matrix *a, int seed)
{
    srand48(2 * rank + seed);
    double *parts = (double *)a->data;
    for (size_t k = 0; k < 2 * a->entries; k++)
        parts[k] = 2 * drand48() - 1;
}

static double norm(const matrix *a)
{
    return pzlange_("F", &a->desc.rows, &a->desc.cols, a->data, &one, &one, &a->desc, NULL, 1);
}

/* Solves with the factors in `a`, and returns |b - Ax| / (|A| |x| eps) in the Frobenius norm. */
static double residual(const matrix *a, int *ipiv)
{
    const int n = a->desc.rows;
    const double complex plus = 1;
    const double complex minus = -1;
    const matrix x = make_matrix(a->desc.context, n, 1, a->desc.row_block);
    const matrix b = make_matrix(a->desc.context, n, 1, a->desc.row_block);
    int info = 0;
    randomize(&x, 1);
    randomize(&b, 1);
    pzgetrs_("N", &n, &one, a->data, &one, &one, &a->desc, ipiv, x.data, &one, &one, &x.desc,
             &info);
    randomize(a, 0);
    pzgemv_("N", &n, &n, &minus, a->data, &one, &one, &a->desc, x.data, &one, &one, &x.desc, &one,
            &plus, b.data, &one, &one, &b.desc, &one);
    const double scaled = norm(&b) / (norm(a) * norm(&x) * DBL_EPSILON);
    free(x.data);
    free(b.data);
    return scaled;
}

static double seconds_of(getrf_routine *getrf, const matrix *a, int *ipiv)
{
    int info = 0;
    randomize(a, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    getrf(&a->desc.rows, &a->desc.cols, a->data, &one, &one, &a->desc, ipiv, &info);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
}

static int compare(int n, int context, int block, bool with_peer)
{
    Dl_info library;
    dladdr(dlsym(RTLD_DEFAULT, "numroc_"), &library);
    getrf_routine *theirs = dlsym(dlopen(library.dli_fname, RTLD_LAZY), "pzgetrf_");
    const matrix a = make_matrix(context, n, n, block);
    int *ipiv = allocate((size_t)a.desc.ld + block, sizeof *ipiv);

    const double cold = seconds_of(pzgetrf_, &a, ipiv);
    double warm = INFINITY;
    for (int run = 0; run < WARM_RUNS; run++)
        warm = fmin(warm, seconds_of(pzgetrf_, &a, ipiv));
    const double our_residual = residual(&a, ipiv);
    if (rank == 0)
        printf("gpulu: %.3f s cold, %.3f s warm (best of %d), residual %.2f\n", cold, warm,
               WARM_RUNS, our_residual);
    const double host = with_peer ? seconds_of(theirs, &a, ipiv) : 0;
    const double host_residual = with_peer ? residual(&a, ipiv) : 0;
    if (rank == 0 && with_peer)
        printf("ScaLAPACK: %.3f s, residual %.2f\nspeed-up: %.2f\n", host, host_residual,
               host / warm);
    free(a.data);
    free(ipiv);
    return our_residual < RESIDUAL_LIMIT * fmax(1, host_residual) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int count, char **arguments)
{
    int size = 0;
    int given[] = {0, 0, 0, 128}; /* N, P, Q, BLOCK */
    setenv("GPULU_LOG", "1", 0);  /* which shows whether gpulu was timed at all */
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const bool with_peer = count < 2 || strcmp(arguments[1], "--no-peer") != 0;
    if (!with_peer) {
        arguments++;
        count--;
    }
    for (int i = 1; i < count && i <= 4; i++)
        given[i - 1] = atoi(arguments[i]);
    int status = 2;
    if (count <= 5 && given[0] > 0 && given[1] > 0 && (long)given[1] * given[2] == size &&
        given[3] > 0) {
        int context = Csys2blacs_handle(MPI_COMM_WORLD);
        Cblacs_gridinit(&context, "Row", given[1], given[2]);
        status = compare(given[0], context, given[3], with_peer);
        Cblacs_gridexit(context);
    } else if (rank == 0) {
        fprintf(stderr, "usage: mpirun -n P*Q scalapack_benchmark [--no-peer] N P Q [BLOCK]\n");
    }
    MPI_Finalize();
    return status;
}
