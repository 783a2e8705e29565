#include "square.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#include "progress.h"
#include "support/threads.h"

/* What one thread takes at a time. */
enum { COLUMN_GRAIN = 32, ROW_GRAIN = 256 };

typedef void range_body(int64_t first, int64_t end, const void *job);

typedef struct pass {
    int64_t n, grain;
    range_body *body;
    const void *job;
} pass;

static void run_range(void *shared, int worker, int64_t item)
{
    const pass *p = shared;
    const int64_t first = item * p->grain;
    if (worker == 0)
        (void)progress_report((double)first / (double)p->n, NULL);
    p->body(first, first + p->grain < p->n ? first + p->grain : p->n, p->job);
}

/* Shares a's rows or columns among threads, `grain` at a time, and moves the progress bar. */
static void for_each_range(const square *a, int64_t grain, range_body *body, const void *job)
{
    const int64_t bytes = a->n * a->n * a->parts * (int64_t)sizeof(double);
    parallel_for(workers_for(bytes), (a->n + grain - 1) / grain, run_range,
                 &(pass){a->n, grain, body, job});
}

value_range range_of(const double *values, int64_t count)
{
    value_range range = {INFINITY, 0, -1};
    for (int64_t k = 0; k < count && range.not_finite < 0; k++) {
        const double size = fabs(values[k]);
        if (!isfinite(size))
            range.not_finite = k;
        range.largest = size > range.largest ? size : range.largest;
        range.smallest = size > 0 && size < range.smallest ? size : range.smallest;
    }
    range.smallest = fmin(range.smallest, range.largest);
    return range;
}

typedef struct range_job {
    const square *a;
    value_range *total;
    pthread_mutex_t *lock;
} range_job;

static void widen_range(int64_t first, int64_t end, const void *argument)
{
    const range_job *job = argument;
    const int64_t length = job->a->n * job->a->parts;
    const value_range part = range_of(job->a->values + first * length, (end - first) * length);
    const int64_t not_finite = first * length + part.not_finite;
    value_range *total = job->total;
    pthread_mutex_lock(job->lock);
    if (part.largest > 0 && (total->largest == 0 || part.smallest < total->smallest))
        total->smallest = part.smallest;
    total->largest = fmax(total->largest, part.largest);
    if (part.not_finite >= 0 && (total->not_finite < 0 || not_finite < total->not_finite))
        total->not_finite = not_finite;
    pthread_mutex_unlock(job->lock);
}

value_range square_range(const square *a)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    value_range total = {0, 0, -1};
    for_each_range(a, COLUMN_GRAIN, widen_range, &(range_job){a, &total, &lock});
    return total;
}

void square_scale(const square *a, int exponent)
{
    for (int64_t k = 0; k < a->n * a->n * a->parts; k++)
        a->values[k] = ldexp(a->values[k], exponent);
}

static void get_column(const square *a, int64_t column, int64_t first, int64_t end, double *entries)
{
    if (a->values != NULL)
        memcpy(entries, a->values + (column * a->n + first) * a->parts,
               (size_t)((end - first) * a->parts) * sizeof(double));
    else
        sphere_column(a->sphere, column, first, end, entries);
}

typedef struct copy_job {
    const square *a;
    double *target;
} copy_job;

static void copy_columns(int64_t first, int64_t end, const void *argument)
{
    const copy_job *job = argument;
    const square *a = job->a;
    for (int64_t j = first; j < end; j++)
        get_column(a, j, 0, a->n, job->target + j * a->n * a->parts);
}

void square_copy(const square *a, double *target)
{
    for_each_range(a, COLUMN_GRAIN, copy_columns, &(copy_job){a, target});
}

typedef struct product_job {
    const square *a;
    double factor;
    const double *x;
    int64_t count;
    double *y, *row_sums;
    const double *weights; /* of the columns in row_sums; NULL for ones */
} product_job;

/* y += entries * x, for one x. */
static void add_multiple(const double *restrict entries, int64_t rows, int parts, const double *x,
                         double *restrict y)
{
    const double real = x[0];
    const double imag = parts == 2 ? x[1] : 0;
    for (int64_t i = 0; i < rows && parts == 1; i++)
        y[i] += entries[i] * real;
    for (int64_t i = 0; i < rows && parts == 2; i++) {
        y[2 * i] += entries[2 * i] * real - entries[2 * i + 1] * imag;
        y[2 * i + 1] += entries[2 * i] * imag + entries[2 * i + 1] * real;
    }
}

/* hypot is slow, so it serves only where the sum of squares is out of range. */
static double modulus(double real, double imag)
{
    const double squares = real * real + imag * imag;
    return isnormal(squares) || (real == 0 && imag == 0) ? sqrt(squares) : hypot(real, imag);
}

static void add_magnitudes(const double *entries, int64_t rows, int parts, double weight,
                           double *sums)
{
    for (int64_t i = 0; i < rows; i++, entries += parts)
        sums[i] += weight * (parts == 1 ? fabs(entries[0]) : modulus(entries[0], entries[1]));
}

static void multiply_rows(int64_t first, int64_t end, const void *argument)
{
    const product_job *job = argument;
    const int64_t n = job->a->n;
    const int64_t rows = end - first;
    const int parts = job->a->parts;
    double entries[2 * ROW_GRAIN] = {0};
    double sums[ROW_GRAIN] = {0};
    for (int64_t j = 0; j < n; j++) {
        get_column(job->a, j, first, end, entries);
        for (int64_t k = 0; k < rows * parts; k++)
            entries[k] *= job->factor;
        if (job->row_sums != NULL)
            add_magnitudes(entries, rows, parts, job->weights != NULL ? job->weights[j] : 1, sums);
        for (int64_t v = 0; v < job->count; v++)
            add_multiple(entries, rows, parts, job->x + (v * n + j) * parts,
                         job->y + (v * n + first) * parts);
    }
    if (job->row_sums != NULL)
        memcpy(job->row_sums + first, sums, (size_t)rows * sizeof(double));
}

void square_multiply(const square *a, double factor, const double *x, int64_t count, double *y,
                     double *row_sums)
{
    memset(y, 0, (size_t)(count * a->n * a->parts) * sizeof(double));
    for_each_range(a, ROW_GRAIN, multiply_rows,
                   &(product_job){a, factor, x, count, y, row_sums, NULL});
}

void square_multiply_magnitudes(const square *a, const double *x, double *y)
{
    for_each_range(a, ROW_GRAIN, multiply_rows,
                   &(product_job){.a = a, .factor = 1, .row_sums = y, .weights = x});
}
