/* Batches of band matrices: the heat equation on a grid, by implicit steps along x and then y.
 *
 * Each line of the grid is a tridiagonal system. The diffusivity varies from cell to cell, so each
 * line has its own matrix, which is factored once. Both sweeps solve in the one array of
 * temperatures, with no transposing: only the steps of their handles differ. The arrays are on the
 * host here; to keep them on the GPU between the calls, wrap device memory in the same way. */
#include <math.h>
#include <string.h>

#include "check.h"

enum { NX = 96, NY = 64, STEPS = 40 };

/* LAPACK's storage has 2 kl + ku + 1 rows. Column j holds room for the factors, and then
 * A(j - 1, j), A(j, j) and A(j + 1, j). */
enum { KL = 1, KU = 1, ROWS = 2 * KL + KU + 1, ABOVE = 1, DIAGONAL = 2, BELOW = 3 };

/* Cell (x, y) is at x + y * NX. The diffusivity is in units of spacing^2 / time step. */
static double diffusivity[NX * NY], temperature[NX * NY], previous[NX * NY];

/* The lines along one axis: cell j of line k is at j * step + k * stride. */
typedef struct axis {
    int64_t length, count, step, stride;
    double (*bands)[ROWS]; /* the columns of each line's matrix, one line after another */
    gpulu_matrix *lu, *lines;
} axis;

/* Between a cell and the next along the axis. No heat flows through the ends of a line. */
static double conductance(const axis *a, int64_t cell)
{
    return (diffusivity[cell] + diffusivity[cell + a->step]) / 2;
}

/* Makes and factors the matrices of an implicit Euler step, and wraps their right-hand sides. */
static void prepare(gpulu_context *context, axis *a)
{
    const int64_t n = a->length;
    for (int64_t k = 0; k < a->count; k++) {
        double(*column)[ROWS] = a->bands + k * n;
        column[0][DIAGONAL] = 1;
        for (int64_t j = 0; j + 1 < n; j++) {
            const double c = conductance(a, j * a->step + k * a->stride);
            column[j][BELOW] = column[j + 1][ABOVE] = -c;
            column[j][DIAGONAL] += c;
            column[j + 1][DIAGONAL] = 1 + c;
        }
    }
    check(gpulu_matrix_wrap_band(context, GPULU_DOUBLE, n, n, KL, KU, a->count, a->bands, 1, ROWS,
                                 ROWS * n, &a->lu));
    check(gpulu_getrf(a->lu));
    /* Each line is one column, so the step between columns is not used. */
    check(gpulu_matrix_wrap_strided(context, GPULU_DOUBLE, n, 1, a->count, temperature, a->step,
                                    n * a->step, a->stride, &a->lines));
}

/* For the check: takes a sweep back, by returning the heat that flowed between each two cells. */
static void undo(const axis *a)
{
    static double after[NX * NY];
    memcpy(after, temperature, sizeof after);
    for (int64_t k = 0; k < a->count; k++)
        for (int64_t j = 0; j + 1 < a->length; j++) {
            const int64_t cell = j * a->step + k * a->stride;
            const double flow = conductance(a, cell) * (after[cell] - after[cell + a->step]);
            temperature[cell] += flow;
            temperature[cell + a->step] -= flow;
        }
}

int main(void)
{
    for (int cell = 0; cell < NX * NY; cell++)
        diffusivity[cell] = 3 + 2 * random_entry();
    const int centre = NX / 2 + NY / 2 * NX;
    temperature[centre] = 1;

    /* A line along x is contiguous. Those along y are interleaved: neighbours in memory belong to
     * different lines. */
    static double x_bands[NX * NY][ROWS], y_bands[NX * NY][ROWS];
    axis x = {.length = NX, .count = NY, .step = 1, .stride = NX, .bands = x_bands};
    axis y = {.length = NY, .count = NX, .step = NX, .stride = 1, .bands = y_bands};
    gpulu_context *context = NULL;
    check(gpulu_context_create(GPULU_BACKEND_AUTO, -1, &context));
    prepare(context, &x);
    prepare(context, &y);

    for (int step = 0; step < STEPS; step++) {
        memcpy(previous, temperature, sizeof previous);
        check(gpulu_getrs(x.lu, GPULU_NO_TRANS, x.lines));
        check(gpulu_getrs(y.lu, GPULU_NO_TRANS, y.lines));
    }
    printf("the centre has cooled from 1 to %.6f\n", temperature[centre]);
    gpulu_matrix_destroy(y.lines);
    gpulu_matrix_destroy(y.lu);
    gpulu_matrix_destroy(x.lines);
    gpulu_matrix_destroy(x.lu);
    gpulu_context_destroy(context);

    /* The heat still adds up to 1, and taking the last step back gives the state before it. */
    double heat = 0;
    for (int cell = 0; cell < NX * NY; cell++)
        heat += temperature[cell];
    undo(&y);
    undo(&x);
    double error = 0;
    for (int cell = 0; cell < NX * NY; cell++)
        error += fabs(temperature[cell] - previous[cell]);
    if (verdict("change in the total heat", fabs(heat - 1), 1e-12) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    return verdict("residual of the last step", error, 1e-12);
}
