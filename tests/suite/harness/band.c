#include "band.h"

#include <math.h>

#include "check.h"
#include "generate.h"
#include "openblas.h"

double complex *band_at(band a, int64_t i, int64_t j, int64_t k)
{
    return at(member(a.storage, k), a.kl + a.ku + i - j, j);
}

band random_band(int64_t rows, int64_t cols, int64_t kl, int64_t ku, int64_t count)
{
    const band a = {rows, kl, ku, random_batch(2 * kl + ku + 1, cols, count)};
    for (int64_t k = 0; k < count; k++)
        for (int64_t j = 0; j < cols; j++)
            for (int64_t i = j - kl - ku; i <= j + kl; i++)
                if (i < j - ku || i < 0 || i >= rows)
                    *band_at(a, i, j, k) = NAN;
    return a;
}

/* Member k's diagonals, from `above` the main one to `below` it. */
static dense diagonals(band a, int64_t k, int64_t above, int64_t below)
{
    const dense whole = zeros(a.rows, a.storage.cols, 1);
    for (int64_t j = 0; j < whole.cols; j++)
        for (int64_t i = larger(0, j - above); i < smaller(a.rows, j + below + 1); i++)
            *at(whole, i, j) = *band_at(a, i, j, k);
    return whole;
}

dense band_member(band a, int64_t k)
{
    return diagonals(a, k, a.ku, a.kl);
}

operand *band_operand(gpulu_context *context, band a, layout how)
{
    operand *m = operand_of(context, a.storage, how);
    const array *stored = m->part[0];
    MUST(gpulu_matrix_wrap_band(context, suite.type, a.rows, m->cols, a.kl, a.ku, m->count,
                                stored->data, stored->step.row, stored->step.col,
                                stored->step.member, &m->handle));
    owned(m->handle);
    return m;
}

band_factors lapack_band_factors(band a)
{
    const int64_t steps = smaller(a.rows, a.storage.cols), count = a.storage.count;
    band_factors f = {a, scratch(steps * count, sizeof(int32_t)), scratch(count, sizeof(int32_t))};
    array *stored = array_of(a.storage, HOST, 0);
    for (int64_t k = 0; k < count; k++)
        f.info[k] = lapack_gbtrf(a.rows, a.storage.cols, a.kl, a.ku, array_address(stored, 0, 0, k),
                                 f.pivots + k * steps);
    f.lu.storage = array_read(stored);
    return f;
}

dense lapack_band_solution(band_factors f, gpulu_trans trans, dense b)
{
    const array *stored = array_of(f.lu.storage, HOST, 0);
    array *x = array_of(b, HOST, 0);
    for (int64_t k = 0; k < b.count; k++)
        lapack_gbtrs(trans, b.rows, f.lu.kl, f.lu.ku, b.cols, array_address(stored, 0, 0, k),
                     f.pivots + k * b.rows, array_address(x, 0, 0, k));
    return array_read(x);
}

dense band_product(band_factors f, int64_t k)
{
    const band lu = f.lu;
    const dense a = diagonals(lu, k, lu.kl + lu.ku, 0);
    const int64_t steps = smaller(a.rows, a.cols);
    for (int64_t s = steps - 1; s >= 0; s--) {
        for (int64_t j = s; j < smaller(a.cols, s + lu.kl + lu.ku + 1); j++)
            for (int64_t i = s + 1; i < smaller(a.rows, s + lu.kl + 1); i++)
                *at(a, i, j) += *band_at(lu, i, s, k) * *at(a, s, j);
        swap_rows(a, s, f.pivots[k * steps + s] - 1);
    }
    return a;
}
