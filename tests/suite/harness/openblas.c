#include "openblas.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "check.h"

typedef void routine(void);
typedef void gemm_routine(const char *, const char *, const int *, const int *, const int *,
                          const void *, const void *, const int *, const void *, const int *,
                          const void *, void *, const int *, size_t, size_t);
typedef void getrf_routine(const int *, const int *, void *, const int *, int32_t *, int *);
typedef void getrs_routine(const char *, const int *, const int *, const void *, const int *,
                           const int32_t *, void *, const int *, int *, size_t);
typedef void getri_routine(const int *, void *, const int *, const int32_t *, void *, const int *,
                           int *);
typedef void gesvx_routine(const char *, const char *, const int *, const int *, void *,
                           const int *, void *, const int *, int32_t *, char *, void *, void *,
                           void *, const int *, void *, const int *, void *, void *, void *, void *,
                           void *, int *, size_t, size_t, size_t);

typedef void gbtrf_routine(const int *, const int *, const int *, const int *, void *, const int *,
                           int32_t *, int *);
typedef void gbtrs_routine(const char *, const int *, const int *, const int *, const int *,
                           const void *, const int *, const int32_t *, void *, const int *, int *,
                           size_t);

static void *library;

static void open_library(void)
{
    library = dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL);
}

bool openblas_present(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_library);
    return library != NULL;
}

static routine *find(gpulu_type type, const char *stem)
{
    if (!openblas_present())
        skip_because("the reference, libopenblas.so.0, is not installed");
    char name[16];
    snprintf(name, sizeof name, "%c%s_", "sdcz"[type], stem);
    void *address = dlsym(library, name);
    if (!address)
        abandon("OpenBLAS lacks %s", name);
    routine *found = NULL;
    memcpy((void *)&found, (const void *)&address, sizeof found);
    return found;
}

static void gemm(gpulu_type type, int m, int n, int k, const void *a, const void *b, void *c)
{
    const double complex one = 1;
    const double complex zero = 0;
    gemm_routine *call = (gemm_routine *)find(type, "gemm");
    call("N", "N", &m, &n, &k, &one, a, &m, b, &k, &zero, c, &m, 1, 1);
}

static double *real_parts(dense m)
{
    double *parts = scratch(elements(m), sizeof *parts);
    for (int64_t e = 0; e < elements(m); e++)
        parts[e] = creal(m.values[e]);
    return parts;
}

bool openblas_multiply(dense a, dense b, dense c)
{
    if (!openblas_present())
        return false;
    int m = (int)c.rows;
    int n = (int)c.cols;
    int k = (int)a.cols;
    if (is_complex()) {
        gemm(GPULU_COMPLEX_DOUBLE, m, n, k, a.values, b.values, c.values);
        return true;
    }
    /* With b real, a and c are real matrices of twice the height. */
    gemm(GPULU_DOUBLE, 2 * m, n, k, a.values, real_parts(b), c.values);
    return true;
}

void lapack_getrf(int64_t rows, int64_t cols, void *a, int32_t *pivots)
{
    int m = (int)rows;
    int n = (int)cols;
    int info = 0;
    ((getrf_routine *)find(suite.type, "getrf"))(&m, &n, a, &m, pivots, &info);
}

void lapack_getrs(gpulu_trans trans, int64_t n, int64_t nrhs, const void *lu, const int32_t *pivots,
                  void *b)
{
    int order = (int)n;
    int columns = (int)nrhs;
    int info = 0;
    getrs_routine *call = (getrs_routine *)find(suite.type, "getrs");
    call(&"NTC"[trans], &order, &columns, lu, &order, pivots, b, &order, &info, 1);
}

void lapack_getri(int64_t n, void *lu, const int32_t *pivots)
{
    int order = (int)n;
    int length = 64 * order;
    int info = 0;
    void *work = scratch(length, sizeof(double complex));
    ((getri_routine *)find(suite.type, "getri"))(&order, lu, &order, pivots, work, &length, &info);
}

double lapack_gesvx(gpulu_type type, int64_t n, int64_t nrhs, void *a, void *b, void *x)
{
    const int order = (int)n, columns = (int)nrhs;
    const bool single = type == GPULU_FLOAT || type == GPULU_COMPLEX_FLOAT;
    const size_t real = sizeof(double), any = sizeof(double complex);
    void *bounds = scratch(nrhs, real);
    double rcond = 0, largest = 0;
    char scaled_by = 'N';
    int info = 0;
    gesvx_routine *call = (gesvx_routine *)find(type, "gesvx");
    call("E", "N", &order, &columns, a, &order, scratch(n * n, any), &order,
         scratch(n, sizeof(int32_t)), &scaled_by, scratch(n, real), scratch(n, real), b, &order, x,
         &order, &rcond, bounds, scratch(nrhs, real), scratch(4 * n, any), scratch(2 * n, real),
         &info, 1, 1, 1);
    for (int64_t j = 0; j < nrhs; j++)
        largest = fmax(largest, single ? ((float *)bounds)[j] : ((double *)bounds)[j]);
    return info > 0 && info <= n ? HUGE_VAL : largest;
}

int32_t lapack_gbtrf(int64_t rows, int64_t cols, int64_t kl, int64_t ku, void *ab, int32_t *pivots)
{
    const int m = (int)rows, n = (int)cols, lower = (int)kl, upper = (int)ku;
    const int ld = 2 * lower + upper + 1;
    int info = 0;
    ((gbtrf_routine *)find(suite.type, "gbtrf"))(&m, &n, &lower, &upper, ab, &ld, pivots, &info);
    return info;
}

void lapack_gbtrs(gpulu_trans trans, int64_t n, int64_t kl, int64_t ku, int64_t nrhs,
                  const void *lu, const int32_t *pivots, void *b)
{
    const int order = (int)n, lower = (int)kl, upper = (int)ku, columns = (int)nrhs;
    const int ld = 2 * lower + upper + 1;
    int info = 0;
    gbtrs_routine *call = (gbtrs_routine *)find(suite.type, "gbtrs");
    call(&"NTC"[trans], &order, &lower, &upper, &columns, lu, &ld, pivots, b, &order, &info, 1);
}
