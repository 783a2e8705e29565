/* The stiff chemical kinetics of examples 06 and 11, in 100000 cells.
 *
 * Clusters grow one monomer at a time: A(1) + A(i) <-> A(i+1). A linearly implicit Euler step of
 * y' = f(y) solves (I - h J) change = h f(y) in each cell, where J is the Jacobian of f. */
#ifndef GPULU_EXAMPLES_KINETICS_CUH
#define GPULU_EXAMPLES_KINETICS_CUH

#include <math.h>

#include "check_cuda.h"

enum { SPECIES = 12, CELLS = 100000, STEPS = 20, THREADS = 128 };

struct Vector {
    double at[SPECIES];
};

struct Matrix {
    double at[SPECIES * SPECIES]; /* column-major */
};

/* One cell's I - h J and h f(y). */
__host__ __device__ static void linearize(int cell, const Vector &y, Matrix &m, Vector &change)
{
    const double h = 0.01;
    const double join = 1000 * (1 + static_cast<double>(cell) / static_cast<double>(CELLS));
    const double split = 400;
    for (int j = 0; j < SPECIES; j++) {
        change.at[j] = 0;
        for (int i = 0; i < SPECIES; i++)
            m.at[i + j * SPECIES] = i == j ? 1 : 0;
    }
    for (int i = 0; i + 1 < SPECIES; i++) {
        const int species[] = {0, i, i + 1};
        const double produced[] = {-1, -1, 1};
        const double rate = join * y.at[0] * y.at[i] - split * y.at[i + 1];
        const double derivative[] = {join * y.at[i], join * y.at[0], -split};
        for (int p = 0; p < 3; p++) {
            change.at[species[p]] += h * produced[p] * rate;
            for (int q = 0; q < 3; q++)
                m.at[species[p] + species[q] * SPECIES] -= h * produced[p] * derivative[q];
        }
    }
}

__host__ __device__ static void advance(Vector &y, const Vector &change)
{
    for (int i = 0; i < SPECIES; i++)
        y.at[i] += change.at[i];
}

/* How far a cell's result is from the same steps taken one at a time from the host. */
static double error_of(int cell, const Vector &result)
{
    Vector y = {{1}};
    for (int step = 0; step < STEPS; step++) {
        Matrix m;
        Vector change;
        int32_t pivots[SPECIES];
        linearize(cell, y, m, change);
        check(gpulu_dgesv(nullptr, SPECIES, 1, m.at, SPECIES, pivots, change.at, SPECIES, nullptr));
        advance(y, change);
    }
    double error = 0;
    for (int i = 0; i < SPECIES; i++)
        error += fabs(y.at[i] - result.at[i]);
    return error;
}

/* Calls step() for all steps but the first, and prints the time of one. */
template <class Step> static void time_steps(cudaStream_t stream, Step step)
{
    cudaEvent_t start = nullptr;
    cudaEvent_t end = nullptr;
    float ms = 0;
    check_cuda(cudaEventCreate(&start));
    check_cuda(cudaEventCreate(&end));
    check_cuda(cudaEventRecord(start, stream));
    for (int k = 1; k < STEPS; k++)
        step();
    check_cuda(cudaEventRecord(end, stream));
    check_cuda(cudaEventSynchronize(end));
    check_cuda(cudaEventElapsedTime(&ms, start, end));
    printf("ms for each step: %.4f\n", static_cast<double>(ms) / (STEPS - 1));
    check_cuda(cudaEventDestroy(start));
    check_cuda(cudaEventDestroy(end));
}

/* Returns the exit status. */
static int report(const Vector *y, const int32_t *info)
{
    for (int cell = 0; cell < CELLS; cell++)
        if (info[cell] != 0) {
            fprintf(stderr, "cell %d failed with info = %d\n", cell, info[cell]);
            return EXIT_FAILURE;
        }
    printf("monomers left after %d steps: %.6f in the first cell, %.6f in the last\n", STEPS,
           y[0].at[0], y[CELLS - 1].at[0]);
    return verdict("error in those cells", error_of(0, y[0]) + error_of(CELLS - 1, y[CELLS - 1]),
                   1e-11);
}

#endif
