/* A program that names none of the drop-in's routines: it reaches getrf only through dgesvx.
 * An argument gives a smaller order than N. */
#include <stddef.h>
#include <stdlib.h>

void dgesvx_(const char *fact, const char *trans, const int *n, const int *nrhs, double *a,
             const int *lda, double *af, const int *ldaf, int *ipiv, char *equed, double *r,
             double *c, double *b, const int *ldb, double *x, const int *ldx, double *rcond,
             double *ferr, double *berr, double *work, int *iwork, int *info, size_t fact_length,
             size_t trans_length, size_t equed_length);

enum { N = 1000 };

int main(int argc, char **argv)
{
    static double a[N * N], factors[N * N], r[N], c[N], b[N], x[N], work[4 * N];
    static int ipiv[N], iwork[N];
    const int n = argc > 1 ? (int)strtol(argv[1], NULL, 10) : N, one = 1;
    double rcond = 0, ferr = 0, berr = 0;
    char equed = 'N';
    int info = -1;
    for (int i = 0; i < n; i++) {
        a[i + i * n] = 2;
        b[i] = i;
    }
    dgesvx_("N", "N", &n, &one, a, &n, factors, &n, ipiv, &equed, r, c, b, &n, x, &n, &rcond, &ferr,
            &berr, work, iwork, &info, 1, 1, 1);
    for (int i = 0; i < n; i++) {
        if (2 * x[i] != i)
            return 1;
    }
    return info != 0;
}
